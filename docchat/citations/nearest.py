"""The real line that is most like a quote which failed, so that a model can mend the quote without another search."""

import re
from collections.abc import Iterator

from docchat.citations.checker import NOT_THERE
from docchat.citations.rows import is_row
from docchat.documents import Document, Library
from docchat.documents.endings import is_delimited
from docchat.errors import DocchatError
from docchat.places import Citation, Place
from docchat.utils.job import Job
from docchat.utils.text import UNSPACED

LONGEST_LINE = 240
MOST_CHARACTERS_READ = 2_000_000
LEAST_SHARE = 0.3
"""Of the quote's words, without which a line is not like it at all."""
CLAIMED_PAGE_BONUS = 0.2
_WORD = re.compile(rf"[{UNSPACED}]|\d+(?:[.,]\d+)*|[^\W\d{UNSPACED}]+")
_STRETCH = re.compile(rf"\S.{{0,{LONGEST_LINE // 2}}}(?!\S)|\S{{1,{LONGEST_LINE // 2}}}")


def nearest_line(library: Library, citation: Citation, job: Job) -> Place | None:
    """Give the place and words of the line that shares most with a quote that is not in its file.

    >>> from docchat.citations import check
    >>> failed = check(library, Place("notes.md", quote="The office closes at five"))
    >>> found = nearest_line(library, failed, Job()); print(found, found.quote)
    notes.md:4 The office closes at six.
    """
    if citation.reason != NOT_THERE:
        return None
    try:
        document = library.open(citation.place.path, job)
    except (DocchatError, OSError):
        return None
    claimed = citation.place
    wanted = _words(claimed.quote or "")
    best, best_rank = None, (0.0, False, 0, 0)
    for place in _stretches(document, job):
        words = _words(place.quote or "")
        share = len(wanted & words) / max(len(wanted), 1)
        if share < LEAST_SHARE:
            continue
        if place.page == claimed.page:
            share += CLAIMED_PAGE_BONUS
        # A misquoted figure is nearer to the row that has the true one than to a heading of the same words.
        is_alike = _has_digit(place.quote) == _has_digit(claimed.quote)
        rank = (share, is_alike, -len(words), -abs((place.line or 1) - (claimed.line or 1)))
        if rank > best_rank:
            best, best_rank = place, rank
    return best


def _has_digit(text: str | None) -> bool:
    """Tell whether some words include a number.

    >>> _has_digit("Rent | 500"), _has_digit("Rent")
    (True, False)
    """
    return any(map(str.isdigit, text or ""))


def _words(text: str) -> set[str]:
    """Give a text's words and numbers in lower case.

    >>> sorted(_words("Rent: $1,500"))
    ['1,500', 'rent']
    """
    return set(_WORD.findall(text.lower()))


def _stretches(document: Document, job: Job) -> Iterator[Place]:
    """Yield a document's lines, long ones in parts, and each of them again with the prose that follows it.

    >>> [str(place) for place in _stretches(library.open("src/cart.py"), Job())]
    ['src/cart.py:1', 'src/cart.py:2', 'src/cart.py:1-2']
    """
    read = 0
    for block in document.blocks():
        job.check()
        previous = None
        for number, line in enumerate(block.text.split("\n"), block.first_line):
            if is_delimited(document.path) or is_row(line):
                previous = None
                yield Place(document.path, block.page, number, number, line[:LONGEST_LINE])
                continue
            for words in _STRETCH.findall(line):
                place = Place(document.path, block.page, number, number, words)
                yield place
                if previous:
                    yield Place(document.path, block.page, previous.line, number, f"{previous.quote} {words}")
                previous = place
        read += len(block.text)
        if read > MOST_CHARACTERS_READ:
            return
