"""An answer in words: for the user, for the model and for JSON."""

from decimal import Decimal
from itertools import accumulate
from typing import Any

from docchat.tables.plain_table import draw, spell
from docchat.tables.records import Answer, Rows, Sheet
from docchat.utils.text import count, one_line
from docchat.utils.tokens import estimate, head


def notices(sheets: list[Sheet]) -> list[str]:
    """List the sheets' notices, naming the sheet if it has a name; like remarks on columns are joined.

    >>> notices([Sheet("t", "Pay", {}, 0, ['column "a": is text', 'column "b": is text', "left out 1 row"])])
    ['Pay: columns "a", "b": is text', 'Pay: left out 1 row']
    """
    worded = []
    for sheet in sheets:
        alike: dict[str, list[str]] = {}
        for notice in sheet.notices:
            name, _, remark = notice.partition('": ') if notice.startswith('column "') else ("", "", notice)
            alike.setdefault(remark, []).extend([name.removeprefix("column ") + '"'] if name else [])
        for remark, names in alike.items():
            subject = f"column{'s' * (len(names) > 1)} {', '.join(names)}: " if names else ""
            worded.append(f"{one_line(sheet.title)}: " * bool(sheet.title) + subject + remark)
    return worded


def shorten(notices: list[str], tokens: int) -> list[str]:
    """Keep the notices that fit in a number of tokens, and count the rest.

    >>> shorten(["left out 1 total row", "left out 2 footer rows"], 8)
    ['left out 1 total row', '1 more notice: /table without SQL lists them all']
    """
    spent = accumulate(estimate(notice) for notice in notices)
    kept = [notice for notice, used in zip(notices, spent) if used <= tokens]
    rest = len(notices) - len(kept)
    return [*kept, f"{count(rest, 'more notice')}: /table without SQL lists them all"] if rest else kept


def describe(answer: Answer) -> str:
    """Draw each sheet's columns with their types and a value.

    >>> from tests.table_samples import SALES
    >>> print(describe(SALES))
    t: 2 rows
    column  type           example
    ──────  ─────────────  ───────
    region  VARCHAR        North
    cost    DECIMAL(38,2)  10.50
    """
    drawn = []
    for sheet, sample in zip(*answer):
        examples = [
            next((spell(row[index]) for row in sample.rows if row[index] is not None), "")
            for index in range(len(sheet.columns))
        ]
        rows = [(*column, one_line(example, 40)) for column, example in zip(sheet.columns.items(), examples)]
        drawn.append(
            f"{spell(sheet.label)}: {count(sheet.row_count, 'row')}\n" + draw(["column", "type", "example"], rows)
        )
    return "\n\n".join(drawn)


def describe_briefly(answer: Answer, tokens: int) -> str:
    """List each sheet's columns for the model, and sample rows if they fit.

    >>> from tests.table_samples import SALES
    >>> print(describe_briefly(SALES, 500))
    t: 2 rows; region VARCHAR, cost DECIMAL
    North|10.50
    South|4.25
    >>> print(describe_briefly(SALES, 1))
    (cut; for one table's columns, ask: describe t)
    """
    for samples in (3, 1, 0):
        lines = []
        for sheet, sample in zip(*answer):
            columns = ", ".join(
                (name if name.isidentifier() else f'"{name}"') + " " + type.partition("(")[0]
                for name, type in sheet.columns.items()
            )
            lines += [
                f"{sheet.label}: {count(sheet.row_count, 'row')}; {columns}",
                *(_line(row, 40) for row in sample.rows[:samples]),
            ]
        if estimate(text := "\n".join(lines)) <= tokens:
            return text
    return f"{head(text, tokens - 20)}\n(cut; for one table's columns, ask: describe t)".lstrip()


def result_briefly(answer: Answer, tokens: int) -> str:
    """Give the model as many rows of a result as fit, and say how many were read.

    >>> from tests.table_samples import SALES
    >>> print(result_briefly(Answer(SALES.sheets, [Rows(["n", "m"], [[n, -n] for n in range(100)])]), 50))
    (read all 2 rows of t)
    n|m
    0|0
    ...
    (... of 100 result rows shown; aggregate, or use LIMIT and OFFSET)
    """
    result = answer.results[0]
    read = ", ".join(f"all {count(sheet.row_count, 'row')} of {sheet.table}" for sheet in answer.sheets)
    lines = [f"(read {read or 'no table'})", head(_line(result.columns, 80), tokens // 3)]
    left = tokens - estimate("\n".join(lines)) - 22
    longest = max(200, tokens * 2 // max(1, len(result.rows) * len(result.columns)))
    for row in result.rows:
        line = _line(row, longest)
        if estimate(line) > left:
            lines += [head(line, left) + "…"] * (len(lines) == 2)
            break
        left -= estimate(line)
        lines.append(line)
    shown, total = len(lines) - 2, f"{'over ' * result.is_cut}{len(result.rows):,}"
    if shown < len(result.rows) or result.is_cut:
        lines.append(f"({shown:,} of {total} result rows shown; aggregate, or use LIMIT and OFFSET)")
    return "\n".join(lines if result.rows else [*lines, "(no rows)"])


def _line(values: list[Any], longest: int) -> str:
    r"""Write a row compactly.

    >>> print(_line(["a|b", None, "a long remark"], 8))
    a\|b|NULL|a long …
    """
    cells = ("NULL" if value is None else spell(value) for value in values)
    return "|".join((cell if len(cell) <= longest else cell[: longest - 1] + "…").replace("|", "\\|") for cell in cells)


def as_json(result: Rows) -> dict[str, Any]:
    """Give a result with only the types that JSON has.

    >>> as_json(Rows(["a", "b"], [[Decimal("0.30"), {"n": [Decimal("12")]}]]))
    {'columns': ['a', 'b'], 'rows': [[0.3, {'n': [12]}]]}
    """

    def convert(value: Any) -> Any:
        """Turn decimals into numbers, however deep they lie."""
        if isinstance(value, Decimal):
            return float(value) if value.as_tuple().exponent else int(value)
        if isinstance(value, dict):
            return {key: convert(item) for key, item in value.items()}
        return [convert(item) for item in value] if isinstance(value, list) else value

    return {"columns": result.columns, "rows": convert(result.rows)}
