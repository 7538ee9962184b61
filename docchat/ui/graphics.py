"""Whether the terminal can show a picture, by Kitty's graphics or Sixel. It is asked only when one is first wanted."""

import logging
import os
import re
import sys
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from PIL import Image
from textual.app import App, SuspendNotSupported
from textual.widget import Widget

from docchat.config import is_served
from docchat.errors import DocchatError

OLDEST_KITTY = (0, 28)
SECONDS_TO_REPLY = 0.5
WHERE_ELSE = "The viewer's O key opens the file."


class Graphics(NamedTuple):
    """What makes the widget that shows a picture, and the pixels across and down of one of the terminal's cells."""

    widget: Callable[[], Widget]
    cell: tuple[int, int]
    prepare: Callable[[Image.Image], Image.Image] = Image.Image.copy
    """Does, in a thread, what can be done before a picture is shown."""


def graphics_of(app: App[Any]) -> Graphics:
    """Give the terminal's graphics, or raise one line that says why there are none."""
    if is_served():
        raise DocchatError("The printed page cannot be shown in a browser session.")
    if os.environ.get("TMUX") or os.environ.get("STY"):
        raise DocchatError(f"No pictures in {'tmux' if os.environ.get('TMUX') else 'screen'}. {WHERE_ELSE}")
    if not (found := _ask_terminal(app)):
        raise DocchatError(f"This terminal has no Sixel or recent Kitty graphics. {WHERE_ELSE}")
    return found


@cache
def _ask_terminal(app: App[Any]) -> Graphics | None:
    """Import textual-image, which asks the terminal as it loads. The app lets go, or it would take the reply."""
    logging.getLogger("textual_image").setLevel(logging.ERROR)
    try:
        with app.suspend():
            from textual_image import widget
            from textual_image._terminal import get_cell_size

            is_kitty = widget.AutoRenderable is widget.TGPRenderable  # type: ignore[attr-defined]
            is_kitty = is_kitty and not _is_old_kitty()
            # A terminal that does not know Kitty's question may have printed it.
            print("\r\x1b[K", end="", file=sys.stdout, flush=True)
    except SuspendNotSupported:
        return None
    if widget.Image is widget.SixelImage:
        from docchat.ui.widgets.sixel import SixelPicture, encoded

        return Graphics(SixelPicture, get_cell_size(), encoded)
    if is_kitty:
        return Graphics(widget.TGPImage, get_cell_size())
    return None


def _is_old_kitty() -> bool:
    """Ask the terminal its version. An old Kitty accepts a picture, and then shows boxes where it should be."""
    from textual_image._terminal import TerminalError, capture_terminal_response

    try:
        with capture_terminal_response("\x1bP>|", "\x1b\\", SECONDS_TO_REPLY) as reply:
            print("\x1b[>q", end="", flush=True)
    except (TerminalError, TimeoutError):
        return False
    version = re.search(r"kitty\((\d+)\.(\d+)", reply.sequence)
    return version is not None and (int(version[1]), int(version[2])) < OLDEST_KITTY
