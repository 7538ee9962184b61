"""The process behind a worker: how it is started, what it may see, and the pipes to it."""

import os
import queue
import subprocess
import sys
import threading
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import Any

from docchat.utils.wire import pack, unpack

FAMILY = "DOCCHAT_WORKER_OF"
"""The variable in which workers, and their own workers, find the id of the docchat that they all work for."""
START = "import sys; sys.path += sys.argv[1:]; from docchat.utils.task import main; main()"
# Variables are passed on by how their names start.
_PASSED_ON = (
    *("PATH", "HOME", "TEMP", "TMP", "LANG", "LC_", "TZ", "LD_", "DYLD_", "XDG_", "DOCCHAT_"),
    *("SYSTEMROOT", "WINDIR", "USERPROFILE", "APPDATA", "LOCALAPPDATA"),
)
NETWORK = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "SSL_", "HF_")
"""The further variables that a worker needs if it downloads."""


def environment(also: tuple[str, ...] = ()) -> dict[str, str]:
    """Choose the variables that a child gets, of which none is a key.

    >>> from unittest.mock import patch
    >>> with patch.dict(os.environ, GROQ_API_KEY="gsk_sample", HF_TOKEN="hf_sample", HF_ENDPOINT="http://mirror"):
    ...     [name in environment(NETWORK) for name in ("GROQ_API_KEY", "HF_TOKEN", "HF_ENDPOINT")]
    [False, False, True]
    """
    chosen = {FAMILY: str(os.getpid()), "OPENBLAS_NUM_THREADS": "1"}
    for name, value in os.environ.items():
        if name.upper().startswith(_PASSED_ON + also) and not name.upper().endswith(("_KEY", "_TOKEN")):
            chosen[name] = value
    return chosen


def detached() -> dict[str, Any]:
    """Give the options that keep a child off the terminal, so that Ctrl+C reaches docchat alone."""
    if sys.platform == "win32":  # pragma: no cover
        return {"creationflags": subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP}
    return {"start_new_session": True}


def _spawn(root: Path, also: tuple[str, ...]) -> "subprocess.Popen[bytes]":
    """Start Python with nothing under `root` on its path, since a folder of documents may hold any code."""
    paths = [path for path in sys.path if os.path.isabs(path) and not Path(path).is_relative_to(root)]
    return subprocess.Popen(
        [sys.executable, "-I", "-c", START, *paths, str(Path(__file__).parents[2])],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        cwd=root.anchor,
        env=environment(also),
        **detached(),
    )


class Child:
    """One running process. Its messages arrive in `replies`, followed by None when it has ended.

    >>> child = Child(workspace.root)
    >>> child.send(["docchat.utils.task:echo", ["hello"]]); child.replies.get()
    ['value', 'hello']
    >>> child.stop(); print(child.replies.get())
    None
    """

    def __init__(self, root: Path, also: tuple[str, ...] = ()) -> None:
        """Start the process and a thread that listens to it; raise OSError if it cannot be started."""
        self.replies: queue.SimpleQueue[list[Any] | None] = queue.SimpleQueue()
        started: Future[subprocess.Popen[bytes]] = Future()
        threading.Thread(target=self._run, args=[root, also, started], name="docchat-worker", daemon=True).start()
        self.process = started.result()

    def send(self, request: object) -> None:
        """Pass on a request without waiting, since a process that is stuck may never take it."""
        threading.Thread(target=self._write, args=[pack(request)], name="docchat-request", daemon=True).start()

    def is_alive(self) -> bool:
        """Tell whether the process still runs."""
        return self.process.poll() is None

    def stop(self) -> None:
        """End the process at once."""
        self.process.kill()
        with suppress(subprocess.TimeoutExpired):  # A process that waits for a dead network drive cannot end yet.
            self.process.wait(timeout=1)

    def _write(self, request: bytes) -> None:
        """Write to the pipe. If the process has gone, the listener says so."""
        assert self.process.stdin
        with suppress(OSError, ValueError):
            self.process.stdin.write(request)
            self.process.stdin.flush()

    def _run(self, root: Path, also: tuple[str, ...], started: "Future[subprocess.Popen[bytes]]") -> None:
        """Start the process and queue its replies. Linux ends it with the thread that started it, hence this one."""
        try:
            process = _spawn(root, also)
        except Exception as error:
            started.set_exception(error)
            return
        started.set_result(process)
        assert process.stdout
        with suppress(Exception), process:  # Leaving the block closes the pipes, which ends the process.
            with open(process.stdout.fileno(), "rb", buffering=0, closefd=False) as pipe:
                for reply in unpack(pipe):
                    self.replies.put(reply)
        self.replies.put(None)
