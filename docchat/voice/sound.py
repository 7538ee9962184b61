"""Sound as 16-bit samples: its loudness, and WAV files in both directions."""

import io
import math
import wave
from array import array
from contextlib import suppress
from dataclasses import dataclass

from docchat.errors import DocchatError

RATE = 16_000
BLOCK_SECONDS = 0.03
SAMPLE_BYTES = 2
BLOCK_BYTES = SAMPLE_BYTES * round(RATE * BLOCK_SECONDS)
AUDIBLE = 0.2
SHORTEST_WORD_SECONDS = 0.15
_FLOOR_DECIBELS = 60
_FULL_SCALE = 32_768


@dataclass(frozen=True)
class Sound:
    """Samples, and how to play them. The defaults are the microphone's.

    >>> Sound(bytes(16_000)).seconds, Sound(bytes(16_000)).wav()[:4]
    (0.5, b'RIFF')
    """

    samples: bytes
    rate: int = RATE
    channels: int = 1

    @property
    def seconds(self) -> float:
        """Give the length."""
        return len(self.samples) / (SAMPLE_BYTES * self.channels * self.rate)

    def wav(self) -> bytes:
        """Write a WAV file."""
        buffer = io.BytesIO()
        with wave.open(buffer, "wb") as file:
            file.setparams((self.channels, SAMPLE_BYTES, self.rate, 0, "NONE", ""))
            file.writeframes(self.samples)
        return buffer.getvalue()


def read_wav(data: bytes) -> Sound:
    r"""Read 16-bit WAV, whose sizes may be the placeholders that a streaming server writes.

    >>> wav = Sound(bytes(48_000), 24_000).wav()
    >>> read_wav(wav[:4] + b"\xff" * 4 + wav[8:40] + b"\xff" * 4 + wav[44:]).seconds
    1.0
    >>> read_wav(b"<html>")
    Traceback (most recent call last):
    docchat.errors.DocchatError: The audio is not 16-bit WAV.
    """
    with suppress(wave.Error, EOFError, RuntimeError), wave.open(io.BytesIO(data)) as file:
        if file.getsampwidth() == SAMPLE_BYTES and file.getframerate():
            frame_bytes = SAMPLE_BYTES * file.getnchannels()
            samples = file.readframes(len(data))
            whole_frames = len(samples) // frame_bytes
            return Sound(samples[: whole_frames * frame_bytes], file.getframerate(), file.getnchannels())
    raise DocchatError("The audio is not 16-bit WAV.")


def level(block: bytes) -> float:
    """Measure loudness in decibels, scaled from 0 (60 dB below full scale) to 1, ignoring a steady offset.

    >>> [round(level(array("h", samples).tobytes()), 2) for samples in ([900, 900], [1000, -1000])]
    [0.0, 0.49]
    """
    samples = array("h", block)
    mean = sum(samples) / len(samples)
    mean_square = math.hypot(*samples) ** 2 / len(samples)
    power = max(mean_square - mean**2, 1)
    decibels = 10 * math.log10(power / _FULL_SCALE**2)
    return min(1.0, max(0.0, 1 + decibels / _FLOOR_DECIBELS))


def is_silent(sound: Sound) -> bool:
    """Tell whether there is too little to hear for it to be a word.

    >>> is_silent(Sound(bytes(32_000))), is_silent(Sound(array("h", [1000, -1000] * 8000).tobytes()))
    (True, False)
    """
    heard = 0.0
    for start in range(0, len(sound.samples), BLOCK_BYTES):
        block = Sound(sound.samples[start : start + BLOCK_BYTES], sound.rate, sound.channels)
        if level(block.samples) > AUDIBLE:
            heard += block.seconds
        if heard > SHORTEST_WORD_SECONDS:
            return False
    return True
