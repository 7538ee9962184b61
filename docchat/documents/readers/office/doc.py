"""Readies a Word 97-2003 file for anydoc, and reads the parts that it drops. Names are those of [MS-DOC]."""

import io
import re
import struct
from collections.abc import Iterator
from contextlib import suppress

import olefile

SPRM_MARKED_DELETED = 0x0800
FKP_SIZE = 512
_STORIES = (None, None, "Header or footer", None, "Comment", None, "Text box", "Text box")
"""Labels in the order of the FIB's character counts; anydoc reads the body, footnotes and endnotes."""
_OPERAND_SIZES = (1, 1, 2, 4, 2, 2, None, 3)


class WordBinary:
    r"""The two streams of a .doc, and the pieces in which its characters lie.

    >>> from tests.samples import doc
    >>> word = WordBinary(doc("Notice is [-30-]90 days", header="Draft"))
    >>> list(word.margins()), b"is \x1f\x1f90" in word.amended()
    (['Header or footer: Draft'], True)
    """

    def __init__(self, data: bytes) -> None:
        """Read the piece table, and blank each deleted character."""
        self._file = io.BytesIO(data)
        self._ole = olefile.OleFileIO(self._file)
        self._main = bytearray(self._ole.openstream("WordDocument").read())
        self._table = self._ole.openstream("1Table" if self._main[11] & 2 else "0Table").read()
        self._pieces = list(self._read_pieces())
        for start, end in list(self._deletions()):
            for offset, size, width in self._pieces:
                for at in range(max(start, offset), min(end, offset + size, len(self._main)), width):
                    # An optional hyphen shows as nothing; marks of paragraphs, cells and fields must stay.
                    if int.from_bytes(self._main[at : at + width], "little") >= 32:
                        self._main[at : at + width] = b"\x1f\0"[:width]

    def amended(self) -> bytes:
        """Return the file with its tracked deletions accepted."""
        self._ole.write_stream("WordDocument", bytes(self._main))
        return self._file.getvalue()

    def margins(self) -> Iterator[str]:
        """Yield the paragraphs of headers, footers, comments and text boxes."""
        units = b"".join(
            self._main[at : at + size]
            if width == 2
            else self._main[at : at + size].decode("cp1252", "replace").encode("utf-16-le")
            for at, size, width in self._pieces
        )
        start = 0
        for label, length in zip(_STORIES, struct.unpack_from("<8I", self._main, 0x4C)):
            story, start = units[start : start + 2 * length], start + 2 * length
            text = re.sub("\x13[^\x14\x15]*|\x1f", "", story.decode("utf-16-le", "replace")) if label else ""
            for paragraph in text.split("\r"):
                if words := re.sub("[\0-\x1f]", " ", paragraph).split():
                    yield f"{label}: {' '.join(words)}"

    def _from_table(self, pointer: int) -> bytes:
        """Return the structure in the table stream whose place and size the FIB gives at `pointer`."""
        start, size = struct.unpack_from("<II", self._main, pointer)
        return bytes(self._table[start : start + size])

    def _read_pieces(self) -> Iterator[tuple[int, int, int]]:
        """Yield each piece's offset, size and bytes a character, from the Clx."""
        clx = self._from_table(0x1A2)
        while clx[0] == 1:
            clx = clx[3 + int.from_bytes(clx[1:3], "little") :]
        count = (len(clx) - 9) // 12
        positions = struct.unpack_from(f"<{count + 1}I", clx, 5)
        for index in range(count):
            [place] = struct.unpack_from("<I", clx, 11 + 4 * count + 8 * index)
            length = positions[index + 1] - positions[index]
            yield ((place & 0x3FFFFFFF) // 2, length, 1) if place & 0x40000000 else (place, 2 * length, 2)

    def _deletions(self) -> Iterator[tuple[int, int]]:
        """Yield the start and end offsets of each run marked as deleted, from the PlcBteChpx."""
        index = self._from_table(0xFA)
        count = max(len(index) - 4, 0) // 8
        for number in struct.unpack_from(f"<{count}I", index, 4 * count + 4) if count else ():
            page = bytes(self._main[number * FKP_SIZE : (number + 1) * FKP_SIZE])
            runs = page[-1]
            bounds = struct.unpack_from(f"<{runs + 1}I", page)
            for run, half in enumerate(page[4 * runs + 4 : 5 * runs + 4]):
                if half and is_deleted(page[2 * half + 1 : 2 * half + 1 + page[2 * half]]):
                    yield bounds[run], bounds[run + 1]


def is_deleted(properties: bytes) -> bool:
    r"""Look through a run's properties for the mark of a tracked deletion.

    >>> is_deleted(b"\x35\x08\1" b"\0\x08\1"), is_deleted(b"\x43\x4a\0\x08")
    (True, False)
    """
    while len(properties) > 2:
        code = int.from_bytes(properties[:2], "little")
        if code == SPRM_MARKED_DELETED:
            return bool(properties[2] & 1)
        properties = properties[2 + (_OPERAND_SIZES[code >> 13] or properties[2] + 1) :]
    return False


def amend_doc(data: bytes) -> tuple[bytes, list[str]]:
    """Return a .doc with deletions accepted, and its margins; one of another layout is left to anydoc.

    >>> amend_doc(b"not Word" * 200)[1]
    []
    """
    with suppress(OSError, ValueError, IndexError, struct.error):
        word = WordBinary(data)
        return word.amended(), list(word.margins())
    return data, []
