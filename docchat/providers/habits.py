"""What one model on one server insists on: known from the start, or learnt from a refusal and remembered."""

import hashlib
import json
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from docchat.utils.atomic import write_atomically
from docchat.utils.dirs import home

# A server may be restarted with other flags, so a lesson does not last for ever.
REMEMBERED_SECONDS = 7 * 24 * 3600
OPTIONAL_FIELDS = (
    "stream_options",
    "tool_choice",
    "temperature",
    "reasoning_effort",
    "reasoning_content",
    "reasoning_details",
    "extra_content",
)
_NO_TOOLS = re.compile(
    r"not support (?:tools|function)|tool choice requires|that support tool use|tools param requires"
    r"|(?:tool|function)[ _](?:calling|use).? is not (?:supported|enabled)",
    re.IGNORECASE,
)
_ROLE_ORDER = re.compile(r"roles must alternate|role .user. after role .tool.", re.IGNORECASE)
_THINKING_MISSING = re.compile(r"missing .?reasoning_content|reasoning_content.* must be passed back", re.IGNORECASE)


@dataclass(frozen=True)
class Habits:
    """How to shape a request for one model on one server.

    >>> sent = {"max_tokens": 600}
    >>> habits = Habits().after_refusal("'max_tokens' is not supported. Use 'max_completion_tokens' instead.", sent)
    >>> habits.save("http://localhost:8080/v1", "small")
    >>> Habits().recalled("http://localhost:8080/v1", "small").cap_field
    'max_completion_tokens'
    >>> Habits().after_refusal("The prompt was flagged.", sent) == Habits()
    True
    """

    has_tools: bool = True
    cap_field: str = "max_tokens"
    effort: str = ""
    """The `reasoning_effort` to ask for, if any."""
    refused: tuple[str, ...] = ()
    """The optional fields to leave out."""
    takes_null_types: bool = False
    """It accepts ["string", "null"] as a parameter's type."""
    takes_system: bool = True
    alternates: bool = True
    """Two user messages in a row are joined, as some chat templates demand."""
    answers_tools: bool = False
    """An assistant message must come between a tool's message and the user's next."""
    short_call_ids: bool = False
    returns_thinking: bool = False
    """Each assistant message must carry its `reasoning_content`."""
    starts_thinking: bool = False
    """Its template opens the <think> tag, so a reply begins in the middle of thinking."""
    thinking_room: int = 0
    """An output cap that leaves room to answer after thinking."""
    context: int = 0
    """The context size that an overflow gave."""

    def after_refusal(self, message: str, body: Mapping[str, Any]) -> "Habits":
        """Give the habits that would avoid this refusal of this body; they are the same if none would."""
        if "tools" in body and _NO_TOOLS.search(message):
            return replace(self, has_tools=False)
        if "max_tokens" in body and "max_completion_tokens" in message:
            return replace(self, cap_field="max_completion_tokens")
        if "max_completion_tokens" in body and "max_completion_tokens" in message:
            return replace(self, cap_field="max_tokens")
        if "reasoning_effort" in message and "tools" in message and self.effort != "none":
            return replace(self, effort="none")
        if "reasoning_effort" in body and re.search(r"not support thinking|invalid (?:think|reasoning) value", message):
            return self._without("reasoning_effort")
        if _THINKING_MISSING.search(message):
            return replace(self, returns_thinking=True)
        if _ROLE_ORDER.search(message):
            # A template that still objects has no place for a tool's message at all.
            return replace(self, answers_tools=True, has_tools=self.has_tools and not self.answers_tools)
        if re.search(r"tool call id.* length (?:of )?9", message, re.IGNORECASE):
            return replace(self, short_call_ids=True)
        if re.search(r"system role (?:is )?not supported|developer instruction is not enabled", message, re.IGNORECASE):
            return replace(self, takes_system=False)
        sent = json.dumps(body)
        for name in OPTIONAL_FIELDS:
            if name in message and f'"{name}":' in sent:
                return self._without(name)
        return self

    def recalled(self, url: str, model: str) -> "Habits":
        """Give what was lately learnt of a model on a server, else these habits."""
        path = _note(url, model)
        with suppress(OSError, ValueError, TypeError, KeyError):
            if time.time() - path.stat().st_mtime < REMEMBERED_SECONDS:
                values = json.loads(path.read_bytes())
                return Habits(**values | {"refused": tuple(values["refused"])})
        return self

    def save(self, url: str, model: str) -> None:
        """Remember these habits for the next start, if the disk allows."""
        with suppress(OSError):
            write_atomically(_note(url, model), json.dumps(asdict(self)).encode(), private=True)

    def _without(self, name: str) -> "Habits":
        """Leave one more field out."""
        return replace(self, refused=tuple(sorted({*self.refused, name})))


def forget(url: str, model: str) -> None:
    """Drop what was learnt of a model on a server.

    >>> Habits(has_tools=False).save("http://localhost:8000/v1", "small")
    >>> forget("http://localhost:8000/v1", "small")
    >>> Habits().recalled("http://localhost:8000/v1", "small").has_tools
    True
    """
    with suppress(OSError):
        _note(url, model).unlink()


def _note(url: str, model: str) -> Path:
    """Name the cache file of a model on a server."""
    return home("cache") / "servers" / hashlib.sha256(f"{url} {model}".encode()).hexdigest()[:16]
