"""The main screen: three panes side by side, or one at a time where it is narrow."""

from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.screen import Screen

from docchat.agent.session import Session
from docchat.ui.paths import Paths
from docchat.ui.widgets.chat_log import ChatLog
from docchat.ui.widgets.file_tree import FilesPane
from docchat.ui.widgets.prompt import Prompt
from docchat.ui.widgets.status import Activity, PaneTabs, StatusLine
from docchat.ui.widgets.trace import Trace

NARROW = 70


class Panes(Screen[None]):
    """Holds the panes, and decides which are shown and which has the keyboard."""

    AUTO_FOCUS = "#prompt"

    def __init__(self, session: Session, shows_requests: bool) -> None:
        """Make the panes."""
        super().__init__(id="_default")
        paths = Paths(session.folder.workspace)
        self.files, self.chat_log, self.trace = FilesPane(session.folder, paths), ChatLog(), Trace(shows_requests)
        self.prompt, self.activity = Prompt(session.folder.workspace, paths), Activity()
        self.status, self._tabs = StatusLine(session), PaneTabs()

    def compose(self) -> ComposeResult:
        """Lay the panes out."""
        yield self._tabs
        with Horizontal(id="panes"):
            yield self.files
            with Vertical(id="chat"):
                with Vertical(id="talk") as talk:
                    talk.border_title = "Chat"
                    yield from (self.chat_log, self.prompt.suggestions, self.activity)
                yield self.prompt
            yield self.trace
        yield self.status

    def on_resize(self, event: events.Resize) -> None:
        """Show one pane at a time on a narrow screen."""
        self.set_class(event.size.width < NARROW, "narrow")

    def catch_typing(self, event: events.Key | events.Paste) -> None:
        """Give typing to the input box at start-up, and from a pane where a click left the focus."""
        is_typing = isinstance(event, events.Paste) or event.is_printable and event.key != "space"
        if self.focused is None or is_typing and self.focused in (self.chat_log, self.trace, self.files.file_tree):
            self.action_show("chat")

    def action_toggle_pane(self, name: str) -> None:
        """Show or hide a side pane."""
        pane = self.files if name == "files" else self.trace
        if self.has_class("narrow"):
            self.action_show("chat" if self._tabs.current == name else name)
        elif pane.toggle_class("hidden").has_class("hidden"):
            self.action_show("chat")

    def action_show(self, name: str) -> None:
        """Give a pane the focus and, on a narrow screen, the whole of it."""
        if self._tabs.current != name:
            self.remove_class(f"on-{self._tabs.current}").add_class(f"on-{name}")
            self._tabs.current = name
            self._tabs.refresh()
        self.set_focus({"files": self.files.file_tree, "chat": self.prompt, "trace": self.trace}[name])

    async def action_filter(self) -> None:
        """Filter the files."""
        self.files.remove_class("hidden")
        self.action_show("files")
        await self.files.action_filter()
