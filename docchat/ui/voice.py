"""Voice in the app: speech, the record key and the wake phrase, each shown in the status line."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from textual.worker import Worker

from docchat.events import Event, Replied

if TYPE_CHECKING:
    from docchat.ui.app import DocchatApp
    from docchat.voice.spoken import Voice


class VoiceControls:
    """Switches the parts of voice on and off. Nothing of it is loaded until one is used."""

    def __init__(self, app: "DocchatApp") -> None:
        """Start with everything off."""
        self._app = app
        self._loaded: "Voice | None" = None
        self._microphone: Worker[None] | None = None
        self._stop_recording: asyncio.Event | None = None
        self._is_hushed = False

    @property
    def _voice(self) -> "Voice":
        """The session's voice."""
        from docchat.voice.spoken import Voice

        self._loaded = self._loaded or Voice(self._app.session, self._app.chat_log.remark)
        return self._loaded

    def hear(self, event: Event) -> None:
        """Pass on a turn's event, unless the rest of this reply was hushed."""
        if self._loaded and not self._is_hushed:
            self._loaded.hear(event)
        self._is_hushed = self._is_hushed and self._app.turns.is_busy and not isinstance(event, Replied)

    def hush(self) -> bool:
        """Stop speaking and drop a recording; tell whether there was either."""
        was_speaking = bool(self._loaded and self._loaded.speaker and self._loaded.speaker.speaking)
        if self._loaded:
            self._loaded.hush()
            self._is_hushed = was_speaking and self._app.turns.is_busy
        if was_recording := bool(self._stop_recording):
            self._close_microphone()
        return was_speaking or was_recording

    def toggle(self, name: str) -> None:
        """Turn "speak", "listen" or "record" on or off."""
        if name == "speak":
            self._app.attempt(self._toggle_speaking())
        elif name == "record" and self._stop_recording:
            self._stop_recording.set()
            self._show("", 0)
        elif self._microphone and not self._microphone.is_finished:
            self._close_microphone()
            self._app.chat_log.remark("The microphone is closed.")
        else:
            self._stop_recording = asyncio.Event() if name == "record" else None
            self._microphone = self._app.attempt(
                self._record(self._stop_recording) if self._stop_recording else self._listen()
            )

    async def close(self) -> None:
        """Release the devices."""
        self._close_microphone()
        if self._loaded:
            await self._loaded.close()

    def _close_microphone(self) -> None:
        """End the recording or the listening."""
        if self._microphone:
            self._microphone.cancel()
        self._microphone = self._stop_recording = None

    def _show(self, state: str | None, level: float) -> None:
        """Put the microphone's state, or with None only its level, in the status line."""
        status = self._app.status
        status.microphone, status.level = status.microphone if state is None else state, level
        status.refresh()

    @contextmanager
    def _open(self, state: str) -> Iterator[None]:
        """Show the microphone as open for as long as it may be."""
        self._show(state, 0)
        try:
            yield
        finally:
            self._stop_recording = None
            self._show("", 0)

    async def _toggle_speaking(self) -> None:
        """Start or stop reading answers aloud."""
        self._app.chat_log.remark(await self._voice.toggle_speaking())
        self._app.status.is_speaking = bool(self._voice.speaker)
        self._app.status.refresh()

    async def _record(self, stop: asyncio.Event) -> None:
        """Record until the key is pressed again, and put the words in the input box."""
        with self._open("Ctrl+R ends"):
            words = await self._voice.dictate(stop, lambda level: self._show(None, level))
        prompt = self._app.prompt
        prompt.set_text(f"{prompt.text.rstrip()} {words}".strip())
        prompt.focus()

    async def _listen(self) -> None:
        """Send each question that follows the wake phrase."""
        with self._open("starting"):
            async for question in self._voice.questions(
                lambda state: self._show(state, 0), lambda level: self._show(None, level)
            ):
                self._app.turns.submit(question)
