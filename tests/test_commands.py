"""The slash commands that are not tools, and how any command's line is read."""

import asyncio
import csv
import json
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from docchat import sandbox
from docchat.cli import main
from docchat.commands import registry
from docchat.conversations.markdown import as_markdown
from docchat.events import Asked, Output, Replied, Text, ToolStarted
from tests.fake_server import KEY
from tests.talking import events, say

EACH = "/each deals/* What is the notice period?"


@pytest.fixture
def deals(folder):
    """Write 200 contracts, each with its own notice period, and give those by path."""
    Path("deals").mkdir()
    periods = {f"deals/{number:03}.txt": f"{number + 10} days" for number in range(200)}
    for path, period in periods.items():
        Path(path).write_text(f"Supply agreement\n\nInvoices are due monthly.\nThe notice period is {period}.\n")
    return periods


def reader(body):
    """Play a model that finds the notice period in the one file that it is shown."""
    path, period = re.search(r"(?s)File (.+?):\n.*period is (\d+ days)", body["messages"][-1]["content"]).groups()
    return f'{period} [{path}:4 "notice period is {period}"]'


def test_each_gives_200_cited_rows_in_quote_mode(chat, deals):
    """Every row is that file's own sentence."""
    rows = events(chat, EACH)[-1].data
    assert {row["path"]: row["answer"] for row in rows} == {
        path: f"The notice period is {period}." for path, period in deals.items()
    }
    assert {row["citations"][0]["status"] for row in rows} == {"verified"}


def test_each_gives_200_cited_rows_within_the_rate_limits(groq, fake, deals):
    """It says first what it will cost, paces itself, and leaves a context that still works."""
    fake.limit()
    fake.always, chat = reader, groq()
    ended = events(chat, EACH)[-1]
    assert "200 model requests" in ended.notices[0]
    assert {row["path"]: row["answer"] for row in ended.data} == deals
    assert {row["citations"][0]["status"] for row in ended.data} == {"verified"}
    assert not any("(TPM)" in refusal for refusal in fake.refusals)
    fake.always = "The first."
    assert chat.send_message("Which is shortest?") == "The first." and "10 days" in json.dumps(fake.requests[-1])


async def test_each_keeps_rows_when_stopped_and_goes_on_without_paying_twice(groq, fake, deals):
    """One file's failure costs one row, and an unreadable or silent file says so."""
    Path("deals/001.txt").write_bytes(b"\0\1\2" * 99)
    fake.always, chat = reader, groq(fake.error(400, "Flagged"), "Not found.")
    command, shown = "/each deals/00* What is the notice period?", 0
    async for event in chat.stream(command):
        if isinstance(event, Output) and (shown := shown + 1) == 6:
            chat.cancel()
    assert event.cancelled and 5 <= len(event.data) < 10
    assert ["Flagged" in event.data[0]["error"], "binary" in event.data[1]["error"], event.data[2]["answer"]] == [
        True,
        True,
        "not found",
    ]
    assert "deals/003.txt | 13 days" in chat.messages[-1]["content"]
    fake.requests.clear()
    rows = [event async for event in groq().stream(command)][-1].data
    assert len(rows) == 10 and rows[0]["answer"] == "10 days"
    assert not any(f"deals/00{number}" in json.dumps(fake.requests) for number in (2, 3, 4))


def test_export_keeps_formulas_as_text_and_never_overwrites_unasked(groq, tmp_path):
    """A file's name and a model's answer are both outside text; links and climbing paths are refused."""
    Path("=cmd.txt").write_text("Anything.")
    chat = groq("+HYPERLINK(1)")
    chat.send_message("/each =* What is it?")
    assert chat.send_message("/export rows.csv") == "Saved rows.csv."
    with open("rows.csv", encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file))[1][:2] == ["'=cmd.txt", "'+HYPERLINK(1)"]
    Path("out.md").symlink_to(tmp_path / "outside.md")
    for name in ("notes.md", "out.md", "../x.md", ".env"):
        assert events(chat, f"/export {name}")[-1].error
    assert Path("notes.md").read_text().startswith("# Notes") and not (tmp_path / "outside.md").exists()
    chat.send_message("/table sales.csv select sum(cost) as total from t")
    chat.send_message("/export rows.csv --force")
    assert Path("rows.csv").read_text("utf-8-sig").split() == ["total", "14.75"]


@pytest.mark.parametrize("answer, has_run", [(None, False), (False, False), (True, True)])
def test_without_a_sandbox_a_run_needs_a_yes(chat, monkeypatch, answer, has_run):
    """With nobody to ask, it is refused."""
    monkeypatch.setattr(sandbox, "why_unconfined", lambda workspace: "Bubblewrap is not installed.")
    Path("mark.py").write_text("import sys; open('ran', 'w'); print('out'); sys.exit('err')")
    chat.session.confirm_with(None if answer is None else lambda question: asyncio.sleep(0, answer))
    ended = events(chat, "/run mark.py")[-1]
    assert Path("ran").exists() == has_run
    if has_run:
        assert ended.data == {"exit_code": 1, "stdout": "out\n", "stderr": "err\n", "confined": False}
        assert all(part in chat.messages[-1]["content"] for part in ("code 1", "out", "err"))
    else:
        assert "/run --unconfined" in ended.error


