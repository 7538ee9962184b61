"""Numbers and dates that two sheets spell in different ways, written alike so that they compare by value."""

import re
from collections.abc import Sequence
from datetime import datetime

from docchat.compare.sheets import RowSheet

_GROUPS = r"-?\d{1,3}(?:[%s]\d{3})+"
_COMMA_DECIMAL = re.compile(rf"(?:{_GROUPS % '. '}|-?\d+),\d+")
_SURE_COMMA_DECIMAL = re.compile(rf"(?:{_GROUPS % '. '}|-?\d+),(?:\d{{1,2}}|\d{{4,}})")
_GROUPED = re.compile(rf"{_GROUPS % ','}(?:\.\d+)?")
_POINT_DECIMAL = re.compile(r"-?\d+\.\d+")
_STORED_AND_SHOWN = re.compile(r"(-?[\d.]+) \(.*\d.*\)")
_DATE = re.compile(r"\d{4}([-/])\d\d?\1\d\d?|\d\d?([-/. ])(?:\d\d?|[A-Za-z]{3})\2\d{4}")
_DATE_FORMATS = "%Y-%m-%d|%Y/%m/%d|%d/%m/%Y|%m/%d/%Y|%d.%m.%Y|%d-%m-%Y|%m-%d-%Y|%d %b %Y|%d-%b-%Y".split("|")


def write_values_alike(first: Sequence[RowSheet], second: Sequence[RowSheet], is_same_kind: bool) -> None:
    r"""Rewrite the rows' keys where the files' habits differ. Where they agree, 1.10 and 1.1 stay two things.

    >>> from docchat.compare.sheets import sheets_of
    >>> _ = Path("a.csv").write_text("day;cost\n15.03.2024;10,50"), Path("b.csv").write_text("day,cost\n2024-03-15,9")
    >>> write_values_alike(sheets := sheets_of(library.open("a.csv")), sheets_of(library.open("b.csv")), True)
    >>> sheets[0].rows[1].keys
    ['2024-03-15', '10.5']
    """
    files = [[row for sheet in sheets for row in sheet.rows] for sheets in (first, second)]
    cells = [{key for row in rows for key in row.keys} for rows in files]
    has_commas = [any(map(_SURE_COMMA_DECIMAL.fullmatch, own)) for own in cells]
    has_groups = [any(map(_GROUPED.fullmatch, own)) for own in cells]
    numbers_differ = not is_same_kind or has_commas[0] != has_commas[1] or has_groups[0] != has_groups[1]
    dates = [_date_readings([cell for cell in own if _DATE.fullmatch(cell)]) for own in cells]
    for rows, own, readings, commas in zip(files, cells, dates, has_commas):
        rewritten = {}
        if numbers_differ:
            rewritten = {cell: _by_value(cell, commas) for cell in own}
        if len(readings) == 1 and not dates[0].keys() & dates[1].keys():
            rewritten.update(*readings.values())
        for row in rows:
            row.keys[:] = [rewritten.get(key, key) for key in row.keys]


def _date_readings(dates: Sequence[str]) -> dict[str, dict[str, str]]:
    """Give each format that fits all of a file's dates, with the ISO form that it makes of each.

    >>> _date_readings(["3/4/2024", "25/4/2024"])
    {'%d/%m/%Y': {'3/4/2024': '2024-04-03', '25/4/2024': '2024-04-25'}}
    """
    readings = {}
    for form in _DATE_FORMATS:
        try:
            readings[form] = {date: datetime.strptime(date, form).date().isoformat() for date in dates}
        except ValueError:
            continue
    return readings


def _by_value(cell: str, has_commas: bool) -> str:
    """Write a number with a point, without grouping or zeros at its end, and without what a workbook shows for it.

    >>> _by_value("1.200,50", True), _by_value("0.070 (7%)", False), _by_value("007", False), _by_value("1,200", False)
    ('1200.5', '0.07', '007', '1200')
    """
    if shown := _STORED_AND_SHOWN.fullmatch(cell):
        cell = shown[1]
    if has_commas and _COMMA_DECIMAL.fullmatch(cell):
        cell = cell.replace(".", "").replace(" ", "").replace(",", ".")
    elif _GROUPED.fullmatch(cell):
        cell = cell.replace(",", "")
    if _POINT_DECIMAL.fullmatch(cell):
        return cell.rstrip("0").rstrip(".")
    return cell
