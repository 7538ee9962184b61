"""Session: the state of one conversation with one folder, which the agent loop and the commands share."""

import os
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from docchat.config import KEY_OF, find_keys, load_settings
from docchat.conversations.journal import Journal
from docchat.errors import explain
from docchat.events import Asked, Event
from docchat.folder import Folder
from docchat.providers import messages as history
from docchat.providers.messages import Message
from docchat.providers.registry import choose
from docchat.utils.slash import is_command

if TYPE_CHECKING:
    from docchat.agent.turn import Turn

QUOTE_MODE = "Quote mode: answers are quoted from your files. For written answers, "
ADD_A_KEY = "put GROQ_API_KEY=… in a .env (free at console.groq.com/keys)."


class Session:
    """The folder, the provider, the model's context and the transcript. Nothing is saved until asked.

    >>> session = Session(".")
    >>> session.greeting()[0][:11], session.greeting()
    ('Quote mode:', [])
    >>> session.start_saving(); session.record(Asked("Hi")); saved = session.journal.path
    >>> session.switch(None); session.transcript
    []
    >>> session.switch(saved); session.transcript, session.last_question
    ([Asked(text='Hi')], 'Hi')
    >>> session.note_open_file("notes.md"); session.note_saved_file("notes.md")
    >>> print(*(message["content"] for message in session.messages), sep="\\n")
    [I have notes.md open.]
    [I edited and saved notes.md. Read it again before you rely on it.]
    >>> session.close()
    """

    def __init__(
        self,
        root: str | os.PathLike[str],
        provider: str | None = None,
        model: str | None = None,
        base_url: str | None = None,
    ) -> None:
        """Open a folder and choose a provider, without reading a document or touching the network."""
        self.folder = Folder(root)
        self.settings = load_settings()
        self.secrets: list[str] = []
        self.reload_keys()
        self.provider = choose(self.folder, self.settings, self.keys, provider, model, base_url)
        self.addresses = {self.provider.name: base_url}
        self.journal: Journal | None = None
        self.turns: "list[Turn]" = []
        self.web = False
        self.has_tables = False
        self.confirm: Callable[[str], Awaitable[bool]] | None = None
        """How to ask the user yes or no, where there is a user to ask."""
        self.second_chat: Callable[[str], AsyncGenerator[Event, None]] | None = None
        self._is_greeted = self._is_warned = False
        self._forget()

    def reload_keys(self) -> None:
        """Look for keys afresh, so that one added since the start needs no restart."""
        self.keys = find_keys(self.folder.workspace.root)
        self.secrets += {key.value for key in self.keys.values() if len(key.value) >= 12} - {*self.secrets}

    def _forget(self) -> None:
        """Reset all that belongs to one conversation."""
        self.messages: list[Message] = []
        self.transcript: list[Event] = []
        self.waiting: list[Message] = []
        """Messages that arrived during a turn, and join the context after it."""
        self.kept: dict[str, Any] = {}
        """What one command leaves for another: the last "table" and the last "run"."""
        self._open_file = ""

    @property
    def last_question(self) -> str | None:
        """The latest thing asked that was not a command."""
        return next(
            (
                event.text
                for event in reversed(self.transcript)
                if isinstance(event, Asked) and not is_command(event.text)
            ),
            None,
        )

    def greeting(self) -> list[str]:
        """Give, once, what the user should know about where answers come from."""
        key = self.keys.get(KEY_OF.get(self.provider.name, ""))
        root = self.folder.workspace.root
        was_greeted, self._is_greeted = self._is_greeted, True
        if was_greeted:
            return []
        if not self.provider.generates:
            return [QUOTE_MODE + ("use /model groq." if "GROQ_API_KEY" in self.keys else ADD_A_KEY)]
        return [f"Using the key in {root.name}/.env."] if key and key.folder == root else []

    def start_saving(self) -> None:
        """Save everything from here on, in a new conversation."""
        self.journal = Journal(self.folder.workspace.root, self.secrets)

    def switch(self, path: Path | None) -> None:
        """Go on with a saved conversation, or with None start a new one."""
        journal = Journal(self.folder.workspace.root, self.secrets)
        if self.journal and path == self.journal.path:
            self.journal.close()
        transcript, messages, kept = journal.resume(path) if path else ([], [], {})
        self._forget()
        self.transcript, self.messages, self.kept = transcript, messages, kept
        history.repair(self.messages)
        if self.journal:
            self.journal.close()
        self.journal = journal if self.journal or path else None

    def record(self, event: Event | None = None) -> str | None:
        """Add an event to the transcript and save it, or else save the context; return a first warning."""
        if event:
            self.transcript.append(event)
        try:
            if self.journal and event:
                self.journal.add_event(event)
            elif self.journal:
                self.journal.save_context(self.messages)
        except OSError as error:
            was_warned, self._is_warned = self._is_warned, True
            return None if was_warned else f"This conversation is not being saved: {explain(error)}"
        return None

    def keep(self, name: str, value: Any) -> None:
        """Leave a value for a later command, in this run of docchat or one that resumes the conversation."""
        self.kept[name] = value
        with suppress(OSError):
            if self.journal:
                self.journal.keep(name, value)

    def without_keys(self, text: str) -> str:
        """Blank the user's API keys, should a file or a script's output hold one."""
        for secret in self.secrets:
            text = text.replace(secret, "[key]")
        return text

    def note_open_file(self, path: str) -> None:
        """Tell the model which file the user has opened, in place of a note that no question followed."""
        if path != self._open_file:
            self._open_file = path
            messages = self.waiting if self.turns else self.messages
            if messages and messages[-1].get("opened"):
                messages.pop()
            messages.append({"role": "user", "content": f"[I have {path} open.]", "opened": True})

    def note_saved_file(self, path: str) -> None:
        """Take a file's old text out of the context, and tell the model that it changed."""
        for message in self.messages:
            if path in message.get("again", ""):
                history.drop_output(message)
        note = f"[I edited and saved {path}. Read it again before you rely on it.]"
        (self.waiting if self.turns else self.messages).append({"role": "user", "content": note})

    def close(self) -> None:
        """Save what is unsaved, and release the folder."""
        if self.journal:
            if self.transcript:
                self.record()
            self.journal.close()
        self.folder.close()
