"""A page as it is printed: the task that draws a PDF's page or a scan, with some of its lines highlighted."""

import io
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from PIL import Image, ImageChops, ImageDraw

from docchat.documents import images
from docchat.documents.filetype import sniff
from docchat.errors import DocchatError
from docchat.utils.job import Job

LONGEST_SIDE = 2_200
HIGHLIGHT, OUTLINE = (255, 232, 120), (225, 130, 0)
PADDING = 3
"""Pixels round a line's letters."""
Shares = tuple[float, float, float, float]
"""A box's left, top, right and bottom, as shares of the page."""


def draw_page(
    job: Job, path: str, file: str, page: int, lines: Sequence[int], ocr: bool
) -> tuple[bytes, int, float | None]:
    r"""Give a page as a PNG, the count of pages, and the share of the way down at which the highlight is, if any.

    >>> _ = Path("a.pdf").write_bytes(pdfs.drawn(pdfs.text("Rent", x=306, y=396)))
    >>> png, pages, middle = draw_page(Job(), "a.pdf", "a.pdf", 1, [1], ocr=False)
    >>> pages, round(middle, 1), HIGHLIGHT in dict(map(reversed, Image.open(io.BytesIO(png)).getcolors(9999)))
    (1, 0.5, True)
    >>> draw_page(Job(), "a.pdf", "a.pdf", 2, [], ocr=False)
    Traceback (most recent call last):
    docchat.errors.DocchatError: a.pdf p.2 cannot be drawn: it is damaged, or is no page of the file.
    """
    data = Path(file).read_bytes()
    draw = _pdf_page if sniff(data, path) == "pdf" else _scan
    try:
        picture, page_count, boxes = draw(data, page, bool(lines), ocr)
    except (OSError, EOFError, RuntimeError, ValueError, Image.DecompressionBombError):
        raise DocchatError(f"{path} p.{page} cannot be drawn: it is damaged, or is no page of the file.") from None
    marked = [box for number, box in enumerate(boxes, 1) if box and number in lines]
    saved = io.BytesIO()
    _highlighted(picture, marked).save(saved, "png", compress_level=1)
    middle = (marked[0][1] + marked[0][3]) / 2 if marked else None
    return saved.getvalue(), page_count, middle


def _pdf_page(data: bytes, page: int, wants_boxes: bool, ocr: bool) -> tuple[Image.Image, int, list[Shares | None]]:
    """Draw a PDF's page with its filled-in fields, and find its lines."""
    from docchat.documents.readers.pdf.reader import line_boxes, opened

    with closing(opened(data)) as document, closing(document[page - 1]) as shown:
        picture = shown.render(scale=LONGEST_SIDE / max(*shown.get_size(), 1)).to_pil().convert("RGB")
        page_count = len(document)
    return picture, page_count, line_boxes(data, page, ocr) if wants_boxes else []


def _scan(data: bytes, page: int, wants_boxes: bool, ocr: bool) -> tuple[Image.Image, int, list[Shares | None]]:
    """Decode an image, or a page of a TIFF, and have OCR find its lines again.

    >>> _scan(samples.picture(size=(80, 20)), 1, True, ocr=False)
    (<PIL.Image.Image image mode=RGB size=80x20 at ...>, 1, [])
    """
    from docchat.documents.readers import ocr as reader
    from docchat.documents.readers.pdf.layout import lay_out
    from docchat.documents.readers.pdf.pieces import Box

    with Image.open(io.BytesIO(data)) as image:
        page_count = images.page_count(image)
        image.seek(page - 1)
        picture = images.on_white(image, reader.LONGEST_SIDE)
    boxes: list[Shares | None] = []
    if wants_boxes and ocr:
        seen = reader.recognise(picture)
        picture = picture.rotate(-90 * seen.turn, expand=True)
        sheet = Box(0, -picture.height, picture.width, 0)
        boxes = [line.box.shares_of(sheet) if line.box.area else None for line in lay_out(seen.pieces)]
    picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    return picture, page_count, boxes


def _highlighted(picture: Image.Image, boxes: Sequence[Shares]) -> Image.Image:
    """Go over boxes as a highlighter pen does, with a bar beside each, which shows on a dark page too.

    >>> _highlighted(Image.new("RGB", (100, 100), "white"), [(0.2, 0.2, 0.8, 0.4)]).getpixel((50, 30)) == HIGHLIGHT
    True
    """
    ink = Image.new("RGB", picture.size, "white")
    width, height = picture.size
    sides = [
        (left * width - PADDING, top * height - PADDING, right * width + PADDING, bottom * height + PADDING)
        for left, top, right, bottom in boxes
    ]
    for box in sides:
        ImageDraw.Draw(ink).rectangle(box, HIGHLIGHT)
    picture = ImageChops.multiply(picture, ink)
    for left, top, _, bottom in sides:
        ImageDraw.Draw(picture).rectangle((left - 3 * PADDING, top, left - PADDING, bottom), OUTLINE)
    return picture
