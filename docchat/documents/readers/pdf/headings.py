"""The sections of a PDF that has no useful bookmarks, found by their type, their numbers and its contents pages."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate, groupby
from typing import NamedTuple

from docchat.documents.outlines.clauses import clause_sections
from docchat.documents.outlines.lines import nested
from docchat.documents.readers.pdf.layout import PROSE, Line
from docchat.documents.structure import Section

LARGER = 1.12
"""Type this many times the body's size stands out."""
_MOST_LINES, _MOST_CHARACTERS, _MOST_PLAIN_WORDS = 3, 200, 14
_FEWEST_ENTRIES = 5
_FEWEST_NUMBERED = 5
_MOST_REPEATS = 6
_DIVISION = re.compile(
    r"(part|chapter|kapitel|chapitre|appendix|annex|article|item|note) ([IVX]+|\d+[A-C]?|[A-Z])\b", re.I
)
_DIVISION_RANKS = {"part": -3, "item": -2, "note": -1}
"""In a company's filing these are set like any other heading, though all others lie within them."""
_DECIMAL = re.compile(r"((?:\d{1,2}|[A-Z](?=\.\d))(?:\.\d{1,2})*)\.? +(?=[^\W\d])")
_CLAUSE = re.compile(r"(?:section|clause|article|§) ?[\dIVX]|\d{1,2}\.", re.IGNORECASE)
_NO_HEADING = re.compile(
    r"""(?:table|tab\.|figure|fig\.|chart|graph|abbildung|tabelle|algorithm|listing|source|sources)\ ?[A-Z]?[\d:].*
      | [(•/*].* | .*[,;=@].{0,1} | .*[=@].*
      | (?:for\ the|as\ of|years?\ ended)\ .*\d{4} | \w+\ \d\d?,\ \d{4}""",
    re.IGNORECASE | re.VERBOSE,
)
_USUAL = re.compile(r"abstract|references|bibliography|acknowledge?ments?|appendix|introduction|conclusions?", re.I)
_ENTRY = re.compile(r"(.*[^\W\d].*?)[ |.]+\d{1,4}")
_WORD = re.compile(r"[^\W\d_]{2}")
_NOT_A_LETTER = re.compile(r"[\W\d_]+")


class _Heading(NamedTuple):
    """A possible heading, where it starts, and its type."""

    title: str
    page: int
    line: int
    size: float
    bold: bool


def letters(text: str) -> str:
    """Reduce a title to what stays the same wherever it is written."""
    return _NOT_A_LETTER.sub("", text).casefold()


def find_sections(
    pages: Sequence[Sequence[Line]], furniture: Collection[tuple[int, int]], body: Line, title: str
) -> list[Section]:
    """Find the headings. `body` is a line in the type of most of the text."""
    contents_pages, listed = _contents(pages)
    headings = []
    for page, lines in enumerate(pages, 1):
        found = [
            heading
            for heading in _short_paragraphs(page, lines, furniture)
            if _stands_out(heading, body) or letters(heading.title) in listed
        ]
        if page in contents_pages:
            found = [each for each in found[:1] if not _is_numbered(each) and letters(each.title) not in listed]
        elif _is_a_cover(page, lines, found):
            found = [each for each in found if _is_numbered(each) or _USUAL.fullmatch(each.title)]
        headings += [heading for heading in found if page > 1 or letters(heading.title) != letters(title)]
    headings = _without_lookalikes(_with_labels_joined(headings), body, listed)
    headings += _clauses(pages, headings, {*furniture}, contents_pages, title)
    headings.sort(key=lambda heading: (heading.page, heading.line))
    ranks = sorted({_rank(heading) for heading in headings})
    sections = nested((heading.title, ranks.index(_rank(heading)), heading.line) for heading in headings)
    return [section._replace(page=heading.page) for section, heading in zip(sections, headings)]


def _contents(pages: Sequence[Sequence[Line]]) -> tuple[set[int], set[str]]:
    """Find the pages on which titles lead to rising page numbers, and those titles."""
    found, listed = set(), set()
    for page, lines in enumerate(pages, 1):
        entries = [entry for line in lines if line.text[-1:].isdigit() and (entry := _ENTRY.fullmatch(line.text))]
        entries = [entry for entry in entries if not entry[1][-1].isdigit() and entry[0].count("|") < 3]
        numbers = [int(entry[0][len(entry[1]) :].strip(" |.")) for entry in entries]
        rising = sum(one <= other <= 2 * len(pages) for one, other in zip(numbers, numbers[1:]))
        if rising >= _FEWEST_ENTRIES and rising > 0.75 * len(entries) > 0.25 * sum(bool(line.text) for line in lines):
            found.add(page)
            listed |= {letters(entry[1]) for entry in entries}
    return found, listed


def _short_paragraphs(page: int, lines: Sequence[Line], furniture: Collection[tuple[int, int]]) -> Iterator[_Heading]:
    """Yield the paragraphs that are short enough to be headings, and read like them."""
    numbered = enumerate(lines, 1)
    for is_prose, run in groupby(numbered, lambda at: bool(at[1].text) and (page, at[0]) not in furniture):
        paragraph = list(run)
        if not is_prose or paragraph[0][1].role != PROSE:
            continue
        for part in _parts(paragraph):
            first = part[0][1]
            text = " ".join(line.text for _, line in part)
            if len(part) <= _MOST_LINES and len(text) <= _MOST_CHARACTERS and _reads_as_heading(text):
                yield _Heading(text, page, part[0][0], round(first.size * 2) / 2, all(line.bold for _, line in part))


