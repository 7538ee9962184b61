"""All that differs between answering with a model and in quote mode. Each supplies one of these classes."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from docchat.providers.messages import ContextMessage
from docchat.workspace import Entry

NOT_FOUND = "not found"


class FileAsker(ABC):
    """Puts one question to one file at a time, for /each.

    >>> async def work(turn):
    ...     print(await turn.answerer.file_asker("Who owns the budget?").ask(workspace.file("notes.md")))
    >>> perform(chat, work)
    > [notes.md:3 "Maria owns the budget."]
    """

    advice: str | None = None
    """What to tell the user when most files gave no answer."""

    @abstractmethod
    def needs_request(self, entry: Entry) -> bool:
        """Tell whether asking this file would cost a request to a model."""

    @abstractmethod
    async def ask(self, entry: Entry) -> str:
        """Give a short answer with its citation, or NOT_FOUND."""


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
    def file_asker(self, question: str) -> FileAsker:
        """Prepare to put a question to many files."""
