"""A grid with a fixed header, which scrolls by whole columns, sorts and copies. Only rows in sight are drawn."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import chain

from rich.text import Text
from textual import events
from textual.binding import Binding
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from docchat.commands.copy import tabbed
from docchat.errors import Cancelled
from docchat.ui.messages import CopyAsked, OpenAsked
from docchat.ui.render.grid import GridRows, Slot
from docchat.ui.render.grid_order import SAMPLE_ROWS, sorted_order
from docchat.ui.render.lines import finished, shade
from docchat.ui.themes import Palette, palette_of
from docchat.ui.work import run_latest
from docchat.utils.job import Job
from docchat.utils.text import count
from docchat.utils.threads import in_thread

HEADER_ROWS = 2
ARROW_ROOM = 2
"""Each column has room for the arrow of a sort, and the right edge for the sign of more columns."""
MOST_COPIED_CELLS = 1_000_000
FAR = 1 << 30
_MOVES = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1), "home": (0, -FAR), "end": (0, FAR)}
_MOVES |= {"ctrl+home": (-FAR, 0), "ctrl+end": (FAR, 0), "g": (-FAR, 0), "G": (FAR, 0)}


class CellGrid(ScrollView, can_focus=True):
    """Shows some GridRows. The cursor's row is a position on the screen, which after a sort is not the row's index."""

    ALLOW_SELECT = False
    BINDINGS = [
        *(Binding(key, f"move{step}") for key, step in _MOVES.items()),
        *(Binding(f"shift+{key}", f"extend{step}") for key, step in _MOVES.items() if len(key) > 1),
        Binding("pageup", "leap(-1)"),
        Binding("pagedown", "leap(1)"),
        Binding("ctrl+a", "select_all"),
        Binding("s", "sort"),
        Binding("c,ctrl+c", "copy"),
        Binding("enter", "open"),
    ]

    class Moved(Message):
        """The cursor, the order or the rows have changed."""

    def __init__(self) -> None:
        """Start with no rows."""
        super().__init__()
        self.rows: GridRows | None = None
        self.row = self.column = self._first_column = 0
        self.anchor_cell: tuple[int, int] | None = None
        """The other corner of the selection, if there is one."""
        self.is_sorting = False
        self._sort: tuple[int, bool] | None = None
        self._order: Sequence[int] = ()
        self._widths: list[int] = []
        self._measured = range(0)
        self._palette, self._job = Palette(), Job()
        self._is_centring = False

    def on_mount(self) -> None:
        """Draw afresh when the theme changes."""
        self.app.theme_changed_signal.subscribe(self, lambda theme: self.refresh())

    def on_unmount(self) -> None:
        """Stop any sort."""
        self._job.cancel()

    def show(self, rows: GridRows | None, index: int = 0, column: int = 0) -> None:
        """Show rows in their own order, with the cursor on one."""
        self._job.cancel()
        self.workers.cancel_group(self, "sort")
        self.rows, self._sort, self.anchor_cell, self.is_sorting = rows, None, None, False
        self.row, self.column, self._first_column, self._measured = index, column, 0, range(0)
        self._order, self._widths = (), []
        if rows is not None:
            self._widths = rows.widths(range(min(len(rows), SAMPLE_ROWS)), self._palette)
        self._is_centring = True
        self.count_rows()

    def count_rows(self) -> None:
        """Take in the rows that have been read since."""
        if not self._sort:
            self._order = range(len(self.rows or ()))
        self.virtual_size = Size(0, len(self._order) + HEADER_ROWS)
        self.call_after_refresh(self._follow_cursor)

    def on_resize(self) -> None:
        """Keep the cursor in sight."""
        self._follow_cursor()

    @property
    def index(self) -> int | None:
        """The index of the row under the cursor."""
        return self._order[self.row] if self.row < len(self._order) and self._widths else None

    @property
    def _height(self) -> int:
        """How many rows are in sight."""
        return max(1, self.size.height - HEADER_ROWS)

    @property
    def _margin(self) -> int:
        """The width of the rows' numbers, with the bar that marks one."""
        last = self.rows.label(len(self.rows) - 1) if self.rows else 0
        return len(f"{last}▌ ")

    def _slots(self) -> list[Slot]:
        """Place the columns that are in sight."""
        if self.rows is None:
            return []
        widths = list(self._widths)
        if self._sort:
            widths[self._sort[0]] += ARROW_ROOM
        room = self.scrollable_content_region.width - self._margin - ARROW_ROOM
        return self.rows.slots(widths, self._first_column, room)

    def _follow_cursor(self) -> None:
        """Scroll as little as brings the cursor into sight. One that was just placed goes a third of the way down."""
        if not self.size.height:
            return
        top = min(self.row, max(round(self.scroll_y), self.row - self._height + 1))
        if self._is_centring:
            top, self._is_centring = self.row - self._height // 3, False
        self.scroll_to(y=top, animate=False, immediate=True, force=True)
        self._first_column = min(self._first_column, self.column)
        while (slots := self._slots()) and self._first_column < self.column:
            if any(slot.column == self.column and not slot.is_squeezed for slot in slots):
                break
            self._first_column += 1
        self.refresh()
        self.post_message(self.Moved())

    def render_lines(self, crop: Region) -> list[Strip]:
        """Widen any column whose cells in sight need it, so that no number is cut, and then draw."""
        self._palette, top = palette_of(self.app), round(self.scroll_y)
        in_sight = range(top, top + self._height)
        if self.rows is not None and in_sight != self._measured:
            needed = self.rows.widths(self._order[in_sight.start : in_sight.stop], self._palette)
            self._widths, self._measured = list(map(max, self._widths, needed)), in_sight
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        """Draw the header, its rule, or a row."""
        width, position = self.scrollable_content_region.width, round(self.scroll_y) + y - HEADER_ROWS
        line = Text()
        if self.rows is not None and y == 0:
            line = self._header(self.rows, width)
        elif self.rows is not None and y == 1:
            line = Text("─" * width, self._palette.faint)
        elif self.rows is not None and position < len(self._order):
            line = self._row(self.rows, position, width)
        return finished(line, self.rich_style).crop_extend(0, width, self.rich_style)

    def _header(self, rows: GridRows, width: int) -> Text:
        """Draw the columns' names, between signs of any more to the left and right."""
        names, slots, palette = rows.heading(), self._slots(), self._palette
        if self._sort:
            column, is_descending = self._sort
            names[column] = Text.assemble(("▼ " if is_descending else "▲ ", palette.accent), names[column])
        line = Text.assemble(("‹" if self._first_column else " ", palette.accent), " " * (self._margin - 1))
        line.append_text(rows.line(names, slots))
        if slots and slots[-1].column < len(names) - 1:
            line.append(" " * (width - 1 - line.cell_len)).append("›", palette.accent)
        return line

    def _row(self, rows: GridRows, position: int, width: int) -> Text:
        """Draw a row after its number, with the selected cells shaded."""
        index, palette = self._order[position], self._palette
        cells, (positions, columns) = rows.drawn(index, palette), self._selection()
        is_marked = rows.is_marked(index)
        selected = columns if position in positions and (self.has_focus or not is_marked) else ()
        line = Text.assemble(
            (f"{rows.label(index):>{self._margin - len('▌ ')}}", palette.muted),
            ("▌ " if is_marked else "  ", palette.warning),
        )
        line.append_text(rows.line(cells, self._slots(), selected, palette.cursor))
        if is_marked:
            line.stylize_before(palette.found, self._margin)
        elif position % 2:
            shade([line], width, palette.shaded)
        return line

    def _selection(self) -> tuple[range, range]:
        """Give the selected positions and columns; with no selection, the cursor's."""
        row, column = self.anchor_cell or (self.row, self.column)
        top, left = min(row, self.row), min(column, self.column)
        return range(top, max(row, self.row) + 1), range(left, max(column, self.column) + 1)

    def action_move(self, down: int, across: int) -> None:
        """Move the cursor, and drop the selection."""
        self.action_extend(down, across)
        self.anchor_cell = None

    def action_extend(self, down: int, across: int) -> None:
        """Move the cursor, selecting from where it was."""
        self.anchor_cell = self.anchor_cell or (self.row, self.column)
        self.row = max(0, min(self.row + down, len(self._order) - 1))
        self.column = max(0, min(self.column + across, len(self._widths) - 1))
        self._follow_cursor()

    def action_leap(self, screens: int) -> None:
        """Move by screens."""
        self.scroll_to(y=self.scroll_y + screens * self._height, animate=False, immediate=True)
        self.action_move(screens * self._height, 0)

    def action_select_all(self) -> None:
        """Select every cell."""
        self.action_move(-FAR, -FAR)
        self.anchor_cell = max(0, len(self._order) - 1), max(0, len(self._widths) - 1)

    def _pan(self, step: int) -> None:
        """Scroll sideways by columns, taking the cursor along."""
        slots = self._slots()
        if slots and (step < 0 or slots[-1].column < len(self._widths) - 1):
            self._first_column = self.column = max(0, min(self._first_column + step, len(self._widths) - 1))
            self.refresh()
            self.post_message(self.Moved())

    def _on_mouse_scroll_left(self, event: events.MouseScrollLeft) -> None:
        """Scroll sideways."""
        self._pan(-1)

    def _on_mouse_scroll_right(self, event: events.MouseScrollRight) -> None:
        """Scroll sideways."""
        self._pan(1)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        """Scroll sideways if Shift is held."""
        if event.shift:
            self._pan(-1)

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        """Scroll sideways if Shift is held."""
        if event.shift:
            self._pan(1)

    def on_click(self, event: events.Click) -> None:
        """Sort by a header, page sideways by its ends, or go to a cell; a second click on a cell opens its source."""
        offset, slots = event.get_content_offset(self), self._slots()
        if offset is None or not slots:
            return
        x, is_on_header = offset.x - self._margin, offset.y < HEADER_ROWS
        column = max((slot.column for slot in slots if slot.x <= x), default=slots[0].column)
        position = round(self.scroll_y) + offset.y - HEADER_ROWS
        if is_on_header and x < 0:
            self._pan(-len(slots))
        elif is_on_header and x >= slots[-1].x + slots[-1].width:
            self._pan(len(slots))
        elif is_on_header:
            self.column = column
            self.action_sort()
        elif (position, column) == (self.row, self.column):
            self.action_open()
        else:
            (self.action_extend if event.shift else self.action_move)(position - self.row, column - self.column)

    def action_open(self) -> None:
        """Open the source of the cell under the cursor."""
        if self.rows and self.index is not None and (source := self.rows.source(self.index, self.column)):
            self.post_message(OpenAsked(source))

    def action_sort(self) -> None:
        """Sort by the cursor's column: up, then down, then as at first."""
        if not self.rows or not self._widths:
            return
        if not self.rows.is_whole:
            self.notify("The rows are still being read. Sort again in a moment.")
        elif self._sort == (self.column, True):
            self.show(self.rows, column=self.column)
        else:
            run_latest(self, "sort", self._sort_rows, self.rows, self.column, self._sort == (self.column, False))

    async def _sort_rows(self, rows: GridRows, column: int, is_descending: bool) -> None:
        """Sort off the UI loop, and go to the top."""
        self._job.cancel()
        job = self._job = Job()
        self.is_sorting = True
        self.post_message(self.Moved())
        cells = (rows.cells(index)[column] for index in range(len(rows)))
        with suppress(Cancelled):
            self._order = await in_thread(sorted_order, cells, rows.is_number[column], is_descending, job)
            self._sort, self._measured, self.is_sorting = (column, is_descending), range(0), False
            self.action_move(-FAR, 0)

    def action_copy(self) -> None:
        """Copy the selection, or the cell under the cursor."""
        positions, columns = self._selection()
        if len(positions) * len(columns) > MOST_COPIED_CELLS:
            self.notify(f"That is over the limit of {MOST_COPIED_CELLS:,} cells to copy. Select fewer.")
        elif self.rows and self.index is not None:
            run_latest(self, "copy", self._copy, self.rows, self._order[positions.start : positions.stop], columns)
        self.action_move(0, 0)

    async def _copy(self, rows: GridRows, indexes: Sequence[int], columns: range) -> None:
        """Write cells as a spreadsheet pastes them; a selection of every row takes the header too."""
        part = slice(columns.start, columns.stop)
        header: list[Sequence[object]] = [rows.columns[part]] if len(indexes) == len(rows) > 1 else []
        text = await in_thread(tabbed, chain(header, (rows.values(index)[part] for index in indexes)))
        self.post_message(CopyAsked(text, count(len(indexes) * len(columns), "cell")))
