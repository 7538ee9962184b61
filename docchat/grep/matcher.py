"""Finding the lines that match a regular expression, quickly and within a time allowance."""

import math
import re
import time
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any

from docchat.documents.document import Window
from docchat.errors import DocchatError

PATIENCE_SECONDS = 1.5
SLOWEST_CHARACTERS_A_SECOND = 1_000_000
SECONDS_A_CALL = 5e-6
MOST_REPEATS = 100_000
MOST_BRANCHES = 12
TOO_SLOW = "The pattern takes too long to match: simplify it, and avoid nested repeats such as (a+)+."
_SPECIAL = re.compile(r"[\\.^$*+?{}\[\]|()\n]")
_SEES_PAST_LINE = re.compile(r"\\[AZzGKD]|\(\?<?[=!]|\(\?[a-zA-Z]*[s-]|\[\^(?!\\n)|\\s\\S|\\S\\s")
_PIECE = re.compile(
    r"""(?: (?P<plain>[^\\.^$*+?{}\[\]|()\n] | \\[^\w\n]) | \\[bBdDsSwW] | [.^$|)] | \((?:\?:|(?![?*]))
          | \[\^?+(?:\\.|[^][\\])+\] | (?P<unknown>.) ) (?P<repeat>(?:[*+?]|\{\d+,?\d*\})*)""",
    re.VERBOSE | re.DOTALL,
)


class Matcher:
    r"""One pattern, run over whole blocks because that is many times faster than line by line.

    Its allowance of time refills as text is covered, so a long search goes on and a runaway pattern stops.

    >>> block = Window(None, 7, "Pay 30\ndays late\nor 60 days")
    >>> [list(Matcher(pattern).lines(block)) for pattern in ("late", r"\d+\s+days", r"0(?!\s)")]
    [[(8, 'days late', 5, 9)], [(9, 'or 60 days', 3, 10)], [(7, 'Pay 30', 5, 6)]]
    >>> Matcher(r"(?i)\d+ days|weeks?").likely(["a WEEK", "30", "some days", ""])
    {0, 2}
    >>> Matcher("total(")
    Traceback (most recent call last):
    docchat.errors.DocchatError: The pattern is not a valid regular expression: missing ) at position 6. ...
    """

    def __init__(self, pattern: str) -> None:
        """Compile the pattern, unless it is plain text."""
        self._pattern = unicodedata.normalize("NFC", pattern)
        self._regex = _compile(self._pattern) if _SPECIAL.search(pattern) else None
        if self._regex and "[^" in pattern:
            self._pattern = within_lines(self._pattern)
            self._regex = _compile(self._pattern)
        self._by_line = bool(_SEES_PAST_LINE.search(self._pattern))
        self._screens = [] if self._by_line or not self._regex else [*map(_compile, branches(self._pattern))]
        clues = [clue(branch) for branch in branches(self._pattern)] if self._regex else []
        self._clues = [*map(_compile, clues)] if all(clues) else []
        self._allowance = PATIENCE_SECONDS

    def likely(self, texts: Sequence[str]) -> set[int]:
        """Pick out the texts that have the plain words that a match needs, looking through all of them at once."""
        if self._regex and not self._clues:
            return set(range(len(texts)))
        joined, found = "\n".join(texts), set()
        ends = list(accumulate(len(text) + 1 for text in texts))
        self._refill(joined)
        for compiled in self._clues or [None]:
            at = 0
            while texts and at <= len(joined) and (span := self._find(compiled, joined, at)):
                found.add(index := bisect_right(ends, span[0]))
                at = ends[index]
        return found

    def may_match(self, text: str) -> bool:
        """Rule out most text that has no match, at the least cost."""
        if self._regex is None:
            return self._pattern in text
        self._refill(text)
        for screen in self._screens:
            if self._search(screen, text, 0):
                return True
        return self._by_line

    def lines(self, block: Window) -> list[tuple[int, str, int, int]]:
        """List each matching line's number and text, with the start and end of its first match."""
        return list(self._scan(block)) if self.may_match(block.text) else []

    def _scan(self, block: Window) -> Iterator[tuple[int, str, int, int]]:
        """Jump from match to match, checking on its own line any match that ran over a line end."""
        text, number, at = block.text, block.first_line, 0
        while at <= len(text) and (span := (at, at) if self._by_line else self._find(self._regex, text, at)):
            start = max(text.rfind("\n", at, span[0]) + 1, at)
            end = text.find("\n", span[0])
            end = len(text) if end < 0 else end
            number += text.count("\n", at, start)
            line = text[start:end]
            if self._by_line or span[1] > end:
                if span := self._find(self._regex, line, 0):
                    yield number, line, *span
            else:
                yield number, line, span[0] - start, span[1] - start
            number, at = number + 1, end + 1

    def _refill(self, text: str) -> None:
        """Allow the time that some text may fairly take."""
        self._allowance = min(self._allowance + len(text) / SLOWEST_CHARACTERS_A_SECOND, PATIENCE_SECONDS)

    def _find(self, compiled: Any, text: str, at: int) -> tuple[int, int] | None:
        """Find the next match of a compiled pattern or, given None, of the plain text."""
        if compiled is None:
            start = text.find(self._pattern, at)
            return None if start < 0 else (start, start + len(self._pattern))
        found = self._search(compiled, text, at)
        self._allowance += SECONDS_A_CALL
        return found.span() if found else None

    def _search(self, compiled: Any, text: str, at: int) -> Any:
        """Run a compiled pattern without the GIL, and charge the time that it took."""
        began = time.thread_time()
        try:
            found = compiled.search(text, at, concurrent=True, timeout=PATIENCE_SECONDS)
        except (TimeoutError, MemoryError):
            raise DocchatError(TOO_SLOW) from None
        self._allowance -= time.thread_time() - began
        if self._allowance < 0:
            raise DocchatError(TOO_SLOW)
        return found


