"""Small modal screens: a question with a few answers, and a list to pick from."""

from collections.abc import Sequence
from typing import TypeVar

from rich.text import Text
from textual.app import ComposeResult
from textual.await_complete import AwaitComplete
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.events import Key
from textual.screen import ModalScreen
from textual.widgets import Button, Input, OptionList, Static
from textual.widgets.option_list import Option

from docchat.utils.text import clean, one_line

Result = TypeVar("Result")


class Modal(ModalScreen[Result]):
    """A screen over the others, which a key pressed twice in a moment cannot close twice."""

    def dismiss(self, result: Result | None = None) -> AwaitComplete:
        """Close, if this is still the screen on top."""
        return super().dismiss(result) if self.app.screen is self else AwaitComplete()


class Ask(Modal[str | None]):
    """Asks a question. An answer's first letter chooses it; the last answer, the safe one, has the focus."""

    BINDINGS = [
        Binding("escape", "dismiss(None)"),
        Binding("left", "app.focus_previous"),
        Binding("right", "app.focus_next"),
    ]
    AUTO_FOCUS = "Button:last-of-type"

    def __init__(self, question: str, answers: Sequence[str] = ("Yes", "No")) -> None:
        """Keep the question and its answers."""
        super().__init__()
        self._question, self._answers = question, answers

    def compose(self) -> ComposeResult:
        """Put the buttons under the question."""
        with Vertical(classes="dialog"):
            yield Static(Text(clean(self._question)))
            with Horizontal():
                for answer in self._answers:
                    yield Button(f"[u]{answer[0]}[/u]{answer[1:]}", name=answer, compact=True)

    def on_button_pressed(self, event: Button.Pressed) -> None:
        """Give the answer."""
        self.dismiss(event.button.name)

    def on_key(self, event: Key) -> None:
        """Give the answer that starts with the key."""
        if answer := next((each for each in self._answers if each[0].lower() == event.key), None):
            event.stop()
            self.dismiss(answer)


class Picker(Modal[str | None]):
    """Offers rows of (value, label, remark), narrowed as the user types, and gives the value chosen."""

    BINDINGS = [Binding("escape", "dismiss(None)"), Binding("up", "move(-1)"), Binding("down", "move(1)")]

    def __init__(self, title: str, rows: Sequence[tuple[str, str, str]], footer: str = "") -> None:
        """Keep the rows."""
        super().__init__()
        self._title, self._rows, self._footer = title, rows, footer
        self._list = OptionList(compact=True)
        self._list.can_focus = False

    def compose(self) -> ComposeResult:
        """Put the list under the filter."""
        with Vertical(classes="dialog picker") as box:
            box.border_title, box.border_subtitle = self._title, "Enter chooses · Esc closes"
            yield Input(placeholder="Type to filter", compact=True)
            yield self._list
            if self._footer:
                yield Static(Text(clean(self._footer)), classes="quiet")

    def on_mount(self) -> None:
        """List every row."""
        self._narrow("")

    def on_input_changed(self, event: Input.Changed) -> None:
        """List the rows that hold the typed text."""
        self._narrow(event.value.casefold())

    def _narrow(self, typed: str) -> None:
        """Fill the list."""
        rows = {row[0]: row for row in self._rows if typed in " ".join(row).casefold()}
        width = max((len(label) for _, label, _ in rows.values()), default=0)
        self._list.set_options(
            Option(
                Text.assemble(
                    one_line(label).ljust(width), (f"  {one_line(remark)}", "dim"), no_wrap=True, overflow="ellipsis"
                ),
                value,
            )
            for value, label, remark in rows.values()
        )
        self._list.highlighted = 0 if rows else None

    def action_move(self, step: int) -> None:
        """Move the highlight."""
        self._list.action_cursor_down() if step > 0 else self._list.action_cursor_up()

    def on_input_submitted(self) -> None:
        """Choose the highlighted row."""
        self._list.action_select()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        """Give the row's value."""
        event.stop()
        self.dismiss(event.option_id)
