"""Voice in the app: speech, the record key and the wake phrase, each shown in the status line."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from textual.worker import Worker

from docchat.agent.session import Session
from docchat.config import is_served
from docchat.events import Event, Replied, TurnEnded
from docchat.ui.messages import SendAsked
from docchat.ui.screens.panes import Panes

if TYPE_CHECKING:
    from docchat.voice.spoken import Voice


class VoiceControls:
    """Switches the parts of voice on and off. Nothing of it is loaded until one is used."""

    def __init__(self, session: Session, panes: Panes) -> None:
        """Start with everything off."""
        self._session, self._panes = session, panes
        self._loaded: "Voice | None" = None
        self._microphone: Worker[None] | None = None
        self._stop_recording: asyncio.Event | None = None
        self._is_hushed = False

    @property
    def _voice(self) -> "Voice":
        """The session's voice."""
        from docchat.voice.spoken import Voice

        self._loaded = self._loaded or Voice(self._session, self._panes.chat_log.remark)
        return self._loaded

    def hear(self, event: Event) -> None:
        """Pass on a turn's event, unless the rest of this reply was hushed."""
        if self._loaded and not self._is_hushed:
            self._loaded.hear(event)
        if isinstance(event, Replied | TurnEnded):
            self._is_hushed = False

    def hush(self) -> bool:
        """Stop speaking and drop a recording; tell whether there was either."""
        was_speaking = bool(self._loaded and self._loaded.speaker and self._loaded.speaker.speaking)
        if self._loaded:
            self._loaded.hush()
            self._is_hushed = was_speaking and self._panes.activity.progress is not None
        if was_recording := bool(self._stop_recording):
            self._close_microphone()
        return was_speaking or was_recording

    def toggle_speaking(self) -> None:
        """Start or stop reading answers aloud."""
        self._panes.run_worker(self._toggle_speaking())

    def toggle_listening(self) -> None:
        """Start or stop waiting for the wake phrase."""
        if not self._close_if_open():
            self._microphone = self._panes.run_worker(self._listen())

    def toggle_recording(self) -> None:
        """Start a recording, or end it and have it transcribed."""
        if self._stop_recording:
            self._stop_recording.set()
            self._panes.status.show_microphone("")
        elif not self._close_if_open():
            self._stop_recording = asyncio.Event()
            self._microphone = self._panes.run_worker(self._record(self._stop_recording))

    async def close(self) -> None:
        """Release the devices."""
        self._close_microphone()
        if self._loaded:
            await self._loaded.close()

    def _close_if_open(self) -> bool:
        """Close the microphone and say so; tell whether it was open."""
        if not self._microphone or self._microphone.is_finished:
            return False
        self._close_microphone()
        self._panes.chat_log.remark("The microphone is closed.")
        return True

    def _close_microphone(self) -> None:
        """End the recording or the listening."""
        if self._microphone:
            self._microphone.cancel()
        self._microphone = self._stop_recording = None

    @contextmanager
    def _open(self, state: str) -> Iterator[None]:
        """Show the microphone as open for as long as it may be."""
        self._panes.status.show_microphone(state)
        try:
            yield
        finally:
            self._stop_recording = None
            self._panes.status.show_microphone("")

    async def _toggle_speaking(self) -> None:
        """Switch the speaker, and show how it now stands."""
        self._panes.chat_log.remark(await self._voice.toggle_speaking())
        self._panes.status.show_speaking(bool(self._voice.speaker))

    async def _record(self, stop: asyncio.Event) -> None:
        """Record until the key is pressed again, and put the words in the input box."""
        key = "Alt+R" if is_served() else "Ctrl+R"
        with self._open(f"{key} ends"):
            words = await self._voice.dictate(stop, self._panes.status.show_level)
        prompt = self._panes.prompt
        prompt.set_text(f"{prompt.text.rstrip()} {words}".strip())
        self._panes.action_show("chat")

    async def _listen(self) -> None:
        """Send each question that follows the wake phrase."""
        status = self._panes.status
        with self._open("starting"):
            async for question in self._voice.questions(status.show_microphone, status.show_level):
                self._panes.post_message(SendAsked(question))
