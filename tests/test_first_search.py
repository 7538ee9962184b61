"""The search before a model's first request: when it is made, what the model gets, and what stays afterwards."""

import json
from pathlib import Path

import pytest

from docchat.events import ToolFinished, ToolStarted
from docchat.models.catalogue import RERANKER
from tests.fake_server import KEY
from tests.searching import use_models
from tests.talking import events

CITED = 'Maria [notes.md:3 "Maria owns the budget."].'


@pytest.fixture
def reranker(folder):
    """The one local model that the first search needs."""
    use_models(RERANKER)


def shown(request):
    """Give what a request has of the first search, or nothing."""
    return "".join(each["content"] for each in request["messages"] if "A first search" in each["content"])


def test_one_request_answers_and_the_excerpts_leave_with_the_question(reranker, groq, fake):
    """The trace shows what was sent, the user hears what was not read, and programs see the context they always did."""
    chat = groq(CITED, "Hello.")
    seen = events(chat, "Who owns the budget?")
    (started,) = [event for event in seen if isinstance(event, ToolStarted)]
    (finished,) = [event for event in seen if isinstance(event, ToolFinished)]
    assert started.command == "Search first" and "Maria owns the budget." in finished.sent
    assert len(fake.requests) == 1 and finished.sent in shown(fake.requests[0])
    assert seen[-1].citations[0].status == "verified" and not seen[-1].tool_calls
    assert any("not read: .env" in notice for notice in seen[-1].notices) and "not read: .env" in finished.sent
    assert [message["role"] for message in chat.messages] == ["user", "assistant"]
    chat.send_message("hello")
    assert not shown(fake.requests[1])


def test_the_excerpts_stay_while_the_model_looks_further_and_go_when_it_fails(reranker, groq, fake):
    """A question that fails leaves nothing behind."""
    chat = groq(fake.call("ls"), CITED, fake.error(401, "Invalid API Key"))
    chat.send_message("Who owns the budget?")
    assert shown(fake.requests[0]) == shown(fake.requests[1]) != ""
    before = list(chat.messages)
    assert events(chat, "When is the launch?")[-1].error and chat.messages == before


@pytest.mark.parametrize("sentence", ["The rent for flat {} is due on the first day.", "Miete {} fällig, €€€€€€ rent."])
def test_the_first_request_stays_within_its_bytes(reranker, groq, fake, sentence):
    """However much matches, and however many bytes its letters take."""
    for number in range(8):
        Path(f"lease {number}.txt").write_text(" ".join(map(sentence.format, range(number, 400, 8))), "utf-8")
    groq("Monthly.").send_message("When is the rent due?")
    assert len(shown(fake.requests[0])) > 400 and len(json.dumps(fake.requests[0])) <= 5000


@pytest.mark.parametrize(
    "texts",
    [
        ["hello"],
        ["How tall is a giraffe?"],
        ["What is the cost in the North?"],
        ["Who owns the budget in @notes.md?"],
        ["/cat notes.md", "Who owns the budget?"],
    ],
)
def test_nothing_is_sent_where_it_would_not_help(reranker, groq, fake, texts):
    """Small talk, no match, a spreadsheet's rows, and a file that the model has been shown."""
    chat = groq("I see.")
    for text in texts:
        chat.send_message(text)
    assert not shown(fake.requests[0])


def test_a_name_that_no_file_has_is_said_in_one_line(reranker, groq, fake):
    """So that the model is not shown another party's terms."""
    groq("The files don't say.").send_message("What notice must Zenith give?")
    assert "No file has “Zenith”." in shown(fake.requests[0]) and "ninety" not in shown(fake.requests[0])


def test_only_tools_of_no_use_are_left_out(reranker, groq, fake):
    """An image in the folder, or a question that names no document, keeps its tool. The next question has them all."""
    Path("chart.png").touch()
    chat = groq("Maria.", "Hello.")
    chat.send_message("Who owns the budget?"), chat.send_message("hello")
    first, second = ({tool["function"]["name"] for tool in request["tools"]} for request in fake.requests)
    assert second - first == {"compact"}


@pytest.mark.parametrize("body", ["Tea is good.", "Many people who drink it wrote to us about the paper cups."])
def test_a_question_on_a_title_block_is_left_to_the_model(reranker, groq, fake, body):
    """Whether or not some sentence happens to have its words."""
    Path("papers").mkdir()
    Path("papers/p.txt").write_text(f"On Tea\nAda Okafor, Leeds\n\nAbstract\n{body}")
    assert groq("Ada.", root="papers").send_message("Who wrote this paper?") == "Ada."
    assert not shown(fake.requests[0])


def test_cutting_keeps_struck_marks_and_lets_no_part_of_a_key_out(reranker, groq, fake):
    """A heading is cut short, and an excerpt starts among struck words."""
    terms = "~~Pets are banned. The deposit is $900. Parking costs $50 a month~~ and the tenant pays for water."
    Path("lease.md").write_text(f"# Lease\n\n## Staging server token {KEY}\n\n{terms}")
    groq("It is not said.").send_message("Who pays for water?")
    assert "~~Parking costs" in shown(fake.requests[0]) and KEY[:20] not in shown(fake.requests[0])


def test_a_question_does_not_wait_for_a_large_folder_to_be_indexed(reranker, groq, fake):
    """The model may not need a search at all."""
    Path("big.log").write_text("word " * 2_000_000)
    groq("Maria.").send_message("Who owns the budget?")
    assert not shown(fake.requests[0])


def test_there_is_no_first_search_without_the_reranker(groq, fake):
    """Nor is anything downloaded for it."""
    groq("Maria.").send_message("Who owns the budget?")
    assert not shown(fake.requests[0]) and not RERANKER.is_here


def test_a_small_model_that_quotes_the_excerpts_keeps_its_tools(reranker, groq, fake):
    """Answers that it cites are no misses, though it has never called a tool."""
    chat = groq("No idea.", CITED, "No idea.", CITED)
    chat.session.provider.may_be_small = True
    for _ in range(4):
        chat.send_message("Who owns the budget?")
    assert all(request.get("tools") for request in fake.requests) and len(fake.requests) == 4
