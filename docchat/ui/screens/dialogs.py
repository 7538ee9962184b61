"""Small modal screens: a question with a few answers, and a list to pick from."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from rich.text import Text
from textual.app import App, ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.events import Key
from textual.widgets import Button, Input, OptionList, Static
from textual.widgets.option_list import Option

from docchat.documents.structure import Section
from docchat.ui.screens.modal import Modal
from docchat.ui.widgets.choices import Choices
from docchat.utils.text import clean, one_line

NARROWEST_LABEL, WIDEST_LABEL = 20, 76
BESIDE_LABEL = 14
"""The columns kept for the frame and a short remark."""
SNIPPET_BEFORE, SNIPPET_AFTER = 24, 80
DEEPEST_LEVEL = 5


class Ask(Modal[str]):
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


class Choice(NamedTuple):
    """A row of a picker. `body` is text that is searched, and shown only round a match.

    >>> lease = Choice("7", "The lease", "Monday", "Who pays for repairs? The tenant does.")
    >>> lease.holds(["tenant", "lease"]), lease.holds(["landlord"]), lease.snippet(["tenant"])
    (True, False, '…pays for repairs? The tenant does.')
    """

    value: str
    label: str
    remark: str = ""
    body: str = ""

    def holds(self, words: Sequence[str]) -> bool:
        """Tell whether each of some lower-case words is somewhere in the row."""
        text = f"{self.label} {self.remark} {self.body}".casefold()
        return all(word in text for word in words)

    def snippet(self, words: Sequence[str]) -> str:
        """Give the body round the first word that the label does not show."""
        unseen = [word for word in words if word not in self.label.casefold()]
        if not (unseen and (found := re.search(re.escape(unseen[0]), self.body, re.IGNORECASE))):
            return ""
        if found.start() <= SNIPPET_BEFORE:
            return one_line(self.body[: found.end() + SNIPPET_AFTER])
        start = found.start() - SNIPPET_BEFORE
        start = max(start, self.body.find(" ", start, found.start()))
        return "…" + one_line(self.body[start : found.end() + SNIPPET_AFTER])


class Picker(Modal[str]):
    """Offers rows, narrowed as the user types, and gives the value of the one chosen."""

    BINDINGS = [
        Binding("escape", "dismiss(None)"),
        Binding("up", "move('cursor_up')"),
        Binding("down", "move('cursor_down')"),
        Binding("pageup", "move('page_up')"),
        Binding("pagedown", "move('page_down')"),
    ]

    def __init__(
        self, title: str, rows: Sequence[Choice], footer: str = "", typed: str = "", highlighted: int = 0
    ) -> None:
        """Keep the rows, what the filter starts with, and which row is highlighted while it is empty."""
        super().__init__()
        self._title, self._footer, self._highlighted = title, footer, highlighted
        self._rows = list({row.value: row for row in rows}.values())
        self._filter = Input(typed, placeholder="Type to filter", compact=True, select_on_focus=False)
        self._list = Choices(compact=True)
        self._list.can_focus = False

    def compose(self) -> ComposeResult:
        """Put the list under the filter."""
        with Vertical(classes="dialog picker") as box:
            box.border_title, box.border_subtitle = self._title, "Enter chooses · Esc closes"
            yield from (self._filter, self._list)
            if self._footer:
                yield Static(Text(clean(self._footer)), classes="quiet")

    def on_mount(self) -> None:
        """List the rows."""
        self.on_input_changed()
        self.call_after_refresh(self._list.scroll_to_highlight)

    def on_input_changed(self) -> None:
        """List the rows that hold every typed word, those that do so in their label first."""
        words = self._filter.value.casefold().split()
        rows = [row for row in self._rows if row.holds(words)]
        rows.sort(key=lambda row: not Choice(row.value, row.label).holds(words))
        longest = max((len(row.label) for row in rows), default=0)
        width = min(longest, WIDEST_LABEL, max(NARROWEST_LABEL, self.app.size.width - BESIDE_LABEL))
        options = [Option(_drawn(row, width, words), row.value) for row in rows]
        self._list.set_options(options or [Option(Text("Nothing matches", "dim"), disabled=True)])
        if rows:
            self._list.highlighted = 0 if words else self._highlighted

    async def action_move(self, action: str) -> None:
        """Move the highlight."""
        await self._list.run_action(action)

    def on_input_submitted(self) -> None:
        """Choose the highlighted row."""
        self._list.action_select()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        """Give the row's value."""
        event.stop()
        self.dismiss(event.option_id)


def _drawn(row: Choice, width: int, words: Sequence[str]) -> Text:
    """Draw a row, with the words that matched underlined.

    >>> _drawn(Choice("nord", "nord", "dark"), 8, []).plain
    'nord      dark'
    """
    text = Text(clean(row.label).replace("\n", " "), no_wrap=True, overflow="ellipsis")
    text.truncate(width, overflow="ellipsis", pad=True)
    text.append(f"  {one_line(row.remark)}", "dim")
    if snippet := row.snippet(words):
        text.append(f"\n  {snippet}", "dim not bold")
    for word in words:
        text.highlight_words([word], "underline not dim", case_sensitive=False)
    return text


async def pick_section(app: App[Any], sections: Sequence[Section], here: tuple[int, int]) -> Section | None:
    """Offer a document's sections, starting on the one that holds a page and line."""
    rows, current = [], 0
    for index, section in enumerate(sections):
        indent = "  " * (min(section.level, DEEPEST_LEVEL) - 1)
        where = f"p.{section.page}" if section.page else f":{section.line}"
        rows.append(Choice(str(index), indent + one_line(section.title), where))
        if (section.page or 1, section.line) <= here:
            current = index
    chosen = await Picker("Outline", rows, highlighted=current).answer(app)
    return sections[int(chosen)] if chosen else None
