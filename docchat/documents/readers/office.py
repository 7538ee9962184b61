"""Tells the office formats apart by what their containers hold."""

from docchat.documents.readers.package import Package, local
from docchat.documents.readers.reading import Reading, Text
from docchat.documents.sniffing import refusal


def read_office(data: bytes, container: str, reading: Reading) -> Text:
    """Read a zip, OLE or RTF file with the reader that its contents call for.

    >>> from tests import samples
    >>> files = samples.docx("a"), samples.odt("a"), samples.pptx(["a"]), samples.xlsx(A=[["a"]])
    >>> [read_office(data, "zip", Reading()).kind for data in files]
    ['docx', 'odt', 'slides', 'sheets']
    >>> read_office(samples.zipped({"a.txt": "a"}), "zip", Reading())
    Traceback (most recent call last):
    docchat.documents.document.Unreadable: is a binary file, not a document that docchat can read.
    """
    package = Package(data) if container == "zip" else None
    if package and b"encryption-data" in package.read("META-INF/manifest.xml"):
        raise refusal("password")
    if package and (main := package.main_part()).endswith(".xml") and "word" not in main:
        if local(package.xml(main).tag) == "presentation":
            from docchat.documents.readers.slides import read_slides
            return read_slides(package)
    import anydoc
    kind = anydoc.format_from_bytes(data)
    if kind in ("xlsx", "ods"):
        from docchat.documents.readers.sheets import read_sheets
        return read_sheets(data, package, reading)
    if kind:
        from docchat.documents.readers.prose import read_prose
        return read_prose(data, kind, package)
    if container == "ole" and "EncryptedPackage".encode("utf-16-le") in data:
        raise refusal("password")
    is_broken = bool(package.main_part()) if package else len(data) % 512 > 0 or len(data) < 1536
    raise refusal("damaged" if is_broken else "binary")
