"""The index on disk: files, their passages, an FTS5 table and vectors, in one SQLite database."""

import errno
import json
import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from docchat.documents.cache import EDITION
from docchat.search.language.words import spell_out
from docchat.search.passages import Hit, Passage
from docchat.utils.deadline import Deadline
from docchat.utils.dirs import make_private
from docchat.utils.job import Job
from docchat.utils.limits import cache_cap, memory_budget

# Rename the file when passages or words are made differently: FTS5 forgets a row only given the same words.
FILE_NAME = f"index-5.{EDITION}.sqlite"  # When the readers' text changes, so must its index.
# A passage's key is its file's number followed by this many bits, so a file is a range of keys.
FILE_SHIFT = 24
ROWS_AT_ONCE = 500
PATIENCE = 2.0
"""How many seconds a question waits for another process to let go of the index."""
WAITING = "waiting for the index"
PAGE_BYTES = 16_384
# SQLite's own wait cannot be cancelled, so it is short, and `when_free` repeats it.
_BUSY_SECONDS = 0.2
_RETRY_SECONDS = 0.01
# With auto_vacuum and secure_delete, deleted text leaves the file rather than lying in its free space.
_SETTINGS = """PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
    PRAGMA journal_size_limit = 8000000; PRAGMA temp_store = MEMORY; PRAGMA secure_delete = FAST;"""
_FIRST_SETTINGS = f"PRAGMA page_size = {PAGE_BYTES}; PRAGMA auto_vacuum = FULL;"
_SCHEMA = """BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS files (number INTEGER PRIMARY KEY AUTOINCREMENT, path BLOB UNIQUE,
                                      version TEXT, refusal TEXT, gaps TEXT, passages INT);
    CREATE TABLE IF NOT EXISTS windows (number INT, position INT, checksum INT, next_line INT, passages_so_far INT,
                                        PRIMARY KEY (number, position)) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS passages (key INTEGER PRIMARY KEY, page INT, line INT, labels TEXT, text TEXT);
    CREATE TABLE IF NOT EXISTS vectors (key INTEGER PRIMARY KEY, pieces BLOB);
    CREATE TABLE IF NOT EXISTS asked (turn INTEGER PRIMARY KEY, number INT UNIQUE);
    CREATE VIRTUAL TABLE IF NOT EXISTS keywords
        USING fts5(labels, body, content='', tokenize='porter unicode61 remove_diacritics 0');
    INSERT INTO keywords (keywords, rank) VALUES ('hashsize', 8000000), ('automerge', 8);
    PRAGMA user_version = 1; COMMIT;"""
# The errors that come from the index's own content. Any other is the disk's or another process's doing.
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CONSTRAINT)
PassageRow = tuple[int, int | None, int, str, str]
"""A passage's key, page, line, labels and text."""
Value = TypeVar("Value")


class IndexBusy(Exception):
    """Another process held the index for longer than this one would wait. It may be suspended."""


def is_damage(error: Exception) -> bool:
    """Tell whether an error means that the index must be rebuilt.

    >>> is_damage(IndexBusy()), is_damage(sqlite3.DatabaseError("no such table"))
    (False, True)
    """
    return isinstance(error, sqlite3.DatabaseError) and _code_of(error) in _DAMAGE


def is_full(error: Exception) -> bool:
    """Tell whether an error means that there is no room. SQLite reports a full quota as a failure to write.

    >>> is_full(OSError(errno.ENOSPC, "No space left on device")), is_full(PermissionError())
    (True, False)
    """
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    return _code_of(error) in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)


def _code_of(error: Exception) -> int:
    """Give an SQLite error's main code, which is the low byte of its extended one."""
    return int(getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR)) & 0xFF


def keys_of(first: int, last: int) -> tuple[int, int]:
    """Give the lowest and highest key that passages of a run of files can have.

    >>> keys_of(1, 1)
    (16777216, 33554431)
    """
    return first << FILE_SHIFT, ((last + 1) << FILE_SHIFT) - 1


def erase(home: Path) -> None:
    """Delete a damaged index.

    >>> Store(Path("cache")).close(); erase(Path("cache")); os.listdir("cache")
    []
    """
    for ending in ("", "-wal", "-shm"):
        with suppress(OSError):
            os.unlink(home / (FILE_NAME + ending))


def when_free(statement: Callable[[], Value], seconds: float, job: Job | None = None) -> Value:
    """Run a statement as soon as no other process stands in its way, or raise IndexBusy after some seconds.

    >>> one, two = (sqlite3.connect("a.sqlite", timeout=0) for _ in range(2))
    >>> _ = one.execute("BEGIN IMMEDIATE")
    >>> _ = when_free(lambda: two.execute("BEGIN IMMEDIATE"), 9, Job(lambda *step: (print(*step), one.close())))
    waiting for the index 0 0
    """
    deadline = Deadline(seconds)
    while True:
        try:
            return statement()
        except sqlite3.OperationalError as error:
            if _code_of(error) != sqlite3.SQLITE_BUSY:
                raise
        if deadline.has_passed():
            raise IndexBusy("another process is holding it")
        if job:
            job.progress(WAITING)
        time.sleep(_RETRY_SECONDS)


