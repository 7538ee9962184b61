"""Small tables for the tests and doctests of docchat.tables, made in the current folder."""

import io
from functools import cache
from pathlib import Path

from docchat.tables.connection import connect
from docchat.tables.infer.shapes import census
from docchat.tables.infer.typed_table import clean, read_columns
from docchat.tables.load.delimited import read_delimited


@cache
def database():
    """Share one connection, because opening one costs more than a small test."""
    return connect()


def grid(*lines):
    """Load lines of CSV as text, without the spare column that catches long rows if it is unused."""
    Path("sample.csv").write_text("\n".join(lines) + "\n", "utf-8")
    rows = read_delimited(database(), "sample.csv", "utf-8", Path())
    last = list(rows.names)[-1]
    if not rows.names[last] and rows.compute(f"count({last})") == [0]:
        del rows.names[last]
    return rows


def typed(*lines):
    """Load lines of CSV, and decide how to read their columns."""
    rows = grid(*lines)
    shapes = {cell: census(rows.database, cell, rows.row_count) for cell in rows.names}
    return rows, read_columns(rows, shapes, {})


def column(*cells):
    """Decide how to read one column, given its name and cells."""
    return typed(*(f'"{cell}"' for cell in cells))[1]["c0"]


def notices(*lines):
    """List the notices that lines of CSV cause."""
    return clean(grid(*lines), "t", Path("t.parquet")).notices


def formatted_xlsx(rows, merge=None, **formats):
    """Make a workbook in which some cells have a number format, and a range may be merged."""
    import openpyxl

    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    for cell, code in formats.items():
        book.active[cell].number_format = code
    if merge:
        book.active.merge_cells(merge)
    book.save(saved)
    return saved.getvalue()
