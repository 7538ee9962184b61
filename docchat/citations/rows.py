"""A table's rows: knowing one, and matching a quote that respells one cell by cell."""

import csv
import re
from collections import deque
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import regex

from docchat.citations.matcher import has_negation
from docchat.citations.normal_form import FOOTNOTE, LETTER, ROW_END, fold, may_hold
from docchat.documents import Document
from docchat.documents.endings import is_delimited
from docchat.documents.structure import TableSpan
from docchat.places import Place
from docchat.utils.job import Job

CURRENCY_SIGNS = "$€£¥₹₩"
MOST_ROWS_QUOTED = 6
MOST_CELLS = 200

_ALIGNED = re.compile(r"\S(?:\t| {2})[ \t]*+[-(]?[$€£¥]?[ (]*+\d[\d.,]*+[%)]*+(?:\t| {2}|\s*$)")
_ENDS_WITH_FIGURE = re.compile(r"\d[%)]*\s*$")
_MARK_AFTER_CELL = re.compile(r"(?<=[\w)%.])(?:\s*(?:\((?:\d{1,2}|[a-z])\)|\[\d{1,2}\]|[*†‡]+),?)+\s*$")
_TOKEN = regex.compile(
    rf"""(?P<gap>:|\.{{3,}}|\[\.{{3}}\]) | (?P<sign>[{CURRENCY_SIGNS}]) | (?P<separator>[,;']|\.(?!\d))
       | \.?\d+(?:[.,:]\d+)* | {LETTER}+ | \S""",
    regex.VERBOSE,
)


class Token(NamedTuple):
    """A word, number or symbol. `follows_gap` says that a colon or an ellipsis came before it.

    >>> tokens("Rent: $5")
    [Token(text='rent', currency='', follows_gap=False), Token(text='5', currency='$', follows_gap=True)]
    """

    text: str
    currency: str
    follows_gap: bool


class Cell(NamedTuple):
    """A filled cell as tokens: its forms with and without footnote marks, and the names of its column.

    >>> [[token.text for token in form] for form in _cells(["Rent (1)"], [])[0].forms]
    [['rent', '(', '1', ')'], ['rent']]
    """

    forms: list[list[Token]]
    names: list[list[Token]]
    starts_row: bool


def is_row(line: str) -> bool:
    """Tell by its looks whether a line is a table's row: it has bars, or figures set out in columns.

    >>> is_row("Rent | 500"), is_row("Rent      $500"), is_row("The rent is $500")
    (True, True, False)
    """
    return " | " in line or line.lstrip().startswith("|") or bool(_ALIGNED.search(line))


def with_row_ends(text: str, path: str) -> str:
    r"""Put ROW_END at each line end that has a row before or after it.

    >>> with_row_ends("The fees\nare:\nRent | 5\nGas | 7", "a.md").replace(ROW_END, "¶")
    'The fees\nare:¶\nRent | 5¶\nGas | 7'
    """
    if is_delimited(path):
        return text.replace("\n", f"{ROW_END}\n")
    lines = text.split("\n")
    for index, (line, following) in enumerate(zip(lines, lines[1:])):
        # With nothing to set its cells apart, a row is known by a figure that ends it and one that ends the next.
        are_entries = _ENDS_WITH_FIGURE.search(line) and _ENDS_WITH_FIGURE.search(following)
        if is_row(line) or is_row(following) or (are_entries and not following[:1].islower()):
            lines[index] += ROW_END
    return "\n".join(lines)


def table_at(document: Document, page: int | None, line: int) -> TableSpan | None:
    """Give the table that a line is in, if any.

    >>> table_at(library.open("sales.csv"), None, 2).header_lines, table_at(library.open("notes.md"), None, 2)
    (range(1, 2), None)
    """
    on_page = (table for table in document.structure.tables if (table.page or 1) == (page or 1))
    return next((table for table in on_page if table.line <= line <= table.end_line), None)


def header_of(document: Document, table: TableSpan | None) -> list[str]:
    """Read a table's header lines.

    >>> sales = library.open("sales.csv"); header_of(sales, table_at(sales, None, 2))
    ['region,cost']
    """
    if not table:
        return []
    return [line for _, line in islice(document.lines(table.page, table.line), table.header_rows)]


def split_cells(row: str, path: str) -> list[str]:
    """Split a row at its bars or, in a delimited file, at its delimiter.

    >>> split_cells("| a |  | 1 |", "a.md"), split_cells('a;"1;5";2,5', "a.csv")
    ([' a ', '  ', ' 1 '], ['a', '1;5', '2,5'])
    """
    if not is_delimited(path):
        return row.removeprefix("|").removesuffix("|").split("|")
    delimiter = max("\t;|,", key=re.sub(r'"[^"]*"', "", row).count)
    try:
        return next(csv.reader([row], delimiter=delimiter), [])
    except csv.Error:
        return [row]


