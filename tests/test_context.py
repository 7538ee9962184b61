"""What stays in the model's context, what leaves it, and what quote mode can see of a conversation."""

import copy
import json
from pathlib import Path

import pytest

from docchat.agent.quote_mode import earlier_questions
from docchat.agent.trace import step
from docchat.cli import open_chat, parse
from docchat.events import Notice, Output, Replied, ToolFinished, ToolStarted
from tests.talking import events, perform


def test_saving_a_file_removes_only_its_outputs_and_for_good(groq, fake):
    """Whoever made the call and however the path was spelled; a listing of its name stays."""
    Path("a.md").write_text("The old fee is forty.")
    Path("data.md").write_text("Other facts. " * 40)
    chat = groq(fake.call("cat", path="./a.md"), fake.call("grep", pattern="fee"), "Read.")
    chat.session.start_saving()
    for line in ("/cat data.md", "/grep old", "/grep fee a.md:1", "/search fee", "/ls", "Read it"):
        chat.send_message(line)
    assert json.dumps(chat.messages).count("is forty") == 5
    chat.session.note_saved_file("a.md")
    resumed = open_chat(parse(["--continue"]))
    for messages in (chat.messages, resumed.messages):
        assert "is forty" not in json.dumps(messages)
        assert "Other facts" in messages[0]["content"] and "a.md\n" in messages[4]["content"]
    resumed.close()


async def test_a_file_saved_during_a_turn_leaves_the_context_after_it(groq, fake):
    """What that very turn read goes too, and the note does not come between a call and its result."""
    chat = groq(fake.call("cat", path="notes.md"), "Read.")
    async for event in chat.stream("Read it"):
        if isinstance(event, ToolStarted):
            chat.session.note_saved_file("notes.md")
    assert [message["role"] for message in chat.messages] == ["user", "assistant", "tool", "assistant", "user"]
    assert "Maria" not in json.dumps(chat.messages)


@pytest.mark.parametrize("question", ["Why?", "Why? " * 20_000], ids=["trimmed", "forced to fit"])
def test_outputs_trimmed_for_a_failed_request_come_back(groq, fake, question):
    """The context is just as it was."""
    chat = groq("Read.")
    fake.always = fake.error(401, "Invalid API Key")
    chat.send_message("Hello")
    for number in range(3):
        chat.messages += [
            {"role": "user", "content": "Some words.\n" * 500, "again": f"/cat {number}.txt"},
            {"role": "assistant", "content": "Seen."},
        ]
    before = copy.deepcopy(chat.messages)
    assert events(chat, question)[-1].error
    assert json.dumps(fake.requests[-1]).count("Some words") < 1500
    assert chat.messages == before


def test_a_summary_outlasts_the_request_that_fails_after_it(groq, fake):
    """So /retry does not pay for it again."""
    chat = groq("They spoke at length.", fake.error(401, "Invalid API Key"))
    chat.messages += [{"role": "user", "content": "word " * 3000}, {"role": "assistant", "content": "Ok"}]
    assert events(chat, "Hi")[-1].error
    assert [message["content"] for message in chat.messages] == [
        "Summary of the conversation so far:\nThey spoke at length."
    ]


def test_a_program_that_holds_the_list_sees_every_change(groq):
    """Through a question, a compaction, and its own list put in the place of the first."""
    chat = groq("Hello.", "They met.", "Again.")
    held = chat.messages
    chat.send_message("Hi")
    chat.send_message("/compact")
    assert held is chat.messages and len(held) == 1
    chat.messages = mine = []
    chat.send_message("Hi")
    assert [message["content"] for message in mine] == ["Hi", "Again."]


def test_quote_mode_leaves_no_calls_in_the_context_and_says_how_it_matched(chat, groq):
    """A model's answer has no match."""
    seen = events(chat, "Who owns the budget?")
    assert [message["role"] for message in chat.messages] == ["user", "assistant"]
    assert {(event.by, event.actor) for event in seen if isinstance(event, ToolStarted)} == {("model", "docchat")}
    assert [event.match for event in seen if isinstance(event, Replied)] == ["sure"] == [seen[-1].match]
    assert events(chat, "How tall is a giraffe?")[-1].match == "none"
    assert events(groq("Hello."), "Hi")[-1].match is None


def test_quote_mode_sees_a_resumed_conversation_and_traces_its_steps(chat):
    """A follow-up can then build on the earlier question."""
    chat.session.start_saving()
    chat.send_message("Who owns the budget?")
    chat.close()
    resumed = open_chat(parse(["--continue"]))

    async def work(turn):
        """Look back, as a step."""
        with step(turn, "Recall") as detail:
            (detail.text,) = earlier_questions(turn)

    perform(resumed, work)
    finished = [event for event in resumed.session.transcript if isinstance(event, ToolFinished)]
    assert finished[-1].sent == "Who owns the budget?"
    resumed.close()


def test_events_say_what_a_screen_needs_without_their_wording(chat):
    """A row's outcome, a notice's kind, and whether an error has been shown."""
    rows = [event for event in events(chat, "/each * Who owns the budget?") if isinstance(event, Output)]
    assert [row.answers[0].outcome for row in rows[1:]] == ["unread", "answered", "not_found"]
    assert [citation.status for citation in rows[2].answers[0].citations] == ["verified"]
    assert [event.kind for event in events(chat, "/grep launch") if isinstance(event, Notice)] == ["coverage"]
    assert [events(chat, line)[-1].is_error_shown for line in ("/calculate 1/0", "/cat absent")] == [True, False]
