"""Hurried, seeded input for the real app: keys, pastes, clicks, double clicks, drags and resizes."""

import asyncio
import datetime
import random
import time
from pathlib import Path
from unittest.mock import patch

from textual import events
from textual.geometry import Size

from docchat.ui.graphics import Graphics
from docchat.ui.messages import SendAsked
from docchat.utils.slash import split_command
from tests import samples
from tests.driving import running

KEYS = (
    "enter enter enter escape escape tab tab shift+tab up down left right home end pageup pagedown backspace space "
    "f1 f2 f3 f4 f5 f6 ctrl+o ctrl+o ctrl+o ctrl+y ctrl+f ctrl+p ctrl+c ctrl+q ctrl+s ctrl+z ctrl+j ctrl+r ctrl+end "
    "e e q n N o v r s d k y x slash at right_square_bracket left_square_bracket "
    "p z O c s G g comma full_stop ctrl+a shift+down shift+right shift+end"
).split()
BURSTS = ("e q", "tab e", "e escape", "e e", "x ctrl+s escape", "o enter", "slash e enter n", "f1 escape", "f4 e x")
BURSTS += ("ctrl+o s s", "ctrl+a c", "p p", "p escape", "s v", "right enter")
OPENERS = ("f4 e", "tab e", "e", "tab o", "tab v", "ctrl+o ctrl+o", "f6", "tab p right z", "tab s s c")
VISITED = ("notes.md", "src/cart.py", "guide.md", "deal.pdf", "wide.csv", "book.xlsx")
LINES = (
    "Who owns the budget?",
    "When is shipping free? @src/cart.py",
    "How much notice ends the deal?",
    "/open notes.md",
    "/open deal.pdf p.2",
    "/open src/cart.py",
    "/open guide.md",
    "/open sales.csv",
    "/open 2",
    "/open missing.txt",
    "/grep e",
    "/search notice",
    "/table sales.csv select * from t",
    "/table wide.csv from t",
    "/table wide.csv select day, n1 from t limit 9",
    "/table book.xlsx",
    "/cat wide.csv",
    "/open wide.csv:250",
    "/open book.xlsx p.2",
    "total cost by region",
    "/each *.md Who owns the budget?",
    "/review *.md Who owns the budget? | When is the launch?",
    "/cat guide.md",
    "/export notes.md",
    "/copy",
    "/resume",
    "/clear",
    "/help",
    "[/bold] \x1b[2J 漢字\n\ttwo lines",
)
ANSWER = (
    '## Terms\n\nMaria [notes.md:3 "Maria owns"], free [src/cart.py:1 "def shipping(cents): return 0"] and '
    '[deal.pdf p.2 "ninety days"] [guide.md:5].\n\n| a | b |\n|---|--:|\n| one | 90 |\n\n```python\nshipping(1)\n```\n'
)
SIZES = ((1, 1), (4, 20), (20, 3), (40, 20), (69, 24), (80, 24), (119, 30), (120, 40), (120, 40), (170, 45))
PAUSES = (0, 0, 0, 0.002, 0.01, 0.03, 0.1)
SECONDS_TO_ANSWER = 30
OPENER = "docchat.ui.widgets.viewer.open_outside"


def add_files():
    """Put a PDF, some Markdown and two spreadsheets in the current folder, beside the sample's files."""
    Path("deal.pdf").write_bytes(samples.pdf("Preamble", "Give ninety days notice.", "Fees are due monthly."))
    Path("guide.md").write_text("---\ntitle: Guide\n---\n" + "# Part\n\nSome *words*.\n\n- one\n- two\n\n" * 40)
    rows = [["day", "note", *(f"n{column}" for column in range(1, 20))]]
    for row in range(300):
        day = datetime.date(2025, 1, 1) + datetime.timedelta(row)
        rows.append([str(day), f"[/漢字] {row}", *(f"{row * column * 1009}.25" for column in range(1, 20))])
    Path("wide.csv").write_text("".join(",".join(row) + "\n" for row in rows), "utf-8")
    Path("book.xlsx").write_bytes(samples.xlsx(Pay=[["Title"], ["who", "pay"], ["Al", 4], ["Bo", -7]], Empty=[]))


def block_graphics(app):
    """Stand in for a terminal's graphics, with a widget that draws a picture in coloured cells."""
    from textual_image.widget import HalfcellImage

    return Graphics(HalfcellImage, (1, 2))


