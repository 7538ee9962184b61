"""What passes between the app and the worker that holds the tables."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from docchat.workspace import Entry

TABLE_SUFFIXES = frozenset({".csv", ".tsv", ".jsonl", ".ndjson", ".xlsx", ".xlsm", ".xls", ".ods"})
MOST_ROWS = 100_000


class PrintedTable(NamedTuple):
    """A table taken from a document's text. Without `names`, its header is still to be found among its rows.

    >>> PrintedTable("t", "p.4", ["item", "2025"], [["Revenue", "5"]], scale="in thousands").place
    'p.4'
    """

    table: str
    place: str
    names: list[str]
    rows: list[list[str]]
    caption: str = ""
    scale: str = ""
    """The document's own words for the size of its figures."""
    decimal_mark: str = ""
    """The mark that the document uses, if it shows one."""


class TableFile(NamedTuple):
    """A file to load. The worker reads a spreadsheet itself, and is handed the `printed` tables of a document.

    >>> TableFile.from_fields([list(workspace.file("sales.csv")), []]).entry.path
    'sales.csv'
    """

    entry: Entry
    printed: Sequence[PrintedTable] = ()

    @classmethod
    def from_fields(cls, fields: Sequence[Any]) -> "TableFile":
        """Rebuild one from the plain lists in which it reaches the worker."""
        entry, printed = fields
        return cls(Entry(*entry), [PrintedTable(*table) for table in printed])


class TableRequest(NamedTuple):
    """A query on one file, or on the files of a glob. Without SQL it asks for samples.

    >>> TableRequest.from_fields([[[list(workspace.file("sales.csv")), []]], "from t", 10, False]).sql
    'from t'
    """

    files: list[TableFile]
    sql: str | None = None
    most_rows: int = MOST_ROWS
    is_glob: bool = False

    @classmethod
    def from_fields(cls, fields: Sequence[Any]) -> "TableRequest":
        """Rebuild a request from the plain lists in which it reaches the worker."""
        files, *others = fields
        return cls([TableFile.from_fields(file) for file in files], *others)


class Sheet(NamedTuple):
    """One typed table. `table` is its name in SQL, and `title` is the name of the sheet that it is on, if any.

    >>> Sheet("t2", "Budgets", {"cost": "DECIMAL"}, 3, []).label
    't2 (sheet "Budgets")'
    >>> Sheet("t", "", {"cost": "DECIMAL"}, 3, [], place="p.4", caption="Fees").label
    't (p.4, "Fees")'
    """

    table: str
    title: str
    columns: dict[str, str]
    row_count: int
    notices: list[str]
    place: str = ""
    """Its page or line in a document, or its file among several."""
    caption: str = ""
    """The words above it, where they tell it from other tables."""
    aliases: Sequence[str] = ()
    habits: Sequence[str] = ()
    """The decimal marks and the orders of day and month that its cells prove."""

    @property
    def label(self) -> str:
        """Its name, and where it comes from."""
        details = [self.place] if self.place else []
        if self.title:
            details.append(f'sheet "{self.title}"')
        if self.caption:
            details.append(f'"{self.caption}"')
        return f"{self.table} ({', '.join(details)})" if details else self.table


class Rows(NamedTuple):
    """A query's result: None, bool, int, float, Decimal, str, list and dict values. A cut one has more rows.

    >>> folder.tables.ask("sales.csv", "select region from t", most_rows=1).results[0]
    Rows(columns=['region'], rows=[['North']], is_cut=True)
    """

    columns: list[str]
    rows: list[list[Any]]
    is_cut: bool = False


class TableReply(NamedTuple):
    """The sheets that were read. With them come a query's one result, or else a sample of each sheet.

    `notices` are about the files as a whole; each sheet has its own too.

    >>> TableReply.from_fields([[], [[["n"], [[2]], False]], []]).results
    [Rows(columns=['n'], rows=[[2]], is_cut=False)]
    """

    sheets: list[Sheet]
    results: list[Rows]
    notices: Sequence[str] = ()

    @classmethod
    def from_fields(cls, fields: Sequence[Any]) -> "TableReply":
        """Rebuild an answer from the plain lists in which it leaves the worker."""
        sheets, results, notices = fields
        return cls([Sheet(*sheet) for sheet in sheets], [Rows(*result) for result in results], notices)
