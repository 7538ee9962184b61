"""What the wording of an English sentence says of how telling it is. Each weight is added to a score of about 1."""

import re
from typing import NamedTuple

from docchat.documents.notation import CELL_BREAK
from docchat.search.passages import SECTION_BREAK

OVERVIEW_SECTION, ROUTINE_SECTION = 0.35, -0.6
HEADLINE_ROWS = {"revenue": 2.6, "net": 2.2, "operating": 1.8}


class Form(NamedTuple):
    """A wording and its weight. One that counts `once` does so only where a part first has it.

    A report gives the whole company's revenue first, and then each segment's in the same words.

    >>> forms_met = set()
    >>> [weight_of("Revenue rose by a third in 2023.", forms_met) for _ in range(2)]
    [1.5, 0]
    """

    weight: float
    pattern: str
    once: bool = False


_WHOLE = r"(?:^|, )(?:(?:the company's|total|consolidated|net|our|annual) )*"
_MOVED = r"\b(?: for [\w ]{4,20}|, which [^.]{0,90},)? (?:was|were|of|increased|decreased|grew|fell|rose)\b.{0,40}\d"
_NAME = r"[A-Z][\w.,& ]{1,40}"
_BUSINESS = "company|provider|maker|manufacturer|retailer|supplier|operator|bank|firm|charity"
_FORMS = [
    # It says what the company, the paper or the contract is.
    Form(2.0, rf"^(?:We are|{_NAME}(?: \(.*\))? is) (?:an?|the) [\w ,-]{{0,50}}\b(?:{_BUSINESS})\b", True),
    Form(2.0, rf"^{_NAME} \([^)]*[\"“]we\W[^)]*\) \w+s\b", True),
    Form(0.8, r"(?i)\b(?:we are engaged in|our (?:products|services|businesses) include|we (?:sell|offer))\b", True),
    Form(0.9, r"(?i)\b(?:two|three|four|five|six|following) (?:reportable |operating |business )?segments\b", True),
    Form(0.6, r"(?i)\bwe (?:had|have|employ(?:ed)?) [\w ]{0,20}\d[\d,.]+ [\w -]{0,20}(?:people|employees)", True),
    Form(0.5, r"(?i)\bwe (?:propose|present|introduce|show|find|found|conclude|recommend|achieve)"),
    Form(0.8, r"(?i)\bthis (?:paper|study|work)\b", True),
    Form(0.5, r"(?i)\b(?:our (?:mission|contributions?)|(?:results|experiments)\b.{0,60} (?:show|suggest)|outperform)"),
    Form(2.0, r"(?i)\b(?:by and (?:between|among)|entered into (?:between|among))\b", True),
    # It gives a result, an amount or a period.
    Form(1.5, rf"(?i){_WHOLE}(?:revenues?|sales|turnover){_MOVED}", True),
    Form(1.3, rf"(?i){_WHOLE}net (?:income|profit|earnings|loss){_MOVED}", True),
    Form(0.9, rf"(?i){_WHOLE}(?:operating (?:income|profit|loss)|gross margin){_MOVED}", True),
    Form(0.9, r"(?i)\bcash (?:provided by|from) operat\w+ (?:activities )?(?:was|increased|decreased)", True),
    Form(1.0, r"(?i)\bconcluded that\b", True),
    Form(0.3, r"[$€£¥]\s?\d|\d ?%|\d (?:million|billion)|\b(?:\d+\)?|one|two|three|six) (?:days|months|years?)\b"),
    Form(0.6, r"(?i)\b(?:governed by|construed)\b.{0,60}\blaws? of\b", True),
    Form(0.6, r"(?i)\bsalary\b.*[$€£¥]|\bterm of (?:this|the|your)\b.*\b(?:year|month)", True),
    # It points elsewhere, is a footnote or a speaker's note, or leans on the sentence before it.
    Form(-0.9, r"(?i)\b(?:see|refer to|following tables?|tables? (?:below|\d)|figure \d|note \d+|the reader)"),
    Form(-0.9, r"(?i)\b(?:(?:described|discussed|shown|listed) (?:below|above)|in this section|th\w+ discussion)\b"),
    Form(-0.9, r"(?i)\bthe following (?:is|risk|additional)|\bdefinition of\b|\bwe defined?\b|\bnon-gaap\b"),
    Form(-0.9, r"^\(\d\) |^Notes: |^For [\w ]+, the \w+crease"),
    Form(-0.5, r"^(?:Th(?:is|ese|ose|at|ey)(?! [A-Z]| paper| study| report| work| letter)|Its?|Such|The \w+crease)\b"),
    Form(-0.5, r"^(?:However|Also|But|In addition|Additionally|Further(?:more)?|Moreover|For (?:example|instance))\b"),
    Form(-0.5, r"^(?:As a result|Accordingly|Therefore|Thus|Then|Finally|Similarly|Notwithstanding)\b"),
]
_PATTERNS = [(form, re.compile(form.pattern)) for form in _FORMS]
_OVERVIEW = re.compile(r"(?i)\b(?:overview|summary|highlights|abstract|conclusions?|general)\b")
_OWN_SUMMARY = re.compile(r"(?i)\b(?:summary|abstract|conclusions?)\b")
_ROUTINE = re.compile(r"(?i)accounting (?:polic|estimat|pronounce|standard|guidance)|non-gaap|definitions")
_HEADLINE_LABELS = {
    "revenue": re.compile(r"(?i)(?:total (?:net )?|net )(?:revenues?|sales)|turnover"),
    "operating": re.compile(r"(?i)operating (?:income|profit)(?: \(loss\))?"),
    "net": re.compile(r"(?i)(?:consolidated )?net (?:income|profit|earnings|loss)(?: \(loss\))?"),
}


def weight_of(sentence: str, forms_met: set[Form]) -> float:
    """Add up the weights of a sentence's wordings, and note them among those that its part has met.

    >>> weight_of("See Note 4 for more.", set()), weight_of("We are a maker of kettles.", set())
    (-0.9, 2.0)
    """
    found = [form for form, pattern in _PATTERNS if not (form.once and form in forms_met) and pattern.search(sentence)]
    forms_met.update(found)
    return sum(form.weight for form in found)


def weight_of_section(headings: str) -> float:
    """Weigh a passage by the headings above it.

    >>> weight_of_section("Business › Overview"), weight_of_section("Summary of Accounting Policies › Leases")
    (0.35, -0.6)
    """
    if _ROUTINE.search(headings):
        return ROUTINE_SECTION
    return OVERVIEW_SECTION * bool(_OVERVIEW.search(headings.rpartition(SECTION_BREAK)[2]))


def is_overview(title: str) -> bool:
    """Tell whether a section is the author's own summary.

    >>> is_overview("6 Conclusion"), is_overview("Methods")
    (True, False)
    """
    return bool(_OWN_SUMMARY.search(title))


def headline_of(row: str) -> str | None:
    """Say which of an income statement's main figures a table's row gives, if any.

    >>> headline_of("Total revenue | 211 | 198"), headline_of("Net income per share | 2"), headline_of("Net sales | |")
    ('revenue', None, None)
    """
    label, _, figures = row.strip("| ").partition(CELL_BREAK)
    if not re.search(r"\d", figures):
        return None
    return next((name for name, pattern in _HEADLINE_LABELS.items() if pattern.fullmatch(label.strip("* "))), None)
