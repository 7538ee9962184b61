"""What a folder or a file is about, in its own words: the opening of its README, abstract or text."""

import os
import re
from collections.abc import Sequence
from itertools import islice

from docchat.answers.extent import LONGEST_QUOTE, completed, pieces
from docchat.documents import Document
from docchat.documents.notation import CELL_BREAK
from docchat.documents.structure import Section
from docchat.places import Place
from docchat.search.passages import Hit, passages

MOST_PASSAGES, MOST_SECTIONS = 60, 40
WANTED_LENGTH = 300
FEWEST_WORDS = 4
_README = re.compile(r"(?i)(?:.*/)?read ?me(?:\.\w+)?")
_SUMMARY_HEADINGS = [
    re.compile(rf"(?i)[\W\d]*(?:{words})\W*")
    for words in ("abstract", r"item 1\W+business", "(?:executive )?summary|overview")
]
_NOT_PROSE = re.compile(r"!\[|\]\(|<\w|```|^\s*(?:import|from|[$>])\s")


def readme_among(paths: Sequence[str]) -> str | None:
    """Choose the README of the folder that some files share, if it has one.

    >>> readme_among(["docs/a.md", "docs/README.md"]), readme_among(["a/b.md", "docs/README.md"])
    ('docs/README.md', None)
    """
    top = os.path.commonprefix(list(paths)).count("/")
    return next((path for path in sorted(paths) if _README.fullmatch(path) and path.count("/") == top), None)


def opening_of(document: Document) -> Place | None:
    """Quote the first sentences of a document's abstract or overview, or else its first sentences of prose.

    >>> opening_of(library.open("notes.md")).quote
    'The launch is on 4 March. Maria owns the budget.\\nThe office closes at six.'
    """
    start = (0, 0)
    if not _README.fullmatch(document.path):
        start = _summary_start(document.structure.sections)
    hits = (passage.as_hit(document.path) for passage in passages(document))
    later = (hit for hit in hits if (hit.page or 0, hit.end_line) >= start)
    return next(filter(None, map(_first_sentences, islice(later, MOST_PASSAGES))), None)


def _summary_start(sections: Sequence[Section]) -> tuple[int, int]:
    """Find the page and line of the heading under which a document says what it is about, or else give its start.

    >>> _summary_start([Section("Overview", 3, 8, 4), Section("Item 1. Business", 1, 4, 2)]), _summary_start([])
    ((4, 2), (0, 0))
    """
    for heading in _SUMMARY_HEADINGS:
        for section in sections[:MOST_SECTIONS]:
            if heading.fullmatch(section.title):
                return section.page or 0, section.line
    return 0, 0


def _first_sentences(hit: Hit) -> Place | None:
    """Quote a passage's first few whole sentences, passing over titles, badges and rows.

    >>> _first_sentences(Hit("a.md", None, 1, 3, "Shop\\n\\nWe sell tea here. It is good tea.")).quote
    'We sell tea here. It is good tea.'
    """
    text = hit.text
    spans = [span for span in pieces(hit) if _is_prose(text[slice(*span)])]
    if not spans:
        return None
    start, end = completed(hit, *spans[0], spans[0][0])
    for next_start, next_end in spans[1:]:
        is_next = next_start >= end and not text[end:next_start].strip() and "\n\n" not in text[end:next_start]
        if is_next and end - start < WANTED_LENGTH and next_end - start <= LONGEST_QUOTE:
            end = next_end
    return hit.part(start, end)


def _is_prose(piece: str) -> bool:
    """Tell whether a piece of text is a sentence.

    >>> [_is_prose(text) for text in ("It is a small shop.", "Ada Okafor, Leeds University, UK", "[![CI](a.svg)](b).")]
    [True, False, False]
    """
    is_long = len(piece.split()) >= FEWEST_WORDS or not piece.isascii()
    return is_long and piece.rstrip("\"”')")[-1:] in ".!?。:" and not (CELL_BREAK in piece or _NOT_PROSE.search(piece))
