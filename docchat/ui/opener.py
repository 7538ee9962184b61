"""Opening a document in the user's own program. Only the viewer's key calls this; no tool or command does."""

import os
import re
import subprocess
import sys
from contextlib import suppress

from docchat.config import is_served
from docchat.documents.filetype import HEAD_BYTES, sniff
from docchat.documents.images import SUFFIXES as PICTURES
from docchat.errors import DocchatError
from docchat.utils.child import detached
from docchat.workspace import Workspace

# A system picks the program by the name's ending or by the content, so both must be a document's.
PLAIN = (".txt", ".md", ".markdown", ".csv", ".tsv", ".eml")
PACKED = (".pdf", ".docx", ".xlsx", ".pptx", ".doc", ".xls", ".ppt", ".odt", ".ods", ".odp", ".rtf", ".epub", ".msg")
SECONDS_TO_FAIL = 2
_PROGRAM = re.compile(rb"\A(?:\xef\xbb\xbf)?\s*#!|\[Desktop Entry\]|\A\x7fELF")
_KEY_VARIABLE = re.compile(r"API_KEY|TOKEN|SECRET")


def open_outside(workspace: Workspace, path: str) -> None:
    r"""Hand a file to the system's opener, or raise why not. This may wait, so it runs in a thread.

    >>> open_outside(workspace, "src/cart.py")
    Traceback (most recent call last):
    docchat.errors.DocchatError: Only documents and pictures open in another program, since it might run src/cart.py.
    """
    if is_served():
        raise DocchatError("A browser session cannot open files in other programs.")
    entry = workspace.file(path)
    if not _is_document(entry.path, entry.real):
        raise DocchatError(f"Only documents and pictures open in another program, since it might run {entry.path}.")
    file = os.path.abspath(entry.real)
    if sys.platform == "win32":  # pragma: no cover
        os.startfile(file)
        return
    program, nowhere = "open" if sys.platform == "darwin" else "xdg-open", subprocess.DEVNULL
    variables = {name: value for name, value in os.environ.items() if not _KEY_VARIABLE.search(name)}
    try:
        opener = subprocess.Popen(
            [program, file], stdin=nowhere, stdout=nowhere, stderr=nowhere, env=variables, **detached()
        )
    except FileNotFoundError:
        raise DocchatError(f"{entry.path} was not opened, because {program} is not installed.") from None
    with suppress(subprocess.TimeoutExpired):  # Some openers stay until the program ends.
        if opener.wait(SECONDS_TO_FAIL):
            raise DocchatError(f"{entry.path} was not opened: {program} found no program for it, or no desktop.")


def may_open(path: str) -> bool:
    """Tell by its name whether a file is one to offer for opening.

    >>> may_open("Lease.PDF"), may_open("setup.exe"), may_open("page.html")
    (True, False, False)
    """
    return not is_served() and path.lower().endswith(PLAIN + PACKED + PICTURES)


def _is_document(path: str, real: str) -> bool:
    r"""Tell whether a file is a document by its name, by the name that a link leads to, and by its first bytes.

    >>> _ = Path("run.txt").write_text("#!/bin/sh"), Path("run.pdf").write_text("echo hi")
    >>> [_is_document(name, name) for name in ("notes.md", "run.txt", "run.pdf")]
    [True, False, False]
    """
    with open(real, "rb") as file:
        head = file.read(HEAD_BYTES)
    if not (may_open(path) and may_open(real)) or _PROGRAM.search(head):
        return False
    kind = sniff(head, real)
    if kind == "text":
        return real.lower().endswith(PLAIN)
    return kind not in ("binary", "damaged", "html")
