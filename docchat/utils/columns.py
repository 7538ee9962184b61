"""Cells lined up in columns, for plain text and for the app alike."""

import unicodedata
from collections.abc import Callable, Iterable, Sequence
from itertools import zip_longest
from typing import TypeVar

GAP = "  "
Cell = TypeVar("Cell")
"""A string, or the app's styled text. Whoever passes cells also says how to measure one."""


def text_width(text: str) -> int:
    r"""Count the terminal cells that plain text takes.

    >>> text_width("Zoe\u0308"), text_width("東京")
    (3, 4)
    """
    if text.isascii():
        return len(text)
    shown = (letter for letter in text if unicodedata.category(letter) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in shown)


def natural_widths(rows: Iterable[Sequence[Cell]], measure: Callable[[Cell], int], widest: int) -> list[int]:
    """Give each column the width of its widest cell, up to a limit. Rows may differ in length.

    >>> natural_widths([["Date", "Cost"], ["2025-07-01"]], text_width, widest=8)
    [8, 4]
    """
    measured = (map(measure, row) for row in rows)
    return [min(max(column), widest) for column in zip_longest(*measured, fillvalue=0)]


def fitted_widths(wanted: Sequence[int], room: int) -> list[int]:
    """Share some room among columns that are a gap apart; the narrow ones keep all that they want.

    >>> fitted_widths([4, 50, 30], 40)
    [4, 16, 16]
    """
    widths, left = list(wanted), room - len(GAP) * (len(wanted) - 1)
    for done, index in enumerate(sorted(range(len(wanted)), key=wanted.__getitem__)):
        widths[index] = max(1, min(wanted[index], left // (len(wanted) - done)))
        left -= widths[index]
    return widths


def aligned_row(
    cells: Sequence[Cell],
    widths: Sequence[int],
    measure: Callable[[Cell], int],
    to_right: Sequence[bool] = (),
    gap: Cell | str = GAP,
) -> list[Cell | str]:
    """Give a row's cells with the spaces round them, to be joined. A cell that is too wide pushes the others along.

    >>> "".join(aligned_row(["東京", "7", "x"], [6, 3], text_width, [False, True], gap="|"))
    '東京  |  7|x'
    """
    pieces: list[Cell | str] = []
    for index, cell in enumerate(cells):
        space = " " * (widths[index] - measure(cell)) if index < len(widths) else ""
        if index:
            pieces.append(gap)
        if index < len(to_right) and to_right[index]:
            pieces += [space, cell]
        else:
            pieces += [cell, space]
    return pieces
