"""Blocking work, awaited without holding up the event loop or the program's exit."""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

Value = TypeVar("Value")


async def in_thread(function: Callable[..., Value], *arguments: Any) -> Value:
    """Run a function in a thread of its own which, unlike a pool's, is not waited for at exit.

    >>> run(in_thread(pow, 2, 5))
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
    return await asyncio.wrap_future(future)


def wait_for(work: Coroutine[Any, Any, Value]) -> Value:
    """Run a coroutine from blocking code, even under a running loop such as a notebook's.

    >>> async def nested():
    ...     return wait_for(in_thread(pow, 2, 5))
    >>> wait_for(nested())
    32
    """
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass  # Run the work outside this handler, so that its errors are not chained to this one.
    else:
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(asyncio.run, work).result()
    return asyncio.run(work)
