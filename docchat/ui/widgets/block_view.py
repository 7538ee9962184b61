"""The view under the log, trace and viewer: blocks with text to select, and targets that open by click or key."""

import re

from rich.cells import cell_len
from rich.text import Text
from textual import events
from textual.binding import Binding
from textual.geometry import Offset
from textual.selection import Selection

from docchat.ui.messages import OpenAsked, Target
from docchat.ui.render.selection import copied
from docchat.ui.widgets.block_scroller import BlockScroller

_WORD = re.compile(r"\w+(?:[-./:']\w+)*")


class BlockView(BlockScroller, can_focus=True):
    """Adds a selection, and a cursor that steps from target to target."""

    ALLOW_SELECT = True
    BINDINGS = [Binding("enter", "open", show=False)]
    cursor: tuple[int, int] | None = None
    """The block and the row in it."""

    def clear(self) -> None:
        """Remove every block, and the cursor."""
        self.cursor = None
        super().clear()

    def _shaded(self, y: int, index: int, row: int) -> Text | None:
        """Shade the selection, and each row of the target under the cursor."""
        drawn = self.drawn(index)
        span = self.text_selection.get_span(y) if self.text_selection else None
        is_in_block = self.has_focus and self.cursor is not None and self.cursor[0] == index
        is_marked = is_in_block and row in drawn.targets and drawn.targets[row] is self.marked
        if not (span or is_marked):
            return None
        line = drawn.lines[row].copy()
        if is_marked:
            line.pad_right(max(0, self._width - self.MARGIN - line.cell_len))
            line.stylize(self.palette.cursor)
        if span:
            start, end = span
            line.stylize(self.palette.cursor, start, None if end < 0 else end)
        return line

    def get_selection(self, selection: Selection) -> tuple[str, str]:
        """Give the selected text."""
        first = selection.start.y if selection.start else round(self.scroll_y)
        last = selection.end.y if selection.end else round(self.scroll_y) + self.size.height
        return copied(
            (line, span) for y, line in enumerate(self.lines(first, last), first) if (span := selection.get_span(y))
        ), "\n"

    def selection_updated(self, selection: Selection | None) -> None:
        """Show the selection."""
        self.refresh()

    def on_click(self, event: events.Click) -> None:
        """Open the link or line under the pointer; a double click selects a word."""
        if (offset := event.get_content_offset(self)) is None:
            return
        y = round(self.scroll_y) + offset.y
        index, drawn, row = self._line_at(y)
        if event.chain > 1:
            event.prevent_default().stop()
            if row < len(drawn.lines):
                self._select_word(drawn.lines[row].plain, offset.x + round(self.scroll_x), y)
        elif not self.text_selection:
            link = event.style.meta.get("link", -1)
            target = drawn.links[link] if link in range(len(drawn.links)) else drawn.targets.get(row)
            if target is not None:
                self.cursor = (index, row)
                self.open(target)

    def _select_word(self, line: str, x: int, y: int) -> None:
        """Select the word at a column of a line."""
        for word in _WORD.finditer(line):
            if cell_len(line[: word.start()]) <= x < cell_len(line[: word.end()]):
                self.screen.selections = {self: Selection(Offset(word.start(), y), Offset(word.end(), y))}

    def open(self, target: object) -> None:
        """Ask for a target to be opened."""
        if isinstance(target, Target):
            self.post_message(OpenAsked(target))

    @property
    def marked(self) -> object:
        """The target under the cursor."""
        return self.drawn(self.cursor[0]).targets.get(self.cursor[1]) if self.cursor else None

    def action_step(self, step: int) -> None:
        """Move the cursor to the next target, or the one before; it starts from the last."""
        if cursor := self._following(step if self.cursor else -1):
            self.cursor = index, row = cursor
            if not 0 <= self._tops[index] + row - self.scroll_y < self.size.height - 1:
                self.is_following = False
                self.lay_out((index, row - self.size.height // 2))
                self.is_following = self._follows and self.scroll_y >= self.max_scroll_y
        self.refresh()

    def _following(self, step: int) -> tuple[int, int] | None:
        """Find the block and row at which the target after, or before, the cursor's starts."""
        start, row = self.cursor or (len(self.blocks), 0)
        for index in range(min(start, len(self.blocks) - 1), len(self.blocks) if step > 0 else -1, step):
            if index < 0 or not self.blocks[index].has_targets:
                continue
            targets = self.drawn(index).targets
            rows = [at for at in targets if targets[at] is not targets.get(at - 1)]
            if index == start:
                rows = [at for at in rows if (at - row) * step > 0 and targets[at] is not targets.get(row)]
            if rows:
                return index, rows[0 if step > 0 else -1]
        return None

    def action_open(self) -> None:
        """Open the target under the cursor."""
        if not self.cursor:
            self.action_step(-1)
        self.open(self.marked)
