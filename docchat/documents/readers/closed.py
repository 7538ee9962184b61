"""Formats that docchat knows but does not read. Each is named for what it is, with what to do."""

from pathlib import PurePath

from docchat.documents.document import Unreadable
from docchat.documents.filetype import refusal
from docchat.documents.readers.base import Extracted, Reading

_APPLE = {
    ".pages": ("an Apple Pages document", "PDF or Word"),
    ".numbers": ("an Apple Numbers spreadsheet", "Excel or CSV"),
    ".key": ("an Apple Keynote presentation", "PDF or PowerPoint"),
}


def refuse_apple(data: bytes, reading: Reading) -> Extracted:
    """Name a Pages, Numbers or Keynote file, or the Index.zip in one that is saved as a folder.

    >>> refuse_apple(b"", Reading(name="Budget.numbers"))
    Traceback (most recent call last):
    docchat.documents.document.Unreadable: is an Apple Numbers spreadsheet: export it as Excel or CSV ...
    """
    path = PurePath(reading.name.lower())
    unknown = ("an Apple Pages, Numbers or Keynote file", "PDF, Word or Excel")
    what, formats = _APPLE.get(path.suffix) or _APPLE.get(path.parent.suffix, unknown)
    raise Unreadable(f"is {what}: export it as {formats} (File > Export To) to read it.", "Apple format")


def refuse_archive(data: bytes, reading: Reading) -> Extracted:
    """Name a tar, gzip, bzip2, xz, 7z or RAR file.

    >>> refuse_archive(b"", Reading())
    Traceback (most recent call last):
    docchat.documents.document.Unreadable: is an archive that docchat does not open: unpack it, or zip its files.
    """
    raise Unreadable("is an archive that docchat does not open: unpack it, or zip its files.", "archive")


def refuse_outlook_store(data: bytes, reading: Reading) -> Extracted:
    """Name a pst or ost file.

    >>> refuse_outlook_store(b"", Reading())
    Traceback (most recent call last):
    docchat.documents.document.Unreadable: is an Outlook mailbox: save its messages as msg, eml or mbox to read them.
    """
    raise Unreadable("is an Outlook mailbox: save its messages as msg, eml or mbox to read them.", "Outlook mailbox")


def refuse_program(data: bytes, reading: Reading) -> Extracted:
    """Refuse a zip that is a program's package, such as a jar or a wheel, and would flood a search with its parts.

    >>> refuse_program(b"", Reading())
    Traceback (most recent call last):
    docchat.documents.document.Unreadable: is a binary file, not a document that docchat can read.
    """
    raise refusal("binary")
