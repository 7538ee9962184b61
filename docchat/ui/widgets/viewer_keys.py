"""The keys that the viewer offers for a page."""

from docchat.ui.opener import may_open
from docchat.ui.render.page import Page
from docchat.ui.widgets.grid_panel import GRID_HINTS
from docchat.ui.widgets.page_views import PageView, SheetView
from docchat.ui.widgets.printed_view import PrintedView
from docchat.ui.widgets.status import KeyHint


def page_hints(page: Page, view: PageView, following: PageView) -> list[KeyHint]:
    """List the keys for a page in a view, the most useful first. `following` is the view that v leads to."""
    hints = [KeyHint("/", "find", "find")]
    if page.wanted:
        hints.append(KeyHint("n", "next match", "again(1)"))
    if isinstance(view, SheetView):
        hints += GRID_HINTS
        if page.page_count > 1:  # The arrows move between cells.
            hints += [KeyHint(",", "back", "turn(-1)"), KeyHint(".", "next sheet", "turn(1)")]
    else:
        hints.append(KeyHint("o", "outline", "outline"))
        if page.page_count > 1:
            hints += [KeyHint("←", "back", "turn(-1)"), KeyHint("→", "next page", "turn(1)")]
    if page.is_plain_text:
        hints.append(KeyHint("e", "edit", "edit"))
    if page.is_script:
        hints.append(KeyHint("r", "run", "run"))
    if isinstance(view, PrintedView):
        hints.append(KeyHint("z", "fit width" if view.is_whole else "whole page", "view('zoom')"))
    elif following is not view:
        hints.append(KeyHint("v", following.NAME, "next_view"))
    if may_open(page.document.path):
        hints.append(KeyHint("O", "open", "open_outside"))
    return hints
