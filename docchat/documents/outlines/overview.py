"""A folder's outline: how many files it has of each type, and each document's title."""

from collections import Counter
from pathlib import PurePosixPath
from typing import NamedTuple

from docchat.documents.document import Unreadable
from docchat.documents.library import Library
from docchat.documents.outlines.contents import headline
from docchat.utils.job import Job
from docchat.utils.text import count, one_line
from docchat.workspace import Listing
from docchat.workspace.walk import some

MOST_OPENED = 2_000
MOST_TYPES = 12


class Listed(NamedTuple):
    """One document of a folder. What it does not say of itself is None, as `pages` is where it has none.

    >>> overview(library, Listing([workspace.file("notes.md")])).documents
    [Listed(path='notes.md', kind='text', title='Notes', date=None, pages=None)]
    """

    path: str
    kind: str
    title: str | None
    date: str | None
    pages: int | None


class Overview(NamedTuple):
    """What a folder holds: a line of counts, its documents with a line for each, and what was left out.

    >>> overview(library, Listing([workspace.file("notes.md")])).lines
    ['notes.md: Notes']
    """

    counts: str
    documents: list[Listed]
    lines: list[str]
    notices: list[str]


def overview(library: Library, listing: Listing, job: Job | None = None) -> Overview:
    """Describe the listed files. Of very many, only the MOST_OPENED nearest the top are opened.

    >>> from docchat.workspace import select
    >>> found = overview(library, select(workspace))
    >>> found.counts, found.notices
    ('5 files: 1 csv, 1 md, 1 py, 1 txt, 1 yml', ['not read: .env (secret)'])
    """
    nearest = sorted(listing.files, key=lambda entry: entry.path.count("/"))[:MOST_OPENED]
    documents, lines, unread = [], [], []
    for entry, document in library.read_all(sorted(nearest), job):
        if isinstance(document, Unreadable):
            unread.append((entry.path, document.reason))
            continue
        structure = document.structure
        pages = document.page_count if document.paged else None
        documents.append(Listed(entry.path, document.kind, structure.title or None, structure.date or None, pages))
        lines.append(": ".join(filter(None, [entry.path.replace("\n", "␊"), headline(document)])))
    notices = []
    if missed := [f"{path} ({reason})" for path, reason in (*unread, *listing.skipped)]:
        notices.append(f"not read: {some(missed)}")
    if len(listing.files) > MOST_OPENED:
        notices.append(f"only the {MOST_OPENED:,} files nearest the top are listed: name a subfolder for its own")
    return Overview(_counts(listing), documents, lines, notices)


def _counts(listing: Listing) -> str:
    """Count the files by their extensions, commonest first.

    >>> _counts(Listing()), _counts(Listing([workspace.file("notes.md")]))
    ('0 files', '1 file: 1 md')
    """
    types = Counter(PurePosixPath(entry.path).suffix[1:].lower() for entry in listing.files)
    other = types.pop("", 0)
    commonest = sorted(types.items(), key=lambda item: (-item[1], item[0]))
    other += sum(number for _, number in commonest[MOST_TYPES:])
    parts = [f"{number:,} {one_line(extension)}" for extension, number in commonest[:MOST_TYPES]]
    if other:
        parts.append(f"{other:,} other")
    return ": ".join(filter(None, [count(len(listing.files), "file"), ", ".join(parts)]))
