"""What the browser's check works with: a page whose screen can be read, and a line to the server that can be cut."""

import json
import select
import socket
import socketserver
import threading
import time
from contextlib import suppress
from urllib.parse import parse_qs, urlsplit

import pyte

PATIENCE_SECONDS = 60


class Line(socketserver.ThreadingTCPServer):
    """Carries a browser's connections to the server, as a network does."""

    daemon_threads = True

    def __init__(self, address):
        """Listen on loopback; `address` becomes the server's address by way of this line."""
        super().__init__(("127.0.0.1", 0), None)
        self.port, self.is_cut = urlsplit(address).port, False
        self.address = address.replace(f":{self.port}/", f":{self.server_address[1]}/")
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def finish_request(self, browser, _):
        """Carry bytes both ways until either end closes or the line is cut."""
        with socket.create_connection(("127.0.0.1", self.port)) as server, suppress(OSError):
            other_end = {browser: server, server: browser}
            while not self.is_cut:
                for end in select.select([browser, server], [], [], 0.05)[0]:
                    if not (data := end.recv(65536)):
                        return
                    other_end[end].sendall(data)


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
        self.screen.reset()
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

    @property
    def text(self):
        """The screen."""
        return "\n".join(self.screen.display)

    def comes_true(self, condition):
        """Wait for a condition, and tell whether it came."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            if time.monotonic() > deadline:
                print(self.text, self.errors)
                return False
            self.page.wait_for_timeout(100)
        self.page.wait_for_timeout(500)
        return True

    def shows(self, text):
        """Wait for text in the app, however it wraps."""
        return self.comes_true(lambda: all(word in self.text for word in text.split()))

    def says(self, text):
        """Wait for text in the page around the app."""
        return self.comes_true(self.page.get_by_text(text).is_visible)

    def point_at(self, text, along=1):
        """Give the point of the page where the screen last shows some text, so many cells along it."""
        row, line = [(row, line) for row, line in enumerate(self.screen.display) if text in line][-1]
        box = self.page.locator(".xterm-screen").bounding_box()
        x = box["x"] + (line.index(text) + along + 0.5) * box["width"] / self.screen.columns
        y = box["y"] + (row + 0.5) * box["height"] / self.screen.lines
        return x, y

    def tap(self, text):
        """Tap some text on the screen."""
        self.page.touchscreen.tap(*self.point_at(text))

    def drag_finger(self, *points, held_ms=0):
        """Put a finger down on the first point, hold it there, and move it through the rest."""
        touch = self.page.context.new_cdp_session(self.page)
        for number, (x, y) in enumerate(points):
            kind = "touchMove" if number else "touchStart"
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
            if held_ms:
                self.page.wait_for_timeout(held_ms)
        touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    def press(self, button):
        """Tap one of the buttons under the app."""
        self.page.locator("#keys").get_by_role("button", name=button).tap()

    def ask(self, text):
        """Type a line and send it."""
        self.page.keyboard.insert_text(text)
        self.page.wait_for_timeout(500)
        self.page.keyboard.press("Enter")

    @property
    def clipboard(self):
        """What the browser's clipboard holds."""
        return self.page.evaluate("realClipboard.readText()")

    @clipboard.setter
    def clipboard(self, text):
        """Copy text, as another page would."""
        self.page.evaluate("text => realClipboard.writeText(text)", text)

    @property
    def has_keyboard(self):
        """Whether a phone would be showing its keyboard."""
        return self.page.evaluate("document.activeElement.inputMode") == "text"
