"""One visitor's copy of the app: started without a shell, and certain to end."""

import asyncio
import os
import signal
import sys
from asyncio.subprocess import PIPE, Process
from collections.abc import Mapping, Sequence
from contextlib import suppress

from aiohttp import web
from textual_serve.app_service import AppService
from textual_serve.download_manager import DownloadManager

SECONDS_TO_QUIT = 3


def served(environment: Mapping[str, str], allow_changes: bool) -> dict[str, str]:
    """Mark an environment as a browser session's; leave to change things is never inherited.

    >>> served({"DOCCHAT_ALLOW_CHANGES": "1"}, False), served({}, True)
    ({'DOCCHAT_SERVED': '1'}, {'DOCCHAT_SERVED': '1', 'DOCCHAT_ALLOW_CHANGES': '1'})
    """
    kept = {name: value for name, value in environment.items() if name != "DOCCHAT_ALLOW_CHANGES"}
    kept["DOCCHAT_SERVED"] = "1"
    if allow_changes:
        kept["DOCCHAT_ALLOW_CHANGES"] = "1"
    return kept


class Visit(AppService):
    r"""Joins a WebSocket to a process that speaks Textual's web protocol. Each ends with the other.

    >>> from aiohttp import ClientSession
    >>> from docchat.serve.server import Site, bind
    >>> async def first_frame(command):
    ...     site, listener = Site(command), bind("127.0.0.1", 0)
    ...     address = f"http://127.0.0.1:{listener.getsockname()[1]}/{site.token}/ws"
    ...     async with site.running(listener), ClientSession() as browser, browser.ws_connect(address) as page:
    ...         return await page.receive_bytes()
    >>> run(first_frame([sys.executable, "-c", r"print('__GANGLION__\nD\0\0\0\2hi', end='')"]))
    b'hi'
    """

    def __init__(
        self, command: Sequence[str], allow_changes: bool, websocket: web.WebSocketResponse, downloads: DownloadManager
    ) -> None:
        """Keep the command as a list, so that no folder name is ever parsed."""

        async def close() -> None:
            """Close the visitor's connection."""
            await websocket.close()

        super().__init__(
            "", write_bytes=websocket.send_bytes, write_str=websocket.send_str, close=close, download_manager=downloads
        )
        self._arguments, self._allow_changes = command, allow_changes

    async def _open_app_process(self, width: int = 80, height: int = 24) -> Process:
        """Start the app as the head of its own process group."""
        environment = served(self._build_environment(width, height), self._allow_changes)
        self._process = await asyncio.create_subprocess_exec(
            *self._arguments, stdin=PIPE, stdout=PIPE, stderr=PIPE, env=environment, start_new_session=True
        )
        self._stdin = self._process.stdin
        return self._process

    async def run(self) -> None:
        """Relay the app's output, and tell the visitor when it ends, even by a crash."""
        await super().run()
        await self.remote_close()

    async def stop(self) -> None:
        """Ask the app to quit, then kill whatever is left of it and its children."""
        if not (process := self._process):
            return
        quitting = asyncio.create_task(self._quit(process))
        try:
            await asyncio.wait([quitting], timeout=SECONDS_TO_QUIT)
        finally:
            with suppress(ProcessLookupError, PermissionError):
                if sys.platform == "win32":
                    process.kill()
                else:
                    os.killpg(process.pid, signal.SIGKILL)
        await asyncio.wait([quitting], timeout=1)

    async def _quit(self, process: Process) -> None:
        """Send the request to quit, and drain the pipes so that a last frame cannot block the exit."""
        await super().stop()
        await process.communicate()
