"""A table's cells: which column each piece of text is in, which lines make one row, and which rows are the header."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from docchat.documents.readers.pdf.drawing import Rule
from docchat.documents.readers.pdf.pieces import Piece, Row, joined

CURRENCY = re.compile(r"\(?(?:[A-Z]{0,2}\$|[€£¥₹₩])\(?")
_SUFFIX = re.compile(r"\)?%\)?|\)|ppt|bps|[€£]")
_FIGURE = re.compile(
    r"[-–−—+(<>≤≥~±*\s]*(?:[A-Z]{0,2}\$|[€£¥₹₩])?[-–−(\s]*(?:[.,]?\d[\d.,' ]*|[-–—])[\s)%*€£⁰¹²³⁴-⁹(]*[kKmMbBx]?"
)
_YEAR = re.compile(r"(?:19|20)\d\d[\s*()⁰¹²³⁴-⁹]*")
_DATED = re.compile(r"\b(?:19|20)\d\d\b")
_OPEN_END = re.compile(r"(?:[,&/–-]|\b(?:and|or|of|the|to|for|in|on|from|by|with|at|per))$")
_LEADING = 1.45
"""Lines of one cell are no further apart than this, in ems."""
_MOST_HEADER_LINES = 7

Cells = dict[int, list[Piece]]
"""A row: the lines of text in each column that has any."""


class Table(NamedTuple):
    """Rows of cells, the number of columns, and how many of the first rows name them."""

    rows: list[Cells]
    width: int
    header_rows: int


@dataclass
class _Column:
    """How far a column reaches, the lines that have text in it, and how many of those are figures."""

    left: float
    right: float
    lines: set[int] = field(default_factory=set)
    figures: int = 0


def is_figure(text: str) -> bool:
    """Tell whether a cell holds an amount, or a dash in place of one. A year is no amount."""
    return bool(_FIGURE.fullmatch(text)) and not _YEAR.fullmatch(text)


def with_signs(row: Row) -> Row:
    """Join each currency sign to the figure after it, and each percent sign or bracket to the figure before it."""
    cells: Row = []
    for piece in row:
        if cells and CURRENCY.fullmatch(cells[-1].text) and _FIGURE.match(piece.text):
            sign = cells.pop()
            sign.right = piece.left
            cells.append(joined(sign, piece))
            cells[-1].text = sign.text + piece.text
        elif cells and _SUFFIX.fullmatch(piece.text) and _is_suffix(cells[-1], piece):
            text = cells[-1].text + " " * piece.text[0].isalpha() + piece.text
            cells[-1] = joined(cells[-1], piece)
            cells[-1].text = text
        else:
            cells.append(piece)
        figure, _, sign_after = cells[-1].text.rpartition(" ")
        if figure and piece is not row[-1] and sign_after.endswith("$") and is_figure(figure):
            last = cells[-1]  # The next column's sign stands close behind this figure.
            cells.append(Piece(sign_after, last.right - last.size / 2, last.right, last.base, last.size))
            last.text, last.right = figure, last.right - last.size
    return cells


def _is_suffix(before: Piece, sign: Piece) -> bool:
    """Tell whether a sign belongs to the figure before it."""
    return sign.left - before.right < 1.5 * sign.size and bool(_FIGURE.fullmatch(before.text)) and sign.text not in "€£"


def in_columns(lines: Sequence[Row]) -> tuple[list[Cells], int]:
    """Give each line's pieces their columns, and count those. A piece over several columns goes in the first."""
    columns = _columns(lines)
    rights = [column.right for column in columns]
    placed = []
    for line in lines:
        cells: Cells = {}
        for piece in line:
            at = min(bisect_left(rights, piece.left + min(piece.size, piece.right - piece.left) / 2), len(columns) - 1)
            if at in cells and at + 1 < len(columns) and piece.right > columns[at + 1].left:
                at += 1
            cells[at] = [joined(cells[at][0], piece) if at in cells else piece]
        placed.append(cells)
    return placed, len(columns)


