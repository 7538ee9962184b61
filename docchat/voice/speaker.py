"""Reads answers aloud as they stream in, within Groq's limits for speech."""

import asyncio
from collections import deque
from collections.abc import Callable
from contextlib import AsyncExitStack
from itertools import takewhile
from typing import TYPE_CHECKING

from docchat.errors import explain
from docchat.utils import clock
from docchat.utils.threads import in_thread
from docchat.voice import child
from docchat.voice.account import Account, connect, request
from docchat.voice.script import Script
from docchat.voice.sound import Sound, read_wav

if TYPE_CHECKING:
    import groq

REQUESTS_A_MINUTE = 10
CHARACTERS_A_MINUTE = 1_200  # Groq calls them tokens, but counts one for each character.
_MINUTE = 60.5  # A little over, since the two clocks differ.


class Pace:
    """Remembers the last minute's requests. It says how long the next must wait to stay within the limits.

    >>> pace = Pace()
    >>> for second in range(10):
    ...     pace.count(second, characters=50)
    >>> pace.delay(20, characters=50), pace.delay(20, characters=790), pace.delay(70, characters=50)
    (40.5, 41.5, 0)
    """

    def __init__(self) -> None:
        """Start with a full allowance."""
        self._sent: deque[tuple[float, int]] = deque(maxlen=REQUESTS_A_MINUTE)

    def count(self, now: float, characters: int) -> None:
        """Note a request."""
        self._sent.append((now, characters))

    def delay(self, now: float, characters: int) -> float:
        """Give the seconds until a request of this size fits."""
        requests = 1
        for when, spent in reversed(self._sent):
            requests += 1
            characters += spent
            if requests > REQUESTS_A_MINUTE or characters > CHARACTERS_A_MINUTE:
                return max(0, when + _MINUTE - now)
        return 0


class Speaker:
    """Speaks streamed text in order, fetching one piece while the one before plays.

    A failure is reported once and drops the rest of that answer; it is never raised.

    >>> async def say(account, *deltas):
    ...     speaker = Speaker(account, print)
    ...     for delta in deltas:
    ...         speaker.feed(delta)
    ...     speaker.finish()
    ...     await speaker.wait()
    ...     await speaker.close()
    >>> run(say(groq_audio.account, "**Maria** does [notes.", "md:3]. She", " has since May. Ask her."))
    >>> groq_audio.terms_accepted = False
    >>> run(say(groq_audio.account, "One. Two", ". Three."))
    Speech stopped. Accept the terms of canopylabs/orpheus-v1-english in Groq's console first: https://...
    >>> groq_audio.spoken
    ['Maria does.', 'She has since May. Ask her.']
    """

    def __init__(self, account: Account, on_problem: Callable[[str], None]) -> None:
        """Start silent; nothing is loaded or opened until there is something to say."""
        self._account, self._on_problem = account, on_problem
        self._client: "groq.AsyncGroq | None" = None
        self._script = Script()
        self._pace = Pace()
        self._pieces: list[asyncio.Task[None]] = []
        self._fetching, self._playing = asyncio.Lock(), asyncio.Lock()

    @property
    def speaking(self) -> bool:
        """Tell whether anything is playing or about to."""
        return bool(self._pieces)

    def feed(self, text: str) -> None:
        """Take the next part of an answer."""
        self._queue(self._script.feed(text))

    def finish(self) -> None:
        """Say what is left of this answer, and get ready for another."""
        self._queue(self._script.finish())
        self._script = Script()

    def stop(self) -> None:
        """Fall silent, and forget all that has not been said."""
        self._script = Script()
        self._drop(self._pieces)

    async def wait(self) -> None:
        """Wait until all that is queued has been said."""
        while self._pieces:
            await asyncio.wait(self._pieces)

    async def close(self) -> None:
        """Stop, and let go of the device and the connection."""
        self.stop()
        await self.wait()
        if client := self._client:
            self._client = None
            await client.close()

    def _queue(self, pieces: list[str]) -> None:
        """Start a task for each piece; the locks, being fair, keep them in order."""
        if self._script.is_abandoned:
            return
        for piece in pieces:
            task = asyncio.create_task(self._say(piece, self._script))
            self._pieces.append(task)
            task.add_done_callback(self._pieces.remove)

    def _drop(self, tasks: list[asyncio.Task[None]]) -> None:
        """Cancel tasks, but not twice, which would cut their cleaning up short."""
        for task in tasks:
            if not task.cancelling():
                task.cancel()

    async def _say(self, piece: str, script: Script) -> None:
        """Fetch a piece while its player starts, then play it; after a failure, no later piece starts."""
        async with AsyncExitStack() as turn:
            try:
                fetching = await turn.enter_async_context(AsyncExitStack())
                await fetching.enter_async_context(self._fetching)
                await clock.sleep(self._pace.delay(clock.now(), len(piece)))
                async with child.opened("play") as player:
                    sound = await self._fetch(piece)
                    await turn.enter_async_context(self._playing)
                    await fetching.aclose()  # The next piece may be fetched while this one plays.
                    player.write(f"{sound.rate} {sound.channels} {len(sound.samples)}\n".encode())
                    player.write(sound.samples)
                    await player.confirm(sound.seconds)
            except Exception as error:
                self._fail(error, script)

    async def _fetch(self, piece: str) -> Sound:
        """Have Groq speak one piece."""
        account = self._account
        client = self._client or await in_thread(connect, account)
        self._client = client
        reply = await request(
            lambda: client.audio.speech.create(
                model=account.speech_model,
                voice=account.voice,
                input=piece,
                response_format="wav",
            ),
            account.speech_model,
        )
        self._pace.count(clock.now(), len(piece))
        return read_wav(await reply.read())

    def _fail(self, error: Exception, script: Script) -> None:
        """Drop every later piece, and the rest of the answer if it is still coming; say why once."""
        later = takewhile(lambda task: task is not asyncio.current_task(), reversed(self._pieces))
        self._drop(list(later))
        if not script.is_abandoned:
            script.is_abandoned = True
            self._on_problem(f"Speech stopped. {explain(error)}")
