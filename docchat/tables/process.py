"""The inside of the child process that reads tables and runs SQL."""

import os
import pickle
import queue
import shutil
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from docchat.errors import DocchatError, explain
from docchat.tables.cache import TableCache
from docchat.tables.database import Database
from docchat.tables.records import Answer, TableRequest
from docchat.workspace import Entry

MEMORY_LIMIT = 8 << 30


class Server:
    """Answers requests, keeping the last file's tables in memory. It replies None once they are loaded.

    >>> server, entry = Server(Path()), workspace.file("sales.csv")
    >>> loaded, answer = server.replies(TableRequest(entry, "cache", "select max(cost) from t"))
    >>> answer.results[0].rows
    [[Decimal('10.50')]]
    >>> list(server.replies(TableRequest(entry, "cache", "from sales")))
    [None, 'Table with name sales does not exist. Tables: t.']
    """

    def __init__(self, scratch: Path) -> None:
        """Start with nothing loaded, and a private folder for files on their way."""
        self._scratch = scratch
        self._loaded: dict[Entry, Database] = {}

    def replies(self, request: TableRequest) -> Iterator[Answer | str | None]:
        """Yield None, and then the answer; a failure's message ends it at any point."""
        try:
            if request.entry not in self._loaded:
                self._loaded.clear()
                self._loaded[request.entry] = self._load(request)
            yield None
            yield self._loaded[request.entry].answer(request.sql, request.most_rows)
        except DocchatError as error:
            yield str(error)
        except Exception as error:
            self._loaded.clear()
            yield explain(error).partition("\n")[0].replace(str(self._scratch), "")

    def _load(self, request: TableRequest) -> Database:
        """Load a file's tables from the cache, reading the file only if they are not there."""
        cache = TableCache(Path(request.cache), request.entry)
        with tempfile.TemporaryDirectory(dir=self._scratch) as name:
            sheets = cache.restore(folder := Path(name))
            if not sheets:
                from docchat.tables.load.loader import convert

                sheets = convert(request.entry, folder)
                cache.store(sheets, folder)
            return Database(sheets, folder)


def main(scratch: str) -> None:  # pragma: no cover (it runs in the child, which tests/test_tables.py drives)
    """Serve until the parent closes the pipe or dies, even in the middle of a query."""
    pipe = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a library prints must not get among the replies.
    if sys.platform == "linux":
        import resource

        for kind, limit in ((resource.RLIMIT_CORE, 0), (resource.RLIMIT_DATA, MEMORY_LIMIT)):
            with suppress(ValueError, OSError):
                resource.setrlimit(kind, (limit, limit))
    requests: queue.SimpleQueue[TableRequest] = queue.SimpleQueue()

    def listen() -> None:
        """Queue the requests, and clear up when there can be no more."""
        with suppress(Exception):
            while True:
                requests.put(pickle.load(sys.stdin.buffer))
        shutil.rmtree(scratch, ignore_errors=True)
        os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    server = Server(Path(scratch))
    try:
        while True:
            for reply in server.replies(requests.get()):
                pickle.dump(reply, pipe)
                pipe.flush()
    finally:
        os._exit(1)
