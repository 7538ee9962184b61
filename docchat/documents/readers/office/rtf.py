"""Readies RTF for anydoc, which would run deleted words into the text and drop headers and comments."""

import re
import struct

from docchat.documents.notation import raised

_TOKEN = re.compile(rb"\\bin(\d+) ?|\\([a-z]+)(-?\d+)? ?|\\'..|\\.|[{}]|[^\\{}]+", re.DOTALL)
_MARGIN = re.compile(rb"\{\s*(?:\\\*\s*)?\\(header|footer|annotation)[lrf]?(?![a-z])")
_RAISED = re.compile(rb"(\\(?:super\b|up[1-9]\d*+)(?:\\[a-z]+-?\d*+|\s)*+)([-+\d]+)(?=[}\\])")
_CHARACTERS = {b"u", b"tab", b"line", b"emdash", b"endash", b"lquote", b"rquote", b"ldblquote", b"rdblquote"}
MARGIN_MARK = "\ufdd0"
"""Follows the label of each moved part, so that empty and repeated ones can be told and dropped."""


def amend_rtf(data: bytes) -> tuple[bytes, bool]:
    r"""Drop tracked deletions and move margins to the end; also say whether the file is whole.

    >>> amended, is_whole = amend_rtf(rb"{\rtf1{\header Draft}Notice is {\deleted 30}90}")
    >>> print(amended.decode(), is_whole)
    {\rtf1Notice is {\deleted }90\par\pard{\uc0 Header:\u-560 { Draft}}} True
    """
    data = _RAISED.sub(lambda run: run[1] + _escaped(raised(run[2].decode()).encode()), data)
    body, margins = bytearray(), bytearray()
    out, margin_depth, at = body, 0, max(data.find(b"{"), 0)
    deleted: list[bool] = []
    while token := _TOKEN.match(data, at):
        start, at, word = at, token.end() + int(token[1] or 0), token[2]
        text = data[start:at]
        if text == b"{":
            deleted.append(deleted[-1] if deleted else False)
            if out is body and (margin := _MARGIN.match(data, start)):
                out, margin_depth, at = margins, len(deleted), margin.end()
                label = margin[1].replace(b"annotation", b"comment").title()
                text = rb"\par\pard{\uc0 %s:\u-560 {" % label
        elif text == b"}":
            deleted.pop()
            if not deleted:
                return bytes(body + margins + text), True
            if out is margins and len(deleted) < margin_depth:
                margins += b"}}"
                out = body
                continue
        elif word in (b"deleted", b"plain"):
            deleted[-1] = word == b"deleted" and token[3] != b"0"
        elif deleted[-1] and (word is None or word in _CHARACTERS):
            continue
        is_binary = bool(token[1])
        out += text if is_binary or text.isascii() else _escaped(text)
    return bytes(body), False


def _escaped(text: bytes) -> bytes:
    r"""Rewrite raw UTF-8, which scripts put in RTF against its rules, as Unicode escapes.

    >>> _escaped("né".encode()).decode(), _escaped(b"n\xe9")
    ('{\\uc0\\u110 \\u233 }', b'n\xe9')
    """
    try:
        units = re.sub("[\r\n]", "", text.decode()).encode("utf-16-le")
    except UnicodeError:
        return text
    return rb"{\uc0%s}" % b"".join(rb"\u%d " % unit for (unit,) in struct.iter_unpack("<h", units))
