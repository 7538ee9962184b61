"""What the chat log holds, apart from replies and output: the first screen, questions, notices and errors."""

from dataclasses import dataclass, field

from rich.style import Style
from rich.text import Text

from docchat.events import Output
from docchat.ui.messages import Printout, Target
from docchat.ui.render.blocks import Block, Drawn
from docchat.ui.render.lines import shade, wrap
from docchat.ui.themes import Palette
from docchat.utils.text import clean, count, one_line

QUESTION_ROWS = 12
QUESTION_CHARACTERS = 4_000
TRIES = (
    ("/search", "finds passages"),
    ("/each", "asks every file at once"),
    ("@file", "points at one file"),
    ("/help", "lists commands and keys"),
)


@dataclass(frozen=True)
class Suggested:
    """A question on the first screen, which opening sends."""

    question: str


@dataclass(eq=False)
class Welcome(Block):
    """The first screen: what this is and what to try.

    >>> Welcome("office", []).draw(60, Palette()).lines[1].plain
    'docchat'
    """

    folder: str
    notices: list[str]
    questions: list[str] = field(default_factory=list)
    has_targets = True

    def draw(self, width: int, palette: Palette) -> Drawn:
        """Draw the name, questions that a click sends, the things to try, and the notices."""
        drawn = Drawn([Text(), Text("docchat", palette.primary + Style(bold=True))])
        opening = Text.assemble(
            "Ask about the files in ",
            (clean(self.folder), "bold"),
            ", or pick one from the tree to read it. Each quote in an answer is checked against its file.",
        )
        drawn.add([*wrap(opening, width), Text()])
        for question in self.questions:
            lines = wrap(Text(clean(question), palette.primary), width, Text("→ ", palette.muted))
            drawn.add(lines, Suggested(question))
        if self.questions:
            drawn.add([Text()])
        for name, does in TRIES:
            drawn.add(wrap(Text(does, palette.muted), width, Text(f"{name:9}", palette.accent)))
        bar = Text("▎ ", palette.warning)
        for notice in self.notices:
            drawn.add([Text(), *wrap(Text(clean(notice), palette.muted), width, bar, bar)])
        return drawn


@dataclass(eq=False)
class Question(Block):
    """What the user sent; a long paste is shown by its start.

    >>> [line.plain for line in Question("[/bold] Who?").draw(16, Palette()).lines]
    ['', '❯ [/bold] Who?  ']
    """

    text: str
    has_targets = True

    def draw(self, width: int, palette: Palette) -> Drawn:
        """Draw the text on a shaded band."""
        lines = wrap(Text(clean(self.text[:QUESTION_CHARACTERS]), "bold"), width, Text("❯ ", palette.primary))
        drawn = Drawn([Text(), *shade(lines[:QUESTION_ROWS], width, palette.shaded)])
        if len(lines) > QUESTION_ROWS:
            more = Text(f"  … {count(len(self.text), 'character')}", palette.muted)
            drawn.add([more], Printout("Your message", Output(self.text)))
        return drawn


@dataclass(eq=False)
class Remark(Block):
    """A notice or an error, told apart by symbol as well as colour. Its hint may open something.

    >>> Remark("No such file.", is_error=True).draw(40, Palette()).lines[1].plain
    '✗ No such file.'
    """

    text: str
    is_error: bool = False
    hint: str = ""
    has_gap: bool = True
    target: Target | None = None
    has_targets = True

    def draw(self, width: int, palette: Palette) -> Drawn:
        """Draw the sentence, and under it what can be done."""
        drawn = Drawn()
        if self.has_gap:
            drawn.add([Text()])
        if self.is_error:
            lines = wrap(Text(clean(self.text), palette.error), width, Text("✗ ", palette.error))
        else:
            lines = wrap(Text(clean(self.text), palette.muted), width, Text("› ", palette.warning))
        if self.hint:
            lines += wrap(Text(self.hint, palette.primary if self.target else palette.muted), width, "  ")
        drawn.add(lines, self.target)
        return drawn


@dataclass(eq=False)
class Fold(Block):
    """A turn's routine notices as one line, which a click or Enter opens and closes.

    >>> fold = Fold(["searched 5 of 6 files; not read: .env (secret)", "a.pdf p.2 has no text"])
    >>> fold.draw(44, Palette()).lines[1].plain
    '▸ searched 5 of 6 files; not read:… · 1 more'
    >>> fold.is_open = True; [line.plain for line in fold.draw(60, Palette()).lines]
    ['', '▾ searched 5 of 6 files; not read: .env (secret)', '› a.pdf p.2 has no text']
    """

    notices: list[str]
    is_open: bool = False
    has_targets = True

    def draw(self, width: int, palette: Palette) -> Drawn:
        """Draw the first notice and how many follow, or all of them."""
        drawn, (first, *rest) = Drawn([Text()]), self.notices
        plain = wrap(Text(clean(first), palette.muted), width, Text("› ", palette.warning))
        if len(plain) == 1 and not rest:
            drawn.add(plain)
        elif self.is_open:
            for index, notice in enumerate(self.notices):
                symbol = Text("› " if index else "▾ ", palette.warning)
                drawn.add(wrap(Text(clean(notice), palette.muted), width, symbol), self)
        else:
            more = Text(f" · {len(rest)} more" if rest else "", palette.primary)
            line = Text.assemble(("▸ ", palette.warning), (one_line(first, 2 * width), palette.muted))
            line.truncate(max(1, width - len(more)), overflow="ellipsis")
            drawn.add([line + more], self)
        return drawn


@dataclass(eq=False)
class ThoughtFold(Fold):
    """What a model thought, behind one line, so that it is not taken for the answer.

    >>> fold = ThoughtFold(["Maria, perhaps."]); fold.draw(40, Palette()).lines[1].plain
    '▸ Thinking (2 words)'
    >>> fold.is_open = True; [line.plain for line in fold.draw(40, Palette()).lines]
    ['', '▾ Thinking (2 words)', '  Maria, perhaps.']
    """

    def draw(self, width: int, palette: Palette) -> Drawn:
        """Draw the line, and under it the text if it is open."""
        drawn, text = Drawn([Text()]), clean(self.notices[0])
        symbol = "▾" if self.is_open else "▸"
        drawn.add(wrap(Text(f"{symbol} Thinking ({count(len(text.split()), 'word')})", palette.muted), width), self)
        if self.is_open:
            drawn.add(wrap(Text(text, palette.muted), width, "  "))
        return drawn
