"""Record docs/demo.gif from the real app, in quote mode on the sample office: python -m scripts.record_demo.

It uses your own cache folder, for the local models, and downloads any that are missing.
"""

import os
import subprocess
import tempfile
import time
from pathlib import Path

from PIL import Image

from scripts.painting import paint
from tests.terminal import CHAT, Terminal

ROOT = Path(__file__).parent.parent
OFFICE = str(ROOT / "test_projects/office")
# From 120 columns on, a source opens beside the chat.
SIZE = (124, 32)


class Recording:
    """Frames of a terminal, each held for a time."""

    def __init__(self, terminal):
        """Start with no frames."""
        self.terminal, self.frames, self.durations = terminal, [], []

    def hold(self, seconds, once=""):
        """Add the screen as a frame, once some text is on it and it has stopped changing."""
        self.terminal.wait_for(once)
        settled = time.monotonic() + (0.5 if once else 0.1)
        while time.monotonic() < settled:
            self.terminal.read()
        self.frames.append(paint(self.terminal.screen))
        self.durations.append(round(seconds * 1000))

    def ask(self, text):
        """Type text, a few letters a frame, and send it."""
        for at in range(0, len(text), 3):
            self.terminal.send(text[at : at + 3])
            self.hold(0.08)
        self.hold(0.4)
        self.terminal.send("enter")

    def save(self, path):
        """Write the frames with one palette, so that only what changes is stored."""
        held = [frame for frame, duration in zip(self.frames, self.durations) if duration > 1000]
        width, height = held[0].size
        sheet = Image.new("RGB", (width, height * len(held)))
        for index, frame in enumerate(held):
            sheet.paste(frame, (0, index * height))
        palette = sheet.quantize(255, Image.Quantize.MAXCOVERAGE)
        first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in self.frames)
        first.save(path, save_all=True, append_images=rest, duration=self.durations, loop=0)


def play(recording):
    """Ask, open the source, follow up, review every contract, and sum the spreadsheet."""
    terminal = recording.terminal
    terminal.click("contracts")
    terminal.wait_for("Acme MSA.pdf")
    terminal.click("Ask a question")
    recording.hold(2, "Acme MSA.pdf")
    recording.ask("What is the notice period in the Acme agreement?")
    recording.hold(3, "[1✓]")
    terminal.send("ctrl+o")
    recording.hold(2.5, "page 3 of 3")
    recording.ask("what about Cobalt?")
    recording.hold(3, "page 2 of 2")
    terminal.send("escape")
    recording.hold(0.6, "Trace")
    recording.ask("/review contracts/* What is the notice period? | What is the fee?")
    recording.hold(2, "$9,600")
    terminal.send("ctrl+o")
    recording.hold(4, "$9,600")
    terminal.send("escape")
    recording.hold(0.6, "Trace")
    recording.ask("How much did we spend by category?")
    recording.hold(4, "Premises")
    terminal.send("ctrl+q")
    terminal.exit_status()


def main():
    """Record with no settings or saved conversations, once the index and the models are ready."""
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(XDG_CONFIG_HOME=home, XDG_DATA_HOME=home)
        subprocess.run([CHAT, "-C", OFFICE, "--index"], check=True)
        with Terminal(CHAT, "--provider", "quote", OFFICE, size=SIZE) as terminal:
            recording = Recording(terminal)
            play(recording)
        recording.save(ROOT / "docs/demo.gif")


if __name__ == "__main__":
    main()
