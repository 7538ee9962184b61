"""From a user's file, in whatever format it really has, to typed Parquet files."""

from collections.abc import Iterator
from pathlib import Path, PurePath

import duckdb

from docchat.documents.charset import sniff_encoding
from docchat.documents.document import Unreadable
from docchat.documents.filetype import HEAD_BYTES, refusal, sniff
from docchat.errors import DocchatError, explain
from docchat.tables.connection import Connection, connect
from docchat.tables.grid import Grid
from docchat.tables.infer.typed_table import clean
from docchat.tables.load.delimited import NO_DELIMITER, copy_text, read_delimited
from docchat.tables.load.json_rows import read_json
from docchat.tables.records import TABLE_SUFFIXES, Sheet
from docchat.utils.text import one_line
from docchat.workspace import Entry

_NOT_A_TABLE = "is not a table: /table reads CSV, TSV, JSON Lines, xlsx, xls and ods."


def convert(entry: Entry, scratch: Path) -> list[Sheet]:
    """Write each sheet that has cells to the scratch folder as t.parquet, t2.parquet… and describe them.

    >>> convert(workspace.file("sales.csv"), Path())
    [Sheet(table='t', title='', columns={'region': 'VARCHAR', 'cost': 'DECIMAL(38,2)'}, row_count=2,
           notices=[])]
    >>> _ = Path("cut.xlsx").write_bytes(b"PK\\3\\4"), Path("blank.csv").write_text(",,\\n")
    >>> from docchat.tools.table import table
    >>> print(table("cut.xlsx"), table("blank.csv"), table("notes.md"), sep="\\n")
    cut.xlsx is damaged or cut short, so it cannot be read.
    blank.csv is empty.
    notes.md is not a table: /table reads CSV, TSV, JSON Lines, xlsx, xls and ods.
    """
    sheets: list[Sheet] = []
    try:
        with connect(str(scratch / "spill")) as database:
            for grid in _grids(database, entry, scratch):
                table = f"t{len(sheets) + 1}" if sheets else "t"
                if sheet := clean(grid, table, scratch / f"{table}.parquet"):
                    sheets.append(sheet)
    except Unreadable as error:
        raise DocchatError(f"{entry.path} {error}") from None
    except (MemoryError, duckdb.OutOfMemoryException):
        raise DocchatError(f"{entry.path} is too large to read in the memory there is.") from None
    except (OSError, duckdb.IOException) as error:
        raise DocchatError(f"{entry.path} could not be read: {explain(error)}") from None
    if not sheets:
        raise DocchatError(f"{entry.path} is empty.")
    if len(sheets) > 1 and (len(sheets[0].columns) == 1 or not sheets[0].row_count):
        others = one_line(", ".join(sheet.label for sheet in sheets[1:]))
        sheets[0].notices.append(f"this sheet may be only a cover; the others are {others}")
    return sheets


def _grids(database: Connection, entry: Entry, scratch: Path) -> Iterator[Grid]:
    """Load a file's sheets one after another, going by its content rather than its name.

    >>> _ = Path("export.xls").write_text("item\\tcost\\ntea\\t4\\n")
    >>> next(_grids(connect(), workspace.file("export.xls"), Path())).fetch("c1 = '4'")[0][:2]
    ['tea', '4']
    """
    with open(entry.real, "rb") as file:
        head = file.read(HEAD_BYTES)
    container, suffix = sniff(head, entry.path), PurePath(entry.path).suffix.lower()
    if container in ("zip", "ole"):
        from docchat.tables.load.workbooks import read_workbook

        data = Path(entry.real).read_bytes()
        try:
            yield from read_workbook(database, data, scratch)
        except (Unreadable, MemoryError, duckdb.Error, GeneratorExit):
            raise
        except BaseException as error:  # A panic in a Rust library is no Exception.
            raise refusal("damaged") from error
        return
    if container == "markup sheets":
        from docchat.tables.load.markup import read_markup

        yield from read_markup(database, Path(entry.real).read_bytes(), scratch)
        return
    if container == "damaged":
        raise refusal(container)
    if container != "text":
        really = {"html": "a web page", "pdf": "a PDF", "image": "an image"}.get(container)
        raise Unreadable(
            f"is really {really}, not a table." if really and suffix in TABLE_SUFFIXES else _NOT_A_TABLE, "not a table"
        )
    codec = sniff_encoding(entry.real)
    start = "".join(head.decode(codec, "ignore").split())
    if start.startswith("<?xml"):
        raise Unreadable("is really XML, not a table: save it as xlsx or CSV.", "not a table")
    if start.startswith(('{"', '[{"')) or (start and suffix in (".json", ".jsonl", ".ndjson")):
        copy_text(entry.real, codec, 0, scratch / "body.json")
        yield read_json(database, scratch / "body.json", scratch)
        return
    grid = read_delimited(database, entry.real, codec, scratch)
    if suffix not in (".csv", ".tsv") and start:
        if grid.delimiter == NO_DELIMITER or not grid.compute("count_if(is_short) * 5 < count(*)")[0]:
            raise Unreadable(_NOT_A_TABLE, "not a table")
    yield grid
