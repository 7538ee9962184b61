"""From what the user sends to the engine and back to the panes, one turn at a time."""

from collections.abc import Callable
from contextlib import aclosing

from docchat.chat import Chat
from docchat.commands.registry import can_overlap
from docchat.events import Asked, Event, Progress, Requested, Text, ToolFinished, ToolStarted
from docchat.ui.screens.panes import Panes


class Turns:
    """Queues messages while an answer is under way. During a wait, a tool's command need not queue."""

    def __init__(self, chat: Chat, panes: Panes, after_event: Callable[[Event], None]) -> None:
        """Start idle. `after_event` is given each event once the panes have had it."""
        self._chat, self._panes, self._after_event = chat, panes, after_event
        self.queued: list[str] = []
        self.is_busy = False

    def submit(self, text: str) -> None:
        """Carry out a message now, or when those before it are done."""
        progress = self._panes.activity.progress
        if progress and progress.seconds and can_overlap(text):
            self._panes.run_worker(self._run(text, is_beside=True))
        else:
            self.queued.append(text)
            self._start_next()

    def _start_next(self) -> None:
        """Start the first message in the queue, unless one is under way."""
        if self.queued and not self.is_busy:
            self.is_busy = True
            self._panes.run_worker(self._run_in_turn(self.queued.pop(0)))
        self._panes.activity.count_queue(len(self.queued))

    async def _run_in_turn(self, text: str) -> None:
        """Run one message, and then the next even if this one failed."""
        try:
            await self._run(text)
        finally:
            self.is_busy = False
            self._panes.activity.show(None)
            if self._panes.app.is_running:
                self._start_next()

    async def _run(self, text: str, is_beside: bool = False) -> None:
        """Hand one turn's events to the panes."""
        async with aclosing(self._chat.stream(text)) as events:
            async for event in events:
                self._panes.show(event)
                self._after_event(event)
                if not is_beside and (progress := progress_of(event)):
                    self._panes.activity.show(progress)


def progress_of(event: Event) -> Progress | None:
    """Say what is under way after an event, if the event changes that.

    >>> print(progress_of(Text("Hi")), progress_of(Asked("Hi")))
    answering working
    """
    match event:
        case Progress():
            return event
        case ToolStarted():
            return Progress(event.command.removeprefix("/"))
        case Requested():
            return Progress("thinking")
        case Text():
            return Progress("answering")
        case Asked() | ToolFinished():
            return Progress("working")
    return None
