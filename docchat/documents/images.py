"""Pictures made fit for a model: upright, downscaled, opaque, and without their metadata."""

import base64
import io
import warnings

from docchat.errors import DocchatError
from docchat.workspace import Entry

LONGEST_SIDE = 1_280
MOST_BYTES = 900_000
FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF", "AVIF")
SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff", ".avif")


def prepare(entry: Entry) -> tuple[str, tuple[int, int]]:
    """Give an image as a data URL, small enough that three fit in one request, and its new size.

    >>> from PIL import Image
    >>> Image.new("RGBA", (20, 10)).save("logo.png")
    >>> prepare(workspace.file("logo.png"))
    ('data:image/png;base64,iVBOR...', (20, 10))
    """
    from PIL import Image, ImageOps

    Image.init()
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            Image.open(entry.real, formats=[name for name in FORMATS if name in Image.OPEN]) as opened,
        ):
            is_photo = opened.format in ("JPEG", "MPO")
            opened.draft("RGB", (LONGEST_SIDE, LONGEST_SIDE))
            upright = ImageOps.exif_transpose(opened)
            if upright.mode.startswith("I"):
                upright = upright.convert("I").point(lambda level: level / 256)
            picture = upright.convert("RGBA")
    except Image.DecompressionBombError:
        raise DocchatError(f"{entry.path} has too many pixels to open safely.") from None
    except PermissionError:
        raise DocchatError(f"{entry.path} cannot be opened: permission denied.") from None
    except (OSError, ValueError, SyntaxError):
        raise DocchatError(
            f"{entry.path} is not an image that docchat can open (PNG, JPEG, GIF, WebP, BMP, "
            "TIFF or AVIF), or is damaged."
        ) from None
    picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    flat = Image.new("RGB", picture.size, "white")
    flat.paste(picture, mask=picture)
    for kind, quality in [("png", 0), ("jpeg", 85), ("jpeg", 60), ("jpeg", 30)][is_photo:]:
        saved = io.BytesIO()
        flat.save(saved, kind, quality=quality)
        if saved.tell() <= MOST_BYTES:
            break
    return f"data:image/{kind};base64,{base64.b64encode(saved.getvalue()).decode()}", flat.size
