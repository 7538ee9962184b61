"""The figures in a source, and whether one of them backs a figure in an answer."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from docchat.figures import words
from docchat.figures.claims import Claim
from docchat.figures.dates import Date, Day, blanked, dates
from docchat.figures.numbers import YEAR, Magnitude, Number, numbers
from docchat.figures.units import CENT, DURATIONS, MINUTES_A_MONTH, MONEY, PERCENT

MOST_HEDGED_ERROR = Decimal("0.1")
"""How far "about 32,000" may be from the truth, as a share of it, though its zeros would allow more."""
MOST_UNHEDGED_ERROR = Decimal("0.005")

_SPACE_IN_DIGITS = re.compile(r"(?<=\d) (?=\d{3})")
_IMPLIED = re.compile(r"\b(?:{})\b".format("|".join(sorted(words.IMPLIED, key=len, reverse=True))), re.IGNORECASE)
_IMPLIED_PHRASES = {
    r"\b(?:an?|per|each|every) (?=(?:calendar |business )?(?:hour|day|week|month|year)\b)": "1 ",
    r"\b(?:annual(?:ly)?|yearly|per annum)\b": "1 year",
    r"\bmonthly\b": "1 month",
    r"\bquarterly\b": "3 months",
    r"\bfortnight\b": "2 weeks",
    r"\bhalf\b": "0.5",
    r"\bnoon\b": "12",
}


@dataclass(frozen=True)
class SourceFigures:
    """The figures of one source. `scales` and `currencies` are those that its bare numbers may be in.

    >>> from docchat.figures.claims import claims
    >>> row = SourceFigures(figures_in("Sales | 31,615,550"), scales=frozenset([1000]), must_scale=True)
    >>> [row.backs(claim) for claim in claims("$31.6 billion, $31.7 billion, $31.6 million or 31,615,550", [])]
    [True, False, False, True]
    """

    figures: tuple[Number | Date, ...] = ()
    scales: frozenset[int | Decimal] = frozenset()
    currencies: frozenset[str] = frozenset()
    must_scale: bool = False
    """Its table states its scale, so an amount such as "$5 million" cannot be of a cell taken as it stands."""
    page: str = ""
    """The text round a cited place, in which a name such as "S&P 500" may be found."""
    label: str = ""
    """The name of the row, if it is a single one."""

    def backs(self, claim: Claim) -> bool:
        """Tell whether any figure here backs a claim."""
        return any(self.agrees(claim, figure) for figure in self.figures)

    def agrees(self, claim: Claim, source: Number | Date) -> bool:
        """Tell whether one of this source's figures backs a claim."""
        claimed = claim.figure
        if isinstance(claimed, Date):
            return isinstance(source, Date) and any(
                day.is_within(known) for day in claimed.readings for known in self._days(source)
            )
        value = claimed.readings[0].value
        if isinstance(source, Date):
            is_ordinal = claim.written.endswith(("st", "nd", "rd", "th"))
            return any(
                (claimed.kind == YEAR and value == day.year) or (is_ordinal and value == day.day)
                for day in source.readings
            )
        if YEAR in (claimed.kind, source.kind):
            values = {each.value for each in claimed.readings}
            return claimed.kind in ("", YEAR, MONEY) and any(each.value in values for each in source.readings)
        if claimed.kind in DURATIONS and source.kind in DURATIONS and claimed.kind != source.kind:
            return _is_same_duration(claimed, source, claim.hedge)
        if not self._is_comparable(claimed, source):
            return False
        return any(
            _is_rounding(reading, known, claim.hedge)
            for known in self._values(source, claimed)
            for reading in claimed.readings
        )

    def _days(self, source: Date) -> Iterator[Day]:
        """Yield the days that a date may mean: "31 May" above the columns "2024 | 2023" is of both years."""
        years = [int(figure.readings[0][0]) for figure in self.figures if figure.kind == YEAR]
        for day in source.readings:
            yield day
            yield from (day._replace(year=year) for year in years)

    def _is_comparable(self, claimed: Number, source: Number) -> bool:
        """Tell whether two numbers may be of the same thing: days are not dollars, nor dollars euros."""
        if claimed.kind and source.kind and claimed.kind != source.kind:
            return False
        currencies = {source.currency} if source.currency else self.currencies
        return not (claimed.currency and currencies) or claimed.currency in currencies

    def _values(self, source: Number, claimed: Number) -> Iterator[Decimal]:
        """Yield what a source's number may amount to, in the terms of a claim."""
        for reading in source.readings:
            value = reading.value
            if not (self.must_scale and claimed.currency and claimed.scale > source.scale == 1):
                yield value
            if source.scale == 1 and source.kind in ("", MONEY) and claimed.kind in ("", MONEY):
                yield from (value * scale for scale in self.scales)
            if claimed.kind == PERCENT and not source.kind and value != int(value):
                yield value * 100
            if source.kind == PERCENT and not claimed.kind and claimed.readings[0].step < 1:
                yield value * CENT


