"""Replacing a file whole or not at all, so that a crash or a full disk never leaves half of one."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

from docchat.utils.dirs import make_private

DRAFTS = ".docchat-*.tmp"


@contextmanager
def replacing(target: Path, *, private: bool = False, durable: bool = True) -> Iterator[BinaryIO]:
    """Open a draft that takes a file's place if the block ends well.

    A `private` file, and any folder made for it, is open to its owner alone. Any other keeps the permissions
    of the file that it replaces. Turn `durable` off for a cache with checksums, which need not wait for the disk.

    >>> with replacing(Path("notes.md")) as draft:
    ...     _ = draft.write(b"half of it")
    ...     raise OSError("No space left on device")
    Traceback (most recent call last):
    OSError: No space left on device
    >>> Path("notes.md").read_text()[:7], list(Path().glob(DRAFTS))
    ('# Notes', [])
    """
    draft = target.with_name(DRAFTS.replace("*", os.urandom(4).hex()))
    mode = 0o666
    if private:
        make_private(target.parent)
        mode = 0o600
    try:
        with open(draft, "xb", opener=partial(os.open, mode=mode)) as file:
            if not private and target.exists():
                with suppress(OSError, AttributeError):  # Few may give a file away, and Windows has no chown.
                    os.chown(draft, target.stat().st_uid, target.stat().st_gid)
                shutil.copymode(target, draft)
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        os.replace(draft, target)
    finally:
        draft.unlink(missing_ok=True)


def write_atomically(target: Path, data: bytes, *, private: bool = False) -> None:
    """Replace a file's bytes whole or not at all.

    >>> os.chmod("notes.md", 0o640); write_atomically(Path("notes.md"), b"new")
    >>> Path("notes.md").read_text(), oct(os.stat("notes.md").st_mode & 0o777)
    ('new', '0o640')
    >>> write_atomically(Path("own/key"), b"secret", private=True); oct(os.stat("own/key").st_mode & 0o777)
    '0o600'
    """
    with replacing(target, private=private) as draft:
        draft.write(data)
