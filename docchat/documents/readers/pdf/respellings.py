"""Characters that only their boxes can explain: loose accents, nameless glyphs, and the gaps in letter-spaced words."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import MutableSequence, Sequence

from docchat.documents.readers.pdf.typeset import NAMELESS

_ACCENTS = dict(
    zip("`´ˆ^˜~¯˘˙¨˚˝ˇ¸˛", "\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328")
)
"""Each accent that can stand alone, with its combining form."""
_ODD = re.compile(f"[{re.escape(''.join(_ACCENTS))}{NAMELESS}]")
_SPACED_CAPITALS = re.compile(r" [A-Z](?: [A-Z]){3,}\b")
_THREE_LETTERS_WIDE = 0.72
_WIDEST_SPACING = 0.45
_WORD_GAP = 0.12
"""Between letter-spaced words, a gap is wider than between their letters by this share of their height."""

Sides = Sequence[MutableSequence[float]]
"""The left, low, right and top of each glyph."""


def respellings(text: str, places: Sequence[int], sides: Sides) -> dict[int, str]:
    """Map places in a page's text to what should be written there. `places` has the place of each glyph.

    An accent's box becomes its letter's, so that the two stay in one piece.

    >>> respellings("K¨un", range(4), ([0, 7, 6, 12], [0] * 4, [6, 11, 12, 18], [10] * 4))
    {1: '', 2: 'ü'}
    """
    found: dict[int, str] = {}
    for odd in _ODD.finditer(text):
        place, glyph = odd.start(), bisect_left(places, odd.start())
        if odd[0] == NAMELESS:
            found[place] = _nameless(text[max(place - 1, 0) : place + 2], glyph, sides)
            continue
        for letter in (glyph + 1, glyph - 1):
            if 0 <= letter < len(places) and text[places[letter]].isalpha() and _is_over(glyph, letter, sides):
                at = places[letter]
                plain = found.get(at, text[at]).replace("ı", "i")
                found.update(dict.fromkeys(range(min(at, place), max(at, place) + 1), ""))
                found[at] = unicodedata.normalize("NFC", plain + _ACCENTS[odd[0]])
                for side in sides:
                    side[glyph] = side[letter]
                break
    for run in _SPACED_CAPITALS.finditer(text):
        first, end = bisect_left(places, run.start()), bisect_left(places, run.end())
        if first and not text[max(run.start() - 2, 0) : run.start() - 1].strip():
            first -= 1  # The run's first letter has no space before it.
        found.update({places[glyph] - 1: "" for glyph in _inside_words(range(first + 1, end), sides)})
    return found


def _is_over(accent: int, letter: int, sides: Sides) -> bool:
    """Tell whether an accent's centre is on or just above a letter.

    >>> _is_over(0, 1, ([1, 0], [0, 0], [5, 6], [10, 10])), _is_over(0, 1, ([1, 6], [0, 0], [5, 12], [10, 10]))
    (True, False)
    """
    lefts, lows, rights, tops = sides
    x, y = (lefts[accent] + rights[accent]) / 2, (lows[accent] + tops[accent]) / 2
    return lefts[letter] < x < rights[letter] and lows[letter] < y < 2 * tops[letter] - lows[letter]


def _nameless(around: str, glyph: int, sides: Sides) -> str:
    """Guess at a glyph with no name: a wide one inside a word is most often "ffi".

    >>> [_nameless("o?c", 0, ([0], [0], [width], [10])) for width in (9, 4)]
    ['ffi', '�']
    """
    left, low, right, top = (side[glyph] for side in sides)
    if re.fullmatch("[A-Za-z].[a-z]", around) and right - left > _THREE_LETTERS_WIDE * (top - low):
        return "ffi"
    return "\ufffd"


def _inside_words(glyphs: range, sides: Sides) -> list[int]:
    """List the letter-spaced glyphs that stand as close to the one before as any does.

    >>> _inside_words(range(1, 4), ([0, 8, 20, 28], [0] * 4, [6, 14, 26, 34], [10] * 4))
    [1, 3]
    """
    lefts, lows, rights, tops = sides
    gaps = {at: (lefts[at] - rights[at - 1]) / (tops[at] - lows[at] or 1) for at in glyphs}
    least = min((gap for gap in gaps.values() if gap > -_WORD_GAP), default=0)
    return [at for at, gap in gaps.items() if least <= gap < min(least + _WORD_GAP, _WIDEST_SPACING)]