def tokens(text: str) -> list[Token]:
    """Split text into what must match. Separators go, and a currency's sign joins the number that it is beside.

    >>> [(token.text, token.currency) for token in tokens("Loss, $(5); 7 €")]
    [('loss', ''), ('(', ''), ('5', '$'), (')', ''), ('7', '€')]
    """
    found: list[Token] = []
    sign, follows_gap = "", False
    folded = fold(text)
    for token in _TOKEN.finditer(folded):
        if token["gap"]:
            follows_gap = True
        elif token["sign"]:
            rest = folded[token.end() :]
            if found and found[-1].text[-1].isdigit() and not re.match(r" ?[-(.]*\d", rest):
                found[-1] = found[-1]._replace(currency=token[0])
            elif re.match(r"[\s,;(.]*(?:[-\d]|$)", rest):
                sign = token[0]
            else:  # It names a column's unit, as in "$m".
                found.append(Token(token[0], "", follows_gap))
        elif not token["separator"]:
            found.append(Token(token[0], "", follows_gap))
            follows_gap = False
            if token[0][-1].isdigit():
                found[-1], sign = found[-1]._replace(currency=sign), ""
    return found


def places_in_rows(document: Document, quote: str, job: Job) -> Iterator[Place]:
    """Yield each row, or run of rows, whose whole cells a quote gives in order.

    >>> sales = library.open("sales.csv")
    >>> for quote in ("North: $10.50", "region: South, cost: 4.25", "North: 4.25"):
    ...     print([str(place) for place in places_in_rows(sales, quote, Job())])
    ['sales.csv:2']
    ['sales.csv:3']
    []
    """
    quoted = tokens(quote)
    words = [token.text for token in quoted if token.text[-1].isalnum()]
    if not words:
        return
    has_only_rows = is_delimited(document.path)
    header = lru_cache(maxsize=1)(lambda table: header_of(document, table))
    recent: deque[str] = deque(maxlen=min(MOST_ROWS_QUOTED, 1 + quote.count("\n") + quote.count(";")))
    for block in document.blocks():
        job.check()
        recent.clear()
        signs_nearby = _signs(block.text)
        for number, line in enumerate(block.text.split("\n"), block.first_line):
            if not (has_only_rows or "|" in line):
                recent.clear()
                continue
            recent.append(line)
            if not may_hold(line, words[-1:]):
                continue
            names = header(table_at(document, block.page, number))
            for count in range(1, len(recent) + 1):
                rows = list(recent)[-count:]
                text = "\n".join([*names, *rows])
                if not may_hold(text, words) or not all(map(fold(text).__contains__, words)):
                    continue
                columns = [split_cells(name, document.path) for name in names]
                cells = [cell for row in rows for cell in _cells(split_cells(row, document.path), columns)]
                if _spells(quoted, cells[:MOST_CELLS], _signs(text) or signs_nearby or CURRENCY_SIGNS):
                    yield Place(document.path, block.page, number - count + 1, number, quote)
                    break


def _signs(text: str) -> str:
    """List the currencies that a text names, by sign or by code.

    >>> _signs("Cost (EUR) | $5")
    '$€'
    """
    for code, sign in (("USD", "$"), ("EUR", "€"), ("GBP", "£"), ("JPY", "¥"), ("CHF", "₣")):
        text = re.sub(rf"(?i)(?<![a-z]){code}(?![a-z])", sign, text)
    return "".join(sign for sign in CURRENCY_SIGNS + "₣" if sign in text)


def _cells(row: Sequence[str], header: Sequence[Sequence[str]]) -> list[Cell]:
    """Make a row's filled cells ready for matching.

    >>> [cell.names[0][0].text for cell in _cells(["Rent", "", "5"], [["Item", "2023", "2024"]])]
    ['item', '2024']
    """
    cells: list[Cell] = []
    for column, text in enumerate(row):
        unmarked = _MARK_AFTER_CELL.sub("", FOOTNOTE.sub("", text))
        forms = [tokens(form) for form in dict.fromkeys([text, unmarked])]
        names = [tokens(line[column]) for line in header if column < len(line) and re.search(r"\w", line[column])]
        if all(forms):
            cells.append(Cell(forms, names, starts_row=not cells))
    return cells


def _spells(quoted: Sequence[Token], cells: Sequence[Cell], signs: str) -> bool:
    """Tell whether a quote is a run of cells. A colon, an ellipsis or a column's name lets it pass over some of a row.

    `signs` are the currencies that the quote may give to a number that has none.

    >>> cells = _cells(["Rent", "5", "7"], [])
    >>> [_spells(tokens(quote), cells, "$") for quote in ("Rent, $5", "Rent: 7", "Rent, 7", "Rent, €5")]
    [True, True, False, False]
    """

    def end_of(form: Sequence[Token], start: int) -> int | None:
        """Give where these tokens end in the quote, if they stand at `start`."""
        written = quoted[start : start + len(form)]
        if [token.text for token in written] != [token.text for token in form]:
            return None
        if all(theirs.currency in (ours.currency or signs) for theirs, ours in zip(written, form)):
            return start + len(form)
        return None

    # Each state is how much of the quote has been matched, and whether cells have been passed over since.
    states = {(0, False)}
    for cell in cells:
        is_negation = has_negation(" ".join(token.text for token in cell.forms[0]))
        reached = {(0, False)}
        for at, has_skipped in states:
            starts = [end for name in cell.names if (end := end_of(name, at))]
            if not has_skipped or quoted[at].follows_gap or cell.starts_row:
                starts.append(at)
            if at and cell.starts_row and not any(token.text[-1].isalpha() for token in cell.forms[0]):
                starts = []  # A bare figure from the next row would pass for one of this row.
            reached |= {(end, False) for start in starts for form in cell.forms if (end := end_of(form, start))}
            # A figure is never taken from the next row without that row's label.
            if at and not cell.starts_row and not is_negation:
                reached.add((at, True))
        if (len(quoted), False) in reached:
            return True
        states = reached
    return False
