"""Ordering passages: FTS5 proposes some, keywords and vectors score them, and a cross-encoder reads the best."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from docchat.search.corpus import Corpus
from docchat.search.local_models import LocalModels
from docchat.search.passages import SECTION_BREAK, Hit
from docchat.search.query import Query
from docchat.search.topic import Topic

CANDIDATES = 30
# So many more are fetched, in case they are copies of one another.
ROOM_FOR_COPIES = 10
RERANKED = 16
RIVALS = 5
# An opening says who and when, in words that a question seldom has. So with this few documents, it is always read.
MOST_OPENINGS = 2
# FTS5 scores every passage that holds a word, so the commonest words are left to the closer reading.
MOST_POSTINGS = 20_000
SATURATION, LENGTH_EFFECT, USUAL_LENGTH, TITLE_COUNTS_AS, OPENING_WORDS = 1.6, 0.75, 120, 2, 12
ONE_SENTENCE, ADJACENT, IN_OPENING, IN_PART = 0.15, 0.1, 0.1, 0.15
DEFINED, MEANING = 0.4, 0.8
CONTEXT, PREFERRED = 0.5, 0.2
# What a point of the cross-encoder counts for, beside keywords and vectors.
RERANKER = 0.06
_DEFINITION = re.compile(
    r"(?m)\b(?:def|class|function|func|fn|struct|enum|interface) (\w+) ?[(:<{]|^([A-Z]\w+)(?::.*)? = "
)
_NAME_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+\d*")
# Rougher than sentences.py, and several times faster.
_SENTENCE_END = re.compile(r"[.?!]\s(?<!\b\w..)|[。？！]|\n\n")


class Ranked(NamedTuple):
    """A passage with its score by keywords and vectors, and the cross-encoder's if that has read it.

    >>> Ranked(Hit("a.md", None, 1, 1, "Rent is due."), found=0.7, relevance=5.0).score
    1.0
    """

    hit: Hit
    found: float
    relevance: float | None = None

    @property
    def score(self) -> float:
        """The two together. The cross-encoder alone does worse on manuals and contracts."""
        return self.found + RERANKER * (self.relevance or 0)


def candidates(corpus: Corpus, query: Query, limit: int) -> dict[int, Hit]:
    """Find the passages that BM25 likes best, by their keys. Copies of one text take one place.

    >>> corpus = corpus_of()
    >>> len(candidates(corpus, corpus.query("launch or shipping"), 5)), candidates(corpus, corpus.query("?"), 5)
    (2, {})
    """
    matches, postings = [], 0
    for term in sorted(query.terms.values(), key=lambda term: term.passages):
        if term.passages and (postings < limit or postings + term.passages <= MOST_POSTINGS):
            matches.append(term.match)
            postings += term.passages
    if not matches:
        return {}
    keys = corpus.keys(" OR ".join(matches), limit * ROOM_FOR_COPIES, f"ORDER BY bm25(keywords, {TITLE_COUNTS_AS}, 1)")
    found: dict[int, Hit] = {}
    for start in range(0, len(keys), limit):
        found |= corpus.store.passages(keys[start : start + limit])
        if len({hit.text for hit in found.values()}) >= limit:
            break
    return found


def keyword_score(wordings: Sequence[Query], text: str, title: str) -> float:
    """Score a passage from 0 to about 1 by the wording that suits it best: BM25, and more for words together or first.

    >>> query = Query("written notice", lambda match: 1, 9)
    >>> [round(keyword_score([query], text, ""), 2) for text in ("Written notice.", "Notice. Written.", "No.")]
    [1.0, 0.88, 0.0]
    """
    sentences = [wordings[0].stems(sentence) for sentence in _SENTENCE_END.split(text)]
    stems, titled = [stem for sentence in sentences for stem in sentence], set(wordings[0].stems(title))
    counts, with_title = Counter(stems), [titled.union(sentence) for sentence in sentences]
    damping = SATURATION * (1 - LENGTH_EFFECT + LENGTH_EFFECT * len(stems) / USUAL_LENGTH)

    def score(query: Query) -> float:
        """Score it by one wording."""
        times = {stem: counts[stem] + TITLE_COUNTS_AS * (stem in titled) for stem in query.terms}
        return (
            sum(weight * times[stem] / (times[stem] + damping) for stem, weight in query.weights.items())
            + ONE_SENTENCE * max(map(query.share, with_title))
            + ADJACENT * query.adjacency(stems)
            + IN_OPENING * query.share(titled.union(stems[:OPENING_WORDS]))
            + IN_PART * query.share(query.in_part(counts))
            + DEFINED * defined_share(query, text)
        )

    return max(map(score, wordings))


def defined_share(query: Query, text: str) -> float:
    r"""Measure how much of a query is the name of something that some code defines. Other words in the name detract.

    >>> query = Query("load_user", lambda match: 1, 9)
    >>> [defined_share(query, code) for code in ("function loadUser() {", "LOAD_ALL_USER_ROWS = 1", "load_user()")]
    [1.0, 0.5, 0.0]
    """
    best = 0.0
    for found in _DEFINITION.finditer(text):
        if name := set(query.stems(" ".join(_NAME_PART.findall(found[1] or found[2])))):
            best = max(best, query.share(name) * len(name & query.terms.keys()) / len(name))
    return best


def by_keywords_and_vectors(topic: Topic, models: LocalModels | None, limit: int) -> list[Ranked]:
    """Score the passages that match a topic's words or, with `models`, come near its meaning. The best come first.

    >>> topic = Topic("launch budget shipping", corpus_of())
    >>> [each.hit.path for each in by_keywords_and_vectors(topic, local_models(), 5)]
    ['notes.md', 'src/cart.py']
    """
    corpus, most = topic.corpus, max(CANDIDATES, limit)
    found: dict[int, Hit] = {}
    for query in topic.queries:
        found |= candidates(corpus, query, most)
    context = corpus.query(f"{topic.context} {topic.text}") if topic.context else None
    if context:
        found |= candidates(corpus, context, most)
    if topic.preferred:
        found |= candidates(corpus.narrowed(topic.preferred), topic.queries[-1], most)

    def score(hit: Hit) -> float:
        """Score a passage by the wording that suits it best, and by the earlier question."""
        own = keyword_score(topic.queries, hit.text, hit.labels)
        if context:
            own += CONTEXT * (keyword_score([context], hit.text, hit.labels) - own)
        return own + PREFERRED * (hit.path in topic.preferred)

    scores = {key: score(hit) for key, hit in found.items()}
    keys = sorted(scores, key=scores.__getitem__, reverse=True)
    near: dict[int, float] = {}
    if models and corpus.store.home and corpus.passages > 1 and (topic.is_english or models.is_multilingual):
        near = models.nearness(topic.for_models, corpus, keys)
    if near:
        # A passage with no vector, such as one in another language, is taken to be as near as its rivals.
        rivals = [near[key] for key in keys[:RIVALS] if key in near] or [max(near.values())]
        for key, hit in corpus.store.passages(near.keys() - found.keys()).items():
            found[key], scores[key] = hit, score(hit)
        for key in scores:
            scores[key] += MEANING * near.get(key, sum(rivals) / len(rivals))
    order = sorted(scores, key=lambda key: (-scores[key], len(found[key].path), found[key].path, key))
    return without_copies([Ranked(found[key], scores[key]) for key in order])


def without_copies(ranked: list[Ranked]) -> list[Ranked]:
    """Keep the first of the passages that have the same words under the same heading, and name the others' files.

    >>> ranked = [Ranked(Hit(path, None, 1, 1, text), 1) for path, text in zip("abc", ["Rent", "RENT ", "Tea"])]
    >>> [(each.hit.path, each.hit.copies) for each in without_copies(ranked)]
    [('a', ('b',)), ('c', ())]
    """
    groups: dict[tuple[str, ...], list[Ranked]] = {}
    for each in ranked:
        groups.setdefault((each.hit.section, *each.hit.text.lower().split()), []).append(each)
    kept = []
    for first, *others in groups.values():
        copies = sorted({each.hit.path for each in others} - {first.hit.path})
        kept.append(first._replace(hit=replace(first.hit, copies=tuple(copies))))
    return kept


def introduction(topic: Topic, hit: Hit) -> str:
    """Write what a model reads before a passage: its document's name and its section.

    >>> introduction(Topic("rent", corpus_of()), Hit("0042_lease.md", None, 1, 1, "Due.", section="Rent"))
    'lease. Rent. '
    """
    # A name that was taken out of the question would only draw the model to the passages that repeat it.
    has_party = any(name.is_party and name.word not in topic.bare for name in topic.names)
    label = hit.section.replace(SECTION_BREAK, ", ") if has_party else hit.caption
    return f"{label}. " if label else ""


def best_passages(topic: Topic, models: LocalModels, limit: int, with_openings: bool = False) -> list[Ranked]:
    """Give a topic's best passages, reranked where the cross-encoder is at hand and knows the language.

    >>> use_models(); topic = Topic("when do we shut", corpus_of())
    >>> best = best_passages(topic, local_models(), 1)[0]
    >>> best.hit.path, best.relevance is not None
    ('notes.md', True)
    """
    ranked = by_keywords_and_vectors(topic, models, limit)
    if not topic.is_english:
        return ranked[:limit]
    leaders, others = ranked[:RERANKED], ranked[RERANKED:]
    if with_openings and 0 < len(topic.paths) <= MOST_OPENINGS:
        least = min((each.found for each in leaders), default=0)
        read = {each.hit.place for each in leaders}
        leaders += [Ranked(hit, least) for hit in topic.corpus.openings(MOST_OPENINGS) if hit.place not in read]
    texts = [introduction(topic, each.hit) + each.hit.with_header for each in leaders]
    relevances = models.rerank(topic.for_models, texts) if texts else []
    if not relevances:
        return ranked[:limit]
    leaders = [each._replace(relevance=relevance) for each, relevance in zip(leaders, relevances)]
    return [*sorted(leaders, key=lambda each: -each.score), *others][:limit]
