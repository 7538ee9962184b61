"""Text from pictures, by the RapidOCR models that come with the ocr extra."""

import io
import os
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from PIL import Image, ImageOps, ImageSequence, UnidentifiedImageError

from docchat.documents.document import Unreadable
from docchat.documents.readers.base import Extracted, Reading
from docchat.utils.extras import turn_off_telemetry

SMALLEST_SIDE = 16


def read_image(data: bytes, reading: Reading) -> Extracted:
    """Read the text in a picture, or in each page of a TIFF.

    >>> from tests.samples import picture
    >>> read_image(picture(size=(8, 8)), Reading(ocr=True))
    Traceback (most recent call last):
    docchat.documents.document.Unreadable: is an image where OCR found no text: /load_image shows it ...
    """
    pages: list[str] = []
    try:
        image = Image.open(io.BytesIO(data))
    except UnidentifiedImageError:
        raise Unreadable("is an image that OCR cannot open: try /load_image.", "image") from None
    is_tiff = image.format == "TIFF"
    for frame in ImageSequence.Iterator(image) if is_tiff else [image]:
        reading.report(len(pages), getattr(image, "n_frames", 1) if is_tiff else 1, True)
        upright = ImageOps.exif_transpose(frame).convert("RGBA")
        on_paper = Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright)
        pages.append(recognise(on_paper) if min(upright.size) >= SMALLEST_SIDE else "")
    if not any(pages):
        raise Unreadable("is an image where OCR found no text: /load_image shows it to the model.", "image")
    return Extracted("image", pages, paged=len(pages) > 1)


def recognise(image: Image.Image) -> str:  # pragma: no cover (it needs the extra, so tests/ runs it)
    """Run OCR on a picture."""
    found = _engine()(image.convert("RGB"))
    return in_lines(zip(found.boxes, found.txts)) if getattr(found, "txts", None) else ""


@cache
def _engine() -> Any:  # pragma: no cover (as above)
    """Load the models, once in a worker's life."""
    turn_off_telemetry()
    from rapidocr import RapidOCR

    return RapidOCR(
        params={
            "Global.log_level": "critical",
            "Rec.rec_batch_num": 1,  # A batch pads each line to its longest.
            "Det.limit_type": "max",
            "Det.limit_side_len": 1600,  # By default a narrow picture is blown up.
            "EngineConfig.onnxruntime.intra_op_num_threads": max(1, (os.cpu_count() or 1) // 2),
        }
    )


def in_lines(found: Iterable[tuple[Sequence[Sequence[float]], str]]) -> str:
    r"""Join pieces of text that stand side by side; each comes with its box's corners, from the top left.

    >>> box = lambda x, y: [(x, y), (x + 40, y), (x + 40, y + 10), (x, y + 10)]
    >>> in_lines([(box(90, 0), "$40"), (box(0, 2), "Total"), (box(0, 20), "Paid")])
    'Total $40\nPaid'
    """
    lines: list[list[tuple[float, str]]] = []
    floor = float("-inf")
    for box, text in found:
        if (box[0][1] + box[3][1]) / 2 > floor:
            lines.append([])
            floor = box[3][1]
        lines[-1].append((box[0][0], text))
    return "\n".join(" ".join(text for _, text in sorted(line)) for line in lines)
