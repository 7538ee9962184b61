"""Finding citations in Markdown, and writing them. Nothing here opens a file."""

import json
import re
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from docchat.citations.grammar import read_bracket
from docchat.citations.normal_form import WORD
from docchat.places import Place
from docchat.utils.markdown import fences

_LANDMARK = re.compile(r"\\`|(?P<ticks>`++)|(?P<bracket>[\[【(（])")
CODE_SPAN = re.compile(r"(`++)(?:[^`\n]++|(?!\1(?!`))`++)*+\1")
_LINK_TARGET = re.compile(r"\((?:<[^<>\n]*+>|[^\s()]|\([^\s()]*+\))*+(?: \"[^\"\n]*+\")?\)|: ++<?https?://")
_QUOTATION = re.compile(
    r"""(?:(?<![A-Za-z0-9.,])"(?=\S)([^"\n]++)"|“([^“”\n]++)”|„([^„“\n]++)“|«([^«»\n]++)»|「([^「」\n]++)」)
        (?:[*_.,。]|[^\S\n]){0,6}+\Z""",
    re.VERBOSE,
)
_LONGEST_QUOTATION = 2_000
FEWEST_WORDS_QUOTED = 3
"""Fewer words in quote marks are more often a term than a quotation."""


class Mention(NamedTuple):
    """A citation as written: `text[start:end]` names `place`. Several in one bracket share it out.

    >>> find("Due in March [notes.md:3].")
    [Mention(start=13, end=25, place=Place(path='notes.md', page=None, line=3, end_line=3, quote=None))]
    """

    start: int
    end: int
    place: Place


def find(text: str) -> list[Mention]:
    r"""List the citations in an answer, in order, passing over code and links.

    >>> answer = "See 【a.md†L3-L5】 (b.pdf, page 2), not `[c.md:1]`, [d.md:1](d.md), x[1:2]\n```\n[e.md:1]"
    >>> [str(mention.place) for mention in find(answer)]
    ['a.md:3-5', 'b.pdf p.2']
    """
    mentions: list[Mention] = []
    code = fenced_ranges(text)
    at = 0
    while landmark := _LANDMARK.search(text, at):
        start, at = landmark.span()
        if end_of_code := next((block.stop for block in code if start in block), None):
            at = end_of_code
        elif landmark["ticks"] and (span := CODE_SPAN.match(text, start)):
            at = span.end()
        elif landmark["bracket"] and (places := read_bracket(text, start)):
            at = places[-1][0]
            if text[start] == "[" and _LINK_TARGET.match(text, at):
                continue
            earliest = mentions[-1].end if mentions else 0
            if start > earliest and text[start - 1] == "\\":  # The bracket was escaped for Markdown.
                start -= 1
            quotation = _quotation_before(text, earliest, start)
            for end, place in places:
                mentions.append(Mention(start, end, replace(place, quote=place.quote or quotation)))
                start, quotation = end, None
    return mentions


def fenced_ranges(text: str) -> list[range]:
    r"""Give the offsets that each fenced code block covers.

    >>> fenced_ranges("See\n```\n[a.md:1]\n```\nabove")
    [range(4, 21)]
    """
    blocks = fences(text)
    if not blocks:
        return []
    line_starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    return [range(line_starts[block.lines.start], line_starts[block.lines.stop]) for block in blocks]


def _quotation_before(text: str, earliest: int, end: int) -> str | None:
    """Give the quotation of three or more words that ends at `end`, if there is one.

    >>> [mention.place.quote for mention in find('“on 4 March” [a.md:3], the "launch" [a.md:3]')]
    ['on 4 March', None]
    """
    found = _QUOTATION.search(text, max(earliest, end - _LONGEST_QUOTATION), end)
    if not found:
        return None
    words = "".join(found.groups(""))
    return words if len(WORD.findall(words)) >= FEWEST_WORDS_QUOTED else None


def write(place: Place) -> str:
    r"""Write a citation on one line that `find` reads back; an awkward one gets JSON strings.

    >>> print(write(Place("Acme MSA.pdf", 3, quote="ninety\ndays")))
    [Acme MSA.pdf p.3 "ninety days"]
    >>> print(write(Place("a.py", line=1, quote='a"] b')))
    ["a.py":1 "a\"] b"]
    """
    quote = re.sub(r"[^\S\n]*\n\s*", " ", place.quote) if place.quote else None
    plain = f'[{place} "{quote}"]' if quote else f"[{place}]"
    read = [(each.end, each.place.path, each.place.quote) for each in find(plain)]
    if read == [(len(plain), place.path, quote)]:
        return plain
    exact = replace(place, path=json.dumps(place.path, ensure_ascii=False))
    if quote or not (place.page or place.line):
        return f"[{exact} {json.dumps(quote or '', ensure_ascii=False)}]"
    return f"[{exact}]"
