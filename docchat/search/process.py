"""What runs in search's child processes: the model that answers queries."""

import json
import os
import queue
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from typing import Any

from docchat.models.embedder import Model
from docchat.search.store import Store
from docchat.search.vectors import similarities
from docchat.utils.dirs import home_of
from docchat.workspace import Workspace

IDLE_SECONDS = 60
Send = Callable[[dict[str, Any]], object]


def answer(workspace: Workspace, requests: Iterable[dict[str, Any]], send: Send) -> None:
    """Load the model, and answer each request for similarities.

    >>> from tests.searching import use_model
    >>> use_model(); answer(workspace, [{"query": "rent", "clause": "true", "keys": [], "deadline": 0},
    ...                                 {"query": "a car", "texts": ["an automobile"]}], print)
    {'near': []}
    {'near': [0.8...]}
    """
    model = Model()
    for request in requests:
        if "texts" in request:
            wanted = model.embed(request["query"])
            send({"near": [float(model.embed(text) @ wanted) for text in request["texts"]]})
        else:
            with closing(Store(home_of(workspace.root, "cache"))) as store:
                send({"near": list(similarities(store, model, **request).items())})


def incoming() -> Iterator[dict[str, Any]]:
    """Start listening to the parent. The process ends when the parent does, and the requests when idle."""
    requests: queue.SimpleQueue[dict[str, Any]] = queue.SimpleQueue()

    def listen() -> None:
        """Queue each request until the pipe closes."""
        for line in sys.stdin:
            requests.put(json.loads(line))
        os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    return iter(lambda: requests.get(timeout=IDLE_SECONDS), None)


def main(task: str, root: str) -> None:
    """Do one task for the parent, which treats any failure as the end of the child."""

    def send(message: dict[str, Any]) -> None:
        """Write one message."""
        os.write(1, json.dumps(message).encode() + b"\n")

    requests = incoming()
    try:
        answer(Workspace(root), requests, send)
    finally:
        os._exit(0)
