"""Question a folder of documents. The public names load on first use, so that importing costs nothing."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from docchat.version import __version__

if TYPE_CHECKING:
    from docchat.chat import Chat
    from docchat.console.repl import repl
    from docchat.workspace import is_path_safe

__all__ = ["Chat", "__version__", "is_path_safe", "repl"]
_HOMES = {"Chat": "docchat.chat", "is_path_safe": "docchat.workspace", "repl": "docchat.console.repl"}


def __getattr__(name: str) -> Any:
    """Load a public name from the module that defines it.

    >>> __getattr__("is_path_safe")("notes.md")
    True
    """
    if name not in _HOMES:
        raise AttributeError(f"module 'docchat' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
