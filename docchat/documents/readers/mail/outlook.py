"""Outlook's msg: an OLE file with a stream for each property. Names and numbers are those of [MS-OXMSG]."""

import io
import re
import struct
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import olefile
from compressed_rtf import decompress

from docchat.documents.charset import to_text
from docchat.documents.filetype import refusal
from docchat.documents.markup import flowed_text
from docchat.documents.notation import CELL_BREAK
from docchat.documents.readers import read
from docchat.documents.readers.base import Extracted, Reading
from docchat.documents.readers.mail.eml import parse_message
from docchat.documents.readers.mail.message import Message, Piece, header_lines

SUBJECT, SENT, DELIVERED, START, END, CODE_PAGE, INTERNET_CODE_PAGE = 0x37, 0x39, 0xE06, 0x60, 0x61, 0x3FFD, 0x3FDE
SENDER_NAME, SENDER_ADDRESS, SENDER_SMTP, SHOWN_BCC, SHOWN_CC, SHOWN_TO = 0xC1A, 0xC1F, 0x5D01, 0xE02, 0xE03, 0xE04
BODY, RTF_BODY, HTML_BODY = 0x1000, 0x1009, 0x1013
NAME, ADDRESS, SMTP, RECIPIENT_TYPE = 0x3001, 0x3003, 0x39FE, 0xC15
CONTENT, SHORT_FILE_NAME, FILE_NAME, MIME_TYPE, CONTENT_ID = 0x3701, 0x3704, 0x3707, 0x370E, 0x3712
UNICODE, EIGHT_BIT, BINARY, OBJECT, TIME = 0x1F, 0x1E, 0x102, 0xD, 0x40
# The bytes before the first entry in the stream of fixed-size properties.
TOP_HEADER, EMBEDDED_HEADER, PART_HEADER = 32, 24, 8
RECIPIENT_HEADERS = {1: ("To", SHOWN_TO), 2: ("Cc", SHOWN_CC), 3: ("Bcc", SHOWN_BCC)}
WINDOWS_EPOCH = datetime(1601, 1, 1, tzinfo=UTC)
_PICTURE_NAME = re.compile(r".*\.(?:png|jpe?g|gif|bmp)", re.IGNORECASE)


