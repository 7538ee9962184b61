"""Every path in the folder, kept for a short while, for @mentions and the tree's filter."""

import threading
import time
from contextlib import suppress

from docchat.commands.completion import fuzzy
from docchat.errors import DocchatError
from docchat.utils.threads import in_thread
from docchat.workspace import Workspace, select

FRESH_SECONDS = 3.0
REST_FACTOR = 30
"""A walk is kept for this many times as long as it took."""
MOST_MATCHES = 30


class Paths:
    """Matches typed letters against the folder's files, walking it only when the last walk is old.

    >>> run(Paths(workspace).matching("acme"))
    ['contracts/Acme MSA.txt']
    """

    def __init__(self, workspace: Workspace) -> None:
        """Walk nothing yet."""
        self._workspace = workspace
        self._paths: list[str] = []
        self._stale_at = 0.0
        self._lock = threading.Lock()

    async def matching(self, typed: str, limit: int = MOST_MATCHES) -> list[str]:
        """Give the best matches."""
        return await in_thread(self._match, typed, limit)

    def _match(self, typed: str, limit: int) -> list[str]:
        """Match in a thread. A walk that took long is kept for longer."""
        with self._lock, suppress(DocchatError, OSError):
            if (started := time.monotonic()) > self._stale_at:
                self._paths = [entry.path for entry in select(self._workspace).files]
                self._stale_at = time.monotonic() + FRESH_SECONDS + REST_FACTOR * (time.monotonic() - started)
        return fuzzy(typed, self._paths, limit)
