"""Spreadsheets: a page for each sheet, on which line N is row N."""

from docchat.documents.notation import struck, table_row
from docchat.documents.outlines.rows import MOST_HEADER_ROWS, header_rows
from docchat.documents.readers.base import Extracted, Reading
from docchat.documents.readers.office.looks import Look
from docchat.documents.readers.office.package import Package
from docchat.documents.readers.office.workbook import Worksheet, cell_text, is_number, worksheets
from docchat.documents.regions import HEAD_ROWS, MOST_ROWS_TO_PART, find_regions
from docchat.documents.structure import Section, Structure, TableSpan


def read_sheets(data: bytes, package: Package | None, reading: Reading) -> Extracted:
    r"""Read every sheet, hidden ones too. Each is a section.

    >>> import datetime
    >>> data = samples.xlsx(Pay=[[], ["Day", "Pay"], [datetime.date(2025, 3, 4), 7.0], ["=B2+1"]], Empty=[])
    >>> text = read_sheets(data, Package(data), Reading())
    >>> text.titles, text.pages
    (['Pay', 'Empty'], ['\nDay | Pay\n2025-03-04 | 7\n=B2+1 (not calculated)', ''])
    >>> text.structure.tables
    [TableSpan(page=1, line=2, end_line=4, header_rows=1)]
    """
    pages, titles, sections = [], [], []
    tables: list[TableSpan] = []
    for page, sheet in enumerate(worksheets(data, package), 1):
        reading.report(page - 1, sheet.siblings, False)
        lines, rows = _read_rows(sheet)
        pages.append("\n".join(lines))
        titles.append(sheet.name)
        sections.append(Section(sheet.name, 1, page, 1))
        tables += _spans(page, lines, rows)
    return Extracted("sheets", pages, True, titles=titles, structure=Structure(sections=sections, tables=tables))


def _read_rows(sheet: Worksheet) -> tuple[list[str], dict[int, list[str]]]:
    """Give a sheet's lines, and the bare values of as many rows as are searched for tables.

    >>> data = samples.xlsx(A=[[], [None, None, "x"]])
    >>> _read_rows(next(worksheets(data, Package(data))))
    (['', ' |  | x'], {1: ['', '', 'x']})
    """
    lines: list[str] = []
    rows: dict[int, list[str]] = {}
    for number, values in sheet.rows():
        cells = [cell_text(value) for value in values]
        if len(rows) <= MOST_ROWS_TO_PART:
            rows[number] = cells.copy()
        for column, look in sheet.remarks.looks.get(number, {}).items():
            if column < len(cells):
                cells[column] = _as_shown(values[column], look)
        for column, words in sheet.remarks.notes.get(number, {}).items():
            cells[column] += f" {words}"
        lines += [""] * (number - len(lines))
        lines.append(table_row(cells))
    return lines, rows


def _as_shown(value: object, look: Look) -> str:
    """Write a value with what its cell shows: a percentage or money follows the stored number, in brackets.

    >>> _as_shown(0.075, Look("%", "0.0")), _as_shown("Piano", Look("$", "0", is_struck=True))
    ('0.075 (7.5%)', '~~Piano~~')
    """
    text = cell_text(value)
    if is_number(value):
        text = f"{text} ({look.shown(text)})" if look.unit else look.code(text)
    return struck(text) if look.is_struck else text


def _spans(page: int, lines: list[str], rows: dict[int, list[str]]) -> list[TableSpan]:
    """Find the lines that a sheet's tables take. Tables side by side share lines, and so make one span.

    >>> _spans(1, ["Staff", "name | team", "Bo | IT"], {0: ["Staff"], 1: ["name", "team"], 2: ["Bo", "IT"]})
    [TableSpan(page=1, line=2, end_line=3, header_rows=1)]
    """
    is_long = len(rows) > MOST_ROWS_TO_PART
    if is_long:
        rows = dict(list(rows.items())[:HEAD_ROWS])
    spans: list[TableSpan] = []
    for region in find_regions(rows):
        wide = [row for row in region.rows if sum(map(bool, rows[row])) > 1]
        if len(wide) < 2:
            continue
        first = wide[0] if region.header is None else region.header
        end_line = len(lines) if is_long else region.rows[-1] + 1
        if spans and first < spans[-1].end_line:
            spans[-1] = spans[-1]._replace(end_line=max(end_line, spans[-1].end_line))
            continue
        opening = lines[first:end_line][: MOST_HEADER_ROWS + 1]
        height = header_rows(opening[: opening.index("")] if "" in opening else opening)
        spans.append(TableSpan(page, first + 1, end_line, height))
    return spans
