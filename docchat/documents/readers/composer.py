"""Composer: puts a document's text together piece by piece, and notes the lines of its sections and tables."""

from docchat.documents.outlines.lines import short_title
from docchat.documents.outlines.rows import barred_tables
from docchat.documents.readers.base import Extracted
from docchat.documents.readers.tidy import tidy
from docchat.documents.structure import LineSpan, Section, Structure, TableSpan

MOST_GAPS = 12


class Composer:
    r"""A document being written. Pieces are tidied as they come, so that their lines stay where they were counted.

    >>> composer = Composer()
    >>> composer.add("Dear Maria"), composer.add("Fees", heading="Fees"), composer.add_prose("Item | Cost\nTea | 4")
    (1, 3, 5)
    >>> text = composer.finished("letter", title="Offer")
    >>> text.structure.sections, text.structure.tables
    ([Section(title='Fees', level=1, page=None, line=3)], [TableSpan(page=None, line=5, end_line=6, header_rows=1)])
    """

    def __init__(self, paged: bool = False, separator: str = "\n\n") -> None:
        """Start an empty document; one that is `paged` needs a `new_page` before its first piece."""
        self.sections: list[Section] = []
        self.tables: list[TableSpan] = []
        self.gaps: list[str] = []
        self.ocr_lines: list[LineSpan] = []
        self.wants_ocr = False
        self._paged, self._separator = paged, separator
        self._pages: list[list[str]] = [] if paged else [[]]
        self._last_line = 0

    @property
    def page(self) -> int | None:
        """The number of the page that is being written."""
        return len(self._pages) if self._paged else None

    @property
    def pages(self) -> list[str]:
        """The text so far."""
        return ["".join(pieces) for pieces in self._pages]

    def new_page(self, heading: str = "") -> None:
        """Turn to a new page, which is a section if it has a `heading`."""
        self._pages.append([])
        self._last_line = 0
        if heading:
            self.sections.append(Section(short_title(tidy(heading)), 1, self.page, 1))

    def add(self, text: str, heading: str = "", level: int = 1, separator: str = "") -> int:
        """Add a piece, which starts a section if it has a `heading`, and return the number of its first line."""
        separator = (separator or self._separator) if self._last_line else ""
        line = max(self._last_line + separator.count("\n"), 1)
        if text := tidy(text):
            self._pages[-1] += [separator, text]
            self._last_line = line + text.count("\n")
            if heading:
                self.sections.append(Section(short_title(tidy(heading)), level, self.page, line))
        return line

    def add_prose(self, text: str) -> int:
        """Add a piece whose runs of lines with bars are tables."""
        line = self.add(text)
        if "|" in text:
            self._add_tables(barred_tables(tidy(text)), line)
        return line

    def add_table(self, rows: list[str], header_rows: int) -> None:
        """Add a table's rows, a line for each."""
        line = self.add("\n".join(rows))
        self.tables.append(TableSpan(self.page, line, self._last_line, header_rows))

    def add_document(self, document: Extracted, label: str, level: int) -> None:
        """Add all of an inner document on the next line, with its sections below `level` and its gaps as `label`'s."""
        sections: dict[int, list[Section]] = {}
        tables: dict[int, list[TableSpan]] = {}
        ocr_lines: dict[int, list[LineSpan]] = {}
        for section in document.structure.sections:
            sections.setdefault(section.page or 1, []).append(section)
        for table in document.structure.tables:
            tables.setdefault(table.page or 1, []).append(table)
        for span in document.structure.ocr_lines:
            ocr_lines.setdefault(span.page, []).append(span)
        for number, text in enumerate(document.pages, 1):
            if not text.strip():
                continue
            if document.titles:
                self.add(f"[{document.titles[number - 1]}]", separator="\n")
            line = self.add(text, separator="\n")
            for section in sections.get(number, ()):
                self.sections.append(Section(section.title, section.level + level, self.page, section.line + line - 1))
            self._add_tables(tables.get(number, []), line)
            for span in ocr_lines.get(number, ()):
                self.ocr_lines.append(LineSpan(self.page or 1, span.line + line - 1, span.end_line + line - 1))
        self.gaps += [f"{label} {gap}" for gap in document.gaps]
        self.wants_ocr |= document.wants_ocr

    def finished(self, kind: str, title: str = "", date: str = "") -> Extracted:
        """Give the whole document. Of very many gaps, the rest are only counted."""
        gaps = self.gaps[:MOST_GAPS]
        if len(self.gaps) > MOST_GAPS:
            gaps.append(f"has {len(self.gaps) - MOST_GAPS:,} more parts that were not read")
        title = short_title(tidy(title))
        structure = Structure(title, date, self.sections, self.tables, ocr_lines=self.ocr_lines)
        return Extracted(kind, self.pages, self._paged, gaps, wants_ocr=self.wants_ocr, structure=structure)

    def _add_tables(self, tables: list[TableSpan], line: int) -> None:
        """Note the tables of a piece that starts at `line`."""
        for table in tables:
            self.tables.append(
                TableSpan(self.page, table.line + line - 1, table.end_line + line - 1, table.header_rows)
            )
