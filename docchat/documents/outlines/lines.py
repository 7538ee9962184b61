"""What the finders of sections share: line numbers for matches, and levels from ranks."""

import re
from collections.abc import Iterable, Iterator

from docchat.documents.structure import Section

LONGEST_TITLE = 120


def matches_by_line(pattern: re.Pattern[str], text: str) -> Iterator[tuple[int, re.Match[str]]]:
    r"""Yield each match with the number of the line on which it starts.

    >>> [(line, found[0]) for line, found in matches_by_line(re.compile("[0-9]+"), "a 1\n\nb 22")]
    [(1, '1'), (3, '22')]
    """
    line, counted_to = 1, 0
    for found in pattern.finditer(text):
        line += text.count("\n", counted_to, found.start())
        counted_to = found.start()
        yield line, found


def short_title(text: str) -> str:
    r"""Put a title on one line, and cut a very long one.

    >>> short_title("4.   Fees\n and costs")
    '4. Fees and costs'
    """
    title = " ".join(text.split())
    if len(title) > LONGEST_TITLE:
        return title[: LONGEST_TITLE - 1].rstrip() + "…"
    return title


def nested(headings: Iterable[tuple[str, int, int]]) -> list[Section]:
    """Make sections of (title, rank, line). Each goes one level under the last heading of a lower rank.

    >>> [each.level for each in nested([("Fees", 2, 1), ("Late fees", 4, 5), ("Term", 2, 9)])]
    [1, 2, 1]
    """
    sections = []
    open_ranks: list[int] = []
    for title, rank, line in headings:
        while open_ranks and open_ranks[-1] >= rank:
            open_ranks.pop()
        open_ranks.append(rank)
        sections.append(Section(short_title(title), len(open_ranks), None, line))
    return sections
