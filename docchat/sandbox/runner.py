"""One run of a script, as a stream of what it prints and then how it ended."""

import asyncio
import codecs
import errno
import io
import json
import os
import re
import subprocess
import sys
import threading
from collections.abc import AsyncGenerator, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from docchat.errors import DocchatError, explain
from docchat.sandbox import guard
from docchat.sandbox.plan import make_plan
from docchat.utils.job import Job
from docchat.workspace import Workspace

OUTPUT_BYTES = 1 << 20
PIPE_BYTES = 1 << 16
GRACE_SECONDS = 10


@dataclass(frozen=True)
class Printed:
    r"""A piece of a script's output, as it came. It is outside text, so clean it before showing it.

    >>> Printed("3 rows\n", is_error=False).text
    '3 rows\n'
    """

    text: str
    is_error: bool


@dataclass(frozen=True)
class Finished:
    """How a run ended; a signal's exit code is 128 plus its number. `stopped` names the limit that ended it.

    >>> _ = Path("fail.py").write_text("raise SystemExit(3)")
    >>> Run(print).carry_out(workspace, "fail.py", [], confined=False, seconds=30)
    Finished(exit_code=3, stdout='', stderr='', confined=False, stopped=None)
    """

    exit_code: int
    stdout: str
    stderr: str
    confined: bool
    stopped: str | None = None


async def run_script(
    workspace: Workspace, script: str, arguments: Sequence[str], *, confined: bool, seconds: float = 30
) -> AsyncGenerator[Printed | Finished, None]:
    r"""Run a Python file of the folder; cancelling or closing the stream ends it with all its children.

    >>> _ = Path("hello.py").write_text("import sys; print('Hello,', sys.argv[1]); sys.exit('Bye')")
    >>> async def last_event(script):
    ...     return [event async for event in run_script(workspace, script, ["Ada"], confined=False)][-1]
    >>> asyncio.run(last_event("hello.py"))
    Finished(exit_code=1, stdout='Hello, Ada\n', stderr='Bye\n', confined=False, stopped=None)
    >>> asyncio.run(last_event("gone.txt"))
    Traceback (most recent call last):
    docchat.workspace.paths.PathError: gone.txt: no such file or folder.
    """
    loop = asyncio.get_running_loop()
    events: asyncio.Queue[Printed | Finished | Exception] = asyncio.Queue()

    def send(event: Printed | Finished | Exception) -> None:
        """Hand an event from any thread to the loop, unless that has closed."""
        with suppress(RuntimeError):
            loop.call_soon_threadsafe(events.put_nowait, event)

    def work() -> None:
        """Carry out the run, and send its end or its failure."""
        try:
            send(run.carry_out(workspace, script, arguments, confined, seconds))
        except OSError as error:
            send(DocchatError(f"{script} could not be run. {explain(error)}"))
        except Exception as error:
            send(error)

    run = Run(send)
    worker = threading.Thread(target=work, name="docchat-run", daemon=True)
    worker.start()
    try:
        while isinstance(event := await events.get(), Printed):
            yield event
        if isinstance(event, Exception):
            raise event
        yield event
    finally:
        run.stop()
        if worker.is_alive():
            await asyncio.to_thread(worker.join, GRACE_SECONDS)


