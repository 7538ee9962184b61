"""What is code in Markdown, by markdown-it's rules, for all that must tell code from prose."""

from functools import cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt


class Fence(NamedTuple):
    r"""A fenced code block: its lines, counted from 0 with both marks, and the mark that opens it.

    >>> fences("Run:\n~~~sh\nls")
    [Fence(lines=range(1, 3), mark='~~~', is_closed=False)]
    """

    lines: range
    mark: str
    is_closed: bool


@cache
def parser() -> "MarkdownIt":
    """Load the parser at first use, which keeps it off the start-up path.

    >>> parser().renderInline("*a*")
    '<em>a</em>'
    """
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark")


def may_be_fenced(markdown: str) -> bool:
    """Tell, without parsing, whether some Markdown has a mark that could open or close a fence.

    >>> may_be_fenced("Use `ls`."), may_be_fenced("> ~~~")
    (False, True)
    """
    return "```" in markdown or "~~~" in markdown


def fences(markdown: str) -> list[Fence]:
    r"""List the fenced code blocks, those in lists and quotations too.

    >>> [(fence.lines, fence.is_closed) for fence in fences("- ````\n  ```\n  ````\nText")]
    [(range(0, 3), True)]
    """
    if not may_be_fenced(markdown):
        return []
    found = []
    # markdown-it would count a lone carriage return as a line end, and callers do not.
    source = markdown.replace("\r", " ").removesuffix("\n") + "\n"
    for token in parser().parse(source):
        if token.type == "fence" and token.map:
            lines = range(*token.map)
            has_both_marks = len(lines) == token.content.count("\n") + 2
            found.append(Fence(lines, token.markup, has_both_marks))
    return found


def opening_mark(line: str) -> str:
    """Give the mark with which one line opens a fence outside a quotation, however deep in a list; or else none.

    >>> [opening_mark(line) for line in ("      ~~~sh", "- ````", "```a``` b", "> ```")]
    ['~~~', '````', '', '']
    """
    line = line.lstrip()
    found = [] if line.startswith(">") else fences(line)
    return found[0].mark if found else ""


def closes_fence(line: str, mark: str) -> bool:
    """Tell whether one line ends the fence that a mark opened, for text that is read as it comes.

    >>> [closes_fence(line, "````") for line in ("  `````", "```", "````sh")]
    [True, False, False]
    """
    return may_be_fenced(line) and fences(f"{mark}\n{line.lstrip()}")[0].is_closed
