"""From a grid of text to a typed table, with a notice of everything that was left out or assumed."""

from pathlib import Path

from docchat.tables.grid import Grid
from docchat.tables.infer.columns import Column, as_text, decimal_marks, read_column
from docchat.tables.infer.header import HEAD_ROWS, column_names, quote_rows
from docchat.tables.infer.numbers import BLANKS
from docchat.tables.infer.shapes import SAMPLE_ROWS, Shape, census, main_kind
from docchat.tables.infer.totals import TELLING_COLUMNS, remove_repeated_headers, remove_totals
from docchat.tables.records import Sheet
from docchat.tables.sql import identifier, literal
from docchat.utils.text import count, one_line
from docchat.workspace.paths import loosely

MOST_LABELS = 500
_WRAPPED = literal(r"""^(?:="([^"]*)"|'([-+]?\d[\d.,]*))$""")


def clean(grid: Grid, table: str, target: Path) -> Sheet | None:
    """Write a grid as a typed Parquet file and describe it, unless it is empty.

    >>> from tests.table_samples import grid
    >>> sheet = clean(grid("id,cost,", "007,$4.50,", ",,", "008,5,", "009,free,"), "t", Path("t.parquet"))
    >>> sheet.columns, sheet.row_count
    ({'id': 'VARCHAR', 'cost': 'DECIMAL(38,2)', 'cost_text': 'VARCHAR'}, 3)
    >>> sheet.notices
    ['column "cost": 1 value did not fit and is NULL: "free" (kept in "cost_text")']
    """
    may_be_empty = " and ".join(f"coalesce({cell} not between '!' and '~', true)" for cell in list(grid.names)[:3])
    is_empty = _is_blank(f"concat({', '.join(grid.names)})")
    grid.delete(f"if({may_be_empty}, {is_empty}, false)")
    if not _drop_unused_columns(grid):
        return None
    remove_repeated_headers(grid)
    _unwrap(grid)
    shapes = {cell: census(grid.database, cell, grid.row_count) for cell in grid.names}
    columns = read_columns(grid, shapes, {})
    if grid.is_freehand and grid.row_count and remove_totals(grid, columns):
        _drop_unused_columns(grid)
        sound = {
            cell: column
            for cell, column in columns.items()
            if grid.row_count > SAMPLE_ROWS and column.type != "VARCHAR" and not column.may_misfit
        }
        shapes = {
            cell: shapes[cell] if cell in sound else census(grid.database, cell, grid.row_count) for cell in grid.names
        }
        columns = read_columns(grid, shapes, sound)
    names, renamed = column_names(list(grid.names.values()))
    notices = grid.notices + renamed + _uneven_rows(grid)
    typed = dict(zip(names, columns.values()))
    for name, (cell, column) in zip(names, columns.items()):
        may_be_labels = column.type == "VARCHAR" and name in names[:TELLING_COLUMNS]
        remarks = column.notices + (_spellings(grid, cell) if may_be_labels else [])
        if column.may_misfit and (misfits := _misfits(grid, cell, column)):
            if any(shape.kind not in ("blank", "placeholder") for shape in misfits[1]):
                spare = column_names([*typed, f"{name}_text"])[0][-1]
                typed[spare] = Column("VARCHAR", f"case when {column.sql} is null then {as_text(cell)} end")
                remarks.append(f'{misfits[0]} (kept in "{spare}")')
            else:
                remarks.append(misfits[0])
        notices += [f'column "{name}": {remark}' for remark in remarks]
    selected = ", ".join(f"{column.sql} as n{number}" for number, column in enumerate(typed.values()))
    named = ", ".join(f"n{number} as {identifier(name)}" for number, name in enumerate(typed))
    grid.database.execute(f"""copy (select {named} from (select {selected} from raw)) to {literal(target)}
                              (format parquet, compression lz4)""")
    types = {name: column.type for name, column in typed.items()}
    return Sheet(table, grid.title, types, grid.row_count, notices)


def read_columns(grid: Grid, shapes: dict[str, list[Shape]], settled: dict[str, Column]) -> dict[str, Column]:
    """Decide how to read each column that is not settled; what one column shows speaks for the others.

    >>> from tests.table_samples import typed
    >>> typed("sold;cost", "1.200;4,5")[1]["c0"].type
    'BIGINT'
    """
    numeric = (found for found in shapes.values() if main_kind(found) == "number")
    habits = decimal_marks(shape for found in numeric for shape in found)
    columns = {cell: settled.get(cell) or read_column(grid, cell, shapes[cell], habits) for cell in shapes}
    if orders := {column.order for column in columns.values()} & {"dmy", "mdy"}:
        for cell, column in columns.items():
            if column.type in ("DATE", "TIMESTAMP") and not column.order:
                columns[cell] = read_column(grid, cell, shapes[cell], habits | orders)
    return columns


