"""What a running tool can reach: the folder, its job, and the room it has in the model's context."""

import os
import threading
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING, Any, TypeVar, cast

from docchat.job import Job
from docchat.workspace import Workspace

if TYPE_CHECKING:
    from docchat.documents import Library
    from docchat.search import Index
    from docchat.tables import Tables

DEFAULT_ROOM = 1_700
Service = TypeVar("Service")


class Folder:
    """A workspace with its documents, index and tables. Each is imported and opened at its first use.

    >>> folder = Folder(".")
    >>> folder.library is folder.library
    True
    >>> folder.close()
    """

    def __init__(self, root: str | os.PathLike[str]) -> None:
        """Open the workspace alone."""
        self.workspace = Workspace(root)
        self._services: dict[str, Any] = {}
        self._lock = threading.RLock()

    @property
    def library(self) -> "Library":
        """The files' text."""
        from docchat.documents import Library
        return self._service("library", lambda: Library(self.workspace))

    @property
    def index(self) -> "Index":
        """The search index."""
        from docchat.search import Index
        return self._service("index", lambda: Index(self.library))

    @property
    def tables(self) -> "Tables":
        """The files' tables."""
        from docchat.tables import Tables
        return self._service("tables", lambda: Tables(self.library))

    def close(self) -> None:
        """Stop background work and release whatever was opened."""
        while self._services:
            self._services.popitem()[1].close()

    def _service(self, name: str, make: Callable[[], Service]) -> Service:
        """Make a service once, though threads ask together."""
        with self._lock:
            if name not in self._services:
                self._services[name] = make()
            return cast(Service, self._services[name])


@dataclass(frozen=True)
class Context:
    """The surroundings of one call. `room` is in tokens; `by_model` says that no user reads the whole copy.

    >>> Context(folder).room
    1700
    """

    folder: Folder
    job: Job = field(default_factory=Job)
    room: int = DEFAULT_ROOM
    by_model: bool = False
    summarise: Callable[[], str] | None = None


ACTIVE: ContextVar[Context | None] = ContextVar("docchat_tool_context", default=None)
_folder_at = lru_cache(maxsize=1)(Folder)


def current() -> Context:
    """Return the running call's context; a tool called directly works on the current folder.

    >>> current().folder.workspace.root == Path.cwd()
    True
    """
    return ACTIVE.get() or Context(_folder_at(os.getcwd()))