class Run:
    r"""Starts the guard and collects the output that passes through it. `stop` is safe from any thread.

    >>> _ = Path("flood.py").write_text("while True: print('y' * 9999)")
    >>> end = Run(lambda printed: None).carry_out(workspace, "flood.py", [], False, 30)
    >>> len(end.stdout), end.stopped
    (1048576, 'The script was stopped at its limit of 1 MB of output.')
    """

    def __init__(self, send: Callable[[Printed], object]) -> None:
        """Prepare a run whose output goes to `send`."""
        self._send, self._job, self._lock = send, Job(), threading.RLock()
        self._lifeline: IO[bytes] | None = None
        self._output: dict[bool, list[str]] = {False: [], True: []}
        self._room = OUTPUT_BYTES

    def stop(self) -> None:
        """Tell the guard to end the script, or keep it from being started."""
        with self._lock, suppress(OSError, ValueError):
            self._job.cancel()
            if self._lifeline:
                with self._lifeline as lifeline:
                    lifeline.write(b".")

    def carry_out(
        self, workspace: Workspace, script: str, arguments: Sequence[str], confined: bool, seconds: float
    ) -> Finished:
        """Run a script to its end, blocking."""
        with TemporaryDirectory(prefix="docchat-run-", ignore_cleanup_errors=True) as name:
            home = Path(name)
            (scratch := home / "scratch").mkdir()
            plan, notice = make_plan(workspace, script, arguments, confined, seconds, scratch, self._job)
            (home / "plan").write_text(json.dumps(plan))
            if notice:
                self._emit(f"docchat: {notice}\n", is_error=True)
            exit_code = self._guard(home, plan)
            broken = (home / "broken").read_text() if (home / "broken").exists() else ""
        stdout, stderr = ("".join(self._output[is_error]) for is_error in (False, True))
        if self._room < 0:
            broken = "output"
        elif exit_code and not broken:
            broken = _refused(stderr, confined)
        return Finished(exit_code, stdout, stderr, confined, _sentence(broken, plan))

    def _guard(self, home: Path, plan: guard.Plan) -> int:
        """Start the guard, which takes nothing from the folder or the user's environment, and wait for it."""
        if not (psutil := find_spec("psutil")) or not psutil.origin:
            raise DocchatError("Running a script needs the package psutil, which is not installed.")
        command = [sys.executable, "-I", "-S", guard.__file__, str(home), str(Path(psutil.origin).parents[1])]
        environment = {name: value for name, value in plan.environment.items() if name != "PATH"}
        with self._lock:
            self._job.check()
            process = subprocess.Popen(
                command,
                bufsize=0,
                cwd=home.parent,
                env=environment,
                start_new_session=True,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
            )
            self._lifeline = process.stdin
        readers = [
            threading.Thread(target=self._read, args=(pipe, pipe is process.stderr), daemon=True)
            for pipe in (process.stdout, process.stderr)
        ]
        for reader in readers:
            reader.start()
        # An unconfined script can freeze its guard, or hand its pipes to a process that is out of reach.
        watchdog = threading.Timer(min(plan.seconds + GRACE_SECONDS, threading.TIMEOUT_MAX), process.kill)
        watchdog.daemon = True
        watchdog.start()
        exit_code = process.wait()
        watchdog.cancel()
        for reader in readers:
            reader.join(guard.KILL_SECONDS)
        self.stop()
        return guard.shell_status(exit_code)

    def _read(self, pipe: IO[bytes], is_error: bool) -> None:
        """Pass on one pipe's text as it comes, and stop the script when the output has no more room."""
        utf8 = codecs.getincrementaldecoder("utf-8")("replace")
        # Windows ends a line with CRLF, whose halves may arrive apart; a progress bar's lone CR starts a line too.
        decoder = io.IncrementalNewlineDecoder(utf8, translate=True)
        with pipe:
            while data := os.read(pipe.fileno(), PIPE_BYTES):
                with self._lock:
                    self._emit(decoder.decode(data[: max(self._room, 0)]), is_error)
                    self._room -= len(data)
                    if self._room < 0:
                        self.stop()
        self._emit(decoder.decode(b"", final=True), is_error)

    def _emit(self, text: str, is_error: bool) -> None:
        """Keep a piece of output and send it on."""
        if text:
            self._output[is_error].append(text)
            self._send(Printed(text, is_error))


def _refused(stderr: str, confined: bool) -> str:
    r"""Name the limit that the kernel enforced, going by the error that a script died of.

    >>> _refused("MemoryError\n", False), _refused("OSError: [Errno 28] No space left on device\n", True)
    ('memory', 'scratch_size')
    """
    last = stderr.rstrip().rpartition("\n")[2]
    if re.match(r"[\w.]*MemoryError\b", last):
        return "memory"
    if confined and last.startswith(f"OSError: [Errno {errno.ENOSPC}]"):
        return "scratch_size"
    return ""


def _sentence(broken: str, plan: guard.Plan) -> str | None:
    """Tell the user which limit a script broke, if any.

    >>> _sentence("time", guard.Plan([], ".", {}, "tmp"))
    'The script was stopped at its time limit of 30 s.'
    """
    limit = {
        "time": f"time limit of {plan.seconds:g} s",
        "memory": f"memory limit of {plan.memory >> 20:,} MB",
        "output": f"limit of {OUTPUT_BYTES >> 20} MB of output",
        "scratch_size": f"limit of {plan.scratch_size >> 20} MB of scratch files",
        "processes": f"limit of {plan.processes} processes",
    }.get(broken)
    return limit and f"The script was stopped at its {limit}."
