"""A page in the viewer as blocks, which read and draw their lines when they come into sight."""

from dataclasses import dataclass, field

from rich.text import Text

from docchat.errors import DocchatError
from docchat.ui.render.blocks import Block, Drawn
from docchat.ui.render.lines import colour, wrap
from docchat.ui.render.markdown import Drawer
from docchat.ui.render.page import Page, find_words
from docchat.ui.render.pieces import MarkdownPiece
from docchat.ui.render.reflow import paragraphs
from docchat.ui.themes import Palette
from docchat.utils.text import clean

LINES_A_BLOCK = 100
LONGEST_LINE = 6_000
WIDEST_PROSE = 100
LEAST_DIGITS = 4
_LANGUAGES = {"html": "html", "docx": "md", "doc": "md", "odt": "md", "epub": "md"}


def margin(is_marked: bool, palette: Palette) -> Text:
    """Draw the two columns before a line, with a bar if it is marked.

    >>> margin(True, Palette()).plain
    '▌ '
    """
    return Text("▌ ", palette.warning) if is_marked else Text("  ")


@dataclass(eq=False)
class PageBlock(Block):
    """A run of a page's lines from `first`. Drawing notes in `rows` the row at which each is to be seen."""

    page: Page
    first: int
    height: int = field()
    rows: dict[int, int] = field(default_factory=dict, init=False)

    def row_of(self, line: int) -> int:
        """Give the row at which a line, or its highlight, was last drawn."""
        return self.rows.get(line, 0)

    def line_at(self, row: int) -> int:
        """Give the first line that was drawn at or below a row."""
        return next((line for line, at in self.rows.items() if at >= row), self.first)

    def _show_found(self, text: Text, palette: Palette) -> None:
        """Shade what the user is finding."""
        if self.page.wanted:
            for found in self.page.wanted.finditer(text.plain):
                text.stylize(palette.cursor, *found.span())


