"""The Markdown and LaTeX round an answer's figures, which are no part of them."""

import re

# Emphasis, an escape or a space that LaTeX writes, the braces in 1{,}500, and the plus in "265+ million".
_INSIDE_A_FIGURE = re.compile(
    r"""(?<=\d)\*+(?![\d(*]) | (?<=[$€£])\*+
      | \\(?=[$%\ ]) | \\[,;!] | \\text\{ | \{(?=,\}) | (?<=\{,)\}
      | (?<=\d)\+(?=\ ?[A-Za-z])""",
    re.VERBOSE,
)
_LABEL_END = re.compile(r"[|:]| [-–—] ")
_FOOTNOTE_MARK = re.compile(r"\(\d\)")


def without_markup(text: str) -> tuple[str, list[int]]:
    r"""Take out the marks that would cut a figure in two, and give the offset that each character left had.

    >>> without_markup(r"**\$1{,}500** million")[0], without_markup(r"5\%")
    ('**$1,500 million', ('5%', [0, 2]))
    """
    marks = {offset for found in _INSIDE_A_FIGURE.finditer(text) for offset in range(*found.span())}
    offsets = [offset for offset in range(len(text)) if offset not in marks]
    return "".join(text[offset] for offset in offsets), offsets


def label_of(line: str) -> str:
    """Give the words that name a table's row or a list's item, in lower case. Any other line has none.

    >>> [label_of(line) for line in ("| 1 | Net sales (2) | 5 |", "- **Net sales:** $5", "Net sales were $5.")]
    ['net sales', 'net sales', '']
    """
    for cell in _LABEL_END.split(line)[:-1]:
        if any(map(str.isalpha, cell)):
            unmarked = _FOOTNOTE_MARK.sub("", cell.casefold())
            return " ".join(re.findall(r"[^\W_]+", re.sub(r"^\s*\d+[.)] ", "", unmarked)))
    return ""
