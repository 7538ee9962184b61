"""Slash commands: the table of those that are not tools, and the dispatch of all."""

from importlib import import_module
from typing import NamedTuple

from docchat.agent.tool_calls import call_for_user
from docchat.agent.turn import Turn
from docchat.commands.arguments import read_arguments
from docchat.errors import DocchatError
from docchat.tools.registry import NAMES, tool_named
from docchat.utils.slash import split_command


class Command(NamedTuple):
    """A command for the user alone. `handler` is "module.function" in this package, loaded at first use.

    >>> COMMANDS["export"].arguments
    '[name.md | name.csv]'
    """

    arguments: str
    summary: str
    handler: str


COMMANDS = {
    "each": Command("GLOB question", "Put one question to every matching file.", "each.each"),
    "open": Command("path", "Open a file in the viewer.", "basics.open_file"),
    "run": Command("[--unconfined] script.py [args]", "Run a Python file in a sandbox.", "run.run"),
    "diagnose": Command("[off]", "Explain the last run, and each run after it.", "diagnose.diagnose"),
    "web": Command("[on | off]", "Search the web with each question.", "basics.web"),
    "model": Command("[provider] [model]", "List models, or switch.", "model.model"),
    "retry": Command("", "Send the last question again.", "basics.retry"),
    "clear": Command("", "Start a new conversation.", "saved.clear"),
    "resume": Command("[id]", "List saved conversations, or go on with one.", "saved.resume"),
    "delete": Command("id | this | all", "Delete saved conversations.", "saved.delete"),
    "export": Command("[name.md | name.csv]", "Save the conversation, or the last table.", "export.export"),
    "speak": Command("", "Read answers aloud, or stop.", "basics.needs_front_end"),
    "listen": Command("", "Wait for the wake phrase, or stop.", "basics.needs_front_end"),
    "help": Command("", "List the commands.", "basics.show_help"),
    "quit": Command("", "Leave.", "basics.needs_front_end"),
}
ALL_NAMES = (*NAMES, *COMMANDS)


def can_overlap(text: str) -> bool:
    """Tell whether a command may run while another turn is under way.

    >>> can_overlap("/ls"), can_overlap("/compact"), can_overlap("ls")
    (True, False, False)
    """
    return split_command(text)[0] in {*NAMES, "help", "export", "open"} - {"compact"}


def is_saved(text: str) -> bool:
    """Tell whether a turn belongs in the conversation's record.

    >>> is_saved("/ls"), is_saved("/resume")
    (True, False)
    """
    return split_command(text)[0] not in ("clear", "resume", "delete", "help", "export")


def describe(name: str) -> tuple[str, str]:
    """Give any command's usage and what it does.

    >>> describe("ls"), describe("quit")
    (('/ls [path]', 'List a folder.'), ('/quit', 'Leave.'))
    """
    if name in COMMANDS:
        return f"/{name} {COMMANDS[name].arguments}".strip(), COMMANDS[name].summary
    return tool_named(name).usage, tool_named(name).description


async def run(turn: Turn) -> None:
    """Carry out the turn's command.

    >>> say(chat, "/grpe launch")
    Error: There is no command /grpe. Did you mean /grep? /help lists them all.
    """
    name, rest = split_command(turn.text)
    if name in NAMES:
        await call_for_user(turn, name, read_arguments(tool_named(name), rest, turn.session.folder.workspace))
    elif name in COMMANDS or not name:
        module, function = COMMANDS[name or "help"].handler.split(".")
        await getattr(import_module(f"{__package__}.{module}"), function)(turn, rest)
    else:
        import difflib

        hint = "".join(f" Did you mean /{near}?" for near in difflib.get_close_matches(name, ALL_NAMES, 1))
        raise DocchatError(f"There is no command /{name}.{hint} /help lists them all.")
