"""Score and time /compare: python -m benchmarks.compare pairs FIRST_SEED COUNT [FOLDER], or … speed.

With a folder of plain-text contracts, their paragraphs are edited and laid out in place of generated clauses.
"""

import os
import random
import re
import sys
import tempfile
import time
from pathlib import Path

from docchat.folder import Folder
from docchat.tools.context import Context
from docchat.tools.registry import tool_named
from tests import contract_pairs

CLAUSES_IN_100_PAGES = 1_400
"""About 50,000 words."""


def compared(folder, files):
    """Save two files, read them, and give the changes with the processor time that comparing them took."""
    for name, data in files:
        (folder.workspace.root / name).write_bytes(data)
        folder.library.open(name)
    started = time.process_time()
    result = tool_named("compare").call({"old": files[0][0], "new": files[1][0]}, Context(folder))
    assert not result.error, result.error
    return result.data, time.process_time() - started


def paragraphs_of(path):
    """Give a real contract's whole paragraphs, without their own numbers."""
    paragraphs = [" ".join(text.split()) for text in re.split(r"\n\s*\n", path.read_text("utf-8"))]
    paragraphs = [re.sub(r"^(?:\(\w+\)|[\d.]+|[A-Z]\.) ", "", text) for text in paragraphs]
    whole = [text for text in paragraphs if re.fullmatch(r"[A-Z].{80,}\.", text) and re.search(" [a-z]{2,} ", text)]
    return list(dict.fromkeys(text.encode("cp1252", "ignore").decode("cp1252") for text in whole))


def pairs(folder, first, count, contracts=None):
    """Print each edit that was missed and each report of no edit, and then the counts."""
    bodies = [None]
    if contracts:
        bodies = [body for path in sorted(Path(contracts).glob("*.txt")) if len(body := paragraphs_of(path)) >= 20]
    exact = total = misses = extras = 0
    for seed in range(int(first), int(first) + int(count)):
        files, edits = contract_pairs.pair(seed, bodies[seed % len(bodies)])
        missed, extra = contract_pairs.judged(compared(folder, files)[0], edits)
        for wrong in (*missed, *extra):
            print(files[0][0], files[1][0], wrong)
        exact += not (missed or extra)
        total, misses, extras = total + len(edits), misses + len(missed), extras + len(extra)
    print(f"{exact} of {count} pairs exact; {total - misses} of {total} edits found; {extras} other reports")


def speed(folder):
    """Time documents of 100 and 1,000 pages."""
    for kind in ("edited", "wholly different", "repetitive"):
        for scale in (1, 10):
            rng, count = random.Random(scale), CLAUSES_IN_100_PAGES * scale
            old = contract_pairs.clauses(rng, count)
            if kind == "repetitive":
                old = contract_pairs.clauses(random.Random(0), 2) * (count // 2)
            new = contract_pairs.edited(rng, old, 50 * scale)[0]
            if kind == "wholly different":
                new = [" ".join(rng.sample(words := clause.split(), len(words))) for clause in new]
            files = [
                (name, "\n".join(contract_pairs.wrapped(rng, own, 80)).encode())
                for name, own in (("a.txt", old), ("b.txt", new))
            ]
            changes, seconds = compared(folder, files)
            words = len(files[0][1].split())
            print(f"{kind}, {words:,} words: {seconds:.2f} s, {len(changes):,} changes", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as root, tempfile.TemporaryDirectory() as cache:
        os.environ["XDG_CACHE_HOME"] = cache
        opened = Folder(root)
        {"pairs": pairs, "speed": speed}[sys.argv[1]](opened, *sys.argv[2:])
        opened.close()
