"""From a column's shapes to its type, the SQL that converts it, and a notice of whatever was assumed."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from docchat.tables.grid import Grid
from docchat.tables.infer.numbers import BLANKS, CURRENCY, NARROW, TO_NARROW, WIDE, Number
from docchat.tables.infer.shapes import Shape, main_kind, total
from docchat.tables.sql import literal, matching
from docchat.utils.text import one_line

MOST_DECIMALS = 9
_CODE_NAME = re.compile(
    r"(?:^|.* )(?:id|code|zip|zipcode|postcode|plz|phone|tel|fax|mobile|sku|ref|reference"
    r"|isbn|ean|upc|version|no|nr)|.+ (?:number|#)"
)
_DATE_NAME = re.compile(r"(?:.* )?(?:date|\w*datum|fecha|dob|日付|日期)|date .*|.*ed (?:at|on)")
_ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
_SIDES = ("DR", "CR")
_SERIAL = re.compile(r"[2-6]\d{4}(\.\d+)?")
_COMPACT = re.compile(r"(?:19|20)\d{6}")


@dataclass
class Column:
    """How one column is read. If it `may_misfit`, some cells could come out as NULL though they are filled.

    >>> from tests.table_samples import column
    >>> cost = column("cost", "1,5", "2,25")
    >>> cost.type, cost.sql, cost.may_misfit
    ('DECIMAL(38,2)', "try_cast(replace(c0, ',', '.') as DECIMAL(38,2))", False)
    """

    type: str
    sql: str
    notices: list[str] = field(default_factory=list)
    may_misfit: bool = False
    order: str = ""
    """The order of day and month, if the column's own dates settle it."""

    @property
    def is_numeric(self) -> bool:
        """Whether it can be added up."""
        return self.type.startswith(("BIGINT", "DECIMAL", "DOUBLE"))


