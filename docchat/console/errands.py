"""`chat --index` and `chat --clear-cache`, which do one job on a folder and need no conversation."""

from contextlib import closing

from docchat.cache.upkeep import clear
from docchat.console.printer import Printer
from docchat.events import Progress
from docchat.folder import Folder
from docchat.utils.job import Job
from docchat.utils.limits import MEGABYTE
from docchat.workspace import Workspace

LEAST_MEGABYTES_SHOWN = 0.1


def update_index(root: str, printer: Printer) -> None:
    """Bring the index up to date with a progress bar, and report what could not be read.

    >>> update_index(".", Printer(as_json=True))
    {"text": "The index is up to date.", "error": null, "notices": [...secret...
    """
    job = Job(lambda *step: printer.draw(Progress(*step)))
    with closing(Folder(root)) as folder:
        notices = folder.index.update(job, vectors=True, on_notice=printer.warn)
    printer.report("The index is up to date.", notices)


def clear_cache(root: str, printer: Printer) -> None:
    """Delete the folder's cache, and say how much that freed.

    >>> _ = folder.index.search("launch"); clear_cache(".", Printer())
    Deleted this folder's cache, which freed ... MB.
    """
    if freed := clear(Workspace(root).root):
        megabytes = max(freed / MEGABYTE, LEAST_MEGABYTES_SHOWN)
        printer.report(f"Deleted this folder's cache, which freed {megabytes:,.1f} MB.")
    else:
        printer.report("This folder has no cache, so nothing was freed (0 MB).")
