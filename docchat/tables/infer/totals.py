"""The rows that are not data: totals, subtotals, footers and repeats of the header."""

import re
from collections.abc import Callable
from itertools import dropwhile

from docchat.tables.grid import Grid
from docchat.tables.infer.column import Column
from docchat.tables.infer.header import QUOTED_ROWS, quote_rows
from docchat.tables.infer.numbers import BLANKS
from docchat.tables.infer.shapes import Shape
from docchat.tables.infer.suspects import TELLING_COLUMNS, TELLING_LAST_COLUMNS, Suspect, find_suspects
from docchat.tables.sql import literal
from docchat.utils.text import count

COMPARED_NAMES = 4
"""A row repeats the header if so many last names agree; the first columns may hold a section's name instead."""
MOST_LEVELS = 20
"""A total may add up the rows since any of so many totals before it."""
CENT = 0.0099
"""A sum agrees with a total if they differ by less than this."""
_STATISTIC = re.compile(r"(?:average|avg|mean|median|count|min|max|minimum|maximum)\W*", re.IGNORECASE)
_REMARK = re.compile(r"[-*#(`=©_]|.*:|\S+ \S+ \S+|page \d|end\b|\d+ (?:rows?|records?)", re.IGNORECASE)


def remove_repeated_headers(grid: Grid) -> None:
    """Remove the rows that repeat the header, as joined exports have.

    >>> remove_repeated_headers(rows := table_samples.grid("item,cost", "tea,4", "item,cost"))
    >>> rows.notices
    ['left out 1 repeat of the header']
    """
    same = [
        f"if(contains({cell}, {literal(name)}), trim({cell}, '{BLANKS}') = {literal(name)}, false)"
        for cell, name in grid.names.items()
        if name
    ]
    same = same[-COMPARED_NAMES:]
    if len(same) > 1 and (repeats := grid.delete(" and ".join(same))):
        grid.notices.append(f"left out {count(repeats, 'repeat')} of the header")


def remove_totals(grid: Grid, columns: dict[str, Column]) -> bool:
    """Remove totals and footers, with a notice of them and of doubtful rows; tell whether any went.

    >>> lines = "item,shop,cost|Total Care,A,4|tea,A,5|A total,,9|Total,B,1|Total,,10|Average,,3.3|Source: the till"
    >>> print(*table_samples.notices(*lines.split("|")), sep="\\n")
    left out 3 total rows: "A total | 9", "Total | 10", "Average | 3.3"
    left out 1 footer row: "Source: the till"
    kept 1 row that may be a total as data: "Total | B | 1"
    """
    cells = list(columns)
    columns = {cell: columns[cell] for cell in cells[:TELLING_COLUMNS] + cells[-TELLING_LAST_COLUMNS:]}
    suspects, tail = find_suspects(grid, columns)
    footers = _footers(suspects, tail, len(columns))
    tail = [row for row in tail if row not in footers]
    suspects = {row: suspect for row, suspect in suspects.items() if row not in footers}
    totals, doubtful = _judge(suspects, tail, lambda: _running_sums(grid, columns, suspects))
    for rows, wording in (
        (totals, "left out {} total {}"),
        (footers, "left out {} footer {}"),
        (doubtful, "kept {} {} that may be a total as data"),
    ):
        if rows:
            quoted = grid.fetch(f"rowid in {tuple(rows[: QUOTED_ROWS + 1])}")
            words = wording.format(*count(len(rows), "row").split())
            grid.notices.append(f"{words}: {quote_rows(list(quoted.values()))}")
    if not totals and not footers:
        return False
    grid.delete(f"rowid in ({_listed(totals + footers)})")
    return True


def _listed(rows: list[int]) -> str:
    """Write a query that gives row ids, which is quick even for very many.

    >>> _listed([3, 7])
    "select unnest('[3, 7]'::bigint[]) as id"
    """
    return f"select unnest('{rows}'::bigint[]) as id"


