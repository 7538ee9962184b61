"""Reading one page of a PDF: its own text where that is sound, OCR where it isn't, and what stays unread."""

import re
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

import pypdfium2.raw as raw

from docchat.documents.readers.pdf import forms
from docchat.documents.readers.pdf.drawing import Drawing, Rule
from docchat.documents.readers.pdf.glyphs import Glyphs
from docchat.documents.readers.pdf.layout import POOR_OCR, Line, lay_out, line_of
from docchat.documents.readers.pdf.pieces import Box, Piece
from docchat.documents.readers.pdf.visible import shown_pieces

NO_TEXT = "no text"
STAMPED_SCAN = "a picture with almost no text"
PICTURE = "a large picture whose text, if any, is unread"
BROKEN_FONT = "text in a font that does not say which letters it draws"

_STAMP_CHARACTERS = 80
"""A scan may carry this much real text, such as a page number or the scanner's name."""
_EDGE_CHARACTERS = 400
"""Or this much at its top and bottom edges alone, as courts and signing services stamp it."""
_SCAN_SHARE = 0.6
_PICTURE_SHARE = 0.15
"""A picture that fills this much of a page may well be a pasted table or letter."""
_SCAN_PIXELS = 1800
_SOUND_WORDS = re.compile(r"\w{4}")
_NO_LETTER = re.compile("[\0-\x08\x0e-\x1a\x7f-\x9f\ue000-\uefff\ufffd\ufffe]")


@dataclass
class PageText:
    """A page's lines, and what is wrong with them if anything is. `turn` is as in Glyphs."""

    lines: list[Line] = field(default_factory=list)
    fault: str = ""
    is_ocr: bool = False
    turn: int = 0


def read_page(document: Any, index: int, before_ocr: Callable[[], object] | None) -> PageText:
    """Read a page, with its fields and comments at the end. OCR is used only if there is a `before_ocr` to call."""
    with closing(document[index]) as page:
        notes = dict.fromkeys(forms.annotations(document, page))
        struck = [Box(*sides) for sides in forms.struck_out(page)]
        if not notes:
            return _shown(page, struck, before_ocr)
        printed = {line.text for line in _shown(page, struck, None).lines}
        raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
    with closing(document[index]) as page:  # Flattening shows only once the page is loaded again.
        text = _shown(page, struck, before_ocr)
    # A value beside its label stays there too. One on a line of its own is better given with its field's name.
    values = {value for _, value in notes} - printed
    text.lines = [line for line in text.lines if line.text not in values]
    append_notes(text, list(notes))
    return text


def append_notes(text: PageText, notes: Sequence[tuple[str, str]]) -> None:
    """Add names and values to the end of a page, as a paragraph."""
    if text.lines and text.lines[-1].text:
        text.lines.append(Line())
    text.lines += [Line(f"{name}: {value}") for name, value in notes]
    while not text.lines[0].text:
        del text.lines[0]


def _shown(page: Any, struck: Sequence[Box], before_ocr: Callable[[], object] | None) -> PageText:
    """Read what a page shows."""
    with closing(page.get_textpage()) as text_page:
        glyphs = Glyphs(text_page)
        drawing = Drawing(page, glyphs.turn)
        for box in (each.turned(glyphs.turn) for each in struck):
            drawing.level.append(Rule(0.55 * box.low + 0.45 * box.top, box.left, box.right))
        drawing.level.sort()
        pieces = shown_pieces(page, glyphs, drawing)
        is_garbled = _is_garbled(glyphs)
    sheet = Box(*page.get_bbox()).turned(glyphs.turn)
    text = PageText(turn=glyphs.turn)
    areas: list[Box] = []
    if is_garbled:
        text.fault, areas = BROKEN_FONT, [sheet]
        pieces = [piece for piece in pieces if _SOUND_WORDS.search(piece.text) and "\ufffd" not in piece.text]
    elif _is_a_scan(pieces, drawing, sheet):
        text.fault, areas = STAMPED_SCAN if pieces or glyphs.askew else NO_TEXT, [sheet]
    elif areas := _bare_pictures(pieces, drawing, sheet):
        text.fault = PICTURE
    if areas and before_ocr:
        before_ocr()
        pieces = _with_ocr(page, text, pieces, areas, sheet)
    text.lines = lay_out(pieces, drawing.level, drawing.upright)
    for piece in glyphs.askew:
        if piece.text:
            text.lines += [Line(), line_of(piece)] if text.lines else [line_of(piece)]
    return text


