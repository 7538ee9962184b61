"""Small charts for a query's result: bars for labels and a number, and a plot for dates and a number."""

import datetime
import math
from collections.abc import Sequence

from rich.text import Text

from docchat.events import TypedTable
from docchat.tables.plain_table import spell
from docchat.ui.render.grid import MIDNIGHT
from docchat.ui.themes import Palette

BAR, SLIVER = "▇", "▏"
"""A bar is a little lower than its row, so that it stands apart from the next."""
SHORTEST_BAR, LONGEST_BAR = 6, 32
PLOT_ROWS, WIDEST_PLOT, NARROWEST_PLOT = 5, 64, 12
FEWEST_POINTS, MOST_POINTS = 3, 5_000
BLANK_BRAILLE = 0x2800
DOTS = ((0x01, 0x08), (0x02, 0x10), (0x04, 0x20), (0x40, 0x80))
"""The bits of a Braille letter, which is two dots across and four down."""


def _size(value: object) -> float | None:
    """Give a number that can be drawn.

    >>> _size("10.50"), _size(None), _size("inf")
    (10.5, None, None)
    """
    try:
        size = float(spell(value))
    except ValueError:
        return None
    return size if math.isfinite(size) else None


def bars(values: Sequence[object], room: int, palette: Palette) -> list[Text]:
    """Draw a bar for each value, all from one zero; a negative one goes to its left. With no room there are none.

    >>> [bar.plain for bar in bars([8, 3.5, None], 8, Palette())], [bar.plain for bar in bars([-2, 6], 8, Palette())]
    (['▇▇▇▇▇▇▇▇', '▇▇▇▇', ''], ['▇▇', '  ▇▇▇▇▇▇'])
    """
    sizes = [_size(value) or 0.0 for value in values]
    low, high = min([0.0, *sizes]), max([0.0, *sizes])
    if room < SHORTEST_BAR or len(sizes) < 2 or not 0 < high - low < math.inf:
        return []
    cells = min(room, LONGEST_BAR)
    zero, drawn = round(-low / (high - low) * cells), []
    for size in sizes:
        bar = BAR * round(abs(size) / (high - low) * cells)
        if size < 0:
            drawn.append(Text(bar.rjust(zero)[-zero:] if zero else "", palette.warning))
        elif size > 0:
            drawn.append(Text(" " * zero + (bar[: cells - zero] or SLIVER), palette.primary))
        else:
            drawn.append(Text())
    return drawn


def _day(value: object) -> float | None:
    """Give a date, a month or a time as days since the year 1.

    >>> _day("2025-03") - _day("2025-02-27T12:00:00"), _day(None)
    (1.5, None)
    """
    text = spell(value)
    try:
        moment = datetime.datetime.fromisoformat(text + "-01" if len(text) == len("2025-03") else text)
    except ValueError:
        return None
    return (moment.replace(tzinfo=None) - datetime.datetime.min) / datetime.timedelta(days=1)


def plot(table: TypedTable, width: int, palette: Palette) -> list[Text]:
    """Draw a number against its dates as a line, with the least and greatest of each on its axis.

    >>> table = TypedTable(("month", "n"), ("date", "number"), [["2025-01", 1], ["2025-03", 9], ["2025-02", 2]])
    >>> lines = plot(table, 24, Palette()); lines[0].plain[:3], lines[-3].plain[:4], lines[-1].plain
    ('9 ┤', '1 ┤⣀', '   2025-01       2025-03')
    """
    if table.kinds != ("date", "number") or table.is_partial or len(table.rows) > MOST_POINTS:
        return []
    read = [(_day(date), _size(value), spell(date), spell(value)) for date, value in table.rows]
    points = sorted((day, size, date, value) for day, size, date, value in read if day and size is not None)
    # Several values on one day are a list of events, and a line through them would mean nothing.
    if len(points) < FEWEST_POINTS or len({point[0] for point in points}) < len(points):
        return []
    lowest, highest = min(points, key=lambda point: point[1]), max(points, key=lambda point: point[1])
    first, last = points[0][2].removesuffix(MIDNIGHT), points[-1][2].removesuffix(MIDNIGHT)
    margin = max(len(lowest[3]), len(highest[3]))
    columns = min(WIDEST_PLOT, width - margin - len(" ┤"))
    if columns < max(NARROWEST_PLOT, len(first + last) + 1) or not 0 < highest[1] - lowest[1] < math.inf:
        return []
    across = _scaled([point[0] for point in points], columns * len(DOTS[0]))
    down = _scaled([-point[1] for point in points], PLOT_ROWS * len(DOTS))
    labels = {0: highest[3], PLOT_ROWS - 1: lowest[3]}
    lines = []
    for row, letters in enumerate(_line_through(list(zip(across, down)), columns)):
        axis = f"{labels.get(row, ''):>{margin}} {'┤' if row in labels else '│'}"
        lines.append(Text.assemble((axis, palette.muted), (letters, palette.primary)))
    lines.append(Text(" " * margin + " └" + "─" * columns, palette.muted))
    return [*lines, Text(" " * (margin + len(" └")) + first + last.rjust(columns - len(first)), palette.muted)]


def _scaled(values: Sequence[float], dots: int) -> list[int]:
    """Spread values over so many dots.

    >>> _scaled([10, 20, 30], 5)
    [0, 2, 4]
    """
    low, high = min(values), max(values)
    return [round((value - low) / (high - low) * (dots - 1)) for value in values]


def _line_through(points: Sequence[tuple[int, int]], columns: int) -> list[str]:
    """Join dots by straight lines, in Braille letters.

    >>> _line_through([(0, 0), (3, 0)], 2)[0]
    '⠉⠉'
    """
    letters = [[0] * columns for _ in range(PLOT_ROWS)]
    for (x, y), (next_x, next_y) in zip(points, points[1:]):
        steps = max(abs(next_x - x), abs(next_y - y), 1)
        for step in range(steps + 1):
            column, right = divmod(round(x + (next_x - x) * step / steps), len(DOTS[0]))
            row, lower = divmod(round(y + (next_y - y) * step / steps), len(DOTS))
            letters[row][column] |= DOTS[lower][right]
    return ["".join(chr(BLANK_BRAILLE + bits) if bits else " " for bits in row) for row in letters]
