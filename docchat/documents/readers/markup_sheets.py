"""Spreadsheets that are really markup: a web page saved as .xls, as banks export them, and Excel 2003's XML."""

import re
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from docchat.documents.document import Unreadable
from docchat.documents.html_tables import Rows, html_rows
from docchat.documents.notation import table_row, without_noise
from docchat.documents.outlines.rows import barred_tables
from docchat.documents.readers.base import Extracted, Reading
from docchat.documents.readers.office.package import attribute
from docchat.documents.readers.tidy import tidy
from docchat.documents.structure import Section, Structure
from docchat.documents.textfile import whole_text

LAST_ROW, LAST_COLUMN = 1_048_576, 16_384
_WORKBOOK = re.compile(r"<(?:\w+:)?Workbook\b[^>]*office:spreadsheet")
_BARE_AMPERSAND = re.compile(r"&(?!#?\w+;)")


def read_markup_sheets(data: bytes, reading: Reading) -> Extracted:
    """Read it as Excel would: a page for each sheet, on which line N is row N.

    >>> read_markup_sheets(b"<table><tr><th>Payee<th>Amount<tr><td>Gas<td>1,200.50</table>", Reading()).pages
    ['Payee | Amount\\nGas | 1,200.50']
    """
    sheets = markup_sheets(data)
    pages = [tidy("\n".join(map(table_row, rows))) for rows in sheets.values()]
    structure = Structure(
        sections=[Section(name, 1, page, 1) for page, name in enumerate(sheets, 1)],
        tables=[table._replace(page=page) for page, text in enumerate(pages, 1) for table in barred_tables(text)],
    )
    return Extracted("sheets", pages, True, titles=list(sheets), structure=structure)


def markup_sheets(data: bytes) -> dict[str, Rows]:
    """Give each sheet's rows by its name. A web page is one sheet, with an empty row between its tables.

    >>> markup_sheets(samples.xml_workbook(Pay=[["Name", "Cost"], ["Tea", 4]]))
    {'Pay': [['Name', 'Cost'], ['Tea', '4']]}
    """
    source = whole_text(data, "")
    if start := _WORKBOOK.search(source):
        book = ElementTree.fromstring(_BARE_AMPERSAND.sub("&amp;", source[start.start() :]))
        sheets = enumerate(book.iterfind("{*}Worksheet"), 1)
        return {attribute(sheet, "Name") or f"Sheet{number}": _xml_rows(sheet) for number, sheet in sheets}
    if re.search(r"<frame\b", source, re.IGNORECASE):
        message = "is a web page whose sheets are in a folder beside it: open it in Excel and save it as xlsx."
        raise Unreadable(message, "no text")
    return {"Sheet1": html_rows(source)}


def _xml_rows(sheet: Element) -> Rows:
    """Give a worksheet's rows. A row or cell states its place only when empty ones come before it.

    >>> row = '<Row Index="2"><Cell Index="2"><Data>4</Data></Cell></Row>'
    >>> _xml_rows(ElementTree.fromstring(f"<Worksheet><Table>{row}</Table></Worksheet>"))
    [[], ['', '4']]
    """
    rows: Rows = []
    for row in sheet.iterfind("{*}Table/{*}Row"):
        rows += [[] for _ in range(_place(row, "Index", LAST_ROW) - 1 - len(rows))]
        cells: list[str] = []
        for cell in row.iterfind("{*}Cell"):
            cells += [""] * (_place(cell, "Index", LAST_COLUMN) - 1 - len(cells))
            cells += [_xml_cell(cell), *[""] * _place(cell, "MergeAcross", LAST_COLUMN)]
        rows.append(cells)
    return rows


def _place(element: Element, name: str, most: int) -> int:
    """Read a count that an attribute may give, kept within what a sheet can hold.

    >>> _place(Element("Cell", Index="99999"), "Index", LAST_COLUMN), _place(Element("Cell"), "Index", LAST_COLUMN)
    (16384, 0)
    """
    return min(int(attribute(element, name) or 0), most)


def _xml_cell(cell: Element) -> str:
    """Write a cell's value as those of an xlsx are written.

    >>> _xml_cell(ElementTree.fromstring('<Cell><Data Type="DateTime">2025-03-04T00:00:00.000</Data></Cell>'))
    '2025-03-04'
    """
    data = cell.find("{*}Data")
    if data is None:
        return ""
    text, kind = "".join(data.itertext()), attribute(data, "Type")
    if kind == "DateTime":
        return text.removesuffix(".000").removesuffix("T00:00:00").removeprefix("1899-12-31T").replace("T", " ")
    if kind == "Boolean":
        return "TRUE" if text == "1" else "FALSE"
    if kind == "Number" and re.fullmatch(r"-?\d+\.\d{10,}(?:E[-+]?\d+)?", text):
        return without_noise(float(text))
    return text
