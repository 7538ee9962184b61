"""What a document is made of, apart from its words: its title, sections and tables."""

from collections.abc import Sequence
from typing import Any, NamedTuple


class Section(NamedTuple):
    """A heading, slide, sheet, message or definition, and the line on which it starts.

    Level 1 is the outermost. `page` is None in a document without pages.

    >>> Section("4. Fees", level=1, page=None, line=20)._asdict()
    {'title': '4. Fees', 'level': 1, 'page': None, 'line': 20}
    """

    title: str
    level: int
    page: int | None
    line: int


class TableSpan(NamedTuple):
    """The lines of one page that a table takes, a row to a line. Its first `header_rows` lines name the columns.

    >>> list(TableSpan(page=2, line=5, end_line=9, header_rows=2).header_lines)
    [5, 6]
    """

    page: int | None
    line: int
    end_line: int
    header_rows: int = 1

    @property
    def header_lines(self) -> range:
        """The numbers of the header's lines."""
        return range(self.line, self.line + self.header_rows)


class LineSpan(NamedTuple):
    """Some lines of one page. A document without pages has them on page 1.

    >>> LineSpan(page=3, line=1, end_line=8).meets(3, 8, 9), LineSpan(page=3, line=1, end_line=8).meets(3, 9, 9)
    (True, False)
    """

    page: int
    line: int
    end_line: int

    def meets(self, page: int, line: int, end_line: int) -> bool:
        """Tell whether it shares a line with another range."""
        return page == self.page and line <= self.end_line and self.line <= end_line


class Structure(NamedTuple):
    """The parts of one document, each kind in reading order. What is not known is empty.

    `date` is ISO, and may stop at the year or month. `furniture` has the page and line of each running head and page
    number. `page_labels` has every page's printed number, and `ocr_lines` the lines that hold words read by OCR.

    >>> import json
    >>> structure = Structure("Lease", sections=[Section("Rent", 1, 2, 7)], ocr_lines=[LineSpan(2, 1, 4)])
    >>> stored = Structure.from_json(json.loads(json.dumps(structure)))
    >>> stored.sections[0].title, stored.ocr_pages
    ('Rent', [2])
    """

    title: str = ""
    date: str = ""
    sections: Sequence[Section] = ()
    tables: Sequence[TableSpan] = ()
    furniture: Sequence[tuple[int, int]] = ()
    page_labels: Sequence[str] = ()
    ocr_lines: Sequence[LineSpan] = ()

    @property
    def ocr_pages(self) -> list[int]:
        """The pages on which OCR read anything."""
        return sorted({span.page for span in self.ocr_lines})

    @classmethod
    def from_json(cls, fields: Sequence[Any]) -> "Structure":
        """Rebuild a structure from the plain lists that JSON made of it."""
        plain = cls(*fields)
        return plain._replace(
            sections=[Section(*section) for section in plain.sections],
            tables=[TableSpan(*table) for table in plain.tables],
            furniture=[(page, line) for page, line in plain.furniture],
            ocr_lines=[LineSpan(*span) for span in plain.ocr_lines],
        )