class Properties:
    """The properties of one message, recipient or attachment, which is a storage (a folder) in the file.

    >>> message = Properties(olefile.OleFileIO(io.BytesIO(samples.msg("Van", "Sold."))), "", TOP_HEADER)
    >>> message.text(SUBJECT), message.time(SENT), [each.text(NAME) for each in message.parts("recip")]
    ('Van', 'Mon, 03 Mar 2025 09:00:00 +0000', ['Otto'])
    """

    def __init__(self, file: olefile.OleFileIO, folder: str, header_size: int, code_page: int = 0) -> None:
        """Read the numbers and times; a part's 8-bit text is in its message's `code_page`."""
        self.file, self.folder = file, folder
        entries = self._stream("__properties_version1.0")[header_size:]
        whole = entries[: len(entries) - len(entries) % 16]
        self.numbers = {
            tag: value if kind == TIME else value & 0xFFFFFFFF
            for kind, tag, value in struct.iter_unpack("<HH4xQ", whole)
        }
        self.code_page = self.numbers.get(CODE_PAGE, code_page)

    def data(self, tag: int, kind: int = BINARY) -> bytes:
        """Return a property's bytes, or none."""
        return self._stream(f"__substg1.0_{tag:04X}{kind:04X}")

    def text(self, *tags: int) -> str:
        """Return the text of the first of these properties that has any."""
        for tag in tags:
            text = self.data(tag, UNICODE).decode("utf-16-le", "replace")
            text = text or _decoded(self.data(tag, EIGHT_BIT).rstrip(b"\0"), self.code_page)
            if text := text.strip("\0").strip():
                return text
        return ""

    def time(self, tag: int) -> str:
        """Return a time as a mail header writes it, or ""."""
        with suppress(KeyError, OverflowError):
            return format_datetime(WINDOWS_EPOCH + timedelta(microseconds=self.numbers[tag] // 10))
        return ""

    def parts(self, kind: str) -> Iterator["Properties"]:
        """Yield a message's recipients ("recip") or attachments ("attach")."""
        pattern = re.compile(rf"{re.escape(self.folder)}__{kind}_version1\.0_#\w+", re.IGNORECASE)
        for folder in map("/".join, self.file.listdir(streams=False, storages=True)):
            if pattern.fullmatch(folder):
                yield Properties(self.file, f"{folder}/", PART_HEADER, self.code_page)

    def embedded_message(self) -> "Properties | None":
        """Return the message that an attachment is, if it is one."""
        folder = f"{self.folder}__substg1.0_{CONTENT:04X}{OBJECT:04X}/"
        if self.file.exists(f"{folder}__properties_version1.0"):
            return Properties(self.file, folder, EMBEDDED_HEADER, self.code_page)
        return None

    def _stream(self, name: str) -> bytes:
        """Read one of the storage's streams, or nothing if it is absent."""
        path = self.folder + name
        return bytes(self.file.openstream(path).read()) if self.file.exists(path) else b""


def read_msg(data: bytes, reading: Reading) -> Extracted:
    r"""Read a message as an eml is read.

    >>> print(*read_msg(samples.msg("Van", "It is sold.", {"price.txt": b"18,400"}), Reading()).pages)
    From: Ines <ines@example.org>
    To: Otto <otto@example.org>
    Date: Mon, 03 Mar 2025 09:00:00 +0000
    Subject: Van
    <BLANKLINE>
    It is sold.
    <BLANKLINE>
    [attachment: price.txt]
    18,400
    """
    file = olefile.OleFileIO(io.BytesIO(data))
    message = Properties(file, "", TOP_HEADER)
    headers = _headers(message)
    document = Message(headers, [header_lines(headers), *_pieces(message)]).as_document(reading)
    if not any("incomplete" in str(fault) or "out of range" in str(fault) for _, fault in file.parsing_issues):
        return document
    if not any(headers.values()):
        raise refusal("damaged")
    return document._replace(gaps=[*document.gaps, "is cut short, so parts of it are missing"])


def _headers(message: Properties) -> dict[str, str]:
    """Give a message's headers, and a meeting's times.

    >>> _headers(Properties(olefile.OleFileIO(io.BytesIO(samples.msg("Van", ""))), "", TOP_HEADER))["To"]
    'Otto <otto@example.org>'
    """
    headers = {"From": _address(message.text(SENDER_NAME), message.text(SENDER_SMTP, SENDER_ADDRESS))}
    recipients = list(message.parts("recip"))
    for kind, (name, shown) in RECIPIENT_HEADERS.items():
        of_kind = [each for each in recipients if each.numbers.get(RECIPIENT_TYPE, 1) & 0xF == kind]
        listed = ", ".join(_address(each.text(NAME), each.text(SMTP, ADDRESS)) for each in of_kind)
        headers[name] = listed or message.text(shown)
    headers["Date"] = message.time(SENT) or message.time(DELIVERED)
    headers["Subject"] = message.text(SUBJECT)
    return headers | {"Start": message.time(START), "End": message.time(END)}


def _pieces(message: Properties) -> Iterator[Piece]:
    """Yield a message's body and attachments. A message that is attached is shown in its place.

    >>> data = samples.msg("Van", "", html="<p>It is <b>sold</b>.</p>")
    >>> list(_pieces(Properties(olefile.OleFileIO(io.BytesIO(data)), "", TOP_HEADER)))
    ['It is sold.']
    """
    html = message.text(HTML_BODY) or _decoded(message.data(HTML_BODY), message.numbers.get(INTERNET_CODE_PAGE, 0))
    plain, flowed = message.text(BODY), flowed_text(html)
    # Outlook's plain form of a table has each cell on a line of its own.
    body = flowed if CELL_BREAK in flowed else plain or flowed
    if not body and (rtf := message.data(RTF_BODY)):
        body = read(decompress(rtf), "body.rtf", Reading()).pages[0]
    yield body
    for part in message.parts("attach"):
        name = part.text(FILE_NAME, SHORT_FILE_NAME, NAME) or "unnamed"
        if inner := part.embedded_message():
            yield header_lines(_headers(inner))
            yield from _pieces(inner)
        elif part.text(MIME_TYPE).startswith("multipart/signed"):  # The whole of a signed message is in here.
            yield from parse_message(part.data(CONTENT)).pieces[1:]
        elif not (part.text(CONTENT_ID) and _PICTURE_NAME.fullmatch(name)):  # Not a logo in the layout.
            yield name, part.data(CONTENT) or b"\0"  # Without bytes it is an object, to be named as binary.


def _address(name: str, address: str) -> str:
    """Write a name with its address, unless that is Exchange's internal one.

    >>> _address("Bo", "bo@example.org"), _address("Bo", "/O=ACME/CN=BO"), _address("", "bo@example.org")
    ('Bo <bo@example.org>', 'Bo', 'bo@example.org')
    """
    if "@" not in address or name.strip("'") == address:
        return name
    return f"{name} <{address}>" if name else address


def _decoded(data: bytes, code_page: int) -> str:
    """Decode 8-bit text by its Windows code page, if it has one that fits.

    >>> _decoded("Да".encode("cp1251"), 1251), _decoded("Café".encode(), 0)
    ('Да', 'Café')
    """
    with suppress(LookupError, UnicodeError):
        return data.decode(f"cp{code_page}")
    return to_text(data)
