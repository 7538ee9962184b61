"""What the viewer has open: one page of a document, with the words to highlight on it."""

import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from PIL import Image
from rich.text import Text

from docchat.documents import Document, Library, Unreadable
from docchat.documents.endings import is_markdown
from docchat.errors import DocchatError
from docchat.places import Citation, Place
from docchat.ui.render.lines import colour
from docchat.ui.render.pieces import Splitter
from docchat.ui.render.sheet import SheetRows
from docchat.ui.themes import Palette
from docchat.utils.job import Job
from docchat.utils.text import clean, one_line

COLOURED_WHOLE = 150_000
LARGEST_RENDERED = 1_000_000
MOST_MARKED_LINES = 500
MOST_MARKED_WORDS = 300
_ELLIPSIS = re.compile(r"\.\.\.|…")
_FRONT_MATTER = re.compile(r"\A---\n(\w.*?\n)---$", re.DOTALL | re.MULTILINE)
Marks = dict[int, list[tuple[int, int]]]
"""Columns to highlight, by line; an empty list marks the line alone."""


def find_words(parts: Iterable[str], lines: dict[int, str]) -> Marks:
    """Find each part's words in some numbered lines, in order, whatever their case and whatever lies between them.

    >>> find_words(["ninety DAYS"], {4: "Give ninety", 5: "days' notice"})
    {4: [(5, 11)], 5: [(0, 4)]}
    """
    marks: Marks = {}
    text, searched = "\n".join(lines.values()), 0
    for part in parts:
        words = re.findall(r"\w+", part)[:MOST_MARKED_WORDS]
        if not words:
            continue
        # Signs at the ends, as in "$50." or "(a)", are highlighted too where the page has them.
        before, *_, after = (re.escape(signs) for signs in re.split(r"\w+", part.strip()))
        pattern = f"(?:{before})?" + r"\W*".join(words) + f"(?:{after})?"
        if not (found := re.compile(pattern, re.IGNORECASE).search(text, searched)):
            continue
        searched, offset = found.end(), 0
        for number, line in lines.items():
            start, end = max(0, found.start() - offset), min(len(line), found.end() - offset)
            if start < end:
                marks.setdefault(number, []).append((start, end))
            offset += len(line) + 1
    return marks


class PagePicture(NamedTuple):
    """A picture of a page, and the share of the way down it at which the highlight is, if it has one."""

    picture: Image.Image
    highlight: float | None


