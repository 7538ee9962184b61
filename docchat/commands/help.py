"""/help: the list of commands."""

from docchat.agent.turn import Turn
from docchat.commands.base import Command
from docchat.commands.registry import ALL_NAMES, describe
from docchat.events import Output


async def show_help(turn: Turn, rest: str) -> None:
    """List every command.

    >>> say(chat, "/help")
    /ls [path]  List a folder.
    ...
    /quit       Leave.
    """
    rows = [describe(name) for name in ALL_NAMES]
    width = max(len(usage) for usage, _ in rows)
    turn.show(Output("\n".join(f"{usage:{width}}  {summary}" for usage, summary in rows), "table"))


COMMAND = Command("help", "", "List the commands.", show_help, can_overlap=True, is_saved=False)
