"""Readies a Word 97-2003 file for anydoc, and reads the parts that it drops. Names are those of [MS-DOC]."""

import io
import re
import struct
from collections.abc import Iterator
from contextlib import suppress

import olefile

from docchat.documents.notation import raised

SPRM_MARKED_DELETED, SPRM_SUPERSCRIPT = 0x0800, 0x2A48
FKP_SIZE = 512
# Places in the FIB, the header of the main stream.
FIB_FLAGS, FIB_CHARACTER_COUNTS, FIB_PLC_BTE_CHPX, FIB_CLX = 0x0B, 0x4C, 0xFA, 0x1A2
USES_TABLE_1 = 0x02
PIECE_IS_8_BIT = 0x40000000
OPTIONAL_HYPHEN = 0x1F
_RAISABLE = "0123456789+-"
_SELDOM_USED = "¤¦¨¬¯´¸ÐÞðþÿÝýÌÒÙÎÛËÏ"
_STORIES = (None, None, "Header or footer", None, "Comment", None, "Text box", "Text box")
"""Labels in the order of the FIB's character counts; anydoc reads the body, footnotes and endnotes."""
_FIELD_CODE = re.compile("\x13[^\x14\x15]*|\x1f")
_OPERAND_SIZES = (1, 1, 2, 4, 2, 2, None, 3)


