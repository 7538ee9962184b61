"""The three panes, driven by keys and clicks."""

import asyncio
import os
import threading
from pathlib import Path

import pytest
from PIL import Image
from textual import events

from docchat.ui.themes import remembered_theme
from docchat.utils import clock
from tests.driving import running

NASTY = "[/bold] \x1b]0;owned\x07 list[int]"
SNAPSHOTS = Path(__file__).with_name("snapshots")


async def test_automatic_and_manual_calls_show_in_the_trace(groq, fake):
    """A row opens to what the model was sent, and under --debug a request has a row too."""
    chat = groq(fake.call("cat", path="notes.md", text="Let me look."), "**Maria** does.", debug=True)
    async with running(chat) as ui:
        await ui.send("Who owns the budget?")
        await ui.send("/ls .github")
        assert all(text in ui.log for text in ("Let me look.", "Maria does.", "workflows"))
        assert all(text in ui.screen for text in ("✓ cat notes.md", "model ·", "✓ ls .github", "you ·", "↑ request"))
        await ui.click("✓ cat notes.md")
        await ui.until("Sent to the model for /cat notes.md")
        shown = "\n".join(line.plain for line in ui.app.screen.view.lines())
        assert shown == fake.requests[1]["messages"][-1]["content"]
        await ui.press("escape", "up", "enter")
        await ui.until('"role": "system"')


async def test_the_tree_cats_files_and_follows_the_disk(chat):
    """By click or Enter; an image gets a preview, and an unreadable file a mark."""
    Image.new("RGB", (8, 8), "red").save("photo.png")
    Path("Bob's [final].txt").write_text("From Bob.")
    async with running(chat) as ui:
        await ui.click("Bob's [final].txt")
        await ui.until("From Bob.")
        assert "From Bob." in chat.messages[0]["content"]
        await ui.press("home", "right")
        await ui.until("Acme MSA.txt")
        await ui.press("down", "enter")
        await ui.until("ninety days")
        await ui.press("left", "left")
        await ui.until("▸ contracts")
        await ui.click("photo.png")
        await ui.until("▀▀▀▀▀▀▀▀")
        Path("blob.bin").write_bytes(b"\0\1\2" * 99)
        os.remove("sales.csv")
        await ui.click("blob.bin")
        await ui.until(lambda: "⊘ blob.bin" in ui.screen and "  sales.csv" not in ui.screen)
        await ui.press("ctrl+f", *"crt")
        await ui.until(lambda: "cart.py src" in ui.screen and "notes.md" not in ui.screen)
        await ui.press("enter")
        await ui.until("def shipping")
        await ui.press("ctrl+c")
        await ui.click("notes.md")
        await ui.press(*"do")
        await ui.until(lambda: ui.panes.prompt.text == "do")


async def test_a_long_folder_is_shown_a_page_at_a_time(chat):
    """The last row asks for more."""
    for number in range(320):
        Path(f"{number:03}.txt").touch()
    async with running(chat) as ui:
        await ui.until(
            lambda: ui.panes.files.file_tree.max_scroll_y and ui.panes.files.file_tree.show_vertical_scrollbar
        )
        await ui.press("shift+tab", "shift+tab", "end")
        await ui.click("26 more")
        await ui.until(lambda: len(ui.panes.files.file_tree.root.children) == 326)


async def test_keys_work_during_an_answer(groq, fake):
    """PageUp stops the log following, a message is queued, and Esc cancels and lets it go."""
    gate = threading.Event()
    long = "".join(f"Paragraph {number}.\n\n" for number in range(60))
    async with running(groq(fake.reply(long, gate=gate, piece=200), "Second answer.")) as ui:
        await ui.send("First", wait=False)
        await ui.until("Paragraph 59.")
        await ui.send("Second", wait=False)
        await ui.until("1 queued")
        await ui.press("pageup")
        await ui.until(lambda: "Paragraph 59." not in ui.screen)
        top = ui.panes.chat_log.top
        await ui.press("escape")
        await ui.until(lambda: "Second answer." in ui.log)
        assert "Cancelled." in ui.log and ui.panes.chat_log.top == top and "Second answer." not in ui.screen
        assert "↓ more" in ui.screen
        await ui.press("pagedown", "ctrl+end")
        await ui.until("Second answer.")
    gate.set()


