"""Worker: runs a function in a child process, so that a crash, a hang or a hunger for memory never takes the app.

A task is a plain function whose first argument is a `Task` (see task.py). Its other arguments and its value are plain
data (see wire.py). What it keeps in its module, such as a loaded model, lasts until the worker stops.
"""

import math
import queue
import signal
import threading
import weakref
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from docchat.errors import Cancelled, DocchatError
from docchat.utils.child import Child
from docchat.utils.deadline import TICK_SECONDS, Deadline
from docchat.utils.job import Job, holding
from docchat.utils.limits import memory_budget

IDLE_SECONDS = 60.0
Cause = Literal["timed out", "too large", "crowded out", "crashed", "killed"]
_SENTENCES: dict[Cause, str] = {
    "timed out": "The work took too long, so docchat gave up.",
    "too large": "The work needs more memory than docchat allows itself.",
    "crowded out": "Other work was using the memory that docchat allows itself; try again.",
    "crashed": "The process that did the work crashed.",
    "killed": "The process that did the work was stopped from outside; try again.",
}
# The signals by which a process falls over its own faults, as Popen reports them. Any other came from outside.
_FAULTS = {-getattr(signal, name, signal.SIGSEGV) for name in ("SIGSEGV", "SIGABRT", "SIGBUS", "SIGFPE", "SIGILL")}
_all_workers: "weakref.WeakSet[Worker]" = weakref.WeakSet()
_registry = threading.Lock()


class WorkerLost(DocchatError):
    """The process ended before its task did. `cause` says why, and the next call starts another.

    >>> print(WorkerLost("timed out"))
    The work took too long, so docchat gave up.
    """

    def __init__(self, cause: Cause) -> None:
        """Choose the sentence for a cause."""
        super().__init__(_SENTENCES[cause])
        self.cause = cause

    @property
    def is_blameless(self) -> bool:
        """Whether the task itself did nothing wrong, so that another try is likely to work."""
        return self.cause in ("killed", "crowded out")


class Worker:
    """A child process that starts at the first call and ends when idle. Threads take turns to call it.

    It sees none of the user's keys, and imports nothing from the opened folder.

    >>> worker = Worker(workspace.root)
    >>> worker.call("docchat.utils.task:echo", {"page": 2}, seconds=60)
    {'page': 2}
    >>> worker.stop(); print(worker.pid)
    None
    """

    def __init__(self, root: Path, *, idle_seconds: float = IDLE_SECONDS, variables: tuple[str, ...] = ()) -> None:
        """Start nothing yet. The environment variables whose names start with one of `variables` are passed on too."""
        self._root = root
        self._idle_seconds = idle_seconds
        self._variables = variables
        self._child: Child | None = None
        self._idle_timer: threading.Timer | None = None
        self._turn = threading.Lock()
        with _registry:
            _all_workers.add(self)

    @property
    def pid(self) -> int | None:
        """The id of the process, while there is one."""
        child = self._child
        if child and child.is_alive():
            return child.process.pid
        return None

    def call(
        self,
        function: str,
        *arguments: object,
        seconds: float,
        most_bytes: float = math.inf,
        job: Job | None = None,
        on_message: Callable[[Any], object] | None = None,
    ) -> Any:
        """Run the function named as `module:name`, and return its value.

        An error in it is raised here as a DocchatError with the same sentence. The process is ended if the job is
        cancelled (Cancelled), or if it sends no message for `seconds` or holds more than `most_bytes` or than the
        workers' shared budget allows (WorkerLost).

        >>> worker = Worker(workspace.root)
        >>> worker.call("docchat.utils.task:echo", "late", seconds=0)
        Traceback (most recent call last):
        docchat.utils.worker.WorkerLost: The work took too long, so docchat gave up.
        """
        job = job or Job()
        with holding(self._turn, job):
            try:
                child = self._running()
                child.send([function, arguments])
                kind, content = self._outcome(child, seconds, most_bytes, job, on_message)
            except BaseException:
                self.stop()
                raise
        self._rest()
        if kind == "error":
            raise DocchatError(content)
        return content

    def stop(self) -> None:
        """End the process now. A call that is under way raises Cancelled, and a later one starts another process."""
        child, self._child = self._child, None
        if self._idle_timer:
            self._idle_timer.cancel()
        if child:
            child.stop()

    def stop_if_idle(self) -> bool:
        """End the process unless it is in use, and tell whether it was idle.

        >>> Worker(workspace.root).stop_if_idle()
        True
        """
        if not self._turn.acquire(blocking=False):
            return False
        try:
            self.stop()
        finally:
            self._turn.release()
        return True

    def _running(self) -> Child:
        """Give the process, which is started if need be."""
        if self._idle_timer:
            self._idle_timer.cancel()
        child = self._child
        if child and child.is_alive():
            return child
        try:
            child = self._child = Child(self._root, self._variables)
        except OSError as error:
            raise DocchatError(f"docchat could not start a process for the work: {error.strerror}.") from None
        return child

    def _rest(self) -> None:
        """Have the process ended unless another call comes soon."""
        self._idle_timer = threading.Timer(self._idle_seconds, self.stop_if_idle)
        self._idle_timer.daemon = True
        self._idle_timer.start()

    def _outcome(
        self, child: Child, seconds: float, most_bytes: float, job: Job, on_message: Callable[[Any], object] | None
    ) -> list[Any]:
        """Pass on progress and messages until the task's value or error comes."""
        deadline, next_weighing = Deadline(seconds), Deadline(TICK_SECONDS)
        while not deadline.has_passed():
            job.check()
            if next_weighing.has_passed():
                self._keep_to_budget(child.process.pid, most_bytes)
                next_weighing = Deadline(TICK_SECONDS)
            with suppress(queue.Empty):
                match child.replies.get(timeout=TICK_SECONDS):
                    case None if self._child is not child:
                        raise Cancelled
                    case None:
                        raise WorkerLost(_cause_of(child.process.returncode))
                    case ["progress", step]:
                        job.progress(*step)
                    case ["message", message, next_seconds]:
                        deadline = Deadline(next_seconds or seconds)
                        if on_message:
                            on_message(message)
                    case ["memory", _]:
                        raise WorkerLost("too large")
                    case list(outcome):
                        return outcome
        raise WorkerLost("timed out")

    def _keep_to_budget(self, own_pid: int, most_bytes: float) -> None:
        """When the workers hold too much, end the idle ones, and if there are none then the largest."""
        from docchat.utils.census import CENSUS  # Quick calls need not wait for psutil to load.

        with _registry:
            workers = {pid: worker for worker in _all_workers if (pid := worker.pid)}
        sizes = CENSUS.sizes(list(workers))
        own_size = sizes.get(own_pid, 0)
        if own_size > min(most_bytes, memory_budget()):
            raise WorkerLost("too large")
        if sum(sizes.values()) <= memory_budget():
            return
        stopped = [worker for worker in workers.values() if worker.stop_if_idle()]
        # Each busy worker's caller comes here, so it is enough that each judges its own.
        if not stopped and own_size == max(sizes.values()):
            raise WorkerLost("crowded out")


def _cause_of(status: int | None) -> Cause:
    """Tell from its exit status whether a process fell over or was pushed.

    >>> _cause_of(-signal.SIGSEGV), _cause_of(-signal.SIGTERM)
    ('crashed', 'killed')
    """
    if status is not None and status < 0 and status not in _FAULTS:
        return "killed"
    return "crashed"
