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
            rounds = [
                (
                    seconds(fresh_grep, pattern),
                    seconds(subprocess.run, command, **quiet),
                    seconds(subprocess.run, [*command, "--threads=1"], **quiet),
                )
                for _ in range(ROUNDS)
            ]
            ours, ripgrep, one_thread = map(min, zip(*rounds))
            print(
                f"/grep {pattern} ({len(found):,} lines): {ours:.3f} s, ripgrep {ripgrep:.3f} s,",
                f"{ours / ripgrep:.1f}x (target 1.5x); {ours / one_thread:.1f}x ripgrep on one thread",
            )
        os.chdir(Path(root).parent)


if __name__ == "__main__":
    main(*sys.argv[1:])
