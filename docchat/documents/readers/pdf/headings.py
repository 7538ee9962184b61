"""Which lines of a PDF page look like headings, by their type, their numbers and their words."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from docchat.documents.outlines.clauses import SHORTEST_PROSE
from docchat.documents.readers.pdf.contents import letters
from docchat.documents.readers.pdf.layout import PROSE, Line

LARGER, _SMALLER = 1.12, 0.88
"""Type this many times the body's size is larger, or smaller, to the eye."""
DIVISION = re.compile(
    r"(part|chapter|kapitel|chapitre|appendix|annex|article|item|note) ([IVX]+|\d+[A-C]?|[A-Z])\b", re.IGNORECASE
)
DECIMAL = re.compile(r"((?:\d{1,2}|[A-Z](?=\.\d))(?:\.\d{1,2})*)\.? +(?=[^\W\d])")
_MOST_LINES, _MOST_CHARACTERS = 3, 200
_MOST_WORDS, _MOST_NUMBERED_WORDS, _MOST_WORDS_WITH_A_STOP = 14, 20, 4
_NO_HEADING = re.compile(
    r"""(?:table|tab\.|figure|fig\.|chart|graph|abbildung|tabelle|表|图|algorithm|listing|sources?)\ ?[A-Z]{0,3}[\d:].*
      | [(•/*“].* | .*[,;].? | .*[=@].*
      | (?:for\ the|as\ of|years?\ ended)\ .*\d{4} | \w+\ \d\d?,\ \d{4}""",
    re.IGNORECASE | re.VERBOSE,
)
_WORD = re.compile(r"[^\W\d_]{2}")
_RUN_IN = re.compile(r"(?<=[a-z]{2})\. (?=[A-Z])")


class Heading(NamedTuple):
    """A heading, where it starts, and its type.

    >>> Heading("2.1 Late fees", page=3, line=1, size=12, bold=True).is_numbered
    True
    """

    title: str
    page: int
    line: int
    size: float
    bold: bool

    @property
    def is_numbered(self) -> bool:
        """Whether it starts with a section's number."""
        return bool(DECIMAL.match(self.title) or DIVISION.match(self.title))


def page_headings(
    page: int, lines: Sequence[Line], furniture: Collection[tuple[int, int]], body: Line, listed: Collection[str]
) -> Iterator[Heading]:
    """Yield the short paragraphs that stand out from the `body`'s type, or are `listed` on a contents page.

    >>> lines = [Line("Fees", size=14), Line(), Line("Table 1: Fees", size=14), Line(), Line("Pay monthly.", size=10)]
    >>> [heading.title for heading in page_headings(1, lines, [], lines[-1], [])]
    ['Fees']
    """
    for is_text, run in groupby(enumerate(lines, 1), lambda at: bool(at[1].text) and (page, at[0]) not in furniture):
        paragraph = list(run)
        if not is_text or paragraph[0][1].role != PROSE:
            continue
        for part in _parts(paragraph):
            if len(part) > _MOST_LINES or not (title := as_title(" ".join(line.text for _, line in part))):
                continue
            number, first = part[0]
            heading = Heading(title, page, number, round(first.size * 2) / 2, all(line.bold for _, line in part))
            following = lines[part[-1][0] : part[-1][0] + 2]
            if _stands_out(heading, following, body) or (letters(title) in listed and not title.endswith((":", "."))):
                yield heading


def _parts(paragraph: list[tuple[int, Line]]) -> Iterator[list[tuple[int, Line]]]:
    """Part a short paragraph at each numbered line, as a section's heading may stand right above a subsection's.

    >>> lines = [Line("2 Fees", bold=True), Line("2.1 Rent", bold=True)]
    >>> [[number for number, _ in part] for part in _parts(list(enumerate(lines, 1)))]
    [[1], [2]]
    """
    start = 0
    if len(paragraph) <= _MOST_LINES + 1 and paragraph[0][1].bold:
        for at, (_, line) in enumerate(paragraph[1:], 1):
            if DECIMAL.match(line.text) or DIVISION.match(line.text):
                yield paragraph[start:at]
                start = at
    yield paragraph[start:]


def as_title(text: str) -> str:
    """Give the title that a paragraph would have as a heading; "" for a caption, a formula, a sentence or a scrap.

    >>> [as_title(text) for text in ("3. Payment. You need not pay", "Rent is due on the first day.", "x = 1")]
    ['3. Payment', '', '']
    """
    if len(text) > _MOST_CHARACTERS or not _WORD.search(text) or text[0].islower() or _NO_HEADING.fullmatch(text):
        return ""
    if DIVISION.match(text):
        return text
    if DECIMAL.match(text):
        text = _RUN_IN.split(text)[0]
        return text if text.count(" ") < _MOST_NUMBERED_WORDS else ""
    words = text.count(" ") + 1
    is_a_sentence = text.endswith((".", ":")) and words > _MOST_WORDS_WITH_A_STOP
    return "" if words > _MOST_WORDS or is_a_sentence else text


def _stands_out(heading: Heading, following: Sequence[Line], body: Line) -> bool:
    """Tell whether a short paragraph is set as a heading.

    >>> body = Line(pdfs.PROSE, size=10)
    >>> [_stands_out(Heading(title, 1, 1, 10, False), [body], body) for title in ("FEES", "2.1 Rent", "Fees")]
    [True, True, False]
    """
    title = heading.title
    if heading.size > LARGER * body.size:
        return True
    if heading.size < _SMALLER * body.size:
        return False
    if heading.bold and not body.bold:
        return True
    if title.count(" ") >= _MOST_WORDS or title.endswith((".", ":")):
        return False
    if number := DECIMAL.match(title):
        return title.isupper() or ("." in number[1] and title[number.end()].isupper())
    heads_text = any(line.bold or (line.role == PROSE and len(line.text) > SHORTEST_PROSE) for line in following)
    is_worded = len(letters(title)) > max(len("ABC"), len(title) / 2)
    return title.isupper() and is_worded and (heads_text or heading.is_numbered)
