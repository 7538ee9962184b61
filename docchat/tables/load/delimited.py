"""CSV and its relatives, however they are separated, quoted and encoded."""

import csv
import itertools
import os
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import duckdb

from docchat.documents.document import Unreadable
from docchat.documents.regions import find_regions
from docchat.tables.connection import Connection
from docchat.tables.grid import LONGEST_ROW, MOST_COLUMNS, Grid, load_file, load_rows
from docchat.tables.infer.header import HEAD_ROWS, Header, find_header, quote_rows
from docchat.tables.infer.numbers import read_number
from docchat.utils.text import count
from docchat.workspace.secrets import KEY_SIGN, holds_private_key, without_keys

DELIMITERS = "\t;|,"
NO_DELIMITER = "\x1f"
SPARE_COLUMNS = 6
CHUNK = 1 << 16
"""Small enough to stay in the processor's cache while it is decoded, encoded and searched."""
KEY_OVERLAP = 1024
LONGEST_CELL = LONGEST_ROW // 4
"""In characters, each of which may take four bytes."""
HEAD_LINES = HEAD_ROWS * 3
"""More lines than rows, since a quoted cell may take several."""
LARGEST_TO_PART = 200_000
"""A file of more bytes is an export, and is not searched for several tables."""
RIVAL_PENALTY = 4
"""What a separator's score loses for each line in the midst of the table that only another separator splits."""
LOADING_TRIES = 3
_INDENTED_QUOTE = re.compile(rb'(?:^|[\t;|,\n])  +"')
_DECLARED = re.compile(r'"?sep=([^\w"\\^\]])"?[,;\t]*\s*', re.IGNORECASE)


class Records:
    r"""The rows in some lines. A line whose quotes do not pair is one row, and is kept in `mended`.

    >>> records = Records(['"two\n', 'lines",1\n', '"open,2\n', 'c,3\n', '"say \\"hi\\", Bo",4\n'], ",")
    >>> list(records), records.lines_read, records.mended
    ([['two\nlines', '1'], ['"open', '2'], ['c', '3'], ['say "hi", Bo', '4']], 5, [['"open', '2']])
    """

    def __init__(self, lines: Iterable[str], delimiter: str) -> None:
        """Prepare to read."""
        csv.field_size_limit(LONGEST_CELL)
        self._lines, self._delimiter = iter(lines), delimiter
        self._taken: list[str] = []
        self._put_back: deque[str] = deque()
        self.lines_read = 0
        self.mended: list[list[str]] = []

    def __iter__(self) -> Iterator[list[str]]:
        """Yield each row, starting afresh on the line after one that is malformed."""
        while True:
            with suppress(csv.Error):
                for row in csv.reader(self._feed(), delimiter=self._delimiter, skipinitialspace=True, strict=True):
                    self.lines_read += len(self._taken)
                    self._taken.clear()
                    yield row
                return
            line, *rest = self._taken
            self._taken.clear()
            self._put_back.extendleft(reversed(rest))
            self.lines_read += 1
            yield self._mend(line.rstrip("\n"))

    def _feed(self) -> Iterator[str]:
        """Yield lines, remembering those of the row being read."""
        while line := self._next_line():
            self._taken.append(line)
            yield line

    def _next_line(self) -> str:
        """Give a line that was put back, or else a new one, or nothing at the end."""
        if self._put_back:
            return self._put_back.popleft()
        return next(self._lines, "")

    def _mend(self, line: str) -> list[str]:
        """Split one line leniently."""
        if len(line) >= LONGEST_CELL:
            raise Unreadable("has a cell of more than the limit of 2 MB.", "too large")
        if line.replace('\\"', "").count('"') % 2 == 0:
            doubled = line.replace('\\"', '""')
            return next(csv.reader([doubled], delimiter=self._delimiter, skipinitialspace=True))
        mark = re.escape(self._delimiter)
        cell = rf'(?:^|{mark})(?:"([^"]*)"(?![^{mark}])|([^{mark}]*))'
        self.mended.append([quoted or bare for quoted, bare in re.findall(cell, line)])
        return self.mended[-1]


def start_and_delimiter(lines: Sequence[str]) -> tuple[int, str]:
    """Give the index of the first line that has cells, and their separator, which a line above them may declare.

    >>> start_and_delimiter(["sep=;", "a,b;c"]), start_and_delimiter(["a,b"])
    ((1, ';'), (0, ','))
    """
    if declared := _DECLARED.fullmatch("".join(lines[:1])):
        return 1, declared[1]
    return 0, find_delimiter(lines)


