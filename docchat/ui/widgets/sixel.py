"""textual-image's Sixel widget, with the encoding done beforehand and mended for xterm.

Importing this asks the terminal a question, so only ui/graphics.py may.
"""

import re
from typing import Any

from PIL import Image
from textual.app import ComposeResult
from textual_image._sixel import SixelOptions, image_to_sixels
from textual_image.widget import sixel

COLOURS = 16
"""All that a VT340, and so xterm as it comes, can hold. A page needs no more."""
_COLOUR_DEFINED = re.compile(r"(#\d+);2;\d+;\d+;\d+")


def encoded(picture: Image.Image) -> Image.Image:
    """Give a picture with its Sixel text attached. That takes several frames, so it is done off the UI loop."""
    # The library takes it that defining a colour also selects it. xterm then paints with the colour before.
    text = _COLOUR_DEFINED.sub(r"\g<0>\1", image_to_sixels(picture, SixelOptions(COLOURS)))
    picture.info["sixels"] = picture.size, text
    return picture


class SixelWriter(sixel._ImageSixelImpl):
    """The part that writes to the terminal."""

    def _image_to_sixels(self, image: Image.Image, *options: Any, **more: Any) -> str:
        """Use the attached text, unless the picture has been cropped since."""
        if image.info.get("sixels", [None])[0] != image.size:
            encoded(image)
        return str(image.info["sixels"][1])


class SixelPicture(sixel.Image, Renderable=sixel._NoopRenderable):
    """Shows the picture that is put in its `image`."""

    def compose(self) -> ComposeResult:
        """Use the mended writer."""
        yield SixelWriter(self.image)
