"""Words that a document strikes through. They are on the page, but the document no longer says them."""

import re

from docchat.documents import Document
from docchat.documents.endings import is_markdown

MARK = "~~"
# A run may wrap over a line end, but a stray mark must not strike out whole paragraphs.
_STRUCK = re.compile(
    r"""(?<![~\\])~~(?=[^\s~])(?:[^~\n]|~(?!~)|\n(?![ \t]*\n))*+(?<!\s)~~(?!~(?!~))
      | <(?P<tag>(?:del|s|strike)(?=[\s>])|[a-z]++(?=[^<>]{0,300}line-through))[^<>]*+>
        (?s:.{0,20000}?)</(?P=tag)\s*>""",
    re.VERBOSE | re.IGNORECASE,
)


def can_strike(document: Document) -> bool:
    """Tell whether a document's format has struck words; in plain text or code, the same marks are only marks.

    >>> can_strike(library.open("notes.md")), can_strike(library.open("src/cart.py"))
    (True, False)
    """
    return document.kind != "text" or is_markdown(document.path)


def keeps_marks(quote: str) -> bool:
    """Tell whether a quote shows its reader that some of its words are struck.

    >>> keeps_marks("within ~~30~~ 60 days"), keeps_marks("within 30 days")
    (True, False)
    """
    return MARK in quote or bool(_STRUCK.search(quote))


def without_struck(text: str) -> str:
    r"""Take out the struck words, and keep every line in its place.

    >>> without_struck("Pay in ~~30~~ 60 days, <del>or\nnever</del>.")
    'Pay in  60 days, \n.'
    """
    return _STRUCK.sub(lambda run: "\n" * run[0].count("\n"), text)
