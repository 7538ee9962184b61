"""All that differs between answering with a model and in quote mode. Each supplies one of these classes."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from docchat.events import Match
from docchat.providers.messages import ContextMessage
from docchat.workspace import Entry

NOT_FOUND = "not found"


class FileReply(NamedTuple):
    """What was said of one file to one question: a short answer with its citation, NOT_FOUND, or nothing at all.

    Quote mode adds how sure it is, the few `words` of its quote that answer, and a quoted row's `header`.

    >>> FileReply("Who owns it?", NOT_FOUND, "none").text
    'not found'
    """

    question: str
    text: str
    match: Match | None = None
    words: str = ""
    header: str = ""


class FileAsker(ABC):
    """Puts the same questions to one file at a time, for /each and /review.

    >>> async def work(turn):
    ...     (reply,) = await turn.answerer.file_asker(["Who owns the budget?"]).ask(workspace.file("notes.md"))
    ...     print(reply.text)
    >>> perform(chat, work)
    > [notes.md:3 "Maria owns the budget."]
    """

    advice: str | None = None
    """What to tell the user when most files gave no answer."""

    @abstractmethod
    def needs_request(self, entry: Entry) -> bool:
        """Tell whether asking this file would cost a request to a model."""

    @abstractmethod
    async def ask(self, entry: Entry) -> list[FileReply]:
        """Give a reply to each question."""


class Answerer(ABC):
    """The source of one turn's answers: `ModelAnswerer` or `QuoteAnswerer`, as Chat chooses.

    >>> async def work(turn):
    ...     print(type(turn.answerer).__name__)
    >>> perform(chat, work); perform(groq(), work)
    QuoteAnswerer
    ModelAnswerer
    """

    def reads_first(self) -> list[tuple[str, dict[str, str]]]:
        """List the calls, by tool and arguments, whose output goes into the context before the question."""
        return []

    @abstractmethod
    async def answer(self, temperature: float | None) -> None:
        """Answer the turn's question, which is by now the last message of the context."""

    @abstractmethod
    async def summarise(self, messages: Sequence[ContextMessage]) -> str:
        """Give a few lines that can stand in for messages."""

    @abstractmethod
    def file_asker(self, questions: Sequence[str]) -> FileAsker:
        """Prepare to put some questions to many files."""
