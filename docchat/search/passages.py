"""Cutting documents into passages that start at headings and end where a paragraph, sentence or row does."""

import os
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple

from docchat.documents import Document, Window
from docchat.documents.markup import JSON_ENDINGS, unescaped_json, visible_text
from docchat.documents.notation import CELL_BREAK
from docchat.documents.outlines.definitions import CODE_EXTENSIONS
from docchat.places import Place

LONGEST = 1_300
SHORTEST_CUT = 500
LONGEST_HEADING = 120
HEADING_MARKS = 8
LONGEST_HEADER = 600
LARGEST_HTML = 20_000_000
CAPTION_WORDS = 14
# How far before a cut the colon of a list's lead-in is looked for.
LEAD_IN_REACH = 20
SECTION_BREAK = " › "
# Where a passage may end, from best to worst.
_BREAKS = (("\n\n",), (".\n", "。", "?\n", "!\n"), (". ", "? ", "! "), ("\n",), (" ", "，"))
_FILING_NUMBER = re.compile(r"(?<!\S)(?!(?:19|20)\d\d(?!\S))[\d.-]{3,}(?!\S)")
_LEAD_IN = re.compile(r"[:：]\s*$")


@dataclass(frozen=True)
class Hit:
    """A passage of a document, word for word. Its first and last lines may be parts of lines.

    `title` is the document's, `section` names the headings above, and `header` has the header rows of its table.

    >>> hit = Hit("deals/acme.pdf", 3, 10, 14, "ninety days", "Master agreement", "Term › Notice")
    >>> print(hit.place); hit.name
    deals/acme.pdf p.3:10-14
    'deals/acme Master agreement'
    """

    path: str
    page: int | None
    line: int
    end_line: int
    text: str
    title: str = ""
    section: str = ""
    header: str = ""
    copies: tuple[str, ...] = ()
    """The other files that have the same passage."""

    @property
    def place(self) -> Place:
        """Where the passage is."""
        return Place(self.path, self.page, self.line, self.end_line)

    @property
    def name(self) -> str:
        """The words by which its document goes: the file's name and the title."""
        return f"{os.path.splitext(self.path)[0]} {self.title}".strip()

    @property
    def labels(self) -> str:
        """All that says what the passage is about, apart from its own words."""
        return " ".join(f"{self.name} {self.section} {self.header}".split())

    @property
    def caption(self) -> str:
        """The document's name and the section, as a model reads them: without filing numbers or repeats."""
        name = _FILING_NUMBER.sub(" ", self.name.replace("_", " ")).split()
        distinct = {word.lower(): word for word in name}.values()
        parts = [" ".join(list(distinct)[:CAPTION_WORDS]), self.section.replace(SECTION_BREAK, ", ")]
        return ". ".join(dict.fromkeys(filter(None, parts)))

    @property
    def with_header(self) -> str:
        """Its text, under its table's header if that stands in an earlier passage."""
        if self.header in self.text:
            return self.text
        return f"{self.header}\n{self.text}"

    @property
    def is_code(self) -> bool:
        """Whether its file is a program's source."""
        return os.path.splitext(self.path)[1][1:].lower() in CODE_EXTENSIONS

    def part(self, start: int, end: int) -> Place:
        """Give the place of some of its characters, with their words."""
        first, last = (self.line + self.text.count("\n", 0, at) for at in (start, end))
        return Place(self.path, self.page, first, last, self.text[start:end])


class Passage(NamedTuple):
    r"""A passage as the index keeps it. `labels` has a line each for the file's name, title and section, then header.

    >>> Passage(None, 7, "lease\nOffice lease\nRent\n", "It is due.").as_hit("lease.md").section
    'Rent'
    """

    page: int | None
    line: int
    labels: str
    text: str

    def as_hit(self, path: str) -> Hit:
        """Give the passage as a result of a search."""
        _, title, section, header = self.labels.split("\n", 3)
        return Hit(path, self.page, self.line, self.line + self.text.count("\n"), self.text, title, section, header)


def cut(text: str, start: int, end: int) -> int:
    r"""Find where the passage that begins at `start` should stop, in a stretch of text that goes on to `end`.

    >>> text = "One more sentence. " * 100
    >>> cut(text, 0, len(text)), text[: cut(text, 0, len(text))][-10:], cut("x" * 2000, 0, 2000)
    (1291, ' sentence.', 1300)
    """
    limit = start + LONGEST
    if limit >= end:
        return end
    for marks in _BREAKS:
        stop = limit
        while (found := max([text.rfind(mark, start + SHORTEST_CUT, stop) for mark in marks])) >= 0:
            if _may_stop(text, start, found):
                return found + 1
            stop = found
    return limit


def _may_stop(text: str, start: int, last: int) -> bool:
    r"""Tell whether a passage may have this last character, which is neither in a row nor after a list's lead-in.

    >>> text = "Fees:\nNo. 4 | 10\n"
    >>> [_may_stop(text, 0, last) for last in (5, 8, 16)]
    [False, False, True]
    """
    if _LEAD_IN.search(text[max(start, last - LEAD_IN_REACH) : last]):
        return False
    if text[last] == "\n":
        return True
    line_start = text.rfind("\n", start, last) + 1
    if line_start <= start:  # A row that is longer than a passage has to be cut somewhere.
        return True
    rest_of_line = text[last : last + LONGEST].partition("\n")[0]
    return CELL_BREAK not in text[line_start:last] + rest_of_line


