"""From pairs of sentences to matches, which allow for a sentence that was split, joined or rewritten."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

from rapidfuzz.distance import Indel

from docchat.compare.alignment import ALIKE_IN_PLACE, Keys, Pair, gaps_between, pair_up
from docchat.utils.job import Job

SHORTEST_MOVE, SHORTEST_MOVED_PART = 4, 15
"""In words: of a sentence, and of an item within one."""
SHORT_SENTENCE = 8
"""In words. Two such sentences in the same place are an edit, though they share nothing."""
MOST_JOINED = 6


@dataclass
class Counterparts:
    """Some sentences of the first document, and those of the second that they became.

    >>> Counterparts(range(0, 1), range(4, 6)).has_moved
    False
    """

    olds: range
    news: range
    has_moved: bool = False


class SentenceMatcher:
    """Matches the sentences of two documents. Those in no match were removed or added.

    >>> old = [tuple("rent is due monthly and is paid by cheque".split()), ("end",)]
    >>> new = [tuple("rent is due monthly".split()), tuple("it is paid by cheque".split()), ("end",)]
    >>> SentenceMatcher(old, new).matches(Job())[0]
    Counterparts(olds=range(0, 1), news=range(0, 2), has_moved=False)
    """

    def __init__(self, old: Sequence[Keys], new: Sequence[Keys]) -> None:
        """Start with every sentence free."""
        self._old, self._new = old, new
        self._free_old, self._free_new = set(range(len(old))), set(range(len(new)))

    def matches(self, job: Job) -> list[Counterparts]:
        """Give the matches in the second document's order."""
        in_order, moved = pair_up(self._old, self._new, job)
        matches = [self._take(range(a, a + 1), range(b, b + 1)) for a, b in in_order]
        matches += [self._take(range(a, a + 1), range(b, b + 1), True) for a, b in self._real_moves(moved)]
        for match in matches:
            job.check()
            self._widen(match)
        for olds, news in gaps_between(in_order, len(self._old), len(self._new)):
            matches += self._rewritten(_unbroken(olds, self._free_old), _unbroken(news, self._free_new))
        return self._joined(sorted(matches, key=lambda match: match.news.start))

    def _take(self, olds: range, news: range, has_moved: bool = False) -> Counterparts:
        """Make a match of free sentences."""
        self._free_old.difference_update(olds)
        self._free_new.difference_update(news)
        return Counterparts(olds, news, has_moved)

    def _real_moves(self, moved: Sequence[Pair]) -> list[Pair]:
        """Leave out a few words that merely recur elsewhere, unless their neighbour went with them."""
        every = set(moved)
        real = []
        for a, b in moved:
            shortest = SHORTEST_MOVED_PART if self._old[a][0].islower() else SHORTEST_MOVE
            if len(self._old[a]) >= shortest or {(a - 1, b - 1), (a + 1, b + 1)} & every:
                real.append((a, b))
        return real

    def _words(self, olds: range, news: range) -> tuple[Keys, Keys]:
        """Give the words of some sentences of each document."""
        return tuple(chain(*self._old[olds.start : olds.stop])), tuple(chain(*self._new[news.start : news.stop]))

    def _edits(self, olds: range, news: range) -> int:
        """Count the words that were removed or added."""
        return int(Indel.distance(*self._words(olds, news)))

    def _widen(self, match: Counterparts) -> None:
        """Take in free neighbours for as long as that leaves fewer edits."""
        for _ in range(MOST_JOINED):
            edits = self._edits(match.olds, match.news)
            if not edits:
                return
            wider = [(olds, match.news) for olds in _one_wider(match.olds, self._free_old)]
            wider += [(match.olds, news) for news in _one_wider(match.news, self._free_new)]
            better = [option for option in wider if self._edits(*option) < edits]
            if not better:
                return
            match.olds, match.news = min(better, key=lambda option: self._edits(*option))
            self._take(match.olds, match.news)

    def _rewritten(self, olds: range, news: range) -> list[Counterparts]:
        """Match the few sentences that are left in one place, if they are alike as a whole or very short."""
        if not (0 < len(olds) <= MOST_JOINED and 0 < len(news) <= MOST_JOINED):
            return []
        old, new = self._words(olds, news)
        if max(len(old), len(new)) <= SHORT_SENTENCE or Indel.normalized_similarity(old, new) >= ALIKE_IN_PLACE:
            return [self._take(olds, news)]
        return []

    def _joined(self, matches: list[Counterparts]) -> list[Counterparts]:
        """Join neighbouring matches where words have only passed from one to the other."""
        joined = matches[:1]
        for match in matches[1:]:
            last = joined[-1]
            olds, news = range(last.olds.start, match.olds.stop), range(last.news.start, match.news.stop)
            are_neighbours = (last.olds.stop, last.news.stop) == (match.olds.start, match.news.start)
            if are_neighbours and len(news) <= MOST_JOINED and (edits := self._edits(match.olds, match.news)):
                if self._edits(olds, news) < edits + self._edits(last.olds, last.news):
                    last.olds, last.news = olds, news
                    continue
            joined.append(match)
        return joined


def _one_wider(sentences: range, free: set[int]) -> list[range]:
    """Give a range with the sentence before it, and with the one after it, where those are free.

    >>> _one_wider(range(3, 4), {4, 9})
    [range(3, 5)]
    """
    wider = []
    if sentences.start - 1 in free:
        wider.append(range(sentences.start - 1, sentences.stop))
    if sentences.stop in free:
        wider.append(range(sentences.start, sentences.stop + 1))
    return wider


def _unbroken(sentences: range, free: set[int]) -> range:
    """Give the free sentences of a range if they are all together, and else none.

    >>> _unbroken(range(5), {1, 2}), _unbroken(range(5), {1, 3})
    (range(1, 3), range(0, 0))
    """
    left = [at for at in sentences if at in free]
    if left and left[-1] - left[0] + 1 == len(left):
        return range(left[0], left[-1] + 1)
    return range(0)
