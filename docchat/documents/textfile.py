"""Plain text files: small ones are read whole, and large ones are streamed in blocks."""

import bisect
import codecs
from collections.abc import Iterator

from docchat.documents.charset import encoding_of, is_wide, to_text
from docchat.documents.document import BLOCK_SIZE, Document, Unreadable, cannot_open
from docchat.workspace import Entry
from docchat.workspace.secrets import KEY_SIGN, holds_private_key, without_keys

LONGEST_LINE = 32 << 20


def whole_text(data: bytes, name: str) -> str:
    r"""Decode a text file's bytes, less the last line end; raise Unreadable if they hold a private key.

    >>> whole_text("one\r\n".encode("utf-16"), "a.txt")
    'one'
    >>> whole_text(b"-----BEGIN PRIVATE " + b"KEY-----\nMIIEvQIBADAN", "a.txt")
    Traceback (most recent call last):
    docchat.documents.document.Unreadable: a.txt holds a private key, so docchat does not read it.
    """
    text = to_text(data)
    if KEY_SIGN in text and holds_private_key(text.encode()):
        raise Unreadable(f"{name} holds a private key, so docchat does not read it.", "secret")
    return without_keys(text).removesuffix("\n")


def _in_byte_order(codec: str, opening: bytes) -> tuple[str, int]:
    r"""Give the codec that reads UTF-16 or UTF-32 from the middle of a file, and the length of its byte order mark.

    >>> _in_byte_order("utf-16", b"\xfe\xff\0a"), _in_byte_order("utf-16-le", b"a\0")
    (('utf-16-be', 2), ('utf-16-le', 0))
    """
    if codec.endswith(("-le", "-be")):
        return codec, 0
    order = "le" if opening.startswith(codecs.BOM_UTF16_LE) else "be"
    return f"{codec}-{order}", len("".encode(codec))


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
        self._codec: str | None = None
        """Set for UTF-16 and UTF-32. Other blocks are each judged alone, as a log may change its encoding."""
        self._offsets = {1: 0}
        if is_wide(codec := encoding_of(opening)):
            self._codec, self._offsets[1] = _in_byte_order(codec, opening)

    def chunks(self) -> Iterator[bytes]:
        """Yield the bytes of each block in turn, for a caller that need not decode them all."""
        try:
            yield from self._chunks(self._offsets[1])
        except OSError as error:
            raise cannot_open(self.path, error) from None

    def text_of(self, chunk: bytes) -> str:
        """Decode one block."""
        return without_keys(to_text(chunk, self._codec)).removesuffix("\n")

    def _pieces(self, page: int, start: int) -> Iterator[tuple[int, str]]:
        """Read on from the last known block that starts at or before line `start`."""
        known = sorted(self._offsets.copy())
        line = known[bisect.bisect_right(known, max(start, 1)) - 1]
        offset = self._offsets[line]
        try:
            for data in self._chunks(offset):
                self._offsets[line] = offset
                text = self.text_of(data)
                yield line, text
                line, offset = line + text.count("\n") + 1, offset + len(data)
        except OSError as error:
            raise cannot_open(self.path, error) from None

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
        breaks = "\n\r ," if too_long else "\n\r"
        for character in breaks:
            mark = character.encode(self._codec or "ascii")
            end = len(data)
            if character == "\r":
                end -= len(mark)  # A CR at the very end may be half of a CRLF.
            at = data.rfind(mark, 0, end)
            # In UTF-16 the mark's bytes may also be the halves of two other characters.
            while at > 0 and at % len(mark):
                at = data.rfind(mark, 0, at + len(mark) - 1)
            if at >= 0:
                return at + len(mark)
        return len(data) if too_long else 0
