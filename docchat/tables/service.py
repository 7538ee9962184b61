"""Tables: asks questions of a folder's tables, within limits of size and time."""

import tempfile

from docchat.documents import Library
from docchat.errors import DocchatError
from docchat.tables.records import MOST_ROWS, TableReply, TableRequest
from docchat.tables.sources import find_sources
from docchat.utils.job import Job
from docchat.utils.worker import Worker, WorkerLost

READING_SECONDS = 120
QUERY_SECONDS = 20


class Tables:
    """Runs SQL on files in a worker. Ending the worker is how a query is stopped and its memory given back.

    >>> tables = Tables(library)
    >>> tables.ask("sales.csv", "select region from t where cost > 5").results[0].rows
    [['North']]
    >>> tables.close()
    """

    def __init__(self, library: Library) -> None:
        """Serve one folder, with no process yet."""
        self._library, self._workspace = library, library.workspace
        self._worker = Worker(self._workspace.root)

    def ask(
        self,
        path: str,
        sql: str | None = None,
        job: Job | None = None,
        most_rows: int = MOST_ROWS,
    ) -> TableReply:
        """Run a query on a file or glob, or describe and sample its tables; raise DocchatError if that fails."""
        if sql and "\0" in sql:
            raise DocchatError("SQL cannot hold a NUL character.")
        job = job or Job()
        sources = find_sources(self._library, path, sql, job)
        name = path if sources.is_glob else sources.files[0].entry.path
        answer = self._exchange(TableRequest(sources.files, sql, most_rows, sources.is_glob), name, job)
        return answer._replace(notices=[*sources.notices, *answer.notices])

    def close(self) -> None:
        """Stop the worker; a later question starts another."""
        self._worker.stop()

    def _exchange(self, request: TableRequest, path: str, job: Job) -> TableReply:
        """Send a request, and wait first for its files to load and then for its query to run."""
        is_loaded = False

        def on_loaded(message: object) -> None:
            """Note that whatever goes wrong from here on is the query's doing."""
            nonlocal is_loaded
            is_loaded = True
            job.progress(f"querying {path}")

        job.progress(f"reading {path}")
        with tempfile.TemporaryDirectory(prefix="docchat-tables-", ignore_cleanup_errors=True) as scratch:
            task = ("docchat.tables.process:answer", str(self._workspace.root), scratch, QUERY_SECONDS, request)
            try:
                fields = self._worker.call(*task, seconds=READING_SECONDS, job=job, on_message=on_loaded)
            except WorkerLost as lost:
                raise DocchatError(_query_failure(lost) if is_loaded else _reading_failure(lost, path)) from None
        return TableReply.from_fields(fields)


def _reading_failure(lost: WorkerLost, path: str) -> str:
    """Word the loss of the worker while it read a file.

    >>> _reading_failure(WorkerLost("too large"), "pay.xlsx")
    'pay.xlsx is too large to read in the memory that docchat allows itself.'
    """
    sentences = {
        "timed out": f"{path} took over {READING_SECONDS} s to read, so docchat gave up.",
        "too large": f"{path} is too large to read in the memory that docchat allows itself.",
        "crashed": f"{path} crashed its reader: it is damaged, or too large for memory.",
    }
    return sentences.get(lost.cause, str(lost))


def _query_failure(lost: WorkerLost) -> str:
    """Word the loss of the worker while it ran a query.

    >>> _query_failure(WorkerLost("timed out"))
    'The query was stopped at the time limit of 20 s.'
    """
    sentences = {
        "timed out": f"The query was stopped at the time limit of {QUERY_SECONDS} s.",
        "too large": "The query needs more memory than docchat allows itself.",
        "crashed": "The query crashed, perhaps for lack of memory.",
    }
    return sentences.get(lost.cause, str(lost))
