"""The tables of a web page."""

from collections.abc import Iterator
from itertools import groupby, zip_longest

from docchat.documents.document import Document
from docchat.documents.html_tables import html_rows
from docchat.documents.ranges import Part, blocks_of
from docchat.tables.printed.drafts import LINES_ABOVE, MOST_HEADER_LINES, Cells, TableDraft, has_amount


def web_drafts(document: Document, part: Part) -> Iterator[TableDraft]:
    """Yield the tables of a web page, whose text is its source.

    >>> _ = Path("a.html").write_text("<p>Fees<table><tr><th>Item<th colspan=2>Cost<tr><td>Rent<td>$<td>5</table>")
    >>> list(web_drafts(library.open("a.html"), Part()))
    [TableDraft(place='', above=['Fees'], rows=[['Item', 'Cost'], ['Rent', '$5']], header_rows=1)]
    """
    source = "\n".join(block.text for block in blocks_of(document, part))
    above: list[str] = []
    for _, group in groupby(html_rows(source), key=bool):  # A row of no cells starts and ends each table.
        rows = [row for row in group if any(row)]
        start = next((at for at, row in enumerate(rows) if len(row) > 1), len(rows))
        above += [row[0] for row in rows[:start]]
        if len(rows) - start > 1:
            cells = _without_spacers(rows[start:])
            yield TableDraft("", above[-LINES_ABOVE:], cells, _header_height(cells))
            above = []


def _header_height(rows: list[Cells]) -> int | None:
    """Count a web table's header lines: down to the first that names the rows' labels too, or to the first amount.

    >>> _header_height([["", "Year ended"], ["", "2025"], ["Revenue:", ""], ["Product", "5"]])
    2
    """
    first_amount = next((at for at, row in enumerate(rows) if has_amount(row)), 1)
    height = 0
    for at, (corner, *names) in enumerate(rows[: min(first_amount, MOST_HEADER_LINES)], 1):
        if any(names):
            height = at
            if corner:
                break
    return height or None


def _without_spacers(rows: list[Cells]) -> list[Cells]:
    """Undo a typesetter's layout, in which a currency sign or a closing bracket has a cell of its own.

    >>> _without_spacers([["", "2025", "", "", ""], ["Loss", "$", "(5", ")", ""], ["Tax", "2", "", "", ""]])
    [['', '2025'], ['Loss', '$(5)'], ['Tax', '2']]
    """
    for row in rows:
        for at in range(1, len(row)):
            if row[at - 1] in ("$", "€", "£", "¥") and row[at]:
                row[at - 1], row[at] = "", row[at - 1] + row[at]
            elif row[at] in (")", "%", ")%") and has_amount(row[at - 1 : at]):
                row[at - 1], row[at] = row[at - 1] + row[at], ""
    columns: list[Cells] = []
    for column in zip_longest(*rows, fillvalue=""):
        is_unnamed = not any(cell and not has_amount([cell]) for cell in column[:MOST_HEADER_LINES])
        if len(columns) > 1 and is_unnamed and not any(map(all, zip(columns[-1], column))):
            columns[-1] = [left or right for left, right in zip(columns[-1], column)]
        elif any(column):
            columns.append(list(column))
    return [list(row) for row in zip(*columns)]
