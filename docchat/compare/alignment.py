"""Finds which sentences of two documents are each other's, at a cost that grows with their length and no faster."""

from bisect import bisect_left
from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise

from rapidfuzz.distance import Indel

from docchat.utils.job import Job

WINDOW = 4_000
"""The most sentences of each document that are aligned at once, since that costs the product of the two numbers."""
ALIKE_IN_PLACE, ALIKE_ELSEWHERE = 0.5, 0.85
"""The share of their words that two sentences have in common, if one is an edit of the other."""
IN_PLACE_BONUS = 0.2
"""With this, two figures that were swapped between like sentences are two changes, and not two moves."""
NEIGHBOURS = 4
PHRASE = 3
COMMON = 8
"""A phrase or cell that more sentences or rows have than this is no clue to which is which."""
MOST_CANDIDATES = 4
Keys = tuple[str, ...]
Pair = tuple[int, int]


def pair_up(old: Sequence[Keys], new: Sequence[Keys], job: Job) -> tuple[list[Pair], list[Pair]]:
    """Give the pairs of sentences that stayed in order, and those that moved. A pair may differ in some words.

    >>> old = [tuple(text.split()) for text in ("no pets are allowed", "rent is 5 a week", "term", "end")]
    >>> new = [tuple(text.split()) for text in ("rent is 6 a week", "term", "end", "no pets are allowed")]
    >>> pair_up(old, new, Job())
    ([(1, 0), (2, 1), (3, 2)], [(0, 3)])
    """
    numbers: dict[Keys, int] = {}
    same = _same_in_order(*([numbers.setdefault(keys, len(numbers)) for keys in side] for side in (old, new)))
    scored = []
    gaps = list(gaps_between(same, len(old), len(new)))
    old_left = {at: gap for gap, (olds, _) in enumerate(gaps) for at in olds}
    new_left = {at: gap for gap, (_, news) in enumerate(gaps) for at in news}
    candidates = {
        *_near_each_other(gaps),
        *_twins(old, new, list(old_left), list(new_left)),
        *sharing_rare_parts({at: _phrases(old[at]) for at in old_left}, {at: _phrases(new[at]) for at in new_left}),
    }
    for a, b in candidates:
        job.check()
        likeness = Indel.normalized_similarity(old[a], new[b])
        if old_left[a] == new_left[b] and likeness >= ALIKE_IN_PLACE:
            scored.append((likeness + IN_PLACE_BONUS, a, b))
        elif likeness >= ALIKE_ELSEWHERE:
            scored.append((likeness, a, b))
    found = best_first(scored)
    in_order = sorted([*same, *_longest_chain([(a, b) for a, b in found if old_left[a] == new_left[b]])])
    moved = set(found).difference(in_order)
    return in_order, sorted((a, b) for a, b in moved if Indel.normalized_similarity(old[a], new[b]) >= ALIKE_ELSEWHERE)


def gaps_between(pairs: Sequence[Pair], old_count: int, new_count: int) -> Iterator[tuple[range, range]]:
    """Yield what lies before each of some pairs in order, and after the last.

    >>> list(gaps_between([(1, 0)], 2, 3))
    [(range(0, 1), range(0, 0)), (range(2, 2), range(1, 3))]
    """
    for (a, b), (next_a, next_b) in pairwise([(-1, -1), *pairs, (old_count, new_count)]):
        yield range(a + 1, next_a), range(b + 1, next_b)


def sharing_rare_parts(old: dict[int, set[Hashable]], new: dict[int, set[Hashable]]) -> Iterator[Pair]:
    """Yield, for each new item, the few old ones that share most of its uncommon parts.

    >>> list(sharing_rare_parts({0: {"tea", "4"}, 1: {"jam", "5"}}, {7: {"jam", "6"}}))
    [(1, 7)]
    """
    holders = defaultdict(list)
    for a, parts in old.items():
        for part in parts:
            holders[part].append(a)
    for b, parts in new.items():
        votes = Counter(a for part in parts if len(holders.get(part, ())) <= COMMON for a in holders.get(part, ()))
        for a in sorted(votes, key=lambda a: (-votes[a], a))[:MOST_CANDIDATES]:
            yield a, b


