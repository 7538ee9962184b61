"""Quote mode's choice of sentences, and its judgement that the files hold no answer."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from docchat.places import Place
from docchat.search.english import NAME, answer_pattern, refers_back
from docchat.search.passages import Hit
from docchat.search.query import Query
from docchat.search.sentences import is_heading, sentences

LONGEST_QUOTE = 700
LEAST_SUPPORT = 0.63
LEAST_SHARE_OF_BEST = 0.45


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
        return Place(hit.path, hit.page, first, last, " ".join(hit.text[self.start:self.end].split()))


def window(query: Query, text: str, start: int, end: int, size: int) -> tuple[int, int]:
    """Narrow a stretch of text to its best `size` characters, between words where it has any.

    >>> text = "so on " * 30 + "rent is due " + "so on " * 30
    >>> text[slice(*window(Query("rent due", lambda match: 1, 9), text, 0, len(text), 30))]
    'so on so on rent is due so on'
    """
    if end - start <= size:
        return start, end
    starts = [*range(start, end - size, size // 4), end - size]
    shares = [query.share(set(query.stems(text[at:at + size]))) for at in starts]
    best = [at for at, share in zip(starts, shares) if share == max(shares)]
    left = best[min(1, len(best) - 1)] if best[0] > start else start
    right = left + size
    if left > start and (gap := re.search(r"\s+|[，、,]", text[left - 1:left + size // 4])):
        left += gap.end() - 1
    if right < end and (gap := re.search(r"\s+|[，、,]", text[right:right - size // 4:-1])):
        right -= gap.end() - 1
    return left, right


def judge(query: Query, hit: Hit, title: str, rank: int = 0) -> Iterator[Candidate]:
    """Score each sentence of a passage by its own words, its neighbours', and the kind of answer it holds.

    >>> hit = Hit("a.md", None, 1, 2, "# Rent\\nIt is $40. We like tea.")
    >>> [round(each.score, 1) for each in judge(Query("How much is the rent?", lambda match: 1, 9), hit, "")]
    [0.9, 2.1, 0.4]
    """
    spans = list(sentences(hit.text))
    texts = [hit.text[start:end] for start, end in spans]
    ordered = [query.stems(text) for text in texts]
    own, headings = [set(stems) for stems in ordered], [is_heading(text) for text in texts]
    paragraphs = [hit.text.count("\n\n", 0, start) for start, _ in spans]
    spread = Counter(stem for stems in own for stem in stems & query.terms.keys())
    titled = set(query.stems(title))
    kind = answer_pattern(query.text) if query.language == "english" else None
    names = set(query.stems(" ".join(re.findall(NAME, query.text)))) if query.language == "english" else set()
    for at, text in enumerate(texts):
        if headings[at]:
            titled |= own[at]
        near = [other for other in range(max(0, at - 4), min(at + 5, len(texts)))
                if paragraphs[other] == paragraphs[at]]
        around = titled.union(own[0] if "," in texts[0] and " " not in texts[0] else (), *(own[n] for n in near))
        stems = own[at] | own[at - 1] if at and headings[at - 1] else own[at]
        before = own[at - 1] - stems if at - 1 in near else set()
        is_of_kind = kind and any(found[0].lower() not in query.text.lower() for found in kind.finditer(text))
        score = (0.5 * query.share(stems) + 0.6 * query.share(query.in_part(stems))
                 + 0.7 * sum(query.weights[stem] / spread[stem] ** 0.5 for stem in spread if stem in stems)
                 + 0.6 * query.share(around) + 0.25 * query.share(before)
                 + 0.1 * query.adjacency(ordered[at]) + 0.2 * bool(is_of_kind) + 0.15 / (1 + rank))
        support = (query.share(around) + 0.5 * query.share(query.in_part(around)) + 0.5 * query.share(stems)
                   + 0.5 * query.adjacency(ordered[at]) - 0.3 * query.share(names - around))
        if kind and kind.pattern != NAME:
            support += 0.05 if is_of_kind else -0.3
        is_linked = query.share(stems | query.in_part(stems)) or (
            query.share(before) and (is_of_kind or refers_back(text)))
        yield Candidate(score * (0.45 if headings[at] or not is_linked else 1), support, hit, *spans[at])


def best_sentences(query: Query, passages: Sequence[tuple[Hit, str]], limit: int) -> list[Place]:
    """Choose the sentences of some passages that best answer a question, or none if none is on it.

    >>> passages = [(Hit("a.md", None, 1, 1, "Rent is due on Monday. Pets are welcome."), "a")]
    >>> for question in ("When is rent due?", "Is Monday a public holiday?"):
    ...     print([place.quote for place in best_sentences(Query(question, lambda match: 1, 9), passages, 3)])
    ['Rent is due on Monday.']
    []
    """
    judged = [each for rank, (hit, title) in enumerate(passages) for each in judge(query, hit, title, rank)]
    if not any(each.support >= LEAST_SUPPORT for each in judged):
        return []
    judged.sort(key=lambda each: -each.score)
    chosen: dict[str | None, Place] = {}
    for each in judged:
        if len(chosen) >= limit or each.score < LEAST_SHARE_OF_BEST * judged[0].score:
            break
        start, end = window(query, each.hit.text, each.start, each.end, LONGEST_QUOTE)
        place = each._replace(start=start, end=end).place
        chosen.setdefault(place.quote, place)
    return list(chosen.values())
