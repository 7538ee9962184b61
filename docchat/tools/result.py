"""What a tool returns: the user's copy, the model's copy, and any change for the conversation."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from docchat.places import Place

PREVIEW_CHARACTERS = 100_000


@dataclass(frozen=True)
class Result:
    """A tool's outcome. `str()` of it is what the slash command prints, or the error.

    >>> print(Result("workflows"), Result(error="No such folder."))
    workflows No such folder.
    >>> print(Result("first", everything=lambda: iter(["first", " and last"])))
    first and last
    """

    text: str = ""
    """The user's copy. When `everything` is set, only about its first PREVIEW_CHARACTERS."""
    for_model: str | None = None
    """The model's copy, cut to the room it was given, if it differs. The caller adds the notices."""
    error: str | None = None
    notices: tuple[str, ...] = ()
    data: Any = None
    """What --json gives as `data`."""
    everything: Callable[[], Iterator[str]] | None = None
    """Streams the whole of a user's copy that is too long to hold."""
    places: Mapping[int, Place] = field(default_factory=dict)
    """The place that each line of `text` opens, by its index from 0."""
    source: Place | None = None
    """The part of a file that `text` is, for syntax colours and the viewer."""
    image: str | None = None
    """An effect: this data URL joins the conversation."""
    summary: str | None = None
    """An effect: this replaces the history."""

    def __str__(self) -> str:
        """Give the user's whole copy, else the error."""
        return "".join(self.everything()) if self.everything else self.text or self.error or ""
