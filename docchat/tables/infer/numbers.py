"""The ways in which people write numbers."""

import re
from typing import NamedTuple

from docchat.tables.sql import literal

EXACT = "\u2060"
"""Follows a number that a spreadsheet or JSON stored as one, so that its point is known to be decimal."""
BLANKS = " \t\n\xa0\u2009\u202f\u3000\u200b\ufeff" + EXACT
WIDE, NARROW = "０１２３４５６７８９．，％＄（）－＋／：−–", "0123456789.,%$()-+/:--"
TO_NARROW = str.maketrans(WIDE, NARROW)
CURRENCY = (
    r"(?:US|[ACRS]|CA|AU|NZ|HK|MX|NT)?\$|[£¥€₠-₿￥￡฿]|USD|EUR|GBP|JPY|CNY|RMB|CHF|CAD|AUD|NZD|INR"
    r"|SEK|NOK|DKK|PLN|CZK|HUF|BRL|MXN|ZAR|RUB|KRW|SGD|HKD|TRY|AED|kr\.?|zł|Kč|Rs\.?|Fr\.|元|円"
    r"|RON|BGN|ILS|THB|IDR|MYR|PHP|TWD|SAR|NGN|UAH|ARS|CLP|COP|Ft|Rp\.?|TL|lei|руб\.?|грн|лв\.?|원"
)
UNIT = (
    rf"{CURRENCY}|%|[km]?g|lbs?|oz|[kcm]?m[²³]?|mi|ft|m?[lL]|h|hrs?|hours?|min|m?s|days?|pcs|units?"
    r"|°[CF]?|k?Wh?|[KMGT]B|[CD][Rr]"
)
_NUMBER = re.compile(
    rf"(?P<before>[-+({BLANKS}]*(?:(?P<currency>{CURRENCY})[-+({BLANKS}]*)?)"
    r"(?P<digits>(?:\d[\d.,'’ \xa0\u2009\u202f]*|[.,]\d*)?\d)(?P<power>[eE][-+]?\d{1,3})?"
    rf"(?P<after>[-){BLANKS}]*(?:(?P<unit>{UNIT})[-){BLANKS}]*)?)",
    re.ASCII,
)
# Groups of three digits or, as in India, of two before the last.
_DIGITS = {
    mark: re.compile(
        rf"(?P<whole>\d*|[1-9]\d{{0,2}}(?P<group>[^\d{mark}])(?:(?:\d{{3}}(?P=group))*|(?:\d\d,)+)\d{{3}})"
        rf"(?:[{mark}](?P<fraction>\d+))?"
    )
    for mark in ".,"
}
LONGEST_NUMBER = 60
MOST_EXACT_DIGITS = 15
"""A spreadsheet keeps no more, so a longer run of digits is a card's or an account's number."""
FEWEST_PHONE_DIGITS = 10
_SIGNS = {("", ""): "", ("+", ""): "", ("-", ""): "-", ("", "-"): "-", ("(", ")"): "-"}


class NumberFormat(NamedTuple):
    """One reading of a written number. Its SQL reads every cell of the same shape in the same way.

    >>> number = read_number("($1,234.50)")["."]
    >>> number.unit, number.size, number.scale, number.sql("c0")
    ('$', 4, 2, "'-' || replace(replace(replace(c0, '($', ''), ')', ''), ',', '')")
    """

    before: str
    after: str
    sign: str
    unit: str
    whole: str
    group: str
    mark: str
    scale: int
    has_power: bool

    @property
    def size(self) -> int:
        """The digits before the decimal mark."""
        return sum(map(str.isdigit, self.whole))

    @property
    def is_code(self) -> bool:
        """Whether arithmetic would spoil it: it has a leading zero, or is a card's or telephone's number."""
        if self.mark or self.unit or self.has_power:
            return False
        is_padded = self.size > 1 and self.whole.startswith("0")
        return is_padded or self.size > MOST_EXACT_DIGITS or ("+" in self.before and self.size >= FEWEST_PHONE_DIGITS)

    def sql(self, cell: str) -> str:
        """Write the SQL that turns a cell into a plain number's text."""
        text, keeps_minus = cell, self.before == "-"
        extras = {self.after, self.group} - {""}
        if self.before and not keeps_minus:
            extras.add(self.before)
        # The longest goes first, since a space that groups thousands may be part of " €" too.
        for extra in sorted(extras, key=lambda extra: (-len(extra), extra)):
            text = f"replace({text}, {literal(extra)}, '')"
        if self.mark == ",":
            text = f"replace({text}, ',', '.')"
        if self.unit == "%":
            text = f"{text} || 'e-2'"
        return f"'-' || {text}" if self.sign and not keeps_minus else text


def read_number(text: str) -> dict[str, NumberFormat]:
    """Read text with a decimal point and with a decimal comma, giving the readings that make sense.

    >>> [list(read_number(text)) for text in ("1,234", "1.234,5 €", "1,23,456", "12", "1.2.3", "12A", "(5")]
    [['.', ','], [','], ['.'], ['.', ','], [], [], []]
    """
    if len(text) >= LONGEST_NUMBER:
        return {}
    found = _NUMBER.fullmatch(text.translate(TO_NARROW))
    if not found or (found["power"] and set(found["after"]) & set("%-")):
        return {}
    before, after = found["before"], found["after"]
    sign = _SIGNS.get((re.sub(r"[^-+(]", "", before), re.sub(r"[^-)]", "", after)))
    if sign is None:
        return {}
    marks = "." if EXACT in after else ".,"
    readings = {}
    for mark in marks:
        if digits := _DIGITS[mark].fullmatch(found["digits"]):
            scale = len(digits["fraction"] or "")
            readings[mark] = NumberFormat(
                before,
                after,
                sign,
                found["unit"] or found["currency"] or "",
                digits["whole"],
                digits["group"] or "",
                mark if scale else "",
                scale,
                bool(found["power"]),
            )
    return readings


def stored(number: str) -> str:
    """Mark a stored number's text if it could pass for one with a thousands point.

    >>> list(read_number(stored("1.234"))), stored("1.5")
    (['.'], '1.5')
    """
    has_three_decimals = number[-4:-3] == "."
    return number + EXACT if has_three_decimals else number
