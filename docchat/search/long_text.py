"""Indexing a long text file window by window, so that it never holds the index for long.

The index keeps each window's checksum. So a build that was interrupted goes on where it stopped, two processes share
the work, and a log that has grown costs only a reading of its old part.
"""

import os
import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple, TypeGuard

from docchat.documents import Window
from docchat.documents.document import BLOCK_SIZE
from docchat.documents.textfile import StreamedText
from docchat.search.passages import LARGEST_HTML, Layout, Passage
from docchat.search.removal import FEW_PASSAGES, bury, remove_passages
from docchat.search.store import FILE_SHIFT, Store, keys_of
from docchat.utils.job import Job
from docchat.workspace import Entry

LONG_BYTES = 1_000_000
WINDOWS_AT_ONCE = 6
WINDOWS_BETWEEN_REPORTS = 64


def is_long_text(document: object) -> TypeGuard[StreamedText]:
    """Tell whether a document is indexed window by window.

    >>> is_long_text(library.open("notes.md"))
    False
    """
    if not isinstance(document, StreamedText):
        return False
    if document.kind == "html":  # A smaller page is read whole, to leave out its markup.
        return document.entry.size >= LARGEST_HTML
    return document.entry.size >= LONG_BYTES


def bytes_left(store: Store, entry: Entry) -> int:
    """Estimate how much of a file is still to be indexed, supposing that it has only grown.

    >>> bytes_left(Store(None), workspace.file("sales.csv"))
    35
    """
    sql = "SELECT count(*) FROM files JOIN windows USING (number) WHERE path = ?"
    [(windows,)] = store.rows(sql, os.fsencode(entry.path))
    return int(max(0, entry.size - windows * BLOCK_SIZE))


class Cut(NamedTuple):
    """A window that the index lacks, cut into passages."""

    position: int
    checksum: int
    next_line: int
    passages: list[Passage]


class Overtaken(Exception):
    """The file's rows are not as this process left them, because another has indexed a later version."""


class Rewritten(Exception):
    """Too much of what the index holds of the file is out of date to be removed in one transaction."""


