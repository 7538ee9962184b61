"""What a spreadsheet shows and calamine leaves out: errors, missing values, looks, comments and text boxes."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree import ElementTree

from docchat.documents.notation import raised, struck
from docchat.documents.readers.office.looks import Look, Looks, style_looks, styled_cells
from docchat.documents.readers.office.package import Package, attribute, local, paragraphs, run_text
from docchat.documents.readers.office.sparse import Packed, column_number, pack

Cells = dict[int, dict[int, str]]
"""Text by row and column, from 0."""
Range = tuple[tuple[int, int], tuple[int, int]]
"""The row and column of a first and a last cell."""
_MAY_LACK_A_VALUE = re.compile(rb"""t=["']e["']|(?:</(?:\w+:)?f>|<(?:\w+:)?f\b[^>]*/>)(?!\s*<(?:\w+:)?v>[^<])""")
_CALCULATED = re.compile(rb"</f>(?!<v>0</v>)")
_CELL_NAME = re.compile(r"([A-Z]{1,3})\$?([1-9]\d{0,6})")
_STYLED_RUN = re.compile(rb"(<rPr>((?:<[^<>]*/>)*)</rPr>\s*<t\b[^<>]*>)([^<]+)")
_STRIKE = re.compile(rb'<strike(?: val="(?:1|true)")? ?/>')


@dataclass
class Remarks:
    """What one sheet has beyond calamine's values. `unread` cells replace a value, and `notes` follow one.

    >>> remarks = Remarks()
    >>> remarks.note(0, 1, "[comment: Why?]"); remarks.notes
    {0: {1: '[comment: Why?]'}}
    """

    unread: Cells = field(default_factory=dict)
    notes: Cells = field(default_factory=dict)
    looks: Looks = field(default_factory=dict)
    merged: list[Range] = field(default_factory=list)
    packed: Packed | None = None

    def replace(self, row: int, column: int, text: str) -> None:
        """Give a cell the text that it shows."""
        self.unread.setdefault(row, {})[column] = text

    def note(self, row: int, column: int, words: str) -> None:
        """Add words to a cell."""
        cells = self.notes.setdefault(row, {})
        cells[column] = f"{cells.get(column, '')} {words}".lstrip()

    def style(self, row: int, column: int, look: Look) -> None:
        """Give a cell a look."""
        self.looks.setdefault(row, {})[column] = look


def xlsx_remarks(package: Package) -> tuple[dict[str, Remarks], dict[str, bytes]]:
    """Give the remarks on each sheet of an xlsx, and the parts that must be changed before calamine reads it.

    >>> data = samples.xlsx(A=[[1, "#DIV/0!", "=B1"]])
    >>> xlsx_remarks(Package(data))[0]["A"].unread
    {0: {1: '#DIV/0!', 2: '=B1 (not calculated)'}}
    """
    main = package.main_part()
    if not main.endswith(".xml"):
        return {}, {}  # An xlsb has binary parts.
    book, parts = package.xml(main), package.related(main, "worksheet")
    looks = style_looks(package.xml(next(iter(package.related(main, "styles").values()), "")))
    is_stale = book.find("{*}calcPr[@fullCalcOnLoad='1']") is not None
    changes = {part: _marked_runs(package.read(part)) for part in package.related(main, "sharedStrings").values()}
    found = {}
    for sheet in book.iterfind("{*}sheets/{*}sheet"):
        name, part = sheet.get("name", ""), parts.get(attribute(sheet, "id"), "")
        stored = package.read(part)
        source = _marked_runs(stored)
        remarks = found[name] = Remarks(packed=pack(source, name))
        if remarks.packed:
            changes[part] = remarks.packed.source
        elif source != stored:
            changes[part] = source
        if is_stale and not _CALCULATED.search(source):
            source = source.replace(b"</f><v>0</v>", b"</f>")  # Scripts store 0 for every formula.
        for cell, look in styled_cells(source, looks):
            remarks.style(*position(cell), look)
        for row, column, text in _blanks(source):
            remarks.replace(row, column, text)
        for row, column, words in _notes(package, part):
            remarks.note(row, column, words)
    return found, changes


def _marked_runs(source: bytes) -> bytes:
    """Write marks into the words of a cell that are struck through or raised, since calamine reads only the text.

    >>> _marked_runs(b"<r><rPr><strike/></rPr><t>30</t></r><r><t> 60 days</t></r>")
    b'<r><rPr><strike/></rPr><t>~~30~~</t></r><r><t> 60 days</t></r>'
    """

    def marked(run: re.Match[bytes]) -> bytes:
        """Mark one run."""
        opening, properties, text = run[1], run[2], run[3].decode(errors="replace")
        if b'"superscript"' in properties and "&" not in text:
            text = raised(text)
        if _STRIKE.search(properties):
            text = struck(text)
        return opening + text.encode()

    if b"<rPr>" not in source:
        return source
    return _STYLED_RUN.sub(marked, source)


def _blanks(source: bytes) -> Iterator[tuple[int, int, str]]:
    """Yield a sheet's errors, and its formulas with no stored value.

    >>> list(_blanks(b"<row><c><v>1</v></c><c><f>A1</f></c></row>"))
    [(0, 1, '=A1 (not calculated)')]
    """
    if not _MAY_LACK_A_VALUE.search(source):
        return
    row = -1
    for _, element in ElementTree.iterparse(io.BytesIO(source)):
        if local(element.tag) != "row":
            continue
        # A row or cell that does not give its place follows the one before.
        row = int(element.attrib["r"]) - 1 if "r" in element.attrib else row + 1
        column = -1
        for cell in element:
            column = position(cell.attrib["r"])[1] if "r" in cell.attrib else column + 1
            formula, value = cell.findtext("{*}f"), cell.findtext("{*}v")
            gave_empty_text = value == "" and cell.get("t") == "str"
            if cell.get("t") == "e" and value:
                yield row, column, value
            elif formula is not None and not value and not gave_empty_text:
                yield row, column, f"={formula or 'formula'} (not calculated)"
        element.clear()


def _notes(package: Package, part: str) -> Iterator[tuple[int, int, str]]:
    """Yield a sheet's comments, and its text boxes at the cells of their top left corners.

    >>> box = "<d><a><from><col>2</col><row>1</row></from><p><t>Net of tax</t></p></a></d>"
    >>> list(_notes(Package(samples.zipped({"_rels/s.rels": samples.links(("drawing", "d")), "d": box})), "s"))
    [(1, 2, '[text box: Net of tax]')]
    """
    for comments in package.related(part, "comments").values():
        for comment in package.xml(comments).iterfind(".//{*}comment"):
            yield *position(comment.get("ref", "A1")), f"[comment: {run_text(comment).strip()}]"
    for drawing in package.related(part, "drawing").values():
        for anchor in package.xml(drawing):
            if text := " ".join(paragraphs(anchor)):
                row = int(anchor.findtext(".//{*}from/{*}row") or 0)
                column = int(anchor.findtext(".//{*}from/{*}col") or 0)
                yield row, column, f"[text box: {text}]"


def position(reference: str) -> tuple[int, int]:
    """Turn a cell's name into its row and column, from 0.

    >>> position("AB14")
    (13, 27)
    """
    letters, digits = _CELL_NAME.findall(reference.upper())[0]
    return int(digits) - 1, column_number(letters)