class Store:
    r"""A connection to a folder's index, which threads and processes may share. Only its owner can read it.

    >>> store = Store(None)
    >>> with store.writing(Job()):
    ...     store.insert("INSERT INTO files (path) VALUES (?)", [(b"a.md",)])
    ...     store.insert("INSERT INTO passages VALUES (?, 2, 5, ?, 'Rent')", [(1 << FILE_SHIFT, "a\n\n\n")])
    >>> {key: str(hit.place) for key, hit in store.passages([1 << FILE_SHIFT, 7]).items()}
    {16777216: 'a.md p.2:5'}
    >>> store.files(["number", "CAST(path AS TEXT)"], "number < ?", 9)
    [[1], ['a.md']]
    """

    def __init__(self, home: Path | None, patience: float = PATIENCE, job: Job | None = None) -> None:
        """Open or create the index in a cache folder, or in memory. `patience` bounds each wait for another process."""
        self.home = home
        self._patience = patience
        self._was_refused = False
        self._lock = threading.RLock()
        self._identity = _prepared(home / FILE_NAME) if home else None
        place = home / FILE_NAME if home else ":memory:"
        self._db = sqlite3.connect(place, _BUSY_SECONDS, isolation_level=None, check_same_thread=False)
        try:
            when_free(self._set_up, patience, job)
        except BaseException:
            self._db.close()
            raise

    def was_deleted(self) -> bool:
        """Tell whether the file that this connection has open is no longer the folder's index."""
        try:
            return bool(self.home and os.stat(self.home / FILE_NAME).st_ino != self._identity)
        except OSError:
            return True

    def rows(self, sql: str, *values: object) -> list[Any]:
        """Run a statement and return all its rows."""
        with self._lock:
            return when_free(lambda: self._db.execute(sql, values).fetchall(), self._patience)

    def files(self, columns: Sequence[str], condition: str, *values: object) -> list[list[Any]]:
        """Fetch whole columns of the files table, as JSON, which is far quicker than row by row."""
        arrays = ", ".join(f"CAST(json_group_array({column}) AS BLOB)" for column in columns)
        (found,) = self.rows(f"SELECT {arrays} FROM files WHERE {condition}", *values)
        return [json.loads(os.fsdecode(array)) for array in found]

    def insert(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        """Run a statement once for each row, inside `writing`."""
        self._db.executemany(sql, rows)

    def add_passages(self, rows: Sequence[PassageRow]) -> None:
        """Add passages and their keywords, inside `writing`."""
        self.insert("INSERT INTO passages VALUES (?, ?, ?, ?, ?)", rows)
        self.add_keywords(rows)

    def add_keywords(self, rows: Sequence[PassageRow]) -> None:
        """Add the keywords of passages, inside `writing`."""
        self.insert("INSERT INTO keywords (rowid, labels, body) VALUES (?, ?, ?)", _keywords_of(rows))

    def remove_keywords(self, rows: Sequence[PassageRow]) -> None:
        """Remove the keywords of passages, inside `writing`."""
        sql = "INSERT INTO keywords (keywords, rowid, labels, body) VALUES ('delete', ?, ?, ?)"
        self.insert(sql, _keywords_of(rows))

    @contextmanager
    def writing(self, job: Job) -> Iterator[None]:
        """Hold a transaction, which is undone if the work fails or is cancelled."""
        with self._lock:
            # Having waited in vain once, the next questions do not wait as long for the same process.
            seconds = 0 if self._was_refused else self._patience
            self._was_refused = True
            when_free(lambda: self._db.execute("BEGIN IMMEDIATE"), seconds, job)
            self._was_refused = False
            with self._db:
                yield

    def passages(self, keys: Iterable[int]) -> dict[int, Hit]:
        """Fetch those of some passages that exist, and whose files are not buried."""
        found = self.rows(
            "SELECT passages.key, files.path, page, line, labels, text FROM json_each(?) "
            f"JOIN passages ON passages.key = value JOIN files ON number = value >> {FILE_SHIFT} "
            "WHERE files.path IS NOT NULL",
            json.dumps(list(keys)),
        )
        return {key: Passage(*passage).as_hit(os.fsdecode(path)) for key, path, *passage in found}

    def close(self) -> None:
        """Let go of the database."""
        with self._lock:
            self._db.close()

    def _set_up(self) -> None:
        """Choose the connection's settings, and make the tables of a new index."""
        is_new = self._db.execute("PRAGMA user_version").fetchall() == [(0,)]
        if is_new:
            self._db.executescript(_FIRST_SETTINGS)
        most_bytes = cache_cap() if self.home else memory_budget()
        self._db.executescript(f"{_SETTINGS} PRAGMA max_page_count = {most_bytes // PAGE_BYTES};")
        if is_new:
            self._db.executescript(_SCHEMA)


def _keywords_of(rows: Sequence[PassageRow]) -> list[tuple[int, str, str]]:
    """Give each passage's key with its labels and text as FTS5 is to split them.

    >>> _keywords_of([(7, None, 1, "cart", "addItem")])
    [(7, 'cart', 'addItem add Item')]
    """
    return [(key, spell_out(labels), spell_out(text)) for key, _, _, labels, text in rows]


def _prepared(file: Path) -> int:
    """Make an index's file, open to its owner alone, in place of any of an earlier edition. Give its inode."""
    if not file.exists():
        for earlier in make_private(file.parent).glob("index-*"):
            if not earlier.name.startswith(file.name):
                with suppress(OSError):
                    earlier.unlink()
        file.touch(0o600)
    return file.stat().st_ino
