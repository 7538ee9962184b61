"""The rows that are not data: totals, subtotals, footers and repeats of the header."""

import re
from collections.abc import Callable
from itertools import compress
from typing import NamedTuple

from docchat.tables.grid import Grid
from docchat.tables.infer.columns import Column
from docchat.tables.infer.header import quote_rows
from docchat.tables.infer.numbers import BLANKS
from docchat.tables.infer.shapes import Shape
from docchat.tables.sql import literal
from docchat.utils.text import count

TAIL_ROWS = 12
TELLING_COLUMNS = 30
"""A wide table's rows are judged by so many first columns and the last few."""
CENT = 0.0099
"""A sum agrees with a total if they differ by less than this."""
_WORD = (
    "(?:(?:grand|sub|overall|sous)[- ]?)?(?:totals?|totale|totaal|totalt)|sum|summa|suma|somme|razem"
    "|(?:gesamt|zwischen|end)?summe|(?:ins)?gesamt|итого|всего|[合总總小][计計]|総計|합계|(?:closing|ending) balance"
)
_MARKS = "[[:punct:][:space:]\xa0：]*"
_EXACT = rf"{_MARKS}(?:{_WORD})(?: g[ée]n[ée]ral| geral)?(?: \(.*\))?{_MARKS}"
_LOOSE = rf"{_MARKS}(?:{_WORD})[ :].*|.* (?:{_WORD}){_MARKS}"
_STATISTIC = re.compile(r"(?:average|avg|mean|median|count|min|max|minimum|maximum)\W*", re.IGNORECASE)
_REMARK = re.compile(r"[-*#(`=©_]|.*:|\S+ \S+ \S+|page \d|end\b|\d+ (?:rows?|records?)", re.IGNORECASE)


class Suspect(NamedTuple):
    """A row that may not be data. Its label is "exact" for Total, "loose" for Total Care, or else empty.

    It is bare if it has no description but its label, and has gaps if it leaves a usual description out.

    >>> Suspect(["Total", "", "9"], "exact", True, True, {2: 9.0}).filled
    ['Total', '9']
    """

    cells: list[str]
    label: str
    is_bare: bool
    has_gaps: bool
    numbers: dict[int, float]

    @property
    def filled(self) -> list[str]:
        """The cells that are not empty."""
        return [cell.strip(BLANKS) for cell in self.cells if cell.strip(BLANKS)]


def remove_repeated_headers(grid: Grid) -> None:
    """Remove the rows that repeat the header, as joined exports have.

    >>> from tests.table_samples import grid
    >>> remove_repeated_headers(rows := grid("item,cost", "tea,4", "item,cost"))
    >>> rows.notices
    ['left out 1 repeat of the header']
    """
    same = [
        f"if(contains({cell}, {literal(name)}), trim({cell}, '{BLANKS}') = {literal(name)}, false)"
        for cell, name in grid.names.items()
        if name
    ]
    same = same[-4:]  # The first columns may hold a section's name instead.
    if len(same) > 1 and (repeats := grid.delete(" and ".join(same))):
        grid.notices.append(f"left out {count(repeats, 'repeat')} of the header")


def remove_totals(grid: Grid, columns: dict[str, Column]) -> bool:
    """Remove totals and footers, with a notice of them and of doubtful rows that were kept.

    >>> from tests.table_samples import notices
    >>> print(*notices("item,shop,cost", "Total Care,A,4", "tea,A,5", "A total,,9", "Total,B,1", "Total,,10",
    ...                "Average,,3.3", "Source: the till"), sep="\\n")
    left out 3 total rows: "A total | 9", "Total | 10", "Average | 3.3"
    left out 1 footer row: "Source: the till"
    kept 1 row that may be a total as data: "Total | B | 1"
    """
    cells = list(columns)
    columns = {cell: columns[cell] for cell in cells[:TELLING_COLUMNS] + cells[-3:]}
    suspects, tail = _find_suspects(grid, columns)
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
            quoted = grid.fetch(f"rowid in {tuple(rows[:4])}")
            words = wording.format(*count(len(rows), "row").split())
            grid.notices.append(f"{words}: {quote_rows(list(quoted.values()))}")
    return bool(totals or footers) and bool(grid.delete(f"rowid in ({_listed(totals + footers)})"))


