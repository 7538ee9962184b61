"""The middle pane: the transcript, drawn from events."""

import time
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from textual.binding import Binding
from textual.widget import Widget

from docchat.conversations.exchanges import without_drafts
from docchat.errors import DocchatError
from docchat.events import Asked, Event, Notice, Output, Replied, Text, Thought, ToolStarted, TurnEnded
from docchat.folder import Folder
from docchat.places import Citation, Place
from docchat.ui.latest import Latest
from docchat.ui.messages import Printout, SendAsked, SourceMarked, Target
from docchat.ui.render import lines as drawing
from docchat.ui.render.log_blocks import Fold, Question, Remark, Suggested, ThoughtFold, Welcome
from docchat.ui.render.output_blocks import PrintedBlock
from docchat.ui.widgets.output_log import OutputLog
from docchat.ui.work import run_latest
from docchat.utils.job import Job
from docchat.utils.slash import is_command
from docchat.utils.threads import in_thread

if TYPE_CHECKING:
    from docchat.ui.render.reply_blocks import ReplyView

FRAME_SECONDS = 0.04
AT_ONCE = 0.001
FOLDED_KINDS = ("coverage", "assumption")


def _new_reply() -> "ReplyView":
    """Start a reply. The Markdown parser is slow to import, so the first screen does not wait for it."""
    from docchat.ui.render.reply_blocks import ReplyView

    return ReplyView()


