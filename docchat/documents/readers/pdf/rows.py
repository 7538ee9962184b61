"""A table's rows: which of its lines make one row, and which rows are its header."""

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

from docchat.documents.readers.pdf.artwork import Rule
from docchat.documents.readers.pdf.cells import Cells
from docchat.documents.readers.pdf.figures import is_figure, is_year
from docchat.documents.readers.pdf.pieces import Piece

LEADING = 1.45
"""Lines of one cell are no further apart than this, in ems."""
_HEADER_LEADING = 2
_CENTRED = 0.8
"""Lines closer than this overlap: one is centred beside a cell of two."""
_WIDER_STEP = 1.2
_MOST_HEADER_LINES = 7
_LONGEST_HEADING = 45
_MOST_LINES_IN_A_ROW = 5
_DATED = re.compile(r"\b(?:19|20)\d\d\b")
_OPEN_END = re.compile(r"(?:[,&/–-]|\b(?:and|or|of|the|to|for|in|on|from|by|with|at|per))$")


class Table(NamedTuple):
    """Rows of cells, the number of columns, and how many of the first rows name them.

    >>> header, row = pdfs.rows("Site    Staff\\nSelby      17")
    >>> from_bands([[{0: header[:1], 1: header[1:]}, {0: row[:1], 1: row[1:]}]], width=2)[1:]
    (2, 1)
    """

    rows: list[Cells]
    width: int
    header_rows: int


def from_bands(bands: Sequence[Sequence[Cells]], width: int, rules: Sequence[Rule] = (), framed: bool = False) -> Table:
    """Make rows of the lines between each two rules: one row if rules part all rows, else as the text suggests.

    >>> table = from_bands([pdfs.cells('''
    ... Site        Full-time
    ...             staff
    ... Selby and
    ... Otley       17''')], width=2)
    >>> pdfs.texts(table.rows), table.header_rows
    ([['Site', 'Full-time staff'], ['Selby and Otley', '17']], 1)
    """
    lines = [line for band in bands for line in band]
    header_lines = _header_lines(lines)
    is_ruled = len(bands) > 3 or (framed and len(bands) > 2 and max(map(len, bands)) <= _MOST_LINES_IN_A_ROW)
    rows: list[Cells] = []
    header_rows = seen = 0
    for band in bands:
        in_header = max(header_lines - seen, 0)
        is_boxed_header = framed and not seen and len(bands) > 1
        if (is_ruled or is_boxed_header) and (framed or in_header < 2) and _is_one_row(band, framed):
            rows.append(_stacked(band))
            header_rows += in_header > 0
        else:
            header = _header_rows(band[:in_header], rules)
            rows += header + _body_rows(band[in_header:])
            header_rows += len(header)
        seen += len(band)
    if not header_lines and _names_columns(rows[0]):
        header_rows = 1
    return Table(rows, width, header_rows)


def _figures(line: Cells) -> set[int]:
    """Give the columns in which a line has a figure.

    >>> _figures(pdfs.cells("Sales       2023        410")[0])
    {2}
    """
    return {column for column, pieces in line.items() if is_figure(pieces[0].text)}


def _header_lines(lines: Sequence[Cells]) -> int:
    r"""Count the lines above the first with a figure, less labels such as "Revenue:"; or else the bold ones on top.

    >>> _header_lines(pdfs.cells("            2023\nRevenue:\nGoods       410"))
    1
    """
    for count, line in enumerate(lines[: _MOST_HEADER_LINES + 1]):
        figures = _figures(line) - {0}
        if figures and (0 in line or count or len(figures) == 1):
            while count and set(lines[count - 1]) == {0}:
                count -= 1
            return _before_first_record(lines[:count])
    bold = list(takewhile(lambda line: all(pieces[0].bold for pieces in line.values()), lines))
    if len(bold) < min(len(lines), _MOST_HEADER_LINES):
        return len(bold)
    return 0


