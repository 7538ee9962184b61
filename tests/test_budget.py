"""Staying inside a free key's limits, and using a paid key's."""

import base64
import copy
import io
import json
import random
from pathlib import Path

import pytest
from PIL import Image

from tests import fake_rules, samples
from tests.talking import events

WORDS = "party shall provide notice under agreement within days fees services terms invoice data".split()


def prose(length, seed=1):
    """Make lines of contract-like words, about so many characters in all."""
    chance = random.Random(seed)
    return "\n".join(" ".join(chance.choices(WORDS, k=11)) + "." for _ in range(length // 80))


def is_summary(body):
    """Tell whether a request asks for a summary."""
    return body["messages"][0]["content"].startswith("Summarise")


def too_large(fake):
    """List the refusals that waiting would not have cured."""
    return [refusal for refusal in fake.refusals if "too large" in refusal]


def test_thirty_turns_over_large_files_are_all_answered(groq, fake):
    """They read a 1 MB file and a 100-page PDF; the history compacts by itself, and says so."""
    fake.limit()
    Path("big.txt").write_text(prose(1_000_000))
    Path("long.pdf").write_bytes(samples.pdf(*(prose(2000, page) for page in range(100))))

    def model(body):
        """Read something, then answer at some length."""
        last = body["messages"][-1]
        if is_summary(body) or last["role"] == "tool":
            return "They discussed notice." if is_summary(body) else "Answered. " + prose(900)
        number = int(last["content"].split()[-1])
        return [
            fake.call("cat", path="big.txt"),
            fake.call("cat", path="long.pdf", range=f"p.{number}-100"),
            fake.call("grep", pattern="notice", path="big.txt"),
        ][number % 3]

    fake.always, chat = model, groq()
    chat.send_message("/cat big.txt")
    chat.send_message("/cat long.pdf")
    ends = [events(chat, f"Question {number}")[-1] for number in range(30)]
    assert all(ended.text.startswith("Answered.") and not ended.tool_calls[0]["error"] for ended in ends)
    assert not too_large(fake) and any("compacted" in notice for ended in ends for notice in ended.notices)
    assert "To see it again: /cat big.txt" in json.dumps(fake.requests)


def test_list_read_answer_never_waits_even_late_in_a_conversation(groq, fake):
    """With a minute between questions, each turn fits in its minute."""
    fake.limit()
    Path("big.txt").write_text(prose(100_000))
    chat = groq()
    fake.always = lambda body: "Notice was discussed." if is_summary(body) else steps.pop(0)
    for number in range(12):
        steps = [fake.call("ls"), fake.call("cat", path="big.txt"), prose(600)]
        chat.send_message(f"Question {number}")
        fake.clock.time += 60
    assert not fake.refusals


def test_a_question_answered_by_one_search_costs_at_most_4000_tokens(groq, fake):
    """Even where every passage is long and matches."""
    for number in range(12):
        Path(f"contract {number}.txt").write_text(prose(6000, number))
    groq(fake.call("search", query="notice agreement"), prose(400)).send_message("What notice is needed?")
    assert len(fake.requests) == 2 and fake.spent <= 4000


@pytest.mark.parametrize(
    "text",
    [prose(200_000), "提前九十天书面通知终止协议。" * 9000, '"\\\n' * 30_000],
    ids=["English", "Chinese", "escapes"],
)
def test_a_long_paste_or_file_never_wedges_the_conversation(groq, fake, text):
    """Each is cut to fit, the user is told, and the next question works."""
    fake.limit()
    fake.always, chat = "Noted.", groq()
    Path("big.txt").write_text(text)
    for _ in range(5):
        chat.send_message(f"/cat big.txt:{_ + 1}-" if "\n" in text else "/cat big.txt")
    ended = events(chat, text + " What now?")[-1]
    assert ended.text == "Noted." and any("too long" in notice for notice in ended.notices)
    assert fake.requests[-1]["messages"][-1]["content"].endswith("What now?")
    assert chat.send_message("And then?") == "Noted." and not too_large(fake)


def test_a_table_of_numbers_is_never_too_large_for_a_free_key(groq, fake):
    """Figures cost far more tokens than prose of the same length."""
    fake.limit()
    rows = "\n".join(f"2025-03-{day % 28 + 1:02},{day * 37},{day * 1.25}" for day in range(1, 2000))
    assert groq("Noted.").send_message(f"{rows}\nWhat is the total?") == "Noted." and not fake.refusals


def test_a_paid_key_gets_its_larger_context(groq, fake):
    """The first response's headers are enough."""
    fake.limit(tokens=250_000)
    Path("big.txt").write_text(prose(30_000))
    groq(fake.call("cat", path="big.txt"), "Read.").send_message("Read it")
    assert fake.sizes[1] > 30_000


def test_compact_summarises_in_pieces_and_a_failure_changes_nothing(groq, fake):
    """12,000 tokens of history pass through a limit of 8,000."""
    fake.limit()
    chat = groq("First part.", fake.error(401, "Invalid API Key"))
    chat.messages = [
        {"role": role, "content": f"mark{index} {prose(4000, index)}"}
        for index, role in enumerate(["user", "assistant"] * 6)
    ]
    before = copy.deepcopy(chat.messages)
    assert "not compacted" in chat.send_message("/compact") and chat.messages == before
    fake.requests.clear()
    fake.always = "\n".join(f"Line {number}." for number in range(9))
    summary = chat.send_message("/compact")
    assert len(summary.split("\n")) == 5 and len(chat.messages) == 1 and summary in chat.messages[0]["content"]
    assert all(f"mark{index}" in json.dumps(fake.requests) for index in range(12)) and not too_large(fake)


def test_the_vision_model_serves_a_question_and_two_follow_ups(groq, fake):
    """The image is upright and small; afterwards a note stands in, and it can be loaded again."""
    fake.limit()
    turned = Image.Exif()
    turned[0x0112] = 6
    Image.new("RGB", (3000, 2000)).save("photo.jpg", exif=turned)
    fake.always, chat = "I see.", groq()
    chat.send_message("/load_image photo.jpg")
    url = chat.messages[0]["content"][1]["image_url"]["url"]
    assert Image.open(io.BytesIO(base64.b64decode(url.split(",")[1]))).size == (853, 1280)
    for number in range(4):
        chat.send_message(f"Question {number}")
    answered = [each for each in fake.requests if each["messages"][-1]["content"].startswith("Question")]
    models = {each["messages"][-1]["content"]: each["model"][:4] for each in answered}
    assert list(models.values()) == ["qwen"] * 3 + ["open"] and "photo.jpg removed" in json.dumps(answered[-1])
    fake.script(fake.call("load_image", path="photo.jpg"))
    assert chat.send_message("Look again") == "I see." and fake_rules.images_in(fake.requests[-1])
    assert not too_large(fake)


def test_many_images_and_a_model_that_cannot_see(groq, fake, new_chat):
    """Only those that fit are sent, and a refusal of images costs them and not the question."""
    fake.limit()
    fake.always, chat = "I see.", groq()
    for number in range(5):
        Image.new("RGB", (9, 9)).save(f"{number}.png")
        chat.send_message(f"/load_image {number}.png")
    assert chat.send_message("Compare them") == "I see." and not too_large(fake)
    assert "The image 4.png" in json.dumps(fake.requests[-1])
    chat = new_chat(base_url=fake.url + "/v1")
    fake.script(fake.error(500, "image input is not supported"))
    chat.send_message("/load_image 0.png")
    assert "cannot see images" in events(chat, "What is it?")[-1].notices[0]


def test_a_paid_limit_is_remembered_for_the_next_start(groq, fake):
    """So a long first question is not cut to a free key's size."""
    fake.limit(tokens=250_000)
    groq("Hello.").send_message("Hi")
    assert not events(groq("Read."), prose(60_000))[-1].notices and fake.sizes[-1] > 55_000


def test_a_question_that_fails_leaves_the_history_as_it_was(groq, fake):
    """Even one so long that the history had made way for it."""
    chat = groq("Hello, Bo.", fake.error(401, "Invalid API Key"))
    chat.send_message("My name is Bo.")
    assert events(chat, prose(60_000))[-1].error
    assert [message["content"] for message in chat.messages] == ["My name is Bo.", "Hello, Bo."]


def test_mentioned_files_share_the_room(groq, fake):
    """The model sees the start of each."""
    for number in range(5):
        Path(f"{number}.txt").write_text(f"opening{number}\n{prose(10_000)}")
    groq("Alike.").send_message("Compare " + " ".join(f"@{number}.txt" for number in range(5)))
    assert all(f"opening{number}" in json.dumps(fake.requests[0]) for number in range(5))


def test_a_retired_vision_model_costs_only_the_images(groq, fake):
    """The notice names the setting, and the text model answers."""
    Image.new("RGB", (9, 9)).save("a.png")
    chat = groq(fake.error(404, "No such model", code="model_not_found"), "I cannot see it.")
    chat.send_message("/load_image a.png")
    ended = events(chat, "What is it?")[-1]
    assert ended.text == "I cannot see it." and "groq_vision" in ended.notices[0]
