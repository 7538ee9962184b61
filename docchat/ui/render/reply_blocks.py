"""A reply in the chat log: its pieces of Markdown with numbered marks, and its list of sources."""

import re
from dataclasses import dataclass
from functools import cached_property

from rich.style import Style
from rich.text import Text

from docchat import citations
from docchat.events import Replied
from docchat.places import Citation
from docchat.ui.render.blocks import Block, Drawn, link
from docchat.ui.render.lines import wrap
from docchat.ui.render.markdown import Drawer, slot
from docchat.ui.render.pieces import Splitter
from docchat.ui.themes import Palette
from docchat.utils.text import clean, one_line

SPAN_CHARACTERS = 600
_UNFINISHED_CITATION = re.compile(r"(?<!\S)[\[【][^\]】\n]{0,300}$")


def status_style(citation: Citation, palette: Palette) -> Style:
    """Give the colour that goes with a citation's symbol.

    >>> from docchat.places import Place
    >>> status_style(Citation(Place("a.md"), "failed"), Palette()) == Palette().error
    True
    """
    return {"verified": palette.success, "unquoted": palette.warning, "failed": palette.error}[citation.status]


class ReplyView:
    """One reply as it streams in, and then with its citations checked.

    >>> reply = ReplyView()
    >>> blocks = reply.feed('Maria does [notes.md:3 "Maria owns"].')
    >>> blocks[0].draw(40, Palette()).lines[1].plain
    'Maria does [·].'
    >>> text = reply.splitter.text
    >>> _ = reply.finish(Replied(text, tuple(citations.check_all(library, text))))
    >>> blocks[0].draw(40, Palette()).lines[1].plain
    'Maria does [1✓].'
    """

    def __init__(self) -> None:
        """Start with no text."""
        self.splitter = Splitter()
        self.blocks: list[Block] = []
        self.replied: Replied | None = None

    def feed(self, text: str, is_last: bool = False) -> list[Block]:
        """Take more text, and give the blocks that are new: one for each piece."""
        self.splitter.feed(text, is_last)
        new: list[Block] = [ReplyPiece(self, index) for index in range(len(self.blocks), len(self.splitter.pieces))]
        self.blocks += new
        return new

    def finish(self, replied: Replied) -> list[Block]:
        """Take the checked citations, and give the blocks that are new."""
        self.replied = replied
        return [*self.feed("", is_last=True), *[Sources(self)] * bool(replied.citations or replied.web)]

    def restore(self, replied: Replied) -> list[Block]:
        """Give the blocks of a saved reply, without reading its text until one of them is drawn."""
        self.replied = replied
        spans = [SavedSpan(self, start) for start in range(0, len(replied.text), SPAN_CHARACTERS)]
        return [*spans, *[Sources(self)] * bool(replied.citations or replied.web)]

    @cached_property
    def checked(self) -> list[tuple[citations.Mention, Citation, int]]:
        """Each mention of a finished reply, with its citation and number."""
        if not (self.replied and (found := self.replied.citations)):
            return []
        return list(zip(citations.find(self.replied.text), found, citations.number(found)))

    def draw_piece(self, index: int, drawn: Drawn, width: int, palette: Palette) -> Drawn:
        """Add a piece's Markdown to some lines, with a mark in place of each citation."""
        piece, source = self.splitter.pieces[index], self.splitter.source(index)
        found: list[tuple[citations.Mention, Citation | None, int]] = []
        if self.replied:
            start = piece.start
            found += [
                (mention._replace(start=mention.start - start, end=mention.end - start), each, number)
                for mention, each, number in self.checked
                if 0 <= mention.start - start < len(source)
            ]
        elif not (piece.prefix or source).startswith(("```", "~~~")):
            source = _UNFINISHED_CITATION.sub("", source) if index == len(self.splitter.pieces) - 1 else source
            found += [(mention, None, 0) for mention in citations.find(source)]
        parts, at = [piece.prefix], 0
        inserts: list[Text] = []
        for mention, citation, number in found:
            mark = Text("[·]", palette.muted)
            if citation:
                mark = Text(
                    f"[{number}{citations.SYMBOLS[citation.status]}]",
                    status_style(citation, palette) + link(len(drawn.links)),
                )
                drawn.links.append(citation)
            quote = f"{clean(mention.place.quote or '')} " * stands_alone(source, mention)
            parts += [source[at : mention.start], slot(len(inserts))]
            inserts.append(Text.assemble(quote, mark))
            at = mention.end
        lines = Drawer(palette, inserts, piece.number).draw("".join(parts) + source[at:], width)
        drawn.add([Text()] * (bool(lines) and not piece.is_tight) + lines)
        return drawn


