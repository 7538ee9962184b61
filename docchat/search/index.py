"""Index: the one door to search."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

from docchat.config import load_settings
from docchat.documents import Library
from docchat.models.catalogue import are_wanted, missing
from docchat.search.builder import FETCH, Builder
from docchat.search.corpus import Corpus
from docchat.search.keeper import Keeper
from docchat.search.local_models import LocalModels
from docchat.search.passages import Hit
from docchat.search.provision import add_vectors, fetch
from docchat.search.query import Query
from docchat.search.store import Store
from docchat.utils.job import Job
from docchat.utils.worker import Worker
from docchat.workspace.watcher import Watcher

# The models take about a second to load, so they stay for as long as a conversation is likely to go on.
MODELS_IDLE_SECONDS = 300
# When a query's names choose documents, the last few results still come from the others.
FROM_OTHER_FILES = 2
Value = TypeVar("Value")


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
    >>> index.with_corpus(["*.md", "src"], Job(), lambda corpus: corpus.passages)
    2
    >>> from queue import SimpleQueue
    >>> statuses, _ = SimpleQueue(), Path("notes.md").write_text("Ali owns the budget.")
    >>> index.start(statuses.put, print); list(iter(statuses.get, ""))
    ['indexing 0/1', 'indexing 1/1']
    >>> index.search("budget").hits[0].text
    'Ali owns the budget.'
    >>> index.close()
    """

    def __init__(self, library: Library, watcher: Watcher | None = None) -> None:
        """Prepare to search a library's folder; nothing is opened yet."""
        self._root = library.workspace.root
        self._keeper = Keeper(library, watcher)
        self._search_model = load_settings().search_model
        self._models = Worker(self._root, idle_seconds=MODELS_IDLE_SECONDS)
        self._fetcher: Builder | None = None

    def start(self, on_status: Callable[[str], None], on_notice: Callable[[str], None]) -> None:
        """Bring the index up to date in the background. The callbacks are called from another thread."""
        self._keeper.start(on_status, on_notice)
        self._fetcher = self._fetcher or Builder(self._root, on_status, on_notice, FETCH)

    def update(self, job: Job, vectors: bool = False, on_notice: Callable[[str], object] | None = None) -> list[str]:
        """Bring the index fully up to date and name every file not read. With `vectors`, fetch all models too.

        >>> with hub(b"an error page"):
        ...     folder.index.update(Job(), vectors=True)[-1]
        'Xenova/all-MiniLM-L6-v2 could not be downloaded (wrong checksum). docchat works without it.'
        """

        def prepare_models(store: Store) -> list[str]:
            """Fetch the models and make the vectors, and say why if that fails."""
            if not (vectors and are_wanted()):
                return []
            failures = fetch(missing(self._search_model), job, on_notice or job.progress)
            return failures + add_vectors(store, self._search_model, job)

        return self._keeper.update(job, prepare_models)

    def is_nearly_current(self, job: Job) -> bool:
        """Tell whether a search of the whole folder would have little to index first."""
        return self._keeper.is_nearly_current(job)

    def fetch_in_background(self) -> bool:
        """Start to download every missing model, and tell whether that could be done. It needs `start`."""
        if self._fetcher:
            self._fetcher.run(has_keywords_to_do=False)
        return self._fetcher is not None

    def models(self, job: Job) -> LocalModels:
        """Give the local models, for one search or answer."""
        return LocalModels(self._models, self._root, self._search_model, job)

    def with_corpus(
        self, paths: Sequence[str], job: Job, work: Callable[[Corpus], Value], as_before: bool = False
    ) -> Value:
        """Do some work on the files at some paths as they are now, or `as_before` as the last search saw them."""
        first, *others = paths

        def joined(corpus: Corpus) -> Value:
            """Add the other paths' files, and do the work."""
            if not others:
                return work(corpus)
            return self.with_corpus(others, job, lambda rest: work(corpus.joined(rest)), as_before)

        return self._keeper.with_scope(first, job, lambda scope: joined(scope.corpus), as_before)

    def search(self, query: str, path: str = ".", limit: int = 10, job: Job | None = None) -> Found:
        """Find the best passages in a file, folder or glob. Those of any documents that the query names come first."""
        # The app starts the index at once, and should not load these until something is searched.
        from docchat.search.ranking import best_passages, by_keywords_and_vectors
        from docchat.search.topic import Topic, understand

        job = job or Job()
        models = self.models(job)

        def work(corpus: Corpus) -> Found:
            """Search one corpus."""
            topic = understand(corpus, query, models)
            if not any(name.is_party for name in topic.names):
                topic = replace(topic, paths=frozenset(), preferred=frozenset())  # Its title already counts.
            hits = [each.hit for each in best_passages(topic, models, limit)]
            if topic.corpus.passages < corpus.passages:
                # The others matter only if they have the name, which keywords find without a second turn of the models.
                everywhere = by_keywords_and_vectors(Topic(topic.text, corpus), None, limit)[: limit * 2]
                others = [each.hit for each in everywhere if each.hit.path not in topic.paths]
                kept = limit - min(FROM_OTHER_FILES, len(others), limit // 2)
                hits = [*hits[:kept], *others][:limit]
            return Found(hits, [*corpus.notices, *topic.notices, *models.notices], topic.queries[-1])

        return self.with_corpus([path], job, work)

    def close(self) -> None:
        """Stop all work and let go of the index."""
        self._keeper.close()
        self._models.stop()
        if self._fetcher:
            self._fetcher.stop()
