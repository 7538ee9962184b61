"""From a script's name to the command, environment and limits of its run."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from docchat.errors import DocchatError
from docchat.sandbox.bubblewrap import SCRATCH, find_bubblewrap
from docchat.sandbox.guard import Plan
from docchat.sandbox.interpreters import choose_interpreter
from docchat.sandbox.masks import hidden_paths
from docchat.utils.job import Job
from docchat.workspace import Workspace

MEMORY_BYTES = 2 << 30
SCRATCH_BYTES = 256 << 20
MOST_PROCESSES = 256
LONGEST_SHEBANG = 200

_ALWAYS_PASSED = re.compile(r"LANG|LANGUAGE|LC_(?:ALL|COLLATE|CTYPE|MESSAGES|MONETARY|NUMERIC|TIME)|TZ")
_PASSED_UNCONFINED = re.compile(
    r"HOME|USER|LOGNAME|PATH|SSL_CERT_(?:FILE|DIR)|REQUESTS_CA_BUNDLE|(?:HTTPS?|ALL|NO)_PROXY"
    r"|SYSTEMROOT|SYSTEMDRIVE|WINDIR|COMSPEC|PATHEXT|USERPROFILE|(?:LOCAL)?APPDATA",
    re.IGNORECASE,
)
_SETTINGS = {
    "PYTHONUNBUFFERED": "1",
    "PYTHONUTF8": "1",
    "PYTHONDONTWRITEBYTECODE": "1",
    "NO_COLOR": "1",
    "TERM": "dumb",
    "MPLBACKEND": "agg",
    "OPENBLAS_NUM_THREADS": "4",  # Its buffers for every core of a big machine would fill the limit.
}


def make_plan(
    workspace: Workspace, script: str, arguments: Sequence[str], confined: bool, seconds: float, scratch: Path, job: Job
) -> tuple[Plan, str]:
    """Work out a run, and any notice for the user; raise DocchatError if the script cannot be run.

    >>> plan, notice = make_plan(workspace, "src/cart.py", ["-v"], False, 30, Path("tmp"), Job())
    >>> plan.command[1:], plan.environment["TMPDIR"]
    (['--', 'src/cart.py', '-v'], 'tmp')
    >>> make_plan(workspace, "notes.md", [], False, 30, Path("tmp"), Job())
    Traceback (most recent call last):
    docchat.errors.DocchatError: notes.md is not a Python file.
    """
    entry, root = workspace.file(script), workspace.root
    with open(entry.real, "rb") as file:
        if not entry.path.lower().endswith((".py", ".pyw")) and not re.match(
            rb"#!.*python", file.read(LONGEST_SHEBANG)
        ):
            raise DocchatError(f"{entry.path} is not a Python file.")
    if any("\0" in argument for argument in arguments):
        raise DocchatError("A script's arguments cannot hold a NUL character.")
    if not seconds > 0:
        raise DocchatError("The time limit must be more than 0 seconds.")
    python = choose_interpreter(root, entry.path)
    command = [python.program, "--", entry.path, *arguments]
    if confined:
        bubblewrap, hidden = find_bubblewrap(root), hidden_paths(root, job)
        if any(map(Path(entry.real).is_relative_to, hidden)):
            raise DocchatError(f"{entry.path} may hold secrets, so it is hidden from a confined run.")
        command = bubblewrap.command(python, root, hidden, scratch, SCRATCH_BYTES) + command
    environment = environment_for(python.program, SCRATCH if confined else str(scratch), confined)
    plan = Plan(command, str(root), environment, str(scratch), seconds, MEMORY_BYTES, SCRATCH_BYTES, MOST_PROCESSES)
    return plan, python.notice


def environment_for(python: str, scratch: str, confined: bool) -> dict[str, str]:
    """Build a script's environment from a list of harmless names; a proxy with a password is left out.

    >>> getfixture("monkeypatch").setenv("GROQ_API_KEY", "sample")
    >>> environment = environment_for("/job/env/bin/python", "/scratch", confined=True)
    >>> environment["HOME"], environment["PATH"], "GROQ_API_KEY" in environment
    ('/scratch', '/job/env/bin:/usr/local/bin:/usr/bin:/bin', False)
    """
    passed = {
        name: value
        for name, value in os.environ.items()
        if _ALWAYS_PASSED.fullmatch(name) or (not confined and _PASSED_UNCONFINED.fullmatch(name))
        if not (name.upper().endswith("_PROXY") and "@" in value)
    }
    path = os.pathsep.join([os.path.dirname(python), passed.get("PATH", "/usr/local/bin:/usr/bin:/bin")])
    return {
        "HOME": scratch,
        "USER": "script",
        **passed,
        **_SETTINGS,
        "PATH": path,
        **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), scratch),
    }
