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
_MOST_GUTTERS = 5
_DEEPEST = 12


def in_reading_order(pieces: list[Piece], depth: int = 0) -> list[list[Piece]]:
    """Part a page's pieces into regions, each of which is read from the top down."""
    if len(pieces) < 4 or depth > _DEEPEST:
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


def _gutters(pieces: Sequence[Piece], em: float) -> list[float]:
    """List where a gutter may be: just before where long lines start, or just after where they end."""
    long = [piece for piece in pieces if piece.right - piece.left > NARROWEST * em]
    first = min([piece.left for piece in pieces]) + NARROWEST * em
    last = max([piece.left for piece in pieces])
    starts = Counter(round(piece.left) - 2 for piece in long if piece.left > first)
    ends = Counter(round(piece.right) + 2 for piece in long if piece.right < last)
    likely = sorted(x for x, lines in starts.most_common(_MOST_GUTTERS) if lines > 1)
    return [*likely, *(x for x, lines in ends.most_common(2) if lines > 2)]


def _stretches(pieces: Sequence[Piece], x: float, em: float) -> Iterator[tuple[int, int]]:
    """Yield the ranges of pieces, sorted downwards, between those that reach across a gutter or are read across it."""
    crossing = [at for at, piece in enumerate(pieces) if piece.left < x < piece.right]
    for before, end in pairwise([-1, *crossing, len(pieces)]):
        start = before + 1
        while 0 <= before and start < end and pieces[before].base - pieces[start].base < em / 2:
            start += 1
        while start < end < len(pieces) and pieces[end - 1].base - pieces[end].base < em / 2:
            end -= 1
        if end - start < 4:
            continue
        bands = list(_bands(pieces, start, end, em))
        for band_start, band_end in bands:
            is_outermost = band_start == bands[0][0] or band_end == end
            if _is_read_across(pieces[band_start:band_end], x, em, is_outermost):
                yield start, band_start
                start = band_end
        yield start, end


def _bands(pieces: Sequence[Piece], start: int, end: int, em: float) -> Iterator[tuple[int, int]]:
    """Yield the ranges of pieces that white space parts, right across."""
    floor = pieces[start].low
    for at in range(start + 1, end):
        if floor - pieces[at].top > _BAND_GAP * em:
            yield start, at
            start = at
        floor = min(floor, pieces[at].low)
    yield start, end


def _is_read_across(band: Sequence[Piece], x: float, em: float, is_outermost: bool) -> bool:
    """Tell whether a band is a running head or a table that has a gap where the gutter is."""
    left = [piece for piece in band if piece.left < x]
    right = [piece for piece in band if piece.left >= x]
    if not left or not right:
        return False
    if band[0].base - band[-1].base < em / 2:
        return is_outermost and min(piece.start for piece in right) in [piece.end for piece in left]
    return _crossings(left, right) > 2 and not _are_columns(left, right, em)


def _crossings(left: Sequence[Piece], right: Sequence[Piece]) -> int:
    """Count how often the drawing goes from one side to the other."""
    sides = sorted([(piece.start, False) for piece in left] + [(piece.start, True) for piece in right])
    return sum(one[1] != other[1] for one, other in pairwise(sides))


def _are_columns(left: Sequence[Piece], right: Sequence[Piece], em: float) -> bool:
    """Tell two columns of text from the two sides of a table."""
    if len(left) < 2 or len(right) < 2:
        return False
    edge = min([piece.left for piece in right])
    beside = [piece for piece in right if piece.left < edge + NARROWEST * em]
    left_prose, right_prose = _prose(left, em), _prose(beside, em)
    if not left_prose and not right_prose:
        return False
    crossings, lines = _crossings(left, right), min(len(left), len(beside))
    if crossings <= 3 + lines // 8:  # One side was drawn and then the other, as columns nearly always are.
        if _flows(left_prose, left) and _flows(right_prose, beside):
            return True
        is_wide = min(_width(left), _width(right)) > NARROWEST * em
        if is_wide and (_flows(left_prose, left) or _flows(right_prose, beside)):
            return _width(left) > _width(right) / 2 or not _are_level(left, right)
        return is_wide and max(len(left_prose), len(right_prose)) > 2 and not _are_level(left, right)
    is_line_by_line = crossings > lines
    is_even = _FULL < _width(left) / _width(beside) < 1 / _FULL
    return is_line_by_line and is_even and _flows(left_prose, left) and _flows(right_prose, beside)


def _width(side: Sequence[Piece]) -> float:
    """Measure a side from its leftmost to its rightmost point."""
    return max([piece.right for piece in side]) - min([piece.left for piece in side]) or 1


def _prose(side: Sequence[Piece], em: float) -> list[Piece]:
    """List the lines that fill their column."""
    least = max(_FULL * _width(side), NARROWEST * em)
    return [piece for piece in side if piece.right - piece.left > least and piece.text]


def _flows(prose: Sequence[Piece], side: Sequence[Piece]) -> bool:
    """Tell whether a side is mostly full lines, of which many go on with a sentence."""
    if len(prose) < 2 or sum(len(piece.text) for piece in prose) < sum(len(piece.text) for piece in side) / 2:
        return False
    going_on = sum(piece.text[0].isalpha() and not piece.text[0].isupper() for piece in prose[1:])
    return going_on >= 0.4 * (len(prose) - 1)


def _are_level(left: Sequence[Piece], right: Sequence[Piece]) -> bool:
    """Tell whether nearly all of one side's lines share a baseline with the other's, as a table's do."""
    left_bases, right_bases = ({round(piece.base / 2) for piece in side} for side in (left, right))
    fewer, more = sorted([left_bases, right_bases], key=len)
    return sum(not more.isdisjoint((base - 1, base, base + 1)) for base in fewer) > 0.85 * len(fewer)
