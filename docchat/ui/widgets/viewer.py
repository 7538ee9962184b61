"""The viewer: a document at a page or line, with the quote highlighted."""

import re
from collections.abc import Callable, Sequence
from typing import TypeVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Input, Static

from docchat.agent.session import Session
from docchat.errors import Cancelled, DocchatError, explain
from docchat.places import Citation, Place
from docchat.ui.graphics import graphics_of
from docchat.ui.messages import EditAsked, command_for
from docchat.ui.opener import open_outside
from docchat.ui.render.page import Page
from docchat.ui.screens.dialogs import pick_section
from docchat.ui.themes import palette_of
from docchat.ui.widgets.page_views import VIEWS, PageView
from docchat.ui.widgets.printed_view import PrintedView
from docchat.ui.widgets.status import KeyBar, KeyHint
from docchat.ui.widgets.viewer_keys import page_hints
from docchat.ui.work import run_latest
from docchat.utils.job import Job
from docchat.utils.text import clean, one_line
from docchat.utils.threads import in_thread

Value = TypeVar("Value")
FRAME_CORNERS = 6
"""The columns of the frame's top that a title cannot use."""
_GO_TO = re.compile(r"p\.(?P<page>[1-9]\d{0,8})|:(?P<line>[1-9]\d{0,8})")


