"""The zip of XML parts that modern office formats are."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from docchat.documents.document import Unreadable
from docchat.documents.notation import raised, struck, table_row

LARGEST_UNZIPPED = 1_000_000_000
_NOT_SHOWN = ("del", "moveFrom", "Fallback", "pPr", "rPh")
_SPACING = {"br": "\n", "p": "\n", "tab": " ", "ptab": " ", "noBreakHyphen": "-"}
_DUBLIN_CORE = "{http://purl.org/dc/elements/1.1/}"
_YES = ("1", "true", "on")


class Package:
    """An opened zip, refused if it would unpack to too much. Parts are found through their relationships.

    >>> package = Package(samples.docx("Terms", header="Draft"))
    >>> package.main_part(), [list(paragraphs(package.xml(part))) for part in package.related(
    ...     package.main_part(), "header").values()]
    ('word/document.xml', [['Draft']])
    """

    def __init__(self, data: bytes) -> None:
        """Open the zip and check its size."""
        self._data = data
        self.zip = zipfile.ZipFile(io.BytesIO(data))
        # Some programs write paths with backslashes, which Office accepts.
        self.names = {name.replace("\\", "/").lower(): name for name in self.zip.namelist()}
        if sum(member.file_size for member in self.zip.infolist()) > LARGEST_UNZIPPED:
            raise Unreadable("unzips to more than the limit of 1 GB.", "too large")

    def read(self, part: str) -> bytes:
        """Return a part's bytes, or none if it is absent."""
        name = self.names.get(part.lower())
        return self.zip.read(name) if name else b""

    def rewritten(self, changes: dict[str, bytes]) -> bytes:
        """Return the file with new bytes in some parts, and with slashes in its paths."""
        changes = {part.lower(): new for part, new in changes.items() if new != self.read(part)}
        if not changes and not any("\\" in name for name in self.names.values()):
            return self._data
        with zipfile.ZipFile(out := io.BytesIO(), "w") as copy:
            for key, name in self.names.items():
                copy.writestr(name.replace("\\", "/"), changes[key] if key in changes else self.read(key))
        return out.getvalue()

    def xml(self, part: str) -> Element:
        """Parse a part; an absent one is empty."""
        return ElementTree.fromstring(self.read(part) or "<absent/>")

    def related(self, part: str, *kinds: str) -> dict[str, str]:
        """Map relationship ids to the parts of some kinds that a part refers to."""
        folder, name = posixpath.split(part)
        found = {}
        for link in self.xml(posixpath.join(folder, "_rels", f"{name}.rels")):
            if link.get("Type", "").rpartition("/")[2] in kinds and link.get("TargetMode") != "External":
                target = posixpath.join(folder, unquote(link.get("Target", "")))
                found[link.get("Id", "")] = posixpath.normpath(target).lstrip("/")
        return found

    def main_part(self) -> str:
        """Name the document, workbook or presentation itself."""
        return next(iter(self.related("", "officeDocument").values()), "")

    def stated(self, name: str) -> str:
        """Give the "title" or "date" among the file's properties, or "". Only a book's are to be trusted."""
        parts = [part for part in self.names if part in ("docprops/core.xml", "meta.xml") or part.endswith(".opf")]
        with suppress(IndexError, ElementTree.ParseError):
            return (self.xml(parts[0]).findtext(f".//{_DUBLIN_CORE}{name}") or "").strip()
        return ""


def local(name: str) -> str:
    """Drop an XML name's namespace, in which the strict and transitional formats differ.

    >>> local("{urn:w}p")
    'p'
    """
    return name.rpartition("}")[2]


def attribute(element: Element, name: str) -> str:
    """Return an attribute in any namespace, and in none only as a last resort.

    >>> attribute(Element("slide", {"id": "256", "{urn:r}id": "rId2"}), "id")
    'rId2'
    """
    return next((value for key, value in element.items() if key.endswith("}" + name)), element.get(name, ""))


def paragraphs(element: Element) -> Iterator[str]:
    """Yield each paragraph and table row under an Office XML element, however deeply shapes are grouped.

    >>> list(paragraphs(ElementTree.fromstring(
    ...     "<x><p><t>a</t><tab/><del><t>b</t></del><t>c</t></p><tbl><tr><tc><p><t>1</t></p></tc></tr></tbl></x>")))
    ['a c', '1']
    """
    for child in element:
        tag = local(child.tag)
        if tag == "tbl":
            yield from filter(None, _table_rows(child))
        elif tag == "p":
            yield from filter(None, [run_text(child).strip()])
        elif tag not in _NOT_SHOWN:
            yield from paragraphs(child)


def _table_rows(table: Element) -> Iterator[str]:
    """Yield a table's rows. A slide's merged cell is given in each row and column that it spans.

    >>> list(_table_rows(ElementTree.fromstring(
    ...     "<tbl><tr><tc><p><t>a</t></p></tc><tc/></tr><tr><tc vMerge='1'/><tc><p><t>b</t></p></tc></tr></tbl>")))
    ['a', 'a | b']
    """
    above: list[str] = []
    for row in (*table.iterfind("{*}tr"), *table.iterfind("{*}sdt/*/{*}tr")):
        cells: list[str] = []
        for cell in (each for each in row if local(each.tag) in ("tc", "sdt")):
            if cell.get("vMerge") in _YES and len(cells) < len(above):
                cells.append(above[len(cells)])
            elif cell.get("hMerge") in _YES and cells:
                cells.append(cells[-1])
            else:
                cells.append(" ".join(paragraphs(cell)))
        above = cells
        is_one_cell = all(cell.get("hMerge") in _YES for cell in row.findall("{*}tc")[1:]) and len(set(cells)) == 1
        yield table_row(cells[:1] if is_one_cell else cells)


def run_text(element: Element) -> str:
    r"""Join the runs of text under an element.

    >>> run_text(ElementTree.fromstring("<p><r><t>one</t></r><br/><r><t>two</t></r></p>"))
    'one\ntwo\n'
    """
    tag = local(element.tag)
    if tag == "t":
        return element.text or ""
    if tag in _NOT_SHOWN:
        return ""
    inner = "".join(map(run_text, element))
    if tag == "r" and (style := element.find("{*}rPr")) is not None:
        return _as_styled(inner, style)
    return inner.replace("~~~~", "") + _SPACING.get(tag, "")  # Struck runs side by side share their marks.


def _as_styled(text: str, style: Element) -> str:
    """Mark a run that is raised or struck. PowerPoint says so in attributes, and Word in child elements.

    >>> _as_styled("2", Element("rPr", baseline="30000", strike="sngStrike"))
    '~~²~~'
    """
    words = {local(each.tag): attribute(each, "val") or "true" for each in style}
    if re.match("[1-9]", style.get("baseline", "")) or words.get("vertAlign") == "superscript":
        text = raised(text)
    if style.get("strike", "noStrike") != "noStrike" or words.get("strike") in _YES or words.get("dstrike") in _YES:
        text = struck(text)
    return text
