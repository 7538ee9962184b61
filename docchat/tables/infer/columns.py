"""From a column's name and shapes to the kind of thing that it holds."""

import re

from docchat.tables.grid import Grid
from docchat.tables.infer.column import Column, as_text, converted
from docchat.tables.infer.date_columns import COMPACT, SERIAL, read_dates
from docchat.tables.infer.number_columns import read_numbers
from docchat.tables.infer.numbers import BLANKS
from docchat.tables.infer.shapes import Shape, main_kind, total
from docchat.tables.sql import literal
from docchat.utils.text import one_line

LONGEST_EXAMPLE = 40
_CODE_NAME = re.compile(
    r"(?:^|.* )(?:id|code|zip|zipcode|postcode|plz|phone|tel|fax|mobile|sku|ref|reference"
    r"|isbn|ean|upc|version|no|nr)|.+ (?:number|#)"
)
_DATE_NAME = re.compile(r"(?:.* )?(?:date|\w*datum|fecha|dob|日付|日期)|date .*|.*ed (?:at|on)")


def read_column(grid: Grid, cell: str, shapes: list[Shape], habits: set[str]) -> Column:
    """Decide how to read a column, given the decimal marks and date orders that its sheet is known to use.

    >>> [table_samples.column(*cells).type for cells in (["n", "7"], ["n", "007"], ["paid", "TRUE"], ["date", "45000"],
    ...                                    ["zip", "1", "2", "3A"], ["version", "1.10"], ["n", "1e-30"])]
    ['BIGINT', 'VARCHAR', 'BOOLEAN', 'DATE', 'VARCHAR', 'VARCHAR', 'DOUBLE']
    """
    unjoined = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", grid.names[cell])
    name = " ".join(re.findall(r"[^\W_]+|#", unjoined.lower()))
    kind = main_kind(shapes)
    numbers = [shape for shape in shapes if shape.kind == "number"]
    are_days = all(SERIAL.fullmatch(shape.example) or COMPACT.fullmatch(shape.example) for shape in numbers)
    if _DATE_NAME.fullmatch(name) and numbers and are_days:
        # The numbers vote as dates.
        dated = [Shape("2000-01-01", shape.count) if shape.kind == "number" else shape for shape in shapes]
        kind = main_kind(dated)
    values = [shape for shape in shapes if shape.kind not in ("blank", "placeholder")]
    if _CODE_NAME.fullmatch(name) and not all(map(_is_whole_number, values)):
        return Column("VARCHAR", as_text(cell))
    if kind == "text":
        return Column("VARCHAR", as_text(cell), _why_text(name, shapes))
    if kind == "date":
        return read_dates(grid, cell, shapes, habits)
    if kind == "boolean":
        trimmed = f"trim({cell}, {literal(BLANKS)})"
        return converted("BOOLEAN", cell, shapes, [(shape, trimmed) for shape in shapes if shape.kind == kind])
    codes = [shape for shape in numbers if any(number.is_code for number in shape.numbers.values())]
    if codes:
        is_plain = _CODE_NAME.fullmatch(name) or total(codes) * 2 > total(numbers)
        notice = f'is text, because "{one_line(codes[0].example)}" looks like an identifier'
        return Column("VARCHAR", as_text(cell), [] if is_plain else [notice])
    return read_numbers(grid, cell, shapes, habits)


def _is_whole_number(shape: Shape) -> bool:
    """Tell whether a shape is bare digits, which may be a number even under a name such as "id".

    >>> _is_whole_number(Shape("-12")), _is_whole_number(Shape("1.10"))
    (True, False)
    """
    return shape.kind not in ("text", "date") and shape.example.strip(BLANKS).lstrip("-").isdigit()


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
        return [f'is text and sorts as text: "{one_line(dated[0].example, LONGEST_EXAMPLE)}" was not read as a date']
    return []
