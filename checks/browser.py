"""The served app in headless Chromium at desktop and phone sizes, and the requests that it must refuse.

checks/install_browser.sh && python -m checks.browser [FOLDER_FOR_SCREENSHOTS]
"""

import asyncio
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import aiohttp
from playwright.sync_api import sync_playwright

from checks.browser_visit import Line, Visit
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
CLIPBOARD = ["clipboard-read", "clipboard-write"]
IS_TO_SCALE = "canvas => Math.abs(canvas.width - canvas.clientWidth * devicePixelRatio) < 3"
# Loopback counts as secure, so the clipboard's interface is taken away as plain HTTP takes it away elsewhere.
AS_PLAIN_HTTP = "() => { delete Navigator.prototype.clipboard; }"
# A headless browser has no shortcuts of its own, so this asks whether the page would have let one through.
CTRL_R_IS_FREE = """document.activeElement.dispatchEvent(
    new KeyboardEvent("keydown", {key: "r", keyCode: 82, ctrlKey: true, bubbles: true, cancelable: true}))"""


def check_device(browser, name, address, shots):
    """Ask a question at one size, then copy, paste, leave and come back."""
    with browser.new_context(**DEVICES[name], permissions=CLIPBOARD) as context, Line(address) as line:
        context.add_init_script("window.realClipboard = navigator.clipboard")
        visit = Visit(context.new_page(), line.address)
        expect(f"{name}: the app starts", visit.shows("Quote"))
        if name == "phone":
            expect("phone: the keyboard is down at first", not visit.has_keyboard)
            visit.tap("Ask a question")
            expect("phone: a tap on the input box raises it", visit.comes_true(lambda: visit.has_keyboard))
        visit.ask(QUESTION)
        answered = visit.shows(f"{ANSWER} ✓")
        visit.page.screenshot(path=shots / f"{name}.png")
        expect(f"{name}: the question is answered, at {visit.screen.columns} by {visit.screen.lines}", answered)
        expect(f"{name}: it is drawn to scale", visit.page.locator("canvas").first.evaluate(IS_TO_SCALE))
        if name == "phone":
            check_touch(visit, shots)
            check_clipboard_by_touch(visit, shots)
        else:
            check_keys(visit, shots)
        expect(f"{name}: the console has no errors {visit.errors or ''}", not visit.errors)
        expect(
            f"{name}: all {len(visit.requests)} requests stay under the address",
            all(url.startswith(line.address) for url in visit.requests),
        )
        check_coming_back(visit, name, line, shots)
        line.shutdown()


def check_keys(visit, shots):
    """Press the keys that mean one thing in a terminal and another in a browser."""
    keyboard = visit.page.keyboard
    keyboard.press("Control+y")
    expect("Ctrl+Y fills the clipboard", visit.says("Copied the last answer") and "ninety" in visit.clipboard)
    visit.page.screenshot(path=shots / "desktop-copied.png")
    visit.ask("/export")
    expect("saving is off", visit.shows("--allow-changes"))
    visit.clipboard = "Müller\nelsewhere"
    keyboard.press("Control+v")
    expect("Ctrl+V pastes what another page copied", visit.shows("Müller elsewhere"))
    keyboard.press("Shift+Enter")
    keyboard.type("third")
    expect("Shift+Enter starts a line", visit.shows("third") and "elsewherethird" not in visit.text)
    for key in ("Shift+Home", "Shift+ArrowUp"):
        keyboard.press(key)
    visit.page.wait_for_timeout(500)
    keyboard.press("Control+c")
    expect("Ctrl+C copies a selection", visit.comes_true(lambda: visit.clipboard == "elsewhere\nthird"))
    for _ in range(2):
        keyboard.press("Control+c")
    expect("Ctrl+C twice neither clears nor quits", visit.shows("Nothing selected third"))
    expect("Ctrl+R is left to the browser", visit.page.evaluate(CTRL_R_IS_FREE) and "\x12" not in visit.sent)


def check_touch(visit, shots):
    """Swipe, use the row of keys, dictate, make room for a keyboard, and tap a tab."""
    visit.drag_finger((200, 200), (200, 260), (200, 320))
    expect("phone: a swipe scrolls", visit.comes_true(lambda: "\x1b[<64;" in visit.sent))
    visit.press("Esc")
    expect("phone: the Esc button sends Esc", visit.comes_true(lambda: visit.sent.endswith("\x1b")))
    visit.press("Enter")
    visit.page.keyboard.insert_text("dictated ")
    expect("phone: dictation after the Enter button arrives", visit.shows("dictated"))
    rows = visit.screen.lines
    visit.page.set_viewport_size({"width": 390, "height": 420})
    expect("phone: the app fits above a keyboard", visit.shows("Files") and visit.screen.lines < rows * 0.6)
    visit.page.screenshot(path=shots / "phone-keyboard.png")
    visit.page.set_viewport_size(DEVICES["phone"]["viewport"])
    visit.shows(ANSWER)
    visit.tap("Files")
    listed = visit.comes_true(lambda: "contracts" in visit.text and "ninety" not in visit.text)
    visit.page.screenshot(path=shots / "phone-files.png")
    expect("phone: a tap on a tab shows the files, and no keyboard", listed and not visit.has_keyboard)
    visit.tap("Chat")
    visit.shows(ANSWER)


