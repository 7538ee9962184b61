"""The app's side of the local models, which run in a worker. Whatever is missing or fails is gone without, and said."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple

from docchat.errors import Cancelled, DocchatError
from docchat.models.catalogue import EMBEDDERS, READER, RERANKER, LocalModel, are_wanted
from docchat.search.corpus import Corpus
from docchat.utils.job import Job
from docchat.utils.worker import Worker

TASKS = "docchat.search.model_tasks"
PATIENCE_SECONDS = 120
WordKind = Literal["common", "name", "unknown"]


class Span(NamedTuple):
    """Characters of a passage that may answer a question. `margin` is by how much they beat "no answer".

    >>> "Maria owns it."[slice(*Span(0, 5, 11.2)[:2])]
    'Maria'
    """

    start: int
    end: int
    margin: float


class LocalModels:
    """The models as one search uses them. Each call gives nothing where its model is not to be had.

    >>> use_models(); models = local_models()
    >>> [score > 0 for score in models.rerank("when is rent due", ["Rent is due on Mondays.", "We like tea."])]
    [True, False]
    >>> models.read("Who owns it?", ["Maria owns it."])[0][0][:2], models.kinds_of(["rent", "netflix", "rnet"])
    ((0, 5), {'rent': 'common', 'netflix': 'name', 'rnet': 'unknown'})
    """

    def __init__(self, worker: Worker, root: Path, search_model: str, job: Job) -> None:
        """Use a folder's worker, with the embedder that the settings choose."""
        self._worker, self._root, self._search_model, self._job = worker, root, search_model, job
        self._lacking: list[LocalModel] = []
        self._troubles: list[str] = []

    @property
    def notices(self) -> list[str]:
        """What has been gone without."""
        notices = list(dict.fromkeys(self._troubles))
        if self._lacking:
            uses = " and ".join(model.purpose for model in self._lacking)
            megabytes = sum(model.megabytes for model in self._lacking)
            notices.append(f"went without a local model {uses}; /download or chat --index fetches it ({megabytes} MB)")
        return notices

    @property
    def is_multilingual(self) -> bool:
        """Whether the vectors know other languages than English."""
        return self._search_model == "multilingual"

    def load_meanwhile(self) -> None:
        """Have the models loaded while the caller goes on, for instance to index the files."""

        def load() -> None:
            """Wait for the worker. A model that fails is gone without, and said to be, when it is needed."""
            with suppress(DocchatError):
                self._worker.call(f"{TASKS}:load", self._search_model, seconds=PATIENCE_SECONDS, job=self._job)

        if are_wanted() and RERANKER.is_here and not self._worker.pid:
            threading.Thread(target=load, name="docchat-models", daemon=True).start()

    def nearness(self, query: str, corpus: Corpus, keys: Sequence[int]) -> dict[int, float]:
        """Measure how near in meaning some passages are to a query, and the nearest others of a corpus."""
        arguments = (str(self._root), self._search_model, query, corpus.clause, corpus.passages, list(keys))
        near, with_vectors = self._call(EMBEDDERS[self._search_model], "nearness", *arguments) or ({}, corpus.passages)
        if with_vectors < corpus.passages:
            self._troubles.append(
                f"search by meaning has reached {with_vectors:,} of {corpus.passages:,} passages, and keywords all"
            )
        return dict(near)

    def rerank(self, question: str, texts: Sequence[str]) -> list[float]:
        """Score how well each text goes with a question, from about -11 to 11."""
        return list(self._call(RERANKER, "rerank", question, list(texts)) or [])

    def read(self, question: str, texts: Sequence[str]) -> list[list[Span]]:
        """Find the likeliest answers to a question in each text, best first."""
        found = self._call(READER, "read", question, list(texts)) or []
        return [[Span(*span) for span in spans] for spans in found]

    def kinds_of(self, words: Sequence[str]) -> dict[str, WordKind]:
        """Tell common English words from names and from neither, by the reader's vocabulary."""
        if not words or not READER.is_here:
            return {}
        return dict(self._call(READER, "kinds_of", list(words)) or {})

    def _call(self, model: LocalModel, task: str, *arguments: object) -> Any:
        """Run one task in the worker, or give None."""
        if not are_wanted():
            return None
        if not model.is_here:
            if model not in self._lacking:
                self._lacking.append(model)
            return None
        try:
            return self._worker.call(f"{TASKS}:{task}", *arguments, seconds=PATIENCE_SECONDS, job=self._job)
        except Cancelled:
            raise
        except DocchatError as error:
            self._troubles.append(f"went without the local model {model.purpose}: {error}")
            return None
