"""The data that an Office chart carries with it, as the rows of a table."""

import datetime
import re
from collections.abc import Iterator
from contextlib import suppress
from xml.etree.ElementTree import Element

from docchat.documents.notation import DIGITS_KEPT, table_row, without_noise

MOST_POINTS = 1 << 20
DAY_ZERO = datetime.date(1899, 12, 30)


def chart_rows(chart: Element) -> Iterator[str]:
    """Yield a chart's categories, and each series' name and values.

    >>> from xml.etree.ElementTree import fromstring
    >>> list(chart_rows(fromstring(
    ...     "<c><ser><tx><v>Sales</v></tx><cat><pt idx='0'><v>Q1</v></pt><pt idx='1'><v>Q2</v></pt></cat>"
    ...     "<val><pt idx='1'><v>4.4000000000000004</v></pt></val></ser></c>")))
    [' | Q1 | Q2', 'Sales |  | 4.4']
    """
    heading: list[list[str]] = []
    for series in chart.iterfind(".//{*}ser"):
        axes = [*series.iterfind("{*}cat"), *series.iterfind("{*}xVal")]
        levels = [_points(level) for axis in axes for level in axis.findall(".//{*}lvl")[::-1] or [axis]]
        if levels != heading:
            heading = levels
            yield from (table_row(["", *level]) for level in levels)
        name = " ".join(value.text or "" for value in series.iterfind("{*}tx//{*}v"))
        values = (*series.iterfind("{*}val"), *series.iterfind("{*}yVal"))
        yield table_row([name, *(point for each in values for point in _points(each))])


def _points(data: Element) -> list[str]:
    """List values by their places, since an empty one is not stored; dates are ISO.

    >>> from xml.etree.ElementTree import fromstring
    >>> _points(fromstring("<cat><formatCode>mmm-yy</formatCode><pt idx='1'><v>45658</v></pt></cat>"))
    ['', '2025-01-01']
    """
    is_date = re.search("yy|mmm|dd", re.sub(r'"[^"]*"', "", data.findtext(".//{*}formatCode") or ""))
    points = {}
    for point in data.iterfind(".//{*}pt"):
        text = point.findtext("{*}v") or ""
        with suppress(ValueError, OverflowError):
            if is_date:
                text = str(DAY_ZERO + datetime.timedelta(float(text)))
            elif "." in text and len(text) > DIGITS_KEPT + 1:
                text = without_noise(float(text))
        points[min(int(point.get("idx", 0)), MOST_POINTS)] = text
    return [points.get(index, "") for index in range(max(points, default=-1) + 1)]
