"""Getting ready to search by meaning: fetching the models that are missing, and giving passages their vectors."""

import math
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

from docchat.errors import Cancelled, DocchatError
from docchat.models.catalogue import EMBEDDERS, LocalModel
from docchat.models.download import download
from docchat.search.store import Store
from docchat.search.vectors import VectorMaker
from docchat.utils.job import Job


def offer(models: Sequence[LocalModel]) -> str:
    """Ask the user's leave for large downloads.

    >>> from docchat.models.catalogue import READER
    >>> print(offer([READER]))
    Answers get better with deepset/tinyroberta-squad2 (327 MB, to read out answers). To fetch it, type /download.
    """
    return f"Answers get better with {' and '.join(map(str, models))}. To fetch it, type /download."


def fetch(models: Sequence[LocalModel], job: Job, on_notice: Callable[[str], object]) -> list[str]:
    """Download some models, having said how large they are. Give a sentence for one that fails.

    >>> with hub(b"an error page"):
    ...     fetch([EMBEDDERS["english"]], Job(), print)
    Downloading Xenova/all-MiniLM-L6-v2 (24 MB, to search by meaning), once. Your files stay on this machine.
    ['Xenova/all-MiniLM-L6-v2 could not be downloaded (wrong checksum). docchat works without it.']
    """
    if models:
        on_notice(f"Downloading {' and '.join(map(str, models))}, once. Your files stay on this machine.")
    try:
        for model in models:
            download(model, job)
    except Cancelled:
        raise
    except DocchatError as error:
        return [f"{error} docchat works without it."]
    return []


def add_vectors(store: Store, search_model: str, job: Job, most: float = math.inf) -> list[str]:
    """Give vectors to every passage, or until `most` have them, on all cores. Give a sentence if the model fails.

    >>> use_models(); add_vectors(corpus_of().store, "english", Job(print))
    adding vectors 0 5
    []
    """
    embedder = EMBEDDERS[search_model]
    if not embedder.is_here:
        return []
    from docchat.models.runtime import Embedder

    try:
        embed = Embedder(embedder).embed
    except DocchatError as error:
        return [str(error)]
    # A thread costs little memory here, so there is no reason to stop at the few CORES that workers get.
    with ThreadPoolExecutor(os.cpu_count()) as cores:
        VectorMaker(store, search_model, embed, cores.map).add_all(job, most)
    return []
