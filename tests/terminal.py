"""A program in a real pseudo-terminal, with an emulator that says what is on its screen."""

import os
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path

import pexpect
import pyte

CHAT = str(Path(sys.executable).with_name("chat"))
KEYS = {
    "enter": "\r",
    "escape": "\x1b",
    "tab": "\t",
    "up": "\x1b[A",
    "down": "\x1b[B",
    "right": "\x1b[C",
    "ctrl+c": "\x03",
    "ctrl+o": "\x0f",
    "ctrl+q": "\x11",
}


class Screen(pyte.Screen):
    """An emulated screen that passes over queries it does not know."""

    def report_device_status(self, *arguments, **options):
        """Answer nothing."""


class Stream(pyte.ByteStream):
    """A parser that drops the keyboard-protocol sequences, which pyte would print."""

    def feed(self, data):
        """Parse bytes."""
        for sequence in (b"\x1b[>25u", b"\x1b[>1u", b"\x1b[<u"):
            data = data.replace(sequence, b"")
        super().feed(data)


class Terminal:
    """Runs a command, types into it and waits for text to show."""

    def __init__(self, *command, size=(100, 30), **environment):
        """Start the command in a terminal of so many columns and rows."""
        self.screen, self.raw = Screen(*size), bytearray()
        self._stream = Stream(self.screen)
        self.child = pexpect.spawn(
            command[0],
            list(command[1:]),
            # Tests that were started in the background ignore Ctrl+C, and the program would inherit that.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            dimensions=size[::-1],
            env={**os.environ, "TERM": "xterm-256color", "COLORTERM": "truecolor", **environment},
        )
        self.child.delaybeforesend = None

    def __enter__(self):
        """Give the terminal."""
        return self

    def __exit__(self, *error):
        """End the program."""
        # pexpect gives a killed program a tenth of a second to go, which on a busy machine is too little.
        with suppress(pexpect.ExceptionPexpect):
            self.child.close(force=True)
        self.child.wait()

    @property
    def text(self):
        """What is on the screen."""
        return "\n".join(
            "".join(self.screen.buffer[y][x].data for x in range(self.screen.columns)) for y in range(self.screen.lines)
        )

    def read(self, seconds=0.02):
        """Take in what the program prints next; tell whether it is still there."""
        try:
            data = self.child.read_nonblocking(1 << 20, seconds)
        except pexpect.TIMEOUT:
            return True
        except pexpect.EOF:
            return False
        self.raw += data
        self._stream.feed(data)
        return True

    def send(self, *keys):
        """Type named keys, or text."""
        for key in keys:
            self.child.send(KEYS.get(key, key))

    def wait_for(self, text, seconds=60):
        """Read until text is on the screen."""
        deadline = time.monotonic() + seconds
        while text not in self.text:
            assert self.read() and time.monotonic() < deadline, f"{text!r} never showed:\n{self.text}"

    def click(self, text):
        """Click the first place where text shows."""
        self.wait_for(text)
        row, line = next((row, line) for row, line in enumerate(self.text.split("\n"), 1) if text in line)
        self.send(*(f"\x1b[<0;{line.index(text) + 1};{row}{change}" for change in "Mm"))

    def hang_up(self):
        """Close the terminal under the program, as closing its window does."""
        with open(os.devnull) as nowhere:
            os.dup2(nowhere.fileno(), self.child.child_fd)

    def exit_status(self):
        """Wait for the program's end."""
        deadline = time.monotonic() + 30
        while self.read():
            assert time.monotonic() < deadline, f"it did not exit:\n{self.text}"
        self.child.close()
        return self.child.exitstatus
