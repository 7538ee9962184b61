"""The table tool."""

import re
from itertools import islice
from typing import Annotated

from docchat.tools.base import PREVIEW_CHARACTERS, Argument, Result, require_safe, tool
from docchat.tools.context import current
from docchat.utils.text import count
from docchat.utils.tokens import estimate

MOST_ROWS_FOR_MODEL = 1000
MOST_WORDS_IN_A_RANGE = 5
LEAST_KEPT_BACK, NOTICE_MARGIN = 150, 30
"""Tokens of the model's room that go to notices and to the framing round them."""


@tool(mcp=True, style="table", notices="assumption")
def table(
    path: Annotated[str, Argument("path", "file, glob, or 'a.pdf p.40'")],
    sql: Annotated[str | None, Argument("text", "DuckDB SELECT from t; omit to see columns")] = None,
) -> Result:
    """Count, sum or filter a spreadsheet, CSV or JSONL.

    >>> print(table("sales.csv", "select count(*) as sales, sum(cost) as cost from t"))
    sales   cost
    ─────  ─────
        2  14.75
    >>> print(table("sales.csv").for_model)
    t: 2 rows; region VARCHAR, cost DECIMAL
    North|10.50
    South|4.25
    >>> _ = Path("fees.md").write_text("Item | Cost\\nTea | 4\\n\\nItem | Fee\\nJam | 5\\n")
    >>> table("fees.md", "4-5 select Fee from t").data["rows"]
    [[5]]
    >>> long = table("sales.csv", "select repeat('x', 500000) from range(101)")
    >>> len(long.text), long.notices
    (100000, ('the result was cut to its first 39 rows; aggregate, or use LIMIT and OFFSET',))
    """
    require_safe(path)
    from docchat.tables import format as wording
    from docchat.tables.plain_table import draw, with_kinds
    from docchat.tables.records import MOST_ROWS

    context = current()
    part, sql = _take_range(sql or "")
    if part:
        path = f"{path} {part}"
    most_rows = MOST_ROWS_FOR_MODEL if context.by_model else MOST_ROWS
    answer = context.folder.tables.ask(path, sql or None, context.job, most_rows)
    notices = [*answer.notices, *wording.notices(answer.sheets)]
    if sql or context.by_model:
        notices = wording.shorten(notices, context.room // 2)
    # The notices reach the model too, but never leave the rows less than a third of the room.
    kept_back = max(LEAST_KEPT_BACK, estimate("\n".join(notices)) + NOTICE_MARGIN)
    room = max(context.room // 3, context.room - kept_back)
    if not sql:
        briefly, tables = wording.describe_briefly(answer, room), wording.column_lists(answer)
        return Result(wording.describe(answer), briefly, notices=tuple(notices), tables=tables)
    result = answer.results[0]
    if result.is_cut:
        kept = count(len(result.rows), "row")
        notices.append(f"the result was cut to its first {kept}; aggregate, or use LIMIT and OFFSET")
    text = draw(result.columns, result.rows)
    return Result(
        text[:PREVIEW_CHARACTERS],
        wording.result_briefly(answer, room),
        notices=tuple(notices),
        data=wording.as_json(result),
        tables=(with_kinds(result.columns, result.rows),),
        everything=(lambda: iter([text])) if len(text) > PREVIEW_CHARACTERS else None,
    )


def _take_range(line: str) -> tuple[str, str]:
    """Take a range off the start of what follows the path.

    >>> _take_range("pages 40 to 41 select 1"), _take_range("p.ii"), _take_range(" select 1")
    (('pages 40 to 41', 'select 1'), ('p.ii', ''), ('', 'select 1'))
    """
    from docchat.documents.ranges import parse_range

    line = line.strip()
    ends = [word.end() for word in islice(re.finditer(r"\S+", line), MOST_WORDS_IN_A_RANGE)]
    for end in reversed(ends):
        if parse_range(line[:end]) or re.fullmatch(r"(?i)p\.[ivxlc]+", line[:end]):
            return line[:end], line[end:].strip()
    return "", line
