"""The sheets of xlsx, xls and ods files, and of web pages and XML saved as .xls, as grids of text."""

import re
from collections.abc import Iterator
from pathlib import Path

import python_calamine as calamine

from docchat.documents.document import Unreadable
from docchat.documents.filetype import refusal
from docchat.documents.readers.markup_sheets import markup_sheets
from docchat.documents.readers.office.package import Package
from docchat.documents.readers.office.workbook import Worksheet, cell_text, is_number, worksheets
from docchat.tables.connection import Connection
from docchat.tables.grid import Grid
from docchat.tables.infer.numbers import stored
from docchat.tables.load.sheet_rows import NumberedRows, sheet_grids
from docchat.utils.text import count

_CELL_OR_FRAME = re.compile(rb"<(?:td|th|frame|(?:\w+:)?Workbook)\b", re.IGNORECASE)
_WORKBOOK_PARTS = re.compile(r"xl/.*|.*workbook\.(?:xml|bin)")


def read_workbook(database: Connection, data: bytes, scratch: Path) -> Iterator[Grid]:
    """Load each table of each sheet in turn.

    >>> data = samples.xlsx(Pay=[["name", "pay"], ["Bo", 0.1 + 0.2], ["Al", "=B2*2"]], Empty=[])
    >>> [(grid.title, grid.fetch("true")) for grid in read_workbook(table_samples.database(), data, Path())]
    [('Pay', {0: ['Bo', '0.3'], 1: ['Al', '=B2*2 (not calculated)']}), ('Empty', {})]
    """
    package = Package(data) if data.startswith(b"PK") else None
    if package and b"encryption-data" in package.read("META-INF/manifest.xml"):
        raise refusal("password")
    try:
        for sheet in worksheets(data, package):
            for grid in sheet_grids(database, _text_rows(sheet), scratch, sheet.remarks.looks):
                grid.title = sheet.name
                if sheet.rows_with_merged_labels and grid.number == 1:
                    rows = count(len(sheet.rows_with_merged_labels), "row")
                    grid.notices.append(f"repeated merged cells' labels in {rows}")
                if sheet.is_hidden:
                    grid.notices.append("this sheet is hidden in the workbook")
                yield grid
    except calamine.CalamineError as error:
        raise _why_not(data, package, error) from None


def read_markup_workbook(database: Connection, data: bytes, scratch: Path) -> Iterator[Grid]:
    """Load the tables of a web page or of Excel 2003's XML.

    >>> page = b"<table><tr><th>Payee<th>Amount<tr><td>Gas<td>1,200.50</table>"
    >>> next(read_markup_workbook(table_samples.database(), page, Path())).fetch("true")
    {0: ['Gas', '1,200.50']}
    """
    if not _CELL_OR_FRAME.search(data.replace(b"\0", b"")):  # UTF-16 has zero bytes.
        raise Unreadable("is really a web page, with no table in it.", "not a table")
    for title, rows in markup_sheets(data).items():
        for grid in sheet_grids(database, enumerate(rows), scratch):
            grid.title = title
            yield grid


def _why_not(data: bytes, package: Package | None, error: Exception) -> Unreadable:
    """Say why calamine refused a file.

    >>> data = samples.docx("Terms")
    >>> print(_why_not(data, Package(data), ValueError()))
    is not a spreadsheet: /cat reads other documents.
    """
    if "EncryptedPackage".encode("utf-16-le") in data:
        return refusal("password")
    if "limit" in str(error):
        return Unreadable("is too large: a sheet spans too many cells to read.", "too large")
    if package:
        is_spreadsheet = b"spreadsheet" in package.read("mimetype") or any(map(_WORKBOOK_PARTS.match, package.names))
    else:
        is_spreadsheet = not any(name.encode("utf-16-le") in data for name in ("WordDocument", "PowerPoint Document"))
    if is_spreadsheet:
        return refusal("damaged")
    return Unreadable("is not a spreadsheet: /cat reads other documents.", "not a table")


def _text_rows(sheet: Worksheet) -> NumberedRows:
    """Yield a sheet's rows as text, with the zeros that a code's format adds.

    >>> data = samples.xlsx(A=[[None, 7, "#REF!"]])
    >>> list(_text_rows(next(worksheets(data, Package(data)))))
    [(0, ['', '7', '#REF!'])]
    """
    for number, values in sheet.rows():
        row = [
            stored(cell_text(value)) if isinstance(value, float) else cell_text(value).replace("\0", "")
            for value in values
        ]
        for column, look in sheet.remarks.looks.get(number, {}).items():
            if not look.unit and column < len(row) and is_number(values[column]):
                row[column] = look.code(row[column])
        yield number, row
