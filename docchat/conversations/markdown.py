"""A conversation as Markdown that is safe to open: it runs nothing and fetches nothing, whatever a model wrote."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import TYPE_CHECKING

from docchat.conversations.exchanges import without_drafts
from docchat.events import Asked, Event, Notice, Output, Replied, Text, ToolStarted, TurnEnded
from docchat.utils.markdown import fences
from docchat.utils.text import clean

if TYPE_CHECKING:
    from markdown_it.token import Token

_OPENER = re.compile(r"<(?=[\w/!?])|!\[")
"""The start of a tag or an image."""
_ESCAPES = {"<": "&lt;", "![": "!\\["}
_CODE = ("fence", "code_block", "code_inline")
_LIVE = ("html_block", "html_inline", "image")


def as_markdown(transcript: Iterable[Event], redact: Callable[[str], str] = str) -> str:
    """Write a conversation. Everything but the model's own Markdown is fenced, and so stays text.

    >>> print(as_markdown([Asked("Who?"), Notice("Nearly there."), Text("**Maria**")]).replace("\\n\\n", "\\n"))
    # docchat conversation
    ## You
    ```
    Who?
    ```
    ```
    Nearly there.
    ```
    ## docchat
    **Maria**
    """
    parts = ["# docchat conversation"]
    for is_speech, events in groupby(without_drafts(transcript), lambda event: isinstance(event, Asked | Text)):
        if not is_speech:
            if lines := [line for event in events for line in _lines_of(event)]:
                parts.append(fenced(clean(redact("\n".join(lines)))))
            continue
        for event in events:
            # Text is filtered first, since any later change to it could alter what is code.
            if isinstance(event, Asked):
                parts += ["## You", fenced(clean(redact(event.text)))]
            elif isinstance(event, Text) and event.text:
                parts += ["## docchat", inert(clean(redact(event.text)))]
    return "\n\n".join(parts) + "\n"


def _lines_of(event: Event) -> list[str]:
    """Give the plain lines for an event that is neither a question nor a reply's text.

    >>> _lines_of(events(groq('Maria [notes.md:3 "Maria owns"]'), "Who?")[-2])
    ['✓ [1] notes.md:3 verified: "Maria owns"']
    """
    from docchat.citations import UNBACKED_HEADING, source_lines

    match event:
        case Output(text=text) | Notice(text=text) | TurnEnded(error=str(text)):
            return [text]
        case ToolStarted(by="model"):
            return [event.debug_line]
        case Replied():
            lines = source_lines(event.citations, event.match == "unsure")
            if event.unsupported:
                lines.append(f"? {UNBACKED_HEADING}: {'; '.join(event.unsupported)}")
            return [*lines, *(f"{title} {url}" for title, url in event.web)]
    return []


def fenced(text: str) -> str:
    """Fence text so that nothing in it can end the fence.

    >>> fenced("a ``` b")
    '````\\na ``` b\\n````'
    """
    longest = max((len(run) for run in re.findall("`+", text)), default=0)
    fence = "`" * max(3, longest + 1)
    return f"{fence}\n{text}\n{fence}"


def inert(markdown: str) -> str:
    """Escape the tags and images that are not code, and close a fence that was left open.

    >>> print(inert("<b>Hi</b> ![x](https://example.org/x) `<b>`\\n~~~\\n<i>"))
    &lt;b>Hi&lt;/b> !\\[x](https://example.org/x) `<b>`
    ~~~
    <i>
    ~~~
    """
    # The parser gives no positions within a line, so each opener is labelled to see which end up in code.
    labelled = _OPENER.sub(lambda opener: f"{_ESCAPES[opener[0]]}\ue000{opener.start()}\ue001", markdown)
    code = "".join(token.content for token in _tokens(labelled, "gfm-like") if token.type in _CODE)
    in_code = set(re.findall("\ue000([0-9]+)\ue001", code))
    text = _OPENER.sub(lambda opener: opener[0] if str(opener.start()) in in_code else _ESCAPES[opener[0]], markdown)
    # A tag can break out of its code span by starting a line, and viewers differ on tables. Then none is spared.
    if any(token.type in _LIVE for dialect in ("gfm-like", "commonmark") for token in _tokens(text, dialect)):
        text = _OPENER.sub(lambda opener: _ESCAPES[opener[0]], markdown)
    # An open fence would be closed by the start of the next one, and turn that one's text into Markdown.
    for fence in fences(f"{text}\n\nThe next paragraph."):
        if fence.lines.stop > text.count("\n") + 2:
            text += f"\n{fence.mark}"
    return text


def _tokens(markdown: str, dialect: str) -> Iterator["Token"]:
    """Parse Markdown, and yield its blocks with what is inside them.

    >>> [token.type for token in _tokens("`a` <b>", "commonmark")]
    ['paragraph_open', 'inline', 'code_inline', 'text', 'html_inline', 'paragraph_close']
    """
    from markdown_it import MarkdownIt

    for block in MarkdownIt(dialect, {"linkify": False}).parse(markdown):
        yield block
        yield from block.children or ()
