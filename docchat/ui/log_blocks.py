"""What the chat log holds, apart from replies: the first screen, questions, notices and commands' output."""

import base64
import io
import re
from dataclasses import dataclass

from rich.color import Color
from rich.style import Style
from rich.text import Text

from docchat.display import clean, count
from docchat.events import Output
from docchat.ui.block_view import Block, Drawn
from docchat.ui.drawing import colour, shade, table_row, wrap
from docchat.ui.themes import Palette

SHOWN_LINES = 24
SHOWN_CHARACTERS = 600
PREVIEW_ROWS = 14
TRIES = (("Ask", "a question in plain words"), ("Click", "a file to read it"),
         ("/search", "finds passages"), ("/each", "asks every file at once"), ("@file", "points at one file"),
         ("F1", "lists keys and commands"))


@dataclass(eq=False)
class Welcome(Block):
    """The first screen: what this is and what to try.

    >>> Welcome("office", []).draw(60, Palette()).lines[1].plain
    'docchat'
    """

    folder: str
    notices: list[str]

    def draw(self, width: int, palette: Palette) -> Drawn:
        """Draw the name, the things to try, and the notices."""
        drawn = Drawn([Text(), Text("docchat", palette.primary + Style(bold=True))])
        drawn.add(wrap(Text.assemble("Ask about the files in ", (clean(self.folder), "bold"),
                                     ". Each quote is checked against its file."), width))
        drawn.add([Text()])
        for name, does in TRIES:
            drawn.add(wrap(Text(does, palette.muted), width, Text(f"{name:9}", palette.accent)))
        for notice in self.notices:
            drawn.add([Text(), *wrap(Text(clean(notice), palette.muted), width, *[Text("▎ ", palette.warning)] * 2)])
        return drawn