def test_a_browser_session_may_not_run_or_save(chat, monkeypatch):
    """Unless its server was started with the flag."""
    monkeypatch.setenv("DOCCHAT_SERVED", "1")
    assert all("--allow-changes" in chat.send_message(line) for line in ("/run src/cart.py", "/export"))
    monkeypatch.setenv("DOCCHAT_ALLOW_CHANGES", "1")
    assert chat.send_message("/export").startswith("Saved docchat-")


def test_invalid_findings_get_one_retry_and_are_then_plain_text(groq, fake):
    """A finding about a file that may not be read is invalid too."""
    Path("bug.py").write_text("1 / 0")
    chat = groq('[{"file": ".env", "line": 1, "cause": "a", "fix": "b"}]', "It divides by zero.")
    chat.send_message("/run --unconfined bug.py")
    assert chat.send_message("/diagnose") == "It divides by zero." and len(fake.requests) == 2


def test_nothing_reaches_the_search_library_while_web_is_off(groq, fake, web):
    """Not a question, and not the model's own call; only the user's /web_search."""
    chat = groq(fake.call("web_search", query="sneaky"), "No web.")
    chat.send_message("What are the tides?")
    assert not web.queries and "There is no tool web_search" in json.dumps(fake.requests[1])
    chat.send_message("/web_search tides")
    assert web.queries == ["tides"]


def test_with_web_on_each_question_is_searched_and_traced(groq, fake, web):
    """Its sources are listed apart, and a failed search is only a notice."""
    web.results = [{"title": "Tides", "href": "https://example.org/tides", "body": "Twice a day."}]
    chat = groq(fake.call("web_search", query="tide times"), "Twice.", "From the files.")
    chat.send_message("/web")
    seen = events(chat, "How often are the tides?")
    assert (
        web.queries
        == ["How often are the tides?", "tide times"]
        == [event.arguments["query"] for event in seen if isinstance(event, ToolStarted)]
    )
    assert "Twice a day." in json.dumps(fake.requests[0])
    assert [event.web for event in seen if isinstance(event, Replied)] == [(("Tides", "https://example.org/tides"),)]
    web.results = []
    ended = events(chat, "And the launch?")[-1]
    assert ended.text == "From the files." and "web search" in ended.notices[0] and not ended.error


def test_a_cut_off_reply_is_no_row_and_is_asked_for_again(groq, fake):
    """Half a number must not pass for the answer."""
    chat = groq(fake.reply("The budget is 1", finish="length"), "The budget is 120.")
    assert "cut off" in events(chat, "/each notes.md Budget?")[-1].data[0]["error"]
    assert events(chat, "/each notes.md Budget?")[-1].data[0]["answer"] == "The budget is 120."


def test_a_key_in_a_source_file_reaches_no_request_or_export(groq, fake):
    """Not through /each, a run's output or /diagnose."""
    Path("cfg.py").write_text(f"print({KEY!r})")
    fake.always, chat = "[]", groq()
    for line in ("/each cfg.py What?", "/run --unconfined cfg.py", "/diagnose", "Hi", "/export out.md"):
        assert not events(chat, line)[-1].error
    assert len(fake.requests) == 3 and KEY not in json.dumps(fake.requests) + Path("out.md").read_text()


def test_the_last_table_and_run_outlast_a_restart(folder, capsys):
    """So one-shot commands can follow each other with --continue."""
    Path("bug.py").write_text("1 / 0")
    lines = ("/each notes.md Who owns the budget?", "/run --unconfined bug.py", "/export rows.csv", "/diagnose")
    assert [main(["--continue", line]) for line in lines] == [0] * 4
    assert "Maria owns" in Path("rows.csv").read_text() and "bug.py:1" in capsys.readouterr().out


def test_a_failed_command_can_be_asked_about(groq, fake):
    """Its error joins the context, as its output would have."""
    chat = groq("It divides by zero.")
    chat.send_message("/calculate 1/0")
    chat.send_message("Why?")
    assert "zero" in fake.requests[0]["messages"][-2]["content"].lower()


def test_retry_resends_a_question_that_starts_with_a_path(groq, fake):
    """It is no command, though it has a slash in front."""
    chat = groq("One.", "Two.", "Three.")
    for line in ("First?", "/etc/hosts: what is it?", "/retry"):
        chat.send_message(line)
    assert fake.requests[-1]["messages"][-1]["content"] == "/etc/hosts: what is it?"


def test_a_browser_visitor_cannot_delete_conversations(chat, monkeypatch):
    """That needs --allow-changes too."""
    monkeypatch.setenv("DOCCHAT_SERVED", "1")
    assert chat.send_message("/delete all").startswith("Deleting is off in the browser")


TAG = "<img src=x onerror=y>"


