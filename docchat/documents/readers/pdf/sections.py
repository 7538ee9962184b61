"""The sections of a PDF: its bookmarks where they are useful, and otherwise the headings that its pages show."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import accumulate, islice
from typing import Any

from docchat.documents.notation import CELL_BREAK
from docchat.documents.outlines.clauses import clause_sections
from docchat.documents.outlines.lines import nested, short_title
from docchat.documents.readers.pdf.contents import find_contents, letters
from docchat.documents.readers.pdf.headings import DECIMAL, DIVISION, LARGER, Heading, as_title, page_headings
from docchat.documents.readers.pdf.layout import PROSE, Line
from docchat.documents.structure import Section

_MOST_BOOKMARKS, _FEWEST_BOOKMARKS, _MOST_PAGES_A_BOOKMARK = 20_000, 2, 20
_NO_BOOKMARK = re.compile(r"(?:page|slide|p\.?)? ?\d+|\S+\.(?:pdf|docx?|jpe?g|tiff?)|_\w+|OLE_LINK\d+|", re.IGNORECASE)
_LONGEST_LABEL = len("appendixviii")
_FEWEST_NUMBERED = 5
_MOST_REPEATS = 6
_FILING_RANKS = {"part": -3, "item": -2, "note": -1}
"""In a company's filing these are set like any other heading, though all others lie within them."""
_CLAUSE = re.compile(r"(?:section|clause|article|§) ?[\dIVX]|\d{1,2}\.(?P<sub>\d)?", re.IGNORECASE)
_USUAL = re.compile(r"abstract|references|bibliography|acknowledge?ments?|appendix|introduction|conclusions?", re.I)

Pages = Sequence[Sequence[Line]]
Furniture = Collection[tuple[int, int]]


def bookmarked_sections(document: Any, pages: Pages, furniture: Furniture) -> list[Section]:
    """Make sections of the bookmarks, unless they are too few, or only name pages and files.

    >>> marked = pdfs.document("", "", bookmarks={"Rent": 1, "Pets": 2, "Page 2": 2})
    >>> bookmarked_sections(marked, [[], [Line("per month."), Line(), Line("2. Pets")]], [])
    [Section(title='Rent', level=1, page=1, line=1), Section(title='Pets', level=1, page=2, line=3)]
    """
    marks = []
    for bookmark in islice(document.get_toc(), _MOST_BOOKMARKS):
        target, title = bookmark.get_dest(), short_title(bookmark.get_title())
        index = target.get_index() if target else None
        if index is not None and index < len(pages) and not _NO_BOOKMARK.fullmatch(title):
            marks.append((index + 1, _line_of(title, index + 1, pages[index], furniture), bookmark.level, title))
    if len(marks) < max(_FEWEST_BOOKMARKS, len(pages) / _MOST_PAGES_A_BOOKMARK):
        return []
    marks.sort(key=lambda mark: mark[:2])
    sections = nested((title, level, line) for _, line, level, title in marks)
    return [section._replace(page=mark[0]) for section, mark in zip(sections, marks)]


def _line_of(title: str, page: int, lines: Sequence[Line], furniture: Furniture) -> int:
    """Find the line of a page that is most like a bookmark's title; the first, if none is.

    >>> _line_of("Pets", 1, [Line("Pets are welcome here."), Line(), Line("2. Pets")], furniture=[])
    3
    """
    wanted = letters(title)
    best, best_likeness = 1, 0.0
    for number, line in enumerate(lines, 1):
        starts_paragraph = number == 1 or not lines[number - 2].text
        if not (starts_paragraph or len(line.text) < len(title) + _LONGEST_LABEL) or (page, number) in furniture:
            continue
        written = letters(line.text)
        is_like = wanted in written[: len(wanted) + _LONGEST_LABEL] or written in wanted
        if written and (written == wanted or (starts_paragraph and is_like)):
            likeness = min(len(written), len(wanted)) / max(len(written), len(wanted)) + starts_paragraph
            if likeness > best_likeness:
                best, best_likeness = number, likeness
    return best


def shown_sections(pages: Pages, furniture: Furniture, body: Line, title: str) -> list[Section]:
    """Find the headings and nest them. `body` is a line in the type of most of the text.

    >>> prose = Line("the tenant shall pay the rent on the first day of each month.", size=10)
    >>> page = [Line("Chapter 1", size=14), Line(), Line("Money", size=18), Line()]
    >>> page += [Line("1.1 Rent", size=12), Line(), prose]
    >>> [(section.title, section.level) for section in shown_sections([page], [], prose, "Lease")]
    [('Chapter 1 Money', 1), ('1.1 Rent', 2)]
    """
    contents = find_contents(pages)
    headings = []
    for page, lines in enumerate(pages, 1):
        found = list(page_headings(page, lines, furniture, body, contents.titles))
        if first_entry := contents.first_lines.get(page):
            found = [each for each in found if each.line < first_entry and not DIVISION.fullmatch(each.title)]
        elif _is_a_cover(page, lines, found):
            found = [each for each in found if each.is_numbered or _USUAL.fullmatch(each.title)]
        headings += [each for each in found if each.is_numbered or letters(each.title) != letters(title)]
    headings = _without_lookalikes(_with_labels_joined(headings), body, contents.titles)
    headings += _clauses(pages, headings, furniture, contents.first_lines, title)
    headings.sort(key=lambda heading: (heading.page, heading.line))
    ranks = {rank: place for place, rank in enumerate(sorted(set(map(_rank, headings))))}
    sections = nested((heading.title, ranks[_rank(heading)], heading.line) for heading in headings)
    return [section._replace(page=heading.page) for section, heading in zip(sections, headings)]


