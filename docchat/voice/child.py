"""Starts and ends the process that holds a sound device, so that native errors stay off the screen.

It starts as a worker does. But it streams sound to the event loop for as long as it lives, so it has no tasks.
"""

import asyncio
import subprocess
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

from docchat.errors import DocchatError
from docchat.utils.child import detached, environment

OK = b"ok\n"
PATIENCE = 15
STUCK = "The sound system does not answer."
LOST = "The sound device stopped working."
# What sound servers need, beyond what every child gets.
_SOUND = ("USER", "DISPLAY", "DBUS_", "PULSE_", "PIPEWIRE_", "ALSA_", "JACK_", "PYTHON")


def launch(*arguments: str) -> tuple[list[str], dict[str, Any]]:
    """Give the command and options that start the process, with no key in its environment.

    >>> getfixture("monkeypatch").setenv("GROQ_API_KEY", "gsk_sample")
    >>> command, options = launch("play")
    >>> command[1:], "GROQ_API_KEY" in options["env"]
    (['-P', '-m', 'docchat.voice.devices', 'play'], False)
    """
    return [sys.executable, "-P", "-m", "docchat.voice.devices", *arguments], {
        "stdin": subprocess.PIPE,
        "stdout": subprocess.PIPE,
        "stderr": subprocess.DEVNULL,
        "env": environment(_SOUND),
        **detached(),
    }


def expect_ok(line: bytes) -> None:
    r"""Raise the sentence that the process wrote, unless it wrote that all is well.

    >>> expect_ok(b"No speaker was found.\n")
    Traceback (most recent call last):
    docchat.errors.DocchatError: No speaker was found.
    """
    if line != OK:
        raise DocchatError(line.decode("utf-8", "replace").strip() or LOST)


def check(role: str) -> None:
    """Raise unless the device for "record" or "play" is there; nothing is recorded or played.

    >>> card = sound_card(missing="input")
    >>> check("record")
    Traceback (most recent call last):
    docchat.errors.DocchatError: No microphone was found; connect one and make it the system's default.
    """
    command, options = launch("check", role)
    del options["stdin"]
    try:
        expect_ok(subprocess.run(command, stdin=subprocess.DEVNULL, timeout=PATIENCE, **options).stdout)
    except subprocess.TimeoutExpired:
        raise DocchatError(STUCK) from None


class Device:
    """The pipes to a running device process. Each read has a deadline, since a sound server can hang.

    >>> card = sound_card(hears=b"abcd")
    >>> async def first_bytes():
    ...     async with opened("record") as device:
    ...         await device.confirm()
    ...         return await device.read(4)
    >>> asyncio.run(first_bytes())
    b'abcd'
    """

    def __init__(self, process: asyncio.subprocess.Process) -> None:
        """Take over the process's pipes."""
        assert process.stdin and process.stdout
        self.write, self._output = process.stdin.write, process.stdout

    async def confirm(self, seconds: float = 0) -> None:
        """Wait for the process to finish a step that takes about this long."""
        async with asyncio.timeout(seconds + PATIENCE):
            expect_ok(await self._output.readline())

    async def read(self, size: int) -> bytes:
        """Wait for this many bytes."""
        async with asyncio.timeout(PATIENCE):
            return await self._output.readexactly(size)


@asynccontextmanager
async def opened(*arguments: str) -> AsyncIterator[Device]:
    """Run a device process for the length of a block, and kill it however the block ends.

    >>> async def read_from_unknown():
    ...     async with opened("unknown") as device:
    ...         await device.read(1)
    >>> asyncio.run(read_from_unknown())
    Traceback (most recent call last):
    docchat.errors.DocchatError: The sound device stopped working.
    """
    command, options = launch(*arguments)
    process = await asyncio.create_subprocess_exec(*command, **options)
    try:
        yield Device(process)
    except TimeoutError:
        raise DocchatError(STUCK) from None
    except asyncio.IncompleteReadError:
        raise DocchatError(LOST) from None
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.communicate()
