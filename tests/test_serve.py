"""The browser server, over real sockets and with a real Textual app behind it."""

import asyncio
import json
import signal
import subprocess
import sys
from contextlib import asynccontextmanager

import aiohttp
import pytest
from yarl import URL

from docchat.errors import DocchatError
from docchat.serve import serve, server, visit
from docchat.serve.address import bind

ECHO_APP = """
import io, os
from textual.app import App
from textual.widgets import Input

class Echo(App):
    def compose(self):
        yield Input(placeholder=f"ready at {os.environ['COLUMNS']}")

    def on_input_submitted(self, event):
        self.deliver_text(io.StringIO(event.value), save_filename="typed.txt")

Echo().run()
"""
REPORT = """
import json, os, subprocess, sys, time
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"])
flags = [os.environ.get(name) for name in ("DOCCHAT_SERVED", "DOCCHAT_ALLOW_CHANGES")]
data = json.dumps({"arguments": sys.argv[1:], "flags": flags, "pids": [os.getpid(), child.pid]}).encode()
os.write(1, b"__GANGLION__\\nD" + len(data).to_bytes(4, "big") + data)
time.sleep(60)
"""
ROUTES = ("", "ws", "static/js/textual.js", "static/css/xterm.css", "download/key")


@asynccontextmanager
async def serving(command, allow_changes=False):
    """Serve a command in this process, and give a client for it and the token."""
    site = server.Site(command, allow_changes)
    with bind("127.0.0.1", 0) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        async with site.running(listener), aiohttp.ClientSession(url) as client, asyncio.timeout(60):
            yield client, site.token


async def statuses(*paths, **headers):
    """Give the status of each path, in which TOKEN stands for the token."""
    async with serving(["false"]) as (client, token):
        replies = [
            await client.get(URL(path.replace("TOKEN", token), encoded=True), headers=headers, allow_redirects=False)
            for path in paths
        ]
        return [reply.status for reply in replies]


async def all_ended(pids):
    """Wait for processes to end, and tell whether they did."""
    for _ in range(200):
        listed = subprocess.run(["ps", "-o", "stat=", "-p", ",".join(map(str, pids))], capture_output=True)
        if all(state.startswith(b"Z") for state in listed.stdout.split()):
            return True
        await asyncio.sleep(0.05)
    return False


@pytest.mark.parametrize("prefix", ["/", "/0123456789abcdef0123456789abcdef/", "/TOKEN0/", "/%C3%A9/"])
async def test_every_route_needs_the_token(prefix):
    """A missing, wrong, longer or non-ASCII token is refused alike."""
    assert await statuses(*(prefix + route for route in ROUTES)) == [403] * len(ROUTES)


@pytest.mark.parametrize("origin", ["http://other.test", "http://127.0.0.1:1", "null", "", "http://"])
async def test_a_foreign_origin_is_refused_even_with_the_token(origin):
    """Another port of the same host is foreign too."""
    assert await statuses(*(f"/TOKEN/{route}" for route in ROUTES), Origin=origin) == [403] * len(ROUTES)


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "localhost:9000", "Origin": "http://localhost:9000"},
        {"Host": "docs.test", "Origin": "https://docs.test"},
        {"X-Forwarded-Host": "docs.test", "Origin": "https://docs.test"},
    ],
)
async def test_tunnels_and_proxies_are_let_in(headers):
    """The Origin is compared with the name that the browser used, not the one that was bound."""
    assert await statuses("/TOKEN/", **headers) == [200]


async def test_only_the_static_files_are_served():
    """Folders are not listed, and a path cannot leave them."""
    assert 200 not in await statuses("/TOKEN/static/", "/TOKEN/static/../server.py", "/TOKEN/download/none")


async def test_the_page_names_no_other_host():
    """Its policy would stop one being loaded, too."""
    async with serving(["false"]) as (client, token):
        page = await client.get(f"/{token}/")
        assert "://" not in await page.text() and "width=device-width" in await page.text()
        assert page.headers["Content-Security-Policy"].startswith("default-src 'none'; script-src 'nonce-")


async def test_a_textual_app_is_typed_into_and_downloaded_from():
    """Keys go in, frames come out, and the download needs the token."""
    async with serving([sys.executable, "-c", ECHO_APP]) as (client, token):
        async with client.ws_connect(f"/{token}/ws?width=45&height=20") as websocket:
            while b"at 45" not in (await websocket.receive()).data:
                pass
            await websocket.send_json(["stdin", "Müller\r"])
            while (message := await websocket.receive()).type != aiohttp.WSMsgType.TEXT:
                pass
            key = message.json()[1]
            assert (await client.get(f"/download/{key}")).status == 403
            assert await (await client.get(f"/{token}/download/{key}")).text() == "Müller"


@pytest.mark.parametrize("allow_changes", [False, True])
async def test_a_session_gets_its_arguments_and_flags_and_ends_with_its_visitor(allow_changes, monkeypatch):
    """Names stay text, leave is not inherited, and an app that will not quit is killed with its child."""
    monkeypatch.setenv("DOCCHAT_ALLOW_CHANGES", "1")
    monkeypatch.setattr(visit, "SECONDS_TO_QUIT", 0.05)
    name = 'Bob\'s $(echo x) "files"; `id` %PATH%'
    async with serving([sys.executable, "-c", REPORT, name], allow_changes) as (client, token):
        async with client.ws_connect(f"/{token}/ws") as websocket:
            report = json.loads(await websocket.receive_bytes())
            if allow_changes:
                await websocket.send_str("not JSON")
                assert (await websocket.receive()).type == aiohttp.WSMsgType.CLOSE
        assert report["arguments"] == [name]
        assert report["flags"] == ["1", "1" if allow_changes else None]
        assert await all_ended(report["pids"])


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
async def test_a_signal_ends_the_server_and_its_sessions(number):
    """The address is the first line of stdout, and the exit is clean."""
    code = (
        "import sys; from docchat.serve import server, visit; visit.SECONDS_TO_QUIT = 0.05;"
        "server.serve_command([sys.executable, '-c', sys.argv[1]], '127.0.0.1', 0, False)"
    )
    with subprocess.Popen(
        [sys.executable, "-c", code, REPORT], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            address = process.stdout.readline().strip()
            async with aiohttp.ClientSession() as client, client.ws_connect(f"{address}ws") as websocket:
                pids = json.loads(await websocket.receive_bytes())["pids"]
                process.send_signal(number)
                output, errors = await asyncio.to_thread(process.communicate, timeout=30)
        finally:
            process.kill()
    assert (process.returncode, output, errors.count("\n")) == (0, "", 1)
    assert await all_ended(pids)


def test_a_busy_port_or_an_empty_host_is_one_sentence():
    """An empty host must not mean every interface."""
    with bind("127.0.0.1", 0) as taken, pytest.raises(DocchatError, match="is in use"):
        serve([], port=taken.getsockname()[1])
    with pytest.raises(DocchatError, match="not a name or address"):
        serve([], host="", port=0)
