"""Reading the best passages: every sentence and row is weighed as the answer."""

import heapq
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from docchat.answers.extent import pieces, without_struck
from docchat.answers.lookup import Lookup
from docchat.search.language.english import OPEN_QUESTION, answer_pattern
from docchat.search.local_models import LocalModels, Span
from docchat.search.query import Query
from docchat.search.ranking import Ranked, defined_share, introduction
from docchat.search.topic import Topic

PASSAGES_READ = 5
SENTENCES_RERANKED = 14
# Besides, the passages of so many files' best rows are read, if they fit the question.
ROWS_READ, LEAST_FIT = 2, 0.5
# What a point of the reader's margin counts for in choosing the pieces to rerank.
MARGIN_SHARE = 0.08
# The models' scores for what they did not read, or found nothing in.
NO_RELEVANCE, NO_MARGIN = -11.0, -12.0


@dataclass
class Evidence:
    """A sentence or row that might be quoted, with all that is known for and against it.

    >>> best = evidence_for("What does the North cost?")[0]
    >>> best.path, best.text, best.marked, best.fit
    ('sales.csv', 'North,10.50', '10.50', 1.0)
    """

    passage: Ranked
    start: int
    end: int
    words: float = 0
    """How much of the question it has, where a word that the whole passage repeats counts for less."""
    words_before: float = 0
    """How much more of the question the sentence before it has."""
    words_around: float = 0
    """How much of the question its passage and labels have."""
    lacks_kind: bool = False
    """It does not hold the kind of thing that is asked for, such as a date or an amount."""
    defined: float = 0
    """How much of the question is the name of something that it defines, if it is code."""
    relevance: float = NO_RELEVANCE
    was_read: bool = False
    """The reader has read its passage, so a piece with no span is one in which it saw no answer."""
    span: Span | None = None
    lookup: Lookup | None = None
    score: float = 0
    lead: float = 0
    chance: float = 0
    """These three are confidence.py's verdict on all the rest."""

    @property
    def path(self) -> str:
        """Its file."""
        return self.passage.hit.path

    @property
    def marked(self) -> str:
        """The cell that is asked for, or else the words that the reader takes for the answer, if it takes any."""
        if self.lookup:
            return self.lookup.value
        if self.span and self.span.margin > 0 and self.span.end <= self.end:
            return " ".join(self.passage.hit.text[self.span.start : self.span.end].split()).strip(",;:")
        return ""

    @property
    def text(self) -> str:
        """Its words."""
        return self.passage.hit.text[self.start : self.end]

    @property
    def margin(self) -> float:
        """By how much the reader prefers its best words to no answer."""
        return max(self.span.margin, NO_MARGIN) if self.span else NO_MARGIN

    @property
    def found(self) -> float:
        """Its passage's score by keywords and vectors."""
        return self.passage.found

    @property
    def passage_relevance(self) -> float:
        """Its passage's score by the cross-encoder."""
        return NO_RELEVANCE if self.passage.relevance is None else self.passage.relevance

    @property
    def fit(self) -> float:
        """How well it matches the question as a row of a table, or by a name that it defines, unless poorly."""
        fit = self.defined
        if (lookup := self.lookup) and lookup.has_measure and not (lookup.is_outranked or lookup.is_of_another_year):
            fit = lookup.fit
        return fit if fit >= LEAST_FIT else 0


