"""/grep over 10,000 real source files, beside ripgrep. Run as `python -m benchmarks.grep [FILES]`."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.corpora import copy_sources
from docchat.folder import Folder
from docchat.tools.context import ACTIVE, Context
from docchat.tools.grep import grep

ROUNDS = 7
PATTERNS = ("handshake", "(?i)timezone", r"\w+Timeout\w*\(", "deprecated|obsolete|legacy")


def seconds(function, *arguments, **keywords):
    """Time one call."""
    began = time.perf_counter()
    function(*arguments, **keywords)
    return time.perf_counter() - began


def wall_and_cpu(function, *arguments, **keywords):
    """Time one call by the clock, and by the processor time of this process and its children."""
    before = sum(os.times()[:4])
    return seconds(function, *arguments, **keywords), sum(os.times()[:4]) - before


def fresh_grep(pattern, path="."):
    """Run /grep on the current folder as a new session would, with nothing held in memory."""
    folder = Folder(".")
    token = ACTIVE.set(Context(folder))
    try:
        return str(grep(pattern, path))
    finally:
        ACTIVE.reset(token)
        folder.close()


def main(files=10_000):
    """Print the best time of each tool for each pattern, having checked that they find the same lines."""
    with tempfile.TemporaryDirectory() as root:
        copy_sources(Path(root), int(files))
        os.chdir(root)
        for pattern in PATTERNS:
            command = ["rg", "--line-number", pattern]
            quiet = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True}
            found = subprocess.run(command, **quiet).stdout.splitlines()
            if sorted(found) != sorted(fresh_grep(pattern).splitlines()):
                sys.exit(f"/grep and ripgrep disagree on {pattern}")
            ours, theirs = [], []
            for _ in range(ROUNDS):
                ours.append(wall_and_cpu(fresh_grep, pattern))
                theirs.append(wall_and_cpu(subprocess.run, command, **quiet))
            (wall, cpu), (their_wall, their_cpu) = (map(min, zip(*times)) for times in (ours, theirs))
            print(
                f"/grep {pattern} ({len(found):,} lines): {wall:.3f} s, ripgrep {their_wall:.3f} s,",
                f"{wall / their_wall:.1f}x (target 1.5x); CPU {cpu:.3f} s, {their_cpu:.3f} s, {cpu / their_cpu:.1f}x",
            )
        os.chdir(Path(root).parent)


if __name__ == "__main__":
    main(*sys.argv[1:])
