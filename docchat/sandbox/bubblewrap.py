"""The bubblewrap command that shows a script its folder, its Python and scratch space, and nothing else."""

import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from docchat.errors import DocchatError
from docchat.sandbox.interpreters import Interpreter, own_interpreter
from docchat.utils.text import one_line
from docchat.workspace import Workspace

SCRATCH = "/scratch"
MOST_HIDDEN = 2_000  # Bubblewrap takes 9,000 arguments at most.
PROBE_SECONDS = 10
LONGEST_COMPLAINT = 160
APPARMOR_ADVICE = (
    " On Ubuntu 24.04 and later, install apparmor-profiles and load its profile for bubblewrap: "
    "sudo apparmor_parser -r /usr/share/apparmor/extra-profiles/bwrap-userns-restrict"
)

_WRITABLE = (SCRATCH, "/tmp", "/dev/shm")
_ISOLATION = (
    "--unshare-all --unshare-user --cap-drop ALL --die-with-parent --new-session "
    "--hostname sandbox --proc /proc --dev /dev"
).split()
_SYSTEM = (
    *(f"{top}/{name}" for top in ("", "/usr") for name in ("bin", "sbin", "lib", "lib32", "lib64")),
    "/usr/libexec",
    "/usr/share",
    "/usr/local/bin",
    "/usr/local/lib",
    "/usr/local/lib64",
    "/etc/alternatives",
    "/etc/fonts",
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/etc/mime.types",
)


class Bubblewrap(NamedTuple):
    """A bubblewrap program. From version 0.8 it can size its scratch space and forbid further namespaces.

    >>> command = Bubblewrap("bwrap", True).command(own_interpreter(), Path("/job"), [Path("/job/.env")])
    >>> print(*command)
    bwrap --unshare-all ... --ro-bind /job /job --chdir /job --ro-bind /dev/null /job/.env ... --
    >>> print(*Bubblewrap("bwrap", False).command(own_interpreter(), Path.cwd(), [Path("src")], Path("out")))
    bwrap ... --bind out/scratch /scratch ... --tmpfs src --remount-ro src ... --
    """

    program: str
    is_recent: bool

    def command(
        self,
        python: Interpreter,
        root: Path | None = None,
        hidden: Sequence[Path] = (),
        scratch: Path | None = None,
        scratch_bytes: int = 1 << 20,
    ) -> list[str]:
        """Give the words to put before a command; an old bubblewrap keeps what is written in `scratch`."""
        if root and any(Path(needed).is_relative_to(root) for needed in ("/proc", "/dev", SCRATCH)):
            raise DocchatError(f"A script cannot be confined to {root}: open a folder further down.")
        if len(hidden) > MOST_HIDDEN:
            raise DocchatError(f"The folder has {len(hidden):,} secrets, too many to hide from a script.")
        words = [self.program, *_ISOLATION]
        if self.is_recent:
            words.append("--disable-userns")
        for place in _WRITABLE:
            if self.is_recent:
                words += ["--size", str(scratch_bytes), "--tmpfs", place]
            elif scratch:
                (kept := scratch / os.path.basename(place)).mkdir(parents=True)
                words += ["--bind", str(kept), place]
        words += _read_only(python)
        if root:
            words += ["--ro-bind", str(root), str(root), "--chdir", str(root)]
        for path in map(str, hidden):
            if os.path.isdir(path):
                words += ["--tmpfs", path, "--remount-ro", path]
            else:
                words += ["--ro-bind", os.devnull, path]
        return [*words, "--remount-ro", "/proc", "--remount-ro", "/dev", "--remount-ro", "/", "--"]


def _read_only(python: Interpreter) -> list[str]:
    """Give the arguments that show the system's programs and libraries, and one Python.

    >>> print(*_read_only(Interpreter("", ("/opt/py/lib", "/usr/lib/x"), (("/opt/py/3.12", "/opt/py/3"),))))
    --... --ro-bind-try /opt/py/lib /opt/py/lib --symlink /opt/py/3.12 /opt/py/3
    """
    words: list[str] = []
    shown: list[str] = []
    for path in (*_SYSTEM, *python.reads):
        if not any(map(Path(path).is_relative_to, shown)):
            shown.append(path)
            if path in _SYSTEM and os.path.islink(path) and os.path.isdir(path):  # Such as /bin, a link to /usr/bin.
                words += ["--symlink", os.readlink(path), path]
            else:
                words += ["--ro-bind-try", path, path]
    for target, name in python.links:
        if not any(map(Path(name).is_relative_to, shown)):
            shown.append(name)
            words += ["--symlink", target, name]
    return words


def find_bubblewrap(root: Path | None = None) -> Bubblewrap:
    """Find bubblewrap and start Python in it, or raise DocchatError with the reason why that fails.

    >>> _ = Path("bwrap").write_text("#!/bin/sh\\necho no namespaces >&2"); os.chmod("bwrap", 0o700)
    >>> getfixture("monkeypatch").setenv("PATH", os.getcwd())
    >>> find_bubblewrap()
    Traceback (most recent call last):
    docchat.errors.DocchatError: Scripts cannot be confined, because bubblewrap does not work here (no namespaces).
    """
    if sys.platform != "linux":
        raise DocchatError("Scripts can be confined only on Linux.")
    if not (program := shutil.which("bwrap", path=_trusted_path(os.get_exec_path(), root))):
        raise DocchatError("Scripts cannot be confined, because bubblewrap (bwrap) is not installed.")
    python = own_interpreter()
    for bubblewrap in (Bubblewrap(program, is_recent=True), Bubblewrap(program, is_recent=False)):
        try:
            trial = subprocess.run(
                [*bubblewrap.command(python), python.program, "-I", "-S", "-c", "print(6 * 7)"],
                env={},
                cwd="/",
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=PROBE_SECONDS,
                errors="replace",
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            complaint = getattr(error, "strerror", "it did not answer")
            break
        if trial.stdout == "42\n":
            return bubblewrap
        complaint = one_line(trial.stderr, LONGEST_COMPLAINT).rstrip(".") or f"exit status {trial.returncode}"
    message = f"Scripts cannot be confined, because bubblewrap does not work here ({complaint})."
    if "RTM_NEWADDR" in complaint or "setting up uid map" in complaint:
        message += APPARMOR_ADVICE
    raise DocchatError(message)


def _trusted_path(folders: Sequence[str], root: Path | None) -> str:
    """Make a search path without the places where the opened folder could keep a `bwrap` of its own.

    >>> _trusted_path([".", os.path.abspath("bin"), "/usr/bin"], workspace.root)
    '/usr/bin'
    """
    return os.pathsep.join(
        folder
        for folder in folders
        if os.path.isabs(folder)
        and not os.path.exists(os.path.join(folder, os.pardir, "pyvenv.cfg"))
        and (folder in _SYSTEM or not (root and Path(os.path.realpath(folder)).is_relative_to(root)))
    )


def why_unconfined(workspace: Workspace | None = None) -> str | None:
    """Try bubblewrap now, never one from `workspace`: None if it works, else a sentence on why not.

    >>> getfixture("monkeypatch").setenv("PATH", "")
    >>> why_unconfined()
    'Scripts ... confined...'
    """
    try:
        find_bubblewrap(workspace.root if workspace else None)
    except DocchatError as error:
        return str(error)
    return None