def _listed(rows: list[int]) -> str:
    """Write a query that gives row ids, which is quick even for very many.

    >>> _listed([3, 7])
    "select unnest('[3, 7]'::bigint[]) as id"
    """
    return f"select unnest('{rows}'::bigint[]) as id"


def _find_suspects(grid: Grid, columns: dict[str, Column]) -> tuple[dict[int, Suspect], list[int]]:
    """Describe the rows with a total's label and the last few rows, and list the ids of the latter.

    >>> from tests.table_samples import typed
    >>> _find_suspects(*typed("item,cost", "Total:,4"))
    ({0: Suspect(cells=['Total:', '4'], label='exact', is_bare=True, has_gaps=False, numbers={1: 4.0})}, [0])
    """
    tail = sorted(
        row
        for (row,) in grid.database.execute(f"select rowid from raw order by rowid desc limit {TAIL_ROWS}").fetchall()
    )
    worded = [cell for cell, column in columns.items() if column.type == "VARCHAR" or column.may_misfit]
    described = [cell for cell, column in columns.items() if not column.is_numeric]

    def labelled(pattern: str) -> str:
        """Write the test of whether any cell has a label."""
        tests = (f"regexp_full_match({cell}, {literal(pattern)}, 'i')" for cell in worded)
        return f"coalesce({' or '.join(tests) or 'false'}, false)"

    is_labelled, first_of_tail = labelled(f"{_EXACT}|{_LOOSE}"), min(tail, default=0)
    halves = ", ".join(f"count({cell}) * 2 >= count(*)" for cell in columns)
    first_rows = f"from (from raw limit 200) where not {is_labelled} limit {max(1, grid.row_count // 3)}"
    is_usual = grid.database.execute(f"select {halves} from ({first_rows})").fetchall()[0]
    usual = list(compress(columns, is_usual))
    descriptions = (
        " + ".join(
            f"(coalesce(trim({cell}), '') != '')::int"
            if cell in described
            else f"({cell} is not null and {columns[cell].sql} is null and {cell} not like '=%')::int"
            for cell in dict.fromkeys(described + worded)
        )
        or "0"
    )
    expected = [cell for cell in usual if cell in described or cell == next(iter(columns))]
    gaps = " or ".join(f"coalesce(trim({cell}), '') = ''" for cell in expected) or "false"
    numbers = [f"{column.sql}::double" if column.is_numeric else "null" for column in columns.values()]
    filled = " + ".join(f"coalesce({cell} > ' ', false)::int" for cell in described) or "0"
    # One search of a whole row costs little more than one of a cell, and clears nearly every row.
    has_word = f"regexp_matches(concat({', '.join(worded) or 'null'}), {literal(_WORD)}, 'i')"
    grid.database.execute(f"""
        create or replace table suspects as select rowid as id, * from raw
        where rowid >= {first_of_tail}
              or if({has_word}, if({filled} > 1, {labelled(_EXACT)}, {is_labelled}), false)""")
    found = grid.database.execute(f"""
        select id, [{", ".join(columns)}],
               if({labelled(_EXACT)}, 'exact', if({labelled(_LOOSE)}, 'loose', '')) as label,
               {descriptions} <= (label != '')::int as is_bare, {gaps}, [{", ".join(numbers)}]
        from suspects where is_bare or label = 'exact' or id >= {first_of_tail} order by id""")
    return {
        row: Suspect(
            [cell or "" for cell in cells],
            label,
            is_bare,
            has_gaps,
            {column: value for column, value in enumerate(values) if value is not None},
        )
        for row, cells, label, is_bare, has_gaps, values in found.fetchall()
    }, tail


