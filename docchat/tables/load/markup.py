"""The sheets of a web page or of Excel 2003's XML that is saved as .xls, as rows of text."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import ParseError

from docchat.documents.document import Unreadable
from docchat.documents.filetype import refusal
from docchat.documents.readers.markup_sheets import markup_sheets
from docchat.tables.connection import Connection
from docchat.tables.grid import Grid, load_rows

_CELL_OR_FRAME = re.compile(rb"<(?:td|th|frame|(?:\w+:)?Workbook)\b", re.IGNORECASE)


def read_markup(database: Connection, data: bytes, scratch: Path) -> Iterator[Grid]:
    """Load each sheet in turn.

    >>> from docchat.tables.connection import connect
    >>> data = b"<table><tr><th>Payee<th>Amount<tr><td>Gas<td>12.50</table>"
    >>> [grid.fetch("true") for grid in read_markup(connect(), data, Path())]
    [{0: ['Gas', '12.50']}]
    """
    if not _CELL_OR_FRAME.search(data.replace(b"\0", b"")):  # UTF-16 has zero bytes.
        raise Unreadable("is really a web page, with no table in it.", "not a table")
    try:
        sheets = markup_sheets(data)
    except (ParseError, ValueError):
        raise refusal("damaged") from None
    for title, rows in sheets.items():
        if width := max(map(len, rows), default=0):
            grid = load_rows(database, (row + [""] * (width - len(row)) for row in rows), scratch)
            grid.title = title
            grid.database.execute("update raw set is_short = false")
            yield grid
