"""The app: it composes the panes, binds the keys and routes messages. Each pane owns its behaviour."""

import gc
import sys
from collections.abc import Awaitable, Callable, Iterable
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any

from rich.text import Text
from textual import events
from textual.app import App, SystemCommand
from textual.binding import Binding
from textual.screen import Screen
from textual.widgets import OptionList
from textual.worker import Worker

from docchat.chat import Chat
from docchat.documents.images import SUFFIXES
from docchat.errors import explain
from docchat.ui import themes
from docchat.ui.screens.panes import Panes
from docchat.ui.turns import Turns
from docchat.ui.voice import VoiceControls
from docchat.ui.widgets.block_view import BlockView
from docchat.ui.widgets.file_tree import FileTree
from docchat.ui.widgets.prompt import Prompt
from docchat.utils.text import clean
from docchat.utils.threads import in_thread

if TYPE_CHECKING:
    from docchat.ui.screens.viewer import RunAsked

MENU = (
    ("New conversation", "/clear"),
    ("Resume a conversation", "/resume"),
    ("Switch model", "/model"),
    ("Summarise the history", "/compact"),
    ("Export as Markdown", "/export"),
    ("Web search on or off", "/web"),
    ("Read answers aloud", "/speak"),
    ("Listen for the wake phrase", "/listen"),
    ("Help", "/help"),
    ("Quit", "/quit"),
)


