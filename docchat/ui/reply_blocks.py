"""A reply in the chat log: its pieces of Markdown with numbered marks, and its list of sources."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from rich.style import Style
from rich.text import Text

from docchat import citations
from docchat.display import clean, one_line
from docchat.events import Replied
from docchat.places import Citation
from docchat.ui.block_view import Block, Drawn, link
from docchat.ui.drawing import wrap
from docchat.ui.markdown import Drawer, slot
from docchat.ui.splitting import Splitter
from docchat.ui.themes import Palette

_UNFINISHED_CITATION = re.compile(r'(?<!\S)[\[【][^\]】\n]{0,300}$')


def status_style(citation: Citation, palette: Palette) -> Style:
    """Give the colour that goes with a citation's symbol.

    >>> from docchat.places import Place
    >>> status_style(Citation(Place("a.md"), "failed"), Palette()) == Palette().error
    True
    """
    return {"verified": palette.success, "unquoted": palette.warning, "failed": palette.error}[citation.status]


class Reply:
    """One reply as it streams in, and then with its citations checked.

    >>> reply = Reply()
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
        self.blocks: list[ReplyPiece] = []
        self.checked: list[tuple[citations.Mention, Citation, int]] | None = None

    def feed(self, text: str, is_last: bool = False) -> list["ReplyPiece"]:
        """Take more text, and give the blocks that are new."""
        self.splitter.feed(text, is_last)
        new = [ReplyPiece(self, index) for index in range(len(self.blocks), len(self.splitter.pieces))]
        self.blocks += new
        return new

    def finish(self, replied: Replied) -> list[Block]:
        """Take the checked citations, and give the blocks that are new."""
        found = citations.find(self.splitter.text) if replied.citations else []
        self.checked = list(zip(found, replied.citations, citations.number(replied.citations)))
        alone = {citation for mention, citation, _ in self.checked if stands_alone(self.splitter.text, mention)}
        sources = [Sources(replied, alone)] if replied.citations or replied.web else []
        return [*self.feed("", is_last=True), *sources]


def stands_alone(text: str, mention: citations.Mention) -> bool:
    """Tell whether a citation with a quote is all of its line, so that the quote is the thing to show.

    >>> text = '> [a.md:1 "Some words."]'
    >>> stands_alone(text, citations.find(text)[0])
    True
    """
    before = text[text.rfind("\n", 0, mention.start) + 1:mention.start]
    return bool(mention.place.quote) and before.strip() == ">" and not text[mention.end:mention.end + 1].strip()


@dataclass(eq=False)
class ReplyPiece(Block):
    """One piece of a reply.

    >>> Reply().feed("**Bold**")[0].draw(40, Palette()).lines[1].plain
    'Bold'
    """

    reply: Reply
    index: int
    height = 3

    def draw(self, width: int, palette: Palette) -> Drawn:
        """Draw the Markdown, with a mark in place of each citation."""
        splitter, drawn = self.reply.splitter, Drawn()
        piece, source = splitter.pieces[self.index], splitter.source(self.index)
        start, mentions = piece.start, self.reply.checked
        is_code = (piece.prefix or source).startswith(("```", "~~~"))
        if mentions is None and not is_code and self.index == len(splitter.pieces) - 1:
            source = _UNFINISHED_CITATION.sub("", source)
        pending = [] if is_code or mentions is not None else citations.find(source)
        parts, at = [piece.prefix], 0
        inserts: list[Text] = []
        found: Sequence[tuple[citations.Mention, Citation | None, int]] = (
            [(mention, None, 0) for mention in pending] if mentions is None else
            [(mention._replace(start=mention.start - start, end=mention.end - start), citation, number)
             for mention, citation, number in mentions if start <= mention.start < start + len(source)])
        for mention, citation, number in found:
            mark = Text("[·]", palette.muted)
            if citation:
                mark = Text(f"[{number}{citations.SYMBOLS[citation.status]}]",
                            status_style(citation, palette) + link(len(drawn.links)))
                drawn.links.append(citation)
            quote = f"{clean(mention.place.quote or '')} " * stands_alone(source, mention)
            parts += [source[at:mention.start], slot(len(inserts))]
            inserts.append(Text.assemble(quote, mark))
            at = mention.end
        lines = Drawer(palette, inserts, piece.number).draw("".join(parts) + source[at:], width)
        drawn.add([Text()] * (bool(lines) and not piece.is_tight) + lines)
        return drawn


@dataclass(eq=False)
class Sources(Block):
    """The list under an answer: each file citation with its status, and web pages apart.

    >>> replied = Replied("", tuple(citations.check_all(library, '[notes.md:3 "Ana owns"]')))
    >>> Sources(replied, set()).draw(60, Palette()).lines[1].plain
    '✗ 1 notes.md:3 failed: ...'
    """

    replied: Replied
    shown_whole: set[Citation]
    has_targets = True

    def draw(self, width: int, palette: Palette) -> Drawn:
        """Draw a line or two for each source."""
        drawn = Drawn([Text()])
        for number, citation in enumerate(dict.fromkeys(self.replied.citations), 1):
            style, place = status_style(citation, palette), citation.place
            reason = f": {one_line(citation.reason)}" if citation.reason else ""
            label = Text(f"{citations.SYMBOLS[citation.status]} {number} ", style)
            lines = wrap(Text.assemble((one_line(str(place), 300), palette.primary), " ",
                                       (citation.status + reason, style)), width, label)
            if place.quote and citation not in self.shown_whole:
                lines += wrap(Text(f"“{one_line(place.quote, 160)}”", palette.muted), width, " " * len(label))
            drawn.add(lines, citation)
        if self.replied.web:
            drawn.add([Text()] * bool(self.replied.citations) + [Text("From the web (not checked)", "bold")])
        for title, url in self.replied.web:
            drawn.add(wrap(Text.assemble(one_line(title), " ", (one_line(url, 400), palette.muted)), width, "• "))
        return drawn
