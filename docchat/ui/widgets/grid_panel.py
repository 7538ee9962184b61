"""A grid with a caption above it and, below, where the cursor is and all of its cell."""

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.widgets import Static

from docchat.places import Citation
from docchat.tables.plain_table import spell
from docchat.ui.render.grid import GridRows
from docchat.ui.themes import palette_of
from docchat.ui.widgets.grid import CellGrid
from docchat.ui.widgets.status import KeyHint
from docchat.utils.text import one_line

LONGEST_DETAIL = 1_500
LONGEST_NAME = 80
GRID_HINTS = (KeyHint("s", "sort", "view('sort')"), KeyHint("c", "copy", "view('copy')"))
"""A grid's keys, for a holder whose action `view` passes them on."""


class GridPanel(Vertical):
    """What the viewer and the table's screen both hold."""

    def __init__(self) -> None:
        """Start empty."""
        super().__init__()
        self.grid = CellGrid()
        self._caption, self._detail = Static(classes="caption"), Static(classes="detail")

    def compose(self) -> ComposeResult:
        """Stack the three."""
        yield from (self._caption, self.grid, self._detail)

    def show(self, rows: GridRows | None, caption: str = "", index: int = 0, column: int = 0) -> None:
        """Show rows, with the cursor on one."""
        self._caption.update(Text(one_line(caption, LONGEST_DETAIL)))
        self._caption.display = bool(caption)
        self.grid.show(rows, index, column)

    def on_cell_grid_moved(self) -> None:
        """Say where the cursor is, what its cell holds, and what that rests on."""
        grid, rows, index, palette = self.grid, self.grid.rows, self.grid.index, palette_of(self.app)
        if rows is None or index is None:
            self._detail.update(Text("" if rows is None else "No rows.", palette.muted))
            return
        total = f"{len(rows):,}" if rows.is_whole else "…"
        where = f"row {grid.row + 1:,} of {total} · column {grid.column + 1} of {len(rows.columns)}"
        detail = Text.assemble(
            ("sorting…" if grid.is_sorting else where, palette.muted),
            "\n",
            (one_line(rows.columns[grid.column], LONGEST_NAME), "bold"),
            "  ",
            spell(rows.cells(index)[grid.column][:LONGEST_DETAIL]),
        )
        source = rows.source(index, grid.column)
        if isinstance(source, Citation) and source.place.quote:
            detail.append(f"\n{one_line(str(source.place))}", palette.primary)
            if source.place.quote != rows.cells(index)[grid.column]:
                detail.append(f" “{one_line(source.place.quote, LONGEST_DETAIL)}”", palette.muted)
        self._detail.update(detail)
