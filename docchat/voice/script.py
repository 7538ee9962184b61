"""Turns a streamed Markdown answer into the pieces of plain prose that the speech model is sent."""

import re

from docchat.utils.markdown import fences, may_be_fenced
from docchat.voice.prose import BULLET, QUOTATION, prose, stands_alone

LONGEST_PIECE = 200
_LONGEST_HELD = 2_000
_LOOK_BACK = 8  # The longest sentence end that the next few characters can complete.
# A quotation, table row, heading or code, which cannot be judged until its line is whole.
_NOT_YET = re.compile(r"\s*(?:[>|#]|```|~~~)| {4}|\t")
_SENTENCE_END = re.compile(r"(?<!\b[A-Za-z])(?<!\b(?:Mr|Ms|Dr|St|No|vs|pp))(?<!\bMrs)[.!?][\"'”’)*_]*\s|[。！？]")
_PAUSE = re.compile(r"[.!?:。！？]\W*$")
_BREAKS = (_SENTENCE_END, re.compile(r"[,;:]\s|[，、；]"), re.compile(r"\s"))


def is_open(text: str) -> bool:
    """Tell whether text stops inside brackets, a quotation or code.

    >>> is_open('See [a.md:1 "Pay. '), is_open('See [a.md:1 "Pay."]. ')
    (True, False)
    """
    in_brackets = any(text.count(opener) > text.count(closer) for opener, closer in ("[]", "()", "【】"))
    return in_brackets or any(text.count(mark) % 2 for mark in '"`')


def first_piece(text: str) -> str:
    """Take as much as fits in a request, ending at a sentence, clause or word if that wastes little.

    >>> first_piece("It is due in March. " * 8 + "After that, interest runs at four per cent.")[-27:]
    'March. It is due in March. '
    >>> len(first_piece("x" * 500))
    200
    """
    if len(text.rstrip()) <= LONGEST_PIECE:
        return text
    for pattern in _BREAKS:
        ends = [found.end() for found in pattern.finditer(text, LONGEST_PIECE * 2 // 3, LONGEST_PIECE)]
        if ends:
            return text[: ends[-1]]
    return text[:LONGEST_PIECE]


class Script:
    r"""One answer on its way to being spoken. The first piece is given at once, and later ones when full.

    >>> script = Script()
    >>> script.feed("It is"), script.feed(" *free*. See"), script.feed(":\n```py\nx = 1\n```\n- Ann\n- Bo")
    ([], ['It is free.'], [])
    >>> script.finish()
    ['See: Ann. Bo.']
    """

    def __init__(self) -> None:
        """Start at the top of an answer."""
        self.is_abandoned = False
        self._line = self._held = self._unsent = ""
        self._markdown: list[str] = []
        self._line_number = 0
        self._in_fence = self._has_begun = self._in_list = self._stands_alone = self._mid_line = False

    def feed(self, text: str) -> list[str]:
        """Take more of the answer, and give the pieces that are ready."""
        self._markdown.append(text)
        searched = 0 if "\n" in text else max(0, len(self._line) - _LOOK_BACK)
        *lines, self._line = (self._line + text).split("\n")
        for line in lines:
            self._end_line(line)
            self._line_number += 1
        self._take_sentences(searched)
        return self._pieces(LONGEST_PIECE)

    def finish(self) -> list[str]:
        """Give all that is left."""
        self._end_line(self._line)
        self._take_prose("")
        return self._pieces(0)

    def _take_sentences(self, start: int) -> None:
        """Take whole sentences from an unfinished line, unless its meaning hangs on how it ends."""
        if self._in_fence or self._held or (not self._mid_line and _NOT_YET.match(self._line)):
            return
        if not self._mid_line and (marker := BULLET.match(self._line)):
            start = max(start, marker.end())  # The dot of "1." ends no sentence.
        ends = _SENTENCE_END.finditer(self._line, start)
        for end in reversed([found.end() for found in ends]):
            if not is_open(self._line[:end]):
                self._add(self._line[:end])
                self._line, self._mid_line = self._line[end:], True
                return

    def _end_line(self, line: str) -> None:
        """Take a whole line, or the rest of one, unless it is code."""
        is_indented = line.startswith(("    ", "\t")) and not (self._in_list or self._mid_line or self._held)
        if self._is_fenced(line):
            self._take_prose("")
        elif not is_indented:
            self._take_prose(line)
        self._mid_line = False

    def _is_fenced(self, line: str) -> bool:
        """Tell whether the line just ended is in a fence or is one of its marks; only a mark changes the answer."""
        if not may_be_fenced(line):
            return self._in_fence
        lines = "".join(self._markdown).split("\n")[: self._line_number + 1]
        current = [fence for fence in fences("\n".join(lines)) if self._line_number in fence.lines]
        self._in_fence = any(not fence.is_closed for fence in current)
        return bool(current)

    def _take_prose(self, line: str) -> None:
        """Take a line of prose; one in which a citation is still open waits for the next."""
        text = f"{self._held} {line}" if self._held else line
        has_open_bracket = text.count("[") > text.count("]") and not QUOTATION.match(text)
        if has_open_bracket and line.strip() and len(text) < _LONGEST_HELD:
            self._held = text
        else:
            self._held = ""
            self._add(text)

    def _add(self, markdown: str) -> None:
        """Put Markdown's words behind those not yet sent."""
        if not self._mid_line:
            self._stands_alone = stands_alone(markdown)
            if markdown[:1].strip():  # A blank or indented line leaves a list open.
                self._in_list = bool(BULLET.match(markdown))
        if words := prose(markdown, starts_line=not self._mid_line):
            if self._stands_alone and words[-1].isalnum():
                words += "."
            self._unsent += words + " "

    def _pieces(self, keep: int) -> list[str]:
        """Cut pieces until at most `keep` characters are left."""
        pieces = []
        while len(self._unsent) > keep or (not self._has_begun and _PAUSE.search(self._unsent)):
            piece = first_piece(self._unsent)
            self._unsent, self._has_begun = self._unsent[len(piece) :], True
            pieces.append(piece.strip())
        return [piece for piece in pieces if any(map(str.isalnum, piece))]
