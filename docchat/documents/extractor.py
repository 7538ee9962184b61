"""Extractor: one extraction for each version of a file, from the cache or else from a worker."""

import importlib.util
import os
import threading
from collections.abc import Sequence
from pathlib import Path

from docchat.documents.cache import Stored, TextCache
from docchat.documents.document import Document, Unreadable
from docchat.documents.records import Pages, Record
from docchat.documents.structure import Structure
from docchat.documents.workers import INTERRUPTED, ReaderPool
from docchat.utils.job import Job, holding
from docchat.workspace import Entry

MOST_STRIKES = 2
"""A file whose reader crashed or hung in this many runs is read again only when it is named, or changes."""
# These failures say nothing of a file's content, so they are never stored.
_PASSING = ("no reader", "no permission", "missing", INTERRUPTED)


def has_ocr() -> bool:
    """Tell whether the ocr extra is installed, and not turned off by DOCCHAT_OCR=0.

    >>> from unittest.mock import patch
    >>> with patch.dict(os.environ, DOCCHAT_OCR="0"):
    ...     has_ocr()
    False
    """
    return os.environ.get("DOCCHAT_OCR") != "0" and all(map(importlib.util.find_spec, ("rapidocr", "onnxruntime")))


class Extractor:
    """Makes documents of the files that need a reader. Threads that want the same file share one extraction.

    >>> _ = Path("a.pdf").write_bytes(samples.pdf("one", "two"))
    >>> extractor, entry = Extractor(workspace.root), workspace.file("a.pdf")
    >>> extractor.cached(entry), extractor.one_page(entry, 2, Job())
    (None, (2, 'two'))
    >>> extractor.extract(entry, Job()).page_count, list(extractor.cached(entry).lines(2))
    (2, [(1, 'two')])
    >>> extractor.workers.close()
    """

    def __init__(self, root: Path) -> None:
        """Serve one folder."""
        self._cache = TextCache(root)
        self.workers = ReaderPool(root)
        self._turns: dict[str, threading.Lock] = {}
        self._struck_in_this_run: set[Entry] = set()

    def cached(self, entry: Entry, retry: bool = False) -> Document | None:
        """Return or raise what is known of this version; with `retry`, a crash or timeout does not count."""
        stored = self._cache.get(entry)
        if not stored:
            return None
        record = stored[0]
        if record.wants_ocr and has_ocr():
            return None
        deserves_a_try = record.strikes < MOST_STRIKES and entry not in self._struck_in_this_run
        if record.strikes and (retry or deserves_a_try):
            return None
        return self._document(entry, stored)

    def extract(self, entry: Entry, job: Job, retry: bool = False) -> Document:
        """Extract a file, unless another thread has just done so."""
        job.progress(f"reading {entry.path}")
        with holding(self._turns.setdefault(entry.path, threading.Lock()), job):
            return self.cached(entry, retry) or self._document(entry, self._anew(entry, job))

    def one_page(self, entry: Entry, page: int, job: Job) -> tuple[int, str]:
        """Return a PDF's page count and one page's text, leaving the other pages unread."""
        record, body = self.workers.extract(entry, job, has_ocr(), page)
        if record.reason:
            raise Unreadable(f"{entry.path} {record.message}", record.reason)
        return len(record.sizes), body.decode()

    def failures(self) -> dict[str, str]:
        """Map the path of each failure that still holds to its reason."""
        ocr = has_ocr()
        return {path: each.reason for path, each in self._cache.failures() if not (each.wants_ocr and ocr)}

    def _anew(self, entry: Entry, job: Job) -> Stored:
        """Have a worker read a file, and keep the outcome if it is the file's own doing."""
        record, body = self.workers.extract(entry, job, has_ocr())
        if record.strikes:
            self._struck_in_this_run.add(entry)
            if earlier := self._cache.get(entry):
                record = record._replace(strikes=record.strikes + earlier[0].strikes)
        if record.reason not in _PASSING:
            self._cache.put(entry, record, body)
        return record, lambda start, size: body[start : start + size]

    def _document(self, entry: Entry, stored: Stored) -> Document:
        """Make a record a document, or raise its failure."""
        record: Record = stored[0]
        if record.reason:
            raise Unreadable(f"{entry.path} {record.message}", record.reason)

        def remake() -> Sequence[str]:
            """Replace pages that the cache has lost."""
            return Pages(*self._anew(entry, Job()), remake=tuple)

        structure = Structure.from_json(record.structure)
        return Document(entry, record.kind, Pages(*stored, remake), record.paged, record.gaps, record.titles, structure)