def read_column(grid: Grid, cell: str, shapes: list[Shape], habits: set[str]) -> Column:
    """Decide how to read a column, given the decimal marks and date orders that its sheet is known to use.

    >>> from tests.table_samples import column
    >>> [column(*cells).type for cells in (["n", "7"], ["n", "007"], ["paid", "TRUE"], ["date", "45000"],
    ...                                    ["zip", "1", "2", "3A"], ["version", "1.10"], ["n", "1e-30"])]
    ['BIGINT', 'VARCHAR', 'BOOLEAN', 'DATE', 'VARCHAR', 'VARCHAR', 'DOUBLE']
    """
    name = " ".join(re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", grid.names[cell]).lower()))
    kind = main_kind(shapes)
    numbers = [shape for shape in shapes if shape.kind == "number"]
    are_days = all(_SERIAL.fullmatch(shape.example) or _COMPACT.fullmatch(shape.example) for shape in numbers)
    if _DATE_NAME.fullmatch(name) and numbers and are_days:
        dated = [Shape("2000-01-01", shape.count) if shape.kind == "number" else shape for shape in shapes]
        kind = main_kind(dated)
    is_code = _CODE_NAME.fullmatch(name) and any(
        shape.kind in ("text", "date") or not shape.example.strip(BLANKS).lstrip("-").isdigit()
        for shape in shapes
        if shape.kind not in ("blank", "placeholder")
    )
    if kind == "text" or is_code:
        return Column("VARCHAR", as_text(cell), [] if is_code else _why_text(name, shapes))
    if kind == "date":
        return _read_dates(grid, cell, shapes, habits)
    if kind == "boolean":
        return _convert(
            "BOOLEAN",
            cell,
            shapes,
            ((shape, f"trim({cell}, {literal(BLANKS)})") for shape in shapes if shape.kind == kind),
        )
    codes = [shape for shape in numbers if any(number.is_code for number in shape.numbers.values())]
    if codes:
        is_plain = _CODE_NAME.fullmatch(name) or total(codes) * 2 > total(numbers)
        notice = f'is text, because "{one_line(codes[0].example)}" looks like an identifier'
        return Column("VARCHAR", as_text(cell), [] if is_plain else [notice])
    return _read_numbers(grid, cell, shapes, habits)


def _why_text(name: str, shapes: list[Shape]) -> list[str]:
    """Word a notice if a column is text though it looks meant for numbers or dates.

    >>> _why_text("due date", [Shape("Jan-25")]), _why_text("due date", [Shape("soon")])
    (['is text and sorts as text: "Jan-25" was not read as a date'], [])
    >>> _why_text("cost", [Shape("=B2*2 (not calculated)")])
    ['holds formulas that were never calculated: open the file in a spreadsheet and save it']
    """
    if total(shape for shape in shapes if shape.kind == "number") * 3 >= total(shapes) > 0:
        return ["mixes numbers with text, so it is text"]
    if any(shape.example.endswith("(not calculated)") for shape in shapes):
        return ["holds formulas that were never calculated: open the file in a spreadsheet and save it"]
    dated = [shape for shape in shapes if shape.kind == "text" and re.search(r"\d\d", shape.example)]
    if _DATE_NAME.fullmatch(name.replace("timestamp", "date")) and total(dated) * 2 > total(shapes):
        return [f'is text and sorts as text: "{one_line(dated[0].example, 40)}" was not read as a date']
    return []


def as_text(cell: str) -> str:
    r"""Write the SQL that trims a cell and gives its accents and spaces one form.

    >>> from tests.table_samples import grid
    >>> grid("name", " Zoe\u0308\xa0B ").compute(as_text("c0"))
    ['Zoë B']
    """
    tidy = f"nullif(trim(nfc_normalize(replace({cell}, '\xa0', ' ')), {literal(BLANKS)}), '')"
    is_tidy = [
        f"strlen({cell}) = length({cell})",
        f"{cell} >= '!'",
        *(f"not suffix({cell}, '{blank}')" for blank in " \t\n"),
    ]
    return f"case when {' and '.join(is_tidy)} then {cell} else {tidy} end"


def decimal_marks(shapes: Iterable[Shape]) -> set[str]:
    """Give the decimal marks that some cells cannot be read without.

    >>> decimal_marks([Shape("1,234"), Shape("12")]), decimal_marks([Shape("1.234.567")])
    (set(), {','})
    """
    return {mark for shape in shapes if len(shape.numbers) == 1 for mark in shape.numbers}


def _convert(type: str, cell: str, shapes: list[Shape], readings: Iterable[tuple[Shape, str]]) -> Column:
    """Join the SQL for each shape into one expression, which tests no pattern if all are read alike.

    >>> print(_convert("BIGINT", "c0", shapes := [Shape("1"), Shape("x")], [(shapes[0], "c0")]).sql)
    try_cast(case when regexp_full_match(c0, '[1-9]') then c0 end as BIGINT)
    """
    patterns: dict[str, list[str]] = {}
    for shape, sql in readings:
        patterns.setdefault(sql, []).append(shape.pattern)
    read = sum(map(len, patterns.values()))
    cases = [f"when {matching(cell, alike)} then {sql}" for sql, alike in patterns.items()]
    if read < len(shapes):
        sql = f"case {' '.join(cases)} end"
    else:
        commonest = next(iter(patterns))
        sql = f"case {' '.join(cases[1:])} else {commonest} end" if cases[1:] else commonest
    return Column(type, f"try_cast({sql} as {type})", [], read < sum(s.kind != "blank" for s in shapes))


def _narrowed(cell: str, shape: Shape) -> str:
    """Write the SQL that gives a cell ASCII digits and signs, if its shape has others.

    >>> _narrowed("c0", Shape("12")), _narrowed("c0", Shape("−12"))[:12]
    ('c0', 'translate(c0')
    """
    is_narrow = shape.example.translate(TO_NARROW) == shape.example
    return cell if is_narrow else f"translate({cell}, '{WIDE}', '{NARROW}')"


def _read_numbers(grid: Grid, cell: str, shapes: list[Shape], habits: set[str]) -> Column:
    """Read a column of numbers, settling its decimal mark by its own cells, or else by the sheet's.

    >>> from tests.table_samples import column
    >>> print(*column("cost", "$1,234", "€5", "6%").notices, sep="\\n")
    "$1,234" is ambiguous: read "," as grouping thousands
    mixes $, % and €: the numbers were not converted
    read percentages as fractions (5% is 0.05)
    """
    numeric = [shape for shape in shapes if shape.numbers]
    own = decimal_marks(numeric)
    known = own or habits & set(".,")
    unsure = [shape for shape in numeric if len(set(shape.numbers.values())) > 1]
    notices = ["mixes decimal points and decimal commas; each was read as written"] * (len(own) > 1)
    mark = min(known) if len(known) == 1 else "," if grid.delimiter == ";" else "."
    if len(known) != 1 and 0 < len(unsure) < len(numeric) and unsure[0].numbers["."].group:
        mark = "."  # Beside whole numbers, 1,234 is more likely one too.
    if unsure and len(known) != 1:
        written = unsure[0].numbers[mark]
        role = f'"{mark}" as the decimal mark' if written.mark else f'"{written.group}" as grouping thousands'
        notices.append(f'"{one_line(unsure[0].example)}" is ambiguous: read {role}')
    read = [(shape, shape.numbers.get(mark) or next(iter(shape.numbers.values()))) for shape in numeric]
    if side := _negative_side({number.unit.upper() for _, number in read}):
        read = [
            (
                shape,
                number._replace(
                    sign="-" if number.unit.upper() == side else number.sign,
                    unit="" if number.unit.upper() in _SIDES else number.unit,
                ),
            )
            for shape, number in read
        ]
        notices.append(f"read amounts marked {side} as negative")
    units = sorted({number.unit for _, number in read} - {""})
    if len(units) > 1:
        notices.append(f"mixes {', '.join(units[:-1])} and {units[-1]}: the numbers were not converted")
    elif units and not re.fullmatch(f"%|{CURRENCY}", units[0]):
        notices.append(f'read its numbers without their unit, "{units[0]}"')
    if "%" in units:
        notices.append("read percentages as fractions (5% is 0.05)")
    column = _convert(
        _number_type([number for _, number in read]),
        cell,
        shapes,
        ((shape, number.sql(_narrowed(cell, shape))) for shape, number in read),
    )
    column.notices = notices
    return column


def _negative_side(units: set[str]) -> str:
    """Choose which of a statement's marks is the minus: the debit, or else a credit among unmarked amounts.

    >>> _negative_side({"CR", "DR"}), _negative_side({"CR", ""}), _negative_side({"CR"})
    ('DR', 'CR', '')
    """
    return next((side for side in _SIDES if side in units), "") if len(units) > 1 else ""


def _number_type(numbers: list[Number]) -> str:
    """Choose an exact type, unless the numbers are too fine or too vast for one.

    >>> _number_type([Shape("12.5%").numbers["."]])
    'DECIMAL(38,3)'
    """
    scale = max(number.scale + 2 * (number.unit == "%") for number in numbers)
    size = max(number.size for number in numbers)
    if scale > MOST_DECIMALS or size > 24 or any(number.has_power for number in numbers):
        return "DOUBLE"
    return f"DECIMAL(38,{scale})" if scale or size > 18 else "BIGINT"


def _read_dates(grid: Grid, cell: str, shapes: list[Shape], habits: set[str]) -> Column:
    """Read a column of dates in the order of day, month and year that fits the most cells.

    >>> from tests.table_samples import column
    >>> column("due", "03/04/2025", "25/04/2025").notices, column("due", "03/04/2025").notices
    ([], ['"03/04/2025" is ambiguous: read dates month first'])
    >>> column("due", "1.2.33", "4.5.66", "2025-03-04T10:00+02:00", "45000").notices
    ['"1.2.33" is ambiguous: read dates day first', 'read two-digit years as 1969 to 2068',
     'gave times with an offset in UTC', 'read numbers such as 45000 as spreadsheet dates']
    """
    dated = [shape for shape in shapes if shape.dates]
    serials = [shape for shape in shapes if _SERIAL.fullmatch(shape.example)]
    numbered = [
        (shape, f"timestamp '1899-12-30' + to_seconds(round(try_cast({cell} as double) * 86400))") for shape in serials
    ]
    numbered += [(shape, f"try_strptime({cell}, '%Y%m%d')") for shape in shapes if _COMPACT.fullmatch(shape.example)]
    formats = "".join(date.format for shape in dated for date in shape.dates.values())
    has_time = "%M" in formats or any("." in shape.example for shape in serials)
    unsure = [shape for shape in dated if "any" not in shape.dates]
    is_american = "mdy" in habits or (
        bool(unsure) and "/" in unsure[0].example and grid.delimiter != ";" and not habits & {",", "dmy"}
    )
    columns = {}
    for order in (("mdy", "dmy", "ymd") if is_american else ("dmy", "mdy", "ymd")) if unsure else ("any",):
        if all(order in shape.dates for shape in unsure):
            read = [
                (shape, (shape.dates.get(order) or shape.dates["any"]).sql(_narrowed(cell, shape))) for shape in dated
            ]
            columns[order] = _convert("TIMESTAMP" if has_time else "DATE", cell, shapes, read + numbered)
    fitting = ", ".join(f"sum(if({each.sql} is null, 0, cells))" for each in columns.values())
    ((filled, *counts),) = grid.database.execute(f"""
        select sum(cells), {fitting} from (select {cell}, count({cell}) as cells from raw group by 1)
        """).fetchall()
    if not max(counts):
        return Column("VARCHAR", as_text(cell))
    order, *rivals = [order for order, fitted in zip(columns, counts) if fitted == max(counts)]
    column = columns[order]
    column.may_misfit, column.order = max(counts) < filled, "" if rivals else order
    if rivals:
        column.notices.append(f'"{one_line(unsure[0].example)}" is ambiguous: read dates {_ORDERS[order]}')
    if "%y" in formats:
        column.notices.append("read two-digit years as 1969 to 2068")
    if "%z" in formats:
        column.notices.append("gave times with an offset in UTC")
    if any(date.has_zone for shape in dated for date in shape.dates.values()):
        column.notices.append("read times as written, without the names of their time zones")
    if serials:
        column.notices.append(f"read numbers such as {serials[0].example} as spreadsheet dates")
    return column
