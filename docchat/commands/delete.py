"""/delete: saved conversations, removed for good."""

from docchat.agent.turn import Turn
from docchat.commands.base import Command
from docchat.config import require_changes_allowed
from docchat.conversations import catalogue
from docchat.errors import DocchatError
from docchat.events import Switched
from docchat.utils.text import count


async def delete(turn: Turn, rest: str) -> None:
    """Delete one saved conversation, the current one, or all of this folder's.

    >>> chat.session.start_saving(); _ = chat.send_message("/ls")
    >>> say(chat, "/delete this"); say(chat, "/resume"); say(chat, "/delete")
    Deleted 1 conversation.
    This folder has no saved conversations.
    Error: Usage: /delete id, /delete this or /delete all. /resume lists the ids.
    """
    require_changes_allowed("Deleting")
    session, root = turn.session, turn.session.folder.workspace.root
    current = session.journal.path if session.journal else None
    if not rest:
        raise DocchatError("Usage: /delete id, /delete this or /delete all. /resume lists the ids.")
    if rest == "all":
        paths = catalogue.saved(root)
    elif rest == "this":
        paths = [path for path in catalogue.saved(root) if path == current]  # It has no file until it has a turn.
    else:
        paths = [catalogue.find(root, rest)]
    amount = count(len(paths), "conversation")
    if len(paths) > 1 and session.confirm and not await session.confirm(f"Delete {amount} for good?"):
        raise DocchatError("Nothing was deleted.")
    if current in paths:
        session.switch(None)
        turn.emit(Switched(()))
    for path in paths:
        path.unlink(missing_ok=True)
    turn.show(f"Deleted {amount}.")


COMMAND = Command(
    "delete", "id | this | all", "Delete saved conversations.", delete, choices=("this", "all"), is_saved=False
)
