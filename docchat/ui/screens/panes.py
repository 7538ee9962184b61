"""The main screen: the chat, the panes beside it, and an open source. A narrow screen shows one at a time."""

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.screen import Screen
from textual.widget import Widget
from textual.widgets import Input

from docchat.agent.session import Session
from docchat.events import Asked, Event, Requested, Switched, ToolFinished, TurnEnded
from docchat.ui.leftovers import Unfinished
from docchat.ui.messages import UnsavedEdit
from docchat.ui.paths import Paths
from docchat.ui.render.log_blocks import Welcome
from docchat.ui.widgets.chat_log import ChatLog
from docchat.ui.widgets.files import FilesPane
from docchat.ui.widgets.prompt import Prompt, Suggestions
from docchat.ui.widgets.side_pane import PaneContext, pane_kinds
from docchat.ui.widgets.status import Activity, PaneTabs, StatusLine

NARROW = 70
"""Below this many columns, one pane shows at a time."""
SNUG = 100
"""Below this, the side panes give up their frames so that the chat has the room."""
SIDE_BY_SIDE = 120
"""From this, a source opens beside the chat and not over it."""


class Panes(Screen[None]):
    """Holds the panes, hands each event down to them, and decides which are shown and which has the keyboard."""

    AUTO_FOCUS = "#prompt"
    BINDINGS = [
        Binding("f4", "toggle_full"),
        Binding("f6", "print", priority=True),
        Binding("ctrl+end", "log_end"),
        *(Binding(kind.KEY, f"toggle_pane('{kind.NAME}')") for kind in pane_kinds()),
    ]

    def __init__(self, session: Session, shows_requests: bool) -> None:
        """Make the panes."""
        super().__init__(id="_default")
        self._session = session
        context = PaneContext(session, Paths(session.folder.workspace), shows_requests)
        self.sides = {kind.NAME: kind(context) for kind in pane_kinds()}
        self.files = next(pane for pane in self.sides.values() if isinstance(pane, FilesPane))
        self.chat_log, self.activity = ChatLog(session.folder), Activity()
        self.prompt = Prompt(session.folder.workspace, context.paths)
        self.status = StatusLine(session, [(pane.KEY, name) for name, pane in self.sides.items()])
        self.waiting_edits: list[UnsavedEdit] = []
        """Edits from an earlier run that have been offered back, and not yet opened."""
        self._chat, self._source_slot = Vertical(id="chat"), Vertical(id="source")
        left = [pane for pane in self.sides.values() if pane.IS_ON_LEFT]
        right = [pane for pane in self.sides.values() if not pane.IS_ON_LEFT]
        self._columns: list[Widget] = [*left, self._chat, self._source_slot, *right]
        self._tabs = PaneTabs([*(pane.NAME for pane in left), "chat", *(pane.NAME for pane in right)])
        self._source_slot.display = False
        self._source: Widget | None = None
        self._wants_full = False
        self._hidden: set[str] = set()
        self._kept_with_source: set[str] = set()
        self._width = 0

    async def action_dismiss(self, result: None = None) -> None:
        """Stay. The second half of a double click on "Esc closes" arrives here, after its own screen has gone."""

    def compose(self) -> ComposeResult:
        """Lay the panes out. The width's classes come first, since a later change styles every widget again."""
        self._take_width(self.app.size.width)
        yield self._tabs
        with Horizontal(id="panes"):
            at = self._columns.index(self._chat)
            yield from self._columns[:at]
            with self._chat:
                with Vertical(id="talk") as talk:
                    talk.border_title = "Chat"
                    yield from (self.chat_log, self.prompt.suggestions, self.activity)
                yield self.prompt
            yield from self._columns[at + 1 :]
        yield self.status

    def on_screen_resume(self, event: events.ScreenResume) -> None:
        """Spare the start a second styling of every widget, each of which has only just been mounted."""
        if not self.stack_updates:
            event.refresh_styles = False

    def begin(self, history: tuple[Event, ...]) -> None:
        """Show a conversation from its start."""
        self.close_source()
        self.chat_log.clear()
        self.chat_log.add(Welcome(self._session.folder.workspace.root.name, self._session.greeting()))
        self.chat_log.replay(history)
        for pane in self.sides.values():
            pane.begin(history)
        self.prompt.entries += [event.text for event in history if isinstance(event, Asked)]
        self.status.measure()

    def show(self, event: Event) -> None:
        """Hand one event of a turn to every pane."""
        if isinstance(event, Switched):
            self.begin(event.history)
            self.chat_log.suggest()
        self.chat_log.show(event)
        for pane in self.sides.values():
            pane.show(event)
        if isinstance(event, ToolFinished | Requested | TurnEnded):
            self.status.measure()

    def show_indexing(self, status: str) -> None:
        """Show how far the index has got; at its end, the unreadable files and every outline are known."""
        self.status.show_indexing(status)
        if not status:
            self.files.file_tree.mark_unreadable()
            self.chat_log.suggest()

    def offer_back(self, work: Unfinished) -> None:
        """Offer what an earlier run left unfinished. Nothing is sent or saved until the user says so."""
        earlier = list(work.queued)
        if work.typed.strip() and not self.prompt.text:
            self.prompt.set_text(work.typed)
            self.chat_log.remark("What you were typing when docchat last ended is back in the input box.")
        elif work.typed.strip():
            earlier.append(work.typed)
        if earlier:
            self.prompt.entries += earlier
            self.chat_log.remark("↑ brings back what had not been sent when docchat last ended.")
        for edit in work.edits:
            self.waiting_edits.append(edit)
            self.chat_log.offer(f"An edit of {edit.path} was not saved when docchat last ended.", edit)

    @property
    def shows_chat(self) -> bool:
        """Whether the chat is in sight."""
        return self._chat.display

    @property
    def has_source(self) -> bool:
        """Whether a source is open."""
        return self._source is not None

    @property
    def is_side_by_side(self) -> bool:
        """Whether a source is open next to the chat."""
        return self._source is not None and not self._wants_full and self._width >= SIDE_BY_SIDE

    @property
    def is_in_source(self) -> bool:
        """Whether a source is open and has the keyboard."""
        if self._source is None:
            return False
        return not self.is_side_by_side or self._column_of(self.focused) is self._source_slot

    def open_source(self, source: Widget) -> None:
        """Show a source: beside the chat where there is room, with the keyboard left where it is."""
        if source.parent is None:
            self._source_slot.mount(source)
        self._source = source
        self._arrange()

    def close_source(self) -> bool:
        """Put the source away, and tell whether one was open."""
        if self._source is None:
            return False
        self._source, self._wants_full, self._kept_with_source = None, False, set()
        self._arrange()
        return True

    def on_viewer_closed(self) -> None:
        """Put the source away."""
        self.close_source()

    def on_page_frame_ready(self) -> None:
        """Give the keyboard to a source that fills the screen, now that it can take it."""
        self._arrange()

    def on_resize(self, event: events.Resize) -> None:
        """Arrange the panes afresh. A source that no longer fits closes rather than cover what is being typed."""
        if event.size.width < SIDE_BY_SIDE and self.is_side_by_side and not self.is_in_source:
            self.close_source()
        self._take_width(event.size.width)
        self._arrange()

    def _take_width(self, width: int) -> None:
        """Note the screen's width, and name it in classes for the CSS and the viewer."""
        self._width = width
        self.update_classes({"narrow": width < NARROW, "snug": NARROW <= width < SNUG, "wide": width >= SIDE_BY_SIDE})

    def _shown(self) -> list[Widget]:
        """Choose the columns that are in sight."""
        if self._source is not None and not self.is_side_by_side:
            return [self._source_slot]
        if self._width < NARROW:
            return [self.sides.get(self._tabs.current, self._chat)]
        sides = [pane for name, pane in self.sides.items() if name not in self._hidden]
        if self._source is None:
            return [self._chat, *sides]
        kept = [
            pane for pane in sides if self._width >= pane.COLUMNS_WITH_SOURCE or pane.NAME in self._kept_with_source
        ]
        return [self._chat, self._source_slot, *kept]

    def _arrange(self) -> None:
        """Show the chosen columns, and move the keyboard if its pane has gone."""
        shown = self._shown()
        for column in self._columns:
            column.display = column in shown
        self.set_class(shown == [self._source_slot], "full")
        if self._column_of(self.focused) not in shown:
            self._focus_on(shown[0])
        self.refresh_bindings()

    def _column_of(self, widget: Widget | None) -> Widget | None:
        """Give the column that holds a widget."""
        ancestors = widget.ancestors if widget else []
        return next((column for column in self._columns if column in ancestors), None)

    def _focus_on(self, column: Widget) -> None:
        """Give the keyboard to a column's main part."""
        if column is self._chat:
            self.set_focus(self.prompt)
        else:
            self.set_focus(next((part for part in self.focus_chain if column in part.ancestors), None))

    def catch_typing(self, event: events.Key | events.Paste) -> None:
        """Give typing to the input box at start-up, and from a pane where a click left the focus."""
        if self.is_in_source:
            self._arrange()
            return
        is_typing = isinstance(event, events.Paste) or (event.is_printable and event.key != "space")
        if self.focused is None or (is_typing and not isinstance(self.focused, Input | Prompt)):
            self.action_show("chat")

    def on_prompt_paged(self, message: Prompt.Paged) -> None:
        """Scroll the log from the input box."""
        self.chat_log.page(message.pages)

    def on_option_list_option_selected(self, message: Suggestions.OptionSelected) -> None:
        """Take a completion that was clicked."""
        self.prompt.accept(message.option_index)

    def on_send_asked(self) -> None:
        """Go back to the chat to see the outcome, where it is out of sight."""
        if not self.shows_chat:
            self.action_show("chat")

    def action_log_end(self) -> None:
        """Go to the end of the log."""
        self.chat_log.action_scroll_end()

    def action_toggle_full(self) -> None:
        """Give the source the whole screen, or put it back beside the chat."""
        if self._source is not None and self._width >= SIDE_BY_SIDE:
            self._wants_full = not self._wants_full
            self._arrange()

    async def action_print(self) -> None:
        """Show the open source as it is printed, from the input box too."""
        if self._source is not None and self._source.is_mounted:
            await self._source.run_action("print")

    def action_toggle_pane(self, name: str) -> None:
        """Show or hide a side pane."""
        if not self.sides[name].display:
            self._reveal(name)
            if self._width < NARROW:
                self.action_show(name)
        elif self._width < NARROW:
            self.action_show("chat")
        else:
            self._hidden.add(name)
            self._arrange()

    def action_show(self, name: str) -> None:
        """Give a pane the keyboard and, on a narrow screen, the whole of it."""
        self._tabs.choose(name)
        self._reveal(name)
        self._focus_on(self.sides.get(name, self._chat))

    def _reveal(self, name: str) -> None:
        """Bring a pane into sight, from under a source if need be."""
        if not self.is_side_by_side:
            self.close_source()
        elif name in self.sides:
            self._kept_with_source.add(name)
        self._hidden.discard(name)
        self._arrange()

    async def filter_files(self) -> None:
        """Show the files, with their filter box."""
        self.action_show(self.files.NAME)
        await self.files.start_filter()
