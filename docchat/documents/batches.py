"""A long PDF is read in batches of pages, so that it can use the cores that no other file needs."""

import math
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from typing import Any

from docchat.utils.deadline import TICK_SECONDS, Deadline
from docchat.utils.futures import started
from docchat.utils.job import Job
from docchat.utils.limits import CORES
from docchat.utils.worker import WorkerLost
from docchat.workspace import Entry

SMALLEST_FILE = 50_000
"""In bytes. A smaller PDF is not worth the question of how many pages it has."""
FEWEST_PAGES = 48
"""A shorter PDF is read in about the time that another worker takes to start."""
BATCH_PAGES, MOST_BATCHES = 24, 16
"""Each batch opens the file anew, so a very long one has larger batches."""
_COUNT, _READ = "docchat.documents.readers.pdf.batch:count_pages", "docchat.documents.readers.pdf.batch:read_batch"


class BatchReader:
    """Reads pages ahead of a PDF's reader, which then has only to put them together.

    >>> from docchat.documents.workers import ReaderPool
    >>> _ = Path("long.pdf").write_bytes(samples.pdf(*[pdfs.PROSE * 20] * 50))
    >>> pool = ReaderPool(workspace.root)
    >>> batches = BatchReader(pool.run).read(workspace.file("long.pdf"), Job(), ocr=False, seconds=60)
    >>> len(batches) == 3 or CORES == 1
    True
    >>> pool.close()
    """

    def __init__(self, run: Callable[..., Any]) -> None:
        """Keep the way to run a task in a worker, which is `ReaderPool.run`."""
        self._run = run
        self._claims: set[Entry] = set()
        self._under_way: dict[Entry, int] = {}
        """How many batches of each long PDF are being read."""

    @contextmanager
    def claim(self, entry: Entry) -> Iterator[None]:
        """Keep a core for a file of any kind, while it waits its turn and is read."""
        self._claims.add(entry)
        try:
            yield
        finally:
            self._claims.discard(entry)

    def read(self, entry: Entry, job: Job, ocr: bool, seconds: float) -> list[bytes]:
        """Give the batches of a long PDF, and none of any other file. Raise WorkerLost as a worker would."""
        if entry.size < SMALLEST_FILE or not entry.path.lower().endswith(".pdf") or not self._may_find_a_core(entry):
            return []
        total = self._run(_COUNT, entry, job)
        if total < FEWEST_PAGES:
            return []
        size = max(BATCH_PAGES, math.ceil(total / MOST_BATCHES))
        starts = deque(range(0, total, size))
        running: set[Future[bytes]] = set()
        batches: list[bytes] = []
        reading, deadline = Job(), Deadline(seconds)
        try:
            while starts or running:
                job.progress(f"reading {entry.path}", min(size * len(batches), total), total)
                if deadline.has_passed():
                    raise WorkerLost("timed out")
                while starts and (not running or self._taken_by_others(entry) + len(running) < CORES):
                    running.add(started(self._run, _READ, entry, reading, ocr, starts.popleft(), size))
                self._under_way[entry] = len(running)
                done, running = wait(running, TICK_SECONDS, FIRST_COMPLETED)
                batches += [batch.result() for batch in done]
        finally:
            reading.cancel()
            self._under_way.pop(entry, None)
        return batches

    def _may_find_a_core(self, entry: Entry) -> bool:
        """Tell by their sizes whether the other files may be done first. If not, batches would only cost more."""
        return sum(other.size for other in self._claims - {entry}) < (CORES - 1) * entry.size

    def _taken_by_others(self, entry: Entry) -> int:
        """Count the cores that other files have claimed."""
        return sum(self._under_way.get(other, 1) for other in self._claims - {entry})
