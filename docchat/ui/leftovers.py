"""Work that the user had not finished when the app ended without their asking, kept for the next start."""

import json
import os
import threading
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from docchat.ui.messages import UnsavedEdit
from docchat.utils.atomic import write_atomically
from docchat.utils.dirs import home_of


@dataclass(frozen=True)
class Unfinished:
    """What was in the input box, the messages that were queued, and the edits that were not saved."""

    typed: str = ""
    queued: tuple[str, ...] = ()
    edits: tuple[UnsavedEdit, ...] = ()


class Leftovers:
    """One running app's file of unfinished work. Each app has its own, so two on a folder don't disturb each other.

    >>> Leftovers(workspace.root).keep(Unfinished("Who owns the"), is_last=True)
    >>> later = Leftovers(workspace.root); later.take()
    [Unfinished(typed='Who owns the', queued=(), edits=())]
    >>> later.take()
    []
    """

    def __init__(self, root: Path) -> None:
        """Touch no file yet."""
        self._folder = home_of(root, "data") / "unfinished"
        self._path = self._folder / f"{os.urandom(6).hex()}.json"
        self._kept = Unfinished()
        self._has_ended = False
        self._lock = threading.Lock()

    def keep(self, work: Unfinished, is_last: bool = False) -> None:
        """Store the work in place of what was stored. A full disk is no reason to trouble the user here."""
        with self._lock, suppress(OSError):
            # A thread's late write must not undo the one made on the way out.
            if self._has_ended or (work == self._kept and not is_last):
                return
            self._has_ended = is_last
            if work == Unfinished():
                self._path.unlink(missing_ok=True)
            else:
                record = {"owner": None if is_last else os.getpid(), **asdict(work)}
                write_atomically(self._path, json.dumps(record).encode(), private=True)
            self._kept = work

    def take(self) -> list[Unfinished]:
        """Give, once, the work left by apps that are no longer running."""
        found = []
        for path in sorted(self._folder.glob("*.json")):
            with suppress(OSError, ValueError, LookupError, TypeError):
                record = json.loads(path.read_bytes())
                if not _is_running(record["owner"]):
                    edits = tuple(UnsavedEdit(**edit) for edit in record["edits"])
                    work = Unfinished(record["typed"], tuple(record["queued"]), edits)
                    path.unlink()
                    found.append(work)
        return found


def _is_running(process: int | None) -> bool:
    """Tell whether the process that owns a file is still there.

    >>> _is_running(os.getpid()), _is_running(None)
    (True, False)
    """
    import psutil

    return process is not None and psutil.pid_exists(process)
