"""What runs in the worker that holds the local models. Each model is loaded at its first use, and then kept."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import cache, partial
from pathlib import Path

from docchat.models.catalogue import EMBEDDERS, READER, RERANKER
from docchat.models.runtime import Embedder, Reader, Reranker, Vocabulary
from docchat.search import vectors
from docchat.search.store import Store
from docchat.utils.dirs import home_of
from docchat.utils.job import Job
from docchat.utils.limits import CORES

_cores = ThreadPoolExecutor(CORES)
_embedder = cache(lambda search_model: Embedder(EMBEDDERS[search_model]))
_reranker = cache(lambda: Reranker(RERANKER))
_reader = cache(lambda: Reader(READER))
_vocabulary = cache(lambda: Vocabulary(READER))


def load(job: Job, search_model: str) -> None:
    """Load what every answer uses, ahead of its use. The reader itself is large, and many answers do without it.

    >>> use_models(); load(Job(), "english"); _reranker.cache_info().currsize
    1
    """
    _reranker()
    if EMBEDDERS[search_model].is_here:
        _embedder(search_model)
    if READER.is_here:
        _vocabulary()


def nearness(
    job: Job, root: str, search_model: str, query: str, clause: str, total: int, keys: list[int]
) -> tuple[dict[int, float], int]:
    """Give some passages' nearness to a query, and how many of the `total` that `clause` allows have vectors.

    >>> use_models(); clause = corpus_of("notes.md").clause
    >>> nearness(Job(), str(workspace.root), "english", "When does the office shut?", clause, 1, [])
    ({...: 0.5...}, 1)
    """
    embedder = _embedder(search_model)
    with closing(Store(home_of(Path(root), "cache"))) as store:
        maker = vectors.VectorMaker(store, search_model, embedder.embed, _cores.map)
        with_vectors = maker.add_for_search(clause, total, keys, job)
        return vectors.similarities(store, embedder.embed(query), clause, keys), with_vectors


def rerank(job: Job, question: str, texts: list[str]) -> list[float]:
    """Score each text against a question.

    >>> use_models(); [round(score) for score in rerank(Job(), "when is rent due", ["We like tea."])]
    [-11]
    """
    return list(_cores.map(partial(_reranker().score, question), texts))


def read(job: Job, question: str, texts: list[str]) -> list[list[tuple[int, int, float]]]:
    """Find the likeliest answers in each text.

    >>> use_models(); read(Job(), "Who owns it?", ["Maria owns it."])[0][0][:2]
    (0, 5)
    """
    return list(_cores.map(partial(_reader().spans, question), texts))


def kinds_of(job: Job, words: list[str]) -> dict[str, str]:
    """Say of each word whether it is common, a name, or unknown.

    >>> use_models(); kinds_of(Job(), ["tesla"])
    {'tesla': 'name'}
    """
    return {word: _vocabulary().kind_of(word) for word in words}
