"""Text to screen lines: wrapping, syntax colours and tables. Nothing here needs a widget."""

import io
import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import zip_longest
from typing import TYPE_CHECKING

from rich.cells import set_cell_size
from rich.console import Console
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual.strip import Strip

from docchat.ui.render.selection import joint
from docchat.ui.themes import Palette
from docchat.utils.columns import aligned_row

if TYPE_CHECKING:
    from pygments.lexer import Lexer

CONSOLE = Console(file=io.StringIO())
LONGEST_COLOURED_LINE = 2_000
NARROWEST_LINE = 4
HANGING = 3
LOADING: set[str] = set()
"""Languages and files whose lexers a thread is still loading."""
_CUT_NUMBER = re.compile(r"\d[\d.,]*$")
_TOKEN_STYLES = (
    ("Token.Comment", "muted"),
    ("Token.Literal.String", "success"),
    ("Token.Literal", "warning"),
    ("Token.Keyword", "accent"),
    ("Token.Operator.Word", "accent"),
    ("Token.Name.Function", "primary"),
    ("Token.Name.Class", "primary"),
    ("Token.Name.Tag", "primary"),
    ("Token.Name.Builtin", "secondary"),
    ("Token.Name.Attribute", "secondary"),
    ("Token.Name.Decorator", "warning"),
    ("Token.Generic.Heading", "primary"),
    ("Token.Generic.Subheading", "primary"),
    ("Token.Generic.Inserted", "success"),
    ("Token.Generic.Deleted", "error"),
)
# Looking a lexer up by file name compiles hundreds of patterns; most endings are a lexer's alias anyway.
_ALIASES = {
    "yml": "yaml",
    "htm": "html",
    "h": "c",
    "mjs": "js",
    "cc": "cpp",
    "hpp": "cpp",
    "pyi": "py",
    "kt": "kotlin",
    "svg": "xml",
    "jsonl": "json",
}


def wrap(text: Text, width: int, first: Text | str = "", rest: Text | str | None = None) -> list[Text]:
    """Wrap text after a prefix; later lines get `rest`, or as many spaces.

    >>> [line.plain for line in wrap(Text("ninety days' written notice"), 16, "• ")]
    ["• ninety days'", '  written notice']
    """
    room = max(NARROWEST_LINE, width - len(first))
    if text.cell_len <= room and "\n" not in text.plain and "\t" not in text.plain:
        return [Text.assemble(first, text)]
    later = " " * len(first) if rest is None else rest
    room = max(NARROWEST_LINE, min(room, width - len(later)))
    lines: list[Text] = []
    for paragraph in text.split(allow_blank=True):
        paragraph.expand_tabs(4)
        source, at = paragraph.plain, 0
        for index, line in enumerate(paragraph.wrap(CONSOLE, room, overflow="fold")):
            line.rstrip()
            start = max(at, source.find(line.plain, at))
            # What the wrapping took out is noted on the line, so that copying can put it back.
            glue = source[at:start] if index else "\n"
            at = start + len(line)
            lines.append(Text.assemble(later if lines else first, line))
            if len(lines) > 1:
                lines[-1].stylize(joint(len(later), glue), 0, 1)
    return lines


def fit(cell: Text, width: int, is_to_right: bool = False) -> Text:
    """Pad a cell to a width, or cut it with a mark. A number is left out rather than cut.

    >>> fit(Text("paid 6386.00"), 9).plain, fit(Text("7"), 3, is_to_right=True).plain
    ('paid …   ', '  7')
    """
    if cell.cell_len > width:
        kept = set_cell_size(cell.plain, max(0, width - 1))
        if re.match(r"[.,]?\d", cell.plain[len(kept) :]):
            kept = _CUT_NUMBER.sub("", kept)
        cell = cell[: len(kept)]
        cell.truncate(max(0, width - 1))
        cell.append("…")
    space = " " * (width - cell.cell_len)
    return Text.assemble(space, cell) if is_to_right else Text.assemble(cell, space)


