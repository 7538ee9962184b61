"""Where a table's header is among its first rows, and what its columns are called."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from docchat.tables.infer.numbers import BLANKS, UNIT
from docchat.tables.infer.shapes import Shape, main_kind
from docchat.utils.text import count, one_line

HEAD_ROWS = 100
QUOTED_ROWS, LONGEST_QUOTED_ROW = 3, 60
MOST_DETAIL_ROWS = 12
FEW_CELLS = 6
LONGEST_NAME = 500
_YEAR = re.compile(r"(?:19|20)\d\d")
_UNIT_CELL = re.compile(rf"|-|{UNIT}|\(\D+\)|\[\D+\]")
Cells = Sequence[str]


class Header(NamedTuple):
    """The column names as written, and how many of the first rows are not data. Notices say what those were.

    >>> find_header([["Sales"], [], ["item", "cost"], ["", "EUR"], ["tea", "4"]])
    Header(names=['item', 'cost'], size=4,
           notices=['left out 1 row above the header: "Sales"', 'left out a row of units: "EUR"'])
    """

    names: list[str]
    size: int
    notices: list[str]


def quote_rows(rows: Sequence[Cells]) -> str:
    """Quote the first few rows for a notice.

    >>> print(quote_rows([["Total", "", "14.75"], ["a"], ["b"], ["c"]]))
    "Total | 14.75", "a", "b", …
    """
    lines = (" | ".join(filter(None, (cell.strip(BLANKS) for cell in row))) for row in rows[:QUOTED_ROWS])
    quoted = [f'"{one_line(line, LONGEST_QUOTED_ROW)}"' for line in lines]
    if len(rows) > QUOTED_ROWS:
        quoted.append("…")
    return ", ".join(quoted)


def find_header(head: Sequence[Cells]) -> Header:
    """Find the row that best labels the columns below it.

    >>> find_header([["region", "2024", "2025"], ["North", "5", "7"], ["South", "8", "9"]]).names
    ['region', '2024', '2025']
    >>> find_header([["North", "5"], ["South", "8"]])
    Header(names=[], size=0, notices=['found no header, so the first row is data'])
    """
    rows = {index: [cell.strip(BLANKS) for cell in row] for index, row in enumerate(head)}
    rows = {index: row for index, row in rows.items() if any(row)}
    if not rows:
        return Header([], 0, [])
    body = _without_details(rows)
    kinds = _column_kinds(list(body.values()))
    chosen = _best_row(body, kinds)
    typed_cells = [cell for column, cell in enumerate(body[chosen]) if column in kinds]
    has_values = any(Shape(cell).kind in ("number", "date") for cell in typed_cells)
    is_data = has_values and len(body) > 1 and not _labels(body[chosen], kinds)
    if not is_data and _subdivides(rows.get(chosen + 1, []), rows[chosen], kinds):
        chosen += 1
    above = [row for index, row in rows.items() if index < chosen]
    notices = []
    if above:
        notices.append(f"left out {count(len(above), 'row')} above the header: {quote_rows(above)}")
    if is_data:
        return Header([], chosen, [*notices, "found no header, so the first row is data"])
    names, groups = rows[chosen], rows.get(chosen - 1, [])
    if _filled(groups) > 1 and len(groups) >= len(names):
        names = _under_groups(names, groups)
    notices += _second_table({index: row for index, row in rows.items() if index >= chosen})
    below = rows.get(chosen + 1, [])
    if kinds and set(below) - {"", "-"} and all(map(_UNIT_CELL.fullmatch, below)):
        return Header(names, chosen + 2, [*notices, f"left out a row of units: {quote_rows([below])}"])
    return Header(names, chosen + 1, notices)


def _filled(row: Cells) -> int:
    """Count the cells that are not empty.

    >>> _filled(["tea", "", "4"])
    2
    """
    return sum(map(bool, row))


def _subdivides(row: Cells, header: Cells, kinds: dict[int, str]) -> bool:
    """Tell whether a row is a header's second line, which names the parts of a heading that spans columns.

    >>> _subdivides(["", "Net", "Gross"], ["Item", "Sales", ""], {1: "number", 2: "number"})
    True
    """
    is_words = all(Shape(cell).kind == "text" for cell in row if cell) and not all(map(_UNIT_CELL.fullmatch, row))
    fills_a_gap = any(cell and not name for cell, name in zip(row, header))
    return is_words and fills_a_gap and len(header) >= len(row) and _labels(row, kinds) > 1


def _under_groups(names: Cells, groups: Cells) -> list[str]:
    """Complete the blank and the repeated names from the row of headings above them.

    >>> _under_groups(["", "Sold", "Cost", "Sold"], ["Item", "2024", "", "2025"])
    ['Item', '2024 Sold', 'Cost', '2025 Sold']
    """
    completed, heading = [], ""
    for name, group in zip(names, groups):
        if group:
            heading = "" if name in ("", group) else group  # One that names its own column spans no other.
        if name and names.count(name) > 1:
            name = f"{heading} {name}".strip()
        completed.append(name or group)
    return completed


def _second_table(rows: dict[int, list[str]]) -> list[str]:
    """Word a notice if, after an empty row and perhaps a title, another header labels values of its own.

    >>> _second_table({0: ["item", "cost"], 1: ["tea", "4"], 3: ["who", "hours"], 4: ["Bo", "40"]})
    ['a second table seems to start at "who | hours"; its rows were read as part of the first']
    """
    wide = [index for index, row in rows.items() if _filled(row) > 1]
    for before, index in zip(wide[1:], wide[2:]):
        row, is_parted = rows[index], any(between not in rows for between in range(before, index))
        if is_parted and row[1:] != rows[wide[0]][1:] and all(Shape(cell).kind == "text" for cell in row if cell):
            kinds = _column_kinds([rows[below] for below in range(index + 1, index + 4) if below in rows] or [[]])
            if kinds and _labels(row, kinds) == len(kinds):
                return [
                    f"a second table seems to start at {quote_rows([row])}; its rows were read as part of the first"
                ]
    return []


def _without_details(rows: dict[int, list[str]]) -> dict[int, list[str]]:
    """Drop a short first block of "name, value" lines that an empty row parts from a header.

    >>> _without_details({0: ["Year", "2025"], 2: ["item", "cost"], 3: ["tea", "4"]})
    {2: ['item', 'cost'], 3: ['tea', '4']}
    """
    gap = next(index for index in rows if index + 1 not in rows)
    block = [row for index, row in rows.items() if index <= gap]
    rest = {index: row for index, row in rows.items() if index > gap}
    if len(rest) < 2 or len(block) > MOST_DETAIL_ROWS or any(_filled(row) > 2 for row in block):
        return rows
    first, *others = rest.values()
    kinds = _column_kinds(others)
    is_header = bool(kinds) and _labels(first, kinds) == len(kinds) and first != block[0]
    is_wider = min(_filled(first), _filled(others[0])) > 2 and len(block[0]) < len(first)
    is_table = len(block) > 2 and _labels(block[0], _column_kinds(block[1:]))
    if is_table and len(block) >= len(rest):
        return rows
    return rest if is_header or is_wider else rows


def _column_kinds(rows: Sequence[Cells]) -> dict[int, str]:
    """Give the kind of each column that is not text, judged without the first half of the rows.

    >>> _column_kinds([["item", "cost", "year"], ["tea", "4", "2025"]])
    {1: 'number', 2: 'year'}
    """
    kinds = {}
    for column in range(max(map(len, rows))):
        cells = [row[column] for row in rows if column < len(row) and row[column]]
        cells = cells[len(cells) // 2 :]
        kind = main_kind([Shape(cell) for cell in cells])
        if kind == "text" and len(cells) < FEW_CELLS:  # One stray word must not outvote the values of a tiny table.
            shapes = [Shape(row[column]) for row in rows[1:] if column < len(row)]
            casting_vote = [shape for shape in shapes if shape.kind != "text"][:1]
            kind = main_kind(shapes + casting_vote)
        if kind != "text":
            years = sum(bool(_YEAR.fullmatch(cell)) for cell in cells)
            kinds[column] = "year" if years * 2 > len(cells) else kind
    return kinds


def _labels(row: Cells, kinds: dict[int, str]) -> int:
    """Count a row's cells that name the values below them rather than being one.

    >>> _labels(["item", "cost", "2025"], {1: "number", 2: "number"}), _labels(["tea", "n/a"], {1: "date"})
    (2, 0)
    """
    labels = 0
    for column, kind in kinds.items():
        cell = row[column] if column < len(row) else ""
        is_value = Shape(cell).kind in ("blank", "placeholder", "number" if kind == "year" else kind)
        is_year_over_amounts = kind == "number" and _YEAR.fullmatch(cell)
        if is_year_over_amounts or not is_value:
            labels += 1
    return labels


def _best_row(rows: dict[int, list[str]], kinds: dict[int, str]) -> int:
    """Choose, of the rows before the data begins, the first with the most labels.

    >>> _best_row({0: ["Q1", "", ""], 1: ["", "Sold", "Sold"], 2: ["item", "kg", "cost"], 3: ["a", "1", "2"]},
    ...           {1: "number", 2: "number"})
    2
    """
    filled = {index: _filled(row) for index, row in rows.items()}
    # The commonest width below the first third, where titles are; of two as common, the greater.
    widths = Counter(list(filled.values())[len(rows) // 3 :])
    usual = max(widths, key=lambda width: (widths[width], width))
    scores: dict[int, tuple[int, int]] = {}
    for index, row in rows.items():
        labels = _labels(row, kinds)
        is_wide = filled[index] * 2 > usual or (labels and (filled[index] > 1 or not row[0]))
        is_detail = row[0].endswith(":") and filled[index] <= 2 and not row[-1].endswith(":")  # "Account:", "1234"
        if is_detail or not is_wide:
            continue
        values = sum(Shape(row[column]).kind != "blank" for column in kinds if column < len(row)) - labels
        if scores and values > labels and filled[index] >= usual:
            break  # The data has begun.
        distinct_names = len(set(row) - {""}) if labels else 0
        scores[index] = (labels, distinct_names)
        if not labels and (not kinds or filled[index] >= usual):
            break
    return max(scores, key=scores.__getitem__, default=min(rows))


def column_names(written: Sequence[str]) -> tuple[list[str], list[str]]:
    """Make names that are tidy and distinct, and a notice of those that had to be changed.

    >>> column_names(["unit  cost", "", "Unit cost"])
    (['unit cost', 'column_2', 'Unit cost_2'], ['renamed blank or repeated columns: column_2, Unit cost_2'])
    """
    tidied = [one_line(unicodedata.normalize("NFC", name), LONGEST_NAME) for name in written]
    reserved = {name.lower() for name in tidied}
    names: dict[str, str] = {}
    for number, tidy in enumerate(tidied, 1):
        name = base = tidy or f"column_{number}"
        copy = 1
        while name.lower() in names or (name != tidy and name.lower() in reserved):
            copy += 1
            name = f"{base}_{copy}"
        names[name.lower()] = name
    changed = ", ".join(name for name, tidy in zip(names.values(), tidied) if name != tidy)
    notices = [f"renamed blank or repeated columns: {one_line(changed)}"] if changed else []
    return list(names.values()), notices
