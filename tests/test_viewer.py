"""The viewer and the editor, and the loop of run, diagnose, edit and run again."""

import json
import os
from pathlib import Path

import pytest

from docchat import sandbox
from docchat.documents.draft import Draft
from docchat.errors import DocchatError
from tests import samples
from tests.driving import running
from tests.systems import needs_unix_modes


async def test_a_citation_opens_at_its_page_with_the_quote_highlighted(groq):
    """Statuses differ by symbol; pages turn, find goes round, and a changed file is said."""
    Path("deal.pdf").write_bytes(samples.pdf("Preamble", "Fees are due monthly.", "Give ninety days notice."))
    answer = 'Ninety [deal.pdf p.1 "ninety days"], [notes.md:4] and [gone.md:1 "made up"].'
    async with running(groq(answer, answer), size=(110, 40)) as ui:
        await ui.send("Notice?")
        assert "Ninety [1✓], [2○] and [3✗]." in ui.log and "✗ 3 gone.md:1 failed" in ui.log
        Path("notes.md").write_text("a\nb\nc\nChanged since.\n")
        await ui.click("[1✓]")
        await ui.until("1▌ Give ninety days notice.")
        assert "page 3 of 3" in ui.screen and ui.app.router.viewer.page.marks == {1: [(5, 16)]}
        await ui.press("left")
        await ui.until("Fees are due")
        await ui.press("slash", *"PREAM", "enter")
        await ui.until("1▌ Preamble")
        await ui.press("N", "slash", *"zz", "enter")
        await ui.until("is not in this file")
        await ui.press("right_square_bracket")
        await ui.until("changed since it was cited")
        await ui.press("right_square_bracket")
        await ui.until("gone.md: no such file")
        await ui.press("escape")
        await ui.send("/open 2")
        await ui.until("▌ a b c Changed since.")


async def test_hits_and_long_output_open_by_key(chat):
    """A hit far down a long file, the whole of a cut output, and a refusal."""
    Path("big.log").write_text("".join(f"entry {number}\n" for number in range(1, 30_001)))
    async with running(chat, size=(110, 40)) as ui:
        await ui.send(r"/grep ^entry.2500\d\d?$ *.log")
        await ui.press("shift+tab", "left", "left", "left", "right", "enter")
        await ui.until("25008▌ entry 25008")
        await ui.until(lambda: len(ui.app.router.viewer.view.view.blocks) == 300)
        await ui.press("end")
        await ui.until("30000  entry 30000")
        await ui.press("escape")
        await ui.send(r"/grep ^entry.1\d\d$ *.log")
        assert "100 lines · Ctrl+O opens all" in ui.log and "entry 199" not in ui.log
        await ui.press("ctrl+o")
        await ui.until("Esc closes")
        await ui.press("n", "n", "enter")
        await ui.until("101▌ entry 101")
        await ui.press("escape", "escape")
        await ui.send("/open .env")
        await ui.until("may hold secrets")


async def test_open_run_diagnose_edit_save_and_run_clean(groq, fake):
    """The model gets the source, the traceback and then its earlier findings; only the user edits."""
    Path("mean.py").write_text("values = []\nprint('mean', sum(values) / len(values))\n")
    finding = {"file": "mean.py", "line": 1, "cause": "The list is empty.", "fix": "Put numbers in it."}
    chat = groq(json.dumps({"findings": [finding]}), '{"findings": []}', "It prints a mean.")

    async def agree():
        """Say yes to running unconfined, on a machine with no sandbox."""
        if sandbox.why_unconfined():
            await ui.until("unconfined")
            await ui.press("y")

    async with running(chat) as ui:
        await ui.send("/open mean.py")
        await ui.until("values = []")
        await ui.press("tab")
        await ui.until("r run")
        await ui.press("r")
        await agree()
        await ui.until("exited with code 1")
        await ui.send("/diagnose")
        await ui.click("1. mean.py:1")
        await ui.until("Editing mean.py")
        await ui.press("end", "left", "4", "f5")
        await agree()
        await ui.until("No findings")
        assert "mean 4.0" in ui.log and Path("mean.py").read_text().startswith("values = [4]\n")
        await ui.send("What does it do?")
    first, second, third = (json.dumps(request["messages"]) for request in fake.requests)
    assert "values = []" in first and "ZeroDivisionError" in first
    assert all(text in second for text in ("values = [4]", "mean 4.0", "The list is empty."))
    assert "I have mean.py open" in third and "I edited and saved mean.py" in third


async def test_the_editor_asks_before_it_loses_anything(chat):
    """Before it overwrites another program's change, and before leaving or quitting unsaved."""
    async with running(chat, size=(110, 40)) as ui:
        await ui.send("/open notes.md")
        await ui.until("e edit")
        await ui.press("e")
        await ui.until("Editing notes.md")
        await ui.press("x", "ctrl+z")
        await ui.until(lambda: "unsaved" not in ui.screen)
        await ui.press("y", "ctrl+q")
        await ui.until("has unsaved changes")
        await ui.press("enter")
        Path("notes.md").write_text("Someone else's.")
        await ui.press("ctrl+s")
        await ui.until("changed on disk")
        await ui.press("n")
        assert Path("notes.md").read_text() == "Someone else's."
        await ui.press("escape")
        await ui.until("has unsaved changes")
        await ui.press("s")
        await ui.until("changed on disk")
        await ui.press("y")
        await ui.until("▌ y# Notes")
        assert Path("notes.md").read_text().startswith("y# Notes\n")


@needs_unix_modes
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_save_keeps_encoding_line_ends_and_permissions(folder, encoding, end):
    """Through a link, too, which stays a link."""
    text = "Die schöne Straße führt über die Brücke.\nPreis: 15 €\n"
    Path("de.txt").write_bytes(text.replace("\n", end).encode(encoding))
    os.chmod("de.txt", 0o750)
    os.symlink("de.txt", "link.txt")
    draft = Draft(folder.library, "link.txt")
    draft.save(draft.text.replace("15", "16\n17"))
    assert Path("de.txt").read_bytes() == text.replace("15", "16\n17").replace("\n", end).encode(encoding)
    assert os.stat("de.txt").st_mode & 0o777 == 0o750 and os.path.islink("link.txt")
    if encoding == "cp1252":
        with pytest.raises(DocchatError, match="which has no '字'"):
            draft.save("字")


def test_a_save_keeps_a_big_endian_mark(folder):
    """Python's own utf-16 would write the other order."""
    Path("be.txt").write_bytes("\ufeffcafé\n".encode("utf-16-be"))
    draft = Draft(folder.library, "be.txt")
    draft.save(draft.text + "thé")
    assert Path("be.txt").read_bytes() == "\ufeffcafé\nthé".encode("utf-16-be")


@pytest.mark.parametrize(
    "data",
    [
        "Le café\n".encode() + b"\xa35",
        "Le café est fermé à midi.\n".encode() * 40 + b"bad \xe9 byte\n",
        "Привет, мир.\n".encode() * 9 + b"\xff",
        "cut off: café é".encode()[:-1],
        "a private character, \U0010ff01, that stands for a form feed".encode(),
    ],
)
def test_a_file_that_would_not_be_written_back_as_it_was_is_refused(folder, data):
    """Whatever encoding a damaged UTF-8 file passes for."""
    Path("menu.txt").write_bytes(data)
    with pytest.raises(DocchatError, match="saving"):
        Draft(folder.library, "menu.txt")
