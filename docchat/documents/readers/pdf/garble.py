"""Text in a font whose map from glyphs to letters is missing or wrong, so that what is drawn cannot be read."""

import re
from collections.abc import Sequence

from docchat.documents.readers.pdf.glyphs import Glyphs
from docchat.documents.readers.pdf.pieces import Piece

_NO_LETTER = re.compile("[\0-\x08\x0e-\x1a\x7f-\x9f\ue000-\uefff\ufffd\ufffe]")
_WORD = re.compile(r"\b[A-Za-z]{4,14}\b")
_VOWEL = re.compile("[aeiouyAEIOUY]")
# A font with no map gives a control code for each space at least, so for a tenth of a line.
_FEWEST_CODES, _CODE_SHARE = 3, 0.1
_FEWEST_GLYPHS = 16
_SAMPLE, _FEWEST_WORDS = 500, 25
_VOWEL_SHARE = 0.22
"""Languages in Latin letters have a third vowels or more."""


def garbled_pieces(pieces: Sequence[Piece], glyphs: Glyphs) -> list[Piece]:
    """List the pieces that are codes or wrong letters. A few odd signs, as in a formula, don't count.

    >>> codes = {letter: chr(0xE000 + ord(letter)) for letter in "abcdefghijklmnopqrstuvwxyz"}
    >>> _, glyphs, _ = pdfs.opened(pdfs.text("Notice") + pdfs.text(pdfs.PROSE, y=600, font="X"), to_unicode=codes)
    >>> [piece.base for piece in garbled_pieces(glyphs.pieces(), glyphs)]
    [600.0]
    """
    if _lacks_vowels(glyphs.text):
        return list(pieces)
    if len(_NO_LETTER.findall(glyphs.text)) < _FEWEST_CODES:
        return []
    garbled = []
    for piece in pieces:
        codes = _NO_LETTER.findall(glyphs.text, glyphs.places[piece.start], glyphs.places[piece.end - 1] + 1)
        if len(codes) >= max(_FEWEST_CODES, _CODE_SHARE * (piece.end - piece.start)):
            garbled.append(piece)
    amount = sum(piece.end - piece.start for piece in garbled)
    if amount > len(glyphs.places) / 2:
        starts = {piece.start for piece in garbled}
        return [piece for piece in pieces if piece.start in starts or not _WORD.search(piece.text)]
    return garbled if amount >= _FEWEST_GLYPHS else []


def _lacks_vowels(text: str) -> bool:
    """Tell whether the words of a page have too few vowels for any language, as when its letters are shuffled.

    >>> _lacks_vowels(pdfs.PROSE), _lacks_vowels(" ".join(f"wk{one}q{other}" for one in "bcdfgh" for other in "jklmn"))
    (False, True)
    """
    for sample in (text[:_SAMPLE], text):  # The first is quick, and nearly always enough.
        words = [word for word in _WORD.findall(sample) if not word.isupper()]
        letters = "".join(words)
        if len(_VOWEL.findall(letters)) >= _VOWEL_SHARE * len(letters):
            return False
    return len(set(words)) >= _FEWEST_WORDS
