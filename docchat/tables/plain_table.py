"""Rows as an aligned plain-text table."""

import json
import re
from collections.abc import Sequence
from decimal import Decimal

from docchat.events import ColumnKind, TypedTable
from docchat.utils.columns import aligned_row, natural_widths, text_width
from docchat.utils.text import clean

WIDEST_PADDING = 60
_DATE = re.compile(r"\d{4}-(?:0[1-9]|1[0-2])(?:-\d\d(?:[T ][\d:.+-]+)?)?")


def spell(value: object) -> str:
    r"""Write a value on one line that is safe for a terminal.

    >>> [spell(value) for value in (None, True, Decimal("0E-8"), "two\nlines", [Decimal("1.5"), "é"])]
    ['', 'true', '0.00000000', 'two␊lines', '[1.5, "é"]']
    """
    if value is None:
        return ""
    if isinstance(value, Decimal):
        return f"{value:f}"
    if isinstance(value, (bool, list, dict)):
        value = json.dumps(value, ensure_ascii=False, default=float)
    text = str(value)
    if text.isprintable():
        return text
    return clean(text).replace("\n", "␊").replace("\t", " ")


def draw(columns: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    """Draw a table with numbers to the right; a very long cell is whole, and pushes only its own row.

    >>> print(draw(["city", "cost"], [["東京", Decimal("10.50")], ["Oslo", 4], ["Rome", None]]))
    city   cost
    ────  ─────
    東京  10.50
    Oslo      4
    Rome
    """
    spelled = [[spell(value) for value in row] for row in (columns, *rows)]
    widths = natural_widths(spelled, text_width, WIDEST_PADDING)
    spelled.insert(1, ["─" * width for width in widths])
    to_right = [_is_numeric([row[index] for row in rows]) for index in range(len(columns))]
    return "\n".join("".join(aligned_row(row, widths, text_width, to_right)).rstrip() for row in spelled)


def with_kinds(columns: Sequence[str], rows: Sequence[Sequence[object]]) -> TypedTable:
    """Say what each column holds. A month such as 2025-03 counts as a date.

    >>> with_kinds(["month", "cost", "note"], [["2025-03", 4, None]]).kinds
    ('date', 'number', 'text')
    """
    kinds: list[ColumnKind] = []
    for index in range(len(columns)):
        values = [row[index] for row in rows if row[index] is not None]
        if _is_numeric(values):
            kinds.append("number")
        elif values and all(isinstance(value, str) and _DATE.fullmatch(value) for value in values):
            kinds.append("date")
        else:
            kinds.append("text")
    return TypedTable(tuple(columns), tuple(kinds), rows)


def _is_numeric(values: list[object]) -> bool:
    """Tell whether a column has numbers and nothing else.

    >>> _is_numeric([4, None]), _is_numeric([True]), _is_numeric([None])
    (True, False, False)
    """
    kinds = set(map(type, values)) - {type(None)}
    return bool(kinds) and kinds <= {int, float, Decimal}
