"""A source beside the chat, a calm log, and the ways in."""

from pathlib import Path

from docchat.documents.structure import LineSpan, Structure
from docchat.events import Asked, Notice, Replied, Text, TurnEnded
from docchat.places import Citation, Place
from tests.driving import running
from tests.random_input import ANSWER, add_files


def highlighted(ui):
    """Give the words that the viewer highlights."""
    view = ui.app.router.viewer.view.view
    spans = ((line, span) for line in view.lines() for span in line.spans if span.style == view.palette.found)
    return " ".join(" ".join(line.plain[span.start : span.end] for line, span in spans).split())


def answer(ui, replied):
    """Show an answer as the engine would."""
    for event in (Asked("Why?"), Text(replied.text), replied, TurnEnded()):
        ui.panes.show(event)


async def test_a_source_opens_beside_the_chat_and_typing_goes_on(groq):
    """Ctrl+O and the log's arrows step through sources, F4 fills the screen, and a new answer is followed."""
    add_files()
    async with running(groq(ANSWER, 'Six [notes.md:4 "closes at six"].')) as ui:
        await ui.send("Terms?")
        await ui.until(lambda: "● notes.md" in ui.screen and "● cart.py" in ui.screen and "● sales" not in ui.screen)
        await ui.press("ctrl+o")
        await ui.until(lambda: "source 1 of 4" in ui.screen and highlighted(ui) == "Maria owns")
        assert "❯ Terms?" in ui.screen and "# Notes" not in ui.screen
        await ui.press(*"qe", "ctrl+o", "ctrl+o")
        await ui.until("deal.pdf · page 2 of 3")
        await ui.until(lambda: highlighted(ui) == "ninety days")  # It is wrapped again once the pane has its width.
        assert ui.panes.prompt.text == "qe"
        await ui.press("f4")
        await ui.until(lambda: "Terms?" not in ui.screen and "F4 beside chat" in ui.screen)
        await ui.press("right")
        await ui.click("beside chat")
        await ui.until(lambda: "Terms?" in ui.screen and "Fees are due" in ui.screen)
        await ui.press("shift+tab", "shift+tab", "left")
        await ui.until("source 4 of 4")
        await ui.send("When?")
        await ui.until(lambda: highlighted(ui) == "closes at six")
        await ui.press("escape")
        await ui.until("Trace")
        await ui.press("ctrl+o")
        await ui.pilot.resize_terminal(80, 24)
        await ui.until(lambda: not ui.panes.has_source and ui.panes.prompt.outer_size.width == 50)


async def test_markdown_is_rendered_and_the_outline_jumps(chat):
    """v shows the text, at the same place."""
    parts = (f"## Part {number}\n\nSome **bold**\nwords, {number}.\n\n" for number in range(60))
    Path("guide.md").write_text("# Guide\n\n" + "".join(parts))
    async with running(chat, file="guide.md") as ui:
        await ui.until("Some bold words, 1.")
        assert ui.panes.prompt.text == "@guide.md "
        await ui.press("f4", "o")
        await ui.until("Outline")
        await ui.press(*"part 42", "enter")
        await ui.until("▌ Part 42")
        await ui.press("v")
        await ui.until("213▌ ## Part 42")


async def test_prose_wrapped_for_a_wider_page_is_joined_beside_the_chat(chat):
    """The whole screen has room for the file's own lines."""
    line = "the tenant shall keep the premises in good repair and shall pay for any\n"
    Path("lease.txt").write_text(f"Repairs\n\n{line * 3}damage, up to $500.\n")
    async with running(chat) as ui:
        ui.app.router.open(Place("lease.txt", None, 5, 6, "for any damage, up to $500."))
        await ui.until("for any the tenant")
        assert highlighted(ui) == "for any damage, up to $500."
        await ui.press("f4")
        await ui.until("6▌ damage, up to")


async def test_the_viewer_says_when_a_page_is_from_ocr(chat, monkeypatch):
    """And only on that page."""
    add_files()
    chat.session.folder.library.open("deal.pdf")
    monkeypatch.setattr("docchat.documents.Document.structure", Structure(ocr_lines=[LineSpan(2, 1, 1)]))
    async with running(chat) as ui:
        await ui.send("/open deal.pdf p.2")
        await ui.until("text is from OCR")
        await ui.press("tab", "right")
        await ui.until(lambda: "Fees are due" in ui.screen and "OCR" not in ui.screen)


async def test_routine_notices_fold_to_one_line_that_opens(chat):
    """A warning is never folded. With no model, nothing speaks of tokens or context."""
    async with running(chat, size=(200, 50)) as ui:
        await ui.send("/ls")
        for number in range(23):
            ui.panes.show(Notice(f"Sheet {number} has a total row.", "assumption"))
        ui.panes.show(Notice("The answer was cut off.", "warning"))
        await ui.until("▸ Sheet 0 has a total row. · 22 more")
        assert "cut off" in ui.log and "Sheet 1" not in ui.log
        assert "token" not in ui.screen and "context" not in ui.screen
        await ui.click("22 more")
        await ui.until("› Sheet 22 has")