@dataclass
class Page:
    """A page of a document, opened at a place. A PDF may come with this page alone, and is then `is_peeked`.

    >>> page = Page.open(library, Place("notes.md", line=3, quote="maria OWNS"), Job())
    >>> page.first_marked, page.marks[3], page.title(40)
    (3, [(26, 36)], 'notes.md')
    """

    document: Document
    place: Place
    number: int
    page_count: int
    is_peeked: bool = False
    is_from_ocr: bool = False
    marks: Marks = field(default_factory=dict)
    wanted: re.Pattern[str] | None = None
    """What the user is finding."""
    coloured: tuple[Palette, list[Text]] | None = None
    markdown: Splitter | None = None
    sheet: SheetRows | None = None
    printed: PagePicture | None = None

    @classmethod
    def open(cls, library: Library, place: Place, job: Job) -> "Page":
        """Open the page of a place, with its quote or lines marked."""
        number = place.page or 1
        if not (page := cls._peek(library, place, job)):
            try:
                document = library.open(place.path, job)
            except Unreadable as error:
                return cls._without_text(library, place, error)
            page = cls(document, place, min(number, document.page_count), document.page_count)
            page.is_from_ocr = not page.is_plain_text and page.number in document.structure.ocr_pages
        page._mark()
        return page

    @classmethod
    def _peek(cls, library: Library, place: Place, job: Job) -> "Page | None":
        """Get one page of a PDF that has not been read yet, without waiting for the rest, if the page has text."""
        entry = library.workspace.file(place.path)
        if not entry.path.lower().endswith(".pdf") or library.without_a_reader(entry):
            return None
        number = place.page or 1
        try:
            count, text = library.peek(place.path, number, job)
        except DocchatError:
            return None
        if not text.strip():
            return None
        document = Document(entry, "pdf", [""] * (number - 1) + [text], paged=True)
        return cls(document, place, number, count, is_peeked=True)

    @classmethod
    def _without_text(cls, library: Library, place: Place, error: Unreadable) -> "Page":
        """Open a scan that gave no text, since it can still be looked at; raise any other failure."""
        entry, number = library.workspace.file(place.path), place.page or 1
        is_pdf = error.reason == "no text" and entry.path.lower().endswith(".pdf")
        if not is_pdf and error.reason != "image":
            raise error
        document = Document(entry, "pdf" if is_pdf else "image", [""] * number, is_pdf, [str(error)])
        return cls(document, place, number, number)

    def _mark(self) -> None:
        """Mark the place's lines and, in them, its quote. With no lines, the quote is looked for from the top."""
        first, last = self.place.line, self.place.end_line
        wanted = (last or first) - first + 1 if first else MOST_MARKED_LINES
        lines = dict(self.lines(first or 1, max(1, min(wanted, MOST_MARKED_LINES))))
        if first:
            self.marks = {number: [] for number in lines}
        self.marks |= find_words(_ELLIPSIS.split(self.place.quote or ""), lines)

    def prepare(self, palette: Palette) -> "Page":
        """Do the slow part of drawing, and return the page. A file is coloured whole, since a string may span lines."""
        size, is_rendered = self.document.entry.size, is_markdown(self.document.path)
        if not self.is_plain_text or size > (LARGEST_RENDERED if is_rendered else COLOURED_WHOLE):
            return self
        text = "\n".join(line for _, line in self.document.lines())
        if is_rendered:
            self.markdown = Splitter()
            self.markdown.feed(_FRONT_MATTER.sub(r"```yaml\n\1```", text), is_last=True)
        else:
            self.coloured = palette, colour(clean(text), self.document.path, palette)
        return self

    def read_sheet(self, earlier: "Page | None", job: Job) -> "Page":
        """Read a sheet as far as its mark, and return the page. An earlier page lends the same sheet's rows."""
        if earlier and (earlier.document.entry, earlier.number) == (self.document.entry, self.number):
            self.sheet = earlier.sheet
        else:
            self.sheet = SheetRows.of(self.document, self.number)
        if self.sheet is not None:
            self.sheet.read(job, self.first_marked)
        return self

    def read_rest(self, job: Job) -> int:
        """Read what was not needed to show the mark, and count the lines."""
        if self.sheet is not None:
            self.sheet.read(job)
        return self.document.line_count(self.number)

    def draw(self, library: Library, job: Job) -> "Page":
        """Have a worker draw the page as it is printed, with the quote's lines highlighted, and return the page."""
        lines = [number for number, spans in self.marks.items() if spans] or list(self.marks)
        png, page_count, highlight = library.printed(self.document.entry, self.number, lines, job)
        self.printed = PagePicture(Image.open(io.BytesIO(png), formats=["PNG"]).convert("RGB"), highlight)
        self.page_count = max(self.page_count, page_count)
        return self

    @property
    def is_printable(self) -> bool:
        """Whether there is a picture of the page to show."""
        return self.document.kind in ("pdf", "image")

    @property
    def first_marked(self) -> int:
        """The line to bring into sight."""
        return min(self.marks, default=1)

    @property
    def is_plain_text(self) -> bool:
        """Whether the lines are the file's own, and not read out of another format."""
        return self.document.kind in ("text", "html")

    @property
    def is_prose(self) -> bool:
        """Whether the file's line breaks may be only where its page or its editor wrapped."""
        return self.document.kind == "pdf" or self.document.path.lower().endswith(".txt")

    @property
    def is_script(self) -> bool:
        """Whether /run takes the file."""
        return self.document.path.endswith(".py")

    def lines(self, start: int, most: int) -> Iterator[tuple[int, str]]:
        """Yield some numbered lines."""
        return islice(self.document.lines(self.number, start), most)

    def whole(self, library: Library, job: Job) -> Document:
        """Give the document with all its pages."""
        return library.open(self.document.path, job) if self.is_peeked else self.document

    def title(self, width: int) -> str:
        """Name the file and the page. Where that is too long the folder goes first, and then the name's end."""
        document, where = self.document, ""
        if document.paged:
            where = f" · page {self.number} of {self.page_count}"
        if any(names := document.titles[self.number - 1 : self.number]):
            where += f" · {one_line(names[0])}"
        name = document.path
        if len(name + where) > width:
            name = name.rpartition("/")[2]
        return one_line(name, max(width // 2, width - len(where), 1)) + where

    def warnings(self, target: Place | Citation) -> list[str]:
        """Say why the page may not be what the user takes it for."""
        found = []
        if isinstance(target, Citation) and target.status == "failed":
            found.append(f"This citation failed its check: {target.reason}.")
        if isinstance(target, Citation) and target.version and target.version != self.document.entry.version:
            found.append("This file has changed since it was cited.")
        if self.is_from_ocr:
            found.append("Some or all of this page's text is from OCR, so check figures against the original.")
        if self.printed and self.marks and self.printed.highlight is None:
            found.append("These words have no place on the printed page; they may be a field's or a comment's.")
        return [*found, *self.document.gaps]

    def find(self, library: Library, after: int, step: int, job: Job) -> Place | None:
        """Find the next or previous line that holds what is wanted, going round the whole document."""
        here = (self.number, after)
        first = last = before = None
        for last in self._matches(library, job):
            first = first or last
            position = (last.page or 1, last.line or 1)
            if step > 0 and position > here:
                return last
            if position < here:
                before = last
            elif step < 0 and before:
                return before
        return first if step > 0 else before or last

    def _matches(self, library: Library, job: Job) -> Iterator[Place]:
        """Yield every match in the document."""
        if not self.wanted:
            return
        for block in self.whole(library, job).blocks():
            job.check()
            line, counted = block.first_line, 0
            for found in self.wanted.finditer(block.text):
                line += block.text.count("\n", counted, found.start())
                counted = found.start()
                yield Place(self.document.path, block.page, line, line + found[0].count("\n"), found[0])
