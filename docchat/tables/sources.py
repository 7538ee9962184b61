"""From what a user or model named, a file, a part of a document or a glob, to the files that the worker loads."""

import re
from pathlib import PurePosixPath
from typing import NamedTuple

from docchat.documents import Library
from docchat.documents.ranges import find_part, split_range
from docchat.errors import DocchatError
from docchat.tables.records import PrintedTable, TableFile
from docchat.utils.job import Job
from docchat.utils.text import count
from docchat.workspace import Entry, is_glob, select
from docchat.workspace.walk import some

LARGEST_FILE = 200_000_000
"""In bytes. It holds for the files of a glob together too."""
MOST_FILES = 500
MOST_PRINTED_TABLES = 12
"""Of a document with more, only these first ones are described, and a query loads only those that it names."""
DOCUMENT_SUFFIXES = frozenset(
    ".pdf .docx .docm .doc .odt .rtf .pptx .odp .epub .html .htm .xhtml .md .markdown .eml .msg".split()
)


class Sources(NamedTuple):
    """The files to load, and notices of what was left out.

    >>> sources = find_sources(library, "*.csv", None, Job())
    >>> [file.entry.path for file in sources.files], sources.is_glob
    (['sales.csv'], True)
    """

    files: list[TableFile]
    is_glob: bool
    notices: list[str]


def find_sources(library: Library, path: str, sql: str | None, job: Job) -> Sources:
    """Find what a path stands for; raise DocchatError if it is off limits, too large or without a table.

    >>> find_sources(library, "notes.md:2-3", None, Job())
    Traceback (most recent call last):
    docchat.errors.DocchatError: notes.md has no table in 2-3.
    >>> _ = Path("long.md").write_text("item | cost\\ntea | 4\\n\\n" * 30)
    >>> sources = find_sources(library, "long.md", "from t, t25", Job())
    >>> [table.place for table in sources.files[0].printed], sources.notices
    (['line 1', 'line 73'], ['long.md has 30 tables, t to t30; a page or range after its name picks some'])
    """
    workspace = library.workspace
    path, part = split_range(workspace, path)
    if is_glob(path) and not workspace.exists(path):
        return _glob_sources(library, path, sql, job)
    entry = workspace.file(path)
    if _suffix(entry) not in DOCUMENT_SUFFIXES:
        if part:
            raise DocchatError(f"{entry.path} is read whole, with no range: its sheets are t, t2, t3 and so on.")
        if entry.size > LARGEST_FILE:
            raise DocchatError(f"{entry.path} is larger than the limit of 200 MB for a table.")
        return Sources([TableFile(entry)], False, [])
    tables = _printed(library, entry, part, job)
    if len(tables) <= MOST_PRINTED_TABLES:
        return Sources([TableFile(entry, tables)], False, [])
    numbers = {int(number or 1) for number in re.findall(r"(?i)\bt(?:_?(\d{1,6}))?\b", sql or "")}
    named = [table for number, table in enumerate(tables, 1) if number in numbers]
    notice = (
        f"{entry.path} has {len(tables)} tables, t to {tables[-1].table}; a page or range after its name picks some"
    )
    return Sources([TableFile(entry, named or tables[:MOST_PRINTED_TABLES])], False, [notice])


def _printed(library: Library, entry: Entry, part: str | None, job: Job) -> list[PrintedTable]:
    """Give the tables in a document, or in a part of it; raise DocchatError if there is none.

    >>> _ = Path("a.md").write_text("Item | Cost\\nTea | 4\\n")
    >>> _printed(library, workspace.file("a.md"), None, Job())[0].rows
    [['Tea', '4']]
    """
    from docchat.tables.printed.spans import printed_tables

    document = library.read(entry, job, retry=True)
    if tables := printed_tables(document, find_part(document, part)):
        return tables
    if part:
        raise DocchatError(f"{entry.path} has no table in {part}.")
    raise DocchatError(f"{entry.path} is not a table, and has none in it.")


def _glob_sources(library: Library, glob: str, sql: str | None, job: Job) -> Sources:
    """Find the files that a glob matches. A query that does not use `t` needs only those that it names.

    >>> _glob_sources(library, "*.*", None, Job()).notices
    ['not read: .env (secret), notes.md (no table)']
    >>> _glob_sources(library, "*.*", "from sales", Job()).notices
    []
    """
    listing = select(library.workspace, glob, job)
    entries = listing.files
    skipped = [f"{path} ({reason})" for path, reason in listing.skipped]
    if sql and not re.search(r"(?i)\bt\b", sql):
        named = [entry for entry in entries if PurePosixPath(entry.path).stem.lower() in sql.lower()]
        if named:
            entries, skipped = named, []
    if len(entries) > MOST_FILES:
        raise DocchatError(f"{glob} matches {count(len(entries), 'file')}, more than the limit of {MOST_FILES}.")
    files = []
    for entry in entries:
        if _suffix(entry) in DOCUMENT_SUFFIXES:
            try:
                files.append(TableFile(entry, _printed(library, entry, None, job)[:1]))
            except DocchatError as error:
                skipped.append(f"{entry.path} ({getattr(error, 'reason', 'no table')})")
        else:
            files.append(TableFile(entry))
    if sum(file.entry.size for file in files if not file.printed) > LARGEST_FILE:
        raise DocchatError(f"The files that {glob} matches are together larger than the limit of 200 MB for a table.")
    notices = [f"not read: {some(skipped)}"] if skipped else []
    if listing.ignored:
        notices.append(f"skipped ignored files: {some(listing.ignored)}")
    if not files:
        raise DocchatError(f"No table matches {glob}: {'; '.join([*notices, *listing.coverage()][:1])}.")
    return Sources(files, True, notices)


def _suffix(entry: Entry) -> str:
    """Give a file's extension in small letters.

    >>> _suffix(workspace.file("sales.csv"))
    '.csv'
    """
    return PurePosixPath(entry.path).suffix.lower()
