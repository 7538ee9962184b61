"""Tells the office formats apart by what their containers hold."""

from docchat.documents.filetype import refusal
from docchat.documents.readers.base import Extracted, Reading
from docchat.documents.readers.office.package import Package, local

SECTOR = 512
SMALLEST_OLE = 3 * SECTOR


def read_package(data: bytes, reading: Reading) -> Extracted:
    """Read an office file that is a zip of parts.

    >>> files = samples.docx("a"), samples.odt("a"), samples.pptx(["a"]), samples.xlsx(A=[["a"]])
    >>> [read_package(data, Reading()).kind for data in files]
    ['docx', 'odt', 'slides', 'sheets']
    """
    package = Package(data)
    if b"encryption-data" in package.read("META-INF/manifest.xml"):
        raise refusal("password")
    main = package.main_part()
    # A Word file's main part is large, and need not be parsed to know that it is no presentation.
    if main.endswith(".xml") and "word" not in main and local(package.xml(main).tag) == "presentation":
        from docchat.documents.readers.office.slides import read_slides

        return read_slides(package)
    if text := _by_library(package.rewritten({}), package, reading):
        return text
    raise refusal("damaged" if main else "binary")


def read_ole(data: bytes, reading: Reading) -> Extracted:
    """Read an office file of 1997 to 2003. A newer one that has a password is kept in the same container.

    >>> read_ole(samples.doc("Terms"), Reading())[:2]
    ('doc', ['Terms'])
    """
    if text := _by_library(data, None, reading):
        return text
    if "EncryptedPackage".encode("utf-16-le") in data:
        raise refusal("password")
    is_cut = len(data) % SECTOR > 0 or len(data) < SMALLEST_OLE
    raise refusal("damaged" if is_cut else "binary")


def _by_library(data: bytes, package: Package | None, reading: Reading) -> Extracted | None:
    """Read a file whose format anydoc can name, as sheets or as prose.

    >>> print(_by_library(samples.ole({"Pictures": b"none"}), None, Reading()))
    None
    """
    import anydoc

    kind = anydoc.format_from_bytes(data)
    if kind in ("xlsx", "ods"):
        from docchat.documents.readers.office.sheets import read_sheets

        return read_sheets(data, package, reading)
    if kind:
        from docchat.documents.readers.office.prose import read_prose

        return read_prose(data, kind, package, reading)
    return None
