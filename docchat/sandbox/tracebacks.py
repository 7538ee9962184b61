"""The places in the folder that a Python traceback names."""

import os
import re
from pathlib import Path

from docchat.errors import DocchatError
from docchat.places import Place
from docchat.utils.text import one_line
from docchat.workspace import Workspace

MOST_PLACES = 50
LONGEST_ERROR = 400

_GROUP_MARGIN = re.compile(r"^ +\| ?", re.MULTILINE)
_FRAME = re.compile(r'  File "(.+)", line (\d{1,9})(?:, in .*)?')


def traceback_places(workspace: Workspace, stderr: str) -> list[tuple[Place, str]]:
    r"""List a traceback's places in the folder, each with its line of code; the last has the error.

    >>> stderr = '''Traceback (most recent call last):
    ...   File "src/cart.py", line 4, in <module>
    ...     shipping("9")
    ...   File "src/cart.py", line 2, in shipping
    ...     return int(cents, 99)
    ...   File "/usr/lib/python3/numbers.py", line 7, in int
    ... ValueError: bad base'''
    >>> for place, text in traceback_places(workspace, stderr):
    ...     print(place, text)
    src/cart.py:4 shipping("9")
    src/cart.py:2 ValueError: bad base
    """
    found: list[tuple[Place, str]] = []
    paths: dict[str, str | None] = {}
    awaits_error = awaits_source = False
    for line in _GROUP_MARGIN.sub("", stderr.replace("\r\n", "\n")).split("\n"):
        if frame := _FRAME.fullmatch(line):
            if frame[1] not in paths:
                paths[frame[1]] = _own_file(workspace, frame[1])
            if path := paths[frame[1]]:
                found.append((Place(path, line=int(frame[2]), end_line=int(frame[2])), ""))
                awaits_error = True
            awaits_source = bool(path)
        elif awaits_source and line.startswith("    "):
            found[-1] = (found[-1][0], one_line(line))
            awaits_source = False
        elif awaits_error and line[:1].strip():
            found[-1] = (found[-1][0], one_line(line, LONGEST_ERROR))
            awaits_source = awaits_error = False
    # A recursion repeats its frames; those nearest the error matter most.
    last_first = list(dict.fromkeys(reversed(found)))[:MOST_PLACES]
    return last_first[::-1]


def _own_file(workspace: Workspace, name: str) -> str | None:
    """Give a traceback's file as a path from the root, unless it is outside, secret or installed.

    >>> [_own_file(workspace, name) for name in (os.path.abspath("src/cart.py"), "<string>", "/etc/hosts")]
    ['src/cart.py', None, None]
    """
    try:
        path = Path(os.path.normpath(workspace.root / name)).relative_to(workspace.root)
        if "site-packages" in path.parts:
            return None
        return workspace.file(path.as_posix()).path
    except (DocchatError, OSError, ValueError):
        return None
