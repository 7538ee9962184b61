"""What keeps the app up: an error in a handler, timer or worker is reported, and the app goes on."""

import asyncio
import time
import traceback
from contextlib import suppress
from pathlib import Path

from rich.text import Text
from textual import events
from textual.app import App
from textual.errors import NoWidget
from textual.message_pump import MessagePump
from textual.worker import WorkerFailed

from docchat.errors import Cancelled, DocchatError, explain
from docchat.utils.dirs import home, make_private
from docchat.utils.text import clean
from docchat.version import __version__

MOST_FAILED_FRAMES = 5
QUIET_SECONDS = 3.0
LARGEST_LOG = 1_000_000
_DRAWING = {"_refresh_layout", "_compositor_refresh"}
_handle_messages = MessagePump._process_messages_loop


async def _handle_messages_until_closed(pump: MessagePump) -> None:
    """Run a widget's message loop, and start it again after an error, at which Textual would end it for good."""
    task = asyncio.current_task()
    while True:
        try:
            await _handle_messages(pump)
        except asyncio.CancelledError as error:
            if task and task.cancelling():
                raise
            # The loop itself was not cancelled: a handler awaited something that was.
            pump.app._handle_exception(RuntimeError("a handler was cancelled").with_traceback(error.__traceback__))
        if pump._closed or not isinstance(pump.app, SteadyApp):
            return


# Textual has no hook for this, and it must hold for its own widgets too. pyproject.toml pins the version.
MessagePump._process_messages_loop = _handle_messages_until_closed  # type: ignore[method-assign, assignment]


def write_details(details: str) -> Path | None:
    """Add a report to the error log, which starts afresh when it is large. Give its path, if it could be written.

    >>> write_details("Traceback …").read_text()
    '... docchat ...\\nTraceback …\\n'
    """
    with suppress(OSError):
        path = make_private(home("data")) / "errors.log"
        if path.exists() and path.stat().st_size > LARGEST_LOG:
            path.unlink()
        with open(path, "a", encoding="utf-8") as log:
            log.write(f"{time.strftime('%Y-%m-%d %H:%M:%S')} docchat {__version__}\n{clean(details)}\n")
        return path
    return None


class SteadyApp(App[int]):
    """An app that goes down only if it cannot start, or can no longer draw.

    `faults` has the traceback of each unexpected error, so that tests can fail on what a user would survive.
    """

    def __init__(self) -> None:
        """Start with nothing wrong."""
        super().__init__()
        self.faults: list[str] = []
        self._failed_frames = 0
        self._last_fault = "", 0.0

    def show_error(self, sentence: str) -> None:
        """Tell the user of an error."""
        self.notify(clean(sentence), severity="error", markup=False)

    def redacted(self, text: str) -> str:
        """Take out of a report whatever must not be shown or stored."""
        return text

    def post_display_hook(self) -> None:
        """Note that a frame was drawn."""
        self._failed_frames = 0

    async def on_event(self, event: events.Event) -> None:
        """Drop a mouse event on a widget that has just been removed, such as a toast: Textual would fail on it."""
        if isinstance(event, events.MouseEvent) and not event.is_forwarded and self._is_on_removed_widget(event):
            event.prevent_default()
            return
        await super().on_event(event)

    def _is_on_removed_widget(self, event: events.MouseEvent) -> bool:
        """Tell whether the pointer is on a widget that is gone, though the screen has not been laid out without it."""
        try:
            widget, _ = self.get_widget_at(event.x, event.y)
        except NoWidget:
            return False
        return not widget.is_attached

    def _handle_exception(self, error: Exception) -> None:
        """Report an error that nothing caught. Textual sends every one here."""
        cause = error.error if isinstance(error, WorkerFailed) else error
        if isinstance(cause, Cancelled):
            return
        if any(frame.name in _DRAWING for frame in traceback.extract_tb(cause.__traceback__)):
            self._failed_frames += 1
        if not (self._dom_ready and self.is_running and self._failed_frames < MOST_FAILED_FRAMES):
            self._go_down(cause)
        elif isinstance(cause, DocchatError | OSError):
            self.show_error(self.redacted(explain(cause)))
        elif self._is_news(cause):
            self.show_error(self._record(cause))
        self.call_later(self._drop_dead_screen)

    def _is_news(self, error: BaseException) -> bool:
        """Tell whether an error is not the last one over again: showing that could well be what sets it off."""
        last, last_time = self._last_fault
        self._last_fault = repr(error), time.monotonic()
        return repr(error) != last or time.monotonic() - last_time > QUIET_SECONDS

    def _go_down(self, error: BaseException) -> None:
        """End the app. Textual restores the terminal, and then prints the reason."""
        sentence = self._record(error)
        if not (self._exit or self._return_code):
            self._return_code = 1
            self.panic(Text(f"docchat had to stop; chat --continue resumes the conversation.\n{clean(sentence)}"))

    def _record(self, error: BaseException) -> str:
        """Keep an error's traceback, without the local variables, which could hold a key. Word the error."""
        details = self.redacted("".join(traceback.format_exception(error)))
        self.faults.append(details)
        sentence = self.redacted(explain(error)).rstrip(".") + "."
        if path := write_details(details):
            sentence += f" The details are in {path}"
        return sentence

    def _drop_dead_screen(self) -> None:
        """Remove a screen that failed as it opened, since no key could close it."""
        if len(self.screen_stack) > 1 and self.screen.is_mounted and not self.screen.is_running:
            self.screen.dismiss()
