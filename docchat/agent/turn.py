"""Turn: one question or command from start to end, and the channel that its events take to a front end."""

import asyncio
import time
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar

from docchat.agent.session import Session
from docchat.errors import explain
from docchat.events import Asked, Event, Notice, NoticeKind, Output, Progress, Requested, Switched, Text, TurnEnded
from docchat.providers import messages as history
from docchat.providers.messages import Message
from docchat.utils.job import Job
from docchat.utils.threads import in_thread

Value = TypeVar("Value")
PROGRESS_SECONDS = 0.15


class Turn:
    """Runs some work as a task, saves and yields what it emits, and always ends with a TurnEnded.

    >>> async def work(turn):
    ...     turn.notice("Nearly there.")
    ...     await turn.blocking(lambda job: open("absent"))
    >>> perform(chat, work)
    Nearly there.
    Error: No such file or directory.
    """

    def __init__(self, session: Session, text: str, is_saved: bool = True) -> None:
        """Prepare a turn; one that only manages conversations is not itself saved in any."""
        self.session, self.text, self._is_saved = session, text, is_saved
        self.outcome = TurnEnded()
        self.usage = dict(self.outcome.usage)
        self.notices: list[str] = []
        self.tool_calls: list[dict[str, Any]] = []
        self.web_pages: dict[str, str] = {}
        self.task: asyncio.Task[None] | None = None
        self._events: asyncio.Queue[Event] = asyncio.Queue()

    async def run(
        self,
        work: Callable[["Turn"], Awaitable[None]],
        can_overlap: bool = False,
    ) -> AsyncGenerator[Event, None]:
        """Yield the work's events. Unless it `can_overlap`, it waits for the turns that are under way."""
        while not can_overlap and (others := [turn.task for turn in self.session.turns if turn.task]):
            await asyncio.wait(others)
            await asyncio.sleep(0)
        self.session.turns.append(self)
        self.emit(Asked(self.text))
        self.task = task = asyncio.create_task(self._guarded(work))
        task.add_done_callback(self._end)
        try:
            while not isinstance(event := await self._events.get(), TurnEnded):
                yield event
            yield event
        finally:
            if task.cancel():
                await asyncio.wait([task])

    def emit(self, event: Event) -> None:
        """Save an event, unless it is a passing one, and then hand it to the front end."""
        if not isinstance(event, Text | Progress | Requested | Switched):
            self.record(event)
        self._events.put_nowait(event)

    def record(self, event: Event | None = None) -> None:
        """Save an event without showing it, or else the context."""
        if event and not self._is_saved:
            return
        if warning := self.session.record(event):
            self.notice(warning)

    def notice(self, text: str, kind: NoticeKind = "info") -> None:
        """Tell the user something, once a turn."""
        if text not in self.notices:
            self.notices.append(text)
            self.emit(Notice(text, kind))

    def show(self, output: Output | str) -> None:
        """Show a command's whole output, and make it the turn's text."""
        output = Output(output) if isinstance(output, str) else output
        self.finish_with(text=output.text, everything=output.everything)
        self.emit(output)

    def finish_with(self, **fields: Any) -> None:
        """Set fields of the TurnEnded to come."""
        self.outcome = replace(self.outcome, **fields)

    def remember(self, message: Message) -> None:
        """Add a message to the context, though not in the middle of another turn's calls."""
        is_first = self.session.turns[0] is self
        (self.session.messages if is_first else self.session.waiting).append(message)
        self.record()

    async def blocking(self, function: Callable[[Job], Value]) -> Value:
        """Run slow work in a thread, showing its progress, and stopping it if the turn is cancelled."""
        loop, shown = asyncio.get_running_loop(), time.monotonic()

        def report(text: str, done: int, total: int) -> None:
            """Pass progress on, a few times a second."""
            nonlocal shown
            if time.monotonic() - shown > PROGRESS_SECONDS:
                shown = time.monotonic()
                with suppress(RuntimeError):
                    loop.call_soon_threadsafe(self.emit, Progress(text, done, total))

        job = Job(report)
        try:
            return await in_thread(function, job)
        except asyncio.CancelledError:
            job.cancel()
            raise

    async def _guarded(self, work: Callable[["Turn"], Awaitable[None]]) -> None:
        """Do the work, and make any failure the turn's error."""
        try:
            await work(self)
        except Exception as error:
            self.finish_with(error=explain(error))
        finally:
            if self.session.turns[0] is self:
                await self.session.provider.close()

    def _end(self, task: asyncio.Task[None]) -> None:
        """Leave the context valid and saved, however the work ended."""
        session = self.session
        session.turns.remove(self)
        if not session.turns:
            history.repair(session.messages)
            session.messages += session.waiting
            session.waiting = []
            self.record()
        if task.cancelled():
            self.finish_with(error="Cancelled.", cancelled=True)
        self.record(
            TurnEnded(
                error=self.outcome.error, cancelled=self.outcome.cancelled, is_error_shown=self.outcome.is_error_shown
            )
        )
        self._events.put_nowait(
            replace(self.outcome, notices=tuple(self.notices), usage=self.usage, tool_calls=tuple(self.tool_calls))
        )
