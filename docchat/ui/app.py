"""The app: it binds the keys, takes the messages that panes post up, and calls down to carry them out."""

import asyncio
import gc
from collections.abc import Callable
from functools import cached_property, partial
from importlib import import_module
from typing import TYPE_CHECKING

from textual import events
from textual.binding import Binding

from docchat.chat import Chat
from docchat.events import Event, Replied
from docchat.ui.dialog import AppDialog
from docchat.ui.leftovers import Leftovers, Unfinished
from docchat.ui.messages import CopyAsked, EditAsked, OpenAsked, SendAsked, SourceMarked, UnsavedEdit
from docchat.ui.safety import SteadyApp
from docchat.ui.screens.modal import Modal
from docchat.ui.screens.panes import Panes
from docchat.ui.themes import ThemedApp
from docchat.ui.turns import Turns
from docchat.ui.voice import VoiceControls
from docchat.utils.clipboard import copy_to_system
from docchat.utils.slash import is_quit, split_command
from docchat.utils.text import clean
from docchat.utils.threads import in_thread
from docchat.workspace.mentions import mention

if TYPE_CHECKING:
    from docchat.ui.screens.router import Router

KEEP_SECONDS = 2.0
HEAD_START_SECONDS = 0.2
"""What a question that was typed at once gets before the index is loaded, which would slow it."""
TOAST_SECONDS = 2.0
KEEP_THE_PLACE = ("open", "help", "copy")
"""These commands add nothing to the log, so it stays where the user is reading."""


