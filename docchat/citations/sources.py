"""Checked citations as every front end shows them: numbered marks, and a list of sources."""

import re
from collections.abc import Callable, Sequence

from docchat.citations.syntax import Mention, find
from docchat.places import Citation
from docchat.utils.text import one_line

UNBACKED_MARK = "[?]"
UNBACKED_HEADING = "Figures that no source backs"
_UNBACKED, _CITED = "\ue000", "\ue001"  # Stand-ins that no text has.
PLACE_WIDTH, QUOTE_WIDTH = 300, 80


def number(citations: Sequence[Citation]) -> list[int]:
    """Number citations from 1 in order of first use; identical ones share a number.

    >>> from docchat.citations import check_all
    >>> number(check_all(library, "[notes.md:3] [sales.csv:2] [NOTES.md, line 3]"))
    [1, 2, 1]
    """
    numbers: dict[Citation, int] = {}
    return [numbers.setdefault(citation, len(numbers) + 1) for citation in citations]


def source_lines(citations: Sequence[Citation], is_unsure: bool = False) -> list[str]:
    """Give one plain line for each distinct citation, safe to print. An unsure answer's get no tick.

    >>> from docchat.citations import check_all
    >>> answer = '[notes.md:1 "on 4 March"] [cart.py:2] [plan.md:1 "in May"] [cart.py:2]'
    >>> for line in source_lines(check_all(library, answer)):
    ...     print(line)
    ✓ [1] notes.md:3 verified: "on 4 March"
    ○ [2] src/cart.py:2 unquoted
    ✗ [3] plan.md:1 failed: no such file
    >>> source_lines(check_all(library, answer), is_unsure=True)[0]
    '≈ [1] notes.md:3 verified: "on 4 March"'
    """
    lines = []
    for index, citation in enumerate(dict.fromkeys(citations), 1):
        line = f"{citation.symbol(is_unsure)} [{index}] {one_line(str(citation.place), PLACE_WIDTH)} {citation.status}"
        if citation.status == "failed":
            line += f": {citation.reason}"
        elif citation.note:
            line += f" ({one_line(citation.note, PLACE_WIDTH)})"
        if citation.status == "verified" and citation.place.quote:
            line += f': "{one_line(citation.place.quote, QUOTE_WIDTH)}"'
        lines.append(line)
    return lines


def figure_lines(text: str, spans: Sequence[tuple[int, int]]) -> list[str]:
    r"""Give each line of an answer that has an unbacked figure, without its citations and with the figure marked.

    >>> figure_lines('Yes.\nNotice is 30 days [a.md:1 "ninety days"].', [(15, 17)])
    ['Notice is 30[?] days.']
    """
    for _, end in sorted(spans, reverse=True):
        text = f"{text[:end]}{_UNBACKED}{text[end:]}"
    bare = re.sub(f" ?{_CITED}", "", mark(text, lambda index, mention: _CITED))
    lines = (line.replace(_UNBACKED, UNBACKED_MARK) for line in bare.split("\n") if _UNBACKED in line)
    return [one_line(line, len(line)) for line in lines]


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
