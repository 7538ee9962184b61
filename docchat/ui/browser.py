"""The app's side of a browser session: what it tells the page, and what the page may ask of it."""

from base64 import b64decode

from textual.drivers.web_driver import WebDriver
from textual.geometry import Region
from textual.widget import Widget
from textual.widgets import Input, TextArea

SET_CLIPBOARD = "\x1b]52;c;"
OWN_SCREEN_WITHOUT_CURSOR = "\x1b[?1049h\x1b[?25l"
NOTHING_SELECTED = "Nothing is selected. Ctrl+Y copies the last answer, and Esc stops one."


class BrowserDriver(WebDriver):
    """Textual's web driver, with the clipboard left to the page, and a screen that can be drawn for a new page."""

    _typing_boxes: list[Region] | None = None

    def copy(self, text: str, what: str) -> None:
        """Hand text to the page, which alone can tell whether the browser let it be copied."""
        self.write_meta({"type": "copy", "text": text, "what": what})

    def write(self, data: str) -> None:
        """Send output. What an input box cuts comes as an escape sequence, which fails unseen over plain HTTP."""
        if data.startswith(SET_CLIPBOARD):
            self.copy(b64decode(data.removeprefix(SET_CLIPBOARD).rstrip("\a")).decode(), "the selection")
        else:
            super().write(data)

    def flush(self) -> None:
        """After a frame, tell the page where a tap should raise a phone's keyboard."""
        if not self._app.screen_stack:
            return
        visible = self._app.screen._compositor.visible_widgets
        boxes = [region for widget, (region, _) in visible.items() if _is_for_typing(widget)]
        if boxes != self._typing_boxes:
            self._typing_boxes = boxes
            self.write_meta({"type": "typing_boxes", "boxes": boxes})

    def on_meta(self, packet_type: str, payload: dict[str, object]) -> None:
        """Take a request from the page. This is the input thread, so the work is passed to the app's loop."""
        if packet_type == "redraw":
            self._app.call_later(self._redraw)
        elif packet_type == "copy":
            self._app.call_later(self._copy_selection, bool(payload["or_last"]))
        else:
            super().on_meta(packet_type, payload)

    def _redraw(self) -> None:
        """Set up a page that has just connected, and draw the whole screen on it."""
        self.write(OWN_SCREEN_WITHOUT_CURSOR)
        self._enable_mouse_support()
        self._enable_bracketed_paste()
        self._typing_boxes = None
        self._app.refresh(layout=True)

    async def _copy_selection(self, or_last: bool) -> None:
        """Copy what is selected. Unlike Ctrl+C in a terminal, this never stops, clears or quits."""
        app = self._app
        if app.screen.get_selected_text() or getattr(app.focused, "selected_text", ""):
            app.simulate_key("ctrl+c")
        elif app.focused is not None and hasattr(app.focused, "anchor_cell"):  # A grid always has a cell to copy.
            await app.focused.run_action("copy")
        elif or_last:
            await app.run_action("copy_last")
        else:
            app.notify(NOTHING_SELECTED)


def _is_for_typing(widget: Widget) -> bool:
    """Tell whether a widget takes text, or completes what is being typed."""
    return isinstance(widget, Input | TextArea) or widget.id == "suggestions"
