"""The left pane: the tree of files, with a box that filters it by a few letters of a path."""

from typing import Any

from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Input

from docchat.events import Event, Replied, TurnEnded
from docchat.ui.widgets.file_tree import PAGE, FileTree, add_to_chat
from docchat.ui.widgets.side_pane import PaneContext, SidePane
from docchat.ui.work import run_latest


class FilesPane(SidePane):
    """Shows the folder, and which of its files the last answer drew on."""

    NAME, KEY = "files", "f2"
    IS_ON_LEFT = True
    COLUMNS_WITH_SOURCE = 160
    BINDINGS = [Binding("escape", "end_filter", show=False), Binding("down", "to_tree", show=False)]

    def __init__(self, context: PaneContext) -> None:
        """Make the tree. The filter box is made when it is first wanted, to keep it out of the start."""
        super().__init__(context)
        self.file_tree = FileTree(context.session.folder)
        self._box: Input | None = None

    def compose(self) -> ComposeResult:
        """Start with the tree alone."""
        yield self.file_tree

    def begin(self, history: tuple[Event, ...]) -> None:
        """Mark the files of a saved conversation's last answer."""
        self.show(next((event for event in reversed(history) if isinstance(event, Replied)), Replied("")))

    def show(self, event: Event) -> None:
        """Mark the files that an answer cites, and any that a turn found unreadable."""
        if isinstance(event, Replied):
            self.file_tree.mark_cited([each.place.path for each in event.citations if each.status != "failed"])
        elif isinstance(event, TurnEnded):
            self.file_tree.mark_unreadable()

    @property
    def is_in_filter(self) -> bool:
        """Whether the filter box is showing, and the keyboard is in this pane."""
        return bool(self._box and self._box.display and self.has_focus_within)

    def check_action(self, action: str, parameters: tuple[Any, ...]) -> bool:
        """Leave Esc to the app unless there is a filter to end."""
        return action != "end_filter" or self.is_in_filter

    async def start_filter(self) -> None:
        """Show the filter box."""
        if not self._box:
            self._box = Input(placeholder="Filter", compact=True)
            await self.mount(self._box, before=0)
        self._box.display = True
        self.screen.set_focus(self._box)

    def action_end_filter(self) -> None:
        """Hide the box and show the whole tree."""
        self.action_to_tree()
        if self._box:
            self._box.clear()
            self._box.display = False

    def action_to_tree(self) -> None:
        """Go from the box to the matches."""
        self.screen.set_focus(self.file_tree)

    async def on_input_submitted(self, event: Input.Submitted) -> None:
        """Choose the best match, though the list may not show it yet."""
        for path in await self.context.paths.matching(event.value, 1):
            self.post_message(add_to_chat(path))

    def on_input_changed(self, event: Input.Changed) -> None:
        """Show the paths that match."""
        run_latest(self, "filter", self._narrow, event.value)

    async def _narrow(self, typed: str) -> None:
        """Match off the UI loop."""
        self.file_tree.show_only(await self.context.paths.matching(typed, PAGE) if typed else None)