def figures_in(text: str) -> tuple[Number | Date, ...]:
    """Read every figure that a source can be taken to give, with more goodwill than an answer gets.

    >>> [(figure.kind, int(figure.readings[0].value)) for figure in figures_in("neunzig Tage, once a year")]
    [('day', 90), ('', 1), ('year', 1)]
    """
    text = re.sub("[‐‑‒−]", "-", text).replace("*", "")
    found: list[Number | Date] = []
    for date in list(dates(text)):
        found.append(date)
        text = blanked(text, date.start, date.end)
    plain = _IMPLIED.sub(lambda word: str(words.IMPLIED.get(word[0].lower(), "")), text)
    for phrase, digits in _IMPLIED_PHRASES.items():
        plain = re.sub(phrase, digits, plain, flags=re.IGNORECASE)
    # "100 200" may be one number or two.
    for variant in dict.fromkeys([text, _SPACE_IN_DIGITS.sub("  ", plain)]):
        found += numbers(variant)
    return tuple({(figure.readings, figure.kind): figure for figure in found}.values())


def _is_same_duration(claimed: Number, source: Number, hedge: str = "") -> bool:
    """Tell whether two durations in different units are exactly as long or, with a hedge, nearly so.

    >>> year, twelve, six = numbers("1 year; 12 months; 6 months")
    >>> _is_same_duration(year, twelve), _is_same_duration(year, six)
    (True, False)
    """
    (claimed_base, claimed_size), (base, size) = DURATIONS[claimed.kind], DURATIONS[source.kind]
    said, truth = claimed.readings[0].value * claimed_size, source.readings[0].value * size
    if not hedge:
        return claimed_base == base and said == truth
    minutes = {"minute": 1, "month": MINUTES_A_MONTH}
    return abs(said * minutes[claimed_base] - truth * minutes[base]) <= truth * minutes[base] * MOST_HEDGED_ERROR


def _is_rounding(claimed: Magnitude, truth: Decimal, hedge: str) -> bool:
    """Tell whether a value, as precise as it is written and with its hedge, is a fair statement of the truth.

    >>> thirty = Magnitude(Decimal(30), Decimal(1))
    >>> [_is_rounding(thirty, Decimal("31.6"), hedge) for hedge in ("", "about", "over", "under")]
    [False, True, True, False]
    """
    error = truth - claimed.value
    if abs(error) <= claimed.step / 2:
        return True
    # Zeros at the end of a whole number may only be there to fill it out.
    step = claimed.step
    while claimed.value and step >= 1 and not claimed.value / (10 * step) % 1:
        step *= 10
    if not hedge:
        return abs(error) <= min(step / 2, truth * MOST_UNHEDGED_ERROR)
    if abs(error) > truth * MOST_HEDGED_ERROR:
        return False
    if hedge == "about":
        return abs(error) <= step / 2
    return abs(error) < step and (error > 0) == (hedge == "over")
