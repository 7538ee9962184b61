"""Finding the lines that match a regular expression, quickly and within a time allowance."""

import re
import time
import unicodedata
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from docchat.documents.document import Window
from docchat.errors import DocchatError
from docchat.grep.patterns import branches, compiled, within_lines
from docchat.grep.scanner import Scanner

PATIENCE_SECONDS = 1.5
SLOWEST_CHARACTERS_A_SECOND = 1_000_000
SECONDS_A_CALL = 5e-6
TOO_SLOW = "The pattern takes too long to match: simplify it, and avoid nested repeats such as (a+)+."

_SPECIAL = re.compile(r"[\\.^$*+?{}\[\]|()\n]")
# Anchors of the whole text, lookarounds, flags and classes by which a match could depend on another line.
_SEES_PAST_LINE = re.compile(r"\\[AZzGKD]|\(\?<?[=!]|\(\?[a-zA-Z]*[s-]|\[\^(?!\\n)|\\s\\S|\\S\\s")
# The bars between a row's cells, with those of any empty cells.
_BARS = re.compile(r"(?:^| )\|(?: {1,2}\|)*+(?: |$)")


class MatchedLine(NamedTuple):
    """A line that matches, with the start and end of its first match.

    >>> line = LineMatcher("late").lines(Window(None, 1, "paid late"))[0]
    >>> line.text[line.start : line.end]
    'late'
    """

    number: int
    text: str
    start: int
    end: int


