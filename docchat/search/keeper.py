"""Keeper: keeps a folder's index current and sound, and finds another way when the index cannot be written."""

import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import TypeVar

from docchat.cache.store import labelled_home
from docchat.cache.upkeep import tidy
from docchat.documents import Library
from docchat.errors import Cancelled, DocchatError
from docchat.models.catalogue import EMBEDDERS, are_wanted
from docchat.search.backlog import has_backlog
from docchat.search.builder import Builder
from docchat.search.removal import purge
from docchat.search.scope import Scope
from docchat.search.store import PATIENCE, IndexBusy, Store, erase, is_damage, is_full
from docchat.search.writer import HUGE_BYTES
from docchat.utils.dirs import home_of
from docchat.utils.job import Job
from docchat.workspace import Entry, Listing, select
from docchat.workspace.watcher import Watcher

MOST_REMEMBERED = 16
UPDATE_PATIENCE = 60
UPKEEP_SECONDS = 0.25
# A scope is indexed again in memory only if that is quick.
MOST_STAND_IN_PASSAGES = 20_000
MOST_STAND_IN_BYTES = 100_000_000
# So many files take a few seconds to index.
FEW_FILES, FEW_BYTES = 500, 5_000_000
BUSY = "another process is holding the saved index"
FULL = "the disk or the cache is full"
UNWRITABLE = "the cache folder cannot be written to"
# What stands between docchat and a sound index, unless `is_damage` says otherwise.
_OBSTACLES = (IndexBusy, sqlite3.DatabaseError, OSError)
Value = TypeVar("Value")


