"""The task that reads tables and runs SQL inside a worker."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from docchat.errors import DocchatError, explain
from docchat.tables.cache import TableCache
from docchat.tables.database import Database
from docchat.tables.records import Sheet, TableFile, TableReply, TableRequest
from docchat.tables.union import first_tables
from docchat.utils.task import Task

# The last request's tables stay in memory for the next query.
_loaded: list[tuple[object, Database]] = []


def answer(task: Task, root: str, scratch: str, query_seconds: float, fields: Sequence[Any]) -> TableReply:
    """Load a request's files, tell the caller, and then answer it. `scratch` is a folder for files on their way.

    >>> request = TableRequest([TableFile(workspace.file("sales.csv"))], "select max(cost) from t")
    >>> answer(Task(print), str(workspace.root), ".", 20, request).results[0].rows
    ['message', 'loaded', 20]
    [[Decimal('10.50')]]
    """
    request = TableRequest.from_fields(fields)
    wanted = (request.files, request.is_glob)
    try:
        if not _loaded or _loaded[0][0] != wanted:
            _loaded.clear()
            _loaded.append((wanted, _open(Path(root), request, Path(scratch))))
        task.send("loaded", seconds=query_seconds)
        return _loaded[0][1].answer(request.sql, request.most_rows)
    except (DocchatError, MemoryError):
        raise
    except Exception as error:
        _loaded.clear()
        raise DocchatError(explain(error).partition("\n")[0].replace(scratch, "")) from None


def _open(root: Path, request: TableRequest, scratch: Path) -> Database:
    """Put a file's tables in a database, or the first table of each file of a glob.

    >>> request = TableRequest([TableFile(workspace.file("sales.csv"))], is_glob=True)
    >>> [sheet.table for sheet in _open(workspace.root, request, Path()).sheets]
    ['t', 'sales']
    >>> _ = Path("more.csv").write_text("region,cost\\nEast,1.250\\n"), Path("none.csv").write_text("")
    >>> files = [TableFile(workspace.file(name)) for name in ("sales.csv", "more.csv", "none.csv")]
    >>> Path("scratch").mkdir()
    >>> _open(workspace.root, TableRequest(files, is_glob=True), Path("scratch")).answer(None, 10).notices
    ['not read: none.csv is empty.', 'each file is also a table: sales, more']
    """
    if not request.is_glob:
        sheets = _typed(root, request.files[0], scratch)
        return Database([(sheet, scratch / f"{sheet.table}.parquet") for sheet in sheets])
    folders = {file.entry.path: scratch / str(number) for number, file in enumerate(request.files)}
    found: dict[str, list[Sheet]] = {}
    notices = []
    for file in request.files:
        folders[file.entry.path].mkdir()
        try:
            found[file.entry.path] = _typed(root, file, folders[file.entry.path])
        except DocchatError as error:
            notices.append(f"not read: {error}")
    if not found:
        raise DocchatError(notices[0].removeprefix("not read: "))
    # March's file may have no day past the 12th, but the other months show how the dates are written.
    habits = {habit for sheets in found.values() for habit in sheets[0].habits}
    for file in request.files:
        path = file.entry.path
        if habits and path in found and any("is ambiguous" in notice for notice in found[path][0].notices):
            found[path] = _convert(file, folders[path], habits)
    return Database(first_tables(found, folders), is_glob=True, notices=notices)


def _typed(root: Path, file: TableFile, scratch: Path) -> list[Sheet]:
    """Put a file's typed tables in a folder, from the cache if they are there.

    >>> _typed(workspace.root, TableFile(workspace.file("sales.csv")), Path())[0].row_count
    2
    """
    if file.printed:  # They are small, and differ with the range.
        return _convert(file, scratch, set())
    cache = TableCache(root, file.entry)
    sheets = cache.restore(scratch)
    if not sheets:
        sheets = _convert(file, scratch, set())
        cache.store(sheets, scratch)
    return sheets


def _convert(file: TableFile, scratch: Path, habits: set[str]) -> list[Sheet]:
    """Read a file afresh. The loaders are imported only then, which a cached file is the quicker for.

    >>> list(_convert(TableFile(workspace.file("sales.csv")), Path(), set())[0].columns)
    ['region', 'cost']
    """
    from docchat.tables.load.loader import convert

    return convert(file.entry, scratch, file.printed, habits)
