"""A reply in the chat log: its pieces of Markdown with numbered marks, and its list of sources."""

import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from rich.text import Text

from docchat import citations
from docchat.documents import Library
from docchat.errors import DocchatError
from docchat.events import Replied
from docchat.places import Citation
from docchat.ui.render.blocks import Block, Drawn, link
from docchat.ui.render.lines import code_band, colour, wrap
from docchat.ui.render.markdown import Drawer, slot
from docchat.ui.render.pieces import Splitter
from docchat.ui.render.quotes import is_code, quoted_code, short_place, verdict_on
from docchat.ui.themes import Palette
from docchat.utils.text import clean, one_line

SPAN_CHARACTERS = 600
LONGEST_PLACE, LONGEST_QUOTE, LONGEST_ADDRESS = 300, 160, 400
CODE_ROWS = 4
MARK_ROOM = len("▎ [10✓] ")
_UNFINISHED_CITATION = re.compile(r"(?<!\S)[\[【][^\]】\n]{0,300}$")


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
        self.is_replaced = False
        """It was a draft, and takes no room now that its correction has come."""
        self._code: dict[Citation, str] = {}

    def feed(self, text: str, is_last: bool = False) -> list[Block]:
        """Take more text, and give the blocks that are new: one for each piece."""
        self.splitter.feed(text, is_last)
        new: list[Block] = [ReplyPiece(self, index) for index in range(len(self.blocks), len(self.splitter.pieces))]
        self.blocks += new
        return new

    def finish(self, replied: Replied) -> list[Block]:
        """Take the checked citations, and give the blocks that are new."""
        self.replied = replied
        return [*self.feed("", is_last=True), *self._add_sources(replied)]

    def restore(self, replied: Replied) -> list[Block]:
        """Give the blocks of a saved reply, without reading its text until one of them is drawn."""
        self.replied = replied
        self.blocks = [SavedSpan(self, start) for start in range(0, len(replied.text), SPAN_CHARACTERS)]
        self._add_sources(replied)
        return self.blocks

    def _add_sources(self, replied: Replied) -> list[Block]:
        """Add and give the block that lists the sources, if there are any."""
        added: list[Block] = [SourceList(self)] if replied.citations or replied.web or replied.unsupported else []
        self.blocks += added
        return added

    @property
    def quotes_code(self) -> list[Citation]:
        """The citations that quote source code."""
        return [citation for citation in (self.replied or Replied("")).citations if is_code(citation)]

    def load_code(self, library: Library) -> None:
        """Read the quoted code as its file has it, since a citation is one line; this runs in a thread."""
        for citation in self.quotes_code:
            with suppress(DocchatError, OSError):
                self._code[citation] = quoted_code(library, citation)

    def draw_code(self, citation: Citation, width: int, palette: Palette) -> list[Text]:
        """Draw the code that a citation quotes."""
        code = self._code.get(citation) or citation.place.quote or ""
        return code_band(colour(clean(code).expandtabs(4), citation.place.path, palette), width, palette)

    @cached_property
    def checked(self) -> list[tuple[citations.Mention, Citation, int]]:
        """Each mention of a finished reply, with its citation and number."""
        if not (self.replied and (found := self.replied.citations)):
            return []
        return list(zip(citations.find(self.replied.text), found, citations.number(found)))

    def draw_piece(self, index: int, drawn: Drawn, width: int, palette: Palette) -> Drawn:
        """Add a piece's Markdown to some lines, with a mark in place of each citation and after an unbacked figure."""
        if self.is_replaced:
            return drawn
        piece = self.splitter.pieces[index]
        source, found = self._mentions(index)
        inserts: list[Text] = []
        stretches: list[tuple[int, int, str]] = []
        bands: dict[str, list[Text]] = {}
        quoted: Citation | None = None
        for mention, citation, number in found:
            insert = self._mark(citation, number, drawn, palette)
            if citation and stands_alone(source, mention):
                insert = Text.assemble(insert, " ", (short_place(citation.place, width - MARK_ROOM), palette.primary))
                quoted = citation
            if citation and is_code(citation) and stands_alone(source, mention):
                bands[slot(len(inserts))] = self.draw_code(citation, width - len("▎ "), palette)
            elif stands_alone(source, mention):
                parts_of_quote = [insert, Text(clean(mention.place.quote or ""))]
                # The source goes first, where a long quote cannot push it out of sight, unless a header is above.
                if source[: mention.start].strip("> \n"):
                    parts_of_quote.reverse()
                insert = Text("\n").join(parts_of_quote)
            stretches.append((mention.start, mention.end, slot(len(inserts))))
            inserts.append(insert)
        for start, end in self.replied.unsupported_spans if self.replied else ():
            if 0 <= start - piece.start < len(source):
                start, end = start - piece.start, end - piece.start
                stretches.append((start, end, slot(len(inserts))))
                inserts.append(Text(clean(source[start:end]) + citations.UNBACKED_MARK, palette.error))
        parts, at = [piece.prefix], 0
        for start, end, placeholder in sorted(stretches):
            parts += [source[at:start], placeholder]
            at = end
        lines = Drawer(palette, inserts, piece.number, bands=bands).draw("".join(parts) + source[at:], width)
        if lines and not piece.is_tight:
            drawn.add([Text()])
        drawn.add(lines, quoted)
        return drawn

    def _mentions(self, index: int) -> tuple[str, list[tuple[citations.Mention, Citation | None, int]]]:
        """Give a piece's text to draw, and its mentions: checked and numbered once the reply is finished."""
        piece, source = self.splitter.pieces[index], self.splitter.source(index)
        if self.replied:
            return source, [
                (mention._replace(start=mention.start - piece.start, end=mention.end - piece.start), citation, number)
                for mention, citation, number in self.checked
                if 0 <= mention.start - piece.start < len(source)
            ]
        if (piece.prefix or source).startswith(("```", "~~~")):
            return source, []
        if index == len(self.splitter.pieces) - 1:
            source = _UNFINISHED_CITATION.sub("", source)
        return source, [(mention, None, 0) for mention in citations.find(source)]

    def _mark(self, citation: Citation | None, number: int, drawn: Drawn, palette: Palette) -> Text:
        """Draw the mark that stands for a citation, and opens it; one not yet checked is a dot."""
        if not (citation and self.replied):
            return Text("[·]", palette.muted)
        verdict = verdict_on(citation, self.replied.match, palette)
        drawn.links.append(citation)
        return Text(f"[{number}{verdict.symbol}]", verdict.style + link(len(drawn.links) - 1))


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
    has_targets = True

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
    has_targets = True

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
class SourceList(Block):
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
        if self.reply.is_replaced:
            return Drawn()
        drawn, replied = Drawn([Text()]), self.reply.replied or Replied("")
        shown_whole = {citation for mention, citation, _ in self.reply.checked if stands_alone(replied.text, mention)}
        for number, citation in enumerate(dict.fromkeys(replied.citations), 1):
            # A quote that stands alone has its source beside it, so only a remark on it is news.
            if citation not in shown_whole or citation.status != "verified" or citation.note:
                drawn.add(self._source(citation, number, citation not in shown_whole, width, palette), citation)
        if replied.unsupported:
            figures = f"{citations.UNBACKED_HEADING}: {clean('; '.join(replied.unsupported))}"
            drawn.add(wrap(Text(figures, palette.error), width, Text("? ", palette.error)))
        if replied.web and replied.citations:
            drawn.add([Text()])
        if replied.web:
            drawn.add([Text("From the web (not checked)", "bold")])
        for title, url in replied.web:
            page = Text.assemble(one_line(title), " ", (one_line(url, LONGEST_ADDRESS), palette.muted))
            drawn.add(wrap(page, width, "• "))
        return drawn if len(drawn.lines) > 1 else Drawn()

    def _source(self, citation: Citation, number: int, shows_quote: bool, width: int, palette: Palette) -> list[Text]:
        """Draw a citation's place and verdict, and under them its quote."""
        place, verdict = citation.place, verdict_on(citation, (self.reply.replied or Replied("")).match, palette)
        label = Text(f"{verdict.symbol} {number} ", verdict.style)
        heading = Text.assemble(
            (one_line(str(place), LONGEST_PLACE), palette.primary), " ", (verdict.words, verdict.style)
        )
        lines, indent = wrap(heading, width, label), " " * len(label)
        if shows_quote and is_code(citation):
            band = self.reply.draw_code(citation, width - len(indent), palette)
            lines += [Text.assemble(indent, line) for line in band[:CODE_ROWS]]
            if len(band) > CODE_ROWS:
                lines.append(Text(f"{indent} …", palette.muted))
        elif shows_quote and place.quote:
            lines += wrap(Text(f"“{one_line(place.quote, LONGEST_QUOTE)}”", palette.muted), width, indent)
        return lines
