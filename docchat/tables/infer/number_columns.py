"""A column of numbers: its decimal mark, its units, its signs and an exact type."""

import re
from collections.abc import Iterable

from docchat.tables.grid import Grid
from docchat.tables.infer.column import Column, converted, narrowed
from docchat.tables.infer.numbers import CURRENCY, NumberFormat
from docchat.tables.infer.shapes import Shape
from docchat.utils.text import one_line

MOST_DECIMALS = 9
MOST_BIGINT_DIGITS = 18
MOST_DECIMAL_DIGITS = 24
"""Before the decimal mark. A DECIMAL has 38 digits in all, and a sum needs room to grow."""
_SIDES = ("DR", "CR")


def decimal_marks(shapes: Iterable[Shape]) -> set[str]:
    """Give the decimal marks that some cells cannot be read without.

    >>> decimal_marks([Shape("1,234"), Shape("12")]), decimal_marks([Shape("1.234.567")])
    (set(), {','})
    """
    return {mark for shape in shapes if len(shape.numbers) == 1 for mark in shape.numbers}


def read_numbers(grid: Grid, cell: str, shapes: list[Shape], habits: set[str]) -> Column:
    """Read a column of numbers, settling its decimal mark by its own cells, or else by the sheet's.

    >>> print(*table_samples.column("cost", "$1,234", "€5", "6%").notices, sep="\\n")
    "$1,234" is ambiguous: read "," as grouping thousands
    mixes $, % and €: the numbers were not converted
    read percentages as fractions (5% is 0.05)
    """
    numeric = [shape for shape in shapes if shape.numbers]
    mark, notices = _decimal_mark(numeric, habits, grid.delimiter)
    numbers = [shape.numbers.get(mark) or next(iter(shape.numbers.values())) for shape in numeric]
    if side := _negative_side({number.unit.upper() for number in numbers}):
        numbers = [_signed(number, side) for number in numbers]
        notices.append(f"read amounts marked {side} as negative")
    units = {number.unit for number in numbers} | grid.shown_units.get(cell, set())
    readings = [(shape, number.sql(narrowed(cell, shape))) for shape, number in zip(numeric, numbers)]
    column = converted(_number_type(numbers), cell, shapes, readings)
    column.notices = notices + _unit_notices(sorted(units - {""}), cell in grid.shown_units)
    return column


def _decimal_mark(numeric: list[Shape], habits: set[str], delimiter: str) -> tuple[str, list[str]]:
    """Choose the mark for the numbers that could have either, with a notice if nothing settles it.

    >>> _decimal_mark([Shape("1.234")], {","}, ","), _decimal_mark([Shape("1.234")], set(), ";")
    ((',', []), (',', ['"1.234" is ambiguous: read "." as grouping thousands']))
    """
    own = decimal_marks(numeric)
    known = own or habits & set(".,")
    if len(known) == 1:
        return min(known), []
    notices = []
    if len(own) > 1:
        notices.append("mixes decimal points and decimal commas; each was read as written")
    mark = "," if delimiter == ";" else "."
    unsure = [shape for shape in numeric if len(set(shape.numbers.values())) > 1]
    if not unsure:
        return mark, notices
    if len(unsure) < len(numeric) and unsure[0].numbers["."].group:
        mark = "."  # Beside whole numbers, 1,234 is more likely one too.
    written = unsure[0].numbers[mark]
    role = f'"{mark}" as the decimal mark' if written.mark else f'"{written.group}" as grouping thousands'
    return mark, [*notices, f'"{one_line(unsure[0].example)}" is ambiguous: read {role}']


def _unit_notices(units: list[str], are_formats: bool) -> list[str]:
    """Word what became of a column's units. One currency, or one unit that only a format shows, needs no word.

    >>> _unit_notices(["kg"], False), _unit_notices(["$"], False)
    (['read its numbers without their unit, "kg"'], [])
    """
    notices = []
    if len(units) > 1:
        notices.append(f"mixes {', '.join(units[:-1])} and {units[-1]}: the numbers were not converted")
    elif units and not are_formats and not re.fullmatch(f"%|{CURRENCY}", units[0]):
        notices.append(f'read its numbers without their unit, "{units[0]}"')
    if "%" in units:
        notices.append("read percentages as fractions (5% is 0.05)")
    return notices


def _signed(number: NumberFormat, negative_side: str) -> NumberFormat:
    """Turn a statement's Dr or Cr into a sign.

    >>> _signed(Shape("12.00 Dr").numbers["."], "DR").sign
    '-'
    """
    side = number.unit.upper()
    if side == negative_side:
        return number._replace(sign="-", unit="")
    if side in _SIDES:
        return number._replace(unit="")
    return number


def _negative_side(units: set[str]) -> str:
    """Choose which of a statement's marks is the minus: the debit, or else a credit among unmarked amounts.

    >>> _negative_side({"CR", "DR"}), _negative_side({"CR", ""}), _negative_side({"CR"})
    ('DR', 'CR', '')
    """
    if len(units) < 2:
        return ""
    return next((side for side in _SIDES if side in units), "")


def _number_type(numbers: list[NumberFormat]) -> str:
    """Choose an exact type, unless the numbers are too fine or too vast for one.

    >>> _number_type([Shape("12.5%").numbers["."]])
    'DECIMAL(38,3)'
    """
    scale = max(number.scale + 2 if number.unit == "%" else number.scale for number in numbers)
    size = max(number.size for number in numbers)
    if scale > MOST_DECIMALS or size > MOST_DECIMAL_DIGITS or any(number.has_power for number in numbers):
        return "DOUBLE"
    return f"DECIMAL(38,{scale})" if scale or size > MOST_BIGINT_DIGITS else "BIGINT"
