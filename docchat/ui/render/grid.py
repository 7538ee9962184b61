"""What a grid shows: rows of cells under fixed headers, and which columns fit."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from rich.cells import cell_len
from rich.style import Style
from rich.text import Text

from docchat.events import TypedTable
from docchat.places import Citation, Place
from docchat.tables.plain_table import spell
from docchat.ui.render.grid_order import amount
from docchat.ui.render.lines import fit
from docchat.ui.themes import Palette
from docchat.utils.columns import GAP, fitted_widths

WIDEST_TEXT = 200
USUAL_TEXT = 24
"""Long words get this many cells in a table that is too wide for the screen, and more in one that is not."""
LONGEST_NAME = 36
NARROWEST_TEXT = 12
"""A column of words that would get fewer cells than this waits for the next screen."""
MIDNIGHT = "T00:00:00"


class Slot(NamedTuple):
    """A column that is in sight, and where."""

    column: int
    x: int
    width: int
    is_squeezed: bool
    """It would be wider if the grid were scrolled further."""


class GridRows:
    """Rows for a grid, by their index from 0. A subclass gives `columns`, `is_number`, the length and `cells`."""

    columns: Sequence[str] = ()
    is_number: Sequence[bool] = ()
    is_whole = True
    """False while rows are still being read."""
    is_partial = False
    """There were more rows than these, which a saved conversation does not hold."""

    def __len__(self) -> int:
        """Count the rows."""
        raise NotImplementedError

    def cells(self, index: int) -> Sequence[str]:
        """Give a row's cells as text, one for each column."""
        raise NotImplementedError

    def values(self, index: int) -> Sequence[object]:
        """Give a row as it is copied."""
        return self.cells(index)

    def label(self, index: int) -> int:
        """Give the number that stands before a row."""
        return index + 1

    def drawn(self, index: int, palette: Palette) -> list[Text]:
        """Give a row's cells in their colours."""
        return [Text(spell(cell)) for cell in self.cells(index)]

    def is_marked(self, index: int) -> bool:
        """Tell whether a row is the one that was cited or found."""
        return False

    def source(self, index: int, column: int) -> Place | Citation | None:
        """Give what a cell opens."""
        return None

    def widths(self, indexes: Sequence[int], palette: Palette) -> list[int]:
        """Measure the columns on some rows. A column of numbers is as wide as its longest."""
        widths = [min(LONGEST_NAME, cell_len(name)) for name in self.columns]
        for index in indexes:
            for column, cell in enumerate(self.drawn(index, palette)[: len(widths)]):
                is_remark = self.is_number[column] and cell.cell_len > USUAL_TEXT and amount(cell.plain) is None
                widths[column] = max(widths[column], min(cell.cell_len, USUAL_TEXT if is_remark else WIDEST_TEXT), 1)
        return widths

    def slots(self, widths: Sequence[int], first: int, room: int) -> list[Slot]:
        """Place the columns from `first` that fit. Words may be squeezed; numbers come whole or not at all."""
        slots: list[Slot] = []
        x, shares = 0, fitted_widths(widths, room)
        for column in range(first, len(widths)):
            wanted = least = widths[column]
            if not self.is_number[column]:
                wanted, least = max(shares[column], min(wanted, USUAL_TEXT)), min(wanted, NARROWEST_TEXT)
            if slots and least > room - x:
                break
            slots.append(Slot(column, x, max(1, min(wanted, room - x)), wanted > room - x))
            x += slots[-1].width + len(GAP)
        return slots

    def line(
        self, cells: Sequence[Text], slots: Sequence[Slot], selected: Collection[int] = (), style: Style = Style()
    ) -> Text:
        """Lay cells in their slots, and give the selected columns a style."""
        fitted = []
        for slot in slots:
            fitted.append(fit(cells[slot.column], slot.width, self.is_number[slot.column]))
            if slot.column in selected:
                fitted[-1].stylize(style)
        return Text(GAP).join(fitted)

    def heading(self) -> list[Text]:
        """Give the columns' names in bold."""
        return [Text.assemble((spell(name), Style(bold=True))) for name in self.columns]


class ResultRows(GridRows):
    """The result of a query.

    >>> rows = ResultRows(TypedTable(("city", "cost"), ("text", "number"), [["Oslo", 4], ["Rome", 6386.5]]))
    >>> widths = rows.widths(range(2), Palette())
    >>> [rows.line(rows.drawn(1, Palette()), rows.slots(widths, 0, room)).plain for room in (12, 11)]
    ['Rome  6386.5', 'Rome']
    """

    def __init__(self, table: TypedTable) -> None:
        """Take the table's columns and their kinds."""
        self._rows, self._kinds = table.rows, table.kinds
        self.columns, self.is_partial = table.columns, table.is_partial
        self.is_number = [kind == "number" for kind in table.kinds]

    def __len__(self) -> int:
        """Count the rows."""
        return len(self._rows)

    def cells(self, index: int) -> Sequence[str]:
        """Spell a row's values."""
        return [spell(value) for value in self._rows[index]]

    def values(self, index: int) -> Sequence[object]:
        """Give a row's values with their types."""
        return self._rows[index]

    def drawn(self, index: int, palette: Palette) -> list[Text]:
        """Draw a row. A time of midnight, which is how SQL gives the start of a month, is left off its date."""
        cells = zip(self.cells(index), self._kinds)
        return [Text(cell.removesuffix(MIDNIGHT) if kind == "date" else cell) for cell, kind in cells]
