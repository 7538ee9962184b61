"""A table taken from a document's text as a grid."""

import re
from pathlib import Path

from docchat.tables.connection import Connection
from docchat.tables.grid import Grid, load_rows
from docchat.tables.infer.header import Header, quote_rows
from docchat.tables.records import PrintedTable
from docchat.utils.text import count

_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)|\bFY ?\d\d\b")
_TOTAL = re.compile(r"(?:sub|grand )?totals?\b", re.IGNORECASE)
_BARE_TOTAL = re.compile(r"(?:grand )?totals?\W*", re.IGNORECASE)


def read_printed(database: Connection, table: PrintedTable, scratch: Path) -> Grid:
    """Load a table. In a financial statement, rows such as "Total revenue" are what people look for, and so stay.

    >>> rows = [["Product", "3"], ["Service", "2"], ["Total revenue", "5"], ["Tax", "1"]]
    >>> table = PrintedTable("t", "p.4", ["", "2025"], rows, scale="in thousands")
    >>> print(*read_printed(table_samples.database(), table, Path()).notices, sep="\\n")
    figures are as printed, "in thousands"
    kept 1 total row of this statement, so a column's sum would count twice: "Total revenue"
    """
    header = Header(table.names, 0, []) if any(table.names) else None
    grid = load_rows(database, table.rows, scratch, header)
    database.execute("update raw set is_short = false")  # A printed row leaves out the empty cells at its end.
    grid.caption = table.caption
    if table.scale:
        grid.notices.insert(0, f'figures are as printed, "{table.scale}"')
    totals = [row[:1] for row in table.rows if row and _TOTAL.match(row[0])]
    is_plain_list = len(totals) == 1 and _BARE_TOTAL.fullmatch("".join(table.rows[-1][:1]))
    has_periods = any(map(_YEAR.search, grid.names.values()))
    if (table.scale or has_periods) and not is_plain_list:
        grid.is_freehand = False
        if totals:
            kept = count(len(totals), "total row")
            grid.notices.append(
                f"kept {kept} of this statement, so a column's sum would count twice: {quote_rows(totals)}"
            )
    return grid
