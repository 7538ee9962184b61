"""The input box: several lines, whole pastes, earlier entries, and completion of commands and files."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from rich.text import Text
from textual import events
from textual.binding import Binding
from textual.message import Message
from textual.strip import Strip
from textual.widgets import TextArea

from docchat.commands.completion import complete
from docchat.commands.registry import ALL_NAMES, describe
from docchat.ui.messages import SendAsked
from docchat.ui.paths import Paths
from docchat.ui.widgets.choices import Choices
from docchat.ui.work import run_latest
from docchat.utils.text import clean, one_line
from docchat.utils.threads import in_thread
from docchat.workspace import Workspace
from docchat.workspace.mentions import mention, split_mentions

LONGEST_MENTION = 200
_MENTION = re.compile(r'(?<!\S)@"?([^\s"]*)$')


class Suggestion(NamedTuple):
    """A completion: the text up to the cursor once it is taken, and how the list shows it.

    >>> candidates("/l", workspace)[0]
    Suggestion(text='/ls', label='/ls', remark='List a folder.')
    """

    text: str
    label: str
    remark: str = ""


def candidates(line: str, workspace: Workspace) -> list[Suggestion]:
    """List a command line's completions.

    >>> candidates("/cat src/c", workspace)
    [Suggestion(text='/cat src/cart.py', label='cart.py', remark='')]
    """
    if " " not in line:
        return [Suggestion(text, text, describe(text[1:])[1]) for text in complete(line, workspace)]
    # An argument is listed by its last part alone.
    start = max(line.rfind("/"), line.find(" ")) + 1
    return [Suggestion(text, text[start:]) for text in complete(line, workspace)]


class Suggestions(Choices, can_focus=False):
    """The list of completions above the box, which keeps the keyboard."""


class SafeTextArea(TextArea):
    """A text area that shows control characters and does not pass them to the terminal."""

    def get_line(self, line_index: int) -> Text:
        """Give a line for drawing, each character in its own place."""
        return Text(clean(self.document.get_line(line_index)), end="", no_wrap=True)

    def render_line(self, y: int) -> Strip:
        """Draw a row, if there is any room: Textual fails to wrap a placeholder to no width."""
        return super().render_line(y) if self.content_size.width > 0 else Strip([])

    async def _on_key(self, event: events.Key) -> None:
        """Carry out an editing key at once. Left to Textual, letters typed just after it would overtake it."""
        for binding in self._bindings.key_to_bindings.get(event.key, ()):
            if await self.app.run_action(binding.action, self):
                event.stop().prevent_default()
                return


class Prompt(SafeTextArea):
    """Enter sends, Ctrl+J starts a new line, ↑ recalls and Tab completes."""

    BINDINGS = [
        Binding("ctrl+j,shift+enter,alt+enter", "new_line", show=False),
        Binding("pageup", "page_log(-1)", show=False),
        Binding("pagedown", "page_log(1)", show=False),
    ]

    @dataclass
    class Paged(Message):
        """The user wants the log scrolled by so many screens."""

        pages: int

    def __init__(self, workspace: Workspace, paths: Paths) -> None:
        """Start empty, with no history."""
        super().__init__(id="prompt", placeholder="Ask a question, or / for commands", highlight_cursor_line=False)
        self.cursor_blink = False
        self.suggestions = Suggestions(id="suggestions", compact=True)
        self.entries: list[str] = []
        self._workspace, self._paths = workspace, paths
        self._candidates: list[Suggestion] = []
        self._offered_for = self._quiet_for = self._draft = ""
        self._recalled: int | None = None
        self._has_moved = False

    @property
    def _typed(self) -> str:
        """The text before the cursor."""
        return self.get_text_range((0, 0), self.cursor_location)

    @property
    def _is_completable(self) -> bool:
        """Whether a command or a mention is being typed."""
        typed = self._typed
        return typed.startswith("/") or bool(_MENTION.search(typed[-LONGEST_MENTION:]))

    def set_text(self, text: str) -> None:
        """Replace the text, with the cursor at its end and no list of completions."""
        self._quiet_for = text
        self.load_text(text)
        self.move_cursor(self.document.end)
        self.close_suggestions()

    def close_suggestions(self) -> bool:
        """Hide the list, and tell whether it was showing."""
        self.workers.cancel_group(self, "suggest")
        was_open = bool(self._candidates)
        self._candidates = []
        self.suggestions.display = self._has_moved = False
        return was_open

    def accept(self, index: int) -> None:
        """Take a completion, unless the list has closed since it was clicked."""
        if index >= len(self._candidates):
            return
        self.replace(self._candidates[index].text, (0, 0), self.cursor_location, maintain_selection_offset=False)
        self._quiet_for = self.text
        self.close_suggestions()

    def action_page_log(self, pages: int) -> None:
        """Ask for the log to be scrolled."""
        self.post_message(self.Paged(pages))

    def action_new_line(self) -> None:
        """Start a new line."""
        self.replace("\n", *sorted(self.selection), maintain_selection_offset=False)

    def on_blur(self) -> None:
        """Hide the list when another pane takes the keyboard."""
        if self.screen.focused not in (None, self):
            self.close_suggestions()

    def on_text_area_changed(self) -> None:
        """Offer completions for a command or a mention."""
        if self.text != self._quiet_for and self._is_completable:
            self._quiet_for = ""
            run_latest(self, "suggest", self._suggest)
        elif self._candidates:
            self.close_suggestions()

    async def _on_key(self, event: events.Key) -> None:
        """Take the keys that mean more here than in an editor; each is done before the next is read."""
        step = {"up": -1, "down": 1}.get(event.key, 0)
        is_fresh = bool(self._candidates) and self._offered_for == self._typed
        if event.key == "enter" and is_fresh and (self._has_moved or not self._is_complete()):
            self.accept(self.suggestions.highlighted or 0)
        elif event.key == "enter":
            self._submit()
        elif event.key == "tab":
            await self._complete(is_fresh)
        elif step and self._candidates:
            self._has_moved = True
            self.suggestions.highlighted = ((self.suggestions.highlighted or 0) + step) % len(self._candidates)
        elif step and self._is_at_edge(step):
            self._recall(step)
        else:
            return
        event.stop()
        event.prevent_default()

    def _is_complete(self) -> bool:
        """Tell whether the text needs no completion: it is a whole command, or its last mention names a path."""
        if self.text.startswith("/"):
            return " " in self.text or self.text[1:].lower() in ALL_NAMES
        last_word = self._typed.split()[-1]
        return bool(split_mentions(last_word, self._workspace)[1]) and not last_word.endswith("/")

    def _is_at_edge(self, step: int) -> bool:
        """Tell whether the cursor can go no further up or down."""
        if step < 0:
            return self.navigator.is_first_wrapped_line(self.cursor_location)
        return self.navigator.is_last_wrapped_line(self.cursor_location)

    def _submit(self) -> None:
        """Send the text, unless it is blank."""
        if text := self.text.strip():
            if self.entries[-1:] != [text]:
                self.entries.append(text)
            self._recalled = None
            self.set_text("")
            self.post_message(SendAsked(text))

    def replace_entry(self, text: str, kept: str) -> None:
        """Keep something else in the input history in place of what was sent."""
        self.entries = [kept if entry == text else entry for entry in self.entries]

    def _recall(self, step: int) -> None:
        """Show an earlier or later entry; past the last is what was being typed."""
        if self._recalled is None or self._recalled == len(self.entries):
            self._recalled, self._draft = len(self.entries), self.text
        if 0 <= self._recalled + step <= len(self.entries):
            self._recalled += step
            self.set_text([*self.entries, self._draft][self._recalled])

    async def _complete(self, is_fresh: bool) -> None:
        """Take the likeliest completion. A lone slash only lists, and plain text passes the focus on."""
        if not is_fresh and self._is_completable:
            self.workers.cancel_group(self, "suggest")
            await self._suggest()
        if self._candidates and (self._typed != "/" or self._has_moved):
            self.accept(self.suggestions.highlighted or 0)
        elif not self.text.startswith("/"):
            self.screen.focus_next()

    async def _suggest(self) -> None:
        """Find the completions off the UI loop, and show them."""
        typed = self._typed
        if not typed.startswith("/") and (at := _MENTION.search(typed)):
            found = [
                Suggestion(f"{typed[: at.start()]}{mention(path)} ", path) for path in await self._paths.matching(at[1])
            ]
        else:
            found = await in_thread(candidates, typed, self._workspace)
        if typed == self._typed:
            self._candidates, self._offered_for, self._has_moved = found, typed, False
            width = max((len(each.label) for each in found if each.remark), default=0)
            self.suggestions.set_options(
                Text.assemble(
                    one_line(each.label).ljust(width), (f"  {each.remark}", "dim"), no_wrap=True, overflow="ellipsis"
                )
                for each in found
            )
            self.suggestions.highlighted = 0 if found else None
            self.suggestions.display = bool(found)
