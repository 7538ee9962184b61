"""Sheets whose few cells lie far apart. calamine keeps a slot for every cell between, which can take gigabytes."""

import re
from typing import NamedTuple

from docchat.documents.document import Unreadable

FREE_SLOTS = 2_000_000
"""So many slots, of 32 bytes each, are allowed to any sheet."""
BYTES_A_SLOT = 4
"""A sheet may also have a slot for every so many bytes of its XML. A filled cell takes about 25."""
_ROW = re.compile(rb"""(<(?:\w+:)?row\b[^>]*?\sr=["'])(\d+)""")
_CELL = re.compile(rb"""(<(?:\w+:)?c\b[^>]*?\sr=["'])([A-Z]{1,3})(\d+)""")
_FAR_COLUMN = re.compile(rb""" r=["']([A-Z]{2,3})\d""")
_LETTERS = 26


class Packed(NamedTuple):
    """A sheet's XML with its gaps closed, and the real numbers, from 0, of the rows and columns that are left.

    >>> pack(b'<row r="1"><c r="A1"/></row><row r="900000"><c r="CQ900000"/></row>', "Pay")
    Packed(source=b'<row r="1"><c r="A1"/></row><row r="2"><c r="B2"/></row>', rows=[0, 899999], columns=[0, 94])
    """

    source: bytes
    rows: list[int]
    columns: list[int]


def too_many_cells(name: str) -> Unreadable:
    """Word the refusal of a sheet.

    >>> too_many_cells("Pay").reason
    'too large'
    """
    return Unreadable(f"is too large: its sheet {name} spans too many cells to read.", "too large")


def pack(source: bytes, name: str) -> Packed | None:
    """Close the gaps in an xlsx sheet if it needs that, or raise Unreadable if it is too sparse even then.

    >>> pack(b'<row r="1"><c r="A1"/></row>', "Pay") is None
    True
    """
    allowed = max(FREE_SLOTS, len(source) // BYTES_A_SLOT)
    last_cell = _CELL.findall(source[-100_000:]) or _CELL.findall(source)
    height = max((int(row) for _, _, row in last_cell), default=0)
    width = max((column_number(letters.decode()) + 1 for letters in set(_FAR_COLUMN.findall(source))), default=0)
    if not width and height * _LETTERS > allowed:
        used = (number for number in reversed(range(_LETTERS)) if b' r="%c' % (ord("A") + number) in source)
        width = next(used, _LETTERS - 1) + 1
    if height * width <= allowed:
        return None
    cells = _CELL.findall(source)
    rows = sorted({int(row) for _, _, row in cells} | {int(row) for _, row in _ROW.findall(source)})
    columns = sorted({letters for _, letters, _ in cells}, key=lambda letters: (len(letters), letters))
    if len(rows) * len(columns) > allowed * BYTES_A_SLOT:
        raise too_many_cells(name)
    new_rows = {row: b"%d" % number for number, row in enumerate(rows, 1)}
    new_columns = {letters: column_letters(number).encode() for number, letters in enumerate(columns)}
    source = _ROW.sub(lambda found: found[1] + new_rows[int(found[2])], source)
    source = _CELL.sub(lambda found: found[1] + new_columns[found[2]] + new_rows[int(found[3])], source)
    return Packed(source, [row - 1 for row in rows], [column_number(letters.decode()) for letters in columns])


def column_number(letters: str) -> int:
    """Turn a column's letters into its number, from 0.

    >>> column_number("AB")
    27
    """
    number = 0
    for letter in letters:
        number = number * _LETTERS + ord(letter) - ord("A") + 1
    return number - 1


def column_letters(number: int) -> str:
    """Turn a column's number, from 0, into its letters.

    >>> column_letters(27)
    'AB'
    """
    before, last = divmod(number, _LETTERS)
    letter = chr(ord("A") + last)
    return column_letters(before - 1) + letter if before else letter
