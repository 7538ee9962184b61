"""Writing to the keyword index: adding files in batches, and forgetting them."""

import os
import time
from collections.abc import Sequence
from itertools import islice

from docchat.documents import Document, Library, Unreadable
from docchat.errors import DocchatError
from docchat.search.language.words import spell_out
from docchat.search.passages import passages
from docchat.search.store import FILE_SHIFT, Store, keys_of
from docchat.utils.job import Job
from docchat.workspace import Entry

BATCH_BYTES = 8_000_000
BATCH_SECONDS = 0.5
ROWS_AT_ONCE = 500


def index_files(store: Store, library: Library, entries: Sequence[Entry], job: Job) -> None:
    """Read files and put them in the index; the write lock is never held while a reader works.

    >>> store = Store(None)
    >>> index_files(store, library, [workspace.file("notes.md")], Job(print))
    indexing 0 1
    indexing 1 1
    >>> store.rows("SELECT path, passages FROM files")
    [(b'notes.md', 1)]
    """
    batch: list[tuple[Entry, Document | Unreadable]] = []
    size, began = 0, time.monotonic()
    job.progress("indexing", 0, len(entries))
    quietly = Job(lambda text, *steps: job.check() if text == "reading files" else job.progress(text, *steps))
    quietly.cancelled = job.cancelled
    for done, read in enumerate(library.read_all(entries, quietly), 1):
        batch.append(read)
        size += read[0].size
        if size > BATCH_BYTES or time.monotonic() > began + BATCH_SECONDS or done == len(entries):
            with store.writing(job):
                Writer(store, job).write(batch)
            job.progress("indexing", done, len(entries))
            batch, size, began = [], 0, time.monotonic()


def forget(store: Store, number: int, job: Job) -> None:
    """Take a file out of the index, inside a transaction.

    >>> store = Store(None)
    >>> index_files(store, library, [workspace.file("notes.md")], Job())
    >>> forget(store, 1, Job()); store.rows("SELECT rowid FROM keywords('launch')")
    []
    """
    low, high = keys_of(number, number)
    while rows := store.rows(
        "SELECT key, labels, text FROM passages WHERE key BETWEEN ? AND ? ORDER BY key LIMIT ?", low, high, ROWS_AT_ONCE
    ):
        job.check()
        store.insert(
            "INSERT INTO keywords (keywords, rowid, labels, body) VALUES ('delete', ?, ?, ?)",
            [(key, spell_out(labels), spell_out(text)) for key, labels, text in rows],
        )
        store.rows("DELETE FROM passages WHERE key BETWEEN ? AND ?", low, rows[-1][0])
    store.rows("DELETE FROM vectors WHERE key BETWEEN ? AND ?", low, high)
    store.rows("DELETE FROM files WHERE number = ?", number)


class Writer:
    """Writes one batch of files inside a transaction. A file that is already there as it is now stays put.

    >>> store, entry = Store(None), workspace.file("notes.md")
    >>> for read in (library.read(entry), library.read(entry), Unreadable("It is locked.", "password")):
    ...     Writer(store, Job()).write([(entry, read)])
    ...     print(store.rows("SELECT number, refusal, passages FROM files"))
    [(1, '', 1)]
    [(1, '', 1)]
    [(2, 'password', 0)]
    """

    def __init__(self, store: Store, job: Job) -> None:
        """Go on from the highest number that any file has had."""
        self._store, self._job = store, job
        self._number: int = store.rows("SELECT coalesce(max(seq), 0) FROM sqlite_sequence")[0][0]
        self._waiting: list[tuple[int, int | None, int, str, str]] = []

    def write(self, batch: Sequence[tuple[Entry, Document | Unreadable]]) -> None:
        """Replace what the index holds for each file."""
        paths = [os.fsencode(entry.path) for entry, _ in batch]
        known = {}
        for start in range(0, len(paths), ROWS_AT_ONCE):
            some = paths[start : start + ROWS_AT_ONCE]
            known.update(
                {
                    row[0]: row[1:]
                    for row in self._store.rows(
                        "SELECT path, number, version, refusal, gaps FROM files "
                        f"WHERE path IN ({','.join('?' * len(some))})",
                        *some,
                    )
                }
            )
        files = []
        for path, (entry, read) in zip(paths, batch):
            refusal, gaps = (read.reason, "") if isinstance(read, Unreadable) else ("", ", ".join(read.gaps))
            if old := known.get(path):
                if old[1:] == (entry.version, refusal, gaps):
                    continue
                forget(self._store, old[0], self._job)
            self._number += 1
            try:
                count = self._add(read) if isinstance(read, Document) else 0
            except (DocchatError, OSError) as error:
                self._flush()
                forget(self._store, self._number, self._job)
                refusal, count = getattr(error, "reason", "read error"), 0
            files.append((self._number, path, entry.version, refusal, gaps, count))
        self._flush()
        self._store.insert("INSERT INTO files VALUES (?, ?, ?, ?, ?, ?)", files)

    def _add(self, document: Document) -> int:
        """Add a document's passages as they stream by, and count them."""
        count = 0
        for passage in islice(passages(document), 1 << FILE_SHIFT):
            self._waiting.append(((self._number << FILE_SHIFT) + count, *passage))
            count += 1
            if len(self._waiting) == ROWS_AT_ONCE:
                self._flush()
            if not count % 5_000:
                self._job.progress(f"indexing {document.path}, line {passage.line:,}")
        return count

    def _flush(self) -> None:
        """Insert the passages that are waiting."""
        self._job.check()
        rows, self._waiting = self._waiting, []
        self._store.insert("INSERT INTO passages VALUES (?, ?, ?, ?, ?)", rows)
        self._store.insert(
            "INSERT INTO keywords (rowid, labels, body) VALUES (?, ?, ?)",
            [(key, spell_out(labels), spell_out(text)) for key, _, _, labels, text in rows],
        )
