"""Pictures made fit for a model: upright, downscaled, opaque, and without their metadata."""

import base64
import io
import warnings
from typing import TYPE_CHECKING

from docchat.errors import DocchatError
from docchat.utils.job import Job

if TYPE_CHECKING:
    from PIL.Image import Image as Picture

LONGEST_SIDE = 1_280
MOST_BYTES = 900_000
# A larger JPEG is fine, since it can be decoded at a smaller scale.
MOST_PIXELS = 80_000_000
FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF", "AVIF")
SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff", ".avif")
_JPEG_QUALITIES = (85, 60, 30)
_LEVELS_IN_A_BYTE = 256


def prepare(job: Job, path: str, file: str) -> tuple[str, tuple[int, int]]:
    """Give an image as a data URL, small enough that three fit in one request, and its new size. This is a task.

    >>> from PIL import Image
    >>> Image.new("RGBA", (20, 10)).save("logo.png")
    >>> prepare(Job(), "logo.png", "logo.png")
    ('data:image/png;base64,iVBOR...', (20, 10))
    >>> Image.new("1", (10_000, 9_000)).save("map.png"); prepare(Job(), "map.png", "map.png")
    Traceback (most recent call last):
    docchat.errors.DocchatError: map.png has too many pixels to open safely (the limit is 80 million).
    """
    from PIL import Image

    try:
        picture, is_photo = _shrunk(file)
    except Image.DecompressionBombError:
        limit = f"{MOST_PIXELS // 1_000_000} million"
        raise DocchatError(f"{path} has too many pixels to open safely (the limit is {limit}).") from None
    except PermissionError:
        raise DocchatError(f"{path} cannot be opened: permission denied.") from None
    except (OSError, ValueError, SyntaxError):
        raise DocchatError(
            f"{path} is not an image that docchat can open (PNG, JPEG, GIF, WebP, BMP, TIFF or AVIF), or is damaged."
        ) from None
    flat = Image.new("RGB", picture.size, "white")
    flat.paste(picture, mask=picture)
    return _data_url(flat, is_photo), flat.size


def _shrunk(file: str) -> tuple["Picture", bool]:
    """Open an image, small and upright, and tell whether it is a photo."""
    from PIL import Image, ImageOps

    Image.init()
    formats = [name for name in FORMATS if name in Image.OPEN]
    with warnings.catch_warnings(action="ignore"), Image.open(file, formats=formats) as opened:
        is_photo = opened.format in ("JPEG", "MPO")
        opened.draft("RGB", (LONGEST_SIDE, LONGEST_SIDE))
        if opened.width * opened.height > MOST_PIXELS:
            raise Image.DecompressionBombError
        ImageOps.exif_transpose(opened, in_place=True)
        picture: Picture = opened
        if picture.mode.startswith("I"):  # Sixteen bits of grey.
            picture = picture.convert("I").point(lambda level: level / _LEVELS_IN_A_BYTE)
        picture = picture.convert("RGBA")
    picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    return picture, is_photo


def _data_url(picture: "Picture", is_photo: bool) -> str:
    """Encode a picture in the best way that is small enough. PNG keeps a drawing's letters sharp."""
    ways = [("jpeg", quality) for quality in _JPEG_QUALITIES]
    if not is_photo:
        ways.insert(0, ("png", 0))
    for kind, quality in ways:
        saved = io.BytesIO()
        picture.save(saved, kind, quality=quality)
        if saved.tell() <= MOST_BYTES:
            break
    return f"data:image/{kind};base64,{base64.b64encode(saved.getvalue()).decode()}"
