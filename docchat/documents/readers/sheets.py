"""Spreadsheets: a page for each sheet, on which line N is row N."""

import datetime
import io
import re
from collections.abc import Iterator
from xml.etree import ElementTree

import python_calamine as calamine

from docchat.documents.document import Unreadable
from docchat.documents.readers.package import Package, attribute, local, run_text
from docchat.documents.readers.reading import Reading, Text, table_row
from docchat.documents.sniffing import refusal

Remark = tuple[str, int, int, str]
"""A sheet's name, a row and column from 0, and words to add to that cell."""
_MAY_LACK_A_VALUE = re.compile(
    rb"""t=["']e["']|(?:</(?:\w+:)?f>|<(?:\w+:)?f\b[^>]*/>)(?!\s*<(?:\w+:)?v>[^<])""")


def read_sheets(data: bytes, package: Package | None, reading: Reading) -> Text:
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
    remarks: dict[str, dict[int, list[tuple[int, str]]]] = {}
    if package:
        for name, row, column, words in (excel_remarks if package.main_part() else ods_remarks)(package):
            remarks.setdefault(name, {}).setdefault(row, []).append((column, words))
    pages: list[str] = []
    for about in book.sheets_metadata:
        reading.report(len(pages), len(book.sheet_names), False)
        rows = _rows(book, about.name) if about.typ == calamine.SheetTypeEnum.WorkSheet else iter(())
        to_add = remarks.get(about.name, {})
        lines: list[str] = []
        while (cells := next(rows, None)) is not None or to_add:
            cells = cells or []
            for column, words in to_add.pop(len(lines), ()):
                cells += [""] * (column + 1 - len(cells))
                cells[column] += f" {words}"
            lines.append(table_row(cells))
        pages.append("\n".join(lines))
    return Text("sheets", pages, True, titles=book.sheet_names)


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
    """
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < 1e18 else f"{value:.15g}"
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        return f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(value).upper() if isinstance(value, bool) else str(value)


def excel_remarks(package: Package) -> Iterator[Remark]:
    """Yield what calamine leaves blank in an xlsx: errors, formulas with no stored value, and comments.

    >>> from tests.samples import xlsx
    >>> list(excel_remarks(Package(xlsx(A=[[1, "#DIV/0!"]]))))
    [('A', 0, 1, '#DIV/0!')]
    """
    main = package.main_part()
    parts = package.related(main, "worksheet")
    for sheet in package.xml(main).iterfind("{*}sheets/{*}sheet") if main.endswith(".xml") else ():
        name, part = sheet.get("name", ""), parts.get(attribute(sheet, "id"), "")
        source = package.read(part)
        row, is_needed = -1, _MAY_LACK_A_VALUE.search(source)
        for _, element in ElementTree.iterparse(io.BytesIO(source)) if is_needed else ():
            if local(element.tag) != "row":
                continue
            row, column = int(element.get("r", row + 2)) - 1, -1
            for cell in element:
                column = position(cell.attrib["r"])[1] if "r" in cell.attrib else column + 1
                formula, value = cell.findtext("{*}f"), cell.findtext("{*}v")
                if cell.get("t") == "e" and value:
                    yield name, row, column, value
                elif formula is not None and not value and (value is None or cell.get("t") != "str"):
                    yield name, row, column, f"={formula or 'formula'} (not calculated)"
            element.clear()
        for comments in package.related(part, "comments").values():
            for comment in package.xml(comments).iterfind(".//{*}comment"):
                yield name, *position(comment.get("ref", "A1")), f"[comment: {run_text(comment).strip()}]"


def ods_remarks(package: Package) -> Iterator[Remark]:
    """Yield the same for an ods.

    >>> from tests.samples import ods
    >>> list(ods_remarks(Package(ods([["a"], [2, "=[.A2]*2"]]))))
    [('Sheet1', 1, 1, '=[.A2]*2 (not calculated)')]
    """
    source = package.read("content.xml")
    if b":formula=" not in source and b":annotation" not in source:
        return
    for table in ElementTree.fromstring(source).iterfind(".//{*}table"):
        row = 0
        for cells in table.iterfind(".//{*}table-row"):
            column = 0
            for cell in cells:
                for words in _ods_cell_remarks(cell):
                    yield attribute(table, "name"), row, column, words
                column += int(attribute(cell, "number-columns-repeated") or 1)
            row += int(attribute(cells, "number-rows-repeated") or 1)


def _ods_cell_remarks(cell: ElementTree.Element) -> Iterator[str]:
    """Yield what calamine leaves out of one ods cell.

    >>> list(_ods_cell_remarks(ElementTree.fromstring(
    ...     '<c formula="=1/0" string-value=""><annotation><p>Why?</p></annotation><p>#DIV/0!</p></c>')))
    ['#DIV/0!', '[comment: Why?]']
    """
    formula, shown = attribute(cell, "formula"), cell.findtext("{*}p")
    if formula and shown is None and not attribute(cell, "value-type"):
        yield f"={formula.partition('=')[2]} (not calculated)"
    elif formula and shown and any(local(key) == "string-value" and not value for key, value in cell.items()):
        yield shown
    if comment := " ".join("".join(each.itertext()) for each in cell.iterfind("{*}annotation/{*}p")):
        yield f"[comment: {comment}]"


def position(reference: str) -> tuple[int, int]:
    """Turn a cell's name into its row and column, from 0.

    >>> position("AB14")
    (13, 27)
    """
    letters, digits = re.findall(r"([A-Z]{1,3})\$?([1-9]\d{0,6})", reference.upper())[0]
    column = 0
    for letter in letters:
        column = column * 26 + ord(letter) - ord("A") + 1
    return int(digits) - 1, column - 1