@dataclass(eq=False)
class Numbered(PageBlock):
    """Lines with numbers, colours and highlights.

    >>> from docchat.places import Place
    >>> from docchat.utils.job import Job
    >>> page = Page.open(library, Place("notes.md", line=1), Job())
    >>> Numbered(page, 1, 4).draw(60, Palette()).lines[0].plain
    '   1▌ # Notes'
    """

    def draw(self, width: int, palette: Palette) -> Drawn:
        """Draw the lines."""
        page, drawn = self.page, Drawn()
        try:
            lines = dict(page.lines(self.first, LINES_A_BLOCK))
        except (DocchatError, OSError):
            return Drawn([Text("The file can no longer be read.", palette.error)])
        skips = {number: self._skip(number) for number, line in lines.items() if len(line) > LONGEST_LINE}
        texts = dict(zip(lines, self._coloured(lines, skips, palette)))
        for number, text in texts.items():
            self._highlight(number, text, skips.get(number, 0), palette)
            if number in skips:
                text.append(f" … part of a line of {len(lines[number]):,} characters", palette.muted)
        digits = max(LEAST_DIGITS, len(str(self.first + LINES_A_BLOCK - 1)))
        room = width - digits - len(margin(False, palette))
        groups = paragraphs(lines, room, page.is_printable) if page.is_prose else [[number] for number in texts]
        for group in groups:
            bar = margin(any(number in page.marks for number in group), palette)
            label = Text.assemble((f"{group[0]:{digits}}", palette.muted), bar)
            rows = wrap(_joined([texts[number] for number in group]), width, label, Text.assemble(" " * digits, bar))
            highlighted = (at for at, row in enumerate(rows) if any(span.style == palette.found for span in row.spans))
            self.rows |= dict.fromkeys(group, len(drawn.lines) + next(highlighted, 0))
            drawn.add(rows)
        return drawn

    def _highlight(self, number: int, text: Text, skip: int, palette: Palette) -> None:
        """Highlight a line's part of the quote, and what the user is finding. Its first `skip` letters are cut off."""
        self._show_found(text, palette)
        for start, end in self.page.marks.get(number, ()):
            text.stylize(palette.found, max(0, start - skip), end - skip)

    def _skip(self, number: int) -> int:
        """Say how much of a very long line to pass over, so that its highlight is in the middle of what is shown."""
        spans = self.page.marks.get(number)
        return max(0, spans[0][0] - LONGEST_LINE // 2) if spans else 0

    def _coloured(self, lines: dict[int, str], skips: dict[int, int], palette: Palette) -> list[Text]:
        """Give the lines in their syntax colours: from the whole file's, if those are at hand."""
        page, document = self.page, self.page.document
        if page.coloured and page.coloured[0] == palette and not skips:
            return [text.copy() for text in page.coloured[1][self.first - 1 : self.first - 1 + LINES_A_BLOCK]]
        shown = (line[skips.get(number, 0) :][:LONGEST_LINE] for number, line in lines.items())
        language = document.path if document.kind == "text" else _LANGUAGES.get(document.kind, "")
        return colour(clean("\n".join(shown)), language, palette)


@dataclass(eq=False)
class Rendered(PageBlock):
    """One piece of a Markdown file: a paragraph, an item, a table or a fence.

    >>> from docchat.places import Place
    >>> from docchat.utils.job import Job
    >>> page = Page.open(library, Place("notes.md", line=1), Job()).prepare(Palette())
    >>> rendered_blocks(page)[0].draw(60, Palette()).lines[0].plain
    '▌ Notes'
    """

    piece: MarkdownPiece
    source: str

    def draw(self, width: int, palette: Palette) -> Drawn:
        """Draw the piece. A marked one has a bar beside its highlight, or beside all of it if it has none."""
        drawer = Drawer(palette, number=self.piece.number, reflows=True)
        lines = drawer.draw(self.piece.prefix + self.source, min(WIDEST_PROSE, width - len(margin(False, palette))))
        source = dict(enumerate(self.source.removesuffix("\n").split("\n"), self.first))
        marked = {number: self.page.marks[number] for number in source if number in self.page.marks}
        quoted = [source[number][start:end] for number, spans in marked.items() for start, end in spans]
        found = find_words(quoted, {row: line.plain for row, line in enumerate(lines)})
        drawn = Drawn()
        if lines and self.first > 1 and not self.piece.is_tight:
            drawn.add([Text()])
        self.rows = dict.fromkeys(marked, len(drawn.lines) + min(found, default=0))
        for row, line in enumerate(lines):
            self._show_found(line, palette)
            for start, end in found.get(row, ()):
                line.stylize(palette.found, start, end)
            is_barred = row in found if found else bool(marked)
            drawn.add([Text.assemble(margin(is_barred, palette), line)])
        return drawn


def _joined(lines: list[Text]) -> Text:
    """Run lines together as one. A highlight that goes on to the next line covers the space between them.

    >>> _joined([Text("  ninety "), Text("  days")]).plain
    '  ninety days'
    """
    joined = lines[0]
    for line in lines[1:]:
        joined.rstrip()
        rest = line[len(line.plain) - len(line.plain.lstrip()) :]
        ending = {span.style for span in joined.spans if span.end >= len(joined)}
        shared = (span.style for span in rest.spans if span.start == 0 and span.style in ending)
        joined.append(" ", next(shared, None)).append_text(rest)
    return joined


def numbered_blocks(page: Page, first: int, last: int) -> list[PageBlock]:
    """Give the blocks for a page's lines from `first`, which starts a block, to `last`.

    >>> [block.height for block in numbered_blocks(None, 101, 250)]
    [100, 50]
    """
    starts = range(first, last + 1, LINES_A_BLOCK)
    return [Numbered(page, start, min(LINES_A_BLOCK, last - start + 1)) for start in starts]


def rendered_blocks(page: Page) -> list[PageBlock]:
    """Give a block for each piece of a page's Markdown."""
    blocks: list[PageBlock] = []
    if not page.markdown:
        return blocks
    line, counted = 1, 0
    for index, piece in enumerate(page.markdown.pieces):
        line += page.markdown.text.count("\n", counted, piece.start)
        counted, source = piece.start, page.markdown.source(index)
        blocks.append(Rendered(page, line, source.count("\n") + 1, piece, source))
    return blocks
