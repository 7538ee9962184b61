"""The released Python names and events."""

import io
from importlib import import_module

import pytest

from docchat import Chat, events, is_path_safe, repl
from docchat.errors import DocchatError
from tests.release.conftest import ANSWER


@pytest.fixture
def talker(root, model):
    """A chat with the small model."""
    chat = Chat(root=root, provider=None, model="small", base_url=model.url, debug=False)
    yield chat
    chat.close()


def test_messages_can_be_read_appended_to_and_replaced(talker, model):
    """The context is a list of dicts that a program may change."""
    assert talker.send_message("Who owns the budget?", temperature=0.5) == ANSWER
    assert model.requests[0]["temperature"] == 0.5
    assert isinstance(talker.messages, list) and all(isinstance(message, dict) for message in talker.messages)
    assert [message["role"] for message in talker.messages] == ["user", "assistant", "tool", "assistant"]
    talker.messages.append({"role": "user", "content": "Appended."})
    talker.messages.append({"role": "assistant", "content": "Noted."})
    talker.send_message("And?")
    assert "Appended." in str(model.requests[-1])
    talker.messages = [{"role": "user", "content": "Replaced."}, {"role": "assistant", "content": "Noted."}]
    talker.send_message("And?")
    assert "Replaced." in str(model.requests[-1]) and "Appended." not in str(model.requests[-1])


def test_a_command_returns_its_error_and_a_failed_question_raises(root, model):
    """Only questions raise."""
    chat = Chat(model="forbidden", base_url=model.url)
    assert "missing.txt" in chat.send_message("/cat missing.txt")
    with pytest.raises(DocchatError):
        chat.send_message("Who owns the budget?")
    chat.close()


async def test_events(talker):
    """Each kind has its fields, and TurnEnded is last."""
    seen = [event async for event in talker.stream("Who owns the budget?", temperature=None)]
    (started,) = [event for event in seen if isinstance(event, events.ToolStarted)]
    (finished,) = [event for event in seen if isinstance(event, events.ToolFinished)]
    assert (started.name, started.arguments, started.by) == ("cat", {"path": "notes.md"}, "model")
    assert (finished.id, finished.error) == (started.id, None) and finished.seconds >= 0 and "Maria" in finished.sent
    assert "".join(event.text for event in seen if isinstance(event, events.Text)) == ANSWER
    ended = seen[-1]
    assert isinstance(ended, events.TurnEnded) and (ended.text, ended.error, ended.data) == (ANSWER, None, None)
    assert len(ended.tool_calls) == 1 and ended.usage is not None
    assert list(ended.notices) == [event.text for event in seen if isinstance(event, events.Notice)]
    assert ended.citations[0].as_json()["status"] == "verified"


@pytest.mark.parametrize(
    "name, arguments, output",
    [
        ("ls", [], "hello.py\nnotes.md\nsales.csv"),
        ("cat", ["hello.py"], 'print("hello from the script")'),
        ("cat", ["missing.txt"], "missing.txt: no such file or folder."),
        ("grep", ["North", "sales.csv"], "North,10.50"),
        ("calculate", ["2 + 2"], '{"result": 4}'),
    ],
)
def test_tools_as_functions(root, name, arguments, output):
    """They work on the current folder."""
    function = getattr(import_module(f"docchat.tools.{name}"), name)
    assert output in str(function(*arguments))


def test_repl(root, monkeypatch, capsys):
    """It runs line mode."""
    monkeypatch.setattr("sys.stdin", io.StringIO("/calculate 2 + 2\n"))
    repl()
    assert '{"result": 4}' in capsys.readouterr().out


def test_is_path_safe():
    """Absolute paths and `..` are not safe."""
    assert [is_path_safe(path) for path in ("a/b..c", "/etc", "a/../b")] == [True, False, False]
