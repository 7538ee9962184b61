"""Tables that are drawn with a grid of lines."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

from docchat.documents.readers.pdf.artwork import TOUCHING, Rule
from docchat.documents.readers.pdf.cells import Cells, in_columns
from docchat.documents.readers.pdf.figures import is_figure, with_signs
from docchat.documents.readers.pdf.pieces import Box, Piece, Row, in_rows, phrases, whole
from docchat.documents.readers.pdf.rows import Table, from_bands
from docchat.documents.readers.pdf.tables import is_a_chart

_SHORTEST_UPRIGHT = 7
_MOST_RULES = 600
"""A page with more upright lines than this holds a drawing."""
_MOST_LINES_IN_A_CELL, _SHORTEST_PROSE = 30, 40
_FEWEST_CELLS = 4
_PADDING, _SUBHEADING_HEIGHT = 1.5, 16
_DIVIDED_SHARE = 0.4


class Frame(NamedTuple):
    """Lines that meet one another, and the box round them.

    >>> next(_frames([Rule(0, 0, 90), Rule(40, 0, 90)], [Rule(45, 0, 40)])).box
    Box(left=0, low=0, right=90, top=40)
    """

    box: Box
    level: list[Rule]
    upright: list[Rule]


@dataclass(slots=True)
class FramedTable(Piece):
    """A finished table, which takes its place in the reading order as one tall piece.

    >>> FramedTable("", left=72, right=300, base=700, size=10, foot=600).low
    600
    """

    table: Table = Table([], 0, 0)
    foot: float = 0

    @property
    def low(self) -> float:
        """The height of its last line."""
        return self.foot


def with_framed_tables(pieces: list[Piece], level: Sequence[Rule], upright: Sequence[Rule]) -> list[Piece]:
    """Join pieces into phrases, but put one FramedTable in place of those inside each grid.

    >>> _, glyphs, drawing = pdfs.opened(
    ...     pdfs.table([["Site", "Head"], ["Otley", "Ann"], ["North", "Lee"], ["Selby", "Bo"]], xs=[72, 130])
    ...     + pdfs.grid([70, 128, 200], [712, 697, 668, 650])
    ... )
    >>> [framed] = with_framed_tables(glyphs.pieces(), drawing.level, drawing.upright)
    >>> pdfs.texts(framed.table.rows)
    [['Site', 'Head'], ['Otley North', 'Ann Lee'], ['Selby', 'Bo']]
    """
    tables: list[Piece] = []
    for frame in sorted(_stacked(_frames(level, upright)), key=lambda frame: frame.box.area):
        inside = [piece for piece in pieces if frame.box.holds(piece.middle, piece.base + piece.size / 3)]
        if len(inside) >= _FEWEST_CELLS and (table := _table(frame, inside)) and not is_a_chart(table):
            taken = set(map(id, inside))
            pieces = [piece for piece in pieces if id(piece) not in taken]
            left, low, right, top = frame.box
            first = inside[0]
            tables.append(
                FramedTable("", left, right, top - first.size, first.size, start=first.start, table=table, foot=low)
            )
    return phrases(pieces) + tables


def _frames(level: Sequence[Rule], upright: Sequence[Rule]) -> Iterator[Frame]:
    """Yield each group of lines that meet.

    >>> len(list(_frames([Rule(0, 0, 90), Rule(40, 0, 90)], [Rule(0, 0, 40), Rule(90, 0, 40), Rule(200, 0, 40)])))
    1
    """
    upright = [rule for rule in upright if rule.end - rule.start > _SHORTEST_UPRIGHT]
    if len(upright) > _MOST_RULES:
        return
    groups: list[tuple[set[Rule], list[Rule]]] = []
    for post in upright:
        met = {
            rule
            for rule in level
            if post.start - TOUCHING < rule.at < post.end + TOUCHING
            and rule.start - TOUCHING < post.at < rule.end + TOUCHING
        }
        posts = [post]
        for group in [group for group in groups if not met.isdisjoint(group[0])]:
            groups.remove(group)
            met, posts = met | group[0], posts + group[1]
        if met:
            groups.append((met, posts))
    for rails, posts in groups:
        if len(rails) > 1:
            left, right = min(rule.start for rule in rails), max(rule.end for rule in rails)
            low, top = min(rule.start for rule in posts), max(rule.end for rule in posts)
            yield Frame(Box(left, low, right, top), sorted(rails), sorted(posts))


def _stacked(frames: Iterable[Frame]) -> list[Frame]:
    """Join the parts of a frame whose upright lines stop at each subheading.

    >>> parts = [Frame(Box(0, low, 90, low + 40), [], [Rule(45, low, low + 40)]) for low in (0, 52)]
    >>> [frame.box for frame in _stacked(parts)]
    [Box(left=0, low=0, right=90, top=92)]
    """
    kept: list[Frame] = []
    for frame in sorted(frames, key=lambda frame: (round(frame.box.left), frame.box.low)):
        if kept and 0 < frame.box.low - kept[-1].box.top < _SUBHEADING_HEIGHT:
            below = kept[-1]
            posts, posts_below = ({round(rule.at) for rule in each.upright} for each in (frame, below))
            if posts == posts_below:
                box = below.box._replace(top=frame.box.top)
                kept[-1] = Frame(box, below.level + frame.level, sorted(below.upright + frame.upright))
                continue
        kept.append(frame)
    return kept


def _table(frame: Frame, pieces: list[Piece]) -> Table | None:
    r"""Read the text in a frame as a table, unless it is a chart, a box round some prose, or a page's border.

    >>> print(_table(Frame(Box(0, 600, 200, 720), [], []), pdfs.typed("A box round\nsome prose")))
    None
    """
    boxed: dict[tuple[float, float, float], list[Piece]] = {}
    for piece in pieces:
        boxed.setdefault(_compartment(frame, piece), []).append(piece)
    contents = {place: [with_signs(phrases(row)) for row in in_rows(phrases(held))] for place, held in boxed.items()}
    roofs = [roof for roof, _, _ in contents]
    side_by_side = len(roofs) - len(set(roofs))
    if side_by_side < 2:
        return None
    if any(_is_prose(lines) for lines in contents.values()):
        return None
    divided = _divided_columns(contents)
    by_roof: dict[float, list[Piece]] = {}
    for (roof, left, right), lines in contents.items():
        for line in lines:
            if (left, right) in divided:
                by_roof.setdefault(roof, []).extend(line)
            else:  # As wide as its compartment, it overlaps all of its column however it is aligned.
                by_roof.setdefault(roof, []).append(replace(whole(line), left=left + _PADDING, right=right - _PADDING))
    bands = [in_rows(by_roof[roof]) for roof in sorted(by_roof, reverse=True)]
    placed, width = in_columns([line for band in bands for line in band])
    lines_left = iter(placed)
    cells: list[list[Cells]] = [[next(lines_left) for _ in band] for band in bands]
    return from_bands(cells, width, framed=True)


def _compartment(frame: Frame, piece: Piece) -> tuple[float, float, float]:
    """Find the lines above, to the left of and to the right of a piece.

    >>> frame = Frame(Box(0, 600, 200, 720), [Rule(710, 0, 200)], [Rule(50, 600, 720)])
    >>> _compartment(frame, pdfs.typed("Site")[0])
    (710, 0, 50)
    """
    x, y = piece.middle, piece.base + piece.size / 3
    left, _, right, roof = frame.box
    for rule in frame.level:
        if rule.at > y and rule.start < x < rule.end:
            roof = rule.at
            break
    for rule in frame.upright:
        if rule.start < y < rule.end:
            if rule.at > x:
                right = rule.at
                break
            left = rule.at
    return roof, left, right


def _is_prose(lines: Sequence[Row]) -> bool:
    r"""Tell whether a compartment holds so much running text that it is a column of the page.

    >>> _is_prose(pdfs.rows(f"{pdfs.PROSE}\n" * 40))
    True
    """
    return sum(len(line[0].text) > _SHORTEST_PROSE for line in lines) > _MOST_LINES_IN_A_CELL


def _divided_columns(contents: dict[tuple[float, float, float], list[Row]]) -> set[tuple[float, float]]:
    r"""Find the pairs of upright lines between which stand several columns of figures.

    >>> _divided_columns({(700, 0, 90): pdfs.rows("410   395\n300   290"), (700, 90, 200): pdfs.rows("Sales")})
    {(0, 90)}
    """
    divided = set()
    for sides, places in groupby(sorted(contents, key=lambda place: place[1:]), lambda place: place[1:]):
        lines = [line for place in places for line in contents[place]]
        parted = sum(len(line) > 1 and is_figure(line[-1].text) for line in lines)
        if parted > 1 and parted > _DIVIDED_SHARE * len(lines):
            divided.add(sides)
    return divided
