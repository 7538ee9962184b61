"""All that a tool's file declares: the decorator, the description of each parameter, and the result."""

import functools
import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, ParamSpec

from docchat.errors import DocchatError, explain
from docchat.events import Mark, NoticeKind, OutputStyle, TypedTable
from docchat.places import Place
from docchat.workspace import is_path_safe

Parameters = ParamSpec("Parameters")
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
    tables: tuple[TypedTable, ...] = ()
    """What `text` was drawn from, for a screen to lay out as a grid."""
    image: str | None = None
    """An effect: this data URL joins the conversation."""
    compacts: bool = False
    """An effect: the turn has the history summarised, and puts the summary in its place."""
    web_pages: Mapping[str, str] = field(default_factory=dict)
    """An effect: the answer lists these pages, given as titles by address."""
    marks: Mapping[int, tuple[Mark, ...]] = field(default_factory=dict)
    """The removed and added words on each line of `text`, by its index from 0."""

    def __str__(self) -> str:
        """Give the user's whole copy, else the error."""
        return "".join(self.everything()) if self.everything else self.text or self.error or ""


@dataclass(frozen=True)
class Argument:
    """Annotates a tool's parameter: what the model is told, and how a slash command's line gives it.

    A "path" is the longest run of words that names a file, a "word" is one word or a quoted string,
    "text" is the rest of the line, and "in" is a path after `--in`.

    >>> from docchat.tools.registry import tool_named
    >>> [argument.form for argument in tool_named("search").parameters.values()]
    ['text', 'in']
    """

    form: Literal["path", "word", "text", "in"]
    description: str = ""
    flags: Mapping[str, str] = field(default_factory=dict)
    """The letters that a slash command may give before this argument, as in -i, and the prefix that each adds."""


@dataclass(frozen=True)
class Traits:
    """What a tool declares beside its parameters.

    >>> from docchat.tools.registry import tool_named
    >>> tool_named("table").traits
    Traits(mcp=True, style='table', notices='assumption', can_overlap=True)
    """

    mcp: bool
    """Whether `chat --mcp` publishes it. Such a tool only reads the folder."""
    style: OutputStyle
    notices: NoticeKind
    can_overlap: bool
    """Whether its slash command may run while a question waits."""


def tool(
    *, mcp: bool, style: OutputStyle = "text", notices: NoticeKind = "coverage", can_overlap: bool = True
) -> Callable[[Callable[Parameters, Result]], Callable[Parameters, Result]]:
    """Make a function a tool with these Traits. Its expected failures are results, and its first line describes it.

    >>> @tool(mcp=False)
    ... def peek(path):
    ...     require_safe(path)
    >>> print(peek("/etc"))
    /etc is outside the folder: use a relative path without "..".
    """

    def declare(function: Callable[..., Result]) -> Callable[..., Result]:
        """Guard the function, and attach the traits for the registry to read."""

        @functools.wraps(function)
        def guarded(*args: object, **kwargs: object) -> Result:
            """Run the tool."""
            try:
                return function(*map(_as_text, args), **{name: _as_text(value) for name, value in kwargs.items()})
            except (DocchatError, OSError) as error:
                return Result(error=explain(error))

        vars(guarded)["traits"] = Traits(mcp, style, notices, can_overlap)
        return guarded

    return declare


def _as_text(value: object) -> object:
    """Let a program pass a Path where a tool takes text.

    >>> _as_text(Path("src")), _as_text(None)
    ('src', None)
    """
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def require_safe(path: str) -> None:
    """Refuse a path that `is_path_safe` rejects; every file tool begins with this.

    >>> require_safe("../x")
    Traceback (most recent call last):
    docchat.errors.DocchatError: ../x is outside the folder: use a relative path without "..".
    """
    if not is_path_safe(path):
        raise DocchatError(f'{path} is outside the folder: use a relative path without "..".')
