"""From weighed evidence to the quotes that an answer shows."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from docchat.answers.confidence import SURE_CHANCE, names_lacking
from docchat.answers.doubts import doubt_about
from docchat.answers.evidence import Evidence
from docchat.answers.extent import completed, with_neighbour
from docchat.documents.notation import CELL_BREAK
from docchat.events import Match
from docchat.places import Place
from docchat.search.topic import Topic

MOST_QUOTES = 3
MOST_CONSIDERED = 12
LONGEST_SHORT_ANSWER = 120
# The sentence next to the best joins it if their scores are this near, since either may be the answer.
NEAR_SCORE = 2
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


def quotation(topic: Topic, evidence: Evidence, others: Sequence[Evidence] = ()) -> Quotation:
    """Quote one piece of evidence, with whatever completes it, and with a neighbour among `others` that rivals it.

    >>> quotation(Topic("budget", corpus_of()), evidence_for("budget")[0]).place.quote
    'Maria owns the budget.'
    """
    hit, lookup = evidence.passage.hit, evidence.lookup
    start, end = completed(hit, evidence.start, evidence.end, _focus(topic, evidence))
    if lookup:
        place, header = hit.part(start, end), CELL_BREAK.join(lookup.row.columns).strip()
        if lookup.column is None or lookup.fit < FIT_FOR_A_CELL:
            return Quotation(place, header=header, section=hit.section)
        return Quotation(place, lookup.value, lookup.remark, header, hit.section)
    if CELL_BREAK in evidence.text and not hit.is_code:
        return Quotation(hit.part(start, end), header=hit.header.partition("\n")[0].strip(), section=hit.section)
    for other in others:
        if other.passage is evidence.passage and evidence.score - other.score < NEAR_SCORE and other is not evidence:
            if joined := with_neighbour(hit, (start, end), (other.start, other.end)):
                start, end = joined
                break
    words = evidence.marked
    if len(words) > LONGEST_SHORT_ANSWER or _YES_OR_NO.match(topic.text) or _says_nothing(topic, evidence):
        words = ""
    return Quotation(hit.part(start, end), words, section=hit.section)


def _says_nothing(topic: Topic, evidence: Evidence) -> bool:
    """Tell whether the marked words only repeat the question or the heading, as "Governing Law" or "3.1" would.

    >>> use_models(); _says_nothing(Topic("Is it Maria?", corpus_of()), evidence_for("Who owns the budget?")[0])
    True
    """
    query = topic.queries[0]
    known = query.stems(f"{topic.for_models} {evidence.passage.hit.section}")
    return set(query.stems(evidence.marked)) <= set(known)


def _focus(topic: Topic, evidence: Evidence) -> int:
    """Find where the answer is in a sentence: at the reader's words, or else at the question's rarest."""
    if evidence.span:
        return evidence.span.start
    rarest_first = sorted(topic.queries[0].terms.values(), key=lambda term: -term.weight)
    places = [evidence.text.lower().find(term.word) for term in rarest_first]
    return evidence.start + next((at for at in places if at >= 0), 0)


def quotations(topic: Topic, best_first: Sequence[Evidence], match: Match) -> list[Quotation]:
    """Quote the best evidence, and any other that adds something. An unsure answer gets the closest passages.

    >>> topic = Topic("launch or shipping", corpus_of())
    >>> [len(quotations(topic, evidence_for(topic.text), match)) for match in ("sure", "unsure", "none")]
    [1, 2, 0]
    """
    if match == "none":
        return []
    chosen: list[Quotation] = []
    quoted: list[Evidence] = []
    for each in best_first[:MOST_CONSIDERED]:
        if len(chosen) == MOST_QUOTES or any(each.passage is earlier.passage for earlier in quoted):
            continue
        # The same document seldom adds to a sure answer, but another's may be another party's.
        if chosen and match == "sure":
            is_new_file = all(each.path != earlier.path for earlier in quoted)
            if not is_new_file or each.chance < SURE_CHANCE or names_lacking(topic, each) or doubt_about(topic, each):
                continue
        candidate = quotation(topic, each, best_first)
        if not _repeats(candidate, chosen):
            chosen.append(candidate)
            quoted.append(each)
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
