"""Every way that a provider fails or differs, and where each key goes."""

import json
import socket

import pytest

from docchat.errors import DocchatError
from docchat.events import Progress
from docchat.utils.dirs import home
from tests.fake_server import KEY, FakeServer
from tests.talking import events

error, stream = FakeServer.error, FakeServer.stream
DONE = "data: [DONE]"
TPM = "Rate limit reached for model `m` (TPM): Limit 8000, Used 7000, Requested 2000. Please try again in 4.77s."
BAD_CALL = {"message": "Failed to call a function.", "code": "tool_use_failed", "failed_generation": {"a": 1}}


def delta(finish=None, **fields):
    """Build one chunk of a stream."""
    return {"choices": [{"delta": fields, "finish_reason": finish}]}


@pytest.fixture
def openrouter(fake, new_chat, monkeypatch):
    """Make a chat with Claude through an OpenRouter that the fake plays."""
    monkeypatch.setenv("OPENROUTER_API_KEY", "sk-or-only-for-openrouter")
    fake.catalogue = [{"id": "~anthropic/claude-opus-latest", "context_length": 200_000}]

    def make(*script):
        """Make one."""
        fake.script(*script)
        return new_chat(provider="anthropic", base_url=fake.url + "/api/v1")

    return make


@pytest.mark.parametrize(
    "failure",
    [
        error(429, TPM, {"retry-after": 5}, code="rate_limit_exceeded"),
        error(413, TPM, code="rate_limit_exceeded"),
        error(429, "Request too large for model `m` (OTPM): Limit 1000, Requested 1200", code="rate_limit_exceeded"),
        error(413, "Request too large for model `m` (TPM): Limit 6000, Requested 6100", code="rate_limit_exceeded"),
        error(413, "Request too large for model `m` (ITPM): Limit 3000, Requested 3100", code="rate_limit_exceeded"),
        error(400, **BAD_CALL),
        error(400, "Parsing failed.", code="output_parse_failed", failed_generation=""),
        stream("event: error\ndata: " + json.dumps({"error": BAD_CALL})),
        error(503, "Over capacity"),
        stream(delta(content="Hal"), {"choices": [], "x_groq": {"error": "over capacity"}}),
        stream(delta(content="Hal")),
        FakeServer.cut("Hal"),
        stream("data: {not json"),
        error(200, "Upstream failed", code=502),
        {"status": 502, "body": "<h1>Bad gateway</h1>", "headers": {}},
        stream(": OPENROUTER PROCESSING", {"error": {"code": 429, "message": "Busy"}} | delta("error")),
        error(402, "You requested up to 1200 tokens, but can only afford 700.", code=402),
    ],
)
def test_passing_failures_are_retried_a_bounded_number_of_times(groq, fake, failure):
    """One costs a retry and not the answer; an endless run of them ends in one sentence."""
    chat = groq(failure, "Hello.")
    assert chat.send_message("Hi") == "Hello." and len(fake.requests) == 2
    assert [message["content"] for message in chat.messages] == ["Hi", "Hello."]
    fake.always = failure
    ended = events(chat, "Who owns the budget?")[-1]
    assert ended.error and "Unexpected" not in ended.error and "\n" not in ended.error and len(fake.requests) <= 9


@pytest.mark.parametrize(
    "failure, advice",
    [
        (error(401, f"Invalid API Key {KEY}", code="invalid_api_key"), "put a valid one in GROQ_API_KEY"),
        (error(404, "No such model", code="model_not_found"), "choose another with /model"),
        (error(400, "It was shut down", code="model_decommissioned"), "may be retired"),
        (error(402, "Insufficient credits", code=402), "add credit"),
        (error(429, "Rate limit reached for model `m` (TPD): Limit 200000. Please try again in 2m59.56s."), "in 3 min"),
        (error(429, "Rate limit reached for model `m` (RPD): Limit 1000. Please try again in 1h4m2s."), "daily limit"),
        ({"status": 400, "body": [{"error": {"message": f"Blocked {KEY}"}}], "headers": {}}, "Blocked [key]"),
        (FakeServer.reply(""), "reply was empty"),
    ],
)
def test_lasting_failures_say_what_to_do_and_keep_the_question(groq, fake, failure, advice):
    """There is no retry, commands still work, and /retry sends the question again."""
    chat = groq(failure, "Hello.")
    with pytest.raises(DocchatError) as raised:
        chat.send_message("Hi")
    assert advice in str(raised.value) and KEY not in str(raised.value) and len(fake.requests) == 1
    assert chat.send_message("/ls .github") == "workflows" and chat.send_message("/retry") == "Hello."
    assert [each["content"] for each in fake.requests[-1]["messages"]].count("Hi") == 1


