"""What passes between the app and the process that holds the tables."""

from typing import Any, NamedTuple

from docchat.workspace import Entry

TABLE_SUFFIXES = frozenset({".csv", ".tsv", ".jsonl", ".ndjson", ".xlsx", ".xlsm", ".xls", ".ods"})
MOST_ROWS = 100_000


class TableRequest(NamedTuple):
    """A query on a file. Without SQL it asks for samples.

    >>> TableRequest.from_fields([list(workspace.file("sales.csv")), "from t", 10]).entry.path
    'sales.csv'
    """

    entry: Entry
    sql: str | None = None
    most_rows: int = MOST_ROWS

    @classmethod
    def from_fields(cls, fields: list[Any]) -> "TableRequest":
        """Rebuild a request from the plain lists in which it reaches the worker."""
        entry, *others = fields
        return cls(Entry(*entry), *others)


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

    >>> Answer.from_fields([[], [[["n"], [[2]], False]]])
    Answer(sheets=[], results=[Rows(columns=['n'], rows=[[2]], is_cut=False)])
    """

    sheets: list[Sheet]
    results: list[Rows]

    @classmethod
    def from_fields(cls, fields: list[Any]) -> "Answer":
        """Rebuild an answer from the plain lists in which it leaves the worker."""
        sheets, results = fields
        return cls([Sheet(*sheet) for sheet in sheets], [Rows(*result) for result in results])
