"""The frame under the viewer: it opens a place off the UI loop, and shows its page in one of the views."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Input, Static

from docchat.agent.session import Session
from docchat.errors import Cancelled, DocchatError, explain
from docchat.places import Citation, Place
from docchat.ui.graphics import graphics_of
from docchat.ui.render.page import Page
from docchat.ui.themes import palette_of
from docchat.ui.widgets.page_views import VIEWS, PageView
from docchat.ui.widgets.printed_view import PrintedView
from docchat.ui.widgets.status import KeyBar, KeyHint
from docchat.ui.work import run_latest
from docchat.utils.job import Job
from docchat.utils.text import clean, one_line
from docchat.utils.threads import in_thread

Value = TypeVar("Value")
FRAME_CORNERS = 6
"""The columns of the frame's top that a title cannot use."""


class PageFrame(Vertical):
    """Shows one page at a time. A long file is shown before it is counted."""

    class Ready(Message):
        """The viewer has a part that can take the keyboard."""

    def __init__(self, session: Session) -> None:
        """Start with nothing open."""
        super().__init__()
        self._session = session
        self.target: Place | Citation | None = None
        self.page: Page | None = None
        self._sources: list[Citation] = []
        self._views = [kind() for kind in VIEWS]
        self.view = self._views[-1]
        self._chosen_view: PageView | None = None
        self._printed_view: PrintedView | None = None
        self._wants_print = False
        self._banner, self._keys = Static(classes="banner"), KeyBar(self._hints)
        self._finder = Input(placeholder="Find words, or go to p.12 or :340", compact=True)
        self._page_number = 1
        """The page that is shown or, after quick turns, on its way."""
        self._job = Job()

    def compose(self) -> ComposeResult:
        """Put a banner above the page, and the find box and the keys below."""
        self._banner.display = self._finder.display = False
        for view in self._views:
            view.display = view is self.view
        yield from (self._banner, *self._views, self._finder, self._keys)

    def on_mount(self) -> None:
        """Open what was asked for before there was anywhere to show it."""
        self.post_message(self.Ready())
        if self.target:
            self._go(self.target, is_asked_for=True)

    def on_unmount(self) -> None:
        """Stop any reading."""
        self._job.cancel()

    def on_resize(self) -> None:
        """Fit the title to the frame."""
        self._entitle()

    def open(self, target: Place | Citation, sources: Sequence[Citation] = (), is_asked_for: bool = True) -> None:
        """Show a target. `sources` are the citations to step through. The model is told of a file asked for."""
        self.target = target
        self._sources = list(sources) if target in sources else []
        if self.is_mounted:
            self._finder.display = False
            self._go(target, is_asked_for)

    def _go(self, target: Place | Citation, is_asked_for: bool = False) -> None:
        """Show a place, in place of whatever was being opened or found."""
        place = target.place if isinstance(target, Citation) else target
        self._page_number = place.page or 1
        if not self.page or self.page.document.path != place.path:
            # No other file's text may stand under this one's name, or be edited in its place.
            self.page = self._chosen_view = None
            self.view.clear()
            self.border_title = Text(f"Opening {one_line(place.path)}…")
        self._say("")
        run_latest(self, "reading", self._read, target, place, is_asked_for)

    def _say(self, text: str) -> None:
        """Show a sentence above the page, or with none hide the banner."""
        self._banner.update(Text(clean(text)))
        self._banner.display = bool(text)

    async def _off_loop(self, work: Callable[[Job], Value]) -> Value | None:
        """Do slow work in a thread, after stopping the last; a failure goes in the banner."""
        self._job.cancel()
        self._job = Job()
        try:
            return await in_thread(work, self._job)
        except Cancelled:
            return None
        except (DocchatError, OSError) as error:
            self._say(explain(error))
            return None

    async def _read(self, target: Place | Citation, place: Place, is_asked_for: bool) -> None:
        """Read a page and show it at its mark."""
        library, palette, earlier = self._session.folder.library, palette_of(self.app), self.page
        page = await self._off_loop(
            lambda job: Page.open(library, place, job).prepare(palette).read_sheet(earlier, job)
        )
        if not page:
            if not self.page:
                self.border_title = Text(one_line(place.path))
            return
        if earlier and earlier.document.entry == page.document.entry:
            page.wanted, page.page_count = earlier.wanted, max(page.page_count, earlier.page_count)
        failure = await self._draw_picture(page) if self._wants_print and page.is_printable else ""
        self.page = page
        if is_asked_for:
            self._session.note_open_file(page.document.path)
        self._say(failure or " ".join(page.warnings(target)))
        self._entitle()
        suiting = self._suiting(page)
        if page.printed and self._printed_view:
            self._switch_to(self._printed_view)
        else:
            self._switch_to(self._chosen_view if self._chosen_view in suiting else suiting[0])
        self.view.show(page)
        self._keys.refresh(layout=True)
        if line_count := await self._off_loop(page.read_rest):
            self.view.show_rest(page, line_count)

    async def _draw_picture(self, page: Page) -> str:
        """Give a page its picture, or say why it has none."""
        self.border_subtitle = "drawing the page…"
        try:
            await in_thread(page.draw, self._session.folder.library, self._job)
        except Cancelled:
            return "The page was not drawn, because a search began. p draws it."
        except (DocchatError, OSError) as error:
            return explain(error)
        return ""

    def _suiting(self, page: Page) -> list[PageView]:
        """List the views that can show a page."""
        return [view for view in self._views if view.suits(page)]

    def _switch_to(self, view: PageView) -> None:
        """Show one view in place of the others, handing on the keyboard."""
        if view is self.view:
            return
        had_focus = self.view.has_focus_within
        self.view.clear()
        self.view.display, view.display, self.view = False, True, view
        if had_focus:
            self._focus_page()

    def _focus_page(self) -> None:
        """Give the keyboard to the page."""
        self.screen.set_focus(
            next((part for part in self.view.walk_children(Widget, with_self=True) if part.can_focus), None)
        )

    def _entitle(self) -> None:
        """Name the file and page above, and which source this is below."""
        if self.page:
            self.border_title = Text(self.page.title(self.outer_size.width - FRAME_CORNERS))
        self.border_subtitle = ""
        if len(self._sources) > 1 and isinstance(self.target, Citation):
            self.border_subtitle = f"source {self._sources.index(self.target) + 1} of {len(self._sources)}"

    async def action_print(self) -> None:
        """Show the page as it is printed, or go back to its text. Where that cannot be, one line says why."""
        if not self.page:
            return
        if not self.page.is_printable:
            self._say("Only a PDF or a scan has a printed page.")
            return
        if not self._printed_view:
            try:
                self._printed_view = PrintedView(graphics_of(self.app))
            except DocchatError as error:
                self._say(str(error))
                return
            self._printed_view.display = False
            await self.mount(self._printed_view, before=self._finder)
        if self.page:
            self._wants_print = not self.page.printed
            # A citation keeps its banner, which may say that it failed.
            cited = self.target if isinstance(self.target, Citation) else None
            self._go(cited if cited and cited.place == self.page.place else self.page.place)

    def _hints(self) -> list[KeyHint]:
        """List the keys to show below the page."""
        raise NotImplementedError