class WordBinary:
    r"""The two streams of a .doc, and the pieces in which its characters lie.

    >>> word = WordBinary(samples.doc("Notice is [-30-]90 days", header="Draft"))
    >>> list(word.margins()), b"is \x1f\x1f90" in word.amended()
    (['Header or footer: Draft'], True)
    >>> word = WordBinary(samples.doc("10[-6-] cells", setting=SPRM_SUPERSCRIPT))
    >>> "10⁶ cells" in word.amended().decode("latin-1").translate(word.raised_digits)
    True
    """

    def __init__(self, data: bytes) -> None:
        """Read the piece table, blank each deleted character, and put a stand-in for each raised digit."""
        self._file = io.BytesIO(data)
        self._ole = olefile.OleFileIO(self._file)
        self._main = bytearray(self._ole.openstream("WordDocument").read())
        self._table = self._ole.openstream("1Table" if self._main[FIB_FLAGS] & USES_TABLE_1 else "0Table").read()
        self._pieces = list(self._read_pieces())
        # An 8-bit piece has no room for "⁶", so a letter that the text lacks stands in until anydoc has read it.
        text = self._units().decode("utf-16-le", "replace")
        stand_ins = dict(zip(_RAISABLE, (letter for letter in _SELDOM_USED if letter not in text)))
        self.raised_digits = {ord(letter): raised(digit) for digit, letter in stand_ins.items()}
        for start, end, properties in list(self._runs()):
            if is_set(properties, SPRM_MARKED_DELETED):
                for at, width, character in self._characters(start, end):
                    # An optional hyphen shows as nothing; marks of paragraphs, cells and fields must stay.
                    if character >= " ":
                        self._main[at : at + width] = OPTIONAL_HYPHEN.to_bytes(width, "little")
            elif is_set(properties, SPRM_SUPERSCRIPT):
                run = list(self._characters(start, end))
                if not any(character.isalpha() for _, _, character in run):
                    for at, width, character in run:
                        self._main[at : at + width] = ord(stand_ins.get(character, character)).to_bytes(width, "little")

    def amended(self) -> bytes:
        """Return the file with its tracked deletions accepted."""
        self._ole.write_stream("WordDocument", bytes(self._main))
        return self._file.getvalue()

    def margins(self) -> Iterator[str]:
        """Yield the paragraphs of headers, footers, comments and text boxes."""
        units, end = self._units(), 0
        for label, length in zip(_STORIES, struct.unpack_from("<8I", self._main, FIB_CHARACTER_COUNTS)):
            start, end = end, end + 2 * length
            if not label:
                continue
            text = _FIELD_CODE.sub("", units[start:end].decode("utf-16-le", "replace"))
            for paragraph in text.split("\r"):
                if words := re.sub("[\0-\x1f]", " ", paragraph).split():
                    yield f"{label}: {' '.join(words)}"

    def _units(self) -> bytes:
        """Return all the characters in order, as UTF-16."""
        units = bytearray()
        for at, size, width in self._pieces:
            piece = bytes(self._main[at : at + size])
            units += piece if width == 2 else piece.decode("cp1252", "replace").encode("utf-16-le")
        return bytes(units)

    def _characters(self, start: int, end: int) -> Iterator[tuple[int, int, str]]:
        """Yield the offset, width and value of each character between two offsets."""
        for offset, size, width in self._pieces:
            for at in range(max(start, offset), min(end, offset + size, len(self._main)), width):
                yield at, width, chr(int.from_bytes(self._main[at : at + width], "little"))

    def _from_table(self, pointer: int) -> bytes:
        """Return the structure in the table stream whose place and size the FIB gives at `pointer`."""
        start, size = struct.unpack_from("<II", self._main, pointer)
        return bytes(self._table[start : start + size])

    def _read_pieces(self) -> Iterator[tuple[int, int, int]]:
        """Yield each piece's offset, size and bytes a character, from the Clx."""
        clx = self._from_table(FIB_CLX)
        while clx[0] == 1:  # Lists of properties come before the pieces.
            clx = clx[3 + int.from_bytes(clx[1:3], "little") :]
        count = (len(clx) - 9) // 12
        positions = struct.unpack_from(f"<{count + 1}I", clx, 5)
        for index in range(count):
            [place] = struct.unpack_from("<I", clx, 11 + 4 * count + 8 * index)
            length = positions[index + 1] - positions[index]
            if place & PIECE_IS_8_BIT:
                yield (place & (PIECE_IS_8_BIT - 1)) // 2, length, 1
            else:
                yield place, 2 * length, 2

    def _runs(self) -> Iterator[tuple[int, int, bytes]]:
        """Yield the start and end offsets and the properties of each run that has any, from the PlcBteChpx."""
        index = self._from_table(FIB_PLC_BTE_CHPX)
        count = max(len(index) - 4, 0) // 8
        for number in struct.unpack_from(f"<{count}I", index, 4 * count + 4) if count else ():
            page = bytes(self._main[number * FKP_SIZE : (number + 1) * FKP_SIZE])
            runs = page[-1]
            bounds = struct.unpack_from(f"<{runs + 1}I", page)
            for run, half in enumerate(page[4 * runs + 4 : 5 * runs + 4]):
                if at := 2 * half:
                    yield bounds[run], bounds[run + 1], page[at + 1 : at + 1 + page[at]]


def is_set(properties: bytes, wanted: int) -> bool:
    r"""Look through a run's properties for one that is on.

    >>> is_set(b"\x35\x08\1" b"\0\x08\1", SPRM_MARKED_DELETED), is_set(b"\x43\x4a\0\x08", SPRM_MARKED_DELETED)
    (True, False)
    """
    while len(properties) > 2:
        code = int.from_bytes(properties[:2], "little")
        if code == wanted:
            return bool(properties[2] & 1)
        # A code's top three bits give its operand's size, unless the operand starts with its own.
        operand_size = _OPERAND_SIZES[code >> 13] or properties[2] + 1
        properties = properties[2 + operand_size :]
    return False


def amend_doc(data: bytes) -> tuple[bytes, list[str], dict[int, str]]:
    """Return a .doc amended, its margins, and what its stand-ins mean; one of another layout is left to anydoc.

    >>> amend_doc(b"not Word" * 200)[1]
    []
    """
    with suppress(OSError, ValueError, IndexError, struct.error):
        word = WordBinary(data)
        return word.amended(), list(word.margins()), word.raised_digits
    return data, [], {}
