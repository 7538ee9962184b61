"""Folders of text for the benchmarks to search."""

import random
import string
import sysconfig
from contextlib import suppress
from itertools import cycle
from pathlib import Path

LARGEST_FILE = 20_000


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


def copy_sources(root, files, characters=None):
    """Fill a folder with copies of the standard library's smaller source files, or of their first characters."""
    library = Path(sysconfig.get_path("stdlib"))
    sources = {}
    for path in sorted(library.rglob("*.py")):
        # ripgrep cannot read the few that are in another encoding on purpose.
        if "site-packages" not in path.parts and path.stat().st_size <= LARGEST_FILE:
            with suppress(UnicodeError):
                sources[path.relative_to(library)] = path.read_text("utf-8-sig")
    for number, name in zip(range(files), cycle(sources)):
        target = root / f"copy{number // len(sources)}" / name
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_text(sources[name][:characters], "utf-8")
