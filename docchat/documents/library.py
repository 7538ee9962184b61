"""Library: opens a folder's files as documents."""

import os
import threading
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from docchat.cache.store import is_current
from docchat.documents.document import BLOCK_SIZE, Document, Unreadable, cannot_open
from docchat.documents.filetype import HEAD_BYTES, refusal, sniff
from docchat.documents.textfile import StreamedText, whole_text
from docchat.errors import DocchatError
from docchat.utils.deadline import TICK_SECONDS
from docchat.utils.futures import started
from docchat.utils.job import Job
from docchat.utils.limits import CORES, MEGABYTE
from docchat.utils.text import count
from docchat.workspace import Entry, Workspace

if TYPE_CHECKING:
    from docchat.documents.extractor import Extractor

LARGEST_DOCUMENT = 200 * MEGABYTE
MOST_IMAGES_UNASKED = 20
READ_AHEAD = 64
FILES_BETWEEN_REPORTS = 256
# The start of a streamed file, from which its encoding is taken.
SAMPLE_BYTES = 4_096
# O_NONBLOCK keeps a file that has just become a pipe from hanging the open.
READ_ONLY = os.O_RDONLY | getattr(os, "O_BINARY", 0) | getattr(os, "O_NONBLOCK", 0)
Outcome = Document | Unreadable


class Library:
    r"""Gives every tool the same text of a file. It is safe to use from several threads.

    >>> next(library.open("notes.md").lines()), library.peek("sales.csv")[0]
    ((1, '# Notes'), 1)
    >>> _ = Path("a.pdf").write_bytes(samples.pdf("one", "two"))
    >>> _ = Path("b.pdf").write_bytes(b"%PDF-1.4"), Path("c.bin").write_bytes(b"\0\1")
    >>> library.peek("a.pdf", 2)
    (2, 'two')
    >>> for entry, read in library.read_all(map(workspace.file, ["a.pdf", "b.pdf", "c.bin", "notes.md"])):
    ...     print(read if isinstance(read, Unreadable) else read.kind)
    pdf
    b.pdf is damaged or cut short, so it cannot be read.
    c.bin is a binary file, not a document that docchat can read.
    text
    >>> library.unreadable()
    {'b.pdf': 'damaged', 'c.bin': 'binary'}
    """

    def __init__(self, workspace: Workspace) -> None:
        """Serve the files of one workspace."""
        self.workspace = workspace
        self._refused: dict[str, tuple[Entry, str]] = {}
        self._streamed = lru_cache(maxsize=16)(StreamedText)
        self._extractor: "Extractor | None" = None
        self._lock = threading.Lock()

    def open(self, path: str, job: Job | None = None) -> Document:
        """Open a file by name, even one that once crashed or timed out; raise PathError or Unreadable."""
        return self.read(self.workspace.file(path), job, retry=True)

    def read(self, entry: Entry, job: Job | None = None, retry: bool = False) -> Document:
        """Read a listed file, or raise Unreadable."""
        outcome = self._at_hand(entry, retry)
        if isinstance(outcome, str):
            outcome = self._extract(entry, job or Job(), retry, nullcontext())
        if isinstance(outcome, Unreadable):
            raise outcome
        return outcome

    def without_a_reader(self, entry: Entry) -> Outcome | None:
        """Give a file's document or failure if it is plain text or in the cache, and so costs little."""
        found = self._at_hand(entry)
        if isinstance(found, str):
            return None
        return found

    def peek(self, path: str, page: int = 1, job: Job | None = None) -> tuple[int, str]:
        """Return the page count and one page's text, without waiting for the rest of a long PDF."""
        entry = self.workspace.file(path)
        if self._at_hand(entry, retry=True) == "pdf":
            pages, text = self._extraction().one_page(entry, page, job or Job())
        else:
            document = self.read(entry, job, retry=True)
            pages, text = document.page_count, ""
            if 1 <= page <= pages:
                text = "\n".join(block.text for block in document.blocks(page))
        if not 1 <= page <= pages:
            raise DocchatError(f"{entry.path} has {count(pages, 'page')}, so there is no p.{page}.")
        return pages, text

    def picture(self, entry: Entry, job: Job) -> tuple[str, list[int]]:
        """Give an image as a data URL that is fit for a model, with its new width and height."""
        url, size = self._extraction().workers.run("docchat.documents.images:prepare", entry, job)
        return url, size

    def printed(self, entry: Entry, page: int, lines: Sequence[int], job: Job) -> tuple[bytes, int, float | None]:
        """Draw a PDF's page or a scan with some lines highlighted, as `draw_page` in printed.py does."""
        from docchat.documents.extractor import has_ocr

        task = "docchat.documents.printed:draw_page"
        png, page_count, highlight = self._extraction().workers.run(task, entry, job, page, list(lines), has_ocr())
        return png, page_count, highlight

    def read_all(
        self,
        entries: Iterable[Entry],
        job: Job | None = None,
    ) -> Iterator[tuple[Entry, Outcome]]:
        """Read many files, in the order given, with each failure in its file's place.

        Several are extracted at once. Where there are many images, OCR leaves them alone.
        """
        files, job = list(entries), job or Job()
        has_many_images = cache(lambda: _has_many_images(files, job))
        ahead: deque[tuple[Entry, Outcome | Future[Outcome]]] = deque()
        extractions, turns = Job(job.progress), threading.Semaphore(CORES)
        try:
            for done, entry in enumerate(files, 1):
                if not done % FILES_BETWEEN_REPORTS:
                    job.progress("reading files", done, len(files))
                found = self._at_hand(entry)
                if found == "image" and has_many_images():
                    found = Unreadable(f"{entry.path} is one of many images: name it to read it.", "image")
                if isinstance(found, str):
                    ahead.append((entry, started(self._extract, entry, extractions, False, turns)))
                else:
                    ahead.append((entry, found))
                # Hand over what is at hand, and wait for an extraction only when far enough ahead of it.
                while ahead and (len(ahead) > READ_AHEAD or not isinstance(ahead[0][1], Future)):
                    yield _settled(*ahead.popleft(), job)
            while ahead:
                yield _settled(*ahead.popleft(), job)
        finally:
            extractions.cancel()

    def unreadable(self) -> dict[str, str]:
        """Map each path known to be unreadable to its short reason, without reading any of the files."""
        refused = self._refused.copy().values()
        return self._extraction().failures() | {
            entry.path: reason for entry, reason in refused if is_current(entry.real, entry.version)
        }

    def close(self) -> None:
        """Stop the workers."""
        if self._extractor:
            self._extractor.workers.close()

    def _at_hand(self, entry: Entry, retry: bool = False) -> Outcome | str:
        """Give a file's document or failure if that takes no worker, and else the name of its container."""
        try:
            opening = _opening(entry)
            kind = sniff(opening, entry.path)
            if kind == "text" or kind == "html":
                text = whole_text(opening, entry.path)
                if len(opening) > BLOCK_SIZE:
                    return self._streamed(entry, kind, opening[:SAMPLE_BYTES])
                return Document(entry, kind, [text])
            from docchat.documents.extractor import has_ocr

            if kind in ("binary", "damaged") or (kind == "image" and not has_ocr()):
                raise refusal(kind, entry.path)
            if entry.size > LARGEST_DOCUMENT:
                raise Unreadable(f"{entry.path} is over the limit of 200 MB for a document.", "too large")
            return self._extraction().cached(entry, retry) or kind
        except OSError as error:
            return self._noted(entry, cannot_open(entry.path, error))
        except Unreadable as error:
            return self._noted(entry, error)

    def _extract(self, entry: Entry, job: Job, retry: bool, turns: AbstractContextManager[object]) -> Outcome:
        """Wait for a turn, and have a file extracted."""
        self._refused.pop(entry.path, None)
        extractor = self._extraction()
        try:
            with extractor.workers.batches.claim(entry), turns:
                return extractor.extract(entry, job, retry)
        except Unreadable as error:
            return self._noted(entry, error)

    def _noted(self, entry: Entry, error: Unreadable) -> Unreadable:
        """Remember a failure for the tree."""
        self._refused[entry.path] = entry, error.reason
        return error

    def _extraction(self) -> "Extractor":
        """Load the machinery that a folder of plain text never needs."""
        from docchat.documents.extractor import Extractor

        with self._lock:
            self._extractor = self._extractor or Extractor(self.workspace.root)
            return self._extractor


