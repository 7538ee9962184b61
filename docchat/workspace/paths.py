"""From a name that a user or model typed to a file that is really inside the folder."""

import os
import re
import stat
import unicodedata
from pathlib import Path
from typing import NamedTuple

from docchat.errors import DocchatError
from docchat.workspace.gate import OWN_FOLDER, SECRET, Gate, is_link
from docchat.workspace.secrets import is_secret
from docchat.workspace.stand_ins import CLOUD_LINK, LOCK_FILE, NOT_DOWNLOADED, stand_in

MOST_NAMES_COMPARED = 5_000
LONGEST_NAME = 255
_REFUSALS = {
    SECRET: "may hold secrets, so docchat does not read it.",
    OWN_FOLDER: "is among docchat's own settings, conversations and caches, which it does not read.",
    LOCK_FILE: "is a lock file, which an editor keeps while a document is open. It holds none of the text.",
    NOT_DOWNLOADED: "is not downloaded: it is only in your cloud drive. Download it there, and ask again.",
    CLOUD_LINK: "is a link to a cloud document, whose text is not on this disk. Download it as Word, Excel or PDF.",
}


class PathError(DocchatError):
    """A path that cannot be used. `reason` is the two or three words that a coverage notice gives.

    >>> PathError(".env may hold secrets.", "secret").reason
    'secret'
    """

    def __init__(self, message: str, reason: str) -> None:
        """Keep both the sentence and its short form."""
        super().__init__(message)
        self.reason = reason


def _refused(path: str, reason: str) -> PathError:
    """Word the refusal of a closed path or a stand-in.

    >>> print(_refused("Lease.pdf", NOT_DOWNLOADED))
    Lease.pdf is not downloaded: it is only in your cloud drive. Download it there, and ask again.
    """
    return PathError(f"{path} {_REFUSALS[reason]}", reason)


class Entry(NamedTuple):
    """A regular file that may be read: its path from the root, and where it really is on disk.

    >>> workspace.file("notes.md").path
    'notes.md'
    """

    path: str
    real: str
    size: int
    mtime_ns: int
    ctime_ns: int

    @property
    def version(self) -> str:
        """A stamp that changes with any edit, even one that keeps the size and restores the time."""
        return f"{self.size}-{self.mtime_ns}-{self.ctime_ns}"


def is_path_safe(path: str | os.PathLike[str]) -> bool:
    r"""Tell whether a path is relative and never climbs, with either kind of slash.

    >>> [is_path_safe(path) for path in ("v1..2.txt", "/etc", r"C:\x", r"\\host\x", r"a\..\b")]
    [True, False, False, False, False]
    """
    text = os.fspath(path)
    return not (re.match(r"[/\\]|[A-Za-z]:", text) or "\0" in text or ".." in re.split(r"[/\\]", text))


def loosely(name: str) -> str:
    r"""Reduce a name to what a person would call the same.

    >>> loosely("Cafe\u0301\u00a0Bob’s.TXT")
    "café bob's.txt"
    """
    return unicodedata.normalize("NFKC", name).replace("’", "'").casefold()


