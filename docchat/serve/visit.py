"""One visitor's copy of the app: started without a shell, able to outlive a connection, and certain to end."""

import asyncio
import json
import os
import secrets
import signal
import sys
from asyncio.subprocess import PIPE, Process
from collections.abc import Mapping, Sequence
from contextlib import suppress

from aiohttp import web
from textual_serve.app_service import AppService
from textual_serve.download_manager import DownloadManager

SECONDS_TO_QUIT = 3
SECONDS_TO_CLOSE = 2
NAME_BYTES = 16
DRIVER = "docchat.ui.browser:BrowserDriver"
# The page reconnects after any other code of closing; scripts/connection.js has the same two.
ENDED = 4000
MOVED = 4001
FOR_THE_PAGE = ("copy", "typing_boxes")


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


async def close(page: web.WebSocketResponse, code: int) -> None:
    """Close a connection, without waiting long for a page that may have gone."""
    with suppress(TimeoutError):
        await asyncio.wait_for(page.close(code=code, drain=False), SECONDS_TO_CLOSE)


class Visit(AppService):
    r"""A process that speaks Textual's web protocol, and the page that it draws on, if one is connected.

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

    def __init__(self, command: Sequence[str], allow_changes: bool, downloads: DownloadManager) -> None:
        """Keep the command as a list, so that no folder name is ever parsed."""
        super().__init__("", write_bytes=self._send, write_str=self._send, close=self._end, download_manager=downloads)
        self._arguments, self._allow_changes = command, allow_changes
        self.name = secrets.token_hex(NAME_BYTES)
        self.page: web.WebSocketResponse | None = None
        self.has_ended = False

    async def move_to(self, page: web.WebSocketResponse, width: int, height: int) -> None:
        """Draw on another page from now on, and tell the one before, if it is still there."""
        before, self.page = self.page, page
        await self.set_terminal_size(width, height)
        await self.send_meta({"type": "redraw"})
        if before is not None:
            await close(before, MOVED)

    async def listen(self, page: web.WebSocketResponse) -> None:
        """Pass a page's messages to the app until the connection closes."""
        async for message in page:
            if message.type != web.WSMsgType.TEXT:
                continue
            match message.json():
                case ["stdin", str(keys)]:
                    await self.send_bytes(keys.encode(errors="replace"))
                case ["resize", {"width": int(width), "height": int(height)}]:
                    await self.set_terminal_size(width, height)
                case ["copy", {"or_last": bool(or_last)}]:
                    await self.send_meta({"type": "copy", "or_last": or_last})
                case ["ping", sent_at]:
                    await page.send_json(["pong", sent_at])
                case ["focus" | "blur" as change]:
                    await self.send_meta({"type": change})

    async def on_meta(self, data: bytes) -> None:
        """Pass on what docchat's driver tells the page, and leave the rest to textual-serve."""
        message = json.loads(data)
        if message["type"] in FOR_THE_PAGE:
            await self._send(json.dumps([message["type"], message]))
        else:
            await super().on_meta(data)

    async def _send(self, data: bytes | str) -> None:
        """Send to the page. With none, the app goes on unseen, and the next page gets a whole screen."""
        if self.page is None:
            return
        with suppress(ConnectionError):
            if isinstance(data, bytes):
                await self.page.send_bytes(data)
            else:
                await self.page.send_str(data)

    async def _end(self) -> None:
        """Tell the page that there is nothing to reconnect to."""
        self.has_ended = True
        if self.page is not None:
            await close(self.page, ENDED)

    async def _open_app_process(self, width: int = 80, height: int = 24) -> Process:
        """Start the app as the head of its own process group."""
        environment = served(self._build_environment(width, height), self._allow_changes)
        environment["TEXTUAL_DRIVER"] = DRIVER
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
        self.has_ended = True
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
        await self._end()

    async def _quit(self, process: Process) -> None:
        """Send the request to quit, and drain the pipes so that a last frame cannot block the exit."""
        await super().stop()
        await process.communicate()
