"""The zip of XML parts that modern office formats are."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from docchat.documents.document import Unreadable
from docchat.documents.readers.base import raised, table_row

LARGEST_UNZIPPED = 1_000_000_000
_NOT_SHOWN = ("del", "moveFrom", "Fallback", "pPr", "rPh")


class Package:
    """An opened zip, refused if it would unpack to too much. Parts are found through their relationships.

    >>> import tests.samples
    >>> package = Package(tests.samples.docx("Terms", header="Draft"))
    >>> package.main_part(), [list(paragraphs(package.xml(part))) for part in package.related(
    ...     package.main_part(), "header").values()]
    ('word/document.xml', [['Draft']])
    """

    def __init__(self, data: bytes) -> None:
        """Open the zip and check its size."""
        self._data = data
        self.zip = zipfile.ZipFile(io.BytesIO(data))
        self.names = {name.lower(): name for name in self.zip.namelist()}
        if sum(member.file_size for member in self.zip.infolist()) > LARGEST_UNZIPPED:
            raise Unreadable("unzips to more than the limit of 1 GB.", "too large")

    def read(self, part: str) -> bytes:
        """Return a part's bytes, or none if it is absent."""
        return self.zip.read(self.names[part.lower()]) if part.lower() in self.names else b""

    def rewritten(self, changes: dict[str, bytes]) -> bytes:
        """Return the file with new bytes in some parts."""
        changes = {part.lower(): new for part, new in changes.items() if new != self.read(part)}
        if not changes:
            return self._data
        with zipfile.ZipFile(out := io.BytesIO(), "w") as copy:
            for key, name in self.names.items():
                copy.writestr(name, changes[key] if key in changes else self.read(name))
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
    ...     "<x><p><t>a</t><tab/><del><t>b</t></del><t>c</t></p><tr><tc><p><t>1</t></p></tc><tc/></tr></x>")))
    ['a c', '1']
    """
    for child in element:
        tag = local(child.tag)
        if tag == "tr":
            cells = (cell for cell in child if local(cell.tag) in ("tc", "sdt"))
            text = table_row([" ".join(paragraphs(cell)) for cell in cells])
        elif tag == "p":
            text = run_text(child).strip()
        else:
            text = ""
            yield from () if tag in _NOT_SHOWN else paragraphs(child)
        if text:
            yield text


def run_text(element: Element) -> str:
    r"""Join the runs of text under an element.

    >>> run_text(ElementTree.fromstring("<p><r><t>one</t></r><br/><r><t>two</t></r></p>"))
    'one\ntwo\n'
    """
    tag = local(element.tag)
    if tag == "t":
        return element.text or ""
    inner = "" if tag in _NOT_SHOWN else "".join(map(run_text, element))
    if tag == "r" and re.match("[1-9]", next((each.get("baseline", "") for each in element), "")):
        return raised(inner)
    return inner + {"br": "\n", "p": "\n", "tab": " ", "ptab": " ", "noBreakHyphen": "-"}.get(tag, "")
