"""A sheet or a CSV file as a grid's rows. Each is kept as its line, and parted into cells only when it is drawn."""

import csv
import re
import threading
from array import array
from bisect import bisect_right
from collections.abc import Collection, Sequence
from contextlib import suppress
from decimal import Decimal
from itertools import zip_longest

from rich.text import Text

from docchat.documents import Document, Library
from docchat.documents.endings import is_delimited
from docchat.documents.notation import CELL_BREAK
from docchat.documents.outlines.rows import delimited_table, usual_separator
from docchat.documents.readers.office.sparse import column_letters
from docchat.documents.structure import TableSpan
from docchat.places import Place
from docchat.ui.render.grid import GridRows
from docchat.ui.render.grid_order import SAMPLE_ROWS, amount
from docchat.ui.themes import Palette
from docchat.utils.job import Job

LARGEST_FILE = 200_000_000
MOST_LINES_ABOVE = 8
"""A table that starts further down than this is not all that the sheet holds."""
MOST_LINES_A_ROW = 100
MOST_COLUMNS = 1_000
NUMBERS_SHARE = 0.7
_STORED_AND_SHOWN = re.compile(r"^-?[\d.]+ \((?=.*\d)(.*[%$£¥€₹].*)\)$")


class SheetRows(GridRows):
    r"""One table under its own header, or else every line under the columns' letters. A row's label is its line.

    >>> _ = Path("a.csv").write_text('Sales\nitem;cost\n"two\nlines";1,5\ntea;4')
    >>> rows = SheetRows.of(library.open("a.csv"), 1); rows.read(Job())
    >>> rows.caption, rows.columns, rows.is_number, rows.cells(0), rows.label(1)
    ('Sales', ['item', 'cost'], [False, True], ['two\nlines', '1,5'], 5)
    """

    def __init__(self, document: Document, page: int, separator: str, tables: Sequence[TableSpan]) -> None:
        """Find the header. Rows come with `read`."""
        self.document, self.page, self._separator = document, page, separator
        self._rows: list[str] = []
        self._labels = array("I")
        self._lock = threading.Lock()
        self._next_line = 1
        self._names: list[str] = []
        self._header_lines = {line for table in tables for line in table.header_lines}
        self.caption, self.is_whole = "", False
        self.marked: Collection[int] = ()
        """The lines that were cited or found."""
        if len(tables) == 1 and tables[0].line <= MOST_LINES_ABOVE:
            self._take_header(tables[0])

    @classmethod
    def of(cls, document: Document, page: int) -> "SheetRows | None":
        """Give a page's rows, if it is a sheet or a file of delimited cells that can be held."""
        if document.kind == "sheets":
            return cls(document, page, CELL_BREAK, [each for each in document.structure.tables if each.page == page])
        if document.kind != "text" or not is_delimited(document.path) or document.entry.size > LARGEST_FILE:
            return None
        opening = next(document.blocks(), None)
        if not opening or not (separator := usual_separator(opening.text)[0]):
            return None
        return cls(document, page, separator, delimited_table(opening.text, 0))

    @property
    def title(self) -> str:
        """Which of several sheets this is, and what stands above its header."""
        document, parts = self.document, [self.caption]
        if document.page_count > 1:
            parts[:0] = [*document.titles[self.page - 1 : self.page], f"sheet {self.page} of {document.page_count}"]
        return " · ".join(filter(None, parts))

    def _take_header(self, table: TableSpan) -> None:
        """Name the columns from the header's lines, and make a caption of those above it."""
        numbers = range(1, table.header_lines.stop)
        head = [self._split(line) for _, (_, line) in zip(numbers, self.document.lines(self.page))]
        above, header = head[: table.line - 1], head[table.line - 1 :]
        self.caption = " · ".join(cell.strip() for row in above for cell in row if cell.strip())
        self._names = [" ".join(filter(None, parts)) for parts in zip_longest(*header, fillvalue="")]
        self._next_line = table.header_lines.stop

    def read(self, job: Job, until_line: int | None = None) -> None:
        """Read on to the end, or at least past a line. This runs in a thread, while the rows so far are shown."""
        with self._lock:
            if self.is_whole:
                return
            for block in self.document.blocks(self.page, self._next_line):
                job.check()
                if until_line is not None and self._rows and self._next_line > until_line + SAMPLE_ROWS:
                    break
                self._add(block.text.split("\n"), block.first_line)
            else:
                self.is_whole = True
            if not self.columns:
                self._type_columns()

    def _add(self, lines: list[str], first: int) -> None:
        """Keep lines as rows. Those that a quoted cell runs over are one row."""
        rows, labels = self._rows, self._labels
        opens_quote = re.compile(rf'(?:^|{re.escape(self._separator)}) *"(?:[^"]|"")*+\Z').search
        is_csv = self._separator != CELL_BREAK

        def is_open(row: str) -> bool:
            """Tell whether a row ends inside a quoted cell."""
            return is_csv and row.count('"') % 2 == 1 and bool(opens_quote(row))

        goes_on = bool(rows) and is_open(rows[-1])
        for number, line in enumerate(lines, first):
            if goes_on and number - labels[-1] < MOST_LINES_A_ROW:
                rows[-1] += "\n" + line
            else:
                labels.append(number)
                rows.append(line)
            goes_on = '"' in rows[-1] and is_open(rows[-1])
        self._next_line = first + len(lines)

    def _type_columns(self) -> None:
        """Tell from the first rows which columns hold numbers. The widest row read says how many there are."""
        sample = [self._split(row) for row in self._rows[:SAMPLE_ROWS]]
        widest = max(self._rows, key=lambda row: row.count(self._separator), default="")
        total = min(MOST_COLUMNS, max(map(len, [self._names, self._split(widest), *sample])))
        is_number = []
        for column in range(total):
            filled = [row[column] for row in sample if column < len(row) and row[column].strip()]
            is_number.append(sum(amount(cell.strip()) is not None for cell in filled) > NUMBERS_SHARE * len(filled))
        self.is_number = is_number
        self.columns = [*self._names, *map(column_letters, range(len(self._names), total))][:total]

    def _split(self, row: str) -> list[str]:
        """Part a row into its cells."""
        if self._separator != CELL_BREAK and '"' in row:
            with suppress(csv.Error):
                return next(csv.reader([row], delimiter=self._separator, skipinitialspace=True))
        return row.split(self._separator)

    def __len__(self) -> int:
        """Count the rows read so far."""
        return len(self._rows)

    def cells(self, index: int) -> Sequence[str]:
        """Give a row's cells. Any beyond the last column are shown in it, so that none is hidden."""
        cells, total = self._split(self._rows[index]), len(self.columns)
        if len(cells) > total:
            cells[total - 1 :] = [self._separator.join(cells[total - 1 :])]
        return cells + [""] * (total - len(cells))

    def values(self, index: int) -> Sequence[object]:
        """Give plain negative numbers as numbers, so that copying does not guard them as formulas."""
        return [Decimal(cell) if re.fullmatch(r"-\d+(\.\d+)?", cell) else cell for cell in self.cells(index)]

    def label(self, index: int) -> int:
        """Give the line on which a row starts."""
        return self._labels[index]

    def index_of(self, line: int) -> int:
        """Give the row that holds a line."""
        return max(0, bisect_right(self._labels, line) - 1)

    def column_at(self, index: int, offset: int) -> int:
        """Give the column in which a letter of a row's line lies."""
        return max(0, min(len(self._split(self._rows[index][:offset])), len(self.columns)) - 1)

    def is_marked(self, index: int) -> bool:
        """Tell whether any of a row's lines is marked."""
        first = self._labels[index]
        return any(line in self.marked for line in range(first, first + self._rows[index].count("\n") + 1))

    def drawn(self, index: int, palette: Palette) -> list[Text]:
        """Draw a row, in bold if it heads one of several tables. Money and percentages look as the sheet shows them."""
        cells = super().drawn(index, palette)
        if self._separator == CELL_BREAK:
            cells = [Text(_STORED_AND_SHOWN.sub(r"\1", cell.plain)) for cell in cells]
        if self._labels[index] in self._header_lines:
            for cell in cells:
                cell.stylize("bold")
        return cells


def start_of_sheet(library: Library, place: Place) -> SheetRows | None:
    """Read the first rows of a place's sheet.

    >>> start_of_sheet(library, Place("sales.csv")).columns, start_of_sheet(library, Place("notes.md"))
    (['region', 'cost'], None)
    """
    document = library.open(place.path)
    rows = SheetRows.of(document, min(place.page or 1, document.page_count))
    if rows is not None:
        rows.read(Job(), until_line=1)
    return rows
