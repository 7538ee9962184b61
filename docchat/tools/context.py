"""What a running tool can reach: the folder, its job, and the room it has in the model's context."""

import os
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import lru_cache

from docchat.folder import Folder
from docchat.utils.job import Job

DEFAULT_ROOM = 1_700


@dataclass(frozen=True)
class Context:
    """The surroundings of one call. `room` is in tokens; `by_model` says that no user reads the whole copy.

    >>> from docchat.tools.registry import tool_named
    >>> tool_named("ls").call({}, Context(Folder("src"))).text
    'cart.py'
    """

    folder: Folder
    job: Job = field(default_factory=Job)
    room: int = DEFAULT_ROOM
    by_model: bool = False


ACTIVE: ContextVar[Context | None] = ContextVar("docchat_tool_context", default=None)
_folder_at = lru_cache(maxsize=1)(Folder)


def current() -> Context:
    """Return the running call's context; a tool called directly works on the current folder.

    >>> current().folder.workspace.root == Path.cwd()
    True
    """
    return ACTIVE.get() or Context(_folder_at(os.getcwd()))
