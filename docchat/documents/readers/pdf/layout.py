"""A page's pieces of text as lines: in reading order, a table's row to a line, and a blank line between paragraphs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from statistics import median_low

from docchat.documents.notation import table_row
from docchat.documents.readers.pdf import columns, typeset
from docchat.documents.readers.pdf.artwork import Rule
from docchat.documents.readers.pdf.figures import tightened, with_stray_signs
from docchat.documents.readers.pdf.frames import FramedTable, with_framed_tables
from docchat.documents.readers.pdf.pieces import UNSPACED_SCRIPT, Box, Piece, Row, bounds, in_rows, whole
from docchat.documents.readers.pdf.rows import Table
from docchat.documents.readers.pdf.tables import LIST_MARK, as_cells, find_tables

PROSE, HEADER, ROW = "prose", "header", "row"
POOR_OCR = "text that OCR could not make out"
_SENTENCE_ENDS = tuple('.!?:;。”")')
# These are in ems.
_USUAL_LEADING, _PARAGRAPH_SPACE = 1.25, 0.25
_SHORT_BY = 4
_LEAST_INDENT, _MOST_INDENT = 0.7, 5
_SLIGHT_CHANGE, _PLAIN_CHANGE = 0.08, 0.2
_WIDEST_LEADING = 2.5
"""Even double-spaced lines are no further apart than this."""


@dataclass(slots=True)
class Line:
    r"""A line of a page's text, with its place and type. A blank line has no text, and an empty box.

    >>> [(line.text, line.role) for line in pdfs.lines("Costs\n\nItem     Cost\nRent      950")]
    [('Costs', 'prose'), ('', 'prose'), ('Item | Cost', 'header'), ('Rent | 950', 'row')]
    """

    text: str = ""
    box: Box = Box(0, 0, 0, 0)
    size: float = 0
    bold: bool = False
    role: str = PROSE
    is_ocr: bool = False


def lay_out(pieces: list[Piece], level: Sequence[Rule] = (), upright: Sequence[Rule] = ()) -> list[Line]:
    """Make lines of a page's pieces, given in the order of drawing, with the help of its ruled lines.

    >>> print(text_of(lay_out(pdfs.typed('''
    ... Staff are counted at the termi-
    ... nation of each year.
    ... Site       Staff    Vans
    ... Selby                  2
    ... Otley         96       4'''))))
    Staff are counted at the termination
    of each year.
    <BLANKLINE>
    Site | Staff | Vans
    Selby |  | 2
    Otley | 96 | 4
    """
    page = " ".join([piece.text for piece in pieces])
    lines: list[Line] = []
    for region in columns.in_reading_order(with_framed_tables(pieces, level, upright)):
        for block in _blocks(region, level, page):
            if lines and not _runs_on(lines[-1], block[0]):
                lines.append(Line())
            lines += block
    lines = _with_whole_words(lines, page)
    for line in lines:
        line.text = line.text.replace("~~ ~~", " ").replace("~~~~", "")
    return lines


def text_of(lines: Sequence[Line]) -> str:
    r"""Give the text of a page's lines.

    >>> text_of([Line("Rent"), Line(), Line("Pay monthly.")])
    'Rent\n\nPay monthly.'
    """
    return "\n".join([line.text for line in lines])


def line_of(piece: Piece) -> Line:
    """Make a piece a line of prose.

    >>> line_of(pdfs.typed("Rent")[0]).box
    Box(left=0, low=698.0, right=20, top=708.0)
    """
    box = Box(piece.left, piece.low, piece.right, piece.top)
    return Line(typeset.in_reading_order(piece.text), box, piece.size, piece.bold, PROSE, piece.is_ocr)


def _blocks(region: list[Piece], rules: Sequence[Rule], page: str) -> Iterator[list[Line]]:
    r"""Yield the paragraphs and tables of one column, from the top down.

    >>> pdfs.texts(_blocks(pdfs.typed("Costs\n\nRent     950\nGas       40"), [], ""))
    [['Costs'], ['Rent | 950', 'Gas | 40']]
    """
    region.sort(key=lambda piece: -piece.base)
    for is_framed, run in groupby(region, lambda piece: isinstance(piece, FramedTable)):
        pieces = list(run)
        if is_framed:
            yield from (_table_lines(each.table, page) for each in pieces if isinstance(each, FramedTable))
            continue
        rows = [as_cells(row) for row in with_stray_signs(in_rows(pieces))]
        done = 0
        for start, end, table in find_tables(rows, rules):
            yield from _paragraphs(rows[done:start])
            yield _table_lines(table, page)
            done = end
        yield from _paragraphs(rows[done:])


def _table_lines(table: Table, page: str) -> list[Line]:
    r"""Write each row of a table as a line.

    >>> table = Table(pdfs.cells("            2023\nSales       410"), width=2, header_rows=1)
    >>> [(line.text, line.role) for line in _table_lines(table, "")]
    [(' | 2023', 'header'), ('Sales | 410', 'row')]
    """
    order = range(table.width)
    if typeset.reads_leftwards("".join([cell[0].text for row in table.rows for cell in row.values()])):
        order = order[::-1]
    lines = []
    for number, row in enumerate(table.rows):
        cells = [_cell_text(row.get(column, ()), page) for column in order]
        pieces = [piece for cell in row.values() for piece in cell]
        role = HEADER if number < table.header_rows else ROW
        is_ocr = any([piece.is_ocr for piece in pieces])
        lines.append(Line(table_row(cells), bounds(pieces), pieces[0].size, pieces[0].bold, role, is_ocr))
    return lines


def _cell_text(pieces: Sequence[Piece], page: str) -> str:
    r"""Join the lines of one cell.

    >>> _cell_text(pdfs.typed("Net oper-\nating\nincome"), "")
    'Net operating income'
    """
    text = ""
    for piece in pieces:
        words = typeset.in_reading_order(piece.text)
        if typeset.is_broken(text):
            text = typeset.mended(text, words, page)
        elif UNSPACED_SCRIPT.match(text[-1:] + words[0]):
            text += words
        else:
            text += " " + words
    return tightened(text.strip())


def _paragraphs(rows: Sequence[Row]) -> Iterator[list[Line]]:
    r"""Yield rows of prose as paragraphs.

    >>> pdfs.texts(_paragraphs(pdfs.rows("Rent is due on\nthe first day.\n\nPets are not.")))
    [['Rent is due on', 'the first day.'], ['Pets are not.']]
    """
    if not rows:
        return
    pieces = [whole(row) for row in rows]
    margin = max([piece.right for piece in pieces])
    # The usual step is best seen where a sentence plainly goes on.
    steps = [(one.base - other.base) / other.size for one, other in pairwise(pieces) if other.text[0].islower()]
    leading = median_low([step for step in steps if step < _WIDEST_LEADING] or [_USUAL_LEADING])
    paragraph = [line_of(pieces[0])]
    for above, piece in pairwise(pieces):
        if _starts_paragraph(above, piece, leading, margin):
            yield paragraph
            paragraph = []
        paragraph.append(line_of(piece))
    yield paragraph


def _starts_paragraph(above: Piece, piece: Piece, leading: float, margin: float) -> bool:
    r"""Tell whether a line starts a paragraph: by the space above it, a change of type, or an indent.

    >>> _starts_paragraph(*pdfs.typed("It ends here.\n   Another starts"), leading=1.2, margin=85)
    True
    """
    size = min(above.size, piece.size)
    longest_step = leading + _PARAGRAPH_SPACE * max(leading / _USUAL_LEADING, 1)
    if above.base - piece.base > longest_step * max(above.size, piece.size):
        return True
    if piece.text[0].islower():
        return False
    is_short = above.right < margin - _SHORT_BY * size
    has_ended = above.text.endswith(_SENTENCE_ENDS)
    if abs(above.size - piece.size) > _SLIGHT_CHANGE * size or above.bold != piece.bold:
        return is_short or has_ended or abs(above.size - piece.size) > _PLAIN_CHANGE * size
    is_indented = _LEAST_INDENT < (piece.left - above.left) / size < _MOST_INDENT
    return has_ended and is_indented and not LIST_MARK.fullmatch(above.text.partition(" ")[0])


def _runs_on(last: Line, first: Line) -> bool:
    """Tell whether a sentence goes on from the foot of one column to the head of the next.

    >>> _runs_on(Line("must repair any", Box(0, 50, 90, 60), 10), Line("damage", Box(99, 700, 190, 710), 10))
    True
    """
    is_prose = last.role == first.role == PROSE and abs(last.size - first.size) < _SLIGHT_CHANGE * last.size
    is_next_column = first.box.top > last.box.top
    return is_prose and is_next_column and first.text[0].islower() and not last.text.endswith(_SENTENCE_ENDS)


def _with_whole_words(lines: list[Line], page: str) -> list[Line]:
    """Move the rest of each hyphenated word up to the line where it starts.

    >>> pdfs.texts(_with_whole_words([Line("on termi-"), Line("nation of the lease")], ""))
    ['on termination', 'of the lease']
    """
    kept: list[Line] = []
    for line in lines:
        if kept and line.role == PROSE and line.text[:1].isalnum() and typeset.is_broken(kept[-1].text):
            rest, _, line.text = line.text.partition(" ")
            kept[-1].text = typeset.mended(kept[-1].text, rest, page)
            kept[-1].is_ocr |= line.is_ocr
            if not line.text:
                continue
        kept.append(line)
    return kept
