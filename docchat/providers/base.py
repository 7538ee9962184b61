"""What every provider takes and gives."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from docchat.providers.budget import Budget
from docchat.providers.messages import Message

MOST_MISSES = 2


def ignore(value: object) -> None:
    """Stand in for a callback that is not wanted."""


def new_call_id() -> str:
    """Make an id for a tool call that has none from a server.

    >>> new_call_id(), new_call_id() == new_call_id()
    ('call_...', False)
    """
    return f"call_{os.urandom(6).hex()}"


@dataclass(frozen=True)
class Request:
    """What to ask. `system` goes before the messages; `must_answer` forbids further calls.

    >>> Request("Be brief.", [{"role": "user", "content": "Hi"}]).tools
    ()
    """

    system: str
    messages: Sequence[Message]
    tools: Sequence[dict[str, Any]] = ()
    must_answer: bool = False
    temperature: float | None = None
    output_cap: int | None = None


@dataclass
class Reply:
    """What a model said: text, calls in the wire's form, and the counts that the server gave.

    >>> Reply("Hello.").as_message()
    {'role': 'assistant', 'content': 'Hello.'}
    """

    text: str = ""
    calls: list[dict[str, Any]] = field(default_factory=list)
    finish: str | None = None
    input_tokens: int = 0
    output_tokens: int = 0
    reasoning: dict[str, Any] | None = None
    """What the server wants back with this message in later requests."""
    thinking: str = ""
    """What the model thought first. It is never part of the answer."""

    def as_message(self) -> Message:
        """Give the message that joins the context."""
        message: Message = {"role": "assistant", "content": self.text}
        if self.calls:
            message["tool_calls"] = self.calls
        if self.reasoning:
            message["reasoning"] = self.reasoning
        return message


@dataclass
class ToolRecord:
    """How a model has done with its tools since it was chosen. A miss is a question that it used none for, and had to.

    >>> ToolRecord(misses=2).is_poor, ToolRecord(misses=2, has_called=True).is_poor
    (True, False)
    """

    misses: int = 0
    has_called: bool = False

    @property
    def is_poor(self) -> bool:
        """Whether offering it tools is no use."""
        return self.misses >= MOST_MISSES and not self.has_called


class Provider(ABC):
    """A source of replies. `generates` is False for one that only quotes the files.

    >>> provider = chat.session.provider
    >>> provider.label, provider.generates, run(provider.models())
    ('quote mode', False, [])
    """

    name: str
    model: str
    key_name = ""
    """The variable that holds its key, if it takes one."""
    generates = True
    images_expire = False
    may_be_small = False
    """Its model is whichever the user has loaded, so it may be too small to use tools."""

    @cached_property
    def tool_record(self) -> ToolRecord:
        """How its model has done with tools."""
        return ToolRecord()

    @property
    def label(self) -> str:
        """The name for a status line."""
        return self.model or self.name

    @property
    def has_tools(self) -> bool:
        """False once the model is known to have no tools, by the server's list or by a refusal.

        It is settled by `prepare`. A request that offers such a model tools fails with the remedy "no tools".
        """
        return True

    def take_notices(self) -> list[str]:
        """Give, once, what the user should know of the model and key in use."""
        return []

    @abstractmethod
    def budget(self, messages: Sequence[Message] = ()) -> Budget:
        """Give the limits of the model that would serve these messages."""

    @abstractmethod
    async def reply(
        self,
        request: Request,
        on_text: Callable[[str], None],
        on_send: Callable[[dict[str, Any]], None],
        on_thinking: Callable[[str], None] = ignore,
    ) -> Reply:
        """Get one reply, passing on each body that is sent, and the thinking and the text as they come."""

    async def prepare(self) -> None:
        """Learn what must be known before a request can be sized."""

    async def models(self) -> list[str]:
        """List the chat models on offer."""
        return []

    def warm_up(self) -> None:
        """Do slow imports; it is called from a thread."""

    async def close(self) -> None:
        """Close connections, which belong to the running event loop; they reopen on demand."""
