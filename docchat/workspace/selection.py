"""The files that a folder, a glob or a single name stands for."""

import fnmatch
from collections.abc import Sequence

from docchat.utils.job import Job
from docchat.workspace.paths import Workspace, loosely
from docchat.workspace.walk import Listing, Sieve, Walk


def is_glob(path: str) -> bool:
    """Tell whether a path has wildcards.

    >>> is_glob("*.pdf"), is_glob("a.pdf")
    (True, False)
    """
    return any(mark in path for mark in "*?[")


def matches(parts: Sequence[str], pattern: Sequence[str], partly: bool = False) -> bool:
    """Match a split path to a split glob; `partly` asks whether files under that folder could match.

    >>> matches(["a", "b", "c.py"], ["**", "*.py"]), matches(["a", "c.py"], ["*.py"])
    (True, False)
    >>> matches(["a"], ["*", "*.py"], partly=True), matches(["a"], ["*"], partly=True)
    (True, False)
    """
    if not parts:
        # A folder needs some of the pattern left for what is in it; a file must have used it all.
        return bool(pattern) == partly
    if not pattern:
        return False
    if pattern[0] == "**":
        return partly or len(pattern) == 1 or any(matches(parts[skip:], pattern[1:]) for skip in range(len(parts)))
    return fnmatch.fnmatchcase(parts[0], pattern[0]) and matches(parts[1:], pattern[1:], partly)


def _split_glob(workspace: Workspace, glob: str) -> tuple[str, list[str]]:
    """Part a glob into the folder where its walk starts, which may have a bracket in its name, and the rest.

    >>> _split_glob(workspace, "./src/**/*.PY")
    ('src', ['**', '*.py'])
    """
    parts = [part for part in glob.replace("\\", "/").split("/") if part != "."]
    folders = ["/".join(parts[:depth]) for depth in range(len(parts))]
    fixed = max(depth for depth, folder in enumerate(folders) if not is_glob(folder) or workspace.exists(folder))
    pattern = [loosely(part) for part in parts[fixed:] if part]
    if glob.startswith("/") or ".." in pattern:
        return glob, pattern  # The workspace refuses it, in the user's own spelling.
    return folders[fixed], pattern


def select(workspace: Workspace, path: str = ".", job: Job | None = None, sieve: Sieve | None = None) -> Listing:
    """List the files that a name or glob stands for, in path order; a literal name wins over a glob.

    >>> [entry.path for entry in select(workspace, "**/*.PY").files]
    ['src/cart.py']
    >>> select(workspace, "notes.md").is_one_file, select(workspace).skipped
    (True, [('.env', 'secret')])
    >>> listing = select(workspace, sieve=lambda reals: [real for real in reals if real.endswith(".md")])
    >>> [entry.path for entry in listing.files], listing.sifted_out
    (['notes.md'], 4)
    >>> select(workspace, "*.py").coverage()
    ['no file matches *.py; **/ looks in subfolders too']
    """
    pattern: list[str] = []
    glob = ""
    if is_glob(path) and not workspace.exists(path):
        glob = path
        path, pattern = _split_glob(workspace, glob)
    spelled, real = workspace.locate(path)
    if not real.is_dir():
        return Listing([workspace.file(path)], is_one_file=True)
    prefix = "" if spelled == "." else spelled + "/"

    def wanted(found: str, is_folder: bool) -> bool:
        """Tell whether the glob takes a file, or may take files in a folder."""
        return matches(loosely(found[len(prefix) :]).split("/"), pattern, is_folder)

    walk = Walk(workspace, wanted if pattern else None, job or Job(), sieve)
    walk.listing.glob = glob
    return walk.run(str(real), prefix, obey_rules=not pattern or "**" in pattern)
