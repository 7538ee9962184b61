"""What keeps a sentence or row from being a sure answer, however well it scores."""

import re

from docchat.answers.claims import WHOLE
from docchat.answers.evidence import Evidence
from docchat.answers.extent import introduces_a_table
from docchat.answers.lookup import Lookup
from docchat.search.language.english import YEAR, answer_pattern, asks_for_a_figure
from docchat.search.topic import Topic

# A question must have this much of an account's label: "Accumulated depreciation" is not the depreciation.
LEAST_OF_A_LABEL = 0.75
# A few words that end in a line of the accounts, such as "acme interest expense 2022", ask for its amount.
_AN_ACCOUNT = re.compile(
    r"(?i)(?!.*\b(?:who|why|how|when|where|which|what|is|are|do|does|did|can)\b).*"
    r"\b(?:amorti[sz]ation|assets|capex|cash|debt|depreciation|earnings|eps|equity|expenses?|goodwill|income"
    r"|inventor(?:y|ies)|liabilities|margin|payables?|per share|profit|receivables?|revenues?|sales|tax(?:es)?)"
    rf"(?: (?:in |for )?(?:fiscal )?{YEAR.pattern})?\W*"
)
_AMOUNT = re.compile(r"[$€£¥] ?\(?\d|\d[,.]\d|\d ?(?:%|percent|thousand|million|billion)|\|\W*\d")
_SPENDING = re.compile(r"(?i)\b(?:spen[dt]|pay|paid)\b")
_CURRENCY = re.compile(r"(?i)[$€£¥]|\b(?:usd|eur|gbp|dollars|euros|pounds)\b")
_WHO = re.compile(r"(?i)\W*who(?:'?s)?\b")
_CLAUSE_NUMBER = re.compile(r"\W*\d{1,2}(?:\.\d{1,2})+\.?")
# A cell such as "12 stores" or "up to 4" has a count, but not one that merely names "Office 365".
_A_COUNT = re.compile(r"(?:^|\b[a-z]+ )\W*\d")
# A search takes these letters for the word "us", and so passes over them.
_THE_US = re.compile(r"\bU\.?S\b|(?i:united states)")
_HOW_MANY = re.compile(r"(?i)\bhow many (\w{3,}?)s?\b")
_CHANGE = r"increas|decreas|declin|reduc|gr[eo]w|r[io]se|f[ae]ll|drop"
_CHANGED_BY = re.compile(rf"(?i)\b(?:{_CHANGE})\w*(?:(?: [\w-]+){{0,4}} by)?(?: about| approximately)? ?\$?$")
_ASKS_FOR_A_CHANGE = re.compile(
    rf"(?i)\b(?:{_CHANGE}|chang|cut|gain|jump|add|rais|shr[aiu]nk|l[ao]s[et]|la[yi]d?|(?:up|down|more|less|fewer)\b)"
)


def doubt_about(topic: Topic, evidence: Evidence) -> str:
    """Give the reason to doubt a piece, or nothing if there is none.

    >>> doubt_about(Topic("how many own the budget", corpus_of()), evidence_for("how many own the budget")[0])
    'The best passage has no figure or date of the kind asked for.'
    """
    lacks_figure = evidence.lacks_kind and asks_for_a_figure(topic.text)
    lacks_amount = _AN_ACCOUNT.fullmatch(topic.text) and not _AMOUNT.search(evidence.text)
    if (lacks_figure or lacks_amount) and not evidence.fit:
        return "The best passage has no figure or date of the kind asked for."
    if evidence.lookup:
        return _doubt_about_row(topic.text, evidence.lookup)
    if evidence.marked.lower() in map(str.lower, topic.subjects) and " or " not in topic.text:
        return "The words that seem to answer are only a name in the question."
    if evidence.text.endswith(":") and introduces_a_table(evidence.passage.hit, evidence.end):
        return "The best sentence only introduces a table."
    return _doubt_about_words(topic.text, evidence) if evidence.was_read else ""


def _doubt_about_words(question: str, evidence: Evidence) -> str:
    """Give the reason to doubt the words that the reader took for the answer, or nothing.

    >>> use_models(); _ = Path("a.md").write_text("Ticket revenue increased $3 million in the year.")
    >>> for question in ("How much was ticket revenue?", "How much did ticket revenue rise?"):
    ...     _doubt_about_words(question, evidence_for(question)[0])
    'The figure in the best sentence is only a change.'
    ''
    """
    kind = answer_pattern(question)
    if kind and asks_for_a_figure(question):
        is_a_figure = kind.search(evidence.marked) or re.search(r"\d", evidence.marked)
        is_its_own_number = _CLAUSE_NUMBER.fullmatch(evidence.marked) and evidence.text.startswith(evidence.marked)
        if not is_a_figure or is_its_own_number:
            return "No figure in the best sentence reads as the answer."
    if _WHO.match(question) and evidence.marked.islower():
        return "The words that seem to answer are no name."
    if evidence.marked and evidence.span and not _ASKS_FOR_A_CHANGE.search(question):
        before = " ".join(evidence.passage.hit.text[evidence.start : evidence.span.start].split())
        if _CHANGED_BY.search(before):
            return "The figure in the best sentence is only a change."
    return ""


def _doubt_about_row(question: str, lookup: Lookup) -> str:
    """Give the reason to doubt a row's figure, or nothing.

    >>> _ = Path("a.md").write_text("In millions:\\n\\n| Shares | 2022 |\\n|-|-|\\n| Bought | 69 |")
    >>> for question in ("bought in 2019", "what did we pay for those bought"):
    ...     print(_doubt_about_row(question, evidence_for(question)[0].lookup))
    The best row's figure is for 2022.
    The best row's table may not be of money.
    """
    if lookup.is_contested or lookup.is_outranked:
        return "Another row fits the question as well, and gives another figure."
    if lookup.is_of_another_year:
        return f"The best row's figure is for {lookup.year}."
    is_that_figure = lookup.of_label >= LEAST_OF_A_LABEL and lookup.in_table >= WHOLE and lookup.column is not None
    if _AN_ACCOUNT.fullmatch(question) and not is_that_figure:
        return "The best row and its column do not say quite what the question does."
    counted = _HOW_MANY.search(question)
    if counted and not any(_A_COUNT.search(cell) for cell in lookup.row.cells):
        return "The best row has no count."
    table = lookup.row.hit.with_header
    if counted and _CURRENCY.search(table) and counted[1].lower() not in f"{lookup.row.lead_in} {table}".lower():
        return "The best row's table is of money, and the question is of a count."
    if _THE_US.search(question) and not _THE_US.search(f"{lookup.remark} {lookup.row.lead_in}"):
        return "The best row does not say that it is of the US alone."
    if _SPENDING.search(question) and lookup.scale and not _CURRENCY.search(table):
        return "The best row's table may not be of money."
    return ""
