"""What a confined script must not reach inside the folder: secrets, version history, sockets and pipes."""

import os
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from docchat.utils.job import Job
from docchat.workspace.ignore_rules import INSTALLED
from docchat.workspace.secrets import holds_private_key, is_secret, is_secret_folder

HISTORIES = {".git", ".hg", ".svn"}  # They keep every secret that was ever committed.
LARGEST_KEY_FILE = 1 << 16
MOST_FILES_READ = 10_000


def hidden_paths(root: Path, job: Job) -> list[Path]:
    r"""List the real files and folders to cover up, whatever ignore rules say; none lies inside another.

    >>> os.link(".env", "src/copy.txt"); os.mkfifo("pipe"); os.mkdir(".ssh"); Path(".ssh/config").touch()
    >>> os.symlink("../sales.csv", "src/prod.env")
    >>> _ = Path("deploy").write_text("-----BEGIN PRIVATE " + "KEY-----\nMIIEvQIBADAN")
    >>> [os.path.relpath(path) for path in hidden_paths(workspace.root, Job())]
    ['.env', '.ssh', 'deploy', 'pipe', 'sales.csv', 'src/copy.txt']
    """
    hidden: set[Path] = set()
    ordinary: list[os.DirEntry[str]] = []
    reads_left = MOST_FILES_READ
    for item, is_installed in _walk(root, hidden, job):
        if item.is_symlink():
            if is_secret_folder(item.name) or (is_secret(item.name) and os.path.isfile(item)):
                hidden.add(Path(os.path.realpath(item)))
        elif not item.is_file() or is_secret(item.name):
            hidden.add(Path(item))
        elif not is_installed and (reads_left := reads_left - 1) >= 0 and _is_key_file(item):
            hidden.add(Path(item))
        else:
            ordinary.append(item)
    if shared := {
        inode
        for path in hidden
        if path.name not in HISTORIES and path.is_relative_to(root)
        for inode in _shared_inodes(path)
    }:
        hidden |= {Path(item) for item in ordinary if _inode(item.path) in shared}
    inside = {path for path in hidden if root in path.parents and os.path.lexists(path)}
    return sorted(path for path in inside if inside.isdisjoint(path.parents))


def _walk(root: Path, hidden: set[Path], job: Job) -> Iterator[tuple[os.DirEntry[str], bool]]:
    """Yield all but folders, shallowest first, and whether each is installed; hide closed folders.

    >>> os.mkdir("src/.git"); hidden = set()
    >>> [item.name for item, _ in _walk(workspace.root / "src", hidden, Job())], hidden.pop().name
    (['cart.py'], '.git')
    """
    pending = deque([(str(root), False)])
    while pending:
        job.check()
        folder, is_installed = pending.popleft()
        try:
            with os.scandir(folder) as listing:
                items = list(listing)
        except OSError:
            hidden.add(Path(folder))  # A folder that cannot be listed may still open a file by name.
            continue
        for item in items:
            if not item.is_dir(follow_symlinks=False):
                yield item, is_installed
            elif item.name in HISTORIES or is_secret_folder(item.name):
                hidden.add(Path(item))
            else:
                pending.append((item.path, is_installed or item.name in INSTALLED | {"site-packages"}))


def _is_key_file(item: os.DirEntry[str]) -> bool:
    """Tell whether a small file holds a private key.

    >>> [_is_key_file(item) for item in os.scandir("src")]
    [False]
    """
    with suppress(OSError):
        if item.stat().st_size <= LARGEST_KEY_FILE:
            with open(item, "rb", buffering=0) as file:
                return holds_private_key(file.read(LARGEST_KEY_FILE))
    return False


def _shared_inodes(path: Path) -> set[tuple[int, int]]:
    """Identify the files at or under a path that have another name too.

    >>> os.link("src/cart.py", "copy.py")
    >>> len(_shared_inodes(Path("src"))), len(_shared_inodes(Path("notes.md")))
    (1, 0)
    """
    below = [os.path.join(folder, name) for folder, _, names in os.walk(path) for name in names]
    return {inode for each in below or [str(path)] if (inode := _inode(each))}


def _inode(path: str) -> tuple[int, int] | None:
    """Give the device and number of a file that has several names.

    >>> _inode("notes.md"), _inode("gone")
    (None, None)
    """
    try:
        status = os.lstat(path)
    except OSError:
        return None
    return (status.st_dev, status.st_ino) if status.st_nlink > 1 else None
