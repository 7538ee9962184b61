"""A command's output in the log: its first lines, or an image's preview."""

import base64
import io
import re
from dataclasses import dataclass, replace

from rich.color import Color
from rich.style import Style
from rich.text import Text

from docchat.documents.endings import is_sheet
from docchat.events import Output
from docchat.places import Place
from docchat.ui.messages import Finding, Printout, Target
from docchat.ui.render.blocks import Block, Drawn
from docchat.ui.render.lines import colour, fit, wrap
from docchat.ui.themes import Palette
from docchat.utils.text import clean, count

SHOWN_LINES = 24
SHOWN_CHARACTERS = 600
PASSAGE_ROWS = 3
DEEPEST_INDENT = 12
LONGEST_HIGHLIGHT = 80
LIST_MARK = len("10. ")
PREVIEW_SIZE = (64, 28)
"""An image's most pixels across and down; a row of cells holds two rows of pixels."""


def target_of(output: Output, row: int) -> Target | None:
    """Give what a line of an output opens.

    >>> target_of(Output("1. a.py:2", "findings", {0: Place("a.py", line=2)}), 0)
    Finding(place=Place(path='a.py', ...))
    """
    place = output.places.get(row)
    return Finding(place) if place and output.style == "findings" else place


def decorated(line: Text, row: int, printout: Printout, palette: Palette) -> Text:
    """Colour a line by what it is: an error, a redline, or a hit with its place and words.

    >>> hit = Printout("/grep fee", Output("a.md:1:fee", places={0: Place("a.md", line=1)}))
    >>> decorated(Text("a.md:1:fee"), 0, hit, Palette()).plain
    'a.md:1: fee'
    """
    output = printout.output
    if output.style == "stderr":
        line.stylize(palette.error)
    elif row in output.marks:
        styles = {"heading": Style(bold=True), "removed": palette.error + Style(strike=True), "added": palette.success}
        for start, end, kind in output.marks[row]:
            line.stylize(styles[kind], start, end)
    elif place := output.places.get(row):
        label = _label_span(line.plain, place)
        if label:
            start, end = label
            if line.plain[end : end + 1] == ":":
                line = Text(f"{line.plain[:end]}: {line.plain[end + 1 :].lstrip()}")
            line.stylize(palette.primary, start, end)
        if printout.query and not label:
            words = re.findall(r"\w{4,}", printout.query)
            for word in words:
                line.highlight_words([word], Style(bold=True) + palette.warning, case_sensitive=False)
        elif place.quote and len(place.quote) < LONGEST_HIGHLIGHT:
            line.highlight_words([place.quote], palette.found)
    return line


def _label_span(line: str, place: Place) -> tuple[int, int] | None:
    """Find the place's name, as fully as it is written, at the start of a line.

    >>> _label_span("1. a.pdf p.3", Place("a.pdf", 3, 14)), _label_span("  text", Place("a.pdf"))
    ((3, 12), None)
    """
    for shown in (place, replace(place, end_line=None), Place(place.path, place.page), Place(place.path)):
        label = clean(str(shown))
        if 0 <= (start := line.find(label)) <= LIST_MARK:
            return start, start + len(label)
    return None


@dataclass(eq=False)
class PrintedBlock(Block):
    """As much of a command's output as `rows` allows, with a last line that opens the rest.

    >>> PrintedBlock(Printout("/cat a", Output("line\\n" * 99 + "end"))).draw(60, Palette()).lines[-1].plain
    '… 100 lines · Ctrl+O opens all'
    """

    printout: Printout
    rows: int = SHOWN_LINES
    has_gap: bool = True
    has_targets = True

    def draw(self, width: int, palette: Palette) -> Drawn:
        """Draw the lines that fit, and what opens the rest."""
        output, drawn = self.printout.output, Drawn()
        if self.has_gap:
            drawn.add([Text()])
        is_whole = self._draw_lines(drawn, width, palette)
        if output.image:
            drawn.add(preview(output.image, width))
        elif not is_whole or output.source:
            more = "Ctrl+O opens it" if is_whole else f"… {self._amount()} · Ctrl+O opens all"
            drawn.add(wrap(Text(more, palette.primary), width), output.source or self.printout)
        return drawn

    def _draw_lines(self, drawn: Drawn, width: int, palette: Palette) -> bool:
        """Add the lines that fit, each opening its place, and tell whether that was all of the output."""
        output, is_search = self.printout.output, bool(self.printout.query)
        shown = output.text.split("\n", self.rows)
        is_whole = not is_search and len(shown) <= self.rows and max(map(len, shown)) <= SHOWN_CHARACTERS
        code = "\n".join(clean(line[:SHOWN_CHARACTERS]).expandtabs(4) for line in shown[: self.rows])
        for row, line in enumerate(colour(code, output.source.path if output.source else "", palette)):
            line = decorated(line, row, self.printout, palette)
            if line.cell_len > width and self._is_in_columns:
                line, is_whole = fit(line, width), False
            lines = self._wrapped(line, width)
            # A passage's heading is not shown without room for its text.
            needed = len(lines) + (PASSAGE_ROWS if is_search and line.plain[:1].strip() else 0)
            if row and len(drawn.lines) + needed > self.rows + 1:
                return False
            drawn.add(lines, target_of(output, row))
        return is_whole

    @property
    def _is_in_columns(self) -> bool:
        """Whether a line that wrapped would run under the wrong headers."""
        output = self.printout.output
        return output.style == "table" or bool(output.source and is_sheet(output.source.path))

    def _wrapped(self, line: Text, width: int) -> list[Text]:
        """Wrap a line under its own start. A long passage is shown from a little before its first match."""
        output = self.printout.output
        indent = min(DEEPEST_INDENT, len(line.plain) - len(line.plain.lstrip(" ")))
        hanging = " " * indent
        if output.style == "findings":
            hanging = " " * len("1. ")
        elif output.places:
            hanging = "  "
        if not self.printout.query:
            return wrap(line, width, rest=hanging)[: self.rows]
        first_match = min((span.start for span in line.spans), default=0)
        if indent and first_match > width * (PASSAGE_ROWS - 1):
            line = Text("  … ") + line[line.plain.rfind(" ", 0, first_match - width) + 1 :]
        return wrap(line, width, rest=hanging)[:PASSAGE_ROWS]

    def _amount(self) -> str:
        """Say how much there is in all."""
        output = self.printout.output
        if self.printout.query:
            return count(len({str(place) for place in output.places.values()}), "passage")
        lines = count(output.text.count("\n") + 1, "line")
        return f"{lines} and more" if output.everything else lines


def preview(url: str, width: int) -> list[Text]:
    """Draw an image with two pixels in each cell.

    >>> from PIL import Image
    >>> from docchat.tools.load_image import load_image
    >>> Image.new("RGB", (4, 2), "red").save("red.png"); preview(load_image("red.png").image, 9)[0].plain
    '▀▀▀▀'
    """
    from PIL import Image

    image = Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2])))
    image.thumbnail((min(width, PREVIEW_SIZE[0]), PREVIEW_SIZE[1]))
    data = image.convert("RGB").tobytes()

    def pixel(x: int, y: int) -> Color:
        """Give a pixel's colour; an odd last row is doubled."""
        at = 3 * (min(y, image.height - 1) * image.width + x)
        return Color.from_rgb(*data[at : at + 3])

    return [
        Text.assemble(*(("▀", Style(color=pixel(x, y), bgcolor=pixel(x, y + 1))) for x in range(image.width)))
        for y in range(0, image.height, 2)
    ]