def _is_a_cover(page: int, lines: Sequence[Line], headings: Sequence[Heading]) -> bool:
    """Tell whether a page is a title page, or the first of a paper or filing, where large type marks no section.

    >>> _is_a_cover(1, [Line("Ann Lee"), Line("Abstract")], [])
    True
    """
    if any(line.text == "SECURITIES AND EXCHANGE COMMISSION" for line in lines):
        return True
    if page > 1:
        return False
    is_a_paper = any(line.text.casefold().startswith("abstract") for line in lines)
    has_prose = any(line.text.count(" ") > 5 and line.text.endswith(".") for line in lines)
    return is_a_paper or (not has_prose and len(headings) > len(lines) / 5)


def _with_labels_joined(headings: Sequence[Heading]) -> list[Heading]:
    """Join a line such as "Chapter 3" to the title under it.

    >>> _with_labels_joined([Heading("Chapter 3", 1, 1, 14, True), Heading("Fees", 1, 3, 18, True)])
    [Heading(title='Chapter 3 Fees', page=1, line=1, size=18, bold=True)]
    """
    kept: list[Heading] = []
    for heading in headings:
        if kept and DIVISION.fullmatch(kept[-1].title.rstrip(".")) and not heading.is_numbered:
            label = kept[-1]
            is_as_strong = heading.size > label.size or heading.title.isupper() >= label.title.isupper()
            if (heading.page, heading.line) == (label.page, label.line + 2) and is_as_strong:
                kept[-1] = label._replace(title=f"{label.title} {heading.title}", size=max(label.size, heading.size))
                continue
        kept.append(heading)
    return kept


def _is_decimal(headings: Sequence[Heading]) -> bool:
    """Tell whether a document numbers its sections 1, 1.1 and so on. A filing only does so in its exhibits.

    >>> _is_decimal([Heading(f"1.{number} Fees", 1, number, 12, True) for number in range(1, 6)])
    True
    """
    is_a_filing = any(heading.title.casefold().startswith("item ") for heading in headings)
    return not is_a_filing and sum(bool(DECIMAL.match(heading.title)) for heading in headings) >= _FEWEST_NUMBERED


def _without_lookalikes(headings: Sequence[Heading], body: Line, listed: Collection[str]) -> list[Heading]:
    """Leave out bold lines such as "Example 12", and where sections are numbered, the small ones that aren't.

    >>> titles = ["Sets", *(f"Example {number}" for number in range(9))]
    >>> _without_lookalikes([Heading(title, 1, 1, 10, True) for title in titles], Line(size=10), listed=[])
    [Heading(title='Sets', page=1, line=1, size=10, bold=True)]
    """
    labels = [re.split(r"\d", heading.title)[0] or heading.title for heading in headings]
    repeats, is_decimal = Counter(labels), _is_decimal(headings)
    styles = {(each.size, each.bold) for each in headings if DECIMAL.match(each.title) and each.size > body.size + 0.5}
    largest, _ = max(styles, default=(LARGER * body.size, True))
    kept = []
    for heading, label in zip(headings, labels):
        is_vouched_for = heading.is_numbered or letters(heading.title) in listed or _USUAL.fullmatch(heading.title)
        is_major = not is_decimal or heading.size >= largest or (heading.size, heading.bold) in styles
        if is_vouched_for or (is_major and repeats[label] <= _MOST_REPEATS):
            kept.append(heading)
    return kept


def _clauses(
    pages: Pages, known: Sequence[Heading], furniture: Furniture, contents: Collection[int], title: str
) -> list[Heading]:
    """Find by the words alone a contract's run-in headings, or all headings where the type never changes.

    >>> _clauses([[Line("4.1 Late Fees. These are due at once.", size=10)]], [], [], [], "")
    [Heading(title='4.1 Late Fees', page=1, line=1, size=10.0, bold=False)]
    """
    texts = [
        "" if line.role != PROSE or page in contents or (page, number) in furniture else line.text
        for page, lines in enumerate(pages, 1)
        for number, line in enumerate(lines, 1)
    ]
    firsts = [0, *accumulate(map(len, pages))]
    taken = {(heading.page, heading.line + below) for heading in known for below in (0, 1)}
    found = []
    for section in clause_sections("\n".join(texts), title):
        page = bisect_right(firsts, section.line - 1)
        number = section.line - firsts[page - 1]
        if (page, number) not in taken and as_title(section.title) and CELL_BREAK not in section.title:
            found.append(Heading(section.title, page, number, round(pages[page - 1][number - 1].size * 2) / 2, False))
    if len(known) < 2:
        return found
    # Under numbered headings, "1." starts an item of a list.
    is_decimal = _is_decimal(known)
    numbers = [(heading, _CLAUSE.match(heading.title)) for heading in found]
    clauses = [heading for heading, at in numbers if at and (at["sub"] or at[0][0].isalpha() or not is_decimal)]
    return clauses if len(clauses) > len(known) / 3 else []


def _rank(heading: Heading) -> tuple[int, float, int, bool, bool]:
    """Order headings from the outermost kind inwards.

    >>> sorted(["2.1 Rent", "2 Fees", "Part I"], key=lambda title: _rank(Heading(title, 1, 1, 10, True)))
    ['Part I', '2 Fees', '2.1 Rent']
    """
    division, number = DIVISION.match(heading.title), DECIMAL.match(heading.title)
    if division and division[1].lower() in _FILING_RANKS:
        return _FILING_RANKS[division[1].lower()], 0, 0, False, False
    depth = number[1].count(".") if number else 0
    is_lower = not number and not heading.title.isupper()
    return 0, -heading.size, depth, is_lower, not number and not heading.bold
