"""The decorator that makes a typed function a tool, and the description of each parameter."""

import functools
import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, ParamSpec

from docchat.errors import DocchatError, explain
from docchat.tools.result import Result
from docchat.workspace import is_path_safe

Parameters = ParamSpec("Parameters")


@dataclass(frozen=True)
class Argument:
    """Annotates a tool's parameter: what the model is told, and how a slash command's line gives it.

    A "path" is the longest run of words that names a file, a "word" is one word or a quoted string,
    "text" is the rest of the line, and "in" is a path after `--in`.

    >>> Argument("path", "file, folder or glob").form
    'path'
    """

    form: Literal["path", "word", "text", "in"]
    description: str = ""


def tool(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Make a function a tool, whose expected failures are results; its docstring's first line describes it.

    >>> @tool
    ... def peek(path):
    ...     require_safe(path)
    >>> print(peek("/etc"))
    /etc is outside the folder: use a relative path without "..".
    """

    @functools.wraps(function)
    def guarded(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Result:
        """Run the tool."""
        call: Callable[..., Result] = function
        try:
            return call(*map(_as_text, args), **{name: _as_text(value) for name, value in kwargs.items()})
        except (DocchatError, OSError) as error:
            return Result(error=explain(error))

    return guarded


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
