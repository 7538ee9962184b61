"""The part of the index that one search may use: the current versions of the files that it names."""

import os
import re
from collections import Counter
from functools import cached_property

from docchat.documents import Library
from docchat.search.language.stop_words import language_of
from docchat.search.language.words import words
from docchat.search.query import Query
from docchat.search.store import FILE_SHIFT, Store, keys_of
from docchat.search.writer import forget, index_files
from docchat.utils.job import Job
from docchat.workspace import Entry, Listing
from docchat.workspace.walk import some

SAMPLED_FILES = 8
MOST_RETRIED = 100


class Scope:
    """A listing set against the index. `stale` files are new or changed, and `clause` leaves them out.

    >>> from docchat.workspace import select
    >>> scope = Scope(Store(None), select(workspace, "*.*"))
    >>> scope.notices()
    ['searched 0 of 3 files; not read: .env (secret)',
     'the index is still being built: 2 of 3 files not searched yet (notes.md, sales.csv)']
    >>> scope = scope.refreshed(library, Job())
    >>> scope.stale, scope.passages, scope.language, scope.query("the budget").terms["budget"].passages
    ([], 2, 'english', 1)
    """

    def __init__(self, store: Store, listing: Listing) -> None:
        """Compare each listed file with what the index holds."""
        self.store, self.listing = store, listing
        files = listing.files
        prefix = os.fsencode(os.path.commonprefix([files[0].path, files[-1].path]) if files else "")
        paths, versions, numbers, passages, refusals, gaps = store.files(
            ["CAST(path AS TEXT)", "version", "number", "passages", "refusal", "gaps"],
            "path BETWEEN ? AND ?",
            prefix,
            prefix + b"\xff\xff",
        )
        rows = dict(zip(paths, range(len(paths))))
        self.stale: list[Entry] = []
        self.troubled: list[tuple[Entry, str, str]] = []
        self.passages = 0
        self._numbers: list[int] = []
        for entry in files:
            row = rows.get(entry.path)
            if row is None or versions[row] != entry.version:
                self.stale.append(entry)
                continue
            self._numbers.append(numbers[row])
            self.passages += passages[row]
            if refusals[row] or gaps[row]:
                self.troubled.append((entry, refusals[row], gaps[row]))

    @cached_property
    def clause(self) -> str:
        """The SQL condition on a passage's rowid that keeps it in scope."""
        first, last = min(self._numbers, default=0), max(self._numbers, default=0)
        span = "rowid BETWEEN {} AND {}".format(*keys_of(first, last))
        (between,) = self.store.files(["number"], "number BETWEEN ? AND ?", first, last)
        others = set(between).difference(self._numbers)
        if not others:
            return span
        test, numbers = ("NOT IN", others) if len(others) < len(self._numbers) else ("IN", set(self._numbers))
        return f"{span} AND rowid >> {FILE_SHIFT} {test} ({','.join(map(str, numbers))})"

    @cached_property
    def language(self) -> str:
        """The language that most of the files are in, judged from a few."""
        sampled = self._numbers[:: len(self._numbers) // SAMPLED_FILES + 1]
        found = self.store.passages((number << FILE_SHIFT) + step for number in sampled for step in (0, 2))
        votes = Counter(language_of(words(hit.text[:800])) for hit in found.values())
        return max(votes, key=lambda language: (votes[language], language == "english"), default="english")

    def query(self, text: str) -> Query:
        """Weigh a query's words by how rare they are here."""
        sql = f"SELECT count(*) FROM keywords(?) WHERE {self.clause}"
        return Query(text, lambda match: self.store.rows(sql, match)[0][0], self.passages, self.language)

    def refreshed(self, library: Library, job: Job, retry_all: bool = False) -> "Scope":
        """Index the stale files, and ask again for troubled ones, which OCR or a second try may now read."""
        retried = self.troubled if retry_all or len(self.troubled) <= MOST_RETRIED else []
        if not (entries := sorted(self.stale + [entry for entry, _, _ in retried])):
            return self
        index_files(self.store, library, entries, job)
        return Scope(self.store, self.listing)

    def forget_the_rest(self, job: Job) -> None:
        """Take deleted files out of the index, given the whole folder's listing; ignored files may stay.

        >>> from docchat.workspace import select
        >>> store = Scope(Store(None), select(workspace)).refreshed(library, Job()).store
        >>> os.remove("notes.md"); Scope(store, select(workspace)).forget_the_rest(Job())
        >>> store.rows("SELECT count(*) FROM files")
        [(4,)]
        """
        if self.store.rows("SELECT count(*) FROM files") == [(len(self._numbers),)]:
            return
        kept = {entry.path for entry in self.listing.files}.union(self.listing.ignored)
        folders = tuple(path for path in self.listing.ignored if path.endswith("/"))
        gone = [
            number
            for number, stored in self.store.rows("SELECT number, path FROM files ORDER BY number")
            if (path := os.fsdecode(stored)) not in kept and not path.startswith(folders)
        ]
        if gone:
            with self.store.writing(job):
                for number in gone:
                    forget(self.store, number, job)

    def notices(self) -> list[str]:
        """Say briefly what a search here leaves out."""
        unread = [(entry.path, refusal) for entry, refusal, _ in self.troubled if refusal]
        notices = self.listing.coverage(unread)
        if self.stale:
            listed = len(self.listing.files) + len(self.listing.skipped)
            searched = len(self._numbers) - len(unread)
            notices = [re.sub(r"^searched \S+", f"searched {searched:,}", notice) for notice in notices]
            names = some([entry.path for entry in self.stale])
            notices.append(
                f"the index is still being built: {len(self.stale):,} of {listed:,} files not searched yet ({names})"
            )
        if gaps := [f"{entry.path} {gaps}" for entry, _, gaps in self.troubled if gaps]:
            notices.append(f"not searched: {some(gaps)}")
        return notices

    def report(self) -> list[str]:
        """Name every file that is not in the index, or not all of it, with the reason."""
        unread = [(entry.path, refusal) for entry, refusal, _ in self.troubled if refusal]
        return [
            *(f"not read: {path} ({reason})" for path, reason in sorted(unread + self.listing.skipped)),
            *(f"read in part: {entry.path} ({gaps})" for entry, _, gaps in self.troubled if gaps),
            *(f"ignored: {path}" for path in self.listing.ignored),
        ]
