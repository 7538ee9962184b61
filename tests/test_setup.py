"""/setup, and keys that are typed into the chat."""

import json
import stat
import tomllib

import pexpect
import pytest

from docchat.config import settings_path
from docchat.utils.dirs import home
from tests import fake_profiles
from tests.driving import running
from tests.fake_server import KEY
from tests.systems import needs_unix_modes
from tests.talking import ScriptedDialog, events
from tests.terminal import CHAT, Terminal


@pytest.fixture(autouse=True)
def a_model(fake, monkeypatch):
    """Have the fake stand at Groq's address, call the test's tool, and else greet."""
    monkeypatch.setenv("GROQ_BASE_URL", fake.url)
    fake.always = lambda body: (
        fake.call("ping", word="hello") if '"ping"' in json.dumps(body.get("tools")) else "Hello."
    )


def set_up(chat, *answers, line="/setup"):
    """Send a line as a user who gives these answers; give the turn's end, and all that the user was asked."""
    dialog = ScriptedDialog(*answers)
    chat.session.talk_through(dialog)
    ended = events(chat, line)[-1]
    assert not dialog.answers and not ended.error
    return ended, "\n".join(dialog.seen)


def write_config(name, data):
    """Put a file in the config folder."""
    home("config").mkdir(parents=True, exist_ok=True)
    (home("config") / name).write_bytes(data)


def stored(private_home):
    """Give the bytes of every file that docchat keeps, but for the .env."""
    return b"".join(path.read_bytes() for path in private_home.rglob("*") if path.is_file() and path.name != ".env")


@needs_unix_modes
def test_groq_from_nothing_carries_on_and_is_remembered(chat, new_chat, fake, private_home):
    """A wrong key is asked for again. The proof holds nothing of the user's, and the key is in one private file."""
    chat.session.start_saving()
    chat.send_message("Who owns the budget?")
    ended, asked = set_up(chat, "groq", "gsk_wrong", "two words", f" GROQ_API_KEY='{KEY}' ")
    assert "Your Groq key (masked)" in asked and "refused that key" in asked and "the parts of files" in asked
    assert "called a tool" in ended.text and "budget" not in json.dumps(fake.requests)
    assert chat.send_message("Hi") == "Hello." and "Who owns the budget?" in json.dumps(fake.requests[-1])
    assert new_chat().send_message("Hi") == "Hello." and KEY.encode() not in stored(private_home)
    assert stat.S_IMODE((home("config") / ".env").stat().st_mode) == 0o600


def test_nothing_is_saved_when_the_proof_fails(chat, fake):
    """The failure is shown in words, and the chat stays as it was."""
    fake.always = fake.error(402, "Insufficient credits")
    ended, asked = set_up(chat, "groq", KEY, "again", "back")
    assert "add credit" in asked and ended.text == "Nothing was changed." and len(fake.requests) == 2
    assert not home("config").exists() and not chat.session.has_model and not chat.session.keys


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_users_own_lines_stay(new_chat, fake, monkeypatch, encoding):
    """Comments, tables, other keys and line ends are kept; only what named the old provider goes."""
    others = '# Mine, café\r\nOTHER="two\r\nlines"\r\nnot a setting!\r\n'
    write_config(".env", f"{others}export OPENAI_API_KEY=old\r\nLAST=1".encode(encoding))
    kept = '# My settings\nvoice = "troy"  # Deeper.\n'
    write_config("settings.toml", f'{kept}base_url = "{fake.url}/old"\nmodel = "x"\n\n[models]\ngroq = "y"\n'.encode())
    fake.play("openai")
    monkeypatch.setenv("OPENAI_BASE_URL", fake.url + "/v1")
    ended, asked = set_up(new_chat(), "openai", "new", fake.profile.key)
    assert "OpenAI: OPENAI_API_KEY is set" in asked and ended.text.startswith("gpt-6-sol answered and called")
    text = (home("config") / ".env").read_bytes().decode(encoding)
    assert text == f"{others}LAST=1\r\nOPENAI_API_KEY={fake.profile.key}\r\n"
    assert settings_path().read_text().startswith(kept)
    assert tomllib.loads(settings_path().read_text()) == {
        "voice": "troy",
        "provider": "openai",
        "models": {"groq": "y"},
    }
    assert new_chat().send_message("Hi") == "Hello."


