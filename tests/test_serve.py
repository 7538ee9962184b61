"""The browser server, over real sockets and with a real Textual app behind it."""

import asyncio
import json
import signal
import subprocess
import sys
from contextlib import asynccontextmanager, suppress

import aiohttp
import psutil
import pytest
from yarl import URL

from docchat.errors import DocchatError
from docchat.serve import serve, server, visit, visits
from docchat.serve.address import bind
from tests.systems import needs_signals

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
ROUTES = ("", "ws", "static/js/textual.js", "static/css/xterm.css", "scripts/page.js", "download/key")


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


def is_running(pid):
    """Tell whether a process is there, and more than an entry that waits to be collected."""
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


async def all_ended(pids):
    """Wait for processes to end, and tell whether they did."""
    for _ in range(200):
        if not any(map(is_running, pids)):
            return True
        await asyncio.sleep(0.05)
    return False


async def drawn(page, *texts):
    """Read until the app has drawn these texts, and give all that came."""
    received = b""
    while not all(text.encode() in received for text in texts):
        message = await page.receive()
        assert message.type in (aiohttp.WSMsgType.BINARY, aiohttp.WSMsgType.TEXT)
        received += message.data if isinstance(message.data, bytes) else message.data.encode()
    return received


async def told(page, kind):
    """Read until a message of some kind comes, and give what it holds."""
    async for message in page:
        if message.type == aiohttp.WSMsgType.TEXT and message.json()[0] == kind:
            return message.json()[1]
    raise AssertionError(f"The connection closed with no {kind}")


async def closing_code(page):
    """Read until the server closes a connection, and give its reason."""
    async for _ in page:
        pass
    return page.close_code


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
            key = await told(websocket, "deliver_file_start")
            assert (await client.get(f"/download/{key}")).status == 403
            assert await (await client.get(f"/{token}/download/{key}")).text() == "Müller"


async def test_a_page_comes_back_to_its_conversation_and_draft(folder):
    """The real app is drawn whole for the next page, and leaves copying to it."""
    async with serving([sys.executable, "-m", "docchat", "--provider=quote"]) as (client, token):
        async with client.ws_connect(f"/{token}/ws?session=") as page:
            name = await told(page, "session")
            while not (await told(page, "typing_boxes"))["boxes"]:
                pass
            await page.send_json(["focus"])
            await page.send_json(["stdin", "Who owns the budget?\r"])
            await drawn(page, "1✓")
            await page.send_json(["stdin", "unsent"])
            await drawn(page, "unsent")
        async with client.ws_connect(f"/{token}/ws?session={name}") as page:
            await drawn(page, "1✓", "unsent", "\x1b[?2004h", "typing_boxes")
            for _ in range(2):
                await page.send_json(["copy", {"or_last": False}])
            await page.send_json(["copy", {"or_last": True}])
            assert "Maria owns the budget." in (await told(page, "copy"))["text"]
            await page.send_json(["stdin", "!"])
            assert b"Copied" not in await drawn(page, "unsent!")
            await page.send_json(["stdin", "\x11"])
            assert await closing_code(page) == visit.ENDED


@needs_signals
async def test_a_session_is_in_one_tab_at_a_time_and_ends_once_abandoned(monkeypatch):
    """A new tab takes up its browser's last session only if no tab shows it."""
    monkeypatch.setattr(visit, "SECONDS_TO_QUIT", 0.05)
    async with serving([sys.executable, "-c", REPORT]) as (client, token):
        first = await client.ws_connect(f"/{token}/ws?session=")
        name, pids = await told(first, "session"), json.loads(await first.receive_bytes())["pids"]
        async with client.ws_connect(f"/{token}/ws?session=&last={name}") as other:
            assert await told(other, "session") != name
        async with client.ws_connect(f"/{token}/ws?session={name}") as duplicate:
            assert await closing_code(first) == visit.MOVED and await told(duplicate, "session") == name
        async with client.ws_connect(f"/{token}/ws?session=&last={name}") as reopened:
            assert await told(reopened, "session") == name and all(map(is_running, pids))
            monkeypatch.setattr(visits, "SECONDS_KEPT", 0.05)
        assert await all_ended(pids)
        async with client.ws_connect(f"/{token}/ws?session={name}&again=1") as late:
            assert await closing_code(late) == visit.ENDED


@needs_signals
async def test_only_so_many_abandoned_sessions_are_kept(monkeypatch):
    """The oldest ends early, and the rest end with the server."""
    monkeypatch.setattr(visit, "SECONDS_TO_QUIT", 0.05)
    monkeypatch.setattr(visits, "MOST_KEPT", 1)
    pids = []
    async with serving([sys.executable, "-c", REPORT]) as (client, token):
        for _ in range(2):
            async with client.ws_connect(f"/{token}/ws?session=") as page:
                await told(page, "session")
                pids.append(json.loads(await page.receive_bytes())["pids"])
        assert await all_ended(pids[0]) and all(map(is_running, pids[1]))
    assert await all_ended(pids[1])


@needs_signals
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


@needs_signals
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
