"""The tasks that bring a folder's index and the local models up to date inside a worker."""

import os
from contextlib import closing

from docchat.cache.store import labelled_home
from docchat.cache.upkeep import tidy
from docchat.config import load_settings
from docchat.documents import Library
from docchat.models.catalogue import MULTILINGUAL_EMBEDDER, are_wanted, missing
from docchat.search.backlog import MOST_EMBEDDED_UNASKED
from docchat.search.provision import add_vectors, fetch, offer
from docchat.search.removal import purge
from docchat.search.scope import Scope
from docchat.search.store import Store
from docchat.utils.job import Job
from docchat.utils.task import Task
from docchat.workspace import Workspace, select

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
    workspace, job = Workspace(root), _reporting(task)
    with closing(Store(labelled_home(workspace.root), PATIENCE, job)) as store:
        with closing(Library(workspace)) as library:
            scope = Scope(store, select(workspace)).refreshed(library, job, retry_all=True, leave_huge=True)
            scope.bury_the_rest(workspace.root, job)
            task.send({"searchable": True})
            scope.refreshed(library, job)
        purge(store, job)
        tidy(workspace.root)
        if are_wanted() and scope.passages:
            _prepare_models(task, store, scope.corpus.language == "english")


def _prepare_models(task: Task, store: Store, is_english: bool) -> None:
    """Fetch the small models that suit the folder's language, offer the large ones, and make the vectors."""
    search_model, job = load_settings().search_model, _reporting(task)
    models = [model for model in missing(search_model) if is_english or model is MULTILINGUAL_EMBEDDER]
    failures = fetch([model for model in models if not model.is_large], job, lambda text: task.send({"notice": text}))
    large = [model for model in models if model.is_large]
    if large and not failures:
        task.send({"notice": offer(large)})
    for failure in failures + add_vectors(store, search_model, job, MOST_EMBEDDED_UNASKED):
        task.send({"notice": failure})


def fetch_all(task: Task, root: str) -> None:
    """Download every missing model, now that the user has asked for that.

    >>> use_models(); fetch_all(Task(print), str(workspace.root))
    ['message', {'notice': 'The local models are ready.'}, None]
    """
    models = missing(load_settings().search_model)
    failures = fetch(models, _reporting(task), lambda text: task.send({"notice": text}))
    for notice in failures or ["The local models are ready."]:
        task.send({"notice": notice})


def _reporting(task: Task) -> Job:
    """Make a job that sends each step as a line for the status bar.

    >>> _reporting(Task(print)).progress("indexing", 5, 1000)
    ['message', {'status': 'indexing 5/1,000'}, None]
    """

    def report(text: str, done: int, total: int) -> None:
        """Send one step."""
        if total:
            text += f" {done:,}/{total:,}"
        task.send({"status": text})

    return Job(report)
