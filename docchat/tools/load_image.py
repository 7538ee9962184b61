"""The load_image tool."""

from typing import Annotated

from docchat.places import Place
from docchat.tools.base import Argument, Result, require_safe, tool
from docchat.tools.context import current


@tool(mcp=False)
def load_image(path: Annotated[str, Argument("path")]) -> Result:
    """Look at an image.

    >>> from PIL import Image
    >>> Image.new("RGB", (4000, 3000), "teal").save("photo.jpg")
    >>> print(load_image("photo.jpg"))
    Loaded photo.jpg (1280×960).
    >>> print(load_image("notes.md"))
    notes.md is not an image that docchat can open (PNG, JPEG, GIF, WebP, BMP, TIFF or AVIF), or is damaged.
    """
    require_safe(path)
    entry = current().folder.workspace.file(path)
    url, (width, height) = current().folder.library.picture(entry, current().job)
    return Result(f"Loaded {entry.path} ({width}×{height}).", image=url, source=Place(entry.path))