class Hurry:
    """Gives the app input without waiting for it. Quitting is played through, all but the exit."""

    def __init__(self, ui, seed):
        """Take over a running app."""
        self.ui, self.app, self.random = ui, ui.app, random.Random(seed)
        self.done = []
        submit = self.app.turns.submit
        self.app.turns.submit = lambda text: None if reaches_outside(text) else submit(text)
        self.app.exit = lambda *arguments: setattr(self.app, "_has_quit", False)

    def key(self, name=None):
        """Press a key."""
        name = name or self.random.choice(KEYS)
        named = {"slash": "/", "at": "@", "space": " ", "right_square_bracket": "]", "left_square_bracket": "["}
        self.app.post_message(events.Key(name, named.get(name, name if len(name) == 1 else None)))
        return name

    def burst(self):
        """Press a few keys that race one another."""
        return [self.key(name) for name in self.random.choice(BURSTS).split()]

    def line(self):
        """Paste a line and send it, most often after backing out of whatever is open."""
        for _ in range(self.random.choice((0, 0, 1, 2))):
            self.key("escape")
        line = self.random.choice(LINES)
        self.app.post_message(events.Paste(line))
        self.key("enter")
        return line

    def visit(self):
        """Open a file from the panes, and act on it a moment later. Chance alone seldom gets as far as the editor."""
        path, keys = self.random.choice(VISITED), self.random.choice(OPENERS).split()
        if self.app.screen is self.ui.panes:
            self.ui.panes.post_message(SendAsked(f"/open {path}"))
        for key in keys:
            asyncio.get_running_loop().call_later(max(PAUSES), self.key, key)
        return path, keys

    def _point(self):
        """Choose a cell: most often one in a widget, so that small ones such as toasts are hit too."""
        regions = [region for region, _ in self.app.screen._compositor.visible_widgets.values() if region.area]
        region = self.random.choice([*regions, self.app.size.region])
        x = region.x + self.random.randrange(min(region.width, self.random.choice((12, 200))))
        return x, region.y + self.random.randrange(min(region.height, self.random.choice((8, 50))))

    def _mouse(self, kind, x, y):
        """Send one mouse event."""
        self.app.post_message(kind(None, x, y, 0, 0, 1, False, False, False, x, y))

    def click(self):
        """Click once or twice."""
        point, times = self._point(), self.random.choice((1, 1, 2))
        self.ui.post_click(*point)
        if times == 2:
            asyncio.get_running_loop().call_later(self.random.choice(PAUSES), self.ui.post_click, *point)
        return point, times

    def drag(self):
        """Drag, and turn the wheel."""
        start, end = self._point(), self._point()
        self._mouse(events.MouseDown, *start)
        for kind in (
            events.MouseMove,
            events.MouseUp,
            self.random.choice((events.MouseScrollUp, events.MouseScrollDown)),
        ):
            self._mouse(kind, *end)
        return start, end

    def resize(self):
        """Give the terminal another size."""
        size = Size(*self.random.choice([*SIZES, (self.random.randint(1, 130), self.random.randint(1, 12))]))
        self.app._driver._size = size
        self.app.post_message(events.Resize(size, size))
        return size

    async def step(self):
        """Do one thing, and perhaps pause. The app is let catch up now and then, as a terminal's buffer would."""
        moves = {self.key: 10, self.burst: 3, self.line: 3, self.visit: 1, self.click: 5, self.drag: 1, self.resize: 1}
        [move] = self.random.choices(list(moves), list(moves.values()))
        self.done.append(f"{move.__name__} {move()}")
        await asyncio.sleep(self.random.choice(PAUSES))
        if len(self.done) % 5 == 0:
            await self.answers(self.app)

    async def answers(self, widget):
        """Check that the app is up, and that a widget still handles messages."""
        handled, deadline = asyncio.Event(), time.monotonic() + SECONDS_TO_ANSWER
        widget.call_later(handled.set)
        while not handled.is_set():
            assert self.app.is_running, f"the app ended after {self.done[-12:]}"
            assert time.monotonic() < deadline, f"{widget} hangs after {self.done[-12:]}"
            await asyncio.sleep(0.002)


def reaches_outside(text):
    """Tell whether a line could reach a search engine, or a provider other than the fake."""
    return split_command(text)[0] in ("web", "web_search", "model", "setup")


async def hurry(chat, seed, steps=None, seconds=None):
    """Drive the app for some steps or seconds, and give how many steps that was.

    It fails if the app ends or hangs, and on any unexpected error, though the app survived it.
    """
    chat.session.start_saving()
    with patch("docchat.ui.widgets.page_frame.graphics_of", block_graphics), patch(OPENER):
        return await _hurry(chat, seed, steps, seconds)


async def _hurry(chat, seed, steps, seconds):
    """Take the steps, with stand-ins for the terminal's graphics and the user's own programs."""
    async with running(chat) as ui:
        user, started = Hurry(ui, seed), time.monotonic()
        while len(user.done) != steps and not (seconds and time.monotonic() - started > seconds):
            await user.step()
            assert not ui.app.faults, f"after {user.done[-12:]}"
        for widget in (ui.app, ui.panes, ui.panes.prompt, ui.panes.chat_log, ui.panes.files.file_tree):
            await user.answers(widget)
    return len(user.done)
