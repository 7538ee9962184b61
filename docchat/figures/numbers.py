"""Numbers in a text, each with its value, its precision, and the currency, scale or unit beside it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import NamedTuple

from docchat.figures import units, words
from docchat.figures.dates import full_year
from docchat.figures.units import CENT, CURRENCY, MONEY, PERCENT, SCALE, UNIT

YEAR = "calendar year"
MOST_DIGITS = 60
FRACTION_STEP = Decimal("0.05")
"""How precise a fraction in words is: "two-thirds" is fair for 65%."""
_YEARS = range(1800, 2200)

_BELOW_TEN = "|".join(word for word, value in (words.CARDINALS | words.ORDINALS).items() if 0 < value < 10)
_TENS = "|".join(word for word, value in words.CARDINALS.items() if value >= 20)
_BELOW_HUNDRED = rf"(?:(?:{_TENS})[-\s](?:{_BELOW_TEN})|{'|'.join(words.CARDINALS)})\b"
_AND = r"[-\s](?:and\s)?"
# Each copy of the number words adds 4 ms to the first answer, so these patterns have as few as they can.
_GROUP_START = rf"(?:{_BELOW_HUNDRED}|a(?=[-\s]hundred\b))"
_GROUP = rf"{_GROUP_START}(?:[-\s]hundred\b(?:{_AND}{_BELOW_HUNDRED})?)?"
_LARGE = "|".join(words.SCALES)
_HAN = "".join([*words.HAN_DIGITS, *words.HAN_SCALES])
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_PLAIN_POWER = str.maketrans(f"{_RAISED}⁻", "0123456789-", "^{}")
_NUMBER = re.compile(
    rf"""(?:(?P<before>{CURRENCY})\s{{0,3}}[(-]?)?
    (?: (?<![\d.])(?P<hour>[0-2]?\d):(?P<minute>[0-5]\d)(?![\d:])
      | (?<![\d/])(?P<over>[1-7])/(?P<under>[2-8])(?![\d/])
      | (?P<digits>\d{{1,3}}(?:[\ \u00a0\u2009\u202f'’]\d{{3}})+(?![\d%]|,\d{{3}})(?:[.,]\d+)?
                  |\d+(?:[.,]\d+)*(?:e[-+]\d\d?)?|(?<![\w.)])\.\d+)(?P<part>[½¼¾])?(?:st|nd|rd|th)?
        (?:\s?(?:[×x·]|\\times|\\cdot)\s?10(?P<power>\^\{{?-?\d\d?\}}?|⁻?[{_RAISED}]{{1,2}}))?
      | \b(?i:(?P<parts>one|two|three|four)-(?P<whole>{"|".join(words.FRACTIONS)})s?\b)
      | \b(?i:(?P<words>(?:(?:a|{_GROUP})\s(?:{_LARGE}),?\s(?:and\s)?)*{_GROUP}|a(?=\s(?:{_LARGE})\b))
              (?P<half>\ and\ (?:a|one)[-\ ]half)?)
      | (?P<han_percent>百分之)?(?P<han>(?![万萬亿億百千])[{_HAN}]+) )
    (?:\)?[-\s]?(?P<scale>{SCALE})(?:s|(?<=[oOdD])\.)?(?![A-Za-z]))?
    (?:\)?\s?(?P<percent>[%％]))?""",
    re.VERBOSE,
)
# A contract writes "thirty (30) business days", so the unit may be some way off.
_AFTER = re.compile(
    rf"""\)?(?:\s*\(\$?[\d.,]+%?\))?[-\s]*
    (?i:(?:business|calendar|working|consecutive|full|trading|fiscal|additional|more)\s+)*
    (?:(?P<unit>{UNIT})|(?P<currency>{CURRENCY})(?!\s*[(.]?\d))(?![A-Za-z])""",
    re.VERBOSE,
)
_RANGE = re.compile(r"\s*(?:[-–—,]|,? ?(?:to|and|or)|bis|und)\s*")
# What comes before a year of two digits: FY24, '24, 2023/24, FY23-24.
_BEFORE_A_SHORT_YEAR = re.compile(r"(?:\b(?:FY|CY) ?['’]?|(?<!\S)['’]|(?:(?<!\d)(?:19|20)|FY ?)\d\d[-–/])$")
_PARTS = {"½": Decimal("0.5"), "¼": Decimal("0.25"), "¾": Decimal("0.75")}
_LOOK_BACK = len("FY 19/") + 1


class Magnitude(NamedTuple):
    """A value, and the size of the last digit that was written of it.

    >>> print(*next(numbers("$31.6 billion")).readings[0])
    31600000000.0 100000000.0
    """

    value: Decimal
    step: Decimal

    def times(self, factor: int | Decimal) -> "Magnitude":
        """Give the same reading at another scale."""
        return Magnitude(self.value * factor, self.step * factor)


@dataclass(frozen=True)
class Number:
    """A number in a text, with each value that it may mean. Its sign is not read: "a loss of 5" is "(5)" in a table.

    >>> [(number.kind, int(number.readings[0].value)) for number in numbers("ninety days, 12%, €5k, 7 in 2024")]
    [('day', 90), ('%', 12), ('money', 5000), ('', 7), ('calendar year', 2024)]
    """

    start: int
    end: int
    readings: tuple[Magnitude, ...]
    kind: str = ""
    """MONEY, PERCENT, YEAR, a duration's unit, or nothing."""
    currency: str = ""
    scale: int = 1
    is_spelled: bool = False
    in_basis_points: bool = False


def numbers(text: str) -> Iterator[Number]:
    """Yield a text's numbers. In "5 to 7 million", the first may have the scale of the second, and has its unit.

    >>> [[int(each.value) for each in number.readings] for number in numbers("5 to 7 million")]
    [[5, 5000000], [7000000]]
    """
    found = [number for match in _NUMBER.finditer(text) if (number := _read(match))]
    for index in reversed(range(len(found) - 1)):
        first, second = found[index : index + 2]
        if first.scale > 1 or first.kind not in ("", MONEY) or not _RANGE.fullmatch(text, first.end, second.start):
            continue
        if second.scale > 1:
            first = replace(first, readings=(*first.readings, *(each.times(second.scale) for each in first.readings)))
        if not first.kind and second.kind not in (YEAR, MONEY) and "," not in text[first.end : second.start]:
            first = replace(first, kind=second.kind)
            if second.in_basis_points:
                first = replace(first, readings=tuple(each.times(CENT) for each in first.readings))
        found[index] = first
    yield from found


def _read(match: re.Match[str]) -> Number | None:
    """Make a number of what the pattern found, with the unit or currency that follows it.

    >>> number = _read(_NUMBER.match("25 basis points")); number.kind, number.readings[0].value
    ('%', Decimal('0.25'))
    """
    after = _AFTER.match(match.string, match.end())
    following = after.groupdict() if after else {}
    currency = units.currency_of(match["before"] or following.get("currency"))
    kind = units.unit_of(following.get("unit"))
    if match["percent"] or match["han_percent"]:
        kind = PERCENT
    unscaled = _readings(match, may_be_continental=currency in ("", "€", "₣") and kind != PERCENT)
    if not unscaled:
        return None
    scale = units.scale_of(match["scale"])
    readings = [each.times(scale) for each in unscaled]
    if not currency and (match["scale"] or "").lower() in units.LETTER_SCALES:
        readings += unscaled
    in_basis_points = kind == "basis points"
    if in_basis_points:
        kind, readings = PERCENT, [each.times(CENT) for each in readings]
    elif kind == "cents":
        kind, readings = MONEY, [*readings, *(each.times(CENT) for each in readings)]
    elif currency:
        kind = MONEY
    elif kind in ("", "year") and scale == 1 and (year := _year(match)):
        kind, readings = YEAR, [Magnitude(Decimal(year), Decimal(1)), *readings]
    is_spelled = bool(match["words"] or match["han"] or match["parts"])
    return Number(*match.span(), tuple(dict.fromkeys(readings)), kind, currency, scale, is_spelled, in_basis_points)


def _year(match: re.Match[str]) -> int | None:
    """Give the year that some digits look like, if they do.

    >>> [_year(list(_NUMBER.finditer(text))[-1]) for text in ("2024", "FY24", "2023/24", "2,024")]
    [2024, 2024, 2024, None]
    """
    digits, start = match["digits"] or "", match.start()
    if not digits.isdecimal() or len(digits) not in (2, 4):
        return None
    if len(digits) == 2 and _BEFORE_A_SHORT_YEAR.search(match.string, max(start - _LOOK_BACK, 0), start):
        return full_year(int(digits))
    return int(digits) if int(digits) in _YEARS else None


def _readings(match: re.Match[str], may_be_continental: bool) -> list[Magnitude]:
    """Give the values of a number in any of its forms, before its scale.

    >>> [float(_readings(_NUMBER.match(text), False)[0].value) for text in ("1½", "three-quarters", "6:30", "九十")]
    [1.5, 0.75, 6.5, 90.0]
    """
    if match["hour"]:
        hours = int(match["hour"]) + Decimal(match["minute"]) / 60
        return [Magnitude(each, CENT) for each in (hours, hours % 12)]
    if match["over"]:
        return [Magnitude(Decimal(match["over"]) / Decimal(match["under"]), CENT)]
    if match["parts"]:
        share = words.english_value([match["parts"].lower()]) / words.FRACTIONS[match["whole"].lower()]
        return [Magnitude(share, FRACTION_STEP)]
    if match["han"]:
        return [Magnitude(Decimal(words.han_value(match["han"][:MOST_DIGITS])), Decimal(1))]
    if match["words"]:
        value = words.english_value(re.findall("[a-z]+", match["words"].lower()))
        return [Magnitude(value + _PARTS["½"], CENT)] if match["half"] else [Magnitude(value, Decimal(1))]
    values = [Decimal(digits) for digits in _plain_digits(match["digits"], may_be_continental)]
    if match["part"]:
        values = [value + _PARTS[match["part"]] for value in values]
    if match["power"]:
        values = [value.scaleb(int(match["power"].translate(_PLAIN_POWER))) for value in values]
    return [Magnitude(value, Decimal(1).scaleb(int(value.as_tuple().exponent))) for value in values]


def _plain_digits(written: str, may_be_continental: bool) -> list[str]:
    """Take out the marks between thousands, and make a decimal comma a point. A version or a list gives nothing.

    >>> [_plain_digits(written, True) for written in ("1,500.25", "1.500,25", "10,5", "1.500", "4.2.1")]
    [['1500.25'], ['1500.25'], ['10.5'], ['1.500', '1500'], []]
    """
    written = re.sub(r"[\s'’]", "", written)
    continental = written.replace(".", "").replace(",", ".")
    if len(written) > MOST_DIGITS:
        return []
    if re.fullmatch(r"[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}(?:\.\d+)?", written):
        return [written.replace(",", "")]
    if may_be_continental and re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", written):
        return [written, continental]
    if re.fullmatch(r"\d*\.?\d+(?:e[-+]\d+)?", written):
        return [written]
    if re.fullmatch(r"\d{1,3}(?:\.\d{3})+(?:,\d+)?|\d+,\d+", written):
        return [continental]
    return []
