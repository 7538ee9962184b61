"""The first screen's questions, and how quote mode's answer looks."""

import shutil
from pathlib import Path

from docchat.answers.suggestions import suggestions
from docchat.utils.job import Job
from tests.driving import running
from tests.talking import events

OFFICE = Path(__file__).parents[1] / "test_projects" / "office"


def test_each_suggestion_is_answered(chat, folder):
    """Before the index has read the documents, and after."""
    for step in range(2):
        questions = suggestions(folder.library, Job())
        assert len(questions) == 3
        assert [events(chat, question)[-1].match for question in questions] == ["sure"] * 3
        Path("sales.csv").unlink(missing_ok=True)
        shutil.copytree(OFFICE, "office", dirs_exist_ok=True)
        chat.send_message("/outline")


async def test_a_click_asks_and_the_quote_has_its_source_beside_it(chat):
    """At 80 columns a long quote does not push its source out of sight."""
    Path("long.md").write_text("The warranty covers " + "parts, labour, travel, " * 27 + "and nothing else.")
    async with running(chat, size=(80, 24)) as ui:
        await ui.click("What is this folder about?")
        await ui.until(lambda: "❯ What is this folder about?" in ui.log and not ui.app.turns.is_busy)
        await ui.send("What does the warranty cover?")
        await ui.until(lambda: "] long.md:1" in ui.screen and "The warranty covers" in ui.screen)
        await ui.click("The warranty covers")
        await ui.until(lambda: ui.panes.has_source)