def test_thinking_that_fills_the_cap_gets_a_larger_one_once(groq, fake):
    """On a free key that means a wait, and the next question has the usual cap again."""
    fake.limit()
    spent = fake.reply(" ", finish="length", prompt_tokens=3900)
    chat = groq(spent, "Hello.", "Again.", spent, spent)
    assert [chat.send_message(text) for text in ("Hi", "And?")] == ["Hello.", "Again."] and fake.refusals
    assert [each["max_completion_tokens"] for each in fake.requests][:4] == [1200, 4000, 4000, 1200]
    assert "output limit" in events(chat, "Why?")[-1].error


def test_a_wait_counts_down_for_as_long_as_the_server_says(groq, fake):
    """Each second is an event."""
    seen = events(groq(error(429, TPM, {"retry-after": 5}), "Hello."), "Hi")
    assert [event.seconds for event in seen if isinstance(event, Progress)] == [5, 4, 3, 2, 1]
    assert fake.clock.time == 5


@pytest.mark.parametrize("provider, advice", [("groq", "check your network"), ("ollama", "ollama serve")])
def test_a_dead_network_is_one_sentence(keyed, new_chat, provider, advice):
    """The test holds a port that nothing listens on."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        chat = new_chat(provider=provider, base_url=f"http://127.0.0.1:{held.getsockname()[1]}")
        assert advice in events(chat, "Hi")[-1].error


def test_a_cut_off_reply_is_said_and_its_calls_are_not_run(groq, fake):
    """Half a call's arguments must not be acted on."""
    ended = events(groq(fake.call("ls", text="It begins") | {"finish": "length"}), "Hi")[-1]
    assert ended.text == "It begins" and "cut off" in ended.notices[0] and not ended.tool_calls


def test_line_separators_inside_a_chunk_are_text(groq):
    """JSON may hold them unescaped."""
    assert groq("a\u2028b\x85c").send_message("Hi") == "a\u2028b\x85c"


def test_openrouter_gets_its_reasoning_back_until_the_prompt_changes(openrouter, fake):
    """Fragments are joined, tools and a cap go with every request, and the catalogue sets the context."""
    thought = {"type": "reasoning.text", "index": 0}
    call = {"index": 0, "id": "a", "function": {"name": "ls", "arguments": ""}}
    chat = openrouter(
        stream(
            ": OPENROUTER PROCESSING",
            delta(reasoning_details=[thought | {"text": "Let me "}]),
            delta(reasoning_details=[thought | {"text": "look."}]),
            delta(reasoning_details=[thought | {"signature": "sig"}]),
            delta("tool_calls", tool_calls=[call]),
            DONE,
        ),
        "Done.",
        "Hello.",
    )
    chat.send_message("List")
    assert fake.requests[1]["messages"][2]["reasoning_details"] == [
        thought | {"text": "Let me look.", "signature": "sig"}
    ]
    assert all(each["tools"] and each["max_tokens"] <= 8192 and "temperature" not in each for each in fake.requests)
    assert fake.requests[0]["model"] == "~anthropic/claude-opus-latest"
    assert chat.session.provider.budget().context == 200_000
    chat.send_message("/model other/model")
    chat.send_message("Hi")
    assert "reasoning" not in json.dumps(fake.requests[-1]) and fake.requests[-1]["model"] == "other/model"


