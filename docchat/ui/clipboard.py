"""The system's clipboard, for terminals that ignore the escape sequence which Textual sends."""

import os
import shutil
import subprocess
from contextlib import suppress

_PROGRAMS = (
    ("", ["pbcopy"]),
    ("WAYLAND_DISPLAY", ["wl-copy"]),
    ("DISPLAY", ["xclip", "-selection", "clipboard"]),
    ("DISPLAY", ["xsel", "--clipboard", "--input"]),
)


def copy_with_program(text: str) -> None:
    """Hand text to the first clipboard program that is here; a browser's session leaves this one alone."""
    for needs, command in () if os.environ.get("DOCCHAT_SERVED") else _PROGRAMS:
        if (not needs or os.environ.get(needs)) and shutil.which(command[0]):
            with suppress(OSError, subprocess.TimeoutExpired):
                subprocess.run(
                    command, input=text.encode(), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, timeout=2
                )
            return