class Workspace:
    """One folder of the user's. It hands out only what lies inside once links are resolved, and no secret.

    >>> workspace.children(".github")
    [('workflows', True)]
    >>> workspace.file("NOTES.md").path
    'notes.md'
    >>> workspace.file("note.md")
    Traceback (most recent call last):
    docchat.workspace.paths.PathError: note.md: no such file or folder. Did you mean notes.md?
    >>> os.symlink(".env", "memo.txt"); os.symlink("..", "up"); os.link(".env", "copy.txt")
    >>> os.symlink("loop", "loop"); os.mkfifo("pipe")
    >>> for name in ("memo.txt", "copy.txt", "up", "loop", "pipe", "src", "../x"):
    ...     try:
    ...         workspace.file(name)
    ...     except PathError as error:
    ...         print(error)
    memo.txt may hold secrets, so docchat does not read it.
    copy.txt may hold secrets, so docchat does not read it.
    up is a link that leads outside the folder.
    loop is a broken link.
    pipe is a pipe, socket or device, not a file.
    src is a folder, not a file.
    ../x is outside the folder: use a relative path without "..".
    """

    def __init__(self, root: str | os.PathLike[str] = ".") -> None:
        """Open a folder, which may itself be reached through a link."""
        self.root = Path(os.path.realpath(os.path.expanduser(root)))
        self.gate = Gate(self.root)
        if not self.root.is_dir():
            raise PathError(f"{os.fspath(root)} is not a folder.", "not a folder")

    def locate(self, path: str) -> tuple[str, Path]:
        """Return a path as it is spelled on disk, and its real place; raise PathError if it is off limits."""
        if not is_path_safe(path):
            raise PathError(f'{path} is outside the folder: use a relative path without "..".', "outside")
        if not os.path.lexists(self.root / path):
            path = path.replace("\\", "/")
        names: list[str] = []
        real = self.root
        for part in (part for part in path.split("/") if part not in ("", ".")):
            if not os.path.lexists(real / part):
                part = self._respell(real, names, part, path)
            names.append(part)
            real = Path(os.path.realpath(real / part))
            if not real.is_relative_to(self.root):
                raise PathError(f"{'/'.join(names)} is a link that leads outside the folder.", "outside link")
        spelled = "/".join(names) or "."
        if not os.path.exists(real):
            raise PathError(f"{spelled} is a broken link.", "broken link")
        if reason := self.gate.refusal(spelled, real):
            raise _refused(spelled, reason)
        return spelled, real

    def file(self, path: str) -> Entry:
        """Return the regular file at a path."""
        spelled, real = self.locate(path)
        status = real.stat()
        if stat.S_ISDIR(status.st_mode):
            raise PathError(f"{spelled} is a folder, not a file.", "folder")
        if not stat.S_ISREG(status.st_mode):
            raise PathError(f"{spelled} is a pipe, socket or device, not a file.", "not a file")
        if reason := stand_in(real.name, status):
            raise _refused(spelled, reason)
        return Entry(spelled, str(real), status.st_size, status.st_mtime_ns, status.st_ctime_ns)

    def exists(self, path: str) -> bool:
        """Tell whether a path names something here, even a thing that would be refused."""
        try:
            self.locate(path)
        except PathError as error:
            return error.reason not in ("missing", "outside")
        return True

    def children(self, path: str = ".") -> list[tuple[str, bool]]:
        """List a folder's names in ASCII order, each with whether it is a folder; bad links are left out."""
        _, real = self.locate(path)
        found = []
        with os.scandir(real) as items:
            for item in items:
                if is_link(item):
                    target = Path(os.path.realpath(item.path))
                    if not target.is_relative_to(self.root) or not os.path.exists(target):
                        continue
                if item.is_dir() or item.is_file():
                    found.append((item.name, item.is_dir()))
        return sorted(found)

    def _respell(self, folder: Path, above: list[str], name: str, whole: str) -> str:
        """Find the one name in a folder that differs only in case or Unicode form, else suggest one."""
        # Neither a respelling nor a suggestion may tell what a closed folder holds.
        if folder.is_dir() and (reason := self.gate.refusal("/".join(above) or ".", folder)):
            raise _refused(whole, reason)
        try:
            names = os.listdir(folder)
        except PermissionError:
            raise PathError(f"{whole} cannot be opened: permission denied.", "no permission") from None
        except OSError:
            names = []
        wanted = loosely(name)
        alike = [other for other in names if loosely(other) == wanted]
        if len(alike) == 1:
            return alike[0]
        if f".{name}.icloud" in names:
            raise _refused(whole, NOT_DOWNLOADED)
        import difflib

        offered = [other for other in names[:MOST_NAMES_COMPARED] if not is_secret(other)]
        nearest = difflib.get_close_matches(name[:LONGEST_NAME], offered, 1)
        hint = f" Did you mean {'/'.join([*above, nearest[0]])}?" if nearest else ""
        raise PathError(f"{whole}: no such file or folder.{hint}", "missing")
