"""Finding the tables that have no frame: runs of lines whose gaps line up."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from docchat.documents.readers.pdf.cells import Table, is_figure, table_of, with_signs
from docchat.documents.readers.pdf.drawing import Rule
from docchat.documents.readers.pdf.pieces import Piece, Row, joined, phrases, whole

LIST_MARK = re.compile(
    r"[^\w\s$€£¥%(]{1,3}|o|\(?(?:\d{1,2}|[a-zA-Z]|[ivxIVX]{1,5})[.)]|\[\w{1,8}\]|\(?[⁰¹²³⁴-⁹]+\)?|[\ue000-\uf8ff]"
)
_CLAUSE_NUMBER = re.compile(r"(?:(?:item|section|article|note|part) )?[A-Z]?\d{0,2}(?:\.\d{1,2})*[A-C]?\.?", re.I)
_WIDEST_STRETCH = 2.2
"""Justifying a line stretches its spaces to no more than this, in ems."""
_LONGEST_STEP = 4.6
"""Rows of one table are no further apart than this, in ems."""
_MOST_LONE_LINES = 5


def as_cells(row: Row) -> Row:
    """Join what only looks like separate cells: a list's mark and its item, stretched words, a figure and its signs."""
    if len(row) == 1:
        return row
    row = with_signs(phrases(row))
    if len(row) > 1 and not is_figure(row[1].text):
        is_numbered = len(row) == 2 and _CLAUSE_NUMBER.fullmatch(row[0].text) and _is_clause(*row)
        if is_numbered or (LIST_MARK.fullmatch(row[0].text) and row[1].left - row[0].right < 4 * row[1].size):
            row = [joined(row[0], row[1]), *row[2:]]
    return _unstretched(row)


def _is_clause(number: Piece, text: Piece) -> bool:
    """Tell a numbered clause or heading from a row whose first cell is a number."""
    is_near = text.left - number.right < 4 * text.size
    return is_near and ("." in number.text or text.bold or len(text.text) > 50 or number.size < text.size)


def _unstretched(row: Row) -> Row:
    """Join the words of a justified line, whose gaps are wide but all alike."""
    gaps = [(second.left - first.right) / first.size for first, second in pairwise(row)]
    if len(gaps) < 2 or max(gaps) > _WIDEST_STRETCH or max(gaps) - min(gaps) > 0.25:
        return row
    if sum(piece.text[0].islower() for piece in row) < len(row) / 2:
        return row
    return [whole(row)]


def find_tables(rows: Sequence[Row], rules: Sequence[Rule]) -> Iterator[tuple[int, int, Table]]:
    """Yield each table among some rows, with the numbers of its first row and of the row after its last."""
    start = done = 0
    while start < len(rows):
        end = _end(rows, start) if len(rows[start]) > 1 else start + 1
        if _is_tabular(rows[start:end]):
            while start > done and _is_heading_over(rows[start - 1], rows[start:end]):
                start -= 1
            yield start, end, table_of(rows[start:end], rules)
            start = done = end
        else:
            start += 1


def _step(above: Row, below: Row) -> float:
    """Measure from one baseline to the next, in ems."""
    return (above[0].base - below[0].base) / max(above[0].size, below[0].size)


def _end(rows: Sequence[Row], start: int) -> int:
    """Find where a table that starts at a row would end."""
    end, fullest = start + 1, rows[start]
    has_figures = False
    for at in range(start + 1, len(rows)):
        row = rows[at]
        step = _step(rows[at - 1], row)
        if step > (_LONGEST_STEP if has_figures else 3.3) or at - end >= _MOST_LONE_LINES:
            break
        has_figures = has_figures or (len(rows[at - 1]) > 1 and is_figure(rows[at - 1][-1].text))
        if len(row) > 1:
            if not _lines_up(row, fullest) and not _lines_up(row, rows[end - 1]):
                break
            if has_figures and (step > 2 or at > end) and _is_new_header(row):
                break
            end = at + 1
            if len(row) >= len(fullest):
                fullest = row
        elif (
            row[0].left < fullest[0].right
            and row[0].right > fullest[1].middle
            and (has_figures or step > 1.5 or row[0].left < fullest[0].left + row[0].size)
        ):
            break
        elif at == end and step < 1.45 and _is_rest_of_cell(row[0], fullest):
            end = at + 1
    return end


def _is_new_header(row: Row) -> bool:
    """Tell whether a row, met after rows of figures, names the columns of another table."""
    named = [piece for piece in row[1:] if not is_figure(piece.text)]
    return len(named) == len(row) - 1 and all(piece.bold or piece.text[-4:].isdigit() for piece in named)


def _is_rest_of_cell(piece: Piece, row: Row) -> bool:
    """Tell whether a lone piece under a table's row is more of one of its cells."""
    if piece.left > row[0].right:
        return True
    return piece.right < row[1].left and piece.text[0].islower()


def _lines_up(row: Row, other: Row) -> bool:
    """Tell whether one of a row's gaps meets one of another's."""
    gaps = [(first.right, second.left) for first, second in pairwise(other)]
    return not gaps or any(
        min(second.left, right) - max(first.right, left) > 0 for first, second in pairwise(row) for left, right in gaps
    )


def _is_tabular(rows: Sequence[Row]) -> bool:
    """Tell a table from prose in which a few wide spaces happen to line up."""
    parted = [row for row in rows if len(row) > 1]
    if len(parted) < 2:
        return False
    if sum(any(is_figure(piece.text) for piece in row[1:]) for row in parted) >= len(parted) / 2:
        return True
    widest = [max(second.left - first.right for first, second in pairwise(row)) / row[0].size for row in parted]
    return max(widest) > _WIDEST_STRETCH or (len(parted) > 3 and len(parted) > 0.7 * len(rows))


def _is_heading_over(row: Row, table: Sequence[Row]) -> bool:
    """Tell whether a line just above a table is a heading over its columns, such as "Year ended 30 June"."""
    labels_end = min(line[0].right for line in table if len(line) > 1)
    fullest = max(table, key=len)
    is_over_columns = (
        row[0].left > max(labels_end, fullest[0].right) and row[-1].right < fullest[-1].right + 3 * row[0].size
    )
    return is_over_columns and _step(row, table[0]) < 2 and row[0].size < 1.15 * fullest[0].size
