"""Index: the one door to search."""

import os
import sqlite3
import threading
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

from docchat.documents import Library
from docchat.errors import Cancelled, DocchatError
from docchat.models import embedder as model
from docchat.places import Place
from docchat.search.background import Meanings
from docchat.search.builder import Builder
from docchat.search.language.stop_words import is_english
from docchat.search.passages import Hit
from docchat.search.query import Query
from docchat.search.quotes import best_sentences
from docchat.search.ranking import CANDIDATES, best_passages
from docchat.search.scope import Scope
from docchat.search.store import Store, erase
from docchat.search.vectors import embed_all
from docchat.utils.dirs import home_of
from docchat.utils.job import Job
from docchat.workspace import select

MOST_REMEMBERED = 16
Value = TypeVar("Value")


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
        self._library, self._root = library, library.workspace.root
        self._store: Store | None = None
        self._builder: Builder | None = None
        self._meanings = Meanings(self._root)
        self._latest: dict[str, tuple[object, Scope]] = {}
        self._hits: dict[Place, Hit] = {}
        self._jobs: list[Job] = []
        self._is_closed = False
        self._lock = threading.Lock()

    def start(self, on_status: Callable[[str], None], on_notice: Callable[[str], None]) -> None:
        """Bring the index up to date in the background. The callbacks are called from another thread."""
        self._builder = self._builder or Builder(self._root, on_status, on_notice)
        self._builder.run()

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

        def work(store: Store) -> list[str]:
            """Update one store."""
            scope = Scope(store, select(self._library.workspace, ".", job))
            scope = scope.refreshed(self._library, job, retry_all=True)
            scope.forget_the_rest(job)
            notices = scope.report()
            if not store.home:
                notices.append("The cache folder cannot be written to, so the index was not saved.")
            elif vectors and model.is_wanted():
                try:
                    embed_all(store, job, on_notice or job.progress, min(os.cpu_count() or 1, 4))
                except DocchatError as error:
                    notices.append(str(error))
            return notices

        return self._surely(work, job)

    def search(self, query: str, path: str = ".", limit: int = 10, job: Job | None = None) -> Found:
        """Find the best passages in a file, folder or glob."""
        task = job or Job()
        by_meaning = suits_model(query)
        if by_meaning:
            self._meanings.wake()

        def work(store: Store) -> Found:
            """Search one store."""
            scope = self._scope(store, path, task)
            asked = scope.query(query)
            ask = partial(self._meanings.passages, asked.text, scope.clause, may_embed=scope.passages > CANDIDATES)
            may_ask = by_meaning and store.home and asked.language == "english" and scope.passages > 1
            best = best_passages(scope, asked, limit, ask if may_ask else None)
            self._hits = {hit.place: hit for hit in best}
            return Found(best, scope.notices(), asked)

        return self._surely(work, task)

    def quotes(self, question: str, hits: Sequence[Hit], path: str = ".", limit: int = 3) -> list[Place]:
        """Choose the sentences of a search's hits that answer a question, or none if they are not on it."""
        job = Job()

        def work(store: Store) -> Query:
            """Weigh the question's words as the search did, without looking at the folder again."""
            latest = self._latest.get(path)
            return (latest[1] if latest else self._scope(store, path, job)).query(question)

        if not hits:
            return []
        asked = self._surely(work, job)
        by_meaning = limit > 1 and suits_model(question) and all(suits_model(hit.text) for hit in hits[:3])
        titled = [(hit, self._hits.get(hit.place, hit).labels) for hit in hits]
        return best_sentences(
            asked, titled, limit, partial(self._meanings.sentences, asked.text) if by_meaning else None
        )

    def close(self) -> None:
        """Stop all work and let go of the index."""
        self._is_closed = True
        for job in list(self._jobs):
            job.cancel()
        for helper in (self._builder, self._meanings):
            if helper:
                helper.stop()
        if self._store:
            self._store.close()

    def _scope(self, store: Store, path: str, job: Job) -> Scope:
        """List the files at a path, and index those that changed unless a long background build is at it."""
        listing = select(self._library.workspace, path, job)
        state = (hash(tuple(listing.files)), listing.skipped, listing.ignored)
        changes = "SELECT count(*), max(number) FROM files"
        if (latest := self._latest.get(path)) and latest[0] == (state, store.rows(changes)):
            return latest[1]
        scope, builder = Scope(store, listing), self._builder
        if builder and not builder.searchable.is_set() and not listing.is_one_file:
            is_done = bool(scope.stale) and builder.wait(job)
            scope = Scope(store, listing) if scope.stale else scope
            if not is_done:
                self._remember(path, None, scope)
                return scope
        had_changes = bool(scope.stale)
        scope = scope.refreshed(self._library, job)
        if path == ".":
            scope.forget_the_rest(job)
            if builder and had_changes and model.is_wanted() and model.is_downloaded():
                builder.run()
        self._remember(path, None if scope.stale else (state, store.rows(changes)), scope)
        return scope

    def _remember(self, path: str, state: object, scope: Scope) -> None:
        """Keep the latest few scopes, each with the state of the files and index in which it holds."""
        kept = [(name, each) for name, each in self._latest.items() if name != path and each[1].listing.is_one_file]
        self._latest = dict([*kept[-MOST_REMEMBERED:], (path, (state, scope))])

    def _surely(self, work: Callable[[Store], Value], job: Job) -> Value:
        """Do work on the index; if that fails rebuild the index, and if the disk is at fault use memory.

        >>> from docchat.search.store import FILE_NAME
        >>> file = home_of(workspace.root, "cache") / FILE_NAME
        >>> Store(file.parent).close(); _ = file.write_text("damaged")
        >>> folder.index.search("launch").hits[0].path, file.read_bytes()[:6]
        ('notes.md', b'SQLite')
        >>> folder.close(); file.unlink(); file.mkdir(); folder.index.update(Job())[-1]
        'The cache folder cannot be written to, so the index was not saved.'
        """
        home = home_of(self._root, "cache")
        self._jobs.append(job)
        try:
            for place in (home, home, None):
                store = None
                try:
                    with self._lock:
                        if self._is_closed:
                            raise Cancelled
                        store = self._store = self._store or Store(place)
                    return work(store)
                except (sqlite3.DatabaseError, OSError) as error:
                    if store and isinstance(error, OSError):
                        raise
                    failure = error
                    self._discard(store)
            raise DocchatError(f"The search index failed: {failure}.")
        finally:
            self._jobs.remove(job)

    def _discard(self, store: Store | None) -> None:
        """Throw away an index that failed, unless another thread already has or docchat is closing."""
        with self._lock:
            if self._store is store and not self._is_closed:
                self._store, self._latest = None, {}
                if store:
                    store.close()
                erase(home_of(self._root, "cache"))
