"""Numbers written as words: English and Chinese in full, and German, French and Spanish up to a hundred."""

from decimal import Decimal

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SMALL_ORDINALS = (
    "zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth "
    "fifteenth sixteenth seventeenth eighteenth nineteenth"
)
_GERMAN_SMALL = (
    "null ein zwei drei vier fünf sechs sieben acht neun zehn elf zwölf dreizehn vierzehn fünfzehn sechzehn "
    "siebzehn achtzehn neunzehn"
)
_GERMAN_TENS = "zwanzig dreißig vierzig fünfzig sechzig siebzig achtzig neunzig hundert"
_FRENCH_SMALL = "zéro un deux trois quatre cinq six sept huit neuf dix onze douze treize quatorze quinze seize"
_FRENCH_TENS = "vingt trente quarante cinquante soixante soixante-dix quatre-vingts quatre-vingt-dix"
_SPANISH_SMALL = "cero uno dos tres cuatro cinco seis siete ocho nueve diez once doce trece catorce quince"
_SPANISH_TENS = "veinte treinta cuarenta cincuenta sesenta setenta ochenta noventa cien"


def _counted(small: str, tens: str) -> dict[str, int]:
    """Give words their values: the first run counts from zero, and the second in tens from twenty.

    >>> _counted("zero one", "twenty thirty")
    {'zero': 0, 'one': 1, 'twenty': 20, 'thirty': 30}
    """
    values = {word: value for value, word in enumerate(small.split())}
    return values | {word: 10 * value for value, word in enumerate(tens.split(), 2)}


CARDINALS = _counted(_SMALL, _TENS)
ORDINALS = _counted(_SMALL_ORDINALS, _TENS.replace("y", "ieth"))
_WORD_VALUES = CARDINALS | ORDINALS | {"a": 1}
SCALES = {"thousand": 10**3, "lakh": 10**5, "million": 10**6, "crore": 10**7, "billion": 10**9, "trillion": 10**12}
FRACTIONS = {"half": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "tenth": 10}
_GERMAN = _counted(_GERMAN_SMALL, _GERMAN_TENS)
IMPLIED = {
    **_counted(_FRENCH_SMALL, _FRENCH_TENS),
    **_counted(_SPANISH_SMALL, _SPANISH_TENS),
    **_GERMAN,
    **{
        f"{unit}und{ten}": _GERMAN[unit] + _GERMAN[ten]
        for unit in _GERMAN_SMALL.split()[1:10]
        for ten in _GERMAN_TENS.split()
    },
    **ORDINALS,
    **dict.fromkeys(["once", "single", "eine", "einen", "einem", "einer", "eines", "une", "una"], 1),
    **dict.fromkeys(["twice", "double", "doubled", "both"], 2),
    **dict.fromkeys(["nil", "none"], 0),
    "dozen": 12,
}
"""Words that give a source a number, though in an answer they are not taken for figures."""

HAN_DIGITS = {**{digit: value for value, digit in enumerate("零一二三四五六七八九")}, "〇": 0, "两": 2, "兩": 2}
HAN_SCALES = {"十": 10, "百": 100, "千": 10**3, "万": 10**4, "萬": 10**4, "亿": 10**8, "億": 10**8}
_MYRIAD = 10**4


def english_value(words: list[str]) -> Decimal:
    """Add up a number's words, which are in lower case.

    >>> english_value("two hundred and fifty thousand".split()), english_value(["twenty", "first"])
    (Decimal('250000'), Decimal('21'))
    """
    total = group = 0
    for word in words:
        if word == "hundred":
            group = (group or 1) * 100
        elif word in SCALES:
            total, group = total + (group or 1) * SCALES[word], 0
        else:
            group += _WORD_VALUES.get(word, 0)
    return Decimal(total + group)


def han_value(characters: str) -> int:
    """Read Chinese or Japanese numerals, or digits.

    >>> han_value("九十"), han_value("三万五千"), han_value("二〇二四"), han_value("12")
    (90, 35000, 2024, 12)
    """
    if characters.isdecimal():
        return int(characters)
    total = group = digits = 0
    for character in characters:
        scale = HAN_SCALES.get(character)
        if scale is None:
            digits = 10 * digits + HAN_DIGITS[character]
        elif scale < _MYRIAD:
            group, digits = group + (digits or 1) * scale, 0
        else:
            total, group, digits = total + ((group + digits) or 1) * scale, 0, 0
    return total + group + digits
