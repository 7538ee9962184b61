"""Turn: one question or command from start to end, and the channel that its events take to a front end."""

import asyncio
import time
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeVar

from docchat.agent.answerer import Answerer
from docchat.agent.session import Change, Session
from docchat.errors import explain
from docchat.events import (
    Asked,
    Event,
    Notice,
    NoticeKind,
    Output,
    Progress,
    Requested,
    Switched,
    Text,
    Thought,
    TurnEnded,
)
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

    def __init__(
        self, session: Session, text: str, choose_answerer: Callable[["Turn"], Answerer], is_saved: bool = True
    ) -> None:
        """Prepare a turn; one that only manages conversations is not itself saved in any."""
        self.session = session
        self.text = text
        self.outcome = TurnEnded()
        self.web_pages: dict[str, str] = {}
        """The title of each page that a web search found, by its address."""
        self._choose_answerer = choose_answerer
        self._is_saved = is_saved
        self._task: asyncio.Task[None] | None = None
        self._events: asyncio.Queue[Event] = asyncio.Queue()

    @cached_property
    def answerer(self) -> Answerer:
        """The model or quote mode. It is chosen at first use, since a turn ahead of this one may be a /model."""
        return self._choose_answerer(self)

    async def run(
        self, work: Callable[["Turn"], Awaitable[None]], can_overlap: bool = False
    ) -> AsyncGenerator[Event, None]:
        """Yield the work's events. Unless it `can_overlap`, it waits for the turns that are under way."""
        if not can_overlap:
            await self.session.until_idle()
        self.emit(Asked(self.text))
        self._task = task = asyncio.create_task(self._guarded(work))
        self.session.begin_turn(task)
        task.add_done_callback(self._end)
        try:
            while not isinstance(event := await self._events.get(), TurnEnded):
                yield event
            yield event
        finally:
            if task.cancel():  # The reader left early.
                await asyncio.wait([task])

    def emit(self, event: Event) -> None:
        """Save an event, unless it is a passing one, and then hand it to the front end."""
        if not isinstance(event, Text | Thought | Progress | Requested | Switched):
            self.record(event)
        self._events.put_nowait(event)

    def record(self, event: Event) -> None:
        """Save an event without showing it."""
        if self._is_saved and (warning := self.session.record(event)):
            self.notice(warning, "warning")

    def notice(self, text: str, kind: NoticeKind = "info") -> None:
        """Tell the user something, once a turn."""
        if text not in self.outcome.notices:
            self.finish_with(notices=(*self.outcome.notices, text))
            self.emit(Notice(text, kind))

    def greet(self) -> None:
        """Say where answers come from, unless that has been said."""
        for text in self.session.greeting():
            self.notice(text)

    def show(self, output: Output | str) -> None:
        """Show a command's whole output, and make it the turn's text."""
        if isinstance(output, str):
            output = Output(output)
        self.finish_with(text=output.text, everything=output.everything)
        self.emit(output)

    def finish_with(self, **fields: Any) -> None:
        """Set fields of the TurnEnded to come."""
        self.outcome = replace(self.outcome, **fields)

    def add_usage(self, **amounts: int) -> None:
        """Add to the turn's requests, input_tokens or output_tokens."""
        self.finish_with(usage={name: used + amounts.get(name, 0) for name, used in self.outcome.usage.items()})

    def remember(self, change: Change) -> None:
        """Make a lasting change to the context, and save it."""
        self.session.change_context(change, self._task)
        if self._is_first():
            self._record_context()

    async def blocking(self, function: Callable[[Job], Value]) -> Value:
        """Run slow work in a thread, showing its progress, and stopping it if the turn is cancelled."""
        loop = asyncio.get_running_loop()
        last_shown = time.monotonic()

        def report(text: str, done: int, total: int) -> None:
            """Pass progress on, a few times a second."""
            nonlocal last_shown
            if time.monotonic() - last_shown > PROGRESS_SECONDS:
                last_shown = time.monotonic()
                with suppress(RuntimeError):  # The thread may outlive the event loop.
                    loop.call_soon_threadsafe(self.emit, Progress(text, done, total))

        job = Job(report)
        try:
            return await in_thread(function, job)
        except asyncio.CancelledError:
            job.cancel()
            raise

    def _is_first(self) -> bool:
        """Tell whether this turn is the one that the context and the provider belong to."""
        return self.session.turns[0] is self._task

    def _record_context(self) -> None:
        """Save the context."""
        if warning := self.session.record_context():
            self.notice(warning, "warning")

    async def _guarded(self, work: Callable[["Turn"], Awaitable[None]]) -> None:
        """Do the work, and make any failure the turn's error."""
        await asyncio.sleep(0)  # From Python 3.12 on, the app starts a task at once, before `run` has registered it.
        try:
            await work(self)
        except Exception as error:
            self.finish_with(error=explain(error))
        finally:
            if self._is_first():
                await self.session.provider.close()  # The next turn may run on another event loop.

    def _end(self, task: asyncio.Task[None]) -> None:
        """Leave the context valid and saved, however the work ended."""
        self.session.end_turn(task)
        if not self.session.turns:
            self._record_context()
        if task.cancelled():
            self.finish_with(error="Cancelled.", cancelled=True)
        # The transcript has the rest of the outcome in the events before this one.
        ended = self.outcome
        self.record(TurnEnded(error=ended.error, cancelled=ended.cancelled, is_error_shown=ended.is_error_shown))
        self._events.put_nowait(self.outcome)
