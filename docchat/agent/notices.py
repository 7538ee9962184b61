"""Which of a result's notices the model is sent. The user is always shown them all."""

import re
from collections.abc import Sequence
from dataclasses import replace

from docchat.providers.messages import ContextMessage, text_of
from docchat.tools.base import Result
from docchat.utils.text import one_line

SEARCHES = ("grep", "search")
"""The tools whose notices may be about any file in the folder."""
LONGEST_LINE = 160
_ABOUT_FILES = re.compile(r"not read: |skipped ignored |passed over |\S\.[a-z][a-z\d]{1,4}\b", re.IGNORECASE)


def with_brief_notices(result: Result, messages: Sequence[ContextMessage]) -> Result:
    """Make one short line of a search's notices about other files and pages, or none if the context has that line.

    A search that found nothing always has the line, since what was not read may be the reason.

    >>> from docchat.places import Place
    >>> result = Result("…", notices=("b.pdf p.2 has no text", "c.pdf p.9 has no text"), places={0: Place("a.md")})
    >>> with_brief_notices(result, []).notices
    ('b.pdf p.2 has no text; c.pdf p.9 has no text',)
    >>> earlier = {"role": "tool", "content": "Note: b.pdf p.2 has no text; c.pdf p.9 has no text"}
    >>> with_brief_notices(result, [earlier]).notices
    ()
    """
    found = {(place.path, place.page) for place in result.places.values()}
    kept, others = [], []
    for notice in result.notices:
        if not _ABOUT_FILES.search(notice) or any(_concerns(notice, path, page) for path, page in found):
            kept.append(notice)
        else:
            others.append(notice)
    if others:
        line = one_line("; ".join(others), LONGEST_LINE)
        if not found or not any(f"Note: {line}" in text_of(message) for message in messages):
            kept.append(line)
    return replace(result, notices=tuple(kept))


def _concerns(notice: str, path: str, page: int | None) -> bool:
    """Tell whether a notice is about a page, or about the whole of its file.

    >>> [_concerns(notice, "a.pdf", 2) for notice in ("a.pdf p.2 has no text", "a.pdf p.20 has no text")]
    [True, False]
    """
    if not re.search(rf"(?<![\w./-]){re.escape(path)}(?![\w/-])", notice):
        return False
    pages = re.findall(r"\bp\.(\d+)", notice)
    return not pages or str(page) in pages
