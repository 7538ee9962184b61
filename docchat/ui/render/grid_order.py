"""Sorting a grid by a column, whose cells are numbers, dates or words as people write them."""

import heapq
import math
import re
import unicodedata
from collections.abc import Iterable
from typing import Any

from docchat.utils.job import Job

SAMPLE_ROWS = 200
MONTHS = 12
ROWS_A_RUN = 10_000
"""A sort holds Python's lock until it ends, so a long one is done in runs and merged."""
_FIGURE = re.compile(r"(?P<before>[-−+( ]*(?:[A-Z]{0,3}[$£¥€₹]|[A-Z]{3} )?[-−( ]*)(?P<digits>\.?\d[\d.,'’ \xa0]*)")
_AFTER_FIGURE = re.compile(r"(?:[eE][-+]?\d+)?(?P<unit>[- %$£¥€₹)]*| ?[A-Z]{3}| ?kr| ?\(.*\))")
_DECIMAL_COMMA = re.compile(r",(?:\d{1,2}|\d{4,})$|\..*,\d+$|^0,|\.\d{3}\.")
_DAY_AND_MONTH = re.compile(r"(\d\d?)([./-])(\d\d?)\2(\d{4}|\d\d)\b(.*)")


def amount(cell: str, has_decimal_comma: bool = False) -> float | None:
    """Read a cell as a number, for sorting and aligning only. The flag settles one such as "1,234".

    >>> [amount(cell) for cell in ("($1,234.50)", "1.234,5 €", "0.075 (7.5%)", "1e3", "2025-03-04", "A4", "")]
    [-1234.5, 1234.5, 0.075, 1000.0, None, None, None]
    >>> amount("35.25-"), amount("１２")
    (-35.25, 12.0)
    """
    cell = unicodedata.normalize("NFKC", cell)
    found = _FIGURE.match(cell)
    after = found and _AFTER_FIGURE.fullmatch(cell, found.end())
    if not (found and after):
        return None
    digits = re.sub(r"[^\d.,]", "", found["digits"])
    if _DAY_AND_MONTH.fullmatch(digits):
        return None
    if has_decimal_comma or _DECIMAL_COMMA.search(digits):
        digits = digits.replace(".", "").replace(",", ".")
    try:
        size = float(digits.replace(",", "") + cell[found.end() : after.start("unit")])
    except ValueError:
        return None
    is_negative = bool(set(found["before"]) & set("-−(")) or cell.endswith("-")
    return -size if is_negative else size


def sorted_order(column: Iterable[str], is_number: bool, is_descending: bool, job: Job) -> list[int]:
    """Give the indexes of a column's cells in order. Empty cells come last either way, and words after numbers.

    >>> sorted_order(["", "10", "9"], True, False, Job()), sorted_order(["", "10", "9"], True, True, Job())
    ([2, 1, 0], [1, 2, 0])
    """
    cells = []
    for index, cell in enumerate(column):
        if not index % ROWS_A_RUN:
            job.check()
        cells.append(cell.strip())
    keys = _number_keys(cells) if is_number else _text_keys(cells)
    sortable = [index for index, key in enumerate(keys) if key is not None]
    by_key = keys.__getitem__
    runs = []
    for at in range(0, len(sortable), ROWS_A_RUN):
        job.check()
        runs.append(sorted(sortable[at : at + ROWS_A_RUN], key=by_key, reverse=is_descending))
    rest = [index for index, key in enumerate(keys) if key is None]
    words, blanks = [index for index in rest if cells[index]], [index for index in rest if not cells[index]]
    return [*heapq.merge(*runs, key=by_key, reverse=is_descending), *words, *blanks]


def _number_keys(cells: list[str]) -> list[Any]:
    """Read a column's numbers, all with the decimal mark that any of its first cells proves.

    >>> _number_keys(["1.200", "3,5", "n/a"]), _number_keys(["1.200", "nan"])
    ([1200.0, 3.5, None], [1.2, None])
    """
    figures = (re.sub(r"[^\d.,]", "", cell.partition(" (")[0]) for cell in cells[:SAMPLE_ROWS])
    if any(map(_DECIMAL_COMMA.search, figures)):
        return [amount(cell, has_decimal_comma=True) for cell in cells]
    keys = []
    for cell in cells:
        try:
            key: float | None = float(cell)  # Most cells are plain, and this is ten times as fast.
        except ValueError:
            key = amount(cell)
        keys.append(None if key is None or math.isnan(key) else key)
    return keys


def _text_keys(cells: list[str]) -> list[Any]:
    """Key words whatever their case, and dates such as 31/01/2025 by year, month and day.

    >>> _text_keys(["b", "A", ""]), _text_keys(["31/01/2025", "1/2/2024"]), _text_keys(["01/31/2025"])
    (['b', 'a', None], ['2025-01-31', '2024-02-01'], ['2025-01-31'])
    """
    if not any(map(_DAY_AND_MONTH.fullmatch, cells[:SAMPLE_ROWS])):
        return [cell.casefold() or None for cell in cells]
    is_month_first = any((date := _DAY_AND_MONTH.fullmatch(cell)) and int(date[3]) > MONTHS for cell in cells)
    keys = []
    for cell in cells:
        if date := _DAY_AND_MONTH.fullmatch(cell):
            month, day = (date[1], date[3]) if is_month_first else (date[3], date[1])
            cell = f"{date[4]}-{month:0>2}-{day:0>2}{date[5]}"
        keys.append(cell.casefold() or None)
    return keys
