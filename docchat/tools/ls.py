"""The ls tool."""

from typing import Annotated

from docchat.places import Place
from docchat.tools.base import Argument, Result, require_safe, tool
from docchat.tools.context import current
from docchat.utils.tokens import head
from docchat.workspace import is_glob, select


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
    prefix, hidden = "", []
    if (is_glob(path) and not workspace.exists(path)) or not workspace.locate(path)[1].is_dir():
        entries = [(entry.path, False) for entry in select(workspace, path, context.job).files]
    else:
        prefix = f"{workspace.locate(path)[0]}/".removeprefix("./")
        children = workspace.children(path)
        entries = [child for child in children if not child[0].startswith(".")]
        hidden = [name + "/" * is_folder for name, is_folder in children if name.startswith(".")]
    marked = "\n".join(name + "/" * is_folder for name, is_folder in entries)
    for_model = head(marked, context.room - 120) or "(empty)"
    if len(for_model) < len(marked):
        shown = for_model.split("\n")[:-1]
        note = f"({len(shown):,} of {len(entries):,} shown; narrow it with a glob such as {prefix}a*)"
        for_model = "\n".join([*shown, note])
    elif hidden:
        for_model += f"\n(hidden: {head(' '.join(hidden), 80)})"
    places = {row: Place(prefix + name) for row, (name, is_folder) in enumerate(entries) if not is_folder}
    return Result("\n".join(name.replace("\n", "␊") for name, _ in entries), for_model, places=places)