def _before_first_record(lines: Sequence[Cells]) -> int:
    r"""Count the header's lines, where rows of words come between it and the first figure.

    >>> _before_first_record(pdfs.cells("Item        Cost\n\nPens        Free"))
    1
    """
    for count, (above, line) in enumerate(pairwise(lines), 1):
        are_full = all(0 in each and len(each) > 1 for each in (above, line))
        if are_full and not line[0][0].text[0].islower():
            is_dated = any(_DATED.search(pieces[0].text) for pieces in line.values())
            is_lighter = above[0][0].bold and not line[0][0].bold
            is_alike = above.keys() == line.keys() and not line[0][0].bold and not _goes_on(above, line)
            if is_lighter or (not is_dated and (_step(above, line) > LEADING or (is_alike and len(lines) > 3))):
                return count
    return len(lines)


def _names_columns(row: Cells) -> bool:
    r"""Tell whether a first row in no special type could be a header: a few words in each cell, and no form's labels.

    >>> [_names_columns(row) for row in pdfs.cells("Name        Town\nName:       Maria")]
    [True, False]
    """
    texts = [" ".join(piece.text for piece in pieces) for pieces in row.values()]
    is_brief = all(len(text) <= _LONGEST_HEADING and not text.endswith(":") for text in texts)
    return is_brief and len(row) > 1 and (0 not in row or not _figures(row))


def _is_one_row(band: Sequence[Cells], framed: bool) -> bool:
    r"""Tell whether the lines between two rules are one row: they aren't if several have a label and figures.

    >>> [_is_one_row(pdfs.cells("Net         410\n" + line), framed=True) for line in ("Sales", "Tax         9")]
    [True, False]
    """
    records = [line for line in band if len(line) > 1 and _figures(line) - {min(line)}]
    if any(_figures(one) & _figures(other) for one, other in pairwise(records)):
        return False
    if framed:
        return True
    has_subheading = bool(records) and len(_body_rows(band)) > 1
    return not has_subheading and all(_step(above, below) < LEADING for above, below in pairwise(band))


def _stacked(lines: Sequence[Cells]) -> Cells:
    r"""Make one row of several lines.

    >>> pdfs.texts(_stacked(pdfs.cells("Net         410\nsales")))
    ['Net sales', '410']
    """
    row: Cells = {}
    for line in lines:
        for column, pieces in line.items():
            row[column] = row.get(column, []) + pieces
    return row


def _step(above: Cells, below: Cells) -> float:
    r"""Measure from a row's last baseline to the next line's, in ems.

    >>> _step(*pdfs.cells("Net\nsales"))
    1.2
    """
    piece = next(iter(below.values()))[0]
    return (min([pieces[-1].base for pieces in above.values()]) - piece.base) / piece.size


def _header_rows(lines: Sequence[Cells], rules: Sequence[Rule]) -> list[Cells]:
    r"""Join the lines of each heading that wraps, from the bottom up. One over several columns keeps its own row.

    >>> pdfs.texts(_header_rows(pdfs.cells("Paid in the year\nNet         Gross\npay"), rules=[]))
    [['Paid in the year'], ['Net pay', 'Gross']]
    """
    rows: list[Cells] = []
    for line in reversed(lines):
        apart: Cells = {}
        for column, (piece,) in line.items():
            below = next((row for row in rows if column in row), None)
            if below and _wraps_onto(piece, below, column, rules) and not _is_over_years(line, below):
                below[column] = [piece, *below[column]]
            elif not below and rows and _step(line, rows[0]) < _CENTRED:
                rows[0][column] = [piece]
            else:
                apart[column] = [piece]
        if rows and len(apart) < len(line) and not any(column in row for row in rows for column in apart):
            rows[0].update(apart)  # These headings have one line, level with the first of those that wrap.
        elif apart:
            rows.insert(0, apart)
    return rows


def _wraps_onto(piece: Piece, row: Cells, column: int, rules: Sequence[Rule]) -> bool:
    r"""Tell whether a line of a heading stands squarely on the one in its column, and on no other.

    >>> above, below = pdfs.cells("Net\npay")
    >>> [_wraps_onto(above[0][0], below, 0, rules) for rules in ([], [Rule(697, 0, 60)])]
    [True, False]
    """
    below = row[column][0]
    under = [at for at, pieces in row.items() if pieces[0].left < piece.right and pieces[0].right > piece.left]
    drift = min(abs(piece.left - below.left), abs(piece.middle - below.middle), abs(piece.right - below.right))
    is_ruled_off = any(below.base < rule.at < piece.base and rule.start < piece.middle < rule.end for rule in rules)
    is_near = piece.base - below.base < _HEADER_LEADING * piece.size
    return under == [column] and drift < piece.size and is_near and not is_ruled_off


