"""Turns a streamed Markdown answer into the pieces of plain prose that the speech model is sent."""

import re

from docchat.voice.prose import BULLET, QUOTATION, prose, stands_alone

LONGEST_PIECE = 200
_LONGEST_HELD = 2_000
_FENCE = re.compile(r"[\s>]*(?:[-*+] +|\d+[.)] +)?(`{3,}(?=[^`]*$)|~{3,})")
_NOT_YET = re.compile(r"\s*(?:[>|#]|```|~~~)| {4}|\t")
_SENTENCE_END = re.compile(r"(?<!\b[A-Za-z])(?<!\b(?:Mr|Ms|Dr|St|No|vs|pp))(?<!\bMrs)[.!?][\"'”’)*_]*\s|[。！？]")
_PAUSE = re.compile(r"[.!?:。！？]\W*$")
_BREAKS = (_SENTENCE_END, re.compile(r"[,;:]\s|[，、；]"), re.compile(r"\s"))


def is_open(text: str) -> bool:
    """Tell whether text stops inside brackets, a quotation or code.

    >>> is_open('See [a.md:1 "Pay. '), is_open('See [a.md:1 "Pay."]. ')
    (True, False)
    """
    return any(text.count(opener) > text.count(closer) for opener, closer in ("[]", "()", "【】")) or any(
        text.count(mark) % 2 for mark in '"`'
    )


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
        self._line = self._held = self._unsent = self._fence = ""
        self._has_begun = self._in_list = self._stands_alone = self._mid_line = False

    def feed(self, text: str) -> list[str]:
        """Take more of the answer, and give the pieces that are ready."""
        searched = 0 if "\n" in text else max(0, len(self._line) - 8)
        *lines, self._line = (self._line + text).split("\n")
        for line in lines:
            self._end_line(line)
        self._take_sentences(searched)
        return self._pieces(LONGEST_PIECE)

    def finish(self) -> list[str]:
        """Give all that is left."""
        self._end_line(self._line)
        self._end_line("")
        return self._pieces(0)

    def _take_sentences(self, start: int) -> None:
        """Take whole sentences from an unfinished line, unless its meaning hangs on how it ends."""
        if self._fence or self._held or (not self._mid_line and _NOT_YET.match(self._line)):
            return
        marker = BULLET.match(self._line) if not self._mid_line else None
        ends = _SENTENCE_END.finditer(self._line, max(start, marker.end() if marker else 0))
        for end in reversed([found.end() for found in ends]):
            if not is_open(self._line[:end]):
                self._add(self._line[:end])
                self._line, self._mid_line = self._line[end:], True
                return

    def _end_line(self, line: str) -> None:
        """Take a whole line, or the rest of one; a citation that is still open waits for the next."""
        fence = None if self._mid_line else _FENCE.match(line)
        is_code = line.startswith(("    ", "\t")) and not (self._in_list or self._mid_line or self._held)
        if self._fence:
            if fence and fence[1].startswith(self._fence) and not line[fence.end() :].strip():
                self._fence = ""
        elif fence:
            self._end_line("")
            self._fence = fence[1]
        elif not is_code:
            text = f"{self._held} {line}" if self._held else line
            waits = (
                line.strip()
                and text.count("[") > text.count("]")
                and len(text) < _LONGEST_HELD
                and not QUOTATION.match(text)
            )
            self._held = text if waits else ""
            if not waits:
                self._add(text)
        self._mid_line = False

    def _add(self, markdown: str) -> None:
        """Put Markdown's words behind those not yet sent."""
        if not self._mid_line:
            self._stands_alone = stands_alone(markdown)
            self._in_list = bool(BULLET.match(markdown)) if markdown[:1].strip() else self._in_list
        if words := prose(markdown, starts_line=not self._mid_line):
            self._unsent += words + (". " if self._stands_alone and words[-1].isalnum() else " ")

    def _pieces(self, keep: int) -> list[str]:
        """Cut pieces until at most `keep` characters are left."""
        pieces = []
        while len(self._unsent) > keep or (not self._has_begun and _PAUSE.search(self._unsent)):
            piece = first_piece(self._unsent)
            self._unsent, self._has_begun = self._unsent[len(piece) :], True
            pieces.append(piece.strip())
        return [piece for piece in pieces if any(map(str.isalnum, piece))]
