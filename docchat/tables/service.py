"""Tables: asks questions of a folder's tables, within limits of size and time."""

import threading
from typing import TYPE_CHECKING

from docchat.errors import DocchatError
from docchat.tables.records import MOST_ROWS, Answer, TableRequest
from docchat.utils.dirs import home_of
from docchat.utils.job import Job

if TYPE_CHECKING:
    from docchat.documents import Library
    from docchat.tables.child import TableProcess

LARGEST_FILE = 200_000_000
READING_SECONDS = 120
QUERY_SECONDS = 20
IDLE_SECONDS = 60.0


class Tables:
    """Runs SQL on files in a child process, which ends when it has been idle. Threads take turns.

    >>> tables = Tables(library)
    >>> tables.ask("sales.csv", "select region from t where cost > 5").results[0].rows
    [['North']]
    >>> tables.close()
    """

    def __init__(self, library: "Library") -> None:
        """Serve one folder, with no process yet."""
        self._workspace = library.workspace
        self._child: TableProcess | None = None
        self._idle: threading.Timer | None = None
        self._turn = threading.Lock()

    def ask(
        self,
        path: str,
        sql: str | None = None,
        job: Job | None = None,
        most_rows: int = MOST_ROWS,
    ) -> Answer:
        """Run a query on a file, or describe and sample its sheets; raise DocchatError if that fails."""
        entry, job = self._workspace.file(path), job or Job()
        if entry.size > LARGEST_FILE:
            raise DocchatError(f"{entry.path} is larger than the limit of 200 MB for a table.")
        if sql and "\0" in sql:
            raise DocchatError("SQL cannot hold a NUL character.")
        request = TableRequest(entry, str(home_of(self._workspace.root, "cache") / "tables"), sql, most_rows)
        while not self._turn.acquire(timeout=0.05):
            job.check()
        try:
            reply = self._exchange(request, job)
        except BaseException:
            self.close()
            raise
        finally:
            self._turn.release()
        if isinstance(reply, Answer):
            return reply
        raise DocchatError(reply)

    def close(self) -> None:
        """Stop the process; a later question starts another."""
        child, self._child = self._child, None
        if self._idle:
            self._idle.cancel()
        if child:
            child.stop()

    def _exchange(self, request: TableRequest, job: Job) -> Answer | str | None:
        """Send a request, and wait first for its file to load and then for its query to run."""
        from docchat.tables.child import TableProcess

        path = request.entry.path
        job.progress(f"reading {path}")
        if self._idle:
            self._idle.cancel()
        if self._child and self._child.process.poll() is not None:
            self.close()
        child = self._child = self._child or TableProcess(self._workspace.root)
        child.send(request)
        late = f"{path} took over {READING_SECONDS} s to read, so docchat gave up."
        crashed = f"{path} crashed its reader: it is damaged, or too large for memory."
        try:
            reply = child.receive(READING_SECONDS, job)
            if reply is None:
                late = f"The query was stopped at the time limit of {QUERY_SECONDS} s."
                crashed = "The query crashed, perhaps for lack of memory."
                job.progress(f"querying {path}")
                reply = child.receive(QUERY_SECONDS, job)
        except (TimeoutError, EOFError) as error:
            raise DocchatError(late if isinstance(error, TimeoutError) else crashed) from None
        self._idle = threading.Timer(IDLE_SECONDS, self._retire)
        self._idle.daemon = True
        self._idle.start()
        return reply

    def _retire(self) -> None:
        """Stop the process unless it is in use again."""
        if self._turn.acquire(blocking=False):
            try:
                self.close()
            finally:
                self._turn.release()
