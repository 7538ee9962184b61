"""Document: a file as pages of lines."""

import sys
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from docchat.documents.structure import Structure
from docchat.errors import DocchatError
from docchat.workspace import Entry

BLOCK_SIZE = 1 << 18
# How far into a text file its sections are looked for, in characters.
STRUCTURE_LIMIT = 4 << 20


class Unreadable(DocchatError):
    """A file that gives no text. `reason` is the word or two that coverage notices and the tree show.

    >>> Unreadable("pay.xlsx is locked with a password.", "password").reason
    'password'
    """

    def __init__(self, message: str, reason: str) -> None:
        """Keep both the sentence and its short form."""
        super().__init__(message)
        self.reason = reason


def cannot_open(path: str, error: OSError) -> Unreadable:
    """Explain why the system would not give a file's bytes.

    >>> error = cannot_open("a.txt", PermissionError(13, "Permission denied"))
    >>> str(error), error.reason
    ('a.txt cannot be read: Permission denied.', 'no permission')
    """
    reasons = {PermissionError: "no permission", FileNotFoundError: "missing"}
    return Unreadable(f"{path} cannot be read: {error.strerror}.", reasons.get(type(error), "damaged"))


class Window(NamedTuple):
    r"""Whole lines of one page, in NFC, joined by "\n" with none at the end. `page` is None without pages.

    >>> Window(None, 1, "first\nsecond").text.split("\n")
    ['first', 'second']
    """

    page: int | None
    first_line: int
    text: str


class Document:
    r"""The text of one version of a file. `gaps` names parts that gave no text, such as "p.2 has no text".

    >>> document = Document(workspace.file("notes.md"), "pdf", ["one\ntwo", "three"], paged=True)
    >>> document.page_count, document.line_count(1), list(document.lines(1, start=2))
    (2, 2, [(2, 'two')])
    """

    def __init__(
        self,
        entry: Entry,
        kind: str,
        pages: Sequence[str],
        paged: bool = False,
        gaps: Sequence[str] = (),
        titles: Sequence[str] = (),
        structure: Structure | None = None,
    ) -> None:
        """Hold the pages; `kind` is "text", "html", "pdf", "sheets", "slides" or another format's name.

        `titles` names the pages, where they are sheets. A text file's `structure` is found when it is first asked for.
        """
        self.entry, self.kind, self.paged, self.gaps = entry, kind, paged, tuple(gaps)
        self.path, self.titles = entry.path, tuple(titles)
        self._pages, self._structure = pages, structure
        self.is_outlined_in_part = False

    @property
    def structure(self) -> Structure:
        """The title, sections and tables.

        >>> library.open("notes.md").structure.title, library.open("src/cart.py").structure.sections[0].title
        ('Notes', 'def shipping')
        """
        if self._structure is None:
            self._structure = self._plain_structure()
        return self._structure

    @property
    def page_count(self) -> int:
        """The number of pages, slides or sheets; 1 without pages."""
        return len(self._pages)

    def blocks(self, page: int | None = None, start: int = 1) -> Iterator[Window]:
        """Yield all the text, or one page's from line `start` on, in pieces of bounded size."""
        for number in [page] if page else range(1, self.page_count + 1):
            for line, text in self._pieces(number, start):
                if line < start:
                    *passed, text = text.split("\n", start - line)
                    if (line := line + len(passed)) < start:
                        continue
                yield Window(number if self.paged else None, line, text)

    def lines(self, page: int | None = None, start: int = 1) -> Iterator[tuple[int, str]]:
        """Yield one page's numbered lines from `start` on."""
        for block in self.blocks(page or 1, start):
            yield from enumerate(block.text.split("\n"), block.first_line)

    def line_count(self, page: int | None = None) -> int:
        """Count one page's lines."""
        pieces = self._pieces(page or 1, sys.maxsize)
        return max((line + text.count("\n") for line, text in pieces), default=0)

    def _plain_structure(self) -> Structure:
        """Find a text file's structure, reading no more than STRUCTURE_LIMIT of it."""
        from docchat.documents.outlines.plain import plain_structure, syntax_of

        syntax = syntax_of(self.path, self.kind)
        if syntax is None or self.paged:
            return Structure()
        pieces, size, last_line = [], 0, 0
        for block in self.blocks():
            pieces.append(block.text)
            size += len(block.text)
            last_line = block.first_line + block.text.count("\n")
            if size > STRUCTURE_LIMIT:
                last_line = self.entry.size  # Its lines are not counted, but it has no more lines than bytes.
                self.is_outlined_in_part = True
                break
        return plain_structure("\n".join(pieces), syntax, last_line)

    def _pieces(self, page: int, start: int) -> Iterator[tuple[int, str]]:
        """Yield a page's pieces with their first lines' numbers, beginning no later than line `start`."""
        text, line, at = self._pages[page - 1], 1, 0
        while (cut := text.find("\n", at + BLOCK_SIZE)) >= 0:
            yield line, text[at:cut]
            line, at = line + text.count("\n", at, cut) + 1, cut + 1
        yield line, text[at:]