def weigh_words(queries: Sequence[Query], passage: Ranked) -> Iterator[Evidence]:
    """Split a passage up, and weigh each piece by the wording of the question that suits it best.

    >>> from docchat.search import Hit
    >>> query, hit = corpus_of().query("tea break"), Hit("a.md", None, 1, 1, "We like tea. We take a tea break.")
    >>> [round(each.words, 2) for each in weigh_words([query], Ranked(hit, 1))]
    [0.35, 0.85]
    """
    hit = passage.hit
    spans, standing = pieces(hit), without_struck(hit.text)
    stems = [set(queries[0].stems(standing[start:end])) for start, end in spans]
    spread = Counter(stem for each in stems for stem in each)
    labels = set(queries[0].stems(hit.labels))
    spread.update(labels)
    kind = answer_pattern(queries[0].text) if queries[0].is_english else None
    for at, (start, end) in enumerate(spans):
        evidence = Evidence(passage, start, end)
        for query in queries:
            met = stems[at] | query.in_part(stems[at])
            words = sum(weight / max(spread[stem], 1) ** 0.5 for stem, weight in query.weights.items() if stem in met)
            evidence.words = max(evidence.words, words)
            evidence.words_around = max(evidence.words_around, query.share(spread))
            if hit.is_code:
                evidence.defined = max(evidence.defined, defined_share(query, evidence.text))
            if at:
                evidence.words_before = max(evidence.words_before, query.share(stems[at - 1] - met - labels))
        if kind:
            asked = queries[0].text.lower()
            evidence.lacks_kind = not any(found[0].lower() not in asked for found in kind.finditer(evidence.text))
        yield evidence


def read(topic: Topic, ranked: Sequence[Ranked], lookups: Sequence[Lookup], models: LocalModels) -> list[Evidence]:
    """Weigh all that the best passages and rows say, by their words and with each model that is at hand.

    >>> use_models(); best = evidence_for("whose is the budget")[0]
    >>> best.text, best.marked
    ('Maria owns the budget.', 'Maria')
    """
    passages = list(ranked[:PASSAGES_READ])
    known = {each.hit.place: each for each in ranked}
    best_of_each_file: dict[str, Lookup] = {}
    for lookup in lookups:
        best_of_each_file.setdefault(lookup.row.hit.path, lookup)
    for lookup in list(best_of_each_file.values())[:ROWS_READ]:
        hit = lookup.row.hit
        if lookup.fit >= LEAST_FIT and hit.place not in [each.hit.place for each in passages]:
            passages.append(known.get(hit.place) or passages[-1]._replace(hit=hit))
    found = [each for passage in passages for each in weigh_words(topic.queries, passage)]
    for lookup in lookups:
        place = lookup.row.hit.place
        for each in found:
            if lookup.row.start <= each.start < lookup.row.end and each.passage.hit.place == place:
                # A full stop in a cell does not end the row.
                each.lookup, each.end = lookup, max(each.end, lookup.row.end)
                break
    if topic.is_english and found:
        # The reader learnt to mark short answers in prose. Given anything else, it marks words all the same.
        if not (OPEN_QUESTION.search(topic.text) or passages[0].hit.is_code):
            _mark_spans(topic, passages, found, models)
        _rerank(topic, found, models)
    return found


def _mark_spans(topic: Topic, passages: Sequence[Ranked], found: list[Evidence], models: LocalModels) -> None:
    """Have the reader mark its answers, and give each piece the best that starts in it."""
    introductions = [introduction(topic, each.hit) for each in passages]
    # The reader learnt from single paragraphs, so line breaks become spaces. Every character keeps its place.
    texts = [lead + without_struck(each.hit.text).replace("\n", " ") for lead, each in zip(introductions, passages)]
    for passage, lead, spans in zip(passages, introductions, models.read(as_a_question(topic.for_models), texts)):
        spans = [Span(start - len(lead), end - len(lead), margin) for start, end, margin in spans]
        for each in found:
            if each.passage is passage:
                each.was_read = True
                each.span = next((span for span in spans if each.start <= span.start < each.end), None)


def _rerank(topic: Topic, found: list[Evidence], models: LocalModels) -> None:
    """Have the cross-encoder read the likeliest pieces on their own."""
    likeliest = heapq.nlargest(
        SENTENCES_RERANKED, found, lambda each: each.passage.score + each.words + each.fit + MARGIN_SHARE * each.margin
    )
    texts = [introduction(topic, each.passage.hit) + " ".join(each.text.split()) for each in likeliest]
    for each, relevance in zip(likeliest, models.rerank(topic.for_models, texts)):
        each.relevance = relevance


def as_a_question(text: str) -> str:
    """Write a question as those that the reader learnt from are written.

    >>> as_a_question("who owns the budget")
    'Who owns the budget?'
    """
    return text[:1].upper() + text[1:].rstrip(" ?.") + "?"
