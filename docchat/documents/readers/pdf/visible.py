"""The text that a page shows: without what is cropped, painted over or unpainted, and with struck words marked."""

import ctypes
import math
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from docchat.documents.notation import struck
from docchat.documents.readers.pdf.artwork import Drawing, Patch, Rule
from docchat.documents.readers.pdf.glyphs import Glyphs
from docchat.documents.readers.pdf.pieces import Box, Piece, without_copies

_STRIKE_LOWEST, _STRIKE_HIGHEST = 0.15, 0.48
"""A line through words lies between these heights above their baseline, in ems."""
_BODY = 0.3
"""The height of the middle of small letters, in ems."""
_STRIKE_REACH = 4
"""Words are looked for this many points above and below a line."""
_OVERHANG = 1.5
_MOST_PIXELS = 2000
_MOST_TRIALS = 30
"""How many shapes of one page are tried, by rendering, for whether they hide text."""
_SCAN_SHARE = 0.5
_HIDDEN, _STRUCK = "hidden", "struck"


def shown_pieces(page: Any, glyphs: Glyphs, drawing: Drawing, strikes: Sequence[Rule] = ()) -> list[Piece]:
    """Give the pieces of text that a reader of the page would see, in drawing order. `strikes` are reviewers' lines.

    >>> old = pdfs.text("The price is 210,000") + pdfs.patch(125, 696, 50, 14)
    >>> new = pdfs.text("195,000", x=126) + pdfs.text("Pets allowed", y=680) + pdfs.line(72, 683, 92, 683)
    >>> pdfs.texts(shown_pieces(*pdfs.opened(old + new + pdfs.text("Hire me", y=660, style="1 g"))))
    ['The price is', '195,000', '~~Pets~~', 'allowed']
    """
    sheet = Box(*page.get_bbox()).turned(glyphs.turn)
    grounds = [shape.box for shape in drawing.pictures + drawing.fills if not shape.is_white]
    pieces = [
        piece
        for piece in glyphs.pieces()
        if piece.right > sheet.left
        and piece.left < sheet.right
        and sheet.low - piece.size < piece.base < sheet.top
        and (piece.start not in glyphs.faint or _has_ground(piece, grounds))
    ]
    by_height = _Heights(pieces)
    marks = {glyph: _STRUCK for rule in [*drawing.level, *strikes] for glyph in _struck(rule, by_height, glyphs)}
    # A picture as large as the page is a scan, and the text under it is what OCR once read there.
    patches = [picture for picture in drawing.pictures if picture.box.area < _SCAN_SHARE * sheet.area]
    trials = 0
    for cover in drawing.fills + patches:
        if trials < _MOST_TRIALS and (under := _under(cover, by_height, glyphs, drawing)):
            trials += 1
            if _leaves_no_trace(page, glyphs, under):
                marks.update(dict.fromkeys(under, _HIDDEN))
    if marks:
        pieces = [part for piece in pieces for part in _marked(piece, marks, glyphs)]
    return without_copies(pieces)


class _Heights:
    r"""Pieces sorted by the height of their small letters' middle, to find quickly those that a shape meets.

    >>> pdfs.texts(_Heights(pdfs.typed("one\ntwo")).meeting(0, 685, 50, 695))
    ['two']
    """

    def __init__(self, pieces: Iterable[Piece]) -> None:
        """Sort the pieces."""
        self._pieces = sorted(pieces, key=lambda piece: piece.base + _BODY * piece.size)
        self._heights = [piece.base + _BODY * piece.size for piece in self._pieces]

    def meeting(self, left: float, low: float, right: float, top: float) -> list[Piece]:
        """Give the pieces whose middle runs through a box."""
        level = self._pieces[bisect_left(self._heights, low) : bisect_left(self._heights, top)]
        return [piece for piece in level if piece.left < right and piece.right > left]


def _has_ground(piece: Piece, grounds: Iterable[Box]) -> bool:
    """Tell whether white or unpainted text lies on a colour or a picture, where it shows or stands for what does.

    >>> _has_ground(pdfs.typed("Total")[0], [Box(0, 690, 100, 720)])
    True
    """
    return any(
        box.left < piece.right and box.right > piece.left and box.low < piece.top and box.top > piece.low
        for box in grounds
    )


def _between(piece: Piece, left: float, right: float, glyphs: Glyphs) -> list[int]:
    """List a piece's glyphs whose centres are between two places.

    >>> _, glyphs, _ = pdfs.opened(pdfs.text("1234", x=100))
    >>> _between(glyphs.pieces()[0], 105, 117, glyphs)
    [1, 2]
    """
    return [at for at in range(piece.start, piece.end) if left < (glyphs.lefts[at] + glyphs.rights[at]) / 2 < right]