async def test_code_is_quoted_as_code_and_an_unsure_answer_gets_no_tick(chat):
    """The code has its file's line breaks, though a citation is one line."""
    version = chat.session.folder.workspace.file("src/cart.py").version
    code = Citation(Place("src/cart.py", None, 1, 2, "def shipping(cents): return 0"), "verified", version=version)
    prose = Citation(Place("notes.md", None, 3, 3, "Maria owns"), "verified")
    async with running(chat) as ui:
        answer(ui, Replied('> [src/cart.py:1-2 "def shipping(cents): return 0"]', (code,), match="sure"))
        await ui.until(lambda: "▎  def shipping(cents):\n▎      return 0 if" in ui.log)
        answer(ui, Replied('> [notes.md:3 "Maria owns"]', (prose,), match="unsure"))
        await ui.until("[1≈] notes.md:3")
        assert "▎ Maria owns" in ui.log and "✓" not in ui.log.rpartition("Why?")[2]


async def test_the_best_quote_and_its_file_are_brought_into_sight(chat):
    """Though the answer and the folder are both longer than the screen."""
    for number in range(40):
        Path(f"a{number}.txt").touch()
    cited = Citation(Place("notes.md", None, 3, 3, "Maria owns"), "verified")
    async with running(chat, size=(80, 24)) as ui:
        await ui.until("a0.txt")
        answer(ui, Replied('> [notes.md:3 "Maria owns"]' + "\n\nMore." * 20, (cited,), match="sure"))
        await ui.until(lambda: all(text in ui.screen for text in ("[1✓] notes.md:3", "● notes.md", "↓ more")))
        await ui.send("/ls .github")
        await ui.until("❯ /ls .github")


async def test_keys_copy_and_open_the_table_after_each(chat, clipboard):
    """/copy does the same, and goes back to an answer after the next one."""
    async with running(chat) as ui:
        await ui.send("When is the launch?")
        await ui.send("/each notes.md Who owns the budget?")
        await ui.press("ctrl+y")
        await ui.until("Copied the last table.")
        assert clipboard == [ui.app.clipboard] and clipboard[0].startswith("file\tanswer\tsource\nnotes.md\t")
        await ui.press("ctrl+o")
        await ui.until(lambda: "Enter source" in ui.screen and "Maria owns the budget." in ui.screen)
        await ui.press("escape")
        await ui.send("When does the office close?")
        await ui.send("/copy")
        await ui.until(lambda: "closes at six" in clipboard[-1])


async def test_a_complete_mention_is_sent_and_a_double_click_reads_once(chat):
    """A double click on a folder leaves it open."""
    async with running(chat) as ui:
        await ui.paste("Who owns the budget in @notes.md")
        await ui.until(lambda: ui.panes.prompt.suggestions.display)
        await ui.press("enter")
        await ui.until("❯ Who owns the budget in @notes.md")
        await ui.until(lambda: not ui.app.turns.is_busy)  # The answer would move what is about to be looked for.
        ui.app.CLICK_CHAIN_TIME_THRESHOLD = 60  # On a busy machine, the two clicks may be far apart.
        for name, then in (("  sales.csv", "North   10.50"), ("▸ src", "cart.py")):
            await ui.until(name)
            point = ui.find(name)
            ui.post_click(*point)
            ui.post_click(*point)
            await ui.until(then)
        await ui.until(lambda: not ui.app.turns.is_busy)
        assert ui.log.count("❯ /cat sales.csv") == 1 and "▾ src" in ui.screen


async def test_resume_searches_what_was_said(groq):
    """An answer's words find its conversation, and are shown."""
    chat = groq("It is a zebra.", "It is a heron.")
    chat.session.start_saving()
    async with running(chat) as ui:
        for line in ("First animal?", "/clear", "Second animal?", "/clear", "/resume ZEBRA"):
            await ui.send(line)
        await ui.until("It is a zebra.")
        assert "Second animal?" not in ui.screen
        await ui.press("enter")
        await ui.until(lambda: "❯ First animal?" in ui.log)


async def test_a_long_summary_is_read_from_its_start_and_a_source_keeps_the_place(chat):
    """It comes all at once, so following the log's end would scroll its start out of sight."""
    sections = (f"## Part {number}\n\nThe tenant pays for repair {number} within ten days.\n" for number in range(14))
    Path("lease.md").write_text("# Lease\n\n" + "\n".join(sections))
    async with running(chat) as ui:
        await ui.send("/summarise lease.md")
        await ui.until(lambda: "Summary of" in ui.screen and "↓ more" in ui.screen)
        await ui.press("ctrl+o")
        await ui.until(lambda: "source 1 of" in ui.screen and highlighted(ui))
        assert "Summary of" in ui.screen and "Covered:" not in ui.screen
