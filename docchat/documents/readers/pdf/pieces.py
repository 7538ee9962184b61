"""Pieces of text with their places on a page, and how they join into phrases and rows.

Places are in points, with y upwards, on a page turned so that its text is upright. Distances that depend on the type
are in ems: multiples of its size.
"""

import re
from bisect import bisect_left, insort
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

from docchat.documents.notation import raised
from docchat.documents.readers.pdf.typeset import RIGHT_TO_LEFT

ASCENT, DESCENT = 0.8, 0.2
"""How far type reaches above and below its baseline, in ems."""
WORD_GAP = 0.14
CELL_GAP = 0.75
"""A wider gap than this, in ems, may part two cells or two columns."""
SAME_ROW = 0.45
_SAME_PHRASE, _HIGHEST_MARK = 0.6, 0.85
SMALLER = 0.9
RAISED_BY = 0.18
_OVERPRINT = 0.25
UNSPACED_SCRIPT = re.compile("[\u2e80-\u9fff\uff00-\uffef]{2}")
_BY_LEFT, _BY_BASE = attrgetter("left"), attrgetter("base")


class Box(NamedTuple):
    """An upright rectangle.

    >>> box = Box(10, 20, 40, 30)
    >>> box.area, box.holds(15, 25), box.turned(1)
    (300, True, Box(left=20, low=-40, right=30, top=-10))
    >>> box.within(Box(0, 0, 20, 100)), box.shares_of(Box(0, 0, 100, 100))
    (Box(left=10, low=20, right=20, top=30), (0.1, 0.7, 0.4, 0.8))
    """

    left: float
    low: float
    right: float
    top: float

    @property
    def area(self) -> float:
        """The width times the height."""
        return (self.right - self.left) * (self.top - self.low)

    def holds(self, x: float, y: float) -> bool:
        """Tell whether a point is inside."""
        return self.left <= x <= self.right and self.low <= y <= self.top

    def within(self, other: "Box") -> "Box":
        """Give the part that lies inside another box, which may have no area."""
        left, low = max(self.left, other.left), max(self.low, other.low)
        return Box(left, low, max(left, min(self.right, other.right)), max(low, min(self.top, other.top)))

    def shares_of(self, sheet: "Box") -> tuple[float, float, float, float]:
        """Give the left, top, right and bottom as shares of a sheet, from its top left corner."""
        width, height = sheet.right - sheet.left, sheet.top - sheet.low
        left, right = (self.left - sheet.left) / width, (self.right - sheet.left) / width
        return left, (sheet.top - self.top) / height, right, (sheet.top - self.low) / height

    def turned(self, quarters: int) -> "Box":
        """Give the box's place after the page is turned clockwise about its origin."""
        left, low, right, top = self
        for _ in range(quarters % 4):
            left, low, right, top = low, -right, top, -left
        return Box(left, low, right, top)


@dataclass(slots=True)
class Piece:
    """Some text on one baseline. `start` and `end` count the page's glyphs in the order in which they were drawn.

    `spaced` says that the file has a space before it, and `is_ocr` that OCR read some of it.

    >>> piece = Piece("Rent", left=72, right=92, base=700, size=10)
    >>> piece.low, piece.top, piece.middle
    (698.0, 708.0, 82.0)
    """

    text: str
    left: float
    right: float
    base: float
    size: float
    bold: bool = False
    start: int = 0
    end: int = 0
    spaced: bool = False
    is_ocr: bool = False

    @property
    def top(self) -> float:
        """The height that its tall letters reach."""
        return self.base + ASCENT * self.size

    @property
    def low(self) -> float:
        """The depth that its tails reach."""
        return self.base - DESCENT * self.size

    @property
    def middle(self) -> float:
        """The x of its centre."""
        return (self.left + self.right) / 2


Row = list[Piece]


