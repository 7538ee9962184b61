"""The rows of /each and /review: a file, and its answer to each question with the source of that."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.text import Text

from docchat.events import CellAnswer, Output
from docchat.places import Citation, Place
from docchat.ui.render.blocks import Block, Drawn, link
from docchat.ui.render.grid import GridRows
from docchat.ui.render.grid_order import amount
from docchat.ui.render.lines import shade, table_row, wrap
from docchat.ui.render.quotes import verdict_on
from docchat.ui.themes import Palette
from docchat.utils.columns import GAP
from docchat.utils.text import clean, one_line

ROWS_SIDE_BY_SIDE = 80
WIDEST_FILE = 36
SOURCE_WIDTH = len("✓ line 228-229")
NARROWEST_ANSWER = 20
LONGEST_QUESTION = 60


def answers_of(row: Output) -> Sequence[CellAnswer]:
    """Give what is known of each of a row's answers. A row that the first release saved has only its text.

    >>> answers_of(Output("", "row", cells=("a.md", "Maria", "✓ line 3")))[0].outcome
    'answered'
    """
    return row.answers or [CellAnswer("answered")]


def _marks(answer: CellAnswer, palette: Palette, with_places: bool) -> Text:
    """Draw the sign of each citation's check, and its page or line. An unsure answer gets no tick.

    >>> cited = (Citation(Place("a.pdf", 3), "verified"),)
    >>> [_marks(CellAnswer("answered", cited, match), Palette(), True).plain for match in ("sure", "unsure")]
    ['✓ p.3', '≈ p.3']
    """
    marks = []
    for citation in answer.citations:
        verdict = verdict_on(citation, answer.match, palette)
        mark = citation.brief(answer.match == "unsure") if with_places else verdict.symbol
        marks.append(Text.assemble((mark, verdict.style)))
    return Text(", " if with_places else "").join(marks)


def _words(cell: str, answer: CellAnswer, palette: Palette) -> Text:
    """Colour an answer by what came of its file.

    >>> _words("perhaps", CellAnswer("answered", match="unsure"), Palette()).spans[0].style
    Style(dim=True)
    """
    text = Text(clean(cell).replace("\n", " "))
    if answer.outcome == "unread":
        text.stylize(palette.warning)
    elif answer.outcome == "not_found":
        text.stylize(palette.muted)
    elif answer.match == "unsure":
        text.stylize(palette.muted)
        text.stylize("italic")
    return text


def _source(row: Output, column: int) -> Place | Citation | None:
    """Give what a row's cell opens: its answer's first citation, or for the file's name the first of all.

    >>> _source(Output("", "row", {0: Place("a.md")}, cells=("a.md", "not found", "")), 1)
    Place(path='a.md', ...)
    """
    answers = answers_of(row)
    if column:
        answers = [answers[min(column, len(answers)) - 1]]
    return next((citation for answer in answers for citation in answer.citations), row.places.get(0))


def _has_source_column(row: Output) -> bool:
    """Tell whether a row's last cell is only the place of its answer, as in /each.

    >>> _has_source_column(Output("", "row", cells=("a.md", "Maria", "✓ line 3")))
    True
    """
    return len(row.cells) > len(answers_of(row)) + 1


@dataclass(eq=False)
class AnswerRow(Block):
    """One file's row in the log; the first brings the heading. A narrow log puts the answers under the file.

    >>> row = Output("", "row", cells=("a.pdf", "90 days", "Ohio"), answers=(CellAnswer("answered"),) * 2)
    >>> [line.plain for line in AnswerRow(("file", "Notice?", "Law?"), row, 0).draw(40, Palette()).lines]
    ['', 'a.pdf', '  Notice?  90 days', '  Law?  Ohio']
    """

    heading: Sequence[str]
    row: Output
    index: int
    has_targets = True

    def draw(self, width: int, palette: Palette) -> Drawn:
        """Draw the cells, each of which opens its own source."""
        drawn, widths = Drawn(), self._widths(width)
        if self.index == 0:
            drawn.add([Text()])
        if self.index == 0 and widths:
            drawn.add(table_row([Text.assemble((clean(name), "bold")) for name in self.heading], widths))
            drawn.add([Text("─" * width, palette.faint)])
        cells = self._cells(palette, drawn)
        if widths:
            parts = [(table_row(cells, widths), _source(self.row, 0))]
        else:
            parts = self._stacked(cells, width, palette)
        for lines, target in parts:
            drawn.add(shade(lines, width, palette.shaded) if self.index % 2 else lines, target)
        return drawn

    def _widths(self, width: int) -> list[int]:
        """Share a width among the columns, three tenths going to the file; none if the answers would be cramped."""
        ending = [SOURCE_WIDTH] * _has_source_column(self.row)
        file, questions = min(WIDEST_FILE, width * 3 // 10), len(answers_of(self.row))
        each = (width - file - sum(ending) - len(GAP) * (len(self.row.cells) - 1)) // questions
        if width < ROWS_SIDE_BY_SIDE or each < NARROWEST_ANSWER:
            return []
        return [file, *[each] * questions, *ending]

    def _cells(self, palette: Palette, drawn: Drawn) -> list[Text]:
        """Draw the file, and each answer with its marks, as links."""
        cells = [Text.assemble((clean(self.row.cells[0]), palette.primary))]
        for cell, answer in zip(self.row.cells[1:], answers_of(self.row)):
            words, marks = _words(cell, answer, palette), _marks(answer, palette, with_places=True)
            cells += [words, marks] if _has_source_column(self.row) else [_joined(words, marks)]
        for column, text in enumerate(cells):
            text.stylize(link(len(drawn.links)))
            drawn.links.append(_source(self.row, column))
        return cells

    def _stacked(
        self, cells: list[Text], width: int, palette: Palette
    ) -> list[tuple[list[Text], Place | Citation | None]]:
        """Put each answer under the file, after its question if there are several, with what it opens."""
        parts = [(wrap(cells[0], width), _source(self.row, 0))]
        if _has_source_column(self.row):
            return [*parts, (wrap(_joined(*cells[1:]), width, "  "), _source(self.row, 1))]
        for column, (question, cell) in enumerate(zip(self.heading[1:], cells[1:]), 1):
            asked = Text.assemble((one_line(question, LONGEST_QUESTION), palette.accent), GAP, cell)
            parts.append((wrap(asked, width, "  ", "    "), _source(self.row, column)))
        return parts


def _joined(*parts: Text) -> Text:
    """Put spaces between the parts that are not empty.

    >>> _joined(Text("90 days"), Text()).plain
    '90 days'
    """
    return Text(" ").join(part for part in parts if part)


class AnswerRows(GridRows):
    """The same rows for a grid. An answer's mark comes first, so that cutting a long one never hides it.

    >>> turn = events(chat, "/each notes.md Who owns the budget?")
    >>> rows = AnswerRows([event for event in turn if isinstance(event, Output)])
    >>> rows.columns, str(rows.source(0, 1).place)
    (('file', 'answer', 'source'), 'notes.md:3')
    """

    def __init__(self, outputs: Sequence[Output]) -> None:
        """Take the heading and the rows so far."""
        heading, *self._rows = outputs
        self.columns = heading.cells
        self.is_number = [self._holds_numbers(column) for column in range(len(self.columns))]

    def _holds_numbers(self, column: int) -> bool:
        """Tell whether every answer in a column is a number."""
        answered = [
            row.cells[column]
            for row in self._rows
            if 0 < column <= len(answers_of(row)) and answers_of(row)[column - 1].outcome == "answered"
        ]
        return bool(answered) and all(amount(cell) is not None for cell in answered)

    def __len__(self) -> int:
        """Count the files."""
        return len(self._rows)

    def cells(self, index: int) -> Sequence[str]:
        """Give a row's text."""
        return self._rows[index].cells

    def drawn(self, index: int, palette: Palette) -> list[Text]:
        """Draw the file, and each answer with its mark."""
        row = self._rows[index]
        cells = [Text.assemble((clean(row.cells[0]), palette.primary))]
        for cell, answer in zip(row.cells[1:], answers_of(row)):
            words = _words(cell, answer, palette)
            if _has_source_column(row):
                cells += [words, _marks(answer, palette, with_places=True)]
            else:
                cells.append(_joined(_marks(answer, palette, with_places=False), words))
        return cells

    def source(self, index: int, column: int) -> Place | Citation | None:
        """Give the citation behind a cell."""
        return _source(self._rows[index], column)