def test_a_config_folder_that_cannot_be_written_is_named(chat):
    """Here a file stands in its place."""
    home("config").parent.mkdir(parents=True)
    home("config").write_text("")
    assert f"could not be saved in {home('config')}" in set_up(chat, "groq", KEY)[1]


def test_a_stale_key_that_would_come_first_is_named(new_chat, monkeypatch):
    """The new one is used meanwhile."""
    monkeypatch.setenv("GROQ_API_KEY", "gsk_stale")
    chat = new_chat()
    ended, _ = set_up(chat, "groq", "known", KEY)
    assert "GROQ_API_KEY in the environment comes first" in ended.text and chat.send_message("Hi") == "Hello."


def test_local_servers_are_looked_for_only_when_picked(new_chat, fake):
    """Ollama's embedding model is not offered, and its cloud models come last, with a warning."""
    fake.play("ollama")
    write_config("settings.toml", f'[addresses]\nollama = "{fake.url}"\n'.encode())
    chat = new_chat()
    set_up(chat)
    assert fake.paths == []
    ended, asked = set_up(chat, "local", "qwen3:8b")
    assert "vectors" not in asked and asked.endswith("my-assistant:latest: cloud: sends your text to ollama.com")
    assert "on this machine" in ended.text and new_chat().session.provider.label == "qwen3:8b"
    assert "cannot call tools" in set_up(chat, "local", "gemma3:4b")[0].text
    cloud = set_up(chat, "local", "my-assistant:latest")[0].text
    assert "ollama.com" in cloud and "on this machine" not in cloud


def test_no_local_server_says_where_it_looked(chat, dead_address):
    """And the list is offered again."""
    assert f"LM Studio at {dead_address.removeprefix('http://')}" in set_up(chat, "local")[1]


def test_another_address_and_a_server_that_has_since_gained_tools(chat, new_chat, fake):
    """Setup proves afresh what an earlier refusal taught."""
    fake.play("defaultvllm")
    ended, asked = set_up(chat, "custom", "localhost:8000", fake.url + "/v1", "")
    assert "is not an address" in asked and "cannot call tools" in ended.text
    fake.play("vllm")
    assert "called a tool" in set_up(chat, "custom", fake.url + "/v1", "")[0].text
    assert new_chat().send_message("Hi") == "Hello."


def test_a_retired_model_leads_to_the_picker_once(keyed, new_chat, fake):
    """The question is then answered, and the next start has the new model."""
    write_config("settings.toml", b'[models]\ngroq = "llama3-70b"\n')
    ended, asked = set_up(new_chat(), "openai/gpt-oss-20b", line="Hi")
    assert ended.text == "Hello." and "may be retired" in asked and "whisper" not in asked
    assert new_chat().session.provider.model == "openai/gpt-oss-20b"


def test_a_browser_session_needs_allow_changes(chat, monkeypatch):
    """For /setup and for a pasted key."""
    monkeypatch.setenv("DOCCHAT_SERVED", "1")
    chat.session.talk_through(dialog := ScriptedDialog())
    assert "--allow-changes" in chat.send_message("/setup") and "not saved" in events(chat, KEY)[-1].error
    assert dialog.seen == []
    monkeypatch.setenv("DOCCHAT_ALLOW_CHANGES", "1")
    assert "Saved" in set_up(chat, "groq", KEY)[0].text


@pytest.mark.parametrize("line", [KEY, f"GROQ_API_KEY={KEY}", f'export GROQ_API_KEY="{KEY}"', f"/setup {KEY}"])
def test_a_pasted_key_is_offered_to_be_saved(chat, new_chat, fake, private_home, line):
    """It goes in a header, and never in a message or a conversation."""
    chat.session.start_saving()
    ended, asked = set_up(chat, "save", line=line)
    assert "a key for Groq" in asked and "Saved" in ended.text and chat.send_message("Hi") == "Hello."
    assert KEY not in json.dumps(fake.requests) and KEY.encode() not in stored(private_home)
    assert new_chat().session.has_model


