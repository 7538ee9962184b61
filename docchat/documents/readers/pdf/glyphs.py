"""The characters of a PDF page with their boxes, gathered into pieces of text."""

import ctypes
import math
import re
from collections import Counter
from itertools import count, pairwise, repeat
from typing import Any

import pypdfium2.raw as raw

from docchat.documents.readers.pdf import native
from docchat.documents.readers.pdf.artwork import NEARLY_WHITE
from docchat.documents.readers.pdf.pieces import Piece
from docchat.documents.readers.pdf.respellings import Sides, respellings
from docchat.documents.readers.pdf.typeset import NAMELESS, spelled_out

_LEADER = re.compile(r"\.(?: ?\.){4,}")
_BOLD_NAME = re.compile(rb"bold|black|heavy|demi|-medi|cmbx|sfbx|sfsx|cmssbx|-bd", re.IGNORECASE)
# A piece ends at a gap or a step of this share of its letters' height. Pieces join again by their type's true size.
_GAP_AT_A_SPACE, _GAP_IN_A_WORD, _STEP = 0.5, 0.12, 0.17
_NO_GAP = 0.3
"""In points."""
_SKEW = 0.2
_SAMPLES = 9
# Where PDFium writes what it is asked for.
_MATRIX, (_MATRIX_OUT, *_) = native.outputs("f", 6)
_ORIGIN, (_X_OUT, _Y_OUT) = native.outputs("d", 2)
_COLOUR, _COLOUR_OUT = native.outputs("I", 4)


