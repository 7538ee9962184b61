"""Record docs/demo.gif from the real app, in quote mode on the sample office: python -m scripts.record_demo."""

import os
import tempfile
import time
from pathlib import Path

from PIL import Image

from scripts.painting import paint
from tests.terminal import CHAT, Terminal

ROOT = Path(__file__).parent.parent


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


def main():
    """Ask, open the citation, put a question to every contract, and query the spreadsheet."""
    with tempfile.TemporaryDirectory() as home:
        os.environ.update({f"XDG_{kind}_HOME": home for kind in ("CONFIG", "DATA", "CACHE")}, DOCCHAT_SEMANTIC="0")
        with Terminal(CHAT, "--provider", "quote", str(ROOT / "test_projects/office"), size=(118, 32)) as terminal:
            recording = Recording(terminal)
            terminal.click("contracts")
            terminal.wait_for("Acme MSA.pdf")
            terminal.click("Ask a question")
            recording.hold(2, "Acme MSA.pdf")
            recording.ask("What is the notice period in the Acme agreement?")
            recording.hold(3.5, "[1✓]")
            terminal.send("ctrl+o")
            recording.hold(2.5, "page 3 of 3")
            terminal.send("q")
            recording.hold(0.6, "Trace")
            recording.ask("/each contracts/* Which law governs it?")
            recording.hold(4, "Washington")
            recording.ask("/table Q3 spending.xlsx select Category, sum(Cost) as spent from t group by all order by 1")
            recording.hold(4, "26848.50")
        recording.save(ROOT / "docs/demo.gif")


if __name__ == "__main__":
    main()
