"""Which evidence is best, and whether it is good enough to be sure of. Quote mode's fitted weights are all here."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from docchat.answers.evidence import Evidence
from docchat.answers.rows import Lookup, digits
from docchat.events import Match
from docchat.search.language.english import YEAR, year_of
from docchat.search.names import pattern
from docchat.search.topic import Topic

WHOLE = 0.99


class Weights(NamedTuple):
    """What each of an Evidence's measures counts for. `base` is added to their sum."""

    found: float = 0
    passage_relevance: float = 0
    relevance: float = 0
    margin: float = 0
    words: float = 0
    words_before: float = 0
    words_around: float = 0
    lacks_kind: float = 0
    fit: float = 0
    base: float = 0

    def of(self, evidence: Evidence) -> float:
        """Add up the measures of one piece of evidence."""
        measures = zip(self._fields[:-1], self)
        return self.base + sum(weight * getattr(evidence, name) for name, weight in measures if weight)


class Scales(NamedTuple):
    """For one set of models: the weights that order the evidence, and those that give the odds that it is right."""

    order: Weights
    odds: Weights


WITH_READER = Scales(
    Weights(found=1.6, passage_relevance=0.17, relevance=0.2, margin=0.17, words=1.5, lacks_kind=-1, fit=7),
    Weights(relevance=0.12, margin=0.09, words=2, words_around=1.3, fit=2, base=-1),
)
WITH_RERANKER = Scales(
    Weights(found=1.6, passage_relevance=0.15, relevance=0.28, words=2, lacks_kind=-1.4, fit=8),
    Weights(relevance=0.14, words=1.5, words_around=1.5, fit=1.4, base=-1.7),
)
WORDS_ALONE = Scales(
    Weights(found=4, words=4, words_before=1.5, lacks_kind=-1, fit=6),
    Weights(words=3, words_around=3, lacks_kind=-2.5, base=-2.8),
)
# Below this chance, even the closest passage is not worth showing.
LEAST_CHANCE = 0.02


def scales_for(found: Sequence[Evidence]) -> Scales:
    """Choose the scales by the models that have read the evidence."""
    if any(each.span for each in found):
        return WITH_READER
    if any(each.passage.relevance is not None for each in found):
        return WITH_RERANKER
    return WORDS_ALONE


def is_exact(lookups: Sequence[Lookup]) -> bool:
    """Tell whether the best row has the whole question and nothing else, with no rival that gives another figure."""
    if not lookups or lookups[0].of_label < WHOLE or lookups[0].in_table < WHOLE:
        return False
    best = lookups[0]
    if not (best.value and best.has_measure):
        return False
    equals = [each for each in lookups if each.fit == best.fit]
    agreeing = sum(digits(each.value) == digits(best.value) for each in equals)
    rivals = [each for each in equals if digits(each.value) != digits(best.value) and each.is_part <= best.is_part]
    return not rivals or agreeing > 1


def ordered(found: Sequence[Evidence], lookups: Sequence[Lookup]) -> list[Evidence]:
    """Put the best evidence first. A row that is exactly what was asked for comes before any sentence."""
    weights = scales_for(found).order
    exact = lookups[0] if is_exact(lookups) else None
    return sorted(found, key=lambda each: (not (exact and each.lookup is exact), -weights.of(each)))


def chance(evidence: Evidence, scales: Scales) -> float:
    """Estimate how likely a piece of evidence is to hold the answer."""
    return 1 / (1 + math.exp(-scales.odds.of(evidence)))


def names_lacking(topic: Topic, evidence: Evidence) -> list[str]:
    """List the question's names and years that neither the passage nor its document's title and opening have."""
    hit = evidence.passage.hit
    text = f"{hit.labels} {hit.text} {topic.whole.front_of(hit.path).opening}"
    # An abbreviation such as CEO is often spelled out.
    names = [name.word for name in topic.names if name.word not in topic.subjects]
    lacking = [word for word in names if not pattern(word).search(text) and not topic.is_reworded(word)]
    years = [str(year_of(year)) for year in YEAR.findall(topic.text)]
    return lacking + [year for year in years if year not in text]


def unknown_names(topic: Topic) -> list[str]:
    """List the question's names if the folder has none of them, or else any identifier that it lacks."""
    absent = [name for name in topic.names if not name.uses and not topic.is_reworded(name.word)]
    typed = [name.word for name in absent if name.is_typed]
    if len(absent) == len(topic.names):
        return typed
    return [word for word in typed if any(map(str.isdigit, word))]


class Verdict(NamedTuple):
    """How well the best evidence answers, and why. A reason that `is_about_names` is worth telling the user.

    >>> judge(Topic("giraffe", corpus_of()), [], []).match
    'none'
    """

    match: Match
    reason: str
    is_about_names: bool = False
    chance: float = 0


def judge(topic: Topic, best_first: Sequence[Evidence], lookups: Sequence[Lookup]) -> Verdict:
    """Say how well the best evidence answers."""
    if unknown := unknown_names(topic):
        return Verdict("none", f"No file has “{' '.join(unknown)}”.", is_about_names=True)
    if not best_first:
        return Verdict("none", "No passage has the question's words.")
    best = best_first[0]
    likely = chance(best, scales_for(best_first))
    reason = f"The chance that the best passage holds the answer is put at {likely:.0%}."
    if likely < LEAST_CHANCE and not is_exact(lookups):
        return Verdict("none", reason)
    if lacking := names_lacking(topic, best):
        return Verdict("unsure", f"The best passage does not mention “{' '.join(lacking)}”.", is_about_names=True)
    if is_exact(lookups):
        return Verdict("sure", "A row's label and its column's header are what the question asks for.", chance=1)
    return Verdict("sure" if likely >= 0.5 else "unsure", reason, chance=likely)
