"""Saved conversations: nothing that was asked or answered is lost, and the next request is always valid."""

import asyncio
import json
import os
import random
import signal
import subprocess
import sys
from contextlib import aclosing
from pathlib import Path

import pytest

from docchat.cli import open_chat, parse
from docchat.conversations import catalogue
from docchat.events import Asked, Replied, ToolFinished
from docchat.utils.dirs import home, home_of
from tests import fake_rules
from tests.systems import needs_unix_modes
from tests.talking import events

FORMAT_1 = Path(__file__).with_name("conversation_v1.jsonl")


def resumed(*arguments):
    """Open a chat as the command does."""
    return open_chat(parse(arguments))


@needs_unix_modes
def test_continue_restores_log_trace_and_context(groq, fake):
    """The file is its owner's alone, and holds the question before the request goes."""

    def model(body):
        """Look at the file while the request is under way."""
        assert "Who owns it?" in catalogue.saved(Path.cwd())[0].read_text()
        return fake.call("cat", path="notes.md")

    first = groq(model, 'Maria [notes.md:3 "Maria owns"]', "Yes.")
    first.session.start_saving()
    first.send_message("Who owns it?")
    first.send_message("/grep launch")
    first.close()
    (path,) = catalogue.saved(Path.cwd())
    assert path.stat().st_mode & 0o777 == 0o600 and path.parent.stat().st_mode & 0o777 == 0o700
    before, second = path.read_bytes(), resumed("--continue")
    assert second.messages == first.messages and second.session.transcript == first.session.transcript
    assert second.send_message("Sure?") == "Yes." and path.read_bytes().startswith(before)
    second.close()


@pytest.mark.parametrize(
    "damage",
    [
        b"",
        b'{"type": "asked", "te',
        b"\0" * 300,
        b'{"type": "con\0\0\0\n[1]\n',
        b'{"type": "output", "text": "a", "places": 5}\n{"type": "replied", "text": "a", "web": [[1]]}\n',
    ],
)
def test_format_1_loads_whole_whatever_follows_it(folder, damage):
    """A torn last line, NUL bytes or a misshapen record cost nothing, now or after more is appended."""
    path = home_of(folder.workspace.root, "data") / "20261225-090000-abcd.jsonl"
    path.parent.mkdir(parents=True)
    path.write_bytes(FORMAT_1.read_bytes().rstrip(b"\n") + (b"\n" * damage.startswith(b"{")) + damage)
    chat = resumed("--resume", "abcd")
    kinds = [type(event).__name__ for event in chat.session.transcript]
    assert len(kinds) == sum(
        json.loads(line)["type"] not in ("conversation", "context", "kept")
        for line in FORMAT_1.read_text().splitlines()
    )
    assert set(kinds) == {"Asked", "Text", "Replied", "Output", "ToolStarted", "ToolFinished", "Notice", "TurnEnded"}
    assert [each["role"] for each in chat.messages] == ["user", "assistant", "tool", "assistant", "user"]
    assert [chat.send_message(line) for line in ("/export t.csv --force", "/diagnose")] == [
        "Saved t.csv.",
        "There is no traceback.",
    ]
    chat.send_message("/ls src")
    chat.close()
    assert resumed("--continue").messages[-1]["again"] == "/ls src"


def test_a_newer_format_is_refused_and_left_alone(chat, folder):
    """The present conversation goes on."""
    path = home_of(folder.workspace.root, "data") / "future.jsonl"
    path.parent.mkdir(parents=True)
    path.write_text('{"type": "conversation", "version": 2}\n')
    assert "newer docchat" in chat.send_message("/resume future") and path.read_text().count("\n") == 1


def test_a_full_disk_or_unwritable_home_warns_once_and_loses_nothing(chat, monkeypatch):
    """What could not be written is written when there is room again."""
    home("data").parent.mkdir()
    home("data").write_text("a file in the folder's way")
    chat.session.start_saving()
    first, second = (events(chat, line)[-1] for line in ("/ls .github", "/ls src"))
    assert first.text == "workflows" and "not being saved" in first.notices[0] and not second.notices
    home("data").unlink()
    with monkeypatch.context() as patch:
        patch.setattr(os, "write", lambda file, data: (_ for _ in ()).throw(OSError(28, "No space left on device")))
        assert chat.send_message("/calculate 1+1") == '{"result": 2}'
    chat.close()
    assert len(resumed("--continue").messages) == 3


def test_cancelling_and_failing_at_random_points_leaves_a_valid_context(groq, fake):
    """The fake refuses any request with an unanswered call or an empty message."""
    chance, chat = random.Random(4), groq()
    chat.session.start_saving()

    def model(body):
        """Do anything."""
        two = fake.reply(calls=fake.call("ls")["calls"] + fake.call("cat", path="notes.md")["calls"])
        return random.Random(len(json.dumps(body["messages"][-1])) + len(fake.requests)).choice(
            [
                two,
                two,
                fake.call("cat", '{"pa'),
                fake.call("compact"),
                "An answer.",
                "[a.md:1]",
                fake.reply(""),
                fake.cut("Half"),
                fake.error(500, "Oops"),
                fake.error(401, "No"),
                two | {"finish": "length"},
            ]
        )

    async def interrupt(text, after, by_closing):
        """Stop a turn after some events, in one of the two ways."""
        async with aclosing(chat.stream(text)) as stream:
            async for _ in stream:
                if (after := after - 1) == 0:
                    if by_closing:
                        break
                    chat.cancel()

    fake.always = model
    for number in range(80):
        text = chance.choice([f"Question {number}"] * 4 + ["/compact", "/grep a"])
        asyncio.run(interrupt(text, chance.randrange(1, 10), chance.random() < 0.5))
        assert not fake_rules.history_fault(chat.messages) and not chat.session.turns
    chat.close()
    assert len(fake.requests) > 50 and not fake_rules.history_fault(resumed("--continue").messages)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="it forks, so that 50 runs share one start-up")
def test_kill_9_at_50_random_points_loses_nothing(keyed, fake, folder, tmp_path, monkeypatch):
    """Each question that reached the server, and each answer that was printed, is there on --continue."""

    def model(body):
        """Make two calls, then answer."""
        question = next(each["content"] for each in reversed(body["messages"]) if each["role"] == "user")
        two = fake.reply(calls=fake.call("ls")["calls"] + fake.call("calculate", expression="1+1")["calls"])
        return f"answer to {question}" if body["messages"][-1]["role"] == "tool" else two

    fake.always = model
    program = [sys.executable, Path(__file__).with_name("killed_runs.py"), tmp_path]
    statuses = subprocess.run(program, capture_output=True, text=True).stdout
    assert statuses.split() == [str(signal.SIGKILL.value)] * 50
    sent = {each["content"] for body in fake.requests for each in body["messages"] if each["role"] == "user"}
    answers, interrupted = [], 0
    for number in range(50):
        monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / str(number)))
        chat = resumed("--continue")
        saved = {event.text for event in chat.session.transcript if isinstance(event, Asked | Replied)}
        printed = [json.loads(line)["text"] for line in (tmp_path / f"{number}.out").read_text().split("\n")[:-1]]
        assert {question for question in sent if question.startswith(f"question {number}.")} | {*printed} <= saved
        assert {*printed} <= {each["content"] for each in chat.messages}
        assert not fake_rules.history_fault(chat.messages)
        answers += printed
        interrupted += any(isinstance(event, ToolFinished) for event in chat.session.transcript[-2:])
        chat.close()
    assert len(answers) > 15 and interrupted
