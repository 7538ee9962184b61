"""Voice for one session, as both the app and line mode use it."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import aclosing

from docchat import voice
from docchat.agent.session import Session
from docchat.errors import DocchatError
from docchat.events import Event, Replied, Text
from docchat.providers.registry import address_of, model_ids
from docchat.utils.threads import in_thread


class Voice:
    """Speaks a session's answers and takes its spoken questions. What is missing raises DocchatError.

    >>> run(Voice(chat.session, print).toggle_speaking())
    Traceback (most recent call last):
    docchat.errors.DocchatError: Voice uses Groq, so it needs a key in GROQ_API_KEY.
    """

    def __init__(self, session: Session, on_problem: Callable[[str], None]) -> None:
        """Start silent; `on_problem` hears of failures that cost speech but nothing written."""
        self._session, self._on_problem = session, on_problem
        self.speaker: voice.Speaker | None = None

    @property
    def account(self) -> voice.Account:
        """Groq's key and address, whichever provider writes the answers."""
        session, models = self._session, model_ids(self._session.settings)
        key = session.keys.get("GROQ_API_KEY")
        address = session.addresses.get("groq") or session.settings.provider == "groq" and session.settings.base_url
        return voice.Account(
            key.value if key else None,
            address or address_of("groq", session.settings),
            models["speech"],
            session.settings.voice,
            models["transcription"],
        )

    async def toggle_speaking(self) -> str:
        """Start or stop reading answers aloud, and say which."""
        if self.speaker:
            await self.close()
            return "Answers are no longer read aloud."
        await in_thread(lambda: voice.require(self.account, speaker=True))
        self.speaker = voice.Speaker(self.account, self._on_problem)
        return "Answers are now read aloud."

    def hear(self, event: Event) -> None:
        """Follow a turn's events, and speak its replies."""
        if self.speaker and isinstance(event, Text):
            self.speaker.feed(event.text)
        elif self.speaker and isinstance(event, Replied):
            self.speaker.finish()

    def hush(self) -> None:
        """Stop speaking now."""
        if self.speaker:
            self.speaker.stop()

    async def finish_speaking(self) -> None:
        """Wait until all has been said."""
        if self.speaker:
            await self.speaker.wait()

    async def dictate(self, stop: asyncio.Event, on_level: Callable[[float], None]) -> str:
        """Record until `stop` is set, and give the words."""
        await in_thread(lambda: voice.require(self.account, microphone=True))
        self.hush()
        return await voice.transcribe(self.account, await voice.record(stop, on_level))

    async def questions(
        self, on_state: Callable[[str], None], on_level: Callable[[float], None] = lambda level: None
    ) -> AsyncIterator[str]:
        """Yield each question that is spoken after the wake phrase."""
        await in_thread(lambda: voice.require(self.account, microphone=True))
        phrase = self._session.settings.wake_phrase or voice.DEFAULT_WAKE_PHRASE
        states = {"waiting": f'Listening for "{phrase}"', "recording": "Recording the question"}
        async with aclosing(
            voice.listen(
                phrase,
                lambda: bool(self.speaker and self.speaker.speaking),
                lambda state: on_state(states[state]),
                on_level,
            )
        ) as heard:
            async for wav in heard:
                try:
                    # Speech is never a command, whatever the transcript starts with.
                    if question := (await voice.transcribe(self.account, wav)).lstrip("/ "):
                        yield question
                except DocchatError as error:
                    self._on_problem(str(error))

    async def close(self) -> None:
        """Release the speaker."""
        speaker, self.speaker = self.speaker, None
        if speaker:
            await speaker.close()
