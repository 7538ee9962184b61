"""Builder: the app's side of the index build, which runs in a worker so that it never slows the app."""

import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from docchat.errors import Cancelled, DocchatError
from docchat.search.store import WAITING
from docchat.utils.child import NETWORK
from docchat.utils.deadline import TICK_SECONDS, Deadline
from docchat.utils.job import Job
from docchat.utils.worker import Worker, WorkerLost

BUILD = "docchat.search.build:build_politely"
FETCH = "docchat.search.build:fetch_all"
PATIENCE_FOR_KEYWORDS = 3.0
# Longer than any step of the build, each of which has a limit of its own.
LONGEST_SILENCE = 600


class Builder:
    """Runs the background build and relays what it says, from another thread. Each notice is given once.

    >>> from queue import SimpleQueue
    >>> statuses = SimpleQueue()
    >>> builder = Builder(workspace.root, statuses.put, print)
    >>> builder.run(); list(iter(statuses.get, ""))[-1], builder.wait(Job())
    ('indexing 5/5', True)
    >>> builder.stop()
    """

    def __init__(
        self, root: Path, on_status: Callable[[str], None], on_notice: Callable[[str], None], task: str = BUILD
    ) -> None:
        """Remember whom to tell. Another `task` than the build reports in the same way."""
        self._task = task
        self._root, self._on_status, self._on_notice = root, on_status, on_notice
        self._worker = Worker(root, variables=NETWORK)  # It may download a model.
        self._job = Job()
        self._running = threading.Lock()
        self._said: set[str] = set()
        self.is_kept_waiting = False
        """Whether the build is waiting for another process to let go of the index."""
        self.searchable = threading.Event()
        self.searchable.set()

    def run(self, has_keywords_to_do: bool = True) -> None:
        """Start a build, unless one is running. Searches wait a little for one that has keywords to do."""
        if self._running.acquire(blocking=False):
            if has_keywords_to_do:
                self.searchable.clear()
            threading.Thread(target=self._build, name="docchat-builder", daemon=True).start()

    def wait(self, job: Job) -> bool:
        """Wait a few seconds at most for the keywords, and tell whether they are done."""
        deadline = Deadline(PATIENCE_FOR_KEYWORDS)
        while not self.searchable.wait(TICK_SECONDS) and not deadline.has_passed():
            job.progress(WAITING)
        return self.searchable.is_set()

    def stop(self) -> None:
        """End the build at once, and say no more. SQLite undoes a write that was under way."""
        self._job.cancel()
        self._worker.stop()

    def _build(self) -> None:
        """See one build through. If it fails, the next search does the work, and says what is wrong."""
        try:
            with suppress(Cancelled, DocchatError):
                try:
                    self._call()
                except WorkerLost as lost:
                    if not lost.is_blameless:
                        raise
                    self._call()
        finally:
            self._worker.stop()
            self.searchable.set()
            self._running.release()
            self._relay({"status": ""})

    def _call(self) -> None:
        """Run the build's task."""
        self._worker.call(self._task, str(self._root), seconds=LONGEST_SILENCE, job=self._job, on_message=self._relay)

    def _relay(self, message: dict[str, Any]) -> None:
        """Act on one message from the build."""
        if self._job.cancelled.is_set():
            return
        match message:
            case {"searchable": True}:
                self.searchable.set()
            case {"status": status}:
                self.is_kept_waiting = status == WAITING
                self._on_status(status)
            case {"notice": notice} if notice not in self._said:
                self._said.add(notice)
                self._on_notice(notice)
