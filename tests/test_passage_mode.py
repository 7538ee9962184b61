"""Models that cannot use tools: docchat searches for them, and turns their [1] into a citation that has earned it."""

import json
from pathlib import Path

import pytest

from docchat.agent.passage_marks import with_citations
from docchat.agent.passage_support import Support
from docchat.citations import find
from docchat.conversations.exchanges import without_drafts
from docchat.events import Text, ToolStarted
from docchat.utils.job import Job
from tests.searching import findings_for
from tests.talking import events

QUESTION = "Who owns the budget?"
CITED = 'Maria does [notes.md:3 "Maria owns the budget."].'
LEASE = """# Harbour lease

The rent is not less than $4,000 per annum. The deposit is $900.
The tenant may not sublet the rooms. Service charges increased by 7% in 2023.
Priya Nair insures the building.

In thousands:

| Item | 2023 | 2022 |
|---|---|---|
| Repairs | 310 | 275 |
| Cleaning | 48 | 51 |
"""


@pytest.fixture
def local(fake, new_chat):
    """Make a chat with a server of the user's own that gives these replies."""

    def make(*script, profile="defaultvllm"):
        """Make one."""
        fake.play(profile)
        fake.script(*script)
        return new_chat(base_url=fake.url + "/v1")

    return make


@pytest.mark.parametrize(
    "question, answer, quoted",
    [
        ("What is the rent?", "The rent is $4,000 a year [1].", "$4,000"),
        ("What is the rent?", "[1] It is 4,000 dollars.", "$4,000"),
        ("What is the rent?", "According to passage 1, the rent is $4,000.", "$4,000"),
        ("What is the rent?", "$4,000.\n\n【1】", "$4,000"),
        ("What is the rent?", "The rent is $4,000.", "$4,000"),
        ("What is the rent?", "The rent is $4,000. The answer is found in Passage 1.", "$4,000"),
        ("What is the deposit for the warehouse forklift?", "Priya Nair insures the building [1].", None),
        ("What is the rent?", "The rent is $5,000 [1].", None),
        ("What is the rent?", "The rent is $900 [1].", None),
        ("Is the deposit $4,000?", "Yes, the deposit is $4,000 [1].", None),
        ("Can the tenant sublet?", "No, the tenant cannot sublet (Passage 1).", "may not sublet"),
        ("Can the tenant sublet?", "The tenant may sublet the rooms [1].", None),
        ("Can the tenant sublet?", "Yes [1].", None),
        ("How did service charges change?", "They rose 7% [1].", "7%"),
        ("How did service charges change?", "Service charges fell by 7% [1].", None),
        ("Who insures the building?", "Priya Nair [1]", "Priya"),
        ("Who insures the building?", "Priya Shah insures the building [1].", None),
        ("Who insures the building?", "The tenant insures the building [1].", None),
        ("Who insures the building?", "Priya Nair does not insure it [1].", None),
        ("Who pays the deposit?", "Priya Nair [1]", None),
        ("repairs in 2022", "Repairs were $275,000 in 2022 [1].", "275"),
        ("repairs in 2022", "Repairs were $310,000 in 2022 [1].", None),
        ("repairs in 2022", "Repairs were $51,000 in 2022 [1].", None),
    ],
)
def test_only_a_claim_that_its_passage_makes_is_given_a_quote(folder, question, answer, quoted):
    """Another figure, name, row, column or direction gets the passage's bare place."""
    Path("lease.md").write_text(LEASE)
    findings = findings_for(folder, question)
    text = with_citations(answer, [findings.ranked[0].hit], Support(folder.library, findings, Job()))
    [mention] = find(text)
    assert quoted in mention.place.quote if quoted else mention.place.quote is None


def test_the_search_is_in_the_trace_and_the_model_is_asked_once(local, fake):
    """The context keeps the question and the cited answer, and not the passages."""
    chat = local("Maria does [1].")
    seen = events(chat, QUESTION)
    rows = [event.command for event in seen if isinstance(event, ToolStarted)]
    assert rows == ["Understand the question", "Find passages", "Read the best", "Judge", "Ask the model"]
    assert [event.text for event in seen if isinstance(event, Text)] == [CITED]
    assert [message["content"] for message in chat.messages] == [QUESTION, CITED]
    assert seen[-1].citations[0].status == "verified" and "tools" not in fake.requests[-1]


