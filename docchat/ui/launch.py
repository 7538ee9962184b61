"""Running the app as the whole of a process: the interpreter's settings, and the signals that end it."""

import gc
import os
import signal
import sys
from contextlib import suppress
from types import FrameType

from docchat.chat import Chat
from docchat.ui.app import DocchatApp

# The UI loop waits this long for a busy thread each time it wakes; the default 5 ms adds up to visible lag.
SWITCH_SECONDS = 0.0005
# A frame makes thousands of short-lived objects, and few cycles.
OBJECTS_A_COLLECTION = 5000
ENDING_SIGNALS = ("SIGTERM", "SIGHUP", "SIGINT", "SIGQUIT")
SIGNALLED = 128
"""A shell's exit status for a program that a signal ended is this plus the signal's number."""


def run_app(chat: Chat, speak: bool = False, file: str | None = None) -> int:
    """Run the app, showing `file` if one is given, and give its exit status."""
    sys.setswitchinterval(SWITCH_SECONDS)
    gc.set_threshold(OBJECTS_A_COLLECTION)
    app = DocchatApp(chat, speak, file)

    def end(number: int, frame: FrameType | None) -> None:
        """Leave by the ordinary way, which keeps unfinished work and restores the terminal."""
        _silence_closed_terminal()
        if not (app.is_running and app._loop):
            raise SystemExit(SIGNALLED + number)
        with suppress(RuntimeError):  # The loop has just closed.
            app._loop.call_soon_threadsafe(app.exit, None, SIGNALLED + number)

    for name in ENDING_SIGNALS:
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), end)
    app.run()
    return app.return_code or 0


def _silence_closed_terminal() -> None:
    """Send output nowhere once the terminal's window is closed: Textual would wait for ever to write to it."""
    if not os.isatty(1):
        nowhere = os.open(os.devnull, os.O_WRONLY)
        os.dup2(nowhere, 1)
        os.dup2(nowhere, 2)
