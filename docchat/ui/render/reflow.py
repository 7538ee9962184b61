"""Joining the lines of prose that was wrapped for a wider page, which wrapped again would be ragged."""

import re
from itertools import pairwise
from statistics import median

WIDEST_WRAPPED = 160
"""A text file with longer lines than this was not wrapped at all. A printed page always was."""
FULL_LINE = 0.8
"""The share of the column's width that a line and the next word must fill, for the break to be only a wrap."""
LEAST_RUNNING_ON = 0.3
"""The share of lines that start in lower case, below which the text may be a list or a log and not prose."""
LEAST_ENDING_SENTENCES = 0.2
"""The same for the share that end in a full stop, in text that was not wrapped."""
_COLUMNS = re.compile(r" \| |\S {4,}\S|\t.*\t")
_LIST_MARK = re.compile(r"\s*(?:[-*•▪·]|\(?\w{1,3}[.)])\s")


def paragraphs(lines: dict[int, str], room: int, is_printed: bool = False) -> list[list[int]]:
    """Group numbered lines by what is to be shown as one. Lines that fit the room stay as they are.

    >>> lines = {1: "Either party may end this on", 2: "ninety days of notice.", 3: "(a) Fees stay due until then"}
    >>> paragraphs(lines, 20), paragraphs(lines, 40)
    ([[1, 2], [3]], [[1], [2], [3]])
    >>> paragraphs({1: "Termination", 2: "", 3: lines[1], 4: lines[2], 5: "Signatures", 6: "Signed"}, 20, True)
    [[1], [2], [3, 4], [5], [6]]
    >>> paragraphs({1: "Fees are due. " * 20, 2: "They stay", 3: "due until then."}, 40)
    [[1], [2, 3]]
    """
    prose = [line.rstrip() for line in lines.values() if line.strip() and not _COLUMNS.search(line)]
    widest = max(map(len, prose), default=0)
    is_wrapped = is_printed or widest <= WIDEST_WRAPPED
    # These lines give a column's width, which a title or caption across the page would overstate.
    running_on = [len(line) for line, following in pairwise(prose) if following.lstrip()[0].islower()]
    is_surely_prose = len(running_on) >= LEAST_RUNNING_ON * len(prose)
    full = FULL_LINE * (median(running_on) if running_on and is_surely_prose else widest)
    has_sentences = sum(line.endswith(".") for line in prose) >= LEAST_ENDING_SENTENCES * len(prose)

    def runs_on(line: str, following: str) -> bool:
        """Tell whether a line's break is only a wrap. Where the text may not be prose, one sign is not enough."""
        word = following.split()[0]
        if not is_wrapped:  # A converter may still have broken a sentence here and there.
            return has_sentences and word[0].islower() and not line.endswith((".", ":", ";"))
        signs = word[0].islower(), len(f"{line} {word}") >= full
        return any(signs) if is_surely_prose else all(signs)

    groups: list[list[int]] = []
    for number, line in lines.items():
        before = lines.get(number - 1, "").rstrip()
        if room < widest and _may_join(before, line) and runs_on(before, line):
            groups[-1].append(number)
        else:
            groups.append([number])
    return groups


def _may_join(line: str, following: str) -> bool:
    """Tell whether two lines are both words, and neither a row of a table nor the start of a list's item.

    >>> [_may_join("Either party may", following) for following in ("end this", "(a) end this", "Fees | 40", "")]
    [True, False, False, False]
    """
    if not (line and following.strip()) or _LIST_MARK.match(following):
        return False
    return not (_COLUMNS.search(line) or _COLUMNS.search(following))
