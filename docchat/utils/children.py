"""Starting and stopping the child processes that do docchat's risky or slow work."""

import os
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

_PASSED_ON = ("PATH", "SYSTEMROOT", "TEMP", "TMP", "TMPDIR", "LANG", "LC_ALL", "LC_CTYPE", "LD_LIBRARY_PATH", "TZ")


def start(
    module: str,
    root: Path,
    *arguments: str,
    settings: Mapping[str, str] | None = None,
) -> "subprocess.Popen[bytes]":
    """Run a module's `main` behind pipes, without the user's keys and with nothing under `root` on its path.

    >>> child = start("docchat.documents.process", workspace.root)
    >>> child.args[1], stop(child), child.poll() is None
    ('-I', None, False)
    """
    paths = [path for path in sys.path if os.path.isabs(path) and not Path(path).is_relative_to(root)]
    after = len(arguments) + 1
    code = f"import sys; sys.path += sys.argv[{after}:]; from {module} import main; main(*sys.argv[1:{after}])"
    return subprocess.Popen(
        [sys.executable, "-I", "-c", code, *arguments, *paths, str(Path(__file__).parents[2])],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        cwd=root.anchor,
        env={name: os.environ[name] for name in _PASSED_ON if name in os.environ} | dict(settings or {}),
        start_new_session=True,
    )


def stop(process: "subprocess.Popen[bytes]") -> None:
    """End a child at once. Its output is left for its listener to read to the end and close.

    >>> stop(child := start("docchat.documents.process", workspace.root)); child.stdin.closed
    True
    """
    process.kill()
    process.wait()
    with suppress(OSError):
        if process.stdin:
            process.stdin.close()
