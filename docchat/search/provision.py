"""Getting ready to search by meaning: fetching the models that are missing, and giving passages their vectors."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

from docchat.errors import Cancelled, DocchatError
from docchat.models.catalogue import EMBEDDERS, LocalModel
from docchat.models.download import download
from docchat.search.store import Store
from docchat.search.vectors import VectorMaker
from docchat.utils.job import Job
from docchat.utils.limits import CORES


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


def add_vectors(store: Store, search_model: str, job: Job, most: int | None = None) -> list[str]:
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
    with ThreadPoolExecutor(CORES) as cores:
        maker = VectorMaker(store, search_model, embed, cores.map)
        wanted = -1 if most is None else max(most - maker.count("true"), 0)
        maker.add(maker.lacking("true", wanted), job)
    return []
