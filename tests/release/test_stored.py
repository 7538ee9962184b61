"""What users stored with a released version still opens, whole. Commit 86c97a6 wrote the conversation and the state."""

import hashlib
import os
import shutil
from pathlib import Path

import pexpect
import pytest

from tests.release.conftest import CHAT, STORED, run, run_json

CONVERSATION_ID = "20261226-062400-ab12"
NORD_BACKGROUND = "48;2;46;52;64"


def home(kind):
    """Make and give one of docchat's folders."""
    path = Path(os.environ[f"XDG_{kind}_HOME"], "docchat")
    path.mkdir(parents=True, exist_ok=True)
    return path


@pytest.fixture
def conversation(root):
    """Put the conversation where the release kept it."""
    folder = home("DATA") / "folders" / hashlib.sha256(os.fsencode(root)).hexdigest()[:16]
    folder.mkdir(parents=True)
    return Path(shutil.copy(STORED / "conversation.jsonl", folder / f"{CONVERSATION_ID}.jsonl"))


def test_the_transcript_and_last_table_come_back(root, conversation):
    """Every turn is exported, and nothing that was stored is rewritten."""
    assert CONVERSATION_ID in run("/resume").stdout
    run("--resume", CONVERSATION_ID, typed="/export all.md\n/export last.csv\n")
    exported = (root / "all.md").read_text("utf-8")
    for text in (
        "Who owns the budget?",
        "Maria does",
        "They spoke of the budget",
        "refused the key",
        "On 4 March",
        "/grep Maria",
        "no such file or folder",
        "hello from the script",
        "14.75",
    ):
        assert text in exported
    assert (root / "last.csv").read_text("utf-8-sig").split() == ["total", "14.75"]
    assert conversation.read_bytes().startswith((STORED / "conversation.jsonl").read_bytes())


def test_the_context_comes_back(root, conversation, model):
    """The model is sent the summary and all that followed it, without the question that failed."""
    assert run(*model.flags, "--continue", "And the total?").returncode == 0
    sent = str(model.requests[0]["messages"])
    for text in ("They spoke of the budget", "When is the launch?", "On 4 March", "hello from the script", "14.75"):
        assert text in sent
    assert "Who signed the lease?" not in sent


def test_settings_and_keys(root, model):
    """The settings choose quote mode though there is a key, and a key in .env goes to its own server."""
    shutil.copy(STORED / "settings.toml", home("CONFIG"))
    (home("CONFIG") / ".env").write_text("GROQ_API_KEY=gsk_stored\nOPENROUTER_API_KEY=or\nDOCCHAT_API_KEY=custom\n")
    answer = run_json("Who owns the budget?")
    assert answer["error"] is None and answer["usage"]["requests"] == 0
    (home("CONFIG") / "settings.toml").write_text(f'version = 1\nbase_url = "{model.url}"\nmodel = "small"\n')
    assert run_json("Who owns the budget?")["error"] is None
    assert set(model.keys) == {"Bearer custom"}


def test_the_theme_comes_back(root):
    """The app opens in the stored theme."""
    shutil.copy(STORED / "state.json", home("CONFIG"))
    environment = {**os.environ, "TERM": "xterm-256color", "COLORTERM": "truecolor"}
    with pexpect.spawn(CHAT, env=environment, dimensions=(30, 100), timeout=60) as app:
        assert app.expect_exact([NORD_BACKGROUND, pexpect.EOF]) == 0
