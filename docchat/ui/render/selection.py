"""Copying wrapped lines as the text that they were, without the breaks and margins that only the screen has."""

from collections.abc import Iterable
from functools import cache

from rich.style import Style
from rich.text import Text


@cache
def joint(margin: int, glue: str) -> Style:
    r"""Give the mark for a line whose first `margin` characters are not text, and which `glue` joins to the last.

    >>> joint(2, " ").meta
    {'joint': (2, ' ')}
    """
    return Style.from_meta({"joint": (margin, glue)})


def copied(selected: Iterable[tuple[Text, tuple[int, int]]]) -> str:
    r"""Join the selected span of each line; a span that ends at -1 runs to the line's end.

    >>> from docchat.ui.render.lines import wrap
    >>> copied((line, (0, -1)) for line in wrap(Text("return fee or 0\nend"), 12, "> "))
    '> return fee or 0\nend'
    """
    parts = []
    for line, (start, end) in selected:
        marks = ((span.start, span.style.meta.get("joint")) for span in line.spans if isinstance(span.style, Style))
        at, (margin, glue) = next(((at, mark) for at, mark in marks if mark), (0, (0, "\n")))
        parts += [glue, line.plain.rstrip()[max(start, at + margin) : None if end < 0 else end]]
    return "".join(parts[1:])
