"""One row of the trace: a tool's call, or a named step of docchat's own."""

import asyncio
import os
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal

from docchat.agent.turn import Turn
from docchat.errors import explain
from docchat.events import ToolFinished, ToolStarted

Actor = Literal["user", "model", "docchat"]
"""Who makes a call; "docchat" is quote mode, or the check of an answer."""


@dataclass
class RowDetail:
    """What a row of the trace shows once it has finished and is opened. The block that it belongs to fills it in.

    >>> async def work(turn):
    ...     with step(turn, "Read the question") as detail:
    ...         detail.text = "It asks for a date."
    ...     print(turn.session.transcript[-1].sent)
    >>> perform(chat, work)
    It asks for a date.
    """

    text: str = ""
    error: str | None = None


@contextmanager
def traced(turn: Turn, name: str, arguments: Mapping[str, Any], actor: Actor, title: str) -> Iterator[RowDetail]:
    """Show a row for as long as a block runs, and finish it however the block ends.

    >>> async def work(turn):
    ...     with traced(turn, "ls", {}, "user", "/ls"):
    ...         open("absent")
    >>> perform(chat, work); chat.session.transcript[-2].error
    Error: No such file or directory.
    'No such file or directory.'
    """
    identity, started, detail = os.urandom(6).hex(), time.perf_counter(), RowDetail()
    by: Literal["user", "model"] = "user" if actor == "user" else "model"
    turn.emit(ToolStarted(identity, name, arguments, by, title, is_quote_mode=actor == "docchat"))
    try:
        yield detail
    except asyncio.CancelledError:
        detail.error = "Cancelled."
        raise
    except Exception as error:
        detail.error = explain(error)
        raise
    finally:
        text = turn.session.without_keys(detail.text)
        turn.emit(ToolFinished(identity, text, detail.error, time.perf_counter() - started))


@contextmanager
def step(turn: Turn, title: str) -> Iterator[RowDetail]:
    """Show a step of docchat's own that is not a tool's call. Its events have the name "step".

    >>> async def work(turn):
    ...     with step(turn, "Choose the best sentence"):
    ...         print(turn.session.transcript[-1].actor, turn.session.transcript[-1].command)
    >>> perform(chat, work)
    docchat Choose the best sentence
    """
    with traced(turn, "step", {}, "docchat", title) as detail:
        yield detail
