"""The few files that a question could be about, found without loading any table."""

from collections.abc import Sequence
from itertools import islice
from pathlib import PurePosixPath

from docchat.answers.sheets import vocabulary as english
from docchat.answers.sheets.vocabulary import AskedWord, name_stems, period_kind
from docchat.documents.document import Unreadable
from docchat.folder import Folder
from docchat.tables.records import TABLE_SUFFIXES
from docchat.utils.job import Job
from docchat.workspace import Entry, PathError, select
from docchat.workspace.walk import Walk

MOST_SKIMMED = 100
"""Of more sheets than this, those whose names share the most words with the question are skimmed."""
MOST_SHEETS_SKIMMED = 20
SKIMMED_CHARACTERS = 20_000
_MONEY_COLUMNS = english.SPENDING | english.EARNING | english.GENERIC | english.PRICE


def rank_files(folder: Folder, words: Sequence[AskedWord], paths: Sequence[str], job: Job) -> list[tuple[int, str]]:
    """List the files whose names and openings hold half of a question's telling words, with how many, best first.

    >>> rank_files(folder, english.words_of("total cost in the north"), [], Job())
    [(2, 'sales.csv')]
    >>> rank_files(folder, english.words_of("how many days of notice?"), [], Job())
    []
    """
    telling = {word.stem for word in words} - english.FILLERS - english.OPERATIONS - {"and", "or"}
    entries = _table_files(folder, paths, job)
    if len(entries) > MOST_SKIMMED:
        entries.sort(key=lambda entry: -len(telling & name_stems(entry.path)))
    ranked = []
    for entry in entries[:MOST_SKIMMED]:
        job.check()
        known = name_stems(entry.path) | _opening_stems(folder, entry, job) | english.ROWS
        if known & _MONEY_COLUMNS:
            known |= english.SPENDING | english.EARNING | english.PRICED | english.GENERIC
        if known & english.PEOPLE_SHEETS:
            known |= english.PEOPLE
        # A period is seldom spelled out in a sheet, so its absence says nothing.
        missing = {stem for stem in telling - known - english.TIME_UNITS if not period_kind(stem)}
        found = telling & known
        if len(found) >= len(missing) and (found or paths):
            ranked.append((len(found), entry.path))
    return sorted(ranked, key=lambda pair: -pair[0])


def _table_files(folder: Folder, paths: Sequence[str], job: Job) -> list[Entry]:
    """List the spreadsheets among some paths, or in the whole folder.

    >>> [entry.path for entry in _table_files(folder, ["notes.md", "*.csv", "gone.csv"], Job())]
    ['sales.csv']
    """
    suffixes = tuple(TABLE_SUFFIXES)
    if not paths:
        walk = Walk(folder.workspace, lambda path, is_folder: is_folder or path.lower().endswith(suffixes), job)
        return walk.run(str(folder.workspace.root), "").files
    entries: dict[str, Entry] = {}
    for path in paths:
        try:
            listed = select(folder.workspace, path, job).files
        except PathError:
            continue
        entries |= {entry.path: entry for entry in listed if PurePosixPath(entry.path).suffix.lower() in suffixes}
    return list(entries.values())


def _opening_stems(folder: Folder, entry: Entry, job: Job) -> frozenset[str]:
    """Give the stems in the names and first rows of a file's sheets.

    >>> "north" in _opening_stems(folder, workspace.file("sales.csv"), Job())
    True
    """
    try:
        document = folder.library.read(entry, job)
    except Unreadable:
        return frozenset()
    texts = list(document.titles)
    for page in range(1, min(document.page_count, MOST_SHEETS_SKIMMED) + 1):
        texts += [block.text[:SKIMMED_CHARACTERS] for block in islice(document.blocks(page), 1)]
    return name_stems(" ".join(set(" ".join(texts).replace(",", " ").split())))
