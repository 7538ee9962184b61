"""Read-only SQL over typed tables, in a database that can reach nothing else."""

import json
import math
import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any

import duckdb

from docchat.errors import DocchatError
from docchat.tables.connection import GIGABYTES, connect
from docchat.tables.records import Rows, Sheet, TableReply
from docchat.tables.sql import as_typed, identifier, literal
from docchat.tables.union import StoredSheet, odd_one_out, unite
from docchat.utils.text import one_line
from docchat.workspace.walk import some

MOST_CHARACTERS = 20_000_000
SAMPLE_ROWS = 3
LONGEST_MESSAGE = 300
LONGEST_LIST = 2000
TABLE_FUNCTIONS = {"generate_series", "json_each", "json_tree", "pragma_table_info", "range", "unnest"}
_READ_ONLY = "Only one SELECT statement can be run, and only on this file's tables."


class Database:
    """Typed tables in memory, with files, extensions and settings locked away.

    >>> from docchat.tables.load.loader import convert
    >>> database = Database([(convert(workspace.file("sales.csv"), Path())[0], Path("t.parquet"))])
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

    def __init__(self, stored: Sequence[StoredSheet], is_glob: bool = False, notices: Sequence[str] = ()) -> None:
        """Load the tables, then lock the door. Those of a glob also make `t`, if they have the same columns."""
        self.sheets = [sheet for sheet, _ in stored]
        self._notices = list(notices)
        self._united: list[Sheet] = []
        self._why_no_t = ""
        self._connection = connection = connect()
        for sheet, file in stored:
            connection.execute(f"create table {identifier(sheet.table)} as from read_parquet({literal(file)})")
        if is_glob:
            self._why_no_t = odd_one_out(self.sheets)
            if not self._why_no_t:
                self._united = self.sheets
                self.sheets = [unite(connection, self._united), *self._united]
        self._named = {sheet.table.lower(): sheet for sheet in self.sheets}
        for sheet in self.sheets:
            for alias in sheet.aliases:
                if alias.lower() not in self._named:  # A sheet may itself be called t2.
                    self._named[alias.lower()] = sheet
                    connection.execute(f"create view {identifier(alias)} as from {identifier(sheet.table)}")
        connection.execute("set enable_external_access = false; set lock_configuration = true")

    def answer(self, sql: str | None, most_rows: int) -> TableReply:
        """Run a query and say which tables it read; without one, sample the tables."""
        if sql is None:
            return self._samples()
        read = self.sheets
        try:
            named = [self._named.get(name) for name in self._check(sql)]
            read = [sheet for sheet in self.sheets if sheet in named]
            result = self._run(sql, most_rows)
        except duckdb.Error as error:
            raise DocchatError(self._explain(error, read or self.sheets)) from None
        is_of_all = bool(self._united) and self.sheets[0] in read
        return TableReply(read, [result], self._notices + (self._files_notices(but=read) if is_of_all else []))

    def _samples(self) -> TableReply:
        """Sample each table or, where `t` has the rows of all the files, that alone."""
        sheets, notices = self.sheets, list(self._notices)
        if self._united:
            sheets = self.sheets[:1]
            notices.append(f"each file is also a table: {some([as_typed(sheet.table) for sheet in self._united])}")
            notices += self._files_notices(but=[])
        return TableReply(
            sheets, [self._run(f"from {identifier(sheet.table)}", SAMPLE_ROWS) for sheet in sheets], notices
        )

    def _files_notices(self, but: list[Sheet]) -> list[str]:
        """List the notices of the files whose rows are in `t`; what several of them have is said once."""
        paths: dict[str, list[str]] = {}
        for sheet in self._united:
            for notice in sheet.notices if sheet not in but else ():
                paths.setdefault(notice, []).append(sheet.place)
        return [f"{some(alike)}: {notice}" for notice, alike in paths.items()]

    def _check(self, sql: str) -> set[str]:
        """Refuse all but a single SELECT with harmless table functions, and list the tables it names."""
        found = self._connection.execute(f"select json_serialize_sql({literal(sql)})").fetchall()
        tree = json.loads(found[0][0])
        if tree["error"] and tree["error_type"] == "parser":
            raise DocchatError(f"SQL error: {one_line(tree['error_message'], LONGEST_MESSAGE)}")
        if tree["error"] or len(tree["statements"]) != 1:
            hint = " A PIVOT must list its values with IN (…)." if "pivot" in sql.lower() else ""
            raise DocchatError(_READ_ONLY + hint)
        nodes = list(_nodes(tree))
        calls = [node["function"] for node in nodes if node.get("type") == "TABLE_FUNCTION"]
        if not {call.get("function_name", "").lower() for call in calls} <= TABLE_FUNCTIONS:
            raise DocchatError(_READ_ONLY)
        return {node["table_name"].lower() for node in nodes if node.get("table_name")}

    def _run(self, sql: str, most_rows: int) -> Rows:
        """Fetch a query's rows until there are too many or they are too large."""
        relation = self._connection.sql(sql)
        columns = relation.columns
        # Python has no faithful type for these, or needs a package for it.
        cells = [
            f"#{number}::varchar" if re.search("TIME ZONE|INTERVAL", str(sql_type)) else f"#{number}"
            for number, sql_type in enumerate(relation.types, 1)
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
        first_line = re.sub(r"^[\w ]+ Error: ", "", str(error)).partition("\n")[0]
        message = one_line(first_line, LONGEST_MESSAGE).rstrip("!.")
        if isinstance(error, duckdb.PermissionException):
            return f"{_READ_ONLY} Tables: {_labels(self.sheets)}."
        if self._why_no_t and message.lower().startswith("table with name t does not"):
            return f"There is no t, because {self._why_no_t}. Tables: {_labels(self.sheets)}."
        if message.startswith("Table with name"):
            return f"{message}. Tables: {_labels(self.sheets)}."
        if "extension" in message:
            return "That function needs a DuckDB extension, and none can be loaded."
        if not isinstance(error, duckdb.BinderException):
            return f"SQL error: {message}."
        # A fault that is not about a column's name is most likely about its type.
        sentences = [f"{message}.", *(_columns(sheet, "column" not in message.lower()) for sheet in read)]
        if others := [sheet for sheet in self.sheets if sheet not in read]:
            sentences.append(f"Other tables: {_labels(others)}.")
        return " ".join(sentences)


def _labels(sheets: list[Sheet]) -> str:
    """List some tables for an error message.

    >>> _labels([Sheet("t", "Pay", {}, 0, []), Sheet("t2", "", {}, 0, [])])
    't (sheet "Pay"), t2'
    """
    return one_line(", ".join(sheet.label for sheet in sheets), LONGEST_LIST)


def _columns(sheet: Sheet, with_types: bool) -> str:
    """List a table's columns for an error message.

    >>> _columns(Sheet("t", "", {"unit cost": "BIGINT"}, 0, []), with_types=True)
    'Columns of t: "unit cost" BIGINT.'
    """
    names = [as_typed(name) for name in sheet.columns]
    if with_types:
        names = [f"{name} {sql_type}" for name, sql_type in zip(names, sheet.columns.values())]
    return f"Columns of {sheet.table}: {one_line(', '.join(names), LONGEST_LIST)}."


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
