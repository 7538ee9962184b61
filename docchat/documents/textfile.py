"""Plain text files: small ones are read whole, and large ones are streamed in blocks."""

import bisect
import re
from collections.abc import Iterator

from docchat.documents.charset import byte_encoding, is_mostly_utf8, to_text, unicode_form
from docchat.documents.document import BLOCK_SIZE, Document, Unreadable, cannot_open
from docchat.workspace import Entry
from docchat.workspace.secrets import holds_private_key

LONGEST_LINE = 32 << 20
_KEY_LINES = r"(?m)(?:^|(?<=\\n))[ \t]*[A-Za-z0-9+/=]{40,}(?=$|\\)"


def whole_text(data: bytes, name: str) -> str:
    r"""Decode a text file's bytes, less the last line end; raise Unreadable if they hold a private key.

    >>> whole_text("one\r\n".encode("utf-16"), "a.txt")
    'one'
    >>> whole_text(b"-----BEGIN PRIVATE " + b"KEY-----\nMIIEvQIBADAN", "a.txt")
    Traceback (most recent call last):
    docchat.documents.document.Unreadable: a.txt holds a private key, so docchat does not read it.
    """
    codec, mark = unicode_form(data)
    text = to_text(data[mark:], codec)
    if "PRIVATE KEY" in text and holds_private_key(text.encode()):
        raise Unreadable(f"{name} holds a private key, so docchat does not read it.", "secret")
    return text.removesuffix("\n")


def without_keys(text: str) -> str:
    r"""Blank the lines of any private key, in a file too long or too mixed to refuse for it.

    >>> without_keys("A" * 64 + "\n-----END PRIVATE KEY-----")
    '[private key withheld]\n-----END PRIVATE KEY-----'
    """
    return re.sub(_KEY_LINES, "[private key withheld]", text) if "PRIVATE KEY" in text else text


class StreamedText(Document):
    r"""A text file that is never loaded whole. It notes where each block starts, to go straight back there.

    >>> _ = Path("big.log").write_text("".join(f"line {n}\r\n" for n in range(1, 200_001)), "utf-16")
    >>> log = library.open("big.log")
    >>> type(log).__name__, log.line_count(), next(log.lines(start=123_456))
    ('StreamedText', 200000, (123456, 'line 123456'))
    """

    def __init__(self, entry: Entry, kind: str, opening: bytes) -> None:
        """Take the encoding from the file's opening bytes."""
        super().__init__(entry, kind, [""])
        self._codec, mark = unicode_form(opening)
        self._offsets = {1: mark}
        self._legacy = "utf-8"

    def _pieces(self, page: int, start: int) -> Iterator[tuple[int, str]]:
        """Read on from the last known block that starts at or before line `start`."""
        known = sorted(self._offsets.copy())
        line = known[bisect.bisect_right(known, max(start, 1)) - 1]
        offset = self._offsets[line]
        try:
            for data in self._chunks(offset):
                self._offsets[line] = offset
                text = without_keys(to_text(data, self._codec_of(data))).removesuffix("\n")
                yield line, text
                line, offset = line + text.count("\n") + 1, offset + len(data)
        except OSError as error:
            raise cannot_open(self.path, error) from None

    def _codec_of(self, data: bytes) -> str | None:
        """Choose a block's encoding: a log may turn from UTF-8 to a legacy one, which is slow to detect."""
        if self._codec or data.isascii():
            return self._codec
        if is_mostly_utf8(data):
            return "utf-8"
        if self._legacy == "utf-8":
            self._legacy = byte_encoding(data)
        return self._legacy

    def _chunks(self, offset: int) -> Iterator[bytes]:
        """Yield the bytes from an offset on, cut after line ends."""
        with open(self.entry.real, "rb") as file:
            file.seek(offset)
            held = b""
            while more := file.read(max(BLOCK_SIZE, len(held))):
                held += more
                if cut := self._cut(held):
                    yield held[:cut]
                    held = held[cut:]
            if held:
                yield held

    def _cut(self, data: bytes) -> int:
        """Find the offset after the last line end, or a place to break an endless line; else 0."""
        too_long = len(data) >= LONGEST_LINE
        for character in "\n\r ," if too_long else "\n\r":
            mark = character.encode(self._codec or "ascii")
            # A CR at the very end may be half of a CRLF.
            at = data.rfind(mark, 0, len(data) - len(mark) * (character == "\r"))
            while at > 0 and at % len(mark):
                at = data.rfind(mark, 0, at + len(mark) - 1)
            if at >= 0:
                return at + len(mark)
        return len(data) if too_long else 0
