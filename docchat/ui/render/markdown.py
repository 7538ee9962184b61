"""One piece of Markdown as screen lines. Links are shown and never followed, and HTML stays text."""

import re
from collections.abc import Mapping, Sequence
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from rich.style import Style
from rich.text import Text

from docchat.ui.render.charts import bars
from docchat.ui.render.grid_order import amount
from docchat.ui.render.lines import code_band, colour, styled_width, table_row, wrap
from docchat.ui.themes import Palette
from docchat.utils.columns import GAP, fitted_widths, natural_widths
from docchat.utils.text import clean

NARROWEST = 6
NARROWEST_COLUMN = 7
"""A table whose columns would be squeezed below this is drawn as a list."""
_SLOT = re.compile("\ue000(\\d{1,6})\ue001")
_EMPHASIS = {"strong": Style(bold=True), "em": Style(italic=True), "s": Style(strike=True)}


def slot(index: int) -> str:
    """Give the placeholder that is drawn as one of the ready-made inserts.

    >>> Drawer(Palette(), [Text("[1]")]).draw("See *this* " + slot(0), 40)[0].plain
    'See this [1]'
    """
    return f"\ue000{index}\ue001"


@cache
def _parser() -> MarkdownIt:
    """Make the parser once.

    >>> _parser().options["html"]
    False
    """
    return MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])


class Drawer:
    """Draws Markdown in a palette; `number` renumbers a list that goes on from an earlier piece.

    >>> for line in Drawer(Palette()).draw("# Fees\\n- [$40](a.md) &#x202e;\\n\\n|a|b|\\n|-|-:|\\n|one|2|", 20):
    ...     print(line.plain)
    Fees
    <BLANKLINE>
    • $40 (a.md) �
    <BLANKLINE>
    a    b
    ──────
    one  2
    """

    def __init__(
        self,
        palette: Palette,
        inserts: Sequence[Text] = (),
        number: int | None = None,
        reflows: bool = False,
        bands: Mapping[str, list[Text]] | None = None,
    ) -> None:
        """Keep what every part of the piece is drawn with.

        A file `reflows`, since its line breaks are only its editor's. `bands` has lines to draw under a paragraph that
        holds a slot.
        """
        self._reflows, self._bands = reflows, bands or {}
        self.palette, self.inserts, self._number = palette, inserts, number

    def draw(self, source: str, width: int) -> list[Text]:
        """Draw the source at a width."""
        return self._blocks(SyntaxTreeNode(_parser().parse(clean(source))).children, width, has_gaps=True)

    def _blocks(self, nodes: Sequence[SyntaxTreeNode], width: int, has_gaps: bool) -> list[Text]:
        """Draw blocks one below another."""
        lines: list[Text] = []
        for node in nodes:
            if has_gaps and lines:
                lines.append(Text())
            lines += self._block(node, max(NARROWEST, width))
        return lines

    def _block(self, node: SyntaxTreeNode, width: int) -> list[Text]:
        """Draw one block."""
        palette = self.palette
        match node.type:
            case "heading":
                style = Style(bold=True) + (palette.primary if node.tag in ("h1", "h2") else None)
                return wrap(Text.assemble(self._inline(node), style=style), width)
            case "fence" | "code_block":
                return self._code(node, width)
            case "blockquote":
                return [
                    Text.assemble(("▎ ", palette.accent), line)
                    for line in self._blocks(node.children, width - 2, has_gaps=True)
                ]
            case "bullet_list" | "ordered_list":
                return self._list(node, width)
            case "table":
                return self._table(node, width)
            case "hr":
                return [Text("─" * width, palette.faint)]
        slots = (found[0] for child in node.children for found in _SLOT.finditer(child.content))
        return [*wrap(self._inline(node), width), *(line for slot in slots for line in self._bands.get(slot, ()))]

    def _code(self, node: SyntaxTreeNode, width: int) -> list[Text]:
        """Draw a fence in its language's colours."""
        language = (node.info.split() or [""])[0]
        return code_band(
            colour(node.content.removesuffix("\n").expandtabs(4), language, self.palette), width, self.palette
        )

    def _list(self, node: SyntaxTreeNode, width: int) -> list[Text]:
        """Draw a list, with each item's lines hanging from its marker."""
        first, self._number = self._number or int(node.attrs.get("start", 1)), None
        lines = []
        for number, item in enumerate(node.children, first):
            marker = f"{number}. " if node.type == "ordered_list" else "• "
            body = self._blocks(item.children, width - len(marker), has_gaps=False) or [Text()]
            lines += [
                Text.assemble(" " * len(marker) if row else (marker, self.palette.primary), line)
                for row, line in enumerate(body)
            ]
        return lines

    def _table(self, node: SyntaxTreeNode, width: int) -> list[Text]:
        """Draw a table, its columns wrapped to fit; with too many for that, a row is a short list.

        Labels and one column of numbers to the right get bars.
        """
        rows = [[self._inline(cell) for cell in row.children] for part in node.children for row in part.children]
        for cell in rows[0]:
            cell.stylize("bold")
        wanted = natural_widths(rows, styled_width, max(width, NARROWEST_COLUMN))
        widths = fitted_widths(wanted, width)
        is_cramped = any(got < min(NARROWEST_COLUMN, want) for got, want in zip(widths, wanted))
        cuts_number = any(
            len(cell) > got and amount(cell.plain) is not None for row in rows for cell, got in zip(row, widths)
        )
        if len(rows) > 1 and (is_cramped or cuts_number):
            return [
                line
                for row in rows[1:]
                for column, (name, cell) in enumerate(zip(rows[0], row))
                for line in wrap(Text.assemble(name, ": ", cell), width, "  " if column else "• ")
            ]
        to_right = ["right" in str(cell.attrs.get("style")) for cell in node.children[0].children[0].children]
        rule = Text("─" * (sum(widths) + len(GAP) * (len(widths) - 1)), self.palette.faint)
        heading, *body = (table_row(row, widths, to_right) for row in rows)
        if to_right == [False, True]:
            sizes = [amount(row[1].plain) for row in rows[1:]]
            room = width - rule.cell_len - len(GAP) if None not in sizes else 0
            for lines, bar in zip(body, bars(sizes, room, self.palette)):
                lines[0].append(GAP).append_text(bar)
        return [*heading, rule, *(line for row in body for line in row)]

    def _inline(self, node: SyntaxTreeNode) -> Text:
        """Draw the text inside a node."""
        text = Text()
        for child in node.children:
            if child.type in ("text", "code_inline"):
                style = self.palette.secondary if child.type == "code_inline" else None
                for index, part in enumerate(_SLOT.split(clean(child.content).replace("<br>", "\n"))):
                    if index % 2 == 0:
                        text.append(part, style)
                    elif int(part) < len(self.inserts):
                        text.append_text(self.inserts[int(part)])
            elif child.type == "softbreak" and self._reflows:
                text.append(" ")
            elif child.type in ("softbreak", "hardbreak"):
                text.append("\n")
            else:
                inner = self._inline(child)
                inner.stylize_before(_EMPHASIS.get(child.type, ""))
                text.append_text(inner)
                if (address := child.attrs.get("href") or child.attrs.get("src")) not in (None, inner.plain):
                    text.append(f" ({clean(str(address))})", self.palette.muted)
        return text
