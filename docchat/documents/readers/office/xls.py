"""The errors, comments and looks of an Excel 97-2003 file, which calamine leaves out. Names are those of [MS-XLS]."""

import struct
from collections.abc import Iterator
from contextlib import suppress

import olefile

from docchat.documents.readers.office.looks import BUILT_IN_FORMATS, PLAIN, Look, look_of
from docchat.documents.readers.office.remarks import Remarks

BOF, EOF, BOUND_SHEET, FONT, FORMAT, XF = 0x809, 0x0A, 0x85, 0x31, 0x41E, 0xE0
FORMULA, BOOL_ERR, NUMBER, RK, MUL_RK, LABEL_SST = 0x06, 0x205, 0x203, 0x27E, 0xBD, 0xFD
OBJ, TXO, CONTINUE, NOTE = 0x5D, 0x1B6, 0x3C, 0x1C
STRIKE_OUT = 0x08
SKIPPED_FONT = 4
"""No font has this number, so those after it are one further on than their places in the file."""
_ERRORS = {0: "#NULL!", 7: "#DIV/0!", 15: "#VALUE!", 23: "#REF!", 29: "#NAME?", 36: "#NUM!", 42: "#N/A"}


def xls_remarks(data: bytes) -> dict[str, Remarks]:
    """Give the remarks on each sheet; a file of an older layout has none.

    >>> xls_remarks(b"not Excel" * 200)
    {}
    """
    with suppress(OSError, ValueError, IndexError, struct.error):
        stream = olefile.OleFileIO(data).openstream("Workbook").read()
        looks = _style_looks(stream)
        found = {}
        for kind, body in _records(stream, 0):
            if kind == BOUND_SHEET:
                (start,) = struct.unpack_from("<I", body)
                found[_text(body[7:])] = _sheet_remarks(stream, start, looks)
        return found
    return {}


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
        if kind == BOF:
            depth += 1
        elif kind == EOF:
            depth -= 1
        if depth <= 0:
            return


def _style_looks(stream: bytes) -> dict[int, Look]:
    r"""Map the numbers of a workbook's styles to their looks, leaving out the plain ones.

    >>> _style_looks(samples.biff((BOF, b""), (FONT, b"\0\0\x08\0"), (FORMAT, b"\xa4\0\2\0\0$0"), (XF, b"\0\0\xa4\0")))
    {0: Look(unit='$', layout='¤0', is_struck=True)}
    """
    formats = dict(BUILT_IN_FORMATS)
    struck_fonts: list[bool] = []
    styles = []
    for kind, body in _records(stream, 0):
        if kind == FONT:
            if len(struck_fonts) == SKIPPED_FONT:
                struck_fonts.append(False)
            struck_fonts.append(bool(body[2] & STRIKE_OUT))
        elif kind == FORMAT:
            formats[struct.unpack_from("<H", body)[0]] = _text(body[4:])
        elif kind == XF:
            font, number_format = struct.unpack_from("<HH", body)
            styles.append(look_of(formats.get(number_format, ""), font < len(struck_fonts) and struck_fonts[font]))
    return {number: look for number, look in enumerate(styles) if look != PLAIN}


def _styled_cells(kind: int, body: bytes) -> Iterator[tuple[int, int, int]]:
    r"""Yield the row, column and style of each cell in a record.

    >>> list(_styled_cells(MUL_RK, b"\1\0\2\0" b"\7\0...." b"\6\0...." b"\3\0"))
    [(1, 2, 7), (1, 3, 6)]
    """
    if kind in (FORMULA, NUMBER, RK, LABEL_SST):
        row, column, style = struct.unpack_from("<HHH", body)
        yield row, column, style
    elif kind == MUL_RK:
        row, first_column = struct.unpack_from("<HH", body)
        for column, (style, _) in enumerate(struct.iter_unpack("<HI", body[4:-2]), first_column):
            yield row, column, style


def _sheet_remarks(stream: bytes, start: int, looks: dict[int, Look]) -> Remarks:
    r"""Gather the errors, comments and looks of the sheet that starts at an offset.

    >>> remarks = _sheet_remarks(samples.biff(
    ...     (BOF, b""), (BOOL_ERR, b"\1\0\2\0\0\0\x2a\1"), (FORMULA, b"\2\0\2\0\0\0\2\0\7\0\0\0\xff\xff"),
    ...     (OBJ, bytes(6) + b"\1\0"), (TXO, bytes(10) + b"\4\0"), (CONTINUE, b"\0Why?"), (CONTINUE, bytes(16)),
    ...     (NOTE, b"\3\0\0\0\0\0\1\0")), 0, {0: Look("%")})
    >>> remarks.unread, remarks.notes, remarks.looks[2][2].unit
    ({1: {2: '#N/A'}, 2: {2: '#DIV/0!'}}, {3: {0: '[comment: Why?]'}}, '%')
    """
    remarks = Remarks()
    # A comment is a shape (OBJ), then its text's length (TXO) and pieces (CONTINUE), and later its cell (NOTE).
    texts: dict[bytes, str] = {}
    shape, units_left = b"", 0
    for kind, body in _records(stream, start):
        for row, column, style in _styled_cells(kind, body):
            if style in looks:
                remarks.style(row, column, looks[style])
        if error := _error(kind, body):
            row, column = struct.unpack_from("<HH", body)
            remarks.replace(row, column, error)
        elif kind == OBJ:
            shape, units_left = body[6:8], 0
        elif kind == TXO:
            texts[shape] = ""
            (units_left,) = struct.unpack_from("<H", body, 10)
        elif kind == CONTINUE and units_left > 0:
            texts[shape] += _text(body)
            units_left -= len(_text(body).encode("utf-16-le")) // 2
        elif kind == NOTE and texts.get(body[6:8]):
            row, column = struct.unpack_from("<HH", body)
            remarks.note(row, column, f"[comment: {texts[body[6:8]].strip()}]")
    return remarks


def _error(kind: int, body: bytes) -> str:
    r"""Give the error that a record's cell shows, if any.

    >>> _error(BOOL_ERR, bytes(6) + b"\x17\1"), _error(BOOL_ERR, bytes(6) + b"\1\0")
    ('#REF!', '')
    """
    # After the cell's place and style, a formula's result that is no number ends in FF FF, and 2 marks an error.
    if kind == FORMULA and body[6] == 2 and body[12:14] == b"\xff\xff":
        return _ERRORS.get(body[8], "#N/A")
    if kind == BOOL_ERR and body[7]:
        return _ERRORS.get(body[6], "#N/A")
    return ""


def _text(string: bytes) -> str:
    r"""Decode a string whose first byte tells how wide its characters are.

    >>> _text(b"\0caf\xe9"), _text(b"\1\x14\4\x30\4")
    ('café', 'Да')
    """
    return string[1:].decode("utf-16-le" if string[0] & 1 else "latin-1", "replace")
