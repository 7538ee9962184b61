"""A full-size screen of read-only text: a command's whole output, a trace row's detail, or the help."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding

from docchat.events import Output
from docchat.ui.messages import Printout
from docchat.ui.render.blocks import Block, Drawn
from docchat.ui.render.lines import wrap
from docchat.ui.render.output_blocks import decorated, target_of
from docchat.ui.screens.modal import Modal
from docchat.ui.themes import Palette
from docchat.ui.widgets.block_view import BlockView
from docchat.utils.text import clean, one_line

LINES_A_BLOCK = 50
LONGEST_LINE = 4_000
MOST_CHARACTERS = 20_000_000


@dataclass(eq=False)
class OutputLines(Block):
    """Some lines of an output from row `first`, each of which may open a place.

    >>> [line.plain for line in OutputLines(["one", "two"], 0, Printout("", Output(""))).draw(40, Palette()).lines]
    ['one', 'two']
    """

    lines: Sequence[str]
    first: int
    printout: Printout

    def __post_init__(self) -> None:
        """Guess that no line wraps."""
        self.height, self.has_targets = len(self.lines), bool(self.printout.output.places)

    def draw(self, width: int, palette: Palette) -> Drawn:
        """Draw the lines. A table's don't wrap, but scroll sideways."""
        drawn, output = Drawn(), self.printout.output
        hanging = "  " if output.places else ""
        for row, line in enumerate(self.lines, self.first):
            text = decorated(Text(clean(line).expandtabs(4)), row, self.printout, palette)
            lines = [text] if output.style == "table" else wrap(text, width, rest=hanging)
            drawn.add(lines, target_of(output, row))
        return drawn


def output_blocks(printout: Printout) -> list[Block]:
    """Give all of an output, as far as is sensible to hold; this may read files, so it runs in a thread.

    >>> [block.height for block in output_blocks(Printout("", Output("line\\n" * 59 + "end")))]
    [50, 10]
    """
    lines = _whole_text(printout.output).split("\n")
    if printout.output.places:
        # Places go by row, so a long line is cut and not broken into more.
        lines = [line[:LONGEST_LINE] for line in lines]
    else:
        lines = [line[at : at + LONGEST_LINE] for line in lines for at in range(0, len(line) or 1, LONGEST_LINE)]
    return [OutputLines(lines[at : at + LINES_A_BLOCK], at, printout) for at in range(0, len(lines), LINES_A_BLOCK)]


def _whole_text(output: Output) -> str:
    """Gather an output that comes in pieces.

    >>> _whole_text(Output("one", everything=lambda: iter(["one", " and two"])))
    'one and two'
    """
    if not output.everything:
        return output.text
    pieces, size = [], 0
    for piece in output.everything():
        pieces.append(piece)
        size += len(piece)
        if size > MOST_CHARACTERS:
            pieces.append("\n… The rest is too long to show here; run the command from a shell to get it all.")
            break
    return "".join(pieces)


class Pager(Modal[None]):
    """Scrolls through blocks until Esc."""

    BINDINGS = [Binding("escape,q,f1", "dismiss(None)"), Binding("n", "step(1)"), Binding("N", "step(-1)")]

    def __init__(self, title: str, blocks: Sequence[Block]) -> None:
        """Keep what to show."""
        super().__init__()
        self.view, self._title, self._blocks = BlockView(id="pager"), title, blocks

    def compose(self) -> ComposeResult:
        """Frame the view with the title and the keys."""
        keys = "[@click=screen.dismiss(None)]Esc closes[/]"
        if any(block.has_targets for block in self._blocks):
            keys = f"n N step · Enter opens · {keys}"
        self.view.border_title, self.view.border_subtitle = Text(one_line(self._title)), keys
        yield self.view

    def on_mount(self) -> None:
        """Show the blocks."""
        self.view.add(*self._blocks)

    def action_step(self, step: int) -> None:
        """Mark the next or previous hit, from the top."""
        self.view.cursor = self.view.cursor or (0, -1)
        self.view.action_step(step)
