"""textual-serve behind a token and an Origin check, with a page that loads nothing from other hosts."""

import asyncio
import json
import secrets
import signal
import socket
import sys
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler
from textual_serve.server import Server, to_int

from docchat.serve.address import bind, describe, has_token, is_own_origin
from docchat.serve.visit import ENDED, SECONDS_TO_QUIT, Visit, close
from docchat.serve.visits import Visits

# The terminal emulator writes style elements of its own, so only scripts can be held to a nonce.
POLICY = (
    "default-src 'none'; script-src 'nonce-{nonce}'; style-src 'self' 'unsafe-inline'; "
    "font-src 'self'; img-src data:; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'"
)
HEADERS = {
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
}
TOKEN_BYTES = 16
HEARTBEAT_SECONDS = 30
USUAL_SIZE = {"width": 80, "height": 24}
LARGEST_SIDE = 1_000
HERE = Path(__file__).parent


class Site(Server):
    """Every route lies under the token, so each relative address in the page carries it and no cookie does.

    >>> from aiohttp import ClientSession
    >>> site = Site(["chat"])
    >>> async def status(path, **headers):
    ...     listener = bind("127.0.0.1", 0)
    ...     address = f"http://127.0.0.1:{listener.getsockname()[1]}"
    ...     async with site.running(listener), ClientSession(address) as browser:
    ...         return (await browser.get(path, headers=headers)).status
    >>> run(status(f"/{site.token}")), run(status("/")), run(status(f"/{site.token}/", Origin="http://other.test"))
    (200, 403, 403)
    """

    def __init__(self, command: Sequence[str], allow_changes: bool = False) -> None:
        """Draw a new token."""
        super().__init__("docchat")
        self.token = secrets.token_hex(TOKEN_BYTES)
        self._command, self._allow_changes = command, allow_changes
        self._visits = Visits()

    @asynccontextmanager
    async def running(self, listener: socket.socket) -> AsyncIterator[None]:
        """Serve for the length of a block, and end every session after it."""
        app = web.Application(middlewares=[self._guard])
        app.add_routes(
            [
                web.get(f"/{self.token}", self._add_slash),
                web.get(f"/{self.token}/", self._page),
                web.get(f"/{self.token}/ws", self.handle_websocket),
                web.get(f"/{self.token}/download/{{key}}", self.handle_download),
                web.static(f"/{self.token}/static", self.statics_path),
                web.static(f"/{self.token}/scripts", HERE / "scripts"),
            ]
        )
        app.on_response_prepare.append(self._add_headers)
        app.on_shutdown.append(self.on_shutdown)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=SECONDS_TO_QUIT + 2)
        await runner.setup()
        try:
            await web.SockSite(runner, listener).start()
            yield
        finally:
            await runner.cleanup()

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        """Refuse a request without the token, or from another site's page."""
        if not has_token(request.path, self.token):
            raise web.HTTPForbidden(text="Open the whole address that docchat printed, token included.")
        if not is_own_origin(request.headers):
            raise web.HTTPForbidden(text="Requests from other sites are refused.")
        return await handler(request)

    async def _add_headers(self, request: web.Request, response: web.StreamResponse) -> None:
        """Keep the token out of referrers, and let nothing but the page run a script."""
        response.headers.update(HEADERS)
        response.headers.setdefault("Content-Security-Policy", "default-src 'none'; sandbox allow-downloads")

    async def _add_slash(self, request: web.Request) -> web.Response:
        """Redirect by a relative address, which survives a proxy's prefix."""
        raise web.HTTPFound(f"{self.token}/")

    async def _page(self, request: web.Request) -> web.Response:
        """Send the page."""
        nonce = secrets.token_hex(TOKEN_BYTES)
        page = (HERE / "page.html").read_text("utf-8").replace("{nonce}", nonce)
        return web.Response(
            text=page,
            content_type="text/html",
            headers={"Content-Security-Policy": POLICY.format(nonce=nonce), "Cache-Control": "no-store"},
        )

    async def handle_websocket(self, request: web.Request) -> web.WebSocketResponse:
        """Join a page to its copy of the app. A client that names no session gets one that ends with it."""
        page = web.WebSocketResponse(heartbeat=HEARTBEAT_SECONDS, timeout=1)
        await page.prepare(request)
        width, height = _side(request, "width"), _side(request, "height")
        name = request.query.get("session")
        visit = self._visits.claim(name, request.query.get("last"))
        if visit is None and "again" in request.query:
            await close(page, ENDED)
            return page
        is_new = visit is None
        if visit is None:
            visit = Visit(self._command, self._allow_changes, self.download_manager)
            self._visits.add(visit)
        try:
            if is_new:
                visit.page = page
                await visit.start(width, height)
            else:
                await visit.move_to(page, width, height)
            with suppress(ConnectionError, json.JSONDecodeError):
                if name is not None:
                    await page.send_json(["session", visit.name])
                await visit.listen(page)
        finally:
            if request.transport and request.transport.get_write_buffer_size():
                request.transport.abort()  # Or the app would wait for ever to draw on a page that has gone.
            if visit.page is page:
                visit.page = None
                self._visits.leave(visit, may_return=name is not None)
        return page

    async def on_shutdown(self, app: web.Application) -> None:
        """End every session, which closes its connection."""
        await self._visits.end_all()


def _side(request: web.Request, name: str) -> int:
    """Read the width or height that a page asks for, within reason."""
    asked = to_int(request.query.get(name, ""), USUAL_SIZE[name])
    return min(max(asked, 1), LARGEST_SIDE)


def serve_command(command: Sequence[str], host: str, port: int, allow_changes: bool) -> None:
    """Serve any Textual command until a signal ends it; the address goes to stdout, and advice to stderr.

    >>> with bind("127.0.0.1", 0) as taken:
    ...     serve_command(["chat"], *taken.getsockname(), allow_changes=False)
    Traceback (most recent call last):
    docchat.errors.DocchatError: Port ... is in use; choose another with --port.
    """

    async def serve_until_signalled(listener: socket.socket) -> None:
        """Announce the address only once both requests and signals are handled."""
        site, signalled = Site(command, allow_changes), asyncio.Event()
        if sys.platform != "win32":
            endings = [signal.SIGINT, signal.SIGTERM]
            if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # Under nohup it is ignored, and stays so.
                endings.append(signal.SIGHUP)
            for number in endings:
                asyncio.get_running_loop().add_signal_handler(number, signalled.set)
        async with site.running(listener):
            bound_host, bound_port = listener.getsockname()[:2]
            address, advice = describe(bound_host, bound_port, site.token)
            print(address, flush=True)
            print(advice, file=sys.stderr, flush=True)
            await signalled.wait()

    with bind(host, port) as listener, suppress(KeyboardInterrupt):
        asyncio.run(serve_until_signalled(listener))
