"""Sheets, query results and tables of answers as grids."""

import json
import re
from pathlib import Path

import pytest

from docchat.conversations.records import from_record, plain, to_record
from docchat.events import Asked, CellAnswer, Output, TurnEnded
from docchat.places import Citation, Place
from docchat.ui.render.grid_order import sorted_order
from docchat.ui.render.sheet import SheetRows
from docchat.utils.job import Job
from tests import samples
from tests.driving import running
from tests.random_input import add_files


def figures_are_whole(ui):
    """Tell whether the screen has figures of wide.csv, and none that has lost digits."""
    figures = re.findall(r"(?<![\d.-])\d{4,}[.\d]*(?![\d-])", ui.screen)
    return bool(figures) and all(figure.endswith(".25") for figure in figures)


@pytest.mark.parametrize("line", ["/cat wide.csv", "/table wide.csv select * from t"])
async def test_a_wide_table_scrolls_under_its_header_on_a_phone(chat, clipboard, line):
    """No value wraps or loses digits, in the log or the grid, and it sorts and copies."""
    add_files()
    async with running(chat, size=(44, 24)) as ui:
        await ui.send(line)
        await ui.until("more columns")
        assert figures_are_whole(ui)
        await ui.press("ctrl+o")
        await ui.until("row 1 of 300")
        await ui.press("G", "end")
        await ui.until(lambda: "row 300 of 300" in ui.screen and f"{299 * 19 * 1009}.25" in ui.screen)
        assert "n19" in ui.lines[1] and "‹" in ui.lines[1] and figures_are_whole(ui)
        await ui.press("s")
        await ui.until("▲ n19")
        await ui.click("▲ n19")
        await ui.until(lambda: "▼ n19" in ui.screen and "row 1 of" in ui.screen)
        await ui.press("shift+down", "shift+left", "ctrl+c")
        await ui.until(lambda: clipboard)
        assert clipboard == ["\n".join(f"{row * 18 * 1009}.25\t{row * 19 * 1009}.25" for row in (299, 298))]


async def test_a_long_sheet_opens_at_its_line_and_reads_on(chat):
    """The title above the header is a caption, and finding moves the cursor to the cell."""
    Path("long.csv").write_text("Orders\nid;name\n" + "".join(f"{row};item {row}\n" for row in range(3, 60_001)))
    async with running(chat, size=(80, 24)) as ui:
        await ui.send("/open long.csv:900")
        await ui.until(lambda: "of 59,998" in ui.screen and "900▌" in ui.screen and "Orders" in ui.screen)
        await ui.press("slash", *"item", "space")
        await ui.paste(" 59000")
        await ui.press("enter")
        await ui.until("name  item 59000")
        await ui.press("v")
        await ui.until("59000;item 59000")


def test_a_sheet_of_two_tables_has_letters_for_headers(folder):
    """Neither table's header may stand over the other's rows."""
    cells = [["who", "pay"], ["Al", 4], ["Bo", 5], [], [], ["city", "rent"], ["Oslo", 9], ["Rome", 7]]
    Path("two.xlsx").write_bytes(samples.xlsx(A=cells))
    rows = SheetRows.of(folder.library.open("two.xlsx"), 1)
    rows.read(Job())
    assert rows.columns == ["A", "B"] and rows.cells(5) == ["city", "rent"]


def test_a_long_sort_is_as_one_sort_would_be():
    """It is done in runs, and keeps the order of equal cells."""
    values = [row * 7919 % 1000 for row in range(25_000)]
    for is_descending in (False, True):
        expected = sorted(range(len(values)), key=values.__getitem__, reverse=is_descending)
        assert sorted_order(map(str, values), True, is_descending, Job()) == expected


async def test_results_get_bars_or_a_plot_and_keep_them_when_resumed(chat):
    """So does a sum that quote mode works out."""
    add_files()
    chat.session.start_saving()
    async with running(chat, size=(100, 60)) as ui:
        await ui.send("/table sales.csv from t")
        await ui.send("/table wide.csv select day, n1 from t limit 5")
        await ui.send("total cost by region in @sales.csv")
        before = ui.log.partition("❯")[2]
        assert len(re.findall("North +10.50  ▇+", before)) == 2 and "4036.25 ┤" in before
        name = chat.session.journal.path.stem
        await ui.send("/clear")
        await ui.send(f"/resume {name}")
        assert before in ui.log


async def test_each_answer_opens_its_own_source_and_an_unsure_one_has_no_tick(chat):
    """In the log by a click, and in the grid by Enter."""
    owner = Citation(Place("notes.md", line=3, quote="Maria owns"), "verified")
    closing = Citation(Place("notes.md", line=4, quote="closes at six"), "verified")
    answers = (CellAnswer("answered", (owner,), "sure"), CellAnswer("answered", (closing,), "unsure"))
    row = Output("", "row", cells=("notes.md", "Maria", "perhaps six"), answers=answers)
    assert from_record(json.loads(json.dumps(to_record(row), default=plain))) == row
    async with running(chat, size=(200, 30)) as ui:
        for event in (Asked("/review"), Output("", "heading", cells=("file", "Who?", "When?")), row, TurnEnded()):
            ui.panes.show(event)
        await ui.until(lambda: "Maria ✓ line 3" in ui.screen and "perhaps six ≈ line 4" in ui.screen)
        await ui.click("perhaps six")
        await ui.until(lambda: ui.panes.has_source and ui.app.router.viewer.target == closing)
        await ui.press("ctrl+o")
        await ui.until("“Maria owns”")
        await ui.press("right", "enter")
        await ui.until(lambda: hasattr(ui.app.screen, "viewer") and ui.app.screen.viewer.target == closing)
