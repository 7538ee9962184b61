"""One conversation on every kind of server, and what each teaches docchat by refusing."""

import json
from pathlib import Path

import pytest

from docchat.events import Text, Thought
from docchat.providers import habits
from docchat.providers.base import Request
from docchat.utils.dirs import home
from tests import fake_profiles
from tests.fake_server import KEY
from tests.talking import collect, events

ANSWER = 'Maria does [notes.md:3 "Maria owns the budget."].'
# A profile, and the provider that the user chooses for it; None is --base-url alone.
SERVERS = [
    *((name, name) for name in ("openai", "anthropic", "openrouter", "ollama", "lmstudio", "llamacpp")),
    ("gemini", "google"),
    *((name, None) for name in ("openai", "azure", "gemini", "deepseek", "vllm", "gemma", "mistral")),
]
WITHOUT_TOOLS = [("defaultvllm", None, None), ("ollama", "ollama", "gemma3:4b")]
KEY_NAMES = {"google": "GEMINI_API_KEY", None: "DOCCHAT_API_KEY"}
MODELS = {"openai": "gpt-6-sol", "azure": "gpt-6-sol", "gemini": "gemini-3-pro"}


def model(fake):
    """Play a model that reads notes.md for each new question and then answers."""

    def step(body):
        """Give the next reply."""
        is_new = "tools" in body and body["messages"][-1]["role"] == "user"
        return fake.call("cat", path="notes.md") if is_new else ANSWER

    return step


@pytest.fixture
def chat_with(fake, new_chat, monkeypatch):
    """Make a chat with a server that the fake plays."""

    def make(profile, provider=None, **options):
        """Make one."""
        if type(fake.profile).__name__.lower() != profile:
            fake.play(profile)
        if fake.profile.key:
            monkeypatch.setenv(KEY_NAMES.get(provider) or f"{provider.upper()}_API_KEY", fake.profile.key)
        url = fake.url + ("/deployments/d/chat/completions?api-version=2024-10-21" if profile == "azure" else "/v1")
        options.setdefault("model", None if provider else MODELS.get(profile))
        fake.always = model(fake)
        return new_chat(provider=provider, base_url=url, **options)

    return make


def converse(chat, last_tool="cat"):
    """Run a slash command, a question with a call, a follow-up and /each, and check each."""
    assert chat.send_message("/ls .github") == "workflows"
    for question in ("Who owns the budget?", "Are you sure? See @notes.md"):
        ended = collect(chat.stream(question, temperature=0.5))[-1]
        assert (ended.error, ended.text) == (None, ANSWER) and ended.tool_calls[-1]["name"] == last_tool
        assert [citation.status for citation in ended.citations] == ["verified"] and ended.usage["input_tokens"]
    ended = events(chat, "/each *.md Who owns the budget?")[-1]
    assert not ended.error and "Maria does" in ended.text and "invented" not in ended.text


@pytest.mark.parametrize("profile, provider", SERVERS)
def test_one_conversation_passes_and_nothing_is_refused_twice(chat_with, fake, profile, provider):
    """After a restart, the server has nothing left to refuse."""
    converse(chat_with(profile, provider))
    fake.refusals.clear()
    converse(chat_with(profile, provider))
    assert fake.refusals == []


@pytest.mark.parametrize("profile, provider, name", WITHOUT_TOOLS)
def test_the_same_conversation_passes_without_tools(chat_with, fake, profile, provider, name):
    """The model only writes [1], and after a restart it is no longer offered tools."""
    for _ in range(2):
        fake.refusals.clear()
        chat = chat_with(profile, provider, model=name)
        fake.always = lambda body: "Maria does [1]." if "[1] notes" in json.dumps(body) else ANSWER
        converse(chat, last_tool="search")
    assert fake.refusals == []


def test_the_same_conversation_passes_on_groq(groq, fake):
    """Under a free key's limits."""
    fake.limit()
    fake.always = model(fake)
    converse(groq())