def _columns(lines: Sequence[Row]) -> list[_Column]:
    """Find the columns, trusting the lines that have most cells first."""
    columns: list[_Column] = []
    for number, line in sorted(enumerate(lines), key=lambda each: (-len(each[1]), -each[0])):
        for at, piece in enumerate(line):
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
        first.right, first.lines, first.figures = (
            second.right,
            first.lines | second.lines,
            first.figures + second.figures,
        )
        columns.remove(second)
    return columns


def _are_one(first: _Column, second: _Column) -> bool:
    """Tell whether neighbouring columns are really one. Money in and money out share no line either, but stay two."""
    is_close = second.left - first.right < 8
    return first.lines.isdisjoint(second.lines) and (is_close or not (first.figures and second.figures))


def table_of(lines: Sequence[Row], rules: Sequence[Rule]) -> Table:
    """Make a table of lines that have no frame, though level rules may part its rows."""
    placed, width = in_columns(lines)
    left, right = min(line[0].left for line in lines), max(line[-1].right for line in lines)
    long = [rule.at for rule in rules if min(rule.end, right) - max(rule.start, left) > 0.8 * (right - left)]
    bands: list[list[Cells]] = [[placed[0]]]
    for (above, below), cells in zip(pairwise(lines), placed[1:]):
        if bisect_left(long, below[0].base) != bisect_left(long, above[0].base):
            bands.append([])
        bands[-1].append(cells)
    return from_bands(bands, width, is_framed=False)


def from_bands(bands: Sequence[Sequence[Cells]], width: int, is_framed: bool) -> Table:
    """Make rows of the lines between each two rules: one row if rules part all rows, else as the text suggests."""
    lines = [line for band in bands for line in band]
    header_lines = _header_lines(lines)
    is_ruled = len(bands) > 3 or (is_framed and len(bands) > 1 and max(map(len, bands)) < 6)
    rows: list[Cells] = []
    header_rows = seen = 0
    for band in bands:
        head, body = band[: max(header_lines - seen, 0)], band[max(header_lines - seen, 0) :]
        is_first_of_frame = is_framed and not seen and len(bands) > 1
        if (is_ruled or is_first_of_frame) and _is_one_row(band, is_framed):
            rows.append(_stacked(band))
            header_rows += bool(head)
        else:
            heads = _header_rows(head)
            rows += heads + _body_rows(body)
            header_rows += len(heads)
        seen += len(band)
    return Table(rows, width, header_rows)


def _figures(line: Cells) -> set[int]:
    """Give the columns in which a line has a figure."""
    return {column for column, pieces in line.items() if is_figure(pieces[0].text)}


def _header_lines(lines: Sequence[Cells]) -> int:
    """Count the lines above the first with a figure, less labels such as "Revenue:". With no figures, it is one."""
    for count, line in enumerate(lines[: _MOST_HEADER_LINES + 1]):
        figures = _figures(line) - {0}
        if figures and (0 in line or count or len(figures) == 1):
            while count and set(lines[count - 1]) == {0}:
                count -= 1
            return _before_first_record(lines[:count])
    return 1


def _before_first_record(lines: Sequence[Cells]) -> int:
    """Count the header's lines, where rows of words come between it and the first figure."""
    for count, (above, line) in enumerate(pairwise(lines), 1):
        is_full = 0 in above and 0 in line and len(above) > 1 and len(line) > 1
        if is_full and line[0][0].text[0].isupper() and not any(_DATED.search(cell[0].text) for cell in line.values()):
            if above[0][0].bold > line[0][0].bold or not _is_close(above, line):
                return count
    return len(lines)


def _is_one_row(band: Sequence[Cells], is_framed: bool) -> bool:
    """Tell whether the lines between two rules are one row: they aren't if several have a label and figures."""
    records = [line for line in band if len(line) > 1 and _figures(line) - {min(line)}]
    if len(records) > 1 and any(_figures(one) & _figures(other) for one, other in pairwise(records)):
        return False
    if is_framed:
        return True
    has_subheading = bool(records) and len(_body_rows(band)) > 1
    return not has_subheading and all(_is_close(above, below) for above, below in pairwise(band))


