"""JSON Lines and JSON arrays as rows, with nested objects spread into columns."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from docchat.documents.document import Unreadable
from docchat.tables.connection import Connection
from docchat.tables.grid import MOST_COLUMNS, Grid, load_rows
from docchat.tables.infer.header import Header, quote_rows
from docchat.tables.infer.numbers import stored
from docchat.utils.text import count, one_line

PEEK = 100
"""How many characters are enough to see what follows, or to quote a bad line."""
Keys = tuple[str, ...]


def flatten(record: dict[str, Any], above: Keys = ()) -> Iterator[tuple[Keys, str]]:
    """Yield each value's keys and text; a list stays JSON.

    >>> list(flatten({"buyer": {"name": "Bo"}, "tags": ["a", 1], "paid": True, "note": None, "cost": 4.5}))
    [(('buyer', 'name'), 'Bo'), (('tags',), '["a", 1]'), (('paid',), 'true'), (('note',), ''),
     (('cost',), '4.5')]
    """
    for key, value in record.items():
        keys = (*above, key)
        if isinstance(value, str):
            yield keys, value.replace("\0", "")
        elif isinstance(value, dict):
            yield from flatten(value, keys)
        elif isinstance(value, (bool, list)):
            yield keys, json.dumps(value, ensure_ascii=False)
        else:
            yield keys, "" if value is None else stored(str(value))


def _records(text: Path, refused: list[list[str]], notices: list[str]) -> Iterator[Any]:
    r"""Yield the value on each line, or the items of the file's one list; bad lines go to `refused`.

    >>> _ = Path("a.json").write_text('{"page": 1, "rows": [\n{"a": 1},\n{"a": 2}]}')
    >>> list(_records(Path("a.json"), [], notices := [])), notices
    ([{'a': 1}, {'a': 2}], ['read only the list "rows"'])
    """
    with open(text, encoding="utf-8") as file:
        with suppress(ValueError, RecursionError):
            first = file.readline().strip()
            is_one_value = first.startswith("[") or not first.endswith("}") or not file.read(PEEK).strip()
            if is_one_value:
                file.seek(0)
                yield from _items(json.load(file), notices)
                return
        file.seek(0)
        for line in filter(str.strip, file):
            # Lines that were cut from a list, or written by hand, often have a comma too many.
            bare = line.rstrip().removesuffix(",")
            if bare.endswith("}"):
                bare = bare[:-1].rstrip(", ") + "}"
            try:
                yield json.loads(bare)
            except (ValueError, RecursionError):
                refused.append([line[:PEEK]])


def _items(whole: Any, notices: list[str]) -> list[Any]:
    """Give the records in one JSON value: a list's items, those of an object's one list of objects, or the value.

    >>> _items([1, 2], []), _items({"a": 1}, [])
    ([1, 2], [{'a': 1}])
    """
    if isinstance(whole, list):
        return whole
    if isinstance(whole, dict):
        lists = [key for key, item in whole.items() if isinstance(item, list) and item and isinstance(item[0], dict)]
        if len(lists) == 1:
            notices.append(f'read only the list "{one_line(lists[0])}"')
            return list(whole[lists[0]])
    return [whole]


def read_json(database: Connection, text: Path, scratch: Path) -> Grid:
    r"""Load UTF-8 JSON, with a column for every key that any record has.

    >>> _ = Path("a.jsonl").write_text('{"a": 1}\n{"b": {"c": 2}}\n{"a": \n')
    >>> grid = read_json(table_samples.database(), Path("a.jsonl"), Path())
    >>> grid.names, grid.notices
    ({'c0': 'a', 'c1': 'b_c'}, ['left out 1 line of invalid JSON: "{"a":"'])
    """
    header = Header([], 0, [])
    positions: dict[Keys, int] = {}
    refused: list[list[str]] = []

    def rows() -> Iterator[list[str]]:
        """Yield each record's cells, adding names to the header as they appear."""
        for record in _records(text, refused, header.notices):
            row = [""] * len(positions)
            for keys, cell in flatten(record if isinstance(record, dict) else {"value": record}):
                if keys not in positions:
                    positions[keys] = len(row)
                    header.names.append("_".join(keys))
                    row.append("")
                row[positions[keys]] = cell
            yield row
            if len(positions) > MOST_COLUMNS:
                return

    grid = load_rows(database, rows(), scratch, header)
    if refused and not positions:
        raise Unreadable("is not valid JSON or JSON Lines.", "damaged")
    if refused:
        grid.notices.append(f"left out {count(len(refused), 'line')} of invalid JSON: {quote_rows(refused)}")
    grid.is_freehand = False
    return grid
