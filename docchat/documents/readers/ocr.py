"""Text from pictures, by the RapidOCR models that come with the ocr extra."""

import io
import math
import os
from collections.abc import Iterator, Sequence
from functools import cache
from statistics import fmean, median
from typing import Any, NamedTuple

from PIL import Image, UnidentifiedImageError

from docchat.documents.document import Unreadable
from docchat.documents.images import TOO_MANY_PIXELS, on_white, page_count
from docchat.documents.readers.base import Extracted, Reading
from docchat.documents.readers.pdf.layout import POOR_OCR, lay_out, text_of
from docchat.documents.readers.pdf.parts import ocr_lines_in, tables_in
from docchat.documents.readers.pdf.pieces import Piece, in_rows
from docchat.documents.structure import Structure
from docchat.utils.extras import turn_off_telemetry

SMALLEST_SIDE = 16
# The models see no more than 2,000 pixels a side, so shrinking to twice that loses nothing.
LONGEST_SIDE = 4_000
# The models score each strip from 0 to 1.
_LEGIBLE, _SURE = 0.5, 0.9
# Of a picture's writing, less than this share read surely makes OCR try it upside down, or call it poor.
_UPRIGHT_SHARE, _GOOD_SHARE = 0.6, 0.75
_FEWEST_LETTERS = 0.6
"""For each square of a strip. Chinese has about one, and English two or three."""
_TYPE_SHARE = 0.8
_SAME_TYPE = 1.4


class Strip(NamedTuple):
    """A line of writing as the models give it. Its corners go clockwise from the top left, with y downwards.

    >>> strip = Strip([(0, 0), (40, 0), (40, 10), (0, 10)], "Total")
    >>> strip.width, strip.height
    (40.0, 10.0)
    """

    corners: Sequence[Sequence[float]]
    text: str
    score: float = 1

    @property
    def width(self) -> float:
        """The length of its top edge."""
        return math.dist(self.corners[0], self.corners[1])

    @property
    def height(self) -> float:
        """The length of its left edge."""
        return max(math.dist(self.corners[0], self.corners[3]), 1)


class Seen(NamedTuple):
    """What OCR read in a picture, whether much of the writing defeated it, and the clockwise turns it needed.

    >>> Seen([], is_poor=True).turn
    0
    """

    pieces: list[Piece]
    is_poor: bool
    turn: int = 0


def read_image(data: bytes, reading: Reading) -> Extracted:
    """Read the text in a picture, or in each page of a TIFF.

    >>> read_image(samples.picture(size=(8, 8)), Reading(ocr=True))
    Traceback (most recent call last):
    docchat.documents.document.Unreadable: is an image where OCR found no text: /load_image shows it ...
    """
    try:
        pages = list(_pages(Image.open(io.BytesIO(data)), reading))
    except Image.DecompressionBombError:
        raise Unreadable(TOO_MANY_PIXELS, "too large") from None
    except UnidentifiedImageError:
        raise Unreadable("is an image that OCR cannot open: try /load_image.", "image") from None
    if not any(page.pieces for page in pages):
        if any(page.is_poor for page in pages):
            raise Unreadable(f"is an image with {POOR_OCR}: /load_image shows it to the model.", "image")
        raise Unreadable("is an image where OCR found no text: /load_image shows it to the model.", "image")
    lines = [lay_out(page.pieces) for page in pages]
    is_paged = len(pages) > 1
    gaps = [
        f"p.{number} has {POOR_OCR}" if is_paged else f"has {POOR_OCR}"
        for number, page in enumerate(pages, 1)
        if page.is_poor
    ]
    tables = [table if is_paged else table._replace(page=None) for table in tables_in(lines)]
    structure = Structure(tables=tables, ocr_lines=list(ocr_lines_in(lines)))
    return Extracted("image", list(map(text_of, lines)), is_paged, gaps, structure=structure)


def _pages(image: Image.Image, reading: Reading) -> Iterator[Seen]:
    """Run OCR on each page of an image that is large enough to hold writing.

    >>> list(_pages(Image.new("RGB", (8, 8)), Reading()))
    [Seen(pieces=[], is_poor=False, turn=0)]
    """
    total = page_count(image)
    for index in range(total):
        reading.report(index, total, True)
        image.seek(index)
        on_paper = on_white(image, LONGEST_SIDE)
        yield recognise(on_paper) if min(on_paper.size) >= SMALLEST_SIDE else Seen([], is_poor=False)


