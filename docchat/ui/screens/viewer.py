"""The viewer: a document at a page or line, with the quote highlighted."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.message import Message
from textual.widgets import Input, Static

from docchat.agent.session import Session
from docchat.documents.draft import Draft
from docchat.errors import explain
from docchat.places import Citation, Place
from docchat.ui.render.page_blocks import LINES_A_BLOCK, Numbered, Page, blocks_for
from docchat.ui.screens.dialogs import Modal
from docchat.ui.screens.editor import Editor
from docchat.ui.widgets.block_view import BlockView
from docchat.ui.widgets.status import KeyBar
from docchat.utils.job import Job
from docchat.utils.text import clean, count, one_line
from docchat.utils.threads import in_thread

Value = TypeVar("Value")
FIND_HINT = "Find words, or go to p.12 or :340"


@dataclass
class RunAsked(Message):
    """The user wants this script run."""

    path: str


class Viewer(Modal[None]):
    """Shows one page at a time. Files are read off the UI loop, and a long one is shown before it is counted."""

    AUTO_FOCUS = "#page"
    BINDINGS = [
        Binding("escape,q", "back"),
        Binding("slash,ctrl+f", "find"),
        Binding("n", "again(1)"),
        Binding("N", "again(-1)"),
        Binding("right,full_stop", "turn(1)"),
        Binding("left,comma", "turn(-1)"),
        Binding("right_square_bracket", "source(1)"),
        Binding("left_square_bracket", "source(-1)"),
        Binding("e", "edit"),
        Binding("r,f5", "run"),
        Binding("f1", "app.help"),
    ]

    def __init__(
        self, session: Session, target: Place | Citation, sources: Sequence[Citation] = (), starts_editing: bool = False
    ) -> None:
        """Prepare to open a place; `sources` are the citations that [ and ] step through."""
        super().__init__()
        self._session, self._target, self._starts_editing = session, target, starts_editing
        self._sources = list(sources) if target in sources else []
        self.page: Page | None = None
        self.view, self._frame, self._keys = BlockView(id="page"), Vertical(classes="frame"), KeyBar()
        self._banner, self._finder = Static(classes="banner"), Input(placeholder=FIND_HINT, compact=True)
        self._page_number = 1
        """The page that is shown or, after quick turns, on its way."""
        self._job = Job()

    def compose(self) -> ComposeResult:
        """Frame the page, with a banner above and the find box and keys below."""
        self._banner.display = self._finder.display = False
        with self._frame:
            yield from (self._banner, self.view, self._finder)
        yield self._keys

    def on_mount(self) -> None:
        """Open the target."""
        self.go(self._target)

    def on_unmount(self) -> None:
        """Stop any reading."""
        self._job.cancel()

    def go(self, target: Place | Citation) -> None:
        """Show a place, in place of whatever was being opened."""
        self._page_number = (target.place if isinstance(target, Citation) else target).page or 1
        self.run_worker(self._open(target), group="reading", exclusive=True)

    def say(self, text: str) -> None:
        """Show a sentence above the page, or with none hide the banner."""
        self._banner.update(Text(clean(text)))
        self._banner.display = bool(text)

    async def _off_loop(self, work: Callable[[Job], Value]) -> Value | None:
        """Do slow work in a thread, after stopping the last; a failure goes in the banner."""
        self._job.cancel()
        self._job = Job()
        try:
            return await in_thread(work, self._job)
        except Exception as error:
            self.say(explain(error))
            return None

    async def _open(self, target: Place | Citation) -> None:
        """Read a page and show it at its mark."""
        place = target.place if isinstance(target, Citation) else target
        library, palette = self._session.folder.library, self.view.palette

        def read(job: Job) -> Page:
            """Open and colour the page."""
            page = Page.open(library, place, job)
            page.colour_whole(palette)
            return page

        if not self.page:
            self._frame.border_title = Text(f"Opening {one_line(place.path)}…")
            self._keys.show([("Esc", "close", "back")])
        if not (page := await self._off_loop(read)):
            self._frame.border_title = self._frame.border_title if self.page else Text(one_line(place.path))
            return
        page.wanted, self.page = self.page.wanted if self.page else None, page
        self._session.note_open_file(page.document.path)
        self._describe(page, target)
        known = (page.first_marked // LINES_A_BLOCK + 2) * LINES_A_BLOCK
        self.view.clear()
        self.view.add(*blocks_for(page, 1, known))
        self.call_after_refresh(self._bring_into_sight, page)
        if self._starts_editing:
            self._starts_editing = False
            self.call_after_refresh(self.action_edit)
        last = await self._off_loop(lambda job: page.document.line_count(page.number))
        self.view.add(*blocks_for(page, known + 1, last or 0))
        self._keys.say(count(last, "line") if last and not page.document.paged else "")

    def _describe(self, page: Page, target: Place | Citation) -> None:
        """Set the title, the keys that apply, and any warning."""
        document, warnings = page.document, list(page.document.gaps)
        name = document.titles[page.number - 1] if len(document.titles) >= page.number else ""
        where = f" · page {page.number} of {page.page_count}{name and ' · '}{name}" if document.paged else ""
        fits = len(document.path + where) <= self.app.size.width - 6
        self._frame.border_title = Text(one_line((document.path if fits else document.path.split("/")[-1]) + where))
        if isinstance(target, Citation):
            self._target = target
            if target.version and target.version != document.entry.version:
                warnings.append("This file has changed since it was cited.")
            if target.status == "failed":
                warnings.append(f"This citation failed its check: {target.reason}.")
        self.say(" ".join(warnings))
        is_text = document.kind in ("text", "html")
        keys = [
            ("Esc", "close", "back", True),
            ("/", "find", "find", True),
            ("n", "next match", "again(1)", bool(page.wanted)),
            ("←", "back", "turn(-1)", page.page_count > 1),
            ("→", "next page", "turn(1)", page.page_count > 1),
            ("e", "edit", "edit", is_text),
            ("r", "run", "run", document.path.endswith(".py")),
            ("]", "next source", "source(1)", len(self._sources) > 1),
        ]
        self._keys.show([(key, does, action) for key, does, action, applies in keys if applies])

    def _bring_into_sight(self, page: Page) -> None:
        """Scroll to the first marked line, a third of the way down."""
        index = (page.first_marked - 1) // LINES_A_BLOCK
        if page is self.page and isinstance(block := self.view.blocks[index], Numbered):
            self.view.lay_out((index, 0))
            self.view.lay_out((index, block.row_of.get(page.first_marked, 0) - self.view.size.height // 3))

    def action_back(self) -> None:
        """Close the find box, else the viewer."""
        if self._finder.display:
            self._finder.display = False
            self.view.focus()
        else:
            self.dismiss()

    def action_turn(self, step: int) -> None:
        """Show the next or previous page."""
        if self.page and 1 <= self._page_number + step <= self.page.page_count:
            self.go(Place(self.page.document.path, self._page_number + step))

    def action_source(self, step: int) -> None:
        """Show the answer's next or previous source."""
        if isinstance(self._target, Citation) and self._sources:
            self._target = self._sources[(self._sources.index(self._target) + step) % len(self._sources)]
            self.go(self._target)

    def action_find(self) -> None:
        """Show the find box."""
        self._finder.display = True
        self.set_focus(self._finder)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        """Find the typed words, whatever their case and spacing."""
        self.action_back()
        if self.page and (to := re.fullmatch(r"p\.([1-9]\d{0,8})|:([1-9]\d{0,8})", event.value.strip())):
            page = min(int(to[1] or self.page.number), self.page.page_count)
            self.go(Place(self.page.document.path, page, int(to[2]) if to[2] else None))
        elif self.page and event.value.strip():
            self.page.wanted = re.compile(r"\s+".join(map(re.escape, event.value.split())), re.IGNORECASE)
            self.run_worker(
                self._find(self.page, min(self.page.marks, default=1) - 1, 1), group="finding", exclusive=True
            )

    def action_again(self, step: int) -> None:
        """Go to the next or previous match."""
        if self.page and self.page.wanted:
            self.run_worker(self._find(self.page, self.page.first_marked, step), group="finding", exclusive=True)

    async def _find(self, page: Page, after: int, step: int) -> None:
        """Search off the UI loop, and show the match."""
        self.say("")
        self._keys.say("Finding…")
        if place := await self._off_loop(lambda job: page.find(self._session.folder.library, after, step, job)):
            self.go(place)
        elif not self._banner.display:
            self.say(f'"{self._finder.value}" is not in this file.')
        self._keys.say("")

    def action_run(self) -> None:
        """Leave the viewer and run the script."""
        if self.page and self.page.document.path.endswith(".py"):
            self.app.post_message(RunAsked(self.page.document.path))
            self.dismiss()

    def action_edit(self) -> None:
        """Edit the file, from the marked line or else the one at the top."""
        if self.page:
            self.run_worker(self._edit(self.page), group="editing", exclusive=True)

    async def _edit(self, page: Page) -> None:
        """Run the editor, and then show what it left."""
        path = page.document.path
        try:
            draft = await in_thread(Draft, self._session.folder.library, path)
        except Exception as error:
            self.say(explain(error))
            return
        index, row = self.view.top
        block = self.view.blocks[index]
        rows = block.row_of if isinstance(block, Numbered) else {}
        top = next((line for line, at in rows.items() if at >= row), 1)
        is_in_sight = top <= page.first_marked < top + self.view.size.height
        line, wants_run = await self.app.push_screen_wait(
            Editor(self._session, draft, page.first_marked if is_in_sight else top)
        )
        self.action_run() if wants_run else self.go(Place(path, line=line))
