"""Cutting a streamed Markdown answer into small pieces, each of which can be drawn alone and then kept."""

import re
from dataclasses import dataclass

from docchat.utils.markdown import closes_fence, opening_mark

_ITEM = re.compile(r"(?:[-*+]|(\d{1,9})[.)]) ")
_HEADING = re.compile(r"#{1,6} ")
SOME_LINES = 30
MOST_LINES = 80


@dataclass
class MarkdownPiece:
    """The part of an answer from `start`. `prefix` reopens the fence or table that it continues.

    >>> MarkdownPiece(0).is_tight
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
        self.pieces = [MarkdownPiece(0)]
        self.languages: set[str] = set()
        """The languages that fences have named."""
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
        if self._fence:
            self._place_in_fence(line)
        else:
            self._place_in_prose(line)
        self._lines.append(line)

    @property
    def _is_after_blank(self) -> bool:
        """Whether the last line was empty."""
        return bool(self._lines) and not self._lines[-1].strip()

    def _place_in_fence(self, line: str) -> None:
        """Close the fence, or cut a long one: between definitions if it can be, and else anywhere."""
        is_good_cut = bool(line[:1].strip()) and self._is_after_blank
        if closes_fence(line, self._fence):
            self._fence, self._is_closed = "", bool(self._opener)
        elif self._opener and len(self._lines) >= (SOME_LINES if is_good_cut else MOST_LINES):
            self._start(MarkdownPiece(self._read, self._opener, is_tight=True))

    def _place_in_prose(self, line: str) -> None:
        """Start a piece at each paragraph, item, heading and fence at the margin, and cut a long table."""
        lines, fence, item = self._lines, opening_mark(line), _ITEM.match(line)
        starts_block = self._is_after_blank or self._is_closed or item or fence or _HEADING.match(line)
        if line[:1].strip() and starts_block:
            self._start(self._item(item) if item else MarkdownPiece(self._read))
            self._is_item = bool(item)
        elif len(lines) >= SOME_LINES and line.startswith("|") and lines[0].startswith("|"):
            header = self.pieces[-1].prefix or "\n".join(lines[:2]) + "\n"
            self._start(MarkdownPiece(self._read, header))
        if fence:
            # An indented fence is inside an item, and cannot be reopened in another piece.
            self._fence, self._opener = fence, line + "\n" if line.startswith(fence) else ""
            self.languages.update(line.partition(fence)[2].split()[:1])

    def _item(self, item: re.Match[str]) -> MarkdownPiece:
        """Make the piece for a list's item. A list written 1. 1. 1. counts up."""
        previous = self.pieces[-1]
        number = int(item[1]) if item[1] else None
        is_next = self._is_item and (number is None) == (previous.number is None)
        if is_next and number == 1 and previous.number and not self._is_after_blank:
            number = previous.number + 1
        return MarkdownPiece(self._read, is_tight=is_next, number=number)

    def _start(self, piece: MarkdownPiece) -> None:
        """Begin a piece, in place of one that is still blank."""
        if not any(map(str.strip, self._lines)) and not self.pieces[-1].prefix:
            self.pieces.pop()
        self.pieces.append(piece)
        self._lines, self._is_closed = [], False
