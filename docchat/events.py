"""The closed set of events that `Chat.stream` yields and every front end draws."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from docchat.places import Citation, Place
from docchat.utils.text import one_line

LONGEST_DEBUG_LINE = 2_000

Match = Literal["sure", "unsure", "none"]
"""How well quote mode's citations answer a question; "unsure" ones are only the closest passages."""
Stage = Literal["draft", "correction"]
NoticeKind = Literal["info", "coverage", "assumption", "warning"]
"""A notice is about what was not read ("coverage"), how something was read ("assumption"), something lost or
not done ("warning"), or none of these."""
OutputStyle = Literal["text", "table", "row", "heading", "stream", "stderr", "findings"]
RowOutcome = Literal["answered", "not_found", "unread"]
ColumnKind = Literal["number", "date", "text"]


@dataclass(frozen=True)
class Asked:
    """A turn began with this question or command. It has been saved by now.

    >>> events(chat, "/ls")[0]
    Asked(text='/ls')
    """

    text: str


@dataclass(frozen=True)
class Text:
    """The next piece of a reply, in Markdown. A Replied follows the last piece.

    >>> [event for event in events(groq("Hello."), "Hi") if isinstance(event, Text)]
    [Text(text='Hello.')]
    """

    text: str


@dataclass(frozen=True)
class Thought:
    """All that a model thought before a reply. It is no part of the answer, and is neither checked nor saved.

    >>> [event for event in events(groq("<think>Greet.</think>Hi."), "Hi") if isinstance(event, Thought | Text)]
    [Thought(text='Greet.'), Text(text='Hi.')]
    """

    text: str


@dataclass(frozen=True)
class Replied:
    """A reply is complete. It has one citation for each that its text makes, and web pages as (title, url).

    >>> events(chat, "Who owns the budget?")[-2].citations[0].status
    'verified'
    """

    text: str
    citations: tuple[Citation, ...] = ()
    web: tuple[tuple[str, str], ...] = ()
    match: Match | None = None
    """Set for an answer in quote mode."""
    unsupported: tuple[str, ...] = ()
    """The figures in a model's answer that no source backs, as written."""
    unsupported_spans: tuple[tuple[int, int], ...] = ()
    """Where each of them starts and ends in the text, every time that it is not backed."""
    stage: Stage | None = None
    """A "draft" failed its check and was sent back. It stands until a "correction" takes its place."""


class Mark(NamedTuple):
    """Some characters of a line of output, which a screen may colour for what they are.

    >>> "in [-30-] days"[slice(*Mark(3, 9, "removed")[:2])]
    '[-30-]'
    """

    start: int
    end: int
    kind: Literal["heading", "removed", "added"]


@dataclass(frozen=True)
class TypedTable:
    """A table's values, for a screen to lay out. One from a saved conversation may be partial, and has them as text.

    >>> events(chat, "/table sales.csv from t")[-2].tables[0].kinds
    ('text', 'number')
    """

    columns: tuple[str, ...]
    kinds: tuple[ColumnKind, ...]
    rows: Sequence[Sequence[Any]]
    title: str = ""
    is_partial: bool = False


@dataclass(frozen=True)
class CellAnswer:
    """What came of asking one file one question, in a row of /each or /review."""

    outcome: RowOutcome
    citations: tuple[Citation, ...] = ()
    match: Match | None = None


@dataclass(frozen=True)
class Output:
    """Whole lines of a command's output. The other fields say how a screen can show them best.

    >>> events(chat, "/ls .github")[-2].text
    'workflows'
    """

    text: str
    style: OutputStyle = "text"
    places: Mapping[int, Place] = field(default_factory=dict)
    source: Place | None = None
    cells: tuple[str, ...] = ()
    image: str | None = None
    everything: Callable[[], Iterator[str]] | None = None
    answers: tuple[CellAnswer, ...] = ()
    """For a "row": one for each question's cell. A screen adds their marks."""
    tables: tuple[TypedTable, ...] = ()
    """For a "table": what its text was drawn from."""
    marks: Mapping[int, tuple[Mark, ...]] = field(default_factory=dict)
    """The marks on each line of a redline, by its index from 0."""


