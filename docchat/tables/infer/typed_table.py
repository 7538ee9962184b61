"""From a grid of text to a typed table, with a notice of everything that was left out or assumed."""

from collections.abc import Set
from pathlib import Path

from docchat.tables.grid import Grid
from docchat.tables.infer.column import Column, as_text
from docchat.tables.infer.columns import read_column
from docchat.tables.infer.header import HEAD_ROWS, QUOTED_ROWS, column_names, quote_rows
from docchat.tables.infer.number_columns import decimal_marks
from docchat.tables.infer.numbers import BLANKS
from docchat.tables.infer.shapes import SAMPLE_ROWS, Shape, census, main_kind
from docchat.tables.infer.suspects import TELLING_COLUMNS
from docchat.tables.infer.totals import remove_repeated_headers, remove_totals
from docchat.tables.records import Sheet
from docchat.tables.sql import identifier, literal
from docchat.utils.text import count, one_line
from docchat.workspace.paths import loosely

MOST_LABELS = 500
"""A column whose first rows have more different values than this is free text, and is not checked for spellings."""
MOST_LABELS_COMPARED = 2000
MOST_MISFITS_SEEN = 100
LONGEST_LABEL = 40
_WRAPPED = literal(r"""^(?:="([^"]*)"|'([-+]?\d[\d.,]*))$""")
Shapes = dict[str, list[Shape]]


def clean(grid: Grid, table: str, target: Path, habits: Set[str] = frozenset()) -> Sheet | None:
    """Write a grid as a typed Parquet file and describe it, unless it is empty.

    >>> grid = table_samples.grid("id,cost,", "007,$4.50,", ",,", "008,5,", "009,free,")
    >>> sheet = clean(grid, "t", Path("t.parquet"))
    >>> sheet.columns, sheet.row_count
    ({'id': 'VARCHAR', 'cost': 'DECIMAL(38,2)', 'cost_text': 'VARCHAR'}, 3)
    >>> sheet.notices
    ['column "cost": 1 value did not fit and is NULL: "free" (kept in "cost_text")']
    """
    _drop_empty_rows(grid)
    if not _drop_unused_columns(grid):
        return None
    remove_repeated_headers(grid)
    _unwrap(grid)
    shapes = {cell: census(grid.database, cell, grid.row_count) for cell in grid.names}
    columns = read_columns(grid, shapes, {}, habits)
    if grid.is_freehand and grid.row_count and remove_totals(grid, columns):
        shapes, columns = _read_again(grid, shapes, columns, habits)
    typed, notices = _name_columns(grid, columns)
    # The inner query has names of its own, so that a column called c0 cannot be taken for a cell.
    selected = ", ".join(f"{column.sql} as n{number}" for number, column in enumerate(typed.values()))
    named = ", ".join(f"n{number} as {identifier(name)}" for number, name in enumerate(typed))
    grid.database.execute(f"""copy (select {named} from (select {selected} from raw)) to {literal(target)}
                              (format parquet, compression lz4)""")
    types = {name: column.type for name, column in typed.items()}
    proven = sorted(_proven_marks(shapes) | _proven_orders(columns))
    return Sheet(table, grid.title, types, grid.row_count, notices, caption=grid.caption, habits=proven)


def read_columns(
    grid: Grid, shapes: Shapes, settled: dict[str, Column], habits: Set[str] = frozenset()
) -> dict[str, Column]:
    """Decide how to read each column that is not settled; what one column shows speaks for the others.

    >>> table_samples.typed("sold;cost", "1.200;4,5")[1]["c0"].type
    'BIGINT'
    """
    marks = _proven_marks(shapes) or set(habits & {".", ","})
    columns = {cell: settled.get(cell) or read_column(grid, cell, shapes[cell], marks) for cell in shapes}
    if orders := _proven_orders(columns) or set(habits & {"dmy", "mdy"}):
        for cell, column in columns.items():
            if column.type in ("DATE", "TIMESTAMP") and not column.order:
                columns[cell] = read_column(grid, cell, shapes[cell], marks | orders)
    return columns


