"""Search results as the user and the model read them."""

from collections.abc import Sequence
from functools import lru_cache

from docchat.places import Place
from docchat.search.language.sentences import sentences
from docchat.search.passages import Hit
from docchat.search.query import Query
from docchat.search.quotes import window
from docchat.utils.tokens import estimate, head

SHOWN_CHARACTERS = 320
FEWEST_TOKENS = 70


@lru_cache(maxsize=16)
def _matches(query: Query, text: str) -> tuple[list[tuple[int, int]], list[float]]:
    """List a passage's sentences and each one's share of the query, once for both copies of a result.

    >>> _matches(Query("rent", lambda match: 1, 9), "We like tea. Rent is due.")
    ([(0, 12), (13, 25)], [0, 1.0])
    """
    spans = list(sentences(text))
    return spans, [query.share(query.stems(text[start:end])) for start, end in spans]


def excerpt(query: Query, hit: Hit, size: int) -> Hit:
    r"""Cut a passage down to its best sentence and as many of the neighbours as fit in `size` characters.

    >>> hit = Hit("a.md", None, 1, 3, "We like tea.\nRent is due.\nPay by card.")
    >>> excerpt(Query("rent", lambda match: 1, 9), hit, 30)
    Hit(path='a.md', page=None, line=2, end_line=3, text='Rent is due.\nPay by card.', ...)
    """
    if len(hit.text) <= size:
        return hit
    spans, shares = _matches(query, hit.text)
    best = max(range(len(spans)), key=lambda at: shares[at] + 0.3 * sum(shares[max(0, at - 1) : at + 2]))
    start, end = spans[best]
    for at in sorted(range(len(spans)), key=lambda at: abs(at - best - 0.4)):
        if max(end, spans[at][1]) - min(start, spans[at][0]) <= size:
            start, end = min(start, spans[at][0]), max(end, spans[at][1])
    start, end = window(query, hit.text, start, end, size)
    first, last = (hit.line + hit.text.count("\n", 0, at) for at in (start, end))
    return Hit(hit.path, hit.page, first, last, hit.text[start:end])


def for_user(query: Query, hits: Sequence[Hit]) -> tuple[str, dict[int, Place]]:
    r"""Write each passage's place and best part, and tell which place each line opens.

    >>> text, places = for_user(Query("rent", lambda match: 1, 9), [Hit("a.pdf", 2, 4, 5, "Rent is\ndue.")])
    >>> text, places[1].quote
    ('a.pdf p.2:4-5\n  Rent is due.', 'Rent is due.')
    """
    entries, places = [], {}
    for number, hit in enumerate(hits):
        part = excerpt(query, hit, SHOWN_CHARACTERS)
        words, place = " ".join(part.text.split()), str(part.place).replace("\n", "␊")
        entries.append(f"{place}\n  {words}")
        opened = Place(part.path, part.page, part.line, part.end_line, words)
        places.update({3 * number: opened, 3 * number + 1: opened})
    return "\n\n".join(entries), places


def for_model(query: Query, hits: Sequence[Hit], room: int) -> str:
    r"""Fit the passages in `room` tokens, each under its citation; better ones get more of the room.

    >>> hits = [Hit("a.md", None, 1, 61, "We like tea.\n" * 60 + "Rent is due.")] * 3
    >>> print(for_model(Query("rent", lambda match: 1, 9), hits, 100))
    [a.md:...-61]
    We like tea.
    ...
    Rent is due.
    (2 more not shown)
    """
    entries: list[str] = []
    left = room - 10
    for rank, hit in enumerate(hits):
        share = (1 / (rank + 2)) / sum(1 / (later + 2) for later in range(rank, len(hits)))
        tokens = min(left, max(FEWEST_TOKENS, int(left * share))) - estimate(f"[{hit.place}]\n\n\n") - 1
        if tokens < min(FEWEST_TOKENS // 2, estimate(hit.text)):
            break
        part = excerpt(query, hit, len(hit.text) * tokens // estimate(hit.text))
        lines = [line.rstrip() for line in head(part.text, tokens).split("\n") if line.strip()]
        entries.append("\n".join([f"[{part.place}]", *lines]))
        left -= estimate(entries[-1] + "\n\n")
    rest = f"\n({len(hits) - len(entries)} more not shown)" if len(entries) < len(hits) else ""
    return "\n\n".join(entries) + rest if hits else "no matches"