def _struck(rule: Rule, pieces: _Heights, glyphs: Glyphs) -> list[int]:
    """List the glyphs that a line strikes through. One that runs well past the words belongs to a chart or a frame.

    >>> _, glyphs, _ = pdfs.opened(pdfs.text("950", x=100))
    >>> [_struck(Rule(height, 100, 117), _Heights(glyphs.pieces()), glyphs) for height in (703, 698)]
    [[0, 1, 2], []]
    """
    near = pieces.meeting(rule.start, rule.at - _STRIKE_REACH, rule.end, rule.at + _STRIKE_REACH)
    crossed = [piece for piece in near if _STRIKE_LOWEST < (rule.at - piece.base) / piece.size < _STRIKE_HIGHEST]
    found = [glyph for piece in crossed for glyph in _between(piece, rule.start, rule.end, glyphs)]
    if not any(glyphs.text[glyphs.places[glyph]].isalnum() for glyph in found):
        return []
    before = min(glyphs.lefts[glyph] for glyph in found) - rule.start
    after = rule.end - max(glyphs.rights[glyph] for glyph in found)
    if max(before, after) > _OVERHANG * crossed[0].size:
        return []
    return found


def _under(cover: Patch, pieces: _Heights, glyphs: Glyphs, drawing: Drawing) -> list[int]:
    """List the glyphs inside a shape that were drawn before it.

    >>> _, glyphs, drawing = pdfs.opened(pdfs.text("old") + pdfs.patch(70, 690, 90, 30) + pdfs.text("new", x=120))
    >>> _under(drawing.fills[0], _Heights(glyphs.pieces()), glyphs, drawing)
    [0, 1, 2]
    """
    found = []
    for piece in pieces.meeting(*cover.box):
        if drawing.order(glyphs.drawn_by(piece.start)) < cover.order and piece.start not in glyphs.faint:
            inside = _between(piece, cover.box.left, cover.box.right, glyphs)
            found += [glyph for glyph in inside if drawing.order(glyphs.drawn_by(glyph)) < cover.order]
    return found


def _leaves_no_trace(page: Any, glyphs: Glyphs, under: list[int]) -> bool:
    """Tell whether the middle of some glyphs looks the same without them. A shape may be clear, clipped or hollow.

    >>> page, glyphs, _ = pdfs.opened(pdfs.text("old") + pdfs.patch(70, 690, 90, 30, style="/Clear gs"))
    >>> _leaves_no_trace(page, glyphs, [0, 1, 2])
    False
    """
    inset = min(glyphs.tops[at] - glyphs.lows[at] for at in under) / 3
    box = Box(
        min(glyphs.lefts[at] for at in under) + inset / 2,
        min(glyphs.lows[at] for at in under) + inset,
        max(glyphs.rights[at] for at in under) - inset / 2,
        max(glyphs.tops[at] for at in under) - inset,
    ).turned(-glyphs.turn)
    objects = [ctypes.cast(glyphs.drawn_by(glyph), raw.FPDF_PAGEOBJECT) for glyph in under]
    looks = []
    for is_drawn in (False, True):
        for drawn in objects:
            raw.FPDFPageObj_SetIsActive(drawn, is_drawn)
        looks.append(_pixels(page, box))
    return looks[0] == looks[1]


def _pixels(page: Any, box: Box) -> bytes:
    """Render a part of a page at a pixel to a point.

    >>> list(_pixels(pdfs.document(pdfs.patch(0, 0, 50, 50, grey=0))[0], Box(10, 10, 11, 11)))
    [0, 0, 0]
    """
    rotation = page.get_rotation()
    page.set_rotation(0)
    sheet = Box(*page.get_bbox())
    width, height = (max(1, min(math.floor(side), _MOST_PIXELS)) for side in (box.right - box.left, box.top - box.low))
    bitmap = pdfium.PdfBitmap.new_native(width, height, raw.FPDFBitmap_BGR)
    bitmap.fill_rect((255, 255, 255, 255), 0, 0, width, height)
    across, down = round(sheet.left - box.left), round(box.top - sheet.top)
    size = round(sheet.right - sheet.left), round(sheet.top - sheet.low)
    raw.FPDF_RenderPageBitmap(bitmap, page, across, down, *size, 0, 0)
    page.set_rotation(rotation)
    return bytes(bitmap.buffer)


def _marked(piece: Piece, marks: dict[int, str], glyphs: Glyphs) -> Iterator[Piece]:
    """Yield the parts of a piece that are not hidden, with ~~ round those that are struck through.

    >>> _, glyphs, _ = pdfs.opened(pdfs.text("a b c"))
    >>> pdfs.texts(_marked(glyphs.pieces()[0], {0: _HIDDEN, 1: _STRUCK}, glyphs))
    ['~~b~~', 'c']
    """
    for mark, run in groupby(range(piece.start, piece.end), marks.get):
        same = list(run)
        part = glyphs.part(piece, same[0], same[-1] + 1)
        if mark == _STRUCK:
            part.text = struck(part.text)
        if mark != _HIDDEN:
            yield part
