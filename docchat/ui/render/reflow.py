"""Joining the lines of prose that was wrapped for a wider page, which wrapped again would be ragged."""

import re

WIDEST_WRAPPED = 160
"""A text file with longer lines than this was not wrapped at all. A printed page always was."""
FULL_LINE = 0.8
"""The share of the page's width that a line and the next word must fill, for the break to be only a wrap."""
LEAST_RUNNING_ON = 0.3
"""The share of lines that start in lower case, below which the text may be a list or a log and not prose."""
_COLUMNS = re.compile(r" \| |\S {4,}\S|\t.*\t")
_LIST_MARK = re.compile(r"\s*(?:[-*•▪·]|\(?\w{1,3}[.)])\s")


def paragraphs(lines: dict[int, str], room: int, is_printed: bool = False) -> list[list[int]]:
    """Group numbered lines by what is to be shown as one. Lines that fit the room stay as they are.

    >>> lines = {1: "Either party may end this on", 2: "ninety days of notice.", 3: "(a) Fees stay due until then"}
    >>> paragraphs(lines, 20), paragraphs(lines, 40)
    ([[1, 2], [3]], [[1], [2], [3]])
    """
    prose = [line.rstrip() for line in lines.values() if line.strip() and not _COLUMNS.search(line)]
    widest = max(map(len, prose), default=0)
    running_on = sum(line.lstrip()[0].islower() for line in prose)
    is_ragged = room < widest and (is_printed or widest <= WIDEST_WRAPPED)
    is_surely_prose = running_on >= LEAST_RUNNING_ON * len(prose)
    groups: list[list[int]] = []
    for number, line in lines.items():
        if is_ragged and groups and _runs_on(lines[number - 1], line, widest, is_surely_prose):
            groups[-1].append(number)
        else:
            groups.append([number])
    return groups


def _runs_on(line: str, following: str, widest: int, is_surely_prose: bool) -> bool:
    """Tell whether a line ended only because the next word would not fit. In prose, one sign of that is enough.

    >>> [_runs_on("Either party may end this on", start, 30, False) for start in ("ninety days", "May 1")]
    [True, False]
    """
    if not (line.strip() and following.strip()) or _LIST_MARK.match(following):
        return False
    if _COLUMNS.search(line) or _COLUMNS.search(following):
        return False
    word = following.split()[0]
    signs = word[0].islower(), len(f"{line.rstrip()} {word}") >= FULL_LINE * widest
    return any(signs) if is_surely_prose else all(signs)
