"""The agent loop against the fake Groq server: calls, context, and models that misbehave."""

import asyncio
import json
import shutil
from pathlib import Path

import pytest

from docchat import Chat, is_path_safe
from docchat.errors import DocchatError
from docchat.events import Replied, Text, ToolFinished
from tests.fake_server import KEY
from tests.talking import events

PROJECTS = Path(__file__).parent.parent / "test_projects"


def tool_replies(request):
    """List the tool messages of a request."""
    return [message["content"] for message in request["messages"] if message["role"] == "tool"]


def test_lists_reads_and_answers_in_three_requests(groq, fake):
    """The model sees the listing and then the file, and a free key never has to wait."""
    fake.limit()
    chat = groq(
        fake.call("ls", text="Looking."),
        fake.call("cat", path="README.md"),
        "It is a cart.",
        root=PROJECTS / "corner_shop",
    )
    seen = events(chat, "What does this project do?")
    assert [event.text for event in seen if isinstance(event, Replied)] == ["Looking.", "It is a cart."]
    assert seen[-1].text == "It is a cart." and seen[-1].usage["requests"] == 3 == len(fake.requests)
    listing, readme = tool_replies(fake.requests[2])
    assert tool_replies(fake.requests[1]) == [listing] and "cart.py" in listing
    assert (PROJECTS / "corner_shop/README.md").read_text().split("\n")[0] in readme
    assert [event.sent for event in seen if isinstance(event, ToolFinished)] == [listing, readme]
    assert fake.clock.time == 0


def test_a_slash_command_joins_the_context_with_no_request(groq, fake):
    """A question after /ls needs no call."""
    chat = groq("Only workflows.")
    assert chat.send_message("/ls .github") == "workflows" and not fake.requests
    assert chat.send_message("What is in .github?") == "Only workflows."
    assert len(fake.requests) == 1 and "workflows" in fake.requests[0]["messages"][1]["content"]


def test_remembers_earlier_turns_and_passes_temperature(groq, fake):
    """The second request holds the first turn, and a temperature only when one is asked for."""
    chat = groq("Hello, Ana.", "Ana.")
    chat.send_message("I am Ana.")
    chat.send_message("Who am I?", temperature=0)
    assert [each["content"] for each in fake.requests[1]["messages"][1:]] == ["I am Ana.", "Hello, Ana.", "Who am I?"]
    assert "temperature" not in fake.requests[0] and fake.requests[1]["temperature"] == 0


def test_the_first_request_is_small_with_every_tool_offered(groq, fake, web):
    """System prompt and schemas stay within 5,000 bytes, and hold no doctest."""
    chat = groq("Hello.")
    chat.send_message("/web")
    chat.send_message("hello")
    assert len(fake.requests[0]["tools"]) == 11 and fake.sizes[0] <= 5000
    assert ">>>" not in json.dumps(fake.requests[0])


def test_table_is_offered_only_where_there_are_tables(groq, fake):
    """A folder of code gets no table tool."""
    groq("Hello.", root="src").send_message("hello")
    assert {"table", "web_search"}.isdisjoint(tool["function"]["name"] for tool in fake.requests[0]["tools"])


@pytest.mark.parametrize(
    "name, raw, problem",
    [
        ("cat", '{"path":', "not a JSON object"),
        ("cat", "null", "cat needs path"),
        ("cat", "", "cat needs path"),
        ("cat", '{"path": 3}', "path must be a string"),
        ("cat", "[1]", "not a JSON object"),
        ("rm", "{}", "There is no tool rm"),
        ("run", '{"path": "src/cart.py"}', "There is no tool run"),
        ("cat", '{"path": "\\ud800"}', "no such file"),
    ],
)
def test_a_bad_call_gets_an_error_to_correct(groq, fake, name, raw, problem):
    """The turn goes on, and the model reads what was wrong."""
    assert groq(fake.call(name, raw), "Sorry.").send_message("Read it") == "Sorry."
    assert problem in tool_replies(fake.requests[1])[0]


def test_null_for_an_optional_argument_is_accepted(groq, fake):
    """The schema allows it, since Groq checks calls against it, and the tool takes its default."""
    groq(fake.call("ls", path=None), "Done.").send_message("List")
    assert fake.requests[0]["tools"][0]["function"]["parameters"]["properties"]["path"]["type"] == ["string", "null"]
    assert "notes.md" in tool_replies(fake.requests[1])[0]


