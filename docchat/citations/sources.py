"""Checked citations as every front end shows them: numbered marks, and a list of sources."""

from collections.abc import Callable, Sequence

from docchat.citations.syntax import Mention, find
from docchat.places import Citation
from docchat.utils.text import one_line

SYMBOLS = {"verified": "✓", "unquoted": "○", "failed": "✗"}
QUOTE_WIDTH = 80


def number(citations: Sequence[Citation]) -> list[int]:
    """Number citations from 1 in order of first use; identical ones share a number.

    >>> from docchat.citations import check_all
    >>> number(check_all(library, "[notes.md:3] [sales.csv:2] [NOTES.md, line 3]"))
    [1, 2, 1]
    """
    numbers: dict[Citation, int] = {}
    return [numbers.setdefault(citation, len(numbers) + 1) for citation in citations]


def source_lines(citations: Sequence[Citation]) -> list[str]:
    """Give one plain line for each distinct citation, safe to print.

    >>> from docchat.citations import check_all
    >>> answer = '[notes.md:1 "on 4 March"] [cart.py:2] [plan.md:1 "in May"] [cart.py:2]'
    >>> for line in source_lines(check_all(library, answer)):
    ...     print(line)
    ✓ [1] notes.md:3 verified: "on 4 March"
    ○ [2] src/cart.py:2 unquoted
    ✗ [3] plan.md:1 failed: no such file
    """
    lines = []
    for index, citation in enumerate(dict.fromkeys(citations), 1):
        quote = citation.place.quote
        detail = citation.reason or (quote and f'"{one_line(quote, QUOTE_WIDTH)}"')
        line = f"{SYMBOLS[citation.status]} [{index}] {one_line(str(citation.place), 300)} {citation.status}"
        lines.append(f"{line}: {detail}" if detail else line)
    return lines


def mark(text: str, render: Callable[[int, Mention], str]) -> str:
    """Replace each citation in a text by what `render` makes of its index, from 0, and its mention.

    >>> mark("In March [a.md:1; b.md:2].", lambda index, mention: f"<{index} {mention.place.path}>")
    'In March <0 a.md><1 b.md>.'
    """
    pieces, at = [], 0
    for index, mention in enumerate(find(text)):
        pieces += [text[at : mention.start], render(index, mention)]
        at = mention.end
    return "".join(pieces) + text[at:]
