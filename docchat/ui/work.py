"""Background work of which only the latest matters, such as reading the page that was last asked for."""

from collections.abc import Awaitable, Callable
from typing import Any

from textual.dom import DOMNode


def run_latest(node: DOMNode, group: str, work: Callable[..., Awaitable[None]], *arguments: Any) -> None:
    """Start work for a widget, and cancel the widget's earlier work of the same group."""

    async def start() -> None:
        """Call the work only now, so that work cancelled before its start leaves no coroutine unawaited."""
        await work(*arguments)

    node.run_worker(start, group=group, exclusive=True)  # type: ignore[arg-type]
