"""The keyword index on real source files, beside its floors: python -m benchmarks.index [FILES [CHARACTERS] | FOLDER].

CHARACTERS cuts each file short. A folder that is given is not edited. Times are this process's CPU time, and each is
taken in turns with its floor, so that a busy machine changes their ratio little.
"""

import os
import sqlite3
import sys
import tempfile
import time
from contextlib import closing
from itertools import count, cycle
from pathlib import Path
from statistics import mean, median

import psutil

from benchmarks.corpora import copy_sources
from docchat.folder import Folder
from docchat.tools.context import ACTIVE, Context
from docchat.tools.search import search
from docchat.utils.job import Job

SEARCHES = 9
QUERIES = ("handshake timeout", "parse a time zone offset", "deprecated argument")
LOG_BYTES = 25_000_000


def cpu_seconds(function, *arguments):
    """Time one call."""
    began = time.process_time()
    function(*arguments)
    return time.process_time() - began


def walk(root):
    """Stat every file under a folder, and list them."""
    found = []
    for item in os.scandir(root):
        if item.is_dir():
            found += walk(item.path)
        else:
            found.append((item.path, item.stat()))
    return found


def bare_index(root, scratch):
    """Read each file and insert it into FTS5, in one transaction."""
    with closing(sqlite3.connect(Path(scratch, "bare.sqlite"))) as database, database:
        database.execute("CREATE VIRTUAL TABLE bare USING fts5(path, body)")
        database.executemany(
            "INSERT INTO bare VALUES (?, ?)",
            ((path, Path(path).read_text("utf-8", "replace")) for path, _ in walk(root)),
        )


def search_in(folder, query):
    """Run /search, and give the paths that it found."""
    ACTIVE.set(Context(folder))
    return [hit["path"] for hit in search(query).data]


def report(work, ours, floor, bare, target):
    """Print the time of some work and of its floor."""
    print(f"{work}: {ours:.3f} s, {floor} {bare:.3f} s, {ours / bare:.2f}x (target {target}x)", flush=True)


def first_index(root, scratch):
    """Measure the first index of a folder. The first bare run also brings the files into the system's cache."""
    before = cpu_seconds(bare_index, root, tempfile.mkdtemp(dir=scratch))
    with closing(Folder(root)) as folder:
        ours = cpu_seconds(folder.index.update, Job())
        megabytes = psutil.Process().memory_info().rss // 1_000_000
    after = cpu_seconds(bare_index, root, tempfile.mkdtemp(dir=scratch))
    report(f"first index ({megabytes} MB in memory)", ours, "bare FTS5", mean([before, after]), 2)


def searches(root, may_edit):
    """Measure searches in new sessions, and in one that stays open, with and without an edit just before."""
    queries = cycle(QUERIES)
    walks, firsts = [], []
    for _ in range(SEARCHES):
        walks.append(cpu_seconds(walk, root))
        with closing(Folder(root)) as folder:
            firsts.append(cpu_seconds(search_in, folder, next(queries)))
    bare = median(walks)
    report("a session's first /search", median(firsts), "bare walk", bare, 3)
    with closing(Folder(root)) as folder:
        search_in(folder, next(queries))
        search_in(folder, next(queries))
        later = median(cpu_seconds(search_in, folder, next(queries)) for _ in range(SEARCHES))
        report("a later /search", later, "bare walk", bare, 0.3)
        if may_edit:
            files = walk(root)
            times = []
            for number, (file, _) in enumerate(files[:: len(files) // SEARCHES]):
                with open(file, "a") as edited:
                    edited.write(f"# walrus{number}\n")
                times.append(cpu_seconds(search_in, folder, next(queries)))
                assert Path(root, search_in(folder, f"walrus{number}")[0]) == Path(file), "an edit was missed"
            report("/search after an edit", median(times), "bare walk", bare, 0.3)


def growing_log(sources, scratch):
    """Measure a search after a line is added to a log, whose messages are the lines of some source files."""
    lines = cycle(line for file, _ in walk(sources) for line in Path(file).read_text("utf-8", "replace").split("\n"))
    log = Path(tempfile.mkdtemp(dir=scratch), "app.log")
    with open(log, "w", encoding="utf-8") as out:
        size = 0
        for number, line in zip(count(), lines):
            size += out.write(f"{time.ctime(number)} INFO {line.strip()}\n")
            if size > LOG_BYTES:
                break
    with closing(Folder(log.parent)) as folder:
        whole = cpu_seconds(search_in, folder, QUERIES[0])
    times = []
    for number in range(SEARCHES):
        with open(log, "a") as out:
            out.write(f"ERROR walrus{number}\n")
        with closing(Folder(log.parent)) as folder:
            times.append(cpu_seconds(search_in, folder, f"walrus{number}"))
            assert search_in(folder, f"walrus{number}"), "the new line was missed"
    report("/search after a line is added to a 25 MB log", median(times), "indexing it all", whole, 0.1)


def main(files="10000", characters=None):
    """Measure on copies of the standard library, or on a folder of text files."""
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(XDG_CACHE_HOME=tempfile.mkdtemp(dir=scratch), DOCCHAT_SEMANTIC="0")
        root = files
        if files.isdigit():
            root = os.path.realpath(tempfile.mkdtemp(dir=scratch))
            copy_sources(Path(root), int(files), characters and int(characters))
        first_index(root, scratch)
        searches(root, may_edit=files.isdigit())
        growing_log(root, scratch)


if __name__ == "__main__":
    main(*sys.argv[1:])