def _proven_marks(shapes: Shapes) -> set[str]:
    """Give the decimal marks that the columns of numbers cannot be read without.

    >>> _proven_marks({"c0": [Shape("4,5")], "c1": [Shape("a"), Shape("b"), Shape("1.5")]})
    {','}
    """
    return decimal_marks(shape for found in shapes.values() if main_kind(found) == "number" for shape in found)


def _proven_orders(columns: dict[str, Column]) -> set[str]:
    """Give the orders of day and month that the columns of dates cannot be read without.

    >>> _proven_orders(table_samples.typed("due", "25/04/2025")[1])
    {'dmy'}
    """
    return {column.order for column in columns.values()} & {"dmy", "mdy"}


def _read_again(
    grid: Grid, shapes: Shapes, columns: dict[str, Column], habits: Set[str]
) -> tuple[Shapes, dict[str, Column]]:
    """Decide the types anew once totals are gone. In a long table, a column that fitted in full is left alone.

    >>> table_samples.notices("day,cost", "2025-03-04,4", "2025-03-05,5", "Total,9")
    ['left out 1 total row: "Total | 9"']
    """
    _drop_unused_columns(grid)
    sound = {}
    if grid.row_count > SAMPLE_ROWS:
        sound = {cell: column for cell, column in columns.items() if column.type != "VARCHAR" and not column.may_misfit}
    shapes = {
        cell: shapes[cell] if cell in sound else census(grid.database, cell, grid.row_count) for cell in grid.names
    }
    return shapes, read_columns(grid, shapes, sound, habits)


def _name_columns(grid: Grid, columns: dict[str, Column]) -> tuple[dict[str, Column], list[str]]:
    """Name the columns, add one for each that has values which do not fit, and gather all the notices.

    >>> list(_name_columns(*table_samples.typed("cost", "4", "5", "free"))[0])
    ['cost', 'cost_text']
    """
    names, renamed = column_names(list(grid.names.values()))
    notices = grid.notices + renamed + _uneven_rows(grid)
    typed = dict(zip(names, columns.values()))
    for name, (cell, column) in zip(names, columns.items()):
        remarks = list(column.notices)
        if column.type == "VARCHAR" and name in names[:TELLING_COLUMNS]:
            remarks += _spellings(grid, cell)
        if column.may_misfit and (misfits := _misfits(grid, cell, column)):
            remark, shapes = misfits
            if any(shape.kind not in ("blank", "placeholder") for shape in shapes):
                spare = column_names([*typed, f"{name}_text"])[0][-1]
                typed[spare] = Column("VARCHAR", f"case when {column.sql} is null then {as_text(cell)} end")
                remark += f' (kept in "{spare}")'
            remarks.append(remark)
        notices += [f'column "{name}": {remark}' for remark in remarks]
    return typed, notices


def _drop_empty_rows(grid: Grid) -> None:
    """Remove the rows that hold only white space.

    >>> _drop_empty_rows(rows := table_samples.grid("a,b", " ,", "1,2")); rows.row_count
    1
    """
    # A row that starts with a visible character, as nearly all do, is spared the pattern.
    may_be_empty = " and ".join(f"coalesce({cell} not between '!' and '~', true)" for cell in list(grid.names)[:3])
    is_empty = _is_blank(f"concat({', '.join(grid.names)})")
    grid.delete(f"if({may_be_empty}, {is_empty}, false)")


def _is_blank(cell: str) -> str:
    """Write the test of whether a cell holds only white space.

    >>> table_samples.grid("a,b", " ,x").compute(_is_blank("c0"), _is_blank("c1"))
    [True, False]
    """
    return f"regexp_full_match({cell}, {literal(f'[{BLANKS}]*')})"


def _drop_unused_columns(grid: Grid) -> bool:
    """Forget the columns that have neither a name nor a value, and tell whether any is left.

    >>> _drop_unused_columns(rows := table_samples.grid("a,,b,", "1,,,")), rows.names
    (True, {'c0': 'a', 'c2': 'b'})
    """
    unnamed = [cell for cell, name in grid.names.items() if not name]
    if not unnamed:
        return True
    counts = grid.compute(*(f"count_if(not {_is_blank(cell)})" for cell in unnamed))
    for cell, filled in zip(unnamed, counts):
        if not filled:
            del grid.names[cell]
    return bool(grid.names)


