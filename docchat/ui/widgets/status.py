"""The bars round the panes: what is under way, the status line, a screen's keys, and a phone's tabs."""

import time

from rich.style import Style
from rich.text import Text
from textual.widget import Widget

from docchat.agent.session import Session
from docchat.events import Progress
from docchat.providers import messages as history
from docchat.ui.themes import Palette, palette_of
from docchat.utils.text import one_line

SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
LEVELS = "▁▂▃▄▅▆▇█"
HINTS = (
    ("F1", "help", "app.help"),
    ("F2", "files", "screen.toggle_pane('files')"),
    ("F3", "trace", "screen.toggle_pane('trace')"),
    ("^P", "menu", "app.command_palette"),
    ("^Q", "quit", "app.quit"),
)


def action(name: str) -> Style:
    """Give the style that makes a span run an action when it is clicked.

    >>> action("app.help").meta
    {'@click': 'app.help'}
    """
    return Style.from_meta({"@click": name})


def hint(key: str, does: str, name: str, palette: Palette) -> Text:
    """Draw a key and what it does; a click or a tap does the same.

    >>> hint("F1", "help", "app.help", Palette()).plain
    'F1 help'
    """
    return Text.assemble((key, palette.primary + action(name)), (f" {does}", palette.muted + action(name)))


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
        self.queued: list[str] = []

    def show(self, progress: Progress | None) -> None:
        """Show what is under way, or with None that nothing is."""
        if bool(progress) != bool(self.progress):
            self.auto_refresh = 0.1 if progress else None
        if progress != self.progress:
            self.progress = progress
            self.refresh()

    def render(self) -> Text:
        """Draw the line."""
        if not self.progress:
            return Text()
        palette, progress = palette_of(self.app), self.progress
        stop = hint("Esc", "stops" * (self.size.width > 50 or not self.queued), "app.cancel", palette)
        right = Text.assemble((f"{len(self.queued)} queued  " * bool(self.queued), palette.primary), stop)
        # A countdown comes first, so that a narrow pane cuts the reason and not the seconds.
        doing = f"{-(-progress.seconds // 1):.0f} s · {progress.text}" if progress.seconds else str(progress)
        line = Text.assemble(
            (SPINNER[int(time.monotonic() * 10) % len(SPINNER)], palette.accent),
            " ",
            (one_line(doing), palette.warning if progress.seconds else palette.muted),
        )
        line.truncate(max(8, self.size.width - right.cell_len - 2), overflow="ellipsis")
        return self.join(line, right)


class StatusLine(Bar):
    """Shows the folder, the model, the context used, whatever is switched on, and the main keys."""

    def __init__(self, session: Session) -> None:
        """Read from a session."""
        super().__init__(id="status")
        self._session = session
        self.indexing = self.microphone = ""
        self.level = 0.0
        self.is_speaking = False
        self._used = "0%"

    def measure(self) -> None:
        """Measure the context again."""
        session = self._session
        limit = session.provider.budget(session.messages).limit
        self._used = f"{min(100, -(-100 * history.size(session.messages) // limit))}%"
        self.refresh()

    def render(self) -> Text:
        """Draw the line; an open microphone comes first, so that it is never cut off."""
        palette, session, is_wide = palette_of(self.app), self._session, self.size.width >= 100
        meter = LEVELS[: 1 + round(self.level * (len(LEVELS) - 1))].ljust(len(LEVELS))
        label = session.provider.label
        parts = [
            (self.microphone and f"● MIC {meter} {self.microphone}", palette.error + Style(bold=True)),
            (one_line(session.folder.workspace.root.name or "/", 30 if is_wide else 16), Style(bold=True)),
            (one_line(label if is_wide else label.rpartition("/")[2], 36), palette.accent),
            ("web" * session.web, palette.warning),
            ("speech" * self.is_speaking, palette.warning),
            (f"context {self._used}", palette.muted),
            (one_line(self.indexing), palette.muted),
        ]
        left = Text.assemble((" · ", palette.faint)).join(Text(text, style) for text, style in parts if text)
        hints = [hint(key, does, name, palette) for key, does, name in HINTS]
        return self.join(left, *(Text("  ").join(hints[:kept]) for kept in (5, 3, 1)))


class KeyBar(Bar):
    """The keys of the viewer or the editor."""

    def __init__(self) -> None:
        """Start with none."""
        super().__init__(id="keys")
        self.keys: list[tuple[str, str, str]] = []
        self.remark = ""

    def say(self, remark: str) -> None:
        """Show a few words at the right."""
        self.remark = remark
        self.refresh()

    def show(self, keys: list[tuple[str, str, str]]) -> None:
        """Show keys, each with what it does and the screen's action for it."""
        self.keys = keys
        self.refresh()

    def render(self) -> Text:
        """Draw the keys, or where they do not fit, as on a phone, only the words to tap."""
        palette = palette_of(self.app)
        line = Text("  ").join(hint(key, does, f"screen.{name}", palette) for key, does, name in self.keys)
        if line.cell_len > self.size.width:
            line = Text("  ").join(
                Text.assemble((does, palette.primary + action(f"screen.{name}"))) for _, does, name in self.keys
            )
        return self.join(line, Text(self.remark, palette.muted))


class PaneTabs(Bar):
    """Tabs that a finger can hit, for a screen so narrow that it shows one pane at a time."""

    def __init__(self) -> None:
        """Start on the chat."""
        super().__init__(id="tabs")
        self.current = "chat"

    def render(self) -> Text:
        """Draw three tabs, two lines high: the names, and a rule that marks the current one."""
        palette, width = palette_of(self.app), self.size.width // 3
        names, rules = Text(), Text()
        for name in ("files", "chat", "trace"):
            is_current, tap = name == self.current, action(f"screen.show('{name}')")
            style = palette.primary + Style(bold=True) if is_current else palette.muted
            names.append(name.title().center(width), style + tap)
            rules.append(("━" if is_current else "─") * width, (style if is_current else palette.faint) + tap)
        return Text("\n").join([names, rules])
