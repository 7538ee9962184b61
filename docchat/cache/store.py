"""DiskStore: the one way to keep something made from a document, such as its text or its typed tables.

Each item is a file: a checksum, a header line of JSON, and a body. Files are replaced whole, so docchats share them
without locks.
"""

import hashlib
import json
import os
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from docchat.utils.atomic import replacing, write_atomically
from docchat.utils.dirs import home_of
from docchat.workspace import Entry

LABEL = "folder"
"""The file that says whose cache a cache folder is. Its time is when the cache was last used."""
SUFFIX = ".item"
_CHECKSUM_DIGITS = 8
_NAME_DIGITS = 32


class Item(NamedTuple):
    """A stored item: the version of the document that it was made from, its `facts`, and where its body starts.

    >>> store = DiskStore(workspace.root, "text", edition=1)
    >>> store.put(entry := workspace.file("notes.md"), {"pages": 2}, lambda file: file.write(b"onetwo"))
    >>> item = store.get(entry)
    >>> item.path, item.facts, item.fetch(3, 3)
    ('notes.md', {'pages': 2}, b'two')
    """

    file: Path
    body_start: int
    edition: int
    path: str
    real: str
    version: str
    facts: Any

    def fetch(self, start: int, size: int) -> bytes:
        """Read a piece of the body, or nothing if the item has gone. The body's soundness is its owner's to check."""
        with suppress(OSError), open(self.file, "rb") as stored:
            stored.seek(self.body_start + start)
            return stored.read(size)
        return b""


class DiskStore:
    """One kind of item, for the documents of one folder. Where the disk refuses, nothing is kept and nothing fails.

    Raise the `edition` whenever the same document would give another item. A `key` tells one document's items apart.

    >>> store, entry = DiskStore(workspace.root, "each", edition=1), workspace.file("notes.md")
    >>> store.put(entry, "Maria", key="Who?")
    >>> store.get(entry, "Who?").facts, store.get(entry, "When?"), [item.path for item in store.current()]
    ('Maria', None, ['notes.md'])
    >>> _ = Path("notes.md").write_text("Changed."); print(store.get(workspace.file("notes.md"), "Who?"))
    None
    """

    def __init__(self, root: Path, kind: str, edition: int) -> None:
        """Name the store's folder, which is made at the first write."""
        self._root, self._edition = root, edition
        self.folder = home_of(root, "cache") / kind

    def get(self, entry: Entry, key: str = "") -> Item | None:
        """Give the item that was made from this version of a document."""
        item = read_item(self._file(entry, key))
        if item and (item.edition, item.path, item.version) == (self._edition, entry.path, entry.version):
            return item
        return None

    def put(
        self, entry: Entry, facts: object, write_body: Callable[[BinaryIO], object] | None = None, key: str = ""
    ) -> None:
        """Keep an item in place of any earlier one. Its `facts` are anything that JSON can hold."""
        header = json.dumps([self._edition, entry.path, entry.real, entry.version, facts]).encode() + b"\n"
        with suppress(OSError):
            labelled_home(self._root)
            with replacing(self._file(entry, key), private=True, durable=False) as file:
                file.write(_checksum(header) + header)
                if write_body:
                    write_body(file)

    def discard(self, entry: Entry, key: str = "") -> None:
        """Delete a document's item, if there is one."""
        with suppress(OSError):
            self._file(entry, key).unlink()

    def current(self) -> Iterator[Item]:
        """Yield each item whose document has not changed since."""
        with suppress(OSError):
            for file in self.folder.glob(f"*{SUFFIX}"):
                item = read_item(file)
                if item and item.edition == self._edition and is_current(item.real, item.version):
                    yield item

    def _file(self, entry: Entry, key: str) -> Path:
        """Name an item's file."""
        name = hashlib.sha256(json.dumps([entry.path, key]).encode()).hexdigest()[:_NAME_DIGITS]
        return self.folder / (name + SUFFIX)


def labelled_home(root: Path) -> Path:
    """Make a folder's cache folder, with the label by which upkeep can tell when that folder has gone.

    >>> (labelled_home(workspace.root) / LABEL).read_text() == str(workspace.root)
    True
    """
    home = home_of(root, "cache")
    if not (home / LABEL).exists():
        write_atomically(home / LABEL, os.fsencode(root), private=True)
    return home


def read_item(file: Path) -> Item | None:
    """Read an item's header, if it is sound.

    >>> print(read_item(Path("notes.md")), read_item(Path("gone")))
    None None
    """
    try:
        with open(file, "rb") as stored:
            line = stored.readline()
    except OSError:
        return None
    header = line[_CHECKSUM_DIGITS:]
    if not header or line[:_CHECKSUM_DIGITS] != _checksum(header):
        return None
    return Item(file, len(line), *json.loads(header))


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


def _checksum(header: bytes) -> bytes:
    """Write a header's CRC in hexadecimal."""
    return b"%0*x" % (_CHECKSUM_DIGITS, zlib.crc32(header))
