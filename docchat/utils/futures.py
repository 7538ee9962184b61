"""Work in the background for blocking code, which need not load asyncio for it."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

Value = TypeVar("Value")


def started(function: Callable[..., Value], *arguments: Any) -> Future[Value]:
    """Start a function in a thread of its own which, unlike a pool's, is not waited for at exit.

    >>> started(pow, 2, 5).result()
    32
    """
    future: Future[Value] = Future()
    future.set_running_or_notify_cancel()

    def work() -> None:
        """Hand over the value or the error."""
        try:
            future.set_result(function(*arguments))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return future
