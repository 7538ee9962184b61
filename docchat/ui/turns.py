"""From what the user sends to the engine and back to the panes, one turn at a time."""

from contextlib import aclosing
from typing import TYPE_CHECKING

from docchat.commands.registry import can_overlap
from docchat.events import Asked, Event, Progress, Requested, Switched, Text, ToolFinished, ToolStarted, TurnEnded
from docchat.ui.render.log_blocks import Welcome
from docchat.utils.slash import is_quit, split_command

if TYPE_CHECKING:
    from docchat.ui.app import DocchatApp


class Turns:
    """Queues messages while an answer is under way. During a wait, a tool's command need not queue."""

    def __init__(self, app: "DocchatApp") -> None:
        """Start idle."""
        self._app = app
        self.is_busy = False

    def submit(self, text: str) -> None:
        """Carry out a message now, or when those before it are done."""
        app = self._app
        name, rest = split_command(text)
        screens = {"open": "open_named", "help": "show_help"} | (
            {} if rest else {"model": "pick_model", "resume": "pick_conversation"}
        )
        app.chat_log.is_following = True
        if is_quit(text):
            app.action_quit()
        elif name in screens:
            app.open_with(screens[name], rest)
        elif name in ("speak", "listen"):
            app.voice.toggle(name)
        elif app.activity.progress and app.activity.progress.seconds and can_overlap(text):
            app.attempt(self._run(text, is_beside=True))
        else:
            app.activity.queued.append(text)
            if not self.is_busy:
                self.is_busy = True
                app.attempt(self._drain())

    def begin(self, history: tuple[Event, ...]) -> None:
        """Show a conversation from its start."""
        app = self._app
        app.chat_log.clear()
        app.chat_log.add(Welcome(app.session.folder.workspace.root.name, app.session.greeting()))
        app.chat_log.replay(history)
        app.trace.replay(history)
        app.prompt.entries += [event.text for event in history if isinstance(event, Asked)]
        app.status.measure()

    async def _drain(self) -> None:
        """Run the queue down."""
        app = self._app
        try:
            while app.activity.queued:
                await self._run(app.activity.queued.pop(0))
        finally:
            self.is_busy = False
            app.activity.show(None)
        await app.files.file_tree.mark_unreadable()

    async def _run(self, text: str, is_beside: bool = False) -> None:
        """Hand one turn's events to the panes."""
        app = self._app
        async with aclosing(app.chat.stream(text)) as events:
            async for event in events:
                if isinstance(event, Switched):
                    self.begin(event.history)
                app.chat_log.show(event)
                app.trace.show(event, "model" if app.session.provider.generates else "docchat")
                app.voice.hear(event)
                if not is_beside and (progress := progress_of(event)):
                    app.activity.show(progress)
                if isinstance(event, ToolFinished | Requested | TurnEnded):
                    app.status.measure()


def progress_of(event: Event) -> Progress | None:
    """Say what is under way after an event, if the event changes that.

    >>> print(progress_of(Text("Hi")), progress_of(TurnEnded()))
    answering None
    """
    match event:
        case Progress():
            return event
        case ToolStarted():
            return Progress(event.command[1:])
        case Requested():
            return Progress("thinking")
        case Text():
            return Progress("answering")
        case Asked() | ToolFinished():
            return Progress("working")
    return None