@pytest.mark.parametrize("profile", ["vllm", "deepseek", "mistral", "openrouter"])
def test_thinking_is_an_event_of_its_own_and_is_never_checked(chat_with, fake, profile):
    """Its invented quote fails no check, and it is not in the context's text."""
    chat = chat_with(profile)
    fake.always = ANSWER
    seen = [event for event in events(chat, "Who owns it?") if isinstance(event, Thought | Text)]
    assert isinstance(seen[0], Thought)
    assert "".join(event.text for event in seen if isinstance(event, Text)) == ANSWER
    assert {event.text for event in seen if isinstance(event, Thought)} == {fake_profiles.THOUGHT}
    assert [message["content"] for message in chat.messages] == ["Who owns it?", ANSWER]


def test_thinking_whose_tag_the_template_opened(chat_with, fake):
    """The first reply is parted at its end; from then on such thinking is not shown as text."""
    chat = chat_with("plain")
    fake.always = f"{fake_profiles.THOUGHT}\n</think>\n\n{ANSWER}"
    assert chat.send_message("Who owns it?") == ANSWER
    assert "".join(event.text for event in events(chat, "Sure?") if isinstance(event, Text)) == ANSWER
    fake.always = "No thought at all."
    assert chat.send_message("Really?") == "No thought at all."


@pytest.mark.parametrize("profile, provider, name", WITHOUT_TOOLS)
async def test_a_model_without_tools_says_so_and_takes_plain_requests(chat_with, fake, profile, provider, name):
    """vLLM's refusal is needed once; Ollama's list spares even that. Another model's calls are retold as text."""
    chat = chat_with(profile, provider, model=name)
    offer = Request("Be brief.", [{"role": "user", "content": "Hi"}], [{"type": "function", "function": {"name": "a"}}])
    await chat.session.provider.prepare()
    with pytest.raises(Exception, match="cannot call tools") as raised:
        await chat.session.provider.reply(offer, print, print)
    await chat.session.provider.close()
    assert raised.value.remedy == "no tools" and len(fake.refusals) == (profile == "defaultvllm")
    restarted = chat_with(profile, provider, model=name).session.provider
    await restarted.prepare()
    past = [*offer.messages, {"role": "assistant", "tool_calls": fake.call("ls")["calls"]}]
    past += [{"role": "tool", "tool_call_id": "x", "content": "notes.md"}, {"role": "user", "content": "Who?"}]
    reply = await restarted.reply(Request("Be brief.", past), print, print)
    await restarted.close()
    assert not restarted.has_tools and reply.text == ANSWER
    assert fake.requests[-1]["messages"][1:] == [{"role": "user", "content": "Hi\n\nnotes.md\n\nWho?"}]


def test_mistral_takes_a_question_straight_after_a_tools_output(chat_with, fake):
    """As after a turn that was cancelled."""
    chat = chat_with("mistral")
    chat.send_message("Who owns the budget?")
    chat.messages.pop()
    assert chat.send_message("Well?") == ANSWER


def test_a_lesson_is_for_one_model_and_lapses(chat_with, fake, monkeypatch):
    """A refusal that no change of form cures teaches nothing."""
    chat_with("openai").send_message("Who?")
    url = fake.url + "/v1"
    assert habits.Habits().recalled(url, "gpt-6-sol").effort == "none"
    assert habits.Habits().recalled(url, "gpt-5.2") == habits.Habits()
    chat = chat_with("openai", model="gpt-5.2")
    fake.always = fake.error(400, "Flagged, whatever the stream_options.")
    assert "Flagged" in events(chat, "Who?")[-1].error
    assert habits.Habits().recalled(url, "gpt-5.2") == habits.Habits()
    monkeypatch.setattr(habits, "REMEMBERED_SECONDS", -1)
    assert habits.Habits().recalled(url, "gpt-6-sol") == habits.Habits()


def test_lm_studios_overflow_teaches_its_context_for_good(chat_with, fake):
    """Its error is a bare string."""
    for _ in range(2):
        chat = chat_with("lmstudio", "lmstudio")
        fake.always = "Noted."
        assert chat.send_message("word " * 4000) == "Noted."
    assert len(fake.refusals) == 1 and fake.requests[-1]["model"] == "qwen/qwen3-4b"


