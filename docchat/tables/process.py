"""The task that reads tables and runs SQL inside a worker."""

from pathlib import Path
from typing import Any

from docchat.errors import DocchatError, explain
from docchat.tables.cache import TableCache
from docchat.tables.database import Database
from docchat.tables.records import Answer, TableRequest
from docchat.utils.task import Task
from docchat.workspace import Entry

# The last file's tables stay in memory for the next query.
_loaded: dict[Entry, Database] = {}


def answer(task: Task, root: str, scratch: str, query_seconds: float, fields: list[Any]) -> Answer:
    """Load a request's file, tell the caller, and then answer it. `scratch` is a folder for files on their way.

    >>> request = TableRequest(workspace.file("sales.csv"), "select max(cost) from t")
    >>> answer(Task(print), str(workspace.root), ".", 20, request).results[0].rows
    ['message', 'loaded', 20]
    [[Decimal('10.50')]]
    """
    request = TableRequest.from_fields(fields)
    try:
        if request.entry not in _loaded:
            _loaded.clear()
            _loaded[request.entry] = _load(Path(root), request.entry, Path(scratch))
        task.send("loaded", seconds=query_seconds)
        return _loaded[request.entry].answer(request.sql, request.most_rows)
    except (DocchatError, MemoryError):
        raise
    except Exception as error:
        _loaded.clear()
        raise DocchatError(explain(error).partition("\n")[0].replace(scratch, "")) from None


def _load(root: Path, entry: Entry, scratch: Path) -> Database:
    """Load a file's tables from the cache, reading the file only if they are not there."""
    cache = TableCache(root, entry)
    sheets = cache.restore(scratch)
    if not sheets:
        from docchat.tables.load.loader import convert

        sheets = convert(entry, scratch)
        cache.store(sheets, scratch)
    return Database(sheets, scratch)
