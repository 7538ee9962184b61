"""The parent's side of search's child processes, which keep slow work and the model out of the app."""

import json
import os
import queue
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, cast

from docchat.utils import children

PATIENCE_FOR_VECTORS = 0.9
# The child makes missing vectors only for this share of that time.
SHARE_FOR_EMBEDDING = 0.5


class Child:
    """A process that does one of serving.py's tasks. It imports nothing from the opened folder.

    >>> messages = queue.SimpleQueue()
    >>> child = Child("answer", workspace.root, messages.put)
    >>> child.stop()
    """

    def __init__(self, task: str, root: Path, on_message: Callable[[dict[str, Any] | None], object]) -> None:
        """Start the process; `on_message` is called in a thread, with None when the process has ended."""
        # The cache's place, and the proxies and certificates for the model's download, come from the environment.
        settings = {name: value for name, value in os.environ.items() if not name.endswith(("_KEY", "_TOKEN"))}
        self.process = children.start(
            "docchat.search.process", root, task, str(root), settings=settings | {"OPENBLAS_NUM_THREADS": "1"}
        )
        self._requests = cast(IO[bytes], self.process.stdin)
        threading.Thread(target=self._listen, args=[on_message], name="docchat-search", daemon=True).start()

    def send(self, request: dict[str, Any]) -> None:
        """Pass on a request, unless the process has gone."""
        with suppress(OSError, ValueError):
            self._requests.write(json.dumps(request).encode() + b"\n")
            self._requests.flush()

    def stop(self) -> None:
        """End the process at once; SQLite undoes a write that was under way."""
        children.stop(self.process)

    def _listen(self, on_message: Callable[[dict[str, Any] | None], object]) -> None:
        """Hand over each message, then the end."""
        try:
            with suppress(ValueError), cast(IO[bytes], self.process.stdout) as pipe:
                for line in pipe:
                    on_message(json.loads(line))
        finally:
            self.stop()
            on_message(None)


class Meanings:
    """Asks a child process, which holds the model and ends when idle, how near passages are to a query.

    >>> meanings = Meanings(workspace.root)
    >>> meanings.passages("no model here", "true", [], True), meanings.sentences("Nor", ["so"])
    ({}, [])
    >>> meanings.stop()
    """

    def __init__(self, root: Path) -> None:
        """Start with no process."""
        self._root = root
        self._child: Child | None = None
        self._replies: queue.SimpleQueue[dict[str, Any] | None] = queue.SimpleQueue()
        self._is_owed, self._waited = False, 0.0
        self._lock = threading.RLock()

    def wake(self) -> None:
        """Have the model loaded, without waiting for it."""
        with self._lock, suppress(OSError):
            if not self._child or self._child.process.poll() is not None:
                self._replies, self._is_owed = queue.SimpleQueue(), False
                self._child = Child("answer", self._root, self._replies.put)

    def passages(self, query: str, clause: str, keys: Sequence[int], may_embed: bool) -> dict[int, float]:
        """Get the similarities for a search, or none if they take most of a second."""
        began = time.time()
        deadline = began + PATIENCE_FOR_VECTORS * SHARE_FOR_EMBEDDING if may_embed else 0
        near = self._ask({"query": query, "clause": clause, "keys": keys, "deadline": deadline}, PATIENCE_FOR_VECTORS)
        self._waited = time.time() - began
        return dict(near)

    def sentences(self, query: str, texts: list[str]) -> list[float]:
        """Get the similarities of sentences, or none if they take longer than the search left time for."""
        return self._ask({"query": query, "texts": texts}, PATIENCE_FOR_VECTORS - self._waited)

    def _ask(self, request: dict[str, Any], seconds: float) -> list[Any]:
        """Wait for the reply to one request. None is sent while the child is still at an earlier one."""
        give_up = time.monotonic() + seconds
        with self._lock, suppress(queue.Empty):
            self.wake()
            if self._is_owed:
                self._replies.get(timeout=max(0, give_up - time.monotonic()))
            if self._child:
                self._is_owed = True
                self._child.send(request)
                reply = self._replies.get(timeout=max(0, give_up - time.monotonic()))
                self._is_owed = False
                return list(reply["near"]) if reply else []
        return []

    def stop(self) -> None:
        """End the process."""
        if self._child:
            self._child.stop()
