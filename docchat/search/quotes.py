"""Quote mode's choice of sentences, and its judgement that the files hold no answer."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from docchat.places import Place
from docchat.search.language.english import NAME, answer_pattern, refers_back
from docchat.search.language.sentences import is_heading, is_statement, sentences
from docchat.search.language.words import is_unspaced
from docchat.search.passages import Hit
from docchat.search.query import Query

LONGEST_QUOTE = 700
NEIGHBOURS = 4
LEAST_SUPPORT = 0.76
# Single characters, and pairs that straddle two words, match by chance far more often than words do.
CHANCE_OVERLAP = 0.3
MOST_OF_A_QUESTION = 0.62
# How much of its score is kept by a heading or a sentence with no tie to the question, and by a line of code.
UNLIKELY, LESS_LIKELY = 0.4, 0.7
LEAST_SHARE_OF_BEST = 0.45
LEAST_OF_A_TOPIC = 1 / 3
COMPARED_BY_MEANING, MEANING = 5, 1.0


class Candidate(NamedTuple):
    """A sentence that might be quoted. `score` orders them; `support` says whether it is on the question.

    >>> Candidate(1.2, 0.9, Hit("a.md", None, 4, 5, "Rent\\nIt is due."), 5, 15).place
    Place(path='a.md', page=None, line=5, end_line=5, quote='It is due.')
    """

    score: float
    support: float
    hit: Hit
    start: int
    end: int

    @property
    def place(self) -> Place:
        """Where the sentence is, with its words."""
        hit = self.hit
        first, last = (hit.line + hit.text.count("\n", 0, at) for at in (self.start, self.end))
        return Place(hit.path, hit.page, first, last, " ".join(hit.text[self.start : self.end].split()))


def window(query: Query, text: str, start: int, end: int, size: int) -> tuple[int, int]:
    """Narrow a stretch of text to its best `size` characters, between words where it has any.

    >>> text = "so on " * 30 + "rent is due " + "so on " * 30
    >>> text[slice(*window(Query("rent due", lambda match: 1, 9), text, 0, len(text), 30))]
    'so on so on rent is due so on'
    """
    if end - start <= size:
        return start, end
    starts = [*range(start, end - size, size // 4), end - size]
    shares = [query.share(set(query.stems(text[at : at + size]))) for at in starts]
    best = [at for at, share in zip(starts, shares) if share == max(shares)]
    left = best[min(1, len(best) - 1)] if best[0] > start else start
    right = left + size
    if left > start and (gap := re.search(r"\s+|[，、,]", text[left - 1 : left + size // 4])):
        left += gap.end() - 1
    if right < end and (gap := re.search(r"\s+|[，、,]", text[right : right - size // 4 : -1])):
        right -= gap.end() - 1
    return left, right


def support(query: Query, own: list[str], around: set[str], lacks_kind: bool) -> float:
    """Measure the evidence that a sentence, given the stems around it, is on the question at all.

    >>> query = Query("Which law governs?", lambda match: "law" in match, 9)
    >>> support(query, ["law"], {"law"}, False), round(support(query, ["law"], {"law", "govern"}, False), 1)
    (0.0, 1.6)
    """
    met, partly = around & query.terms.keys(), query.in_part(around)
    if len(met | partly) < 2 and query.share(met | partly) < (1 if lacks_kind else MOST_OF_A_QUESTION):
        return 0.0
    unspaced = query.share({stem for stem in query.terms if is_unspaced(stem)})
    return (
        query.share(met)
        + 0.8 * query.share(partly)
        + 0.5 * (query.share(own) + query.adjacency(own))
        + 0.4 * query.share(query.in_part(own))
        + 0.2 * sum(query.terms[stem].weight for stem in met) / query.rarest
        - 0.5 * query.share(query.names - met - partly)
        - 0.3 * lacks_kind
        - CHANCE_OVERLAP * unspaced
    )


def is_the_topic(query: Query, heading: list[str]) -> bool:
    """Tell whether a heading says only what a short question asks, so that what follows it is on the question.

    >>> query = Query("What is the liability cap?", lambda match: "liab" in match, 9)
    >>> is_the_topic(query, query.stems("4. Liability")), is_the_topic(query, query.stems("Liability insurance"))
    (True, False)
    """
    stems = {stem for stem in heading if not stem.isdigit()}
    return stems <= query.terms.keys() and query.share(stems) >= LEAST_OF_A_TOPIC


def judge(query: Query, hit: Hit, title: str, rank: int = 0) -> Iterator[Candidate]:
    """Score each sentence of a passage by its own words, its neighbours', and the kind of answer it holds.

    >>> hit = Hit("a.md", None, 1, 2, "# Rent\\nIt is $40. We like tea.")
    >>> [round(each.score, 1) for each in judge(Query("How much is the rent?", lambda match: 1, 9), hit, "")]
    [0.8, 2.3, 0.3]
    """
    spans = list(sentences(hit.text))
    texts = [hit.text[start:end] for start, end in spans]
    ordered = [query.stems(text) for text in texts]
    own, headings = [set(stems) for stems in ordered], [is_heading(text) for text in texts]
    paragraphs = [hit.text.count("\n\n", 0, start) for start, _ in spans]
    spread = Counter(stem for stems in own for stem in stems & query.terms.keys())
    titled = set(query.stems(title))
    kind = answer_pattern(query.text) if query.language == "english" else None
    for at, text in enumerate(texts):
        if headings[at] and text.startswith("#"):
            titled |= own[at]
        goes_on = refers_back(text)
        # A question with one topic word gains nothing from a word such as "period" in a nearby sentence.
        first, last = (at - NEIGHBOURS, at + NEIGHBOURS) if query.topics > 1 else (at - goes_on, at)
        near = [
            other for other in range(max(0, first), min(last + 1, len(texts))) if paragraphs[other] == paragraphs[at]
        ]
        lent = ordered[at - 1] if at and headings[at - 1] else []
        stems = own[at].union(lent)
        around = titled.union(stems, *(own[other] for other in near))
        before = query.share(own[at - 1] - stems) if at - 1 in near else 0
        partly = query.share(query.in_part(stems))
        is_of_kind = any(found[0].lower() not in query.text.lower() for found in kind.finditer(text)) if kind else False
        score = (
            0.5 * query.share(stems)
            + 0.6 * partly
            - 0.2 * query.share(stems & titled)
            + 0.9 * sum(query.weights[stem] / spread[stem] ** 0.5 for stem in spread if stem in stems)
            + 0.6 * query.share(around)
            + 0.3 * query.share(query.in_part(around))
            + (0.55 if goes_on else 0.25) * before
            + 0.25 * is_of_kind
            + 0.25 / (1 + rank)
            + 0.3 * query.share(set(lent) - titled)
        )
        if headings[at] or not (query.share(stems) or partly or before and (is_of_kind or goes_on)):
            score *= UNLIKELY
        elif is_statement(text):
            score *= LESS_LIKELY
        lacks_kind = kind is not None and kind.pattern != NAME and not is_of_kind
        evidence = support(query, lent + ordered[at], around, lacks_kind)
        if not (headings[at] or lacks_kind) and is_the_topic(query, lent):
            evidence = max(evidence, LEAST_SUPPORT)
        yield Candidate(score, evidence, hit, *spans[at])


def about_the_same(query: Query, judged: list[Candidate], titles: dict[Hit, str]) -> list[Candidate]:
    """Where the best sentence's file bears a name in the question, drop those of files that never use it.

    >>> titles = {Hit(f"{name}.md", None, 1, 1, "Rent is due."): name for name in ("Acme", "Zenith")}
    >>> judged = [Candidate(1, 1, hit, 0, 12) for hit in titles]
    >>> [each.hit.path for each in about_the_same(Query("When is Acme due?", lambda match: 1, 9), judged, titles)]
    ['Acme.md']
    """
    best = judged[0].hit
    names = query.names.intersection(query.stems(titles[best]))
    files = {hit.path for hit, title in titles.items() if names.intersection(query.stems(f"{title} {hit.text}"))}
    return [each for each in judged if not names or each.hit.path in files]


def best_sentences(
    query: Query,
    passages: Sequence[tuple[Hit, str]],
    limit: int,
    nearness: Callable[[list[str]], list[float]] | None = None,
) -> list[Place]:
    """Choose the sentences of some passages that best answer a question, or none if none is on it.

    `nearness` tells how near sentences are to the question in meaning, or gives nothing if it cannot.

    >>> passages = [(Hit("a.md", None, 1, 1, "Rent is due on Monday. Pets are welcome."), "a")]
    >>> for question in ("When is rent due?", "Is Monday a public holiday?"):
    ...     print([place.quote for place in best_sentences(Query(question, lambda match: 1, 9), passages, 3)])
    ['Rent is due on Monday.']
    []
    >>> best_sentences(Query("rent due: pets", lambda match: 1, 9), passages, 1, lambda _: [0, 0.9])[0].quote
    'Pets are welcome.'
    """
    judged = [each for rank, (hit, title) in enumerate(passages) for each in judge(query, hit, title, rank)]
    if not any(each.support >= LEAST_SUPPORT for each in judged):
        return []
    judged = sorted((each for each in judged if each.support), key=lambda each: -each.score)
    if nearness and len(judged) > 1:
        leaders = judged[:COMPARED_BY_MEANING]
        near = nearness([each.hit.text[each.start : each.end] for each in leaders])
        gains = [MEANING * (value - min(near)) for value in near]
        judged[: len(near)] = sorted(
            (each._replace(score=each.score + gain) for each, gain in zip(leaders, gains)), key=lambda each: -each.score
        )
    chosen: dict[str | None, Place] = {}
    for each in about_the_same(query, judged, dict(passages)):
        if len(chosen) >= limit or each.score < LEAST_SHARE_OF_BEST * judged[0].score:
            break
        start, end = window(query, each.hit.text, each.start, each.end, LONGEST_QUOTE)
        place = each._replace(start=start, end=end).place
        chosen.setdefault(place.quote, place)
    return list(chosen.values())
