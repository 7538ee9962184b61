"""A census of a column by the shapes of its cells, in which 12.50 and 34.99 are alike.

Python decides how to read each shape from one example, and SQL then reads all the cells that have it.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from docchat.tables.connection import Connection
from docchat.tables.infer.dates import DateFormat, read_date
from docchat.tables.infer.numbers import BLANKS, WIDE, NumberFormat, read_number
from docchat.tables.sql import matching

SAMPLE_ROWS = 2000
MOST_SHAPES = 2000
ENOUGH_TO_CALL_TEXT = 50
"""So many sampled values that are mostly text settle a column without a look at its other rows."""
LONGEST_SHAPE = 80
_DIGITS, _WIDE_DIGITS = "0123456789", WIDE[:10]
_PLACEHOLDER = re.compile(
    r"[-–—?.]+|[-$€£ ]*-[$€£ ]*|n[./]?a\.?|nan|null|none|nil|\\N|tb[acd]|unknown"
    r"|#.+[!?]|#N/A|=.*\(not calculated\)",
    re.IGNORECASE | re.DOTALL,
)


@dataclass
class Shape:
    r"""The cells that differ only in their digits. A first digit of zero makes another shape.

    >>> Shape("$10.5").pattern, Shape("007").pattern, Shape("n/a").kind, Shape("4 May 2025").kind
    ('\\x{24}[1-9]\\d\\x{2e}\\d', '0\\d\\d', 'placeholder', 'date')
    """

    example: str
    count: float = 1

    @cached_property
    def numbers(self) -> dict[str, NumberFormat]:
        """Its readings as a number."""
        return read_number(self.example)

    @cached_property
    def dates(self) -> dict[str, DateFormat]:
        """Its readings as a date."""
        return {} if self.numbers else read_date(self.example)

    @cached_property
    def kind(self) -> str:
        """One of number, date, boolean, blank, placeholder and text."""
        if self.numbers:
            return "number"
        if self.dates:
            return "date"
        bare = self.example.strip(BLANKS).lower()
        if not bare:
            return "blank"
        if bare in ("true", "false"):
            return "boolean"
        return "placeholder" if _PLACEHOLDER.fullmatch(bare) else "text"

    @property
    def pattern(self) -> str:
        """The regular expression, in DuckDB's dialect, for cells of this shape."""
        pieces, is_first = [], True
        for letter in self.example:
            if letter not in _DIGITS + _WIDE_DIGITS:
                pieces.append(rf"\x{{{ord(letter):x}}}")
                continue
            any_digit, not_zero = (r"\d", "[1-9]") if letter in _DIGITS else ("[０-９]", "[１-９]")
            if not is_first:
                pieces.append(any_digit)
            elif letter in "0０":
                pieces.append(letter)
            else:
                pieces.append(not_zero)
            is_first = False
        return "".join(pieces)


def total(shapes: Iterable[Shape]) -> float:
    """Count the cells that have some shapes.

    >>> total([Shape("1", 2), Shape("ten")])
    3
    """
    return sum(shape.count for shape in shapes)


def main_kind(shapes: list[Shape]) -> str:
    """Name the kind that more than half of the real values have, else text.

    >>> main_kind([Shape("1", 2), Shape("ten"), Shape("n/a", 9)]), main_kind([Shape("1"), Shape("ten")])
    ('number', 'text')
    """
    counts = {
        kind: total(shape for shape in shapes if shape.kind == kind) for kind in ("number", "date", "boolean", "text")
    }
    kind = max(counts, key=counts.__getitem__)
    return kind if counts[kind] * 2 > sum(counts.values()) else "text"


def census(database: Connection, cell: str, row_count: int) -> list[Shape]:
    """List a column's shapes: those of a sample and then, unless it is text, all that the sample missed.

    >>> rows = table_samples.grid("cost", *["10.50"] * 9000, "$4")
    >>> [shape.example for shape in census(rows.database, "c0", rows.row_count)]
    ['10.50', '$4']
    """
    stride = row_count // SAMPLE_ROWS | 1  # Odd, so that rows which alternate are both sampled.
    if stride == 1:
        return _count(database, cell, "true", 1)
    sampled = _count(database, cell, f"rowid % {stride} = 0", stride)
    values = total(shape for shape in sampled if shape.kind not in ("blank", "placeholder"))
    if values > ENOUGH_TO_CALL_TEXT * stride and main_kind(sampled) == "text":
        return sampled
    known = [shape for shape in sampled if shape.kind != "text"]
    unknown = f"not {matching(cell, (shape.pattern for shape in known))}"
    return known + _count(database, cell, unknown, 1)


def _count(database: Connection, cell: str, condition: str, weight: int) -> list[Shape]:
    """Group some of a column's cells by shape, commonest first; one text shape stands for any beyond a limit.

    >>> _count(table_samples.grid("id", "12", "34", "07").database, "c0", "true", 1)
    [Shape(example='12', count=2), Shape(example='07', count=1)]
    """
    found = database.execute(f"""
        select min(cell), count(*), sum(count(*)) over ()
        from (select left({cell}, {LONGEST_SHAPE}) as cell from raw where {cell} is not null and {condition})
        group by translate(cell, '{_DIGITS}{_WIDE_DIGITS}', '{"9" * 10}{"９" * 10}'),
                 regexp_matches(cell, '^[^0-9０-９]*[0０]')
        order by 2 desc, 1 limit {MOST_SHAPES}""").fetchall()
    shapes = [Shape(example, count * weight) for example, count, _ in found]
    if found:
        _, _, all_cells = found[0]
        if rest := all_cells - sum(count for _, count, _ in found):
            shapes.append(Shape("others", rest * weight))
    return shapes
