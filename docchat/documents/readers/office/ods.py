"""The errors, comments, looks and merged cells of an OpenDocument spreadsheet, which calamine leaves out."""

import re
from collections.abc import Iterator
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from docchat.documents.readers.office.looks import PLAIN, ods_look
from docchat.documents.readers.office.package import Package, attribute, local
from docchat.documents.readers.office.remarks import Remarks
from docchat.documents.readers.office.sparse import FREE_SLOTS, too_many_cells

_WORTH_PARSING = re.compile(
    rb':formula=|:annotation|value-type="(?:percentage|currency)|line-through-style="(?!none)'
    rb'|number-rows-spanned="(?!1")'
)
_LONG_GAP = re.compile(rb'number-(?:rows-repeated="\d{4}|columns-repeated="\d{3,}"/>\s*<[^/][^>]*value-type)')


def ods_remarks(package: Package) -> dict[str, Remarks]:
    """Give the remarks on each sheet, or raise Unreadable if one has cells so far apart that it would fill the memory.

    >>> ods_remarks(Package(samples.ods([["a"], [2, "=[.A2]*2"]])))["Sheet1"].unread
    {1: {1: '=[.A2]*2 (not calculated)'}}
    """
    source = package.read("content.xml")
    if not _WORTH_PARSING.search(source) and not _LONG_GAP.search(source):
        return {}
    content = ElementTree.fromstring(source)
    struck_styles = {
        attribute(style, "name")
        for style in content.iterfind(".//{*}style")
        if any(attribute(text, "text-line-through-style") not in ("", "none") for text in style)
    }
    found = {}
    for table in content.iterfind(".//{*}table"):
        name = attribute(table, "name")
        remarks = found[name] = Remarks()
        height = width = 0
        for rows, columns, cell in _filled_cells(table):
            height, width = max(height, rows.stop), max(width, columns.stop)
            if height * width > max(FREE_SLOTS, len(source)):
                raise too_many_cells(name)
            _remark(remarks, rows.start, columns.start, cell)
            is_struck = attribute(cell, "style-name") in struck_styles
            shown = "".join(text for paragraph in cell.iterfind("{*}p") for text in paragraph.itertext())
            look = ods_look(attribute(cell, "value-type"), shown, is_struck)
            if look != PLAIN:
                for row in rows:
                    remarks.looks.setdefault(row, {}).update(dict.fromkeys(columns, look))
    return found


def _filled_cells(table: Element) -> Iterator[tuple[range, range, Element]]:
    """Yield each cell that holds anything, with the rows and columns over which it is repeated.

    >>> table = '<table><table-row><c number-columns-repeated="3"/><c><p>a</p></c></table-row></table>'
    >>> [found[:2] for found in _filled_cells(ElementTree.fromstring(table))]
    [(range(0, 1), range(3, 4))]
    """
    rows = range(0)
    for cells in table.iterfind(".//{*}table-row"):
        rows = range(rows.stop, rows.stop + int(attribute(cells, "number-rows-repeated") or 1))
        columns = range(0)
        for cell in cells:
            columns = range(columns.stop, columns.stop + int(attribute(cell, "number-columns-repeated") or 1))
            if len(cell) or attribute(cell, "value-type") or attribute(cell, "formula"):
                yield rows, columns, cell


def _remark(remarks: Remarks, row: int, column: int, cell: Element) -> None:
    """Note one cell's error or uncalculated formula, its comment, and the rows that it is merged over.

    >>> cell = '<c formula="=1/0" string-value=""><annotation><p>Why?</p></annotation><p>#DIV/0!</p></c>'
    >>> _remark(remarks := Remarks(), 0, 0, ElementTree.fromstring(cell))
    >>> remarks.unread, remarks.notes
    ({0: {0: '#DIV/0!'}}, {0: {0: '[comment: Why?]'}})
    """
    formula, shown = attribute(cell, "formula"), cell.findtext("{*}p")
    # An error is stored as an empty string that shows some text.
    is_empty_string = any(local(key) == "string-value" and not value for key, value in cell.items())
    if formula and shown is None and not attribute(cell, "value-type"):
        remarks.replace(row, column, f"={formula.partition('=')[2]} (not calculated)")
    elif formula and shown and is_empty_string:
        remarks.replace(row, column, shown)
    if comment := " ".join("".join(each.itertext()) for each in cell.iterfind("{*}annotation/{*}p")):
        remarks.note(row, column, f"[comment: {comment}]")
    height = int(attribute(cell, "number-rows-spanned") or 1)
    if height > 1:
        remarks.merged.append(((row, column), (row + height - 1, column)))
