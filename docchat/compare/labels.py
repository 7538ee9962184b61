"""Clause numbers and bullets, which are taken out of the words so that renumbering is no change.

A number is taken only on good evidence, since a figure that was mistaken for one could change unseen.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from docchat.compare.words import Opening, Word, keys_of

WORDS_AFTER = 3
"""The words after a label by which it is known again in the other document."""
CLAUSE_NOUN = re.compile(r"(?i)(?:sub-?)?(?:section|clause|article|paragraph|chapter|part|item|rule|§)s?")
LABEL_SHAPE = re.compile(r"[0-9]{1,3}(?:\.[0-9]{1,3})*|\(\w{1,4}\)|[A-Za-z]|[ivx]{2,5}|[IVX]{2,5}")
_BULLETS = ("-", "+")
_LEADS_TO_A_FIGURE = re.compile(
    rf"{CLAUSE_NOUN.pattern}|exhibit|schedule|annex|appendix|[$€£]|(?:\w+-?)?(?:one|two|three|four|five|six|seven"
    r"|eight|nine|ten|eleven|twelve|teen|twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety|hundred)"
)
_ROMAN = [tens + ones for tens in ("", "x", "xx", "xxx") for ones in ",i,ii,iii,iv,v,vi,vii,viii,ix".split(",")]


class Label(NamedTuple):
    """The words from `start` to before `end`, which may be a clause's number. `number` is bare, or in its brackets.

    >>> list(_shaped_like_labels(words_in("Article IV. Rent").words))[0]
    Label(start=0, end=3, number='IV', is_bare=False)
    """

    start: int
    end: int
    number: str
    is_bare: bool


def without_labels(first: list[Word], second: list[Word]) -> tuple[list[Word], list[Word]]:
    """Move each clause's number onto its first word. What is a label in one document is one in the other too.

    >>> text = words_in("1. Rent", "(a) Pay within thirty", "(30) days.", "(b) No cash.", "2. Term").words
    >>> [word.clauses or word.key for word in without_labels(text, [])[0]]
    [('1',), ('1(a)',), 'within', 'thirty', '(30)', 'days', '.', ('1(b)',), 'cash', '.', ('2',)]
    """
    shaped = [list(_shaped_like_labels(words)) for words in (first, second)]
    sure = [_sure_labels(words, labels) for words, labels in zip((first, second), shaped)]
    numbered = {_with_sequel(words, label) for words, labels in zip((first, second), sure) for label in labels}
    results = []
    for side, words in enumerate((first, second)):
        other = (second, first)[side]
        sequels = {_with_sequel(other, label)[1] for label in sure[1 - side]}
        labels = []
        for label in shaped[side]:
            number, sequel = _with_sequel(words, label)
            is_renumbered = sequel in sequels and words[label.start].opens and not label.is_bare
            if (number, sequel) in numbered or (is_renumbered and number not in _BULLETS):
                labels.append(label)
        results.append(_taken_out(words, labels))
    return results[0], results[1]


def _shaped_like_labels(words: Sequence[Word]) -> Iterator[Label]:
    """Yield all that could be a label, wherever on its line it stands."""
    for at, word in enumerate(words[:-1]):
        if word.key in _BULLETS:
            if words[at + 1].text[0] == " ":  # Else it is the sign of a number.
                yield Label(at, at + 1, word.key, False)
            continue
        if word.text[0] != " " or not LABEL_SHAPE.fullmatch(word.key):
            continue
        start, end = at, at + 1
        if at and CLAUSE_NOUN.fullmatch(words[at - 1].key):
            start -= 1
        elif at and _LEADS_TO_A_FIGURE.fullmatch(words[at - 1].key.lower()) and not _follows_heading(words, at):
            continue
        if words[end].text in (".", ")"):
            end += 1
        if end == len(words) or words[end].text[0] != " " or words[end].text.startswith(" |"):
            continue
        is_marked = start == at and (end > at + 1 or word.key[0] == "(")
        # Without a dot or a bracket of its own, as in "1.5 million" or "Section 4 applies", it needs a capital next.
        if is_marked or not (words[end].key[0].islower() or words[end].key[0] in "%0123456789"):
            is_bare = start == at and not is_marked and "." not in word.key
            if not (is_bare and word.key.isalpha()):
                yield Label(start, end, word.key, is_bare)


def _follows_heading(words: Sequence[Word], at: int) -> bool:
    """Tell whether a word starts a paragraph after a capital, so that "Payment Schedule" above it leads to no figure.

    >>> _follows_heading(words_in("Payment Schedule", "", "4.1 Fees").words, 2)
    True
    """
    return words[at].opens == Opening.PARAGRAPH and words[at - 1].key[0].isupper()


def _sure_labels(words: Sequence[Word], shaped: Sequence[Label]) -> list[Label]:
    """Keep the labels that start a line after a break, and have a neighbour in their series."""
    placed: list[Label] = []
    run_in = None
    for label in shaped:
        opening = words[label.start].opens
        if label.number[0] == "(" and words[label.end].key.islower() and opening != Opening.PARAGRAPH:
            # In a list that runs on within a sentence, an item starts a line only by chance.
            if not opening or (run_in and _is_next(run_in.number, label.number)):
                run_in = label
                continue
        run_in = None
        follows_label = placed and placed[-1].end == label.start and label.number[0] == "("
        is_bullet = label.number in _BULLETS and opening and words[label.end].key[0].isalpha()
        if follows_label or is_bullet or opening >= Opening.BREAK:
            placed.append(label)
    series = {place for label in placed if not label.is_bare for place in _places_in_series(label.number)}
    sure = []
    for label in placed:
        relatives = {(f"{label.number}.", 1)}
        if not label.is_bare:
            for prefix, count in _places_in_series(label.number):
                relatives |= {(prefix, count - 1), (prefix, count + 1)}
                if count == 1 and "." in prefix:
                    relatives.update(_places_in_series(prefix.rstrip(".")))
        if label.number in _BULLETS or relatives & series:
            sure.append(label)
    return sure


def _is_next(number: str, following: str) -> bool:
    """Tell whether one number comes straight after another.

    >>> _is_next("(iii)", "(iv)"), _is_next("(a)", "(c)")
    (True, False)
    """
    return any((prefix, count + 1) in _places_in_series(following) for prefix, count in _places_in_series(number))


def _places_in_series(number: str) -> list[tuple[str, int]]:
    """Give each series that a number may belong to, and its count in it.

    >>> _places_in_series("4.2"), _places_in_series("(i)")
    ([('4.', 2)], [('(roman', 1), ('(letter', 9)])
    """
    bracket = "(" if number[0] == "(" else ""
    prefix, dot, last = number.strip("()").lower().rpartition(".")
    places = []
    if last.isdecimal():
        places.append((bracket + prefix + dot, int(last)))
    if last in _ROMAN:
        places.append((f"{bracket}roman", _ROMAN.index(last)))
    if len(last) == 1 and last.isalpha():
        places.append((f"{bracket}letter", ord(last) - ord("a") + 1))
    return places


def _with_sequel(words: Sequence[Word], label: Label) -> tuple[str, tuple[str, ...]]:
    """Give a label's number and the words after it."""
    return label.number, keys_of(words[label.end : label.end + WORDS_AFTER])


def _taken_out(words: list[Word], labels: Sequence[Label]) -> list[Word]:
    """Leave the labels out, and note each on the word that follows it."""
    kept: list[Word] = []
    done, parent = 0, ""
    for label in labels:
        first, following = words[label.start], words[label.end]
        # "Section 4.2" in the midst of a sentence refers to a clause, and its number must be compared.
        is_reference = CLAUSE_NOUN.fullmatch(first.key) and not _may_open_sentence(words, label.start)
        if label.start < done or is_reference:
            continue
        kept += words[done : label.start]
        done = label.end
        following.opens = max(first.opens, Opening.BREAK)
        if label.number in _BULLETS:
            continue
        name = label.number
        if name[0] == "(":
            name = parent + name
        else:
            parent = name
        following.label = first.label + "".join(word.text for word in words[label.start : label.end])
        following.clauses = (*first.clauses, name)
    return kept + words[done:]


def _may_open_sentence(words: Sequence[Word], at: int) -> bool:
    """Tell whether a word comes after a break or a full stop.

    >>> _may_open_sentence(words_in("See Section 4").words, 1)
    False
    """
    return words[at].opens >= Opening.BREAK or words[at - 1].key == "."
