"""The words that differ between two versions of a sentence, and the redline that shows them."""

from collections.abc import Sequence
from typing import NamedTuple

from rapidfuzz.distance import Indel

from docchat.compare.changes import Stretch
from docchat.compare.words import Word, keys_of

LONG_EDIT = 2
"""In words. A single word kept between two edits that are longer than this is kept only by chance."""


class Edit(NamedTuple):
    """The old words that gave way to some new ones. Either may be none.

    >>> Edit(range(2, 3), range(2, 2)).size
    1
    """

    olds: range
    news: range

    @property
    def size(self) -> int:
        """The number of words on its longer side."""
        return max(len(self.olds), len(self.news))


def edits_between(old: Sequence[Word], new: Sequence[Word]) -> list[Edit]:
    """List the edits, but for those of a space beside a mark, as in "3 (a)" for "3(a)".

    >>> edits_between(words_in("Under 3 (a) it is due").words, words_in("Under 3(a) it is not due").words)
    [Edit(olds=range(5, 5), news=range(4, 5))]
    """
    old_keys, new_keys = keys_of(old), keys_of(new)
    edits: list[Edit] = []
    a = b = 0
    # The last block is empty, and stands at the end of both.
    for block in Indel.opcodes(old_keys, new_keys).as_matching_blocks():
        edit = Edit(range(a, block.a), range(b, block.b))
        if edits and a - edits[-1].olds.stop == 1 and min(edit.size, edits[-1].size) > LONG_EDIT:
            last = edits.pop()
            edit = Edit(range(last.olds.start, block.a), range(last.news.start, block.b))
        if not _reads_alike(old_keys[edit.olds.start : block.a], new_keys[edit.news.start : block.b]):
            edits.append(edit)
        a, b = block.a + block.size, block.b + block.size
    return edits


def redline(old: Sequence[Word], new: Sequence[Word], edits: Sequence[Edit]) -> list[Stretch]:
    """Give the new words, with the old ones before each that took their place.

    >>> old, new = words_in("Pay $5 now").words, words_in("Pay $6 now").words
    >>> [tuple(stretch) for stretch in redline(old, new, edits_between(old, new))]
    [('kept', ' Pay $'), ('removed', '5'), ('added', '6'), ('kept', ' now')]
    """
    stretches = []
    done = 0
    for olds, news in edits:
        stretches.append(Stretch("kept", _written(new[done : news.start])))
        stretches.append(Stretch("removed", _written(old[olds.start : olds.stop])))
        stretches.append(Stretch("added", _written(new[news.start : news.stop])))
        done = news.stop
    stretches.append(Stretch("kept", _written(new[done:])))
    return [stretch for stretch in stretches if stretch.text]


def _written(words: Sequence[Word]) -> str:
    """Join words, without the number of the clause that they open."""
    return "".join([word.text for word in words[:1]] + [word.label + word.text for word in words[1:]])


def _reads_alike(old: Sequence[str], new: Sequence[str]) -> bool:
    """Tell whether words differ only in a space that parts no two words or figures, or in a footnote's kind of mark.

    >>> _reads_alike(["3", "(a)"], ["3(a)"]), _reads_alike(["not", "able"], ["notable"]), _reads_alike(["[^]"], ["²"])
    (True, False, True)
    """
    for mark, other in ((old, new), (new, old)):
        if list(mark) == ["[^]"] and len(other) == 1 and other[0].isdigit() and not other[0].isdecimal():
            return True
    if "".join(old) != "".join(new):
        return False
    joints = [first[-1] + second[0] for side in (old, new) for first, second in zip(side, side[1:])]
    return not any(joint.isalnum() or joint[1].isdigit() for joint in joints)
