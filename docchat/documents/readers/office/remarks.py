"""What a spreadsheet shows and calamine leaves out: errors, missing values, zeros, comments and text boxes."""

import io
import re
from collections.abc import Iterable, Iterator
from xml.etree import ElementTree

from docchat.documents.readers.office.package import Package, attribute, local, paragraphs, run_text

Remark = tuple[str, int, int, str]
"""A sheet's name, a row and column from 0, and that cell's text or, in square brackets, words to add to it."""
_MAY_LACK_A_VALUE = re.compile(rb"""t=["']e["']|(?:</(?:\w+:)?f>|<(?:\w+:)?f\b[^>]*/>)(?!\s*<(?:\w+:)?v>[^<])""")
_CALCULATED = re.compile(rb"</f>(?!<v>0</v>)")
_CODE_FORMAT = re.compile(r'(?:"[^"0]*"|\\[^0]|[-() ])*00(?:0|\\?[- ])*')


def remarks(data: bytes, package: Package | None) -> Iterable[Remark]:
    """Give the remarks on a workbook of any format.

    >>> from tests.samples import xlsx
    >>> list(remarks(data := xlsx(A=[["=B1"]]), Package(data)))
    [('A', 0, 0, '=B1 (not calculated)')]
    """
    if package:
        return excel_remarks(package) if package.main_part() else ods_remarks(package)
    from docchat.documents.readers.office.xls import xls_remarks

    return xls_remarks(data)


def excel_remarks(package: Package) -> Iterator[Remark]:
    """Yield the remarks on an xlsx.

    >>> from tests.samples import xlsx
    >>> list(excel_remarks(Package(xlsx(A=[[1, "#DIV/0!"]]))))
    [('A', 0, 1, '#DIV/0!')]
    """
    main = package.main_part()
    if not main.endswith(".xml"):
        return
    parts, formats, book = package.related(main, "worksheet"), _code_formats(package), package.xml(main)
    is_stale = book.find("{*}calcPr[@fullCalcOnLoad='1']") is not None
    for sheet in book.iterfind("{*}sheets/{*}sheet"):
        name, part = sheet.get("name", ""), parts.get(attribute(sheet, "id"), "")
        source = package.read(part)
        if is_stale and not _CALCULATED.search(source):
            source = source.replace(b"</f><v>0</v>", b"</f>")  # Scripts store 0 for every formula.
        for remark in (*_codes(source, formats), *_blanks(source), *_notes(package, part)):
            yield name, *remark


def _blanks(source: bytes) -> Iterator[tuple[int, int, str]]:
    """Yield a sheet's errors, and its formulas with no stored value.

    >>> list(_blanks(b"<row><c><v>1</v></c><c><f>A1</f></c></row>"))
    [(0, 1, '=A1 (not calculated)')]
    """
    row = -1
    for _, element in ElementTree.iterparse(io.BytesIO(source)) if _MAY_LACK_A_VALUE.search(source) else ():
        if local(element.tag) != "row":
            continue
        row, column = int(element.get("r", row + 2)) - 1, -1
        for cell in element:
            column = position(cell.attrib["r"])[1] if "r" in cell.attrib else column + 1
            formula, value = cell.findtext("{*}f"), cell.findtext("{*}v")
            if cell.get("t") == "e" and value:
                yield row, column, value
            elif formula is not None and not value and (value is None or cell.get("t") != "str"):
                yield row, column, f"={formula or 'formula'} (not calculated)"
        element.clear()


def _notes(package: Package, part: str) -> Iterator[tuple[int, int, str]]:
    """Yield a sheet's comments, and its text boxes at the cells of their top left corners.

    >>> from tests.samples import links, zipped
    >>> box = "<d><a><from><col>2</col><row>1</row></from><p><t>Net of tax</t></p></a></d>"
    >>> list(_notes(Package(zipped({"_rels/s.rels": links(("drawing", "d")), "d": box})), "s"))
    [(1, 2, '[text box: Net of tax]')]
    """
    for comments in package.related(part, "comments").values():
        for comment in package.xml(comments).iterfind(".//{*}comment"):
            yield *position(comment.get("ref", "A1")), f"[comment: {run_text(comment).strip()}]"
    for drawing in package.related(part, "drawing").values():
        for anchor in package.xml(drawing):
            if text := " ".join(paragraphs(anchor)):
                row, column = (int(anchor.findtext(f".//{{*}}from/{{*}}{tag}") or 0) for tag in ("row", "col"))
                yield row, column, f"[text box: {text}]"


def _code_formats(package: Package) -> dict[str, str]:
    """Map the numbers of the styles that show a number as a code, such as 00501 or INV-0042, to their layouts.

    >>> from tests.table_samples import formatted_xlsx
    >>> _code_formats(Package(formatted_xlsx([[42, 1]], A1='"INV-"0000', B1="0.000")))
    {'1': 'INV-0000'}
    """
    styles = package.xml(next(iter(package.related(package.main_part(), "styles").values()), ""))
    codes = {item.get("numFmtId"): item.get("formatCode", "") for item in styles.iterfind(".//{*}numFmt")}
    formats = (codes.get(style.get("numFmtId"), "") for style in styles.iterfind("{*}cellXfs/{*}xf"))
    return {
        str(number): re.sub(r'["\\]', "", code) for number, code in enumerate(formats) if _CODE_FORMAT.fullmatch(code)
    }


def _codes(source: bytes, formats: dict[str, str]) -> Iterator[tuple[int, int, str]]:
    """Yield the whole numbers that have one of those styles, as they are shown.

    >>> list(_codes(b'<c r="A2" s="1"><v>1234</v></c><c r="A3" s="1"><v>1234567</v></c>', {"1": "000-00"}))
    [(1, 0, '012-34'), (2, 0, '12345-67')]
    """
    cell = rf'<c r="([A-Z]+\d+)"(?: t="n")? s="({"|".join(formats)})"(?: t="n")?>(?:<f\b[^<]*(?:</f>)?)?<v>(\d+)<'
    for found in re.finditer(cell.encode(), source) if formats else ():
        name, style, number = (group.decode() for group in found.groups())
        prefix, *gaps = formats[style].split("0")
        digits = number.zfill(len(gaps))
        gaps = [""] * (len(digits) - len(gaps)) + gaps
        yield *position(name), prefix + "".join(digit + gap for digit, gap in zip(digits, gaps))


def ods_remarks(package: Package) -> Iterator[Remark]:
    """Yield the remarks on an ods.

    >>> from tests.samples import ods
    >>> list(ods_remarks(Package(ods([["a"], [2, "=[.A2]*2"]]))))
    [('Sheet1', 1, 1, '=[.A2]*2 (not calculated)')]
    """
    source = package.read("content.xml")
    if b":formula=" not in source and b":annotation" not in source:
        return
    for name, row, column, cell in ods_cells(source):
        for words in _ods_cell_remarks(cell):
            yield name, row, column, words


def ods_cells(source: bytes) -> Iterator[tuple[str, int, int, ElementTree.Element]]:
    """Yield the sheet, row and column of each cell in an ods's content; a repeated one comes once.

    >>> source = b'<a><table name="A"><table-row><c number-columns-repeated="3"/><c/></table-row></table></a>'
    >>> [found[:3] for found in ods_cells(source)]
    [('A', 0, 0), ('A', 0, 3)]
    """
    for table in ElementTree.fromstring(source).iterfind(".//{*}table"):
        name, row = attribute(table, "name"), 0
        for cells in table.iterfind(".//{*}table-row"):
            column = 0
            for cell in cells:
                yield name, row, column, cell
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