class ChatLog(OutputLog):
    """Shows questions, replies and output. Streamed text is gathered and drawn 25 times a second."""

    BINDINGS = [Binding("left", "mark(-1)", show=False), Binding("right", "mark(1)", show=False)]

    def __init__(self, folder: Folder) -> None:
        """Start empty, at the bottom."""
        super().__init__(folder)
        self._reply: "ReplyView | None" = None
        self._draft: "ReplyView | None" = None
        self._unread: list[str] = []
        self._last_piece = ""
        self._under_way: list[str] = []
        """What each unfinished turn was asked; a command can overlap a question that is waiting."""
        self._call: ToolStarted | None = None
        self._fold: Fold | None = None
        self._is_held = False
        self._next_frame = 0.0
        self._languages: set[str] = set()

    def clear(self) -> None:
        """Forget the conversation."""
        super().clear()
        self.latest, self._unread = Latest(), []
        self._reply = self._draft = self._fold = None

    def show(self, event: Event) -> None:
        """Draw one event."""
        match event:
            case Text():
                self._unread.append(event.text)
                self._last_piece = event.text
                if len(self._unread) == 1:
                    self.set_timer(max(AT_ONCE, self._next_frame - time.monotonic()), self._read)
            case Thought():
                self._read()
                self.add(ThoughtFold([event.text]))
            case Replied():
                self._end_reply(event)
            case Asked():
                self._end_reply(None)
                self._under_way.append(event.text)
                self._call = self._fold = None
                self.is_following |= self._is_held
                self._is_held = False
                self.add(Question(event.text))
            case ToolStarted(by="user"):
                self._call = event
            case Notice() if event.kind in FOLDED_KINDS:
                self._add_to_fold(event.text)
            case Notice():
                self.remark(event.text)
            case Output():
                self._print(event)
            case TurnEnded():
                self._end_turn(event)

    def replay(self, history: Sequence[Event]) -> None:
        """Show a saved conversation; only its end is drawn, until the user scrolls."""
        history = without_drafts(history)
        self._is_replaying = True
        for event, following in zip(history, (*history[1:], None)):
            if isinstance(event, Text):
                replied = following if isinstance(following, Replied) else Replied(event.text)
                reply = _new_reply()
                self.add(*reply.restore(replied))
                self._after_reply(reply, replied)
            elif not isinstance(event, Replied):
                self.show(event)
        self._is_replaying = False

    def suggest(self) -> None:
        """Find questions for the first screen off the UI loop, unless the conversation is under way."""
        if self.blocks and isinstance(welcome := self.blocks[0], Welcome) and not self._has_questions:
            run_latest(self, "suggesting", self._suggest, welcome)

    async def _suggest(self, welcome: Welcome) -> None:
        """Put the questions on the first screen. One that comes too late would move what is being read."""

        def find() -> list[str]:
            """Import here, so that the UI loop does not wait for it."""
            from docchat.answers.suggestions import suggestions

            return suggestions(self._folder.library, Job())

        with suppress(DocchatError, OSError):
            questions = await in_thread(find)
            if not self._has_questions:
                welcome.questions = questions
                self.changed(welcome)

    @property
    def _has_questions(self) -> bool:
        """Whether anything has been asked."""
        return any(isinstance(block, Question) for block in self.blocks)

    def remark(self, text: str, is_error: bool = False) -> None:
        """Add a notice or an error."""
        self._read()
        last = self.blocks[-1] if self.blocks else None
        self.add(Remark(text, is_error, has_gap=not isinstance(last, Remark | Fold)))

    def offer(self, text: str, target: Target) -> None:
        """Add a notice that opens something."""
        self.add(Remark(text, hint="Ctrl+O or a click here opens it.", target=target))
        self.latest.target = target

    def lay_out(self, top: tuple[int, int] | None = None) -> None:
        """Lay out, and say in the frame when there is more below."""
        super().lay_out(top)
        more = "" if self.is_following else "↓ more · Ctrl+End"
        if isinstance(self.parent, Widget) and (self.parent.border_subtitle or "") != more:
            self.parent.border_subtitle = more

    def open(self, target: object) -> None:
        """Open or close a fold, send a suggested question, and pass anything else up."""
        if isinstance(target, Fold):
            target.is_open = not target.is_open
            self.changed(target)
        elif isinstance(target, Suggested):
            self.post_message(SendAsked(target.question))
        else:
            super().open(target)

    def action_mark(self, step: int) -> None:
        """Mark the next or previous target, and say so if it is a source."""
        self.action_step(step)
        if isinstance(target := self.marked, Place | Citation):
            self.post_message(SourceMarked(target))

    def _add_to_fold(self, text: str) -> None:
        """Put a notice with the turn's others."""
        self._read()
        if not self._fold:
            self._fold = Fold([text])
            self.add(self._fold)
        elif text not in self._fold.notices:
            self._fold.notices.append(text)
            self.changed(self._fold)

    def _end_turn(self, ended: TurnEnded) -> None:
        """Say why a turn failed, if it did and its output has not."""
        was_question = bool(self._under_way) and not is_command(self._under_way.pop())
        if ended.error and not ended.is_error_shown:
            hint = "↑ or /retry sends the question again." if was_question else ""
            self.add(Remark(ended.error, not ended.cancelled, hint))

    def _read(self) -> None:
        """Draw the text that has come since the last frame. A slow frame puts the next one off."""
        if not self._unread:
            return
        started = time.monotonic()
        reply = self._reply = self._reply or _new_reply()
        self.changed(*reply.blocks[-1:])
        self.add(*reply.feed("".join(self._unread)))
        self._unread = []
        for language in reply.splitter.languages - self._languages:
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

    def _end_reply(self, replied: Replied | None) -> None:
        """Close the open reply, if any, with its citations if they were checked."""
        self._read()
        reply, self._reply = self._reply, None
        if not reply:
            return
        replied = replied or Replied(reply.splitter.text)
        # Only the last piece can change, unless there are marks to number or half a citation was held back.
        has_marks = "[" in replied.text or bool(replied.citations or replied.unsupported)
        self.changed(*(reply.blocks if has_marks else reply.blocks[-1:]))
        self.add(*reply.finish(replied))
        if replied.stage == "draft":
            self._draft = reply
        elif replied.stage == "correction" and self._draft:
            self._draft.is_replaced = True
            self.changed(*self._draft.blocks)
            self.latest.forget_sources()
        self._after_reply(reply, replied)
        came_whole = replied.text == self._last_piece and replied.stage != "draft"
        if came_whole and replied.citations and self.is_following:
            self._hold_at(self.blocks.index(reply.blocks[0]))

    def _hold_at(self, index: int) -> None:
        """Keep a block from scrolling off the top. A quoted answer or a summary comes at once, with its best first."""
        self.lay_out()
        if self.size.height and self.top > (index, 0):
            self.is_following, self._is_held = False, True
            self.lay_out((index, 0))

    def _after_reply(self, reply: "ReplyView", replied: Replied) -> None:
        """Make a reply the one that Ctrl+O opens, and fetch the code that it quotes."""
        self.latest.note_reply(replied)
        if reply.quotes_code:
            drawing.LOADING.update(citation.place.path for citation in reply.quotes_code)
            self.run_worker(self._load_code(reply), group="code")

    async def _load_code(self, reply: "ReplyView") -> None:
        """Read quoted code and load its lexer off the UI loop; then draw it in colour, with its own line breaks."""
        try:
            await in_thread(lambda: reply.load_code(self._folder.library))
        finally:
            drawing.LOADING.difference_update(citation.place.path for citation in reply.quotes_code)
        self.changed(*reply.blocks)

    def _print(self, output: Output) -> None:
        """Add a command's output."""
        call = self._call
        query = str(call.arguments.get("query", "")) if call and call.name == "search" and output.places else ""
        printout = Printout(self._under_way[-1] if self._under_way else "", output, query)
        last = self.blocks[-1] if self.blocks else None
        if output.cells:
            self._print_row(printout)
        elif output.tables:
            self._print_tables(printout)
        elif output.style in ("stream", "stderr"):
            self._print_stream(printout, last if isinstance(last, PrintedBlock) else None)
        elif output.text:
            self._print_text(printout)
        else:
            self.remark("No matches." if call and call.name in ("grep", "search") else "Nothing to show.")
