"""Rows as an aligned plain-text table."""

import json
import unicodedata
from collections.abc import Sequence
from decimal import Decimal

from docchat.utils.text import clean

WIDEST_PADDING = 60


def spell(value: object) -> str:
    r"""Write a value on one line that is safe for a terminal.

    >>> [spell(value) for value in (None, True, Decimal("0E-8"), "two\nlines", [Decimal("1.5"), "é"])]
    ['', 'true', '0.00000000', 'two␊lines', '[1.5, "é"]']
    """
    if value is None:
        return ""
    if isinstance(value, Decimal):
        return f"{value:f}"
    is_json = isinstance(value, (bool, list, dict))
    text = json.dumps(value, ensure_ascii=False, default=float) if is_json else str(value)
    return text if text.isprintable() else clean(text).replace("\n", "␊").replace("\t", " ")


def width(text: str) -> int:
    r"""Count the terminal cells that text takes.

    >>> width("Zoe\u0308"), width("東京")
    (3, 4)
    """
    if text.isascii():
        return len(text)
    shown = (letter for letter in text if unicodedata.category(letter) not in ("Mn", "Me", "Cf"))
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in shown)


def draw(columns: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    """Draw a table with numbers to the right; a very long cell is whole, and pushes only its own row.

    >>> print(draw(["city", "cost"], [["東京", Decimal("10.50")], ["Oslo", 4], ["Rome", None]]))
    city   cost
    ────  ─────
    東京  10.50
    Oslo      4
    Rome
    """
    drawn = []
    for index, name in enumerate(columns):
        values = [row[index] for row in rows]
        kinds = set(map(type, values)) - {type(None)}
        is_numeric = bool(kinds) and kinds <= {int, float, Decimal}
        cells = [spell(value) for value in (name, *values)]
        widths = [width(cell) for cell in cells]
        room = min(max(widths), WIDEST_PADDING)
        padded = [
            " " * (room - used) + cell if is_numeric else cell + " " * (room - used)
            for cell, used in zip(cells, widths)
        ]
        drawn.append([padded[0], "─" * room, *padded[1:]])
    return "\n".join("  ".join(line).rstrip() for line in zip(*drawn))
