"""The viewer's picture of a page. Only the part in sight goes to the terminal, at the terminal's own pixels."""

from typing import Any

from PIL import Image
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding

from docchat.ui.graphics import Graphics
from docchat.ui.render.page import Page
from docchat.ui.widgets.page_views import PageView
from docchat.ui.work import run_latest
from docchat.utils.threads import in_thread

WIDEST_PIXELS = 1_200
MOST_CELLS = 290
"""Kitty's placeholders can number no more rows or columns than about this."""
STEP, LEAP = 0.3, 0.9
"""Of the screen's height, for an arrow and for a page key."""


class PrintedView(PageView, can_focus=True):
    """Shows a page across the pane with its highlight in sight, or all of it at once."""

    NAME = "printed"
    BINDINGS = [
        Binding("up", f"slide({-STEP})"),
        Binding("down", f"slide({STEP})"),
        Binding("pageup", f"slide({-LEAP})"),
        Binding("pagedown,space", f"slide({LEAP})"),
        Binding("z", "zoom"),
    ]

    def __init__(self, graphics: Graphics) -> None:
        """Start with no page."""
        super().__init__()
        self._cell, self._prepare = graphics.cell, graphics.prepare
        self._shown: Any = graphics.widget()
        self._picture: Image.Image | None = None
        self._line = 1
        self._middle = 0.0
        """The share of the way down the page that is at the middle of the screen."""
        self._seen = 1.0
        """The share of the page's height that is in sight."""
        self.is_whole = False

    def compose(self) -> ComposeResult:
        """Hold the picture."""
        yield self._shown

    def show(self, page: Page) -> None:
        """Show the picture that came with a page."""
        if page.printed:
            self._picture = page.printed.picture
            self._middle, self._line = page.printed.highlight or 0.0, page.first_marked
            self._draw()

    def clear(self) -> None:
        """Take the picture off the terminal."""
        self.workers.cancel_group(self, "drawing")
        self._picture = self._shown.image = None

    @property
    def lines_in_sight(self) -> range:
        """The marked line, which is where the text goes on from."""
        return range(self._line, self._line + 1)

    def on_resize(self) -> None:
        """Fit the picture afresh."""
        self._draw()

    def action_slide(self, screens: float) -> None:
        """Go up or down the page."""
        middle = self._within_page(self._middle + screens * self._seen)
        if middle != self._middle:
            self._middle = middle
            self._draw()

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        """Go down the page."""
        self.action_slide(STEP)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        """Go up the page."""
        self.action_slide(-STEP)

    def action_zoom(self) -> None:
        """Switch between the whole page and its width."""
        self.is_whole = not self.is_whole
        self._draw()
        self.refresh_bindings()

    def _within_page(self, middle: float) -> float:
        """Keep the screen from going past either end of the page."""
        return max(self._seen / 2, min(middle, 1 - self._seen / 2))

    def _draw(self) -> None:
        """Have the part in sight cut out, if there is a page and room for it."""
        if self._picture and self.size.area:
            run_latest(self, "drawing", self._cut_out, self._picture)

    async def _cut_out(self, picture: Image.Image) -> None:
        """Scale the part in sight off the UI loop, to a whole number of cells so that it is not scaled again."""
        (across, down), shape = self._cell, picture.height / picture.width
        most_rows = min(self.size.height, MOST_CELLS)
        columns = min(self.size.width, MOST_CELLS, WIDEST_PIXELS // across)
        if self.is_whole:
            columns = min(columns, int(most_rows * down / shape / across))
        columns = max(1, columns)
        page_rows = max(1, int(columns * across * shape / down))
        rows = max(1, min(most_rows, page_rows))
        self._seen = rows / page_rows
        self._middle = self._within_page(self._middle)
        top = max(0.0, (self._middle - self._seen / 2) * picture.height)
        box = (0, top, picture.width, min(picture.height, top + self._seen * picture.height))
        part = await in_thread(picture.resize, (columns * across, rows * down), Image.Resampling.LANCZOS, box)
        part = await in_thread(self._prepare, part)
        self._shown.styles.width, self._shown.styles.height = columns, rows
        self._shown.image = part
