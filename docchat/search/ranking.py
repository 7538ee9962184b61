"""Ordering passages: FTS5 proposes some, a closer reading scores them, and vectors may add to both."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from docchat.search.passages import Hit
from docchat.search.query import Query
from docchat.search.scope import Scope

CANDIDATES = 30
# FTS5 scores every passage that holds a word, so the commonest words are left to the closer reading.
MOST_POSTINGS = 20_000
SATURATION, LENGTH_EFFECT, USUAL_LENGTH, TITLE_COUNTS_AS, OPENING_WORDS = 1.6, 0.75, 120, 2, 12
ONE_SENTENCE, ADJACENT, IN_OPENING, IN_PART = 0.15, 0.1, 0.1, 0.15
DEFINED, MEANING = 0.4, 0.8
_DEFINITION = re.compile(r"\b(?:def|class|function|func|fn|struct|enum|interface) (\w+) ?[(:<{]")
_NAME_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+\d*")
# Rougher than sentences.py, and several times faster.
_SENTENCE_END = re.compile(r"[.?!]\s(?<!\b\w..)|[。？！]|\n\n")

Similarities = Callable[[Sequence[int]], dict[int, float]]
"""Given the best keyword passages, tells how near they and the nearest others are to the query in meaning."""


def candidates(scope: Scope, query: Query, limit: int) -> list[int]:
    """Find the keys of the passages that BM25 likes best.

    >>> from tests.searching import scope_of
    >>> scope = scope_of(library)
    >>> len(candidates(scope, scope.query("launch or shipping"), 5)), candidates(scope, scope.query("?"), 5)
    (2, [])
    """
    matches, postings = [], 0
    for term in sorted(query.terms.values(), key=lambda term: term.passages):
        if term.passages and (postings < limit or postings + term.passages <= MOST_POSTINGS):
            matches.append(term.match)
            postings += term.passages
    order = f"ORDER BY bm25(keywords, {TITLE_COUNTS_AS}, 1)" if min(scope.passages, postings) > limit else ""
    sql = f"SELECT rowid FROM keywords(?) WHERE {scope.clause} {order} LIMIT ?"
    return [key for (key,) in scope.store.rows(sql, " OR ".join(matches), limit)] if matches else []


def keyword_score(query: Query, text: str, title: str) -> float:
    """Score a passage from 0 to about 1: BM25, and more where the words come together or come first.

    >>> query = Query("written notice", lambda match: 1, 9)
    >>> [round(keyword_score(query, text, ""), 2) for text in ("Written notice.", "Notice. Written.", "No.")]
    [1.0, 0.88, 0.0]
    """
    each = [query.stems(sentence) for sentence in _SENTENCE_END.split(text)]
    stems, titled = [stem for sentence in each for stem in sentence], set(query.stems(title))
    counts = Counter(stems)
    damping = SATURATION * (1 - LENGTH_EFFECT + LENGTH_EFFECT * len(stems) / USUAL_LENGTH)
    times = {stem: counts[stem] + TITLE_COUNTS_AS * (stem in titled) for stem in query.terms}
    return (
        sum(weight * times[stem] / (times[stem] + damping) for stem, weight in query.weights.items())
        + ONE_SENTENCE * max([query.share(titled.union(sentence)) for sentence in each], default=0)
        + ADJACENT * query.adjacency(stems)
        + IN_OPENING * query.share(titled.union(stems[:OPENING_WORDS]))
        + IN_PART * query.share(query.in_part(counts))
        + DEFINED * defined_share(query, text)
    )


def defined_share(query: Query, text: str) -> float:
    r"""Measure how much of a query is the whole name of something that a passage of code defines.

    >>> query = Query("load_user", lambda match: 1, 9)
    >>> [defined_share(query, code) for code in ("function loadUser() {", "def load_user_list():", "load_user()")]
    [1.0, 0.0, 0.0]
    """
    names = (set(query.stems(" ".join(_NAME_PART.findall(name)))) for name in _DEFINITION.findall(text))
    return max((query.share(name) for name in names if name <= query.terms.keys()), default=0.0)


def best_passages(
    scope: Scope,
    query: Query,
    limit: int,
    similarities: Similarities | None = None,
) -> list[Hit]:
    """Give the best passages. Meaning decides most where the keywords match least.

    >>> from tests.searching import scope_of
    >>> scope = scope_of(library)
    >>> query = scope.query("launch budget shipping")
    >>> [hit.path for hit in best_passages(scope, query, 5)]
    ['notes.md', 'src/cart.py']
    >>> [hit.path for hit in best_passages(scope, query, 5, lambda keys: {keys[0]: 0.0, keys[1]: 1.0})]
    ['src/cart.py', 'notes.md']
    """
    found = scope.store.passages(candidates(scope, query, max(CANDIDATES, limit)))
    scores = {key: keyword_score(query, hit.text, hit.labels) for key, hit in found.items()}
    if similarities and (near := similarities(sorted(scores, key=scores.__getitem__, reverse=True))):
        # A passage with no vector, such as one in another language, is taken to be as near as its rivals.
        rivals = [near[key] for key in sorted(scores, key=scores.__getitem__)[-5:] if key in near]
        unknown = sum(rivals) / len(rivals) if rivals else max(near.values())
        for key, hit in scope.store.passages(near.keys() - found.keys()).items():
            found[key], scores[key] = hit, keyword_score(query, hit.text, hit.labels)
        scores = {key: score + MEANING * near.get(key, unknown) for key, score in scores.items()}
    order = sorted(scores, key=lambda key: (-scores[key], found[key].path, key))
    return [found[key] for key in order[:limit]]
