"""The closed set of events that `Chat.stream` yields and every front end draws."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from docchat.places import Citation, Place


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
class Replied:
    """A reply is complete. It has one citation for each that its text makes, and web pages as (title, url).

    >>> events(chat, "Who owns the budget?")[-2].citations[0].status
    'verified'
    """

    text: str
    citations: tuple[Citation, ...] = ()
    web: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True)
class Output:
    """Whole lines of a command's output. The other fields say how a screen can show them best.

    >>> events(chat, "/ls .github")[-2].text
    'workflows'
    """

    text: str
    style: Literal["text", "table", "row", "heading", "stream", "stderr", "findings"] = "text"
    places: Mapping[int, Place] = field(default_factory=dict)
    source: Place | None = None
    cells: tuple[str, ...] = ()
    image: str | None = None
    everything: Callable[[], Iterator[str]] | None = None


@dataclass(frozen=True)
class ToolStarted:
    """A call began. `command` is the call as a user would type it.

    >>> events(chat, "/ls .github")[1]
    ToolStarted(id='...', name='ls', arguments={'path': '.github'}, by='user', command='/ls .github')
    """

    id: str
    name: str
    arguments: Mapping[str, Any]
    by: Literal["user", "model"]
    command: str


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
    """Something that the user should know, though nothing failed.

    >>> events(chat, "/grep launch")[3]
    Notice(text='searched 5 of 6 files; not read: .env (secret)')
    """

    text: str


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
            return f"{self.text}; trying again in {int(-(-self.seconds // 1))} s"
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
    """The last event of every turn. Its first seven fields are the JSON output.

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
    cancelled: bool = False
    everything: Callable[[], Iterator[str]] | None = None


Event = (
    Asked | Text | Replied | Output | ToolStarted | ToolFinished | Requested | Notice | Progress | Switched | TurnEnded
)