class Keeper:
    """Gives a search the part of the index that it may use. Threads, and several docchats, may share a folder.

    A damaged index is rebuilt. One that is sound but cannot be written is kept, and an index in memory stands in.

    >>> keeper = Keeper(library)
    >>> keeper.with_scope("*.md", Job(), lambda scope: scope.passages)
    1
    >>> keeper.close()
    """

    def __init__(self, library: Library, watcher: Watcher | None = None) -> None:
        """Prepare to keep a library's folder; nothing is opened yet."""
        self._library, self._root = library, library.workspace.root
        self._store: Store | None = None
        self._stand_in: Store | None = None
        self._builder: Builder | None = None
        self._watcher = watcher or Watcher(library.workspace)
        self._latest: dict[str, Scope] = {}
        self._jobs: list[Job] = []
        self._is_closed = False
        self._lock = threading.Lock()

    def start(self, on_status: Callable[[str], None], on_notice: Callable[[str], None]) -> None:
        """Bring the index up to date in the background. The callbacks are called from another thread."""
        self._builder = self._builder or Builder(self._root, on_status, on_notice)
        self._builder.run()

    def update(self, job: Job, then: Callable[[Store], list[str]]) -> list[str]:
        """Bring the index fully up to date and do some more work on it. Name every file not read, and any trouble.

        >>> Keeper(library).update(Job(), lambda store: [])
        ['not read: .env (secret)']
        >>> from docchat.search.store import FILE_NAME
        >>> file = labelled_home(workspace.root) / FILE_NAME; file.unlink(); file.mkdir()
        >>> Keeper(library).update(Job(), lambda store: [])[-1]
        'The cache folder cannot be written to, so the index was not saved.'
        """
        listing = select(self._library.workspace, ".", job)

        def work() -> list[str]:
            """Update the saved index, with more patience for other processes than a question has."""
            with closing(Store(labelled_home(self._root), UPDATE_PATIENCE, job)) as store:
                scope = Scope(store, listing).refreshed(self._library, job, retry_all=True)
                scope.bury_the_rest(self._root, job)
                purge(store, job)
                return scope.report() + then(store)

        with self._working(job):
            try:
                notices = self._mending(work)
            except _OBSTACLES as error:
                if (obstacle := _obstacle(error)) != UNWRITABLE:
                    raise DocchatError(f"The index was not brought up to date: {obstacle}.") from None
                scope = Scope(self._in_memory(), listing).refreshed(self._library, job, retry_all=True)
                notices = [*scope.report(), "The cache folder cannot be written to, so the index was not saved."]
        tidy(self._root)
        return notices

    def with_scope(self, path: str, job: Job, work: Callable[[Scope], Value], as_before: bool = False) -> Value:
        """Do some work on the files at a path as they are now, or `as_before` as the last search there saw them."""

        def attempt() -> Value:
            """Find the scope, and do the work."""
            remembered = self._latest.get(path) if as_before else None
            scope = remembered or self._scope(path, job)
            value = work(scope)
            if self._builder and has_backlog(scope.store) and _can_make_vectors():
                self._builder.run(has_keywords_to_do=False)
            return value

        with self._working(job):
            try:
                return self._mending(attempt)
            except (IndexBusy, sqlite3.DatabaseError) as error:
                raise DocchatError(f"The search index failed: {error}.") from None

    def is_nearly_current(self, job: Job) -> bool:
        """Tell whether a search of the whole folder would have little to index first.

        >>> keeper = Keeper(library); keeper.is_nearly_current(Job())
        True
        >>> _ = Path("big.log").write_text("word " * 2_000_000); keeper.is_nearly_current(Job())
        False
        >>> keeper.close()
        """
        try:
            stale = self._compared(self._saved(job), ".", self._listing(".", job)).stale
        except _OBSTACLES:
            return False
        sizes = _sizes_to_index(stale)
        return len(sizes) <= FEW_FILES and sum(sizes) <= FEW_BYTES

    def close(self) -> None:
        """Stop all work and let go of the index."""
        self._is_closed = True
        for job in list(self._jobs):
            job.cancel()
        if self._builder:
            self._builder.stop()
        self._watcher.close()
        for store in (self._store, self._stand_in):
            if store:
                store.close()

    def _scope(self, path: str, job: Job) -> Scope:
        """List the files at a path, and bring the saved index or else its stand-in up to date with them."""
        listing = self._listing(path, job)
        saved = None
        try:
            saved = self._compared(self._saved(job), path, listing)
            scope = self._brought_up_to_date(saved, path, job)
        except _OBSTACLES as error:
            if is_damage(error):
                raise
            scope = saved if saved and not _suits_memory(saved) else self._from_memory(path, listing, job)
            if (obstacle := _obstacle(error)) != UNWRITABLE:
                scope = scope.with_notice(f"the index was not updated on disk: {obstacle}")
        self._remember(path, scope)
        return scope

    def _listing(self, path: str, job: Job) -> Listing:
        """List the files at a path. A watcher pays only when the whole folder is searched more than once."""
        if path == "." and (self._builder or path in self._latest):
            return self._watcher.listing(job)
        return select(self._library.workspace, path, job)

    def _brought_up_to_date(self, scope: Scope, path: str, job: Job) -> Scope:
        """Index what has changed, unless a long background build is at it, and take out what has gone."""
        builder, is_one_file = self._builder, scope.listing.is_one_file
        if builder and not builder.searchable.is_set() and not is_one_file:
            if not scope.stale:
                return scope
            is_done = builder.wait(job)
            scope = scope.updated(scope.listing)
            if scope.stale and builder.is_kept_waiting:
                raise IndexBusy
            if not is_done:
                return scope
        had_changes = bool(scope.stale)
        scope = scope.refreshed(self._library, job, leave_huge=len(scope.listing.files) > 1)
        if path == ".":
            is_clean = self._take_out_deleted(scope, job)
            wants_vectors = had_changes and _can_make_vectors()
            if builder and (scope.stale or wants_vectors or not is_clean):
                builder.run(has_keywords_to_do=False)
        return scope

    def _take_out_deleted(self, scope: Scope, job: Job) -> bool:
        """Spend a moment on removing deleted files from the cache, and tell whether that was enough.

        >>> _ = folder.index.search("launch"); Path("notes.md").unlink(); folder.index.search("launch").hits
        []
        """
        try:
            if scope.bury_the_rest(self._root, job):
                tidy(self._root, UPKEEP_SECONDS)
            return purge(scope.store, job, UPKEEP_SECONDS)
        except _OBSTACLES as error:  # The scope leaves those files out all the same.
            if is_damage(error):
                raise
            return True

    def _from_memory(self, path: str, listing: Listing, job: Job) -> Scope:
        """Index the files in memory, for this run alone.

        >>> saved = Store(labelled_home(workspace.root))
        >>> with saved.writing(Job()):  # As another docchat would, had it been suspended.
        ...     folder.index.search("launch").notices[-1]
        'the index was not updated on disk: another process is holding the saved index'
        >>> saved.close()
        """
        scope = self._compared(self._in_memory(), path, listing)
        return scope.refreshed(self._library, job, leave_huge=len(listing.files) > 1)

    def _compared(self, store: Store, path: str, listing: Listing) -> Scope:
        """Set a listing against a store, starting if possible from the last comparison."""
        latest = self._latest.get(path)
        if latest and latest.store is store:
            return latest.updated(listing)
        return Scope(store, listing)

    def _remember(self, path: str, scope: Scope) -> None:
        """Keep the whole folder's scope, the latest one, and a few of single files, which are small."""
        latest = {name: each for name, each in self._latest.items() if name == "." or each.listing.is_one_file}
        latest.pop(path, None)
        if len(latest) >= MOST_REMEMBERED:
            del latest[next(name for name in latest if name != ".")]
        self._latest = latest | {path: scope}

    def _saved(self, job: Job) -> Store:
        """Give the index on disk, which is opened again if the cache was cleared meanwhile."""
        with self._lock:
            if self._is_closed:
                raise Cancelled
            if not self._store or self._store.was_deleted():
                self._store = Store(labelled_home(self._root), PATIENCE, job)
            return self._store

    def _in_memory(self) -> Store:
        """Give the index that stands in for the saved one."""
        with self._lock:
            self._stand_in = self._stand_in or Store(None)
            return self._stand_in

    @contextmanager
    def _working(self, job: Job) -> Iterator[None]:
        """Note a job for the length of a block, so that closing can cancel it."""
        self._jobs.append(job)
        try:
            yield
        finally:
            self._jobs.remove(job)

    def _mending(self, work: Callable[[], Value]) -> Value:
        """Do some work; if the index turns out to be damaged, delete it and do the work again.

        >>> from docchat.search.store import FILE_NAME
        >>> file = labelled_home(workspace.root) / FILE_NAME; _ = file.write_text("damaged")
        >>> folder.index.search("launch").hits[0].path, file.read_bytes()[:6]
        ('notes.md', b'SQLite')
        """
        store = self._store
        try:
            return work()
        except sqlite3.DatabaseError as error:
            if self._is_closed:
                raise Cancelled from None
            if not is_damage(error):
                raise
        with self._lock:
            if store is None or self._store is store:  # Otherwise another thread has seen to it.
                if self._store:
                    self._store.close()
                self._store, self._latest = None, {}
                erase(home_of(self._root, "cache"))
        return work()