def _settled(entry: Entry, outcome: Outcome | Future[Outcome], job: Job) -> tuple[Entry, Outcome]:
    """Wait for a file's extraction, if it has one, unless the job is cancelled."""
    if not isinstance(outcome, Future):
        return entry, outcome
    while not wait([outcome], TICK_SECONDS).done:
        job.check()
    return entry, outcome.result()


def _has_many_images(files: Sequence[Entry], job: Job) -> bool:
    r"""Tell whether there are too many images to give to OCR unasked. Their content counts, not their names.

    >>> _ = Path("photo").write_bytes(b"\x89PNG")
    >>> _has_many_images([workspace.file("photo")] * 21, Job()), _has_many_images([workspace.file("photo")], Job())
    (True, False)
    """
    images = 0
    for entry in files:
        job.check()
        with suppress(OSError), open(os.open(entry.real, READ_ONLY), "rb", buffering=0) as file:
            if sniff(file.read(HEAD_BYTES), entry.path) == "image":
                images += 1
        if images > MOST_IMAGES_UNASKED:
            return True
    return False


def _opening(entry: Entry) -> bytes:
    """Read all of a small file, or just over a block of a large one, in the fewest system calls.

    >>> _opening(workspace.file("sales.csv")._replace(size=3))[-11:]
    b'South,4.25\\n'
    """
    file = os.open(entry.real, READ_ONLY)
    try:
        data = os.read(file, min(entry.size, BLOCK_SIZE) + 1)
        while len(data) != entry.size and (more := os.read(file, BLOCK_SIZE + 1 - len(data))):
            data += more
        return data
    finally:
        os.close(file)
