"""A message in MIME form, as an eml file has it: the main headers, the body, and the text of each attachment."""

import email
import email.policy
import re
from collections.abc import Iterator
from contextlib import suppress
from email.message import EmailMessage
from functools import lru_cache
from typing import cast

from docchat.documents.charset import decode, encoding_of, is_wide, to_text
from docchat.documents.markup import flowed_text
from docchat.documents.readers.base import Extracted, Reading
from docchat.documents.readers.mail.message import Message, Piece, header_lines

HEADERS = ("From", "To", "Cc", "Bcc", "Reply-To", "Date", "Subject")
_SAYS_LITTLE = ("us-ascii", "utf-8", "iso-8859-1")
_MEANT = {
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "big5": "cp950",
    "shift_jis": "cp932",
    "x-sjis": "cp932",
    "windows-31j": "cp932",
    "euc-kr": "cp949",
    "ks_c_5601-1987": "cp949",
    "windows-874": "cp874",
    "iso-8859-8-i": "iso-8859-8",
    "iso-2022-jp": "iso2022_jp_ext",
}
"""The codecs that mailers mean by names which Python lacks, or takes more narrowly."""
# The library parses a header afresh each time that it is asked for one, which takes most of a mailbox's time.
_POLICY = email.policy.default.clone(header_factory=lru_cache(maxsize=256)(email.policy.default.header_factory))
NEW_WORDS = 0.1
"""The share of a form's words that must be new for it to be shown beside another."""


def read_eml(data: bytes, reading: Reading) -> Extracted:
    r"""Read a message.

    >>> data = samples.eml("See both.", {"terms.pdf": samples.pdf("Net 30"), "tool.exe": b"MZ\0\0", ".env": b"KEY=1"})
    >>> text = read_eml(data, Reading())
    >>> print(*text.pages, *text.gaps, sep="\n")
    From: maria@example.org
    Subject: Café terms
    <BLANKLINE>
    See both.
    <BLANKLINE>
    [attachment: terms.pdf]
    Net 30
    <BLANKLINE>
    [attachment: tool.exe]
    <BLANKLINE>
    [attachment: .env]
    attachment tool.exe was not read (binary)
    attachment .env was not read (secret)
    """
    if is_wide(encoding_of(data)):
        data = decode(data)[0].encode()
    return parse_message(data).as_document(reading)


def parse_message(data: bytes) -> Message:
    r"""Parse one message's bytes.

    >>> parse_message(b"Subject: Van\n\nIt is sold.")
    Message(headers={'Subject': 'Van'}, pieces=['Subject: Van', 'It is sold.'])
    """
    data = re.sub(rb"(?m)^[ \t]+(?=\r?$)", b"", data)  # A line of spaces would not end the headers.
    data = re.sub(rb"(?i)(\nContent-Transfer-Encoding: *[\w-]+) +", rb"\1", data)  # Python knows no "base64 ".
    message = email.message_from_bytes(data.lstrip(), policy=_POLICY)
    headers = _headers(message)
    return Message(headers, [header_lines(headers), *_pieces(message)])


def _pieces(part: EmailMessage) -> Iterator[Piece]:
    r"""Yield the text of a part and of those inside it, and each attachment as its name and bytes.

    >>> message = EmailMessage()
    >>> message.set_content(" "); message.add_alternative("<p>Hello</p>", subtype="html")
    >>> "".join(_pieces(message))
    'Hello'
    """
    name, kind = " ".join((part.get_filename() or "").split()), part.get_content_type()
    if part.is_multipart():
        parts = cast(list[EmailMessage], part.get_payload())
        inner: list[list[Piece]] = [[header_lines(_headers(each)), *_pieces(each)] for each in parts]
        if kind == "multipart/alternative" and inner:
            inner = list(_without_repeats(inner))
        yield from (piece for form in inner for piece in form)
        return
    content = cast(bytes, part.get_payload(decode=True) or b"")
    if not name and kind.startswith(("text/", "multipart/")):
        text = _body(content, part.get_content_charset())
        if str(part.get_param("format")).lower() == "flowed":
            # In flowed text a space before a line end joins two lines, unless a signature or a quote follows.
            gap = "" if str(part.get_param("delsp")).lower() == "yes" else " "
            text = re.sub(r"(?<!\n--) \r?\n(?![>\r\n])", gap, text)
        yield flowed_text(text) if kind == "text/html" else text.strip()
    elif part.is_attachment() or not (kind.startswith("image/") and part["Content-ID"]):
        yield name or kind, content  # A picture in the layout, such as a logo, is no attachment.


def _without_repeats(forms: list[list[Piece]]) -> Iterator[list[Piece]]:
    """Keep the text of each alternative form that says more than those before it; the plain one is first.

    >>> list(_without_repeats([["See the web."], ["Total: 42"], ["total 42", ("a.pdf", b"")]]))
    [['See the web.'], ['Total: 42'], [('a.pdf', b'')]]
    """
    said: set[str] = set()
    for form in forms:
        words = {word for piece in form if isinstance(piece, str) for word in re.findall(r"\w+", piece.lower())}
        is_new = len(words - said) > NEW_WORDS * len(words)
        said |= words
        yield [piece for piece in form if is_new or not isinstance(piece, str)]


def _headers(part: EmailMessage) -> dict[str, str]:
    r"""Give the headers that people read, decoded but otherwise as written.

    >>> _headers(email.message_from_bytes(b"X-Id: 1\nSubject: =?utf-8?q?Caf=C3=A9?=\n terms"))
    {'Subject': 'Café terms'}
    """
    headers: dict[str, list[str]] = {}
    for name, value in part.raw_items():
        if name.title() in HEADERS:
            unfolded = re.sub(r"\s+", " ", to_text(str(value).encode("utf-8", "surrogateescape")))
            unfolded = re.sub(r"(?<==\?)[\w-]+(?=\?\w\?)", lambda at: _MEANT.get(at[0].lower(), at[0]), unfolded)
            # Parsed as a subject, a header is only decoded; as an address or a date it would be rewritten.
            if "=?" in unfolded:
                unfolded = str(email.policy.default.header_factory("subject", unfolded))
            headers.setdefault(name.title(), []).append(unfolded.strip())
    return {name: ", ".join(values) for name, values in headers.items()}


def _body(content: bytes, charset: str | None) -> str:
    """Decode a body by its declared charset, unless that is a default that mailers give wrongly.

    >>> _body("Да".encode("koi8-r"), "koi8-r"), _body("Café".encode(), "unknown-8bit")
    ('Да', 'Café')
    """
    if charset and charset not in _SAYS_LITTLE:
        with suppress(LookupError, ValueError):
            return content.decode(_MEANT.get(charset, charset))
    return to_text(content)
