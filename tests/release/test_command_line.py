"""The released flags, commands, exit statuses and JSON keys."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.release.conftest import ANSWER, run, run_json

FLAGS = """-C --plain --json --debug --provider --model --base-url --continue --resume --web --speak --index --mcp
    --serve --host --port --allow-changes --version"""
COMMANDS = """ls cat grep search table calculate load_image compact web_search each open run diagnose web model retry
    clear resume delete export speak listen help quit"""
PROVIDERS = "groq openai anthropic google ollama quote"
KEYS = {"text", "error", "notices", "citations", "tool_calls", "usage", "data"}
CITATION = {"path": "notes.md", "line": 3, "end_line": 3, "page": None, "status": "verified"}


def test_every_flag_provider_and_command_is_offered(root):
    """Help names them all."""
    assert set(FLAGS.split() + PROVIDERS.split()) <= set(re.findall(r"[-\w]+", run("--help").stdout))
    assert set(COMMANDS.split()) <= set(re.findall(r"/(\w+)", run("/help").stdout))


def test_the_program_has_three_names(root):
    """chat, docchat and python -m docchat are one program."""
    version = run("--version").stdout
    assert version.startswith("docchat ")
    for command in ([Path(sys.executable).with_name("docchat")], [sys.executable, "-m", "docchat"]):
        assert subprocess.run([*command, "--version"], capture_output=True, text=True).stdout == version


@pytest.mark.parametrize(
    "arguments, status", [(["/grep nowhere"], 0), (["--index"], 0), (["/cat missing.txt"], 1), (["--nonsense"], 2)]
)
def test_exit_statuses(root, arguments, status):
    """0 is success, 1 a failure and 2 bad usage."""
    assert run(*arguments).returncode == status


def test_piped_lines_carry_on_after_a_failure(root, monkeypatch):
    """Output goes to stdout and errors to stderr, in the folder that is named."""
    monkeypatch.chdir(root.parent)
    done = run("--plain", "-C", "sample", typed="/cat missing.txt\n/ls\n/cat notes.md:3\n/grep Maria\n/quit\n")
    assert done.stdout.splitlines() == [
        "hello.py",
        "notes.md",
        "sales.csv",
        "The launch is on 4 March. Maria owns the budget.",
        "notes.md:3:The launch is on 4 March. Maria owns the budget.",
    ]
    assert done.returncode == 0 and "missing.txt" in done.stderr
    assert run("sample", "/ls *.csv").stdout == "sales.csv\n"


def test_json_of_a_command(root):
    """Each key holds what the manual says."""
    expected = {
        "text": '{"result": 4}',
        "error": None,
        "notices": [],
        "citations": [],
        "tool_calls": [
            {"name": "calculate", "arguments": {"expression": "2 + 2"}, "output": '{"result": 4}', "error": None}
        ],
        "usage": {"requests": 0, "input_tokens": 0, "output_tokens": 0},
        "data": None,
    }
    assert expected.items() <= run_json("/calculate 2 + 2").items()


def test_json_data(root):
    """Four commands give data."""
    lines = [
        "/search launch --in notes.md",
        "/table sales.csv select sum(cost) as total from t",
        "/each *.md Who owns the budget?",
        "/run --unconfined hello.py",
    ]
    objects = [json.loads(line) for line in run("--json", typed="\n".join(lines)).stdout.splitlines()]
    assert all(KEYS <= set(each) for each in objects)
    (hit,), table, (row,), ran = (each["data"] for each in objects)
    assert {"path", "page", "line", "end_line", "text"} <= set(hit) and "4 March" in hit["text"]
    assert table["columns"] == ["total"] and table["rows"] == [[14.75]]
    assert row["path"] == "notes.md" and "Maria" in row["answer"] and row["error"] is None
    assert CITATION.items() <= row["citations"][0].items()
    assert {"exit_code": 0, "stdout": "hello from the script\n", "stderr": "", "confined": False}.items() <= ran.items()


def test_a_question_with_no_key(root):
    """The answer is a checked quote."""
    citation = run_json("Who owns the budget?")["citations"][0]
    assert CITATION.items() <= citation.items() and "Maria owns the budget." in citation["quote"]


def test_a_question_to_a_model(root, model):
    """The model's calls, citations and usage are reported, and the conversation can go on."""
    answer = run_json(*model.flags, "Who owns the budget?")
    assert answer["text"] == ANSWER and CITATION.items() <= answer["citations"][0].items()
    assert [(call["name"], call["arguments"]) for call in answer["tool_calls"]] == [("cat", {"path": "notes.md"})]
    assert answer["usage"] == {"requests": 2, "input_tokens": 1400, "output_tokens": 20}
    done = run(*model.flags, "--continue", "--debug", "Are you sure?")
    assert "[tool] /cat notes.md" in done.stdout + done.stderr
    assert "Who owns the budget?" in json.dumps(model.requests[-1])
