"""Events drawn as lines: answers and output on stdout, everything else on stderr, or one JSON object."""

import json
import shutil
import sys
from collections.abc import Sequence

from docchat.conversations.exchanges import without_drafts
from docchat.errors import DocchatError
from docchat.events import (
    Asked,
    Event,
    Notice,
    Output,
    Progress,
    Replied,
    Switched,
    Text,
    Thought,
    ToolStarted,
    TurnEnded,
)
from docchat.utils.text import clean, one_line

BAR_WIDTH = 20
CLEAR_LINE = "\r\x1b[K"


class Printer:
    """Prints events as they come. Progress redraws one line on a terminal; elsewhere only waits are said.

    >>> printer = Printer(debug=True)
    >>> for event in events(groq(fake.call("ls", path=".github"), "One folder [notes.md:1]."), "What is in it?"):
    ...     printer.draw(event)
    [tool] /ls .github
    One folder [notes.md:1].
    <BLANKLINE>
    Sources:
    ○ [1] notes.md:1 unquoted
    """

    def __init__(self, debug: bool = False, as_json: bool = False) -> None:
        """With `debug`, the model's calls and thinking are printed too."""
        self.debug, self.as_json = debug, as_json
        self._is_mid_line = False
        self._progress = ""
        self.shows_drafts = sys.stdout.isatty()
        self._pieces: list[Text] = []
        self._draft: Replied | None = None

    def draw(self, event: Event) -> None:
        """Print one event. A person sees a reply as it comes; a program gets it once it is known to be no draft."""
        for each in [event] if self.shows_drafts else self._without_draft(event):
            self._draw(each)

    def _without_draft(self, event: Event) -> list[Event]:
        """Hold a reply until it is checked, and a draft until its correction comes or the turn ends without one.

        >>> printer, draft = Printer(), [Text("Ana."), Replied("Ana.", stage="draft")]
        >>> for event in [*draft, Text("Maria."), Replied("Maria.", stage="correction"), TurnEnded()]:
        ...     printer.draw(event)
        Maria.
        >>> for event in [*draft, Text("Mar"), Replied("Mar"), TurnEnded(error="Cancelled.")]:
        ...     printer.draw(event)
        Ana.
        """
        match event:
            case Text():
                self._pieces.append(event)
                return []
            case Replied(stage="draft"):
                self._pieces, self._draft = [], event
                return []
            case Replied(stage="correction"):
                self._draft = None
            case TurnEnded() if draft := self._draft:
                self._pieces, self._draft = [], None
                return [Text(draft.text), draft, event]
            case Replied() if self._draft:  # A correction broke off, or the model remarked on its calls.
                self._pieces = []
                return []
            case Replied() | TurnEnded():
                pass
            case _:
                return [event]
        pieces, self._pieces = self._pieces, []
        return [*pieces, event]

    def _draw(self, event: Event) -> None:
        """Print one event now."""
        if isinstance(event, Progress):
            self._draw_progress(event)
            return
        self._end_progress()
        match event:
            case Notice():
                self.warn(event.text)
            case TurnEnded() if self.as_json:
                print_json(event)
            case TurnEnded(error=str(error), is_error_shown=False):
                self.warn(error if event.cancelled else f"Error: {error}")
            case ToolStarted(by="model") if self.debug:
                if self.as_json:
                    self.warn(event.debug_line)
                else:
                    self._write(event.debug_line + "\n")
            case Thought() if self.debug:
                self.warn(f"[thinking] {event.text}")
            case _ if self.as_json:
                pass
            case Text():
                self._write(event.text)
            case Replied():
                self._draw_sources(event)
            case Output(style="stderr"):
                self.warn(event.text)
            case Output():
                for piece in event.everything() if event.everything else [event.text]:
                    self._write(piece)
                if self._is_mid_line or event.style == "stream":  # A script's line may be empty.
                    self._write("\n")
            case Switched():
                self.replay(event.history)

    def report(self, text: str, notices: Sequence[str] = ()) -> None:
        """Print the outcome of work that is no turn of a chat, as if it were one."""
        for notice in notices:
            self.warn(notice)
        self.draw(Output(text))
        self.draw(TurnEnded(text, notices=tuple(notices)))

    def replay(self, history: tuple[Event, ...]) -> None:
        """Show a resumed conversation to a person; a program reading the output has no use for it."""
        if self.as_json or not sys.stdout.isatty():
            return
        for event in without_drafts(history):
            if isinstance(event, Asked):
                self._write(f"chat> {event.text}\n")
            else:
                self.draw(event)

    def warn(self, text: str) -> None:
        """Print a line on stderr."""
        self._end_progress()
        self._end_line()
        print(clean(text), file=sys.stderr, flush=True)

    def _write(self, text: str) -> None:
        """Print filtered text on stdout at once."""
        if text:
            print(clean(text), end="", flush=True)
            self._is_mid_line = not text.endswith("\n")

    def _end_progress(self) -> None:
        """Wipe the line of progress, if one is showing."""
        if self._progress and sys.stderr.isatty():
            print(CLEAR_LINE, end="", file=sys.stderr, flush=True)
        self._progress = ""

    def _end_line(self) -> None:
        """End stdout's line, if one has begun."""
        if self._is_mid_line:
            self._write("\n")

    def _draw_sources(self, reply: Replied) -> None:
        """End a reply with its lists of sources."""
        self._end_line()
        if reply.citations:
            from docchat.citations import source_lines

            self._write("\n".join(["", "Sources:", *source_lines(reply.citations, reply.match == "unsure"), ""]))
        if reply.unsupported:
            from docchat.citations import UNBACKED_HEADING, figure_lines

            # The answer has already been printed, so the marks go on a copy of its lines.
            marked = figure_lines(reply.text, reply.unsupported_spans)
            self._write("\n".join(["", f"{UNBACKED_HEADING}:", *(f"? {line}" for line in marked), ""]))
        if reply.web:
            self._write("\n".join(["", "Web (not checked):", *(f"- {title} {url}" for title, url in reply.web), ""]))

    def _draw_progress(self, progress: Progress) -> None:
        """Show progress, with a bar when its end is known."""
        if sys.stderr.isatty():
            bar = ""
            if progress.total:
                filled = BAR_WIDTH * progress.done // progress.total
                bar = ("█" * filled).ljust(BAR_WIDTH, "░") + " "
            line = one_line(bar + str(progress), shutil.get_terminal_size().columns - 1)
            self._end_line()
            print(CLEAR_LINE + line, end="", file=sys.stderr, flush=True)
        elif progress.seconds and progress.text != self._progress:
            self.warn(str(progress))
        self._progress = progress.text


def print_json(ended: TurnEnded) -> None:
    """Print a turn as one line of JSON, streaming a text that is too long to hold.

    >>> print_json(TurnEnded("workflows"))
    {"text": "workflows", "error": null, "notices": [], "citations": [], "tool_calls": [],
     "usage": {"requests": 0, "input_tokens": 0, "output_tokens": 0}, "data": null, "match": null, "unsupported": []}
    """
    rest = {
        "error": ended.error,
        "notices": ended.notices,
        "citations": [citation.as_json() for citation in ended.citations],
        "tool_calls": ended.tool_calls,
        "usage": ended.usage,
        "data": ended.data,
        "match": ended.match,
        "unsupported": ended.unsupported,
    }
    # The object is written by hand round the text, whose pieces are JSON strings without their quotation marks.
    print('{"text": "', end="")
    try:
        for piece in ended.everything() if ended.everything else [ended.text]:
            print(json.dumps(piece)[1:-1], end="")
    except DocchatError as error:
        rest["error"] = str(error)
    print('", ' + json.dumps(rest, default=str)[1:], flush=True)
