"""The sheets of xlsx, xls and ods files as rows of text."""

import io
import re
from collections.abc import Iterator
from pathlib import Path

import python_calamine as calamine

from docchat.documents.document import Unreadable
from docchat.documents.filetype import refusal
from docchat.documents.readers.office.package import Package, attribute
from docchat.documents.readers.office.remarks import ods_cells, remarks
from docchat.documents.readers.office.sheets import cell_text
from docchat.tables.connection import Connection
from docchat.tables.grid import Grid, load_rows
from docchat.tables.infer.numbers import read_number, stored
from docchat.utils.text import count

Cells = dict[int, dict[int, str]]
"""Text by row and column, from 0."""
Range = tuple[tuple[int, int], tuple[int, int]]
_WORKBOOK_PARTS = re.compile(r"xl/.*|.*workbook\.(?:xml|bin)")


def read_workbook(database: Connection, data: bytes, scratch: Path) -> Iterator[Grid]:
    """Load each sheet in turn.

    >>> from tests.table_samples import database
    >>> from tests.samples import xlsx
    >>> data = xlsx(Pay=[["name", "pay"], ["Bo", 0.1 + 0.2], ["Al", "=B2*2"]], Empty=[])
    >>> [(grid.title, grid.fetch("true")) for grid in read_workbook(database(), data, Path())]
    [('Pay', {0: ['Bo', '0.3'], 1: ['Al', '=B2*2 (not calculated)']})]
    """
    package = Package(data) if data.startswith(b"PK") else None
    book = _open(data, package)
    unread: dict[str, Cells] = {}
    for title, row, column, words in remarks(data, package):
        if not words.startswith("["):
            unread.setdefault(title, {}).setdefault(row, {})[column] = words
    spans = _ods_spans(package) if package else {}
    for about in book.sheets_metadata:
        if about.typ != calamine.SheetTypeEnum.WorkSheet:
            continue
        sheet, merged = book.get_sheet_by_name(about.name), list[int]()
        if sheet.end:
            rows = _rows(sheet, unread.get(about.name, {}))
            ranges = sheet.merged_cell_ranges or spans.get(about.name, [])
            grid = load_rows(database, _unmerge(rows, ranges, merged), scratch)
            grid.title = about.name
            grid.database.execute("update raw set is_short = false")
            if merged:
                grid.notices.append(f"repeated merged cells' labels in {count(len(set(merged)), 'row')}")
            if about.visible != calamine.SheetVisibleEnum.Visible:
                grid.notices.append("this sheet is hidden in the workbook")
            yield grid


def _open(data: bytes, package: Package | None) -> calamine.CalamineWorkbook:
    """Open a workbook, or say why it is not one.

    >>> from tests.samples import docx
    >>> _open(data := docx("Terms"), Package(data))
    Traceback (most recent call last):
    docchat.documents.document.Unreadable: is not a spreadsheet: /cat reads other documents.
    """
    if package and b"encryption-data" in package.read("META-INF/manifest.xml"):
        raise refusal("password")
    if package:
        is_other = b"spreadsheet" not in package.read("mimetype") and not any(
            map(_WORKBOOK_PARTS.fullmatch, package.names)
        )
    else:
        is_other = any(name.encode("utf-16-le") in data for name in ("WordDocument", "PowerPoint Document"))
    try:
        return calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
    except calamine.CalamineError as error:
        if isinstance(error, calamine.PasswordError) or "EncryptedPackage".encode("utf-16-le") in data:
            raise refusal("password") from None
        if is_other:
            raise Unreadable("is not a spreadsheet: /cat reads other documents.", "not a table") from None
        raise refusal("damaged") from None


def _rows(sheet: calamine.CalamineSheet, unread: Cells) -> Iterator[list[str]]:
    """Yield a sheet's rows from column A, with the errors, formulas and zeros that calamine leaves out.

    >>> from tests.samples import xlsx
    >>> sheet = _open(xlsx(A=[[None, 7]]), None).get_sheet_by_index(0)
    >>> list(_rows(sheet, {1: {0: "#REF!"}}))
    [['', '7'], ['#REF!', '']]
    """
    last_row, last_column = sheet.end or (0, 0)
    width = max([last_column, *(max(cells) for cells in unread.values())]) + 1
    values = sheet.iter_rows()
    for number in range(max([last_row, *unread]) + 1):
        row = [
            stored(cell_text(value)) if isinstance(value, float) else cell_text(value).replace("\0", "")
            for value in next(values, [])
        ]
        row = [""] * (last_column + 1 - len(row)) + row + [""] * (width - last_column - 1)
        for column, words in unread.get(number, {}).items():
            row[column] = words
        yield row


def _unmerge(rows: Iterator[list[str]], ranges: list[Range], filled: list[int]) -> Iterator[list[str]]:
    """Repeat a label down the rows that it is merged over, noting them; a number would be counted twice.

    >>> ranges = [((0, 0), (1, 0)), ((0, 1), (1, 1))]
    >>> list(_unmerge(iter([["North", "5", "a"], ["", "", "b"]]), ranges, []))
    [['North', '5', 'a'], ['North', '', 'b']]
    """
    continued: dict[int, list[int]] = {}
    for (top, left), (bottom, _) in ranges:
        for number in range(top + 1, bottom + 1):
            continued.setdefault(number, []).append(left)
    above: list[str] = []
    for number, row in enumerate(rows):
        for column in continued.get(number, ()) if any(row) else ():
            if column < len(row) and not row[column] and above[column] and not read_number(above[column]):
                row[column] = above[column]
                filled.append(number)
        yield (above := row)


def _ods_spans(package: Package) -> dict[str, list[Range]]:
    """Find the cells of an ods that are merged over several rows, which calamine does not report.

    >>> from tests.samples import zipped
    >>> _ods_spans(Package(zipped({"content.xml": '<a><table name="A"><table-row number-rows-repeated="2"/>'
    ...                            '<table-row><c/><c number-rows-spanned="2"/></table-row></table></a>'})))
    {'A': [((2, 1), (3, 1))]}
    """
    source = package.read("content.xml")
    spans: dict[str, list[Range]] = {}
    if re.search(rb'number-rows-spanned="(?!1")', source):
        for name, row, column, cell in ods_cells(source):
            if (height := int(attribute(cell, "number-rows-spanned") or 1)) > 1:
                spans.setdefault(name, []).append(((row, column), (row + height - 1, column)))
    return spans