class LineMatcher:
    r"""One pattern, run over whole blocks because that is many times faster than line by line.

    Its allowance of time refills as text is covered, so a long search goes on and a runaway pattern stops.

    >>> block = Window(None, 7, "Pay 30\ndays late\nTotal |  | 60 | days")
    >>> LineMatcher("late").lines(block), LineMatcher(r"\d+\s+days").lines(block)
    ([MatchedLine(number=8, text='days late', start=5, end=9)], [])
    >>> LineMatcher(r"\d+\s+days").rows(block)
    [MatchedLine(number=9, text='Total |  | 60 | days', start=11, end=20)]
    >>> LineMatcher("total(")
    Traceback (most recent call last):
    docchat.errors.DocchatError: The pattern is not a valid regular expression: missing ) at position 6. ...
    """

    def __init__(self, pattern: str) -> None:
        """Compile the pattern, unless it is plain text."""
        self.pattern = unicodedata.normalize("NFC", pattern)
        self._regex: Any = None
        self._words: list[str] = []
        self._screens: list[Any] = []
        self._by_line = False
        self._allowance = PATIENCE_SECONDS
        if not _SPECIAL.search(pattern):
            return
        compiled(self.pattern)  # So that an error gives a position in the pattern as it was typed.
        self.pattern = within_lines(self.pattern)
        self._regex = compiled(self.pattern)
        self._by_line = bool(_SEES_PAST_LINE.search(self.pattern))
        if not self._by_line:
            parts = branches(self.pattern)
            self._words = [part for part in parts if not _SPECIAL.search(part)]
            self._screens = [compiled(part) for part in parts if _SPECIAL.search(part)]

    def may_match(self, text: str) -> bool:
        """Rule out most text that has no match, at the least cost."""
        if self._regex is None:
            return self.pattern in text
        self._refill(text)
        if self._by_line or any(word in text for word in self._words):
            return True
        return any(self._search(screen, text, 0) for screen in self._screens)

    def lines(self, block: Window) -> list[MatchedLine]:
        """List the lines that match."""
        if self._regex and block.text.isascii() and self._scanner:
            ends = self._scanner.ends(block.text.encode())
            if ends is not None:
                return list(self._confirm(block, ends))
        if not self.may_match(block.text):
            return []
        return list(self._scan(block))

    def rows(self, block: Window) -> list[MatchedLine]:
        """List the lines that match as they stand, or as table rows with spaces in place of their bars."""
        found = self.lines(block)
        if "|" not in block.text:
            return found
        lines = block.text.split("\n")
        spaced = "\n".join(_BARS.sub(_gap, line) for line in lines)
        by_number = {line.number: line for line in found}
        for number, _, start, end in self.lines(block._replace(text=spaced)):
            row = lines[number - block.first_line]
            by_number.setdefault(number, MatchedLine(number, row, *_span_in_row(row, start, end)))
        return sorted(by_number.values())

    @cached_property
    def _scanner(self) -> Scanner | None:
        """The quick way to the lines that may match, if the pattern allows it."""
        return Scanner.of(self.pattern)

    def _confirm(self, block: Window, ends: list[int]) -> Iterator[MatchedLine]:
        """Try the pattern on each line in which the scanner saw a match end."""
        text, number = block.text, block.first_line
        self._refill(text)
        start, end = 0, -1
        for offset in ends:
            if offset <= end:
                continue
            previous, (start, end) = start, _line_round(text, offset)
            number += text.count("\n", previous, start)
            line = text[start:end]
            if span := self._find(line, 0):
                yield MatchedLine(number, line, *span)

    def _scan(self, block: Window) -> Iterator[MatchedLine]:
        """Jump from match to match, checking on its own line any match that ran over a line end."""
        text, number, at = block.text, block.first_line, 0
        while at <= len(text):
            span = (at, at) if self._by_line else self._find(text, at)
            if not span:
                return
            start, end = _line_round(text, span[0])
            number += text.count("\n", at, start)
            line = text[start:end]
            if not self._by_line and span[1] <= end:
                yield MatchedLine(number, line, span[0] - start, span[1] - start)
            elif span := self._find(line, 0):
                yield MatchedLine(number, line, *span)
            number, at = number + 1, end + 1

    def _refill(self, text: str) -> None:
        """Allow the time that some text may fairly take."""
        self._allowance = min(self._allowance + len(text) / SLOWEST_CHARACTERS_A_SECOND, PATIENCE_SECONDS)

    def _find(self, text: str, at: int) -> tuple[int, int] | None:
        """Give the start and end of the next match."""
        if self._regex is None:
            start = text.find(self.pattern, at)
            if start < 0:
                return None
            return start, start + len(self.pattern)
        found = self._search(self._regex, text, at)
        self._allowance += SECONDS_A_CALL
        return found.span() if found else None

    def _search(self, regex: Any, text: str, at: int) -> Any:
        """Run a compiled pattern without the GIL, and charge the time that it took."""
        began = time.thread_time()
        try:
            found = regex.search(text, at, concurrent=True, timeout=PATIENCE_SECONDS)
        except (TimeoutError, MemoryError):
            raise DocchatError(TOO_SLOW) from None
        self._allowance -= time.thread_time() - began
        if self._allowance < 0:
            raise DocchatError(TOO_SLOW)
        return found


def _line_round(text: str, offset: int) -> tuple[int, int]:
    r"""Give the start and end of the line that holds an offset.

    >>> _line_round("one\ntwo", 5)
    (4, 7)
    """
    end = text.find("\n", offset)
    if end < 0:
        end = len(text)
    return text.rfind("\n", 0, offset) + 1, end


def _gap(bars: re.Match[str]) -> str:
    """Give what stands for some bars: a space between two cells, and nothing at either end of the row.

    >>> _BARS.sub(_gap, " | Total |  | 60 |")
    'Total 60'
    """
    is_inside = bars.start() > 0 and bars.end() < len(bars.string)
    return " " if is_inside else ""


def _span_in_row(row: str, start: int, end: int) -> tuple[int, int]:
    """Find in a row the span that was matched with spaces in place of its bars.

    >>> _span_in_row("Total | 60", 6, 8)
    (8, 10)
    """
    for bars in _BARS.finditer(row):
        lost = len(bars[0]) - len(_gap(bars))
        if start >= bars.start() + len(_gap(bars)):
            start += lost
        if end > bars.start():
            end += lost
    return start, max(start, end)
