"""Driving the app with keys and clicks, and reading its screen."""

import asyncio
import time
from contextlib import asynccontextmanager

from textual import events

from docchat.ui.app import DocchatApp


class Driver:
    """A running app, seen as a user sees it."""

    def __init__(self, pilot):
        """Wrap Textual's pilot."""
        self.pilot, self.app, self.sent = pilot, pilot.app, []
        self.panes = self.app.panes
        send = self.app.action_send
        self.app.action_send = lambda text: (self.sent.append(text), send(text))

    async def settle(self):
        """Let a message reach the app, then its widget, then bubble back up."""
        await asyncio.sleep(0)
        for node in [self.app, *(self.app.focused or self.app).ancestors_with_self, self.app]:
            done = asyncio.Event()
            if node.call_later(done.set):
                await asyncio.wait([asyncio.create_task(done.wait())], timeout=1)

    @property
    def lines(self):
        """The lines on the screen."""
        return [strip.text for strip in self.app.screen._compositor.render_strips()]

    @property
    def screen(self):
        """The text on the screen."""
        return "\n".join(self.lines)

    @property
    def log(self):
        """All the text of the chat log, in sight or not."""
        return "\n".join(line.plain.rstrip() for line in self.panes.chat_log.lines())

    async def until(self, wanted):
        """Wait until text is on the screen, or a condition holds."""
        deadline = time.monotonic() + 30
        while not (wanted() if callable(wanted) else wanted in self.screen):
            assert time.monotonic() < deadline, f"{wanted!r} never came:\n{self.screen}"
            await asyncio.sleep(0.02)

    async def press(self, *keys):
        """Press named keys."""
        for key in keys:
            character = {"slash": "/", "right_square_bracket": "]"}.get(key, key if len(key) == 1 else None)
            self.app.post_message(events.Key(key, character))
            await self.settle()

    async def paste(self, text):
        """Paste text."""
        self.app.post_message(events.Paste(text))
        await self.settle()

    async def send(self, text, wait=True):
        """Put text in the input box and press Enter; then wait until nothing is under way."""
        self.app.panes.action_show("chat")
        before = len(self.sent)
        await self.paste(text)
        await self.press("enter")
        await self.until(lambda: self.sent[before:] and not (wait and self.app.turns.is_busy))
        await self.pilot.pause(0.01)

    def find(self, text):
        """Give the column and row where text first shows."""
        return next((line.index(text), row) for row, line in enumerate(self.lines) if text in line)

    def post_click(self, x, y):
        """Press and release the mouse as a terminal does, without waiting for the app."""
        for kind in (events.MouseDown, events.MouseUp):
            self.app.post_message(kind(None, x, y, 0, 0, 1, False, False, False, x, y))

    async def click(self, text):
        """Click on text."""
        await self.until(text)
        await self.pilot.pause(0.05)
        await self.pilot.click(offset=self.find(text))


@asynccontextmanager
async def running(chat, size=(120, 40), file=None, faults=0):
    """Run the app on a chat. It survives unexpected errors, so they are counted at the end."""
    async with DocchatApp(chat, file=file).run_test(size=size, notifications=True) as pilot:
        driver = Driver(pilot)
        try:
            await driver.until(lambda: pilot.app._dom_ready and driver.panes.chat_log.blocks)
            yield driver
        finally:
            assert len(pilot.app.faults) == faults, "\n".join(pilot.app.faults)