class Viewer(Vertical):
    """Shows one page at a time. Files are read off the UI loop, and a long one is shown before it is counted."""

    BINDINGS = [
        Binding("escape,q", "back"),
        Binding("slash,ctrl+f", "find"),
        Binding("n", "again(1)"),
        Binding("N", "again(-1)"),
        Binding("right,full_stop", "turn(1)"),
        Binding("left,comma", "turn(-1)"),
        Binding("right_square_bracket", "source(1)"),
        Binding("left_square_bracket", "source(-1)"),
        Binding("o", "outline"),
        Binding("v", "next_view"),
        Binding("p,f6", "print"),
        Binding("O", "open_outside"),
        Binding("e", "edit"),
        Binding("r,f5", "run"),
    ]

    class Ready(Message):
        """The viewer has a part that can take the keyboard."""

    class Closed(Message):
        """The user is done with the viewer."""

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
        except DocchatError as error:
            return str(error)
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

    def _hints(self) -> list[KeyHint]:
        """List the keys that apply now, the most useful first. Beside the chat, letters go to the input box."""
        page, is_full = self.page, self.screen.has_class("full")
        is_reading = is_full or self.has_focus_within
        hints = [KeyHint("Esc", "close", "back")]
        if len(self._sources) > 1:
            hints.append(KeyHint("]" if is_reading else "^O", "next source", "source(1)"))
        if self.screen.has_class("wide"):
            hints.append(KeyHint("F4", "beside chat" if is_full else "full", "screen.toggle_full"))
        if page and page.is_printable:
            hints.append(KeyHint("p" if is_reading else "F6", "text" if page.printed else "printed", "print"))
        if not is_reading:
            return [*hints, KeyHint("Tab", "keys", "focus_page")]
        if page:
            hints += page_hints(page, self.view, self._following_view(page))
        return hints

    def _following_view(self, page: Page) -> PageView:
        """Give the view that comes after the present one."""
        views = self._suiting(page)
        return views[(views.index(self.view) + 1) % len(views)] if self.view in views else views[0]

    def _line_in_hand(self, page: Page) -> int:
        """Give the marked line if it is in sight, and else the one at the top."""
        in_sight = self.view.lines_in_sight
        return page.first_marked if page.first_marked in in_sight else in_sight.start

    def action_focus_page(self) -> None:
        """Take the keyboard."""
        self._focus_page()

    def action_back(self) -> None:
        """Close the find box, else the viewer."""
        if self._finder.display:
            self._finder.display = False
            self._focus_page()
        else:
            self.post_message(self.Closed())

    def action_turn(self, step: int) -> None:
        """Show the next or previous page."""
        if self.page and 1 <= self._page_number + step <= self.page.page_count:
            self._go(Place(self.page.document.path, self._page_number + step))

    def action_source(self, step: int) -> None:
        """Show the answer's next or previous source."""
        if isinstance(self.target, Citation) and self._sources:
            # A computed result is at no place in a file.
            shown = [each for each in self._sources if not each.query or each == self.target]
            self.open(shown[(shown.index(self.target) + step) % len(shown)], self._sources)

    def action_next_view(self) -> None:
        """Show the same part of the page in the next view."""
        if page := self.page:
            self._chosen_view, self._wants_print = self._following_view(page), False
            line = self._line_in_hand(page)
            self._go(page.place if line == page.first_marked else Place(page.document.path, page.number, line))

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
            self._go(self.page.place)

    async def action_view(self, action: str) -> None:
        """Pass a clicked key to the part of the page that takes the keyboard."""
        self._focus_page()
        if self.screen.focused:
            await self.screen.focused.run_action(action)

    def action_open_outside(self) -> None:
        """Open the file in the user's own program, even one that docchat cannot read."""
        if self.target:
            place = self.target.place if isinstance(self.target, Citation) else self.target
            run_latest(self, "opening", self._open_outside, place.path)

    async def _open_outside(self, path: str) -> None:
        """Start the program off the UI loop."""
        try:
            await in_thread(open_outside, self._session.folder.workspace, path)
        except (DocchatError, OSError) as error:
            self._say(explain(error))
        else:
            self.notify("Opened in your own program.")

    def action_outline(self) -> None:
        """Offer the document's sections to jump to."""
        if self.page:
            run_latest(self, "reading", self._outline, self.page)

    async def _outline(self, page: Page) -> None:
        """Read the sections off the UI loop, since a PDF's take the whole file, and go to the one chosen."""
        self._say("Reading the outline…")
        sections = await self._off_loop(lambda job: page.whole(self._session.folder.library, job).structure.sections)
        if sections is None:
            return
        self._say("" if sections else "This file has no headings to jump to.")
        here = (page.number, self._line_in_hand(page))
        if sections and (section := await pick_section(self.app, sections, here)):
            self._go(Place(page.document.path, section.page, section.line))

    def action_find(self) -> None:
        """Show the find box."""
        self._finder.display = True
        self.screen.set_focus(self._finder)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        """Go to the typed page or line, or find the typed words whatever their case and spacing."""
        self._finder.display = False
        self._focus_page()
        page, typed = self.page, event.value.strip()
        if not (page and typed):
            return
        if not (go_to := _GO_TO.fullmatch(typed)):
            page.wanted = re.compile(r"\s+".join(map(re.escape, typed.split())), re.IGNORECASE)
            run_latest(self, "finding", self._find, page, page.first_marked - 1, 1)
        elif go_to["page"]:
            self._go(Place(page.document.path, min(int(go_to["page"]), page.page_count)))
        else:
            self._go(Place(page.document.path, page.number, int(go_to["line"])))

    def action_again(self, step: int) -> None:
        """Go to the next or previous match."""
        if self.page and self.page.wanted:
            run_latest(self, "finding", self._find, self.page, self.page.first_marked, step)

    async def _find(self, page: Page, after: int, step: int) -> None:
        """Search off the UI loop, and show the match."""
        self._say("")
        self.border_subtitle = "finding…"
        try:
            place = await self._off_loop(lambda job: page.find(self._session.folder.library, after, step, job))
        finally:
            self._entitle()
        if place:
            self._go(place)
        elif page is self.page and not self._banner.display:
            self._say(f'"{self._finder.value}" is not in this file.')

    def action_run(self) -> None:
        """Ask for the script to be run."""
        if self.page and self.page.is_script:
            self.post_message(command_for("run", self.page.document.path))

    def action_edit(self) -> None:
        """Ask to edit the file, from the marked line or else the one at the top."""
        if self.page:
            self.post_message(EditAsked(self.page.document.path, self._line_in_hand(self.page)))
