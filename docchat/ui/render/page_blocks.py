"""What the viewer shows: one page of a document in blocks that read their lines when they come into sight."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice, zip_longest

from rich.cells import cell_len
from rich.text import Text

from docchat.documents import Document, Library
from docchat.errors import DocchatError
from docchat.places import Place
from docchat.ui.render.blocks import Block, Drawn
from docchat.ui.render.lines import colour, wrap
from docchat.ui.themes import Palette
from docchat.utils.job import Job
from docchat.utils.text import clean

LINES_A_BLOCK = 100
LONGEST_LINE = 6_000
COLOURED_WHOLE = 150_000
WIDEST_CELL = 28
_LANGUAGES = {"html": "html", "docx": "md", "doc": "md", "odt": "md", "epub": "md"}


@dataclass
class Page:
    """A page of a document, and the words to highlight on it. A PDF may come with this page alone.

    >>> page = Page.open(library, Place("notes.md", line=3, quote="maria OWNS"), Job())
    >>> page.first_marked, page.marks[3]
    (3, [(26, 36)])
    """

    document: Document
    number: int
    page_count: int
    marks: dict[int, list[tuple[int, int]]] = field(default_factory=dict)
    """Columns to highlight, by line; an empty list marks the line alone."""
    wanted: re.Pattern[str] | None = None
    """What the user is finding."""
    is_peeked: bool = False
    coloured: tuple[Palette, list[Text]] | None = None

    @classmethod
    def open(cls, library: Library, place: Place, job: Job) -> "Page":
        """Open the page of a place, with its quote or lines marked."""
        number = place.page or 1
        if place.path.lower().endswith(".pdf") and (page := cls._peek(library, place.path, number, job)):
            return page.marking(place)
        document = library.open(place.path, job)
        return cls(document, min(number, document.page_count), document.page_count).marking(place)

    @classmethod
    def _peek(cls, library: Library, path: str, number: int, job: Job) -> "Page | None":
        """Get one page of a PDF without waiting for the rest, if it has text."""
        try:
            count, text = library.peek(path, number, job)
        except DocchatError:
            return None
        pages = [""] * (number - 1) + [text]
        return cls(Document(library.workspace.file(path), "pdf", pages, paged=True), number, count, is_peeked=True)

    @property
    def first_marked(self) -> int:
        """The line to bring into sight."""
        return min(self.marks, default=1)

    def lines(self, start: int, most: int) -> Iterator[tuple[int, str]]:
        """Yield some numbered lines."""
        return islice(self.document.lines(self.number, start), most)

    def marking(self, place: Place) -> "Page":
        """Mark a place's lines and, in them, its quote; return the page."""
        first = place.line or 1
        lines = dict(self.lines(first, min(500, (place.end_line or first) - first + 1) if place.line else 500))
        self.marks = {number: [] for number in lines} if place.line else {}
        text, at = "\n".join(lines.values()), 0
        for part in re.split(r"\.\.\.|…", place.quote or ""):
            words = map(re.escape, re.findall(r"\w+", part)[:300])
            found = re.compile(r"\W*".join(words), re.IGNORECASE).search(text, at)
            if not found or not found[0]:
                continue
            at, offset = found.end(), 0
            for number, line in lines.items():
                if found.start() < offset + len(line) and found.end() > offset:
                    self.marks.setdefault(number, []).append((max(0, found.start() - offset), found.end() - offset))
                offset += len(line) + 1
        return self

    def colour_whole(self, palette: Palette) -> None:
        """Colour a small file in one go, so that strings and comments may span blocks."""
        if self.document.kind in ("text", "html") and self.document.entry.size <= COLOURED_WHOLE:
            code = "\n".join(line for _, line in self.document.lines())
            self.coloured = palette, colour(clean(code), self.document.path, palette)

    def find(self, library: Library, after: int, step: int, job: Job) -> Place | None:
        """Find the next or previous line that holds what is wanted, going round the whole document."""
        here, wanted = (self.number, after), self.wanted
        first = last = before = None
        for block in (library.open(self.document.path, job) if self.is_peeked else self.document).blocks():
            job.check()
            line, at = block.first_line, 0
            for found in wanted.finditer(block.text) if wanted else ():
                line, at = line + block.text.count("\n", at, found.start()), found.start()
                last = Place(self.document.path, block.page, line, line, found[0])
                first, position = first or last, (block.page or 1, line)
                if step > 0 and position > here:
                    return last
                if position < here:
                    before = last
                elif step < 0 and before:
                    return before
        return first if step > 0 else before or last


