"""The link between slow work in a thread and whoever waits for it."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from docchat.errors import Cancelled
from docchat.utils.deadline import TICK_SECONDS


class Job:
    """Carries progress out of blocking work, and cancellation into it. Both are safe from any thread.

    >>> job = Job(print)
    >>> job.progress("reading report.pdf", 1, 4)
    reading report.pdf 1 4
    >>> job.cancel()
    >>> job.check()
    Traceback (most recent call last):
    docchat.errors.Cancelled
    """

    def __init__(self, on_progress: Callable[[str, int, int], object] | None = None) -> None:
        """Start uncancelled; `on_progress` gets the text, the steps done and the total (0 if unknown)."""
        self._on_progress = on_progress
        self.cancelled = threading.Event()

    def cancel(self) -> None:
        """Ask the work to stop at its next check."""
        self.cancelled.set()

    def check(self) -> None:
        """Raise Cancelled if the work should stop."""
        if self.cancelled.is_set():
            raise Cancelled

    def progress(self, text: str, done: int = 0, total: int = 0) -> None:
        """Say what is being done, and stop if cancelled."""
        self.check()
        if self._on_progress:
            self._on_progress(text, done, total)


@contextmanager
def holding(lock: threading.Lock, job: Job) -> Iterator[None]:
    """Hold a lock for a block, but stop waiting for it if the job is cancelled. Its holders must have deadlines.

    >>> lock, job = threading.Lock(), Job()
    >>> with holding(lock, job):
    ...     lock.locked()
    True
    """
    job.check()
    while not lock.acquire(timeout=TICK_SECONDS):
        job.check()
    try:
        yield
    finally:
        lock.release()