def stands_alone(text: str, mention: citations.Mention) -> bool:
    """Tell whether a citation with a quote is all of its line, so that the quote is the thing to show.

    >>> text = '> [a.md:1 "Some words."]'
    >>> stands_alone(text, citations.find(text)[0])
    True
    """
    before = text[text.rfind("\n", 0, mention.start) + 1 : mention.start]
    return bool(mention.place.quote) and before.strip() == ">" and not text[mention.end : mention.end + 1].strip()


@dataclass(eq=False)
class ReplyPiece(Block):
    """One piece of a reply that was streamed.

    >>> ReplyView().feed("**Bold**")[0].draw(40, Palette()).lines[1].plain
    'Bold'
    """

    reply: ReplyView
    index: int
    height = 2

    def draw(self, width: int, palette: Palette) -> Drawn:
        """Draw the piece."""
        return self.reply.draw_piece(self.index, Drawn(), width, palette)


@dataclass(eq=False)
class SavedSpan(Block):
    """The pieces of a saved reply that start within a span of its text.

    >>> [line.plain for line in ReplyView().restore(Replied("# Fees\\nNone."))[0].draw(40, Palette()).lines]
    ['', 'Fees', '', 'None.']
    """

    reply: ReplyView
    start: int
    height = 20

    def draw(self, width: int, palette: Palette) -> Drawn:
        """Draw the pieces, splitting the reply if this is the first of its spans in sight."""
        reply, drawn = self.reply, Drawn()
        if reply.replied and not reply.splitter.text:
            reply.splitter.feed(reply.replied.text, is_last=True)
        for index, piece in enumerate(reply.splitter.pieces):
            if 0 <= piece.start - self.start < SPAN_CHARACTERS:
                reply.draw_piece(index, drawn, width, palette)
        return drawn


@dataclass(eq=False)
class Sources(Block):
    """The list under an answer: each file citation with its status, and web pages apart.

    >>> text = '[notes.md:3 "Ana owns"]'
    >>> *_, sources = ReplyView().restore(Replied(text, tuple(citations.check_all(library, text))))
    >>> sources.draw(60, Palette()).lines[1].plain
    '✗ 1 notes.md:3 failed: ...'
    """

    reply: ReplyView
    has_targets = True

    def draw(self, width: int, palette: Palette) -> Drawn:
        """Draw a line or two for each source."""
        drawn, replied = Drawn([Text()]), self.reply.replied or Replied("")
        shown_whole = {citation for mention, citation, _ in self.reply.checked if stands_alone(replied.text, mention)}
        for number, citation in enumerate(dict.fromkeys(replied.citations), 1):
            style, place = status_style(citation, palette), citation.place
            reason = f": {one_line(citation.reason)}" if citation.reason else ""
            label = Text(f"{citations.SYMBOLS[citation.status]} {number} ", style)
            lines = wrap(
                Text.assemble((one_line(str(place), 300), palette.primary), " ", (citation.status + reason, style)),
                width,
                label,
            )
            if place.quote and citation not in shown_whole:
                lines += wrap(Text(f"“{one_line(place.quote, 160)}”", palette.muted), width, " " * len(label))
            drawn.add(lines, citation)
        if replied.web:
            drawn.add([Text()] * bool(replied.citations) + [Text("From the web (not checked)", "bold")])
        for title, url in replied.web:
            drawn.add(wrap(Text.assemble(one_line(title), " ", (one_line(url, 400), palette.muted)), width, "• "))
        return drawn
