"""Contents pages: those on which titles lead to rising page numbers."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from docchat.documents.readers.pdf.layout import Line

_FEWEST_ENTRIES = 5
_MOST_CELLS = 3
_RISING_SHARE = 0.75
_LINES_AN_ENTRY = 3
_NOT_A_LETTER = re.compile(r"[\W\d_]+")


class Contents(NamedTuple):
    """The line of the first entry on each contents page, and the `letters` of every title listed.

    >>> Contents(first_lines={2: 3}, titles={"rent"}).first_lines[2]
    3
    """

    first_lines: dict[int, int]
    titles: set[str]


def letters(text: str) -> str:
    """Reduce a title to what stays the same wherever it is written.

    >>> letters("2.1 | Late Fees | 14") == letters("LATE FEES")
    True
    """
    return _NOT_A_LETTER.sub("", text).casefold()


def find_contents(pages: Sequence[Sequence[Line]]) -> Contents:
    """Find a document's contents pages.

    >>> entries = [Line(text) for text in "Contents,Rent 2,Term 2,Pets 3,Repairs 3,Notice 4,Law 4".split(",")]
    >>> contents = find_contents([entries, [], [], []])
    >>> contents.first_lines, "repairs" in contents.titles
    ({1: 2}, True)
    """
    contents = Contents({}, set())
    for page, lines in enumerate(pages, 1):
        entries = []
        for number, line in enumerate(lines, 1):
            title, _, target = line.text.rpartition(" ")
            is_entry = target.isdecimal() and len(target) < 5 and line.text.count("|") < _MOST_CELLS
            if is_entry and letters(title) and not title.rstrip(" |.")[-1].isdigit():
                entries.append((number, title, int(target)))
        rising = sum(one[2] <= other[2] <= 2 * len(pages) for one, other in pairwise(entries))
        if rising >= max(_FEWEST_ENTRIES, _RISING_SHARE * len(entries)):
            if _LINES_AN_ENTRY * len(entries) > sum(bool(line.text) for line in lines):
                contents.first_lines[page] = entries[0][0]
                contents.titles.update(letters(title) for _, title, _ in entries)
    return contents
