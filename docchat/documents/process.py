"""The task that reads a document inside a worker."""

import time
from collections.abc import Sequence

from docchat.documents.readers import extract
from docchat.documents.readers.base import Reading
from docchat.documents.records import Record
from docchat.utils.task import Task

PROGRESS_SECONDS = 0.1


def read(
    task: Task, path: str, file: str, ocr: bool, page: int | None, batches: Sequence[bytes] = ()
) -> tuple[Record, bytes]:
    """Extract a file, or one page of a PDF, with progress on the way. `path` is the name that the user knows.

    >>> _ = Path("a.pdf").write_bytes(samples.pdf("one", "two"))
    >>> record, body = read(Task(print), "a.pdf", "a.pdf", ocr=False, page=None)
    ['progress', ['reading a.pdf', 0, 2]]...
    >>> record.sizes, body
    ([3, 3], b'onetwo')
    """
    quiet_until = 0.0

    def report(done: int, total: int, is_ocr: bool) -> None:
        """Pass progress on, but not so often that it costs."""
        nonlocal quiet_until
        if is_ocr:
            task.send()  # OCR is slow, so each page gets the whole time limit.
            task.progress(f"running OCR on {path}", done, total)
        elif time.monotonic() >= quiet_until:
            quiet_until = time.monotonic() + PROGRESS_SECONDS
            task.progress(f"reading {path}", done, total)

    return extract(file, Reading(ocr, page, report, batches=batches))
