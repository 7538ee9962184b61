"""Amounts in tables, and the signs that statements set apart from them."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from docchat.documents.readers.pdf.pieces import Row, joined

_SIGN = r"(?:[A-Z]{0,2}\$|[€£¥₹₩])"
_RAISED = "⁰¹²³⁴-⁹"
_FIGURE = re.compile(
    rf"""[-–−—+(<>≤≥~±*\ ]* {_SIGN}? [-–−(\ ]*
         (?: [.,]?\d+ (?:[.,']\d+|\ \d{{3}}\b)* | [-–—] )
         [\ )%*€£{_RAISED}(]* (?:[kKmMbBx]|bn|ppt|bps)?""",
    re.VERBOSE,
)
_YEAR = re.compile(rf"(?:19|20)\d\d[ *(){_RAISED}]*")
_CURRENCY = re.compile(rf"\(?{_SIGN}\(?")
_SUFFIX = re.compile(r"\)?%\)?|\)|ppt|bps")
_SUFFIX_GAP = 1.5
_MOST_REMEMBERED = 1024
_ODD_LEVEL = 0.8
"""A currency sign may be set this far off its figure's baseline, in ems."""
_LOOSE = re.compile(r"(?<=^[$€£¥]) (?=[\d(—–])|(?<=\d) (?=\)%?$)|(?: ?\.){3,}$| \. ?\.$")


@lru_cache(maxsize=_MOST_REMEMBERED)  # Each cell is asked about several times.
def is_figure(text: str) -> bool:
    """Tell whether a cell holds an amount, or a dash in place of one. A year is no amount.

    >>> [is_figure(text) for text in ("$(1,968)", "12 500,5 €", "—", "2023", "31, 2020")]
    [True, True, True, False, False]
    """
    return bool(_FIGURE.fullmatch(text)) and not is_year(text)


def is_year(text: str) -> bool:
    """Tell whether a cell holds just a year, perhaps with a footnote's mark.

    >>> is_year("2023¹"), is_year("2,023")
    (True, False)
    """
    return bool(_YEAR.fullmatch(text))


def tightened(cell: str) -> str:
    """Close the gaps that only line a figure up with others, and drop the dots that lead to it.

    >>> tightened("$ (1,968 )"), tightened("Net income . . .")
    ('$(1,968)', 'Net income')
    """
    if " " not in cell and not cell.endswith("."):
        return cell
    return _LOOSE.sub("", cell) or cell


def with_signs(row: Row) -> Row:
    """Join each currency sign to the figure after it, and each percent sign or bracket to the figure before it.

    >>> [cell.text for cell in with_signs(pdfs.typed("Sales   $    410 $    395  %"))]
    ['Sales', '$410', '$395%']
    """
    cells: Row = []
    for piece in row:
        if not cells:
            cells.append(piece)
            continue
        last = cells[-1]
        figure, _, sign = last.text.rpartition(" ")
        if figure and sign.endswith("$") and is_figure(figure):  # This column's sign stands close behind the last.
            cells[-1] = replace(last, text=figure, right=last.right - last.size)
            cells.append(last := replace(last, text=sign, left=last.right - last.size / 2))
        is_prefix = _CURRENCY.fullmatch(last.text) and _FIGURE.match(piece.text)
        is_suffix = _SUFFIX.fullmatch(piece.text) and piece.left - last.right < _SUFFIX_GAP * piece.size
        if is_prefix or (is_suffix and is_figure(last.text)):
            cells[-1] = replace(joined(last, piece), text=last.text + piece.text)
        else:
            cells.append(piece)
    return cells


def with_stray_signs(rows: Sequence[Row]) -> list[Row]:
    """Put currency signs that are set a little above or below their figures back in the figures' row.

    >>> signs, figures = pdfs.typed("        $"), pdfs.typed("Sales       410")
    >>> signs[0].base -= 6
    >>> [[piece.text for piece in row] for row in with_stray_signs([figures, signs])]
    [['Sales', '$', '410']]
    """
    kept: list[Row] = []
    for row in rows:
        is_near = kept and kept[-1][0].base - row[0].base < _ODD_LEVEL * row[0].size
        if is_near and any(_CURRENCY.fullmatch(piece.text) for piece in kept[-1] + row):
            kept[-1] = sorted(kept[-1] + row, key=lambda piece: piece.left)
        else:
            kept.append(row)
    return kept
