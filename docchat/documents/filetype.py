"""What a file is, judged by its first bytes; its name only settles what they leave open."""

import re

from docchat.documents.charset import encoding_of, is_wide
from docchat.documents.document import Unreadable
from docchat.documents.formats import FORMATS

HEAD_BYTES = 1024
# Text may have a few stray control characters, but far fewer if one of them is a zero byte.
CONTROLS_IN_TEXT = 1 / 20
CONTROLS_IN_TEXT_WITH_ZEROS = 1 / 40
STRAY_CONTROLS = 3

_SIGNED = [each for each in FORMATS if each.signature and not each.within]
_SIGNATURE = re.compile(b"|".join(b"(%s)" % each.signature for each in _SIGNED), re.VERBOSE | re.DOTALL)
_BY_EXTENSION = {extension: each for each in FORMATS for extension in each.extensions.split()}
_NOT_CONTROLS = b"\a\b\t\n\v\f\r\x1a\x1b" + bytes(range(32, 256))
_OFFICE = {"pdf", "doc", "docx", "odt", "rtf", "ppt", "pptx", "xls", "xlsx", "ods", "epub"}
_REFUSALS = {
    "binary": "is a binary file, not a document that docchat can read.",
    "damaged": "is damaged or cut short, so it cannot be read.",
    "password": "is locked with a password: save a copy without one to read it.",
    "image": "is an image: /load_image shows it to the model, and the ocr extra reads any text in it.",
}


def sniff(data: bytes, name: str) -> str:
    r"""Name a file's kind: one of FORMATS that is not within a container, or "binary" or "damaged".

    >>> sniff(b"%PDF-1.7", "a.TXT"), sniff(b"just words", "a.pdf"), sniff(b"junk\n%PDF-1.4", "a.PDF")
    ('pdf', 'text', 'pdf')
    >>> sniff(b"\x7fELF\2\1\0", "a.txt"), sniff(b"\2\1\0", "a.docx"), sniff("<p>".encode("utf-16"), "a.htm")
    ('binary', 'damaged', 'html')
    >>> sniff(b"<html><table>", "a.html"), sniff(b"<html><table>", "a.xls")
    ('html', 'markup sheets')
    """
    head = data[:HEAD_BYTES]
    extension = name.rpartition(".")[2].lower()
    named = _BY_EXTENSION.get(extension)
    kind = _signed_kind(head)
    if kind == "text" and (controls := head.translate(None, _NOT_CONTROLS)):
        if is_wide(codec := encoding_of(head)):
            head = head.decode(codec, "ignore").encode()
            kind = _signed_kind(head)
        elif _are_too_many(controls, head) and not (extension == "pdf" and b"%PDF-" in head):
            return "damaged" if extension in _OFFICE else "binary"
    if kind in ("text", "html") and named and re.search(named.hint, head):
        return named.kind
    return kind


def _signed_kind(head: bytes) -> str:
    """Name the format whose signature these first bytes have, or else "text".

    >>> _signed_kind(b"PK\\3\\4"), _signed_kind(b"PK is short for")
    ('zip', 'text')
    """
    found = _SIGNATURE.match(head, 0, HEAD_BYTES)
    if found and found.lastindex:
        return _SIGNED[found.lastindex - 1].kind
    return "text"


def _are_too_many(controls: bytes, head: bytes) -> bool:
    r"""Tell whether a file's first bytes have more control characters than text would.

    >>> _are_too_many(b"\0", b"MZ\0"), _are_too_many(b"\1", b"a\1b")
    (True, False)
    """
    if b"\0" in controls:
        return len(controls) > len(head) * CONTROLS_IN_TEXT_WITH_ZEROS
    return len(controls) > STRAY_CONTROLS + len(head) * CONTROLS_IN_TEXT


def shows_no_format(data: bytes, name: str) -> bool:
    """Tell, sooner than `sniff`, that neither a file's first bytes nor its name suggest any format but text.

    >>> shows_no_format(b"one", "a.txt"), shows_no_format(b"%PDF-1.7", "a.txt"), shows_no_format(b"{}", "a.ipynb")
    (True, False, False)
    """
    return name.rpartition(".")[2].lower() not in _BY_EXTENSION and not _SIGNATURE.match(data, 0, HEAD_BYTES)


def refusal(reason: str, name: str = "") -> Unreadable:
    """Word a common failure; without a name, the sentence lacks only its subject.

    >>> print(refusal("password", "pay.xlsx"))
    pay.xlsx is locked with a password: save a copy without one to read it.
    """
    return Unreadable(f"{name} {_REFUSALS[reason]}".lstrip(), reason)
