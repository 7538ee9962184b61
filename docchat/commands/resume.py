"""/resume: back to a saved conversation."""

from docchat.agent.turn import Turn
from docchat.commands.base import Command
from docchat.conversations import catalogue
from docchat.events import Output, Switched


async def resume(turn: Turn, rest: str) -> None:
    """List this folder's conversations, or go on with one.

    >>> chat.session.start_saving(); _ = chat.send_message("/ls src"); _ = chat.send_message("/clear")
    >>> line = chat.send_message("/resume"); line[-7:]
    '/ls src'
    >>> say(chat, "/resume " + line.split()[0]); len(chat.messages)
    Resumed ...
    1
    """
    root = turn.session.folder.workspace.root
    if rest:
        path = catalogue.find(root, rest)
        turn.session.switch(path)
        turn.emit(Switched(tuple(turn.session.transcript)))
        turn.notice(f"Resumed {path.stem}.")
    else:
        lines = [f"{path.stem}  {catalogue.describe(path)}" for path in catalogue.saved(root)]
        turn.show(Output("\n".join(lines) or "This folder has no saved conversations.", "table"))


COMMAND = Command("resume", "[id]", "List saved conversations, or go on with one.", resume, is_saved=False)