def _stacked(lines: Sequence[Cells]) -> Cells:
    """Make one row of several lines."""
    row: Cells = {}
    for line in lines:
        for column, pieces in line.items():
            row[column] = row.get(column, []) + pieces
    return row


def _step(above: Cells, below: Cells) -> float:
    """Measure from a row's last baseline to the next line's, in ems."""
    piece = next(iter(below.values()))[0]
    return (min([pieces[-1].base for pieces in above.values()]) - piece.base) / piece.size


def _is_close(above: Cells, below: Cells) -> bool:
    """Tell whether a line is near enough to the row above to be part of it."""
    return _step(above, below) < _LEADING


def _header_rows(lines: Sequence[Cells]) -> list[Cells]:
    """Join the lines of headings that wrap. A heading over several columns keeps a row of its own."""
    rows: list[Cells] = []
    for line in reversed(lines):
        if (
            rows
            and _is_close(line, {at: pieces[:1] for at, pieces in _topmost(rows[0])})
            and _wraps_onto(line, rows[0])
        ):
            rows[0] = _stacked([line, rows[0]])
        else:
            rows.insert(0, line)
    return rows


def _topmost(row: Cells) -> list[tuple[int, list[Piece]]]:
    """List a row's cells, the one that starts highest first."""
    return sorted(row.items(), key=lambda cell: -cell[1][0].base)


def _wraps_onto(line: Cells, row: Cells) -> bool:
    """Tell whether each heading of a line stands squarely over one heading of the row below, or over none."""
    for column, (piece, *_) in line.items():
        under = [at for at, pieces in row.items() if pieces[0].left < piece.right and pieces[0].right > piece.left]
        if under not in ([], [column]):
            return False
        if column in row:
            below = row[column][0]
            drift = min(abs(piece.left - below.left), abs(piece.middle - below.middle), abs(piece.right - below.right))
            if drift > piece.size:
                return False
    is_over_years = len(line) < len(row) - 1 and all(_YEAR.fullmatch(row[at][0].text) for at in line if at in row)
    return not (is_over_years and any(at in row for at in line))


def _body_rows(lines: Sequence[Cells]) -> list[Cells]:
    """Join each line to the row above it, if it goes on with that row's cells."""
    rows: list[Cells] = []
    for line in lines:
        if rows and _goes_on(rows[-1], line):
            rows[-1] = _stacked([rows[-1], line])
        else:
            rows.append(line)
    return rows


def _goes_on(row: Cells, line: Cells) -> bool:
    """Tell whether a line is more of the row above it."""
    step = _step(row, line)
    shared = row.keys() & line.keys()
    if step > _LEADING or any(is_figure(line[at][0].text) and is_figure(row[at][-1].text) for at in shared):
        return False
    if step < 0.8:  # Cells of one line are centred beside a cell of two.
        return True
    if 0 not in line:
        return not _figures(line) or not shared
    if 0 not in row:
        return False
    before, label = row[0][-1].text, line[0][0].text
    is_unfinished = label[0].islower() and not row[0][0].text[0].islower() or bool(_OPEN_END.search(before))
    if set(row) == {0}:
        is_indented_rest = line[0][0].left > row[0][-1].left + 1 and len(before) > 60
        return not before.endswith(":") and (is_unfinished or is_indented_rest or before.count("(") > before.count(")"))
    if _figures(line) - {0}:
        return False
    others_go_on = len(line) > 1 and all(
        line[at][0].text[0].islower() > row[at][0].text[0].islower() for at in shared - {0}
    )
    return (
        is_unfinished or (label[0] == "(" and len(line) == 1 and label[-1] != ":") or (others_go_on and len(shared) > 1)
    )
