"""Watcher: lists a large folder again without walking all of it, by asking the kernel what has changed.

This uses Linux's inotify, which has an event queued before the write that caused it returns, so no edit can be
missed by being too recent. Other systems' watchers report late, so there, as on network drives, each listing is a walk.
"""

import os
import sys
import threading
import time
from bisect import bisect_left
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from operator import attrgetter

from docchat.utils.job import Job, holding
from docchat.workspace.paths import Entry, Workspace
from docchat.workspace.walk import Listing, Sieve, Walk
from docchat.workspace.watches import Signature, Watches, WatchingWalk, signature_of

# A smaller folder is walked in a few milliseconds, which is not worth any of the system's limited watches.
FEWEST_FILES = 1_000
MOST_CHANGES = 2_000
# inotify misses a write through a memory map, or through a hard link made later where nothing is watched.
SECONDS_BETWEEN_WALKS = 300
# So many entries of two listings are compared at once.
_RUN = 256
_PATH, _REAL = attrgetter("path"), attrgetter("real")


class Watcher:
    """Lists a whole folder as it is now, just as a walk would. It is safe to use from several threads.

    >>> for number in range(FEWEST_FILES):
    ...     Path(f"src/{number}.txt").touch()
    >>> watcher = Watcher(workspace); first = watcher.listing(Job())
    >>> watcher.listing(Job()) is first
    True
    >>> os.rename("notes.md", "zoo.md"); [entry.path for entry in watcher.listing(Job()).files[-2:]]
    ['src/cart.py', 'zoo.md']
    >>> watcher.close()
    """

    def __init__(self, workspace: Workspace) -> None:
        """Watch nothing until the first listing."""
        self._workspace = workspace
        self._watches: Watches | None = None
        self._may_watch = sys.platform == "linux"
        self._has_sifted = False
        self._listing = Listing()
        self._links: dict[str, Signature] = {}
        self._root_inode = 0
        self._next_walk = 0.0
        self._lock = threading.Lock()

    def listing(self, job: Job) -> Listing:
        """List the folder. While nothing has changed, this is the same object."""
        with holding(self._lock, job):
            try:
                if not self._patch(job):
                    self._walk(job)
            except BaseException:  # The changes that were read are lost, so the next listing must be a walk.
                self._stop_watching()
                raise
            return self._listing

    def sifted(self, job: Job, sieve: Sieve) -> Listing:
        """List the files that a sieve keeps. Watching starts at a second call, since only then is it likely to pay.

        >>> watcher = Watcher(workspace)
        >>> for _ in range(2):
        ...     listing = watcher.sifted(Job(), lambda reals: [real for real in reals if real.endswith(".md")])
        ...     print([entry.path for entry in listing.files], listing.sifted_out, listing.skipped)
        ['notes.md'] 4 [('.env', 'secret')]
        ['notes.md'] 4 [('.env', 'secret')]
        """
        is_repeat, self._has_sifted = self._has_sifted, True
        if not (self._watches or (is_repeat and self._may_watch)):
            return Walk(self._workspace, None, job, sieve).run(str(self._workspace.root), "")
        whole = self.listing(job)
        wanted = sieve(map(_REAL, whole.files))
        files = [entry for entry in whole.files if entry.real in wanted]
        return replace(whole, files=files, sifted_out=len(whole.files) - len(files))

    def close(self) -> None:
        """Stop watching for good."""
        self._may_watch = False
        with self._lock:
            self._stop_watching()

    def _walk(self, job: Job) -> None:
        """Walk the whole folder, and watch it if that is possible and worth it."""
        self._stop_watching()
        root = str(self._workspace.root)
        is_known_to_be_small = self._next_walk and len(self._listing.files) < FEWEST_FILES
        self._next_walk = time.monotonic() + SECONDS_BETWEEN_WALKS
        if self._may_watch and not is_known_to_be_small:
            with suppress(ImportError, OSError):
                self._root_inode = os.stat(root).st_ino
                self._watches = Watches()
        if not self._watches:
            self._listing = Walk(self._workspace, None, job).run(root, "")
            return
        walk = WatchingWalk(self._workspace, self._watches, None, job)
        self._listing, self._links = walk.run(root, ""), walk.links
        # Checking very many links one by one costs as much as the walk.
        self._may_watch = self._watches.is_whole and len(self._links) <= MOST_CHANGES
        if not self._may_watch or len(self._listing.files) < FEWEST_FILES:
            self._stop_watching()

    def _patch(self, job: Job) -> bool:
        """Walk only to what has changed, and tell whether that was enough."""
        root, watches = self._workspace.root, self._watches
        signature = signature_of(root)
        if not watches or time.monotonic() > self._next_walk or not signature or signature[0] != self._root_inode:
            return False
        changed = watches.changed()
        changed.update(path for path, before in self._links.items() if signature_of(root / path) != before)
        if not changed:
            return True
        if "" in changed or len(changed) > MOST_CHANGES:
            return False
        walk = WatchingWalk(self._workspace, watches, _leading_to(changed), job)
        found = walk.run(str(root), "")
        # A new hard link makes another file a link too, and nothing says which.
        if not watches.is_whole or _inodes(walk.links) - _inodes(self._links):
            return False
        self._links = {path: each for path, each in self._links.items() if not _is_under(path, changed)} | walk.links
        self._listing = _patched(self._listing, changed, found)
        return True

    def _stop_watching(self) -> None:
        """Give the watches back."""
        watches, self._watches = self._watches, None
        if watches:
            watches.close()


