"""The help: every key, and every command."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.style import Style
from rich.text import Text

from docchat.commands.registry import ALL_NAMES, describe
from docchat.config import is_served
from docchat.ui.render.blocks import Block, Drawn
from docchat.ui.render.lines import wrap
from docchat.ui.themes import Palette
from docchat.ui.widgets.side_pane import pane_kinds

GAP = 3
KEYS = {
    "Chat": (
        ("Enter", "Send; during an answer, queue"),
        ("Ctrl+J", "New line"),
        ("↑ ↓", "Earlier entries"),
        ("Tab", "Complete a /command, path or @file; else the next pane"),
        ("PgUp PgDn", "Scroll the log; Ctrl+End goes to its end"),
        ("Esc", "Stop the answer, the run or the speech; else close the source"),
        ("Ctrl+O", "Open the last answer's source, and again the next; or all of the last output"),
        ("Ctrl+Y", "Copy the last answer or table"),
        ("Ctrl+C", "Copy a selection, else stop, else clear, else quit"),
        ("Ctrl+R", "Start or stop recording"),
        ("Ctrl+F", "Filter the files"),
        *((kind.KEY.upper(), f"Show or hide the {kind.NAME}") for kind in pane_kinds()),
        ("F4", "Give the source the whole screen, or put it back beside the chat"),
        ("F6", "Show the source as it is printed, or as text"),
        ("Ctrl+P", "Menu and themes"),
        ("Ctrl+Q", "Quit"),
    ),
    "Panes": (
        ("Enter", "Files: add the file to the chat. Log and trace: open the marked line"),
        ("Ctrl+O", "Files: open in the viewer"),
        ("← →", "Log: mark the previous or next source, hit or folded notice"),
        ("●  ⊘", "Files: the last answer drew on it; it cannot be read"),
    ),
    "Viewer": (
        ("/  n  N", "Find (or go to p.12 or :340), next match, previous match"),
        ("← →  , .", "Previous or next page; in a grid, only , and ."),
        ("[ ]", "Previous or next source of the answer"),
        ("o", "Outline, to jump by"),
        ("v", "Markdown as rendered or a sheet as a grid, or either as text"),
        ("p  z", "A PDF's page or a scan as it is printed; the whole page, or its width"),
        ("O", "Open the file in your own program"),
        ("e  r", "Edit, run"),
        ("Ctrl+S  F5", "In the editor: save, save and run"),
        ("Ctrl+Z  Ctrl+Y", "In the editor: undo, redo"),
    ),
    "Grids": (
        ("Arrows", "Move; with Shift, select. Home and End go along a row, g and G to the top and bottom"),
        ("s", "Sort by this column: up, down, as at first. So does a click on its header"),
        ("c  Ctrl+A", "Copy the cell or the selection; select all"),
        ("Enter", "/each and /review: open the cell's source"),
    ),
}
BROWSER_KEYS = (
    ("Ctrl+C  Ctrl+V", "Only copy and paste"),
    ("Shift+Enter", "New line"),
    ("Alt+R", "Start or stop recording, since Ctrl+R reloads"),
    ("Hold, drag", "Select with a finger"),
)


@dataclass(eq=False)
class HelpPart(Block):
    """A heading of the help, over names and what they do.

    >>> [line.plain for line in HelpPart("Chat", [("Esc", "Stop")]).draw(40, Palette()).lines]
    ['Chat', 'Esc   Stop', '']
    """

    title: str
    rows: Sequence[tuple[str, str]]

    def draw(self, width: int, palette: Palette) -> Drawn:
        """Draw two columns, the first at most two fifths wide; a name too long for it has a line of its own."""
        column = min(max(len(name) for name, _ in self.rows) + GAP, width * 2 // 5)
        drawn = Drawn([Text(self.title, palette.primary + Style(bold=True))])
        for name, does in self.rows:
            label = Text(name.ljust(column), palette.accent)
            if len(name) < column:
                drawn.add(wrap(Text(does), width, label))
            else:
                drawn.add([*wrap(label, width), *wrap(Text(does), width, " " * column)])
        drawn.add([Text()])
        return drawn


def help_blocks() -> list[Block]:
    """Give the help: the keys, then the commands.

    >>> [block.title for block in help_blocks()]
    ['Chat', 'Panes', 'Viewer', 'Grids', 'Commands']
    """
    parts: list[Block] = [HelpPart(title, rows) for title, rows in KEYS.items()]
    if is_served():
        parts.insert(0, HelpPart("In a browser", BROWSER_KEYS))
    return [*parts, HelpPart("Commands", [describe(name) for name in ALL_NAMES])]
