"""What may stand beside a number: its currency, its scale and its unit. Also a table's statement of its scale."""

import re
from decimal import Decimal

from docchat.figures.words import HAN_SCALES, SCALES

PERCENT, MONEY = "%", "money"
CENT = Decimal("0.01")

# Dollars of every country count as one currency, since a document seldom says which it means.
_CURRENCIES = {
    "$": r"(?:US|U\.S\.\s?|AU?|CA?|HK|SG?|NZ|NT|R)?\$|USD|AUD|CAD|(?i:(?:US\s|U\.S\.\s)?dollars?)|美元",
    "€": r"€|EUR|(?i:euros?)|欧元",
    "£": r"£|GBP|(?i:pounds?\ssterling)",
    "¥": r"¥|JPY|CNY|RMB|(?i:yen|yuan)|[元円]",
    "₹": r"₹|INR|Rs\.?|(?i:rupees?)",
    "₣": r"CHF|(?i:francs?)",
}
CURRENCY = rf"(?<![A-Za-z])(?:{'|'.join(_CURRENCIES.values())})(?![A-Za-z]{{3}})"

_SCALE_WORDS = {
    **SCALES,
    **{character: scale for character, scale in HAN_SCALES.items() if scale >= SCALES["thousand"]},
    **{"百万": 10**6, "千万": 10**7, "万亿": 10**12},
    **dict.fromkeys(["k", "tausend", "000"], SCALES["thousand"]),
    **dict.fromkeys(["m", "mm", "mn", "mil", "mio", "millionen", "millones"], SCALES["million"]),
    **dict.fromkeys(["b", "bn", "mrd", "milliarde", "milliarden", "milliard"], SCALES["billion"]),
    **dict.fromkeys(["t", "tn"], SCALES["trillion"]),
}
SCALE = "(?i:{})".format("|".join(sorted(_SCALE_WORDS.keys() - {"000"}, key=len, reverse=True)))
LETTER_SCALES = ("k", "m", "mm", "b", "t")
"""With no currency beside them, these may as well be kelvins, metres, bytes or tonnes."""

# Each duration is a number of minutes or of months; the two cannot be converted exactly.
MINUTES_A_MONTH = 43_830
DURATIONS = {
    "minute": ("minute", 1),
    "hour": ("minute", 60),
    "day": ("minute", 24 * 60),
    "week": ("minute", 7 * 24 * 60),
    "month": ("month", 1),
    "year": ("month", 12),
}
_UNITS = {
    "basis points": r"basis\spoints?|bps?",
    "cents": r"cents?|¢|pence",
    PERCENT: r"[%％]|per\s?cent(?:age\spoints?)?|pct|pp|prozent",
    "minute": r"minutes?|mins?|分钟",
    "hour": r"hours?|hrs?|stunden?|个?小时",
    "day": r"days?|tage?n?|jours?|días?|个?(?:工作)?[天日]",
    "week": r"weeks?|wks?|wochen?|semaines?|semanas?|周|个?星期",
    "month": r"months?|monate?n?|mois|meses|[个個]月",
    "year": r"years?|yrs?|anniversary|jahre?n?|années?|años?|年",
}
UNIT = "(?i:{})".format("|".join(_UNITS.values()))

_WORD = "thousand|million|billion|lakh|crore|tausend|millionen|mio|mrd"
_STATED_SCALE = re.compile(
    rf"""\b(?i:in|nearest)\s(?:{CURRENCY}\ ?)?(?P<after_in>(?i:{_WORD}))
       | \b(?P<plural>(?i:{_WORD}))s\b(?=\)|,\ except|\ of\ (?i:u\.?s|dollars|euros|pounds|shares)|\ *\||\ *$)
       | (?:{CURRENCY}|\()\ ?['’]?(?P<short>(?i:{_WORD}|000|mm?|mn|bn?|k))s?\b(?!,\d)(?<!\([mbk])
       | ['’](?P<zeros>000)s?\b | \b(?P<plural_zeros>000)s\b | (?<![\d.])(?P<han>百万|[千万亿])[元円]""",
    re.VERBOSE | re.MULTILINE,
)


def currency_of(written: str | None) -> str:
    """Give a currency's sign, or nothing.

    >>> currency_of("US$"), currency_of("euros"), currency_of(None)
    ('$', '€', '')
    """
    return next((sign for sign, pattern in _CURRENCIES.items() if re.fullmatch(pattern, written or "")), "")


def currencies_in(text: str) -> frozenset[str]:
    """Give the signs of the currencies that a text names.

    >>> currencies_in("Cost (EUR) | 5")
    frozenset({'€'})
    """
    return frozenset(map(currency_of, re.findall(CURRENCY, text)))


def scale_of(written: str | None) -> int:
    """Give what a scale's word multiplies by.

    >>> scale_of("bn"), scale_of(None)
    (1000000000, 1)
    """
    return _SCALE_WORDS.get((written or "").lower(), 1)


def unit_of(written: str | None) -> str:
    """Give a unit's one name, or nothing.

    >>> unit_of("per cent"), unit_of("Tagen"), unit_of(None)
    ('%', 'day', '')
    """
    return next((name for name, pattern in _UNITS.items() if re.fullmatch(pattern, written or "", re.IGNORECASE)), "")


def stated_scales(text: str) -> frozenset[int]:
    """Find the scales that a text says its figures are in.

    >>> [sorted(stated_scales(text)) for text in ("(In millions)", "2019 $'000", "£m", "sales of $5 million")]
    [[1000000], [1000], [1000000], []]
    """
    return frozenset(scale_of(found[found.lastgroup or 0]) for found in _STATED_SCALE.finditer(text))
