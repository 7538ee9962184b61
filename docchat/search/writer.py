"""Writing to the keyword index: which files come first, and how they are batched."""

import os
import time
from collections.abc import Iterable, Sequence
from itertools import islice

from docchat.documents import Library, Unreadable
from docchat.documents.library import Outcome
from docchat.documents.textfile import StreamedText
from docchat.errors import DocchatError
from docchat.search.long_text import LONG_BYTES, LongText, bytes_left, is_long_text
from docchat.search.passages import Passage, passages
from docchat.search.removal import forget
from docchat.search.store import FILE_SHIFT, ROWS_AT_ONCE, PassageRow, Store
from docchat.utils.job import Job
from docchat.workspace import Entry

BATCH_BYTES = 4_000_000
BATCH_SECONDS = 0.5
HUGE_BYTES = 50_000_000
"""A text file with more than this still to be indexed would hold up a question about another."""


def index_files(store: Store, library: Library, entries: Sequence[Entry], job: Job, leave_huge: bool = False) -> None:
    """Read files and put them in the index, the quick ones first, so that a slow one holds up no other.

    The write lock is never held while a reader works.

    >>> store = Store(None)
    >>> index_files(store, library, [workspace.file("notes.md")], Job(print))
    indexing 0 1
    indexing 1 1
    >>> store.rows("SELECT path, passages FROM files")
    [(b'notes.md', 1)]
    """
    batch = FileBatch(store, job, len(entries))
    to_extract: list[Entry] = []
    long_texts: list[StreamedText] = []
    for entry in entries:
        outcome = library.without_a_reader(entry)
        if outcome is None:
            to_extract.append(entry)
        elif is_long_text(outcome):
            long_texts.append(outcome)
        else:
            batch.add(entry, outcome)
    batch.write()

    to_extract.sort(key=lambda entry: entry.size >= LONG_BYTES)
    for entry, outcome in library.read_all(to_extract, _without_counting(job)):
        batch.add(entry, outcome)
        batch.write()

    for document in sorted(long_texts, key=lambda document: document.entry.size):
        if leave_huge and bytes_left(store, document.entry) > HUGE_BYTES:
            continue
        try:
            LongText(store, document, job).index(restart=not leave_huge or document.entry.size <= HUGE_BYTES)
            batch.count(1)
        except Unreadable as error:
            batch.add(document.entry, error)
            batch.write()


def _without_counting(job: Job) -> Job:
    """Make a job that passes on all but the library's own count of files, which would fight with the index's."""

    def report(text: str, done: int, total: int) -> None:
        """Pass a step on."""
        if text != "reading files":
            job.progress(text, done, total)

    quiet = Job(report)
    quiet.cancelled = job.cancelled
    return quiet


class FileBatch:
    """Gathers files, and writes them in one transaction. A file that is already there as it is now stays put.

    >>> store, entry = Store(None), workspace.file("notes.md")
    >>> batch = FileBatch(store, Job(), total=3)
    >>> for outcome in (library.read(entry), library.read(entry), Unreadable("It is locked.", "password")):
    ...     batch.add(entry, outcome); batch.write()
    ...     print(store.rows("SELECT number, refusal, passages FROM files"))
    [(1, '', 1)]
    [(1, '', 1)]
    [(2, 'password', 0)]
    """

    def __init__(self, store: Store, job: Job, total: int) -> None:
        """Start with no file, of a `total` that progress counts towards."""
        self._store, self._job, self._total = store, job, total
        self._files: dict[bytes, tuple[Entry, Outcome]] = {}
        self._size = self._done = 0
        self._began = time.monotonic()
        self.count(0)

    def add(self, entry: Entry, outcome: Outcome) -> None:
        """Take a file, and write the batch if it is full."""
        self._job.check()
        self._files[os.fsencode(entry.path)] = entry, outcome
        self._size += entry.size
        if self._size > BATCH_BYTES or time.monotonic() > self._began + BATCH_SECONDS:
            self.write()

    def count(self, files: int) -> None:
        """Report that some more files are done."""
        self._done += files
        self._job.progress("indexing", self._done, self._total)

    def write(self) -> None:
        """Replace what the index holds for each file."""
        files, self._files, self._size = self._files, {}, 0
        if not files:
            return
        # Passages are cut before the transaction, which keeps others waiting; and with no change there is none.
        cut = {path: _cut(*files[path]) for path in self._changed(files)}
        if cut:
            with self._store.writing(self._job):
                changed = self._changed({path: files[path] for path in cut})
                for old_number in filter(None, changed.values()):
                    forget(self._store, old_number)
                self._insert((path, *cut[path]) for path in changed)
        self.count(len(files))
        self._began = time.monotonic()

    def _changed(self, files: dict[bytes, tuple[Entry, Outcome]]) -> dict[bytes, int | None]:
        """Pick the files that the index does not hold as they are, each with the number of what it does hold."""
        changed: dict[bytes, int | None] = dict.fromkeys(files)
        paths = list(files)
        for start in range(0, len(paths), ROWS_AT_ONCE):
            some = paths[start : start + ROWS_AT_ONCE]
            sql = f"SELECT path, number, version, refusal, gaps FROM files WHERE path IN ({','.join('?' * len(some))})"
            for path, number, *state in self._store.rows(sql, *some):
                if tuple(state) == _state(*files[path]):
                    del changed[path]
                else:
                    changed[path] = number
        return changed

    def _insert(self, files: Iterable[tuple[bytes, tuple[str, str, str], list[Passage]]]) -> None:
        """Add files and their passages, going on from the highest number that any file has had."""
        [(highest,)] = self._store.rows("SELECT coalesce(max(seq), 0) FROM sqlite_sequence")
        file_rows = []
        passage_rows: list[PassageRow] = []
        for number, (path, state, found) in enumerate(files, highest + 1):
            file_rows.append((number, path, *state, len(found)))
            passage_rows += [(key, *passage) for key, passage in enumerate(found, number << FILE_SHIFT)]
        self._store.insert("INSERT INTO files VALUES (?, ?, ?, ?, ?, ?)", file_rows)
        self._store.add_passages(passage_rows)


def _state(entry: Entry, outcome: Outcome) -> tuple[str, str, str]:
    """Give what the index notes of a file: its version, why it was not read, and which parts of it were not."""
    if isinstance(outcome, Unreadable):
        return entry.version, outcome.reason, ""
    return entry.version, "", ", ".join(outcome.gaps)


def _cut(entry: Entry, outcome: Outcome) -> tuple[tuple[str, str, str], list[Passage]]:
    """Give a file's state and its passages. One that fails on the way is noted as unread."""
    if isinstance(outcome, Unreadable):
        return _state(entry, outcome), []
    try:
        return _state(entry, outcome), list(islice(passages(outcome), 1 << FILE_SHIFT))
    except (DocchatError, OSError) as error:
        return (entry.version, getattr(error, "reason", "read error"), ""), []
