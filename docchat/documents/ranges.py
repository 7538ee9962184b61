"""Parts of a document, such as `10-40` or `p.2:14-20`: how they are written, and the text they hold."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from docchat.documents.document import Document, Window
from docchat.errors import DocchatError
from docchat.utils.text import count
from docchat.workspace import Workspace

_PAGE = r"(?:pp?|pg|pages?|slides?|sheets?)\.?\s*"
_LINE = r"(?:(?:l|lines?|rows?)\.?\s*)?"
_NUMBER = r"(\d{1,12})"
_TO = r"\s*(?P<to>-|–|—|\.\.\.?|to|,|:)\s*"
_RANGE = re.compile(
    rf"(?:{_PAGE}{_NUMBER}(?!\d)[:,\s]*)?(?:{_LINE}{_NUMBER}(?:@{_NUMBER})?)?"
    rf"(?:{_TO}(?:{_PAGE}{_NUMBER}(?::{_NUMBER})?|{_LINE}{_NUMBER}|end|\$)?)?",
    re.IGNORECASE,
)
# A printed page number may be any short word, as in p.ii, p.F-3 or p.A1.
_LABELLED = re.compile(r"(?:(?:pp?|pg)\.\s*|(?:pp?|pg|pages?)\s+|p(?=\d))(?P<labels>[^:]{1,40})(?P<lines>:.*)?", re.I)
_BETWEEN_LABELS = re.compile(r"\s*(?:[-–—]|\.\.|\sto\s)\s*(?:p\.\s*)?")
LONGEST_PATH = 1_000


class Part(NamedTuple):
    """From a line of one page to a line of another; None stands for the start or the end.

    `column` counts the characters of the first line to pass over.

    >>> print(Part(line=10, end_line=40), Part(3, 14, 5), Part(2, 14, 2, 20), Part(line=1, column=500))
    10-40 p.3:14-p.5 p.2:14-20 1@500-
    """

    page: int | None = None
    line: int | None = None
    end_page: int | None = None
    end_line: int | None = None
    column: int = 0

    def __str__(self) -> str:
        """Write a part that starts at a line, as `parse_range` reads it."""
        start = str(self.line)
        if self.page:
            start = f"p.{self.page}:{start}"
        if self.column:
            start += f"@{self.column}"
        if self.end_page == self.page:
            return f"{start}-{self.end_line or ''}"
        if self.end_line:
            return f"{start}-p.{self.end_page}:{self.end_line}"
        return f"{start}-p.{self.end_page}"


def parse_range(text: str) -> Part | None:
    """Read a range in any of the ways people write one; None if it is no range.

    >>> print(*map(parse_range, ["10", "L10-L40", "lines 10 to 40", "p.2:14-", "p.3:14-p.5:2", "soon"]))
    10-10 10-40 10-40 p.2:14- p.3:14-p.5:2 None
    >>> parse_range("pages 3-5")
    Part(page=3, line=None, end_page=5, end_line=None, column=0)
    """
    found = _RANGE.fullmatch(" ".join(text.split()).strip(" :#[]()\"'"))
    if not found or not any(map(str.isdigit, text)):
        return None
    page, line, column, end_page, page_line, end = (
        int(group) if group else None for group in found.group(1, 2, 3, 5, 6, 7)
    )
    if not found["to"]:
        return Part(page, line, page, line, column or 0)
    if end_page is not None:
        return Part(1 if page is None else page, line, end_page, page_line, column or 0)
    if page is not None and line is None:
        return Part(page, None, end)
    return Part(page, line, page, end, column or 0)


def split_range(workspace: Workspace, path: str) -> tuple[str, str | None]:
    """Take a range off the end of a path, unless a file has the whole as its name.

    >>> split_range(workspace, "notes.md:2-3"), split_range(workspace, "contracts/Acme MSA.txt p.1:2")
    (('notes.md', '2-3'), ('contracts/Acme MSA.txt', 'p.1:2'))
    """
    cuts = [
        cut.start()
        for cut in re.finditer(r"[:# ]", path[:LONGEST_PATH])
        if parse_range(path[cut.end() :]) or _LABELLED.fullmatch(path, cut.end())
    ]
    if cuts and not workspace.exists(path):
        for cut in reversed(cuts):
            if workspace.exists(path[:cut]):
                return path[:cut], path[cut + 1 :]
    return path, None


def by_page_labels(document: Document, text: str) -> str:
    """Rewrite a range of printed page numbers as one of physical pages, if the file has no pages of those numbers.

    >>> from docchat.documents.structure import Structure
    >>> labels = Structure(page_labels=["ii", "F-1", "213", "214"])
    >>> book = Document(workspace.file("notes.md"), "pdf", ["a", "b", "c", "d"], True, structure=labels)
    >>> typed = "p.II", "page F-1", "p.213:5", "pp. 213-214", "214", "p.2", "p.x"
    >>> [by_page_labels(book, text) for text in typed]
    ['p.1', 'p.2', 'p.3:5', 'p.3-p.4', 'p.4', 'p.2', 'p.x']
    """
    part = parse_range(text)
    if not document.paged or (part and (part.page or part.line or 1) <= document.page_count):
        return text
    found = _LABELLED.fullmatch(text)
    if not found and document.page_count > 1:  # Bare numbers mean pages too.
        found = _LABELLED.fullmatch(f"p.{text}")
    if not found:
        return text
    pages: dict[str, int] = {}
    for page, label in enumerate(document.structure.page_labels, 1):
        pages.setdefault(label.casefold(), page)
    labels, lines = found["labels"].strip().casefold(), found["lines"] or ""
    if labels in pages:
        return f"p.{pages[labels]}{lines}"
    for between in _BETWEEN_LABELS.finditer(labels):
        first, last = labels[: between.start()], labels[between.end() :]
        if first in pages and (last in pages or last.isdigit() or not last):
            return f"p.{pages[first]}-p.{pages.get(last, document.page_count)}{lines}"
    return text


def find_part(document: Document, text: str | None) -> Part:
    """Fit a range, or the name of a sheet or zip member, to a document; raise DocchatError if it has no such part.

    >>> slides = Document(workspace.file("notes.md"), "slides", ["a", "b", "c"], True, titles="XYZ")
    >>> find_part(slides, "2-9")[:3], find_part(slides, "y")[:3]
    ((2, None, 3), (2, None, 2))
    >>> for text in ("p.4", "p.2:7", "3-1", "soon"):
    ...     try:
    ...         find_part(slides, text)
    ...     except DocchatError as error:
    ...         print(error)
    notes.md has 3 pages, so there is no p.4.
    notes.md p.2 has 1 line, so there is no line 7.
    The range 3-1 ends before it starts.
    "soon" is not a range: write 10-40, 10-, p.3, p.3-5 or p.2:14-20.
    """
    text = (text or "").strip()
    path, pages = document.path, document.page_count
    titles = [title.casefold() for title in document.titles]
    if text.casefold() in titles and not text.isdigit():
        text = f"p.{titles.index(text.casefold()) + 1}"
    if text.lower() in ("", "all"):
        return Part(1, None, pages) if document.paged else Part()
    if not (part := parse_range(by_page_labels(document, text))):
        if document.paged and _LABELLED.fullmatch(text):
            raise DocchatError(f"{path} has {count(pages, 'page')}, and none is numbered {text}.")
        raise DocchatError(f'"{text[:40]}" is not a range: write 10-40, 10-, p.3, p.3-5 or p.2:14-20.')
    if 0 in (part.end_page, part.end_line):
        raise DocchatError("Lines and pages are counted from 1.")
    if part.page is None:
        if pages > 1 and document.kind != "sheets":  # Bare numbers mean pages.
            part = Part(part.line, None, part.end_line)
        else:
            part = part._replace(page=1, end_page=1)
    page, line = part.page or 1, part.line or 1
    if page > pages:
        has = count(pages, "page") if document.paged else "lines and no pages"
        raise DocchatError(f"{path} has {has}, so there is no p.{page}.")
    if (part.end_page or pages, part.end_line or line) < (page, line):
        raise DocchatError(f"The range {text} ends before it starts.")
    if line > 1 and next(document.lines(page, line), None) is None:
        where = f"{path} p.{page}" if document.paged else path
        raise DocchatError(f"{where} has {count(document.line_count(page), 'line')}, so there is no line {line}.")
    if not document.paged:
        return part._replace(page=None, end_page=None)
    return part._replace(page=page, end_page=min(part.end_page or pages, pages))


def blocks_of(document: Document, part: Part) -> Iterator[Window]:
    r"""Yield just the lines of a part, reading no further than its end.

    >>> list(blocks_of(library.open("sales.csv"), Part(line=2, end_line=2, column=6)))
    [Window(page=None, first_line=2, text='10.50')]
    """
    first, last = part.page or 1, part.end_page or 1
    for page in range(first, last + 1):
        start, column = (part.line or 1, part.column) if page == first else (1, 0)
        end = part.end_line if page == last else None
        for block in document.blocks(page, start):
            if end and block.first_line > end:
                return
            text = block.text
            if end:
                wanted = end - block.first_line + 1
                text = "\n".join(text.split("\n", wanted)[:wanted])
            if column and block.first_line == start:
                text = text[min(column, len(text.partition("\n")[0])) :]
            yield block._replace(text=text)