def shade(lines: list[Text], width: int, style: Style) -> list[Text]:
    """Give lines a background across the whole width.

    >>> shade([Text("a")], 3, Style(bgcolor="black"))[0].plain
    'a  '
    """
    for line in lines:
        line.pad_right(max(0, width - line.cell_len))
        line.stylize_before(style)
    return lines


def finished(line: Text, base: Style) -> Strip:
    """Turn a line into what the screen takes.

    >>> finished(Text("Fees", "bold"), Style())._segments
    [Segment('Fees', Style(bold=True))]
    """
    line = line.copy()
    line.stylize_before(line.style)
    return Strip(Segment.apply_style(line.render(CONSOLE), base))


def code_band(code: list[Text], width: int, palette: Palette) -> list[Text]:
    """Put lines of code on a shaded band; the rest of a long line is indented under its start.

    >>> [line.plain for line in code_band([Text("return fee or 0")], 12, Palette())]
    [' return   ', '   fee or 0 ']
    """
    lines, margin = [], Text.assemble((" ", joint(1, "\n")))
    for line in code:
        indent = len(line) - len(line.plain.lstrip())
        lines += wrap(line, width, margin, " " * min(width // 3, indent + HANGING))
    return shade(lines, width, palette.shaded)


@lru_cache(maxsize=64)
def lexer_for(name: str) -> "Lexer | None":
    """Find the lexer for a language or file name.

    >>> lexer_for("src/cart.py").name, lexer_for("a.pdf")
    ('Python', None)
    """
    from pygments.lexers import find_lexer_class_by_name, get_all_lexers

    alias = name.lower().rpartition("/")[2].rpartition(".")[2]
    alias = _ALIASES.get(alias, alias)
    if alias in ("text", "rtf") or not any(alias in lexer[1] for lexer in get_all_lexers(plugins=False)):
        return None
    return find_lexer_class_by_name(alias)(stripnl=False, ensurenl=True)


def colour(code: str, language: str, palette: Palette) -> list[Text]:
    """Split code into lines with syntax colours.

    >>> colour("def f():\\n    pass", "python", Palette())[1].spans
    [Span(4, 8, Style(color=Color('magenta', ...)))]
    """
    plain = code.split("\n")
    lines = [Text(line) for line in plain]
    is_plain = not language or language in LOADING or max(map(len, plain)) > LONGEST_COLOURED_LINE
    lexer = None if is_plain else lexer_for(language)
    if not lexer:
        return lines
    row = column = 0
    for _, token, value in lexer.get_tokens_unprocessed(code + "\n"):
        name = _style_name(token)
        for index, piece in enumerate(value.split("\n")):
            if index:
                row, column = row + 1, 0
            if name and piece and row < len(lines):
                lines[row].stylize(getattr(palette, name), column, column + len(piece))
            column += len(piece)
    return lines


@lru_cache(maxsize=None)
def _style_name(token: object) -> str | None:
    """Name the palette's style for a kind of token.

    >>> _style_name("Token.Comment.Single")
    'muted'
    """
    return next((name for prefix, name in _TOKEN_STYLES if str(token).startswith(prefix)), None)


def styled_width(text: Text) -> int:
    """Count the terminal cells that styled text takes.

    >>> styled_width(Text("東京", "bold"))
    4
    """
    return text.cell_len


def table_row(cells: Sequence[Text], widths: Sequence[int], to_right: Sequence[bool] = ()) -> list[Text]:
    """Lay cells side by side, each wrapped in its column.

    >>> [line.plain for line in table_row([Text("two words"), Text("7")], [5, 3], [False, True])]
    ['two      7', 'words     ']
    """
    columns = [
        [cell] if cell.cell_len <= width else list(cell.wrap(CONSOLE, width, overflow="fold"))
        for cell, width in zip(cells, widths)
    ]
    lines = []
    for wrapped in zip_longest(*columns, fillvalue=Text()):
        parts = [part.copy() for part in wrapped]
        for part in parts:
            part.rstrip()
        lines.append(Text.assemble(*aligned_row(parts, widths, styled_width, to_right)))
    return lines