def joined(first: Piece, second: Piece) -> Piece:
    """Make one piece of two neighbours, with a space if there is a gap, and a superscript's digits raised.

    >>> joined(Piece("10", 0, 10, base=700, size=10), Piece("6", 10, 14, base=704, size=7)).text
    '10⁶'
    >>> joined(Piece("1", 0, 4, base=704, size=7), Piece("Net", 7, 22, base=700, size=10)).text
    '¹ Net'
    """
    before, after = first.text, second.text
    lift = second.base - first.base
    main = first
    if second.size < SMALLER * first.size and lift > RAISED_BY * first.size:
        after = raised(after)
    elif first.size < SMALLER * second.size and -lift > RAISED_BY * second.size:
        before, main = raised(before), second
    elif len(after) > len(before):
        main = second
    gap = (second.left - first.right) / main.size
    is_parted = gap > WORD_GAP or gap < -CELL_GAP or (second.spaced and second.start == first.end)
    if after in (")", ")%") and before[-1:].isdigit():
        is_parted = False  # Statements set a negative figure's closing bracket in a column of its own.
    if is_parted and (gap > CELL_GAP or not UNSPACED_SCRIPT.match(before[-1:] + after[:1])):
        before += " "
    bold = main.bold and (first.bold == second.bold or min(len(before), len(after)) < len("1.1.1"))
    right = max(first.right, second.right)
    text, is_ocr = before + after, first.is_ocr or second.is_ocr
    return Piece(text, first.left, right, main.base, main.size, bold, first.start, second.end, first.spaced, is_ocr)


def whole(row: Sequence[Piece]) -> Piece:
    """Make one piece of a row.

    >>> whole(pdfs.typed("Total     318")).text
    'Total 318'
    """
    piece = row[0]
    for following in row[1:]:
        piece = joined(piece, following)
    return piece


def phrases(pieces: Iterable[Piece]) -> list[Piece]:
    """Join each piece to the one before it, across a word's gap at most. Text stays in its order from left to right.

    >>> pdfs.texts(phrases([Piece("Net", 0, 15, 700, 10), Piece("pay", 18, 33, 700, 10), Piece("9", 90, 95, 700, 10)]))
    ['Net pay', '9']
    """
    found: list[Piece] = []
    for piece in pieces:
        if found:
            last = found[-1]
            size = max(last.size, piece.size)
            highest = _HIGHEST_MARK if piece.size < SMALLER * last.size else _SAME_PHRASE
            is_level = -_SAME_PHRASE < (piece.base - last.base) / size < highest
            if is_level and piece.left >= last.left and -size < piece.left - last.right < CELL_GAP * size:
                found[-1] = joined(last, piece)
                continue
            if is_level and -size / 2 < last.left - piece.right < CELL_GAP * size and RIGHT_TO_LEFT.search(last.text):
                found[-1] = joined(piece, last)
                continue
        found.append(piece)
    return found


def in_rows(pieces: Iterable[Piece]) -> list[Row]:
    r"""Gather the pieces that share a baseline, from the top down and from left to right.

    >>> pdfs.texts(in_rows(reversed(pdfs.typed("Site    Staff\nSelby   17"))))
    [['Site', 'Staff'], ['Selby', '17']]
    """
    rows: list[Row] = []
    base = size = 0.0
    for piece in sorted(pieces, key=_BY_BASE, reverse=True):
        if rows and base - piece.base < SAME_ROW * min(max(size, piece.size), 1.5 * min(size, piece.size)):
            rows[-1].append(piece)
            if SMALLER * piece.size > size:  # The row began with a superscript.
                base, size = piece.base, piece.size
        else:
            rows.append([piece])
            base, size = piece.base, piece.size
    for row in rows:
        row.sort(key=_BY_LEFT)
    return rows


def without_copies(pieces: Iterable[Piece]) -> list[Piece]:
    """Leave out text that is printed again in almost the same place, as for false bold or a shadow.

    >>> [piece.text for piece in without_copies(pdfs.typed("Total   5\\nTotal") + pdfs.typed("Total"))]
    ['Total', '5', 'Total']
    """
    kept = []
    seen: dict[str, list[tuple[float, float]]] = {}
    for piece in pieces:
        places = seen.setdefault(piece.text, [])
        if places:
            reach = min(_OVERPRINT * piece.size, (piece.right - piece.left) / 2)
            level = places[bisect_left(places, (piece.base - reach,)) : bisect_left(places, (piece.base + reach,))]
            if any(abs(left - piece.left) < reach for _, left in level):
                continue
        insort(places, (piece.base, piece.left))
        kept.append(piece)
    return kept


def bounds(pieces: Sequence[Piece]) -> Box:
    r"""Give the box round some pieces.

    >>> bounds(pdfs.typed("Site\nSelby"))
    Box(left=0, low=686.0, right=25, top=708.0)
    """
    return Box(
        min([piece.left for piece in pieces]),
        min([piece.low for piece in pieces]),
        max([piece.right for piece in pieces]),
        max([piece.top for piece in pieces]),
    )
