"""Vectors for passages: making them, and finding the passages nearest to a query."""

import heapq
import math
import os
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any

from docchat.models.catalogue import EMBEDDERS
from docchat.search.backlog import lacking, next_asked, note_asked
from docchat.search.language.stop_words import is_english
from docchat.search.passages import Hit
from docchat.search.store import IndexBusy, Store
from docchat.utils.job import Job

DIMENSIONS = 384
PIECE_CHARACTERS = 650
LABEL_CHARACTERS = 100
# Components are stored as bytes; those of these models' unit vectors stay within LARGEST_COMPONENT / SCALE.
SCALE = 400
LARGEST_COMPONENT = 127
# Enough to keep every core busy for about a second.
AT_ONCE = 16 * (os.cpu_count() or 1)
SCANNED_AT_ONCE = 2_000
NEAREST = 20
LEAST_SIMILARITY = 0.25
# A search makes all the vectors that it lacks if they are this few. Otherwise it makes its best passages' alone.
MOST_MADE_FOR_A_SEARCH = 300


def pieces(hit: Hit) -> list[str]:
    """Cut a passage into equal pieces short enough for the model, each under its labels.

    >>> [(piece[:15], len(piece)) for piece in pieces(Hit("my_lease.md", None, 1, 1, "Rent is due. " * 60))]
    [('my lease: Rent ', 399), ('my lease: Rent ', 399)]
    """
    words = hit.text.split()
    step = math.ceil(len(words) / math.ceil(len(" ".join(words)) / PIECE_CHARACTERS))
    label = hit.caption[-LABEL_CHARACTERS:]
    return [f"{label}: {' '.join(words[at : at + step])}" for at in range(0, len(words), step)]


class VectorMaker:
    """Stores the vectors that passages lack: the whole's, and then its pieces'. `spread` is a `map` over the cores.

    >>> import numpy
    >>> store = corpus_of().store
    >>> maker = VectorMaker(store, "english", lambda text: numpy.ones(DIMENSIONS) / 20, map)
    >>> maker.add_all(Job(print)); maker.count("true")
    adding vectors 0 5
    5
    """

    def __init__(
        self, store: Store, search_model: str, embed: Callable[[str], Any], spread: Callable[..., Iterable[bytes]]
    ) -> None:
        """Drop any vectors that another model made, since the two cannot be compared."""
        self._store, self._embed, self._spread = store, embed, spread
        self._is_multilingual = search_model == "multilingual"
        model_number = list(EMBEDDERS).index(search_model)
        # SQLite's application_id, a spare number in the file's header, says whose vectors these are.
        if store.rows("PRAGMA application_id") != [(model_number,)]:
            with store.writing(Job()):
                store.rows("DELETE FROM vectors")
                store.rows(f"PRAGMA application_id = {model_number}")

    def add_all(self, job: Job, most: float = math.inf) -> None:
        """Go through the passages in order until `most` have vectors, but always take those asked about first."""
        [(total,)] = self._store.rows("SELECT count(*) FROM passages")
        done, last = self.count("true"), 0
        while True:
            keys = next_asked(self._store, AT_ONCE, job)
            if not keys and done < most:
                keys = lacking(self._store, f"key > {last}", AT_ONCE)
                last = max(keys, default=last)
            if not keys:
                return
            job.progress("adding vectors", done, max(done + len(keys), int(min(total, most))))
            self._add(keys, job)
            done += len(keys)

    def add_for_search(self, clause: str, total: int, best: Sequence[int], job: Job) -> int:
        """Make what a search of `total` passages can wait for, and count those of them that then have vectors."""
        with_vectors = self.count(clause)
        if with_vectors >= total:
            return with_vectors
        # Another docchat may hold the index, or the disk be full. The search goes on with the vectors that there are.
        with suppress(IndexBusy, sqlite3.OperationalError):
            if total - with_vectors > MOST_MADE_FOR_A_SEARCH:
                note_asked(self._store, clause, total, best[:NEAREST], job)
                keys = lacking(self._store, f"key IN ({','.join(map(str, best[:NEAREST]))})")
            else:
                keys = lacking(self._store, clause)
            for done in range(0, len(keys), AT_ONCE):
                job.progress("adding vectors", done, len(keys))
                self._add(keys[done : done + AT_ONCE], job)
        return self.count(clause)

    def count(self, clause: str) -> int:
        """Count the passages with vectors that `clause` allows."""
        return int(self._store.rows(f"SELECT count(*) FROM vectors WHERE {clause}")[0][0])

    def _add(self, keys: Sequence[int], job: Job) -> None:
        """Make and store a few passages' vectors. The longest go first, so that the cores finish together."""
        found = self._store.passages(keys)
        order = sorted(found, key=lambda key: len(found[key].text), reverse=True)
        rows = list(zip(self._spread(self._packed, [found[key] for key in order]), order))
        with self._store.writing(job):
            self._store.insert("INSERT OR IGNORE INTO vectors SELECT key, ? FROM passages WHERE key = ?", rows)

    def _packed(self, hit: Hit) -> bytes:
        """Give a passage's vectors as bytes, or none if the model does not know its language."""
        import numpy

        if not (self._is_multilingual or is_english(hit.text)):
            return b""
        found = [self._embed(piece) for piece in pieces(hit)]
        if len(found) > 1:
            found.insert(0, sum(found) / numpy.linalg.norm(sum(found)))
        components = (numpy.array(found) * SCALE).round().clip(-LARGEST_COMPONENT, LARGEST_COMPONENT)
        return bytes(components.astype("int8").tobytes())


def similarities(store: Store, wanted: Any, clause: str, keys: Sequence[int]) -> dict[int, float]:
    """Measure the nearness to a query's vector of some passages, and of the nearest others that `clause` allows.

    A passage's whole and its best piece count equally.

    >>> import numpy
    >>> corpus, vector = corpus_of("notes.md"), numpy.ones(DIMENSIONS) / 20
    >>> _ = VectorMaker(corpus.store, "english", lambda text: vector, map).add_for_search(corpus.clause, 1, [], Job())
    >>> [round(near, 2) for near in similarities(corpus.store, vector, corpus.clause, []).values()]
    [0.96]
    """
    import numpy

    near: dict[int, float] = {}
    last = 0
    sql = f"SELECT key, pieces FROM vectors WHERE key > ? AND {clause} AND length(pieces) ORDER BY key LIMIT ?"
    while rows := store.rows(sql, last, SCANNED_AT_ONCE):
        last = rows[-1][0]
        matrix = numpy.frombuffer(b"".join([row[1] for row in rows]), "int8").reshape(-1, DIMENSIONS)
        counts = numpy.array([len(row[1]) // DIMENSIONS for row in rows])
        starts = counts.cumsum() - counts
        each = matrix.astype(numpy.float32) @ wanted.astype(numpy.float32) / SCALE
        whole = each[starts]
        each[starts[counts > 1]] = -1  # So that the whole does not also count as the best piece.
        scores = (whole + numpy.maximum.reduceat(each, starts)) / 2
        near.update(zip([row[0] for row in rows], scores.tolist()))
    nearest = [key for key in heapq.nlargest(NEAREST, near, near.__getitem__) if near[key] >= LEAST_SIMILARITY]
    return {key: near[key] for key in (*keys, *nearest) if key in near}