def test_an_invention_has_no_tick_and_its_figure_is_marked(local):
    """It is not sent back, since a small model would only invent again."""
    ended = events(local("The launch is on 9 May [1]."), "When is the launch?")[-1]
    assert [citation.status for citation in ended.citations] == ["unquoted"] and ended.unsupported == ("9 May",)
    assert "no sentence" in ended.citations[0].note and "No sentence" in ended.notices[-1]


def test_with_nothing_found_the_model_is_asked_only_about_what_the_user_showed_it(local, fake):
    """A listing is nothing to ask about, but a result is."""
    chat = local("Maria does [1].", "It is 42.")
    chat.send_message(QUESTION)
    asked = len(fake.requests)
    chat.send_message("/ls")
    assert "found nothing" in chat.send_message("How tall is a giraffe?") and len(fake.requests) == asked
    chat.send_message("/calculate 6 * 7")
    assert chat.send_message("Spell out the product") == "It is 42." and "42" in json.dumps(fake.requests[-1])


def test_a_follow_up_has_the_last_exchange_and_not_found_gives_the_closest_quote(local, fake):
    """The earlier answer goes without its citation."""
    chat = local("On 4 March [1].", "Not found.")
    chat.send_message("When is the launch?")
    ended = events(chat, "Who owns it?")[-1]
    assert [message["content"] for message in fake.requests[-1]["messages"][1:3]] == [
        "When is the launch?",
        "On 4 March .",
    ]
    assert ended.match and ended.citations and "found no answer" in ended.notices[-1]


def test_the_passages_fit_a_small_context(local, fake):
    """Long passages in a script that costs a token a character are cut, and nothing is lost to trimming."""
    for number in range(6):
        Path(f"lease{number}.txt").write_text(f"押金为{number}万元。" + f"第{number}栋房屋应当保持整洁。" * 80)
    chat = local("Maria does [1].", "好。", profile="plain")
    chat.session.provider.tool_record.misses = 2
    chat.send_message(QUESTION)
    chat.session.budget().context = 2_048
    ended = events(chat, "押金是多少？")[-1]
    sent = fake.requests[-1]["messages"][-1]["content"]
    assert not ended.error and "押金为" in sent and len(sent) < 900


def test_a_model_whose_calls_keep_being_invalid_is_searched_for(groq, fake):
    """Whether docchat or the server finds the fault. A hosted model is offered its tools again next time."""
    refused = fake.error(400, "No such tool", code="tool_use_failed")
    chat = groq(fake.call("rm"), fake.call("cat", '{"path":'), fake.call("cat"), "Maria does [1].")
    fake.script(refused, refused, refused, "Maria does [1].")
    for _ in range(2):
        ended = events(chat, QUESTION)[-1]
        assert ended.text == CITED and "invalid tool calls" in ended.notices[0]
    assert ["tools" in body for body in fake.requests] == [True, True, True, False] * 2


def test_a_small_model_that_keeps_guessing_has_its_guess_replaced(local, fake):
    """Small talk is left alone. Once it has been caught, it is no longer offered tools."""
    chat = local("Hello.", "Any time.", "Ana does.", "Maria does [1].", "At six [1].", profile="plain")
    assert [chat.send_message(text) for text in ("Hi", "Thanks")] == ["Hello.", "Any time."]
    seen = without_drafts(events(chat, QUESTION))
    assert [event.text for event in seen if isinstance(event, Text)] == [CITED]
    assert "Ana" not in json.dumps(chat.messages)
    assert "closes at six" in chat.send_message("When does the office close?") and "tools" not in fake.requests[-1]


def test_a_model_that_has_used_a_tool_keeps_its_tools(local, fake):
    """It may well answer from what it has read."""
    chat = local(fake.call("ls"), "Five files.", "Maria.", "Maria.", "Maria.", profile="plain")
    assert [chat.send_message(QUESTION) for _ in range(4)][1:] == ["Maria."] * 3
    assert all("tools" in body for body in fake.requests)