async def test_commands_work_during_a_wait_and_esc_ends_it(groq, fake, monkeypatch):
    """The question is then one key away, and the command's output is in the context."""
    monkeypatch.setattr(clock, "sleep", lambda seconds: asyncio.sleep(60))
    async with running(
        groq(fake.error(429, "Rate limit reached for model. Try again in 9s.", {"retry-after": 9}), "Hello.")
    ) as ui:
        await ui.send("Hi", wait=False)
        await ui.until("9 s · Rate limit reached at Groq")
        await ui.send("/ls .github", wait=False)
        await ui.until("workflows")
        await ui.press("escape")
        await ui.until("sends the question again")
        await ui.press("up", "up", "enter")
        await ui.until("Hello.")
    assert "workflows" in str(fake.requests[-1])


async def test_the_input_box_completes_recalls_and_takes_pastes(chat):
    """Ctrl+C clears it, and then quits."""
    Path(".gi").mkdir()
    async with running(chat) as ui:
        prompt = ui.panes.prompt
        await ui.press("slash", "tab")
        await ui.until("List a folder.")
        for keys, text in ((["l", "tab"], "/ls"), ([" ", ".", "g", "tab"], "/ls .gi"), (["t", "tab"], "/ls .github")):
            await ui.press(*keys)
            await ui.until(lambda: prompt.text == text)
        await ui.press("enter", *"In @acm")
        await ui.until("contracts/Acme MSA.txt")
        await ui.press("enter", "ctrl+j")
        await ui.paste("two\n/clear")
        assert prompt.text == 'In @"contracts/Acme MSA.txt" \ntwo\n/clear' and len(chat.messages) == 1
        await ui.press("ctrl+c", "x", "up")
        assert prompt.text == "/ls .github"
        await ui.press("down")
        assert prompt.text == "x"
        await ui.press("ctrl+c", "slash", "c", "a")
        await ui.until(lambda: "/calculate" in ui.screen and "/compact" not in ui.screen)
        await ui.click("/calculate")
        await ui.until(lambda: prompt.text == "/calculate")
        await ui.press("ctrl+c", "ctrl+c")
        await ui.until(lambda: ui.app.return_code == 0)


async def test_outside_text_stays_text_in_every_pane(groq, fake):
    """In a file, a name, a question, a reply, a server's error, the viewer and the editor."""
    name = "[red]\x1b[2J.txt"
    Path(name).write_text(NASTY)
    chat = groq(fake.call("cat", path=NASTY), fake.reply(NASTY + " &#x202e;", piece=3), fake.error(400, NASTY))
    async with running(chat, size=(200, 50)) as ui:
        await ui.click("[red]␛[2J.txt")
        await ui.send(NASTY)
        await ui.send("Again")
        assert ui.log.count("[/bold] ␛]0;owned␇ list[int]") == 4
        screens = [ui.screen]
        await ui.press("ctrl+o")
        await ui.until("1  [/bold]")
        screens.append(ui.screen)
        await ui.press("tab", "e")
        await ui.until("Editing [red]␛")
        assert not set("\x1b\x07\u202e") & set("".join([*screens, ui.screen]))


async def test_selecting_copying_and_rewrapping(groq):
    """Text is selected with the mouse; the same words fit a narrower screen."""
    answer = "Alpha beta gamma. " + "The quick brown fox jumps. " * 9 + "Omega."
    async with running(groq(answer)) as ui:
        await ui.press("ctrl+y")
        await ui.until("no answer to copy")
        await ui.send("Hi")
        x, y = ui.find("beta")
        await ui.pilot.mouse_down(offset=(x, y))
        await ui.pilot.hover(offset=(x + 9, y))
        await ui.pilot.mouse_up(offset=(x + 9, y))
        await ui.press("ctrl+c")
        assert ui.app.clipboard == "beta gamma"
        await ui.pilot.mouse_down(offset=(x - 6, y))
        await ui.pilot.hover(offset=(x + 50, y + 4))
        await ui.pilot.mouse_up(offset=(x + 50, y + 4))
        await ui.press("ctrl+c")
        assert ui.app.clipboard == answer
        await ui.pilot.double_click(offset=(x + 1, y))
        await ui.press("ctrl+c")
        assert ui.app.clipboard == "beta"
        await ui.press("ctrl+y")
        assert ui.app.clipboard == answer
        await ui.pilot.resize_terminal(80, 24)
        await ui.until(lambda: max(map(len, ui.log.split("\n"))) < 48)
        assert answer in " ".join(ui.log.split()) and "Omega." in ui.screen
        await ui.press("f2", "f3")
        await ui.until(lambda: "Files" not in ui.screen and max(map(len, ui.log.split("\n"))) > 70)