def _is_blank(cell: str) -> str:
    """Write the test of whether a cell holds only white space.

    >>> from tests.table_samples import grid
    >>> grid("a,b", " ,x").compute(_is_blank("c0"), _is_blank("c1"))
    [True, False]
    """
    return f"regexp_full_match({cell}, {literal(f'[{BLANKS}]*')})"


def _drop_unused_columns(grid: Grid) -> bool:
    """Forget the columns that have neither a name nor a value, and tell whether any is left.

    >>> from tests.table_samples import grid
    >>> _drop_unused_columns(rows := grid("a,,b,", "1,,,")), rows.names
    (True, {'c0': 'a', 'c2': 'b'})
    """
    unnamed = [cell for cell, name in grid.names.items() if not name]
    counts = grid.compute(*(f"count_if(not {_is_blank(cell)})" for cell in unnamed)) if unnamed else []
    for cell, filled in zip(unnamed, counts):
        if not filled:
            del grid.names[cell]
    return bool(grid.names)


def _unwrap(grid: Grid) -> None:
    """Take off the ="…" or apostrophe with which exports shield cells from Excel, where the first rows have it.

    >>> from tests.table_samples import grid
    >>> _unwrap(rows := grid("id,cost", '''="007",'-4.50'''))
    >>> rows.fetch("true")
    {0: ['007', '-4.50']}
    """
    first = grid.fetch(f"rowid < {HEAD_ROWS}").values() if grid.is_freehand else ()
    for cell, values in zip(grid.names, zip(*first)):
        if any(value.startswith(('="', "'")) for value in values):
            grid.database.execute(rf"update raw set {cell} = nullif(regexp_replace({cell}, {_WRAPPED}, '\1\2'), '')")


def _uneven_rows(grid: Grid) -> list[str]:
    """Word notices of rows that are shorter or longer than the header, or look like headings.

    >>> from tests.table_samples import notices
    >>> print(*notices("a,b,c", "North,,", "x,1,2", "x,3", "x,4,5,6", "x,7,8")[1:], sep="\\n")
    kept 1 row with fewer cells than the header: "x | 3"
    kept 1 row with more cells than the header: "x | 4 | 5 | 6"
    kept 1 row with a single cell, which may be a heading: "North"
    """
    cells, names = list(grid.names), list(grid.names.values())
    beyond = cells[max((column for column, name in enumerate(names) if name), default=len(cells)) + 1 :]
    filled = " + ".join(f"({cell} is not null)::int" for cell in cells[:TELLING_COLUMNS])
    conditions = {
        "with fewer cells than the header": "is_short",
        "with more cells than the header": f"coalesce({', '.join([*beyond, 'null'])}) is not null",
        "with a single cell, which may be a heading": f"{len(cells) > 2} and not is_short and {filled} = 1",
    }
    counts = grid.compute(*(f"count_if({condition})" for condition in conditions.values()))
    return [
        f"kept {count(found, 'row')} {words}: "
        + quote_rows(list(grid.fetch(f"rowid in (select rowid from raw where {test} limit 4)").values()))
        for (words, test), found in zip(conditions.items(), counts)
        if found and grid.is_freehand
    ]


def _misfits(grid: Grid, cell: str, column: Column) -> tuple[str, list[Shape]] | None:
    """Word a notice of the filled cells that a column's type has no value for, and give those cells.

    >>> from tests.table_samples import notices
    >>> notices("due", "2025-02-28", "2025-02-30", "n/a", "n/a")
    ['column "due": 3 values did not fit and are NULL: "n/a", "2025-02-30" (kept in "due_text")']
    """
    found = grid.database.execute(f"""
        select {cell}, sum(count(*)) over () from raw where {column.sql} is null and not {_is_blank(cell)}
        group by 1 order by count(*) desc, 1 limit 100""").fetchall()
    if not found:
        return None
    total, examples = found[0][1], quote_rows([[text] for text, _ in found])
    notice = f"{count(total, 'value')} did not fit and {'is' if total == 1 else 'are'} NULL: {examples}"
    return notice, [Shape(text) for text, _ in found]


def _spellings(grid: Grid, cell: str) -> list[str]:
    """Word a notice if a column of labels spells one in two ways, which GROUP BY would count apart.

    >>> from tests.table_samples import notices
    >>> notices("region,cost", "North,1", "NORTH.,2")
    ['column "region": "North" and "NORTH." differ only in spelling, and count as two values']
    """
    few = f"select distinct {cell} from (select {cell} from raw limit {SAMPLE_ROWS}) limit {MOST_LABELS + 1}"
    if len(grid.database.execute(few).fetchall()) > MOST_LABELS:
        return []
    seen: dict[str, str] = {}
    for (label,) in grid.database.execute(f"""
            select {as_text(cell)} from (select {cell}, min(rowid) as first from raw group by 1)
            order by first limit {MOST_LABELS * 4}""").fetchall():
        other = seen.setdefault(loosely(label or "").rstrip("."), label)
        if label and other and other != label:
            return [
                f'"{one_line(other, 40)}" and "{one_line(label, 40)}" differ only in spelling, and count as two values'
            ]
    return []
