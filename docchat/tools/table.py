"""The table tool."""

from typing import Annotated

from docchat.tools.base import PREVIEW_CHARACTERS, Argument, Result, require_safe, tool
from docchat.tools.context import current
from docchat.utils.text import count
from docchat.utils.tokens import estimate

MOST_ROWS_FOR_MODEL = 1000


@tool(mcp=True, style="table", notices="assumption")
def table(
    path: Annotated[str, Argument("path")],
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
    >>> long = table("sales.csv", "select repeat('x', 500000) from range(101)")
    >>> len(long.text), long.notices
    (100000, ('the result was cut to its first 39 rows; aggregate, or use LIMIT and OFFSET',))
    """
    require_safe(path)
    from docchat.tables import format as wording
    from docchat.tables.plain_table import draw
    from docchat.tables.records import MOST_ROWS

    context = current()
    sql = sql.strip() or None if sql else None
    most_rows = MOST_ROWS_FOR_MODEL if context.by_model else MOST_ROWS
    answer = context.folder.tables.ask(path, sql, context.job, most_rows)
    notices = wording.notices(answer.sheets)
    if sql or context.by_model:
        notices = wording.shorten(notices, context.room // 2)
    room = max(context.room // 3, context.room - max(150, estimate("\n".join(notices)) + 30))
    if sql is None:
        for_model = wording.describe_briefly(answer, room)
        return Result(wording.describe(answer), for_model, notices=tuple(notices))
    result = answer.results[0]
    if result.is_cut:
        notices.append(
            f"the result was cut to its first {count(len(result.rows), 'row')}; aggregate, or use LIMIT and OFFSET"
        )
    text = draw(result.columns, result.rows)
    return Result(
        text[:PREVIEW_CHARACTERS],
        wording.result_briefly(answer, room),
        notices=tuple(notices),
        data=wording.as_json(result),
        everything=(lambda: iter([text])) if len(text) > PREVIEW_CHARACTERS else None,
    )
