"""The words of one line of Markdown, without its marks, code, addresses or citations."""

import re

from docchat.utils.markdown import parser

BULLET = re.compile(r"[\s>]*(?:[-*+]|\d{1,3}[.)])\s+")
QUOTATION = re.compile(r"\s*>\s*(?=\[.*\]\s*$)")
_HEADING = re.compile(r"[\s>]*#{1,6}\s")
_BRACKETED = re.compile(r"\[[^\[\]]*\]|【[^【】]*】|<[a-z ]+>")
_PLAIN_NAME = re.compile(r"[\w./-]+")
# What is left round the gap where a citation or address was: empty brackets, and space before punctuation.
_LEFT_OVER = re.compile(r" ?\([ ,;]*\)|[ ,]+(?=[.,;:!?](?: |$))")
# Addresses, control characters, and marks of Markdown that had no partner.
_UNSAID = re.compile(
    r"\bhttps?://\S*[^\s.,;:)]|[\[\]【】`\x00-\x1f\x7f-\x9f\ud800-\udfff]"
    r"|\*+(?=\S)|(?<=\S)\*+|~~|\b_+|_+\b|#+\s*$"
)


def prose(markdown: str, starts_line: bool = True) -> str:
    """Give what a person would read aloud. No brackets are left, since the model acts out what they hold.

    >>> prose('2. **Notice** is [90 days](https://example.com) [a.pdf p.3 "ninety days"] [laughs]')
    'Notice is 90 days'
    >>> prose('> [notes.md:3 "Maria owns the budget."]')
    'Maria owns the budget.'
    >>> prose("| North | 10.50 |"), prose("|---|:-:|"), prose("## Call `shipping` `with(x=1)`")
    ('North, 10.50', '', 'Call shipping')
    """
    from docchat.citations import find, mark

    if starts_line and QUOTATION.match(markdown) and len(cited := find(markdown)) == 1:
        markdown = cited[0].place.quote or ""
    markdown = mark(markdown, lambda index, mention: "")
    if starts_line:
        if marker := BULLET.match(markdown) or _HEADING.match(markdown):
            markdown = markdown[marker.end() :]
        elif markdown.lstrip().startswith("|"):
            markdown = ", ".join(filter(None, map(str.strip, markdown.split("|"))))
        markdown = markdown.lstrip("> ")
    text = _inline_text(markdown)
    while _BRACKETED.search(text):  # Brackets may nest.
        text = _BRACKETED.sub(" ", text)
    text = " ".join(_UNSAID.sub("", " ".join(text.split())).split())
    text = _LEFT_OVER.sub("", text).lstrip(",;: ")
    return text if any(map(str.isalnum, text)) else ""


def stands_alone(line: str) -> bool:
    """Tell whether a line is a heading, item, table row or quotation, whose end needs a pause.

    >>> stands_alone("- Ann"), stands_alone("Ann and")
    (True, False)
    """
    return line.lstrip().startswith("|") or any(kind.match(line) for kind in (BULLET, _HEADING, QUOTATION))


def _inline_text(markdown: str) -> str:
    """Keep the text of emphasis and links, and of code only where it is one plain name in the sentence.

    >>> _inline_text("_Q&amp;A_ in `notes.md`![chart](a.png)<br>`rm -rf x`")
    'Q&A in notes.md  '
    """
    said = []
    for token in parser().parseInline(markdown)[0].children or []:
        is_name = token.type == "code_inline" and _PLAIN_NAME.fullmatch(token.content)
        if token.type == "text" or is_name:
            said.append(token.content)
        elif token.type in ("html_inline", "code_inline"):
            said.append(" ")
    return "".join(said)
