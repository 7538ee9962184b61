"""Finding the tables that have no frame: runs of lines whose gaps line up."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from docchat.documents.readers.pdf.artwork import Rule
from docchat.documents.readers.pdf.cells import Cells, in_columns
from docchat.documents.readers.pdf.figures import is_figure, with_signs
from docchat.documents.readers.pdf.pieces import Piece, Row, joined, phrases, whole
from docchat.documents.readers.pdf.rows import LEADING, Table, from_bands

LIST_MARK = re.compile(
    r"[^\w\s$€£¥%(]{1,3}|o|\(?(?:\d{1,2}|[a-zA-Z]|[ivxIVX]{1,5})[.)]|\[\w{1,8}\]|\(?[⁰¹²³⁴-⁹]+\)?|[\ue000-\uf8ff]"
)
_CLAUSE_NUMBER = re.compile(r"(?:(?:item|section|article|note|part) )?[A-Z]?\d{0,2}(?:\.\d{1,2})*[A-C]?\.?", re.I)
_CAPTION = re.compile(r"(?:table|figure|fig\.|chart|box) ?[A-Z]{0,3}[\d.]+[a-z]?[.:]?|(?:source|note)s?:", re.I)
# These are in ems.
_WIDEST_INDENT = 4
_WIDEST_STRETCH = 2.2
"""Justifying a line stretches its spaces to no more than this."""
_EVEN_GAPS = 0.25
_LONGEST_STEP, _LONGEST_STEP_AMONG_FIGURES = 3.3, 4.6
_HEADING_STEP = 2.6
_LABELS_WIDTH = 10
_MOST_LONE_LINES = 5
_HEADER_LINES = 6
_LONG_ITEM = 50
_FEWEST_PROSE_WORDS = 8
_SPARSE, _DENSE = 0.5, 0.7
_LARGEST_HEADING = 1.15
_LONG_RULE = 0.8


def as_cells(row: Row) -> Row:
    """Join what only looks like separate cells: a list's mark and its item, stretched words, a figure and its signs.

    >>> lines = "(a)   Pay the rent", "and   then   went   on", "Rent      $   950"
    >>> [[cell.text for cell in as_cells(pdfs.typed(line))] for line in lines]
    [['(a) Pay the rent'], ['and then went on'], ['Rent', '$950']]
    """
    if len(row) == 1:
        return row
    row = with_signs(phrases(row))
    if len(row) > 1 and _is_mark(row):
        row = [joined(row[0], row[1]), *row[2:]]
    if _is_stretched(row) or _is_two_sentences(row):
        return [whole(row)]
    return row


def _is_mark(row: Row) -> bool:
    r"""Tell whether a row's first piece is a bullet or the number of a clause or caption, rather than a cell.

    >>> [_is_mark(row) for row in pdfs.rows("4.1   Rent\nTable 2.   Costs\n4     Selby")]
    [True, True, False]
    """
    mark, text = row[:2]
    if is_figure(text.text):
        return False
    if len(row) == 2 and _CAPTION.fullmatch(mark.text):
        return True
    if text.left - mark.right > _WIDEST_INDENT * text.size:
        return False
    if len(row) == 2 and _CLAUSE_NUMBER.fullmatch(mark.text):
        return "." in mark.text or text.bold or len(text.text) > _LONG_ITEM or mark.size < text.size
    return bool(LIST_MARK.fullmatch(mark.text))


def _gaps(row: Row) -> list[float]:
    """Measure the gaps between a row's pieces, in ems.

    >>> _gaps(pdfs.typed("a  b    c"))
    [1.0, 2.0]
    """
    return [(second.left - first.right) / first.size for first, second in pairwise(row)]


def _is_stretched(row: Row) -> bool:
    """Tell whether a row is the words of a justified line, whose gaps are wide but all alike.

    >>> _is_stretched(pdfs.typed("and  then  went")), _is_stretched(pdfs.typed("Site  Town  Staff"))
    (True, False)
    """
    gaps = _gaps(row)
    if len(gaps) < 2 or max(gaps) > _WIDEST_STRETCH or max(gaps) - min(gaps) > _EVEN_GAPS:
        return False
    return sum(piece.text[0].islower() for piece in row) >= len(row) / 2


def _is_two_sentences(row: Row) -> bool:
    """Tell whether a row is prose with a wide space after each full stop or colon.

    >>> _is_two_sentences(pdfs.typed("The rent is due monthly.   It is paid by transfer"))
    True
    """
    ends = all(piece.text.endswith(tuple(".:?!;")) and piece.text[-2:-1].islower() for piece in row[:-1])
    words = sum(piece.text.count(" ") + 1 for piece in row)
    return len(row) > 1 and ends and words > _FEWEST_PROSE_WORDS and max(_gaps(row)) < _WIDEST_STRETCH


def find_tables(rows: Sequence[Row], rules: Sequence[Rule]) -> Iterator[tuple[int, int, Table]]:
    """Yield each table among some rows, with the numbers of its first row and of the row after its last.

    >>> rows = pdfs.rows('''
    ... Sales rose in both of the years, as this table shows.
    ...                 Year ended
    ...               2023      2022
    ... Revenue:
    ... Goods          410       395
    ... They are expected to rise again in the coming year.''')
    >>> [(start, end, table.header_rows) for start, end, table in find_tables(rows, [])]
    [(1, 5, 2)]
    """
    margin = min([row[0].left for row in rows])
    start = done = 0
    while start < len(rows):
        end = _end(rows, start, margin) if len(rows[start]) > 1 else start
        if not _is_tabular(rows[start:end]):
            start += 1
            continue
        start = _start(rows, done, start, end)
        table = _table(rows[start:end], rules)
        if not is_a_chart(table):
            yield start, end, table
        start = done = end


def is_a_chart(table: Table) -> bool:
    r"""Tell whether a table is only a chart's labels: mostly empty, with hardly a row of a name and its figure.

    >>> is_a_chart(_table(pdfs.rows("400\n300    Sales\n200\n100\n         Jan   Feb   Mar"), []))
    True
    """
    filled = sum(map(len, table.rows))
    if table.width < 2 or filled > _SPARSE * table.width * len(table.rows):
        return table.width < 2
    scale_marks = sum(0 in row and is_figure(row[0][0].text) for row in table.rows)
    named = sum(0 in row and len(row) > 1 and not is_figure(row[0][0].text) for row in table.rows)
    return named < len(table.rows) / 4 and (scale_marks > 2 or named == 0)


def _step(above: Row, below: Row) -> float:
    r"""Measure from one baseline to the next, in ems.

    >>> _step(*pdfs.rows("one\n\ntwo"))
    2.4
    """
    return (above[0].base - below[0].base) / max(above[0].size, below[0].size)


def _end(rows: Sequence[Row], start: int, margin: float) -> int:
    r"""Find where a table that starts at a row would end. `margin` is where the column's prose starts.

    >>> _end(pdfs.rows("Sales     410\nCosts     395\nBoth rose in the year."), 0, margin=0)
    2
    """
    end, fullest = start + 1, rows[start]
    has_figures = False
    for at in range(start + 1, len(rows)):
        above, row = rows[at - 1], rows[at]
        has_figures = has_figures or (len(above) > 1 and is_figure(above[-1].text))
        step = _step(above, row)
        if step > (_LONGEST_STEP_AMONG_FIGURES if has_figures else _LONGEST_STEP) or at - end >= _MOST_LONE_LINES:
            break
        if len(row) > 1:
            if not _lines_up(row, fullest) and not _lines_up(row, rows[end - 1]):
                break
            if has_figures and (step > 2 or at > end) and _is_new_header(row):
                break
            end = at + 1
            fullest = max(row, fullest, key=len)
        elif row[0].left < fullest[0].right and row[0].right > fullest[1].middle:
            is_over_columns = not has_figures and row[0].left > margin + _LABELS_WIDTH * row[0].size
            if not is_over_columns and not _is_subheading(rows[at - 1 : at + 2]):
                break
        elif at == end and step < LEADING and _is_rest_of_cell(row[0], fullest):
            end = at + 1
    return end


def _start(rows: Sequence[Row], done: int, start: int, end: int) -> int:
    r"""Move a table's start up to the headings over its columns, past any labels between, but not above `done`.

    >>> _start(pdfs.rows("Results\n          2023\nRevenue:\nGoods      410\nRent         9"), 0, start=3, end=5)
    1
    """
    table = rows[start:end]
    if is_figure(table[0][-1].text):
        for at in range(start - 1, max(done, start - _MOST_LONE_LINES) - 1, -1):
            if _is_heading_over(rows[at], rows[at + 1 : end]):
                start = at
                break
            if rows[at][-1].right > table[0][1].left or _step(rows[at], rows[at + 1]) > _HEADING_STEP:
                break
    while start > done and _is_heading_over(rows[start - 1], rows[start:end]):
        start -= 1
    return start


def _is_subheading(rows: Sequence[Row]) -> bool:
    r"""Tell whether the second of three rows is a heading set across a table, close between two of its rows.

    >>> _is_subheading(pdfs.rows("Site     Staff    Vans\n     In the north\nSelby       17       2"))
    True
    """
    if len(rows) < 3:
        return False
    above, middle, below = rows
    is_close = max(_step(above, middle), _step(middle, below)) < 2
    is_inset = middle[0].left > below[0].left + 2 * middle[0].size
    return is_close and is_inset and len(above) == len(below) > 2 and is_figure(below[-1].text)


def _is_new_header(row: Row) -> bool:
    r"""Tell whether a row, met after rows of figures, names the columns of another table.

    >>> [_is_new_header(row) for row in pdfs.rows("Region    2023    2022\nNorth     410     395")]
    [True, False]
    """
    return all(not is_figure(piece.text) and (piece.bold or piece.text[-4:].isdigit()) for piece in row[1:])


def _is_rest_of_cell(piece: Piece, row: Row) -> bool:
    r"""Tell whether a lone piece under a table's row is more of one of its cells.

    >>> row, (piece,) = pdfs.rows("Fee     Due on\n        Monday")
    >>> _is_rest_of_cell(piece, row)
    True
    """
    return piece.left > row[0].right or (piece.right < row[1].left and piece.text[0].islower())


def _lines_up(row: Row, other: Row) -> bool:
    r"""Tell whether one of a row's gaps meets one of another's.

    >>> [_lines_up(*pdfs.rows("Sales     410\n" + line)) for line in ("Tax         9", "A much longer label  9")]
    [True, False]
    """
    gaps = [(first.right, second.left) for first, second in pairwise(other)]
    return any(first.right < right and second.left > left for first, second in pairwise(row) for left, right in gaps)


def _is_tabular(rows: Sequence[Row]) -> bool:
    r"""Tell a table from prose in which a few wide spaces happen to line up.

    >>> _is_tabular(pdfs.rows("Sales  410\nCosts  395")), _is_tabular(pdfs.rows("it was  wide\nand so  on"))
    (True, False)
    """
    parted = [row for row in rows if len(row) > 1]
    if len(parted) < 2:
        return False
    if sum(any(is_figure(piece.text) for piece in row[1:]) for row in parted) >= len(parted) / 2:
        return True
    is_dense = len(parted) > 3 and len(parted) > _DENSE * len(rows)
    wide = sum(max(_gaps(row)) > _WIDEST_STRETCH for row in parted)
    return is_dense or wide > 1 or (wide == 1 and len(parted) > len(rows) / 2)


def _is_heading_over(row: Row, table: Sequence[Row]) -> bool:
    r"""Tell whether a line just above a table is a heading over its columns, such as "Year ended 30 June".

    >>> heading, *table = pdfs.rows("          Year ended\nSales     410    395\nCosts     300    290")
    >>> _is_heading_over(heading, table)
    True
    """
    fullest, size = max(table, key=len), row[0].size
    right = max(line[-1].right for line in table)
    left = min(line[1].left for line in table if len(line) == len(fullest))
    reach = _WIDEST_INDENT * size
    is_over_columns = row[0].left > max(fullest[0].right, left - reach) and row[-1].right < right + reach
    return is_over_columns and _step(row, table[0]) < _HEADING_STEP and size < _LARGEST_HEADING * fullest[0].size


def _table(lines: Sequence[Row], rules: Sequence[Rule]) -> Table:
    r"""Make a table of some lines. Level rules may part its rows, and show how far its headings reach.

    >>> ruled = [Rule(height, 0, 100) for height in (697, 673, 661)]
    >>> pdfs.texts(_table(pdfs.rows("Site     Head\nOtley    Ann\nNorth    Lee\nSelby    Bo\nRipon    Cy"), ruled).rows)
    [['Site', 'Head'], ['Otley', 'Ann'], ['North', 'Lee'], ['Selby', 'Bo'], ['Ripon', 'Cy']]
    """
    left, right = min(line[0].left for line in lines), max(line[-1].right for line in lines)
    rules = [rule for rule in rules if lines[-1][0].base < rule.at < lines[0][0].base]
    long = [rule for rule in rules if min(rule.end, right) - max(rule.start, left) > _LONG_RULE * (right - left)]
    short = [rule for rule in rules if rule not in long]
    top = [[_underlined(piece, line, short) for piece in line] for line in lines[:_HEADER_LINES]]
    placed, width = in_columns([*top, *lines[_HEADER_LINES:]])
    for at in range(1, len(lines)):
        piece, *others = lines[at]
        if not others and not piece.text.startswith("(") and _is_subheading(lines[at - 1 : at + 2]):
            spanned = [cell for cell in lines[at + 1] if cell.left < piece.right and piece.left < cell.right]
            if len(spanned) > 1:
                placed[at] = {0: [piece]}
    heights = [rule.at for rule in long]
    bands: list[list[Cells]] = [[placed[0]]]
    for (above, below), cells in zip(pairwise(lines), placed[1:]):
        if bisect_left(heights, below[0].base) != bisect_left(heights, above[0].base):
            bands.append([])
        bands[-1].append(cells)
    return from_bands(bands, width, rules)


def _underlined(piece: Piece, line: Row, rules: Sequence[Rule]) -> Piece:
    """Widen a heading to the rule that is under it alone.

    >>> line = pdfs.typed("          2023")
    >>> _underlined(line[0], line, [Rule(697, 20, 100)]).left
    21
    """
    for rule in rules:
        if 0 < piece.base - rule.at < piece.size and not is_figure(piece.text):
            if [other for other in line if rule.start < other.right and other.left < rule.end] == [piece]:
                return replace(piece, left=min(piece.left, rule.start + 1), right=max(piece.right, rule.end - 1))
    return piece
