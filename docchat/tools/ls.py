"""The ls tool."""

from typing import Annotated

from docchat.places import Place
from docchat.tools.base import Argument, Result, require_safe, tool
from docchat.tools.context import current
from docchat.utils.tokens import head
from docchat.workspace import Workspace, is_glob, select
from docchat.workspace.stand_ins import CLOUD_LINK, NOT_DOWNLOADED

FOOTER_TOKENS = 120
HIDDEN_TOKENS = 80
Child = tuple[str, bool]
"""A name, and whether it is a folder's."""


@tool(mcp=True)
def ls(path: Annotated[str, Argument("path", "folder or glob")] = ".") -> Result:
    """List a folder.

    >>> print(ls(".github"))
    workflows
    >>> print(ls("**/*.py"), ls("notes.md"))
    src/cart.py notes.md
    >>> print(ls().for_model)
    contracts/
    notes.md
    sales.csv
    src/
    (hidden: .env .github/)
    >>> for number in range(3000):
    ...     Path(f"src/{number:04}.txt").touch()
    >>> ls("src").for_model.splitlines()[-1]
    '(... of 3,001 shown; narrow it with a glob such as src/a*)'
    """
    require_safe(path)
    context = current()
    workspace = context.folder.workspace
    prefix = ""
    hidden: list[Child] = []
    if _is_folder(workspace, path):
        prefix = f"{workspace.locate(path)[0]}/".removeprefix("./")
        children = workspace.children(path)
        entries = [child for child in children if not child[0].startswith(".")]
        hidden = [child for child in children if child[0].startswith(".")]
    else:
        listing = select(workspace, path, context.job)
        names = [entry.path for entry in listing.files] + listing.lock_files
        names += [name for name, reason in listing.skipped if reason in (NOT_DOWNLOADED, CLOUD_LINK)]
        entries = [(name, False) for name in sorted(names)]
    marked = "\n".join(map(_marked, entries))
    for_model = head(marked, context.room - FOOTER_TOKENS) or "(empty)"
    if len(for_model) < len(marked):
        shown = for_model.split("\n")[:-1]  # The last name may be cut.
        note = f"({len(shown):,} of {len(entries):,} shown; narrow it with a glob such as {prefix}a*)"
        for_model = "\n".join([*shown, note])
    elif hidden:
        for_model += f"\n(hidden: {head(' '.join(map(_marked, hidden)), HIDDEN_TOKENS)})"
    places = {row: Place(prefix + name) for row, (name, is_folder) in enumerate(entries) if not is_folder}
    return Result("\n".join(name.replace("\n", "␊") for name, _ in entries), for_model, places=places)


def _is_folder(workspace: Workspace, path: str) -> bool:
    """Tell a folder from a file or a glob; a real name wins over a glob.

    >>> [_is_folder(workspace, path) for path in ("src", "notes.md", "s*")]
    [True, False, False]
    """
    if is_glob(path) and not workspace.exists(path):
        return False
    return workspace.locate(path)[1].is_dir()


def _marked(child: Child) -> str:
    """Write a name for the model, with a slash if it is a folder's.

    >>> _marked(("src", True))
    'src/'
    """
    name, is_folder = child
    return f"{name}/" if is_folder else name