class DocchatApp(SteadyApp, ThemedApp):
    """Panes round one Chat: the files, the log with its input box, the trace, and a source when one is open."""

    TITLE = "docchat"
    CSS_PATH = "app.tcss"
    ENABLE_COMMAND_PALETTE = False  # Textual's own, closed twice in a moment, takes the screen under it too.
    BINDINGS = [
        Binding("ctrl+c", "interrupt", priority=True),
        Binding("ctrl+q", "quit", priority=True),
        Binding("escape", "cancel"),
        Binding("f1", "send('/help')"),
        Binding("ctrl+o", "send('/open')"),
        Binding("ctrl+p", "menu"),
        Binding("ctrl+r", "record"),
        Binding("ctrl+f", "filter", priority=True),
        Binding("ctrl+y", "copy_last", priority=True),
    ]

    def __init__(self, chat: Chat, speak: bool = False, file: str | None = None) -> None:
        """Make the panes. `file` is one to show and mention at the start."""
        super().__init__()
        self.chat, self.session = chat, chat.session
        self.panes = Panes(self.session, shows_requests=chat.debug)
        self.turns = Turns(chat, self.panes, self._after_event)
        self.voice = VoiceControls(self.session, self.panes)
        self._leftovers = Leftovers(self.session.folder.workspace.root)
        self._starts_speaking, self._first_file = speak, file
        self._is_leaving = self._has_quit = False
        self.session.confirm_with(self._confirm)
        self.session.talk_through(AppDialog(self))
        self.animation_level = "none"

    @cached_property
    def router(self) -> "Router":
        """What opens the viewer and the other screens, which are loaded at first use."""
        from docchat.ui.screens.router import Router

        return Router(self.session, self.panes)

    def get_default_screen(self) -> Panes:
        """Start on the panes."""
        return self.panes

    def on_mount(self) -> None:
        """Show the conversation. Everything slow waits until the first screen is up."""
        self.panes.begin(tuple(self.session.transcript))
        if self._first_file:
            self.panes.prompt.set_text(f"{mention(self._first_file)} ")
        self.call_after_refresh(lambda: self.run_worker(self._start_background()))

    async def _start_background(self) -> None:
        """Offer back unfinished work, load what the first answer will need, and start the index."""
        try:
            if self._first_file:
                self.router.open_file(self._first_file)
            if self._starts_speaking:
                self.voice.toggle_speaking()
            for work in await in_thread(self._leftovers.take):
                self.panes.offer_back(work)
            self.panes.chat_log.suggest()
            await self._keep_unfinished()
            self.set_interval(KEEP_SECONDS, self._keep_unfinished)
            await in_thread(self._load_for_answers)
        finally:
            # What is loaded by now stays for good, and each full collection over it would drop several frames.
            gc.freeze()
            gc.enable()
        if self.session.has_model and self.session.turns:
            await asyncio.wait(self.session.turns, timeout=HEAD_START_SECONDS)
        on_status = partial(self._from_thread, self.panes.show_indexing)
        on_notice = partial(self._from_thread, self.panes.chat_log.remark)
        await in_thread(lambda: self.session.folder.index.start(on_status, on_notice))

    def _load_for_answers(self) -> None:
        """Import what draws and makes an answer, so that the first question does not hold up the keys."""
        import_module("docchat.agent.model_mode" if self.session.has_model else "docchat.agent.quote_mode")
        self.session.provider.warm_up()
        import_module("docchat.ui.render.reply_blocks")  # Last, since a request can be on its way meanwhile.

    def _from_thread(self, show: Callable[[str], None], text: str) -> None:
        """Have the UI loop show text from a background thread, without waiting for it."""
        self.call_later(show, text)

    def _unfinished(self) -> Unfinished:
        """Gather what would be lost if the app ended now. Quitting gives up all but edits not yet offered."""
        waiting = tuple(self.panes.waiting_edits)
        if self._has_quit:
            return Unfinished(edits=waiting)
        typed = self.redacted(self.panes.prompt.text)
        return Unfinished(typed, tuple(map(self.redacted, self.turns.queued)), waiting + self._open_edits())

    def _open_edits(self) -> tuple[UnsavedEdit, ...]:
        """Give the unsaved text of each open screen."""
        edits = (screen.unsaved_edit for screen in self.screen_stack if isinstance(screen, Modal))
        return tuple(edit for edit in edits if edit)

    async def _keep_unfinished(self) -> None:
        """Store unfinished work, so that even a kill or a power cut loses only the last moments of it."""
        await in_thread(self._leftovers.keep, self._unfinished())

    async def _shutdown(self) -> None:
        """Store unfinished work while the screens are still there, and release the audio devices."""
        self._leftovers.keep(self._unfinished(), is_last=True)
        await super()._shutdown()
        await self.voice.close()

    def show_error(self, sentence: str) -> None:
        """Put an error in the log, and in a toast too if the log is out of sight."""
        self.panes.chat_log.is_following = True
        self.panes.chat_log.remark(sentence, is_error=True)
        if len(self.screen_stack) > 1 or not self.panes.shows_chat:
            super().show_error(sentence)

    def redacted(self, text: str) -> str:
        """Blank the user's keys, and any that is being typed."""
        return self.session.without_keys(self.chat.without_typed_key(text))

    async def _confirm(self, question: str) -> bool:
        """Ask the user yes or no."""
        return await self.router.confirm(question)

    def _after_event(self, event: Event) -> None:
        """Speak a turn's event, and have a source that is open follow a new answer."""
        self.voice.hear(event)
        if isinstance(event, Replied) and event.citations and self.panes.is_side_by_side:
            self.router.follow_answer()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """Leave Ctrl+F and Ctrl+Y to a viewer or editor that has the keyboard, and Ctrl+C to a grid's selection."""
        if action == "interrupt":
            return getattr(self.focused, "anchor_cell", None) is None
        if action == "filter":
            return len(self.screen_stack) == 1 and not self.panes.is_in_source
        return action != "copy_last" or len(self.screen_stack) == 1

    def on_send_asked(self, message: SendAsked) -> None:
        """Carry out what was typed, spoken or chosen."""
        self.action_send(message.text)

    def on_open_asked(self, message: OpenAsked) -> None:
        """Open a citation, hit, output or trace row."""
        self.router.open(message.target)

    def on_copy_asked(self, message: CopyAsked) -> None:
        """Copy a grid's cells."""
        self.run_worker(self._copy(message.text, message.what))

    def on_source_marked(self, message: SourceMarked) -> None:
        """Move the open source along with the log's cursor."""
        if self.panes.is_side_by_side:
            self.router.open(message.target)

    def on_edit_asked(self, message: EditAsked) -> None:
        """Open the editor."""
        self.router.edit(message.path, message.line)

    async def on_event(self, event: events.Event) -> None:
        """Let the panes see typing before it goes to the one with the focus."""
        if len(self.screen_stack) == 1 and isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            self.panes.catch_typing(event)
        await super().on_event(event)

    def action_send(self, text: str) -> None:
        """Carry out a command that is the app's own, and hand anything else to the engine."""
        if split_command(text)[0] not in KEEP_THE_PLACE:
            self.panes.chat_log.is_following = True
        blanked = self.chat.without_typed_key(text)
        match split_command(text):
            case _ if blanked != text:  # The engine offers to save the key, whatever else the line holds.
                self.panes.prompt.replace_entry(text, blanked)
                self.turns.submit(text)
            case _ if is_quit(text):
                self.action_quit()
            case "open", rest:
                self.router.open_named(rest)
            case "help", _:
                self.router.show_help()
            case "copy", _:
                self.action_copy_last()
            case "model", "":
                self.run_worker(self.router.pick_model())
            case "resume", words if not self.router.names_conversation(words):
                self.run_worker(self.router.pick_conversation(words))
            case "speak", _:
                self.voice.toggle_speaking()
            case "listen", _:
                self.voice.toggle_listening()
            case _:
                self.turns.submit(text)

    def action_cancel(self) -> bool:
        """Close the completions, else stop the speech and the turn, else close the source. Tell if any was there."""
        if self.panes.prompt.close_suggestions():
            return True
        was_busy = self.voice.hush() or self.turns.is_busy
        self.chat.cancel()
        if was_busy:
            return True
        had_source = self.panes.close_source()
        self.panes.action_show("chat")
        return had_source

    def action_interrupt(self) -> None:
        """Copy a selection, else cancel, else clear the input, else quit."""
        panes, prompt = self.panes, self.panes.prompt
        if text := self.screen.get_selected_text() or getattr(self.focused, "selected_text", ""):
            self.run_worker(self._copy(text, "the selection"))
            self.screen.clear_selection()
            if self.focused is prompt:
                prompt.move_cursor(prompt.cursor_location)
        elif len(self.screen_stack) > 1 or panes.is_in_source or panes.files.is_in_filter:
            self.simulate_key("escape")
        else:
            prompt.close_suggestions()
            if self.action_cancel():
                return
            if prompt.text:
                prompt.set_text("")
            else:
                self.action_quit()

    def action_quit(self) -> None:  # type: ignore[override]
        """Leave, after asking about any unsaved edit."""
        if not self._is_leaving:
            self._is_leaving = True
            self.run_worker(self._leave())

    async def _leave(self) -> None:
        """Exit, unless a screen objects."""
        try:
            for screen in self.screen_stack:
                if isinstance(screen, Modal) and not await screen.may_close():
                    return
            self._has_quit = True
            self.exit()
        finally:
            self._is_leaving = False

    def action_menu(self) -> None:
        """Open the menu."""
        self.run_worker(self.router.pick_from_menu())

    def action_record(self) -> None:
        """Start or stop recording."""
        self.voice.toggle_recording()

    async def action_filter(self) -> None:
        """Filter the files."""
        await self.panes.filter_files()

    def action_copy_last(self) -> None:
        """Copy the last answer or table, whichever came later."""
        from docchat.commands.copy import NOTHING_YET, last_clipping

        if clipping := last_clipping(self.session):
            self.run_worker(self._copy(clipping.text, f"the last {clipping.kind}"))
        else:
            self.notify(NOTHING_YET)

    async def _copy(self, text: str, what: str) -> None:
        """Copy by the terminal's escape sequence, which gives no reply, and by the system's clipboard."""
        if copy_in_browser := getattr(self._driver, "copy", None):  # The system's clipboard would be the server's.
            copy_in_browser(clean(text), what)
            return
        self.copy_to_clipboard(clean(text))
        is_sure = await in_thread(copy_to_system, clean(text))
        doubt = "" if is_sure else ", if this terminal allows it"
        self.notify(f"Copied {what}{doubt}.", timeout=TOAST_SECONDS)
