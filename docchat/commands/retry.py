"""/retry, which stands for the last question."""

from docchat.agent.session import Session
from docchat.agent.turn import Turn
from docchat.commands.base import Command
from docchat.errors import DocchatError


def last_question(session: Session) -> str | None:
    """Give the text to send again.

    >>> chat = groq(fake.error(401, "Invalid API Key"), "Hello.")
    >>> _ = events(chat, "Hi"); say(chat, "/retry")
    Hello.
    """
    return session.last_question


async def refuse(turn: Turn, rest: str) -> None:
    """Explain a /retry that had no question to stand for.

    >>> say(chat, "/retry")
    Error: /retry, on its own, sends the last question again, and needs one to have been asked.
    """
    raise DocchatError("/retry, on its own, sends the last question again, and needs one to have been asked.")


COMMAND = Command("retry", "", "Send the last question again.", refuse, stands_for=last_question)
