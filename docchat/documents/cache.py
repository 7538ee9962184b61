"""Extracted text on disk, one file for each document.

Files are replaced atomically and carry checksums, so docchats share them without locks and damage is noticed.
"""

import hashlib
import json
import os
import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from docchat.documents.records import Record
from docchat.utils.dirs import home_of, make_private
from docchat.workspace import Entry

EDITION = 4
"""Raise this when a reader's output changes, so that earlier extractions are made again."""
Stored = tuple[Record, Callable[[int, int], bytes]]


class Cache:
    """The records of one folder's files. Where the disk refuses, nothing is kept and nothing fails.

    >>> cache, entry = Cache(workspace.root), workspace.file("notes.md")
    >>> cache.put(entry, *Record("pdf").holding(["one", "two"]))
    >>> record, fetch = cache.get(entry)
    >>> record.kind, fetch(3, 3), cache.get(entry._replace(size=1))
    ('pdf', b'two', None)
    >>> cache.put(entry, Record(reason="password"), b"")
    >>> [(path, record.reason) for path, record in cache.failures()]
    [('notes.md', 'password')]
    >>> Path("notes.md").unlink(); cache.prune(); cache.get(entry)
    """

    def __init__(self, root: Path) -> None:
        """Name the cache's folder, which is made at the first write."""
        self._root = root
        self.folder = home_of(root, "cache") / "text"

    def get(self, entry: Entry) -> Stored | None:
        """Return the record of this version of a file, and a way to fetch pieces of its body."""
        for file in self._files(entry):
            if (header := _header(file)) and header[:2] == (entry.path, entry.version):
                return header[2], partial(_fetch, file, header[3])
        return None

    def put(self, entry: Entry, record: Record, body: bytes) -> None:
        """Keep a record in place of any earlier one of that file."""
        file, other = self._files(entry)[:: -1 if record.reason else 1]
        header = json.dumps([EDITION, entry.path, entry.version, record]).encode() + b"\n"
        draft = f"{file}.{os.getpid()}-{threading.get_ident()}"
        with suppress(OSError):
            make_private(self.folder)
            try:
                with open(draft, "wb", opener=partial(os.open, mode=0o600)) as out:
                    out.writelines([b"%08x" % zlib.crc32(header), header, body])
                os.replace(draft, file)
            finally:
                Path(draft).unlink(missing_ok=True)
            os.unlink(other)

    def failures(self) -> Iterator[tuple[str, Record]]:
        """Yield the path and record of each file that failed and has not changed since."""
        with suppress(OSError):
            for file in self.folder.glob("*.failed"):
                if (header := _header(file)) and is_current(self._root / header[0], header[1]):
                    yield header[0], header[2]

    def prune(self) -> None:
        """Delete the text of files that have changed or gone."""
        with suppress(OSError):
            for file in (*self.folder.glob("*.text"), *self.folder.glob("*.failed")):
                if not ((header := _header(file)) and is_current(self._root / header[0], header[1])):
                    file.unlink(missing_ok=True)

    def _files(self, entry: Entry) -> tuple[str, str]:
        """Name the files for a success and a failure, kept apart so that failures are quick to list."""
        stem = os.path.join(self.folder, hashlib.sha256(os.fsencode(entry.path)).hexdigest()[:32])
        return f"{stem}.text", f"{stem}.failed"


def is_current(file: str | Path, version: str) -> bool:
    """Tell whether a file is still at a version.

    >>> is_current("notes.md", workspace.file("notes.md").version), is_current("gone.md", "1-2-3")
    (True, False)
    """
    try:
        status = os.stat(file)
    except OSError:
        return False
    return Entry("", "", status.st_size, status.st_mtime_ns, status.st_ctime_ns).version == version


def _header(file: str | Path) -> tuple[str, str, Record, int] | None:
    """Read a cache file's path, version, record and the offset of its body, if they are sound.

    >>> print(_header("notes.md"), _header("gone"))
    None None
    """
    try:
        with open(file, "rb") as stored:
            line = stored.readline()
    except OSError:
        return None
    if line[:8] != b"%08x" % zlib.crc32(line[8:]) or not line.startswith(b"[%d," % EDITION, 8):
        return None
    _, path, version, fields = json.loads(line[8:])
    return path, version, Record(*fields), len(line)


def _fetch(file: str, body: int, start: int, size: int) -> bytes:
    """Read a piece of a cache file's body, or nothing if the file has gone.

    >>> _fetch("notes.md", 2, 1, 4), _fetch("gone", 0, 0, 4)
    (b'otes', b'')
    """
    with suppress(OSError), open(file, "rb") as stored:
        stored.seek(body + start)
        return stored.read(size)
    return b""