def _is_garbled(glyphs: Glyphs) -> bool:
    """Tell whether much of a page's text is codes rather than letters."""
    return len(_NO_LETTER.findall(glyphs.text)) > max(8, 0.2 * len(glyphs.places))


def _is_a_scan(pieces: Sequence[Piece], drawing: Drawing, sheet: Box) -> bool:
    """Tell whether a page is all picture, but for a stamp."""
    if not pieces:
        return bool(drawing.pictures) or len(drawing.fills) > 20  # Letters may be drawn as shapes.
    if sum(picture.box.area for picture in drawing.pictures) < _SCAN_SHARE * sheet.area:
        return False
    characters = sum(len(piece.text) for piece in pieces)
    edge = (sheet.top - sheet.low) / 10
    is_at_edges = not any(sheet.low + edge < piece.base < sheet.top - edge for piece in pieces)
    return characters <= _STAMP_CHARACTERS or (characters <= _EDGE_CHARACTERS and is_at_edges)


def _bare_pictures(pieces: Sequence[Piece], drawing: Drawing, sheet: Box) -> list[Box]:
    """List the large pictures that have next to no text on them. One with text is a background, or has had OCR."""
    large = [picture.box for picture in drawing.pictures if picture.box.area > _PICTURE_SHARE * sheet.area]
    return [
        box
        for box in dict.fromkeys(large)
        if sum(len(piece.text) for piece in pieces if box.holds(piece.middle, piece.base)) <= _STAMP_CHARACTERS
    ]


def _with_ocr(page: Any, text: PageText, pieces: list[Piece], areas: Sequence[Box], sheet: Box) -> list[Piece]:
    """Add what OCR reads in some areas to a page's pieces, and note in `text` how that went."""
    from docchat.documents.readers.ocr import recognise

    scale = _SCAN_PIXELS / max(sheet.right - sheet.left, sheet.top - sheet.low, 1)
    if not pieces:
        text.turn = page.get_rotation() // 90
        sheet = Box(*page.get_bbox()).turned(text.turn)
        areas = [sheet]
    page.set_rotation(90 * text.turn)
    image = page.render(scale=scale).to_pil()
    fault, text.fault = text.fault, ""
    for area in areas:
        left, top = max(area.left, sheet.left), min(area.top, sheet.top)
        right, low = min(area.right, sheet.right), max(area.low, sheet.low)
        corners = [left - sheet.left, sheet.top - top, right - sheet.left, sheet.top - low]
        if left >= right or low >= top:
            continue
        seen = recognise(image.crop([round(scale * each) for each in corners]))
        if seen.is_poor:
            text.fault = POOR_OCR
        if not seen.pieces:
            if fault != PICTURE and not seen.is_poor and (fault == BROKEN_FONT or not pieces):
                text.fault = fault
            continue
        text.is_ocr = True
        for piece in seen.pieces:
            piece.left, piece.right = left + piece.left / scale, left + piece.right / scale
            piece.base, piece.size = top + piece.base / scale, piece.size / scale
        if fault == BROKEN_FONT:
            pieces = []
        # Where the page has real text, OCR has read it again, and less surely.
        pieces = pieces + [piece for piece in seen.pieces if not any(_overlap(piece, real) for real in pieces)]
    return pieces


def _overlap(one: Piece, other: Piece) -> bool:
    """Tell whether two pieces stand in the same place."""
    return abs(one.base - other.base) < one.size / 2 and one.left < other.right and other.left < one.right
