"""Measuring the memory that the workers of one docchat hold."""

import os
import sys
import time
from contextlib import suppress

import psutil

from docchat.utils.child import FAMILY, START

# Listing the processes costs far more than measuring those already known.
LISTING_SECONDS = 0.5


class Census:
    """Measures every worker of this docchat, those of the background index among them.

    >>> from docchat.utils.worker import Worker
    >>> worker = Worker(workspace.root); _ = worker.call("docchat.utils.task:echo", None, seconds=60)
    >>> 1 < Census().sizes([worker.pid])[worker.pid] // 1_000_000 < 100
    True
    >>> worker.stop()
    """

    def __init__(self) -> None:
        """Start knowing of no process."""
        self._listed: dict[int, psutil.Process] = {}
        self._next_listing = 0.0

    def sizes(self, own: list[int]) -> dict[int, int]:
        """Map the id of each worker to the bytes that it holds. `own` are those that this process started."""
        if time.monotonic() >= self._next_listing or not self._listed.keys() >= set(own):
            self._next_listing = time.monotonic() + LISTING_SECONDS
            self._listed = _workers()
        sizes: dict[int, int] = {}
        for pid, process in self._listed.items():
            with suppress(psutil.Error):
                # In a virtual environment on Windows, python.exe only launches the real one.
                if sys.platform == "win32" and process.ppid() in own:  # pragma: no cover
                    pid = process.ppid()
                sizes[pid] = sizes.get(pid, 0) + process.memory_info().rss
        return sizes


CENSUS = Census()


def _workers() -> dict[int, psutil.Process]:
    """Find the workers among the descendants of the docchat that this process is, or works for."""
    found = {}
    with suppress(psutil.Error, ValueError):
        for process in psutil.Process(int(os.environ.get(FAMILY, os.getpid()))).children(recursive=True):
            with suppress(psutil.Error):
                if START in process.cmdline():
                    found[process.pid] = process
    return found
