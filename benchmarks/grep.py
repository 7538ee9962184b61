"""/grep over 10,000 real source files, beside ripgrep. Run as `python -m benchmarks.grep [FILES]`.

The times by the clock need an idle machine. Between searches, a session keeps its list of files but no text.
"""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import chdir, closing
from pathlib import Path

import psutil

from benchmarks.corpora import copy_sources
from docchat.folder import Folder
from docchat.tools.context import ACTIVE, Context
from docchat.tools.grep import grep

ROUNDS = 15
PATTERNS = ("handshake", "(?i)timezone", r"\w+Timeout\w*\(", "deprecated|obsolete|legacy")


def seconds(function, *arguments, **keywords):
    """Time one call."""
    began = time.perf_counter()
    function(*arguments, **keywords)
    return time.perf_counter() - began


def cpu_so_far():
    """Give the processor time of this process and of its children, running or ended."""
    running = sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())
    return sum(os.times()[:4]) + running


def clock_and_cpu(function, *arguments):
    """Give the best time of some calls by the clock, and their mean processor time, which is counted in ticks."""
    before = cpu_so_far()
    best = min(seconds(function, *arguments) for _ in range(ROUNDS))
    return best, (cpu_so_far() - before) / ROUNDS


def grep_in(folder, pattern, path="."):
    """Run /grep in an open folder."""
    ACTIVE.set(Context(folder))
    return str(grep(pattern, path))


def fresh_grep(pattern, path="."):
    """Run /grep on the current folder as a new session would, with no worker started."""
    with closing(Folder(".")) as folder:
        return grep_in(folder, pattern, path)


def ripgrep(pattern):
    """Run ripgrep on the current folder."""
    return subprocess.run(["rg", "-n", pattern], stdin=subprocess.DEVNULL, capture_output=True, text=True).stdout


def measure(pattern):
    """Print both tools' times for a pattern, having checked that they find the same lines."""
    found = sorted(ripgrep(pattern).splitlines())
    first, _ = clock_and_cpu(fresh_grep, pattern)
    with closing(Folder(".")) as folder:
        for _ in range(3):  # By the last of these, the worker has started and takes its share.
            if sorted(grep_in(folder, pattern).splitlines()) != found:
                sys.exit(f"/grep and ripgrep disagree on {pattern}")
        clock, cpu = clock_and_cpu(grep_in, folder, pattern)
    their_clock, their_cpu = clock_and_cpu(ripgrep, pattern)
    print(f"/grep {pattern} ({len(found):,} lines)")
    print(f"  by the clock: {clock:.3f} s, ripgrep {their_clock:.3f} s, {clock / their_clock:.2f}x (target 1.5x)")
    print(f"  a session's first, which starts the worker: {first:.3f} s, {first / their_clock:.2f}x")
    print(f"  CPU: {cpu:.3f} s, ripgrep {their_cpu:.3f} s, {cpu / their_cpu:.2f}x", flush=True)


def main(files=10_000):
    """Measure each pattern on copies of the standard library."""
    with tempfile.TemporaryDirectory() as root, chdir(root):
        copy_sources(Path(root), int(files))
        for pattern in PATTERNS:
            measure(pattern)


if __name__ == "__main__":
    main(*sys.argv[1:])
