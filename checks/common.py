"""What the checks share: a question about the sample office, a private home, and how results are told."""

import os
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

OFFICE = Path(__file__).resolve().parents[1] / "test_projects" / "office"
QUESTION = "How much notice ends the Acme agreement?"
ANSWER = "terminate ninety written notice"


def expect(what, holds):
    """Print one result, and stop at the first failure."""
    print("ok    " if holds else "FAILED", what, flush=True)
    if not holds:
        raise SystemExit(1)


@contextmanager
def running(command, **options):
    """Run a command for the length of a block."""
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def private_home():
    """Keep this process and its children away from the user's folders and keys, and from model downloads."""
    with tempfile.TemporaryDirectory() as folder:
        for name in [name for name in os.environ if name.startswith(("GROQ_", "OPENROUTER_", "DOCCHAT_"))]:
            del os.environ[name]
        os.environ.update(
            {f"XDG_{kind}_HOME": f"{folder}/{kind}" for kind in ("CONFIG", "DATA", "CACHE")},
            HOME=folder,
            XDG_RUNTIME_DIR=folder,
            DOCCHAT_SEMANTIC="0",
            NO_PROXY="127.0.0.1",
        )
        yield folder