@pytest.mark.parametrize(
    "key", [fake_profiles.OpenAI.key, fake_profiles.Anthropic.key, fake_profiles.Gemini.key, "sk-" + "0a" * 16]
)
def test_a_key_inside_a_question_is_withheld_and_the_question_kept(groq, fake, private_home, key):
    """With nobody to ask, or when the offer is turned down."""
    chat = groq()
    chat.session.start_saving()
    seen = events(chat, f"My key is {key}, so who owns the budget?")
    assert "nothing was sent" in seen[-1].error and key not in repr(seen) and fake.requests == []
    assert "nothing was sent" in set_up(chat, line=f"My key is {key}, so who owns the budget?")[0].text
    assert chat.send_message("/retry") == "Hello." and key.encode() not in stored(private_home)
    assert fake.requests[0]["messages"][-1]["content"] == "My key is [key], so who owns the budget?"


def test_line_mode_masks_the_key_and_keeps_it_out_of_the_history(folder, fake):
    """`chat --setup` works though the saved provider has lost its key, and goes on to answer."""
    write_config("settings.toml", b'provider = "anthropic"\n')
    with pexpect.spawn(CHAT, ["--setup"], encoding="utf-8", timeout=60) as terminal:
        steps = [("Number", ""), ("not shown", KEY), ("chat> ", "Hi"), ("Hello.", None)]
        for prompt, line in steps:
            terminal.expect_exact(prompt)
            assert KEY not in terminal.before
            if line is not None:
                terminal.sendline(line)
        terminal.expect_exact("chat> ")
        terminal.sendline(f"Is {KEY} right?")
        terminal.expect_exact("Number")
        terminal.sendintr()
        terminal.expect_exact("chat> ")
        terminal.send("\x1b[A")
        terminal.expect_exact("Is [key] right?")


def test_from_an_empty_home_to_a_written_answer_without_leaving_the_app(folder, fake):
    """In a real terminal. The key is never on the screen, and a restart remembers it."""
    with Terminal(CHAT) as terminal:
        terminal.wait_for("/setup")
        terminal.send("/setup", "enter")
        terminal.wait_for("Another address")
        terminal.send("enter")
        terminal.wait_for("console.groq.com/keys")
        terminal.send(f"\x1b[200~{KEY}\x1b[201~")
        terminal.wait_for("•" * len(KEY))
        terminal.send("enter")
        terminal.wait_for("gpt-oss-120b answered")
        terminal.send("Hi", "enter")
        terminal.wait_for("Hello.")
        assert KEY.encode() not in terminal.raw
    with Terminal(CHAT) as terminal:
        terminal.wait_for("gpt-oss-120b")
        terminal.send("Hi", "enter")
        terminal.wait_for("Hello.")


async def test_the_app_keeps_a_pasted_key_out_of_its_log_and_history(chat):
    """Nor is it among the unfinished work that is stored while it is being typed."""
    async with running(chat) as ui:
        assert ui.app.redacted(f"Is {KEY} right?") == "Is [key] right?"
        await ui.send(f"GROQ_API_KEY={KEY}", wait=False)
        await ui.until("a key for Groq")
        await ui.press("escape")
        await ui.until("nothing was sent")
        assert KEY not in ui.log and ui.panes.prompt.entries == ["GROQ_API_KEY=[key]"]


async def test_the_app_folds_thinking(groq, fake):
    """A click opens it."""
    async with running(groq(fake.reply("Maria does.", thinking="Ana, or [/bold] Maria?"))) as ui:
        await ui.send("Who owns it?")
        assert "Maria does." in ui.log and "Ana" not in ui.log
        await ui.click("▸ Thinking (4 words)")
        await ui.until("Ana, or [/bold] Maria?")
