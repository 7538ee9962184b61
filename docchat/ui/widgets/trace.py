"""The right pane: a row for each tool call, from the moment that it starts."""

import json
from dataclasses import dataclass

from rich.style import Style
from rich.text import Text
from textual.binding import Binding

from docchat.events import Event, Requested, ToolFinished, ToolStarted
from docchat.ui.render.blocks import Block, Drawn
from docchat.ui.render.lines import wrap
from docchat.ui.themes import Palette
from docchat.ui.widgets.block_view import BlockView
from docchat.utils.text import count, one_line
from docchat.utils.tokens import estimate


@dataclass(eq=False)
class Call(Block):
    """One call: who made it and with what, then its outcome and duration.

    >>> call = Call(ToolStarted("1", "ls", {"path": "src"}, "user", "/ls src"), ToolFinished("1", "a", None, 0.02))
    >>> [line.plain for line in call.draw(30, Palette()).lines]
    ['✓ ls src', '  you · 20 ms · 1 token', '']
    """

    started: ToolStarted
    finished: ToolFinished | None = None
    caller: str = "model"
    has_targets = True

    @property
    def detail(self) -> tuple[str, str]:
        """A title, and exactly what the model was sent."""
        sent = self.finished.sent or self.finished.error if self.finished else "The call is still running."
        return f"Sent to the model for {self.started.command}", sent or ""

    def draw(self, width: int, palette: Palette) -> Drawn:
        """Draw the call and its outcome."""
        started, finished, drawn = self.started, self.finished, Drawn()
        symbol = (
            Text("● ", palette.warning)
            if not finished
            else Text("✗ ", palette.error)
            if finished.error
            else Text("✓ ", palette.success)
        )
        command = Text(one_line(started.command[1:], 3 * width - 12))
        command.stylize(Style(bold=True), 0, len(started.name))
        facts = Text(
            "you" if started.by == "user" else self.caller, palette.primary if started.by == "user" else palette.accent
        )
        took = finished and (
            f"{finished.seconds:.1f} s" if finished.seconds >= 1 else f"{finished.seconds * 1000:.0f} ms"
        )
        facts.append(f" · {took or 'running'}", palette.muted)
        if finished and not finished.error and width >= 28:
            facts.append(f" · {count(estimate(finished.sent), 'token')}", palette.muted)
        lines = [*wrap(command, width, symbol), *wrap(facts, width, "  ")]
        if finished and finished.error:
            lines += wrap(Text(one_line(finished.error, 3 * width - 12), palette.error), width, "  ")
        drawn.add(lines, self)
        drawn.add([Text()])
        return drawn


@dataclass(eq=False)
class RequestRow(Block):
    """One request to the model, shown under --debug.

    >>> RequestRow(Requested("a-model", 900, {})).draw(40, Palette()).lines[0].plain
    '↑ request a-model · 900 tokens'
    """

    request: Requested
    has_targets = True

    @property
    def detail(self) -> tuple[str, str]:
        """A title, and the request's body."""
        return f"Request to {self.request.model}", json.dumps(self.request.body, indent=2, ensure_ascii=False)

    def draw(self, width: int, palette: Palette) -> Drawn:
        """Draw the model and the size."""
        drawn, about = Drawn(), f" {one_line(self.request.model)} · {count(self.request.tokens, 'token')}"
        drawn.add(wrap(Text.assemble("request", (about, palette.muted)), width, Text("↑ ", palette.accent)), self)
        drawn.add([Text()])
        return drawn


class Empty(Block):
    """What the pane says before the first call.

    >>> Empty().draw(99, Palette()).lines[1].plain[:15]
    'Each search and'
    """

    def draw(self, width: int, palette: Palette) -> Drawn:
        """Draw one sentence."""
        sentence = "Each search and each file read shows here as it happens."
        return Drawn([Text(), *wrap(Text(sentence, palette.muted), width)])


class Trace(BlockView):
    """Lists calls; a click or Enter opens what the model was sent."""

    MARGIN = 0
    BINDINGS = [Binding("up", "step(-1)", show=False), Binding("down", "step(1)", show=False)]

    def __init__(self, shows_requests: bool) -> None:
        """With `shows_requests`, each model request gets a row too."""
        super().__init__(id="trace", follows=True)
        self._shows_requests = shows_requests
        self._unfinished: dict[str, Call] = {}

    def on_mount(self) -> None:
        """Name the pane."""
        self.border_title = "Trace"

    def on_focus(self) -> None:
        """Put the cursor on the latest call."""
        if not self.cursor:
            self.action_step(-1)

    def show(self, event: Event, caller: str = "model") -> None:
        """Draw one event; `caller` names whatever is not the user."""
        if isinstance(event, ToolStarted):
            self._unfinished[event.id] = Call(event, caller=caller)
            self._add_row(self._unfinished[event.id])
        elif isinstance(event, ToolFinished) and (call := self._unfinished.pop(event.id, None)):
            call.finished = event
            self.changed(call)
        elif isinstance(event, Requested) and self._shows_requests:
            self._add_row(RequestRow(event))

    def replay(self, history: tuple[Event, ...]) -> None:
        """Show a saved conversation's calls in place of the present ones."""
        self.clear()
        self.add(Empty())
        for event in history:
            self.show(event)
        for identity in list(self._unfinished):
            self.show(ToolFinished(identity, "", "Interrupted.", 0))

    def _add_row(self, row: Block) -> None:
        """Add a row, in place of the opening sentence."""
        if isinstance(self.blocks[0], Empty):
            self.clear()
        self.add(row)
