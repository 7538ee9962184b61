"""The list of slash commands, tools' included, and the way from a line to the one that it names."""

from functools import cache, partial
from importlib import import_module

from docchat.agent.session import Session
from docchat.agent.tool_calls import ToolCall, call_for_user
from docchat.agent.turn import Turn
from docchat.commands.arguments import path_being_typed, read_arguments
from docchat.commands.base import Command
from docchat.errors import DocchatError
from docchat.tools import registry as tools
from docchat.utils.slash import is_command, split_command

# In the order that /help shows. Each is the COMMAND in the file of its name, which is imported at its first use.
NAMES = (
    "each",
    "review",
    "summarise",
    "open",
    "run",
    "diagnose",
    "web",
    "model",
    "setup",
    "download",
    "retry",
    "clear",
    "resume",
    "delete",
    "export",
    "copy",
    "speak",
    "listen",
    "help",
    "quit",
)
ALL_NAMES = (*tools.NAMES, *NAMES)
OTHER_SPELLINGS = {"summarize": "summarise"}


@cache
def command_named(name: str) -> Command:
    """Load one of the commands in ALL_NAMES.

    >>> command_named("web").usage, command_named("ls").usage
    ('/web [on | off]', '/ls [path]')
    """
    if name in tools.NAMES:
        return _from_tool(tools.tool_named(name))
    command: Command = import_module(f"docchat.commands.{name}").COMMAND
    return command


def _from_tool(tool: tools.Tool) -> Command:
    """Make a tool's slash command.

    >>> _from_tool(tools.tool_named("compact")).can_overlap
    False
    """

    async def call(turn: Turn, rest: str) -> None:
        """Read the line in a thread, since that looks at the folder, and call the tool."""
        workspace = turn.session.folder.workspace
        arguments = await turn.blocking(lambda job: read_arguments(tool, rest, workspace))
        await call_for_user(turn, ToolCall(tool.name, arguments))

    return Command(
        tool.name,
        tool.usage.partition(" ")[2],
        tool.description,
        call,
        path_being_typed=partial(path_being_typed, tool),
        can_overlap=tool.traits.can_overlap,
    )


def command_in(text: str) -> Command | None:
    """Find the command that a line names; a slash alone asks for help.

    >>> command_in("/GREP launch").name, command_in("/").name, command_in("/grpe"), command_in("Why?")
    ('grep', 'help', None, None)
    """
    if not is_command(text):
        return None
    name = split_command(text)[0] or "help"
    name = OTHER_SPELLINGS.get(name, name)
    return command_named(name) if name in ALL_NAMES else None


def expand(session: Session, text: str) -> str:
    """Replace a command that stands for other text, as /retry does.

    >>> _ = chat.send_message("Who owns it?")
    >>> expand(chat.session, "/RETRY"), expand(chat.session, "/ls")
    ('Who owns it?', '/ls')
    """
    command = command_in(text)
    if command and command.stands_for and not split_command(text)[1]:
        return command.stands_for(session) or text
    return text


def can_overlap(text: str) -> bool:
    """Tell whether a line may run while another turn is under way.

    >>> can_overlap("/ls"), can_overlap("/compact"), can_overlap("ls")
    (True, False, False)
    """
    command = command_in(text)
    return command is not None and command.can_overlap


def is_saved(text: str) -> bool:
    """Tell whether a line's turn belongs in the conversation's record.

    >>> is_saved("/ls"), is_saved("/resume"), is_saved("Why?")
    (True, False, True)
    """
    command = command_in(text)
    return command is None or command.is_saved


def describe(name: str) -> tuple[str, str]:
    """Give any command's usage and what it does.

    >>> describe("ls"), describe("quit")
    (('/ls [path]', 'List a folder.'), ('/quit', 'Leave.'))
    """
    return command_named(name).usage, command_named(name).summary


async def run(turn: Turn) -> None:
    """Carry out the turn's command.

    >>> say(chat, "/grpe launch")
    Error: There is no command /grpe. Did you mean /grep? /help lists them all.
    """
    name, rest = split_command(turn.text)
    command = command_in(turn.text)
    if command is None:
        import difflib

        nearest = difflib.get_close_matches(name, ALL_NAMES, n=1)
        hint = f" Did you mean /{nearest[0]}?" if nearest else ""
        raise DocchatError(f"There is no command /{name}.{hint} /help lists them all.")
    if rest.lower() in command.choices:
        rest = rest.lower()
    await command.run(turn, rest)
