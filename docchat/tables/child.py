"""The app's handle on the process that holds the tables."""

import pickle
import queue
import shutil
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import IO, cast

from docchat.tables.records import Answer, TableRequest
from docchat.utils import children
from docchat.utils.job import Job


class TableProcess:
    """A process that sees none of the user's keys and imports nothing from the opened folder.

    It can be killed at any moment, which is how a query is stopped and how its memory is given back.

    >>> child = TableProcess(workspace.root)
    >>> child.send(TableRequest(workspace.file("sales.csv"), str(Path("cache").resolve())))
    >>> child.receive(60, Job()), child.receive(60, Job()).sheets[0].row_count
    (None, 2)
    >>> child.stop()
    """

    def __init__(self, root: Path) -> None:
        """Start the process in a private folder, and a thread that listens to it."""
        self._scratch = tempfile.mkdtemp(prefix="docchat-tables-")
        self.process = children.start("docchat.tables.process", root, self._scratch)
        self._requests = cast(IO[bytes], self.process.stdin)
        self._replies: queue.SimpleQueue[Answer | str | None | EOFError] = queue.SimpleQueue()
        threading.Thread(target=self._listen, name="docchat-tables", daemon=True).start()

    def send(self, request: TableRequest) -> None:
        """Ask; if the process has died, `receive` says so."""
        with suppress(OSError, ValueError):
            pickle.dump(request, self._requests)
            self._requests.flush()

    def receive(self, seconds: float, job: Job) -> Answer | str | None:
        """Wait for the next reply; raise EOFError on a crash and TimeoutError on a hang."""
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            job.check()
            with suppress(queue.Empty):
                reply = self._replies.get(timeout=0.05)
                if isinstance(reply, EOFError):
                    raise reply
                return reply
        raise TimeoutError

    def stop(self) -> None:
        """End the process and remove its folder."""
        children.stop(self.process)
        shutil.rmtree(self._scratch, ignore_errors=True)

    def _listen(self) -> None:
        """Queue each reply, and an error when the process has gone."""
        with suppress(Exception), cast(IO[bytes], self.process.stdout) as pipe:
            while True:
                self._replies.put(pickle.load(pipe))
        self._replies.put(EOFError())
