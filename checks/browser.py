"""The served app in headless Chromium at desktop and phone sizes, and the requests that it must refuse.

checks/install_browser.sh && python -m checks.browser [FOLDER_FOR_SCREENSHOTS]
"""

import asyncio
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import aiohttp
import pyte
from playwright.sync_api import sync_playwright

from checks.common import ANSWER, OFFICE, QUESTION, expect, private_home, running

DEVICES = {
    "desktop": {"viewport": {"width": 1280, "height": 800}},
    "phone": {
        "viewport": {"width": 390, "height": 750},
        "device_scale_factor": 2,
        "is_mobile": True,
        "has_touch": True,
    },
}
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


class Visit:
    """A page, and a copy of its terminal rebuilt from the WebSocket, since the page draws on a canvas."""

    def __init__(self, page, address):
        """Open the address, noting every request, error and key."""
        self.page, self.screen = page, pyte.Screen(1, 1)
        self.requests, self.errors, self.sent = [], [], ""
        page.on("request", lambda request: self.requests.append(request.url))
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("console", lambda message: message.type == "error" and self.errors.append(message.text))
        page.on("websocket", self._follow)
        page.goto(address)

    def _follow(self, websocket):
        """Mirror what the app draws."""
        size, stream = parse_qs(urlsplit(websocket.url).query), pyte.ByteStream(self.screen)
        self.screen.resize(int(size["height"][0]), int(size["width"][0]))
        websocket.on("framereceived", lambda data: isinstance(data, bytes) and stream.feed(data))
        websocket.on("framesent", self._note)

    def _note(self, data):
        """Keep what the page sends to the app."""
        match json.loads(data):
            case ["stdin", keys]:
                self.sent += keys
            case ["resize", size]:
                self.screen.resize(size["height"], size["width"])

    def shows(self, text):
        """Wait for text, however it wraps, and tell whether it came."""
        deadline = time.monotonic() + 90
        while not all(word in "\n".join(self.screen.display) for word in text.split()):
            if time.monotonic() > deadline:
                print("\n".join(self.screen.display))
                return False
            self.page.wait_for_timeout(200)
        self.page.wait_for_timeout(1500)
        return True

    def tap(self, text):
        """Tap the first place where the screen shows some text."""
        row, line = next((row, line) for row, line in enumerate(self.screen.display) if text in line)
        box = self.page.locator(".xterm-screen").bounding_box()
        self.page.touchscreen.tap(
            box["x"] + (line.index(text) + 1.5) * box["width"] / self.screen.columns,
            box["y"] + (row + 0.5) * box["height"] / self.screen.lines,
        )

    def ask(self, text):
        """Type a line and send it."""
        self.page.keyboard.insert_text(text)
        self.page.wait_for_timeout(500)
        self.page.keyboard.press("Enter")


def check_device(browser, name, address, shots):
    """Ask a question at one size."""
    with browser.new_context(**DEVICES[name]) as context:
        visit = Visit(context.new_page(), address)
        expect(f"{name}: the app starts", visit.shows("Quote"))
        if name == "phone":
            visit.page.evaluate("document.activeElement.blur()")
            visit.page.touchscreen.tap(200, 660)
        expect(
            f"{name}: typing can begin, at {visit.screen.columns} by {visit.screen.lines}",
            visit.page.evaluate("document.activeElement.tagName") == "TEXTAREA",
        )
        visit.ask(QUESTION)
        answered = visit.shows(ANSWER)
        visit.page.screenshot(path=shots / f"{name}.png")
        expect(f"{name}: the question is answered", answered)
        expect(
            f"{name}: it is drawn to scale",
            visit.page.locator("canvas").first.evaluate(
                "canvas => Math.abs(canvas.width - canvas.clientWidth * devicePixelRatio) < 3"
            ),
        )
        if name == "phone":
            check_touch(visit, shots)
        else:
            visit.ask("/export")
            expect("saving is off", visit.shows("--allow-changes"))
        expect(
            f"{name}: all {len(visit.requests)} requests stay under the address",
            all(url.startswith(address) for url in visit.requests),
        )
        expect(f"{name}: the console has no errors {visit.errors or ''}", not visit.errors)


def check_touch(visit, shots):
    """Swipe, use the row of keys, make room for a keyboard, and tap a tab."""
    touch = visit.page.context.new_cdp_session(visit.page)
    for kind, rows in (("touchStart", [200]), ("touchMove", [260]), ("touchMove", [320]), ("touchEnd", [])):
        points = [{"x": 200, "y": y} for y in rows]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    visit.page.wait_for_timeout(1000)
    expect("phone: a swipe scrolls", "\x1b[<64;" in visit.sent)
    visit.page.get_by_text("Esc").tap()
    visit.page.wait_for_timeout(1000)
    expect("phone: the Esc button sends Esc", visit.sent.endswith("\x1b"))
    rows = visit.screen.lines
    visit.page.set_viewport_size({"width": 390, "height": 420})
    expect("phone: the app fits above a keyboard", visit.shows("Files") and visit.screen.lines < rows * 0.6)
    visit.page.screenshot(path=shots / "phone-keyboard.png")
    visit.page.set_viewport_size(DEVICES["phone"]["viewport"])
    visit.shows(ANSWER)
    visit.tap("Files")
    listed = visit.shows(min(path.name for path in OFFICE.iterdir() if path.is_dir()))
    visit.page.screenshot(path=shots / "phone-files.png")
    expect("phone: a tap on a tab shows the files alone", listed and "ninety" not in str(visit.screen.display))


async def check_refusals(address):
    """Try each kind of route with no token, and with the token from another origin."""
    bare = address.rsplit("/", 2)[0] + "/"
    attempts = (("no token", bare, {}), ("a foreign Origin", address, {"Origin": "http://other.test"}))
    async with aiohttp.ClientSession() as client:
        for why, base, headers in attempts:
            replies = [
                await client.get(base + route, headers=headers)
                for route in ("", "static/js/textual.js", "download/key")
            ]
            expect(f"{why}: page, script, download are refused", {each.status for each in replies} == {403})
            try:
                status = await (await client.ws_connect(f"{base}ws", headers=headers)).close()
            except aiohttp.WSServerHandshakeError as error:
                status = error.status
            expect(f"{why}: the WebSocket is refused", status == 403)


def main():
    """Serve the sample office in quote mode, and visit it."""
    shots = Path(sys.argv[1] if sys.argv[1:] else tempfile.mkdtemp(prefix="docchat-screenshots-")).resolve()
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium") or sys.exit("chromium is not on PATH.")
    command = [sys.executable, "-m", "docchat", "-C", OFFICE, "--provider", "quote", "--serve", "--port", "0"]
    with private_home(), running(command, stdout=subprocess.PIPE, text=True) as server:
        address = server.stdout.readline().strip()
        expect("the server prints a loopback address", address.startswith("http://127.0.0.1:"))
        asyncio.run(check_refusals(address))
        with sync_playwright() as driver:
            browser = driver.chromium.launch(executable_path=chromium, args=QUIET)
            for name in DEVICES:
                check_device(browser, name, address, shots)
    expect("the server ends cleanly", server.returncode == 0)
    print("screenshots are in", shots)


if __name__ == "__main__":
    main()
