"""The tasks that read some of a long PDF's pages. What goes wrong is left for the file's reader to find and word."""

from contextlib import closing, suppress
from pathlib import Path

from docchat.documents.readers.pdf.page import packed, read_page
from docchat.documents.readers.pdf.reader import opened
from docchat.utils.job import Job


def count_pages(job: Job, path: str, file: str) -> int:
    """Count a PDF's pages; a file that does not open has none.

    >>> _ = Path("a.pdf").write_bytes(samples.pdf("one", "two"))
    >>> count_pages(Job(), "a.pdf", "a.pdf"), count_pages(Job(), "notes.md", "notes.md")
    (2, 0)
    """
    with suppress(Exception), closing(opened(Path(file))) as document:
        return len(document)
    return 0


def read_batch(job: Job, path: str, file: str, ocr: bool, start: int, size: int) -> bytes:
    """Read `size` pages from the index `start` on. OCR takes much memory, so its pages are left to one reader.

    >>> from docchat.documents.readers.pdf.page import unpacked
    >>> _ = Path("a.pdf").write_bytes(samples.pdf("one", "two", samples.SCAN))
    >>> pages = unpacked([read_batch(Job(), "a.pdf", "a.pdf", ocr=True, start=1, size=5)])
    >>> {index: pdfs.texts(page.lines) for index, page in pages.items()}
    {1: ['two']}
    """
    pages = {}
    with suppress(Exception), closing(opened(Path(file))) as document:
        for index in range(start, min(start + size, len(document))):
            page = read_page(document, index, None)
            if not (ocr and page.fault):
                pages[index] = page
    return packed(pages)
