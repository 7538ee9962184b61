"""Recording at the press of a key, and turning a recording into words."""

import asyncio
from collections.abc import Callable

from docchat.errors import DocchatError
from docchat.utils.text import one_line
from docchat.utils.threads import in_thread
from docchat.voice import child
from docchat.voice.account import Account, connect, request
from docchat.voice.sound import BLOCK_BYTES, RATE, SAMPLE_BYTES, Sound, is_silent, level, read_wav

LONGEST_RECORDING = 300
NOTHING_HEARD = "No speech was heard; check that the microphone is on and allowed."
_BLOCKS_A_READING = 3


def metered(on_level: Callable[[float], None]) -> Callable[[bytes], None]:
    """Make a function that takes every block, and reports the peak level about ten times a second.

    >>> meter = metered(print)
    >>> for _ in range(4):
    ...     meter(bytes(BLOCK_BYTES))
    0.0
    """
    levels: list[float] = []

    def meter(block: bytes) -> None:
        """Take one block."""
        levels.append(level(block))
        if len(levels) == _BLOCKS_A_READING:
            on_level(max(levels))
            levels.clear()

    return meter


async def record(stop: asyncio.Event, on_level: Callable[[float], None]) -> bytes:
    """Record a WAV until `stop` is set, or for five minutes, which is well inside Groq's upload limit.

    >>> card = sound_card(hears=QUESTION)
    >>> stop = asyncio.Event()
    >>> read_wav(asyncio.run(record(stop, lambda level: stop.set()))).seconds
    0.09
    """
    samples, meter = bytearray(), metered(on_level)
    async with child.opened("record") as microphone:
        await microphone.confirm()
        while not stop.is_set() and len(samples) < SAMPLE_BYTES * RATE * LONGEST_RECORDING:
            block = await microphone.read(BLOCK_BYTES)
            samples += block
            meter(block)
    return Sound(bytes(samples)).wav()


async def transcribe(account: Account, wav: bytes) -> str:
    """Have Groq write down a recording; silence is refused here, since the model invents words for it.

    >>> asyncio.run(transcribe(groq_audio.account, Sound(QUESTION).wav()))
    'Who owns the budget?'
    >>> asyncio.run(transcribe(groq_audio.account, Sound(silence(2)).wav()))
    Traceback (most recent call last):
    docchat.errors.DocchatError: No speech was heard; check that the microphone is on and allowed.
    """
    if await in_thread(is_silent, read_wav(wav)):
        raise DocchatError(NOTHING_HEARD)
    model = account.transcription_model
    async with await in_thread(connect, account) as client:
        reply = await request(
            lambda: client.audio.transcriptions.create(
                model=model, file=("question.wav", wav, "audio/wav"), response_format="json"
            ),
            model,
        )
    text = getattr(reply, "text", None)
    if not isinstance(text, str):
        raise DocchatError("Groq's reply held no transcript.")
    if not any(map(str.isalnum, text)):
        raise DocchatError(NOTHING_HEARD)
    return one_line(text, len(text))
