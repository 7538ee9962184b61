"""Tables in the log: as many rows and whole columns as fit, with a chart where one helps."""

from dataclasses import dataclass

from rich.text import Text

from docchat.events import TypedTable
from docchat.ui.messages import Target
from docchat.ui.render.blocks import Block, Drawn
from docchat.ui.render.charts import bars, plot
from docchat.ui.render.grid import GridRows
from docchat.ui.render.lines import wrap
from docchat.ui.themes import Palette
from docchat.utils.columns import GAP
from docchat.utils.text import count, one_line

FEWEST_ROWS = 4
HEADING_ROWS = 2


def draw_rows(
    rows: GridRows, most: int, width: int, palette: Palette, has_bars: bool = False
) -> tuple[list[Text], str]:
    """Draw the first rows under their heading, and say what is left out.

    >>> from docchat.ui.render.grid import ResultRows
    >>> table = TypedTable(("city", "cost"), ("text", "number"), [["Oslo", 4], ["Rome", 8], ["Bern", 1]])
    >>> lines, rest = draw_rows(ResultRows(table), 2, 20, Palette(), has_bars=True)
    >>> print(*(line.plain for line in lines), rest, sep="\\n")
    city  cost
    ────  ────
    Oslo     4  ▇▇▇▇
    Rome     8  ▇▇▇▇▇▇▇▇
    1 more row
    """
    shown = range(min(most, len(rows)))
    widths = rows.widths(shown, palette)
    slots = rows.slots(widths, 0, width)
    body = [rows.line(rows.drawn(index, palette), slots) for index in shown]
    if has_bars and body and len(slots) == len(widths):
        room = width - body[0].cell_len - len(GAP)
        for line, bar in zip(body, bars([rows.cells(index)[-1] for index in shown], room, palette)):
            line.append(GAP).append_text(bar)
    left_out = []
    if rows.is_partial or not rows.is_whole:
        left_out.append("more rows")
    elif len(rows) > len(shown):
        left_out.append(count(len(rows) - len(shown), "more row"))
    if len(slots) < len(widths):
        left_out.append(count(len(widths) - len(slots), "more column"))
    rule = Text(GAP.join("─" * slot.width for slot in slots), palette.faint)
    return [rows.line(rows.heading(), slots), rule, *body], ", ".join(left_out)


@dataclass(eq=False)
class TableBlock(Block):
    """A query's result, or the start of a sheet. A click on it opens the whole.

    >>> from docchat.ui.render.grid import ResultRows
    >>> table = TypedTable(("n",), ("number",), [])
    >>> [line.plain for line in TableBlock(ResultRows(table), None, 9, table).draw(40, Palette()).lines]
    ['', 'n', '─', '0 rows · Ctrl+O opens it']
    """

    rows: GridRows
    target: Target | None
    most_rows: int
    table: TypedTable | None = None
    title: str = ""
    has_hint: bool = True
    """It is the last table of its output, and so says which key opens that."""
    has_targets = True

    def draw(self, width: int, palette: Palette) -> Drawn:
        """Draw the title, the rows, any plot, and what opens the rest."""
        drawn, table = Drawn([Text()]), self.table
        if self.title:
            drawn.add(wrap(Text(one_line(self.title), palette.muted), width))
        chart = plot(table, width, palette) if table else []
        if chart:
            chart.insert(0, Text())
        most = max(FEWEST_ROWS, self.most_rows - len(chart) - len(drawn.lines) - HEADING_ROWS + 1)
        has_bars = table is not None and not chart and table.kinds in (("text", "number"), ("date", "number"))
        lines, left_out = draw_rows(self.rows, most, width, palette, has_bars)
        drawn.add([*lines, *chart], self.target)
        if left_out:
            drawn.add(wrap(Text(f"… {left_out} · Ctrl+O opens all", palette.primary), width), self.target)
        elif self.has_hint and len(self.rows) != 1:
            hint = f"{count(len(self.rows), 'row')} · " if not self.title else ""
            drawn.add(wrap(Text(f"{hint}Ctrl+O opens it", palette.muted), width), self.target)
        return drawn