def find_delimiter(lines: Sequence[str]) -> str:
    r"""Choose the separator that splits the most lines evenly.

    >>> find_delimiter(["Sales, 2025", "item;cost", "tea;1,5"]), find_delimiter(["cost", "1,5", "2,25"])
    (';', '\x1f')
    """
    first, *others = [line.strip("\n") for line in lines if line.strip()] or [""]
    if not set(first) & set(DELIMITERS) and all(map(read_number, others)):
        return NO_DELIMITER
    scores = {NO_DELIMITER: 0.0}
    for delimiter in DELIMITERS:
        rows = list(Records(lines, delimiter))
        split = [index for index, row in enumerate(rows) if len(row) > 1]
        splits_a_third = len(split) * 3 > sum(map(any, rows))
        if split and (splits_a_third or delimiter in first):
            even = Counter(len(rows[index]) for index in split).most_common(1)[0][1]
            unsplit = [row[0] for row in rows[split[0] : split[-1]] if len(row) == 1]
            split_by_others = sum(bool(set(line) & set(DELIMITERS)) for line in unsplit)
            # Any separator that got this far beats none.
            scores[delimiter] = max(0.5, len(split) + even - RIVAL_PENALTY * split_by_others)
    return max(scores, key=scores.__getitem__)


def copy_text(real: str, codec: str, start: int, target: Path) -> bool:
    r"""Copy text from a line on as UTF-8 with "\n" and no NUL, and tell whether DuckDB may parse it.

    >>> copy_text("sales.csv", "utf-8", 2, Path("copy")), Path("copy").read_text()
    (True, 'South,4.25\n')
    """
    is_plain, data = True, b""
    with open(real, encoding=codec, errors="replace") as source, open(target, "wb") as copy:
        for _ in range(start):
            source.readline()
        while text := source.read(CHUNK) + source.readline():
            before = data[-KEY_OVERLAP:]
            data = text.encode("utf-8", "replace").replace(b"\0", b"").removesuffix(b"\x1a")
            if holds_private_key(before + data):
                raise Unreadable("holds a private key, so docchat does not read it.", "secret")
            if KEY_SIGN in text:
                data = without_keys(data.decode()).encode()
            if b'"' in data and (b'\\"' in data or (b'  "' in data and _INDENTED_QUOTE.search(data))):
                is_plain = False  # DuckDB would split such a quoted cell without complaint.
            copy.write(data)
    return is_plain


def _load_quickly(
    database: Connection,
    body: Path,
    header: Header,
    width: int,
    delimiter: str,
) -> Grid | None:
    r"""Load a file with DuckDB's parser, trying again for longer rows and for line ends within cells.

    >>> _ = Path("body").write_text('"a\nb",1\nc,2,3\n')
    >>> _load_quickly(table_samples.database(), Path("body"), Header([], 0, []), 2, ",").row_count
    2
    """
    parallel = True
    for _ in range(LOADING_TRIES):
        try:
            return load_file(database, body, header, width, delimiter, parallel)
        except duckdb.Error as error:
            if "Expected Number of Columns" in str(error) and width < MOST_COLUMNS:
                width = min(width + SPARE_COLUMNS, MOST_COLUMNS)
            elif parallel and "parallel scanner" in str(error):
                parallel = False
            else:
                break
    return None


def read_delimited(database: Connection, real: str, codec: str, scratch: Path) -> Grid:
    r"""Load a file with DuckDB's fast parser or, if that refuses it, with a forgiving one.

    >>> rows = table_samples.grid("sep=;", "item;cost", '"tea;4', "jam;5;x;y")
    >>> rows.fetch("true"), rows.notices
    ({0: ['"tea', '4', '', ''], 1: ['jam', '5', 'x', 'y']},
     ['kept an unpaired quotation mark as text in 1 row: ""tea | 4"'])
    """
    with open(real, encoding=codec, errors="replace") as source:
        lines = [line.replace("\0", "") for line in itertools.islice(source, HEAD_LINES)]
    start, delimiter = start_and_delimiter(lines)
    records = Records(lines[start:], delimiter)
    head = [(row, records.lines_read) for row in itertools.islice(records, HEAD_ROWS)]
    header = find_header([row for row, _ in head])
    body = scratch / "body.csv"
    if header.size:
        _, header_lines = head[header.size - 1]
        start += header_lines
    if copy_text(real, codec, start, body):
        width = max((len(row) for row, _ in head), default=0)
        if width < MOST_COLUMNS:
            width += 1  # The spare column catches a later row with one cell too many.
        if grid := _load_quickly(database, body, header, width, delimiter):
            return grid
    with open(body, encoding="utf-8") as source:
        records = Records(source, delimiter)
        grid = load_rows(database, records, scratch, header)
    grid.delimiter = delimiter
    if records.mended:
        rows = f"{count(len(records.mended), 'row')}: {quote_rows(records.mended)}"
        grid.notices.append(f"kept an unpaired quotation mark as text in {rows}")
    return grid


def several_tables(real: str, codec: str, delimiter: str) -> list[list[str]]:
    r"""Give the rows of a small file that was saved from a sheet with several tables, and of any other file none.

    >>> _ = Path("a.csv").write_text("In,Amount\nFees,5\n,\nOut,Amount\nRent,3\n")
    >>> len(several_tables("a.csv", "utf-8", ",")), several_tables("sales.csv", "utf-8", ",")
    (5, [])
    """
    if os.path.getsize(real) > LARGEST_TO_PART:
        return []
    with open(real, encoding=codec, errors="replace") as source:
        rows = list(Records((line.replace("\0", "") or "\n" for line in source), delimiter))
    regions = find_regions({number: row for number, row in enumerate(rows) if any(row)})
    return rows if len(regions) > 1 else []
