"""/clear: a new conversation."""

from docchat.agent.turn import Turn
from docchat.commands.base import Command
from docchat.events import Switched


async def clear(turn: Turn, rest: str) -> None:
    """Start a new conversation; the old one stays saved.

    >>> _ = chat.send_message("/ls"); say(chat, "/clear"); chat.messages
    Started a new conversation.
    []
    """
    turn.session.switch(None)
    turn.emit(Switched(()))
    turn.notice("Started a new conversation.")


COMMAND = Command("clear", "", "Start a new conversation.", clear, is_saved=False)
