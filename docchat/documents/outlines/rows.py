"""The tables in plain text: runs of lines whose cells are parted by bars, and the whole of a CSV file."""

import re
from collections import Counter

from docchat.documents.notation import CELL_BREAK
from docchat.documents.outlines.lines import matches_by_line
from docchat.documents.structure import TableSpan

LINES_TO_SAMPLE = 30
MOST_HEADER_ROWS = 4
_BARRED_LINES = re.compile(r"^(?:(?:[ \t]*+\||[^\n|]*+(?<=[ -])\|(?=[ -]|$)).*+(?:\n|\Z)){2,}+", re.MULTILINE)
_INNERMOST_TABLE = re.compile(r"<table\b(?:[^<]++|<(?!/?table\b))*+(?=</table)", re.IGNORECASE)
_RULE = re.compile(r"[\s|:+=]*+-[\s|:+=-]*+")
_QUOTED = re.compile(r'"[^"]*"')
_FIGURE = re.compile(r"(?!(?:19|20)\d\d$)[\W]*\d[\d\W]*")


def barred_tables(text: str) -> list[TableSpan]:
    r"""Find each run of two or more lines with bars. Markdown's rule counts as one of the header's lines.

    >>> barred_tables("Fees\n\n| Item | Cost |\n|---|---|\n| Rent | 5 |\n\nName | Age\nAl | 9")
    [TableSpan(page=None, line=3, end_line=5, header_rows=2), TableSpan(page=None, line=7, end_line=8, header_rows=1)]
    """
    if "|" not in text:
        return []
    tables = []
    for line, found in matches_by_line(_BARRED_LINES, text):
        rows = found[0].removesuffix("\n").split("\n")
        tables.append(TableSpan(None, line, line + len(rows) - 1, header_rows(rows)))
    return tables


def html_tables(source: str, visible: str) -> list[TableSpan]:
    r"""Find a page's tables in its visible text, where empty lines may lie between their rows.

    >>> html_tables("<table>\n<tr><th>Item\n<th>Cost\n<tr><td>Tea<td>4\n</table>", "\nItem | Cost\n\nTea | 4\n")
    [TableSpan(page=None, line=2, end_line=4, header_rows=1)]
    """
    lines = visible.split("\n")
    tables = []
    for first, found in matches_by_line(_INNERMOST_TABLE, source):
        numbers = range(first, first + found[0].count("\n") + 1)
        rows = [number for number in numbers if CELL_BREAK in lines[number - 1]]
        if len(rows) > 1:
            tables.append(TableSpan(None, rows[0], rows[-1]))
    return tables


def header_rows(rows: list[str]) -> int:
    """Count a table's header lines: the first, any rule, and those that go on over an empty corner with no figure.

    >>> header_rows([" | Year ended | ", " | 2019 | 2018", "Sales | 5 | 4"]), header_rows(["a | b", "c | d"])
    (2, 1)
    """
    count = 1
    for row in rows[1 : min(MOST_HEADER_ROWS, len(rows) - 1)]:
        if rows[0].lstrip().startswith("|") and rows[0].rstrip().endswith("|") and not rows[0].startswith(CELL_BREAK):
            row = row.strip().removeprefix("|")  # Markdown's outer bar starts no cell.
        corner, *cells = [cell.strip() for cell in row.split("|")]
        if not _RULE.fullmatch(row) and (corner or any(map(_FIGURE.fullmatch, cells))):
            break
        count += 1
    return count


def delimited_table(text: str, last_line: int) -> list[TableSpan]:
    r"""Find a CSV or TSV file's table, which starts at the first line that has the usual number of cells.

    >>> delimited_table("Sales report\n\nregion;cost\nNorth;10,5\nSouth;4", 5)
    [TableSpan(page=None, line=3, end_line=5, header_rows=1)]
    """
    mark, usual = usual_separator(text)
    if not mark:
        return []
    lines = _sampled(text)
    full = [number for number, line in enumerate(lines, 1) if line.count(mark) == usual]
    # A title that a spreadsheet saved is padded with empty cells.
    several_cells = [number for number in full if mark in lines[number - 1].strip(f"{mark} ")]
    return [TableSpan(None, (several_cells or full)[0], last_line)]


def usual_separator(text: str) -> tuple[str, int]:
    r"""Give the mark that parts a CSV or TSV file's cells, if any, and how many of it most lines have.

    >>> usual_separator("region;cost\nNorth;10,5"), usual_separator("one column")
    ((';', 1), ('', 0))
    """
    lines = _sampled(text)
    shapes = Counter((mark, line.count(mark)) for mark in "\t;|," for line in lines if mark in line)
    return shapes.most_common(1)[0][0] if shapes else ("", 0)


def _sampled(text: str) -> list[str]:
    """Give the first lines, with what is in quotes blanked.

    >>> _sampled('"Doe, J",4')
    ['x,4']
    """
    return [_QUOTED.sub("x", line) for line in text.split("\n", LINES_TO_SAMPLE)[:LINES_TO_SAMPLE]]
