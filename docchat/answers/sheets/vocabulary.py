"""The English in which people ask about sheets and name their columns. Words are kept as their stems."""

import calendar
import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

import Stemmer

from docchat.utils.months import MONTHS

_ORDINALS = {"first": 1, "1st": 1, "second": 2, "2nd": 2, "third": 3, "3rd": 3, "fourth": 4, "4th": 4}
_QUARTER = re.compile(rf"\b({'|'.join(_ORDINALS)}) quarter\b", re.IGNORECASE)
_WORD = re.compile(r"\d+(?:[.,]\d+)+|[^\W_]+|[%<>=&+]")
_SAME_WORD = {month[:3]: month for month in MONTHS} | {
    "sept": "september",
    "spent": "spend",
    "paid": "pay",
    "sold": "sale",
    "sell": "sale",
    "expensive": "priciest",  # Its stem would be that of "expense".
    "qty": "quantity",
    "units": "quantity",
    "dept": "department",
    "hrs": "hour",
    "amt": "amount",
    "vendor": "supplier",
    "vendors": "supplier",
    "client": "customer",
    "clients": "customer",
    "staff": "employee",
    "&": "and",
}


class AskedWord(NamedTuple):
    """A word as it was typed, in the singular (to match values) and as a stem (to match names).

    >>> words_of("Spent")
    [AskedWord(text='Spent', singular='spent', stem='spend')]
    """

    text: str
    singular: str
    stem: str


def words_of(text: str) -> list[AskedWord]:
    """Split a question, name or value into words.

    >>> [word.singular for word in words_of("Zoë's categories, third quarter, Sept")]
    ['zoe', 'category', 'q3', 'september']
    """
    text = re.sub(r"['’]s\b", "", unicodedata.normalize("NFKC", text))
    text = _QUARTER.sub(lambda found: f"Q{_ORDINALS[found[1].lower()]}", text)
    return [_word(found) for found in _WORD.findall(text)]


@lru_cache(maxsize=50_000)
def _word(text: str) -> AskedWord:
    """Give one word its forms.

    >>> _word("Boxes")
    AskedWord(text='Boxes', singular='box', stem='box')
    """
    letters = unicodedata.normalize("NFD", text.casefold())
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    usual = _SAME_WORD.get(plain, plain)
    if usual in MONTHS:
        return AskedWord(text, usual, usual)
    singular = re.sub(r"(?<=\w\w)ies$", "y", plain)
    singular = re.sub(r"(?:(?<=x)|(?<=[cs]h)|(?<=ss))es$|(?<=\w\w[^su])s$", "", singular)
    return AskedWord(text, singular, Stemmer.Stemmer("english").stemWord(usual))


def stems(text: str) -> frozenset[str]:
    """Give the stems in a text.

    >>> sorted(stems("Units sold"))
    ['quantiti', 'sale']
    """
    return frozenset(word.stem for word in words_of(text))


def name_stems(name: str) -> frozenset[str]:
    """Give the stems in the name of a column or file, which may run its words together.

    >>> sorted(name_stems("UnitPrice2024"))
    ['2024', 'price', 'unit']
    """
    return stems(re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Za-z]{2})(?=\d)", " ", name))


def period_kind(stem: str) -> str:
    """Name the kind of period that a word is, if it is one.

    >>> [period_kind(stem) for stem in ("march", "q3", "2025", "cost")]
    ['month', 'quarter', 'year', '']
    """
    if stem in MONTHS:
        return "month"
    if re.fullmatch("q[1-4]", stem):
        return "quarter"
    if re.fullmatch(r"(?:19|20)\d\d", stem):
        return "year"
    return ""


def days_of(year: int, part: str) -> tuple[str, str]:
    """Give the first and last day of a year, or of a month or quarter in it.

    >>> days_of(2024, "february"), days_of(2025, "q3"), days_of(2025, "")
    (('2024-02-01', '2024-02-29'), ('2025-07-01', '2025-09-30'), ('2025-01-01', '2025-12-31'))
    """
    first, last = months_of(part)
    return f"{year}-{first:02}-01", f"{year}-{last:02}-{calendar.monthrange(year, last)[1]}"


