"""The installed command, through pipes and in a real terminal."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.terminal import CHAT, Terminal

NASTY = "[/bold] \x1b]0;owned\x07 list[int]"
JSON_KEYS = ["text", "error", "notices", "citations", "tool_calls", "usage", "data", "match", "unsupported"]


def chat(*arguments, lines="", program=(CHAT,)):
    """Run the command, and give its status, stdout and stderr."""
    done = subprocess.run([*program, *arguments], input=lines, capture_output=True, text=True, timeout=120)
    assert "Traceback" not in done.stderr
    return done.returncode, done.stdout, done.stderr


def test_piped_lines_get_no_prompt_and_go_on_after_a_failure(folder, keyed, fake):
    """Manual and automatic calls both work, and --debug prints the model's before the answer."""
    fake.script(fake.call("ls", path="src"), "One file.")
    status, out, err = chat("--debug", lines="/ls .github\n/cat absent\n\nWhat is in src?\n")
    assert (status, out) == (0, "workflows\n[tool] /ls src\nOne file.\n")
    assert err == "Error: absent: no such file or folder.\n"


def test_json_is_one_object_a_line_and_nothing_else(folder, keyed, fake):
    """Even with --debug, a failure, or a command that streams."""
    fake.script(fake.call("ls", path=".github"), 'Maria [notes.md:1 "Maria owns"]')
    _, out, _ = chat("--json", "--debug", lines="Who?\n/nope\n/search budget\n/each *.md Who?\n/clear\n")
    answer, failure, search, *_ = objects = [json.loads(line) for line in out.splitlines()]
    assert [list(each) for each in objects] == [JSON_KEYS] * 5
    assert answer["tool_calls"] == [
        {"name": "ls", "arguments": {"path": ".github"}, "output": "workflows", "error": None}
    ]
    assert answer["citations"] == [
        {"path": "notes.md", "line": 3, "end_line": 3, "page": None, "quote": "Maria owns", "status": "verified"}
    ]
    assert answer["usage"]["requests"] == 2 and answer["usage"]["input_tokens"] > 0 and failure["error"]
    assert set(search["data"][0]) == {"path", "page", "line", "end_line", "text"}


@pytest.mark.parametrize(
    "arguments, status, out",
    [
        (["/grep absent notes.md"], 0, ""),
        (["/calculate 1/0"], 1, '{"error": "Division by zero."}\n'),
        (["-C", "src", "/ls"], 0, "cart.py\n"),
        (["-C", "absent"], 2, ""),
        (["--provider", "grok"], 2, ""),
        (["--provider", "groq", "Hi"], 1, ""),
        (["--version"], 0, "docchat 0.1.0\n"),
    ],
)
def test_exit_status(folder, arguments, status, out):
    """0 for success and no match, 1 for a failure, 2 for bad usage."""
    assert chat(*arguments)[:2] == (status, out)


def test_a_command_loads_nothing_heavy(folder):
    """`python -m docchat` is the same program."""
    _, out, err = chat("/ls src", program=(sys.executable, "-X", "importtime", "-m", "docchat"))
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in err.splitlines()}
    heavy = {"textual", "groq", "httpx", "rich", "sqlite3", "PIL", "regex", "msgpack"}
    assert out == "cart.py\n" and imported.isdisjoint(heavy)


def test_outside_text_stays_text_in_line_mode(folder, keyed, fake):
    """In a file, a file's name, a reply split across chunks, and a server's error."""
    Path("a\x1b[2J.txt").write_text(NASTY)
    fake.script(fake.reply(NASTY, piece=1), fake.error(400, NASTY))
    _, out, err = chat(lines="/ls\n/grep bold\nHi\nAgain\n")
    assert "\x1b" not in out + err and out.count("[/bold] ␛]0;owned␇ list[int]") == 2 and "[/bold]" in err


@pytest.mark.parametrize("is_corrected", [True, False])
def test_a_program_gets_only_the_answer_that_stands(folder, keyed, fake, is_corrected):
    """A draft is left out of a pipe, unless no correction comes."""
    correction = 'Maria [notes.md:3 "Maria owns"].' if is_corrected else fake.error(401, "Invalid API Key")
    fake.script('Ana [notes.md:3 "Ana owns"].', correction)
    out = chat("Who owns the budget?")[1]
    assert out.count("Sources:") == 1 and ("Maria" in out, "Ana" in out) == (is_corrected, not is_corrected)


