"""The page as it is printed, and opening a file in the user's own program."""

import os
import re
import sys
from pathlib import Path

import pytest

from docchat.documents.printed import HIGHLIGHT
from docchat.errors import DocchatError
from docchat.ui.opener import open_outside
from tests import samples
from tests.driving import running
from tests.random_input import add_files, block_graphics
from tests.terminal import CHAT, Terminal

pytestmark = pytest.mark.skipif(
    sys.platform == "win32", reason="The stand-ins are a shell script and a pseudo-terminal."
)


@pytest.fixture
def opened(folder, tmp_path_factory, monkeypatch):
    """Put a stand-in for the system's opener first on the path, and give the file in which it notes its calls."""
    place = tmp_path_factory.mktemp("opener")
    for name in ("xdg-open", "open"):
        (place / name).write_text(f'#!/bin/sh\necho "$1$GROQ_API_KEY" >> "{place}/calls"\n')
        (place / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{place}{os.pathsep}{os.environ['PATH']}")
    return place / "calls"


async def test_f6_shows_the_page_with_its_highlight_and_pages_turn(chat, monkeypatch):
    """A scan that gave no text can be looked at too."""
    monkeypatch.setattr("docchat.ui.widgets.page_frame.graphics_of", block_graphics)
    monkeypatch.setenv("DOCCHAT_OCR", "0")
    add_files()
    Path("scan.pdf").write_bytes(samples.pdf(samples.SCAN, samples.SCAN))
    async with running(chat) as ui:
        await ui.send("/open deal.pdf p.2:1")
        await ui.until("ninety days")
        await ui.press("f6")
        await ui.until("▀▀▀")
        viewer = ui.app.router.viewer
        assert HIGHLIGHT in [colour for _, colour in viewer.page.printed.picture.getcolors(1 << 16)]
        await ui.press("f4", "z", "right")
        await ui.until(lambda: "page 3 of 3" in ui.screen and "▀▀▀" in ui.screen and "fit width" in ui.screen)
        await ui.press("p")
        await ui.until("Fees are due")
        await ui.press("escape")
        await ui.send("/open scan.pdf")
        await ui.until("looks scanned")
        await ui.press("f6")
        await ui.until(lambda: "page 1 of 2" in ui.screen and "▀▀▀" in ui.screen)


async def test_in_tmux_one_line_says_why_and_a_key_opens_the_file(chat, opened, monkeypatch):
    """The text stays, and the program is given no key."""
    monkeypatch.setenv("TMUX", "/tmp/socket,1,0")
    monkeypatch.setenv("GROQ_API_KEY", "gsk_sample")
    add_files()
    async with running(chat, size=(80, 24), file="deal.pdf") as ui:
        await ui.until("Preamble")
        await ui.press("p")
        await ui.until("No pictures in tmux. The viewer's O key opens the file.")
        assert "Preamble" in ui.screen and not opened.exists()
        await ui.press("O")
        await ui.until("Opened in your own program.")
        assert opened.read_text() == f"{Path('deal.pdf').resolve()}\n"


def test_only_documents_are_opened_and_none_from_a_browser(folder, opened, monkeypatch):
    """A script does not pass by its name, or by a link with a document's."""
    Path("run.sh").write_text("echo hi")
    Path("link.txt").symlink_to("run.sh")
    Path("script.md").write_text("#!/bin/sh\necho hi")
    Path("launcher.txt").write_text("[Desktop Entry]\nExec=true")
    Path("program.pdf").write_bytes(b"MZ\0\0" * 99)
    for name in ("run.sh", "link.txt", "script.md", "launcher.txt", "program.pdf", "src/cart.py", ".env", "src"):
        with pytest.raises(DocchatError):
            open_outside(folder.workspace, name)
    monkeypatch.setenv("DOCCHAT_SERVED", "1")
    with pytest.raises(DocchatError, match="browser session"):
        open_outside(folder.workspace, "notes.md")
    assert not opened.exists()


def test_a_sixel_terminal_is_asked_only_at_first_use(folder, monkeypatch):
    """Each colour is selected after it is defined, which xterm needs."""
    monkeypatch.delenv("TMUX", raising=False)
    monkeypatch.delenv("STY", raising=False)
    add_files()
    terminal = Terminal(CHAT, "--provider", "quote", "deal.pdf")
    child = terminal.child
    child.delaybeforesend = None
    try:
        child.expect_exact("Preamble", timeout=30)
        assert b"\x1b[c" not in child.before
        child.send("p")
        child.expect_exact("\x1b[c", timeout=30)
        child.send("\x1b[?62;4c")
        child.expect(rb'\x1bP0;0;0q"[^\x1b]+\x1b\\', timeout=30)
        assert re.search(rb"#0;2;\d+;\d+;\d+#0", child.after)
    finally:
        child.close(force=True)
