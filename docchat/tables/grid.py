"""A sheet's cells as text, in the DuckDB table `raw`, before they are cleaned and typed."""

import csv
import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from docchat.documents.document import Unreadable
from docchat.tables.connection import Connection
from docchat.tables.infer.header import HEAD_ROWS, Header, find_header
from docchat.tables.sql import literal
from docchat.workspace.secrets import rows_without_keys

LONGEST_ROW = 8_000_000
MOST_COLUMNS = 2000
MEGABYTES, MEGABYTES_A_COLUMN = 250, 2
"""Beyond this much memory, a sheet spills to the scratch folder."""


@dataclass
class Grid:
    """Columns c0, c1… of text in which an empty cell is NULL, with their names as written.

    >>> rows = table_samples.grid("item,cost", "tea,", "jam,4")
    >>> rows.names, rows.row_count, rows.fetch("c1 is null")
    ({'c0': 'item', 'c1': 'cost'}, 2, {0: ['tea', '']})
    """

    database: Connection
    names: dict[str, str]
    row_count: int
    notices: list[str] = field(default_factory=list)
    title: str = ""
    delimiter: str = ","
    is_freehand: bool = True
    """Whether a person may have typed totals and footers among the rows."""
    number: int = 1
    """Its place among the tables of its sheet."""
    caption: str = ""
    shown_units: dict[str, set[str]] = field(default_factory=dict)
    """The currencies and percent signs that each column's cell formats show."""

    def fetch(self, condition: str) -> dict[int, list[str]]:
        """Map the ids of the rows that meet a condition to their cells."""
        query = f"select rowid, {', '.join(self.names)} from raw where {condition} order by rowid"
        return {row[0]: [cell or "" for cell in row[1:]] for row in self.database.execute(query).fetchall()}

    def compute(self, *aggregates: str) -> list[int]:
        """Count or add things up over all the rows."""
        return list(self.database.execute(f"select {', '.join(aggregates)} from raw").fetchall()[0])

    def delete(self, condition: str) -> int:
        """Remove the rows that meet a condition, and count them."""
        deleted = int(self.database.execute(f"delete from raw where {condition}").fetchall()[0][0])
        self.row_count -= deleted
        return deleted


def load_file(
    database: Connection, file: Path, header: Header, width: int, delimiter: str = ",", parallel: bool = False
) -> Grid:
    """Load a well-formed UTF-8 file of data rows; `is_short` marks those with fewer cells than the header.

    >>> load_file(table_samples.database(), Path("sales.csv"), Header(["a"], 0, []), 2).names
    {'c0': 'a', 'c1': ''}
    """
    if width > MOST_COLUMNS:
        raise Unreadable(f"has more than the limit of {MOST_COLUMNS:,} columns.", "too large")
    database.execute(f"set memory_limit = '{MEGABYTES + MEGABYTES_A_COLUMN * width}MB'")
    written = header.names + [""] * (width - len(header.names))
    names = {f"c{column}": written[column] for column in range(width)}
    last_named = max((column for column, name in enumerate(header.names) if name), default=0)
    # No cell is \x01, so only a missing cell is read as NULL, and a short row can be told from one that ends empty.
    ((row_count,),) = database.execute(f"""
        create or replace table raw as
        select {", ".join(f"nullif({cell}, '') as {cell}" for cell in names)},
               c{last_named} is null as is_short
        from read_csv({literal(file)}, columns = {dict.fromkeys(names, "varchar")}, auto_detect = false,
            header = false, delim = {literal(delimiter)}, quote = '"', escape = '"', nullstr = '\x01',
            null_padding = true, max_line_size = {LONGEST_ROW}, buffer_size = {LONGEST_ROW},
            new_line = '\\n', parallel = {parallel})""").fetchall()
    return Grid(database, names, row_count, list(header.notices), delimiter=delimiter)


def load_rows(database: Connection, rows: Iterable[Sequence[str]], scratch: Path, header: Header | None = None) -> Grid:
    """Load rows of any lengths, finding the header among them unless it is given.

    >>> load_rows(table_samples.database(), [["Prices"], ["item", "cost"], ["tea", "4"]], Path()).fetch("true")
    {0: ['tea', '4']}
    """
    rows = rows_without_keys(rows)
    if header is None:
        rows = itertools.dropwhile(lambda row: not any(row), rows)
        head = list(itertools.islice(rows, HEAD_ROWS))
        header = find_header(head)
        rows = itertools.chain(head[header.size :], rows)
    width = 1
    with open(scratch / "rows.csv", "w", encoding="utf-8", errors="replace", newline="") as file:
        writer = csv.writer(file, lineterminator="\n", quoting=csv.QUOTE_ALL)
        for row in filter(any, rows):
            width = max(width, len(row))
            writer.writerow(row)
    return load_file(database, scratch / "rows.csv", header, max(width, len(header.names)))
