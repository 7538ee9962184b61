"""References such as "Section 4.2", and whether they kept up when clauses were renumbered."""

import re
from collections.abc import Iterable, Iterator, Sequence

from docchat.compare.edits import Edit
from docchat.compare.labels import CLAUSE_NOUN
from docchat.compare.words import Word

LONGEST_LIST = 12
"""In words, as in "Sections 4, 5 and 7"."""
_IN_A_LIST = re.compile(r"\d[\d.]*(?:\(\w+\))*|\(\w+\)|[IVX]+|,|-|and|or|to|through")
_JOINS = (",", "-", "and", "or", "to", "through")
_UNITS = re.compile(r"(?i)%|percent|(?:day|week|month|year|hour)s?|business|calendar|working")


class Renumbering:
    """The new number of each clause that both documents have.

    >>> renumbering = Renumbering([("4", "5"), ("1", "1")])
    >>> old, new = words_in("See Section 4(b).").words, words_in("See Section 5(b).").words
    >>> renumbering.count, renumbering.explains(old, new, Edit(range(2, 3), range(2, 3)))
    (1, True)
    >>> [(word.key, number) for word, number in renumbering.left_behind(old, [])]
    [('4(b)', '5(b)')]
    """

    def __init__(self, pairs: Iterable[tuple[str, str]]) -> None:
        """Note each old number with its new one. One that two clauses had, and that went two ways, explains nothing."""
        self._new: dict[str, str] = {}
        self.count = 0
        for old, new in pairs:
            self.count += old != new
            if self._new.setdefault(old, new) != new:
                self._new[old] = ""

    def explains(self, old: Sequence[Word], new: Sequence[Word], edit: Edit) -> bool:
        """Tell whether an edit only keeps a reference on the clause that it meant."""
        if len(edit.olds) != 1 or len(edit.news) != 1 or not is_reference(old, edit.olds.start):
            return False
        return self._now(old[edit.olds.start].key) == new[edit.news.start].key

    def left_behind(self, new: Sequence[Word], edits: Sequence[Edit]) -> Iterator[tuple[Word, str]]:
        """Yield each reference that was not edited though its clause has a new number, and that number."""
        if not self.count:
            return
        for at, word in enumerate(new):
            number = self._now(word.key)
            if number not in ("", word.key) and is_reference(new, at) and not any(at in edit.news for edit in edits):
                yield word, number

    def _now(self, number: str) -> str:
        """Give a clause's new number, or nothing if it is not known."""
        if number in self._new:
            return self._new[number]
        head, bracket, rest = number.partition("(")
        if self._new.get(head):
            return self._new[head] + bracket + rest
        return ""


def is_reference(words: Sequence[Word], at: int) -> bool:
    """Tell whether a number names a clause of this very document.

    >>> texts = "Sections 3 and 4 of this Lease", "Sections 3 and 4 of the Act", "Section 3 and 4 days", "for 3 or 4"
    >>> [is_reference(words_in(text).words, 3) for text in texts]
    [True, False, False, False]
    """
    start, end = at, at + 1
    while start and at - start < LONGEST_LIST and _IN_A_LIST.fullmatch(words[start - 1].key):
        start -= 1
    if not start or not CLAUSE_NOUN.fullmatch(words[start - 1].key):
        return False
    # After "Section 3 and", a number may as well be a quantity; after "Sections", it is one more of them.
    if start < at and not (words[start - 1].key.lower().endswith("s") and words[at - 1].key in _JOINS):
        return False
    while end < len(words) and end - at < LONGEST_LIST and _IN_A_LIST.fullmatch(words[end].key):
        end += 1
    following, after_that = [*(word.key.lower() for word in words[end : end + 2]), "", ""][:2]
    is_of_another = following == "thereof" or (following == "of" and after_that not in ("this", "these"))
    return not is_of_another and not _UNITS.fullmatch(following)