def _parts(paragraph: list[tuple[int, Line]]) -> Iterator[list[tuple[int, Line]]]:
    """Part a short paragraph at each numbered line, as a section's heading may stand right above a subsection's."""
    start = 0
    if len(paragraph) <= _MOST_LINES + 1 and paragraph[0][1].bold:
        for at, (_, line) in enumerate(paragraph[1:], 1):
            if _DECIMAL.match(line.text) or _DIVISION.match(line.text):
                yield paragraph[start:at]
                start = at
    yield paragraph[start:]


def _reads_as_heading(text: str) -> bool:
    """Tell a heading from a caption, a formula, a sentence or a scrap."""
    if not _WORD.search(text) or text[0].islower() or _NO_HEADING.fullmatch(text):
        return False
    if _DECIMAL.match(text) or _DIVISION.match(text):
        return True
    words = text.count(" ") + 1
    return words <= _MOST_PLAIN_WORDS and not (text.endswith((".", ":")) and words > 4)


def _is_numbered(heading: _Heading) -> bool:
    """Tell whether a heading starts with a section's number."""
    return bool(_DECIMAL.match(heading.title) or _DIVISION.match(heading.title))


def _stands_out(heading: _Heading, body: Line) -> bool:
    """Tell whether a short paragraph is set as a heading."""
    if heading.size > LARGER * body.size:
        return True
    if heading.size < 0.88 * body.size:
        return False
    if heading.bold and not body.bold:
        return True
    number = _DECIMAL.match(heading.title)
    is_subsection = bool(number and "." in number[1] and heading.title[number.end()].isupper())
    is_short = heading.title.count(" ") < _MOST_PLAIN_WORDS and not heading.title.endswith((".", ":"))
    return is_short and (is_subsection or (heading.title.isupper() and _is_numbered(heading)))


def _is_a_cover(page: int, lines: Sequence[Line], headings: Sequence[_Heading]) -> bool:
    """Tell whether a page is a title page or a filing's first, where large type marks no section."""
    if any(line.text == "SECURITIES AND EXCHANGE COMMISSION" for line in lines[:8]):
        return True
    has_prose = sum(len(line.text) > 40 and line.text[0].islower() for line in lines) > 0
    return page == 1 and (
        any(_USUAL.fullmatch(heading.title) for heading in headings[1:])
        and _has_abstract(lines)
        or (not has_prose and len(headings) > len(lines) / 5)
    )


def _has_abstract(lines: Sequence[Line]) -> bool:
    """Tell whether a page is the first of a paper."""
    return any(line.text.casefold().startswith("abstract") for line in lines)


def _with_labels_joined(headings: Sequence[_Heading]) -> list[_Heading]:
    """Join a line such as "Chapter 3" to the title under it."""
    kept: list[_Heading] = []
    for heading in headings:
        if kept and _DIVISION.fullmatch(kept[-1].title.rstrip(".")) and not _is_numbered(heading):
            label = kept[-1]
            if (heading.page, heading.line) == (label.page, label.line + 2):
                kept[-1] = label._replace(title=f"{label.title} {heading.title}", size=max(label.size, heading.size))
                continue
        kept.append(heading)
    return kept


def _without_lookalikes(headings: Sequence[_Heading], body: Line, listed: Collection[str]) -> list[_Heading]:
    """Leave out bold lines such as "Example 12", and where sections are numbered, the small ones that aren't."""
    labels = Counter(_label(heading.title) for heading in headings)
    decimal = [heading for heading in headings if _DECIMAL.match(heading.title)]
    is_numbered = len(decimal) >= _FEWEST_NUMBERED and not any(
        each.title.lower().startswith("item ") for each in headings
    )
    styles = {(heading.size, heading.bold) for heading in decimal if heading.size > 1.05 * body.size}
    largest = max(styles, default=(LARGER * body.size, True))[0]
    kept = []
    for heading in headings:
        if _is_numbered(heading) or letters(heading.title) in listed or _USUAL.fullmatch(heading.title):
            kept.append(heading)
        elif labels[_label(heading.title)] <= _MOST_REPEATS:
            if not is_numbered or heading.size >= largest or (heading.size, heading.bold) in styles:
                kept.append(heading)
    return kept


def _label(title: str) -> str:
    """Give a title's words before its first digit."""
    return re.split(r"\d", title, maxsplit=1)[0] or title


def _clauses(
    pages: Sequence[Sequence[Line]],
    known: Sequence[_Heading],
    furniture: set[tuple[int, int]],
    contents_pages: Collection[int],
    title: str,
) -> list[_Heading]:
    """Find by the words alone a contract's run-in headings, or all headings where the type never changes."""
    texts = [
        "" if line.role != PROSE or page in contents_pages or (page, number) in furniture else line.text
        for page, lines in enumerate(pages, 1)
        for number, line in enumerate(lines, 1)
    ]
    firsts = [0, *accumulate(map(len, pages))]
    taken = {(heading.page, heading.line + below) for heading in known for below in (0, 1)}
    found = []
    for section in clause_sections("\n".join(texts), title):
        page = bisect_right(firsts, section.line - 1)
        number = section.line - firsts[page - 1]
        line = pages[page - 1][number - 1]
        if (page, number) not in taken:
            found.append(_Heading(section.title, page, number, round(line.size * 2) / 2, False))
    if len(known) < 2:
        return found
    clauses = [heading for heading in found if _CLAUSE.match(heading.title)]
    return clauses if len(clauses) > len(known) / 3 else []


def _rank(heading: _Heading) -> tuple[int, float, int, bool, bool]:
    """Order headings from the outermost kind inwards."""
    division, number = _DIVISION.match(heading.title), _DECIMAL.match(heading.title)
    if division and division[1].lower() in _DIVISION_RANKS:
        return _DIVISION_RANKS[division[1].lower()], 0, 0, False, False
    depth = number[1].count(".") if number else 0
    return 0, -heading.size, depth, not heading.bold, not heading.title.isupper()
