"""Cuts two runs of words into sentences in such a way that the same words are cut alike, whatever their layout."""

import zlib
from collections.abc import Iterator, Sequence
from itertools import pairwise

from docchat.compare.words import CONTEXT, Opening, Word, keys_of

LONGEST_SENTENCE = 400
_ENDS = frozenset(".?!。？！")
_ABBREVIATIONS = frozenset("mr mrs ms dr st no nos inc co corp ltd sec art vs".split())
_LEADS_ON = frozenset("the an of to by in for with any this such each ,".split())
Sentence = Sequence[Word]


def sentences_of(first: list[Word], second: list[Word], is_code: bool = False) -> tuple[list[Sentence], list[Sentence]]:
    """Cut both at full stops, and wherever either has a break between the same words, as after a heading.

    >>> laid_out, run_on = words_in("Late fees", "", "Ms. Li pays. So be it.").words, words_in("Late fees Ms. Li").words
    >>> [[text_of(sentence) for sentence in side] for side in sentences_of(laid_out, run_on)]
    [['Late fees', 'Ms. Li pays.', 'So be it.'], ['Late fees', 'Ms. Li']]
    """
    if is_code:
        return _cut(first, _line_starts(first)), _cut(second, _line_starts(second))
    breaks = {context for words in (first, second) for context in _breaks(words)}
    return _cut(first, _sentence_starts(first, breaks)), _cut(second, _sentence_starts(second, breaks))


def text_of(words: Sequence[Word]) -> str:
    """Write words on one line, with their clause numbers.

    >>> text_of(words_in("Rent  is", "**due**.").words)
    'Rent is due.'
    """
    return "".join([word.label + word.text for word in words]).strip()


def _breaks(words: Sequence[Word]) -> Iterator[tuple[str, ...]]:
    """Yield the words round each place where the layout begins something new."""
    for at, word in enumerate(words):
        is_row = word.opens == Opening.PARAGRAPH and " | " in word.line.text
        is_fresh = word.opens >= Opening.BREAK and word.key[0].isupper() and words[at - 1].key.lower() not in _LEADS_ON
        if word.label or is_row or is_fresh:
            yield keys_of(words[max(0, at - CONTEXT) : at + CONTEXT])


def _line_starts(words: Sequence[Word]) -> list[int]:
    """List the words that start lines."""
    return [at for at, word in enumerate(words) if at and word.opens]


def _sentence_starts(words: Sequence[Word], breaks: set[tuple[str, ...]]) -> list[int]:
    """List the words, after the first, that start sentences."""
    keys = keys_of(words)
    starts = []
    for at in range(1, len(keys)):
        if keys[max(0, at - CONTEXT) : at + CONTEXT] in breaks or words[at].label or _follows_stop(words, at):
            starts.append(at)
    return starts


def _follows_stop(words: Sequence[Word], at: int) -> bool:
    """Tell whether a word comes after the end of a sentence, which may lie inside quotes or brackets.

    >>> words = words_in('J. Li said "go." We went').words
    >>> [word.key for at, word in enumerate(words) if at and _follows_stop(words, at)]
    ['We']
    """
    stop = at - 1
    if words[stop].key in "\"')" and stop:
        stop -= 1
    if words[stop].key not in _ENDS or words[at].key[0].islower():
        return False
    if words[stop].key != ".":
        return words[at].key not in "\"')"
    before = words[stop - 1].key
    is_initial = len(before) == 1 and before.isalpha()
    return words[at].text[0] == " " and not is_initial and before.lower() not in _ABBREVIATIONS


def _cut(words: list[Word], starts: list[int]) -> list[Sentence]:
    """Cut at the starts, and cut overlong sentences again, which keeps the cost of comparing two of them small."""
    sentences: list[Sentence] = []
    for start, end in pairwise([0, *starts, len(words)]):
        while end - start > LONGEST_SENTENCE:
            # The words choose the place, so that both documents are cut alike again soon after an edit.
            places = range(start + LONGEST_SENTENCE // 2, start + LONGEST_SENTENCE)
            cut = min(places, key=lambda at: zlib.crc32(ascii(keys_of(words[at - CONTEXT : at + CONTEXT])).encode()))
            sentences.append(words[start:cut])
            start = cut
        if start < end:
            sentences.append(words[start:end])
    return sentences
