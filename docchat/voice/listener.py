"""Hands-free questions: after the wake phrase, record until the speaker falls silent."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, Callable

from docchat.errors import DocchatError, explain
from docchat.voice import child
from docchat.voice.recorder import metered
from docchat.voice.sound import BLOCK_BYTES, BLOCK_SECONDS, Sound
from docchat.voice.wake import LATE_BLOCKS, SPEECH, WAKE

ECHO_SECONDS = 0.8
SECONDS_TO_BEGIN = 5
SHORTEST_QUESTION = 0.4
CLOSING_PAUSE = 1.2
LONGEST_QUESTION = 30


class Ear:
    """Cuts questions out of labelled blocks. Until the wake phrase, it keeps only the last few of them.

    >>> def lengths(labels):
    ...     ear = Ear()
    ...     heard = [ear.hear(label.encode(), bytes(BLOCK_BYTES), label == "m") for label in labels]
    ...     return [sound.seconds for sound in heard if sound]
    >>> question = "s" * 50 + "q" * 50
    >>> lengths(question + "w" + question + question)
    [2.79]
    >>> lengths("w" + "q" * 200 + question), lengths("mqw" + question), lengths("wsssm" + question)
    ([], [], [])
    """

    def __init__(self) -> None:
        """Start by waiting."""
        self.state = "waiting"
        self._recent: deque[bytes] = deque(maxlen=LATE_BLOCKS)
        self._blocks: list[bytes] = []
        self._deaf_for = self._spoken = self._pause = 0.0

    def hear(self, label: bytes, block: bytes, is_muted: bool) -> Sound | None:
        """Take the next block, and give the question if that ends one."""
        self._deaf_for -= BLOCK_SECONDS
        if is_muted:
            self._deaf_for = ECHO_SECONDS
        self._recent.append(block)
        if self._deaf_for > 0:
            self.state = "waiting"
        elif label == WAKE:
            self.state = "recording"
            self._blocks = list(self._recent)  # The phrase is spotted a little after its end.
            self._spoken = self._pause = 0.0
        elif self.state == "recording":
            return self._record(block, is_speech=label == SPEECH)
        return None

    def _record(self, block: bytes, is_speech: bool) -> Sound | None:
        """Add a block to the question, and give the question if it has ended."""
        self._blocks.append(block)
        if is_speech:
            self._spoken += BLOCK_SECONDS
            self._pause = 0
        else:
            self._pause += BLOCK_SECONDS
        has_begun = self._spoken >= SHORTEST_QUESTION
        longest_pause = CLOSING_PAUSE if has_begun else SECONDS_TO_BEGIN
        if self._pause > longest_pause or len(self._blocks) * BLOCK_SECONDS > LONGEST_QUESTION:
            self.state = "waiting"
            if has_begun:
                return Sound(b"".join(self._blocks))
        return None


async def listen(
    phrase: str, is_muted: Callable[[], bool], on_state: Callable[[str], None], on_level: Callable[[float], None]
) -> AsyncGenerator[bytes, None]:
    """Yield the WAV of each question that follows the wake phrase, until closed or cancelled.

    >>> from contextlib import aclosing
    >>> card = sound_card(hears=WAKE_PHRASE + QUESTION)
    >>> async def first(phrase):
    ...     async with aclosing(listen(phrase, lambda: False, print, lambda level: None)) as questions:
    ...         return await anext(questions)
    >>> asyncio.run(first("okay librarian"))[:4]
    waiting
    recording
    waiting
    b'RIFF'
    >>> asyncio.run(first("R2-D2"))
    Traceback (most recent call last):
    docchat.errors.DocchatError: The wake phrase "R2-D2" cannot be used: "r2" is not in its ...
    """
    questions: asyncio.Queue[Sound | Exception] = asyncio.Queue()

    async def follow() -> None:
        """Judge audio as it comes, even while the caller is busy: a backlog would slip past `is_muted`."""
        ear, meter = Ear(), metered(on_level)
        try:
            async with child.opened("listen", phrase.replace("\0", " ")) as microphone:
                await microphone.confirm()
                on_state(ear.state)
                while True:
                    labelled, state = await microphone.read(1 + BLOCK_BYTES), ear.state
                    question = ear.hear(labelled[:1], labelled[1:], is_muted())
                    if ear.state != state:
                        on_state(ear.state)
                    if ear.state == "recording":
                        meter(labelled[1:])
                    if question:
                        questions.put_nowait(question)
        except Exception as error:
            questions.put_nowait(error)

    following = asyncio.create_task(follow())
    try:
        while isinstance(heard := await questions.get(), Sound):
            yield heard.wav()
        raise DocchatError(explain(heard)) from heard
    finally:
        following.cancel()
        await asyncio.wait([following])
