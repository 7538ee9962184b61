"""Tells the office formats apart by what their containers hold."""

from collections.abc import Callable

from docchat.documents.document import Unreadable
from docchat.documents.filetype import refusal
from docchat.documents.markup import flowed_text
from docchat.documents.readers.base import Extracted, Reading
from docchat.documents.readers.office.package import Package, local


def read_office(data: bytes, container: str, reading: Reading, read: Callable[[bytes, str], Extracted]) -> Extracted:
    """Read a zip, OLE or RTF file with the reader that its contents call for; `read` takes a file within it.

    >>> from tests import samples
    >>> files = samples.docx("a"), samples.odt("a"), samples.pptx(["a"]), samples.xlsx(A=[["a"]])
    >>> [read_office(data, "zip", Reading(), print).kind for data in files]
    ['docx', 'odt', 'slides', 'sheets']
    >>> read_office(samples.zipped({"a.txt": "a"}), "zip", Reading(), print)
    Traceback (most recent call last):
    docchat.documents.document.Unreadable: is a binary file, not a document that docchat can read.
    """
    package = Package(data) if container == "zip" else None
    if package and b"encryption-data" in package.read("META-INF/manifest.xml"):
        raise refusal("password")
    if package and (main := package.main_part()).endswith(".xml") and "word" not in main:
        if local(package.xml(main).tag) == "presentation":
            from docchat.documents.readers.office.slides import read_slides

            return read_slides(package)
    import anydoc

    kind = anydoc.format_from_bytes(data)
    if kind in ("xlsx", "ods"):
        from docchat.documents.readers.office.sheets import read_sheets

        return read_sheets(data, package, reading)
    if kind:
        from docchat.documents.readers.office.prose import read_prose

        return read_prose(data, kind, package, _embedded(package, read) if package else ())
    if container == "ole" and "EncryptedPackage".encode("utf-16-le") in data:
        raise refusal("password")
    is_broken = bool(package.main_part()) if package else len(data) % 512 > 0 or len(data) < 1536
    raise refusal("damaged" if is_broken else "binary")


def _embedded(package: Package, read: Callable[[bytes, str], Extracted]) -> list[str]:
    """Read the web pages and documents that report generators put in a docx for Word to merge in.

    >>> from tests.samples import links, office
    >>> data = office("a.xml", "", {"_rels/a.xml.rels": links(("aFChunk", "b.html")), "b.html": "<p>Terms</p>"})
    >>> _embedded(Package(data), lambda data, name: Extracted("html", [data.decode()]))
    ['Terms']
    """
    pages: list[str] = []
    for part in package.related(package.main_part(), "aFChunk").values():
        try:
            text = read(package.read(part), part)
        except Unreadable as error:
            pages.append(f"[embedded part not read: {error.reason}]")
        else:
            pages += map(flowed_text, text.pages) if text.kind == "html" else text.pages
    return pages
