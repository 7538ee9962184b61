"""The index on disk: files, their passages, an FTS5 table and vectors, in one SQLite database."""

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
from docchat.search.passages import Hit, Passage
from docchat.utils.dirs import make_private
from docchat.utils.job import Job

# Rename the file when passages or words are made differently: FTS5 forgets a row only given the same words.
FILE_NAME = f"index-2.{EDITION}.sqlite"  # When the readers' text changes, so must its index.
# A passage's key is its file's number followed by this many bits, so a file is a range of keys.
FILE_SHIFT = 24
_SETTINGS = """PRAGMA page_size = 16384; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
    PRAGMA journal_size_limit = 8000000; PRAGMA temp_store = MEMORY;"""
_SCHEMA = """BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS files (number INTEGER PRIMARY KEY AUTOINCREMENT, path BLOB UNIQUE,
                                      version TEXT, refusal TEXT, gaps TEXT, passages INT);
    CREATE TABLE IF NOT EXISTS passages (key INTEGER PRIMARY KEY, page INT, line INT, labels TEXT, text TEXT);
    CREATE TABLE IF NOT EXISTS vectors (key INTEGER PRIMARY KEY, pieces BLOB);
    CREATE VIRTUAL TABLE IF NOT EXISTS keywords
        USING fts5(labels, body, content='', tokenize='porter unicode61 remove_diacritics 0');
    INSERT INTO keywords (keywords, rank) VALUES ('hashsize', 8000000), ('automerge', 8);
    PRAGMA user_version = 1; COMMIT;"""
Value = TypeVar("Value")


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


def when_free(statement: Callable[[], Value], job: Job | None = None) -> Value:
    """Run a statement as soon as no other process stands in its way; the job can end the wait.

    >>> one, two = (sqlite3.connect("a.sqlite", timeout=0) for _ in range(2))
    >>> _ = one.execute("BEGIN IMMEDIATE")
    >>> _ = when_free(lambda: two.execute("BEGIN IMMEDIATE"), Job(lambda *step: (print(*step), one.close())))
    waiting for the index 0 0
    """
    while True:
        try:
            return statement()
        except sqlite3.OperationalError as error:
            if getattr(error, "sqlite_errorcode", 0) & 0xFF != sqlite3.SQLITE_BUSY:
                raise
            if job:
                job.progress("waiting for the index")
            time.sleep(0.01)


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

    def __init__(self, home: Path | None) -> None:
        """Open or create the index in a cache folder, or in memory."""
        self.home = home
        self._lock = threading.RLock()
        if home and not (make_private(home) / FILE_NAME).exists():
            (home / FILE_NAME).touch(0o600)
        self._db = sqlite3.connect(
            home / FILE_NAME if home else ":memory:", timeout=0.2, isolation_level=None, check_same_thread=False
        )
        try:
            when_free(lambda: self._db.executescript(_SETTINGS))
            if self.rows("PRAGMA user_version") == [(0,)]:
                when_free(lambda: self._db.executescript(_SCHEMA))
        except sqlite3.Error:
            self._db.close()
            raise

    def rows(self, sql: str, *values: object) -> list[Any]:
        """Run a statement and return all its rows."""
        with self._lock:
            return when_free(lambda: self._db.execute(sql, values).fetchall())

    def files(self, columns: Sequence[str], condition: str, *values: object) -> list[list[Any]]:
        """Fetch whole columns of the files table, as JSON, which is far quicker than row by row."""
        arrays = ", ".join(f"CAST(json_group_array({column}) AS BLOB)" for column in columns)
        (found,) = self.rows(f"SELECT {arrays} FROM files WHERE {condition}", *values)
        return [json.loads(os.fsdecode(array)) for array in found]

    def insert(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        """Run a statement once for each row, inside `writing`."""
        self._db.executemany(sql, rows)

    @contextmanager
    def writing(self, job: Job) -> Iterator[None]:
        """Hold a transaction, which is undone if the work fails or is cancelled."""
        with self._lock:
            when_free(lambda: self._db.execute("BEGIN IMMEDIATE"), job)
            with self._db:
                yield

    def passages(self, keys: Iterable[int]) -> dict[int, Hit]:
        """Fetch those of some passages that exist."""
        found = self.rows(
            "SELECT passages.key, files.path, page, line, labels, text FROM json_each(?) "
            f"JOIN passages ON passages.key = value JOIN files ON number = value >> {FILE_SHIFT}",
            json.dumps(list(keys)),
        )
        return {key: Passage(*passage).as_hit(os.fsdecode(path)) for key, path, *passage in found}

    def close(self) -> None:
        """Let go of the database."""
        with self._lock:
            self._db.close()
