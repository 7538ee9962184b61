"""Extracted text on disk, one item for each document."""

from collections.abc import Callable, Iterator
from pathlib import Path

from docchat.cache.store import DiskStore
from docchat.documents.records import Record
from docchat.workspace import Entry

EDITION = 9
"""Raise this when a reader's output changes, so that earlier extractions are made again."""
Stored = tuple[Record, Callable[[int, int], bytes]]
"""A record, and a way to fetch a piece of its body by offset and size."""


class TextCache:
    """The records of one folder's files. Failures are kept apart from texts, so that they are quick to list.

    >>> cache, entry = TextCache(workspace.root), workspace.file("notes.md")
    >>> cache.put(entry, *Record("pdf").holding(["one", "two"]))
    >>> record, fetch = cache.get(entry)
    >>> record.kind, fetch(3, 3), cache.get(entry._replace(size=1))
    ('pdf', b'two', None)
    >>> cache.put(entry, Record(reason="password"), b"")
    >>> [(path, record.reason) for path, record in cache.failures()]
    [('notes.md', 'password')]
    """

    def __init__(self, root: Path) -> None:
        """Name the two stores."""
        self._texts = DiskStore(root, "text", EDITION)
        self._failures = DiskStore(root, "failures", EDITION)

    def get(self, entry: Entry) -> Stored | None:
        """Return what is known of this version of a file."""
        if item := self._texts.get(entry) or self._failures.get(entry):
            return Record(*item.facts), item.fetch
        return None

    def put(self, entry: Entry, record: Record, body: bytes) -> None:
        """Keep a record in place of any earlier one of that file."""
        if record.reason:
            self._failures.put(entry, record)
            self._texts.discard(entry)
        else:
            self._texts.put(entry, record, lambda file: file.write(body))
            self._failures.discard(entry)

    def failures(self) -> Iterator[tuple[str, Record]]:
        """Yield the path and record of each file that failed and has not changed since."""
        for item in self._failures.current():
            yield item.path, Record(*item.facts)
