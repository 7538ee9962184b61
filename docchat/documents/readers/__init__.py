"""One reader for each format, and the choice among them. They run only in worker processes."""

import re
import unicodedata

from docchat.documents.document import Unreadable, cannot_open
from docchat.documents.filetype import refusal, sniff
from docchat.documents.readers.base import Extracted, Reading
from docchat.documents.records import Record
from docchat.documents.textfile import whole_text
from docchat.workspace.secrets import without_keys

# Ligatures, fixed-width spaces, Kangxi radicals and Arabic letter shapes: typesetting that hides a word.
_TYPESET = re.compile("[\xa0\u2000-\u200a\u202f\u2f00-\u2fd5\ufb00-\ufb06\ufb50-\ufdef\ufe70-\ufefc]+")
_UNSEEN = re.compile("[\0-\x08\x0e-\x1f\xad\u200b\ufeff\ufffe\uffff]")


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
        return _dispatch(data, sniff(data, name), reading)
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


def _dispatch(data: bytes, container: str, reading: Reading) -> Extracted:
    """Import the one reader that is needed, and run it.

    >>> _dispatch(b"", "binary", Reading())
    Traceback (most recent call last):
    docchat.documents.document.Unreadable: is a binary file, not a document that docchat can read.
    """
    if container == "pdf":
        from docchat.documents.readers.pdf.reader import read_pdf

        return read_pdf(data, reading)
    if container in ("zip", "ole", "rtf"):
        from docchat.documents.readers.office.kinds import read_office

        return read_office(data, container, reading, lambda part, name: read(part, name, reading))
    if container == "notebook":
        from docchat.documents.readers.notebook import read_notebook

        return read_notebook(data)
    if container == "email":
        from docchat.documents.readers.mail import read_mail

        return read_mail(data, lambda attached, name: read(attached, name, reading))
    if container == "image" and reading.ocr:
        from docchat.documents.readers.ocr import read_image

        return read_image(data, reading)
    if container in ("text", "html"):
        return Extracted(container, [whole_text(data, "")])
    raise refusal(container)


def tidy(text: str) -> str:
    r"""Make a page searchable as people type: NFC, plain letters, hyphens and spaces, and one kind of line end.

    >>> tidy("con\ufb01den\xadtial\r\n10\xa0m²\n")
    'confidential\n10 m²'
    """
    text = text.replace("\r\n", "\n")
    for line_end in "\r\v\f\u2028\u2029":
        text = text.replace(line_end, "\n")
    text = text.replace("\u2010", "-").replace("\u2011", "-")
    text = _TYPESET.sub(lambda run: unicodedata.normalize("NFKC", run[0]), _UNSEEN.sub("", text))
    return without_keys(unicodedata.normalize("NFC", text)).rstrip()
