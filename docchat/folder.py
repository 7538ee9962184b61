"""Folder: one folder of documents, with everything that docchat opens on it."""

import os
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar, cast

from docchat.cache.upkeep import tidy
from docchat.workspace import Workspace
from docchat.workspace.walk import has_file_ending

if TYPE_CHECKING:
    from docchat.documents import Library
    from docchat.grep.prefilter import GrepWorker
    from docchat.search import Index
    from docchat.tables.service import Tables
    from docchat.workspace.watcher import Watcher

Service = TypeVar("Service")
TIDYING_SECONDS = 0.2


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
        self._has_tables = False

    @property
    def library(self) -> "Library":
        """The files' text."""
        from docchat.documents import Library

        return self._service("library", lambda: Library(self.workspace))

    @property
    def watcher(self) -> "Watcher":
        """What lists the whole folder again without walking it."""
        from docchat.workspace.watcher import Watcher

        return self._service("watcher", lambda: Watcher(self.workspace))

    @property
    def index(self) -> "Index":
        """The search index."""
        from docchat.search import Index

        return self._service("index", lambda: Index(self.library, self.watcher))

    @property
    def tables(self) -> "Tables":
        """The files' tables."""
        from docchat.tables.service import Tables

        return self._service("tables", lambda: Tables(self.library))

    @property
    def grep_worker(self) -> "GrepWorker":
        """The process that takes a share of a grep among many files."""
        from docchat.grep.prefilter import GrepWorker

        return self._service("grep", lambda: GrepWorker(self.workspace.root))

    def has_tables(self) -> bool:
        """Tell whether any file is of a kind that holds tables. Only a yes is remembered, since one may be added."""
        from docchat.tables.records import TABLE_SUFFIXES

        self._has_tables = self._has_tables or has_file_ending(self.workspace, tuple(TABLE_SUFFIXES))
        return self._has_tables

    def close(self) -> None:
        """Stop background work, release whatever was opened, and spend a moment on the cache's upkeep."""
        while self._services:
            self._services.popitem()[1].close()
        tidy(self.workspace.root, TIDYING_SECONDS)

    def _service(self, name: str, make: Callable[[], Service]) -> Service:
        """Make a service once, though threads ask together."""
        with self._lock:
            if name not in self._services:
                self._services[name] = make()
            return cast(Service, self._services[name])
