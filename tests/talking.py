"""Short ways to talk to a Chat, for tests and doctests."""

import asyncio
import sys
from contextlib import redirect_stderr
from pathlib import Path

from docchat.agent.turn import Turn
from docchat.config import Settings
from docchat.console.printer import Printer
from docchat.providers import registry
from docchat.providers.keys import Key


def collect(stream):
    """Run a stream of events to its end, and list them."""

    async def gather():
        """List the events."""
        return [event async for event in stream]

    return asyncio.run(gather())


def events(chat, text):
    """List one turn's events."""
    return collect(chat.stream(text))


def draw(drawn):
    """Print events as a terminal would show them, with both streams on stdout."""
    printer = Printer()
    printer.shows_drafts = True
    with redirect_stderr(sys.stdout):
        for event in drawn:
            printer.draw(event)


def say(chat, text):
    """Print one turn."""
    draw(events(chat, text))


def perform(chat, work):
    """Print a turn that does the given work."""
    draw(collect(Turn(chat.session, "", chat.choose_answerer).run(work)))


def provider_for(name, model=None, url=None, key=None):
    """Build a provider with the default settings."""
    keys = registry.open_keyring(Path.cwd())
    if key:
        keys.prefer(registry.declarations()[name].key_variable, Key(key))
    return registry.connect(Settings(), keys, name, model, url)


class ScriptedDialog:
    """A user who gives these answers in turn and then backs out. `seen` holds each question with its note and rows."""

    def __init__(self, *answers):
        """Keep the answers."""
        self.answers, self.seen = list(answers), []

    async def pick(self, title, rows, note=""):
        """Choose one of the rows by its value."""
        self.seen.append("\n".join([title, note, *(f"{row.label}: {row.remark}" for row in rows)]))
        answer = self.answers.pop(0) if self.answers else None
        assert answer in (None, *(row.value for row in rows)), f"{answer} is not offered in: {self.seen[-1]}"
        return answer

    async def ask(self, title, note="", is_secret=False):
        """Type a line."""
        self.seen.append("\n".join([title + " (masked)" * is_secret, note]))
        return self.answers.pop(0) if self.answers else None
