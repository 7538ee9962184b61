"""Read-only SQL over a file's typed tables, in a database that can reach nothing else."""

import json
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from pathlib import Path
from typing import Any

import duckdb

from docchat.errors import DocchatError
from docchat.tables.connection import GIGABYTES, connect
from docchat.tables.records import Answer, Rows, Sheet
from docchat.tables.sql import identifier, literal
from docchat.utils.text import one_line

MOST_CHARACTERS = 20_000_000
SAMPLE_ROWS = 3
TABLE_FUNCTIONS = {"generate_series", "json_each", "json_tree", "pragma_table_info", "range", "unnest"}
_READ_ONLY = "Only one SELECT statement can be run, and only on this file's tables."


class Database:
    """One file's tables in memory, with files, extensions and settings locked away.

    >>> from docchat.tables.load.loader import convert
    >>> database = Database(convert(workspace.file("sales.csv"), Path()), Path())
    >>> database.answer("select sum(cost) from t;", 10).results
    [Rows(columns=['sum("cost")'], rows=[[Decimal('14.75')]], is_cut=False)]
    >>> database.answer(None, 10).results[0].rows
    [['North', Decimal('10.50')], ['South', Decimal('4.25')]]
    >>> for sql in ("select price from t", "from sales", "drop table t", "from read_text('.env')", "selec 1"):
    ...     try:
    ...         database.answer(sql, 10)
    ...     except DocchatError as error:
    ...         print(error)
    Referenced column "price" not found in FROM clause. Columns of t: region, cost.
    Table with name sales does not exist. Tables: t.
    Only one SELECT statement can be run, and only on this file's tables.
    Only one SELECT statement can be run, and only on this file's tables.
    SQL error: syntax error at or near ...
    """

    def __init__(self, sheets: list[Sheet], folder: Path) -> None:
        """Load the Parquet files of a folder, then lock the door."""
        self.sheets = sheets
        self._connection = connection = connect()
        for sheet in sheets:
            file = literal(folder / f"{sheet.table}.parquet")
            connection.execute(f"create table {sheet.table} as from read_parquet({file})")
        for sheet in sheets:
            for name in {sheet.title, sheet.title.strip(), "t1" * (sheet.table == "t")} - {""}:
                with suppress(duckdb.CatalogException):  # A sheet may itself be called t2.
                    connection.execute(f"create view {identifier(name)} as from {sheet.table}")
        connection.execute("set enable_external_access = false; set lock_configuration = true")

    def answer(self, sql: str | None, most_rows: int) -> Answer:
        """Run a query and say which sheets it read; without one, sample every sheet."""
        if sql is None:
            return Answer(self.sheets, [self._run(f"from {each.table}", SAMPLE_ROWS) for each in self.sheets])
        read = self.sheets
        try:
            names = self._check(sql)
            read = [
                sheet
                for sheet in self.sheets
                if names & {sheet.table, sheet.title.lower(), sheet.title.strip().lower(), "t1" * (sheet.table == "t")}
            ]
            return Answer(read, [self._run(sql, most_rows)])
        except duckdb.Error as error:
            raise DocchatError(self._explain(error, read or self.sheets)) from None

    def _check(self, sql: str) -> set[str]:
        """Refuse all but a single SELECT with harmless table functions, and list the tables it names."""
        found = self._connection.execute(f"select json_serialize_sql({literal(sql)})").fetchall()
        tree = json.loads(found[0][0])
        if tree["error"] and tree["error_type"] == "parser":
            raise DocchatError(f"SQL error: {one_line(tree['error_message'], 300)}")
        if tree["error"] or len(tree["statements"]) != 1:
            hint = " A PIVOT must list its values with IN (…)." if "pivot" in sql.lower() else ""
            raise DocchatError(_READ_ONLY + hint)
        nodes = list(_nodes(tree))
        if any(
            node["function"].get("function_name", "").lower() not in TABLE_FUNCTIONS
            for node in nodes
            if node.get("type") == "TABLE_FUNCTION"
        ):
            raise DocchatError(_READ_ONLY)
        return {node["table_name"].lower() for node in nodes if node.get("table_name")}

    def _run(self, sql: str, most_rows: int) -> Rows:
        """Fetch a query's rows until there are too many or they are too large."""
        relation = self._connection.sql(sql)
        columns = relation.columns
        # Python has no faithful type for these, or needs a package for it.
        cells = [
            f"#{number}" + "::varchar" * bool(re.search("TIME ZONE|INTERVAL", str(type)))
            for number, type in enumerate(relation.types, 1)
        ]
        self._connection.execute(f"select {', '.join(cells)} from query({literal(sql)}) limit {most_rows + 1}")
        rows: list[list[Any]] = []
        size = 0
        while row := self._connection.fetchone():
            size += len(str(row))
            if size > MOST_CHARACTERS and not rows:
                raise DocchatError("The result's values are too large to show: select less.")
            if size > MOST_CHARACTERS or len(rows) == most_rows:
                return Rows(columns, rows, is_cut=True)
            rows.append([plain(value) for value in row])
        return Rows(columns, rows)

    def _explain(self, error: duckdb.Error, read: list[Sheet]) -> str:
        """Shorten DuckDB's message, and add the names that would have been right."""
        if isinstance(error, duckdb.OutOfMemoryException):
            return f"The query needs more than its limit of {GIGABYTES} GB of memory."
        first = one_line(re.sub(r"^[\w ]+ Error: ", "", str(error)).partition("\n")[0], 300).rstrip("!.")
        if isinstance(error, duckdb.PermissionException) or first.startswith("Table with name"):
            start = _READ_ONLY if isinstance(error, duckdb.PermissionException) else f"{first}."
            return f"{start} Tables: {', '.join(sheet.label for sheet in self.sheets)}."
        if "extension" in first:
            return "That function needs a DuckDB extension, and none can be loaded."
        if not isinstance(error, duckdb.BinderException):
            return f"SQL error: {first}."
        show_types = "column" not in first.lower()
        lists = (
            f"Columns of {sheet.table}: "
            + one_line(
                ", ".join(
                    (name if name.isidentifier() else identifier(name)) + f" {type}" * show_types
                    for name, type in sheet.columns.items()
                ),
                2000,
            )
            + "."
            for sheet in read
        )
        others = ", ".join(sheet.label for sheet in self.sheets if sheet not in read)
        return f"{first}. {' '.join(lists)}" + f" Other tables: {one_line(others, 500)}." * bool(others)


def _nodes(tree: Any) -> Iterator[dict[str, Any]]:
    """Yield every object in parsed JSON.

    >>> list(_nodes([{"a": {"b": 1}}]))
    [{'a': {'b': 1}}, {'b': 1}]
    """
    waiting = [tree]
    while waiting:
        item = waiting.pop()
        if isinstance(item, dict):
            yield item
            waiting += item.values()
        elif isinstance(item, list):
            waiting += item


def plain(value: Any) -> Any:
    """Give dates as ISO text, and floats to the 15 digits that are free of binary noise.

    >>> import datetime
    >>> plain([0.1 + 0.2, float("inf"), datetime.datetime(2025, 3, 4, 9), {1: b"x"}, Decimal("1.50")])
    [0.3, 'inf', '2025-03-04T09:00:00', {'1': "b'x'"}, Decimal('1.50')]
    """
    if value is None or isinstance(value, (str, int, Decimal)):
        return value
    if isinstance(value, float) and math.isfinite(value):
        return float(f"{value:.15g}")
    if isinstance(value, (list, tuple)):
        return [plain(item) for item in value]
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    return value.isoformat() if hasattr(value, "isoformat") else str(value)