def best_first(scored: list[tuple[float, int, int]]) -> list[Pair]:
    """Choose pairs by falling score, using nothing twice. Among equals, the earliest go together.

    >>> best_first([(0.6, 0, 0), (0.9, 1, 0), (0.5, 0, 1)])
    [(0, 1), (1, 0)]
    """
    partners: dict[int, int] = {}
    taken = set()
    for _, a, b in sorted(scored, key=lambda each: (-each[0], each[1], each[2])):
        if a not in partners and b not in taken:
            partners[a] = b
            taken.add(b)
    return sorted(partners.items())


def _same_in_order(old: list[int], new: list[int]) -> list[Pair]:
    """Pair equal sentences in order. Long documents are first parted at the sentences that each has once.

    >>> _same_in_order([5, 1, 7, 2], [1, 7, 8, 2])
    [(1, 0), (2, 1), (3, 3)]
    """
    if max(len(old), len(new)) <= WINDOW:
        return _same_by_windows(old, new, range(len(old)), range(len(new)))
    old_counts, new_counts = Counter(old), Counter(new)
    place = {number: b for b, number in enumerate(new) if new_counts[number] == old_counts[number] == 1}
    pairs = _longest_chain([(a, place[number]) for a, number in enumerate(old) if number in place])
    for olds, news in list(gaps_between(pairs, len(old), len(new))):
        pairs += _same_by_windows(old, new, olds, news)
    return sorted(pairs)


def _same_by_windows(old: list[int], new: list[int], olds: range, news: range) -> list[Pair]:
    """Align a window at a time, and trust only its first half, where the cut at its end has had no effect."""
    pairs: list[Pair] = []
    a, b = olds.start, news.start
    while a < olds.stop and b < news.stop:
        ends = min(a + WINDOW, olds.stop), min(b + WINDOW, news.stop)
        blocks = Indel.opcodes(old[a : ends[0]], new[b : ends[1]]).as_matching_blocks()
        found = [(a + block.a + n, b + block.b + n) for block in blocks for n in range(block.size)]
        if ends == (olds.stop, news.stop):
            return pairs + found
        half = WINDOW // 2
        trusted = [pair for pair in found if pair[0] < a + half and pair[1] < b + half] or found[:1]
        pairs += trusted
        if trusted and max(trusted[-1][0] - a, trusted[-1][1] - b) >= half // 2:
            a, b = trusted[-1][0] + 1, trusted[-1][1] + 1
        elif len(found) > len(trusted):
            a, b = found[len(trusted)]
        else:
            a, b = ends
    return pairs


def _longest_chain(pairs: Sequence[Pair]) -> list[Pair]:
    """Of pairs in the first document's order, keep the most that are in the second's order too.

    >>> _longest_chain([(0, 3), (1, 0), (2, 1), (3, 2)])
    [(1, 0), (2, 1), (3, 2)]
    """
    ends: list[int] = []
    lengths = []
    for _, b in pairs:
        length = bisect_left(ends, b)
        ends[length : length + 1] = [b]
        lengths.append(length)
    chain: list[Pair] = []
    for pair, length in zip(reversed(pairs), reversed(lengths)):
        if length == len(ends) - len(chain) - 1:
            chain.append(pair)
    return chain[::-1]


def _near_each_other(gaps: Sequence[tuple[range, range]]) -> Iterator[Pair]:
    """Yield the sentences that are about as far from the start of a gap, or from its end.

    >>> sorted(set(_near_each_other([(range(3, 4), range(5, 7))])))
    [(3, 5), (3, 6)]
    """
    for olds, news in gaps:
        for n, a in enumerate(olds):
            for middle in (n, n + len(news) - len(olds)):
                for b in news[max(0, middle - NEIGHBOURS) : max(0, middle + NEIGHBOURS + 1)]:
                    yield a, b


def _twins(old: Sequence[Keys], new: Sequence[Keys], olds: list[int], news: list[int]) -> Iterator[Pair]:
    """Yield equal sentences, the first with the first and so on.

    >>> list(_twins([("a",), ("a",)], [("b",), ("a",)], [0, 1], [0, 1]))
    [(0, 1)]
    """
    waiting: defaultdict[Keys, deque[int]] = defaultdict(deque)
    for a in olds:
        waiting[old[a]].append(a)
    for b in news:
        if waiting.get(new[b]):
            yield waiting[new[b]].popleft(), b


def _phrases(keys: Keys) -> set[Hashable]:
    """Give a sentence's runs of a few words.

    >>> sorted(_phrases(("rent", "is", "due", "now")))
    [('is', 'due', 'now'), ('rent', 'is', 'due')]
    """
    return set(zip(*(keys[start:] for start in range(PHRASE))))
