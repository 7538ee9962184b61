"""The figures that an answer states, each with its sentence. List marks, places, names and code are not figures."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from docchat.citations import Mention
from docchat.citations.syntax import CODE_SPAN, fenced_ranges
from docchat.figures.dates import Date, blanked, dates
from docchat.figures.markup import label_of, without_markup
from docchat.figures.numbers import YEAR, Number, numbers
from docchat.figures.units import DURATIONS, stated_scales

CITED = "\x00"
"""Stands in for each character of a citation."""
LARGEST_COUNTING_WORD = 10
LOOK_BACK = 30
_PLAIN_MARKS = str.maketrans("‐‑‒−\u00a0\u2009\u202f", "----   ")

_PLACE = r"(?:\d{1,4}[A-Za-z]?(?:[.-]\d+)*(?:\(\w{1,4}\))*)(?![,.]?\d|\s?%)"
_PLACE_WORD = (
    r"pages?|lines?|rows?|columns?|slides?|sheets?|(?:sub)?sections?|clauses?|paragraphs?|articles?|chapters?|parts?"
    r"|items?|notes?|tables?|figures?|exhibits?|schedules?|appendix|annex|steps?|footnotes?|versions?|forms?"
    r"|seite|zeile"
)
_NOT_FIGURES = re.compile(
    rf"""^[\ \t>*#-]*\(?\d{{1,3}}(?:[.)]|(?:\.\d+)+\.)\**(?=\s) | ^\#+\ \d+(?:\.\d+)*\b   # list marks and headings
       | ^[\ \t>*#-]*[a-z]+\ \d(?=\**:(?!\d)) | \d\ufe0f?\u20e3                               # "Reason 2:", keycaps
       | (?<![\d.,])0(?=[-–]\d|\ to\ \d)                                                    # "0-5" means "up to 5"
       | \[\^?\d{{1,3}}\] | 第\s?[\d一二三四五六七八九十]+\s?[页頁行条條章节節款]
       | (?:\b(?:{_PLACE_WORD})\ |\b(?:pp?|figs?|secs?|art|paras?)\.\ ?|§+\ ?){_PLACE}
         (?:(?:\ ?[-–]\ ?|,?\ (?:and|or|to|through)\ |,\ (?=[\d.]+(?:,|\ and|\ or)\ )){_PLACE}(?!\ (?:day|month|year)))*
       | \b(?:https?://|www\.)\S+
       | (?<![$€£])\b(?:\d\d?-[KQF]|(?-i:10[KQ]))s?\b | \b40[13]\ ?\([kb]\) | \b24/7\b
       | (?:[×÷]|\ [*/x])\ ?(?:100%?|1,?000(?:,?000)*|2|12|52|365)(?![.,]?\d)                 # constants in a sum
       """,
    re.VERBOSE | re.MULTILINE | re.IGNORECASE,
)
_FILE_OR_ADDRESS = re.compile(r"(?<![\w./@-])[\w./@-]{1,240}\.[a-z][a-z\d]{1,4}\b(?::\d+(?:-\d+)?)?")
_NUMBERED_POINT = re.compile(r"(?<![\w$€£])\(?(\d)\)(?= \S)")
_NUMBERED_ROW = re.compile(r"^\|[ *]*(\d\d?)\.?[ *]*(?=\|)", re.MULTILINE)
_AMOUNT_AS_CODE = re.compile(r"`(?:[$€£]\d[\d.,]+|[\d.]+%|\d{1,3}(?:,\d{3})+)(?: [a-z]+)?`")
# What comes just before digits that are part of a name or of code: Q3, INV-1042, v1.2, row[0].
_IN_A_NAME = re.compile(r"(?:[A-Za-z_#\]]|[\w\x1b]\[|[A-Z][A-Za-z]*-|[A-Za-z]\d*[-.]?\d+[-.])$")
_ENDS_A_NAME = re.compile(r"[A-Z_](?![a-z])|[A-Za-z]+\d")
_HEDGE = re.compile(
    r"""(?:(?P<about>\babout|\baround|\broughly|\bapprox(?:imately|\.)?|\bsome|\bcirca|\bclose\ to|[~≈约])
         |(?<!no\ )(?<!not\ )\b(?:(?P<over>over|more\ than|above)|(?P<under>nearly|almost|under|less\ than|below)))
       [\s*]*[-+]?$""",
    re.VERBOSE | re.IGNORECASE,
)
_PLUS_AFTER = re.compile(r"\D?[\d.,]+[A-Za-z]?\+(?! ?[\d$€£])")
_BEFORE_A_MONTH = re.compile(r"\b(?:in|by|until|from|since|of|to|through|before|after)[\s*]+$", re.IGNORECASE)
_BEFORE_A_KNOWN_COUNT = re.compile(r"\b(?:the|these|those|all|other|first|last|top)[\s*]+$", re.IGNORECASE)
_LIST_AFTER = re.compile(rf"[^\d:.\n{CITED}]{{0,60}}: (?P<items>[^.\n{CITED}]+)")
_ITEM_BREAK = re.compile(r"[,;]? (?:and|or) |[,;] ")
# Citations after a full stop belong to the sentence that it ends.
_SENTENCE_END = re.compile(rf"(?:[.!?][\"”’)*]*+(?=[ {CITED}])(?! [a-z\d])|[。！？])[ {CITED}]*+|\n")


class Claim(NamedTuple):
    """A figure in an answer. `cited` has the indexes of its sentence's citations; `hedge` is about, over or under.

    `label` names the row or list item that it is in, if any.

    >>> text = "It is about $5 [a.md:1]."
    >>> [claim] = claims(text, [Mention(15, 23, None)]); claim.written, claim.hedge, claim.cited
    ('$5', 'about', (0,))
    """

    figure: Number | Date
    written: str
    sentence: int
    cited: tuple[int, ...]
    hedge: str
    label: str
    is_in_table: bool


def claims(answer: str, mentions: Sequence[Mention], names: Sequence[str] = ()) -> list[Claim]:
    """List an answer's figures in order, given its citations and the names of the files that it may speak of.

    >>> [claim.written for claim in claims("1. Section 4.2 of the 10-K gives **$31.6 billion** for 4 March.", [])]
    ['$31.6 billion', '4 March']
    """
    text = answer.translate(_PLAIN_MARKS)
    for mention in mentions:
        text = blanked(text, mention.start, mention.end, CITED)
    for start, end in list(_not_figures(text, names)):
        text = blanked(text, start, end)
    ends = [found.end() for found in _SENTENCE_END.finditer(text)]
    cited: dict[int, tuple[int, ...]] = {}
    for index, mention in enumerate(mentions):
        sentence = bisect_right(ends, mention.start)
        cited[sentence] = (*cited.get(sentence, ()), index)
    lines = text.split("\n")
    line_ends = list(accumulate(len(line) + 1 for line in lines))
    labels = [label_of(line) for line in lines]
    found = []
    for figure in _figures(text):
        sentence = bisect_right(ends, figure.start)
        before = text[max(figure.start - LOOK_BACK, 0) : figure.start]
        if _counts_a_list(figure, text):
            continue
        if _is_figure(figure, before, text[figure.end : figure.end + LOOK_BACK], sentence in cited):
            written = answer[figure.start : figure.end]
            if written.count("(") > written.count(")") and answer.startswith(")", figure.end):
                written += ")"
            line, hedge = bisect_right(line_ends, figure.start), _hedge(figure, text)
            is_in_table = lines[line].startswith("|")
            found.append(Claim(figure, written, sentence, cited.get(sentence, ()), hedge, labels[line], is_in_table))
    return found


def _not_figures(text: str, names: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Yield the start and end of everything whose digits claim nothing.

    >>> text = "See (1) `x = 5`, (2) p. 4 of 2024 plan.md"
    >>> [text[start:end] for start, end in _not_figures(text, ["docs/2024 plan.md"])]
    ['`x = 5`', 'p. 4', 'plan.md', '2024 plan.md', '(1)', '(2)']
    """
    yield from ((block.start, min(block.stop, len(text))) for block in fenced_ranges(text))
    yield from (found.span() for found in CODE_SPAN.finditer(text) if not _AMOUNT_AS_CODE.fullmatch(found[0]))
    for pattern in (_NOT_FIGURES, _FILE_OR_ADDRESS):
        yield from (found.span() for found in pattern.finditer(text))
    for name in {name.rpartition("/")[2] for name in names if "." in name}:
        yield from (found.span() for found in re.finditer(re.escape(name), text))
    for pattern in (_NUMBERED_POINT, _NUMBERED_ROW):
        points = list(pattern.finditer(text))
        if [point[1] for point in points[:2]] == ["1", "2"]:
            yield from (point.span() for point in points)


def _figures(text: str) -> list[Number | Date]:
    """Read the dates and then the numbers. Where an answer says "in millions", a bare number may be meant so.

    >>> [int(reading.value) for reading in _figures("Sales ($m): 5")[0].readings]
    [5, 5000000]
    """
    text, offsets = without_markup(text)
    figures: list[Number | Date] = []
    for date in list(dates(text)):
        figures.append(date._replace(start=offsets[date.start], end=offsets[date.end - 1] + 1))
        text = blanked(text, date.start, date.end)
    scales = stated_scales(text)
    for number in numbers(text):
        if number.scale == 1 and number.kind != YEAR:
            scaled = (reading.times(scale) for reading in number.readings for scale in scales)
            number = replace(number, readings=(*number.readings, *scaled))
        if number.readings[0].value or not re.fullmatch(r"\D*000", text[number.start : number.end]):  # As in $'000.
            figures.append(replace(number, start=offsets[number.start], end=offsets[number.end - 1] + 1))
    return sorted(figures, key=lambda figure: figure.start)


def _is_figure(figure: Number | Date, before: str, after: str, is_cited: bool) -> bool:
    """Tell a figure from part of a name, and from a small number's word in its everyday use.

    >>> [claim.written for claim in claims("Q3, GPT-4 and 5G are three of the one-year FY24 goals in May.", [])]
    ['one', '24', 'May']
    """
    if isinstance(figure, Date):
        year, _, day = figure.readings[0]
        return bool(year or day or _BEFORE_A_MONTH.search(before))
    if figure.kind == YEAR and before.endswith(("FY", "CY")):
        return True
    if not figure.is_spelled:
        return not (_IN_A_NAME.search(before) or (not figure.kind and _ENDS_A_NAME.match(after)))
    value = figure.readings[0].value
    if figure.kind or value > LARGEST_COUNTING_WORD or value != int(value):
        return True
    return is_cited and value > 1 and not _BEFORE_A_KNOWN_COUNT.search(before)


def _counts_a_list(figure: Number | Date, text: str) -> bool:
    """Tell whether a number is the length of the list that ends its own sentence, which a reader can count.

    >>> [claim.written for claim in claims("It has 3 sites: Leeds, York and Hull. It has 4 vans: red and blue.", [])]
    ['4']
    """
    listed = _LIST_AFTER.match(text, figure.end)
    if not listed or not isinstance(figure, Number) or figure.kind:
        return False
    items = _ITEM_BREAK.split(listed["items"])
    return len(items) > 1 and figure.readings[0].value == len(items)


def _hedge(figure: Number | Date, text: str) -> str:
    """Name the word that says a figure is rounded. "More than 30 days" is a term, and no rounding.

    >>> [claim.hedge for claim in claims("nearly 30, ~30 days, more than 30 days, 30+ shops", [])]
    ['under', 'about', '', 'over']
    """
    if figure.kind not in DURATIONS and _PLUS_AFTER.match(text, figure.start):
        return "over"
    found = _HEDGE.search(text[max(figure.start - LOOK_BACK, 0) : figure.start])
    if not found or (figure.kind in DURATIONS and not found["about"]):
        return ""
    return found.lastgroup or ""