def _is_over_years(line: Cells, row: Cells) -> bool:
    r"""Tell whether a line is one heading, such as "Year ended", that stands for a whole row of years.

    >>> _is_over_years(*pdfs.cells("            Year\n2023        2022        2021"))
    True
    """
    years = [column for column, pieces in row.items() if is_year(pieces[0].text)]
    return len(line) == 1 and len(years) > 2 and min(line) in years[1:-1]


def _body_rows(lines: Sequence[Cells]) -> list[Cells]:
    r"""Join each line to the row above it, if it goes on with that row's cells.

    >>> pdfs.texts(_body_rows(pdfs.cells("Cost of\nsales       410\nTaxes:\nFederal     9")))
    [['Cost of sales', '410'], ['Taxes:'], ['Federal', '9']]
    """
    steps = [_step(above, below) for above, below in pairwise(lines)]
    # In a table of words whose rows have space between them, any closer line is more of the same row.
    spaced = [step for step in steps if step > _WIDER_STEP * max(min(steps), 1)]
    is_spaced = len(spaced) > max(1, len(steps) / 8) and not any(_figures(line) - {0} for line in lines)
    rows = list(lines[:1])
    for step, line in zip(steps, lines[1:]):
        if (is_spaced and step < min(*spaced, LEADING) and not _is_whole(line, rows[-1])) or _goes_on(rows[-1], line):
            rows[-1] = _stacked([rows[-1], line])
        else:
            rows.append(line)
    return rows


def _is_whole(line: Cells, row: Cells) -> bool:
    r"""Tell whether a line fills the same cells as the row above, where no cell is long enough to have wrapped.

    >>> _is_whole(*pdfs.cells("Selby       Open\nOtley       Shut"))
    True
    """
    return line.keys() >= row.keys() and all(len(pieces[-1].text) < _LONGEST_HEADING for pieces in row.values())


def _goes_on(row: Cells, line: Cells) -> bool:
    r"""Tell by its words whether a line is more of the row above it.

    >>> [_goes_on(*pdfs.cells("Fee         Due on\n" + line)) for line in ("            Monday", "Tax         5")]
    [True, False]
    """
    step = _step(row, line)
    shared = row.keys() & line.keys()
    if step > LEADING or any(is_figure(line[at][0].text) and is_figure(row[at][-1].text) for at in shared):
        return False
    if step < _CENTRED:
        return True
    if 0 not in line:
        return not _figures(line) or not shared
    if 0 not in row:
        return False
    if set(row) == {0}:
        return _label_wraps(row[0], line)
    if _figures(line) - {0}:
        return False
    label = line[0][0].text
    is_aside = len(line) == 1 and label.startswith("(") and not label.endswith(":")
    others = [_is_unfinished(row[at], line[at][0]) for at in shared - {0}]
    return is_aside or _is_unfinished(row[0], line[0][0]) or (bool(others) and all(others))


def _is_unfinished(cell: Sequence[Piece], following: Piece) -> bool:
    r"""Tell whether a cell stops in mid-phrase, or began with a capital that the next line lacks.

    >>> first, second = pdfs.typed("Plant and\nEquipment")
    >>> _is_unfinished([first], second), _is_unfinished([second], first)
    (True, False)
    """
    turns_lower = following.text[0].islower() and not cell[0].text[0].islower()
    return turns_lower or (len(cell[-1].text) > 1 and bool(_OPEN_END.search(cell[-1].text)))


def _label_wraps(label: Sequence[Piece], line: Cells) -> bool:
    r"""Tell a label that goes on in the next line from a subheading such as "Current assets".

    >>> label, line = pdfs.cells("Intelligent\n Cloud      410")
    >>> _label_wraps(label[0], line)
    True
    """
    last, rest = label[-1], line[0][0]
    if last.text.endswith(":"):
        return False
    if _is_unfinished(label, rest) or last.text.count("(") > last.text.count(")"):
        return True
    if len(line) == 1 or last.bold != rest.bold or rest.left < last.left + 1:
        return False
    word_width = (rest.right - rest.left) * (len(rest.text.split()[0]) + 1) / len(rest.text)
    return last.right + word_width + 2 * last.size > line[sorted(line)[1]][0].left
