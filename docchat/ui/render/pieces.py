"""Cutting a streamed Markdown answer into small pieces, each of which can be drawn alone and then kept."""

import re
from dataclasses import dataclass

_FENCE = re.compile(r"( *)(`{3,}(?=[^`]*$)|~{3,})")
_ITEM = re.compile(r"(?:[-*+]|(\d{1,9})[.)]) ")
_HEADING = re.compile(r"#{1,6} ")
SOME_LINES = 30
MOST_LINES = 80


@dataclass
class Piece:
    """The part of an answer from `start`. `prefix` reopens the fence or table that it continues.

    >>> Piece(0).is_tight
    False
    """

    start: int
    prefix: str = ""
    is_tight: bool = False
    """No blank line goes before it."""
    number: int | None = None


class Splitter:
    """Finds pieces as text arrives. Only the last piece can still change.

    >>> splitter = Splitter()
    >>> splitter.feed("Steps:\\n\\n1. one\\n1. two\\n```\\n\\n- code\\n```\\n")
    >>> [(splitter.source(index), piece.number) for index, piece in enumerate(splitter.pieces)]
    [('Steps:\\n\\n', None), ('1. one\\n', 1), ('1. two\\n', 2), ('```\\n\\n- code\\n```\\n', None)]
    """

    def __init__(self) -> None:
        """Start with one empty piece."""
        self.text = ""
        self.pieces = [Piece(0)]
        self._read = 0
        self._lines: list[str] = []
        self._fence = self._opener = ""
        self._is_item = self._is_closed = False

    def source(self, index: int) -> str:
        """Give a piece's text, without its prefix."""
        end = self.pieces[index + 1].start if index + 1 < len(self.pieces) else None
        return self.text[self.pieces[index].start : end]

    def feed(self, text: str, is_last: bool = False) -> None:
        """Take more text, and place each line that is now whole."""
        self.text += text
        while (end := self.text.find("\n", self._read)) >= 0:
            self._place(self.text[self._read : end])
            self._read = end + 1
        if is_last and self._read < len(self.text):
            self._place(self.text[self._read :])
            self._read = len(self.text)

    def _place(self, line: str) -> None:
        """Add a line to the last piece, or start another with it."""
        lines, fence, item = self._lines, _FENCE.match(line), _ITEM.match(line)
        at_margin, after_blank = bool(line) and not line[0].isspace(), bool(lines) and not lines[-1].strip()
        if self._fence:
            if fence and fence[2].startswith(self._fence) and not line[fence.end() :].strip():
                self._fence, self._is_closed = "", bool(self._opener)
            elif self._opener and len(lines) >= (SOME_LINES if at_margin and after_blank else MOST_LINES):
                self._start(Piece(self._read, self._opener, is_tight=True))
        else:
            previous = self.pieces[-1]
            if at_margin and (after_blank or self._is_closed or item or fence or _HEADING.match(line)):
                is_next = bool(item and self._is_item and bool(item[1]) == (previous.number is not None))
                number = int(item[1]) if item and item[1] else None
                if is_next and number == 1 and previous.number and not after_blank:
                    number = previous.number + 1
                self._start(Piece(self._read, is_tight=is_next, number=number))
                self._is_item = bool(item)
            elif len(lines) >= SOME_LINES and line.startswith("|") and lines[0].startswith("|"):
                self._start(Piece(self._read, previous.prefix or "\n".join(lines[:2]) + "\n"))
            if fence:
                self._fence, self._opener = fence[2], "" if fence[1] else line + "\n"
        self._lines.append(line)

    def _start(self, piece: Piece) -> None:
        """Begin a piece, in place of one that is still blank."""
        if not any(map(str.strip, self._lines)) and not self.pieces[-1].prefix:
            self.pieces.pop()
        self.pieces.append(piece)
        self._lines, self._is_closed = [], False
