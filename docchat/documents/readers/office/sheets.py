"""Spreadsheets: a page for each sheet, on which line N is row N."""

import datetime
import io
import re
from collections.abc import Iterator

import python_calamine as calamine

from docchat.documents.document import Unreadable
from docchat.documents.filetype import refusal
from docchat.documents.readers.base import Extracted, Reading, table_row
from docchat.documents.readers.office.package import Package
from docchat.documents.readers.office.remarks import remarks

_DURATION = re.compile(r"PT(\d+)H(\d\d)M(\d\d)(?:\.\d+)?S")
"""How an ods stores a day or more, which calamine passes on as text."""


def read_sheets(data: bytes, package: Package | None, reading: Reading) -> Extracted:
    r"""Read every sheet, hidden ones too.

    >>> from tests.samples import xlsx
    >>> data = xlsx(Pay=[[], [None, datetime.date(2025, 3, 4), 7.0], ["=B2+1"]], Empty=[])
    >>> text = read_sheets(data, Package(data), Reading())
    >>> text.titles, text.pages
    (['Pay', 'Empty'], ['\n | 2025-03-04 | 7\n=B2+1 (not calculated)', ''])
    """
    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
    except calamine.PasswordError:
        raise refusal("password") from None
    found: dict[str, dict[int, list[tuple[int, str]]]] = {}
    for name, row, column, words in remarks(data, package):
        found.setdefault(name, {}).setdefault(row, []).append((column, words))
    pages: list[str] = []
    for about in book.sheets_metadata:
        reading.report(len(pages), len(book.sheet_names), False)
        rows = _rows(book, about.name) if about.typ == calamine.SheetTypeEnum.WorkSheet else iter(())
        to_add = found.get(about.name, {})
        lines: list[str] = []
        while (cells := next(rows, None)) is not None or to_add:
            cells = cells or []
            for column, words in to_add.pop(len(lines), ()):
                cells += [""] * (column + 1 - len(cells))
                cells[column] = f"{cells[column]} {words}" if words.startswith("[") else words
            lines.append(table_row(cells))
        pages.append("\n".join(lines))
    return Extracted("sheets", pages, True, titles=book.sheet_names)


def _rows(book: calamine.CalamineWorkbook, name: str) -> Iterator[list[str]]:
    """Yield a sheet's rows from its first, each from column A.

    >>> from tests.samples import xlsx
    >>> book = calamine.load_workbook(io.BytesIO(xlsx(A=[[], [None, None, "x"]])))
    >>> [table_row(row) for row in _rows(book, "A")]
    ['', ' |  | x']
    """
    try:
        sheet = book.get_sheet_by_name(name)
    except calamine.CalamineError as error:
        if "limit" not in str(error):
            raise
        raise Unreadable(f"has a sheet, {name}, that spans too many cells to read.", "too large") from None
    if sheet.start and sheet.end:
        for row in sheet.iter_rows():
            yield [""] * (sheet.end[1] + 1 - len(row)) + [cell_text(value) for value in row]


def cell_text(value: object) -> str:
    """Write a cell's value: dates as ISO, and numbers to the 15 digits that spreadsheets keep.

    >>> [cell_text(value) for value in (0.1 + 0.2, 1e15, True, datetime.timedelta(hours=-30, minutes=-5))]
    ['0.3', '1000000000000000', 'TRUE', '-30:05:00']
    >>> cell_text("PT28H48M00S")
    '28:48:00'
    """
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < 1e18 else f"{value:.15g}"
    if isinstance(value, str):
        duration = value.startswith("PT") and _DURATION.fullmatch(value)
        return ":".join(duration.groups()) if duration else value
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        return f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(value).upper() if isinstance(value, bool) else str(value)