def check_clipboard_by_touch(visit, shots):
    """Copy and paste with the buttons: as over HTTPS, as over plain HTTP, and where the browser refuses."""
    visit.press("Copy")
    expect("phone: Copy takes the last answer", visit.says("Copied the last answer") and "ninety" in visit.clipboard)
    visit.drag_finger(visit.point_at("How much", 0), visit.point_at("How much", 14), held_ms=900)
    visit.page.wait_for_timeout(500)
    visit.page.screenshot(path=shots / "phone-selected.png")
    visit.press("Copy")
    expect("phone: a hold and a drag select", visit.says("Copied the selection") and "How much" in visit.clipboard)
    visit.clipboard = "pasted "
    visit.press("Paste")
    expect("phone: Paste pastes", visit.shows("pasted"))

    visit.page.evaluate(AS_PLAIN_HTTP)
    visit.press("Copy")
    expect("phone: Copy works as over plain HTTP", visit.says("Copied the last answer") and "ninety" in visit.clipboard)
    visit.press("Paste")
    expect("phone: Paste says that it cannot, and offers a box", visit.says("did not let docchat read"))
    visit.page.get_by_label("Text to paste").fill("boxed ")
    visit.page.get_by_role("button", name="Insert").tap()
    expect("phone: the box's text arrives", visit.shows("boxed"))

    visit.comes_true(visit.page.get_by_role("status").is_hidden)
    visit.page.evaluate("() => { document.execCommand = () => false; }")
    visit.press("Copy")
    is_told = visit.says("did not let docchat copy") and visit.page.get_by_text("Copied").is_hidden()
    visit.page.screenshot(path=shots / "phone-refused.png")
    is_offered = "ninety" in visit.page.get_by_label("Text to copy").input_value()
    expect("phone: a refused copy says so, and shows the text", is_told and is_offered and "Copied" not in visit.text)
    visit.page.get_by_role("button", name="Close").tap()


def check_coming_back(visit, name, line, shots):
    """Reload, go Back, lose the connection and close the tab, with a draft in the input box."""
    page, all_there = visit.page, f"{ANSWER} unsent"
    page.keyboard.insert_text(" unsent ")
    visit.shows("unsent")
    saved = conversations()
    visit.screen.reset()
    page.reload()
    expect(f"{name}: a reload keeps the conversation and the draft", visit.shows(all_there))
    page.screenshot(path=shots / f"{name}-reloaded.png")
    page.goto("about:blank")
    visit.screen.reset()
    page.go_back()
    expect(f"{name}: so does Back", visit.shows(all_there))
    line.is_cut = True
    expect(f"{name}: a cut connection is told", visit.says("Reconnecting"))
    page.screenshot(path=shots / f"{name}-cut.png")
    page.keyboard.insert_text("meanwhile")
    line.is_cut = False
    expect(f"{name}: it comes back, with what was typed meanwhile", visit.shows(f"{all_there} meanwhile"))
    context = page.context
    page.close()
    visit = Visit(context.new_page(), line.address)
    expect(f"{name}: a new tab takes up the closed one's session", visit.shows(f"{all_there} meanwhile"))
    visit.page.keyboard.press("Enter")
    visit.shows("Ask a question,")
    expect(f"{name}: the conversation was not forked", saved and conversations() == saved)
    visit.page.keyboard.press("Control+q")
    expect(f"{name}: quitting ends the session", visit.says("The session has ended"))


def conversations():
    """List the saved conversations."""
    return sorted(Path(os.environ["XDG_DATA_HOME"]).rglob("*.jsonl"))


async def check_refusals(address):
    """Try each kind of route with no token, and with the token from another origin."""
    bare = address.rsplit("/", 2)[0] + "/"
    attempts = (("no token", bare, {}), ("a foreign Origin", address, {"Origin": "http://other.test"}))
    async with aiohttp.ClientSession() as client:
        for why, base, headers in attempts:
            replies = [
                await client.get(base + route, headers=headers)
                for route in ("", "static/js/textual.js", "scripts/page.js", "download/key")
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
    shots.mkdir(parents=True, exist_ok=True)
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