@dataclass(eq=False)
class Question(Block):
    """What the user sent; a long paste is shown by its start.

    >>> [line.plain for line in Question("[/bold] Who?").draw(16, Palette()).lines]
    ['', '❯ [/bold] Who?  ']
    """

    text: str
    has_targets = True

    def draw(self, width: int, palette: Palette) -> Drawn:
        """Draw the text on a shaded band."""
        lines = wrap(Text(clean(self.text[:4_000]), "bold"), width, Text("❯ ", palette.primary))
        drawn = Drawn([Text(), *shade(lines[:SHOWN_LINES // 2], width, palette.shaded)])
        if len(lines) > SHOWN_LINES // 2:
            drawn.add([Text(f"  … {count(len(self.text), 'character')}", palette.muted)], Output(self.text))
        return drawn


@dataclass(eq=False)
class Remark(Block):
    """A notice or an error, told apart by symbol as well as colour.

    >>> Remark("No such file.", is_error=True).draw(40, Palette()).lines[1].plain
    '✗ No such file.'
    """

    text: str
    is_error: bool = False
    hint: str = ""
    has_gap: bool = True

    def draw(self, width: int, palette: Palette) -> Drawn:
        """Draw the sentence, and under it what can be done."""
        symbol = Text("✗ ", palette.error) if self.is_error else Text("› ", palette.warning)
        lines = wrap(Text(clean(self.text), palette.error if self.is_error else palette.muted), width, symbol)
        hint = wrap(Text(self.hint, palette.muted), width, "  ") if self.hint else []
        return Drawn([Text()] * self.has_gap + lines + hint)


@dataclass(eq=False)
class Printed(Block):
    """The first part of a command's output, with a last line that opens the rest.

    >>> Printed(Output("line\\n" * 99 + "end")).draw(60, Palette()).lines[-1].plain
    '… 100 lines · Ctrl+O opens all'
    """

    output: Output
    has_gap: bool = True
    has_targets = True

    def draw(self, width: int, palette: Palette) -> Drawn:
        """Draw the lines that fit, each opening its place."""
        output, drawn = self.output, Drawn([Text()] * self.has_gap)
        most = SHOWN_LINES * (8 if output.style in ("stream", "stderr", "findings") else 1)
        shown = output.text.split("\n", most + 1)
        is_cut = len(shown) > most or any(len(line) > SHOWN_CHARACTERS for line in shown)
        shown = [clean(line[:SHOWN_CHARACTERS]).expandtabs(4) for line in shown[:most]]
        if output.places:
            shown = [re.sub(r"^(.+?[:.]\d+:)\s*", r"\1 ", line) if row in output.places and output.places[row].quote
                     and line.startswith(output.places[row].path) else line for row, line in enumerate(shown)]
        for row, line in enumerate(colour("\n".join(shown), output.source.path if output.source else "", palette)):
            if len(drawn.lines) > most * 3 // 2:
                is_cut = True
                break
            _decorate(line, row, output, palette)
            if output.style == "table" and line.cell_len > width:
                line.truncate(width, overflow="ellipsis")
                is_cut = True
            hanging = "  " if output.places else " " * min(12, len(line.plain) - len(line.plain.lstrip(" ")))
            drawn.add(wrap(line, width, rest=hanging), output.places.get(row))
        if output.image:
            drawn.add(preview(output.image, width))
        elif is_cut or output.source:
            lines = count(output.text.count("\n") + 1, "line") + (" and more" if output.everything else "")
            more = f"… {lines} · Ctrl+O opens all" if is_cut else "Ctrl+O opens it"
            drawn.add(wrap(Text(more, palette.primary), width), output.source or output)
        return drawn


def _decorate(line: Text, row: int, output: Output, palette: Palette) -> None:
    """Colour a line of output by what it is: an error, a table's head, or a hit with its place.

    >>> line = Text("oops"); _decorate(line, 0, Output("oops", "stderr"), Palette()); len(line.spans)
    1
    """
    if output.style == "stderr":
        line.stylize(palette.error)
    elif output.style == "table" and line.plain.startswith("─"):
        line.stylize(palette.faint)
    elif place := output.places.get(row):
        if label := re.match(rf"[\d. ]{{0,5}}?({re.escape(clean(place.path))}( p\.\d+)?(:[\d-]+)?)", line.plain):
            line.stylize(palette.primary, *label.span(1))
        if place.quote and len(place.quote) < 80:
            line.highlight_words([place.quote], palette.found)


def preview(url: str, width: int) -> list[Text]:
    """Draw an image with two pixels in each cell.

    >>> from PIL import Image
    >>> from docchat.tools.load_image import load_image
    >>> Image.new("RGB", (4, 2), "red").save("red.png"); preview(load_image("red.png").image, 9)[0].plain
    '▀▀▀▀'
    """
    from PIL import Image
    image = Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2])))
    image.thumbnail((min(width, 64), PREVIEW_ROWS * 2))
    data = image.convert("RGB").tobytes()

    def pixel(x: int, y: int) -> Color:
        """Give a pixel's colour; an odd last row is doubled."""
        at = 3 * (min(y, image.height - 1) * image.width + x)
        return Color.from_rgb(*data[at:at + 3])

    return [Text.assemble(*(("▀", Style(color=pixel(x, y), bgcolor=pixel(x, y + 1))) for x in range(image.width)))
            for y in range(0, image.height, 2)]


@dataclass(eq=False)
class EachRow(Block):
    """The heading or one row of an /each table. A narrow log puts the answer under the file.

    >>> EachRow(Output("", "row", cells=("a.pdf", "90 days", "✓ p.3"))).draw(40, Palette()).lines[1].plain
    '  90 days ✓ p.3'
    """

    output: Output
    is_shaded: bool = False
    has_targets = True

    def draw(self, width: int, palette: Palette) -> Drawn:
        """Draw the three cells."""
        is_heading, drawn = self.output.style == "heading", Drawn()
        file, answer, source = (Text(clean(cell), "bold" if is_heading else "") for cell in self.output.cells)
        if not is_heading:
            file.stylize(palette.primary)
            answer.stylize(palette.warning if answer.plain.startswith("not read") else
                           palette.muted if answer.plain.startswith("not found") else "")
            source.stylize(palette.error if "✗" in source else palette.success if "✓" in source else palette.muted)
        if width < 60:
            lines = [] if is_heading else [*wrap(file, width), *wrap(Text.assemble(answer, " ", source), width, "  ")]
        else:
            first = min(36, width * 3 // 10)
            lines = table_row([file, answer, source], [first, width - first - 14, 10])
        if is_heading:
            lines = [Text(), *lines, *[Text("─" * width, palette.faint)] * bool(lines)]
        drawn.add(shade(lines, width, palette.shaded) if self.is_shaded else lines, self.output.places.get(0))
        return drawn
