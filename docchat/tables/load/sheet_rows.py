"""From the rows of one sheet, of a workbook or a small CSV file, to a grid for each table on it."""

from collections.abc import Iterator, Mapping
from itertools import chain, islice
from pathlib import Path

from docchat.documents.readers.office.looks import Looks
from docchat.documents.regions import MOST_ROWS_TO_PART, Region, find_regions
from docchat.tables.connection import Connection
from docchat.tables.grid import Grid, load_rows
from docchat.tables.infer.header import quote_rows
from docchat.utils.text import count, one_line

FAR_ROWS = 1000
"""A lone cell that has more empty rows than this above it is a slip of the keyboard."""
LONGEST_CAPTION = 60
NumberedRows = Iterator[tuple[int, list[str]]]


def sheet_grids(database: Connection, rows: NumberedRows, scratch: Path, looks: Looks | None = None) -> Iterator[Grid]:
    """Load each table of a sheet in turn. The rows come with their numbers, and empty ones may be left out.

    >>> rows = [["Income", "Amount"], ["Fees", "5"], [], ["Spending", "Amount"], ["Rent", "3"]]
    >>> [(grid.number, grid.fetch("true")) for grid in sheet_grids(table_samples.database(), enumerate(rows), Path())]
    [(1, {0: ['Fees', '5']}), (2, {0: ['Rent', '3']})]
    """
    strays: list[list[str]] = []
    rows = _without_strays(rows, strays)
    opening = dict(islice(rows, MOST_ROWS_TO_PART + 1))
    is_long = len(opening) > MOST_ROWS_TO_PART
    regions = [] if is_long else find_regions(opening)
    for number, region in enumerate(regions or [None], 1):
        remarks = _LookCensus(looks or {}, region)
        chosen = ((row, opening[row]) for row in region.rows) if region else chain(opening.items(), rows)
        grid = load_rows(database, remarks.cells_of(chosen), scratch)
        database.execute("update raw set is_short = false")  # A sheet's rows have no end to fall short of.
        grid.number, grid.shown_units = number, remarks.units
        if remarks.struck:
            struck = count(len(remarks.struck), "row")
            grid.notices.append(f"kept {struck} with cells that are struck through: {quote_rows(remarks.struck)}")
        if strays and number == 1:
            grid.notices.append(f"left out {count(len(strays), 'stray cell')} far below: {quote_rows(strays)}")
        if region and len(regions) > 1:
            grid.caption = one_line(region.caption, LONGEST_CAPTION)
        yield grid


def _without_strays(rows: NumberedRows, strays: list[list[str]]) -> NumberedRows:
    """Yield the rows that have text, but put the lone cells far below a table in `strays`.

    >>> list(_without_strays(iter([(0, ["a", "b"]), (90_000, ["", "x"])]), strays := [])), strays
    ([(0, ['a', 'b'])], [['', 'x']])
    """
    last = None
    for number, row in rows:
        if not any(row):
            continue
        if last is not None and number - last > FAR_ROWS and sum(map(bool, row)) == 1:
            strays.append(row)
        else:
            last = number
            yield number, row


class _LookCensus:
    """Cuts rows to a table's columns, and meanwhile notes the units that its columns show and its struck rows.

    >>> from docchat.documents.readers.office.looks import Look
    >>> census = _LookCensus({1: {1: Look("€", is_struck=True)}}, None)
    >>> list(census.cells_of(iter([(1, ["Piano", "9000"])]))), census.units, census.struck
    ([['Piano', '9000']], {'c1': {'€'}}, [['Piano', '9000']])
    """

    def __init__(self, looks: Looks, region: Region | None) -> None:
        """Start with nothing noted. Without a region, all the columns are kept."""
        self._looks = looks
        self._places: Mapping[int, int] | None = None
        if region:
            self._places = {column: place for place, column in enumerate(region.columns)}
        self.units: dict[str, set[str]] = {}
        self.struck: list[list[str]] = []

    def cells_of(self, rows: NumberedRows) -> Iterator[list[str]]:
        """Yield each row's cells, and an empty row for each gap, by which a header is told from what is above it."""
        last = None
        for number, row in rows:
            if last is not None and number > last + 1:
                yield []
            last = number
            cells = row
            if self._places is not None:
                cells = [row[column] if column < len(row) else "" for column in self._places]
            self._note(number, row, cells)
            yield cells

    def _note(self, number: int, row: list[str], cells: list[str]) -> None:
        """Note the looks of one row."""
        is_struck = False
        for column, look in self._looks.get(number, {}).items():
            place = column if self._places is None else self._places.get(column)
            if place is None or column >= len(row) or not row[column]:
                continue
            is_struck = is_struck or look.is_struck
            # A header or remark often has its column's format, or that of a column once there.
            if look.unit and row[column].lstrip("-")[:1].isdigit():
                self.units.setdefault(f"c{place}", set()).add(look.unit)
        if is_struck:
            self.struck.append(cells)
