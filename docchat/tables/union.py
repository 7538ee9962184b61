"""The tables of several files in one database: each under its file's name, and all their rows as `t`."""

import re
from collections import Counter
from pathlib import Path, PurePosixPath

from docchat.tables.connection import Connection
from docchat.tables.records import Sheet
from docchat.tables.sql import NUMERIC_TYPES, identifier, literal
from docchat.utils.text import count

StoredSheet = tuple[Sheet, Path]
"""A typed table and its Parquet file."""


def first_tables(found: dict[str, list[Sheet]], folders: dict[str, Path]) -> list[StoredSheet]:
    """Name each file's first table by the file's stem, or by its whole path where two stems are alike.

    >>> paths = ["a/jan.csv", "b/Jan.csv", "feb.csv"]
    >>> found = dict.fromkeys(paths, [Sheet("t", "", {}, 0, [])])
    >>> [sheet.table for sheet, _ in first_tables(found, dict.fromkeys(paths, Path()))]
    ['a/jan.csv', 'b/Jan.csv', 'feb']
    """
    stems = Counter(["t", *(PurePosixPath(path).stem.lower() for path in found)])
    stored = []
    for path, (first, *others) in found.items():
        stem = PurePosixPath(path).stem
        notices = [notice for notice in first.notices if not notice.startswith("this sheet has")]
        if others:
            notices.append(f"read only the first of its {len(others) + 1} tables")
        name = stem if stems[stem.lower()] == 1 else path
        sheet = first._replace(table=name, title="", place=path, caption="", notices=notices, aliases=[path])
        stored.append((sheet, folders[path] / f"{first.table}.parquet"))
    return stored


def odd_one_out(sheets: list[Sheet]) -> str:
    """Say how the files' columns differ, or nothing if they are the same.

    >>> odd_one_out([Sheet("a", "", {"Cost": ""}, 1, [], "a.csv"), Sheet("b", "", {"price": ""}, 1, [], "b.csv")])
    'b.csv has other columns than a.csv'
    """
    usual = Counter(map(_own_columns, sheets)).most_common(1)[0][0]
    example = next(sheet for sheet in sheets if _own_columns(sheet) == usual)
    for sheet in sheets:
        if _own_columns(sheet) != usual:
            return f"{sheet.place} has other columns than {example.place}"
    return ""


def _own_columns(sheet: Sheet) -> frozenset[str]:
    """Give a table's column names in small letters, without those that were added for values that did not fit.

    >>> _own_columns(Sheet("a", "", {"Cost": "BIGINT", "Cost_text": "VARCHAR"}, 1, []))
    frozenset({'cost'})
    """
    names = {name.lower() for name in sheet.columns}
    return frozenset(name for name in names if not (name.endswith("_text") and name.removesuffix("_text") in names))


def unite(connection: Connection, sheets: list[Sheet]) -> Sheet:
    """Make `t` of the rows of tables that have the same columns, with a column for the file that each row is from.

    >>> _ = Path("more.csv").write_text("Cost;Region\\n0,125;East\\n")
    >>> folder.tables.ask("*.csv", "select file, sum(cost) from t group by 1 order by 1").results[0].rows
    [['more.csv', Decimal('0.125')], ['sales.csv', Decimal('14.750')]]
    """
    names: dict[str, str] = {}
    written: dict[str, set[str]] = {}
    for sheet in sheets:
        counts = ", ".join(f"count({identifier(name)})" for name in sheet.columns)
        filled = connection.execute(f"select {counts} from {identifier(sheet.table)}").fetchall()[0]
        for (name, sql_type), values in zip(sheet.columns.items(), filled):
            types = written.setdefault(names.setdefault(name.lower(), name), set())
            if values:  # An empty column is called text, but says nothing about the other files.
                types.add(sql_type)
    columns = {name: _common_type(types) for name, types in written.items()}
    notices = [
        f'column "{name}": is text, because the files differ in what it holds'
        for name, types in written.items()
        if columns[name] == "VARCHAR" and len(types) > 1
    ]
    added = "file"
    while added in names:
        added = f"source_{added}"
    if added != "file":
        notices.append(f'the files have a column "file" of their own, so their names are in "{added}"')
    parts = []
    for sheet in sheets:
        casts = [f"{identifier(name)}::{columns[names[name.lower()]]} as {identifier(name)}" for name in sheet.columns]
        parts.append(f"select {', '.join(casts)}, {literal(sheet.place)} as {added} from {identifier(sheet.table)}")
    # One insertion a file, since a union of hundreds of queries is too deep for the parser.
    columns[added] = "VARCHAR"
    connection.execute(f"create table t ({', '.join(f'{identifier(name)} {each}' for name, each in columns.items())})")
    for part in parts:
        connection.execute(f"insert into t by name {part}")
    rows = sum(sheet.row_count for sheet in sheets)
    return Sheet("t", "", columns, rows, notices, count(len(sheets), "file"))


def _common_type(types: set[str]) -> str:
    """Choose a type that loses nothing of several. DuckDB's own choice would round the finer decimals.

    >>> _common_type({"BIGINT", "DECIMAL(38,1)", "DECIMAL(38,3)"}), _common_type({"DATE", "BIGINT"})
    ('DECIMAL(38,3)', 'VARCHAR')
    """
    if len(types) == 1:
        return min(types)
    if types == {"DATE", "TIMESTAMP"}:
        return "TIMESTAMP"
    if not types or not all(each.startswith(NUMERIC_TYPES) for each in types):
        return "VARCHAR"
    if "DOUBLE" in types:
        return "DOUBLE"
    return f"DECIMAL(38,{max(map(int, re.findall(r',(.+?)[)]', ' '.join(types))))})"
