"""/summarise, and the same request in plain words, with no key and with a model."""

import re
from pathlib import Path

import pytest

from docchat.events import Requested
from tests.talking import ScriptedDialog, events

TOPICS = ["Kettles", "Toasters", "Shipping", "Staff", "Factories", "Lawsuits"]


@pytest.fixture
def report(folder):
    """Write a report that takes a free key several minutes to read, and whose sentences all differ."""
    lines = ["# Tarn annual report", "## Forward-looking statements", "Nothing that we say here is any promise."]
    lines += ["## Business", "Tarn is a maker of kettles for hotels and ships. ~~We also sell hats to the navy.~~"]
    for topic in TOPICS:
        lines.append(f"## {topic}")
        lines += [f"The {topic.lower()} unit filled order {topic[0]}{at} before it was due." for at in range(220)]
    lines += ["## References", "Okafor wrote a long book about kettles in Leeds."]
    Path("Tarn report.md").write_text("\n\n".join(lines))


def reader(body):
    """Play a model that makes a point of the first sentence under each heading that it is shown."""
    sections = body["messages"][-1]["content"].split(" point")[1:]
    quotes = [re.search(r"(?m)^T(?:he|arn) .*?\.", section)[0] for section in sections]
    return "\n".join(f'- It went well. [Tarn report.md:1 "{quote}"]' for quote in quotes)


def orders_sent(requests):
    """List the orders that some requests hold, repeats included."""
    return [order for body in requests for order in re.findall(r"\w+ unit filled order \w+", str(body["messages"]))]


def test_with_no_key_each_section_is_quoted_and_boilerplate_is_not(chat, report):
    """It says what the company does, and what it left out."""
    ended = events(chat, "/summarise Tarn report.md")[-1]
    assert re.findall("### (.*)", ended.text) == ["Business", *TOPICS]
    assert "Tarn is a maker of kettles" in ended.text and not re.search("promise|hats|Okafor", ended.text)
    assert {citation.status for citation in ended.citations} == {"verified"}
    assert "7 of 7 sections" in ended.text and "Forward-looking statements, References" in ended.text


def test_in_a_pipe_a_long_reading_is_offered_and_nothing_is_paid_for_twice(groq, fake, report):
    """The quick reading reaches every section, the full one adds only the rest, and no request is refused."""
    fake.limit()
    fake.always, chat = reader, groq()
    quick = events(chat, "/summarise Tarn report.md")[-1]
    assert re.search(r"\d\d% of the text.*full reading takes.*minutes: /summarise --full Tarn", quick.notices[0])
    assert re.findall("### (.*)\n\n- ", quick.text) == ["Business", *TOPICS] and "% of the text" in quick.text
    full = events(chat, "/summarise --full Tarn report.md")[-1]
    assert "read all of the text" in full.text and {citation.status for citation in full.citations} == {"verified"}
    assert len(orders_sent(fake.requests)) == len(set(orders_sent(fake.requests))) == 220 * len(TOPICS)
    assert not fake.refusals
    fake.always = "Kettles."
    assert chat.send_message("What does it make?") == "Kettles."


async def test_a_chosen_full_reading_goes_on_after_it_is_stopped(groq, fake, report):
    """A new chat takes it up."""
    fake.always, chat = reader, groq()
    chat.session.talk_through(ScriptedDialog("full"))
    requests = 0
    async for event in chat.stream("/summarise Tarn report.md"):
        if isinstance(event, Requested) and (requests := requests + 1) == 3:
            chat.cancel()
    assert event.cancelled and "Stopped after 2 of" in event.notices[-1]
    paid = set(orders_sent(fake.requests[:2]))
    fake.requests.clear()
    ended = [event async for event in groq().stream("/summarise Tarn report.md --full")][-1]
    assert "read all of the text" in ended.text and not paid & set(orders_sent(fake.requests))


def test_a_failure_leaves_a_summary_that_says_how_little_was_read(groq, fake, report):
    """The sections that the model did not reach are quoted."""
    ended = events(groq(reader, fake.error(401, "Invalid API Key")), "/summarise --full Tarn report.md")[-1]
    assert "refused the key" in ended.error and re.search(r"read \d+% of the text", ended.text)
    assert "### Lawsuits\n\n> " in ended.text


def test_a_point_that_fails_its_check_is_left_out(groq, folder):
    """It has a false quote, a false figure, or no citation."""
    said = '- Ana has it [notes.md:3 "Ana owns"]\n- It is on 5 May [notes.md:3 "The launch is"]\n- All is well.'
    text = groq(said + '\n- It shuts at six [notes.md:1 "closes at six"]').send_message("/summarise notes.md")
    assert re.findall("(?m)^- .*", text) == ['- It shuts at six [notes.md:4 "closes at six"]'] and "3 points" in text


@pytest.mark.parametrize(
    "words", ['summarise @"Tarn report.md"', "Give me a summary of the Tarn report", 'tl;dr @"Tarn report.md"']
)
def test_plain_words_reach_it_with_and_without_a_model(chat, groq, fake, report, words):
    """The model is offered no tool for it."""
    fake.always = reader
    for each in (chat, groq()):
        assert each.send_message(words).startswith("**Summary of Tarn annual report")
    assert not any(body.get("tools") for body in fake.requests)


@pytest.mark.parametrize("words", ["summarise the budget in @notes.md", "summarise the notice period", "tl;dr"])
def test_a_topic_or_the_last_answer_is_left_to_the_model(groq, folder, words):
    """Neither is a whole document."""
    chat = groq("Hello.", "In short.")
    chat.send_message("Hi")
    assert chat.send_message(words) == "In short."


def test_what_has_no_summary_says_why(chat):
    """An empty, secret or missing file, a sheet, and a request for a table."""
    Path("empty.txt").touch()
    assert "no text" in events(chat, "/summarise empty.txt")[-1].error
    assert "secrets" in events(chat, "/summarise .env")[-1].error and events(chat, "/summarise absent.pdf")[-1].error
    assert "/table" in chat.send_message("/summarise sales.csv")
    assert "/review" in chat.send_message("make a table of the parties and the term for each contract")