def _unwrap(grid: Grid) -> None:
    """Take off the ="…" or apostrophe with which exports shield cells from Excel, where the first rows have it.

    >>> _unwrap(rows := table_samples.grid("id,cost", '''="007",'-4.50'''))
    >>> rows.fetch("true")
    {0: ['007', '-4.50']}
    """
    if not grid.is_freehand:
        return
    first = grid.fetch(f"rowid < {HEAD_ROWS}").values()
    for cell, values in zip(grid.names, zip(*first)):
        if any(value.startswith(('="', "'")) for value in values):
            grid.database.execute(rf"update raw set {cell} = nullif(regexp_replace({cell}, {_WRAPPED}, '\1\2'), '')")


def _uneven_rows(grid: Grid) -> list[str]:
    """Word notices of rows that are shorter or longer than the header, or look like headings.

    >>> print(*table_samples.notices("a,b,c", "North,,", "x,1,2", "x,3", "x,4,5,6", "x,7,8")[1:], sep="\\n")
    kept 1 row with fewer cells than the header: "x | 3"
    kept 1 row with more cells than the header: "x | 4 | 5 | 6"
    kept 1 row with a single cell, which may be a heading: "North"
    """
    if not grid.is_freehand:
        return []
    cells = list(grid.names)
    last_named = max((column for column, cell in enumerate(cells) if grid.names[cell]), default=len(cells))
    conditions = {"with fewer cells than the header": "is_short"}
    if beyond := cells[last_named + 1 :]:
        conditions["with more cells than the header"] = f"coalesce({', '.join(beyond)}) is not null"
    if len(cells) > 2:
        filled = " + ".join(f"({cell} is not null)::int" for cell in cells[:TELLING_COLUMNS])
        conditions["with a single cell, which may be a heading"] = f"not is_short and {filled} = 1"
    counts = grid.compute(*(f"count_if({condition})" for condition in conditions.values()))
    notices = []
    for (words, condition), found in zip(conditions.items(), counts):
        if found:
            first = grid.fetch(f"rowid in (select rowid from raw where {condition} limit {QUOTED_ROWS + 1})")
            notices.append(f"kept {count(found, 'row')} {words}: {quote_rows(list(first.values()))}")
    return notices


def _misfits(grid: Grid, cell: str, column: Column) -> tuple[str, list[Shape]] | None:
    """Word a notice of the filled cells that a column's type has no value for, and give those cells.

    >>> table_samples.notices("due", "2025-02-28", "2025-02-30", "n/a", "n/a")
    ['column "due": 3 values did not fit and are NULL: "n/a", "2025-02-30" (kept in "due_text")']
    """
    found = grid.database.execute(f"""
        select {cell}, sum(count(*)) over () from raw where {column.sql} is null and not {_is_blank(cell)}
        group by 1 order by count(*) desc, 1 limit {MOST_MISFITS_SEEN}""").fetchall()
    if not found:
        return None
    total, examples = found[0][1], quote_rows([[text] for text, _ in found])
    verb = "is" if total == 1 else "are"
    notice = f"{count(total, 'value')} did not fit and {verb} NULL: {examples}"
    return notice, [Shape(text) for text, _ in found]


def _spellings(grid: Grid, cell: str) -> list[str]:
    """Word a notice if a column of labels spells one in two ways, which GROUP BY would count apart.

    >>> table_samples.notices("region,cost", "North,1", "NORTH.,2")
    ['column "region": "North" and "NORTH." differ only in spelling, and count as two values']
    """
    few = f"select distinct {cell} from (select {cell} from raw limit {SAMPLE_ROWS}) limit {MOST_LABELS + 1}"
    if len(grid.database.execute(few).fetchall()) > MOST_LABELS:
        return []
    seen: dict[str, str] = {}
    for (label,) in grid.database.execute(f"""
            select {as_text(cell)} from (select {cell}, min(rowid) as first from raw group by 1)
            order by first limit {MOST_LABELS_COMPARED}""").fetchall():
        other = seen.setdefault(loosely(label or "").rstrip("."), label)
        if label and other and other != label:
            pair = f'"{one_line(other, LONGEST_LABEL)}" and "{one_line(label, LONGEST_LABEL)}"'
            return [f"{pair} differ only in spelling, and count as two values"]
    return []
