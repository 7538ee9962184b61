"""The cells of xlsx, xls and ods files, in the one form that both a document's text and /table are made from."""

import datetime
import heapq
import io
import math
import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import python_calamine as calamine

from docchat.documents.filetype import refusal
from docchat.documents.notation import without_noise
from docchat.documents.readers.office.package import Package
from docchat.documents.readers.office.remarks import Range, Remarks, xlsx_remarks
from docchat.documents.readers.office.sparse import too_many_cells

LARGEST_WHOLE_NUMBER = 1e18
_DURATION = re.compile(r"PT(\d+)H(\d\d)M(\d\d)(?:\.\d+)?S")
"""How an ods stores a day or more, which calamine passes on as text."""
_AMOUNT = re.compile(r"(?:[A-Z]{3})?\W*\d[\d.,'\s]*\W*[A-Za-z]{0,3}\W*")
Values = list[Any]
"""A row's cells from column A: text, numbers as floats, dates and truth values. An empty cell is ""."""


class Worksheet:
    """One sheet's rows and remarks. A chart's sheet has no rows.

    >>> data = samples.xlsx(Pay=[[], [None, 7.0, "=B2+1"]])
    >>> list(next(worksheets(data, Package(data))).rows())
    [(1, ['', 7.0, '=B2+1 (not calculated)'])]
    >>> data = table_samples.formatted_xlsx([["North", "A"], [None, "B"], [None, "C"]], merge="A1:A2")
    >>> list(next(worksheets(data, Package(data))).rows())
    [(0, ['North', 'A']), (1, ['North', 'B']), (2, ['', 'C'])]
    """

    def __init__(self, book: calamine.CalamineWorkbook, about: calamine.SheetMetadata, remarks: Remarks) -> None:
        """Load the sheet's values."""
        self.name, self.remarks, self.siblings = about.name, remarks, len(book.sheet_names)
        self.is_hidden = about.visible != calamine.SheetVisibleEnum.Visible
        self.rows_with_merged_labels: set[int] = set()
        self._sheet = None
        try:
            if about.typ == calamine.SheetTypeEnum.WorkSheet:
                self._sheet = book.get_sheet_by_name(about.name)
        except calamine.CalamineError as error:
            if "limit" not in str(error):
                raise
            raise too_many_cells(about.name) from None

    def rows(self) -> Iterator[tuple[int, Values]]:
        """Yield each row that has a value or a note, with its number from 0. A merged label stands in all its rows."""
        merged = (self._sheet.merged_cell_ranges if self._sheet else None) or self.remarks.merged
        return self._unmerged(self._completed(), merged)

    def _stored(self) -> Iterator[tuple[int, Values]]:
        """Yield the rows in which calamine found a value, in their real places."""
        if not self._sheet or not self._sheet.end:
            return
        width, packed = self._sheet.end[1] + 1, self.remarks.packed
        for number, values in enumerate(self._sheet.iter_rows()):
            if values.count("") == len(values):
                continue
            row: Values = [""] * (width - len(values)) + values  # calamine starts at the first column with a value.
            if packed:
                cells = {column: value for column, value in zip(packed.columns, row) if value != ""}
                number = packed.rows[number]
                row = [cells.get(column, "") for column in range(max(cells) + 1)]
            yield number, row

    def _completed(self) -> Iterator[tuple[int, Values]]:
        """Yield the rows with their errors and uncalculated formulas, and with room for their notes."""
        unread, notes = self.remarks.unread, self.remarks.notes
        if not unread and not notes:
            yield from self._stored()
            return
        remarked: list[tuple[int, Values]] = [(number, []) for number in sorted({*unread, *notes})]
        in_order = heapq.merge(self._stored(), remarked, key=lambda pair: pair[0])
        for number, alike in groupby(in_order, key=lambda pair: pair[0]):
            row = next(alike)[1]
            last_column = max([*unread.get(number, ()), *notes.get(number, ())], default=0)
            row += [""] * (last_column + 1 - len(row))
            for column, text in unread.get(number, {}).items():
                row[column] = text
            yield number, row

    def _unmerged(self, rows: Iterator[tuple[int, Values]], ranges: list[Range]) -> Iterator[tuple[int, Values]]:
        """Repeat a label down the rows that it is merged over. An amount is not repeated: it would count twice."""
        starting: dict[int, list[tuple[int, int]]] = {}
        for (top, left), (bottom, _) in ranges:
            if bottom > top:
                starting.setdefault(top, []).append((left, bottom))
        labels: dict[int, tuple[Any, int]] = {}
        for number, row in rows:
            for column, (label, bottom) in list(labels.items()):
                row += [""] * (column + 1 - len(row))
                if number > bottom:
                    del labels[column]
                elif row[column] == "":
                    row[column] = label
                    self.rows_with_merged_labels.add(number)
            for column, bottom in starting.get(number, ()):
                if column < len(row) and _is_label(row[column]):
                    labels[column] = row[column], bottom
            yield number, row


def worksheets(data: bytes, package: Package | None) -> Iterator[Worksheet]:
    """Open a workbook and load its sheets one at a time, hidden ones too.

    >>> data = samples.xlsx(Pay=[["name"]], Empty=[])
    >>> [sheet.name for sheet in worksheets(data, Package(data))]
    ['Pay', 'Empty']
    """
    if package is None:
        from docchat.documents.readers.office.xls import xls_remarks

        remarks = xls_remarks(data)
    elif package.main_part():
        remarks, changes = xlsx_remarks(package)
        data = package.rewritten(changes)
    else:
        from docchat.documents.readers.office.ods import ods_remarks

        remarks = ods_remarks(package)
    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
    except calamine.PasswordError:
        raise refusal("password") from None
    for about in book.sheets_metadata:
        yield Worksheet(book, about, remarks.get(about.name, Remarks()))


def _is_label(value: object) -> bool:
    """Tell whether a value describes its rows, rather than being an amount.

    >>> [_is_label(value) for value in ("Q1", datetime.date(2025, 3, 4), "$1,200", 5.0, "")]
    [True, True, False, False, False]
    """
    if isinstance(value, str):
        return bool(value) and not _AMOUNT.fullmatch(value)
    return isinstance(value, datetime.date)


def cell_text(value: object) -> str:
    """Write a cell's value: dates as ISO, and numbers to the 15 digits that spreadsheets keep.

    >>> [cell_text(value) for value in (0.1 + 0.2, 1e15, True, datetime.timedelta(hours=-30, minutes=-5))]
    ['0.3', '1000000000000000', 'TRUE', '-30:05:00']
    >>> cell_text("PT28H48M00S")
    '28:48:00'
    """
    if isinstance(value, str):
        duration = value.startswith("PT") and _DURATION.fullmatch(value)
        return ":".join(duration.groups()) if duration else value
    if isinstance(value, float):
        if value.is_integer() and abs(value) < LARGEST_WHOLE_NUMBER:
            return str(int(value))
        return without_noise(value)
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        sign = "-" if value.days < 0 else ""
        return f"{sign}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    if isinstance(value, bool):
        return str(value).upper()
    return str(value)


def is_number(value: object) -> bool:
    """Tell whether a value is a finite number. calamine gives those of an xls as integers, where it can.

    >>> is_number(7), is_number(0.5), is_number(True), is_number(float("inf"))
    (True, True, False, False)
    """
    return isinstance(value, (int, float)) and not isinstance(value, bool) and math.isfinite(value)