def months_of(part: str) -> tuple[int, int]:
    """Give the numbers of the first and last month of a month, a calendar quarter or else the whole year.

    >>> months_of("may"), months_of("q2")
    ((5, 5), (4, 6))
    """
    if part in MONTHS:
        return MONTHS.index(part) + 1, MONTHS.index(part) + 1
    if part:
        last = int(part[1]) * 3
        return last - 2, last
    return 1, 12


# What is to be computed.
SUM = stems("total sum altogether overall combined much")
COUNT = stems("many count number")
AVERAGE = stems("average avg mean")
MOST = stems("most top")
FEWEST = stems("least fewest")
LARGEST = MOST | stems("largest biggest highest greatest maximum max")
SMALLEST = FEWEST | stems("smallest lowest minimum min cheapest")
LIMITS = stems("minimum maximum")
"""A "minimum spend" is more often a term of a contract than the smallest row of a sheet."""
GROUPING = stems("by per each breakdown")
OPERATIONS = SUM | COUNT | AVERAGE | LARGEST | SMALLEST | GROUPING
PRICED = stems("cheapest expensive")
TIME_UNITS = stems("month quarter year")

# Words that change no result. Negations, comparisons, pronouns and "last" are left out on purpose.
FILLERS = stems(
    "a an the what which who how is are was were be been do does did has have had we our i my me you there of in on "
    "at for from to with during across all please show tell give list find calculate compute get got make "
    "made take took send sent work log place record money sheet spreadsheet file table csv tsv xlsx xls ods data "
    "different distinct unique"
)
ROWS = stems("row record entry line transaction")
PEOPLE = stems("people person")
PEOPLE_SHEETS = stems("employee member student attendee contact people payroll roster")

# Words in a column's name that a question may leave out.
GENERIC = stems("amount total value sum")
IDENTIFYING = stems("id no number num nr ref reference code")
OPTIONAL = GENERIC | IDENTIFYING | stems("name date annual worked logged of the in at on usd eur gbp count full")

# What a column of numbers measures.
SPENDING = stems("spend cost expense expenditure pay payment charge")
EARNING = stems("sale revenue income turnover earn earning")
SPENDING_SHEETS = SPENDING | stems("purchase bill supplier tax fee salary wage rent")
EARNING_SHEETS = EARNING | stems("order")
MONEY_OUT = stems("expense expenditure debit withdrawal")
MONEY_IN = stems("income revenue credit deposit")
MONEY_NOUNS = stems("cost expense expensive cheapest revenue income")
QUANTITY = stems("quantity")
NOT_MONEY = QUANTITY | stems("mile km hour minute day night weight kg count")
PRICE = stems("price")
NOT_ADDITIVE = PRICE | stems("rate balance age percent % ratio score rating margin temperature average")

# Values that mark a row which some people would count and others would not.
CALLED_OFF = stems("cancelled canceled void refunded rejected failed returned")
PLANNED = stems("budget forecast plan estimate target")
PAST_DEALINGS = frozenset("did spent paid sold earned".split())
NOT_PAID = stems("unpaid overdue outstanding pending")
COMPANY_FORMS = frozenset("ltd limited inc llc llp plc gmbh corp co".split())
YES = frozenset({"yes", "y", "true"})
NO = frozenset({"no", "n", "false"})
QUALIFIERS = stems(
    "not no non without except excluding other last this that next first before after since until between over under "
    "above below more less than it they them he she new old"
)
"""Words that narrow a question, and so must not be taken for a stray word of some description."""
FREE_TEXT = stems("description detail memo note narrative comment")
"""Columns in which one thing is written in many ways."""
WHO = PEOPLE | stems("name employee customer supplier sales rep salesperson owner assignee agent donor member student")
"""What a column that answers "who?" may be called."""