def test_a_repeated_call_is_stopped_and_the_model_must_answer(groq, fake):
    """After three alike, calls are forbidden; a model that goes on even then is an error."""
    fake.always = lambda body: "Fine." if body.get("tool_choice") == "none" else fake.call("ls")
    assert groq().send_message("Loop") == "Fine." and len(fake.requests) == 4
    fake.always = lambda body: fake.call("ls")
    with pytest.raises(DocchatError, match="kept calling tools"):
        groq().send_message("Loop")


def test_thirty_different_reads_finish_on_a_free_key(groq, fake):
    """Old output makes way for new, and no request is too large."""
    fake.limit()
    for number in range(30):
        Path(f"{number}.txt").write_text(f"file {number} " * 400)
    chat = groq(*(fake.call("cat", path=f"{number}.txt") for number in range(30)), "Read them all.")
    assert chat.send_message("Read everything") == "Read them all."
    assert "file 29" in tool_replies(fake.requests[-1])[-1]
    assert not any("too large" in refusal for refusal in fake.refusals)


def test_a_failed_citation_goes_back_once(groq, fake):
    """A correction replaces the answer; a second failure stays marked."""
    wrong, right = 'Ana [notes.md:3 "Ana owns the budget"]', 'Maria [notes.md:3 "Maria owns the budget"]'
    ended = events(groq(wrong, right), "Who owns it?")[-1]
    assert ended.text == right and [each.status for each in ended.citations] == ["verified"]
    assert "notes.md:3" in fake.requests[1]["messages"][-1]["content"]
    ended = events(groq(wrong, wrong), "Who owns it?")[-1]
    assert [each.status for each in ended.citations] == ["failed"] and ended.usage["requests"] == 2
    ended = events(groq(wrong, fake.error(401, "Invalid API Key")), "Who owns it?")[-1]
    assert (ended.text, ended.error) == (wrong, None) and "not corrected" in ended.notices[-1]


def test_a_mention_is_read_before_the_question(groq, fake, chat):
    """A model gets the file at once; quote mode searches only there."""
    groq("Maria.").send_message("Who owns the budget in @notes.md?")
    assert "Maria owns" in fake.requests[0]["messages"][1]["content"]
    assert events(chat, "@notes.md Who owns the budget?")[-1].tool_calls[0]["arguments"]["path"] == "notes.md"


def test_quote_mode_quotes_or_declines(new_chat):
    """It says what it is, traces its search, makes no request, and cites nothing when it finds nothing."""
    chat = new_chat()
    seen = events(chat, "How much notice does it take to terminate?")
    assert "ninety days" in "".join(event.text for event in seen if isinstance(event, Text))
    ended = seen[-1]
    assert "/setup" in ended.notices[0] and ended.match == "sure"
    assert [call["name"] for call in ended.tool_calls] == ["search"] and ended.usage["requests"] == 0
    assert {each.status for each in ended.citations} == {"verified"} and len(ended.citations) <= 3
    ended = events(chat, "How tall is a giraffe?")[-1]
    assert "found nothing" in ended.text and not ended.citations and not ended.error


def test_secrets_reach_no_request_output_index_or_saved_file(groq, fake, private_home, monkeypatch):
    """Not by name, link, glob, search, mention or citation; and the folder's .env sets nothing but the key."""
    Path(".env").write_text(f"GROQ_API_KEY={KEY}\nGROQ_BASE_URL={fake.url}/elsewhere\nHTTP_PROXY={fake.url}/proxy\n")
    Path("memo.txt").symlink_to(".env")
    Path(".env.example").write_text("GROQ_API_KEY=\n")
    Path("id_rsa").write_text(KEY)
    groq(fake.call("cat", path="memo.txt"), fake.call("grep", pattern="gsk_"), fake.call("search", query="GROQ"), "No.")
    monkeypatch.delenv("GROQ_API_KEY")
    chat = Chat()
    chat.session.start_saving()
    said = [
        chat.send_message(line)
        for line in ("/cat .env", "/cat id_rsa", "/grep . *", "/load_image .env", "/table .env", "/cat .env.example")
    ]
    ended = events(chat, "What is in @.env?")[-1]
    chat.close()
    assert said[-1] == "GROQ_API_KEY=" and ended.text == "No." and "Using the key in sample/.env." in ended.notices
    stored = b"".join(path.read_bytes() for path in private_home.rglob("*") if path.is_file())
    assert KEY not in json.dumps([fake.requests, said, ended.tool_calls]) and KEY.encode() not in stored


