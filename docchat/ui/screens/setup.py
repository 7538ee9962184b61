"""The screen on which setup takes an address, a model's name or a masked key."""

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.markup import escape
from textual.widgets import Input, Static

from docchat.ui.screens.modal import Modal
from docchat.utils.text import clean


class LineEntry(Modal[str]):
    """Takes one line. A secret shows as dots, and never passes through the chat's input box."""

    BINDINGS = [Binding("escape", "dismiss(None)")]

    def __init__(self, title: str, note: str, is_secret: bool) -> None:
        """Keep what to show."""
        super().__init__()
        self._title, self._note, self._is_secret = title, note, is_secret

    def compose(self) -> ComposeResult:
        """Put the box under the note."""
        with Vertical(classes="dialog picker") as box:
            box.border_title, box.border_subtitle = escape(clean(self._title)), "Enter goes on · Esc goes back"
            yield Static(Text(clean(self._note)), classes="quiet")
            yield Input(password=self._is_secret, placeholder="Type or paste it here", compact=True)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        """Give the line."""
        event.stop()
        self.dismiss(event.value)
