"""Turning a model's [2] into a citation of the sentence or row of passage 2 that backs it."""

import re
from collections.abc import Sequence

from docchat.agent.passage_support import Support
from docchat.citations import find, write
from docchat.citations.syntax import CODE_SPAN, fenced_ranges
from docchat.figures.dates import blanked
from docchat.search.language.sentences import sentences
from docchat.search.passages import Hit

NO_PASSAGE = "(no such passage)"
_NUMBERS = r"\d{1,2}(?:\s*(?:[,;&–-]|and)\s*\d{1,2})*"
_MARK = re.compile(
    rf"""[\[【]\^?(?:(?:passages?|sources?)\ )?{_NUMBERS}[\]】](?!\()
       | \(passages?\ {_NUMBERS}\)
       | (?<=\bpassage\ )\d\b(?![.,]\d)""",
    re.VERBOSE | re.IGNORECASE,
)
Span = tuple[int, int]


def with_citations(answer: str, passages: Sequence[Hit], support: Support) -> str:
    """Replace each mark by a quote or, where its passage has none for the claim, by that passage's bare place.

    Small models often leave marks out, so a sentence with none is given a quote if any passage backs it.

    >>> support = Support(library, findings_for("Who owns the budget?"), Job())
    >>> answer = "Maria does [1].\\nAna helps. [1]\\nSo does Al [7].\\nThe office closes at six. Use `row[1]`."
    >>> print(with_citations(answer, [support.findings.ranked[0].hit], support))
    Maria does [notes.md:3 "Maria owns the budget."].
    Ana helps. [notes.md:1-4]
    So does Al (no such passage).
    The office closes at six. [notes.md:4 "The office closes at six."] Use `row[1]`.
    """
    cited = [(mention.start, mention.end) for mention in find(answer)]
    blocks = [(block.start, min(block.stop, len(answer))) for block in fenced_ranges(answer)]
    code = [*blocks, *(span.span() for span in CODE_SPAN.finditer(answer))]
    marks = [mark.span() for mark in _MARK.finditer(_without(answer, [*cited, *code]))]
    prose = _without(answer, [*cited, *blocks, *marks])
    spans = [span for span in sentences(prose) if support.says_anything(prose[slice(*span)])]
    edits: dict[Span, str] = {}
    for mark in marks:
        claim = prose[slice(*_sentence_of(mark, spans, prose))]
        numbers = dict.fromkeys(map(int, re.findall(r"\d+", answer[slice(*mark)])))
        edits[mark] = " ".join(_cite(claim, number, passages, support) for number in numbers)
    has_source = {_sentence_of(span, spans, prose) for span in (*marks, *cited)}
    for start, end in set(spans) - has_source:
        quotes = next(filter(None, (support.quotes(prose[start:end], hit) for hit in passages)), [])
        edits[end, end] = "".join(f" {write(place)}" for place in quotes)
    for (start, end), text in sorted(edits.items(), reverse=True):
        answer = answer[:start] + text + answer[end:]
    return answer


def without_citations(answer: str) -> str:
    """Take an earlier answer's citations out, since a small model would copy their form.

    >>> without_citations('Maria does [notes.md:3 "Maria owns"].')
    'Maria does .'
    """
    return " ".join(_without(answer, [(mention.start, mention.end) for mention in find(answer)]).split())


def _cite(claim: str, number: int, passages: Sequence[Hit], support: Support) -> str:
    """Write what takes the place of one passage's number."""
    if not 1 <= number <= len(passages):
        return NO_PASSAGE
    hit = passages[number - 1]
    return " ".join(map(write, support.quotes(claim, hit) or [hit.place]))


def _sentence_of(mark: Span, spans: Sequence[Span], prose: str) -> Span:
    r"""Find the sentence that a mark is for: the one that it is in or follows, unless it starts that one's line.

    >>> _sentence_of((4, 7), [(0, 3), (8, 11)], "No.     Oh."), _sentence_of((4, 7), [(0, 3), (8, 11)], "No.\n    Oh.")
    ((0, 3), (8, 11))
    """
    start, end = mark
    before = [span for span in spans if span[0] < start]
    after = [span for span in spans if span[0] >= start]
    starts_a_line = not prose[:start].rpartition("\n")[2].strip() and prose[end:].partition("\n")[0].strip()
    if after and (starts_a_line or not before):
        return after[0]
    return before[-1] if before else mark


def _without(text: str, spans: Sequence[Span]) -> str:
    """Put spaces in place of some stretches, so that every other character keeps its place.

    >>> _without("a [1] b", [(2, 5)])
    'a     b'
    """
    for start, end in spans:
        text = blanked(text, start, end, " ")
    return text
