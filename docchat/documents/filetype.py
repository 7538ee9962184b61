"""What a file is, judged by its first bytes; its name only settles what they leave open."""

import re
from unicodedata import normalize

from docchat.documents.charset import encoding_of, is_wide
from docchat.documents.document import Unreadable

HEAD_BYTES = 1024
_SIGNATURE = re.compile(
    rb"""(?P<pdf>(?:\xef\xbb\xbf)?\s*%PDF-\d) | (?P<zip>PK\x03\x04) | (?P<ole>\xd0\xcf\x11\xe0)
       | (?P<rtf>(?:\xef\xbb\xbf)?\s*\{\\rtf)
       | (?P<image>\x89PNG | \xff\xd8\xff | GIF8[79]a..[\0-\xff]{0,20}\0 | RIFF....WEBP | II\*\0 | MM\0\*
                   | BM....\0\0\0\0 | \0...ftyp(?:hei|mif|avi))
       | (?P<html>(?:\xef\xbb\xbf)?\s*(?i:<!doctype\ html|<html))
       | (?P<notebook>\{\s*"(?:cells"\s*:\s*\[\s*\{.*"cell_type"|nbformat"))
       | (?P<email>(?=[A-Z][\w-]*:\ )(?:[^\r\n]+\r?\n)*?(?i:MIME-Version:\ 1|Received:\ (?:from|by)\ ))""",
    re.VERBOSE | re.DOTALL,
)
_NOT_CONTROLS = bytes([*range(7, 14), 26, 27, *range(32, 256)])
_BY_NAME = {"html": "html", "htm": "html", "xhtml": "html", "ipynb": "notebook", "eml": "email", "pdf": "pdf"}
_TELLING = tuple(f".{extension}" for extension in _BY_NAME)
_OFFICE = {"pdf", "doc", "docx", "odt", "rtf", "ppt", "pptx", "xls", "xlsx", "ods", "epub"}
_CONFIRMS = {"html": b"", "pdf": rb"%PDF-\d", "notebook": rb"\A\W*\{", "email": rb"\A\W*(?:From .*\n)?[\w-]+:"}
_REFUSALS = {
    "binary": "is a binary file, not a document that docchat can read.",
    "damaged": "is damaged or cut short, so it cannot be read.",
    "password": "is locked with a password: save a copy without one to read it.",
    "image": "is an image: /load_image shows it to the model, and the ocr extra reads any text in it.",
}


def sniff(data: bytes, name: str) -> str:
    r"""Name a file's container: text, html, pdf, zip, ole, rtf, notebook, email, image, binary or damaged.

    >>> sniff(b"%PDF-1.7", "a.TXT"), sniff(b"just words", "a.pdf"), sniff(b"junk\n%PDF-1.4", "a.PDF")
    ('pdf', 'text', 'pdf')
    >>> sniff(b"\x7fELF\2\1\0", "a.txt"), sniff(b"\2\1\0", "a.docx"), sniff("<p>".encode("utf-16"), "a.htm")
    ('binary', 'damaged', 'html')
    """
    head = data[:HEAD_BYTES]
    if found := _SIGNATURE.match(head):
        return str(found.lastgroup)
    extension = name.rpartition(".")[2].lower()
    kind = _BY_NAME.get(extension)
    if (0 in head or not head.isascii()) and (controls := head.translate(None, _NOT_CONTROLS)):
        if is_wide(codec := encoding_of(head)):
            head = head.decode(codec, "ignore").encode()
        elif kind != "pdf" or b"%PDF-" not in head:
            if len(controls) > (len(head) / 40 if 0 in controls else 3 + len(head) / 20):
                return "damaged" if extension in _OFFICE else "binary"
    return kind if kind and re.search(_CONFIRMS[kind], head) else "text"


def plain_text(data: bytes, name: str) -> str | None:
    r"""Decode the commonest kind of file in a few quick steps: UTF-8 text with nothing to sniff or mend.

    >>> plain_text(b"one\r\ntwo\n", "a.txt"), plain_text(b"caf\xe9", "a.txt"), plain_text(b"{}", "a.ipynb")
    ('one\ntwo', None, None)
    """
    if 0 in data or 27 in data or _SIGNATURE.match(data, 0, HEAD_BYTES) or name.lower().endswith(_TELLING):
        return None
    try:
        text = data.decode()
    except UnicodeError:
        return None
    if "\ufeff" in text or ("Y" in text and "PRIVATE KEY" in text):  # One letter is far quicker to miss.
        return None
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return normalize("NFC", text).removesuffix("\n")


def refusal(reason: str, name: str = "") -> Unreadable:
    """Word a common failure; without a name, the sentence lacks only its subject.

    >>> print(refusal("password", "pay.xlsx"))
    pay.xlsx is locked with a password: save a copy without one to read it.
    """
    return Unreadable(f"{name} {_REFUSALS[reason]}".lstrip(), reason)
