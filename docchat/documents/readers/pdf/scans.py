"""The parts of a PDF page that are pictures, and reading them by OCR."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from docchat.documents.readers.pdf.artwork import Drawing
from docchat.documents.readers.pdf.pieces import Box, Piece

_STAMP_CHARACTERS = 80
"""A scan may carry this much real text, such as a page number or the scanner's name."""
_EDGE_CHARACTERS, _EDGE_SHARE = 400, 0.1
"""Or this much at its top and bottom edges alone, as courts and signing services stamp it."""
_SCAN_SHARE = 0.6
_PICTURE_SHARE = 0.15
"""A picture that fills this much of a page may well be a pasted table or letter."""
_MOST_ORNAMENTS = 20
"""A page with no text and more shapes than this may have its letters drawn as shapes."""
_SCAN_PIXELS = 1800
_MOSTLY = 0.8


class Scanned(NamedTuple):
    """What OCR read on a page, placed on it after `turn` clockwise quarter turns, and whether much defeated it.

    >>> Scanned(pdfs.typed("Paid"), turn=2, is_poor=False).turn
    2
    """

    pieces: list[Piece]
    turn: int
    is_poor: bool


def is_a_scan(pieces: Sequence[Piece], drawing: Drawing, sheet: Box) -> bool:
    """Tell whether a page is all picture, but for a stamp.

    >>> _, _, drawing = pdfs.opened(pdfs.photo())
    >>> [is_a_scan(pdfs.typed(text), drawing, Box(0, 0, 612, 792)) for text in ("", "No. 7", pdfs.PROSE * 2)]
    [True, True, False]
    """
    if not pieces:
        return bool(drawing.pictures) or len(drawing.fills) > _MOST_ORNAMENTS or drawing.shapes > 5 * _MOST_ORNAMENTS
    if sum(picture.box.area for picture in drawing.pictures) < _SCAN_SHARE * sheet.area:
        return False
    characters = sum(len(piece.text) for piece in pieces)
    edge = _EDGE_SHARE * (sheet.top - sheet.low)
    is_at_edges = not any(sheet.low + edge < piece.base < sheet.top - edge for piece in pieces)
    return characters <= _STAMP_CHARACTERS or (characters <= _EDGE_CHARACTERS and is_at_edges)


def bare_pictures(pieces: Sequence[Piece], drawing: Drawing, sheet: Box) -> list[Box]:
    """List the large pictures that have next to no text on them. One with text is a background, or has had OCR.

    >>> _, _, drawing = pdfs.opened(pdfs.photo(0, 0, 500, 300) + pdfs.photo(0, 700, 50, 50))
    >>> bare_pictures([], drawing, Box(0, 0, 612, 792))
    [Box(left=0.0, low=0.0, right=500.0, top=300.0)]
    """
    bare = []
    for box in dict.fromkeys(_joined_strips([picture.box.within(sheet) for picture in drawing.pictures])):
        if box.area > _PICTURE_SHARE * sheet.area:
            characters = sum(len(piece.text) for piece in pieces if box.holds(piece.middle, piece.base))
            if characters <= _STAMP_CHARACTERS:
                bare.append(box)
    return bare


def _joined_strips(boxes: Sequence[Box]) -> list[Box]:
    """Join the strips into which some printer drivers cut a picture.

    >>> _joined_strips([Box(0, 10, 90, 20), Box(0, 0, 90, 10)])
    [Box(left=0, low=0, right=90, top=20)]
    """
    whole: list[Box] = []
    for box in sorted(boxes, key=lambda box: (round(box.left), round(box.right), box.low)):
        if whole and max(abs(box.left - whole[-1].left), abs(box.right - whole[-1].right), box.low - whole[-1].top) < 1:
            whole[-1] = whole[-1]._replace(top=max(box.top, whole[-1].top))
        else:
            whole.append(box)
    return whole


def scan(page: Any, turn: int, areas: Sequence[Box]) -> Scanned:
    """Run OCR on areas of a page that has had `turn` quarter turns. A whole page is turned on until it is upright."""
    from docchat.documents.readers.ocr import recognise

    sheet = Box(*page.get_bbox()).turned(turn)
    scale = _SCAN_PIXELS / max(sheet.right - sheet.left, sheet.top - sheet.low, 1)
    page.set_rotation(90 * turn)
    image = page.render(scale=scale).to_pil()
    pieces, is_poor = [], False
    for area in areas:
        corners = area.left - sheet.left, sheet.top - area.top, area.right - sheet.left, sheet.top - area.low
        seen = recognise(image.crop([round(scale * each) for each in corners]))
        if area == sheet:
            area, turn = area.turned(seen.turn), (turn + seen.turn) % 4
        for piece in seen.pieces:
            piece.left, piece.right = area.left + piece.left / scale, area.left + piece.right / scale
            piece.base, piece.size = area.top + piece.base / scale, piece.size / scale
        pieces += seen.pieces
        is_poor = is_poor or seen.is_poor
    return Scanned(pieces, turn, is_poor)


def merged(real: Sequence[Piece], seen: Sequence[Piece]) -> list[Piece]:
    r"""Add OCR's pieces to a page's own. Where both have text, the page's is kept, unless OCR found far more there.

    >>> pdfs.texts(merged(pdfs.typed("No. 7"), seen=pdfs.typed("N0. 7\nPaid")))
    ['No. 7', 'Paid']
    """
    kept = list(real)
    for piece in seen:
        level = [other for other in real if abs(piece.base - other.base) < piece.size / 2]
        same = [other for other in level if piece.left < other.right and other.left < piece.right]
        if sum(len(other.text) for other in same) < _MOSTLY * len(piece.text):
            kept = [other for other in kept if other not in same] + [piece]
    return kept
