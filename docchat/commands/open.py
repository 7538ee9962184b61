"""/open where there is no viewer. The app carries it out itself."""

from docchat.agent.tool_calls import ToolCall, call_for_user
from docchat.agent.turn import Turn
from docchat.commands.arguments import take_path
from docchat.commands.base import Command, whole_rest
from docchat.errors import DocchatError


async def open_file(turn: Turn, rest: str) -> None:
    """Print a file or part of one.

    >>> say(chat, "/open notes.md:1")
    # Notes
    >>> say(chat, "/open")
    Error: Usage: /open path, as in /open report.pdf p.3
    """
    if not rest:
        raise DocchatError("Usage: /open path, as in /open report.pdf p.3")
    path, part = take_path(rest, turn.session.folder.workspace)
    await call_for_user(turn, ToolCall("cat", {"path": path, "range": part}))


COMMAND = Command(
    "open", "path", "Open a file in the viewer.", open_file, path_being_typed=whole_rest, can_overlap=True
)