class LongText:
    r"""Brings one long text file's passages up to date.

    >>> store, _ = Store(None), Path("app.log").write_text("All is well.\n" * 100_000)
    >>> LongText(store, library.open("app.log"), Job()).index()
    >>> with open("app.log", "a") as log:
    ...     _ = log.write("The disk failed.")
    >>> LongText(store, library.open("app.log"), Job()).index()
    >>> store.rows("SELECT number, line FROM files, passages WHERE text LIKE '%failed%'")
    [(1, 100001)]
    """

    def __init__(self, store: Store, document: StreamedText, job: Job) -> None:
        """Prepare; nothing is read yet."""
        self._store, self._document, self._job = store, document, job
        self._path = os.fsencode(document.path)
        self._number = 0
        self._windows = 0

    def index(self, restart: bool = True) -> None:
        """Index the windows that are new or changed. A file rewritten early on starts anew, now if `restart` says.

        >>> store = Store(None)
        >>> for first_line in ("Monday", "Tuesday"):
        ...     _ = Path("app.log").write_text(first_line + "\\nAll is well." * 100_000)
        ...     LongText(store, library.open("app.log"), Job()).index()
        >>> store.rows("SELECT substr(text, 1, 7) FROM passages WHERE line = 1")
        [('Tuesday',)]
        """
        with suppress(Overtaken):
            try:
                self._catch_up()
            except Rewritten:
                with self._store.writing(self._job):
                    bury(self._store, [self._number])
                if restart:
                    with suppress(Rewritten):
                        self._catch_up()

    def _catch_up(self) -> None:
        """Go through the file once, with a transaction for every few windows that the index lacks."""
        self._number = self._own_number()
        waiting: list[Cut] = []
        for cut in self._lacking():
            waiting.append(cut)
            if len(waiting) == WINDOWS_AT_ONCE:
                self._write(waiting, is_last=False)
                waiting = []
        self._write(waiting, is_last=True)

    def _own_number(self) -> int:
        """Find the file's row, or make one that no search takes for up to date."""
        with self._store.writing(self._job):
            if found := self._store.rows("SELECT number FROM files WHERE path = ?", self._path):
                return int(found[0][0])
            self._store.rows("INSERT INTO files VALUES (NULL, ?, '', '', '', 0)", self._path)
            return int(self._store.rows("SELECT last_insert_rowid()")[0][0])

    def _lacking(self) -> Iterator[Cut]:
        """Yield the windows from the first that the index does not hold as it is now. The others are not decoded."""
        document = self._document
        layout = Layout(document)
        line, is_following = 1, True
        for position, chunk in enumerate(document.chunks()):
            self._windows = position + 1
            self._report(position, line)
            checksum = zlib.crc32(chunk)
            if is_following and (next_line := self._line_after(position, checksum)):
                if position == 0 and document.structure.tables:  # The layout learns a table's header here.
                    list(layout.passages(Window(None, line, document.text_of(chunk))))
                line = next_line
                continue
            is_following = False
            window = Window(None, line, document.text_of(chunk))
            line += window.text.count("\n") + 1
            yield Cut(position, checksum, line, list(layout.passages(window)))

    def _report(self, position: int, line: int) -> None:
        """Say now and then how far the file has been read."""
        self._job.check()
        if position and not position % WINDOWS_BETWEEN_REPORTS:
            self._job.progress(f"indexing {self._document.path}, line {line:,}")

    def _line_after(self, position: int, checksum: int) -> int | None:
        """Give the number of the line after a window, if the index has that very window."""
        sql = "SELECT next_line FROM windows WHERE number = ? AND position = ? AND checksum = ?"
        return next((line for (line,) in self._store.rows(sql, self._number, position, checksum)), None)

    def _write(self, cuts: list[Cut], is_last: bool) -> None:
        """Add some windows, less any that another process has added meanwhile, and at the end mark the file done."""
        with self._store.writing(self._job):
            for cut in cuts:
                if not self._line_after(cut.position, cut.checksum):
                    self._add(cut, self._truncate(cut.position))
            if is_last:
                self._truncate(self._windows)
                sql = "UPDATE files SET version = ?, refusal = '' WHERE number = ?"
                self._store.rows(sql, self._document.entry.version, self._number)

    def _truncate(self, position: int) -> int:
        """Remove the windows from a position on, and give the number of passages before it."""
        found = self._store.rows("SELECT passages FROM files WHERE number = ? AND path = ?", self._number, self._path)
        sql = "SELECT passages_so_far FROM windows WHERE number = ? AND position = ?"
        before = self._store.rows(sql, self._number, position - 1) if position else [(0,)]
        if not (found and before):
            raise Overtaken
        kept: int = before[0][0]
        if found[0][0] - kept > FEW_PASSAGES:
            raise Rewritten
        low, high = keys_of(self._number, self._number)
        remove_passages(self._store, low + kept, high)
        self._store.rows("DELETE FROM windows WHERE number = ? AND position >= ?", self._number, position)
        self._store.rows("UPDATE files SET version = '', passages = ? WHERE number = ?", kept, self._number)
        return kept

    def _add(self, cut: Cut, before: int) -> None:
        """Add a window's passages after so many others."""
        first_key = (self._number << FILE_SHIFT) + before
        self._store.add_passages([(key, *passage) for key, passage in enumerate(cut.passages, first_key)])
        so_far = before + len(cut.passages)
        window = (self._number, cut.position, cut.checksum, cut.next_line, so_far)
        self._store.rows("INSERT INTO windows VALUES (?, ?, ?, ?, ?)", *window)
        self._store.rows("UPDATE files SET passages = ? WHERE number = ?", so_far, self._number)