def _footers(suspects: dict[int, Suspect], tail: list[int], width: int) -> list[int]:
    """List the last rows that hold a remark and nothing else.

    >>> rows = [Suspect(cells, "", False, True, {}) for cells in (["tea", "4"], ["Bo", ""], ["* guess", ""])]
    >>> _footers(dict(enumerate(rows)), [0, 1, 2], 2)
    [2]
    """
    sparse: list[int] = []
    for row in reversed(tail):
        suspect = suspects[row]
        if suspect.numbers or len(suspect.filled) * 2 > width or len(suspect.filled) > 2:
            follows_total = suspect.label == "exact" and suspect.is_bare
            while sparse and not follows_total and not _REMARK.match("".join(suspects[sparse[0]].filled[:1])):
                del sparse[0]
            is_usual = any(
                len(suspects[other].filled) * 2 <= width and not suspects[other].label for other in tail if other < row
            )
            return [] if is_usual and not follows_total else sparse
        sparse.insert(0, row)
    return []


def _running_sums(
    grid: Grid,
    columns: dict[str, Column],
    suspects: dict[int, Suspect],
) -> dict[int, list[float]]:
    """Add up each column over the other rows between a suspect and the one before; the count comes last.

    >>> from tests.table_samples import typed
    >>> _running_sums(*typed("item,cost", "tea,4", "jam,5", "Total,9", "Sum,9"), {2: None, 3: None})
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

    >>> from tests.table_samples import notices
    >>> notices("item,cost", "Total,9", "tea,4", "jam,5"), notices("item,cost", "tea,4", "jam,5", ",9")
    (['left out 1 total row: "Total | 9"'], ['left out 1 total row: "9"'])
    >>> notices("item,cost", "tea,4", "jam,5", "Total Care,8")
    []
    """
    totals: list[int] = []
    for row, suspect in suspects.items():
        if (
            suspect.label == "exact"
            and suspect.is_bare
            and len(suspect.filled) > 1
            and (suspect.has_gaps or row == tail[-1])
        ):
            totals.append(row)
    plain = set(totals)
    unsure = {
        row
        for row, suspect in suspects.items()
        if row not in plain
        and suspect.numbers
        and (
            suspect.label == "exact" or (suspect.is_bare and (suspect.label or (suspect.has_gaps and row == tail[-1])))
        )
    }
    doubtful: list[int] = []
    if unsure:
        found, doubtful = _by_arithmetic(suspects, plain, unsure, between())
        totals += found
    for before, row in zip(tail, tail[1:]):
        words = [cell for cell in suspects[row].filled if Shape(cell).kind == "text"]
        if before in totals and row not in totals and len(words) == 1 and _STATISTIC.fullmatch(words[0]):
            totals.append(row)
    return sorted(totals), doubtful


def _by_arithmetic(
    suspects: dict[int, Suspect], plain: set[int], unsure: set[int], between: dict[int, list[float]]
) -> tuple[list[int], list[int]]:
    """List the unsure rows that add up the rows since an earlier total or all the others, and the doubtful.

    >>> from tests.table_samples import notices
    >>> notices("item,cost", "a,1", "b,2", "Subtotal,3", "c,4", "Total food,7", "d,9")
    ['left out 2 total rows: "Subtotal | 3", "Total food | 7"']
    """
    zero = [0.0] * (len(next(iter(suspects.values())).cells) + 1)
    own = {
        row: [*(suspect.numbers.get(column, 0.0) for column in range(len(zero) - 1)), 1.0]
        for row, suspect in suspects.items()
        if row not in plain
    }
    data = [values for row, values in own.items() if row not in unsure]
    everything = [sum(values) for values in zip(zero, *between.values(), *data)]
    running, starts = zero, [zero]
    totals, doubtful = [], []
    for row, suspect in suspects.items():
        running = [sum(pair) for pair in zip(running, between.get(row, zero))]
        if row in unsure:
            spans = [[now - then for now, then in zip(running, start)] for start in (zero, *starts[-20:])]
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
            running = [sum(pair) for pair in zip(running, own[row])]
    return totals, doubtful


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
    return agreed * 2 >= len(suspect.numbers) and (rows > 2 or (rows == 2 and agreed > 1))
