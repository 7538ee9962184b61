"""Reading order: parting a page into its columns of text, without cutting through a table."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median

from docchat.documents.readers.pdf.pieces import Piece
from docchat.documents.readers.pdf.typeset import reads_leftwards

NARROWEST = 7
"""The least width of a column of text, in ems."""
_BAND_GAP = 1.2
"""White space this high, in ems, across all columns may be where they begin or end."""
_FULL = 0.7
"""A line of prose fills this share of its column."""
_FEWEST_PIECES = 4
_CLEARANCE = 2
"""A gutter is looked for this many points from a column's edge."""
_STRAY_CROSSINGS, _LINES_A_STRAY = 3, 8
"""Figures, footnotes and running heads are drawn out of turn."""
_GOING_ON = 0.4
_LEVEL_SHARE = 0.85
_MOST_GUTTERS = 5
_DEEPEST = 12


def in_reading_order(pieces: list[Piece], depth: int = 0) -> list[list[Piece]]:
    """Part a page's pieces into regions, each of which is read from the top down.

    >>> pdfs.texts(in_reading_order(pdfs.typed('''
    ... The tenant must repair any     The landlord must never enter
    ... damage to the garden wall      the flat without the written
    ... within ten days.               consent of the tenant.''')))
    [['The tenant must repair any', 'damage to the garden wall', 'within ten days.'], ['The landlord must never
     enter', 'the flat without the written', 'consent of the tenant.']]
    """
    if len(pieces) < _FEWEST_PIECES or depth > _DEEPEST:
        return [pieces] if pieces else []
    pieces = sorted(pieces, key=lambda piece: -piece.base)
    em = median([piece.size for piece in pieces])
    for x in _gutters(pieces, em):
        for start, end in _stretches(pieces, x, em):
            left = [piece for piece in pieces[start:end] if piece.left < x]
            right = [piece for piece in pieces[start:end] if piece.left >= x]
            if _are_columns(left, right, em):
                if reads_leftwards("".join(piece.text for piece in right)):
                    left, right = right, left
                parts = pieces[:start], left, right, pieces[end:]
                return [region for part in parts for region in in_reading_order(part, depth + 1)]
    return [pieces]


def _gutters(pieces: Sequence[Piece], em: float) -> list[int]:
    r"""List where a gutter may be: where long lines start or end, or where the drawing goes back up the page.

    >>> _gutters(pdfs.typed('''
    ... The tenant must repair     The landlord must not
    ... any damage to the wall     enter the flat alone'''), em=10)
    [133]
    """
    long = [piece for piece in pieces if piece.right - piece.left > NARROWEST * em]
    first = min([piece.left for piece in pieces]) + NARROWEST * em
    last = max([piece.left for piece in pieces])
    starts = Counter(round(piece.left) - _CLEARANCE for piece in long if piece.left > first)
    ends = Counter(round(piece.right) + _CLEARANCE for piece in long if piece.right < last)
    likely = sorted(x for x, lines in starts.most_common(_MOST_GUTTERS) if lines > 1)
    likely += [x for x, lines in ends.most_common(2) if lines > 2]
    drawn = sorted(pieces, key=lambda piece: piece.start)
    climbs = [
        (other.base - one.base, other.left) for one, other in pairwise(drawn) if other.left > max(first, one.right)
    ]
    climb, x = max(climbs, default=(0, 0))
    if climb > 2 * em:
        likely.append(round(x) - _CLEARANCE)
    return list(dict.fromkeys(likely))


def _stretches(pieces: Sequence[Piece], x: float, em: float) -> Iterator[tuple[int, int]]:
    r"""Yield the ranges of pieces, sorted downwards, between those that reach across a gutter or are read across it.

    >>> list(_stretches(pdfs.typed("A title right across\nleft\nleft\n         right\n         right"), 35, 10))
    [(1, 5)]
    """
    crossing = [at for at, piece in enumerate(pieces) if piece.left < x < piece.right]
    for before, end in pairwise([-1, *crossing, len(pieces)]):
        start = before + 1
        while 0 <= before and start < end and pieces[before].base - pieces[start].base < em / 2:
            start += 1
        while start < end < len(pieces) and pieces[end - 1].base - pieces[end].base < em / 2:
            end -= 1
        if end - start < _FEWEST_PIECES:
            continue
        bands = list(_bands(pieces, start, end, em))
        for band_start, band_end in bands:
            is_outermost = band_start == bands[0][0] or band_end == end
            if _is_read_across(pieces[band_start:band_end], x, em, is_outermost):
                yield start, band_start
                start = band_end
        yield start, end


def _bands(pieces: Sequence[Piece], start: int, end: int, em: float) -> Iterator[tuple[int, int]]:
    r"""Yield the ranges of pieces that white space parts, right across.

    >>> list(_bands(pdfs.typed("one\ntwo\n\n\nthree"), 0, 3, 10))
    [(0, 2), (2, 3)]
    """
    floor = pieces[start].low
    for at in range(start + 1, end):
        if floor - pieces[at].top > _BAND_GAP * em:
            yield start, at
            start = at
        floor = min(floor, pieces[at].low)
    yield start, end


