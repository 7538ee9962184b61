"""/resume: back to a saved conversation."""

from pathlib import Path

from docchat.agent.turn import Turn
from docchat.commands.base import Command
from docchat.conversations import catalogue
from docchat.errors import DocchatError
from docchat.events import Output, Switched


async def resume(turn: Turn, rest: str) -> None:
    """List this folder's conversations, or those in which some words were said, or go on with one.

    >>> chat.session.start_saving(); _ = chat.send_message("/ls src"); _ = chat.send_message("/clear")
    >>> line = chat.send_message("/resume"); line[-7:]
    '/ls src'
    >>> say(chat, "/resume " + line.split()[0]); len(chat.messages)
    Resumed ...
    1
    >>> chat.send_message("/resume SRC") == line
    True
    """
    root = turn.session.folder.workspace.root
    if not rest:
        _list(turn, catalogue.saved(root))
        return
    try:
        path = catalogue.find(root, rest)
    except DocchatError:
        found = await turn.blocking(lambda job: catalogue.matching(root, rest))
        if not found:
            raise
        _list(turn, found)
        return
    turn.session.switch(path)
    turn.emit(Switched(tuple(turn.session.transcript)))
    turn.notice(f"Resumed {path.stem}.")


def _list(turn: Turn, paths: list[Path]) -> None:
    """Show conversations with their ids.

    >>> say(chat, "/resume")
    This folder has no saved conversations.
    """
    lines = [f"{path.stem}  {catalogue.describe(path)}" for path in paths]
    turn.show(Output("\n".join(lines) or "This folder has no saved conversations.", "table"))


COMMAND = Command(
    "resume", "[id | words]", "List or search saved conversations, or go on with one.", resume, is_saved=False
)
