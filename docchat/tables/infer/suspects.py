"""The rows that may not be data: those with a total's label, and the last few."""

from itertools import compress
from typing import NamedTuple

from docchat.tables.grid import Grid
from docchat.tables.infer.column import Column
from docchat.tables.infer.numbers import BLANKS
from docchat.tables.sql import literal

TAIL_ROWS = 12
TELLING_COLUMNS, TELLING_LAST_COLUMNS = 30, 3
"""A wide table's rows are judged by so many first and last columns."""
OPENING_ROWS = 200
"""A column is usually filled if it is in half of so many first rows."""
_WORD = (
    "(?:(?:grand|sub|overall|sous)[- ]?)?(?:totals?|totale|totaal|totalt)|sum|summa|suma|somme|razem"
    "|(?:gesamt|zwischen|end)?summe|(?:ins)?gesamt|итого|всего|[合总總小][计計]|総計|합계|(?:closing|ending) balance"
)
_MARKS = "[[:punct:][:space:]\xa0：]*"
_EXACT = rf"{_MARKS}(?:{_WORD})(?: g[ée]n[ée]ral| geral)?(?: \(.*\))?{_MARKS}"
_LOOSE = rf"{_MARKS}(?:{_WORD})[ :].*|.* (?:{_WORD}){_MARKS}"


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


def find_suspects(grid: Grid, columns: dict[str, Column]) -> tuple[dict[int, Suspect], list[int]]:
    """Describe the rows with a total's label and the last few rows, and list the ids of the latter.

    >>> find_suspects(*table_samples.typed("item,cost", "Total:,4"))
    ({0: Suspect(cells=['Total:', '4'], label='exact', is_bare=True, has_gaps=False, numbers={1: 4.0})}, [0])
    """
    last_rows = grid.database.execute(f"select rowid from raw order by rowid desc limit {TAIL_ROWS}").fetchall()
    tail = sorted(row for (row,) in last_rows)
    first_of_tail = min(tail, default=0)
    worded = [cell for cell, column in columns.items() if column.type == "VARCHAR" or column.may_misfit]
    described = [cell for cell, column in columns.items() if not column.is_numeric]
    is_exact, is_loose = _any_matches(worded, _EXACT), _any_matches(worded, _LOOSE)
    is_labelled = _any_matches(worded, f"{_EXACT}|{_LOOSE}")
    filled = " + ".join(f"coalesce({cell} > ' ', false)::int" for cell in described) or "0"
    # One search of a whole row costs little more than one of a cell, and clears nearly every row.
    has_word = f"regexp_matches(concat({', '.join(worded) or 'null'}), {literal(_WORD)}, 'i')"
    grid.database.execute(f"""
        create or replace table suspects as select rowid as id, * from raw
        where rowid >= {first_of_tail} or if({has_word}, if({filled} > 1, {is_exact}, {is_labelled}), false)""")
    numbers = [f"{column.sql}::double" if column.is_numeric else "null" for column in columns.values()]
    found = grid.database.execute(f"""
        select id, [{", ".join(columns)}], if({is_exact}, 'exact', if({is_loose}, 'loose', '')) as label,
               {_descriptions(columns)} <= (label != '')::int as is_bare,
               {_has_gaps(grid, columns, is_labelled)}, [{", ".join(numbers)}]
        from suspects where is_bare or label = 'exact' or id >= {first_of_tail} order by id""")
    suspects = {}
    for row, cells, label, is_bare, has_gaps, values in found.fetchall():
        figures = {column: value for column, value in enumerate(values) if value is not None}
        suspects[row] = Suspect([cell or "" for cell in cells], label, is_bare, has_gaps, figures)
    return suspects, tail


def _any_matches(cells: list[str], pattern: str) -> str:
    """Write the test of whether any of some cells matches a pattern, in any letter case.

    >>> print(_any_matches(["c0"], "sum"))
    coalesce(regexp_full_match(c0, 'sum', 'i'), false)
    """
    tests = (f"regexp_full_match({cell}, {literal(pattern)}, 'i')" for cell in cells)
    return f"coalesce({' or '.join(tests) or 'false'}, false)"


def _descriptions(columns: dict[str, Column]) -> str:
    """Write the count of a row's cells that describe it: all but numbers, empty cells and uncalculated formulas.

    >>> grid, columns = table_samples.typed("item,shop,cost", "tea,A,4", "Total,,4")
    >>> grid.compute(f"list({_descriptions(columns)})")
    [[2, 1]]
    """
    tests = []
    for cell, column in columns.items():
        if not column.is_numeric:
            tests.append(f"(coalesce(trim({cell}), '') != '')::int")
        elif column.may_misfit:
            tests.append(f"({cell} is not null and {column.sql} is null and {cell} not like '=%')::int")
    return " + ".join(tests) or "0"


def _has_gaps(grid: Grid, columns: dict[str, Column], is_labelled: str) -> str:
    """Write the test of whether a row leaves empty the first column, or a description, that most rows fill.

    >>> print(_has_gaps(*table_samples.typed("item,note,cost", "tea,,4"), "false"))
    coalesce(trim(c0), '') = ''
    """
    is_half_filled = ", ".join(f"count({cell}) * 2 >= count(*)" for cell in columns)
    # Only the first third, or a short table's totals and footers would set the standard.
    first_rows = f"from (from raw limit {OPENING_ROWS}) where not {is_labelled} limit {max(1, grid.row_count // 3)}"
    usual = compress(columns, grid.database.execute(f"select {is_half_filled} from ({first_rows})").fetchall()[0])
    first_cell = next(iter(columns))
    expected = [cell for cell in usual if cell == first_cell or not columns[cell].is_numeric]
    return " or ".join(f"coalesce(trim({cell}), '') = ''" for cell in expected) or "false"
