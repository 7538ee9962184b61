"""Tab completion of commands, paths and @mentions, for both the app and line mode."""

import heapq
import re
from collections.abc import Sequence

from docchat.commands.arguments import take_word
from docchat.commands.registry import ALL_NAMES
from docchat.config import PROVIDERS
from docchat.errors import DocchatError
from docchat.tools.registry import NAMES, tool_named
from docchat.workspace import Workspace
from docchat.workspace.paths import loosely

MOST_CANDIDATES = 200
_CHOICES = {"model": PROVIDERS, "web": ("on", "off"), "diagnose": ("off",), "delete": ("this", "all")}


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
        return [f"/{name}" for name in ALL_NAMES if name.startswith(line[1:])]
    if not (found := re.fullmatch(r"/(\w+)\s+(.*)", line)):
        return []
    name, rest = found.groups()
    if name in _CHOICES:
        return [line[: found.start(2)] + choice for choice in _CHOICES[name] if choice.startswith(rest)]
    typed = _path_being_typed(name, rest)
    if typed is None:
        return []
    before, quote = line[: len(line) - len(typed)], typed[:1] if typed[:1] in ("'", '"') else ""
    return [f"{before}{quote}{path}{quote}" for path in complete_path(typed[len(quote) :], workspace)]


def _path_being_typed(name: str, rest: str) -> str | None:
    """Give the end of a command's line that is a path, if the line has reached one.

    >>> _path_being_typed("grep", "foo sr"), _path_being_typed("grep", "foo")
    ('sr', None)
    """
    if name in ("open", "each", "run"):
        return rest.removeprefix("--unconfined ")
    for argument in tool_named(name).parameters.values() if name in NAMES else ():
        if argument.form == "path":
            return rest
        if argument.form == "in" and "--in " in rest:
            return rest.rpartition("--in ")[2]
        if argument.form == "word":
            if not take_word(rest)[1] and not rest.endswith(" "):
                return None
            rest = take_word(rest + "\0")[1][:-1]
    return None


def complete_path(typed: str, workspace: Workspace) -> list[str]:
    """List the paths that begin as typed; a folder's whole name leads into it.

    >>> complete_path("s", workspace), complete_path("src", workspace), complete_path(".e", workspace)
    (['sales.csv', 'src'], ['src/cart.py'], [])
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
    paths = (folder + slash + name for name, _ in found[:MOST_CANDIDATES] if name.isprintable() or "\xa0" in name)
    return [path for path in paths if _is_allowed(path, workspace)]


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
    pattern = re.compile("".join(letters[:1] + [f"[^{letter}]*+{letter}" for letter in letters[1:]]))
    ranked = []
    for path in paths:
        text = path.lower() if path.isascii() else loosely(path)
        if found := pattern.search(text):
            in_name = pattern.search(text, text.rfind("/") + 1)
            ranked.append((not in_name, len((in_name or found)[0]), path.count("/"), len(path), path))
    return [entry[-1] for entry in heapq.nsmallest(limit, ranked)]
