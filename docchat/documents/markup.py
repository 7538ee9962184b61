"""What a reader of an HTML page or a JSON file sees, on the lines where the source has it."""

import html
import re
import unicodedata

from docchat.documents.notation import raised, struck, table_row

JSON_ENDINGS = (".json", ".jsonl", ".ndjson")
LONGEST_ROW = 2_000
WIDEST_CELL = 50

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
_STRUCK = re.compile(
    r"""<(?:(del|s|strike)(?=[\s>])|([a-z]++)(?=[^<>]{0,300}line-through))[^<>]*+>
        (?P<words>(?:[^<]++|<(?!/(?:\1|\2)\s*>))*+)""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
_MAY_STRIKE = re.compile(r"</(?:del|s|strike)\s*>|line-through", re.IGNORECASE)
_SUPERSCRIPT = re.compile(r"(<sup\b[^<>]*+>(?:<[a-z][^<>]*+>){0,4}+)([-+−\d]++)(?=<)", re.IGNORECASE)
_COLUMN_SPAN = re.compile(r"""colspan\s*=\s*["']?(\d{1,4})""", re.IGNORECASE)
# Unicode keeps these characters for a program's own use. They stand for tags until the tags are all gone.
_STRIKE, _STRIKE_END, _ROW, _ROW_END, _CELL, _SPANNED = _STAND_INS = "\ufdd1\ufdd2\ufdd3\ufdd4\ufdd5\ufdd6"
_STRUCK_WORDS = re.compile(f"{_STRIKE}([^{_STRIKE}{_STRIKE_END}]*+){_STRIKE_END}")
_WORDS_OF_A_CELL = re.compile(f"[^{_STAND_INS}]+")
_ROW_TEXT = re.compile(f"{_ROW}[^{_ROW}{_ROW_END}]*+")
_STAND_IN = re.compile(f"[{_STAND_INS}]")
_JSON_ESCAPES = re.compile(r"\\\\|(?:\\u(?!00[0-9])[0-9a-fA-F]{4})++")
_BREAK = re.compile(r"(?=</?(?:p|div|br|tr|li|h[1-6]|table|blockquote|pre)\b)", re.IGNORECASE)


def visible_text(source: str) -> str:
    r"""Drop tags, comments, scripts and styles and decode entities, keeping every line where it was.

    >>> visible_text('<style>\np {}</style><p\nid="a>b">Caf&eacute; <b>o</b>pen&#10;if 1 < 2</p>')
    '\n\nCafé open if 1 < 2 '

    A table's row is put on the line where its text starts. Struck words and raised digits are marked.

    >>> visible_text("<tr><td>Fee\n<td>\n<td><del>40</del> 10<sup>2</sup></tr>\nNext").split("\n")
    [' Fee |  | ~~40~~ 10²', '', ' ', 'Next']
    """
    text = _SUPERSCRIPT.sub(lambda run: run[1] + raised(run[2]), source)
    if _MAY_STRIKE.search(text):
        text = _STRUCK.sub(_with_strike_marks, text)
    text = _MARKUP.sub(_in_place_of, text)
    text = _ENTITY.sub(lambda entity: re.sub("[\r\n]", " ", html.unescape(entity[0])), text)
    text = _STRUCK_WORDS.sub(lambda run: _WORDS_OF_A_CELL.sub(lambda words: struck(words[0]), run[1]), text)
    text = _STAND_IN.sub(" ", _ROW_TEXT.sub(lambda row: _as_row(row[0]), text))
    return unicodedata.normalize("NFC", text)


def _with_strike_marks(element: re.Match[str]) -> str:
    """Put stand-ins round the words of a struck element, after its opening tag.

    >>> _with_strike_marks(_STRUCK.search("<s>40</s>")) == f"<s>{_STRIKE}40{_STRIKE_END}"
    True
    """
    return element[0].removesuffix(element["words"]) + _STRIKE + element["words"] + _STRIKE_END


def _in_place_of(tag: re.Match[str]) -> str:
    r"""Give what takes the place of a tag: its line ends, and a space or stand-in if it parts words.

    >>> [_in_place_of(_MARKUP.match(tag)) for tag in ("<b>", "<p>", "<p\nid=a>")]
    ['', ' ', '\n']
    """
    name, line_ends = (tag[2] or "").lower(), "\n" * tag[0].count("\n")
    opens = not tag[0].startswith("</")
    if opens and name == "tr":
        return _ROW + line_ends
    if name in ("tr", "table"):
        return _ROW_END + line_ends
    if opens and name in ("td", "th"):
        span = _COLUMN_SPAN.search(tag[0])
        more_columns = min(int(span[1]), WIDEST_CELL) - 1 if span else 0
        return _CELL + _SPANNED * more_columns + line_ends
    if line_ends or name in _INLINE:
        return line_ends
    return " "


def _as_row(text: str) -> str:
    r"""Put a row's cells on one line, followed by the line ends that it had. One that lays out a page is left alone.

    >>> _as_row(f"\n{_CELL}{_SPANNED}Total\n{_CELL}5")
    '\n Total |  | 5\n'
    """
    before, *cells = text.split(_CELL)
    if len(cells) < 2 or len(" ".join(text.split())) > LONGEST_ROW:
        return text
    columns = []
    for cell in cells:
        columns += [cell.replace(_SPANNED, ""), *[""] * cell.count(_SPANNED)]
    words = "".join(columns)
    line_ends_before = words.count("\n", 0, len(words) - len(words.lstrip()))
    line_ends_after = words.count("\n") - line_ends_before
    return before.removeprefix(_ROW) + "\n" * line_ends_before + " " + table_row(columns) + "\n" * line_ends_after


def unescaped_json(source: str) -> str:
    r"""Write the letters that JSON gives as \u escapes, keeping every line where it was.

    >>> unescaped_json(r'{"a": "K\u00fcndigung \ud83d\ude00", "b": "\\u00fc\u000a"}')
    '{"a": "Kündigung 😀", "b": "\\\\u00fc\\u000a"}'
    """

    def letters(escapes: re.Match[str]) -> str:
        """Decode a run of escapes, which may be the halves of one character. An escaped backslash starts none."""
        if escapes[0] == "\\\\":
            return escapes[0]
        return bytes.fromhex(escapes[0].replace("\\u", "")).decode("utf-16-be", "replace")

    if "\\u" not in source:
        return source
    return unicodedata.normalize("NFC", _JSON_ESCAPES.sub(letters, source))


def flowed_text(source: str) -> str:
    r"""Lay HTML out afresh, a line for each paragraph or table row, where its own lines do not matter.

    >>> flowed_text("<p>Fees are\ndue</p><table><tr><td>May</td><td>$5</td></tr></table>")
    'Fees are due\nMay | $5'
    """
    lines = visible_text(_BREAK.sub("\n", " ".join(source.split()))).split("\n")
    # A row is written again, to keep the spaces that stand for its empty cells.
    return "\n".join(filter(None, (table_row(re.split(r"(?<= )\|(?= )", line)) for line in lines)))