async def test_pickers_help_and_theme(groq, fake):
    """/resume brings back log, trace and context; /model switches; the theme is remembered."""
    chat = groq(fake.call("ls"), "Four things.")
    chat.session.start_saving()
    async with running(chat) as ui:
        await ui.send("What is here?")
        await ui.send("/clear")
        assert "Four things." not in ui.log and "✓ ls" not in ui.screen and not chat.messages
        await ui.send("/resume")
        await ui.until("What is here?")
        for _ in range(2):
            ui.app.post_message(events.Key("enter", None))
        await ui.until("Four things.")
        assert "✓ ls" in ui.screen and len(chat.messages) == 4
        await ui.send("/model")
        await ui.until("needs OPENROUTER_API_KEY")
        await ui.press(*"20b", "down", "enter")
        await ui.until("sample · openai/gpt-oss-20b")
        await ui.send("/export notes.md", wait=False)
        await ui.until("Replace notes.md?")
        await ui.press("n")
        await ui.until("notes.md exists")
        await ui.press("f1")
        await ui.until("Earlier entries")
        await ui.press("ctrl+c", "ctrl+p")
        await ui.until("Resume a conversation")
        await ui.press(*"theme")
        await ui.until(lambda: "Resume a" not in ui.screen and "Theme" in ui.screen)
        await ui.press("enter")
        await ui.click("docchat-light")
        await ui.until(lambda: remembered_theme() == "docchat-light")


async def test_a_narrow_screen_shows_one_pane_and_tabs(chat):
    """A tap on a file goes back to the chat."""
    async with running(chat, size=(45, 30)) as ui:
        assert "notes.md" not in ui.screen
        await ui.click("Files")
        await ui.click("notes.md")
        await ui.until("Maria")
        await ui.click("Trace")
        await ui.until("✓ cat notes.md")


async def test_voice_without_a_key_says_so_and_leaves_the_microphone_closed(chat):
    """Each way in gives the one sentence."""
    async with running(chat) as ui:
        await ui.send("/speak")
        await ui.send("/listen")
        await ui.until(lambda: ui.log.count("✗") == 2)
        await ui.press("ctrl+r")
        await ui.until(lambda: ui.log.count("Voice uses Groq") == 3 and "MIC" not in ui.screen)


ANSWER = """## Shipping

Free from **$50** [src/cart.py:2 "cents >= 5000"], see [notes.md:1].

1. Add up the cart
2. Call `shipping`

| Cart | Cost |
|---|--:|
| $50.00 | $0.00 |

```python
shipping(5000)  # 0
```"""


@pytest.mark.parametrize(
    "name, size, line",
    [
        ("first_screen", (80, 24), ""),
        ("answer", (120, 40), "When is shipping free?"),
        ("table", (80, 24), "/table sales.csv select * from t"),
    ],
)
async def test_snapshots(groq, name, size, line):
    """The panes look as they did. UPDATE_SNAPSHOTS=1 records them afresh."""
    async with running(groq(ANSWER), size=size) as ui:
        await ui.until("Where is shipping defined?")
        if line:
            await ui.press("f3")
            await ui.send(line)
        path = SNAPSHOTS / f"{name}.txt"
        if os.environ.get("UPDATE_SNAPSHOTS"):
            await asyncio.sleep(2)
            path.write_text(ui.screen + "\n")
        await ui.until(lambda: ui.lines[:-1] == path.read_text().splitlines()[:-1])