def _footers(suspects: dict[int, Suspect], tail: list[int], width: int) -> list[int]:
    """List the last rows that hold a remark and nothing else.

    >>> rows = [Suspect(cells, "", False, True, {}) for cells in (["tea", "4"], ["Bo", ""], ["* guess", ""])]
    >>> _footers(dict(enumerate(rows)), [0, 1, 2], 2)
    [2]
    """
    sparse: list[int] = []
    for row in reversed(tail):
        suspect = suspects[row]
        if not suspect.numbers and len(suspect.filled) <= min(2, width // 2):
            sparse.insert(0, row)
            continue
        if suspect.label == "exact" and suspect.is_bare:
            return sparse  # Whatever follows a total is no data.
        earlier = [suspects[other] for other in tail if other < row]
        if any(len(other.filled) * 2 <= width and not other.label for other in earlier):
            return []  # Half-empty rows are usual in this table.
        return list(dropwhile(lambda other: not _REMARK.match("".join(suspects[other].filled[:1])), sparse))
    return []


def _running_sums(
    grid: Grid,
    columns: dict[str, Column],
    suspects: dict[int, Suspect],
) -> dict[int, list[float]]:
    """Add up each column over the other rows between a suspect and the one before; the count comes last.

    >>> _running_sums(*table_samples.typed("item,cost", "tea,4", "jam,5", "Total,9", "Sum,9"), {2: None, 3: None})
    {2: [0.0, 9.0, 2.0]}
    """
    values = [f"{column.sql}::double" if column.is_numeric else "0.0" for column in columns.values()]
    sums = ", ".join(f"coalesce(fsum({value}), 0)" for value in [*values, "1.0"])
    return dict(
        grid.database.execute(f"""
        select id, [{sums}] from (select rowid as place, * from raw)
        asof join ({_listed(list(suspects))}) on place <= id where place < id group by id""").fetchall()
    )


def _judge(
    suspects: dict[int, Suspect],
    tail: list[int],
    between: Callable[[], dict[int, list[float]]],
) -> tuple[list[int], list[int]]:
    """List the suspects that are totals by their looks or their arithmetic, and those that are doubtful.

    >>> table_samples.notices("item,cost", "Total,9", "tea,4", "jam,5")
    ['left out 1 total row: "Total | 9"']
    >>> table_samples.notices("item,cost", "tea,4", "jam,5", ",9")
    ['left out 1 total row: "9"']
    >>> table_samples.notices("item,cost", "tea,4", "jam,5", "Total Care,8")
    []
    """
    plain, unsure = set(), set()
    for row, suspect in suspects.items():
        is_last = [row] == tail[-1:]
        looks_like_total = suspect.label == "exact" and suspect.is_bare and (suspect.has_gaps or is_last)
        may_be_total = suspect.is_bare and (suspect.label or (suspect.has_gaps and is_last))
        if looks_like_total and len(suspect.filled) > 1:
            plain.add(row)
        elif suspect.numbers and (suspect.label == "exact" or may_be_total):
            unsure.add(row)
    totals = sorted(plain)
    doubtful: list[int] = []
    if unsure:
        found, doubtful = _by_arithmetic(suspects, plain, unsure, between())
        totals += found
    # An average or count just below a total goes with it.
    for before, row in zip(tail, tail[1:]):
        words = [cell for cell in suspects[row].filled if Shape(cell).kind == "text"]
        if before in totals and row not in totals and len(words) == 1 and _STATISTIC.fullmatch(words[0]):
            totals.append(row)
    return sorted(totals), doubtful


def _by_arithmetic(
    suspects: dict[int, Suspect], plain: set[int], unsure: set[int], between: dict[int, list[float]]
) -> tuple[list[int], list[int]]:
    """List the unsure rows that add up the rows since an earlier total or all the others, and the doubtful.

    >>> table_samples.notices("item,cost", "a,1", "b,2", "Subtotal,3", "c,4", "Total food,7", "d,9")
    ['left out 2 total rows: "Subtotal | 3", "Total food | 7"']
    """
    # Each list has a sum for every column, and then the number of rows summed.
    zero = [0.0] * (len(next(iter(suspects.values())).cells) + 1)
    own = {
        row: [*(suspect.numbers.get(column, 0.0) for column in range(len(zero) - 1)), 1.0]
        for row, suspect in suspects.items()
        if row not in plain
    }
    data = [values for row, values in own.items() if row not in unsure]
    everything = _added(zero, *between.values(), *data)
    running, starts = zero, [zero]
    totals, doubtful = [], []
    for row, suspect in suspects.items():
        running = _added(running, between.get(row, zero))
        if row in unsure:
            spans = [[now - then for now, then in zip(running, start)] for start in (zero, *starts[-MOST_LEVELS:])]
            numbers = [(column, value) for column, value in suspect.numbers.items() if value]
            agreed, rows = max(
                (sum(abs(value - span[column]) < CENT for column, value in numbers), span[-1])
                for span in (*spans, everything)
            )
            if agreed and _is_convincing(suspect, agreed, rows):
                totals.append(row)
            elif suspect.label == "exact" or (suspect.label and (agreed or suspect.has_gaps)):
                doubtful.append(row)
        if row in plain or totals[-1:] == [row]:
            starts.append(running)
        else:
            running = _added(running, own[row])
    return totals, doubtful


def _added(*sums: list[float]) -> list[float]:
    """Add lists of sums, column by column.

    >>> _added([1.0, 2.0], [10.0, 20.0])
    [11.0, 22.0]
    """
    return [sum(column) for column in zip(*sums)]


def _is_convincing(suspect: Suspect, agreed: int, rows: float) -> bool:
    """Tell whether so many of a row's numbers, agreeing with the sums of so many rows, are more than chance.

    >>> [_is_convincing(Suspect([], "loose", True, False, {1: 3.0}), 1, rows) for rows in (2, 3)]
    [False, True]
    """
    most_agree = agreed * 2 > len(suspect.numbers)
    if suspect.label == "exact":
        is_unmistakable = any(re.match("sub|grand", cell, re.IGNORECASE) for cell in suspect.filled)
        return suspect.is_bare or suspect.has_gaps or (most_agree and (rows > 1 or is_unmistakable))
    if suspect.has_gaps:
        return bool(suspect.label) or rows > 1
    # It is filled like any record, and a record equals the sum of one or two others by chance too often.
    return agreed * 2 >= len(suspect.numbers) and (rows > 2 or (rows == 2 and agreed > 1))