class Glyphs:
    """The characters that leave ink, in drawing order. `turn` counts the clockwise quarter turns that set them upright.

    `faint` collects the starts of pieces that are white or unpainted, and `askew` the pieces that run another way.

    >>> sideways = "q 0 1 -1 0 600 0 cm " + pdfs.text("Draft", y=100) + "Q"
    >>> _, glyphs, _ = pdfs.opened(pdfs.text("Rent is due") + pdfs.text("monthly", x=200, font="B") + sideways)
    >>> [(piece.text, round(piece.left), piece.bold) for piece in glyphs.pieces()], pdfs.texts(glyphs.askew)
    ([('Rent is due', 72, False), ('monthly', 200, True)], ['Draft'])
    >>> glyphs.part(glyphs.pieces()[0], 4, 6).text, glyphs.turn
    ('is', 0)
    >>> _, glyphs, _ = pdfs.opened("BT /F 10 Tf 72 700 Td [(chunk)-160(size)] TJ ET")
    >>> " ".join(pdfs.texts(glyphs.pieces()))
    'chunk size'
    """

    def __init__(self, text_page: Any) -> None:
        """Fetch the text and every character's box."""
        self._page = native.argument(text_page.raw)
        self._bold_fonts: dict[int | None, bool] = {None: False}
        self.faint: set[int] = set()
        self.askew: list[Piece] = []
        self.text = _LEADER.sub(lambda dots: " " * len(dots[0]), self._characters(text_page))
        self.places = native.inked_places(self.text)
        sample = self.places[:: len(self.places) // _SAMPLES + 1]
        turns = Counter(round(self._angle(place) / (math.pi / 2)) % 4 for place in sample)
        self.turn = max(turns, key=turns.__getitem__, default=0)
        self.lefts, self.lows, self.rights, self.tops = self._boxes()
        self._respelled = respellings(self.text, self.places, (self.lefts, self.lows, self.rights, self.tops))

    def pieces(self) -> list[Piece]:
        """Cut the text wherever it jumps, leaves a gap, or steps up or down."""
        found, direction = [], self.turn * math.pi / 2
        for start, end in pairwise(self._cuts()):
            if abs(math.remainder(self._angle(self.places[start]) - direction, math.tau)) < _SKEW:
                found.append(self._styled(start, end))
            else:
                self._set_aside(start, end)
        return found

    def words(self, start: int, end: int) -> str:
        """Give the text of some glyphs, with single spaces."""
        first, last = self.places[start], self.places[end - 1]
        text = self.text[first : last + 1]
        if self._respelled:
            text = "".join(map(self._respelled.get, count(first), text))
        if not text.isprintable():
            text = spelled_out(text)
        if "  " in text:
            return " ".join(text.split())
        return text

    def part(self, piece: Piece, start: int, end: int) -> Piece:
        """Give some of a piece's glyphs as a piece."""
        left, right = self.lefts[start], self.rights[end - 1]
        words = self.words(start, end)
        return Piece(words, left, right, piece.base, piece.size, piece.bold, start, end, self._is_spaced(start))

    def drawn_by(self, glyph: int) -> native.Handle:
        """Give the page object that draws a glyph."""
        drawn: native.Handle = native.char_object(self._page, self.places[glyph])
        return drawn

    def _characters(self, text_page: Any) -> str:
        """Give one character for each of PDFium's indexes."""
        total = text_page.count_chars()
        text = native.page_text(self._page, total)
        if len(text) != total:  # The text leaves out some control codes, and joins surrogates.
            codes = map(native.char_code, repeat(self._page), range(total))
            text = "".join([chr(code) if 0 < code <= 0x10FFFF else NAMELESS for code in codes])
        letters = text.replace("\2", NAMELESS).split(NAMELESS)  # Either may stand for a hyphen at a line's end.
        place, marked = len(letters[0]), [letters[0]]
        for following in letters[1:]:
            is_hyphen = raw.FPDFText_IsHyphen(text_page, place) == 1
            marked += ["-" if is_hyphen else NAMELESS, following]
            place += 1 + len(following)
        return "".join(marked)

    def _boxes(self) -> Sides:
        """Give every glyph's left, low, right and top, on the upright page."""
        lefts, tops, rights, lows = native.char_boxes(self._page, self.places)
        for _ in range(self.turn):
            lefts, lows, rights, tops = lows, [-x for x in rights], tops, [-x for x in lefts]
        return lefts, lows, rights, tops

    def _cuts(self) -> list[int]:
        """List the first glyph of each piece, and then the count of glyphs."""
        places, tops = self.places, self.tops
        cuts = []
        last_left, last_right, last_low = math.inf, 0.0, 0.0  # So the first glyph starts a piece.
        at = 0
        for left, right, low in zip(self.lefts, self.rights, self.lows):
            # This runs for every character, so a cheap test that few pass comes first.
            if left - last_right >= _NO_GAP or left < last_left or low != last_low:
                gap, height = left - last_right, tops[at - 1] - last_low
                if left < last_left or gap > _GAP_AT_A_SPACE * height:
                    cuts.append(at)
                elif low != last_low and abs(low - last_low) > _STEP * height:
                    cuts.append(at)
                elif places[at] - places[at - 1] == 1 and gap > _GAP_IN_A_WORD * height and self._lacks_space(at):
                    cuts.append(at)
            last_left, last_right, last_low = left, right, low
            at += 1
        return [*cuts, at]

    def _angle(self, place: int) -> float:
        """Give the direction in which a character's line runs, and leave its matrix in _MATRIX."""
        native.char_matrix(self._page, place, _MATRIX_OUT)
        return math.atan2(_MATRIX[1], _MATRIX[0])

    def _lacks_space(self, at: int) -> bool:
        """Tell whether the small gap before a glyph parts two words, though the text has no space there."""
        gap = self.lefts[at] - self.rights[at - 1]
        # In letter-spaced text, the gaps on either side are as wide.
        beside = [
            self.lefts[other] - self.rights[other - 1]
            for other in (at - 1, at + 1)
            if 0 < other < len(self.places) and self.places[other] - self.places[other - 1] == 1
        ]
        return bool(beside) and min(beside) < gap / 2

    def _is_spaced(self, glyph: int) -> bool:
        """Tell whether the text has a space just before a glyph."""
        return glyph > 0 and self.text[self.places[glyph] - 1] == " "

    def _styled(self, start: int, end: int) -> Piece:
        """Make a piece of some glyphs, in the type of the first, whose matrix has just been fetched."""
        page, place = self._page, self.places[start]
        a, b, c, d, _, _ = _MATRIX
        size = abs(native.char_size(page, place) * (a * d - b * c)) / (math.hypot(a, b) or 1)
        height = self.tops[start] - self.lows[start]
        if size < height / 4 or size < 1:  # A bitmap font can have any scale.
            size = max(height, 1)
        native.char_origin(page, place, _X_OUT, _Y_OUT)
        x, y = _ORIGIN
        base = (y, -x, -y, x)[self.turn]
        drawn = native.char_object(page, place)
        mode = native.text_mode(drawn)
        bold = mode == raw.FPDF_TEXTRENDERMODE_FILL_STROKE or self._is_bold(drawn)
        if bold and mode != raw.FPDF_TEXTRENDERMODE_FILL_STROKE:
            bold = self._is_bold(self.drawn_by(max(start, end - 2)))
        native.char_colour(page, place, *_COLOUR_OUT)
        red, green, blue, alpha = _COLOUR
        is_white = red > NEARLY_WHITE and min(green, blue) > NEARLY_WHITE
        if mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE or (
            mode == raw.FPDF_TEXTRENDERMODE_FILL and (is_white or not alpha)
        ):
            self.faint.add(start)
        left, right = self.lefts[start], self.rights[end - 1]
        return Piece(self.words(start, end), left, right, base, size, bold, start, end, self._is_spaced(start))

    def _is_bold(self, drawn: native.Handle) -> bool:
        """Tell whether a text object's font is a bold one."""
        font = native.text_font(drawn)
        if font not in self._bold_fonts:
            name = ctypes.create_string_buffer(256)
            raw.FPDFFont_GetBaseFontName(ctypes.cast(font, raw.FPDF_FONT), name, len(name))
            self._bold_fonts[font] = bool(_BOLD_NAME.search(name.value))
        return self._bold_fonts[font]

    def _set_aside(self, start: int, end: int) -> None:
        """Keep glyphs that run another way than the page's text, such as a stamp, in lines as PDFium has them."""
        if self.askew and self.askew[-1].end == start:
            size = self.askew[-1].size
            leap = math.hypot(self.lefts[start] - self.lefts[start - 1], self.lows[start] - self.lows[start - 1])
            if leap < 2 * size:
                start = self.askew.pop().start
        left, low = min(self.lefts[start:end]), min(self.lows[start:end])
        size = max(self.tops[start] - self.lows[start], self.rights[start] - self.lefts[start], 1)
        words = self.words(start, end)
        self.askew.append(Piece(words, left, max(self.rights[start:end]), low, size, False, start, end))
