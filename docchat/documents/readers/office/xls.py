"""The errors and comments of an Excel 97-2003 file, which calamine leaves blank. Names are those of [MS-XLS]."""

import struct
from collections.abc import Iterator
from contextlib import suppress

import olefile

BOF, EOF, BOUND_SHEET, FORMULA, BOOL_ERR = 0x809, 0x0A, 0x85, 0x06, 0x205
OBJ, TXO, CONTINUE, NOTE = 0x5D, 0x1B6, 0x3C, 0x1C
_ERRORS = {0: "#NULL!", 7: "#DIV/0!", 15: "#VALUE!", 23: "#REF!", 29: "#NAME?", 36: "#NUM!", 42: "#N/A"}


def xls_remarks(data: bytes) -> list[tuple[str, int, int, str]]:
    """List sheets, rows, columns and words; a file of an older layout has none.

    >>> xls_remarks(b"not Excel" * 200)
    []
    """
    with suppress(OSError, ValueError, IndexError, struct.error):
        stream = olefile.OleFileIO(data).openstream("Workbook").read()
        sheets = [
            (_text(body[7:]), int.from_bytes(body[:4], "little"))
            for kind, body in _records(stream, 0)
            if kind == BOUND_SHEET
        ]
        return [(name, *remark) for name, start in sheets for remark in _sheet_remarks(stream, start)]
    return []


def _records(stream: bytes, at: int) -> Iterator[tuple[int, bytes]]:
    r"""Yield the kind and body of each record in the substream at an offset, and in the charts within it.

    >>> list(_records(b"\x09\x08\0\0" b"\6\0\1\0x" b"\x0a\0\0\0" b"\6\0\0\0", 0))
    [(2057, b''), (6, b'x'), (10, b'')]
    """
    depth = 0
    while at + 4 <= len(stream):
        kind, size = struct.unpack_from("<HH", stream, at)
        at += 4 + size
        yield kind, stream[at - size : at]
        depth += (kind == BOF) - (kind == EOF)
        if depth <= 0:
            return


def _sheet_remarks(stream: bytes, start: int) -> Iterator[tuple[int, int, str]]:
    r"""Yield the row, column and words of each error and comment in one sheet.

    >>> from tests.samples import biff
    >>> list(_sheet_remarks(biff(
    ...     (BOF, b""), (BOOL_ERR, b"\1\0\2\0\0\0\x2a\1"), (FORMULA, b"\2\0\2\0\0\0\2\0\7\0\0\0\xff\xff"),
    ...     (OBJ, bytes(6) + b"\1\0"), (TXO, bytes(10) + b"\4\0"), (CONTINUE, b"\0Why?"), (CONTINUE, bytes(16)),
    ...     (NOTE, b"\3\0\0\0\0\0\1\0")), 0))
    [(1, 2, '#N/A'), (2, 2, '#DIV/0!'), (3, 0, '[comment: Why?]')]
    """
    texts: dict[bytes, str] = {}
    shape, length = b"", 0
    for kind, body in _records(stream, start):
        words = ""
        if kind == FORMULA and body[6] == 2 and body[12:14] == b"\xff\xff":
            words = _ERRORS.get(body[8], "#N/A")
        elif kind == BOOL_ERR and body[7]:
            words = _ERRORS.get(body[6], "#N/A")
        elif kind == OBJ:
            shape, length = body[6:8], 0
        elif kind == TXO:
            texts[shape], length = "", int.from_bytes(body[10:12], "little")
        elif kind == CONTINUE and len(texts.get(shape, "")) < length:
            texts[shape] += _text(body)
            length -= sum(letter > "\uffff" for letter in _text(body))
        elif kind == NOTE and texts.get(body[6:8]):
            words = f"[comment: {texts[body[6:8]].strip()}]"
        if words:
            row, column = struct.unpack_from("<HH", body)
            yield row, column, words


def _text(string: bytes) -> str:
    r"""Decode a string whose first byte tells how wide its characters are.

    >>> _text(b"\0caf\xe9"), _text(b"\1\x14\4\x30\4")
    ('café', 'Да')
    """
    return string[1:].decode("utf-16-le" if string[0] & 1 else "latin-1", "replace")
