"""Full-size screens of read-only text: a command's whole output, a trace row's detail, and the help."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.style import Style
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding

from docchat.commands.registry import ALL_NAMES, describe
from docchat.ui.render.blocks import Block, Drawn
from docchat.ui.render.lines import wrap
from docchat.ui.render.log_blocks import PrintedBlock
from docchat.ui.screens.dialogs import Modal
from docchat.ui.themes import Palette
from docchat.ui.widgets.block_view import BlockView
from docchat.utils.text import clean, one_line

LINES_A_BLOCK = 50
LONGEST_LINE = 4_000
MOST_CHARACTERS = 20_000_000
KEYS = {
    "Chat": (
        ("Enter", "Send; during an answer, queue"),
        ("Ctrl+J", "New line"),
        ("↑ ↓", "Earlier entries"),
        ("Tab", "Complete a /command, path or @file; else the next pane"),
        ("PgUp PgDn", "Scroll the log; Ctrl+End goes to its end"),
        ("Esc", "Stop the answer, the run or the speech"),
        ("Ctrl+O", "Open the last answer's source, or all of the last output"),
        ("Ctrl+Y", "Copy the last answer"),
        ("Ctrl+C", "Copy a selection, else stop, else clear, else quit"),
        ("Ctrl+R", "Start or stop recording"),
        ("Ctrl+F", "Filter the files"),
        ("F2 F3", "Show or hide the files, the trace"),
        ("Ctrl+P", "Menu and themes"),
        ("Ctrl+Q", "Quit"),
    ),
    "Panes": (
        ("Enter", "Files: add the file to the chat. Log and trace: open the marked line"),
        ("Ctrl+O", "Files: open in the viewer"),
        ("← →", "Log: mark the previous or next source or hit"),
    ),
    "Viewer": (
        ("/  n  N", "Find (or go to p.12 or :340), next match, previous match"),
        ("← →", "Previous or next page"),
        ("[ ]", "Previous or next source of the answer"),
        ("e  r", "Edit, run"),
        ("Ctrl+S  F5", "In the editor: save, save and run"),
        ("Ctrl+Z  Ctrl+Y", "In the editor: undo, redo"),
    ),
}


@dataclass(eq=False)
class Lines(Block):
    """Some lines of an output, each of which may open a place.

    >>> from docchat.events import Output
    >>> from docchat.places import Place
    >>> Lines(["a.md:1:hit"], 0, PrintedBlock(Output("", places={0: Place("a.md")}))).draw(40, Palette()).lines[0].plain
    'a.md:1: hit'
    """

    lines: Sequence[str]
    first: int
    whole: PrintedBlock

    def __post_init__(self) -> None:
        """Guess that no line wraps."""
        self.height, self.has_targets = len(self.lines), bool(self.whole.output.places)

    def draw(self, width: int, palette: Palette) -> Drawn:
        """Draw the lines."""
        drawn, output = Drawn(), self.whole.output
        for row, line in enumerate(self.lines, self.first):
            text = self.whole.decorated(Text(clean(line).expandtabs(4)), row, palette)
            drawn.add(
                [text] if output.style == "table" else wrap(text, width, rest="  " * bool(output.places)),
                output.places.get(row),
            )
        return drawn


@dataclass(eq=False)
class Section(Block):
    """A heading of the help, over names and what they do.

    >>> [line.plain for line in Section("Chat", [("Esc", "Stop")]).draw(40, Palette()).lines]
    ['Chat', 'Esc   Stop', '']
    """

    title: str
    rows: Sequence[tuple[str, str]]

    def draw(self, width: int, palette: Palette) -> Drawn:
        """Draw two columns; a name too long for its column has a line of its own."""
        column = min(max(len(name) for name, _ in self.rows) + 3, width * 2 // 5)
        drawn = Drawn([Text(self.title, palette.primary + Style(bold=True))])
        for name, does in self.rows:
            label = Text(name.ljust(column), palette.accent)
            drawn.add(
                wrap(Text(does), width, label)
                if len(name) < column
                else [*wrap(label, width), *wrap(Text(does), width, " " * column)]
            )
        drawn.add([Text()])
        return drawn


def help_blocks() -> list[Block]:
    """Give the help: the keys, then the commands.

    >>> [block.title for block in help_blocks()]
    ['Chat', 'Panes', 'Viewer', 'Commands']
    """
    return [
        *(Section(title, rows) for title, rows in KEYS.items()),
        Section("Commands", [describe(name) for name in ALL_NAMES]),
    ]


def output_blocks(printed: PrintedBlock) -> list[Block]:
    """Give all of an output, as far as is sensible to hold; this may read files, so it runs in a thread.

    >>> from docchat.events import Output
    >>> [block.height for block in output_blocks(PrintedBlock(Output("line\\n" * 59 + "end")))]
    [50, 10]
    """
    output, pieces, size = printed.output, [], 0
    for piece in output.everything() if output.everything else [output.text]:
        pieces.append(piece)
        if (size := size + len(piece)) > MOST_CHARACTERS:
            pieces.append("\n… The rest is too long to show here; run the command from a shell to get it all.")
            break
    lines = "".join(pieces).split("\n")
    if not output.places:
        lines = [line[at : at + LONGEST_LINE] for line in lines for at in range(0, len(line) or 1, LONGEST_LINE)]
    return [
        Lines([line[:LONGEST_LINE] for line in lines[at : at + LINES_A_BLOCK]], at, printed)
        for at in range(0, len(lines), LINES_A_BLOCK)
    ]


class Pager(Modal[None]):
    """Scrolls through blocks until Esc."""

    BINDINGS = [Binding("escape,q,f1", "dismiss(None)"), Binding("n", "step(1)"), Binding("N", "step(-1)")]

    def __init__(self, title: str, blocks: Sequence[Block]) -> None:
        """Keep what to show."""
        super().__init__()
        self.view, self._title, self._blocks = BlockView(id="pager"), title, blocks

    def compose(self) -> ComposeResult:
        """Frame the view with the title and the keys."""
        hits = "n N step · Enter opens · " * any(block.has_targets for block in self._blocks)
        self.view.border_title = Text(one_line(self._title))
        self.view.border_subtitle = f"{hits}[@click=screen.dismiss(None)]Esc closes[/]"
        yield self.view

    def on_mount(self) -> None:
        """Show the blocks."""
        self.view.add(*self._blocks)

    def action_step(self, step: int) -> None:
        """Mark the next or previous hit, from the top."""
        self.view.cursor = self.view.cursor or (0, -1)
        self.view.action_step(step)
