"""Search results as the user and the model read them."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from docchat.documents.notation import CELL_BREAK, cut_out
from docchat.places import Place
from docchat.search.language.sentences import sentences
from docchat.search.passages import Hit
from docchat.search.query import Query
from docchat.utils.text import one_line
from docchat.utils.tokens import estimate, head
from docchat.workspace.walk import some

SHOWN_CHARACTERS = 320
FEWEST_TOKENS = 60
# A model is sent one passage for about this many tokens of room.
TOKENS_A_PASSAGE = 180
LONGEST_SECTION = 80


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
    return replace(
        hit, line=first, end_line=last, text=hit.text[start:end] if hit.is_code else cut_out(hit.text, start, end)
    )


def _copies(hit: Hit) -> str:
    """Name the other files that have the same passage.

    >>> _copies(Hit("a.md", None, 1, 1, "Rent", copies=("b.md",)))
    ' (also in b.md)'
    """
    return f" (also in {one_line(some(hit.copies), 200)})" if hit.copies else ""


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
        entries.append(f"{place}{_copies(hit)}\n  {words}")
        opened = Place(part.path, part.page, part.line, part.end_line, words)
        places.update({3 * number: opened, 3 * number + 1: opened})
    return "\n\n".join(entries), places


def for_model(query: Query, hits: Sequence[Hit], room: int) -> str:
    r"""Fit the best few passages in `room` tokens. Better ones get more of it, and what one leaves goes to the next.

    >>> tea = "We like tea.\n" * 30
    >>> long = Hit("a.md", None, 1, 61, f"{tea}Rent is due.\n{tea}", section="Rent")
    >>> print(for_model(Query("rent due", lambda match: 1, 9), [long] * 3, 100))
    [a.md:...] Rent
    We like tea.
    ...
    Rent is due.
    ...
    (cut from lines 1-61)
    (2 more not shown)
    """
    shown = hits[: max(1, round(room / TOKENS_A_PASSAGE))]
    entries: list[str] = []
    left = room - estimate("(10 more not shown)\n")
    for rank, hit in enumerate(shown):
        share = (1 / (rank + 3)) / sum(1 / (later + 3) for later in range(rank, len(shown)))
        if entries and left < FEWEST_TOKENS:
            break
        entries.append(_entry(query, hit, max(int(left * share), FEWEST_TOKENS), left))
        left -= estimate(entries[-1] + "\n\n")
    rest = f"\n({len(hits) - len(entries)} more not shown)" if len(entries) < len(hits) else ""
    return "\n\n".join(entries) + rest if hits else "no matches"


def _entry(query: Query, hit: Hit, tokens: int, most: int) -> str:
    r"""Write one passage in about so many tokens, under its place, section and header. Only `most` cuts a sentence.

    >>> hit = Hit("a.pdf", 2, 9, 9, "Rent | 40", section="Costs", header="Item | 2021")
    >>> print(_entry(Query("rent", lambda match: 1, 9), hit, 60, 60))
    [a.pdf p.2:9] Costs
    Item | 2021
    Rent | 40
    """
    section, cut_from = one_line(hit.section, LONGEST_SECTION), f"(cut from lines {hit.line}-{hit.end_line})"
    frame = estimate(f"[{hit.place}] {section}{_copies(hit)}\n{hit.header}\n{cut_from}\n\n")
    characters_a_token = len(hit.text) / estimate(hit.text)
    spans, shares = _matches(query, hit.text)
    start, end = spans[shares.index(max(shares))]
    size = max((tokens - frame) * characters_a_token, end - start)
    part = excerpt(query, hit, int(min(size, max(most - frame, FEWEST_TOKENS // 2) * characters_a_token)))
    has_rows = hit.header and (CELL_BREAK in part.text or CELL_BREAK not in hit.header)
    header = [
        line for line in hit.header.split("\n") if has_rows and line.strip() not in part.text and line.strip("|-: ")
    ]
    lines = [f"[{part.place}] {section}".strip() + _copies(hit), *header, *part.text.split("\n")]
    whole = "\n".join(line.rstrip() for line in lines if line.strip())
    text = head(whole, most - estimate(cut_from) - 2)
    return text if part.text == hit.text and text == whole else f"{text}\n{cut_from}"
