"""An answer in words: for the user, for the model and for JSON."""

import re
from decimal import Decimal
from itertools import accumulate
from typing import Any

from docchat.events import TypedTable
from docchat.tables.plain_table import draw, spell
from docchat.tables.records import Rows, Sheet, TableReply
from docchat.tables.sql import as_typed
from docchat.utils.text import count, one_line
from docchat.utils.tokens import estimate, head

LONGEST_EXAMPLE = 40
LONGEST_NAME = 80
LONGEST_CROWDED_CELL = 200
"""However many cells share the model's room, each may have so many characters."""
CHARACTERS_A_TOKEN = 2
"""Few, since figures take more tokens than prose."""
CLOSING_LINE_TOKENS = 22
SAMPLE_SIZES = (3, 1, 0)
_COLUMN_NOTICE = re.compile(r'column (".*?"): (.*)', re.DOTALL)
_AMBIGUOUS_EXAMPLE = re.compile(r'^".*"(?= is ambiguous)')


def notices(sheets: list[Sheet]) -> list[str]:
    """List the tables' notices, each after its sheet's or file's name; like remarks on columns are joined.

    >>> notices([Sheet("t", "Pay", {}, 0, ['column "a": is text', 'column "b": is text', "left out 1 row"])])
    ['Pay: columns "a", "b": is text', 'Pay: left out 1 row']
    """
    worded = []
    for sheet in sheets:
        columns_by_remark: dict[str, list[str]] = {}
        first_alike: dict[str, str] = {}  # One example of an ambiguous value serves for all the columns.
        for notice in sheet.notices:
            if found := _COLUMN_NOTICE.fullmatch(notice):
                remark = first_alike.setdefault(_AMBIGUOUS_EXAMPLE.sub("", found[2]), found[2])
                columns_by_remark.setdefault(remark, []).append(found[1])
            else:
                columns_by_remark.setdefault(notice, [])
        for remark, columns in columns_by_remark.items():
            noun = "columns" if len(columns) > 1 else "column"
            subject = f"{noun} {', '.join(columns)}" if columns else ""
            worded.append(": ".join(filter(None, [_source(sheet, len(sheets) > 1), subject, remark])))
    return worded


def _source(sheet: Sheet, is_one_of_many: bool) -> str:
    """Name what a notice is about: a sheet, a later table on a sheet, a file, or a table of a document.

    >>> _source(Sheet("t2_2", "Pay", {}, 0, []), True), _source(Sheet("t", "", {}, 0, [], "p.4"), False)
    ('Pay (t2_2)', 'p.4')
    """
    is_numbered = bool(re.fullmatch(r"t\d*(?:_\d+)?", sheet.table))
    source = one_line(sheet.title or sheet.place)
    needs_name = "_" in sheet.table or (is_one_of_many and not sheet.title)
    if not is_numbered or not needs_name:
        return source
    return f"{source} ({sheet.table})" if source else sheet.table


def shorten(notices: list[str], tokens: int) -> list[str]:
    """Keep the notices that fit in a number of tokens, and count the rest.

    >>> shorten(["left out 1 total row", "left out 2 footer rows"], 8)
    ['left out 1 total row', '1 more notice: /table without SQL lists them all']
    """
    spent = accumulate(estimate(notice) for notice in notices)
    kept = [notice for notice, used in zip(notices, spent) if used <= tokens]
    if rest := len(notices) - len(kept):
        kept.append(f"{count(rest, 'more notice')}: /table without SQL lists them all")
    return kept


def describe(answer: TableReply) -> str:
    """Draw each table's columns with their types and a value.

    >>> print(describe(folder.tables.ask("sales.csv")))
    t: 2 rows
    column  type           example
    ──────  ─────────────  ───────
    region  VARCHAR        North
    cost    DECIMAL(38,2)  10.50
    """
    return "\n\n".join(f"{table.title}\n{draw(table.columns, table.rows)}" for table in column_lists(answer))


def column_lists(answer: TableReply) -> tuple[TypedTable, ...]:
    """List each table's columns with their types and a value.

    >>> column_lists(folder.tables.ask("sales.csv"))[0].rows[0]
    ['region', 'VARCHAR', 'North']
    """
    tables = []
    for sheet, sample in zip(answer.sheets, answer.results):
        rows = []
        for index, (name, sql_type) in enumerate(sheet.columns.items()):
            example = next((row[index] for row in sample.rows if row[index] is not None), None)
            rows.append([name, sql_type, one_line(spell(example), LONGEST_EXAMPLE)])
        heading = f"{spell(sheet.label)}: {count(sheet.row_count, 'row')}"
        tables.append(TypedTable(("column", "type", "example"), ("text", "text", "text"), rows, heading))
    return tuple(tables)