def test_a_closed_pipe_is_quiet(folder):
    """As when the output goes to `head`."""
    Path("long.log").write_text("all is well\n" * 200_000)
    done = subprocess.run(["sh", "-c", '"$0" "/cat long.log" | head -1', CHAT], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("all is well\n", "")


def test_line_mode_in_a_terminal(folder, keyed, fake):
    """Tab completes, Ctrl+C stops a wait, and Ctrl+C at the prompt leaves with status 0."""
    Path(".git").mkdir()
    fake.script(fake.error(429, "Rate limit reached for model `m`. Please try again in 50s"))
    with Terminal(CHAT, "--plain") as terminal:
        terminal.wait_for("chat> ")
        terminal.send("/l", "tab", " .g", "tab")
        terminal.wait_for("chat> /ls .git")
        terminal.send("h", "tab", "enter")
        terminal.wait_for("workflows")
        terminal.send("Hi", "enter")
        terminal.wait_for("Rate limit reached at Groq; trying again in")
        terminal.send("ctrl+c")
        terminal.wait_for("Cancelled.")
        terminal.send("/calculate 6*7", "enter")
        terminal.wait_for('{"result": 42}'.ljust(100) + "\nchat> ")
        terminal.send("x")
        terminal.wait_for("chat> x")
        terminal.send("ctrl+c")
        assert terminal.exit_status() == 0


def test_the_app_in_a_terminal(folder, keyed, fake):
    """Fast typing, a click, a paste and a citation at 80x24; outside text never changes the title."""
    Path("a[b]\x1b]0;x\x07.txt").write_text(NASTY)
    fake.script(fake.call("cat", path="notes.md"), f'Maria [notes.md:3 "Maria owns"] {NASTY}')
    with Terminal(CHAT, size=(80, 24)) as terminal:
        terminal.wait_for("Ask a question")
        terminal.send("Who owns the budgte\x7f\x7fet?\r")
        terminal.wait_for("❯ Who owns the budget?")
        terminal.wait_for("1 notes.md:3 verified")
        terminal.wait_for("✓ cat notes.md")
        terminal.send("ctrl+o")
        terminal.wait_for("▌ The launch is on 4 March.")
        terminal.send("q")
        terminal.click("a[b]␛")
        terminal.wait_for("❯ /cat a[b]␛]0;x␇.txt")
        terminal.click("Ask a question")
        terminal.send("\x1b[200~one\rtwo\r/clear\x1b[201~")
        terminal.wait_for("│ /clear")
        assert "new conversation" not in terminal.text and len(fake.requests) == 2
        terminal.send("ctrl+c")
        terminal.wait_for("Ask a question")
        terminal.send("ctrl+c")
        assert terminal.exit_status() == 0 and b"\x1b]0;" not in terminal.raw


async def test_the_official_mcp_client_lists_and_calls_every_tool(folder):
    """They keep the folder's limits."""
    import os

    from mcp import Client, StdioServerParameters

    calls = {
        "ls": ({"path": "src"}, "cart.py"),
        "cat": ({"path": "notes.md"}, "Maria"),
        "outline": ({"path": "notes.md"}, "Notes"),
        "grep": ({"pattern": "ninety"}, "Acme MSA.txt"),
        "search": ({"query": "budget"}, "Maria"),
        "table": ({"path": "sales.csv", "sql": "select sum(cost) from t"}, "14.75"),
        "compare": ({"old": "notes.md", "new": "later.md"}, "seven"),
        "calculate": ({"expression": "6*7"}, "42"),
        "check_quote": ({"path": "notes.md", "quote": "Maria owns"}, "verified: notes.md:3"),
    }
    Path("later.md").write_text(Path("notes.md").read_text().replace("six", "seven"))
    Path("long.log").write_text("all is well\n" * 100_000)
    async with Client(StdioServerParameters(command=CHAT, args=["--mcp"], env=dict(os.environ))) as client:
        assert [tool.name for tool in (await client.list_tools()).tools] == list(calls)
        for name, (arguments, wanted) in calls.items():
            assert wanted in (await client.call_tool(name, arguments)).content[0].text
        assert all([(await client.call_tool("cat", {"path": path})).is_error for path in (".env", "../x")])
        assert len((await client.call_tool("cat", {"path": "long.log"})).content[0].text) < 40_000
