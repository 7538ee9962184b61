"""Compares two files, in the way that suits them, and says what could not be compared."""

from docchat.compare.changes import Comparison
from docchat.compare.prose import compare_prose
from docchat.compare.rows import compare_rows
from docchat.compare.sheets import has_rows
from docchat.documents import Library
from docchat.documents.document import Document
from docchat.errors import DocchatError
from docchat.utils.job import Job
from docchat.utils.text import count

MILLION = 1_000_000
MOST_PROSE, MOST_IN_ROWS = 5 * MILLION, 20 * MILLION
"""In characters, for each file. Every word is held in memory."""


def compare_files(library: Library, before: str, after: str, job: Job) -> Comparison:
    """Read two files and compare them; raise DocchatError if either cannot be read or is too long.

    >>> compare_files(library, "notes.md", "sales.csv", Job()).notices
    ['only one of the two is a sheet, so they were compared as text and not by row']
    >>> compare_files(library, "notes.md", "./notes.md", Job())
    Traceback (most recent call last):
    docchat.errors.DocchatError: notes.md was named twice: name two files to compare.
    """
    first, second = library.open(before, job), library.open(after, job)
    if first.path == second.path:
        raise DocchatError(f"{first.path} was named twice: name two files to compare.")
    is_by_row = has_rows(first) and has_rows(second)
    for document in (first, second):
        _require_within(document, MOST_IN_ROWS if is_by_row else MOST_PROSE)
    job.progress(f"comparing {first.path} with {second.path}")
    if is_by_row:
        comparison = compare_rows(first, second, job)
    else:
        comparison = compare_prose(first, second, job)
    if has_rows(first) != has_rows(second):
        comparison.notices.append("only one of the two is a sheet, so they were compared as text and not by row")
    comparison.notices[:0] = [*_doubts(first), *_doubts(second)]
    if comparison.left_behind:
        references = count(comparison.left_behind, "reference")
        comparison.notices.append(f"{references} kept the old number of a renumbered clause; /compare lists them last")
    comparison.is_whole = not (first.gaps or second.gaps)
    return comparison


def _require_within(document: Document, limit: int) -> None:
    """Refuse a document that is too long, having read no more of it than the limit.

    >>> _require_within(library.open("notes.md"), 0)
    Traceback (most recent call last):
    docchat.errors.DocchatError: notes.md is over the limit of 0 million characters for comparing.
    """
    size = 0
    for block in document.blocks():
        size += len(block.text)
        if size > limit:
            limit //= MILLION
            raise DocchatError(f"{document.path} is over the limit of {limit} million characters for comparing.")


def _doubts(document: Document) -> list[str]:
    """Name the parts of a document that gave no text, or text that may be wrong.

    >>> _ = Path("a.pdf").write_bytes(samples.pdf("Rent is due.", samples.SCAN))
    >>> _doubts(library.open("a.pdf"))
    ['not compared: a.pdf p.2 has no text...']
    """
    notices = [f"not compared: {document.path} {gap}" for gap in document.gaps]
    if document.paged and (scans := document.structure.ocr_pages):
        notices.append(f"OCR read {count(len(scans), 'page')} of {document.path}, so a change may be its misreading")
    return notices