def is_live(markdown):
    """Tell whether a viewer, with tables or without, would make an image of some Markdown."""
    return any("<img" in viewer.render(markdown) for viewer in (MarkdownIt(), MarkdownIt().enable("table")))


@pytest.mark.parametrize(
    "answer",
    [
        f"\\`{TAG}\\`",
        f"`a\nb` {TAG} `c`",
        f"`a\n<div>{TAG}`",
        "```\nnever closed",
        "- " * 30 + "a\n\n```",
        "> ~~~~\n> in a quotation",
        f"| a | b |\n|-|-|\n| `x | {TAG}` |",
        f"```\r{TAG}\n```",
        "![x][y]\n\n[y]: https://example.org/x",
    ],
)
def test_an_export_holds_no_live_html(groq, answer):
    """Not in the answer, and not in the question after it."""
    chat = groq(answer, "Fine.")
    for line in ("Hi", TAG, "/export out.md"):
        chat.send_message(line)
    assert not is_live(Path("out.md").read_text())


MARKDOWN = [TAG, "![a](b)", "<div>", *"` `` ``` ~~~ \\ | |-|-| a".split(), "\n", "\n\n", "> ", "- ", "    "]


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(MARKDOWN), max_size=12).map("".join))
def test_no_markdown_makes_an_export_live(answer):
    """However its code, quotations, lists and tables are nested."""
    assert not is_live(as_markdown([Text(answer), Asked(TAG)]))


def test_an_export_keeps_code_as_it_was_written():
    """Only what is outside code is escaped."""
    answer = "Use `<b>` or\n\n```html\n<b>![a](b)</b>\n```\n\n    <i>"
    assert answer in as_markdown([Text(answer)])


def test_letter_case_does_not_matter(groq, fake):
    """In a command's name, its words or its options."""
    Path("bug.py").write_text("1 / 0")
    chat = groq("One.", "Two.")
    chat.send_message("Hi")
    assert chat.send_message("/RETRY") == "Two."
    assert events(chat, "/Run --UNCONFINED bug.py")[-1].data["exit_code"] == 1
    assert chat.send_message("/diagnose OFF") == "Runs are no longer diagnosed." and len(fake.requests) == 2
    assert chat.send_message("/export notes.md --Force") == "Saved notes.md."
    assert events(chat, "/search shipping --IN src")[-1].tool_calls[0]["arguments"]["path"] == "src"
    assert chat.send_message("/model QUOTE") == "Now using quote mode."
    assert chat.send_message("/delete ALL") == "Deleted 0 conversations."


def test_line_mode_says_that_a_script_was_stopped_whatever_it_printed(new_chat, private_home, capsys):
    """Even a last line that looks like the calculator's error."""
    (private_home / "config/docchat").mkdir(parents=True, exist_ok=True)
    (private_home / "config/docchat/settings.toml").write_text("version = 1\nrun_seconds = 1\n")
    Path("slow.py").write_text("""import time; print('{"error": "x"}', flush=True); time.sleep(60)""")
    say(new_chat(), "/run --unconfined slow.py")
    assert "Error: " in capsys.readouterr().out


@pytest.mark.parametrize(
    "line, found",
    [
        ("-i SHIPPING src", "src/cart.py:1:def shipping(cents):"),
        ("-rin SHIPPING", "src/cart.py:1:def shipping(cents):"),
        ('-n -i "DEF SHIP" src/cart.py', "def shipping(cents):"),
        ("-i SHIP.*CENTS", "src/cart.py:1:def shipping(cents):"),
        ("-i flags.sh", "sed -i"),
        ("-i *.sh", "flags.sh:1:sed -i"),
        ("-i", "flags.sh:1:sed -i"),
    ],
)
def test_grep_takes_flags_unless_they_are_the_pattern(chat, line, found):
    """A word with a dash is what is looked for when only a path follows it."""
    Path("flags.sh").write_text("sed -i")
    assert chat.send_message(f"/grep {line}") == found


@pytest.mark.parametrize(
    "expression, result",
    [
        ("12345678901234567.89 - 12345678901234567", "0.89"),
        ("12345678901234567.89 + 0.01", "12345678901234567.9"),
        ("(2 ×\n1_000.000000000000000001 > 2000)", "true"),
        ("10**20 / 3", "33333333333333333333.333333"),
        ("1e-999999999 + 1.5e3", "1500"),
    ],
)
def test_calculate_keeps_every_digit_that_was_typed(chat, expression, result):
    """A float holds only seventeen."""
    assert chat.send_message(f"/calculate {expression}") == f'{{"result": {result}}}'


def test_every_command_is_listed_under_its_own_name():
    """A file that declares one is in the list, and each name loads."""
    folder = Path(registry.__file__).parent
    assert {path.stem for path in folder.glob("*.py") if "\nCOMMAND = " in path.read_text()} == set(registry.NAMES)
    assert [registry.command_named(name).name for name in registry.ALL_NAMES] == list(registry.ALL_NAMES)
