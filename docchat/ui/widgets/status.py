"""The bars round the panes: what is under way, the status line, a screen's keys, and a phone's tabs."""

import math
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

from rich.style import Style
from rich.text import Text
from textual.geometry import Size
from textual.widget import Widget

from docchat.agent.session import Session
from docchat.events import Progress
from docchat.providers import messages as history
from docchat.ui.themes import Palette, palette_of
from docchat.utils.text import one_line

SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
LEVELS = "▁▂▃▄▅▆▇█"
SPINS_A_SECOND = 10
WIDE = 100
"""From this many columns, the status line gives names in full."""
ROOM_FOR_BOTH = 50
"""From this, the activity line has room for both the queue and what Esc does."""
SHORTEST_ACTIVITY = 8
LONGEST_FOLDER, LONGEST_FOLDER_IF_NARROW, LONGEST_MODEL = 30, 16, 36


class KeyHint(NamedTuple):
    """A key, a word or two for what it does, and the action that a click or tap runs."""

    key: str
    does: str
    action: str


def action(name: str) -> Style:
    """Give the style that makes a span run an action when it is clicked.

    >>> action("app.help").meta
    {'@click': 'app.help'}
    """
    return Style.from_meta({"@click": name})


def drawn(hints: Sequence[KeyHint], palette: Palette) -> Text:
    """Draw keys and what they do; a click or a tap does the same.

    >>> drawn([KeyHint("F1", "help", "help"), KeyHint("^Q", "quit", "quit")], Palette()).plain
    'F1 help  ^Q quit'
    """
    return Text("  ").join(
        Text.assemble((key, palette.primary + action(name)), (f" {does}", palette.muted + action(name)))
        for key, does, name in hints
    )


class Bar(Widget):
    """One line with a left and a right part; the right gives way where both do not fit."""

    ALLOW_SELECT = False

    def __init__(self, id: str) -> None:
        """Draw clickable words as they are styled, not as links."""
        super().__init__(id=id)
        self.auto_links = False

    def join(self, left: Text, *rights: Text) -> Text:
        """Join the left part with the first of the right parts that fits."""
        width = self.size.width
        right = next((each for each in rights if left.cell_len + 2 + each.cell_len <= width), Text())
        left.truncate(width, overflow="ellipsis")
        return Text.assemble(left, " " * (width - left.cell_len - right.cell_len), right, no_wrap=True)


class Activity(Bar):
    """Says what the turn is doing, counts a wait down, and counts the messages in the queue."""

    def __init__(self) -> None:
        """Start idle."""
        super().__init__(id="activity")
        self.progress: Progress | None = None
        self._queued = 0

    def count_queue(self, queued: int) -> None:
        """Show how many messages are waiting."""
        self._queued = queued
        self.refresh()

    def show(self, progress: Progress | None) -> None:
        """Show what is under way, or with None that nothing is."""
        if bool(progress) != bool(self.progress):
            self.auto_refresh = 1 / SPINS_A_SECOND if progress else None
        if progress != self.progress:
            self.progress = progress
            self.refresh()

    def render(self) -> Text:
        """Draw the line."""
        if not self.progress:
            return Text()
        palette, progress = palette_of(self.app), self.progress
        has_room = self.size.width > ROOM_FOR_BOTH or not self._queued
        right = drawn([KeyHint("Esc", "stops" if has_room else "", "app.cancel")], palette)
        if self._queued:
            right = Text.assemble((f"{self._queued} queued  ", palette.primary), right)
        doing = Text(one_line(str(progress)), palette.muted)
        if progress.seconds:
            # A countdown comes first, so that a narrow pane cuts the reason and not the seconds.
            doing = Text(one_line(f"{math.ceil(progress.seconds)} s · {progress.text}"), palette.warning)
        spinner = SPINNER[int(time.monotonic() * SPINS_A_SECOND) % len(SPINNER)]
        line = Text.assemble((spinner, palette.accent), " ", doing)
        line.truncate(max(SHORTEST_ACTIVITY, self.size.width - right.cell_len - 2), overflow="ellipsis")
        return self.join(line, right)