def describe_briefly(answer: TableReply, tokens: int) -> str:
    """List each table's columns for the model, and sample rows if they fit.

    >>> print(describe_briefly(folder.tables.ask("sales.csv"), 500))
    t: 2 rows; region VARCHAR, cost DECIMAL
    North|10.50
    South|4.25
    >>> print(describe_briefly(folder.tables.ask("sales.csv"), 1))
    (cut; for one table's columns, ask: describe t)
    """
    for size in SAMPLE_SIZES:
        lines = []
        for sheet, sample in zip(answer.sheets, answer.results):
            columns = [f"{as_typed(name)} {sql_type.partition('(')[0]}" for name, sql_type in sheet.columns.items()]
            lines.append(f"{sheet.label}: {count(sheet.row_count, 'row')}; {', '.join(columns)}")
            lines += [_line(row, LONGEST_EXAMPLE) for row in sample.rows[:size]]
        text = "\n".join(lines)
        if estimate(text) <= tokens:
            return text
    return f"{head(text, tokens - CLOSING_LINE_TOKENS)}\n(cut; for one table's columns, ask: describe t)".lstrip()


def result_briefly(answer: TableReply, tokens: int) -> str:
    """Give the model as many rows of a result as fit, and say how many were read.

    >>> print(result_briefly(folder.tables.ask("sales.csv", "select range as n from t, range(50) order by 1"), 50))
    (read all 2 rows of t)
    n
    0
    ...
    (... of 100 result rows shown; aggregate, or use LIMIT and OFFSET)
    """
    result = answer.results[0]
    read = ", ".join(f"all {count(sheet.row_count, 'row')} of {sheet.table}" for sheet in answer.sheets)
    opening = [f"(read {read or 'no table'})", head(_line(result.columns, LONGEST_NAME), tokens // 3)]
    if not result.rows:
        return "\n".join([*opening, "(no rows)"])
    left = tokens - estimate("\n".join(opening)) - CLOSING_LINE_TOKENS
    cells = len(result.rows) * len(result.columns)
    longest = max(LONGEST_CROWDED_CELL, tokens * CHARACTERS_A_TOKEN // cells)
    lines: list[str] = []
    for row in result.rows:
        line = _line(row, longest)
        cost = estimate(line + "\n")
        if cost > left:
            if not lines:  # Part of one row is better than none.
                lines.append(head(line, left) + "…")
            break
        left -= cost
        lines.append(line)
    if len(lines) < len(result.rows) or result.is_cut:
        total = f"over {len(result.rows):,}" if result.is_cut else f"{len(result.rows):,}"
        lines.append(f"({len(lines):,} of {total} result rows shown; aggregate, or use LIMIT and OFFSET)")
    return "\n".join(opening + lines)


def _line(values: list[Any], longest: int) -> str:
    r"""Write a row compactly.

    >>> print(_line(["a|b", None, "a long remark"], 8))
    a\|b|NULL|a long …
    """
    cells = []
    for value in values:
        cell = "NULL" if value is None else spell(value)
        if len(cell) > longest:
            cell = cell[: longest - 1] + "…"
        cells.append(cell.replace("|", "\\|"))
    return "|".join(cells)


def as_json(result: Rows) -> dict[str, Any]:
    """Give a result with only the types that JSON has.

    >>> as_json(Rows(["a", "b"], [[Decimal("0.30"), {"n": [Decimal("12")]}]]))
    {'columns': ['a', 'b'], 'rows': [[0.3, {'n': [12]}]]}
    """
    return {"columns": result.columns, "rows": _without_decimals(result.rows)}


def _without_decimals(value: Any) -> Any:
    """Turn decimals into numbers, however deep they lie. One with no decimal places becomes an integer.

    >>> _without_decimals([Decimal("2"), Decimal("2.0")])
    [2, 2.0]
    """
    if isinstance(value, Decimal):
        return float(value) if value.as_tuple().exponent else int(value)
    if isinstance(value, dict):
        return {key: _without_decimals(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_without_decimals(item) for item in value]
    return value
