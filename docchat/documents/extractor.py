"""Extractor: one extraction for each version of a file, from the cache or else from a worker."""

import importlib.util
import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from docchat.documents.cache import Cache, Stored
from docchat.documents.document import Document, Unreadable
from docchat.documents.records import Pages, Record
from docchat.documents.structure import Structure
from docchat.documents.workers import Workers
from docchat.utils.job import Job
from docchat.workspace import Entry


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

    >>> import tests.samples
    >>> _ = Path("a.pdf").write_bytes(tests.samples.pdf("one", "two"))
    >>> extractor, entry = Extractor(workspace.root), workspace.file("a.pdf")
    >>> extractor.cached(entry), extractor.one_page(entry, 2, Job())
    (None, (2, 'two'))
    >>> extractor.extract(entry, Job()).page_count, list(extractor.cached(entry).lines(2))
    (2, [(1, 'two')])
    >>> for file in extractor.cache.folder.iterdir():
    ...     _ = file.write_bytes(file.read_bytes().replace(b"two", b"owt"))
    >>> list(extractor.cached(entry).lines(2))
    [(1, 'two')]
    >>> extractor.workers.close()
    """

    def __init__(self, root: Path) -> None:
        """Serve one folder."""
        self.cache, self.workers = Cache(root), Workers(root)
        self._turns: dict[str, threading.Lock] = {}
        self._is_pruned = False

    def cached(self, entry: Entry, retry: bool = False) -> Document | None:
        """Return or raise what is known of this version; with `retry`, a crash or timeout does not count."""
        stored = self.cache.get(entry)
        if not stored or (stored[0].wants_ocr and has_ocr()) or (retry and stored[0].is_fluke):
            return None
        return self._document(entry, stored)

    def extract(self, entry: Entry, job: Job, retry: bool = False) -> Document:
        """Extract a file, unless another thread has just done so."""
        with self._turn(entry, job):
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
        return {path: each.reason for path, each in self.cache.failures() if not (each.wants_ocr and ocr)}

    def _anew(self, entry: Entry, job: Job) -> Stored:
        """Have a worker read a file, and keep the outcome if it is the file's own doing."""
        job.progress(f"reading {entry.path}")
        record, body = self.workers.extract(entry, job, has_ocr())
        if not self._is_pruned:
            self._is_pruned = True
            self.cache.prune()
        if record.reason not in ("no reader", "no permission", "missing"):
            self.cache.put(entry, record, body)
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

    @contextmanager
    def _turn(self, entry: Entry, job: Job) -> Iterator[None]:
        """Wait, cancellably, until no other thread is extracting a file."""
        lock = self._turns.setdefault(entry.path, threading.Lock())
        while not lock.acquire(timeout=0.1):
            job.progress(f"reading {entry.path}")
        try:
            yield
        finally:
            lock.release()
