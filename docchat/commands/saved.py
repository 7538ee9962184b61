"""/clear, /resume and /delete: moving between saved conversations."""

from docchat.agent.turn import Turn
from docchat.config import require_changes_allowed
from docchat.conversations import catalogue
from docchat.errors import DocchatError
from docchat.events import Output, Switched
from docchat.utils.text import count


async def clear(turn: Turn, rest: str) -> None:
    """Start a new conversation; the old one stays saved.

    >>> _ = chat.send_message("/ls"); say(chat, "/clear"); chat.messages
    Started a new conversation.
    []
    """
    turn.session.switch(None)
    turn.emit(Switched(()))
    turn.notice("Started a new conversation.")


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


async def delete(turn: Turn, rest: str) -> None:
    """Delete one saved conversation, the current one, or all of this folder's.

    >>> chat.session.start_saving(); _ = chat.send_message("/ls")
    >>> say(chat, "/delete this"); say(chat, "/resume"); say(chat, "/delete")
    Deleted 1 conversation.
    This folder has no saved conversations.
    Error: Usage: /delete id, /delete this or /delete all. /resume lists the ids.
    """
    require_changes_allowed("Deleting")
    session = turn.session
    root, current = session.folder.workspace.root, session.journal.path if session.journal else None
    if not rest:
        raise DocchatError("Usage: /delete id, /delete this or /delete all. /resume lists the ids.")
    paths = (
        [path for path in catalogue.saved(root) if rest == "all" or path == current]
        if rest in ("all", "this")
        else [catalogue.find(root, rest)]
    )
    amount = count(len(paths), "conversation")
    if len(paths) > 1 and session.confirm and not await session.confirm(f"Delete {amount} for good?"):
        raise DocchatError("Nothing was deleted.")
    if current in paths:
        session.switch(None)
        turn.emit(Switched(()))
    for path in paths:
        path.unlink(missing_ok=True)
    turn.show(f"Deleted {amount}.")