class StatusLine(Bar):
    """Shows the folder, the model, the context used, whatever is switched on, and the main keys."""

    def __init__(self, session: Session, pane_keys: Sequence[tuple[str, str]]) -> None:
        """Read from a session. `pane_keys` has each side pane's key and name."""
        super().__init__(id="status")
        self._session = session
        self._indexing = self._microphone = self._used = ""
        self._level = 0.0
        self._is_speaking = False
        self._help = [KeyHint("F1", "help", "app.send('/help')")]
        self._panes = [KeyHint(key.upper(), name, f"screen.toggle_pane('{name}')") for key, name in pane_keys]
        self._others = [KeyHint("^P", "menu", "app.menu"), KeyHint("^Q", "quit", "app.quit")]

    def measure(self) -> None:
        """Measure the context again, if there is a model to have one."""
        session, self._used = self._session, ""
        if session.has_model:
            share = history.size(session.messages) / session.budget().limit
            self._used = f"context {min(100, math.ceil(100 * share))}%"
        self.refresh()

    def show_indexing(self, status: str) -> None:
        """Show how far the index has got."""
        self._indexing = status
        self.refresh()

    def show_microphone(self, state: str) -> None:
        """Show what the microphone is doing, or with "" that it is closed."""
        self._microphone = state
        self.show_level(0)

    def show_level(self, level: float) -> None:
        """Show how loud the microphone is, from 0 to 1."""
        self._level = level
        self.refresh()

    def show_speaking(self, is_on: bool) -> None:
        """Show whether answers are read aloud."""
        self._is_speaking = is_on
        self.refresh()

    def render(self) -> Text:
        """Draw the state, and as many keys as fit."""
        palette = palette_of(self.app)
        left = Text.assemble((" · ", palette.faint)).join(part for part in self._parts(palette) if part)
        choices = (self._help + self._panes + self._others, self._help + self._panes, self._help)
        return self.join(left, *(drawn(hints, palette) for hints in choices))

    def _parts(self, palette: Palette) -> list[Text]:
        """List what there is to say; an open microphone comes first, so that it is never cut off."""
        session, parts = self._session, []
        if self._microphone:
            meter = LEVELS[: 1 + round(self._level * (len(LEVELS) - 1))].ljust(len(LEVELS))
            parts.append(Text(f"● MIC {meter} {self._microphone}", palette.error + Style(bold=True)))
        folder, label = session.folder.workspace.root.name or "/", session.provider.label
        if self.size.width < WIDE:
            folder, label = one_line(folder, LONGEST_FOLDER_IF_NARROW), label.rpartition("/")[2]
        parts += [Text(one_line(folder, LONGEST_FOLDER), "bold"), Text(one_line(label, LONGEST_MODEL), palette.accent)]
        if session.web:
            parts.append(Text("web", palette.warning))
        if self._is_speaking:
            parts.append(Text("speech", palette.warning))
        return [*parts, Text(self._used, palette.muted), Text(one_line(self._indexing), palette.muted)]


class KeyBar(Bar):
    """The keys of the viewer or the editor that it is in, wrapped where they need more than a line."""

    def __init__(self, hints: Callable[[], list[KeyHint]]) -> None:
        """Take the function that lists the keys which apply."""
        super().__init__(id="keys")
        self._hints = hints

    def on_mount(self) -> None:
        """Draw the keys afresh when the focus or the layout changes."""
        self.screen.bindings_updated_signal.subscribe(self, lambda screen: self.refresh(layout=True))

    async def action_press(self, name: str) -> None:
        """Run a clicked key's action in the widget that has the key."""
        await self.app.run_action(name, self.parent)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        """Count the lines that the keys need."""
        return len(self._lines(width))

    def render(self) -> Text:
        """Draw the keys."""
        return Text("\n", no_wrap=True).join(self._lines(self.size.width))

    def _lines(self, width: int) -> list[Text]:
        """Share the keys among lines, never parting a key from its words."""
        palette, rows = palette_of(self.app), [list[KeyHint]()]
        for hint in self._hints():
            hint = hint._replace(action=f"press({hint.action!r})")
            if rows[-1] and drawn([*rows[-1], hint], palette).cell_len > width:
                rows.append([])
            rows[-1].append(hint)
        return [drawn(row, palette) for row in rows]


class PaneTabs(Bar):
    """Tabs that a finger can hit, for a screen so narrow that it shows one pane at a time."""

    def __init__(self, names: Sequence[str]) -> None:
        """Start on the chat."""
        super().__init__(id="tabs")
        self._names = names
        self.current = "chat"

    def choose(self, name: str) -> None:
        """Mark a tab as the current one."""
        self.current = name
        self.refresh()

    def render(self) -> Text:
        """Draw the tabs, two lines high: the names, and a rule that marks the current one."""
        palette, width = palette_of(self.app), self.size.width // len(self._names)
        names, rules = Text(), Text()
        for name in self._names:
            tap = action(f"screen.show('{name}')")
            if name == self.current:
                names.append(name.title().center(width), palette.primary + Style(bold=True) + tap)
                rules.append("━" * width, palette.primary + tap)
            else:
                names.append(name.title().center(width), palette.muted + tap)
                rules.append("─" * width, palette.faint + tap)
        return Text("\n").join([names, rules])
