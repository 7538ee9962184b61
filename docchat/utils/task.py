"""The inside of a worker: it runs one task after another, and ends when its parent does."""

import os
import pkgutil
import queue
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from io import FileIO
from typing import Any, BinaryIO

from docchat.errors import explain
from docchat.utils.job import Job
from docchat.utils.wire import pack, unpack

# The parent enforces the memory budget. This far higher limit on reserved memory holds while the parent is suspended.
MOST_RESERVED_BYTES = 8 << 30
_PR_SET_PDEATHSIG = 1


class Task(Job):
    """The first argument of a function that runs in a worker. Its progress goes to the caller's job.

    >>> task = Task(print)
    >>> task.progress("reading", 1, 4); task.send({"notice": "Page 2 is a scan."})
    ['progress', ['reading', 1, 4]]
    ['message', {'notice': 'Page 2 is a scan.'}, None]
    """

    def __init__(self, reply: Callable[[list[Any]], object]) -> None:
        """Keep the way to the parent."""
        super().__init__(lambda *step: reply(["progress", list(step)]))
        self._reply = reply

    def send(self, message: object = None, seconds: float | None = None) -> None:
        """Give the caller's `on_message` a value. The task's time limit starts anew, or else becomes `seconds`."""
        self._reply(["message", message, seconds])


def run_task(function: str, arguments: list[Any], task: Task) -> list[Any]:
    """Run a function named as `module:name`, and give the last reply to its request.

    >>> run_task("docchat.utils.task:echo", ["hello"], Task(print))
    ['value', 'hello']
    >>> run_task("docchat.utils.task:echo", [], Task(print))
    ['error', "Unexpected TypeError: echo() missing 1 required positional argument: 'value'"]
    """
    try:
        return ["value", pkgutil.resolve_name(function)(task, *arguments)]
    except MemoryError:
        return ["memory", None]
    except Exception as error:
        return ["error", explain(error)]


def echo(task: Task, value: object) -> object:
    """Give a value back. This is the least that a task can be, and it tells that a worker has started."""
    return value


def private_pipes() -> tuple[FileIO, BinaryIO]:  # pragma: no cover (it runs in the child)
    """Move the pipes from and to the parent away from stdin and stdout, where libraries would meddle with them.

    What a library prints must not get among the replies. And on Windows, loading a native library such as numpy
    hangs for as long as another thread is waiting on stdin.
    """
    requests = open(os.dup(0), "rb", buffering=0)
    replies = open(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    return requests, replies


def _set_linux_limits() -> None:  # pragma: no cover (it runs in the child)
    """Leave no core dump, and have the kernel end this process with its parent even inside native code."""
    if sys.platform == "linux":
        import resource

        with suppress(ImportError, ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            import ctypes

            ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
            resource.setrlimit(resource.RLIMIT_DATA, (MOST_RESERVED_BYTES, MOST_RESERVED_BYTES))


def main() -> None:  # pragma: no cover (it runs in the child, which tests/test_worker.py drives)
    """Serve until the parent closes its pipe or dies, even in the middle of a task."""
    incoming, outgoing = private_pipes()
    _set_linux_limits()
    requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
    writing = threading.Lock()

    def listen() -> None:
        """Queue the requests, and end the process when there can be no more."""
        try:
            for request in unpack(incoming):
                requests.put(request)
        finally:
            os._exit(0)

    def reply(message: list[Any]) -> None:
        """Write one message whole, whichever of the task's threads sends it."""
        with writing:
            outgoing.write(pack(message))
            outgoing.flush()

    threading.Thread(target=listen, daemon=True).start()
    try:
        while True:
            function, arguments = requests.get()
            outcome = run_task(function, arguments, Task(reply))
            try:
                reply(outcome)
            except TypeError as error:
                reply(["error", explain(error)])
            del outcome  # An idle worker should not hold a large result.
    finally:
        os._exit(1)
