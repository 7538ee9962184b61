"""What the chat log holds, apart from replies: the first screen, questions, notices and commands' output."""

import base64
import io
import re
from dataclasses import dataclass

from rich.cells import cell_len
from rich.color import Color
from rich.style import Style
from rich.text import Text

from docchat.events import Output
from docchat.ui.render.blocks import Block, Drawn
from docchat.ui.render.lines import colour, shade, table_row, wrap
from docchat.ui.themes import Palette
from docchat.utils.text import clean, count

SHOWN_LINES = 24
SHOWN_CHARACTERS = 600
PASSAGE_ROWS = 3
PREVIEW_ROWS = 14
TRIES = (
    ("/search", "finds passages"),
    ("/each", "asks every file at once"),
    ("@file", "points at one file"),
    ("/help", "lists commands and keys"),
)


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
        drawn.add(
            wrap(
                Text.assemble(
                    "Ask about the files in ",
                    (clean(self.folder), "bold"),
                    ", or pick one from the tree to read it. Each quote in an answer is checked against its file.",
                ),
                width,
            )
        )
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
        drawn = Drawn([Text(), *shade(lines[: SHOWN_LINES // 2], width, palette.shaded)])
        if len(lines) > SHOWN_LINES // 2:
            drawn.add(
                [Text(f"  … {count(len(self.text), 'character')}", palette.muted)],
                PrintedBlock(Output(self.text), "Your message"),
            )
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
class PrintedBlock(Block):
    """As much of a command's output as `rows` allows, with a last line that opens the rest.

    >>> PrintedBlock(Output("line\\n" * 99 + "end")).draw(60, Palette()).lines[-1].plain
    '… 100 lines · Ctrl+O opens all'
    """

    output: Output
    command: str = ""
    rows: int = SHOWN_LINES
    has_gap: bool = True
    has_targets = True

    def draw(self, width: int, palette: Palette) -> Drawn:
        """Draw the lines that fit, each opening its place."""
        output, drawn = self.output, Drawn([Text()] * self.has_gap)
        is_search = self.command.startswith("/search")
        shown = output.text.split("\n", self.rows)
        is_cut = is_search or len(shown) > self.rows or any(len(line) > SHOWN_CHARACTERS for line in shown)
        code = "\n".join(clean(line[:SHOWN_CHARACTERS]).expandtabs(4) for line in shown[: self.rows])
        edge = table_edge(code, width) if output.style == "table" else None
        for row, line in enumerate(colour(code, output.source.path if output.source else "", palette)):
            line = self.decorated(line, row, palette)
            if edge and line.cell_len > edge:
                line.truncate(edge)
                line.append(" …", palette.muted)
                is_cut = True
            indent = min(12, len(line.plain) - len(line.plain.lstrip(" ")))
            hanging = " " * (3 if output.style == "findings" else 2 if output.places else indent)
            if is_search and indent and (match := min((span.start for span in line.spans), default=0)) > width * 2:
                line = Text("  … ") + line[line.plain.rfind(" ", 0, match - width) + 1 :]
            lines = wrap(line, width, rest=hanging)[: PASSAGE_ROWS if is_search else self.rows]
            is_heading = is_search and line.plain[:1].strip() != ""
            if row and len(drawn.lines) + len(lines) + PASSAGE_ROWS * is_heading > self.rows + 1:
                is_cut = True
                break
            drawn.add(lines, output.places.get(row))
        if output.image:
            drawn.add(preview(output.image, width))
        elif is_cut or output.source:
            amount = (
                count(output.text.count("\n\n") + 1, "passage")
                if is_search
                else count(output.text.count("\n") + 1, "line") + " and more" * bool(output.everything)
            )
            more = f"… {amount} · Ctrl+O opens all" if is_cut else "Ctrl+O opens it"
            drawn.add(wrap(Text(more, palette.primary), width), output.source or self)
        return drawn

    def decorated(self, line: Text, row: int, palette: Palette) -> Text:
        """Colour a line by what it is: an error, a table's rule, or a hit with its place and words."""
        output, place = self.output, self.output.places.get(row)
        if output.style == "stderr":
            line.stylize(palette.error)
        elif output.style == "table" and line.plain.startswith("─"):
            line.stylize(palette.faint)
        elif place:
            label = re.match(rf"[\d. ]{{0,5}}?({re.escape(clean(place.path))}( p\.\d+)?(:[\d-]+)?)(:\s*)?", line.plain)
            if label and label[4]:
                line = Text(f"{line.plain[: label.end(1)]}: {line.plain[label.end() :]}")
            if label:
                line.stylize(palette.primary, *label.span(1))
            if self.command.startswith("/search") and not label:
                words = re.findall(r"\w{4,}", self.command.partition("--in")[0])[1:]
                line.highlight_words(words or ["\0"], Style(bold=True) + palette.warning, case_sensitive=False)
            elif place.quote and len(place.quote) < 80:
                line.highlight_words([place.quote], palette.found)
        return line


def table_edge(table: str, width: int) -> int | None:
    """Say where to cut a table that is too wide: between columns, so that no number loses digits.

    >>> table_edge("a     cost\\n────  ───────\\none   6386.00", 10)
    4
    """
    lines = table.split("\n")
    if max(map(cell_len, lines)) <= width:
        return None
    rule = next((line for line in lines if line.startswith("─")), "")
    return max((run.end() for run in re.finditer("─+", rule) if run.end() <= width - 2), default=width - 2)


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
        return Color.from_rgb(*data[at : at + 3])

    return [
        Text.assemble(*(("▀", Style(color=pixel(x, y), bgcolor=pixel(x, y + 1))) for x in range(image.width)))
        for y in range(0, image.height, 2)
    ]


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
            answer.stylize(
                palette.warning
                if answer.plain.startswith("not read")
                else palette.muted
                if answer.plain.startswith("not found")
                else ""
            )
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
