"""The process that holds the microphone or the speaker.

It writes `ok` or one sentence after each step, then any audio, and exits when its parent's pipe closes.
"""

import os
import sys
import threading
from collections.abc import Callable
from io import BufferedReader
from typing import Any, BinaryIO

from docchat.errors import DocchatError
from docchat.utils.task import private_pipes
from docchat.voice.child import OK
from docchat.voice.sound import BLOCK_BYTES, RATE, SAMPLE_BYTES
from docchat.voice.wake import Detector

RECORDING_SLACK, LISTENING_SLACK = 0.4, 0.8
PLAYING_LATENCY = 0.2
SPARE_SILENCE = 0.05


def load(role: str) -> Any:
    """Load PortAudio, and make sure that it has a device for the role."""
    try:
        import sounddevice
    except OSError:
        raise DocchatError(
            "Voice needs the PortAudio library: install libportaudio2 (Debian, Ubuntu) or "
            "your system's portaudio package."
        ) from None
    try:
        sounddevice.query_devices(kind="output" if role == "play" else "input")
    except (sounddevice.PortAudioError, ValueError):
        raise DocchatError(f"No {name_of(role)} was found; connect one and make it the system's default.") from None
    return sounddevice


def name_of(role: str) -> str:
    """Name the device that a role uses."""
    return "speaker" if role == "play" else "microphone"


def exit_with_parent(requests: BinaryIO) -> None:
    """Exit as soon as the parent closes the pipe or dies, whatever the device is doing."""

    def watch() -> None:
        """Block until the pipe ends."""
        os.read(requests.fileno(), 1)
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()


def capture(pipe: BinaryIO, label: Callable[[bytes], bytes], slack: float) -> None:
    """Send the microphone's blocks for ever, each after its label; a delay within `slack` loses nothing."""
    frames = BLOCK_BYTES // SAMPLE_BYTES
    with load("record").RawInputStream(samplerate=RATE, channels=1, dtype="int16", latency=slack) as stream:
        pipe.write(OK)
        while True:
            block = bytes(stream.read(frames)[0])
            pipe.write(label(block) + block)
            pipe.flush()


def play(requests: BinaryIO, pipe: BinaryIO) -> None:
    """Play the sound that arrives after a line with its rate, channels and size."""
    sounddevice = load("play")
    rate, channels, size = map(int, requests.readline().split())
    samples = requests.read(size)
    exit_with_parent(requests)
    with sounddevice.RawOutputStream(
        samplerate=rate, channels=channels, dtype="int16", latency=PLAYING_LATENCY
    ) as stream:
        # A closing stream drops what the sound server still holds, so that has to be silence.
        silent_frames = int(rate * (stream.latency + SPARE_SILENCE))
        stream.write(samples + bytes(SAMPLE_BYTES * channels * silent_frames))
    pipe.write(OK)


def main(arguments: list[str]) -> None:
    """Do one job, on pipes that no native library can meddle with."""
    requests, pipe = private_pipes()
    with pipe:
        try:
            match arguments:
                case ["check", role]:
                    load(role)
                    pipe.write(OK)
                case ["record"]:
                    exit_with_parent(requests)
                    capture(pipe, lambda block: b"", RECORDING_SLACK)
                case ["listen", phrase]:
                    exit_with_parent(requests)
                    capture(pipe, Detector(phrase).hear, LISTENING_SLACK)
                case ["play"]:
                    play(BufferedReader(requests), pipe)
        except DocchatError as error:
            pipe.write(f"{error}\n".encode())
        except Exception as error:
            pipe.write(f"The {name_of(arguments[-1])} cannot be used: {error}\n".encode())


if __name__ == "__main__":
    main(sys.argv[1:])
