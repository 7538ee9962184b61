"""How a spreadsheet shows a cell beyond its value: as a percentage, money or a code, or struck through."""

import re
from collections.abc import Iterator
from decimal import ROUND_HALF_UP, Decimal
from functools import lru_cache
from typing import NamedTuple
from xml.etree.ElementTree import Element

from docchat.documents.notation import DIGITS_KEPT

_LITERAL = r'"[^"]*"|\\.|[_*].|\[[^\]]*\]'
_SECTION = re.compile(rf"(?:{_LITERAL}|[^;])*")
_CURRENCY = re.compile(r"[A-Z]{0,2}\$|[£¥€₠-₿￥฿元円]|\b(?:[A-Z]{3}|kr\.?|zł|Kč|Ft|Rs\.?|Fr\.)(?!\w)")
_CODE = re.compile(r'(?:"[^"0]*"|\\[^0]|[-() ])*00(?:0|\\?[- ])*')
BUILT_IN_FORMATS = {9: "0%", 10: "0.00%"}
"""The formats that a workbook may use without spelling them out. Those for money take the reader's own currency."""


class Look(NamedTuple):
    """One cell's appearance. `unit` is "%" or a currency, and `layout` is its number format or a code's pattern.

    >>> look_of("0.0%").shown("0.075"), look_of("#,##0.00 [$€-40C]").shown("-1310"), look_of('"INV-"0000').code("42")
    ('7.5%', '-1,310.00 €', 'INV-0042')
    """

    unit: str = ""
    layout: str = ""
    is_struck: bool = False

    def shown(self, value: str) -> str:
        """Write a stored number with its unit, rounded as the sheet rounds it."""
        number = Decimal(value) * (100 if self.unit == "%" else 1)
        found = re.search(r"\.([0#]+)", self.layout)
        decimals = len(found[1]) if found else 0
        if abs(number) < 10**DIGITS_KEPT:  # A larger one has no decimals to round, and would overflow the rounding.
            number = number.quantize(Decimal(10) ** -min(decimals, 10), ROUND_HALF_UP)
        digits = f"{abs(number):,f}" if "," in self.layout else f"{abs(number):f}"
        sign = "-" if number < 0 else ""
        if self.unit == "%":
            return f"{sign}{digits}%"
        if not self.layout.startswith("¤"):
            return f"{sign}{digits} {self.unit}"
        gap = " " if self.unit[-1].isalpha() else ""
        return f"{sign}{self.unit}{gap}{digits}"

    def code(self, value: str) -> str:
        """Write a whole number in the pattern of a code, such as 00501. Anything else stays as it is."""
        if self.unit or not self.layout or not value.isdigit():
            return value
        prefix, *gaps = self.layout.split("0")
        digits = value.zfill(len(gaps))
        gaps = [""] * (len(digits) - len(gaps)) + gaps
        return prefix + "".join(digit + gap for digit, gap in zip(digits, gaps))


PLAIN = Look()
Looks = dict[int, dict[int, Look]]
"""A sheet's cells that are not plain, by row and column from 0."""


@lru_cache(maxsize=1000)
def look_of(number_format: str, is_struck: bool = False) -> Look:
    r"""Read an Excel number format. In the layout that comes of it, ¤ stands for the currency.

    >>> look_of('_("$"* #,##0_);_("$"* \\(#,##0\\)'), look_of("[$-409]d mmm") == look_of('0" %"') == PLAIN
    (Look(unit='$', layout='¤#,##0', is_struck=False), True)
    """
    if _CODE.fullmatch(number_format):
        return Look("", re.sub(r'["\\]', "", number_format), is_struck)
    for_positives = _SECTION.findall(number_format)[0]
    bare = re.sub(_LITERAL, "", for_positives)
    digits = re.search(r"[#0][#0,.]*", bare)
    # Commas after the last digit show the number in thousands, which its stored value would seem to contradict.
    if not digits or digits[0].endswith(","):
        return Look(is_struck=is_struck)
    if "%" in bare:
        return Look("%", digits[0], is_struck)
    spelled = re.sub(r'\[\$([^-\]]*)[^\]]*\]|\[[^\]]*\]|[_*].|["\\]', lambda found: found[1] or "", for_positives)
    currency = _CURRENCY.search(re.sub("[#0]", " ", spelled))
    if not currency:
        return Look(is_struck=is_struck)
    if currency.start() < spelled.index(digits[0][0]):
        return Look(currency[0], f"¤{digits[0]}", is_struck)
    return Look(currency[0], digits[0], is_struck)


def style_looks(styles: Element) -> dict[str, Look]:
    """Map the numbers of an xlsx's styles to their looks, leaving out the plain ones.

    >>> from xml.etree.ElementTree import fromstring
    >>> style_looks(fromstring('<s><cellXfs><xf numFmtId="0"/><xf numFmtId="9"/></cellXfs></s>'))
    {'1': Look(unit='%', layout='0', is_struck=False)}
    """
    formats = {str(number): code for number, code in BUILT_IN_FORMATS.items()}
    formats |= {item.get("numFmtId", ""): item.get("formatCode", "") for item in styles.iterfind("{*}numFmts/*")}
    struck_fonts = {
        str(number)
        for number, font in enumerate(styles.iterfind("{*}fonts/{*}font"))
        if any(strike.get("val") not in ("0", "false") for strike in font.iterfind("{*}strike"))
    }
    looks = {
        str(number): look_of(formats.get(style.get("numFmtId", ""), ""), style.get("fontId") in struck_fonts)
        for number, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
    }
    return {number: look for number, look in looks.items() if look != PLAIN}


def styled_cells(source: bytes, looks: dict[str, Look]) -> Iterator[tuple[str, Look]]:
    """Yield the name and look of each cell of an xlsx sheet that has one of some styles and is not empty.

    >>> list(styled_cells(b'<c r="A2" s="1"><v>5</v></c><c s="1" r="B2"/>', {"1": Look("%")}))
    [('A2', Look(unit='%', layout='', is_struck=False))]
    """
    if not looks:
        return
    # A regular expression, since parsing a large sheet as XML takes ten times as long as reading its values.
    cell = rf'<(?:\w+:)?c(?=[^>]* s="({"|".join(looks)})")[^>]* r="([A-Z]+\d+)"[^>/]*>'
    for style, name in re.findall(cell.encode(), source):
        yield name.decode(), looks[style.decode()]


def ods_look(value_type: str, shown: str, is_struck: bool) -> Look:
    """Work out an ods cell's look from the text that it shows, which the file stores beside the value.

    >>> ods_look("currency", "1.310,50 €", False).shown("1310.5"), ods_look("percentage", "7%", False).shown("0.07")
    ('1,310.50 €', '7%')
    """
    # Three digits after the last mark are more likely thousands than decimals, except in a percentage.
    fraction = re.search(r"[.,](\d+)\D*$", shown)
    decimals = len(fraction[1]) if fraction else 0
    if value_type == "percentage":
        return Look("%", "0." + "0" * decimals, is_struck)
    unit = re.sub(r"[-−\d.,'()\s]", "", shown)
    if value_type != "currency" or not unit:
        return Look(is_struck=is_struck)
    layout = "#,##0." + "0" * (0 if decimals == 3 else decimals)
    if shown.lstrip("-−( ").startswith(unit):
        layout = f"¤{layout}"
    return Look(unit, layout, is_struck)