@dataclass(frozen=True)
class ToolStarted:
    """A row of the trace began. `command` is the call as a user would type it, or the title of a step.

    >>> started = events(chat, "/ls .github")[1]
    >>> started.name, started.arguments, started.actor, started.command
    ('ls', {'path': '.github'}, 'user', '/ls .github')
    """

    id: str
    name: str
    arguments: Mapping[str, Any]
    by: Literal["user", "model"]
    command: str
    is_quote_mode: bool = False
    """docchat itself made this call or step, as quote mode does.

    `by` is then "model", since programs know only its two values.
    """

    @property
    def actor(self) -> str:
        """Who made the call, in the word that the trace shows."""
        return "docchat" if self.is_quote_mode else self.by

    @property
    def debug_line(self) -> str:
        """The line that --debug prints, and an export holds."""
        return f"[tool] {one_line(self.command, LONGEST_DEBUG_LINE)}"


@dataclass(frozen=True)
class ToolFinished:
    """The call with this id ended. `sent` is exactly the model's copy of its output.

    >>> events(chat, "/ls .github")[2].sent
    'workflows/'
    """

    id: str
    sent: str
    error: str | None
    seconds: float


@dataclass(frozen=True)
class Requested:
    """A request is going to a model. `tokens` is an estimate.

    >>> events(groq("Hello."), "Hi")[1].model
    'openai/gpt-oss-120b'
    """

    model: str
    tokens: int
    body: Mapping[str, Any]


@dataclass(frozen=True)
class Notice:
    """Something that the user should know, though nothing failed. A screen may fold those of one kind.

    >>> events(chat, "/grep launch")[3]
    Notice(text='searched 5 of 6 files; not read: .env (secret)', kind='coverage')
    """

    text: str
    kind: NoticeKind = "info"


@dataclass(frozen=True)
class Progress:
    """What is taking time; the next event ends it. A wait has its `seconds`, for a countdown.

    >>> print(Progress("reading", 2, 8), Progress("Rate limit reached", seconds=4.2), sep="; ")
    reading 2/8; Rate limit reached; trying again in 5 s
    """

    text: str
    done: int = 0
    total: int = 0
    seconds: float = 0

    def __str__(self) -> str:
        """Word it for a status line."""
        if self.seconds:
            return f"{self.text}; trying again in {math.ceil(self.seconds)} s"
        return f"{self.text} {self.done:,}/{self.total:,}" if self.total else self.text


@dataclass(frozen=True)
class Switched:
    """Another conversation is now the current one; these are its events so far.

    >>> events(chat, "/clear")[1]
    Switched(history=())
    """

    history: "tuple[Event, ...]"


@dataclass(frozen=True)
class TurnEnded:
    """The last event of every turn. Its first nine fields are the JSON output.

    >>> ended = events(chat, "/calculate 2+2")[-1]
    >>> ended.text, ended.error, ended.usage
    ('{"result": 4}', None, {'requests': 0, 'input_tokens': 0, 'output_tokens': 0})
    """

    text: str = ""
    error: str | None = None
    notices: tuple[str, ...] = ()
    citations: tuple[Citation, ...] = ()
    tool_calls: tuple[Mapping[str, Any], ...] = ()
    usage: Mapping[str, int] = field(default_factory=lambda: {"requests": 0, "input_tokens": 0, "output_tokens": 0})
    data: Any = None
    match: Match | None = None
    unsupported: tuple[str, ...] = ()
    cancelled: bool = False
    is_error_shown: bool = False
    """The turn's output has already reported the error, so a screen need not repeat it."""
    everything: Callable[[], Iterator[str]] | None = None


Event = (
    Asked
    | Text
    | Thought
    | Replied
    | Output
    | ToolStarted
    | ToolFinished
    | Requested
    | Notice
    | Progress
    | Switched
    | TurnEnded
)
