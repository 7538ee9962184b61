"""The right pane: a row for each tool call, from the moment that it starts."""

import json
from dataclasses import dataclass

from rich.style import Style
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding

from docchat.events import Event, Output, Requested, ToolFinished, ToolStarted
from docchat.ui.messages import Printout
from docchat.ui.render.blocks import Block, Drawn
from docchat.ui.render.lines import wrap
from docchat.ui.themes import Palette
from docchat.ui.widgets.block_view import BlockView
from docchat.ui.widgets.side_pane import PaneContext, SidePane
from docchat.utils.text import clean, count, one_line
from docchat.utils.tokens import estimate

ROWS_A_CALL = 3
WIDTH_FOR_TOKENS = 28


@dataclass(eq=False)
class Call(Block):
    """One call: who made it and with what, then its outcome and duration.

    >>> call = Call(ToolStarted("1", "ls", {"path": "src"}, "user", "/ls src"), has_model=True)
    >>> call.finished = ToolFinished("1", "a", None, 0.02)
    >>> [line.plain for line in call.draw(30, Palette()).lines]
    ['✓ ls src', '  you · 20 ms · 1 token', '']
    """

    started: ToolStarted
    finished: ToolFinished | None = None
    has_model: bool = False
    """Whether a model is in use, so that there are tokens to speak of."""
    has_targets = True

    @property
    def detail(self) -> Printout:
        """Exactly what the call put in the context."""
        title = f"{'Sent to the model for' if self.has_model else 'Result of'} {self.started.command}"
        if not self.finished:
            return Printout(title, Output("The call is still running."))
        return Printout(title, Output(self.finished.sent or self.finished.error or ""))

    def draw(self, width: int, palette: Palette) -> Drawn:
        """Draw the call and its outcome."""
        started, finished, drawn = self.started, self.finished, Drawn()
        if not finished:
            symbol = Text("● ", palette.warning)
        elif finished.error:
            symbol = Text("✗ ", palette.error)
        else:
            symbol = Text("✓ ", palette.success)
        command = Text(clean(started.command.removeprefix("/")[: ROWS_A_CALL * width]).replace("\n", " "))
        command.stylize(Style(bold=True), 0, len(command.plain.partition(" ")[0]))
        lines = [*_clipped(wrap(command, width, symbol), width), *wrap(self._facts(width, palette), width, "  ")]
        if finished and finished.error:
            lines += _clipped(wrap(Text(one_line(finished.error), palette.error), width, "  "), width)
        drawn.add(lines, self.detail)
        drawn.add([Text()])
        return drawn

    def _facts(self, width: int, palette: Palette) -> Text:
        """Say who called, how long it took and, where there is room, what it cost."""
        finished = self.finished
        facts = Text("you", palette.primary) if self.started.by == "user" else Text(self.started.actor, palette.accent)
        took = duration(finished.seconds) if finished else "running"
        # In a narrow pane the time is left out, rather than broken over two lines.
        if len(f"  {facts} · {took}") <= width:
            facts.append(f" · {took}", palette.muted)
        if self.has_model and finished and not finished.error and width >= WIDTH_FOR_TOKENS:
            facts.append(f" · {count(estimate(finished.sent), 'token')}", palette.muted)
        return facts


def duration(seconds: float) -> str:
    """Word how long a call took.

    >>> duration(0.0204), duration(12.34)
    ('20 ms', '12.3 s')
    """
    return f"{seconds:.1f} s" if seconds >= 1 else f"{seconds * 1000:.0f} ms"


def _clipped(lines: list[Text], width: int) -> list[Text]:
    """Keep the first few lines, with an ellipsis if there were more.

    >>> [line.plain for line in _clipped([Text(word) for word in "a b c d".split()], 9)]
    ['a', 'b', 'c…']
    """
    if len(lines) > ROWS_A_CALL:
        lines[ROWS_A_CALL - 1].truncate(width - 1)
        lines[ROWS_A_CALL - 1].append("…")
    return lines[:ROWS_A_CALL]


@dataclass(eq=False)
class RequestRow(Block):
    """One request to the model, shown under --debug.

    >>> RequestRow(Requested("a-model", 900, {})).draw(40, Palette()).lines[0].plain
    '↑ request a-model · 900 tokens'
    """

    request: Requested
    has_targets = True

    @property
    def detail(self) -> Printout:
        """The request's body."""
        body = json.dumps(self.request.body, indent=2, ensure_ascii=False)
        return Printout(f"Request to {self.request.model}", Output(body))

    def draw(self, width: int, palette: Palette) -> Drawn:
        """Draw the model and the size."""
        drawn, about = Drawn(), f" {one_line(self.request.model)} · {count(self.request.tokens, 'token')}"
        line = Text.assemble("request", (about, palette.muted))
        drawn.add(wrap(line, width, Text("↑ ", palette.accent)), self.detail)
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


class CallList(BlockView):
    """The rows; a click or Enter opens what the model was sent."""

    MARGIN = 0
    BINDINGS = [Binding("up", "step(-1)", show=False), Binding("down", "step(1)", show=False)]

    def on_focus(self) -> None:
        """Put the cursor on the latest call."""
        if not self.cursor:
            self.action_step(-1)


class TracePane(SidePane):
    """Lists calls and, under --debug, requests."""

    NAME, KEY = "trace", "f3"

    def __init__(self, context: PaneContext) -> None:
        """Start with no calls."""
        super().__init__(context)
        self.rows = CallList(follows=True)
        self._unfinished: dict[str, Call] = {}

    def compose(self) -> ComposeResult:
        """Fill the pane."""
        yield self.rows

    def show(self, event: Event) -> None:
        """Draw one event."""
        if isinstance(event, ToolStarted):
            self._unfinished[event.id] = Call(event, has_model=self.context.session.has_model)
            self._add_row(self._unfinished[event.id])
        elif isinstance(event, ToolFinished) and (call := self._unfinished.pop(event.id, None)):
            call.finished = event
            self.rows.changed(call)
        elif isinstance(event, Requested) and self.context.shows_requests:
            self._add_row(RequestRow(event))

    def begin(self, history: tuple[Event, ...]) -> None:
        """Show a saved conversation's calls in place of the present ones."""
        self.rows.clear()
        self.rows.add(Empty())
        super().begin(history)
        for identity in list(self._unfinished):
            self.show(ToolFinished(identity, "", "Interrupted.", 0))

    def _add_row(self, row: Block) -> None:
        """Add a row, in place of the opening sentence."""
        if isinstance(self.rows.blocks[0], Empty):
            self.rows.clear()
        self.rows.add(row)
