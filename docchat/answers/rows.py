"""The rows of a passage's table, each with its columns' headers and the label of its group."""

import csv
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from docchat.documents.endings import is_delimited
from docchat.documents.notation import CELL_BREAK
from docchat.search.language.english import YEAR
from docchat.search.passages import Hit

FEWEST_CONTENTS = 4
LONGEST_LEAD_IN = 300
_FIGURE = re.compile(r"[^\w]*(?:[A-Z]{2,3}\W*)?\d[\d\s.,]*(?:[a-z]{1,2})?\W*|\W*[-–—]\W*")
_RULE = re.compile(r"[\s|:=+-]*")
_CAPTION = re.compile(r"(?i)\b(?:as follows|the following|following table|table below)\b")


class Row(NamedTuple):
    """One row of a passage's table. `group` is the label of the rows that it stands among, such as "Assets".

    >>> row = next(rows_of(Hit("a.pdf", 1, 1, 3, " | 2022\\nAssets\\nCash | 40", header=" | 2022")))
    >>> row.group, row.cells, row.heading(1), row.heading(5)
    ('Assets', ['Cash', '40'], '2022', '')
    """

    hit: Hit
    start: int
    end: int
    cells: list[str]
    columns: list[str]
    group: str
    lead_in: str

    def heading(self, column: int) -> str:
        """Give a column's header, which a ragged table may lack."""
        return self.columns[column] if column < len(self.columns) else ""


def _cells_of(line: str, hit: Hit) -> list[str]:
    """Split a line into cells, as its kind of file writes them.

    >>> _cells_of("| Cash | 40 |", Hit("a.md", None, 1, 1, ""))
    ['Cash', '40']
    """
    if is_delimited(hit.path):
        cells = next(csv.reader([line], delimiter=max(",;\t|", key=hit.header.count)), [])
        return [cell.strip() for cell in cells]
    # Markdown puts a bar at each end too. Elsewhere, a bar at the start follows an empty cell.
    if line.startswith("|") and line.rstrip().endswith("|"):
        line = line.rstrip()[1:-1]
    return [cell.strip() for cell in line.split(CELL_BREAK.strip())]


def rows_of(hit: Hit) -> Iterator[Row]:
    """Yield the rows of a passage's table that are not its header.

    >>> text = "In millions:\\n| | Year |\\n|---|---|\\n| | 2022 |\\n| Cash | 40 |"
    >>> [(row.lead_in, row.columns) for row in rows_of(Hit("a.md", None, 1, 5, text, header="| | Year |"))]
    [(' In millions:', ['', 'Year 2022'])]
    """
    known = [line.strip() for line in hit.header.split("\n") if not _RULE.fullmatch(line)]
    header = [_cells_of(line, hit) for line in known]
    lines = [(line, _cells_of(line[0], hit)) for line in re.finditer(".+", hit.text) if not _RULE.fullmatch(line[0])]
    has_figures = any(_has_figure(cells) for _, cells in lines)
    is_in_table, is_in_header = hit.header not in hit.text, hit.header in hit.text
    group = lead_in = ""
    for line, cells in lines:
        filled = [cell for cell in cells if cell]
        # Markdown knows one header row, and a reader may miss a second. So rows of words over figures count too.
        heads_figures = has_figures and not _has_figure(cells) and any(cells[1:])
        if line[0].strip() in known:
            is_in_table = True
        elif heads_figures and is_in_header:
            header.append(cells)
        elif heads_figures and len(filled) > 1 and (not cells[0] or YEAR.search(filled[-1])):
            header, is_in_header = [cells], True
        elif len(filled) > 1:
            is_in_table, is_in_header = True, False
            yield Row(hit, line.start(), line.end(), cells, _columns(header), group, lead_in)
            if filled[0].lower().startswith("total"):
                group = ""
        elif is_in_table and not is_in_header and _CAPTION.search(line[0]):
            # Another table starts, though a reader took the two for one.
            header, known, group, lead_in, is_in_table = [], [], "", line[0], False
        elif is_in_table:
            group = " ".join(filled)
        else:
            lead_in = f"{lead_in} {line[0]}"[-LONGEST_LEAD_IN:]


def _has_figure(cells: list[str]) -> bool:
    """Tell whether a row has a number after its label, other than a year.

    >>> _has_figure(["Cash", "40"]), _has_figure(["Item", "2022"])
    (True, False)
    """
    return any(is_figure(cell) and not YEAR.match(cell) for cell in cells[1:])


def _columns(header: list[list[str]]) -> list[str]:
    """Join the header's rows column by column. In any but the last, a name stands over the empty cells after it.

    >>> _columns([["", "2022", ""], ["", "Cost", "Value"]])
    ['', '2022 Cost', '2022 Value']
    """
    columns = [""] * max(map(len, header), default=0)
    for number, cells in enumerate(header, 1):
        over = ""
        for at in range(len(columns)):
            cell = cells[at] if at < len(cells) else ""
            columns[at] = f"{columns[at]} {cell or over}".strip()
            if cell and at and number < len(header):
                over = cell
    return columns


def is_figure(cell: str) -> bool:
    """Tell whether a cell is a number, with any sign, brackets or unit, or a dash in place of one.

    >>> [is_figure(cell) for cell in ("$ (1,305)", "4.5%", "—", "Note 4", "")]
    [True, True, True, False, False]
    """
    return bool(_FIGURE.fullmatch(cell))


def has_table(hit: Hit) -> bool:
    """Tell whether a passage has rows. In code, a bar is an operator.

    >>> [has_table(Hit(path, None, 1, 1, "size: int | None")) for path in ("a.pdf", "a.py")]
    [True, False]
    """
    return bool(hit.header or CELL_BREAK in hit.text) and not hit.is_code


def are_contents(rows: Sequence[Row]) -> bool:
    """Tell whether rows are a list of contents: each ends in a page number, and those never go down.

    >>> are_contents(list(rows_of(Hit("a.pdf", 2, 1, 4, "Fees | 3\\nTerm | 5\\nNotice | 5\\nLaw | 12"))))
    True
    """
    pages = [int(row.cells[-1]) for row in rows if re.fullmatch(r"\d{1,3}", row.cells[-1])]
    has_other_figures = any(is_figure(cell) for row in rows for cell in row.cells[1:-1])
    return len(pages) >= max(FEWEST_CONTENTS, len(rows) - 1) and pages == sorted(pages) and not has_other_figures
