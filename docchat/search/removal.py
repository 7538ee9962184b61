"""Taking files out of the index, so that none of their words is left on the disk.

FTS5 forgets a row only when given the same words again, so removing a passage costs as much as adding it. A file is
therefore first buried, which hides it at once, and its passages are then purged in short transactions.
"""

import math
import time
from collections.abc import Iterable

from docchat.search.store import ROWS_AT_ONCE, Store, keys_of
from docchat.utils.job import Job

FEW_PASSAGES = 5_000
"""So many passages are added or removed in about half a second, which one transaction may take."""
PAGES_MERGED_AT_ONCE = 200
_BURIED = "SELECT number FROM files WHERE path IS NULL"


def remove_passages(store: Store, low: int, high: int, most: int = -1) -> int:
    """Delete the passages in a range of keys, or the first `most` of them, inside a transaction. Say how many.

    >>> store = indexed("notes.md").store
    >>> remove_passages(store, *keys_of(1, 1)), store.rows("SELECT rowid FROM keywords('launch')")
    (1, [])
    """
    sql = "SELECT * FROM passages WHERE key BETWEEN ? AND ? ORDER BY key LIMIT ?"
    if rows := store.rows(sql, low, high, most):
        store.remove_keywords(rows)
        for table in ("passages", "vectors"):
            store.rows(f"DELETE FROM {table} WHERE key BETWEEN ? AND ?", low, rows[-1][0])
    return len(rows)


def forget(store: Store, number: int) -> None:
    """Take out a file that is about to be indexed anew, inside a transaction. A long one is only buried.

    >>> store = indexed("notes.md").store
    >>> forget(store, 1); store.rows("SELECT count(*) FROM files")
    [(0,)]
    """
    if store.rows("SELECT 1 FROM files WHERE number = ? AND passages > ?", number, FEW_PASSAGES):
        bury(store, [number])
        return
    remove_passages(store, *keys_of(number, number))
    store.rows("DELETE FROM windows WHERE number = ?", number)
    store.rows("DELETE FROM files WHERE number = ?", number)


def bury(store: Store, numbers: Iterable[int]) -> None:
    """Hide files from every search, inside a transaction. Their rows stay, with no path, until they are purged."""
    rows = [(number,) for number in numbers]
    store.insert("UPDATE files SET path = NULL, version = '' WHERE number = ?", rows)
    store.insert("DELETE FROM windows WHERE number = ?", rows)


def purge(store: Store, job: Job, seconds: float = math.inf) -> bool:
    """Remove what is left of buried files, for as long as the seconds allow, and tell whether all of it has gone.

    >>> store = indexed("*.*").store
    >>> bury(store, [1]); purge(store, Job()), store.rows("SELECT count(*) FROM passages")
    (True, [(1,)])
    """
    give_up = time.monotonic() + seconds
    while store.rows(f"{_BURIED} LIMIT 1"):
        if time.monotonic() > give_up:
            return False
        job.progress("removing deleted files from the index")
        with store.writing(job):
            _purge_a_little(store)
    return True


def _purge_a_little(store: Store) -> None:
    """Do the next step: delete some passages, or else merge the words away, or else drop the files' rows."""
    buried = [number for (number,) in store.rows(f"{_BURIED} AND passages > 0")]
    if buried:
        [(dead,)] = store.rows("SELECT total(passages) FROM files WHERE path IS NULL")
        [(living,)] = store.rows("SELECT total(passages) FROM files WHERE path IS NOT NULL")
        if living <= min(dead, FEW_PASSAGES):
            _start_afresh(store, buried)
        else:
            _remove_some(store, buried)
        return
    # A deleted row's words stay in FTS5's segments until these are merged. A merge with nothing to do is one change.
    [(before,)] = store.rows("SELECT total_changes()")
    store.rows("INSERT INTO keywords (keywords, rank) VALUES ('merge', ?)", -PAGES_MERGED_AT_ONCE)
    if store.rows("SELECT total_changes() - ? < 2", before) == [(1,)]:
        store.rows("DELETE FROM files WHERE path IS NULL")


def _remove_some(store: Store, buried: list[int]) -> None:
    """Delete the next few passages of the buried files."""
    room = ROWS_AT_ONCE
    for number in buried:
        room -= remove_passages(store, *keys_of(number, number), most=room)
        if not room:
            return
        store.rows("UPDATE files SET passages = 0 WHERE number = ?", number)


def _start_afresh(store: Store, buried: list[int]) -> None:
    """Index the few living passages again, which is quicker than removing the many dead ones word by word."""
    for table in ("passages", "vectors"):
        store.insert(f"DELETE FROM {table} WHERE key BETWEEN ? AND ?", (keys_of(each, each) for each in buried))
    store.rows("UPDATE files SET passages = 0 WHERE path IS NULL")
    store.rows("INSERT INTO keywords (keywords) VALUES ('delete-all')")
    store.add_keywords(store.rows("SELECT * FROM passages"))
