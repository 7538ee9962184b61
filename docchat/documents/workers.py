"""The workers in which readers run, so that a crash or a hang costs one file and never the app."""

import math
import threading
import time
from pathlib import Path
from typing import Any

from docchat.documents.batches import BatchReader
from docchat.documents.records import Record
from docchat.utils.deadline import TICK_SECONDS
from docchat.utils.job import Job, holding
from docchat.utils.limits import MEGABYTE
from docchat.utils.worker import Worker, WorkerLost
from docchat.workspace import Entry

TIME_LIMIT = 120
IDLE_SECONDS = 10.0
# A reader may hold this much, and more in proportion to its file, so that a tiny file cannot take the whole budget.
BASE_BYTES = 1_000 * MEGABYTE
BYTES_PER_BYTE_OF_FILE = 30
INTERRUPTED = "interrupted"
"""The reason given when the file itself is not at fault."""


class ReaderPool:
    """Lends a worker to each caller, making one if none is free.

    >>> pool = ReaderPool(workspace.root)
    >>> pool.extract(workspace.file("notes.md"), Job(), ocr=False)[0].kind
    'text'
    >>> pool.close()
    """

    def __init__(self, root: Path) -> None:
        """Start with no worker."""
        self._root = root
        self._free: list[Worker] = []
        self._busy: dict[Worker, Job] = {}
        self._lock = threading.Lock()
        self._entrance = threading.Lock()
        self._most_busy = math.inf
        self.batches = BatchReader(self.run)

    def extract(self, entry: Entry, job: Job, ocr: bool, page: int | None = None) -> tuple[Record, bytes]:
        """Extract a file, or just one page of a PDF. A lost worker gives a record too."""
        try:
            batches = [] if page else self.batches.read(entry, job, ocr, TIME_LIMIT)
            fields, body = self.run("docchat.documents.process:read", entry, job, ocr, page, batches)
        except WorkerLost as lost:
            return _record_of(lost), b""
        return Record(*fields), body

    def run(self, function: str, entry: Entry, job: Job, *arguments: object) -> Any:
        """Run a task on a file's path and real place. If its worker is lost by no fault of its own, run it again."""
        with holding(self._entrance, job):
            worker = self._borrow(job, self._most_busy)
        try:
            return self._call(worker, function, entry, job, arguments)
        except WorkerLost as lost:
            if not lost.is_blameless:
                raise
            if lost.cause == "crowded out":  # From now on, run no more at once than did fit.
                self._most_busy = max(len(self._busy), 1)
        # The second try has the memory to itself: those under way finish first, and no other starts.
        with holding(self._entrance, job):
            return self._call(self._borrow(job, 1), function, entry, job, arguments)

    def close(self) -> None:
        """Stop every worker, and cancel the jobs that wait for one."""
        with self._lock:
            workers, jobs = [*self._free, *self._busy], list(self._busy.values())
        for job in jobs:
            job.cancel()
        for worker in workers:
            worker.stop()

    def _borrow(self, job: Job, most_busy: float) -> Worker:
        """Wait until there is room, and take the worker that was last used, whose process may still run."""
        while len(self._busy) >= most_busy:
            job.check()
            time.sleep(TICK_SECONDS)
        with self._lock:
            worker = self._free.pop() if self._free else Worker(self._root, idle_seconds=IDLE_SECONDS)
            self._busy[worker] = job
            return worker

    def _call(self, worker: Worker, function: str, entry: Entry, job: Job, arguments: tuple[object, ...]) -> Any:
        """Run a task in a borrowed worker, and give the worker back."""
        most_bytes = BASE_BYTES + BYTES_PER_BYTE_OF_FILE * entry.size
        try:
            return worker.call(
                function, entry.path, entry.real, *arguments, seconds=TIME_LIMIT, most_bytes=most_bytes, job=job
            )
        finally:
            with self._lock:
                del self._busy[worker]
                self._free.append(worker)


def _record_of(lost: WorkerLost) -> Record:
    """Word the loss of a reader. One that the file may have caused is a strike against the file.

    >>> _record_of(WorkerLost("too large")).message, _record_of(WorkerLost("killed")).reason
    ('is too large to read in the memory that docchat allows itself.', 'interrupted')
    """
    match lost.cause:
        case "timed out":
            reason, message = "timed out", f"took over {TIME_LIMIT} s to read, so docchat gave up."
        case "too large":
            reason, message = "too large", "is too large to read in the memory that docchat allows itself."
        case "crashed":
            reason, message = "damaged", "crashed its reader: it is damaged, or too large for memory."
        case "crowded out":
            return Record(reason=INTERRUPTED, message="was not read, as other work held the memory; try again.")
        case "killed":
            return Record(reason=INTERRUPTED, message="was not read, as its reader was stopped; try again.")
    return Record(reason=reason, message=message, strikes=1)
