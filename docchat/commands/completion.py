"""Tab completion of commands, paths and @mentions, for both the app and line mode."""

import heapq
import re
from collections.abc import Sequence

from docchat.commands.registry import ALL_NAMES, command_in
from docchat.errors import DocchatError
from docchat.workspace import Workspace
from docchat.workspace.paths import loosely

MOST_CANDIDATES = 200


def complete(line: str, workspace: Workspace) -> list[str]:
    """List the whole lines that a partly typed command could become, the likeliest first.

    >>> complete("/l", workspace), complete("/ls .gith", workspace), complete("/ls .github", workspace)
    (['/ls', '/load_image', '/listen'], ['/ls .github'], ['/ls .github/workflows'])
    >>> complete("/grep notice contracts/ac", workspace), complete("/web of", workspace)
    (['/grep notice contracts/Acme MSA.txt'], ['/web off'])
    >>> complete("/search notice --in c", workspace), complete("/cat ../", workspace)
    (['/search notice --in contracts'], [])
    """
    if re.fullmatch(r"/\w*", line):
        return [f"/{name}" for name in ALL_NAMES if name.startswith(line[1:].lower())]
    found, command = re.fullmatch(r"(/\w+\s+)(.*)", line), command_in(line)
    if not (found and command):
        return []
    start, rest = found.groups()
    if command.choices:
        return [start + choice for choice in command.choices if choice.startswith(rest.lower())]
    typed = command.path_being_typed(rest) if command.path_being_typed else None
    if typed is None:
        return []
    before = line.removesuffix(typed)
    quote = typed[0] if typed.startswith(("'", '"')) else ""
    return [f"{before}{quote}{path}{quote}" for path in complete_path(typed.removeprefix(quote), workspace)]


def complete_path(typed: str, workspace: Workspace) -> list[str]:
    """List the paths that begin as typed; a folder's whole name leads into it.

    >>> complete_path("s", workspace), complete_path("src", workspace), complete_path(".e", workspace)
    (['sales.csv', 'src'], ['src/cart.py'], [])
    >>> Path(".git/refs").mkdir(parents=True)
    >>> complete_path(".g", workspace), complete_path(".git/", workspace)
    (['.git', '.github'], [])
    """
    folder, slash, start = typed.rpartition("/")
    try:
        children = workspace.children(folder or slash or ".")
    except (DocchatError, OSError):
        return []
    wanted = loosely(start)
    found = [
        (name, is_folder)
        for name, is_folder in children
        if loosely(name).startswith(wanted) and (start or not name.startswith("."))
    ]
    if found == [(start, True)]:
        return complete_path(typed + "/", workspace)
    paths = []
    for name, is_folder in found[:MOST_CANDIDATES]:
        path = folder + slash + name
        # A name with a control character could not be typed; one with a no-break space is common, and can.
        is_typable = name.isprintable() or "\xa0" in name
        # A folder is offered even if it is refused, as .git is: its name gives nothing away, and Tab stops there.
        if is_typable and (is_folder or _is_allowed(path, workspace)):
            paths.append(path)
    return paths


def _is_allowed(path: str, workspace: Workspace) -> bool:
    """Tell whether a tool would accept a path.

    >>> _is_allowed("notes.md", workspace), _is_allowed(".env", workspace)
    (True, False)
    """
    try:
        return bool(workspace.locate(path))
    except DocchatError:
        return False


def fuzzy(typed: str, paths: Sequence[str], limit: int = 30) -> list[str]:
    """Rank the paths that hold the typed letters in order: in the file's name and close together first.

    >>> fuzzy("crt", ["contracts/Acme MSA.txt", "notes.md", "src/cart.py"])
    ['src/cart.py', 'contracts/Acme MSA.txt']
    """
    letters = [re.escape(letter) for letter in loosely(typed)]
    # Each letter is taken at its first occurrence after the one before, so the search never backtracks.
    pattern = re.compile("".join(letters[:1] + [f"[^{letter}]*+{letter}" for letter in letters[1:]]))
    ranked = []
    for path in paths:
        text = path.lower() if path.isascii() else loosely(path)
        if found := pattern.search(text):
            in_name = pattern.search(text, text.rfind("/") + 1)
            spread = len((in_name or found)[0])
            ranked.append((not in_name, spread, path.count("/"), len(path), path))
    return [entry[-1] for entry in heapq.nsmallest(limit, ranked)]
