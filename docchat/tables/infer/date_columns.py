"""A column of dates: the order of its days and months, and what was assumed about its years and time zones."""

import re

from docchat.tables.grid import Grid
from docchat.tables.infer.column import Column, as_text, converted, narrowed
from docchat.tables.infer.shapes import Shape
from docchat.utils.text import one_line

SERIAL = re.compile(r"[2-6]\d{4}(\.\d+)?")
"""A spreadsheet's count of days, for the years 1954 to 2091."""
COMPACT = re.compile(r"(?:19|20)\d{6}")
SERIAL_DAY_ZERO = "1899-12-30"
SECONDS_A_DAY = 86_400
_ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}


def read_dates(grid: Grid, cell: str, shapes: list[Shape], habits: set[str]) -> Column:
    """Read a column of dates in the order of day, month and year that fits the most cells.

    >>> table_samples.column("due", "03/04/2025", "25/04/2025").notices
    []
    >>> table_samples.column("due", "03/04/2025").notices
    ['"03/04/2025" is ambiguous: read dates month first']
    >>> table_samples.column("due", "1.2.33", "4.5.66", "2025-03-04T10:00+02:00", "45000").notices
    ['"1.2.33" is ambiguous: read dates day first', 'read two-digit years as 1969 to 2068',
     'gave times with an offset in UTC', 'read numbers such as 45000 as spreadsheet dates']
    """
    dated = [shape for shape in shapes if shape.dates]
    serials = [shape for shape in shapes if SERIAL.fullmatch(shape.example)]
    has_clock = any("%M" in date.format for shape in dated for date in shape.dates.values())
    sql_type = "TIMESTAMP" if has_clock or any("." in shape.example for shape in serials) else "DATE"
    unsure = [shape for shape in dated if "any" not in shape.dates]
    columns = {}
    for order in _orders_to_try(unsure, habits, grid.delimiter):
        dates = [shape.dates.get(order) or shape.dates["any"] for shape in dated]
        readings = [(shape, date.sql(narrowed(cell, shape))) for shape, date in zip(dated, dates)]
        columns[order] = converted(sql_type, cell, shapes, readings + _numbered_days(cell, shapes))
    fitting = ", ".join(f"sum(if({each.sql} is null, 0, cells))" for each in columns.values())
    ((filled, *counts),) = grid.database.execute(f"""
        select sum(cells), {fitting} from (select {cell}, count({cell}) as cells from raw group by 1)
        """).fetchall()
    if not max(counts):
        return Column("VARCHAR", as_text(cell))
    order, *rivals = [order for order, fitted in zip(columns, counts) if fitted == max(counts)]
    column = columns[order]
    column.may_misfit = max(counts) < filled
    if rivals:
        column.notices.append(f'"{one_line(unsure[0].example)}" is ambiguous: read dates {_ORDERS[order]}')
    else:
        column.order = order
    column.notices += _assumptions(dated, serials)
    return column


def _orders_to_try(unsure: list[Shape], habits: set[str], delimiter: str) -> list[str]:
    """List the orders that all the unsure shapes allow, with the one that wins a tie first.

    >>> _orders_to_try([Shape("03/04/2025")], set(), ","), _orders_to_try([Shape("03/04/2025")], set(), ";")
    (['mdy', 'dmy'], ['dmy', 'mdy'])
    """
    if not unsure:
        return ["any"]
    looks_american = "/" in unsure[0].example and delimiter != ";" and not habits & {",", "dmy"}
    orders = ("mdy", "dmy", "ymd") if "mdy" in habits or looks_american else ("dmy", "mdy", "ymd")
    return [order for order in orders if all(order in shape.dates for shape in unsure)]


def _numbered_days(cell: str, shapes: list[Shape]) -> list[tuple[Shape, str]]:
    """Write the SQL for the days that are written as one number.

    >>> print(_numbered_days("c0", [Shape("20250314")])[0][1])
    try_strptime(c0, '%Y%m%d')
    """
    serial = f"timestamp '{SERIAL_DAY_ZERO}' + to_seconds(round(try_cast({cell} as double) * {SECONDS_A_DAY}))"
    readings = [(shape, serial) for shape in shapes if SERIAL.fullmatch(shape.example)]
    return readings + [
        (shape, f"try_strptime({cell}, '%Y%m%d')") for shape in shapes if COMPACT.fullmatch(shape.example)
    ]


def _assumptions(dated: list[Shape], serials: list[Shape]) -> list[str]:
    """Word what was assumed about centuries, time zones and numbers.

    >>> _assumptions([Shape("25.12.24")], [])
    ['read two-digit years as 1969 to 2068']
    """
    dates = [date for shape in dated for date in shape.dates.values()]
    notices = []
    if any("%y" in date.format for date in dates):
        notices.append("read two-digit years as 1969 to 2068")
    if any("%z" in date.format for date in dates):
        notices.append("gave times with an offset in UTC")
    if any(date.has_zone for date in dates):
        notices.append("read times as written, without the names of their time zones")
    if serials:
        notices.append(f"read numbers such as {serials[0].example} as spreadsheet dates")
    return notices
