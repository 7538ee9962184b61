"""The tables that a document's structure marks in its lines, whose cells are parted by bars."""

import re
from collections.abc import Iterator

from docchat.documents.document import Document
from docchat.documents.ranges import Part
from docchat.documents.structure import TableSpan
from docchat.tables.printed.decimals import decimal_mark
from docchat.tables.printed.drafts import (
    LINES_ABOVE,
    MOST_HEADER_LINES,
    Cells,
    TableDraft,
    finish,
    has_amount,
)
from docchat.tables.printed.web import web_drafts
from docchat.tables.records import PrintedTable

_RULE = re.compile(r"[\s|:+=]*-[\s|:+=-]*")
_EMPHASIS = re.compile(r"(\*\*|__|`|\*)(\S(?:.*?\S)?)\1")
_CONTINUED = re.compile(r"\bcont(?:inued|['’]d)\b", re.IGNORECASE)


def printed_tables(document: Document, part: Part) -> list[PrintedTable]:
    r"""Give the tables that lie in a part of a document, wholly or partly, named t, t2, t3…

    >>> _ = Path("fees.md").write_text("# Fees\n\n| Item | Cost |\n|---|--:|\n| **Rent** | 5 |\n")
    >>> printed_tables(library.open("fees.md"), Part())[0][:5]
    ('t', 'line 3', ['Item', 'Cost'], [['Rent', '5']], 'Fees')
    """
    if document.kind == "html":
        drafts = every_draft = list(web_drafts(document, part))
    else:
        reader = _SpanReader(document)
        drafts, every_draft = list(reader.drafts(part)), list(reader.drafts(Part()))
    mark = decimal_mark(document, every_draft)
    return [finish(draft, number)._replace(decimal_mark=mark) for number, draft in enumerate(drafts, 1)]


class _SpanReader:
    r"""Turns a document's spans into tables, joining a header to its rows and a table to its next page.

    >>> from docchat.documents.structure import Structure
    >>> spans = Structure(tables=[TableSpan(1, 1, 2), TableSpan(2, 1, 2)])
    >>> pages = ["item | cost\ntea | 4", "item | cost\njam | 5"]
    >>> document = Document(workspace.file("notes.md"), "pdf", pages, True, structure=spans)
    >>> list(_SpanReader(document).drafts(Part(2)))
    [TableDraft(place='p.1-2', above=[], rows=[['item', 'cost'], ['tea', '4'], ['jam', '5']], header_rows=1)]
    """

    def __init__(self, document: Document) -> None:
        """Prepare to read pages as they are needed."""
        self._document = document
        self._furniture = set(document.structure.furniture)
        self._pages: dict[int | None, list[str]] = {}

    def drafts(self, part: Part) -> Iterator[TableDraft]:
        """Yield each table that has a line within a part."""
        runs: list[list[TableSpan]] = []
        for span in self._document.structure.tables:
            if runs and (self._is_header_of(runs[-1], span) or self._goes_on(runs[-1], span)):
                runs[-1].append(span)
            else:
                runs.append([span])
        for run in runs:
            if any(_overlaps(span, part) for span in run):
                yield self._draft(run)

    def _draft(self, run: list[TableSpan]) -> TableDraft:
        """Make one table of a run of spans."""
        first, last = run[0], run[-1]
        rows = self._rows(first)
        # Markdown's rule counts among a span's header lines, but is no row.
        header_rows = len(self._rows(first._replace(end_line=first.line + first.header_rows - 1)))
        above = self._text(first.page, max(1, first.line - LINES_ABOVE), first.line)
        for before, span in zip(run, run[1:]):
            more = self._rows(span)
            if span.page == before.page:
                # A header that stands apart has lost the empty cell over the rows' labels.
                width = max(map(len, more))
                rows = [[""] * (width - len(row)) + row if row[0] else row for row in rows]
                header_rows = len(rows)
                above += self._text(span.page, before.end_line + 1, span.line)
            elif more[:header_rows] == rows[:header_rows]:
                more = more[header_rows:]
            rows += more
        place = f"line {first.line}" if first.page is None else f"p.{first.page}"
        if last.page != first.page:
            place += f"-{last.page}"
        return TableDraft(place, above, rows, header_rows or None)

    def _is_header_of(self, run: list[TableSpan], span: TableSpan) -> bool:
        """Tell whether a few lines with no amounts are the header of the rows that follow, which have none."""
        head = run[0]
        if len(run) > 1 or head.page != span.page or span.line - head.end_line > LINES_ABOVE + 1:
            return False
        lines, rows = self._rows(head), self._rows(span)
        if len(lines) > MOST_HEADER_LINES or any(map(has_amount, lines)):
            return False
        first_wide = next((row for row in rows if sum(map(bool, row)) > 1), [])
        return has_amount(first_wide) and max(map(len, rows)) - max(map(len, lines)) in (0, 1)

    def _goes_on(self, run: list[TableSpan], span: TableSpan) -> bool:
        """Tell whether a span at the top of a page carries on the table at the foot of the page before."""
        last = run[-1]
        if last.page is None or span.page != last.page + 1:
            return False
        between = self._text(last.page, last.end_line + 1, None) + self._text(span.page, 1, span.line)
        if any(not line.isdigit() and not _CONTINUED.search(line) for line in between):
            return False
        opening, rows = self._rows(run[0]), self._rows(span)
        is_as_wide = max(map(len, rows)) == max(map(len, self._rows(last)))
        return is_as_wide and (rows[0] == opening[0] or has_amount(rows[0]))

    def _lines(self, page: int | None) -> list[str]:
        """Give a page's lines."""
        if page not in self._pages:
            self._pages[page] = [text for _, text in self._document.lines(page)]
        return self._pages[page]

    def _text(self, page: int | None, start: int, stop: int | None) -> list[str]:
        """Give the lines from `start` up to `stop`, without empty ones, running heads and page numbers."""
        lines = self._lines(page)
        numbers = range(start, stop or len(lines) + 1)
        return [text for at in numbers if (text := lines[at - 1].strip()) and (page, at) not in self._furniture]

    def _rows(self, span: TableSpan) -> list[Cells]:
        """Split a span's lines into cells."""
        lines = self._lines(span.page)[span.line - 1 : span.end_line]
        is_markdown = self._document.kind == "text"
        return [_cells(line, is_markdown) for line in lines if line.strip() and not _RULE.fullmatch(line)] or [[""]]


def _overlaps(span: TableSpan, part: Part) -> bool:
    """Tell whether any line of a span is in a part.

    >>> _overlaps(TableSpan(2, 5, 9), Part(2, 9, 3)), _overlaps(TableSpan(None, 5, 9), Part(end_line=4))
    (True, False)
    """
    page = span.page or 1
    starts_in_time = (page, span.line) <= (part.end_page or page, part.end_line or span.line)
    return starts_in_time and (page, span.end_line) >= (part.page or 1, part.line or 1)


def _cells(line: str, is_markdown: bool) -> Cells:
    r"""Split a row at its bars.

    >>> _cells(r"| **Net** \| gross | 5 |", True), _cells(" | 2025 | a|b", False)
    (['Net | gross', '5'], ['', '2025', 'a|b'])
    """
    if not is_markdown:
        return [cell.strip() for cell in re.split(r"(?<= )\|(?= |$)|^\|(?= )", line)]
    inner = re.sub(r"^\||(?<!\\)\|$", "", line.strip())
    return [_EMPHASIS.sub(r"\2", cell.strip()).replace("\\|", "|") for cell in re.split(r"(?<!\\)\|", inner)]
