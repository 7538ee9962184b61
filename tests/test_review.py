"""/review: its cells, its cost, and its export."""

import csv
import re
from pathlib import Path

import openpyxl
import pytest

from docchat.events import Output
from tests.talking import events

REVIEW = "/review deals/* What is the notice period? | Which law governs? | Who is the landlord?"
STATES = ["Ohio", "Utah", "Texas"]


def write_deals(number):
    """Write contracts that each have a notice period and a law, and give those by path."""
    Path("deals").mkdir()
    facts = {f"deals/{at:03}.txt": [f"{at + 10} days", STATES[at % 3]] for at in range(number)}
    for path, (period, state) in facts.items():
        Path(path).write_text(f"Supply deal\n\nThe notice period is {period}.\nThe law of {state} governs it.\n")
    return facts


def reader(body):
    """Play a model that answers the questions that it is asked from the one file that it is shown."""
    text = body["messages"][-1]["content"]
    path, period, state = re.search(r"(?s)File (.+?):\n.*period is (\d+ days).*law of (\w+)", text).groups()
    known = {"notice": f'{period} [{path}:3 "period is {period}"]', "law": f'{state} [{path}:4 "law of {state}"]'}
    questions = re.findall(r"(?m)^(\d\. |Question: )(.*)", text.rpartition("\n\n")[2])
    answers = [next((known[word] for word in known if word in question), "not found") for _, question in questions]
    return "\n".join(f"{mark * (len(answers) > 1)}{answer}" for (mark, _), answer in zip(questions, answers))


def test_each_contract_gets_its_row_for_one_request(groq, fake, folder):
    """There are more than a free key allows in a minute, and none is refused."""
    facts = write_deals(35)
    fake.limit()
    fake.always = reader
    ended = events(groq(), REVIEW)[-1]
    answers = {row["path"]: [cell["answer"] for cell in row["cells"]] for row in ended.data["rows"]}
    assert answers == {path: [*known, "not found"] for path, known in facts.items()}
    assert {citation.status for citation in ended.citations} == {"verified"}
    assert len(fake.requests) == 35 and not fake.refusals


def test_200_contracts_each_get_a_row_with_no_key(chat):
    """Each cell is from its own file, and a screen gets a source for each."""
    facts = write_deals(200)
    *seen, ended = events(chat, "/review deals What is the notice period? | Which law governs?")
    assert [row["path"] for row in ended.data["rows"]] == list(facts)
    for row in ended.data["rows"]:
        assert all(fact in cell["answer"] for fact, cell in zip(facts[row["path"]], row["cells"]))
    last = [event for event in seen if isinstance(event, Output)][-1]
    assert [str(answer.citations[0].place) for answer in last.answers] == ["deals/199.txt:3", "deals/199.txt:4"]


def test_only_a_new_or_unanswered_question_is_paid_for(groq, fake, folder):
    """A question that the model passed over says so."""
    write_deals(1)
    chat = groq('1. 10 days [deals/000.txt:3 "period is 10 days"]\n3. not found')
    cells = events(chat, REVIEW)[-1].data["rows"][0]["cells"]
    assert cells[1]["answer"] is None and "passed over" in cells[1]["error"]
    fake.always = reader
    cells = events(chat, REVIEW)[-1].data["rows"][0]["cells"]
    assert [cell["answer"] for cell in cells] == ["10 days", "Ohio", "not found"]
    assert "notice period?" not in fake.requests[1]["messages"][-1]["content"]
    assert events(chat, REVIEW)[-1].usage["requests"] == 0


def test_a_figure_that_its_quote_lacks_gets_no_tick_anywhere(groq, folder, clipboard):
    """Not in a pipe, in the data, in an export or on the clipboard."""
    write_deals(1)
    chat = groq('1. 45 days [deals/000.txt:3 "The notice period is"]\n2. Ohio\n3. not found')
    ended = events(chat, REVIEW)[-1]
    assert "✓" not in ended.text and "45 days  ≈ line 3 (unsure)" in ended.text
    assert [cell["match"] for cell in ended.data["rows"][0]["cells"]] == ["unsure", "unsure", None]
    chat.send_message("/export rows.csv")
    chat.send_message("/copy")
    with open("rows.csv", encoding="utf-8-sig") as file:
        (row,) = csv.DictReader(file)
    assert row["What is the notice period?"] == "45 days (unsure)" and row["status 1"] == "unsure"
    assert "45 days (unsure)" in clipboard[0]


def test_a_workbook_has_the_quotes_and_runs_nothing(groq, folder):
    """A file's name, a question and an answer are all text."""
    Path("=cmd.txt").write_text("The law of Ohio governs it.")
    chat = groq('1. Ohio [=cmd.txt:1 "law of Ohio"]\n2. =HYPERLINK("x")\x07')
    chat.send_message("/review =* Which law? | =A1")
    assert chat.send_message("/export Rows.XLSX") == "Saved Rows.XLSX."
    heading, row = openpyxl.load_workbook(Path("Rows.XLSX").open("rb")).active.rows
    assert [cell.value for cell in row[:6]] == [
        *("=cmd.txt", "Ohio", '=HYPERLINK("x")␇ (unsure)'),
        *("=cmd.txt:1", "law of Ohio", "verified"),
    ]
    assert heading[2].value == "=A1" and all(cell.data_type != "f" for cell in (*heading, *row))


@pytest.mark.parametrize("rest", ["notes.md Who? | When?", "notes.md | Who?|When? |", "notes.md\nWho?\nWhen?\nWho?"])
def test_questions_may_be_parted_in_several_ways(chat, rest):
    """Empty and repeated ones are dropped."""
    assert events(chat, f"/review {rest}")[-1].data["columns"] == ["Who?", "When?"]


def test_a_bad_line_is_told_what_is_wrong(chat):
    """It has no question, or too many."""
    assert chat.send_message("/review *.md | ").startswith("Usage: /review")
    assert "at most 12" in chat.send_message("/review *.md " + " | ".join(f"Q{at}?" for at in range(13)))


def test_a_quoted_row_of_a_table_names_its_columns(chat):
    """Its figures would otherwise have no years. The citation still quotes the row as the file has it."""
    Path("results.md").write_text("| Item | 2022 | 2021 |\n|---|---|---|\n| Revenue | 40 | 35 |\n| Rent | 7 | 6 |\n")
    [row] = events(chat, "/each results.md What was the revenue?")[-1].data
    assert row["answer"] == "Revenue | 2022: 40 | 2021: 35" and "40 | 35" in row["citations"][0]["quote"]
