"""Reading one page of a PDF: its own text where that is sound, OCR where it isn't, and what stays unread."""

import io
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, fields
from itertools import pairwise
from operator import attrgetter
from typing import Any

import pypdfium2.raw as raw

from docchat.documents.readers.pdf import forms, scans
from docchat.documents.readers.pdf.artwork import Drawing, Rule
from docchat.documents.readers.pdf.garble import garbled_pieces
from docchat.documents.readers.pdf.glyphs import Glyphs
from docchat.documents.readers.pdf.layout import POOR_OCR, Line, lay_out, line_of
from docchat.documents.readers.pdf.pieces import Box, Piece
from docchat.documents.readers.pdf.visible import shown_pieces
from docchat.utils.wire import pack, unpack

NO_TEXT = "no text"
STAMPED_SCAN = "a picture with almost no text"
PICTURE = "a large picture whose text, if any, is unread"
BROKEN_FONT = "text in a font that does not say which letters it draws"
_STRIKE_HEIGHT = 0.45
"""Of a struck-out stretch's box."""
_LINE_FIELDS = attrgetter(*[each.name for each in fields(Line)])


@dataclass
class PageText:
    """A page's lines, and what is wrong with them if anything is. `turn` is as in Glyphs.

    >>> PageText([Line("No. 7")], STAMPED_SCAN).fault
    'a picture with almost no text'
    """

    lines: list[Line] = field(default_factory=list)
    fault: str = ""
    turn: int = 0


def read_page(document: Any, index: int, before_ocr: Callable[[], object] | None) -> PageText:
    """Read a page, with its fields and comments at the end. OCR is used only if there is a `before_ocr` to call.

    >>> import pypdfium2
    >>> form = pypdfium2.PdfDocument(samples.pdf("Tenant", fields={"Name": "Maria"}, comment="Check this"))
    >>> _ = form.init_forms()
    >>> pdfs.texts(read_page(form, 0, None).lines)
    ['Tenant', '', 'Name: Maria', 'Comment: Check this']
    """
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
    kept = [line for line in text.lines if line.text not in values]
    text.lines = [line for above, line in pairwise([Line(), *kept]) if above.text or line.text]
    append_paragraph(text, [Line(f"{name}: {value}") for name, value in notes])
    return text


def append_paragraph(text: PageText, lines: Sequence[Line]) -> None:
    """Add lines to the end of a page, after one blank line.

    >>> append_paragraph(text := PageText([Line("Terms")]), [Line("Comment: Too long")])
    >>> pdfs.texts(text.lines)
    ['Terms', '', 'Comment: Too long']
    """
    if text.lines and text.lines[-1].text:
        text.lines.append(Line())
    text.lines += lines


def packed(pages: Mapping[int, PageText]) -> bytes:
    """Encode some pages by their indexes, for another worker.

    >>> pages = {4: PageText([Line("Rent", Box(0, 0, 20, 10), size=10)], PICTURE)}
    >>> unpacked([packed(pages)]) == pages
    True
    """
    return pack([[index, list(map(_LINE_FIELDS, page.lines)), page.fault, page.turn] for index, page in pages.items()])


def unpacked(batches: Iterable[bytes]) -> dict[int, PageText]:
    """Decode the pages that `packed` encoded.

    >>> list(unpacked([packed({4: PageText()}), packed({0: PageText()})]))
    [4, 0]
    """
    pages = {}
    for batch in unpack(io.BytesIO(b"".join(batches))):
        for index, lines, fault, turn in batch:
            pages[index] = PageText([Line(text, Box(*box), *rest) for text, box, *rest in lines], fault, turn)
    return pages


def _shown(page: Any, struck: Sequence[Box], before_ocr: Callable[[], object] | None) -> PageText:
    """Read what a page shows.

    >>> _shown(pdfs.document(pdfs.text(pdfs.PROSE) + pdfs.photo(0, 0, 500, 300))[0], [], None).fault
    'a large picture whose text, if any, is unread'
    """
    with closing(page.get_textpage()) as text_page:
        glyphs = Glyphs(text_page)
        drawing = Drawing(page, glyphs.turn)
        strikes = [box.turned(glyphs.turn) for box in struck]
        rules = [Rule(box.low + _STRIKE_HEIGHT * (box.top - box.low), box.left, box.right) for box in strikes]
        pieces = shown_pieces(page, glyphs, drawing, rules)
    sheet = Box(*page.get_bbox()).turned(glyphs.turn)
    fault, areas = "", [sheet]
    if garbled := set(map(id, garbled_pieces(pieces, glyphs))):
        fault, pieces = BROKEN_FONT, [piece for piece in pieces if id(piece) not in garbled]
    pieces = [piece for piece in pieces if piece.text]
    if not fault and scans.is_a_scan(pieces, drawing, sheet):
        fault = STAMPED_SCAN if pieces or glyphs.askew else NO_TEXT
    elif not fault and (areas := scans.bare_pictures(pieces, drawing, sheet)):
        fault = PICTURE
    text = PageText(fault=fault, turn=glyphs.turn)
    if fault and before_ocr:
        before_ocr()
        pieces = _with_ocr(page, text, pieces, areas)
    if text.turn != glyphs.turn:  # The picture lay another way than the rest, and OCR has read the whole.
        text.lines = lay_out(pieces)
    else:
        text.lines = lay_out(pieces, drawing.level, drawing.upright)
    for piece in glyphs.askew:
        if piece.text and text.turn == glyphs.turn:
            append_paragraph(text, [line_of(piece)])
    return text


def _with_ocr(page: Any, text: PageText, pieces: list[Piece], areas: Sequence[Box]) -> list[Piece]:
    """Add what OCR reads in some areas to a page's pieces, and note in `text` how that went."""
    turn = text.turn
    if not pieces:  # With no text to go by, the page is likely to be upright as a viewer shows it.
        turn = page.get_rotation() // 90
        areas = [Box(*page.get_bbox()).turned(turn)]
    seen = scans.scan(page, turn, areas)
    if seen.is_poor:
        text.fault = POOR_OCR
    elif seen.pieces or text.fault in (PICTURE, STAMPED_SCAN):
        text.fault = ""
    if not seen.pieces:
        return pieces
    if seen.turn != text.turn:
        text.turn, pieces = seen.turn, []
    return scans.merged(pieces, seen.pieces)
