"""Vectors for passages: making them, and finding the passages nearest to a query."""

import heapq
import math
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from itertools import takewhile

from docchat.errors import Cancelled
from docchat.models.embedder import DIMENSIONS, DOWNLOADING, Model, download, is_downloaded
from docchat.search.language.stop_words import is_english
from docchat.search.store import Store
from docchat.utils.job import Job

PIECE_CHARACTERS = 600
# Components are stored as bytes; those of this model's unit vectors stay within 127 / SCALE.
SCALE = 400
AT_ONCE = 8
SCANNED_AT_ONCE = 2_000
NEAREST = 20
LEAST_SIMILARITY = 0.25


def pieces(text: str, title: str) -> list[str]:
    """Cut a passage into equal pieces short enough for the model, each under the title.

    >>> [(piece[:15], len(piece)) for piece in pieces("Rent is due. " * 50, "my_lease ")]
    [('my lease: Rent ', 334), ('my lease: Rent ', 334)]
    """
    words = text.split()
    step = math.ceil(len(words) / math.ceil(len(" ".join(words)) / PIECE_CHARACTERS))
    name = title.replace("_", " ").strip()
    return [f"{name}: {' '.join(words[at : at + step])}" for at in range(0, len(words), step)]


def embed_passages(store: Store, keys: Sequence[int], model: Callable[[], Model], job: Job) -> None:
    """Store the vectors that some passages lack: the whole's, then its pieces'; none if it is not English.

    >>> from tests.searching import scope_of, use_model
    >>> use_model(); store = scope_of(library, "notes.md").store
    >>> embed_passages(store, [1 << 24], Model, Job()); store.rows("SELECT length(pieces) FROM vectors")
    [(384,)]
    """
    import numpy

    rows = []
    lacking = [key for key in keys if not store.rows("SELECT 1 FROM vectors WHERE key = ?", key)]
    for key, hit in store.passages(lacking).items():
        job.check()
        vectors = [model().embed(piece) for piece in pieces(hit.text, hit.labels)] if is_english(hit.text) else []
        if len(vectors) > 1:
            vectors.insert(0, sum(vectors) / numpy.linalg.norm(sum(vectors)))
        rows.append(((numpy.array(vectors) * SCALE).round().clip(-127, 127).astype("int8").tobytes(), key))
    if rows:
        with store.writing(job):
            store.insert("INSERT OR IGNORE INTO vectors SELECT key, ? FROM passages WHERE key = ?", rows)


def embed_all(store: Store, job: Job, on_notice: Callable[[str], object], threads: int, most: int = -1) -> None:
    """Give vectors to every passage, or the first `most`; the model is fetched once English text needs it.

    >>> from tests.searching import scope_of, use_model
    >>> use_model(); embed_all(scope_of(library).store, Job(print), print, threads=1)
    adding vectors 0 5
    """

    @cache
    def model() -> Model:
        """Load the model at its first use."""
        if not is_downloaded():
            on_notice(DOWNLOADING)
            download(job)
        return Model(threads)

    keys = [
        key
        for (key,) in store.rows(
            "SELECT key FROM (SELECT key FROM passages LIMIT ?) WHERE key NOT IN (SELECT key FROM vectors)", most
        )
    ]
    for done in range(0, len(keys), AT_ONCE):
        job.progress("adding vectors", done, len(keys))
        embed_passages(store, keys[done : done + AT_ONCE], model, job)


def similarities(
    store: Store, model: Model, query: str, clause: str, keys: Sequence[int], deadline: float
) -> dict[int, float]:
    """Measure the nearness to a query of some passages and of the nearest others that `clause` allows.

    A passage's whole and its best piece count equally. Those of `keys` with no vector get one while time lasts.

    >>> from tests.searching import scope_of, use_model
    >>> use_model(); store = scope_of(library, "notes.md").store
    >>> similarities(store, Model(), "When do we shut?", "true", [1 << 24], math.inf)
    {16777216: 0.2...}
    """
    import numpy

    wanted = model.embed(query).astype(numpy.float32)
    job = Job(lambda *waiting: job.cancel())
    with suppress(Cancelled):
        for key in takewhile(lambda key: time.time() < deadline, keys):
            embed_passages(store, [key], lambda: model, job)
    near: dict[int, float] = {}
    last = 0
    while rows := store.rows(
        f"SELECT key, pieces FROM vectors WHERE key > ? AND {clause} AND length(pieces) ORDER BY key LIMIT ?",
        last,
        SCANNED_AT_ONCE,
    ):
        last = rows[-1][0]
        matrix = numpy.frombuffer(b"".join([row[1] for row in rows]), "int8").reshape(-1, DIMENSIONS)
        counts = numpy.array([len(row[1]) // DIMENSIONS for row in rows])
        each, starts = matrix.astype(numpy.float32) @ wanted / SCALE, counts.cumsum() - counts
        whole = each[starts]
        each[starts[counts > 1]] = -1
        scores = (whole + numpy.maximum.reduceat(each, starts)) / 2
        near.update(zip([row[0] for row in rows], scores.tolist()))
    nearest = [key for key in heapq.nlargest(NEAREST, near, near.__getitem__) if near[key] >= LEAST_SIMILARITY]
    return {key: near[key] for key in (*keys, *nearest) if key in near}
