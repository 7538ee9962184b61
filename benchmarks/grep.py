"""/grep over 10,000 generated text files, beside ripgrep. Run as `python -m benchmarks.grep [FILES]`."""

import os
import random
import string
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from docchat.folder import Folder
from docchat.tools.context import ACTIVE, Context
from docchat.tools.grep import grep

ROUNDS = 7
PATTERNS = ("indemnity", "(?i)indemnity", r"\d+ days", r"indemn\w+|warrant(y|ies)")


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


def write_files(root, files):
    """Write files of about 4 KB, a hundred to a folder; one in a hundred has a line to find."""
    chance = random.Random(1)
    words = ["".join(chance.choices(string.ascii_lowercase, k=chance.randint(2, 9))) for _ in range(5000)]
    lines = [" ".join(chance.choices(words, k=12)) + ".\n" for _ in range(5000)]
    for number in range(files):
        path = root / f"box{number // 100}" / f"note{number}.txt"
        path.parent.mkdir(exist_ok=True)
        needle = "" if number % 100 else "The indemnity lasts 90 days.\n"
        path.write_text("".join(chance.choices(lines, k=50)) + needle)


def main(files=10_000):
    """Print the best time of each tool for each pattern, having checked that they find the same lines."""
    with tempfile.TemporaryDirectory() as root:
        write_files(Path(root), int(files))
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
                f"/grep {pattern}: {ours:.3f} s, ripgrep {ripgrep:.3f} s,",
                f"{ours / ripgrep:.1f}x (target 2.5x); {ours / one_thread:.1f}x ripgrep on one thread",
            )
        os.chdir(Path(root).parent)


if __name__ == "__main__":
    main(*sys.argv[1:])