@dataclass(eq=False)
class Numbered(Block):
    """A run of a page's lines, with numbers, colours and highlights.

    >>> page = Page.open(library, Place("notes.md", line=1), Job())
    >>> Numbered(page, 1, 4).draw(60, Palette()).lines[0].plain
    '   1▌ # Notes'
    """

    page: Page
    first: int
    height: int
    row_of: dict[int, int] = field(default_factory=dict)

    def draw(self, width: int, palette: Palette) -> Drawn:
        """Draw the lines, and note the row at which each one's highlight starts."""
        page, drawn = self.page, Drawn()
        try:
            lines = dict(page.lines(self.first, LINES_A_BLOCK))
        except (DocchatError, OSError):
            return Drawn([Text("The file can no longer be read.", palette.error)])
        skips = {
            number: max(0, (page.marks.get(number) or [(0, 0)])[0][0] - LONGEST_LINE // 2)
            for number, line in lines.items()
            if len(line) > LONGEST_LINE
        }
        if page.coloured and page.coloured[0] == palette and not skips:
            texts = [text.copy() for text in page.coloured[1][self.first - 1 : self.first - 1 + LINES_A_BLOCK]]
        else:
            shown = (line[skips.get(number, 0) :][:LONGEST_LINE] for number, line in lines.items())
            language = _LANGUAGES.get(page.document.kind, "") if page.document.kind != "text" else page.document.path
            texts = colour(clean("\n".join(shown)), language, palette)
        columns = cell_widths(lines.values()) if page.document.kind == "sheets" else []
        digits = max(4, len(str(self.first + LINES_A_BLOCK - 1)))
        for number, text in zip(lines, texts):
            spans = [
                (start - skips.get(number, 0), end - skips.get(number, 0)) for start, end in page.marks.get(number, ())
            ]
            for found in page.wanted.finditer(text.plain) if page.wanted else ():
                text.stylize(palette.cursor, *found.span())
            for start, end in spans:
                text.stylize(palette.found, start, end)
            if number in skips:
                text.append(f" … part of a line of {len(lines[number]):,} characters", palette.muted)
            if columns:
                text = aligned(text, columns, palette)
            bar = ("▌ ", palette.warning) if number in page.marks else "  "
            self.row_of[number] = len(drawn.lines) + (spans[0][0] // max(1, width - digits - 2) if spans else 0)
            drawn.add(
                wrap(
                    text,
                    width,
                    Text.assemble((f"{number:{digits}}", palette.muted), bar),
                    Text.assemble(" " * digits, bar),
                )
            )
        return drawn


def cell_widths(rows: Iterable[str]) -> list[int]:
    """Measure a sheet's columns, passing over titles and very long cells.

    >>> cell_widths(["A long title", "Date | Cost", "2025-07-01 | 9"])
    [10, 4]
    """
    cells = (row.split(" | ") for row in rows if " | " in row)
    return [min(WIDEST_CELL, max(map(cell_len, column))) for column in zip_longest(*cells, fillvalue="")]


def aligned(row: Text, widths: list[int], palette: Palette) -> Text:
    """Pad a sheet's cells into columns.

    >>> aligned(Text("Date | Cost"), [10, 4], Palette()).plain
    'Date       │ Cost'
    """
    cells = row.split(" | ", allow_blank=True)
    for cell, width in zip(cells, widths):
        cell.pad_right(max(0, width - cell.cell_len))
    return Text.assemble((" │ ", palette.faint)).join(cells)


def blocks_for(page: Page, first: int, last: int) -> list[Numbered]:
    """Give the blocks for a page's lines from `first`, which starts a block, to `last`.

    >>> [block.height for block in blocks_for(None, 101, 250)]
    [100, 50]
    """
    return [
        Numbered(page, start, min(LINES_A_BLOCK, last - start + 1)) for start in range(first, last + 1, LINES_A_BLOCK)
    ]