class Layout:
    r"""Follows a document's structure while its windows go by in order, and cuts each into passages.

    >>> _ = Path("a.md").write_text("# Lease\n## Rent\nPay on time.\n## Pets\nNone.")
    >>> [(each.line, each.as_hit("a.md").section) for each in passages(library.open("a.md"))]
    [(1, 'Lease › Rent'), (4, 'Lease › Pets')]
    """

    def __init__(self, document: Document) -> None:
        """Note where each section, table and running head is."""
        structure = document.structure
        name = os.path.splitext(os.fsencode(document.path).decode(errors="replace"))[0]
        self._name = f"{_one_line(name)}\n{_one_line(structure.title)}"
        self._headings = [(each.page or 0, each.line) for each in structure.sections]
        # The most that a heading's line holds if no text is run in after it.
        self._lengths = {(each.page or 0, each.line): len(each.title) + HEADING_MARKS for each in structure.sections}
        self._tables = structure.tables
        self._table_ends = [(each.page or 0, each.end_line + 1) for each in structure.tables]
        # A first page keeps its head, which is often the only place that gives a name or a number.
        self._furniture = sorted((page, line) for page, line in structure.furniture if page > 1)
        self._headers: dict[int, str] = {}
        self._sections: list[str] = []
        above: list[tuple[int, str]] = []
        for section in structure.sections:
            while above and above[-1][0] >= section.level:
                above.pop()
            title = _one_line(section.title)
            self._sections.append(above[-1][1] + SECTION_BREAK + title if above else title)
            above.append((section.level, title))

    def passages(self, window: Window) -> Iterator[Passage]:
        """Yield the passages of the next window."""
        page, line, text = window
        for start, stretch_end, is_furniture in self._stretches(window):
            while start < stretch_end:
                end = cut(text, start, stretch_end)
                piece = text[start:end]
                if (body := piece.strip()) and not is_furniture:
                    first = line + piece.count("\n", 0, piece.find(body[0]))
                    yield Passage(page, first, self._labels(page or 0, first, body), body)
                start, line = end, line + piece.count("\n")

    def _stretches(self, window: Window) -> Iterator[tuple[int, int, bool]]:
        """Split a window before each heading, after each table, and round each running head."""
        page, first, text = window.page or 0, window.first_line, window.text
        if not (self._headings or self._tables or self._furniture):
            yield 0, len(text), False
            return
        lines = text.split("\n")

        def within(places: list[tuple[int, int]]) -> set[int]:
            """Count from the window's first line to each of the places that are in it."""
            low, high = bisect_left(places, (page, first)), bisect_left(places, (page, first + len(lines)))
            return {line - first for _, line in places[low:high]}

        headings, furniture = within(self._headings), within(self._furniture)
        stops = {0, len(lines)} | within(self._table_ends) | furniture | {at + 1 for at in furniture}
        before = None
        for at in sorted(headings):
            # A heading with nothing under it but the next heading goes with that one.
            if before is None or len("".join(lines[before:at]).strip()) > self._lengths[page, first + before]:
                stops.add(at)
            before = at
        # A line starts after the characters of the lines before it, and one line end for each of them.
        characters = [0, *accumulate(map(len, lines))]
        for start, end in pairwise(sorted(stops)):
            yield characters[start] + start, min(characters[end] + end, len(text)), start in furniture

    def _labels(self, page: int, first: int, body: str) -> str:
        """Name a passage's document, section and table header."""
        last = first + body.count("\n")
        headings_before = bisect_right(self._headings, (page, last))
        section = self._sections[headings_before - 1] if headings_before else ""
        header = self._header(page, first, last, body) if self._tables else ""
        return f"{self._name}\n{section}\n{header}"

    def _header(self, page: int, first: int, last: int, body: str) -> str:
        """Give the header of the table that reaches into some lines. It is noted when its own lines go by."""
        number = bisect_right(self._table_ends, (page, first))
        if number == len(self._tables):
            return ""
        table = self._tables[number]
        if (table.page or 0, table.line) > (page, last):
            return ""
        rows = [row for line, row in enumerate(body.split("\n"), first) if line in table.header_lines]
        if rows:
            self._headers[number] = "\n".join([self._headers.get(number, ""), *rows]).strip("\n")[:LONGEST_HEADER]
        return self._headers.get(number, "")


def _one_line(text: str) -> str:
    r"""Make a name fit to be a line of a passage's labels.

    >>> _one_line("Office\n  lease")
    'Office lease'
    """
    return " ".join(text.split())[:LONGEST_HEADING]


def passages(document: Document) -> Iterator[Passage]:
    r"""Yield a document's passages in order.

    >>> _ = Path("a.md").write_text("# Rent\n\n| Month | Due |\n|---|---|\n" + "| January | 40 |\n" * 100)
    >>> [(each.line, each.as_hit("a.md").header.partition("\n")[0]) for each in passages(library.open("a.md"))]
    [(1, '| Month | Due |'), (79, '| Month | Due |')]
    """
    layout, windows = Layout(document), document.blocks()
    if document.kind == "html" and document.entry.size < LARGEST_HTML:
        source = "\n".join(window.text for window in windows)
        windows = Document(document.entry, "text", [visible_text(source)]).blocks()
    elif document.path.lower().endswith(JSON_ENDINGS):
        windows = (window._replace(text=unescaped_json(window.text)) for window in windows)
    for window in windows:
        yield from layout.passages(window)
