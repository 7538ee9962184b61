"""The form in which a quote and a document are compared, with the differences that don't count taken out."""

import re
import unicodedata
from collections.abc import Iterable

import regex  # Its \w takes in combining marks, and it compiles wide ranges far sooner than `re` does.

from docchat.utils.text import UNSPACED

JOINT = "\x01"  # Stands for a line end inside a hyphenated word.
ROW_END = "\v"  # White space that marks the end of a table's row.
LETTER = rf"[^\W\d_{UNSPACED}]"
WORD = regex.compile(rf"[{UNSPACED}]|[^\W{UNSPACED}]+(?:['’.,-][^\W{UNSPACED}]+)*")

# Raised digits are a footnote's mark after a word or an amount, but a power in 10⁶ or m².
FOOTNOTE = regex.compile(r"(?<=\p{L}{3}|,\d{3}|[.,;:%)”])[²³¹⁰⁴-⁹]+|(?<=[.,;])\[\d{1,3}\](?!\()|\[\^\w{1,12}\]")

# Applied before NFKC, which would turn 10² into 102 and 1½ into 11/2.
_RAISED = re.compile("[²³¹⁰⁴-⁹₀-₉]+|[¼-¾⅐-⅞①-⑳™]")
# A footnote's own text starts with its mark, which is no part of its first word.
_OPENING_MARK = re.compile(r"(?m)^[^\S\n]*[²³¹⁰⁴-⁹]+(?=[^\W\d_]{2}|[AI] )")
_SAME = {
    **dict.fromkeys('"“”„‟‘’‚‛«»‹›「」『』ʼ′', "'"),
    **dict.fromkeys("‐‑‒–−\ufffe", "-"),
    **dict.fromkeys("—―", " - "),
    **dict.fromkeys("\u200b\u200c\u200d\u200e\u200f\u2060\ufe0f\ufeff`", ""),
    **dict.fromkeys(f"|{JOINT}", " "),
    "⁄": "/",
    "。": ". ",
    "、": ", ",
    "\xad\n": "-\n",
    "\xad": "",
}
_SOLID = rf"[^\W_{UNSPACED}]"
_ESCAPE = re.compile(r"\\\\*+(?=[!-/:-@\[\]-`{-~])")
# Stars and underscores, unless they are inside a name or stand alone as an operator.
_EMPHASIS = regex.compile(rf"[*_](?<![*_].)(?!(?<={_SOLID}.)[*_]*+{_SOLID}|(?<=\s.)[*_]*+\s)[*_]*+")
_DASHES = re.compile(r"--+")
_BROKEN_WORD = regex.compile(rf"-(?<={LETTER}-)[^\S\n]*+\n\s*+(?={LETTER})")
_HYPHEN_AT_END = re.compile(r"-[^\S\n]*+\n")
_COMMA_OUTSIDE_QUOTES = re.compile(r'(?P<quoted>"[^"\n]*")|,')


def fold(text: str) -> str:
    r"""Even out case, ligatures, quote marks, dashes and Markdown; each line end stays, or becomes a JOINT.

    >>> fold("**Conﬁdential** “termi-\nnation” | a_b * 10²")
    "confidential 'termi\x01nation'   a_b * 10 2"
    """
    if not text.isascii():
        text = _OPENING_MARK.sub(r"\g<0> ", text.replace("，", ", "))
        text = unicodedata.normalize("NFKC", _RAISED.sub(r" \g<0>", text))
    text = _ESCAPE.sub("", text.casefold())
    for mark, plain in _SAME.items():
        text = text.replace(mark, plain)
    if "*" in text or "_" in text:
        text = _EMPHASIS.sub("", text)
    return str(_BROKEN_WORD.sub(lambda gap: JOINT * gap[0].count("\n"), _DASHES.sub(" - ", text)))


def may_hold(text: str, words: Iterable[str]) -> bool:
    """Tell, far sooner than by folding it, whether a text could hold some folded words.

    >>> may_hold("Served in 12 ms", ["served", "13"]), may_hold("conﬁdential", ["confidential"])
    (False, True)
    """
    if not text.isascii() or "`" in text or _HYPHEN_AT_END.search(text):
        return True
    return all(map(text.lower().__contains__, words))


def part_cells(rows: str) -> str:
    """Set a CSV file's cells apart, so that two numbers with a comma between them are not read as one.

    >>> part_cells('7,250,"1,500"'), part_cells("7,25;1,5;a;b")
    ('7, 250, "1,500"', '7,25;1,5;a;b')
    """
    if rows.count(";") * 2 > rows.count(","):  # Semicolons part the cells, so commas are decimal marks.
        return rows
    return _COMMA_OUTSIDE_QUOTES.sub(lambda found: found["quoted"] or ", ", rows)
