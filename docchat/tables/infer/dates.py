"""The ways in which people write dates."""

import re
from typing import NamedTuple

from docchat.tables.infer.numbers import BLANKS, TO_NARROW
from docchat.tables.sql import literal
from docchat.utils.months import MONTH_NUMBERS, MONTHS

LONGEST_DATE = 80
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
_CODES = (
    {month: "%B" for month in MONTHS}
    | {month[:3]: "%b" for month in MONTHS}
    | {day: "%A" for day in _WEEKDAYS}
    | {day[:3]: "%a" for day in _WEEKDAYS}
)
_ISO_FORMATS = {"%Y-%m-%d", "%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S"}
"""What a plain cast reads, several times faster than strptime."""
_FILLERS = {"st", "nd", "rd", "th", "er", "of", "de", "年", "月", "日", "년", "월", "일"}
_ZONE = (
    r" (?:(?:GMT|UTC)[-+][\d:]+(?: \([\w ]+\))?|(?:[ECMPAHN]|AK|A[ECW]|NZ)[SD]T|[CEWM]ES?T|[BIJK]ST|[ECMP]T"
    r"|HKT|SGT|MSK)$"
)
_CLOCK = re.compile(
    r"(?P<gap>T|,? +(?:at )?)\d\d?:\d\d(?P<seconds>:\d\d(?P<fraction>\.\d{1,9})?)?"
    r"(?P<half> ?[AaPp][Mm])?(?:(?P<utc>Z| UTC| GMT)|(?P<offset> ?[-+]\d\d(?::?\d\d)?))?$"
)


class DateFormat(NamedTuple):
    """One reading of a written date: a strptime format, and any month's name that strptime does not know.

    >>> print(read_date("4. März 2025")["any"].sql("c0"))
    try_strptime(replace(c0, 'März', 'mar'), '%d. %b %Y')
    """

    format: str
    month: str = ""
    is_padded: bool = False
    has_zone: bool = False
    has_stops: bool = False
    """Whether it says a.m. or p.m. with full stops."""

    def sql(self, cell: str) -> str:
        """Write the SQL that turns a cell into a timestamp, or into NULL if there is no such day."""
        if self.is_padded:
            cell = f"trim({cell}, {literal(BLANKS)})"
        if self.has_zone:
            cell = f"regexp_replace({cell}, {literal(_ZONE)}, '')"
        if self.has_stops:
            cell = rf"regexp_replace({cell}, '\. ?m\.', 'm', 'i')"
        if self.month:
            english = MONTHS[MONTH_NUMBERS[self.month.lower()] - 1][:3]
            cell = f"replace({cell}, {literal(self.month)}, '{english}')"
        if self.format in _ISO_FORMATS:
            return f"try_cast({cell} as {'timestamp' if '%H' in self.format else 'date'})"
        if "%f" in self.format:  # strptime reads no more than microseconds.
            cell = rf"regexp_replace({cell}, '(\.\d{{6}})\d+', '\1')"
        parsed = f"try_strptime({cell}, {literal(self.format)})"
        return f"make_timestamp(epoch_us({parsed}))" if "%z" in self.format else parsed


def read_date(text: str) -> dict[str, DateFormat]:
    """Give the readings of a date by the order of its fields; "any" is for a spelling that settles it.

    >>> {order: date.format for order, date in read_date("03/04/25").items()}
    {'dmy': '%d/%m/%y', 'mdy': '%m/%d/%y', 'ymd': '%y/%m/%d'}
    >>> read_date("Tue, March 4th, 2025 1:05 PM")["any"].format, read_date("1.2.3"), read_date("4 or 5")
    ('%a, %B %dth, %Y %I:%M %p', {}, {})
    """
    if len(text) >= LONGEST_DATE:
        return {}
    bare = text.translate(TO_NARROW).strip(BLANKS)
    local, zones = re.subn(_ZONE, "", bare)
    local, stops = re.subn(r"(?i)(?<=[\d ][ap])\. ?m\.", "m", local)
    day, clock = _split_clock(local)
    pieces, numbers, month = [], [], ""
    for token in re.findall(r"[0-9]+|[^\W\d]+|.", day, re.DOTALL):
        word = token.lower()
        if token.isascii() and token.isdigit():
            numbers.append(token)
            token = "{}"
        elif word in _CODES:
            token = _CODES[word]
        elif word in MONTH_NUMBERS:
            month, token = token, "%b"
        elif word not in _FILLERS and token not in " \xa0-/.,'":
            return {}
        pieces.append(token)
    layout = "".join(pieces)
    orders = _orders(tuple(map(len, numbers)), layout)
    return {
        name: DateFormat(layout.format(*codes) + clock, month, len(bare) < len(text), zones > 0, stops > 0)
        for name, codes in orders.items()
    }


def _split_clock(text: str) -> tuple[str, str]:
    """Split off a time of day, and give its format.

    >>> _split_clock("2025-03-04T09:30:00.25+02:00")
    ('2025-03-04', 'T%H:%M:%S.%f%z')
    """
    found = _CLOCK.search(text)
    if not found:
        return text, ""
    clock = found["gap"] + ("%I:%M" if found["half"] else "%H:%M")
    for part, code in (("seconds", ":%S"), ("fraction", ".%f"), ("half", "%p"), ("offset", "%z")):
        if found[part]:
            clock += f" {code}" if found[part].startswith(" ") else code
    return text[: found.start()], clock + (found["utc"] or "")


def _orders(sizes: tuple[int, ...], layout: str) -> dict[str, list[str]]:
    """Give the codes for a date's numbers in each order that their sizes allow.

    >>> _orders((2, 2), "{}-%b-{}"), _orders((4, 2, 2), "{}-{}-{}")
    ({'any': ['%d', '%y']}, {'any': ['%Y', '%m', '%d']})
    """
    named_months = layout.lower().count("%b")
    if named_months > 1 or len(sizes) + named_months != 3:
        return {}
    if sizes[0] == 4:
        if max(sizes[1:]) > 2:
            return {}
        return {"any": ["%Y", "%d"] if named_months else ["%Y", "%m", "%d"]}
    if sizes[-1] == 2 and "} {" in layout:
        return {}  # "12 34 56" is more likely a code than a day.
    if sizes[-1] not in (2, 4) or max(sizes[:-1]) > 2:
        return {}
    year = "%Y" if sizes[-1] == 4 else "%y"
    if named_months:
        return {"any": ["%d", year]}
    orders = {"dmy": ["%d", "%m", year], "mdy": ["%m", "%d", year]}
    return {**orders, "ymd": ["%y", "%m", "%d"]} if sizes == (2, 2, 2) else orders
