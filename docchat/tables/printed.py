"""The tables inside a PDF, Word, HTML or Markdown file, taken from the document's text."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, zip_longest
from typing import NamedTuple

from docchat.documents.document import Document
from docchat.documents.html_tables import html_rows
from docchat.documents.ranges import Part, blocks_of
from docchat.documents.structure import TableSpan
from docchat.tables.records import PrintedTable
from docchat.utils.text import one_line

LINES_ABOVE = 8
"""How far above a table its caption, its scale or a header that stands apart may be."""
MOST_HEADER_LINES = 5
LONGEST_CAPTION = 80
_SCALE = re.compile(
    r"\(?\b(?:(?:amounts|dollars|figures|shares|[A-Z]{3}) )?in (?:[$€£] ?)?(?:thousands|millions|billions)\b[^|().]*\)?"
    r"|\([$€£]? ?['’]?000s?\)|[$€£] ?['’]?000s?\b|\([$€£] ?(?:mn?|bn|k)\)",
    re.IGNORECASE,
)
_AMOUNT = re.compile(r"(?!(?:19|20)\d\d\b)[-−($€£¥\s]*\d[\d.,\s]*[%)]*")
_RULE = re.compile(r"[\s|:+=]*-[\s|:+=-]*")
_EMPHASIS = re.compile(r"(\*\*|__|`|\*)(\S(?:.*?\S)?)\1")
_CONTINUED = re.compile(r"\bcont(?:inued|['’]d)\b", re.IGNORECASE)
Cells = list[str]


class Draft(NamedTuple):
    """A table's rows as printed, and the lines of text just above it. `header_rows` is None if that is not known.

    >>> _finish(Draft("p.2", ["Fees", "(in thousands)"], [["", "2025"], ["Rent", "5"]], 1), 1)
    PrintedTable(table='t', place='p.2', names=['', '2025'], rows=[['Rent', '5']], caption='Fees', scale='in thousands')
    """

    place: str
    above: list[str]
    rows: list[Cells]
    header_rows: int | None


def printed_tables(document: Document, part: Part) -> list[PrintedTable]:
    r"""Give the tables that lie in a part of a document, wholly or partly, named t, t2, t3…

    >>> _ = Path("fees.md").write_text("# Fees\n\n| Item | Cost |\n|---|--:|\n| **Rent** | 5 |\n")
    >>> printed_tables(library.open("fees.md"), Part())
    [PrintedTable(table='t', place='line 3', names=['Item', 'Cost'], rows=[['Rent', '5']], caption='Fees', scale='')]
    """
    drafts = _web_drafts(document, part) if document.kind == "html" else _Reader(document).drafts(part)
    return [_finish(draft, number) for number, draft in enumerate(drafts, 1)]


class _Reader:
    r"""Turns a document's spans into tables, joining a header to its rows and a table to its next page.

    >>> from docchat.documents.structure import Structure
    >>> spans = Structure(tables=[TableSpan(1, 1, 2), TableSpan(2, 1, 2)])
    >>> pages = ["item | cost\ntea | 4", "item | cost\njam | 5"]
    >>> list(_Reader(Document(workspace.file("notes.md"), "pdf", pages, True, structure=spans)).drafts(Part(2)))
    [Draft(place='p.1-2', above=[], rows=[['item', 'cost'], ['tea', '4'], ['jam', '5']], header_rows=1)]
    """

    def __init__(self, document: Document) -> None:
        """Prepare to read pages as they are needed."""
        self._document = document
        self._furniture = set(document.structure.furniture)
        self._pages: dict[int | None, list[str]] = {}

    def drafts(self, part: Part) -> Iterator[Draft]:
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

    def _draft(self, run: list[TableSpan]) -> Draft:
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
        return Draft(place, above, rows, header_rows or None)

    def _is_header_of(self, run: list[TableSpan], span: TableSpan) -> bool:
        """Tell whether a few lines with no amounts are the header of the rows that follow, which have none."""
        head = run[0]
        if len(run) > 1 or head.page != span.page or span.line - head.end_line > LINES_ABOVE + 1:
            return False
        lines, rows = self._rows(head), self._rows(span)
        if len(lines) > MOST_HEADER_LINES or any(map(_has_amount, lines)):
            return False
        first_wide = next((row for row in rows if sum(map(bool, row)) > 1), [])
        return _has_amount(first_wide) and max(map(len, rows)) - max(map(len, lines)) in (0, 1)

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
        return is_as_wide and (rows[0] == opening[0] or _has_amount(rows[0]))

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


def _has_amount(row: Sequence[str]) -> bool:
    """Tell whether a row has a figure that is not a year, and so is no header.

    >>> _has_amount(["Rent", "$ (1,200)"]), _has_amount(["", "2025"])
    (True, False)
    """
    return any(_AMOUNT.fullmatch(cell) for cell in row)


def _web_drafts(document: Document, part: Part) -> Iterator[Draft]:
    """Yield the tables of a web page, whose text is its source.

    >>> _ = Path("a.html").write_text("<p>Fees<table><tr><th>Item<th colspan=2>Cost<tr><td>Rent<td>$<td>5</table>")
    >>> list(_web_drafts(library.open("a.html"), Part()))
    [Draft(place='', above=['Fees'], rows=[['Item', 'Cost'], ['Rent', '$5']], header_rows=1)]
    """
    source = "\n".join(block.text for block in blocks_of(document, part))
    above: list[str] = []
    for _, group in groupby(html_rows(source), key=bool):  # A row of no cells starts and ends each table.
        rows = [row for row in group if any(row)]
        start = next((at for at, row in enumerate(rows) if len(row) > 1), len(rows))
        above += [row[0] for row in rows[:start]]
        if len(rows) - start > 1:
            cells = _without_spacers(rows[start:])
            yield Draft("", above[-LINES_ABOVE:], cells, _header_height(cells))
            above = []


def _header_height(rows: list[Cells]) -> int | None:
    """Count a web table's header lines: down to the first that names the rows' labels too, or to the first amount.

    >>> _header_height([["", "Year ended"], ["", "2025"], ["Revenue:", ""], ["Product", "5"]])
    2
    """
    first_amount = next((at for at, row in enumerate(rows) if _has_amount(row)), 1)
    height = 0
    for at, (corner, *names) in enumerate(rows[: min(first_amount, MOST_HEADER_LINES)], 1):
        if any(names):
            height = at
            if corner:
                break
    return height or None


def _without_spacers(rows: list[Cells]) -> list[Cells]:
    """Undo a typesetter's layout, in which a currency sign or a closing bracket has a cell of its own.

    >>> _without_spacers([["", "2025", "", "", ""], ["Loss", "$", "(5", ")", ""], ["Tax", "2", "", "", ""]])
    [['', '2025'], ['Loss', '$(5)'], ['Tax', '2']]
    """
    for row in rows:
        for at in range(1, len(row)):
            if row[at - 1] in ("$", "€", "£", "¥") and row[at]:
                row[at - 1], row[at] = "", row[at - 1] + row[at]
            elif row[at] in (")", "%", ")%") and _has_amount(row[at - 1 : at]):
                row[at - 1], row[at] = row[at - 1] + row[at], ""
    columns: list[Cells] = []
    for column in zip_longest(*rows, fillvalue=""):
        is_unnamed = not any(cell and not _has_amount([cell]) for cell in column[:MOST_HEADER_LINES])
        if len(columns) > 1 and is_unnamed and not any(map(all, zip(columns[-1], column))):
            columns[-1] = [left or right for left, right in zip(columns[-1], column)]
        elif any(column):
            columns.append(list(column))
    return [list(row) for row in zip(*columns)]


def _finish(draft: Draft, number: int) -> PrintedTable:
    """Name a table and its columns, and find its caption and its scale.

    >>> rows = [["", "Year ended"], ["(In millions)", "2025", "2024"], ["Sales", "5", "4"]]
    >>> table = _finish(Draft("p.9", [], rows, 2), 2)
    >>> table.table, table.names, table.scale
    ('t2', ['', '2025', '2024'], 'In millions')
    """
    height = draft.header_rows or 0
    rows = draft.rows[height:]
    own_words = [" | ".join(row) for row in draft.rows[: height + 2]]
    # The lines above belong to this table only as far back as the previous one.
    above = draft.above[max((at + 1 for at, line in enumerate(draft.above) if " | " in line), default=0) :]
    scale = _SCALE.search(" | ".join([*own_words, " ".join(above)]))
    rows = [row for at, row in enumerate(rows) if at > 1 or _SCALE.sub("", "".join(row)).strip()]
    titles = [line for line in above if not _SCALE.search(line) and not line.endswith(")")]
    caption = titles[-1].lstrip("# ") if titles and len(titles[-1]) <= LONGEST_CAPTION else ""
    return PrintedTable(
        "t" if number == 1 else f"t{number}",
        draft.place,
        _names([[_SCALE.sub("", cell).strip() for cell in row] for row in draft.rows[:height]]),
        rows,
        one_line(caption),
        one_line(scale[0].strip("() ,"), LONGEST_CAPTION) if scale else "",
    )


def _names(lines: list[Cells]) -> Cells:
    """Join a header's lines into names. A heading over several columns is used only where their names repeat.

    >>> _names([["", "December 31,", "December 25,"], ["", "2022", "2021"]])
    ['', 'December 31, 2022', 'December 25, 2021']
    >>> _names([["", "2025", "", "2024"], ["Item", "Units", "Cost", "Units", "Cost"]])
    ['Item', '2025 Units', '2025 Cost', '2024 Units', '2024 Cost']
    """
    width = max(map(len, lines), default=0)
    lines = [line + [""] * (width - len(line)) for line in lines]
    most = max((sum(map(bool, line[1:])) for line in lines), default=0)
    headings = [line for line in lines if 0 < sum(map(bool, line[1:])) * 2 <= most]
    names = [" ".join(filter(None, parts)) for parts in zip(*(line for line in lines if line not in headings))]
    for line in reversed(headings):
        repeated = {name for name in names if names.count(name) > 1}
        heading = ""
        for column in range(1, width):
            heading = line[column] or heading
            if names[column] in repeated or not names[column]:
                names[column] = f"{heading} {names[column]}".strip()
    return names
