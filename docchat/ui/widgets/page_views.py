"""The ways in which the viewer can show a page. To add one, subclass PageView and list it in VIEWS."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.containers import Vertical

from docchat.ui.render.page import Page
from docchat.ui.render.page_blocks import LINES_A_BLOCK, PageBlock, numbered_blocks, rendered_blocks
from docchat.ui.widgets.block_view import BlockView
from docchat.ui.widgets.grid_panel import GridPanel


class PageView(Vertical):
    """One way to show a page. The viewer keeps the title, the keys, finding and the outline."""

    NAME: ClassVar[str]
    """The word for it beside the key that switches views."""

    def suits(self, page: Page) -> bool:
        """Tell whether this view can show a page."""
        return True

    def show(self, page: Page) -> None:
        """Show a page, with its first marked line in sight."""
        raise NotImplementedError

    def clear(self) -> None:
        """Show nothing."""
        raise NotImplementedError

    def show_rest(self, page: Page, line_count: int) -> None:
        """Take the page's length, which for a long file is known only after its start is shown."""

    @property
    def lines_in_sight(self) -> range:
        """The numbers of the page's lines that are on the screen."""
        return range(1, 2)


class BlocksView(PageView):
    """A view that is drawn as blocks of lines."""

    def __init__(self) -> None:
        """Start empty."""
        super().__init__()
        self.view = BlockView()

    def compose(self) -> ComposeResult:
        """Fill the view."""
        yield self.view

    def blocks_for(self, page: Page) -> list[PageBlock]:
        """Give a page's blocks, at least as far as its first marked line."""
        raise NotImplementedError

    def clear(self) -> None:
        """Remove the blocks."""
        self.view.clear()

    def show(self, page: Page) -> None:
        """Show the blocks, with the mark a third of the way down."""
        blocks = self.blocks_for(page)
        self.clear()
        self.view.add(*blocks)
        index = max((at for at, block in enumerate(blocks) if block.first <= page.first_marked), default=0)
        if blocks:
            self.view.bring_into_sight(index, lambda: blocks[index].row_of(page.first_marked))

    @property
    def lines_in_sight(self) -> range:
        """The lines from the top of the screen, as if none wrapped."""
        if not self.view.blocks:
            return super().lines_in_sight
        index, row = self.view.top
        block = self.view.blocks[index]
        top = block.line_at(row) if isinstance(block, PageBlock) else 1
        return range(top, top + max(1, self.size.height))


class RenderedView(BlocksView):
    """A Markdown file as it is meant to be read."""

    NAME = "rendered"

    def suits(self, page: Page) -> bool:
        """Take Markdown that is small enough to have been split."""
        return page.markdown is not None

    def blocks_for(self, page: Page) -> list[PageBlock]:
        """Give a block for each paragraph, item or fence."""
        return rendered_blocks(page)


class SheetView(PageView):
    """A sheet or a CSV file as a grid."""

    NAME = "grid"

    def __init__(self) -> None:
        """Start empty."""
        super().__init__()
        self.panel = GridPanel()

    def compose(self) -> ComposeResult:
        """Fill the view."""
        yield self.panel

    def suits(self, page: Page) -> bool:
        """Take a page that has rows of cells."""
        return bool(page.sheet and page.sheet.columns)

    def show(self, page: Page) -> None:
        """Show the rows, with the cursor on the first marked row, at the cell where the quote starts."""
        if sheet := page.sheet:
            sheet.marked = page.marks
            index = sheet.index_of(page.first_marked)
            start = min(page.marks.get(sheet.label(index)) or [(0, 0)])[0]
            self.panel.show(sheet, sheet.caption, index, sheet.column_at(index, start))

    def clear(self) -> None:
        """Let go of the rows."""
        self.panel.show(None)

    def show_rest(self, page: Page, line_count: int) -> None:
        """Take in the rows that follow."""
        self.panel.grid.count_rows()

    @property
    def lines_in_sight(self) -> range:
        """The line under the cursor."""
        grid = self.panel.grid
        line = grid.rows.label(grid.index) if grid.rows and grid.index is not None else 1
        return range(line, line + 1)


class TextView(BlocksView):
    """Any page as numbered lines: the text that is searched and quoted."""

    NAME = "text"

    def blocks_for(self, page: Page) -> list[PageBlock]:
        """Give the blocks up to a little past the mark."""
        return numbered_blocks(page, 1, (page.first_marked // LINES_A_BLOCK + 2) * LINES_A_BLOCK)

    def show_rest(self, page: Page, line_count: int) -> None:
        """Add the blocks that follow."""
        self.view.add(*numbered_blocks(page, len(self.view.blocks) * LINES_A_BLOCK + 1, line_count))


VIEWS: tuple[type[PageView], ...] = (RenderedView, SheetView, TextView)
"""A page opens in the first that suits it, and v goes round the others."""
