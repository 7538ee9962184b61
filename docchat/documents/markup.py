"""What a reader of an HTML page sees, on the lines where the source has it."""

import html
import re
import unicodedata

_INLINE = frozenset(
    "a abbr b bdi bdo big cite code data del dfn em font i ins kbd mark q s samp small span "
    "strike strong sub sup time tt u var wbr".split()
)
_MARKUP = re.compile(
    r"""<!--.*?(?:-->|\Z)
      | <(script|style)(?=[\s>]).*?(?:</\1\s*>|\Z)
      | <[!?][^<>]*+>
      | </?([a-z][^\s/<>]*+)(?:=\s*+"[^"]*+"|=\s*+'[^']*+'|[^<>])*+>""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
_ENTITY = re.compile(r"&#?\w{1,32};?")
_BREAK = re.compile(r"(?=</?(?:p|div|br|tr|li|h[1-6]|table|blockquote|pre)\b)", re.IGNORECASE)


def visible_text(source: str) -> str:
    r"""Drop tags, comments, scripts and styles and decode entities, keeping every line where it was.

    >>> visible_text('<style>\np {}</style><p\nid="a>b">Caf&eacute; <b>o</b>pen&#10;if 1 < 2</p>')
    '\n\nCafé open if 1 < 2 '
    """
    text = _MARKUP.sub(
        lambda tag: "\n" * tag[0].count("\n") or ("" if (tag[2] or "").lower() in _INLINE else " "), source
    )
    text = _ENTITY.sub(lambda entity: re.sub("[\r\n]", " ", html.unescape(entity[0])), text)
    return unicodedata.normalize("NFC", text)


def flowed_text(source: str) -> str:
    r"""Lay HTML out afresh, a line for each paragraph or table row, where its own lines do not matter.

    >>> flowed_text("<p>Fees are\ndue</p><table><tr><td>May</td><td>$5</td></tr></table>")
    'Fees are due\nMay $5'
    """
    lines = visible_text(_BREAK.sub("\n", " ".join(source.split()))).split("\n")
    return "\n".join(" ".join(words) for line in lines if (words := line.split()))
