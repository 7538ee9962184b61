"""The form in which a quote and a document are compared, with the differences that don't count taken out."""

import re
import unicodedata

JOINT = "\x01"  # Stands for a line end inside a hyphenated word.
UNSPACED = "\u0e00-\u0eff\u3041-\u30fa\u30fc\u3005\u3007\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff"
LETTER = rf"[^\W\d_{UNSPACED}]"
WORD = re.compile(rf"[{UNSPACED}]|[^\W{UNSPACED}]+(?:['’.,-][^\W{UNSPACED}]+)*")

# Applied before NFKC, which would turn 10² into 102 and 1½ into 11/2.
_RAISED = re.compile("[²³¹⁰⁴-⁹₀-₉]+|[¼-¾⅐-⅞①-⑳™]")
_SAME = {
    **dict.fromkeys("\"“”„‟‘’‚‛«»‹›「」『』ʼ′", "'"), **dict.fromkeys("‐‑‒–−\ufffe", "-"),
    **dict.fromkeys("—―", " - "), **dict.fromkeys("\u200b\u200c\u200d\u200e\u200f\u2060\ufeff`", ""),
    **dict.fromkeys(f"|{JOINT}", " "), "⁄": "/", "。": ". ", "、": ", ", "\xad\n": "-\n", "\xad": "",
}
_SOLID = rf"[^\W_{UNSPACED}]"
_ESCAPE = re.compile(r"\\+(?=[!-/:-@\[\]-`{-~])")
_EMPHASIS = re.compile(r"[*_]+")
_IS_SOLID = re.compile(_SOLID).match
_DASHES = re.compile(r"--+")
_BROKEN_WORD = re.compile(rf"-(?<={LETTER}-)[^\S\n]*+\n\s*+(?={LETTER})")
_CELL = re.compile(r'"[^"\n]*"|,')


def fold(text: str) -> str:
    r"""Even out case, ligatures, quote marks, dashes and Markdown; each line end stays, or becomes a JOINT.

    >>> fold("**Conﬁdential** “termi-\nnation” | a_b * 10²")
    "confidential 'termi\x01nation'   a_b * 10 2"
    """
    if not text.isascii():
        text = unicodedata.normalize("NFKC", _RAISED.sub(r" \g<0>", text.replace("，", ", ")))
    text = _ESCAPE.sub("", text.casefold())
    for mark, plain in _SAME.items():
        text = text.replace(mark, plain)
    if "*" in text or "_" in text:
        text = _EMPHASIS.sub(_unless_emphasis, text)
    return _BROKEN_WORD.sub(lambda gap: JOINT * gap[0].count("\n"), _DASHES.sub(" - ", text))


def _unless_emphasis(marks: re.Match[str]) -> str:
    """Keep stars and underscores that are an operator or part of a name.

    >>> fold("2*3 is _not_ 2 ** 3")
    '2*3 is not 2 ** 3'
    """
    before, after = marks.string[marks.start() - 1:marks.start()], marks.string[marks.end():marks.end() + 1]
    is_meant = (_IS_SOLID(before) and _IS_SOLID(after)) or (before.isspace() and after.isspace())
    return marks[0] if is_meant else ""


def part_cells(rows: str) -> str:
    """Set a CSV file's cells apart, so that two numbers with a comma between them are not read as one.

    >>> part_cells('7,250,"1,500"'), part_cells("7,25;1,5;a;b")
    ('7, 250, "1,500"', '7,25;1,5;a;b')
    """
    if rows.count(";") * 2 > rows.count(","):
        return rows
    return _CELL.sub(lambda found: ", " if found[0] == "," else found[0], rows)
