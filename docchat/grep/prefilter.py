"""The quick first pass of a grep, which searches small, plain files while the walk is still listing them.

Among many files, a worker takes a share. A second thread would not do: opening, reading and closing each give up
Python's lock, and two threads spend what they gain on handing it back and forth.
"""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from itertools import islice
from pathlib import Path

from docchat.errors import DocchatError
from docchat.grep.matcher import MatchedLine
from docchat.grep.sifter import Sifted, Sifter
from docchat.utils.job import Job
from docchat.utils.limits import CORES
from docchat.utils.worker import Worker

BATCH_FILES = 700
# Fewer files than this are done too soon to be worth a process.
BATCHES_FOR_A_WORKER = 3
PATIENCE_SECONDS = 60


class GrepWorker:
    """The process that takes a share of the files. It starts at its first batch, and ends after an idle minute.

    >>> worker = GrepWorker(workspace.root)
    >>> worker.sift("South", [workspace.file("sales.csv").real], Job()).popitem()[1]
    [MatchedLine(number=3, text='South,4.25', start=0, end=5)]
    >>> worker.close()
    """

    def __init__(self, root: Path) -> None:
        """Start nothing yet."""
        self._worker = Worker(root)

    def sift(self, pattern: str, reals: list[str], job: Job) -> Sifted:
        """Sift one batch of files, as a Sifter does."""
        task = "docchat.grep.sifter:sift_in_worker"
        kept = self._worker.call(task, pattern, reals, seconds=PATIENCE_SECONDS, job=job)
        return {real: [MatchedLine(*line) for line in lines] for real, lines in kept.items()}

    def close(self) -> None:
        """End the process."""
        self._worker.stop()


class Prefilter:
    """A sieve for a walk. It keeps the files that match, and those that are not small, plain text.

    >>> prefilter = Prefilter("launch", folder.grep_worker, Job())
    >>> list(prefilter(iter(["notes.md", "sales.csv", "gone.txt"]))), prefilter.kept["notes.md"][0].text[:10]
    (['notes.md', 'gone.txt'], 'The launch')
    """

    def __init__(self, pattern: str, worker: GrepWorker, job: Job) -> None:
        """Sift for one pattern, as part of one job."""
        self._pattern, self._worker, self._job = pattern, worker, job
        self.kept: Sifted = {}

    def __call__(self, reals: Iterator[str]) -> Sifted:
        """Sift the files. The worker goes from the first batch on, and this process from the last one back."""
        sifter = Sifter(self._pattern)
        batches: list[list[str]] = []
        offers: list[Future[Sifted]] = []
        pool = ThreadPoolExecutor(1, "docchat-grep")
        ask = partial(self._worker.sift, self._pattern, job=self._job)
        try:
            while batch := list(islice(reals, BATCH_FILES)):
                batches.append(batch)
                if len(batches) >= BATCHES_FOR_A_WORKER and CORES > 1:
                    if not offers:
                        pool.submit(ask, [])  # So that no real batch waits for the worker to start.
                    offers += [pool.submit(ask, each) for each in batches[len(offers) :]]
            total, done = sum(map(len, batches)), 0
            for batch in reversed(batches):
                if done:
                    self._job.progress("reading files", done, total)
                if not (offers and self._was_taken(offers.pop())):
                    self.kept.update(sifter.sift(batch, self._job))
                done += len(batch)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
        return self.kept

    def _was_taken(self, offer: Future[Sifted]) -> bool:
        """Keep what the worker found in a batch, unless it has not begun on it or has failed."""
        if offer.cancel():
            return False
        try:
            self.kept.update(offer.result())
        except DocchatError:  # If the pattern is at fault, this process meets the same error.
            return False
        return True
