"""Keeping the cache bounded: it forgets what came from documents that have gone, and stays under a cap."""

import math
import os
import random
import shutil
import time
from contextlib import suppress
from pathlib import Path

from docchat.cache.store import LABEL, SUFFIX, is_current, read_item
from docchat.errors import DocchatError
from docchat.utils.atomic import DRAFTS
from docchat.utils.dirs import home, home_of
from docchat.utils.limits import cache_cap

# A draft or an unlabelled folder younger than this may be another docchat's work in progress.
ABANDONED_SECONDS = 600


def tidy(root: Path, seconds: float = math.inf) -> None:
    """Do all the upkeep for a folder in use, or as much as some seconds allow. It never fails.

    >>> from docchat.cache.store import DiskStore
    >>> store = DiskStore(workspace.root, "text", edition=1); store.put(workspace.file("notes.md"), "The launch…")
    >>> os.remove("notes.md"); tidy(workspace.root); os.listdir(store.folder)
    []
    """
    give_up = time.monotonic() + seconds
    own = home_of(root, "cache")
    with suppress(OSError):
        os.utime(own / LABEL)
    _forget_killed_downloads()
    with suppress(OSError):
        others = [cache for cache in (home("cache") / "folders").iterdir() if cache != own]
        for cache in filter(_is_orphan, others):
            shutil.rmtree(cache, ignore_errors=True)
        _forget_outdated(own, give_up)
        _keep_to_cap(own, others, give_up)


def clear(root: Path) -> int:
    """Delete a folder's cache, and give the bytes freed.

    >>> _ = folder.index.search("launch"); folder.close()
    >>> clear(workspace.root) > 0, clear(workspace.root)
    (True, 0)
    """
    own = home_of(root, "cache")
    size = _size_of(own)
    try:
        if own.exists():
            shutil.rmtree(own)
    except OSError as error:
        raise DocchatError(
            f"Some of the cache in {own} could not be deleted ({error.strerror}); "
            "close any docchat that has this folder open, and try again."
        ) from None
    return size


def _forget_killed_downloads() -> None:
    """Delete the drafts of a model whose download was killed, which can be hundreds of megabytes.

    >>> drafts = home("cache") / "models/reader/.docchat-1.tmp"
    >>> drafts.mkdir(parents=True); (drafts / "weights").touch(); os.utime(drafts, (0, 0))
    >>> _forget_killed_downloads(); drafts.exists()
    True
    >>> os.utime(drafts / "weights", (0, 0)); _forget_killed_downloads(); drafts.exists()
    False
    """
    with suppress(OSError):
        for drafts in (home("cache") / "models").glob(f"*/{DRAFTS}"):
            if all(map(_is_abandoned, [drafts, *drafts.iterdir()])):
                shutil.rmtree(drafts, ignore_errors=True)


def _is_orphan(cache: Path) -> bool:
    """Tell whether a cache's folder was deleted or renamed. One from before there were labels is of no use either.

    >>> from docchat.cache.store import labelled_home
    >>> cache = labelled_home(workspace.root / "src"); _is_orphan(cache)
    False
    >>> os.rename("src", "code"); _is_orphan(cache)
    True
    >>> (cache / LABEL).unlink(); os.utime(cache, (0, 0)); _is_orphan(cache)
    True
    """
    try:
        root = os.fsdecode((cache / LABEL).read_bytes())
    except OSError:
        return _is_abandoned(cache)
    return not os.path.isdir(root)


def _is_abandoned(path: Path) -> bool:
    """Tell whether nothing has been written to a file or folder for a while."""
    return _last_written(path) < time.time() - ABANDONED_SECONDS


def _last_written(path: Path) -> float:
    """Give a file's time, or the earliest of all if it has gone."""
    try:
        return path.stat().st_mtime
    except OSError:
        return 0


def _forget_outdated(cache: Path, give_up: float) -> None:
    """Delete the items of documents that have changed or gone, and whatever else in the stores is no sound item."""
    files = list(cache.glob("*/*"))
    random.shuffle(files)  # So that several short turns get round to all of them.
    for file in files:
        if time.monotonic() > give_up:
            return
        if file.match(DRAFTS):
            is_outdated = _is_abandoned(file)
        elif file.suffix == SUFFIX and (item := read_item(file)):
            is_outdated = not is_current(item.real, item.version)
        else:
            is_outdated = True
        if is_outdated:
            with suppress(OSError):
                file.unlink()


def _keep_to_cap(own: Path, others: list[Path], give_up: float) -> None:
    """Delete other folders' caches, the longest unused first, and then this folder's oldest items.

    >>> from unittest.mock import patch
    >>> from docchat.cache.store import DiskStore
    >>> stores = [DiskStore(workspace.root / name, "text", edition=1) for name in ("", "src")]
    >>> for store in stores:
    ...     store.put(workspace.file("notes.md"), "x" * 1_500_000)
    >>> for cap in ("2", "1"):
    ...     with patch.dict(os.environ, DOCCHAT_CACHE_MB=cap):
    ...         tidy(workspace.root)
    ...     print([len(list(store.current())) for store in stores])
    [1, 0]
    [0, 0]
    """
    room = cache_cap() - _size_of(own)
    for cache in sorted(others, key=lambda cache: _last_written(cache / LABEL), reverse=True):
        if time.monotonic() > give_up and room >= 0:
            return
        room -= _size_of(cache)
        if room < 0:
            shutil.rmtree(cache, ignore_errors=True)
    if room >= 0:
        return
    excess = _size_of(own) - cache_cap()
    for file in sorted(own.glob(f"*/*{SUFFIX}"), key=_last_written):
        if excess <= 0:
            return
        excess -= file.stat().st_size
        file.unlink()


def _size_of(folder: Path) -> int:
    """Add up the bytes of the files under a folder."""
    size = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):
                size += os.lstat(os.path.join(parent, name)).st_size
    return size
