"""Short ways to talk to a Chat, for tests and doctests."""

import asyncio
import sys
from contextlib import redirect_stderr

from docchat.agent.turn import Turn
from docchat.console.printer import Printer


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
    with redirect_stderr(sys.stdout):
        for event in drawn:
            printer.draw(event)


def say(chat, text):
    """Print one turn."""
    draw(events(chat, text))


def perform(chat, work):
    """Print a turn that does the given work."""
    draw(collect(Turn(chat.session, "", chat.choose_answerer).run(work)))
