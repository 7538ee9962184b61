"""What passes between the app and the process that holds the tables."""

from typing import Any, NamedTuple

from docchat.workspace import Entry

TABLE_SUFFIXES = frozenset({".csv", ".tsv", ".jsonl", ".ndjson", ".xlsx", ".xlsm", ".xls", ".ods"})
MOST_ROWS = 100_000


class TableRequest(NamedTuple):
    """A query on a file, and the folder in which its typed tables are kept. Without SQL it asks for samples.

    >>> TableRequest(workspace.file("sales.csv"), "cache").sql is None
    True
    """

    entry: Entry
    cache: str
    sql: str | None = None
    most_rows: int = MOST_ROWS


class Sheet(NamedTuple):
    """One typed table. `table` is t, t2, t3…, and `title` is the sheet's own name if it has one.

    >>> Sheet("t2", "Budgets", {"cost": "DECIMAL"}, 3, []).label
    't2 (sheet "Budgets")'
    """

    table: str
    title: str
    columns: dict[str, str]
    row_count: int
    notices: list[str]

    @property
    def label(self) -> str:
        """Both names of the table."""
        return f'{self.table} (sheet "{self.title}")' if self.title else self.table


class Rows(NamedTuple):
    """A query's result: None, bool, int, float, Decimal, str, list and dict values. A cut one has more rows.

    >>> Rows(["n"], [[2]]).is_cut
    False
    """

    columns: list[str]
    rows: list[list[Any]]
    is_cut: bool = False


class Answer(NamedTuple):
    """The sheets that were read. With them come a query's one result, or else a sample of each sheet.

    >>> Answer([], [Rows(["n"], [[2]])]).results[0].rows
    [[2]]
    """

    sheets: list[Sheet]
    results: list[Rows]
