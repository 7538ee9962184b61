"""The kernel's watches on folders, and a walk that sets them."""

import errno
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from docchat.utils.job import Job
from docchat.workspace.ignore_rules import Rules
from docchat.workspace.paths import Workspace
from docchat.workspace.secrets import SECRET_NAME
from docchat.workspace.walk import NOT_UTF8, Walk

LOCAL_FILE_SYSTEMS = {"bcachefs", "btrfs", "ext2", "ext3", "ext4", "f2fs", "overlay", "tmpfs", "xfs", "zfs"}
# These files decide which others in their folder are listed.
_RULING_NAMES = (".gitignore", "pyvenv.cfg")
Signature = tuple[int, int, int, int] | None


class Watches:
    """The kernel's watches on some folders. `is_whole` is false once one could not be had.

    >>> watches = Watches(); watches.add(str(workspace.root / "src"), "src/")
    >>> os.remove("src/cart.py"); watches.changed(), watches.changed()
    ({'src/cart.py'}, set())
    >>> watches.close()
    """

    def __init__(self) -> None:
        """Start with no watch; raise OSError if the system has none to give."""
        from inotify_simple import INotify, flags

        self._inotify = INotify()
        self._mask = flags.MODIFY | flags.ATTRIB | flags.CLOSE_WRITE | flags.CREATE | flags.DELETE
        self._mask |= flags.MOVED_FROM | flags.MOVED_TO | flags.ONLYDIR
        self._prefixes: dict[int, str] = {}
        self._is_local: dict[int, bool] = {}
        self.is_whole = True

    def add(self, real: str, prefix: str) -> None:
        """Watch a folder whose path from the root is `prefix`."""
        if not self.is_whole:
            return
        try:
            device = os.stat(real).st_dev
            if device not in self._is_local:
                self._is_local[device] = _file_system_of(real) in LOCAL_FILE_SYSTEMS
            self._prefixes[self._inotify.add_watch(real, self._mask)] = prefix
            self.is_whole = self._is_local[device]
        except OSError as error:
            # If the folder has gone or is closed, its parent's watch tells when that changes.
            self.is_whole = error.errno in (errno.ENOENT, errno.EACCES, errno.ENOTDIR)

    def changed(self) -> set[str]:
        """Name the files and folders that have changed since the last call. The root, "", stands for anything."""
        paths = set()
        for event in self._inotify.read(timeout=0):
            prefix = self._prefixes.get(event.wd)
            # An event with no watch says that the queue overflowed. A secret closes its hard links, wherever they are.
            if prefix is None or SECRET_NAME.match(event.name) or NOT_UTF8.search(event.name):
                paths.add("")
            elif event.name in _RULING_NAMES or not event.name:
                paths.add(prefix.rstrip("/"))
            else:
                paths.add(prefix + event.name)
        return paths

    def close(self) -> None:
        """Give the watches back."""
        self._inotify.close()


class WatchingWalk(Walk):
    """A walk that watches each folder before it reads it, and notes the `links`, whose changes no watch reports.

    >>> os.symlink("notes.md", "alias.md")
    >>> walk = WatchingWalk(workspace, watches := Watches(), None, Job()); _ = walk.run(str(workspace.root), "")
    >>> list(walk.links); watches.close()
    ['alias.md']
    """

    def __init__(
        self, workspace: Workspace, watches: Watches, wanted: Callable[[str, bool], bool] | None, job: Job
    ) -> None:
        """Prepare a walk of the paths that are `wanted`, or of all."""
        super().__init__(workspace, wanted, job)
        self._watches = watches
        self.links: dict[str, Signature] = {}

    def _scan(self, real: str, prefix: str, stack: list[Rules]) -> None:
        """Watch a folder first, so that no change falls between reading it and watching it."""
        self._watches.add(real, prefix)
        super()._scan(real, prefix, stack)

    def _folder(self, item: os.DirEntry[str], prefix: str, stack: list[Rules]) -> None:
        """Watch the top of an ignored folder too, since it may stop being a virtual environment."""
        super()._folder(item, prefix, stack)
        if self.listing.ignored[-1:] == [prefix]:
            self._watches.add(item.path, prefix)

    def _ordinary(self, path: str, item: os.DirEntry[str]) -> None:
        """Note a file that has a second name."""
        with suppress(OSError):  # The walk itself says why the file is not listed.
            if (status := item.stat()).st_nlink > 1:
                self.links[path] = _signature(status)
        super()._ordinary(path, item)

    def _unusual(self, path: str) -> None:
        """Note a symbolic link, or a file with an unusual name that has a second one."""
        file = self.workspace.root / path
        with suppress(OSError):
            if file.is_symlink() or file.stat().st_nlink > 1:
                self.links[path] = signature_of(file)
        super()._unusual(path)


def _file_system_of(real: str) -> str:
    """Name the kind of file system that a folder is on, which is that of the longest mount point above it."""
    import psutil

    mounts = {mount.mountpoint: mount.fstype for mount in psutil.disk_partitions(all=True)}
    return next((mounts[str(folder)] for folder in (Path(real), *Path(real).parents) if str(folder) in mounts), "")


def signature_of(file: Path) -> Signature:
    """Give what changes when a file does, or None if it cannot be reached."""
    try:
        return _signature(file.stat())
    except OSError:
        return None


def _signature(status: os.stat_result) -> Signature:
    """Pick from a file's status what changes when the file does."""
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