def _can_make_vectors() -> bool:
    """Tell whether search by meaning is on, and has a model.

    >>> _can_make_vectors()
    False
    """
    return are_wanted() and any(model.is_here for model in EMBEDDERS.values())


def _sizes_to_index(stale: list[Entry]) -> list[int]:
    """Give the sizes of the stale files that a search would wait for.

    >>> _sizes_to_index([workspace.file("sales.csv"), workspace.file("notes.md")._replace(size=HUGE_BYTES + 1)])
    [35]
    """
    return [entry.size for entry in stale if entry.size <= HUGE_BYTES]


def _suits_memory(saved: Scope) -> bool:
    """Tell whether to index a scope again in memory, rather than search the saved index as it stands."""
    if len(saved.listing.files) == 1:
        return bool(saved.stale)
    sizes = _sizes_to_index(saved.stale)
    return bool(sizes) and sum(sizes) <= MOST_STAND_IN_BYTES and saved.passages <= MOST_STAND_IN_PASSAGES


def _obstacle(error: Exception) -> str:
    """Say what kept the index from being written.

    >>> _obstacle(IndexBusy()), _obstacle(OSError(28, "No space left on device"))
    ('another process is holding the saved index', 'the disk or the cache is full')
    """
    if isinstance(error, IndexBusy):
        return BUSY
    if is_full(error):
        return FULL
    return UNWRITABLE