@pytest.mark.parametrize("provider", ["ollama", None])
def test_ollama_gets_a_local_chat_model_which_is_named_with_its_real_context(chat_with, fake, monkeypatch, provider):
    """Neither an embedding model nor a cloud model, even one under another name; its address alone is enough."""
    monkeypatch.delenv("OLLAMA_BASE_URL")
    monkeypatch.setenv("OLLAMA_HOST", fake.url.removeprefix("http://"))
    chat = chat_with("ollama", provider)
    assert "Using qwen3:8b at Ollama" in events(chat, "Who?")[-1].notices[0]
    assert {(each["model"], each["reasoning_effort"]) for each in fake.requests} == {("qwen3:8b", "none")}
    assert chat.session.budget().window == 32_768


def test_ollama_uses_a_cloud_model_only_when_asked_and_says_so(chat_with, fake):
    """With nothing else to choose, nothing is sent."""
    assert "ollama.com" in events(chat_with("ollama", "ollama", model="my-assistant"), "Who?")[-1].notices[0]
    assert not events(chat_with("ollama", "ollama", model="gpt-oss:20b"), "Who?")[-1].error
    assert fake.requests[-1]["reasoning_effort"] == "low"
    fake.requests.clear()
    fake.profile.capabilities = dict(list(fake.profile.capabilities.items())[:3])
    assert "no chat model of its own" in events(chat_with("ollama", "ollama"), "Who?")[-1].error and not fake.requests


@pytest.mark.parametrize(
    "profile, provider, chosen",
    [
        ("openai", "openai", "gpt-6-sol"),
        ("anthropic", "anthropic", "claude-opus-5-1"),
        ("gemini", "google", "gemini-3-pro"),
    ],
)
def test_a_vendors_own_key(fake, new_chat, monkeypatch, profile, provider, chosen):
    """Alone it leaves quote mode on. Chosen, it goes to the vendor, unless OpenRouter's key is set."""
    fake.play(profile)
    fake.always = "Hello."
    Path(".env").write_text(f"{KEY_NAMES.get(provider) or provider.upper() + '_API_KEY'}={fake.profile.key}")
    monkeypatch.setenv(f"{provider.upper()}_BASE_URL", fake.url + "/v1")
    assert not new_chat().session.has_model
    assert new_chat(provider=provider.title()).send_message("Hi") == "Hello." and fake.requests[0]["model"] == chosen
    vendors_key = fake.profile.key
    fake.reset()
    fake.play("openrouter")
    fake.always = "Hello."
    monkeypatch.setenv("OPENROUTER_API_KEY", fake.profile.key)
    monkeypatch.setenv("OPENROUTER_BASE_URL", fake.url + "/api/v1")
    assert new_chat(provider=provider).send_message("Hi") == "Hello."
    assert fake.requests[0]["model"].startswith(f"~{provider}/") and vendors_key not in json.dumps(fake.headers)


def test_a_key_mended_in_the_env_file_is_used_by_retry(fake, new_chat, monkeypatch):
    """The user is told where the new one came from."""
    monkeypatch.setenv("GROQ_BASE_URL", fake.url)
    fake.always = "Hello."
    Path(".env").write_text("GROQ_API_KEY=gsk_mistyped")
    chat = new_chat()
    assert "refused the key" in events(chat, "Hi")[-1].error
    Path(".env").write_text(f"GROQ_API_KEY={KEY}")
    ended = events(chat, "/retry")[-1]
    assert ended.text == "Hello." and "Using the new key in" in ended.notices[0]


def test_a_providers_name_may_be_in_any_case(keyed, new_chat):
    """In the settings, and from Python."""
    home("config").mkdir(parents=True)
    (home("config") / "settings.toml").write_text('provider = "Groq"')
    assert new_chat().session.provider.name == "groq" and new_chat(provider="QUOTE").session.provider.name == "quote"