def test_calls_without_an_index_run_and_keep_their_extra_content(openrouter, fake, keyed):
    """That is how Gemini sends them; Groq must not get the extra field after a switch."""
    calls = [
        {
            "id": name,
            "function": {"name": "ls", "arguments": json.dumps({"path": name})[:9]},
            "extra_content": {"google": {"thought_signature": "s"}},
        }
        for name in ("src", "contracts")
    ]
    chat = openrouter(
        stream(
            *(
                delta(tool_calls=[part])
                for call in calls
                for part in (call, {"function": {"arguments": f' "{call["id"]}"}}'}})
            ),
            delta("stop"),
            {"choices": []},
            DONE,
        ),
        "Done.",
        "Hello.",
    )
    assert [call["output"] for call in events(chat, "List")[-1].tool_calls] == ["cart.py", "Acme MSA.txt"]
    assert "extra_content" in fake.requests[1]["messages"][2]["tool_calls"][0]
    chat.send_message("/model groq")
    assert chat.send_message("Hi") == "Hello."


def test_a_key_goes_only_to_its_own_provider(keyed, fake, new_chat, openrouter, monkeypatch):
    """Nor do the headers meant for Groq go anywhere else."""
    monkeypatch.setenv("GROQ_CUSTOM_HEADERS", "X-Private: for-groq")
    fake.always = "Hello."

    def sent_by(chat):
        """Give the credentials in the headers of a turn's requests."""
        fake.headers.clear()
        chat.send_message("Hi")
        return {
            value
            for headers in fake.headers
            for name, value in headers.items()
            if name.lower() in ("authorization", "x-private")
        }

    assert sent_by(new_chat(base_url=fake.url + "/v1")) == set()
    assert sent_by(openrouter()) == {"Bearer sk-or-only-for-openrouter"}
    monkeypatch.setenv("DOCCHAT_API_KEY", "for-my-own-server")
    assert sent_by(new_chat(base_url=fake.url + "/v1")) == {"Bearer for-my-own-server"}
    assert sent_by(new_chat(provider="ollama", base_url=fake.url + "/v1")) == set()
    assert sent_by(new_chat()) == {f"Bearer {KEY}", "for-groq"}


def test_ollama_uses_its_first_model_and_no_tool_choice(fake, new_chat):
    """To make it answer, the tools are withdrawn."""
    fake.catalogue = [{"id": "first"}, {"id": "second"}]
    fake.always = lambda body: fake.call("ls") if "tools" in body else "Fine."
    chat = new_chat(provider="ollama", base_url=fake.url + "/v1")
    assert chat.send_message("Loop") == "Fine." and chat.session.provider.budget().window == 4096
    assert all(each["model"] == "first" and "tool_choice" not in each for each in fake.requests)


def test_an_overflow_teaches_the_context_size(fake, new_chat):
    """The retry is cut to the size that llama.cpp's error gives."""
    fake.catalogue = [{"id": "local"}]
    fake.script(error(400, "Too long", type="exceed_context_size_error", n_ctx=2048, n_prompt_tokens=4000), "Ok.")
    assert new_chat(base_url=fake.url + "/v1").send_message("word " * 2500) == "Ok."
    assert fake.sizes[1] // 4 + fake.requests[1]["max_tokens"] <= 2048


def test_settings_set_defaults_and_flags_win(fake, keyed, new_chat):
    """An address in the settings is never used with another provider's key."""
    home("config").mkdir(parents=True)
    settings = home("config") / "settings.toml"
    settings.write_text(f'base_url = "{fake.url}/v1"\nmodel = "mine"\ncontext_size = 3000\n')
    provider = new_chat().session.provider
    assert (provider.name, provider.model, provider.budget().window, provider.key) == ("custom", "mine", 3000, None)
    provider = new_chat(provider="groq").session.provider
    assert (provider.url, provider.model) == (fake.url, "openai/gpt-oss-120b")
    settings.write_text("context = 3000")
    with pytest.raises(DocchatError, match="settings.toml: context is not a setting"):
        new_chat()
