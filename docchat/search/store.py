"""The index on disk: files, their passages and an FTS5 table, in one SQLite database."""

import contextlib
import json
import os
import sqlite3
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from docchat.documents import Document, Unreadable
from docchat.homes import make_private
from docchat.job import Job
from docchat.search.passages import Hit, passages
from docchat.search.words import spell_out
from docchat.workspace import Entry

FILE_NAME = "index-1.sqlite"
# A passage's id is its file's id followed by this many bits, so a file is a range of ids.
FILE_SHIFT = 24
_SCHEMA = """
    PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 8000000;
    CREATE TABLE IF NOT EXISTS files (
        id INTEGER PRIMARY KEY AUTOINCREMENT, path BLOB UNIQUE, version TEXT, refusal TEXT, gaps TEXT);
    CREATE TABLE IF NOT EXISTS passages (id INTEGER PRIMARY KEY, page INT, line INT, text TEXT, title TEXT);
    CREATE TABLE IF NOT EXISTS vectors (id INTEGER PRIMARY KEY, vector BLOB);
    CREATE VIRTUAL TABLE IF NOT EXISTS keywords USING fts5(title, body, content='', tokenize='porter unicode61');
"""


def is_busy(error: sqlite3.Error) -> bool:
    """Tell whether an error only means that another process is writing."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED)


class Store:
    """One connection to a folder's index."""

    def __init__(self, home: Path | None) -> None:
        """Open or create the index in a folder, or in memory."""
        self.file = home / FILE_NAME if home else None
        self._lock = threading.RLock()
        if self.file:
            make_private(self.file.parent)
            if not self.file.exists():
                self.file.touch(0o600)
        self._db = sqlite3.connect(self.file or ":memory:", 0.2, isolation_level=None, check_same_thread=False)
        while True:
            try:
                self._db.executescript(_SCHEMA)
                break
            except sqlite3.Error as error:
                if not is_busy(error):
                    raise
                time.sleep(0.02)

    def rows(self, sql: str, *values: object) -> list[Any]:
        """Run a statement and return all its rows."""
        with self._lock:
            return self._db.execute(sql, values).fetchall()

    @contextlib.contextmanager
    def writing(self, job: Job) -> Iterator[None]:
        """Hold a transaction, waiting for any other writer."""
        with self._lock:
            while not self._db.in_transaction:
                job.check()
                try:
                    self._db.execute("BEGIN IMMEDIATE")
                except sqlite3.Error as error:
                    if not is_busy(error):
                        raise
            with self._db:
                yield

    def put(self, entry: Entry, document: Document | Unreadable, job: Job) -> None:
        """Replace what is held for a file."""
        path = os.fsencode(entry.path)
        for (old,) in self.rows("SELECT id FROM files WHERE path = ?", path):
            self.drop(old)
        refusal, gaps = (document.reason, "") if isinstance(document, Unreadable) else ("", ", ".join(document.gaps))
        number = self._db.execute("INSERT INTO files VALUES (NULL, ?, ?, ?, ?)", (path, entry.version, refusal, gaps)).lastrowid or 0
        if isinstance(document, Document):
            name = os.path.splitext(path.decode(errors="replace"))[0]
            for key, (page, line, text, heading) in enumerate(passages(document), number << FILE_SHIFT):
                job.check()
                title = f"{name} {heading}"
                self._db.execute("INSERT INTO passages VALUES (?, ?, ?, ?, ?)", (key, page, line, text, title))
                self._db.execute("INSERT INTO keywords (rowid, title, body) VALUES (?, ?, ?)", (key, spell_out(title), spell_out(text)))

    def drop(self, number: int) -> None:
        """Forget a file."""
        span = (number << FILE_SHIFT, (number + 1 << FILE_SHIFT) - 1)
        self._db.executemany(
            "INSERT INTO keywords (keywords, rowid, title, body) VALUES ('delete', ?, ?, ?)",
            ((key, spell_out(title), spell_out(text)) for key, title, text in
             self._db.execute("SELECT id, title, text FROM passages WHERE id BETWEEN ? AND ?", span)))
        for table in ("passages", "vectors"):
            self._db.execute(f"DELETE FROM {table} WHERE id BETWEEN ? AND ?", span)
        self._db.execute("DELETE FROM files WHERE id = ?", (number,))

    def hits(self, keys: Iterable[int]) -> dict[int, tuple[Hit, str]]:
        """Fetch passages with their titles."""
        return {key: (Hit(os.fsdecode(path), page, line, line + text.count("\n"), text), title)
                for key, path, page, line, text, title in self.rows(
                    "SELECT p.id, f.path, page, line, text, title FROM json_each(?) j JOIN passages p ON p.id = j.value "
                    f"JOIN files f ON f.id = p.id >> {FILE_SHIFT}", json.dumps(list(keys)))}

    def close(self) -> None:
        """Close."""
        self._db.close()