def within_lines(pattern: str) -> str:
    r"""Keep negated classes from running over line ends, where they would take quadratic time.

    >>> print(within_lines(r"[^,]+ \[^ [^-a]"))
    [^\n,]+ \[^ [^-a]
    """
    return re.sub(r"\\.|\[\^?\]?(?:\\.|[^]\\])*\]", lambda found: re.sub(r"^\[\^(?![]-])", r"[^\\n", found[0]), pattern)


def branches(pattern: str) -> list[str]:
    r"""Split a pattern at its outermost bars, since each branch alone is found many times faster.

    >>> branches(r"(?i)fee|late (pay|charge)|[|]\|"), branches("(fee|fine)"), branches(r"(a)\1|b")
    (['(?i)fee', '(?i)late (pay|charge)', '(?i)[|]\\|'], ['fee', 'fine'], ['(a)\\1|b'])
    """
    flags = "(?i)" if pattern.startswith("(?i)") else ""
    body = re.sub(r"^(?:\\b)?\((?:\?:)?([\w |-]+)\)(?:\\b)?$", r"\1", pattern.removeprefix(flags))
    if re.search(r"\\[\dg]|\(\?[^:]|\(\*|\[[^]]*\[|\[]", body):
        return [pattern]
    found, depth = [""], 0
    for token in re.findall(r"\\.|\[(?:\\.|[^]\\])*]|.", body, re.DOTALL):
        depth += (token == "(") - (token == ")")
        if token == "|" and not depth:
            found.append("")
        else:
            found[-1] += token
    return [flags + branch for branch in found] if len(found) <= MOST_BRANCHES else [pattern]


def clue(branch: str) -> str:
    r"""Give a pattern for the longest plain text that every match must hold, or "" if there is any doubt.

    >>> [clue(branch) for branch in (r"\d+ days?", r"(?i)(late )?fee\.[a-z]{2}", r"\x41BC", "fee{e<2}", "a|b")]
    [' day', '(?i)fee\\.', '', '', '']
    """
    flags = "(?i)" if branch.startswith("(?i)") else ""
    runs, depth = [""], 0
    for piece in _PIECE.finditer(branch.removeprefix(flags)):
        if piece["unknown"] or (piece[0] == "|" and not depth):
            return ""
        depth += piece[0].startswith("(") - piece[0].startswith(")")
        if piece["plain"] and not piece["repeat"] and not depth:
            runs[-1] += piece["plain"]
        else:
            runs.append("")
    return flags + max(runs, key=len) if any(runs) else ""


def _compile(pattern: str) -> Any:
    """Compile a pattern, refusing counted repeats that would fill memory as they are unrolled.

    >>> _compile("((a{999}){999}){999}")
    Traceback (most recent call last):
    docchat.errors.DocchatError: The pattern's repeat counts are too large.
    """
    import regex

    counts = re.findall(r"(.)\{(\d{1,12})[,}]", pattern)
    nested = math.prod(int(times) or 1 for before, times in counts if before == ")")
    if nested * max((int(times) or 1 for before, times in counts if before != ")"), default=1) > MOST_REPEATS:
        raise DocchatError("The pattern's repeat counts are too large.")
    try:
        return regex.compile(pattern, regex.MULTILINE)
    except (regex.error, RecursionError, OverflowError, ValueError, KeyError) as error:
        raise DocchatError(
            f"The pattern is not a valid regular expression: {error}. "
            "Put a backslash before a symbol to match it as it stands."
        ) from None
