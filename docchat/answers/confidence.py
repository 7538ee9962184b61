"""Which evidence is best, and whether it is good enough to be sure of. Quote mode's fitted weights are all here.

They were fitted by regression on half of each question set, and rounded. docs/figures.md reports the other half.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from docchat.answers.claims import is_exact
from docchat.answers.doubts import doubt_about
from docchat.answers.evidence import Evidence
from docchat.answers.lookup import Lookup
from docchat.events import Match
from docchat.search.language.english import YEAR, year_of
from docchat.search.names import pattern
from docchat.search.topic import Topic

SURE_CHANCE = 0.5
# The models learnt from prose, and flatter code that merely has the question's words.
SURE_CHANCE_IN_CODE = 0.75
# Below this chance, even the closest passage is not worth showing.
LEAST_CHANCE = 0.04
# What the cross-encoder gives a passage that is at least on the topic, and one that has nothing to do with it.
ON_THE_TOPIC, UNRELATED = -6, -10


class Weights(NamedTuple):
    """What each of an Evidence's measures counts for. `base` is added to their sum.

    >>> Weights(words_around=2, base=-1).of(evidence_for("Who owns the budget?")[0])
    1.0
    """

    found: float = 0
    passage_relevance: float = 0
    relevance: float = 0
    margin: float = 0
    words: float = 0
    words_before: float = 0
    words_around: float = 0
    lacks_kind: float = 0
    fit: float = 0
    lead: float = 0
    base: float = 0

    def of(self, evidence: Evidence) -> float:
        """Add up the measures of one piece of evidence."""
        measures = zip(self._fields[:-1], self)
        return self.base + sum(float(weight * getattr(evidence, name)) for name, weight in measures if weight)


# The weights that order the evidence.
ORDER_BY_MODELS = Weights(found=2, passage_relevance=0.2, relevance=0.25, margin=0.12, words=2, lacks_kind=-1, fit=7)
ORDER_BY_WORDS = Weights(found=10, words=8, words_before=2, lacks_kind=-1.8, fit=7.5)
# The weights that give the log-odds that a piece holds the answer, by the models that have read it.
ODDS_BY_READER = Weights(relevance=0.145, margin=0.07, words=1.4, fit=1.9, lead=1.7, base=-1.2)
ODDS_BY_RERANKER = Weights(relevance=0.2, words=0.5, fit=1.7, lead=2.2, base=-1.5)
ODDS_BY_WORDS = Weights(words_around=3.5, lacks_kind=-1.5, lead=2.3, base=-4.3)


def ordered(topic: Topic, found: Sequence[Evidence], lookups: Sequence[Lookup]) -> list[Evidence]:
    """Give each piece its score, lead and chance, and put the best first. An exact row comes before any sentence.

    >>> [(each.text, each.chance > 0.5) for each in evidence_for("When is the launch?")[:2]]
    [('The launch is on 4 March.', True), ('Maria owns the budget.', False)]
    """
    order, odds = ORDER_BY_MODELS, ODDS_BY_READER
    if not any(each.span for each in found):
        odds = ODDS_BY_RERANKER
    if all(each.passage.relevance is None for each in found):
        order, odds = ORDER_BY_WORDS, ODDS_BY_WORDS
    for each in found:
        each.score = order.of(each)
    # Where a question names several documents, each has an answer of its own, and they are not rivals.
    is_apart = len(topic.subjects) > 1 and not topic.preferred
    exact = lookups[0] if is_exact(lookups) else None
    contests: dict[str, list[Evidence]] = {}
    for each in found:
        contests.setdefault(each.path if is_apart else "", []).append(each)
    for rivals in contests.values():
        _set_leads(rivals)
    for each in found:
        each.chance = 1 / (1 + math.exp(-odds.of(each)))
        if exact and each.lookup is exact:
            each.chance = 1
    return sorted(found, key=lambda each: (each.chance < 1, -each.score))


def _set_leads(rivals: Sequence[Evidence]) -> None:
    """Measure how far each piece stands out, from 0 to 1. Others that give the same few words count for it."""
    top = max(each.score for each in rivals)
    answers = [each.marked or number for number, each in enumerate(rivals)]
    votes: dict[str | int, float] = dict.fromkeys(answers, 0)
    for each, answer in zip(rivals, answers):
        votes[answer] += math.exp(each.score - top)
    all_votes = sum(votes.values())
    for each, answer in zip(rivals, answers):
        each.lead = votes[answer] / all_votes


def names_lacking(topic: Topic, evidence: Evidence) -> list[str]:
    """List the question's names and years that neither the passage nor its document's title and opening have.

    >>> names_lacking(Topic("the budget in 2019", corpus_of()), evidence_for("the budget")[0])
    ['2019']
    """
    hit = evidence.passage.hit
    text = f"{hit.labels} {hit.text} {topic.whole.front_of(hit.path).opening}"
    # An abbreviation such as CEO is often spelled out.
    names = [name.word for name in topic.names if name.word not in topic.subjects and not topic.is_reworded(name.word)]
    years = [str(year_of(year)) for year in YEAR.findall(topic.text)]
    return [word for word in names if not pattern(word).search(text)] + [year for year in years if year not in text]


def unknown_names(topic: Topic) -> list[str]:
    """List the question's names if the folder has none of them, or else any identifier that it lacks.

    >>> from docchat.search.topic import understand
    >>> for question in ("What does Zenith charge?", "Did Acme pay Zenith?", "Did Acme pay INV-204?"):
    ...     print(unknown_names(understand(corpus_of(), question, local_models())))
    ['Zenith']
    []
    ['INV-204']
    """
    absent = [name for name in topic.names if not name.uses and not topic.is_reworded(name.word)]
    if len(absent) == len(topic.names):
        return [name.word for name in absent if name.is_typed]
    return [name.word for name in absent if name.is_typed and name.is_identifier]


class Verdict(NamedTuple):
    """How well the best evidence answers, and why. A reason that `is_about_names` is worth telling the user.

    >>> judge(Topic("giraffe", corpus_of()), []).match
    'none'
    """

    match: Match
    reason: str
    is_about_names: bool = False
    chance: float = 0


def judge(topic: Topic, best_first: Sequence[Evidence]) -> Verdict:
    """Say how well the best evidence answers.

    >>> judge(Topic("the budget in 2019", corpus_of()), evidence_for("the budget"))[:2]
    ('unsure', 'The best passage does not mention “2019”.')
    """
    if unknown := unknown_names(topic):
        return Verdict("none", f"No file has “{' '.join(unknown)}”.", is_about_names=True)
    if not best_first:
        return Verdict("none", "No passage has the question's words.")
    best = best_first[0]
    is_remote = best.chance < LEAST_CHANCE and best.passage_relevance < ON_THE_TOPIC
    if is_remote or (not best.words_around and best.passage_relevance < UNRELATED):
        return Verdict("none", "No passage comes close to the question.")
    if lacking := names_lacking(topic, best):
        return Verdict("unsure", f"The best passage does not mention “{' '.join(lacking)}”.", is_about_names=True)
    if doubt := doubt_about(topic, best):
        return Verdict("unsure", doubt, chance=best.chance / 2)
    if best.chance == 1:
        return Verdict("sure", "A row's label and its column's header are what the question asks for.", chance=1)
    reason = f"The chance that the best passage holds the answer is put at {best.chance:.0%}."
    needed = SURE_CHANCE_IN_CODE if best.passage.hit.is_code else SURE_CHANCE
    return Verdict("sure" if best.chance >= needed else "unsure", reason, chance=best.chance)
