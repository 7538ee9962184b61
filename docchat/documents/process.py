"""The inside of a worker process: a line of JSON asks for a file, and lines of JSON with bodies answer."""

import json
import os
import queue
import sys
import threading
import time
from contextlib import suppress
from typing import IO, Any

from docchat.documents.readers import extract
from docchat.documents.readers.base import Reading

MEMORY_LIMIT = 8 << 30
PROGRESS_SECONDS = 0.1


def answer(line: bytes, replies: IO[bytes]) -> None:
    """Serve one request, with progress on the way.

    >>> import io, tests.samples
    >>> _ = Path("a.pdf").write_bytes(tests.samples.pdf("one", "two"))
    >>> answer(b'{"file": "a.pdf"}', replies := io.BytesIO())
    >>> print(replies.getvalue().decode())
    {"size": 0, "progress": [0, 2], "ocr": false}...
    {"size": 6, "record": ["pdf", true, ...]}
    onetwo
    """
    request = json.loads(line)
    quiet_until = 0.0

    def send(body: bytes = b"", **message: Any) -> None:
        """Write one message."""
        replies.writelines([json.dumps({"size": len(body), **message}).encode(), b"\n", body])
        replies.flush()

    def report(done: int, total: int, is_ocr: bool) -> None:
        """Pass progress on, but not so often that it costs."""
        nonlocal quiet_until
        if is_ocr or time.monotonic() >= quiet_until:
            quiet_until = time.monotonic() + PROGRESS_SECONDS
            send(progress=[done, total], ocr=is_ocr)

    record, body = extract(request["file"], Reading(request.get("ocr", False), request.get("page"), report))
    send(body, record=record)


def main() -> None:  # pragma: no cover (it runs in the child, and tests/test_documents_workers.py drives it)
    """Serve until the parent closes the pipe or dies, even in the middle of a file."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a library prints must not get among the replies.
    if sys.platform == "linux":
        import resource

        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_LIMIT, MEMORY_LIMIT))
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def listen() -> None:
        """Queue the requests, and end the process when there can be no more."""
        for line in sys.stdin.buffer:
            requests.put(line)
        os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    try:
        while True:
            answer(requests.get(), replies)
    finally:
        os._exit(1)
