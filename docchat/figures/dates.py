"""Dates in a text, however they are spelled."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from docchat.figures.words import HAN_DIGITS, ORDINALS, english_value, han_value
from docchat.utils.months import MONTH_NUMBERS, MONTHS

MOST_DAYS = 31
LAST_SHORT_YEAR = 68
"""A year of two digits is of this century up to here, as POSIX has it."""

# Some languages' abbreviations are English words, as in "5 out of 7".
_MONTHS = MONTH_NUMBERS.keys() - {"ago", "gen", "mag", "out", "set"}
_MONTH = r"(?P<month>(?!(?-i:may))(?:{}))(?![^\W\d])".format("|".join(sorted(_MONTHS, key=len, reverse=True)))
_ORDINAL = r"(?:(?:twenty|thirty)[- ])?(?:{})".format("|".join(ORDINALS))
_DAY = rf"(?P<day>[0-3]?\d(?![.,]?\d|\s?%)|{_ORDINAL})(?:st|nd|rd|th|er)?\b"
_YEAR = r"(?P<year>[12]\d{3})(?![.,]?\d)"
_HAN = "[\\d十{}]".format("".join(HAN_DIGITS))
_START = r"(?<![A-Za-z\d])(?<!\d[.,/-])"
# The fullest spellings come first, since each takes its text away from those after it.
_SPELLINGS = [
    re.compile(_START + pattern, re.IGNORECASE)
    for pattern in (
        r"(?P<year>[12]\d{3})(?P<mark>[-/.])(?P<month>[01]?\d)(?P=mark)(?P<day>[0-3]?\d)(?!\d)",
        r"(?P<day>[0-3]?\d)(?P<either>[-/.])(?P<month>[0-3]?\d)(?P=either)(?P<year>[12]\d{3}|(?<!\.)\d\d)(?!\d)",
        rf"(?P<day>[0-3]?\d)-{_MONTH}-(?P<year>\d{{4}}|\d\d)(?!\d)",
        rf"{_MONTH}\.?\s+(?:the\s+)?(?P<day>[0-3]?\d)(?:st|nd|rd|th)?(?:\s*,\s*|\s+){_YEAR}",
        rf"{_DAY}\.?\s+(?:(?:day\s+)?of\s+|de\s+)?{_MONTH}(?:\.?,?\s+(?:de\s+)?{_YEAR})?",
        rf"{_MONTH}\.?\s+(?:the\s+)?{_DAY}(?:,?\s+{_YEAR})?",
        rf"{_MONTH}\.?(?:,?\s+(?:of\s+|de\s+)?|-){_YEAR}",
        rf"(?:(?P<year>{_HAN}{{4}}) ?年 ?)?(?P<month>{_HAN}{{1,2}}) ?月(?: ?(?P<day>{_HAN}{{1,3}}) ?[日号])?",
        r"(?P<year>[12]\d{3})-(?P<month>0[1-9]|1[0-2])(?![-\d])",
        rf"(?=(?-i:[A-Z][a-z]{{3}}|May)){_MONTH}",
    )
]


class Day(NamedTuple):
    """A date's parts, each 0 if it is not given.

    >>> Day(0, 3, 4).is_within(Day(2025, 3, 4)), Day(2025, 3, 4).is_within(Day(0, 3, 4))
    (True, False)
    """

    year: int
    month: int
    day: int

    def is_within(self, other: "Day") -> bool:
        """Tell whether another date has all the parts that this one gives."""
        return all(part in (0, theirs) for part, theirs in zip(self, other))


class Date(NamedTuple):
    """A date in a text, with each day that it may mean.

    >>> next(dates("due 3/4/25")).readings
    (Day(year=2025, month=4, day=3), Day(year=2025, month=3, day=4))
    """

    start: int
    end: int
    readings: tuple[Day, ...]

    @property
    def kind(self) -> str:
        """What sort of figure this is."""
        return "date"


def dates(text: str) -> Iterator[Date]:
    """Yield a text's dates, down to a month's name alone. A year alone is left to be read as a number.

    >>> for date in dates("2025-03-04, the 4th day of March, 2025, Mar. 4 or 2025年3月"):
    ...     print(*date.readings[0])
    2025 3 4
    2025 3 4
    0 3 4
    2025 3 0
    """
    for spelling in _SPELLINGS:
        for found in spelling.finditer(text):
            if readings := _readings(found.groupdict()):
                yield Date(found.start(), found.end(), readings)
                text = blanked(text, found.start(), found.end())


def blanked(text: str, start: int, end: int, filler: str = "\x02") -> str:
    """Put something that is neither a figure nor space in place of part of a text, so that the rest stays in place.

    >>> blanked("on 4 March.", 3, 10, "_")
    'on _______.'
    """
    return text[:start] + filler * (end - start) + text[end:]


def full_year(short: int) -> int:
    """Give a year of two digits its century.

    >>> full_year(24), full_year(98)
    (2024, 1998)
    """
    return short + (2000 if short <= LAST_SHORT_YEAR else 1900)


def _readings(parts: dict[str, str | None]) -> tuple[Day, ...]:
    """Give the real days that a date's written parts may mean.

    >>> _readings({"day": "12", "month": "25", "year": "2024", "either": "/"})
    (Day(year=2024, month=12, day=25),)
    """
    year, month, day = (_value(parts.get(name) or "0") for name in Day._fields)
    if len(parts.get("year") or "") == 2:
        year = full_year(year)
    candidates = [Day(year, month, day)]
    if parts.get("either") in ("/", "-"):  # Americans put the month first.
        candidates.append(Day(year, day, month))
    return tuple(each for each in candidates if 1 <= each.month <= len(MONTHS) and each.day <= MOST_DAYS)


def _value(part: str) -> int:
    """Read one part of a date.

    >>> [_value(part) for part in ("04", "März", "twenty-first", "十二")]
    [4, 3, 21, 12]
    """
    if part.lower() in _MONTHS:
        return MONTH_NUMBERS[part.lower()]
    if part.isdecimal() or not set(part) - {*HAN_DIGITS, "十"}:
        return han_value(part)
    return int(english_value(re.split("[- ]", part.lower())))
