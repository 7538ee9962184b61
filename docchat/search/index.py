"""Index: the one door to search."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from docchat.documents import Library
from docchat.errors import DocchatError
from docchat.models import embedder as model
from docchat.places import Place
from docchat.search.background import Meanings
from docchat.search.keeper import Keeper
from docchat.search.language.stop_words import is_english
from docchat.search.passages import Hit
from docchat.search.query import Query
from docchat.search.quotes import best_sentences
from docchat.search.ranking import CANDIDATES, best_passages
from docchat.search.scope import Scope
from docchat.search.store import Store
from docchat.search.vectors import embed_all
from docchat.utils.job import Job


def suits_model(text: str) -> bool:
    """Tell whether the model is on, is here, and can read a text.

    >>> suits_model("What is the rent?")
    False
    """
    return model.is_wanted() and model.is_downloaded() and is_english(text[:1_000])


class Found(NamedTuple):
    """The best passages, what the search could not cover, and the query as it was understood.

    >>> found = folder.index.search("the launches")
    >>> found.hits[0].path, found.notices, list(found.query.terms)
    ('notes.md', ['searched 5 of 6 files; not read: .env (secret)'], ['launch'])
    """

    hits: list[Hit]
    notices: list[str]
    query: Query


class Index:
    """Searches a folder as it is now. It is safe to use from several threads, and from several docchats.

    >>> index = Index(library)
    >>> index.update(Job())
    ['not read: .env (secret)']
    >>> hits = index.search("Who owns the budget?").hits
    >>> index.quotes("Who owns the budget?", hits)
    [Place(path='notes.md', page=None, line=3, end_line=3, quote='Maria owns the budget.')]
    >>> from queue import SimpleQueue
    >>> statuses, _ = SimpleQueue(), Path("notes.md").write_text("Ali owns the budget.")
    >>> index.start(statuses.put, print); list(iter(statuses.get, ""))
    ['indexing 0/1', 'indexing 1/1']
    >>> index.search("budget").hits[0].text
    'Ali owns the budget.'
    >>> index.close()
    """

    def __init__(self, library: Library) -> None:
        """Prepare to search a library's folder; nothing is opened yet."""
        self._keeper = Keeper(library)
        self._meanings = Meanings(library.workspace.root)
        self._hits: dict[Place, Hit] = {}

    def start(self, on_status: Callable[[str], None], on_notice: Callable[[str], None]) -> None:
        """Bring the index up to date in the background. The callbacks are called from another thread."""
        self._keeper.start(on_status, on_notice)

    def update(
        self,
        job: Job,
        vectors: bool = False,
        on_notice: Callable[[str], object] | None = None,
    ) -> list[str]:
        """Bring the index fully up to date and name every file not read; `on_notice` hears of a download.

        >>> from tests.searching import hub
        >>> with hub(b"an error page"):
        ...     folder.index.update(Job(), vectors=True, on_notice=print)[-1]
        Downloading Xenova/all-MiniLM-L6-v2 (24 MB, once) for search by meaning. Your files stay on this machine.
        'The search model could not be downloaded (wrong checksum), so search uses keywords alone.'
        """

        def add_vectors(store: Store) -> list[str]:
            """Give the passages their vectors, and say why if that fails."""
            if vectors and model.is_wanted():
                try:
                    embed_all(store, job, on_notice or job.progress, min(os.cpu_count() or 1, 4))
                except DocchatError as error:
                    return [str(error)]
            return []

        return self._keeper.update(job, add_vectors)

    def search(self, query: str, path: str = ".", limit: int = 10, job: Job | None = None) -> Found:
        """Find the best passages in a file, folder or glob."""
        task = job or Job()
        by_meaning = suits_model(query)
        if by_meaning:
            self._meanings.wake()

        def work(scope: Scope) -> Found:
            """Search one scope."""
            asked = scope.query(query)
            ask = partial(self._meanings.passages, asked.text, scope.clause, may_embed=scope.passages > CANDIDATES)
            may_ask = by_meaning and scope.store.home and asked.language == "english" and scope.passages > 1
            best = best_passages(scope, asked, limit, ask if may_ask else None)
            self._hits = {hit.place: hit for hit in best}
            return Found(best, scope.notices(), asked)

        return self._keeper.with_scope(path, task, work)

    def quotes(self, question: str, hits: Sequence[Hit], path: str = ".", limit: int = 3) -> list[Place]:
        """Choose the sentences of a search's hits that answer a question, or none if they are not on it."""
        if not hits:
            return []
        asked = self._keeper.with_scope(path, Job(), lambda scope: scope.query(question), as_before=True)
        by_meaning = limit > 1 and suits_model(question) and all(suits_model(hit.text) for hit in hits[:3])
        titled = [(hit, self._hits.get(hit.place, hit).labels) for hit in hits]
        return best_sentences(
            asked, titled, limit, partial(self._meanings.sentences, asked.text) if by_meaning else None
        )

    def close(self) -> None:
        """Stop all work and let go of the index."""
        self._keeper.close()
        self._meanings.stop()
