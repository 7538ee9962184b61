"""The files that were asked about before they had vectors, which the background build takes ahead of the others.

They are noted in the index itself, since the search and the build run in different processes.
"""

from collections.abc import Sequence

from docchat.search.store import FILE_SHIFT, Store, keys_of
from docchat.utils.job import Job

# The background build stops at so many passages, but goes on to as many of any file that is asked about.
MOST_EMBEDDED_UNASKED = 20_000
# A search of more files than this is about no file in particular, apart from those of its best passages.
MOST_FILES_ASKED_ABOUT = 1_000


def note_asked(store: Store, clause: str, total: int, best: Sequence[int], job: Job) -> None:
    """Put the files of a search's `best` passages at the front, and behind them all that it covers, if those are few.

    >>> corpus = corpus_of("notes.md"); note_asked(corpus.store, corpus.clause, corpus.passages, [], Job())
    >>> [hit.path for hit in corpus.store.passages(next_asked(corpus.store, 16, Job())).values()]
    ['notes.md']
    """
    first_keys = f"SELECT number, number << {FILE_SHIFT} AS rowid FROM files WHERE passages"
    covered = store.rows(f"SELECT number FROM ({first_keys}) WHERE {clause} LIMIT ?", MOST_FILES_ASKED_ABOUT + 1)
    if len(covered) > MOST_FILES_ASKED_ABOUT or total > MOST_EMBEDDED_UNASKED:
        covered = []
    numbers = [key >> FILE_SHIFT for key in best] + [number for (number,) in covered]
    with store.writing(job):
        # The row that is written last has the highest turn, and is taken first.
        store.insert("INSERT OR REPLACE INTO asked (number) VALUES (?)", [(number,) for number in reversed(numbers)])


def has_backlog(store: Store) -> bool:
    """Tell whether any file that was asked about is still waiting.

    >>> has_backlog(Store(None))
    False
    """
    return bool(store.rows("SELECT 1 FROM asked LIMIT 1"))


def next_asked(store: Store, most: int, job: Job) -> list[int]:
    """Give the keys of the next passages that lack vectors, and strike off the files that have no more.

    >>> next_asked(Store(None), 16, Job())
    []
    """
    keys: list[int] = []
    finished = []
    sql = "SELECT turn, number, path FROM asked LEFT JOIN files USING (number) ORDER BY turn DESC"
    for turn, number, path in store.rows(sql):
        if len(keys) >= most:
            break
        first, _ = keys_of(number, number)
        found = lacking(store, f"key BETWEEN {first} AND {first + MOST_EMBEDDED_UNASKED - 1}", most - len(keys))
        if found and path is not None:  # A file that has been deleted since has no path.
            keys += found
        else:
            finished.append((turn, number))
    if finished:
        with store.writing(job):
            store.insert("DELETE FROM asked WHERE turn = ? AND number = ?", finished)
    return keys


def lacking(store: Store, clause: str, most: int = -1) -> list[int]:
    """List the passages with no vector that `clause` allows, in order, or the first `most` of them.

    >>> len(lacking(indexed().store, "true"))
    5
    """
    sql = f"SELECT key FROM passages WHERE {clause} AND key NOT IN (SELECT key FROM vectors) ORDER BY key LIMIT ?"
    return [key for (key,) in store.rows(sql, most)]
