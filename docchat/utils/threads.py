"""Blocking work, awaited without holding up the event loop or the program's exit."""

import asyncio
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from docchat.utils.futures import Value, started


async def in_thread(function: Callable[..., Value], *arguments: Any) -> Value:
    """Await a function that runs in a thread of its own, which is not waited for at exit.

    >>> run(in_thread(pow, 2, 5))
    32
    """
    return await asyncio.wrap_future(started(function, *arguments))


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
