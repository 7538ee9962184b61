"""Scrolling through blocks of lines. Only blocks in sight are drawn, each once."""

from bisect import bisect_right
from collections import OrderedDict
from collections.abc import Callable, Iterator
from itertools import accumulate

from rich.style import Style
from rich.text import Text
from textual.geometry import Region, Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from docchat.ui.render.blocks import Block, Drawn
from docchat.ui.render.lines import finished
from docchat.ui.themes import Palette, palette_of

BLOCKS_KEPT = 300
NARROWEST = 8
"""Blocks are drawn at least this wide, and cropped."""


class BlockScroller(ScrollView):
    """Scrolls through blocks, whose heights are guesses until they have been drawn.

    It sticks to the bottom while `is_following`, which scrolling away ends and scrolling back restores.
    """

    MARGIN = 1

    def __init__(self, *, id: str | None = None, follows: bool = False) -> None:
        """Start empty."""
        super().__init__(id=id)
        self.blocks: list[Block] = []
        self.is_following = self._follows = follows
        self.palette = Palette()
        self._tops = [0]
        self._drawn: OrderedDict[Block, Drawn] = OrderedDict()
        self._width = self._widest = 0
        self._is_due = self._is_laying_out = False
        self._sought: tuple[int, Callable[[], int]] | None = None

    def on_mount(self) -> None:
        """Take the theme's colours, now and when it changes."""
        self.palette = palette_of(self.app)
        self.app.theme_changed_signal.subscribe(self, lambda theme: self.redraw())

    def on_resize(self) -> None:
        """Wrap afresh."""
        self.lay_out()

    def add(self, *blocks: Block) -> None:
        """Append blocks."""
        for block in blocks:
            self.blocks.append(block)
            self._tops.append(self._tops[-1] + block.height)
        self.changed()

    def clear(self) -> None:
        """Remove every block."""
        self.blocks, self._tops, self._widest = [], [0], 0
        self.is_following, self._sought = self._follows, None
        self._drawn.clear()
        self.changed()

    def changed(self, *blocks: Block) -> None:
        """Have blocks drawn again, once for all the changes that come together."""
        for block in blocks:
            self._drawn.pop(block, None)
        if not self._is_due:
            self._is_due = True
            self.call_later(self.lay_out)

    def redraw(self) -> None:
        """Have everything drawn again, in the present theme."""
        self.palette = palette_of(self.app)
        self.changed(*self._drawn)

    def bring_into_sight(self, index: int, row: Callable[[], int]) -> None:
        """Put a row of a block a third of the way down. The row is asked for once the block has been drawn."""
        self._sought = index, row
        self.changed()

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        """Draw what has come into sight."""
        super().watch_scroll_y(old_value, new_value)
        if not self._is_laying_out:
            self.is_following = self._follows and new_value >= self.max_scroll_y
            self._sought = None
            self.lay_out()

    def lay_out(self, top: tuple[int, int] | None = None) -> None:
        """Draw the blocks in sight. What was on screen stays put, unless `top` gives a block and line."""
        self._is_due = False
        width, height = self.scrollable_content_region.size
        if width <= 0 or self._is_laying_out:
            return
        if width != self._width:
            self._width = width
            self._drawn.clear()
        if top:
            self._sought = None
        index, offset = top or self._anchor(height)
        self._draw_rows(range(index - 1, -1, -1), -offset)
        self._draw_rows(range(index, len(self.blocks)), offset + height)
        self._place(min(self._tops[index] + offset, self._tops[-1] - height))
        self.refresh()

    def _anchor(self, height: int) -> tuple[int, int]:
        """Choose a block, and how far below its start the top of the screen is to be."""
        if self._sought:
            index, row = self._sought
            self.drawn(index)
            return index, row() - height // 3
        if self.is_following:
            return len(self.blocks), -height
        # A block that is already drawn has its true height, so holding it still keeps the text from jumping.
        y = round(self.scroll_y)
        seen = range(self._block_at(y), min(len(self.blocks), self._block_at(y + height) + 1))
        index = next((index for index in seen if self.blocks[index] in self._drawn), seen.start)
        return index, y - self._tops[index]

    def _draw_rows(self, indexes: range, needed: int) -> None:
        """Draw blocks in an order, until they fill so many rows."""
        for index in indexes:
            if needed <= 0:
                break
            needed -= len(self.drawn(index).lines)

    def _place(self, y: int) -> None:
        """Set the scroll position, which is not the user scrolling."""
        self._is_laying_out = True
        # Plain assignment would lay the whole screen out again, at every frame of an answer.
        self.set_reactive(BlockScroller.virtual_size, Size(self._widest, self._tops[-1]))
        self._scroll_update(self.virtual_size)
        self.scroll_y = self.scroll_target_y = max(0, y)
        self._is_laying_out = False

    def drawn(self, index: int) -> Drawn:
        """Give a block's lines, drawing them and correcting the heights if need be."""
        block = self.blocks[index]
        if block not in self._drawn:
            drawn = self._drawn[block] = self._draw(block)
            if self.styles.overflow_x != "hidden":
                self._widest = max([self._widest, *(line.cell_len for line in drawn.lines)])
            if growth := len(drawn.lines) - block.height:
                is_above = self._tops[index + 1] <= self.scroll_y
                block.height += growth
                self._tops[index:] = accumulate(
                    (each.height for each in self.blocks[index:]), initial=self._tops[index]
                )
                if is_above:
                    self._place(round(self.scroll_y) + growth)
            if len(self._drawn) > BLOCKS_KEPT:
                self._drawn.popitem(last=False)
        self._drawn.move_to_end(block)
        return self._drawn[block]

    def _draw(self, block: Block) -> Drawn:
        """Draw a block. One that fails is reported, and must not take the whole screen with it."""
        try:
            return block.draw(max(NARROWEST, self._width - self.MARGIN), self.palette)
        except Exception as error:
            self.app.call_later(self.app._handle_exception, error)
            return Drawn([Text("This part could not be shown.", self.palette.error)])

    @property
    def top(self) -> tuple[int, int]:
        """The block at the top of the screen, and the row of it that is there."""
        index = min(self._block_at(round(self.scroll_y)), len(self.blocks) - 1)
        return index, round(self.scroll_y) - self._tops[index]

    def _block_at(self, y: int) -> int:
        """Give the index of the block that holds a line; past the end, the number of blocks."""
        return max(0, bisect_right(self._tops, y) - 1)

    def _line_at(self, y: int) -> tuple[int, Drawn, int]:
        """Give the block's index, its lines and the row in them, for a line of the whole."""
        index = self._block_at(y)
        if index < len(self.blocks) and self.blocks[index] not in self._drawn:
            self.changed()
        return index, self.drawn(index) if index < len(self.blocks) else Drawn(), y - self._tops[index]

    def render_lines(self, crop: Region) -> list[Strip]:
        """Give part of the screen. With no frame to add, the kept strips go out as they are, their caches warm."""
        if self.scrollable_content_region.width != self._width:
            self.lay_out()
        if any(self.styles.gutter):
            return super().render_lines(crop)
        left, top, base = round(self.scroll_x) + crop.x, round(self.scroll_y), self.rich_style
        strips = [self._strip(top + y, base).crop_extend(left, left + crop.width, base) for y in crop.line_range]
        background = self.background_colors[1]
        for line_filter in self.get_line_filters():
            strips = [strip.apply_filter(line_filter, background) for strip in strips]
        return strips

    def render_line(self, y: int) -> Strip:
        """Give one line of the screen, marked with the offsets by which Textual selects text."""
        left, y, base = round(self.scroll_x), round(self.scroll_y) + y, self.rich_style
        return self._strip(y, base).crop_extend(left, left + self.size.width, base).apply_offsets(left, y)

    def _strip(self, y: int, base: Style) -> Strip:
        """Give a line of the whole. It is kept for next time, unless it is shaded for the moment."""
        index, drawn, row = self._line_at(y)
        if row >= len(drawn.lines):
            return Strip([])
        if (shaded := self._shaded(y, index, row)) is not None:
            return finished(shaded, base)
        if row not in drawn.strips:
            drawn.strips[row] = finished(drawn.lines[row], base)
        return drawn.strips[row]

    def _shaded(self, y: int, index: int, row: int) -> Text | None:
        """Give a copy of a block's row, which is line `y` of the whole, if something shades it just now."""
        return None

    def notify_style_update(self) -> None:
        """Forget finished lines, which have the old background in them."""
        super().notify_style_update()
        for drawn in self._drawn.values():
            drawn.strips.clear()

    def lines(self, first: int = 0, last: int | None = None) -> Iterator[Text]:
        """Yield a range of lines."""
        y = first
        while y < self._tops[-1] and (last is None or y <= last):
            _, drawn, row = self._line_at(y)
            yield drawn.lines[row] if row < len(drawn.lines) else Text()
            y += 1

    def action_scroll_end(self) -> None:
        """Go to the true end, which guessed heights would miss."""
        self.is_following = self._follows
        self.lay_out((len(self.blocks), -self.scrollable_content_region.height))

    def page(self, pages: int) -> None:
        """Scroll by screens."""
        self.scroll_to(y=self.scroll_y + pages * (self.size.height - 1), animate=False, immediate=True)
