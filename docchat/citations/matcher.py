"""Whether a quote is in a text: the same words and numbers in the same order, none of them cut."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import lru_cache

import regex

from docchat.citations.normal_form import JOINT, LETTER, ROW_END, WORD, fold
from docchat.utils.text import UNSPACED

LONGEST_SKIP = 400
MOST_SPACES_A_LETTER = 3
"""How much longer than its words a stretch of a document may be, for its white space and markup."""
WORDS_TO_SIFT_BY = 8

_TOKEN = regex.compile(rf"(?P<word>(?:{LETTER}|{JOINT})+)|(?P<number>\d+(?:[.,]\d+)*)|\S")
_SPACED_HYPHEN = regex.compile(rf"(?<={LETTER})- (?={LETTER})")
_ANY_HYPHEN = regex.compile(rf"(?<={LETTER})- ?(?={LETTER})")
_ELLIPSIS = re.compile(r"[\[(] ?\.{3,} ?[\])]|\.(?: ?\.){2,}")
_SOLID = rf"[^\W{UNSPACED}]"
_NUMERAL = "[〇零一二两兩三四五六七八九十百千万萬亿億]"
_CUT_AT_START = regex.compile(
    rf"""(?<={_SOLID}){_SOLID} | (?<={JOINT}). | (?<={LETTER}-){LETTER} | (?<=\d[-.,:/])\d
       | (?<=-)(?<!{LETTER}-)[$€£¥.]?\d | (?<=\.)(?<![\w.)']\.)\d | (?<=-[$€£¥])\d
       | (?<={_NUMERAL}){_NUMERAL} | (?<=[不未无無非没沒负負])[{UNSPACED}] | (?<=[负負])\d""",
    regex.VERBOSE,
)
_CUT_AT_END = regex.compile(
    rf"""(?<={_SOLID})(?:{_SOLID}|{JOINT}) | (?<={LETTER})(?:-{LETTER}|'t\b) | (?<=\d)[-.,:/]\d
       | (?<={_NUMERAL}|\d){_NUMERAL}""",
    regex.VERBOSE,
)
_NEGATION = re.compile(
    r"not?|never|none|nor|neither|cannot|without|non(?:-.*)?|\w+n't|nicht|kein\w{0,2}|nie|niemals|ohne"
    r"|ne|pas|jamais|sans|nunca|não|niet|geen|не|нет|[不未无無非没沒勿别別안않못]"
)
# These hold a negation's word, but deny nothing.
_IDIOM = re.compile(r"not\s+limited\s+to|without\s+limit\w+|whether\s+or\s+not|not\s+only|\bno\.\s*\d")


class Quote:
    """A quote, ready to be looked for in folded text. An ellipsis in it may stand for a short stretch.

    >>> text = fold("The tenant is unable to pay within 130 days, and may not sublet.")
    >>> [text[start:end] for start, end in Quote("the Tenant … within 130 days.").spans(text)]
    ['the tenant is unable to pay within 130 days']
    >>> [list(Quote(words).spans(text)) for words in ("able to pay", "30 days", "may … sublet")]
    [[], [], []]
    """

    def __init__(self, words: str, in_cells: bool = False, is_typeset: bool = False) -> None:
        """Prepare the words. `in_cells` lets a comma part two numbers; `is_typeset` doubts every hyphen."""
        self.words, self._in_cells = words, in_cells
        doubtful_hyphen = _ANY_HYPHEN if is_typeset else _SPACED_HYPHEN
        whole = _trim(doubtful_hyphen.sub(JOINT, fold(words)))
        pieces = [piece for part in _ELLIPSIS.split(whole) if (piece := _trim(part))]
        # Dots may be the document's own, so they are tried as they stand and then as skips.
        self._readings = [[whole]]
        if pieces != [whole]:
            self._readings.append(pieces)
        self.has_ellipsis = len(pieces) > 1
        self.needs = sorted(regex.findall(rf"{LETTER}+|\d+|[{UNSPACED}]", whole), key=len)[-WORDS_TO_SIFT_BY:]
        """The longest words, without which a text is not worth searching."""
        self.reach = MOST_SPACES_A_LETTER * len(words) + LONGEST_SKIP * len(pieces)
        """The most characters that an occurrence is likely to cover."""

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        """Yield where each occurrence starts and ends."""
        joined = text.replace(JOINT, "")
        if not all(word in joined for word in self.needs):
            return
        for pieces in self._readings:
            rest: list[tuple[int, int]] | None = None
            for piece in reversed(pieces):
                found = _whole_matches(_pattern(piece, self._in_cells, JOINT in text), text)
                if rest is not None:
                    found = _leading_to(rest, found, text)
                rest = list(found)
                if not rest:
                    break
            yield from rest or []


def _leading_to(rest: list[tuple[int, int]], pieces: Iterable[tuple[int, int]], text: str) -> Iterator[tuple[int, int]]:
    """Join each piece to the nearest span of the rest of its quote that an ellipsis can reach.

    >>> [list(_leading_to([(6, 7)], [(0, 1)], text)) for text in ("a and b", "a not b")]
    [[(0, 7)], []]
    """
    for start, end in pieces:
        farthest = end + (1 + MOST_SPACES_A_LETTER) * LONGEST_SKIP
        for index in range(bisect_left(rest, (end,)), bisect_left(rest, (farthest,))):
            resumes = rest[index][0]
            if _may_skip(text[end:resumes], text[resumes]):
                yield start, rest[index][1]
                break


def _trim(piece: str) -> str:
    """Drop the punctuation and quote marks that open and close a folded quote.

    >>> _trim("... 'ninety days.' "), _trim(".5 mg")
    ('ninety days', '.5 mg')
    """
    return re.sub(r"^(?:[\s,;:'*]|\.{2,}|\.(?!\d))+", "", piece).rstrip(" \t\n.,;:!?'*")


@lru_cache(maxsize=32)
def _pattern(piece: str, in_cells: bool, has_joints: bool) -> re.Pattern[str]:
    r"""Compile folded words: two words or two numbers need space between them, and the rest may have some.

    >>> [bool(_pattern("not able", False, False).search(text)) for text in ("not\n able", "notable")]
    [True, False]
    """
    parts: list[str] = []
    previous = None
    for token in _TOKEN.finditer(piece):
        if token.lastgroup and token.lastgroup == previous:
            parts.append(r"\s++")
        elif parts:
            parts.append(r"\s*+")
        previous = token.lastgroup
        if token["word"]:
            # A joint in the quote may be a hyphen or nothing; one in the text may come between any two letters.
            letters = (letter.replace(JOINT, r"(?:\s*+-\s*+)?") for letter in token[0])
            between_letters = f"{JOINT}*+" if has_joints else ""
            parts.append(between_letters.join(letters))
        elif token[0] == "-":
            parts.append(f"(?:-|{JOINT}++)")
        elif in_cells and token["number"]:
            parts.append(re.escape(token[0]).replace(",", ", ?"))
        else:
            parts.append(re.escape(token[0]))
    return re.compile("".join(parts))


def _whole_matches(pattern: re.Pattern[str], text: str) -> Iterator[tuple[int, int]]:
    """Yield the matches that neither begin nor end inside a word or number.

    >>> list(_whole_matches(re.compile("5"), "-5 1.5 5,000 15 5"))
    [(16, 17)]
    """
    start = 0
    while found := pattern.search(text, start):
        first, last = found.span()
        if not (_CUT_AT_START.match(text, first) or _CUT_AT_END.match(text, last)):
            yield first, last
        start = first + 1


def _may_skip(skipped: str, next_letter: str) -> bool:
    r"""Tell whether an ellipsis may stand for a text: a short one with no negation, in one row or of whole rows.

    >>> [_may_skip(text, "5") for text in (" in any case ", " if it is not late, ", f" 7{ROW_END}\ncosts ")]
    [True, False, False]
    """
    if len(" ".join(skipped.split())) > LONGEST_SKIP or has_negation(skipped):
        return False
    if ROW_END not in skipped:
        return True
    # Whole rows may be left out, provided that the quote goes on with a row's label.
    rest_of_row, *_, start_of_row = skipped.split(ROW_END)
    return not rest_of_row.strip() and not start_of_row.strip() and next_letter.isalpha()


def has_negation(folded: str) -> bool:
    """Tell whether folded text denies something.

    >>> has_negation("if it doesn't rain"), has_negation("including but not limited to")
    (True, False)
    """
    words = WORD.findall(_IDIOM.sub(" ", folded.replace(JOINT, "")))
    return any(map(_NEGATION.fullmatch, words))
