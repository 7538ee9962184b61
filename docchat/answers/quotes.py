"""From weighed evidence to the quotes that an answer shows."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from docchat.answers.confidence import chance, names_lacking, scales_for
from docchat.answers.evidence import Evidence
from docchat.answers.extent import completed
from docchat.events import Match
from docchat.places import Place
from docchat.search.passages import CELL_BREAK
from docchat.search.topic import Topic

MOST_QUOTES = 3
MOST_CONSIDERED = 12
LONGEST_SHORT_ANSWER = 120
# A second quote joins a sure answer only if it is this likely to be right too.
CHANCE_OF_ANOTHER = 0.8
# A row is said to answer in one cell only if it fits the question this well.
FIT_FOR_A_CELL = 0.75
_YES_OR_NO = re.compile(r"(?i)\W*(?:is|are|was|were|do|does|did|can|could|may|must|will|would|should|has|have|any)\b")


class Quotation(NamedTuple):
    """A quote, with the few `words` of it that answer and a `remark` on them, and its table's header if it is a row.

    >>> _ = Path("a.md").write_text("In millions:\\n\\n| Item | 2022 | 2021 |\\n|---|---|---|\\n| Revenue | 12 | 9 |")
    >>> from docchat.answers.inquiry import Inquiry
    >>> Inquiry(folder, "revenue in 2021", ["a.md"]).answer(Job()).quotations[0][1:4]
    ('9', 'Revenue, 2021, in millions', 'Item | 2022 | 2021')
    """

    place: Place
    words: str = ""
    remark: str = ""
    header: str = ""
    section: str = ""


def quotation(topic: Topic, evidence: Evidence) -> Quotation:
    """Quote one piece of evidence, with whatever completes it."""
    hit, span, lookup = evidence.passage.hit, evidence.span, evidence.lookup
    place = hit.part(*completed(hit, evidence.start, evidence.end, _focus(topic, evidence)))
    if lookup:
        header = CELL_BREAK.join(lookup.row.columns).strip()
        if lookup.column is None or lookup.fit < FIT_FOR_A_CELL:
            return Quotation(place, header=header, section=hit.section)
        label = ", ".join(filter(None, [lookup.row.group.rstrip(":"), lookup.label, lookup.heading, lookup.scale]))
        return Quotation(place, lookup.value, label, header, hit.section)
    if CELL_BREAK in evidence.text:
        return Quotation(place, header=hit.header.partition("\n")[0].strip(), section=hit.section)
    words = ""
    if span and span.margin > 0 and span.end <= evidence.end and not _YES_OR_NO.match(topic.text):
        words = " ".join(hit.text[span.start : span.end].split()).strip(",;:")
    return Quotation(place, words if len(words) <= LONGEST_SHORT_ANSWER else "", section=hit.section)


def _focus(topic: Topic, evidence: Evidence) -> int:
    """Find where the answer is in a sentence: at the reader's words, or else at the question's rarest."""
    if evidence.span:
        return evidence.span.start
    rarest_first = sorted(topic.queries[0].terms.values(), key=lambda term: -term.weight)
    places = [evidence.text.lower().find(term.word) for term in rarest_first]
    return evidence.start + next((at for at in places if at >= 0), 0)


def quotations(topic: Topic, best_first: Sequence[Evidence], match: Match) -> list[Quotation]:
    """Quote the best evidence, and any other that adds something. An unsure answer gets the closest passages."""
    if match == "none":
        return []
    best, *others = best_first[:MOST_CONSIDERED]
    chosen, passages = [quotation(topic, best)], {best.passage.hit.place}
    scales = scales_for(best_first)
    for each in others:
        if len(chosen) == MOST_QUOTES or each.passage.hit.place in passages:
            continue
        quoted = quotation(topic, each)
        if _repeats(quoted, chosen):
            continue
        if match == "sure":
            # What another document says may be another party's answer. The same document seldom adds anything.
            is_new_file = quoted.place.path not in [earlier.place.path for earlier in chosen]
            if not is_new_file or chance(each, scales) < CHANCE_OF_ANOTHER or names_lacking(topic, each):
                continue
        chosen.append(quoted)
        passages.add(each.passage.hit.place)
    return chosen


def _repeats(quoted: Quotation, chosen: Sequence[Quotation]) -> bool:
    """Tell whether a quote says what an earlier one does.

    >>> first, second = (Quotation(Place("a.md", quote=quote), "Maria") for quote in ("Maria does.", "Ask Maria."))
    >>> _repeats(second, [first]), _repeats(second._replace(words="Ali"), [first])
    (True, False)
    """
    text = (quoted.place.quote or "").split()
    return any(
        (each.place.quote or "").split() == text or (quoted.words and each.words == quoted.words) for each in chosen
    )
