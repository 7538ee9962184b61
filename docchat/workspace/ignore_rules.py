"""The rules that keep version control's leftovers and installed packages out of searches."""

import os
import re
from collections.abc import Sequence

from docchat.workspace.secrets import HISTORIES
from docchat.workspace.stand_ins import is_placeholder

NEVER_WALKED = HISTORIES | {"__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".DS_Store"}
INSTALLED = {"node_modules", ".venv", ".tox"}
LONGEST_RULES = 1 << 20


class Rules:
    """One .gitignore file, which speaks for the paths under its own folder.

    >>> rules = Rules("src/", ["*.log", "!keep.log", "[oops"])
    >>> [rules.verdict(path) for path in ("src/a.log", "src/keep.log", "src/a.py")]
    [True, False, None]
    """

    def __init__(self, prefix: str, lines: Sequence[str]) -> None:
        """Compile the lines that are valid patterns."""
        from pathspec import GitIgnoreSpec

        self._start = len(prefix)
        self._patterns: list[tuple[re.Pattern[str], bool]] = []
        for line in lines:
            try:
                compiled = GitIgnoreSpec.from_lines([line], backend="simple").patterns
            except (ValueError, re.error):
                continue
            self._patterns += [(each.regex, bool(each.include)) for each in compiled if each.regex]
        # Most paths match no rule, and one joined pattern says so far sooner than a loop.
        sources = (re.sub(r"\(\?P<\w+>", "(?:", pattern.pattern) for pattern, _ in self._patterns)
        self._any = re.compile("|".join(f"(?:{source})" for source in sources) or "(?!)")

    def verdict(self, path: str) -> bool | None:
        """Say whether the last rule that matches ignores the path; None if no rule does."""
        below = path[self._start :]
        if not self._any.search(below):
            return None
        return next(ignores for pattern, ignores in reversed(self._patterns) if pattern.search(below))


def rules_in(folder: str, prefix: str) -> list[Rules]:
    """Read a folder's own .gitignore, if it has one that is a plain file.

    >>> _ = Path(".gitignore").write_text("drafts/")
    >>> is_ignored(rules_in(".", ""), "drafts/"), rules_in("src", "src/")
    (True, [])
    """
    path = f"{folder}{os.sep}.gitignore"
    if not os.access(path, os.R_OK) or not os.path.isfile(path) or os.path.islink(path):
        return []
    if is_placeholder(os.stat(path)):
        return []
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        return [Rules(prefix, file.read(LONGEST_RULES).splitlines())]


def is_ignored(stack: Sequence[Rules], path: str) -> bool:
    """Apply nested rules, the deepest first; a folder's path ends in a slash.

    >>> is_ignored([Rules("", ["*.log"]), Rules("logs/", ["!*.log"])], "logs/a.log")
    False
    """
    for rules in reversed(stack):
        if (verdict := rules.verdict(path)) is not None:
            return verdict
    return False
