"""A workbook or a delimited file as sheets of rows, in which the separator and the way of saving have left no trace."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from docchat.documents.document import Document
from docchat.documents.endings import is_delimited
from docchat.documents.notation import CELL_BREAK
from docchat.places import Place


class SheetRow(NamedTuple):
    """A row that has text: its cells as written, and as they are compared.

    >>> sheets_of(library.open("sales.csv"))[0].rows[1].cells
    ['North', '10.50']
    """

    place: Place
    cells: list[str]
    keys: list[str]


@dataclass
class RowSheet:
    """One sheet. `header` is the index of the row that names its columns, if the sheet is a single table.

    >>> sheets_of(library.open("sales.csv"))[0].names
    ['region', 'cost']
    """

    title: str
    rows: list[SheetRow]
    header: int | None

    @property
    def names(self) -> list[str]:
        """The columns' names, or none."""
        if self.header is None:
            return []
        return self.rows[self.header].cells


def has_rows(document: Document) -> bool:
    """Tell whether a document is a workbook or a delimited file.

    >>> has_rows(library.open("sales.csv")), has_rows(library.open("notes.md"))
    (True, False)
    """
    return document.kind == "sheets" or (document.kind == "text" and is_delimited(document.path))


def sheets_of(document: Document) -> list[RowSheet]:
    """Read each sheet's rows.

    >>> _ = Path("a.xlsx").write_bytes(samples.xlsx(Pay=[["Staff"], [], ["name", "pay"], ["Bo", 7]]))
    >>> [(sheet.title, len(sheet.rows), sheet.names) for sheet in sheets_of(library.open("a.xlsx"))]
    [('Pay', 3, ['name', 'pay'])]
    """
    if document.kind != "sheets":
        rows = list(_delimited_rows(document))
        return [RowSheet("", rows, _first_full_row(rows))]
    sheets = []
    for page, title in enumerate(document.titles, 1):
        lines = document.lines(page)
        rows = [_row(Place(document.path, page, line), text.split(CELL_BREAK)) for line, text in lines if text]
        is_one_table = sum(table.page == page for table in document.structure.tables) <= 1
        sheets.append(RowSheet(title, rows, _first_full_row(rows) if is_one_table else None))
    return sheets


def _delimited_rows(document: Document) -> Iterator[SheetRow]:
    r"""Yield the rows that have text, each with the line on which it starts.

    >>> _ = Path("a.csv").write_text('sep=;\n"two\nlines";1\n;\nc;3')
    >>> [(row.place.line, row.cells) for row in _delimited_rows(library.open("a.csv"))]
    [(2, ['two lines', '1']), (5, ['c', '3'])]
    """
    # This brings DuckDB with it, which a comparison of prose need not wait for.
    from docchat.tables.load.delimited import HEAD_LINES, Records, start_and_delimiter

    lines = [f"{text}\n" for _, text in document.lines()]
    start, delimiter = start_and_delimiter(lines[:HEAD_LINES])
    records = Records(lines[start:], delimiter)
    line = start + 1
    for cells in records:
        row = _row(Place(document.path, line=line), cells)
        if row.cells:
            yield row
        line = start + records.lines_read + 1


def _row(place: Place, cells: Sequence[str]) -> SheetRow:
    """Make a row, without spare spaces and without the empty cells at its end."""
    tidy = [" ".join(cell.split()) for cell in cells]
    while tidy and not tidy[-1]:
        tidy.pop()
    return SheetRow(place, tidy, tidy.copy())


def _first_full_row(rows: Sequence[SheetRow]) -> int | None:
    """Find the first row of several cells, which is the header if there is one; a title above it has only one."""
    return next((at for at, row in enumerate(rows) if sum(map(bool, row.cells)) > 1), None)
