"""A user's regular expression: compiling it safely, and rewriting it into forms that are found sooner."""

import math
import re
from typing import Any

from docchat.errors import DocchatError

MOST_REPEATS = 100_000
MOST_BRANCHES = 12

_CLASS = re.compile(r"\\.|\[\^?\]?(?:\\.|[^]\\])*\]")
_NEGATED = re.compile(r"^\[\^(?![]-])")
_ONE_GROUP_OF_WORDS = re.compile(r"^(?:\\b)?\((?:\?:)?([\w |-]+)\)(?:\\b)?$")
# Back references, special groups and nested classes, which splitting at a bar could change.
_UNSPLITTABLE = re.compile(r"\\[\dg]|\(\?[^:]|\(\*|\[[^]]*\[|\[]")
_TOKEN = re.compile(r"\\.|\[(?:\\.|[^]\\])*]|.", re.DOTALL)
_COUNT = re.compile(r"(.)\{(\d{1,12})[,}]")


def compiled(pattern: str) -> Any:
    """Compile a pattern, refusing counted repeats that would fill memory as they are unrolled.

    >>> compiled("((a{999}){999}){999}")
    Traceback (most recent call last):
    docchat.errors.DocchatError: The pattern's repeat counts are too large.
    """
    import regex

    counts = [(repeated, max(int(times), 1)) for repeated, times in _COUNT.findall(pattern)]
    of_groups = math.prod(times for repeated, times in counts if repeated == ")")
    of_characters = max((times for repeated, times in counts if repeated != ")"), default=1)
    if of_groups * of_characters > MOST_REPEATS:
        raise DocchatError("The pattern's repeat counts are too large.")
    try:
        return regex.compile(pattern, regex.MULTILINE)
    except (regex.error, RecursionError, OverflowError, ValueError, KeyError) as error:
        raise DocchatError(
            f"The pattern is not a valid regular expression: {error}. "
            "Put a backslash before a symbol to match it as it stands."
        ) from None


def within_lines(pattern: str) -> str:
    r"""Keep negated classes from running over line ends, where they would take quadratic time.

    >>> print(within_lines(r"[^,]+ \[^ [^-a]"))
    [^\n,]+ \[^ [^-a]
    """
    return _CLASS.sub(lambda found: _NEGATED.sub(r"[^\\n", found[0]), pattern)


def branches(pattern: str) -> list[str]:
    r"""Split a pattern at its outermost bars, since each branch alone is found many times faster.

    >>> branches(r"(?i)fee|late (pay|charge)|[|]\|"), branches("(fee|fine)"), branches(r"(a)\1|b")
    (['(?i)fee', '(?i)late (pay|charge)', '(?i)[|]\\|'], ['fee', 'fine'], ['(a)\\1|b'])
    """
    flags = "(?i)" if pattern.startswith("(?i)") else ""
    body = _ONE_GROUP_OF_WORDS.sub(r"\1", pattern.removeprefix(flags))
    if _UNSPLITTABLE.search(body):
        return [pattern]
    found, depth = [""], 0
    for token in _TOKEN.findall(body):
        if token == "(":
            depth += 1
        elif token == ")":
            depth -= 1
        if token == "|" and not depth:
            found.append("")
        else:
            found[-1] += token
    if len(found) > MOST_BRANCHES:
        return [pattern]
    return [flags + branch for branch in found]
