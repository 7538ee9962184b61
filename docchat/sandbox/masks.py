"""What a confined script must not reach inside the folder: all that the gate closes, and sockets and pipes."""

import os
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from docchat.utils.job import Job
from docchat.workspace.gate import Gate, Inode
from docchat.workspace.ignore_rules import INSTALLED
from docchat.workspace.secrets import HISTORIES, KEY_SIGN, holds_private_key, may_be_secret, without_keys

LARGEST_KEY_FILE = 1 << 16
MOST_FILES_READ = 10_000

_PACKAGES = INSTALLED | {"site-packages"}


def hidden_paths(root: Path, job: Job) -> list[Path]:
    r"""List the real files and folders to cover up, whatever ignore rules say; none lies inside another.

    >>> os.link(".env", "src/copy.txt"); os.mkfifo("pipe"); os.mkdir(".ssh"); Path(".ssh/config").touch()
    >>> os.symlink("../sales.csv", "src/prod.env")
    >>> _ = Path("deploy").write_text("-----BEGIN PRIVATE " + "KEY-----\nMIIEvQIBADAN")
    >>> [os.path.relpath(path) for path in hidden_paths(workspace.root, Job())]
    ['.env', '.ssh', 'deploy', 'pipe', 'sales.csv', 'src/copy.txt']
    """
    gate = Gate(root)
    hidden: set[Path] = set()
    ordinary: list[os.DirEntry[str]] = []
    reads_left = MOST_FILES_READ
    for item, is_installed in _walk(root, gate, hidden, job):
        if may_be_secret(item.name) and _is_closed(root, gate, item):
            hidden.add(Path(os.path.realpath(item)))
        elif item.is_symlink():
            continue  # What it leads to is judged under its own name.
        elif not item.is_file():
            hidden.add(Path(item))
        elif not is_installed and reads_left and _is_key_file(item):
            hidden.add(Path(item))
        else:
            ordinary.append(item)
            if reads_left and not is_installed:
                reads_left -= 1
    hidden = {path for path in hidden if root in path.parents and os.path.lexists(path)}
    shared = gate.linked_secrets(str(root))
    for path in hidden:
        if path.name.lower() not in HISTORIES:  # A local clone's many objects are all hard links.
            shared |= _shared_inodes(path)
    if shared:
        hidden |= {Path(item) for item in ordinary if _inode(item.path) in shared}
    return sorted(path for path in hidden if hidden.isdisjoint(path.parents))


def _walk(root: Path, gate: Gate, hidden: set[Path], job: Job) -> Iterator[tuple[os.DirEntry[str], bool]]:
    """Yield all but folders, shallowest first, and whether each is installed; hide closed folders.

    >>> os.mkdir("src/.git"); hidden = set(); root = workspace.root / "src"
    >>> [item.name for item, _ in _walk(root, Gate(root), hidden, Job())], hidden.pop().name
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
            elif gate.closes_folder(item):
                hidden.add(Path(item))
            else:
                pending.append((item.path, is_installed or item.name in _PACKAGES))


def _is_closed(root: Path, gate: Gate, item: os.DirEntry[str]) -> bool:
    """Ask the gate about an entry. A link that is broken or leads outside leads nowhere in the sandbox.

    >>> [item.name for item in os.scandir() if _is_closed(workspace.root, workspace.gate, item)]
    ['.env']
    """
    real = Path(os.path.realpath(item))
    if not real.is_relative_to(root) or not os.path.exists(real):
        return False
    return gate.refusal(os.path.relpath(item, root), real) is not None


def _is_key_file(item: os.DirEntry[str]) -> bool:
    """Tell whether a small file holds a private key as text.

    >>> [_is_key_file(item) for item in os.scandir("src")]
    [False]
    """
    with suppress(OSError):
        if item.stat().st_size <= LARGEST_KEY_FILE:
            with open(item, "rb", buffering=0) as file:
                data = file.read(LARGEST_KEY_FILE).replace(b"\0", b"")  # Which turns a key in UTF-16 into ASCII.
            if KEY_SIGN.encode() in data:
                text = data.decode("latin-1")
                return holds_private_key(data) or without_keys(text) != text
    return False


def _shared_inodes(path: Path) -> set[Inode]:
    """Identify the files at or under a path that have another name too.

    >>> os.link("src/cart.py", "copy.py")
    >>> len(_shared_inodes(Path("src"))), len(_shared_inodes(Path("notes.md")))
    (1, 0)
    """
    below = [os.path.join(folder, name) for folder, _, names in os.walk(path) for name in names]
    return {inode for each in below or [str(path)] if (inode := _inode(each))}


def _inode(path: str) -> Inode | None:
    """Give the device and number of a file that has several names.

    >>> _inode("notes.md"), _inode("gone")
    (None, None)
    """
    try:
        status = os.lstat(path)
    except OSError:
        return None
    if status.st_nlink == 1:
        return None
    return status.st_dev, status.st_ino
