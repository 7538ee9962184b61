"""A web page as the rows of one sheet, the way a spreadsheet opens it."""

from contextlib import suppress
from html.parser import HTMLParser

Rows = list[list[str]]
WIDEST_SPAN = 1_000
_UNSHOWN = ("script", "style", "title", "xml")
_LINE_BREAKS = ("p", "div", "br", "li", "caption", "h1", "h2", "h3", "h4", "h5", "h6")


class _RowParser(HTMLParser):
    """Gathers rows as tags come. End tags are often left out, so a start tag ends whatever it must.

    >>> parser = _RowParser()
    >>> parser.feed("<table><tr><td>Tea<td>4</table>")
    >>> parser.rows
    [['Tea', '4'], []]
    """

    def __init__(self) -> None:
        """Start outside any table."""
        super().__init__()
        self.rows: Rows = []
        self._cells: list[str] = []
        self._words: list[str] = []
        self._span: tuple[int, int] | None = None
        """The open cell's rows and columns, or None outside a cell."""
        self._from_above: dict[int, tuple[str, int]] = {}
        """For each column that a cell above reaches down into, its text and the last row that it covers."""
        self._is_unshown = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        """Start a cell, a row or a line."""
        if tag in ("td", "th"):
            self._end_cell()
            self._fill_from_above()
            self._span = _span(attrs, "rowspan"), _span(attrs, "colspan")
        else:
            self.handle_endtag(tag)
        self._is_unshown = tag in _UNSHOWN or (self._is_unshown and ":" in tag)  # Office's own tags, in <xml>.

    def handle_endtag(self, tag: str) -> None:
        """End a cell, a row, a line or a table, which an empty row parts from what follows."""
        if tag in _UNSHOWN:
            self._is_unshown = False
        elif tag in ("td", "th"):
            self._end_cell()
        elif tag in _LINE_BREAKS and self._span:
            self._words.append(" ")
        elif tag in ("tr", "table", *_LINE_BREAKS):
            self.end_row()
        if tag == "table" and self.rows and self.rows[-1]:
            self._from_above.clear()
            self.rows.append([])

    def handle_data(self, data: str) -> None:
        """Keep the words that are shown."""
        if not self._is_unshown:
            self._words.append(data)

    def end_row(self) -> None:
        """Finish the open row, if there is one."""
        self._end_cell()
        if self._cells:
            self._fill_from_above()
            self.rows.append(self._cells)
            self._cells = []

    def _end_cell(self) -> None:
        """Finish the open cell. Words outside any cell, such as a title, take a row of their own."""
        text = " ".join("".join(self._words).split())
        self._words.clear()
        if self._span:
            rows, columns = self._span
            for each in [text, *[""] * (columns - 1)]:
                if rows > 1:
                    self._from_above[len(self._cells)] = each, len(self.rows) + rows - 1
                self._cells.append(each)
            self._span = None
        elif text and not self._cells:
            self.rows.append([text])

    def _fill_from_above(self) -> None:
        """Repeat the cells that reach down into the next columns of the open row."""
        while (above := self._from_above.get(len(self._cells))) and above[1] >= len(self.rows):
            self._cells.append(above[0])


def _span(attributes: list[tuple[str, str | None]], name: str) -> int:
    """Read how many rows or columns a cell takes.

    >>> _span([("colspan", "3")], "colspan"), _span([("colspan", "all")], "colspan")
    (3, 1)
    """
    with suppress(ValueError):
        return min(max(int(dict(attributes).get(name) or 1), 1), WIDEST_SPAN)
    return 1


def html_rows(source: str) -> Rows:
    """Give a page's rows. A cell that spans rows is repeated in each, and one that spans columns is in the first.

    >>> html_rows("<h1>Costs</h1><table><tr><td rowspan=2>May<td>Tea<tr><td>Gas<tr><td colspan=2>All<td>9</table>")
    [['Costs'], [], ['May', 'Tea'], ['May', 'Gas'], ['All', '', '9']]
    """
    parser = _RowParser()
    parser.feed(source)
    parser.close()
    parser.end_row()
    while parser.rows and not parser.rows[-1]:
        parser.rows.pop()
    return parser.rows
