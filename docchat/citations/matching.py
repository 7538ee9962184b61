"""Whether a quote is in a text: the same words and numbers in the same order, none of them cut."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cached_property

from docchat.citations.folding import JOINT, LETTER, UNSPACED, WORD, fold

LONGEST_SKIP = 400

_TOKEN = re.compile(rf"(?P<word>(?:{LETTER}|{JOINT})+)|(?P<number>\d+(?:[.,]\d+)*)|\S")
# White space, with the marks that start a line of a list, block quote, comment or table rule.
_GAP = r"(?:\n *+[>#•*/:=-]++(?: ++[:>-]++)*+(?!\S)|\s)"
_ELLIPSIS = re.compile(r"[\[(] ?\.{3,} ?[\])]|\.(?: ?\.){2,}")
_SOLID = rf"[^\W{UNSPACED}]"
_NUMERAL = "[〇零一二两兩三四五六七八九十百千万萬亿億]"
_CUT_AT_START = re.compile(
    rf"""(?<={_SOLID}){_SOLID} | (?<={JOINT}). | (?<={LETTER}-){LETTER} | (?<=\d[-.,:/])\d
       | (?<=-)(?<!{LETTER}-)[$€£¥.]?\d | (?<=\.)(?<![\w.)']\.)\d | (?<=-[$€£¥])\d
       | (?<={_NUMERAL}){_NUMERAL} | (?<=[不未无無非没沒负負])[{UNSPACED}] | (?<=[负負])\d""", re.VERBOSE)
_CUT_AT_END = re.compile(
    rf"""(?<={_SOLID})(?:{_SOLID}|{JOINT}) | (?<={LETTER})(?:-{LETTER}|'t\b) | (?<=\d)[-.,:/]\d
       | (?<={_NUMERAL}|\d){_NUMERAL}""", re.VERBOSE)
_NEGATION = re.compile(
    r"not?|never|none|nor|neither|cannot|without|non(?:-.*)?|\w+n't|nicht|kein\w{0,2}|nie|niemals|ohne"
    r"|ne|pas|jamais|sans|nunca|não|niet|geen|не|нет|[不未无無非没沒勿别別안않못]")


class Quote:
    """A quote, ready to be looked for in folded text. An ellipsis in it may stand for a short stretch.

    >>> text = fold("The tenant is unable to pay within 130 days, and may not sublet.")
    >>> [text[start:end] for start, end in Quote("the Tenant … within 130 days.").spans(text)]
    ['the tenant is unable to pay within 130 days']
    >>> [list(Quote(words).spans(text)) for words in ("able to pay", "30 days", "may … sublet")]
    [[], [], []]
    """

    def __init__(self, words: str, in_cells: bool = False) -> None:
        """Prepare the words; `in_cells` lets a comma between digits be the border of two CSV cells."""
        self.words, self._in_cells = words, in_cells
        self._whole = _trim(fold(words))
        self._pieces = [piece for part in _ELLIPSIS.split(self._whole) if (piece := _trim(part))]
        self.has_words = bool(WORD.search(self._whole))
        self.reach = 3 * len(words) + LONGEST_SKIP * len(self._pieces)
        self._longest = max(re.findall(rf"{LETTER}+|\w", self._whole), key=len, default="")

    @cached_property
    def _readings(self) -> list[list[re.Pattern[str]]]:
        """The patterns to find in turn: with dots as the document's own, and then as skips."""
        readings = [[self._whole]] + [self._pieces] * (self._pieces != [self._whole])
        return [[_pattern(piece, self._in_cells) for piece in reading] for reading in readings]

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        """Yield where each occurrence starts and ends."""
        if self._longest not in text.replace(JOINT, ""):
            return
        for first, *rest in self._readings:
            for start, end in _whole_matches(first, text, 0, len(text)):
                ends = {end}
                for pattern in rest:
                    ends = {after for before in ends
                            for at, after in _whole_matches(pattern, text, before, before + self.reach)
                            if _may_skip(text[before:at])}
                if ends:
                    yield start, min(ends)


def _trim(piece: str) -> str:
    """Drop the punctuation and quote marks that open and close a folded quote.

    >>> _trim("... 'ninety days.' "), _trim(".5 mg")
    ('ninety days', '.5 mg')
    """
    return re.sub(r"^(?:[\s,;:'*]|\.{2,}|\.(?!\d))+", "", piece).rstrip(" \t\n.,;:!?'*")


def _pattern(piece: str, in_cells: bool) -> re.Pattern[str]:
    r"""Compile folded words: two words or two numbers need space between them, and the rest may have some.

    >>> [bool(_pattern("not able", False).search(text)) for text in ("not\n> able", "notable")]
    [True, False]
    """
    parts, previous = [], None
    for token in _TOKEN.finditer(piece):
        if parts:
            parts.append(_GAP + ("+" if token.lastgroup and token.lastgroup == previous else "*"))
        previous = token.lastgroup
        if token["word"]:
            parts.append(f"{JOINT}*+".join("-?" if letter == JOINT else letter for letter in token[0]))
        elif token[0] == "-":
            parts.append(f"(?:-|{JOINT}++)")
        else:
            parts.append(re.escape(token[0]).replace(",", ", ?" if in_cells and token["number"] else ","))
    return re.compile("".join(parts))


def _whole_matches(pattern: re.Pattern[str], text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Yield the matches that neither begin nor end inside a word or number.

    >>> list(_whole_matches(re.compile("5"), "-5 1.5 5,000 15 5", 0, 99))
    [(16, 17)]
    """
    while found := pattern.search(text, start, end):
        first, last = found.span()
        neighbours = text[first - 1:first] + text[last:last + 1]
        has_accent = any(unicodedata.category(mark)[0] == "M" and "\u0300" <= mark < "\u0e00"
                         for mark in neighbours)
        if not (has_accent or _CUT_AT_START.match(text, first) or _CUT_AT_END.match(text, last)):
            yield first, last
        start = first + 1


def _may_skip(skipped: str) -> bool:
    """Tell whether an ellipsis may stand for a text: a short one, with no negation at either edge or alone.

    >>> [_may_skip(text) for text in (" in any case ", " not, without consent, ", " does not ever ")]
    [True, False, False]
    """
    if len(skipped) > 4 * LONGEST_SKIP or len(" ".join(skipped.split())) > LONGEST_SKIP:
        return False
    words = WORD.findall(skipped.replace(JOINT, ""))
    return not any(map(_NEGATION.fullmatch, words if len(words) <= 3 else (words[0], words[-1])))
