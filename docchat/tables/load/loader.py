"""From a user's file, in whatever format it really has, to typed Parquet files."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path, PurePath

import duckdb

from docchat.documents.charset import sniff_encoding
from docchat.documents.document import Unreadable
from docchat.documents.endings import is_delimited
from docchat.documents.filetype import HEAD_BYTES, refusal, sniff
from docchat.documents.markup import JSON_ENDINGS
from docchat.errors import DocchatError, explain
from docchat.tables.connection import Connection, connect
from docchat.tables.grid import Grid
from docchat.tables.infer.typed_table import clean
from docchat.tables.load.delimited import NO_DELIMITER, copy_text, read_delimited, several_tables
from docchat.tables.load.json_rows import read_json
from docchat.tables.load.printed_rows import read_printed
from docchat.tables.records import TABLE_SUFFIXES, PrintedTable, Sheet
from docchat.utils.text import one_line
from docchat.workspace import Entry

LONGEST_DESCRIPTION = 40
SHORT_ROWS_IN_A_TABLE = 0.2
"""A file that is not named as a table is prose if more than this share of its rows are shorter than the first."""
_NOT_A_TABLE = "is not a table: /table reads CSV, TSV, JSON Lines, xlsx, xls, ods and the tables in documents."
_REALLY = {"pdf": "a PDF", "image": "an image"}


def convert(
    entry: Entry, scratch: Path, printed: Sequence[PrintedTable] = (), habits: Iterable[str] = ()
) -> list[Sheet]:
    """Write each table of a file to the scratch folder as t.parquet, t2.parquet… and describe them.

    `habits` are the decimal mark and the order of day and month to assume where the file leaves them open.

    >>> [(sheet.table, sheet.columns) for sheet in convert(workspace.file("sales.csv"), Path())]
    [('t', {'region': 'VARCHAR', 'cost': 'DECIMAL(38,2)'})]
    >>> _ = Path("cut.xlsx").write_bytes(b"PK\\3\\4"), Path("blank.csv").write_text(",,\\n")
    >>> from docchat.tools.table import table
    >>> print(table("cut.xlsx"), table("blank.csv"), table("src/cart.py"), sep="\\n")
    cut.xlsx is damaged or cut short, so it cannot be read.
    blank.csv is empty.
    src/cart.py is not a table: /table reads CSV, TSV, JSON Lines, xlsx, xls, ods and the tables in documents.
    """
    try:
        with connect(str(scratch / "spill")) as database:
            if printed:
                sheets = list(_type_printed(database, printed, scratch, set(habits)))
            else:
                sheets = _type_sheets(_grids(database, entry, scratch), scratch, set(habits))
    except Unreadable as error:
        raise DocchatError(f"{entry.path} {error}") from None
    except (MemoryError, duckdb.OutOfMemoryException):
        raise DocchatError(f"{entry.path} is too large to read in the memory there is.") from None
    except (OSError, duckdb.IOException) as error:
        raise DocchatError(f"{entry.path} could not be read: {explain(error)}") from None
    if not sheets:
        raise DocchatError(f"{entry.path} is empty.")
    return sheets


def _type_printed(
    database: Connection, printed: Sequence[PrintedTable], scratch: Path, habits: set[str]
) -> Iterator[Sheet]:
    """Type a document's tables. The second is t2, and also t_2 as it would be on a sheet.

    >>> table = PrintedTable("t2", "p.4", ["item", "cost"], [["tea", "4"]])
    >>> [(sheet.label, sheet.aliases) for sheet in _type_printed(connect(), [table], Path(), set())]
    [('t2 (p.4)', ['t2', 't_2'])]
    """
    for table in printed:
        grid = read_printed(database, table, scratch)
        if sheet := clean(grid, table.table, scratch / f"{table.table}.parquet", habits | set(table.decimal_mark)):
            number = table.table.removeprefix("t") or "1"
            yield sheet._replace(place=table.place, aliases=[f"t{number}", f"t_{number}"])


def _type_sheets(grids: Iterator[Grid], scratch: Path, habits: set[str]) -> list[Sheet]:
    """Type a file's tables: t and t_2 on the first sheet that has cells, t2 and t2_2 on the next.

    >>> _ = Path("a.csv").write_text("Income,Amount\\nFees,5\\n\\nSpending,Amount\\nRent,3\\n")
    >>> sheets = _type_sheets(_grids(connect(), workspace.file("a.csv"), Path()), Path(), set())
    >>> [sheet.table for sheet in sheets], sheets[0].notices
    (['t', 't_2'], ['this sheet has other tables, which are not part of t: t_2 (Spending, Amount)'])
    """
    by_sheet: list[list[Sheet]] = []
    for grid in grids:
        is_first = grid.number == 1 or not by_sheet
        number = len(by_sheet) + 1 if is_first else len(by_sheet)
        table = "t" if number == 1 else f"t{number}"
        if not is_first:
            table += f"_{len(by_sheet[-1]) + 1}"
        sheet = clean(grid, table, scratch / f"{table}.parquet", habits)
        if sheet and is_first:
            by_sheet.append(
                [sheet._replace(aliases=list(filter(None, [f"t{number}", grid.title, grid.title.strip()])))]
            )
        elif sheet:
            by_sheet[-1].append(sheet)
    for first, *others in by_sheet:
        if others:
            names = [one_line(each.caption or ", ".join(each.columns), LONGEST_DESCRIPTION) for each in others]
            listed = ", ".join(f"{each.table} ({name})" for each, name in zip(others, names))
            first.notices.append(
                f"this sheet has other tables, which are not part of {first.table}: {one_line(listed)}"
            )
    sheets = [sheet for tables in by_sheet for sheet in tables]
    if len(by_sheet) > 1 and (len(sheets[0].columns) == 1 or not sheets[0].row_count):
        labels = one_line(", ".join(sheet.label for sheet in sheets[1:]))
        sheets[0].notices.append(f"this sheet may be only a cover; the others are {labels}")
    return sheets


def _grids(database: Connection, entry: Entry, scratch: Path) -> Iterator[Grid]:
    """Load a file's tables one after another, going by its content rather than its name.

    >>> _ = Path("export.xls").write_text("item\\tcost\\ntea\\t4\\n")
    >>> next(_grids(connect(), workspace.file("export.xls"), Path())).fetch("c1 = '4'")[0][:2]
    ['tea', '4']
    """
    with open(entry.real, "rb") as file:
        head = file.read(HEAD_BYTES)
    container, suffix = sniff(head, entry.path), PurePath(entry.path).suffix.lower()
    if container in ("zip", "ole", "markup sheets", "html"):
        return _workbook_grids(database, Path(entry.real).read_bytes(), container, scratch)
    if container == "text":
        return _text_grids(database, entry, head, scratch)
    if container == "damaged":
        raise refusal(container)
    if container in _REALLY and suffix in TABLE_SUFFIXES:
        raise Unreadable(f"is really {_REALLY[container]}, not a table.", "not a table")
    raise Unreadable(_NOT_A_TABLE, "not a table")


def _workbook_grids(database: Connection, data: bytes, container: str, scratch: Path) -> Iterator[Grid]:
    """Load a workbook, calling it damaged if its reader fails in any way that it does not explain.

    >>> next(_workbook_grids(connect(), b"PK", "zip", Path()))
    Traceback (most recent call last):
    docchat.documents.document.Unreadable: is damaged or cut short, so it cannot be read.
    """
    from docchat.tables.load.workbooks import read_markup_workbook, read_workbook

    read = read_workbook if container in ("zip", "ole") else read_markup_workbook
    try:
        yield from read(database, data, scratch)
    except (Unreadable, MemoryError, duckdb.Error, GeneratorExit):
        raise
    except BaseException as error:  # A panic in a Rust library is no Exception.
        raise refusal("damaged") from error


def _text_grids(database: Connection, entry: Entry, head: bytes, scratch: Path) -> Iterator[Grid]:
    """Load JSON or delimited text.

    >>> _ = Path("log.txt").write_text('{"level": "info"}')
    >>> next(_text_grids(connect(), workspace.file("log.txt"), b'{"level"', Path())).names
    {'c0': 'level'}
    """
    codec, suffix = sniff_encoding(entry.real), PurePath(entry.path).suffix.lower()
    start = "".join(head.decode(codec, "ignore").split())
    if start.startswith("<?xml"):
        raise Unreadable("is really XML, not a table: save it as xlsx or CSV.", "not a table")
    if start.startswith(('{"', '[{"')) or (start and suffix in JSON_ENDINGS):
        copy_text(entry.real, codec, 0, scratch / "body.json")
        yield read_json(database, scratch / "body.json", scratch)
        return
    grid = read_delimited(database, entry.real, codec, scratch)
    if start and not is_delimited(entry.path):
        (short_rows,) = grid.compute("count(*) filter (is_short)")
        if grid.delimiter == NO_DELIMITER or short_rows >= grid.row_count * SHORT_ROWS_IN_A_TABLE:
            raise Unreadable(_NOT_A_TABLE, "not a table")
    rows = several_tables(entry.real, codec, grid.delimiter)
    if not rows:
        yield grid
        return
    from docchat.tables.load.sheet_rows import sheet_grids

    for part in sheet_grids(database, enumerate(rows), scratch):
        part.delimiter = grid.delimiter
        yield part
