"""The app ends only when the user ends it, and what was unfinished comes back."""

import asyncio
import os
import signal
import time
from pathlib import Path

import psutil
from textual import events
from textual.widgets._toast import Toast

from docchat.ui.app import DocchatApp
from docchat.ui.render.log_blocks import Question
from docchat.ui.screens.pager import Pager
from docchat.ui.widgets.status import StatusLine
from docchat.utils.dirs import home
from tests.driving import running
from tests.fake_server import KEY
from tests.random_input import ANSWER, add_files, hurry
from tests.terminal import CHAT, Terminal

FULL_SCREEN = (100, 30)


def fail(*arguments):
    """Stand for any bug."""
    raise ValueError(f"a bug near {KEY}")


async def edit_notes(ui, *keys):
    """Open notes.md in the editor, and type."""
    await ui.send("/open notes.md")
    await ui.until("e edit")
    await ui.press("e")
    await ui.until("Editing notes.md")
    await ui.press(*keys)


async def test_random_input_neither_ends_the_app_nor_raises(groq):
    """checks/random_input.py runs many more seeds."""
    add_files()
    assert await hurry(groq(*[ANSWER] * 50), seed=1, steps=60) == 60


async def test_an_error_is_a_line_in_the_log_wherever_it_comes_from(groq, monkeypatch):
    """A handler, a timer, a worker, a block and a screen that cannot open. The details hold no key."""

    async def work():
        """Fail in a worker."""
        raise KeyError("in a worker")

    async with running(groq("Still here."), faults=5) as ui:
        ui.panes.prompt.call_later(fail)
        await ui.until("Unexpected ValueError: a bug near [key].")
        ui.panes.set_timer(0.01, lambda: 1 / 0)
        await ui.until("ZeroDivisionError")
        ui.panes.run_worker(work())
        await ui.until("in a worker")
        monkeypatch.setattr(Pager, "on_mount", lambda self: [][0])
        await ui.press("f1")
        await ui.until(lambda: "IndexError" in ui.log and ui.app.screen is ui.panes)
        monkeypatch.setattr(Question, "draw", fail)
        await ui.send("Hi")
        await ui.until(lambda: "Still here." in ui.log and "This part could not be shown." in ui.log)
    details = (home("data") / "errors.log").read_text()
    assert details.count("Traceback") == 5 and KEY not in details


async def test_an_app_that_cannot_draw_says_where_the_details_are_and_keeps_the_question(chat, monkeypatch, capfd):
    """The next start has the question in the box; quitting gives it up."""
    async with DocchatApp(chat).run_test() as pilot:
        await pilot.press(*"Who")
        with monkeypatch.context() as broken:
            broken.setattr(StatusLine, "render", fail)
            while not pilot.app.return_code:
                pilot.app.panes.status.refresh()
                await asyncio.sleep(0.02)
    assert "errors.log" in "".join(capfd.readouterr().err.split())
    async with running(chat) as ui:
        await ui.until(lambda: ui.panes.prompt.text == "Who" and "back in the input box" in " ".join(ui.log.split()))
        await ui.press("ctrl+q")
        await ui.until(lambda: ui.app.return_code == 0)
    assert not list(home("data").rglob("unfinished/*"))


async def test_an_unsaved_edit_is_offered_until_it_is_dealt_with(chat):
    """It knows that the file has changed meanwhile, and survives a run in which it is not opened."""
    async with running(chat, FULL_SCREEN) as ui:
        await edit_notes(ui, *"new")
    Path("notes.md").write_text("Someone else's.")
    async with running(chat) as ui:
        await ui.until("An edit of notes.md was not saved")
        await ui.press("ctrl+q")
    async with running(chat) as ui:
        await ui.until("An edit of notes.md was not saved")
        await ui.press("ctrl+o")
        await ui.until("new# Notes")
        await ui.press("ctrl+s")
        await ui.until("changed on disk")
        await ui.press("y")
        await ui.until("· saved")
    assert Path("notes.md").read_text().startswith("new# Notes") and not list(home("data").rglob("unfinished/*"))


async def test_an_unsaved_edit_of_a_file_that_has_gone_can_still_be_read(chat):
    """And then discarded."""
    async with running(chat, FULL_SCREEN) as ui:
        await edit_notes(ui, *"new")
    os.remove("notes.md")
    async with running(chat) as ui:
        await ui.click("Ctrl+O or a click here")
        await ui.until("new# Notes")
        await ui.press("escape")
        await ui.click("Discard")
        await ui.until(lambda: not ui.panes.waiting_edits)


async def test_keys_and_clicks_that_race_leave_the_app_up(chat):
    """e then q in the viewer, and a second click on a toast that the first has removed."""
    async with running(chat, FULL_SCREEN) as ui:
        for pause in (0, 0.003, 0.02):
            await ui.send("/open notes.md")
            await ui.until("e edit")
            for key in "eq":
                ui.app.post_message(events.Key(key, key))
                await asyncio.sleep(pause)
            await ui.until("Editing notes.md")
            await ui.press("ctrl+z", "escape")
            await ui.until(lambda: ui.app.screen is ui.panes)
        await edit_notes(ui, "x")
        ui.app.notify("Not saved: the disk is full.")
        await ui.until("Not saved")
        point, toast = ui.find("Not saved"), ui.app.screen.query_one(Toast)
        with ui.app.batch_update():  # The screen is not laid out between the two clicks.
            ui.post_click(*point)
            await ui.until(lambda: not toast.is_attached)
            ui.post_click(*point)
            await ui.settle()
        await ui.until("x# Notes")


async def test_the_help_and_the_panes_fit_any_size(chat):
    """Down to one cell, and back."""
    async with running(chat) as ui:
        for size in ((40, 24), (4, 24), (1, 1)):
            await ui.press("f1")
            await ui.pilot.resize_terminal(*size)
            await ui.press("escape")
            await ui.until(lambda: ui.app.screen is ui.panes and len(ui.lines) == size[1])
        await ui.pilot.resize_terminal(*FULL_SCREEN)
        await ui.until("Ask a question")


async def test_a_second_click_on_esc_closes_leaves_the_panes(chat):
    """It reaches them once the help has gone."""
    async with running(chat) as ui:
        await ui.app.run_action("screen.dismiss(None)")
        assert ui.app.screen is ui.panes


def test_signals_restore_the_terminal_and_keep_what_was_typed(folder):
    """SIGTERM, and then the window being closed. The first start is on a file."""
    with Terminal(CHAT, "notes.md", size=(120, 30)) as terminal:
        terminal.wait_for("closes at six.")
        terminal.send("When does")
        terminal.wait_for("@notes.md When does")
        terminal.child.kill(signal.SIGTERM)
        assert terminal.exit_status() == 128 + signal.SIGTERM
        for mode in (b"\x1b[?1049", b"\x1b[?1000", b"\x1b[?2004"):
            assert terminal.raw.rfind(mode + b"l") > terminal.raw.rfind(mode + b"h") >= 0
    with Terminal(CHAT) as terminal:
        terminal.wait_for("@notes.md When does")
        terminal.send(" it close")
        terminal.wait_for("When does it close")
        process, deadline = psutil.Process(terminal.child.pid), time.monotonic() + 30
        terminal.hang_up()
        while process.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline, "it outlived its terminal"
            time.sleep(0.05)
    [left] = home("data").rglob("unfinished/*.json")
    assert "When does it close" in left.read_text()
