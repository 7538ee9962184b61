"""Blocks: the units that the log, the trace and the viewer draw and keep."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from rich.style import Style
from rich.text import Text
from textual.strip import Strip

from docchat.ui.themes import Palette


@dataclass
class Drawn:
    """A block's lines, and what each line opens. A span whose meta has "link" opens that one of `links`.

    >>> drawn = Drawn(); drawn.add([Text("a"), Text("b")], "target"); drawn.targets
    {0: 'target', 1: 'target'}
    """

    lines: list[Text] = field(default_factory=list)
    targets: dict[int, Any] = field(default_factory=dict)
    links: list[Any] = field(default_factory=list)
    strips: dict[int, Strip] = field(default_factory=dict)

    def add(self, lines: Iterable[Text], target: Any = None) -> None:
        """Add lines that all open one target, or nothing."""
        for line in lines:
            if target is not None:
                self.targets[len(self.lines)] = target
            self.lines.append(line)


class Block:
    """Something that draws itself at a width. Until it has, `height` is a guess.

    >>> Block().draw(80, Palette()).lines
    []
    """

    height = 1
    has_targets = False

    def draw(self, width: int, palette: Palette) -> Drawn:
        """Give the block's lines."""
        return Drawn()


def link(index: int) -> Style:
    """Give the style that makes a span open one of its block's links.

    >>> link(2).meta
    {'link': 2}
    """
    return Style.from_meta({"link": index})
