"""The viewer: a document at a page or line, with the quote highlighted."""

import re

from textual.binding import Binding
from textual.message import Message
from textual.widgets import Input

from docchat.errors import DocchatError, explain
from docchat.places import Citation, Place
from docchat.ui.messages import EditAsked, command_for
from docchat.ui.opener import open_outside
from docchat.ui.render.page import Page
from docchat.ui.screens.dialogs import pick_section
from docchat.ui.widgets.page_frame import PageFrame
from docchat.ui.widgets.page_views import PageView
from docchat.ui.widgets.status import KeyHint
from docchat.ui.widgets.viewer_keys import page_hints
from docchat.ui.work import run_latest
from docchat.utils.threads import in_thread

_GO_TO = re.compile(r"p\.(?P<page>[1-9]\d{0,8})|:(?P<line>[1-9]\d{0,8})")


class Viewer(PageFrame):
    """Adds the keys: turning pages, stepping through sources, finding, the outline, and handing the file on."""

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

    class Closed(Message):
        """The user is done with the viewer."""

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
