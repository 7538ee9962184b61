"""The middle pane: the transcript, drawn from events."""

import re
import time
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from textual.binding import Binding
from textual.widget import Widget

from docchat.events import Asked, Event, Notice, Output, Replied, Text, TurnEnded
from docchat.places import Citation
from docchat.ui.render import lines as drawing
from docchat.ui.render.log_blocks import SHOWN_LINES, EachRow, PrintedBlock, Question, Remark
from docchat.ui.widgets.block_view import BlockView
from docchat.utils.slash import is_command
from docchat.utils.threads import in_thread

if TYPE_CHECKING:
    from docchat.ui.render.reply_blocks import ReplyView

FRAME_SECONDS = 0.04
STREAM_LINES_A_BLOCK = 50
WHOLE_ROWS = 300
_LANGUAGE = re.compile(r"```([\w+#-]+)")


class ChatLog(BlockView):
    """Shows questions, replies and output. Streamed text is gathered and drawn 25 times a second."""

    BINDINGS = [Binding("left", "step(-1)", show=False), Binding("right", "step(1)", show=False)]

    def __init__(self) -> None:
        """Start empty, at the bottom."""
        super().__init__(id="log", follows=True)
        self.last_answer = ""
        self.sources: list[Citation] = []
        """The distinct citations of the last answer that had any, in the order of their numbers."""
        self.latest: Any = None
        """What Ctrl+O opens: the last answer's first source, or the last output."""
        self._reply: "ReplyView | None" = None
        self._unread: list[str] = []
        self._under_way = [""]
        """What each unfinished turn was asked; a command can overlap a question that is waiting."""
        self._next_frame = 0.0
        self._languages: set[str] = set()

    def clear(self) -> None:
        """Forget the conversation."""
        super().clear()
        self.last_answer, self.sources, self.latest, self._reply, self._unread = "", [], None, None, []

    def show(self, event: Event) -> None:
        """Draw one event."""
        match event:
            case Text():
                self._unread.append(event.text)
                if len(self._unread) == 1:
                    self.set_timer(max(0.001, self._next_frame - time.monotonic()), self._read)
            case Replied():
                self._end_reply(event)
            case Asked():
                self._end_reply(None)
                self._under_way.append(event.text)
                self.add(Question(event.text))
            case Notice():
                self.remark(event.text)
            case Output():
                self._print(event)
            case TurnEnded(error=error):
                asked = self._under_way.pop() if self._under_way[1:] else "/"
                if error and not self._has_shown(error):
                    hint = "" if is_command(asked) else "↑ or /retry sends the question again."
                    self.add(Remark(error, not event.cancelled, hint))

    def lay_out(self, top: tuple[int, int] | None = None) -> None:
        """Lay out, and say in the frame when there is more below."""
        super().lay_out(top)
        more = "" if self.is_following else "↓ more · Ctrl+End"
        if isinstance(self.parent, Widget) and (self.parent.border_subtitle or "") != more:
            self.parent.border_subtitle = more

    def remark(self, text: str, is_error: bool = False) -> None:
        """Add a notice or an error."""
        self._read()
        self.add(Remark(text, is_error, has_gap=not (self.blocks and isinstance(self.blocks[-1], Remark))))

    def _has_shown(self, error: str) -> bool:
        """Tell whether the last output is itself the report of an error."""
        last = self.blocks[-1] if self.blocks else None
        return isinstance(last, PrintedBlock) and error in last.output.text

    def _read(self) -> None:
        """Draw the text that has come since the last frame. A slow frame puts the next one off."""
        if not self._unread:
            return
        from docchat.ui.render.reply_blocks import ReplyView

        started = time.monotonic()
        reply = self._reply = self._reply or ReplyView()
        fed = len(reply.splitter.text)
        self.changed(*reply.blocks[-1:])
        self.add(*reply.feed("".join(self._unread)))
        self._unread = []
        for language in {*_LANGUAGE.findall(reply.splitter.text, max(0, fed - 40))} - self._languages:
            self._languages.add(language)
            drawing.LOADING.add(language)
            self.run_worker(self._load_colours(language, reply), group="colours")
        if self.is_following:
            self.lay_out()
        self._next_frame = started + max(FRAME_SECONDS, 2 * (time.monotonic() - started))

    async def _load_colours(self, language: str, reply: "ReplyView") -> None:
        """Load a language's lexer off the UI loop, since that takes several frames; its code is plain till then."""
        try:
            await in_thread(drawing.lexer_for, language)
        finally:
            drawing.LOADING.discard(language)
        self.changed(*reply.blocks)

    def replay(self, history: tuple[Event, ...]) -> None:
        """Show a saved conversation; only its end is drawn, until the user scrolls."""
        for event, following in zip(history, (*history[1:], None)):
            if isinstance(event, Text):
                from docchat.ui.render.reply_blocks import ReplyView

                replied = following if isinstance(following, Replied) else Replied(event.text)
                self.add(*ReplyView().restore(replied))
                self._note(replied)
            elif not isinstance(event, Replied):
                self.show(event)

    def _end_reply(self, replied: Replied | None) -> None:
        """Close the open reply, if any, with its citations if they were checked."""
        self._read()
        reply, self._reply = self._reply, None
        if reply:
            replied = replied or Replied(reply.splitter.text)
            self.changed(*(reply.blocks if "[" in replied.text or replied.citations else reply.blocks[-1:]))
            self.add(*reply.finish(replied))
            self._note(replied)

    def _note(self, replied: Replied) -> None:
        """Make a reply the one that keys copy and open."""
        self.last_answer = replied.text
        if replied.citations:
            self.sources = list(dict.fromkeys(replied.citations))
            self.latest = next((each for each in self.sources if each.status != "failed"), self.sources[0])

    def _print(self, output: Output) -> None:
        """Add a command's output; a running script's lines join the block above."""
        last, command = self.blocks[-1] if self.blocks else None, self._under_way[-1]
        if output.cells:
            self.add(EachRow(output, isinstance(last, EachRow) and last.output.style == "row" and not last.is_shaded))
        elif output.style in ("stream", "stderr"):
            lines = output.text.split("\n")
            if (
                isinstance(last, PrintedBlock)
                and last.output.style == output.style
                and last.output.text.count("\n") < STREAM_LINES_A_BLOCK
            ):
                lines = [*last.output.text.split("\n"), *lines]
                last.output = replace(output, text="\n".join(lines[: STREAM_LINES_A_BLOCK + 1]))
                lines = lines[STREAM_LINES_A_BLOCK + 1 :]
                self.changed(last)
            for at in range(0, len(lines), STREAM_LINES_A_BLOCK):
                part = replace(output, text="\n".join(lines[at : at + STREAM_LINES_A_BLOCK]))
                self.add(PrintedBlock(part, command, WHOLE_ROWS, has_gap=not at and not isinstance(last, PrintedBlock)))
        elif output.text:
            fitting = max(8, min(40, self.size.height - 5)) if self.size.height else SHOWN_LINES
            self.add(printed := PrintedBlock(output, command, WHOLE_ROWS if output.style == "findings" else fitting))
            first = next(iter(output.places.values()), None) if output.style == "findings" else None
            self.latest = self.latest if output.image else first or output.source or printed
        else:
            self.remark("No matches." if command.startswith(("/grep", "/search")) else "Nothing to show.")
