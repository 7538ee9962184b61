"""Running heads, running feet and page numbers: the lines that the edges of many pages share."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from docchat.documents.readers.pdf.layout import PROSE, Line

_MOST_LINES = 4
"""At each edge of a page."""
_FEWEST_REPEATS = 3
_NEARBY_PAGES = 2
_SAME_HEIGHT = 4
_LARGEST_TYPE = 1.2
"""Of the body's size. Larger lines, such as "Chapter 3", are headings however often they recur."""
_NUMBER = r"(?:[A-Z]-)?\d{1,4}|(?=[ivx])x{0,3}(?:ix|iv|v?i{0,3})"
_PAGE_NUMBER = re.compile(rf"[-–— ]*(?:(?:[Pp]age|PAGE|Seite|[Pp]\.) ?)?({_NUMBER})(?: ?(?:of|von|/) ?\d+)?[-–— ]*")
_DIGITS = re.compile(r"(?<![\d.,])\d{1,4}(?![.,]?\d)")


def find_furniture(pages: Sequence[Sequence[Line]], body_size: float) -> list[tuple[int, int]]:
    r"""List the page and line of each running head, running foot and page number.

    >>> pages = [pdfs.lines(f"Acme Ltd\n\n{words}\n\nPage {page}") for page, words in enumerate(["Rent", "Pets"], 1)]
    >>> find_furniture(pages, body_size=10)
    [(1, 1), (1, 5), (2, 1), (2, 5)]
    """
    edges = [list(_edges(lines)) for lines in pages]
    places: defaultdict[str, dict[int, float]] = defaultdict(dict)
    for page, both in enumerate(edges, 1):
        for _, line in (each for edge in both for each in edge):
            for key in _keys(line, page):
                places[key][page] = line.box.low
    fewest = max(2, min(_FEWEST_REPEATS, len(pages) - 1))
    found = set()
    for page, both in enumerate(edges, 1):
        for edge in both:
            for depth, (number, line) in enumerate(edge):
                is_number = not depth and _PAGE_NUMBER.fullmatch(line.text)
                recurs = any(_recurs(line, page, places[key], fewest) for key in _keys(line, page))
                if not (is_number or (recurs and line.size < _LARGEST_TYPE * body_size)):
                    break
                found.add((page, number))
    return sorted(found)


def printed_numbers(pages: Sequence[Sequence[Line]], furniture: Sequence[tuple[int, int]]) -> list[str]:
    """Give the number printed on each page, or "" where there is none.

    >>> printed_numbers([[Line("Preface")], [Line("Rent"), Line("- iv -")]], furniture=[(2, 2)])
    ['', 'iv']
    """
    labels = [""] * len(pages)
    for page, line in furniture:
        if number := _PAGE_NUMBER.fullmatch(pages[page - 1][line - 1].text):
            labels[page - 1] = number[1]
    return labels


def _edges(lines: Sequence[Line]) -> Iterator[list[tuple[int, Line]]]:
    r"""Yield a page's topmost lines and then its lowest, from the outside in, with their numbers.

    >>> [[number for number, _ in edge] for edge in _edges(pdfs.lines("a\nb\nc\nd\ne"))]
    [[1, 2, 3, 4], [5, 4, 3, 2]]
    """
    numbered = [(number, line) for number, line in enumerate(lines, 1) if line.text]
    numbered.sort(key=lambda each: each[1].box.low)
    yield numbered[: -_MOST_LINES - 1 : -1]
    yield numbered[:_MOST_LINES]


def _keys(line: Line, page: int) -> list[str]:
    """Give what a line would share with its like on other pages: its words, or a number in step with the page.

    >>> _keys(Line("Acme Ltd 12"), page=10)
    ['Acme Ltd 12', 'Acme Ltd +2', '+2']
    """
    if line.role != PROSE:
        return []
    keys = [line.text]
    for number in _DIGITS.finditer(line.text):
        offset = int(number[0]) - page
        keys.append(f"{line.text[: number.start()]}{offset:+}{line.text[number.end() :]}")
        if number.start() == 0 or number.end() == len(line.text):  # Beside it may be a section's changing name.
            keys.append(f"{offset:+}")
    return keys


def _recurs(line: Line, page: int, heights: dict[int, float], fewest: int) -> bool:
    """Tell whether a line's like stands on enough pages, and as high on one nearby.

    >>> _recurs(Line("Acme Ltd"), page=2, heights={1: 0, 2: 0, 3: 0}, fewest=3)
    True
    """
    nearby = [other for other in range(page - _NEARBY_PAGES, page + _NEARBY_PAGES + 1) if other != page]
    is_level = any(abs(heights[other] - line.box.low) < _SAME_HEIGHT for other in nearby if other in heights)
    return is_level and len(heights) >= fewest
