"""One reader for each format, and the choice among them. They run only in worker processes."""

import io
import re
import zipfile
from contextlib import suppress
from importlib import import_module

from docchat.documents.document import Unreadable, cannot_open
from docchat.documents.filetype import refusal, sniff
from docchat.documents.formats import FORMATS, Format
from docchat.documents.readers.base import Allowance, Extracted, Reader, Reading
from docchat.documents.readers.tidy import tidy
from docchat.documents.records import Record


def extract(file: str, reading: Reading) -> tuple[Record, bytes]:
    """Read a file into a record and its body; every failure is a record too.

    >>> _ = Path("a.docx").write_bytes(b"PK\\3\\4 cut short")
    >>> [extract(name, Reading())[0].reason for name in ("notes.md", "a.docx", "gone.pdf")]
    ['', 'damaged', 'missing']
    """
    try:
        try:
            with open(file, "rb") as opened:
                data = opened.read()
        except OSError as error:
            raise cannot_open("", error) from None
        text = read(data, file, reading)
    except Unreadable as error:
        wants_ocr = not reading.ocr and error.reason in ("no text", "image")
        return Record(reason=error.reason, message=str(error).strip(), wants_ocr=wants_ocr), b""
    wants_ocr = text.wants_ocr and not reading.ocr
    record = Record(text.kind, text.paged, text.gaps, text.titles, wants_ocr=wants_ocr, structure=text.structure)
    return record.holding([tidy(page) for page in text.pages] or [""])


def read(data: bytes, name: str, reading: Reading) -> Extracted:
    """Read a file's or an attachment's bytes, or raise Unreadable with a sentence that lacks its subject.

    >>> read(rb"{\\rtf1 Dear Maria}", "letter.doc", Reading())[:2]
    ('rtf', ['Dear Maria'])
    """
    try:
        module, _, function = format_of(data, name).reader.rpartition(".")
        reader: Reader = getattr(import_module(f"{__name__}.{module}"), function)
        return reader(data, reading._replace(name=name, allowance=reading.allowance or Allowance()))
    except Unreadable:
        raise
    except ImportError as error:
        raise Unreadable(f"needs a package that did not load: {error}.", "no reader") from None
    except MemoryError:
        raise Unreadable("is too large to read in the memory there is.", "too large") from None
    except BaseException as error:  # A panic in a Rust library is no Exception.
        if isinstance(error, (KeyboardInterrupt, SystemExit)):
            raise
        raise refusal("damaged") from error


def format_of(data: bytes, name: str) -> Format:
    """Find a file's format, looking at the names inside it if it is a container.

    >>> format_of(samples.docx("Terms"), "a.zip").kind, format_of(samples.zipped({"a.txt": "Terms"}), "a.docx").kind
    ('office', 'zip')
    """
    kind = sniff(data, name)
    members = _member_names(data, kind)
    for each in FORMATS:
        if each.kind == kind:
            return each
        if each.within == kind and any(map(re.compile(each.signature, re.VERBOSE | re.I).fullmatch, members)):
            return each
    raise refusal(kind)


def _member_names(data: bytes, kind: str) -> list[bytes]:
    """List what a zip or OLE file holds. Some programs write a zip's paths with backslashes.

    >>> _member_names(samples.doc("Terms"), "ole"), _member_names(b"Terms", "text")
    ([b'1Table', b'WordDocument'], [])
    """
    if kind == "zip":
        return [name.replace("\\", "/").encode() for name in zipfile.ZipFile(io.BytesIO(data)).namelist()]
    if kind == "ole":
        import olefile

        # anydoc and calamine can read some files that olefile cannot.
        with suppress(OSError):
            return ["/".join(path).encode() for path in olefile.OleFileIO(io.BytesIO(data)).listdir()]
    return []
