"""The part of the index that one search may use: the current versions of the files that it names."""

import copy
import json
import os
import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from docchat.documents import Library
from docchat.documents.workers import INTERRUPTED
from docchat.search.corpus import Corpus
from docchat.search.removal import bury
from docchat.search.store import FILE_SHIFT, Store, keys_of
from docchat.search.writer import HUGE_BYTES, index_files
from docchat.utils.job import Job
from docchat.workspace import Entry, Listing
from docchat.workspace.walk import some
from docchat.workspace.watcher import differences

MOST_RETRIED = 100
# With more changes than this, one pass over the index is quicker than looking each file up.
MOST_LOOKED_UP = 2_000
_COLUMNS = ["version", "number", "passages", "refusal", "gaps"]
Row = tuple[str, int, int, str, str]


class Scope:
    """A listing set against the index. `stale` files are new or changed, and `clause` leaves them out.

    >>> from docchat.workspace import select
    >>> scope = Scope(Store(None), select(workspace, "*.*"))
    >>> scope.notices()
    ['searched 0 of 3 files; not read: .env (secret)',
     'the index is still being built: 2 of 3 files not searched yet (notes.md, sales.csv)']
    >>> scope = scope.refreshed(library, Job())
    >>> scope.stale, scope.passages, scope.corpus.language, scope.corpus.query("the budget").terms["budget"].passages
    ([], 2, 'english', 1)
    """

    def __init__(self, store: Store, listing: Listing) -> None:
        """Compare each listed file with what the index holds."""
        self.store, self.listing = store, listing
        self.stale: list[Entry] = []
        self.troubled: list[tuple[Entry, str, str]] = []
        """The files of which all or part was not read, each with the refusal and the gaps."""
        self.passages = 0
        self._numbers: dict[str, int] = {}
        self._sizes: dict[str, int] = {}
        self._notice = ""
        self._was_retried = self._was_swept = False
        self._index_state = _state_of(store)
        files = listing.files
        if not files:
            return
        # The files are in path order, so all lie under what the first and the last have in common.
        prefix = os.fsencode(os.path.commonprefix([files[0].path, files[-1].path]))
        paths, *columns = store.files(
            ["CAST(path AS TEXT)", *_COLUMNS], "path BETWEEN ? AND ?", prefix, prefix + b"\xff\xff"
        )
        rows = dict(zip(paths, zip(*columns)))
        self._take(files, map(rows.get, [entry.path for entry in files]))

    def updated(self, listing: Listing) -> "Scope":
        """Give the scope of a later listing, looking up only the files that changed or were not in order.

        >>> from docchat.workspace import select
        >>> scope = indexed("*.*"); _ = Path("notes.md").write_text("Changed.")
        >>> [entry.path for entry in scope.updated(select(workspace, "*.*")).stale]
        ['notes.md']
        """
        index_state = _state_of(self.store)
        if listing == self.listing and index_state == self._index_state and not (self.stale or self._notice):
            return self
        dropped, added = differences(self.listing.files, listing.files)
        doubtful = {*self.stale, *(entry for entry, _, _ in self.troubled), *dropped, *added}
        if len(doubtful) > MOST_LOOKED_UP:
            later = Scope(self.store, listing)
        else:
            later = self._without(doubtful)
            later.listing, later._index_state = listing, index_state
            listed = sorted(doubtful - dropped)
            later._take(listed, map(self._row_of, listed))
            # Another process may have taken out a file that this one still sees.
            if index_state != self._index_state and not later._is_all_there():
                later = Scope(self.store, listing)
        later._was_retried = self._was_retried
        return later

    def with_notice(self, notice: str) -> "Scope":
        """Give the same scope, with one more thing to say."""
        noted = copy.copy(self)
        noted._notice = notice
        return noted

    @cached_property
    def clause(self) -> str:
        """The SQL condition on a passage's rowid that keeps it in scope."""
        span = "rowid BETWEEN {} AND {}".format(*keys_of(*self._span))
        others, _ = self._mismatch
        if not others:
            return span
        if len(others) < len(self._numbers):
            return f"{span} AND rowid >> {FILE_SHIFT} NOT IN ({','.join(map(str, others))})"
        return f"{span} AND rowid >> {FILE_SHIFT} IN ({','.join(map(str, self._numbers.values()))})"

    @property
    def corpus(self) -> Corpus:
        """Its passages, to be searched."""
        return Corpus(self.store, self.clause, self.passages, self.notices())

    def refreshed(self, library: Library, job: Job, retry_all: bool = False, leave_huge: bool = False) -> "Scope":
        """Index the stale files, and ask once more for troubled ones, which OCR or a second try may now read."""
        entries = list(self.stale)
        if retry_all or (len(self.troubled) <= MOST_RETRIED and not self._was_retried):
            entries += [entry for entry, _, _ in self.troubled]
        else:
            entries += [entry for entry, refusal, _ in self.troubled if refusal == INTERRUPTED]
        if not entries:
            return self
        index_files(self.store, library, sorted(entries), job, leave_huge)
        later = self.updated(self.listing)
        later._was_retried = True
        return later

    def bury_the_rest(self, root: Path, job: Job) -> bool:
        """Hide the files that have gone, given the whole folder's listing, and tell whether there were any.

        An ignored file may stay, since it was once searched by name.

        >>> from docchat.workspace import select
        >>> store = indexed().store; os.remove("notes.md")
        >>> Scope(store, select(workspace)).bury_the_rest(workspace.root, Job())
        True
        """
        files_in_index, _, _ = self._index_state
        if self._was_swept or files_in_index == len(self._numbers):
            return False
        listed = {entry.path for entry in self.stale}
        ignored = set(self.listing.ignored)
        ignored_folders = tuple(path for path in ignored if path.endswith("/"))
        (numbers,) = self.store.files(["number"], "true")
        others = json.dumps(list(set(numbers).difference(self._numbers.values())))
        condition = "number IN (SELECT value FROM json_each(?)) AND path IS NOT NULL"
        gone = []
        for number, path in zip(*self.store.files(["number", "CAST(path AS TEXT)"], condition, others)):
            is_ignored = path in ignored or path.startswith(ignored_folders)
            if not (path in listed or path in self._numbers or (is_ignored and os.path.exists(root / path))):
                gone.append(number)
        if gone:
            with self.store.writing(job):
                bury(self.store, gone)
        self._was_swept = True
        return bool(gone)

    def notices(self) -> list[str]:
        """Say briefly what a search here leaves out."""
        unread = self._unread()
        notices = self.listing.coverage(unread)
        if self.stale:
            listed = len(self.listing.files) + len(self.listing.skipped)
            searched = len(self._numbers) - len(unread)
            notices = [re.sub(r"^searched \S+", f"searched {searched:,}", notice) for notice in notices]
            names = some([entry.path for entry in self.stale])
            notices.append(
                f"the index is still being built: {len(self.stale):,} of {listed:,} files not searched yet ({names})"
            )
        if huge := [entry.path for entry in self.stale if entry.size > HUGE_BYTES]:
            notices.append(f"to search a very large file now, name it, or run chat --index: {some(huge)}")
        if self._notice:
            notices.append(self._notice)
        if gaps := [f"{entry.path} {gaps}" for entry, _, gaps in self.troubled if gaps]:
            notices.append(f"not searched: {some(gaps)}")
        return notices

    def report(self) -> list[str]:
        """Name every file that is not in the index, or not all of it, with the reason."""
        return [
            *(f"not read: {path} ({reason})" for path, reason in sorted(self._unread() + self.listing.skipped)),
            *(f"read in part: {entry.path} ({gaps})" for entry, _, gaps in self.troubled if gaps),
            *(f"ignored: {path}" for path in self.listing.ignored),
        ]

    def _unread(self) -> list[tuple[str, str]]:
        """Pair the path of each file that could not be read with the reason."""
        return [(entry.path, refusal) for entry, refusal, _ in self.troubled if refusal]

    def _take(self, entries: Iterable[Entry], rows: Iterable[Row | None]) -> None:
        """Sort files into the current and the stale, given what the index holds of each."""
        for entry, row in zip(entries, rows):
            if row is None or row[0] != entry.version:
                self.stale.append(entry)
                continue
            _, number, passages, refusal, gaps = row
            self._numbers[entry.path] = number
            self._sizes[entry.path] = passages
            self.passages += passages
            if refusal or gaps:
                self.troubled.append((entry, refusal, gaps))

    def _without(self, entries: Iterable[Entry]) -> "Scope":
        """Copy the scope less some files, among which are all the stale and troubled ones."""
        rest = Scope(self.store, Listing())
        rest._numbers, rest._sizes, rest.passages = self._numbers.copy(), self._sizes.copy(), self.passages
        for entry in entries:
            rest._numbers.pop(entry.path, None)
            rest.passages -= rest._sizes.pop(entry.path, 0)
        return rest

    def _row_of(self, entry: Entry) -> Row | None:
        """Look up what the index holds of one file."""
        rows = self.store.rows(f"SELECT {', '.join(_COLUMNS)} FROM files WHERE path = ?", os.fsencode(entry.path))
        return next(iter(rows), None)

    def _is_all_there(self) -> bool:
        """Tell whether the index still has every file that the scope counts on."""
        buried = {number for (number,) in self.store.rows("SELECT number FROM files WHERE path IS NULL")}
        _, lost = self._mismatch
        return not lost and buried.isdisjoint(self._numbers.values())

    @cached_property
    def _span(self) -> tuple[int, int]:
        """The lowest and the highest number of a file in scope."""
        return min(self._numbers.values(), default=0), max(self._numbers.values(), default=0)

    @cached_property
    def _mismatch(self) -> tuple[set[int], set[int]]:
        """The numbers within the span that the index has and the scope has not, and the other way round."""
        numbers = self._numbers.values()
        sql = "SELECT count(*), sum(number) FROM files WHERE number BETWEEN ? AND ?"
        if self.store.rows(sql, *self._span) == [(len(numbers), sum(numbers))]:  # The usual case, told quickly.
            return set(), set()
        (between,) = self.store.files(["number"], "number BETWEEN ? AND ?", *self._span)
        return set(between).difference(numbers), set(numbers).difference(between)


def _state_of(store: Store) -> tuple[int, int, int]:
    """Give figures that change whenever a file is added to the index, buried, or taken out."""
    sql = """SELECT (SELECT count(*) FROM files), (SELECT max(number) FROM files),
                    (SELECT count(*) FROM files WHERE path IS NULL)"""
    state: tuple[int, int, int] = store.rows(sql)[0]
    return state
