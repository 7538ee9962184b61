"""Vectors for a folder, beside a bare loop of the model on all cores: python -m benchmarks.vectors [FILES | FOLDER].

The times by the clock need an idle machine. The model must have been downloaded, which `chat --index` does.
"""

import os
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from benchmarks.corpora import copy_sources
from docchat.documents import Library
from docchat.models.catalogue import ENGLISH_EMBEDDER, are_wanted
from docchat.search.backlog import lacking
from docchat.search.language.stop_words import is_english
from docchat.search.provision import add_vectors
from docchat.search.scope import Scope
from docchat.search.store import Store
from docchat.search.vectors import pieces
from docchat.utils.job import Job
from docchat.workspace import Workspace, select

ROUNDS = 2


def clock_and_cpu(function, *arguments):
    """Time one call by the clock, and by the processor time of all threads."""
    clock, cpu = time.perf_counter(), time.process_time()
    function(*arguments)
    return time.perf_counter() - clock, time.process_time() - cpu


def bare_loop(texts):
    """Load the model and give it each text, with a thread for each core and nothing stored."""
    from docchat.models.runtime import Embedder

    with ThreadPoolExecutor(os.cpu_count()) as cores:
        list(cores.map(Embedder(ENGLISH_EMBEDDER).embed, texts))


def measure(root, store):
    """Index a folder's keywords, and then time its vectors and the bare loop in turns."""
    workspace = Workspace(root)
    with closing(Library(workspace)) as library:
        Scope(store, select(workspace)).refreshed(library, Job())
    hits = store.passages(lacking(store, "true")).values()
    texts = [piece for hit in hits if is_english(hit.text) for piece in pieces(hit)]
    bare_loop(texts[:1])  # So that neither side pays for the imports.
    ours, bare = [], []
    for _ in range(ROUNDS):
        store.rows("DELETE FROM vectors")
        ours.append(clock_and_cpu(add_vectors, store, "english", Job()))
        assert not lacking(store, "true"), "some passages got no vector"
        bare.append(clock_and_cpu(bare_loop, texts))
    print(f"vectors for {len(hits):,} passages, on {os.cpu_count()} cores")
    for name, mine, floor in zip(("by the clock", "CPU"), map(min, zip(*ours)), map(min, zip(*bare))):
        print(f"  {name}: {mine:.1f} s, bare loop {floor:.1f} s, {mine / floor:.2f}x (target 1.2x)")


def main(files="60"):
    """Measure on files of the standard library, or on a folder of documents."""
    if not (are_wanted() and ENGLISH_EMBEDDER.is_here):
        print("benchmarks.vectors was left out: it needs the semantic extra and its model, which chat --index fetches.")
        return
    with tempfile.TemporaryDirectory() as scratch, closing(Store(Path(scratch, "index"))) as store:
        root = files
        if files.isdigit():
            root = Path(scratch, "files")
            copy_sources(root, int(files))
        measure(root, store)


if __name__ == "__main__":
    main(*sys.argv[1:])