def differences(old: list[Entry], new: list[Entry]) -> tuple[set[Entry], set[Entry]]:
    """Give the entries that a later listing has dropped, and those that it has added.

    >>> notes, sales = workspace.file("notes.md"), workspace.file("sales.csv")
    >>> differences([notes, sales], [notes]) == ({sales}, set())
    True
    """
    # Hashing every entry is slow, so first pass over the runs at each end that have not changed.
    start = 0
    while start < len(old) and old[start : start + _RUN] == new[start : start + _RUN]:
        start += _RUN
    old, new = old[start:], new[start:]
    while old and old[-_RUN:] == new[-_RUN:]:
        del old[-_RUN:], new[-_RUN:]
    before, after = set(old), set(new)
    return before - after, after - before


def _leading_to(changed: set[str]) -> Callable[[str, bool], bool]:
    """Make the test by which a walk takes only the changed paths, what is under them, and the way to them.

    >>> wanted = _leading_to({"src/app"})
    >>> wanted("src", True), wanted("src/app/a.py", False), wanted("src/b.py", False)
    (True, True, False)
    """
    above = {path[:at] for path in changed for at, letter in enumerate(path) if letter == "/"}
    inside = tuple(f"{path}/" for path in changed)
    return lambda path, is_folder: path in changed or (is_folder and path in above) or path.startswith(inside)


def _inodes(links: dict[str, Signature]) -> set[tuple[str, int]]:
    """Pair the path of each link with the file that it leads to."""
    return {(path, signature[0]) for path, signature in links.items() if signature}


def _is_under(path: str, changed: set[str]) -> bool:
    """Tell whether a path, or a folder above it, is among the changed ones.

    >>> _is_under("src/out/", {"src"}), _is_under("src.md", {"src"})
    (True, False)
    """
    while path and path not in changed:
        path = path.rpartition("/")[0]
    return bool(path)


def _patched(old: Listing, changed: set[str], found: Listing) -> Listing:
    """Give a listing in which what was found takes the place of all that was at or under the changed paths."""
    files = old.files.copy()
    for path in changed:
        # In path order, all that starts with "a/" lies before "a0", and only "a" itself before "a\0".
        for low, high in ((path, path + "\0"), (path + "/", path + "0")):
            del files[bisect_left(files, low, key=_PATH) : bisect_left(files, high, key=_PATH)]
    return Listing(
        files=sorted(files + found.files, key=_PATH),
        skipped=sorted({each for each in old.skipped if not _is_under(each[0], changed)}.union(found.skipped)),
        ignored=sorted({path for path in old.ignored if not _is_under(path, changed)}.union(found.ignored)),
        lock_files=sorted({path for path in old.lock_files if not _is_under(path, changed)}.union(found.lock_files)),
    )
