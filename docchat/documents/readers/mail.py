"""Email: the main headers, the body, and the text of each attachment."""

import email
import email.policy
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from email.message import EmailMessage
from typing import cast

from docchat.documents.decoding import decode, to_text, unicode_form
from docchat.documents.document import Unreadable
from docchat.documents.markup import flowed_text
from docchat.documents.readers.reading import Text
from docchat.workspace.secrets import is_secret

HEADERS = ("From", "To", "Cc", "Bcc", "Reply-To", "Date", "Subject")
_SAYS_LITTLE = ("us-ascii", "utf-8", "iso-8859-1")


def read_mail(data: bytes, read: Callable[[bytes, str], Text]) -> Text:
    r"""Read a message; `read` takes an attachment's bytes and name.

    >>> from docchat.documents.readers import Reading, read
    >>> from tests.samples import eml, pdf
    >>> data = eml("See both.", {"terms.pdf": pdf("Net 30"), "tool.exe": b"MZ\0\0", ".env": b"KEY=1"})
    >>> text = read_mail(data, lambda data, name: read(data, name, Reading()))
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
    if unicode_form(data)[0]:
        data = decode(data)[0].encode()
    data = re.sub(rb"(?m)^[ \t]+(?=\r?$)", b"", data)  # A line of spaces would not end the headers.
    pieces, gaps, wants_ocr = [], [], False
    for piece in _pieces(email.message_from_bytes(data.lstrip(), policy=email.policy.default)):
        if isinstance(piece, str):
            pieces.append(piece)
            continue
        name, content = piece
        pages: list[str] = []
        try:
            if is_secret(name):
                raise Unreadable("may hold secrets.", "secret")
            text = read(content, name)
        except Unreadable as error:
            gaps.append(f"attachment {name} was not read ({error.reason})")
            wants_ocr |= error.reason in ("image", "no text")
        else:
            pages += map(flowed_text, text.pages) if text.kind == "html" else text.pages
            gaps += [f"attachment {name} {gap}" for gap in text.gaps]
            wants_ocr |= text.wants_ocr
        pieces.append("\n".join([f"[attachment: {name}]", *pages]))
    return Text("email", ["\n\n".join(filter(None, pieces))], gaps=gaps, wants_ocr=wants_ocr)


def _pieces(part: EmailMessage) -> Iterator[str | tuple[str, bytes]]:
    r"""Yield the text of a part and of those inside it, and each attachment as its name and bytes.

    >>> message = EmailMessage()
    >>> message.set_content(" "); message.add_alternative("<p>Hello</p>", subtype="html")
    >>> "".join(_pieces(message))
    'Hello'
    """
    yield "\n".join(_headers(part))
    name, kind = " ".join((part.get_filename() or "").split()), part.get_content_type()
    if part.is_multipart():
        inner = [list(_pieces(each)) for each in cast(list[EmailMessage], part.get_payload())]
        if kind == "multipart/alternative" and inner:
            # The plain form comes first and reads best, unless it only points to the HTML.
            sizes = [sum(len(piece) for piece in form if isinstance(piece, str)) for form in inner]
            chosen = next(form for form, size in zip(inner, sizes) if size >= 0.8 * max(sizes))
            inner = [[each for each in form if form is chosen or isinstance(each, tuple)] for form in inner]
        yield from (piece for form in inner for piece in form)
        return
    content = cast(bytes, part.get_payload(decode=True) or b"")
    if not name and kind.startswith(("text/", "multipart/")):
        text = _body(content, part.get_content_charset())
        yield flowed_text(text) if kind == "text/html" else text.strip()
    elif part.is_attachment() or not (kind.startswith("image/") and part["Content-ID"]):
        yield name or kind, content  # A picture in the layout, such as a logo, is no attachment.


def _headers(part: EmailMessage) -> Iterator[str]:
    r"""Yield the headers that people read, decoded but otherwise as written.

    >>> list(_headers(email.message_from_bytes(b"X-Id: 1\nSubject: =?utf-8?q?Caf=C3=A9?=\n terms")))
    ['Subject: Café terms']
    """
    for name, value in part.raw_items():
        if name.title() in HEADERS:
            unfolded = re.sub(r"\s+", " ", to_text(str(value).encode("utf-8", "surrogateescape")))
            yield f"{name.title()}: {email.policy.default.header_factory('subject', unfolded)}"


def _body(content: bytes, charset: str | None) -> str:
    """Decode a body by its declared charset, unless that is a default that mailers give wrongly.

    >>> _body("Да".encode("koi8-r"), "koi8-r"), _body("Café".encode(), "unknown-8bit")
    ('Да', 'Café')
    """
    if charset and charset not in _SAYS_LITTLE:
        with suppress(LookupError, ValueError):
            return content.decode(charset)
    return to_text(content)
