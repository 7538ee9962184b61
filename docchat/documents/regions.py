"""Where the tables are on a sheet that holds several, one below or beside another."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

MOST_ROWS_TO_PART = 20_000
"""A longer sheet is an export, not a page laid out by hand, and is taken for one table."""
MOST_TABLES = 50
"""A sheet that seems to have more is a report with a header for each record, and is taken for one table too."""
HEAD_ROWS = 100
FARTHEST_FIRST_ROW = 3
"""How far below its header a table's first figure may be."""
# A number, sum of money or date, or what stands in for one. Columns are also named "#" and "Jan 25", which are not.
_FIGURE = re.compile(
    r"(?:[A-Z]{3} ?|[A-Z]{1,2}\$)?\W*+\d[\d\W]*+(?:T[\d:.]+)?\w{0,3}\W*|(?i:[-–—?]+|n/?a|tb[acd]|[#=]\w.*|true|false)"
)
_YEAR = re.compile(r"(?:19|20)\d\d")
_DATE = re.compile(r"\d+[-/.]\d+[-/.]\d+")
_PAGE_NUMBER = re.compile(r"\bpage \d", re.IGNORECASE)
Rows = Mapping[int, Sequence[str]]
"""The rows that have any text, by their numbers, in order."""


class Region(NamedTuple):
    """The rows and columns of one table, with its title and notes. `header` is the row that names its columns.

    >>> find_regions({0: ["Prices"], 2: ["item", "cost"], 3: ["tea", "4"]})
    [Region(rows=[0, 2, 3], columns=[0, 1], header=2, caption='Prices')]
    """

    rows: list[int]
    columns: list[int]
    header: int | None
    caption: str = ""


def find_regions(rows: Rows) -> list[Region]:
    """Part a sheet at its empty rows and columns, wherever another header stands over values of its own.

    >>> income, spending = [["Income", "Amount"], ["Fees", "5"]], [["Spending", "Amount"], ["Rent", "3"]]
    >>> [region.rows for region in find_regions(dict(zip([0, 1, 3, 4], income + spending)))]
    [[0, 1], [3, 4]]
    >>> beside = [left + [""] + right for left, right in zip(income, spending)]
    >>> [region.columns for region in find_regions(dict(enumerate(beside)))]
    [[0, 1], [3, 4]]
    """
    if not rows:
        return []
    sheet = _Block(rows, list(rows), range(max(map(len, rows.values()))))
    blocks = [part for strip in sheet.beside() for band in strip.below() for part in band.beside()]
    regions = [Region(block.rows, block.columns, block.header, block.caption) for block in blocks]
    return sorted(regions, key=lambda region: (region.header or 0, region.columns))


class _Block:
    """Some rows and columns of a sheet, without those that are empty.

    >>> _Block({0: ["", "item", "cost"], 1: ["", "tea", "4"]}, [0, 1], range(3)).columns
    [1, 2]
    """

    def __init__(self, sheet: Rows, rows: Sequence[int], columns: Sequence[int]) -> None:
        """Keep the filled cells, and find the header."""
        self._sheet = sheet
        wanted = set(columns)
        cells = {
            row: {column: text.strip() for column, text in enumerate(sheet[row]) if text.strip() and column in wanted}
            for row in rows
        }
        self._cells = {row: filled for row, filled in cells.items() if filled}
        self.rows = list(self._cells)
        self.columns = sorted({column for filled in self._cells.values() for column in filled})
        self._wide = [row for row in self.rows if len(self._cells[row]) > 1]
        self.header = next((row for at, row in enumerate(self._wide[:HEAD_ROWS]) if self._is_header(at)), None)

    @property
    def caption(self) -> str:
        """The line of one cell that stands nearest above the header."""
        titles = [row for row in self.rows if row < (self.header or 0) and len(self._cells[row]) == 1]
        return "".join(self._cells[titles[-1]].values()) if titles else ""

    def beside(self) -> list["_Block"]:
        """Part the block at each empty column that has a whole table on either side."""
        for before, after in zip(self.columns, self.columns[1:]):
            if after == before + 1:
                continue
            left = _Block(self._sheet, self.rows, range(after))
            right = _Block(self._sheet, self.rows, range(after, self.columns[-1] + 1))
            if left.header is None or right.header is None:
                continue
            # A gap between the years of one table has figures on its right, and rows that run across it.
            labels = [right._cells[row].get(after, "") for row in right._wide[1:]]
            has_labels = sum(bool(label) and not _is_amount(label) for label in labels) * 2 > len(labels)
            shares_name = bool(set(left._cells[left.header].values()) & set(right._cells[right.header].values()))
            runs_across = set(right._wide) <= set(left.rows) and right._wide[-1] == left._wide[-1]
            if has_labels and (shares_name or not runs_across):
                return [left, *right.beside()]
        return [self]

    def below(self) -> list["_Block"]:
        """Part the block at each empty row that a new header follows, perhaps after a title."""
        starts = [self.rows[0]] if self.rows else []
        header, caption = self.header, self.caption
        for at, (before, row) in enumerate(zip(self._wide, self._wide[1:]), 1):
            if header is None or before <= header or row == before + 1 or not self._is_header(at):
                continue
            gaps = [number for number in range(before + 1, row) if number not in self._cells]
            if not gaps:
                continue
            titles = [number for number in range(gaps[0], row) if number in self._cells]
            title = "".join(self._cells[titles[-1]].values()) if titles else ""
            # An export repeats its header on every page, under the same title or none.
            is_repeat = self._cells[row] == self._cells[header]
            if is_repeat and (title in ("", caption) or _PAGE_NUMBER.search(title)):
                continue
            if len(starts) > 1 or not self._is_details(header, before, row):
                starts.append((titles or [row])[-1])
            header, caption = row, title
        if not 1 < len(starts) <= MOST_TABLES:
            return [self]
        ends = [*starts[1:], self.rows[-1] + 1]
        parts = ([row for row in self.rows if start <= row < end] for start, end in zip(starts, ends))
        return [_Block(self._sheet, rows, self.columns) for rows in parts]

    def _is_header(self, at: int) -> bool:
        """Tell whether the nth row of several cells is all names, with a figure just below one of them."""
        names = self._cells[self._wide[at]]
        if any(_FIGURE.fullmatch(name) and not _YEAR.fullmatch(name) for name in names.values()):
            return False
        for row in self._wide[at + 1 : at + 3]:  # The first of these may be the header's second line.
            under = [(names[column], text) for column, text in self._cells[row].items() if column in names]
            is_of_years = any(_YEAR.fullmatch(name) and _YEAR.fullmatch(text) for name, text in under)
            if any(_FIGURE.fullmatch(text) for _, text in under):
                return not is_of_years and row - self._wide[at] <= FARTHEST_FIRST_ROW
        return False

    def _is_details(self, first: int, last: int, next_header: int) -> bool:
        """Tell whether some rows are an export's "name, value" lines rather than a table."""
        rows = [self._cells[row] for row in self._wide if first <= row <= last]
        if any(len(cells) > 2 for cells in rows):
            return False
        if set(rows[0].values()) & set(self._cells[next_header].values()):
            return False
        values = [cells[max(cells)] for cells in rows[1:]]
        return len(values) < 2 or not all(map(_is_amount, values))


def _is_amount(text: str) -> bool:
    """Tell whether a cell is a figure other than a date.

    >>> [_is_amount(text) for text in ("$1,200.50", "2025-03-04", "Rent")]
    [True, False, False]
    """
    return bool(_FIGURE.fullmatch(text)) and not _DATE.match(text)
