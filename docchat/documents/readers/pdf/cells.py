"""A table's columns, and which of them each piece of text is in."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from docchat.documents.readers.pdf.figures import is_figure
from docchat.documents.readers.pdf.pieces import Piece, Row, joined

Cells = dict[int, list[Piece]]
"""A row: the lines of text in each column that has any."""
_ONE_COLUMN = 8
"""Figures that are out of line by less than this many points are in one column."""


@dataclass
class _Column:
    r"""How far a column reaches, the lines that have text in it, and how many of those are figures.

    >>> _columns(pdfs.rows("Staff\n   17"))
    [_Column(left=0, right=25, lines={0, 1}, figures=1)]
    """

    left: float
    right: float
    lines: set[int] = field(default_factory=set)
    figures: int = 0


def in_columns(lines: Sequence[Row]) -> tuple[list[Cells], int]:
    """Give each line's pieces their columns, and count those. A piece over several columns goes in the first.

    >>> lines = pdfs.rows('''
    ... Details    Paid out    Paid in
    ... Quillon                 840.00
    ... Marrow        65.20''')
    >>> placed, width = in_columns(lines)
    >>> [list(cells) for cells in placed], width
    ([[0, 1, 2], [0, 2], [0, 1]], 3)
    """
    columns = _columns(lines)
    rights = [column.right for column in columns]
    placed = []
    for line in lines:
        cells: Cells = {}
        for piece in line:
            start = piece.left + min(piece.size, piece.right - piece.left) / 2
            at = min(bisect_left(rights, start), len(columns) - 1)
            if at in cells and at + 1 < len(columns) and piece.right > columns[at + 1].left:
                at += 1
            if at in cells:
                piece = joined(cells[at][0], piece)
            cells[at] = [piece]
        placed.append(cells)
    return placed, len(columns)


def _columns(lines: Sequence[Row]) -> list[_Column]:
    r"""Find the columns, trusting first the lines that have most cells, and of those the lowest.

    >>> [(column.left, column.right) for column in _columns(pdfs.rows("Site    Staff\nAshgill       17"))]
    [(0, 35), (40, 80)]
    """
    columns: list[_Column] = []
    for number, line in sorted(enumerate(lines), key=lambda each: (-len(each[1]), -each[0])):
        for piece in line:
            met = [column for column in columns if column.left < piece.right and column.right > piece.left]
            if not met:
                met = [_Column(piece.left, piece.right)]
                columns += met
            if len(met) == 1 and number not in met[0].lines:
                column = met[0]
                column.left, column.right = min(column.left, piece.left), max(column.right, piece.right)
                column.lines.add(number)
                column.figures += is_figure(piece.text)
    columns.sort(key=lambda column: column.left)
    # A centred heading need not overlap the figures under it. Neighbours that share no line are one, nearest first.
    while pairs := [pair for pair in pairwise(columns) if _are_one(*pair)]:
        first, second = min(pairs, key=lambda pair: pair[1].left - pair[0].right)
        first.right = second.right
        first.lines |= second.lines
        first.figures += second.figures
        columns.remove(second)
    return columns


def _are_one(first: _Column, second: _Column) -> bool:
    """Tell whether neighbouring columns are really one. Money in and money out share no line either, but stay two.

    >>> heading, paid_out = _Column(0, 20, lines={0}), _Column(0, 20, lines={2}, figures=1)
    >>> [_are_one(column, _Column(30, 50, lines={1}, figures=1)) for column in (heading, paid_out)]
    [True, False]
    """
    is_close = second.left - first.right < _ONE_COLUMN
    return first.lines.isdisjoint(second.lines) and (is_close or not (first.figures and second.figures))
