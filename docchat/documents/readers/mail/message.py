"""Message: one email as its reader sees it, whatever form it was saved in."""

from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import NamedTuple

from docchat.documents.readers.base import Extracted, Reading
from docchat.documents.readers.composer import Composer
from docchat.documents.readers.inner import attach
from docchat.utils.text import one_line

SENDER_WIDTH = 30
Piece = str | tuple[str, bytes]
"""Text, or an attachment's name and bytes."""


class Message(NamedTuple):
    """The headers that people read, and all that is shown in order, the headers' own lines first.

    >>> message = Message({"From": "Bo <bo@example.org>", "Date": "3 Mar 2025 09:00 +0000", "Subject": "Van"}, [])
    >>> message.heading
    'Van (Bo, 2025-03-03)'
    """

    headers: dict[str, str]
    pieces: list[Piece]

    @property
    def date(self) -> str:
        """The day on which it was sent, as ISO; "" if that is not known."""
        with suppress(ValueError, OverflowError):
            return parsedate_to_datetime(self.headers.get("Date", "")).date().isoformat()
        return ""

    @property
    def heading(self) -> str:
        """Its entry in an outline: the subject, the sender and the day."""
        address = self.headers.get("From", "")
        sender = one_line(address.partition("<")[0].strip('" ') or address, SENDER_WIDTH)
        subject = self.headers.get("Subject") or "No subject"
        if facts := ", ".join(filter(None, [sender, self.date])):
            return f"{subject} ({facts})"
        return subject

    def write(self, composer: Composer, reading: Reading) -> None:
        """Add it as a section, with its attachments as sections below."""
        opening, *rest = self.pieces
        composer.add(str(opening) or "(no headers)", self.heading)
        for piece in rest:
            if isinstance(piece, str):
                composer.add_prose(piece)
            else:
                attach(composer, *piece, reading, level=2)

    def as_document(self, reading: Reading) -> Extracted:
        """Make a document of this message alone."""
        composer = Composer()
        self.write(composer, reading)
        return composer.finished("email", self.headers.get("Subject", ""), self.date)


def header_lines(headers: dict[str, str]) -> str:
    r"""Write the headers that have a value.

    >>> header_lines({"From": "Bo", "Cc": "", "Subject": "Van"})
    'From: Bo\nSubject: Van'
    """
    return "\n".join(f"{name}: {value}" for name, value in headers.items() if value)