def recognise(image: Image.Image) -> Seen:
    """Run OCR on a picture, and again on it turned if it seems to lie on its side or upside down."""
    image = image.convert("RGB")
    found, turn = _strips(image), 0
    if _is_sideways(found):
        image = image.transpose(Image.Transpose.ROTATE_270)
        found, turn = _strips(image), 1
    if _sure_share(found) < _UPRIGHT_SHARE:
        turned = _strips(image.transpose(Image.Transpose.ROTATE_180))
        if turned and _sure_share(turned) > _sure_share(found):
            found, turn = turned, turn + 2
    legible = [strip for strip in found if strip.score >= _LEGIBLE and any(map(str.isalnum, strip.text))]
    return Seen(in_pieces(legible), _sure_share(found) < _GOOD_SHARE, turn)


def in_pieces(strips: Sequence[Strip]) -> list[Piece]:
    """Place strips on a level page whose origin is the picture's top left corner, row by row.

    >>> def strip(text, x, y):
    ...     return Strip([(x, y), (x + 40, y + 2), (x + 40, y + 12), (x, y + 10)], text)
    >>> text_of(lay_out(in_pieces([strip("$40", 200, 10), strip("Total", 0, 0)])))
    'Total $40'
    """
    if not strips:
        return []
    longest = sorted(strips, key=lambda strip: strip.width)[len(strips) // 2 :]
    slope = median(
        (right[1] - left[1]) / max(right[0] - left[0], 1) for left, right, *_ in (each.corners for each in longest)
    )
    usual_height = median(strip.height for strip in strips)
    pieces = []
    for strip in strips:
        x, y = (fmean(values) for values in zip(*strip.corners))
        x, y = x + slope * y, y - slope * x
        # A strip's height varies with its letters, so only a great difference means another size of type.
        is_usual = 1 / _SAME_TYPE < strip.height / usual_height < _SAME_TYPE
        size = _TYPE_SHARE * (usual_height if is_usual else strip.height)
        reach = max(strip.width - size / 2, size) / 2  # A strip has a margin.
        pieces.append(Piece(strip.text.strip(), x - reach, x + reach, -y - size / 3, size, is_ocr=True))
    pieces = [piece for row in in_rows(pieces) for piece in row]
    for number, piece in enumerate(pieces):
        piece.start, piece.end, piece.spaced = number, number + 1, True
    return pieces


def _is_sideways(strips: Sequence[Strip]) -> bool:
    """Tell whether most strips run up or down.

    >>> _is_sideways([Strip([(0, 0), (10, 0), (10, 90), (0, 90)], "Total")])
    True
    """
    return sum(strip.height > 2 * strip.width for strip in strips) > len(strips) / 2


def _sure_share(strips: Sequence[Strip]) -> float:
    """Measure how much of the writing was read surely. A strip with few letters for its length has lost some.

    >>> corners = [(0, 0), (40, 0), (40, 10), (0, 10)]
    >>> _sure_share([Strip(corners, "Total"), Strip(corners, "T0ta1", score=0.6)])
    0.5
    """
    lengths = [max(strip.width, strip.height) / max(min(strip.width, strip.height), 1) for strip in strips]
    sure = [
        length
        for strip, length in zip(strips, lengths)
        if strip.score >= _SURE and len(strip.text) >= _FEWEST_LETTERS * length
    ]
    return sum(sure) / sum(lengths) if strips else 1


def _strips(image: Image.Image) -> list[Strip]:
    """Find and read each line of writing."""
    found = _engine()(image)
    if not getattr(found, "txts", None):
        return []
    return [Strip(*each) for each in zip(found.boxes.tolist(), found.txts, found.scores)]


@cache
def _engine() -> Any:
    """Load the models, once in a worker's life."""
    turn_off_telemetry()
    from rapidocr import RapidOCR

    return RapidOCR(
        params={
            "Global.log_level": "critical",
            "Global.use_cls": False,  # It turns single lines over, often wrongly, and leaves them in the wrong order.
            "Global.text_score": 0,
            "Rec.rec_batch_num": 1,  # A batch pads each line to its longest.
            "Det.limit_type": "max",
            "Det.limit_side_len": 1600,  # By default a narrow picture is blown up.
            "EngineConfig.onnxruntime.intra_op_num_threads": max(1, (os.cpu_count() or 1) // 2),
        }
    )
