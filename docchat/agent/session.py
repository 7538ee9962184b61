"""Session: the state of one conversation with one folder, which the agent loop and the commands share."""

import asyncio
import os
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

from docchat.agent.history import History
from docchat.config import load_settings
from docchat.conversations.exchanges import exchanges
from docchat.conversations.journal import Journal
from docchat.errors import explain
from docchat.events import Event
from docchat.folder import Folder
from docchat.providers.base import Provider
from docchat.providers.budget import Budget
from docchat.providers.messages import ContextMessage, Message
from docchat.providers.registry import choose, open_keyring
from docchat.setup.dialog import Dialog
from docchat.utils.threads import in_thread

QUOTE_MODE = "Quote mode: answers are quoted from your files. For written answers, use {}."

Change = Callable[[History], None]
Confirm = Callable[[str], Awaitable[bool]]


class Session:
    """The folder, the provider, the model's context and the transcript. Only its own methods set its attributes.

    Nothing is saved until `start_saving`.

    >>> from docchat.events import Asked
    >>> session = Session(".")
    >>> session.greeting()[0][:11], session.greeting()
    ('Quote mode:', [])
    >>> session.start_saving(); session.record(Asked("Hi")); saved = session.journal.path
    >>> session.switch(None); session.transcript
    []
    >>> session.switch(saved); session.transcript, session.last_question
    ([Asked(text='Hi')], 'Hi')
    >>> session.note_open_file("sales.csv"); session.note_open_file("notes.md"); session.note_saved_file("notes.md")
    >>> print(*(message["content"] for message in session.messages), sep="\\n")
    [I have notes.md open.]
    [I edited and saved notes.md. Read it again before you rely on it.]
    >>> session.close()
    """

    def __init__(
        self,
        root: str | os.PathLike[str],
        provider: str | Provider | None = None,
        model: str | None = None,
        base_url: str | None = None,
    ) -> None:
        """Open a folder and choose a provider, or share one, without reading a document or touching the network."""
        self.folder = Folder(root)
        self.settings = load_settings()
        self.keys = open_keyring(self.folder.workspace.root)
        if not isinstance(provider, Provider):
            provider = choose(self.settings, self.keys, provider, model, base_url)
        self.provider = provider
        self.addresses = {self.provider.name: base_url}
        self.journal: Journal | None = None
        self.turns: list[asyncio.Task[None]] = []
        """The tasks of the turns under way. Only the first may change the context."""
        self.web = False
        self.confirm: Confirm | None = None
        """How to ask the user yes or no, where there is a user to ask."""
        self.dialog: Dialog | None = None
        """How to have the user pick from a list or type a key, where there is a user to ask."""
        self._is_greeted = False
        self._is_warned = False
        self._begin([], [], {})

    def _begin(self, transcript: list[Event], messages: list[ContextMessage], kept: dict[str, Any]) -> None:
        """Set all that belongs to one conversation."""
        self.transcript = transcript
        self.history = History(messages)
        self.kept = kept
        """What one command leaves for another: the last "table" and the last "run"."""
        self._waiting: list[Change] = []
        self.open_file = ""

    # The provider and the user's choices

    @property
    def has_model(self) -> bool:
        """False in quote mode."""
        return self.provider.generates

    def budget(self) -> Budget:
        """Give the limits of the model that would serve the context as it is."""
        return self.provider.budget(self.messages)

    async def use_provider(self, provider: Provider) -> None:
        """Go on with another provider."""
        await self.provider.close()
        self.provider = provider

    def use_web(self, is_on: bool) -> None:
        """Search the web with each question, or stop."""
        self.web = is_on

    def confirm_with(self, confirm: Confirm | None) -> None:
        """Let commands ask the user yes or no."""
        self.confirm = confirm

    def talk_through(self, dialog: Dialog | None) -> None:
        """Let setup put its questions to the user."""
        self.dialog = dialog

    async def use_saved_provider(self, provider: Provider, address: str | None) -> None:
        """Go on with a provider that has just been saved in the settings."""
        self.settings = load_settings()
        self.addresses[provider.name] = address
        self._is_greeted = True
        await self.use_provider(provider)

    def without_keys(self, text: str) -> str:
        """Blank the user's API keys, should a file or a script's output hold one."""
        return self.keys.redact(text)

    def greeting(self) -> list[str]:
        """Give, once, what the user should know about where answers come from."""
        if self._is_greeted:
            return []
        self._is_greeted = True
        key = self.keys.get(self.provider.key_name)
        root = self.folder.workspace.root
        if not self.has_model:
            return [QUOTE_MODE.format("/model groq" if "GROQ_API_KEY" in self.keys else "/setup (a free key will do)")]
        return [f"Using the key in {root.name}/.env."] if key and key.folder == root else []

    # Turns

    async def until_idle(self) -> None:
        """Wait until no turn is under way."""
        while self.turns:
            await asyncio.wait(self.turns)
            await asyncio.sleep(0)  # A turn leaves the list in a callback, just after its task is done.

    def begin_turn(self, task: asyncio.Task[None]) -> None:
        """Note that a turn is under way."""
        self.turns.append(task)

    def end_turn(self, task: asyncio.Task[None]) -> None:
        """Note that a turn is over; after the last, leave the context valid and make the changes that waited."""
        self.turns.remove(task)
        if not self.turns:
            self.history.repair()
            while self._waiting:
                self._waiting.pop(0)(self.history)

    def cancel_turns(self) -> None:
        """Stop the turns under way."""
        for task in self.turns:
            if not task.cancelling():
                task.cancel()

    # The context

    @property
    def messages(self) -> list[Message]:
        """The context's own list, as programs know it."""
        return cast(list[Message], self.history.messages)

    def replace_messages(self, messages: list[Message]) -> None:
        """Take a program's list as the context."""
        self.history = History(cast(list[ContextMessage], messages))

    def change_context(self, change: Change, turn: asyncio.Task[None] | None = None) -> None:
        """Change the context now or, so as not to come between another turn's calls and their results, after it."""
        if self.turns and self.turns[0] is not turn:
            self._waiting.append(change)
        else:
            change(self.history)

    def note_open_file(self, path: str) -> None:
        """Tell the model which file the user has opened."""
        if path != self.open_file:
            self.open_file = path
            self.change_context(lambda history: history.note_open_file(path))

    def note_saved_file(self, path: str) -> None:
        """Take a file's old text out of the context for good, and tell the model that it changed."""
        self.change_context(lambda history: history.note_saved_file(path))
        if self.transcript and not self.turns:
            with suppress(OSError):  # The journal writes it later if it can, and the next turn warns if it can't.
                self._save_context()

    # The transcript, and saving

    @property
    def last_question(self) -> str | None:
        """The latest thing asked that was not a command."""
        asked = exchanges(self.transcript)
        return asked[-1].question if asked else None

    def start_saving(self) -> None:
        """Save everything from here on, in a new conversation."""
        self.journal = Journal(self.folder.workspace.root, self.keys.secrets)

    def switch(self, path: Path | None) -> None:
        """Go on with a saved conversation, or with None start a new one."""
        journal = Journal(self.folder.workspace.root, self.keys.secrets)
        if self.journal and path == self.journal.path:
            self.journal.close()  # Its lock would make the new journal go on in a copy.
        if path:
            self._begin(*journal.resume(path))
            self.history.repair()
        else:
            self._begin([], [], {})
        if self.journal:
            self.journal.close()
        if self.journal or path:
            self.journal = journal

    def record(self, event: Event) -> str | None:
        """Add an event to the transcript and save it; return a warning the first time that saving fails."""
        self.transcript.append(event)
        try:
            if self.journal:
                self.journal.add_event(event)
        except OSError as error:
            return self._first_warning(error)
        return None

    def record_context(self) -> str | None:
        """Save how the context has changed; return a warning the first time that saving fails."""
        try:
            self._save_context()
        except OSError as error:
            return self._first_warning(error)
        return None

    async def sync(self) -> None:
        """Wait until what was saved would outlast a power cut."""
        if self.journal:
            await in_thread(self.journal.sync)

    def keep(self, name: str, value: Any) -> None:
        """Leave a value for a later command, in this run of docchat or one that resumes the conversation."""
        self.kept[name] = value
        with suppress(OSError):
            if self.journal:
                self.journal.keep(name, value)

    def close(self) -> None:
        """Save what is unsaved, and release the folder."""
        if self.journal:
            if self.transcript:
                self.record_context()
            self.journal.close()
        self.folder.close()

    def _save_context(self) -> None:
        """Append the context's changes to the journal, if there is one."""
        if self.journal:
            self.journal.save_context(self.history.messages)

    def _first_warning(self, error: OSError) -> str | None:
        """Word a failure to save, unless one has been reported."""
        if self._is_warned:
            return None
        self._is_warned = True
        return f"This conversation is not being saved: {explain(error)}"