class DocchatApp(App[int]):
    """Three panes round one Chat: the files, the log with its input box, and the trace."""

    TITLE = "docchat"
    CSS_PATH = "app.tcss"
    BINDINGS = [
        Binding("ctrl+c", "interrupt", priority=True),
        Binding("ctrl+q", "quit", priority=True),
        Binding("escape", "cancel"),
        Binding("f1", "help"),
        Binding("f2", "screen.toggle_pane('files')"),
        Binding("f3", "screen.toggle_pane('trace')"),
        Binding("ctrl+o", "open_latest"),
        Binding("ctrl+r", "record"),
        Binding("ctrl+f", "filter", priority=True),
        Binding("ctrl+y", "copy_answer", priority=True),
        Binding("ctrl+end", "page_log(0)"),
    ]

    def __init__(self, chat: Chat, speak: bool = False) -> None:
        """Make the panes."""
        super().__init__()
        self.chat, self.session, self._starts_speaking = chat, chat.session, speak
        self.panes = panes = Panes(self.session, shows_requests=chat.debug)
        self.files, self.chat_log, self.trace = panes.files, panes.chat_log, panes.trace
        self.prompt, self.activity, self.status = panes.prompt, panes.activity, panes.status
        self._is_leaving = False
        self.turns, self.voice = Turns(self), VoiceControls(self)
        self.session.confirm = self._confirm
        self.animation_level = "none"
        self.register_theme(themes.DARK)
        self.register_theme(themes.LIGHT)
        remembered = themes.remembered_theme()
        self.theme = remembered if remembered and remembered in self.available_themes else themes.DARK.name

    def get_default_screen(self) -> Panes:
        """Start on the panes."""
        return self.panes

    def on_mount(self) -> None:
        """Show the conversation. Everything slow waits until the first screen is up."""
        self.theme_changed_signal.subscribe(self, lambda theme: themes.remember_theme(theme.name))
        self.turns.begin(tuple(self.session.transcript))
        self.call_after_refresh(lambda: self.attempt(self._start_background()))

    async def _start_background(self) -> None:
        """Load what the first answer will need, and start the index."""
        if self._starts_speaking:
            self.voice.toggle("speak")
        try:
            await in_thread(self.session.provider.warm_up)
            await in_thread(import_module, "docchat.ui.render.reply_blocks")
        finally:
            # What is loaded by now stays for good, and each full collection over it would drop several frames.
            gc.freeze()
            gc.enable()
        await in_thread(
            lambda: self.session.folder.index.start(
                partial(self._from_thread, self._show_indexing), partial(self._from_thread, self.chat_log.remark)
            )
        )

    def _from_thread(self, show: Callable[[str], None], text: str) -> None:
        """Have the UI loop show text from a background thread, without waiting for it."""
        self.call_later(show, text)

    def _show_indexing(self, status: str) -> None:
        """Show how far the index has got; at its end, the unreadable files are known."""
        self.status.indexing = status
        self.status.refresh()
        if not status:
            self.attempt(self.files.file_tree.mark_unreadable())

    async def on_unmount(self) -> None:
        """Release the audio devices."""
        await self.voice.close()

    def _fatal_error(self) -> None:
        """Report a crash in one line: Textual's traceback shows locals, which could hold a key."""
        self.panic(Text(f"Error: {clean(explain(self._exception or Exception()))}; chat --continue resumes."))

    def attempt(self, work: Awaitable[None]) -> Worker[None]:
        """Run work beside the UI; its failure is a line in the log, and never the end of the app."""

        async def guarded() -> None:
            """Do the work."""
            try:
                await work
            except Exception as error:
                self.chat_log.remark(explain(error), is_error=True)

        return self.run_worker(guarded(), group="work")

    def open_with(self, name: str, what: Any = "") -> None:
        """Call one of the openers, whose screens are loaded at first use."""
        self.attempt(getattr(import_module("docchat.ui.screens.router"), name)(self, what))

    async def _confirm(self, question: str) -> bool:
        """Ask the user yes or no."""
        from docchat.ui.screens.dialogs import Ask

        return await self.push_screen_wait(Ask(question)) == "Yes"

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        """Fill the command palette."""
        yield SystemCommand("Theme", "", partial(self.open_with, "pick_theme"))
        if screen is self.panes:
            yield SystemCommand("Copy the last answer", "", self.action_copy_answer)
            yield SystemCommand("Filter the files", "", self.action_filter)
            for title, command in MENU:
                yield SystemCommand(f"{title} ({command})", "", partial(self.turns.submit, command))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """Leave the chat's own keys to the viewer and the editor while one is open."""
        return action not in ("filter", "copy_answer") or len(self.screen_stack) == 1

    def on_prompt_submitted(self, message: Prompt.Submitted) -> None:
        """Send what was typed."""
        self.turns.submit(message.text)

    def on_option_list_option_selected(self, message: OptionList.OptionSelected) -> None:
        """Take a completion that was clicked."""
        if message.option_list is self.prompt.suggestions:
            self.prompt.accept(message.option_index)

    def on_file_tree_chosen(self, message: FileTree.Chosen) -> None:
        """Add a file to the chat, or open it in the viewer."""
        if message.is_for_viewer:
            self.turns.submit(f"/open {_as_typed(message.path)}")
        else:
            command = "/load_image" if message.path.lower().endswith(SUFFIXES) else "/cat"
            self.turns.submit(f"{command} {_as_typed(message.path)}")
            if self.screen.has_class("narrow"):
                self.panes.action_show("chat")

    def on_block_view_opened(self, message: BlockView.Opened) -> None:
        """Open a citation, hit, output or trace row."""
        self.open_with("open_target", message.target)

    def on_run_asked(self, message: "RunAsked") -> None:
        """Run the script that was open."""
        self.turns.submit(f"/run {_as_typed(message.path)}")

    async def on_event(self, event: events.Event) -> None:
        """Let the panes see typing before it goes to the one with the focus."""
        if len(self.screen_stack) == 1 and isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            self.panes.catch_typing(event)
        await super().on_event(event)

    def action_cancel(self) -> bool:
        """Close the completions, else stop the speech and the turn; tell whether there was any of them."""
        if self.prompt.close_suggestions():
            return True
        was_busy = self.voice.hush() or self.turns.is_busy
        self.chat.cancel()
        if not was_busy:
            self.panes.action_show("chat")
        return was_busy

    def action_interrupt(self) -> None:
        """Copy a selection, else cancel, else clear the input, else quit."""
        if text := self.screen.get_selected_text() or getattr(self.focused, "selected_text", ""):
            self._copy(text, "Copied the selection.")
            self.screen.clear_selection()
            if self.focused is self.prompt:
                self.prompt.move_cursor(self.prompt.cursor_location)
        elif len(self.screen_stack) > 1 or self.files.is_filtering and self.files.has_focus_within:
            self.simulate_key("escape")
        else:
            self.prompt.close_suggestions()
            if not self.action_cancel():
                self.prompt.set_text("") if self.prompt.text else self.action_quit()

    def action_quit(self) -> None:  # type: ignore[override]
        """Leave, after asking about any unsaved edit."""

        async def leave() -> None:
            """Ask each editor, then exit."""
            if all([await screen.may_close() for screen in self.screen_stack if hasattr(screen, "may_close")]):
                self.exit()
            self._is_leaving = False

        if not self._is_leaving:
            self._is_leaving = True
            self.attempt(leave())

    def action_help(self) -> None:
        """Show the keys and commands."""
        self.open_with("show_help")

    def action_open_latest(self) -> None:
        """Open the last answer's source, or all of the last output."""
        self.open_with("open_named")

    def action_record(self) -> None:
        """Start or stop recording."""
        self.voice.toggle("record")

    def action_page_log(self, pages: int) -> None:
        """Scroll the log from the input box: by screens, or with 0 to its end."""
        self.chat_log.page(pages) if pages else self.chat_log.action_scroll_end()

    def action_copy_answer(self) -> None:
        """Copy the last answer, as Markdown."""
        if self.chat_log.last_answer:
            self._copy(self.chat_log.last_answer, "Copied the last answer.")
        else:
            self.notify("There is no answer to copy yet.")

    def _copy(self, text: str, said: str) -> None:
        """Put text on the clipboard, by every means there is."""
        from docchat.ui.clipboard import copy_with_program

        self.copy_to_clipboard(clean(text))
        self.attempt(in_thread(copy_with_program, clean(text)))
        self.notify(said, timeout=2)

    async def action_filter(self) -> None:
        """Filter the files."""
        await self.panes.action_filter()


def _as_typed(path: str) -> str:
    """Write a path for a command's line, which would lose spaces at its ends.

    >>> _as_typed("Bob's [final].txt"), _as_typed("draft ")
    ("Bob's [final].txt", '"draft "')
    """
    return path if path == path.strip() else f'"{path}"'


def run_app(chat: Chat, speak: bool = False) -> int:
    """Run the app and give its exit status."""
    # The UI loop waits this long for a busy thread each time it wakes; the default 5 ms adds up to visible lag.
    sys.setswitchinterval(0.0005)
    gc.set_threshold(5000)  # A frame makes thousands of short-lived objects, and few cycles.
    app = DocchatApp(chat, speak)
    app.run()
    return app.return_code or 0