def test_links_that_leave_the_folder_are_refused_everywhere(chat, tmp_path):
    """Links inside work, a loop ends, and so does a folder opened through a link."""
    from docchat.commands.completion import complete

    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/private.txt").write_text("The vault code is zebra.")
    for name, target in {
        "link.txt": "../outside/private.txt",
        "linked": "../outside",
        "src/round": "..",
        "alias.md": "notes.md",
    }.items():
        Path(name).symlink_to(target)
    for line in (
        "/cat link.txt",
        "/cat linked/private.txt",
        "/grep vault *",
        "/grep vault linked/*",
        "/grep vault",
        "/search vault",
        "/ls linked",
        "/each ** What is the vault code?",
        "What is the vault code?",
    ):
        assert "zebra" not in chat.send_message(line) and "private.txt\n" not in chat.send_message(line) + "\n"
    assert "link" not in chat.send_message("/ls") and not complete("/cat lin", chat.session.folder.workspace)
    assert "Maria" in chat.send_message("/cat alias.md")
    (tmp_path / "door").symlink_to(Path.cwd())
    assert "Maria" in Chat(root=tmp_path / "door").send_message("/cat notes.md")


@pytest.mark.parametrize(
    "name, typed",
    [
        ("Bob's [final].txt", "Bob's [final].txt"),
        ("Bob's [final].txt", '"Bob\'s [final].txt"'),
        ("a\xa0b.txt", "a b.txt"),
        ("cafe\u0301 menu.txt", "café menu.txt"),
        ("v1..2.txt", "v1..2.txt"),
        ("two  spaces", "two  spaces"),
        ("Acme MSA.txt", "'Acme MSA.txt':1"),
        ("v1.2 notes.txt", "v1.2 notes.txt:1"),
    ],
)
def test_awkward_names_are_found(chat, name, typed):
    """Quoted or bare, and however the name is encoded."""
    Path(name).write_text("found it")
    assert chat.send_message(f"/cat {typed}") == "found it"


def test_ignored_folders_are_named_and_can_be_searched(chat):
    """The notice names the folder, and naming it searches it."""
    shutil.move("contracts", "drafts")
    Path(".gitignore").write_text("drafts/*\n")
    ended = events(chat, "/grep ninety")[-1]
    assert not ended.text and any("ignored files: drafts/" in notice for notice in ended.notices)
    assert "ninety" in chat.send_message("/grep ninety drafts")


@pytest.mark.parametrize(
    "expression",
    [
        "9**9**9",
        '__import__("os")',
        "1/0",
        "10**400/3",
        "(" * 999,
        "'a' * 9",
        "(-8) ** 0.5",
        "1e999",
        "round()",
        "x",
        "2**9999 * 2**9999",
        "-" * 4000 + "1",
    ],
)
def test_calculate_refuses_cleanly(chat, expression):
    """Every failure is the documented JSON."""
    assert list(json.loads(chat.send_message(f"/calculate {expression}"))) == ["error"]


def test_is_path_safe():
    """Absolute and climbing paths are unsafe with either slash."""
    assert not any(map(is_path_safe, ["/etc", "C:\\x", "\\\\host\\x", "..", "a/../b", "a\\..\\b"]))
    assert all(map(is_path_safe, [".", "v1..2.txt", "a/b", "..."]))


@pytest.mark.skipif(not hasattr(asyncio, "eager_task_factory"), reason="tasks start at once only from Python 3.12 on")
async def test_a_turn_on_a_loop_that_starts_tasks_at_once(groq):
    """As the app's does. The question must not reach the context before its turn is registered."""
    asyncio.get_running_loop().set_task_factory(asyncio.eager_task_factory)
    seen = [event async for event in groq("Hello.").stream("Hi")]
    assert (seen[-1].text, seen[-1].error) == ("Hello.", None)
