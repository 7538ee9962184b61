"""The process between docchat and a script, which enforces limits and outlives neither of them for long.

It runs as a file of its own, so it imports nothing from docchat.
"""

import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from psutil import Process

POLL_SECONDS = 0.05
KILL_SECONDS = 3
KILLED = 137
CANNOT_START = 126
SIGNALLED = 128
NICENESS = 5
DISK_BLOCK = 4096
_SET_PARENT_DEATH_SIGNAL, _SET_CHILD_SUBREAPER = 1, 36


class Plan(NamedTuple):
    """What to run and its limits; sizes are in bytes. It reaches the guard as JSON.

    >>> Plan(*json.loads(json.dumps(Plan(["python"], ".", {}, "tmp", seconds=5)))).seconds
    5
    """

    command: list[str]
    folder: str
    environment: dict[str, str]
    scratch: str
    seconds: float = 30
    memory: int = 2 << 30
    scratch_size: int = 256 << 20
    processes: int = 256


def supervise(
    plan: Plan, script: "subprocess.Popen[bytes]", stop: threading.Event, descendants: Callable[[], list["Process"]]
) -> str | None:
    """Wait for a script to end or break a limit, and then end all that it started; name the limit, if any.

    >>> import psutil
    >>> script = subprocess.Popen([sys.executable, "-c", "while True: pass"], start_new_session=True)
    >>> process = psutil.Process(script.pid)
    >>> supervise(Plan([], ".", {}, "src", seconds=0.1), script, threading.Event(), lambda: [process])
    'time'
    """
    deadline = time.monotonic() + plan.seconds
    family: set[Process] = set()
    broken = None
    try:
        while not (broken or stop.wait(POLL_SECONDS)):
            # Without a subreaper an orphan is no descendant any more, so those seen once are remembered.
            family = set(filter(_is_alive, family.union(descendants())))
            if time.monotonic() > deadline:
                broken = "time"
            else:
                broken = broken_limit(plan, family)
    finally:
        deadline = time.monotonic() + KILL_SECONDS
        family.update(descendants())
        if sys.platform != "win32":
            with suppress(OSError):
                os.killpg(script.pid, signal.SIGKILL)
        while family and time.monotonic() < deadline:
            for process in family:
                with suppress(Exception):  # It has gone, or is no longer ours to end.
                    process.kill()
            family = set(filter(_is_alive, family.union(descendants())))
        script.wait()
    return broken


def _is_alive(process: "Process") -> bool:
    """Tell whether a process still runs.

    >>> import psutil
    >>> _is_alive(psutil.Process())
    True
    """
    import psutil

    try:
        # A process whose main thread has ended looks like a zombie while its other threads run on.
        has_ended = process.status() == psutil.STATUS_ZOMBIE and process.num_threads() <= 1
        return process.is_running() and not has_ended
    except psutil.Error:
        return False


def broken_limit(plan: Plan, family: Collection["Process"]) -> str | None:
    """Name the limit on processes, memory or scratch space that a script and its children are over.

    >>> import psutil
    >>> plan = Plan([], ".", {}, "src")
    >>> [broken_limit(plan._replace(**{limit: 0}), [psutil.Process()]) for limit in Plan._fields[4:]]
    [None, 'memory', 'scratch_size', 'processes']
    """
    if len(family) > plan.processes:
        return "processes"
    # Forked workers share pages. Counting each page once is slow, so it is done only as a second opinion.
    if all(sum(_memory(process, exactly) for process in family) > plan.memory for exactly in (False, True)):
        return "memory"
    written = 0
    for folder, _, names in os.walk(plan.scratch):
        for name in names:
            with suppress(OSError):
                written += max(os.lstat(os.path.join(folder, name)).st_size, DISK_BLOCK)
    return "scratch_size" if written > plan.scratch_size else None


def _memory(process: "Process", exactly: bool) -> int:
    """Measure the memory that a process holds; `exactly` divides shared pages among those who share them.

    >>> import psutil
    >>> _memory(psutil.Process(), exactly=True) > 1 << 20
    True
    """
    import psutil

    with suppress(psutil.Error):
        if exactly:
            full = process.memory_full_info()
            return int(getattr(full, "pss", full.uss))
    with suppress(psutil.Error):
        return int(process.memory_info().rss)
    return 0


def start(plan: Plan) -> "subprocess.Popen[bytes]":
    """Start the script in a session of its own, with no input.

    >>> start(Plan([sys.executable, "-c", "exit(3)"], ".", {}, "tmp")).wait()
    3
    """

    def restrict() -> None:
        """In the child: die with the guard, dump no core, and refuse what is too quick for the polling."""
        import resource

        if sys.platform == "linux":
            prctl(_SET_PARENT_DEATH_SIGNAL, signal.SIGKILL, 0, 0, 0)
        # RLIMIT_AS would count address space that numpy and the like reserve and never touch.
        for limit, most in ((resource.RLIMIT_CORE, 0), (resource.RLIMIT_DATA, 2 * plan.memory)):
            with suppress(ValueError, OSError):
                resource.setrlimit(limit, (most, most))
        os.nice(NICENESS)

    if sys.platform == "linux":
        import ctypes

        prctl = ctypes.CDLL(None).prctl
    return subprocess.Popen(
        plan.command,
        cwd=plan.folder,
        env=plan.environment,
        stdin=subprocess.DEVNULL,
        start_new_session=True,
        preexec_fn=None if os.name == "nt" else restrict,
    )


def shell_status(return_code: int) -> int:
    """Give a process's status as a shell does, where an end by a signal is 128 plus its number.

    >>> shell_status(3), shell_status(-9)
    (3, 137)
    """
    if return_code < 0:
        return SIGNALLED - return_code
    return return_code


def main(home: Path, psutil_folder: str) -> int:
    """Run the plan in `home` and leave the broken limit's name there. Any input, or its end, means stop."""
    sys.path.append(psutil_folder)
    import psutil

    plan, stop, parent = Plan(*json.loads((home / "plan").read_text())), threading.Event(), os.getppid()
    signal.signal(signal.SIGTERM, lambda *_: threading.Thread(target=stop.set).start())
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)  # Adopt whatever the script leaves behind.
    try:
        script = start(plan)
    except OSError as error:
        print(f"{plan.command[0]} could not be started: {error.strerror}.", file=sys.stderr)
        return CANNOT_START

    def stop_after(wait: Callable[[], object]) -> None:
        """Stop once a blocking call returns."""
        wait()
        stop.set()

    for wait in (script.wait, lambda: os.read(0, 1)):
        threading.Thread(target=stop_after, args=[wait], daemon=True).start()
    broken = supervise(plan, script, stop, lambda: psutil.Process().children(recursive=True))
    with suppress(OSError):
        (home / "broken").write_text(broken or "")
    if os.getppid() != parent:
        shutil.rmtree(home, ignore_errors=True)
    return KILLED if broken else shell_status(script.returncode)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2]))
