"""Pictures made fit for a model: upright, downscaled, opaque, and without their metadata."""

import base64
import io
import math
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
TOO_MANY_PIXELS = f"has too many pixels to open safely (the limit is {MOST_PIXELS // 1_000_000} million)."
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

    Image.init()
    formats = [name for name in FORMATS if name in Image.OPEN]
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(file, formats=formats) as opened:
            is_photo = opened.format in ("JPEG", "MPO")
            flat = on_white(opened, LONGEST_SIDE)
    except Image.DecompressionBombError:
        raise DocchatError(f"{path} {TOO_MANY_PIXELS}") from None
    except PermissionError:
        raise DocchatError(f"{path} cannot be opened: permission denied.") from None
    except (OSError, ValueError, SyntaxError):
        raise DocchatError(
            f"{path} is not an image that docchat can open (PNG, JPEG, GIF, WebP, BMP, TIFF or AVIF), or is damaged."
        ) from None
    return _data_url(flat, is_photo), flat.size


def page_count(opened: "Picture") -> int:
    """Count an image's pages. Only a TIFF has several: the frames of any other are an animation or a preview.

    >>> from PIL import Image
    >>> page_count(Image.new("RGB", (8, 8)))
    1
    """
    return getattr(opened, "n_frames", 1) if opened.format == "TIFF" else 1


def on_white(opened: "Picture", longest_side: int) -> "Picture":
    """Decode a picture upright, opaque and no larger than a size; raise DecompressionBombError if it is too large.

    >>> from PIL import Image
    >>> flat = on_white(Image.new("RGBA", (400, 100)), longest_side=40); flat.size, flat.getpixel((0, 0))
    ((40, 10), (255, 255, 255))
    """
    from PIL import Image, ImageOps

    scale = min(longest_side / max(opened.size), 1)
    opened.draft("RGB", (math.ceil(opened.width * scale), math.ceil(opened.height * scale)))
    if opened.width * opened.height > MOST_PIXELS:
        raise Image.DecompressionBombError
    picture = ImageOps.exif_transpose(opened)
    if picture.mode.startswith("I"):  # Sixteen bits of grey.
        picture = picture.convert("I").point(lambda level: level / _LEVELS_IN_A_BYTE)
    if picture.mode not in ("RGB", "L") or picture.has_transparency_data:  # Only these shrink well as they are.
        picture = picture.convert("RGBA")
    picture.thumbnail((longest_side, longest_side))
    picture = picture.convert("RGBA")
    flat = Image.new("RGB", picture.size, "white")
    flat.paste(picture, mask=picture)
    return flat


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
