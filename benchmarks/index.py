"""The first keyword index and a search, each beside its floor: python -m benchmarks.index [FILES | FOLDER]."""

import os
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from benchmarks.corpora import write_files
from benchmarks.grep import seconds
from docchat.folder import Folder
from docchat.tools.context import ACTIVE, Context
from docchat.tools.search import search
from docchat.utils.job import Job

BUILDS, SEARCHES = 3, 9


def walk(root):
    """Stat every file under a folder, and list them."""
    found = []
    for item in os.scandir(root):
        found += walk(item.path) if item.is_dir() else [(item.path, item.stat())]
    return found


def bare_index(root, scratch):
    """Read each file and insert it into FTS5, in one transaction."""
    with closing(sqlite3.connect(Path(tempfile.mkdtemp(dir=scratch), "bare.sqlite"))) as database, database:
        database.execute("CREATE VIRTUAL TABLE bare USING fts5(path, body)")
        database.executemany(
            "INSERT INTO bare VALUES (?, ?)",
            ((path, Path(path).read_text("utf-8", "replace")) for path, _ in walk(root)),
        )


def first_index(root, scratch):
    """Index a folder into an empty cache."""
    os.environ.update(XDG_CACHE_HOME=tempfile.mkdtemp(dir=scratch), DOCCHAT_SEMANTIC="0")
    with closing(Folder(root)) as folder:
        folder.index.update(Job())


def search_in(folder, query):
    """Run /search."""
    ACTIVE.set(Context(folder))
    return search(query).data[0]


def report(work, rounds, floor, target):
    """Print the best times of some work and of its floor."""
    ours, bare = map(min, zip(*rounds))
    print(f"{work}: {ours:.3f} s, {floor} {bare:.3f} s, {ours / bare:.1f}x (target {target}x)", flush=True)


def main(files="10000"):
    """Measure on generated files, or on a folder of text files."""
    with tempfile.TemporaryDirectory() as scratch:
        root = tempfile.mkdtemp(dir=scratch) if files.isdigit() else files
        if files.isdigit():
            write_files(Path(root), int(files))
        rounds = [(seconds(first_index, root, scratch), seconds(bare_index, root, scratch)) for _ in range(BUILDS)]
        report("first index", rounds, "bare FTS5", 2)
        query = " ".join(Path(max(walk(root))[0]).read_text().split()[:4])
        with closing(Folder(root)) as folder:
            rounds = [(seconds(search_in, folder, query), seconds(walk, root)) for _ in range(SEARCHES)]
        report("/search", rounds, "bare walk", 3)
        rounds = [(seconds(search_in, Folder(root), query), seconds(walk, root)) for _ in range(SEARCHES)]
        report("a session's first /search", rounds, "bare walk", 3)


if __name__ == "__main__":
    main(*sys.argv[1:])
