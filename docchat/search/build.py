"""The task that brings a folder's index up to date inside a worker."""

import os
from contextlib import closing

from docchat.cache.store import labelled_home
from docchat.cache.upkeep import tidy
from docchat.documents import Library
from docchat.errors import DocchatError
from docchat.models.embedder import is_wanted
from docchat.search.removal import purge
from docchat.search.scope import Scope
from docchat.search.store import Store
from docchat.search.vectors import embed_all
from docchat.utils.job import Job
from docchat.utils.task import Task
from docchat.workspace import Workspace, select

# Beyond this many passages, vectors are made when a search finds a passage, or by `chat --index`.
MOST_EMBEDDED_UNASKED = 20_000
NICENESS = 10
PATIENCE = 600


def build_politely(task: Task, root: str) -> None:  # pragma: no cover (it would slow the process that tested it)
    """Build at a low priority, so that typing and questions come first."""
    if hasattr(os, "nice"):
        os.nice(NICENESS)
    build(task, root)


def build(task: Task, root: str) -> None:
    """Bring a folder's keywords and then its vectors up to date, reporting each step.

    >>> build(Task(lambda reply: print(reply[1])), str(workspace.root))
    {'status': 'indexing 0/5'}
    {'status': 'indexing 5/5'}
    {'searchable': True}
    """

    def report(text: str, done: int, total: int) -> None:
        """Send a step as a line for the status bar."""
        if total:
            text += f" {done:,}/{total:,}"
        task.send({"status": text})

    workspace, job = Workspace(root), Job(report)
    with closing(Store(labelled_home(workspace.root), PATIENCE, job)) as store:
        with closing(Library(workspace)) as library:
            scope = Scope(store, select(workspace)).refreshed(library, job, retry_all=True, leave_huge=True)
            scope.bury_the_rest(workspace.root, job)
            task.send({"searchable": True})
            scope.refreshed(library, job)
        purge(store, job)
        tidy(workspace.root)
        if is_wanted():
            try:
                embed_all(store, job, lambda text: task.send({"notice": text}), 1, MOST_EMBEDDED_UNASKED)
            except DocchatError as error:
                task.send({"notice": str(error)})