def _is_read_across(band: Sequence[Piece], x: float, em: float, is_outermost: bool) -> bool:
    """Tell whether a band is a running head or a table that has a gap where the gutter is.

    >>> _is_read_across(pdfs.typed("Annual report          Page 3"), 90, 10, is_outermost=True)
    True
    """
    left = [piece for piece in band if piece.left < x]
    right = [piece for piece in band if piece.left >= x]
    if not left or not right:
        return False
    if band[0].base - band[-1].base < em / 2:
        return is_outermost and min(piece.start for piece in right) in [piece.end for piece in left]
    return _crossings(left, right) > 2 and not _are_columns(left, right, em)


def _crossings(left: Sequence[Piece], right: Sequence[Piece]) -> int:
    r"""Count how often the drawing goes from one side to the other.

    >>> pieces = pdfs.typed("a   b\nc   d")
    >>> _crossings(pieces[::2], pieces[1::2]), _crossings(pieces[:2], pieces[2:])
    (3, 1)
    """
    sides = sorted([(piece.start, False) for piece in left] + [(piece.start, True) for piece in right])
    return sum(one[1] != other[1] for one, other in pairwise(sides))


def _are_columns(left: Sequence[Piece], right: Sequence[Piece], em: float) -> bool:
    r"""Tell two columns of text from the two sides of a table.

    >>> pieces = pdfs.typed("Research and development     410\nSales and marketing costs    395")
    >>> _are_columns(pieces[::2], pieces[1::2], 10)
    False
    """
    if len(left) < 2 or len(right) < 2:
        return False
    edge = min([piece.left for piece in right])
    beside = [piece for piece in right if piece.left < edge + NARROWEST * em]
    left_prose, right_prose = _prose(left, em), _prose(beside, em)
    both_flow = _flows(left_prose, left) and _flows(right_prose, beside)
    crossings, lines = _crossings(left, right), min(len(left), len(beside))
    # Columns are nearly always drawn one after the other, and a table row by row.
    if crossings <= _STRAY_CROSSINGS + lines // _LINES_A_STRAY:
        if both_flow or min(_width(left), _width(right)) < NARROWEST * em:
            return both_flow
        if _flows(left_prose, left) or _flows(right_prose, beside):
            return _width(left) > _width(right) / 2 or not _are_level(left, right)
        if _has_own_rows(left) and _has_own_rows(right):
            return True
        return (lines > _FEWEST_PIECES or len(left_prose + right_prose) > 2) and not _are_level(left, right)
    is_line_by_line = crossings > lines
    is_even = _FULL < _width(left) / _width(beside) < 1 / _FULL
    return is_line_by_line and is_even and both_flow


def _has_own_rows(side: Sequence[Piece]) -> bool:
    r"""Tell whether a side was drawn row by row, as a table or an index of its own is.

    >>> _has_own_rows(pdfs.typed("fees   3\npets   9\nrent   2"))
    True
    """
    drawn = sorted(side, key=lambda piece: piece.start)
    return sum(abs(one.base - other.base) < 1 for one, other in pairwise(drawn)) > max(2, len(side) / 4)


def _width(side: Sequence[Piece]) -> float:
    r"""Measure a side from its leftmost to its rightmost point.

    >>> _width(pdfs.typed("Site\n  Selby"))
    35
    """
    return max([piece.right for piece in side]) - min([piece.left for piece in side]) or 1


def _prose(side: Sequence[Piece], em: float) -> list[Piece]:
    r"""List the lines that fill their column.

    >>> pdfs.texts(_prose(pdfs.typed("The tenant must repair any\ndamage."), 10))
    ['The tenant must repair any']
    """
    least = max(_FULL * _width(side), NARROWEST * em)
    return [piece for piece in side if piece.right - piece.left > least and piece.text]


def _flows(prose: Sequence[Piece], side: Sequence[Piece]) -> bool:
    r"""Tell whether a side is mostly full lines, of which many go on with a sentence.

    >>> prose, labels = pdfs.typed("The tenant must\nrepair the wall"), pdfs.typed("Net sales\nNet income")
    >>> _flows(prose, prose), _flows(labels, labels)
    (True, False)
    """
    if len(prose) < 2 or sum(len(piece.text) for piece in prose) < sum(len(piece.text) for piece in side) / 2:
        return False
    going_on = sum(piece.text[0].isalpha() and not piece.text[0].isupper() for piece in prose[1:])
    return going_on >= _GOING_ON * (len(prose) - 1)


def _are_level(left: Sequence[Piece], right: Sequence[Piece]) -> bool:
    r"""Tell whether nearly all of one side's lines share a baseline with the other's, as a table's do.

    >>> _are_level(pdfs.typed("Sales\nCosts"), pdfs.typed("410\n395"))
    True
    """
    left_bases, right_bases = ({round(piece.base / 2) for piece in side} for side in (left, right))
    fewer, more = sorted([left_bases, right_bases], key=len)
    return sum(not more.isdisjoint((base - 1, base, base + 1)) for base in fewer) > _LEVEL_SHARE * len(fewer)
