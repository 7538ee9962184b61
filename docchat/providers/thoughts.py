"""Thinking that a server leaves in a reply's content, between tags, parted from the answer as it streams."""

import re

OPENING_TAGS = ("<think>", "<thinking>", "<thought>")
_CLOSING_TAG = re.compile(r"</(?:think|thinking|thought)>")
_LONGEST_CLOSING_TAG = len("</thinking>")
# An answer may well mention the tag, so one that was never opened counts only at the end of a line.
_UNOPENED_CLOSING_TAG = re.compile(r"</think>[ \t]*\n")


class ThinkingSplitter:
    """Takes content in pieces, and gives each back as (thinking, answer). Only a tag at the very start opens thinking.

    >>> splitter = ThinkingSplitter()
    >>> [splitter.feed(piece) for piece in ("<thi", "nk>Hm.</th", "ink>\\n", "\\nUse a <think> tag.")]
    [('', ''), ('', ''), ('Hm.', ''), ('', 'Use a <think> tag.')]
    >>> splitter = ThinkingSplitter()
    >>> splitter.feed("<"), splitter.finish(was_cut=False)
    (('', ''), ('', '<'))
    """

    def __init__(self, starts_thinking: bool = False) -> None:
        """Begin; if the model `starts_thinking`, its content is held back until a closing tag or the end."""
        self._state = "starting"
        self._starts_thinking = starts_thinking
        self._held = ""

    def feed(self, piece: str) -> tuple[str, str]:
        """Take the next piece."""
        if self._state == "answering":
            return "", piece
        searched = max(0, len(self._held) - _LONGEST_CLOSING_TAG)
        self._held += piece
        if self._state == "starting":
            self._look_for_opening()
            searched = 0
        thinking = ""
        if self._state in ("thinking", "maybe thinking"):
            if closing := _CLOSING_TAG.search(self._held, searched):
                thinking, self._held = self._held[: closing.start()], self._held[closing.end() :]
                self._state = "closed"
            elif self._state == "thinking":  # The end is held back, since it may be half a closing tag.
                thinking, self._held = self._held[:-_LONGEST_CLOSING_TAG], self._held[-_LONGEST_CLOSING_TAG:]
        if self._state == "closed" and self._held.strip():
            self._state, self._held = "answering", self._held.lstrip()
        if self._state != "answering":
            return thinking, ""
        return thinking, self._held

    def finish(self, was_cut: bool) -> tuple[str, str]:
        """Give what was held back. A reply that `was_cut` at its cap before any closing tag was all thinking."""
        if self._state in ("answering", "closed"):
            return "", ""
        if self._state == "thinking" or (self._state == "maybe thinking" and was_cut):
            return self._held, ""
        return "", self._held

    def _look_for_opening(self) -> None:
        """Leave the start, once the content so far is a tag or cannot become one."""
        start = self._held.lstrip()
        if tag := next(filter(start.startswith, OPENING_TAGS), None):
            self._state, self._held = "thinking", start.removeprefix(tag)
        elif not any(tag.startswith(start) for tag in OPENING_TAGS):
            self._state = "maybe thinking" if self._starts_thinking else "answering"


def split_unopened(text: str) -> tuple[str, str]:
    """Part a whole reply into (thinking, answer), where the model's template had opened the tag for it.

    >>> split_unopened("Hm, notes.md.\\n</think>\\n\\nMaria."), split_unopened("Close it with </think>.")
    (('Hm, notes.md.\\n', 'Maria.'), ('', 'Close it with </think>.'))
    """
    closing = _UNOPENED_CLOSING_TAG.search(text)
    if not closing or "<think>" in text[: closing.start()]:
        return "", text
    return text[: closing.start()], text[closing.end() :].lstrip()
