"""Serves the full-screen app to a browser, behind a random token. The server loads only when it is used."""

import sys
from collections.abc import Sequence

from docchat.utils.extras import require_extra


def serve(arguments: Sequence[str], *, host: str = "127.0.0.1", port: int = 8000, allow_changes: bool = False) -> None:
    """Print the address, then run docchat with these arguments for each visitor until Ctrl+C or SIGTERM.

    >>> serve([], port=70_000)
    Traceback (most recent call last):
    docchat.errors.DocchatError: The port must be from 0 to 65535, not 70000.
    """
    require_extra("serve", "textual_serve")
    from docchat.serve.server import serve_command

    serve_command([sys.executable, "-P", "-m", "docchat", *arguments], host, port, allow_changes)
