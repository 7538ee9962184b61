"""Quote mode on other people's words: names, follow-ups, tables, whole quotes, and knowing when it is not sure."""

from pathlib import Path

import pytest

from docchat.answers.rows import rows_of
from docchat.search import Hit
from tests.searching import use_models, write
from tests.talking import events

OFFICE = Path(__file__).parents[1] / "test_projects" / "office"
WRAPPED = (
    "3. Deposit\nThe tenant shall lodge a deposit of two months' rent with Mr. J. Okafor or the\n"
    "Agent before moving in. Pets are welcome.\n4. Repairs\nThe landlord mends the roof."
)
PERKS = "While you work here, you shall be eligible to:\n(a) join the pension;\n(b) borrow a bicycle.\n\nLunch is free."
STATEMENT = """# {name} annual report

## Income statement

In millions of dollars:

| | 2022 | 2021 |
|---|---|---|
| Revenue | {now} | {before} |
| Cost of revenue | 40 | 35 |
| Net income | 17 | 12 |
"""


def contract(employer, person, salary, law):
    """Write an employment contract that names its parties only in the preamble."""
    clauses = [
        f"Salary. The Company shall pay the Executive a base salary of ${salary} a year.",
        "Vacation. The Executive may take four weeks of vacation in each year.",
        f"Governing Law. This Agreement is governed by the laws of the State of {law}.",
        *(f"{topic}. The rules on {topic.lower()} are in the handbook." for topic in TOPICS),
    ]
    preamble = f"This Agreement is made on 4 May 2021 between {employer}, Inc. and Ms. {person}."
    return "\n\n".join(["EMPLOYMENT AGREEMENT", preamble, *(f"({n}) {text}" for n, text in enumerate(clauses, 1))])


TOPICS = ("Travel", "Expenses", "Training", "Equipment", "Conduct", "Inventions", "Records")


@pytest.fixture(params=["words alone", "with models"])
def ask(request, chat):
    """Ask in one conversation, without the local models and then with them."""
    if request.param == "with models":
        use_models()
    return lambda question: events(chat, question)[-1]


def first(ended):
    """Give the first citation's file and quote, which must have passed the check."""
    citation = ended.citations[0]
    assert citation.status == "verified"
    return citation.place.path, citation.place.quote


@pytest.mark.parametrize(
    "name, text, question, quote",
    [
        (
            "a.txt",
            WRAPPED,
            "How much is the deposit?",
            "The tenant shall lodge a deposit of two months' rent with Mr. J. Okafor or the Agent before moving in.",
        ),
        ("a.md", "## Parking\n\nUse the yard.\n\n## Food\n\nBring some.", "Where is parking?", "Use the yard."),
        ("a.csv", "item,price\nkettle,30\ntoaster,45\nlamp,12", "What is the price of the toaster?", "toaster,45"),
        (
            "a.py",
            'def shred(path):\n    """Wipe it."""\n\n\nx = 1',
            "What does shred do?",
            'def shred(path): """Wipe it."""',
        ),
        ("a.txt", "公司位于上海。租金每月五千元。可以养宠物。", "租金每月是多少？", "租金每月五千元。"),
        (
            "a.txt",
            "Monks built a mill. It burned in 1740.",
            "When did the mill burn?",
            "Monks built a mill. It burned in 1740.",
        ),
        ("a.txt", "Tea is served. Guinevere chairs it.", "What does Guinevre chair?", "Guinevere chairs it."),
        ("a.txt", PERKS, "What am I eligible to do?", " ".join(PERKS.split()[:-3])),
        (
            "a.txt",
            "Tarn Joinery Inc. Holdings owns the mill.",
            "Who owns the mill?",
            "Tarn Joinery Inc. Holdings owns the mill.",
        ),
        (
            "a.txt",
            "Form 1\n\n4 Mill Lane, Leeds\n(Address of head office)",
            "Address of the head office?",
            "4 Mill Lane, Leeds (Address of head office)",
        ),
    ],
)
def test_a_quote_is_whole(chat, name, text, question, quote):
    """In wrapped prose, under a heading, in a table, in code, in Chinese, with its list, and on a form."""
    write({name: text})
    assert first(events(chat, question)[-1]) == (name, quote)


def test_an_endless_sentence_is_cut_between_words(chat):
    """The quote holds the match, adds nothing, and keeps to its limit."""
    text = "lorem ipsum " * 60 + "walrus tusks " + "lorem ipsum " * 30
    write({"a.txt": text})
    _, quote = first(events(chat, "walrus tusks")[-1])
    assert "walrus tusks" in quote and len(quote) <= 700 and f" {quote} " in f" {text}"


def test_names_choose_the_contract_and_follow_ups_keep_it(ask):
    """The files' names say nothing, and everyday words find the formal ones."""
    write(
        {
            "1.txt": contract("Tarn", "Ada Okafor", "91,000", "Ohio"),
            "2.txt": contract("Vela", "Bea Lund", "72,000", "Utah"),
        }
    )
    law = ask("Which law applies to the Vela agreement?")
    assert first(law) == ("2.txt", "(3) Governing Law. This Agreement is governed by the laws of the State of Utah.")
    assert len(law.citations) == 1 and law.match == "sure"
    assert "91,000" in first(ask("how much does Okafor make"))[1]
    assert "72,000" in first(ask("and Lund?"))[1]
    assert first(ask("how much holiday does she get"))[0] == "2.txt"
    assert "Tarn, Inc. and Ms. Ada Okafor" in first(ask("who are the parties to the Tarn agreement"))[1]
    stranger = ask("what is Zofia Nowak's salary")
    assert stranger.match == "none" and not stranger.citations and "Zofia Nowak" in stranger.text
    rows = ask("/each [12].txt governing law").data
    assert ["Ohio" in rows[0]["answer"], "Utah" in rows[1]["answer"]] == [True, True]


def test_a_figure_comes_from_its_row_and_column(ask):
    """With its header and scale, for the company and the year that are asked about."""
    write(
        {
            "tarn.md": STATEMENT.format(name="Tarn", now=120, before=95),
            "vela.md": STATEMENT.format(name="Vela", now=64, before=58),
        }
    )
    revenue = ask("tarn sales in FY22")
    assert revenue.match == "sure" and revenue.text.startswith("**120** · Revenue, 2022, in millions")
    assert "2022 | 2021" in revenue.text and len(revenue.citations) == 1
    assert ask("and the year before?").text.startswith("**95**")
    assert ask("what about vela").text.startswith("**58**")
    assert ask("What was Orbix's revenue in 2022?").match == "none"
    assert ask("tarn revenue in 2015").match != "sure"


ACCOUNTS = """# Tarn annual report

## Purchase of Vela

The price was allocated as follows:

| | In millions |
|---|---|
| Cash and cash equivalents | $23 |
| Accounts payable | 7 |

## Balance sheet

| In millions | 2022 | 2021 |
|---|---|---|
| Current assets: | | |
| Cash and cash equivalents | $48 | $25 |
| Receivables, net of allowance of $2 | 41 | 27 |
| Current liabilities: | | |
| Accounts payable | 24 | 13 |

## Cash flows

| In millions, except per share data | 2022 | 2021 |
|---|---|---|
| Net income | $90 | $80 |
| Changes in working capital: | | |
| Receivables | (14) | (6) |

## Regions

| In millions | North | South | Total |
|---|---|---|---|
| Year 2021 | | | |
| Freight | $100 | 200 | 300 |
| Year 2022 | | | |
| Freight | $11 | 22 | 33 |

## Loans

| In millions | 2022 |
|---|---|
| Debt (principal) | $251 |
| Debt (after fees) | 246 |
"""


def test_of_rows_with_one_label_the_whole_companys_latest_answers(ask):
    """A purchase's allocation, a change in the figure and an older year are passed over. A tie is no sure answer."""
    write({"tarn.md": ACCOUNTS})
    expected = {
        "how much cash does tarn have": "$48",
        "tarn accounts payable": "24",
        "tarn receivables": "41",
        "tarn freight in the north": "$11",
        "tarn freight 2021": "300",
    }
    assert {question: ask(question).text.split("**")[1] for question in expected} == expected
    assert ask("tarn debt").match == "unsure"
    assert ask("tarn us net income").match != "sure"
    assert ask("tarn accounts payable in 2019").match != "sure"
    assert not ask("tarn net income per share").text.startswith("**")


def test_a_name_that_one_file_uses_keeps_the_search_to_it(ask):
    """Though it is in neither that file's title nor its opening, and another file has the question's other words."""
    filler = "\n\n".join(f"## Part {number}\n\n{'Tea is brewed with care. ' * 20}" for number in range(8))
    method = "## Method\n\nWe call it the model named BREWNET, and train BREWNET daily."
    write(
        {
            "1.md": f"{filler}\n\n{method}\n\n## Set-up\n\nEach batch has a size of 32.",
            "2.md": "The batch size that we use is 64.",
        }
    )
    assert {citation.place.path for citation in ask("what batch size does brewnet use").citations} == {"1.md"}


def test_a_quote_does_not_run_into_a_table(chat):
    """A lead-in is quoted without the header under it, and is no sure answer."""
    write({"a.txt": "The walrus levies were as follows:\n(In euros)\nItem | 2022 | 2021\nRent | 40 | 35"})
    ended = events(chat, "what were the walrus levies")[-1]
    assert (first(ended)[1], ended.match) == ("The walrus levies were as follows:", "unsure")


def test_a_second_table_does_not_take_the_first_ones_header():
    """A reader may take two tables for one, with the second's caption as a row between them."""
    text = "Fees were:\n | 2022 | 2021\nRent | 40 | 35\nChanges were as follows:\nOpening |  | 35"
    rent, opening = rows_of(Hit("a.pdf", 1, 1, 5, text, header=" | 2022 | 2021"))
    assert (rent.columns, rent.lead_in.strip()) == (["", "2022", "2021"], "Fees were:")
    assert (opening.columns, opening.group, opening.lead_in) == ([], "", "Changes were as follows:")


def test_an_identifier_chooses_one_of_many(ask):
    """And one that the folder lacks is declined."""
    write(
        {f"scan{n}.txt": f"Invoice INV-{700 + n}\n\nWork was done.\n\nThe total due is {n}5 pounds." for n in range(12)}
    )
    assert first(ask("What is the total due on invoice INV-709?")) == ("scan9.txt", "The total due is 95 pounds.")
    assert ask("What is the total due on invoice INV-999?").match == "none"


def test_copies_take_one_place(chat):
    """The one file that differs is still found."""
    write(
        {f"copy {n}.txt": "The holiday allowance is 25 days." for n in range(40)}
        | {"memo.txt": "Our holiday allowance rises."}
    )
    assert {hit["path"] for hit in events(chat, "/search holiday allowance")[-1].data} == {"copy 0.txt", "memo.txt"}


@pytest.mark.parametrize(
    "question", ["How tall is a giraffe?", "Who owns the lighthouse?", "What colour is the office?"]
)
def test_one_shared_word_is_no_sure_answer(ask, question):
    """An unsure answer says so first."""
    ended = ask(question)
    assert ended.match in ("none", "unsure") and ("I found nothing" in ended.text or "I am not sure" in ended.text)


def test_each_contract_gives_its_own_sentence_or_nothing(chat):
    """A file that only uses the question's words in another sense gives no sure answer."""
    shared = "The warranty period is 12 months.\nNotices go to the registered office.\n"
    clauses = ["Either side may leave on ninety days' notice.", "The notice period is 30 days.", ""]
    write({f"c/{number}.txt": shared + clause for number, clause in enumerate(clauses)})
    rows = events(chat, "/each c/*.txt What is the notice period?")[-1].data
    answers = [row["answer"] for row in rows]
    assert clauses[0] in answers[0] and answers[1] == clauses[1] and rows[2]["match"] != "sure"


def test_questions_that_are_no_search_for_a_sentence(chat):
    """The files, a definition, a paper's authors and an overview."""
    write(
        {
            "README.md": "# Shop\n\nThis is a small shop for kettles.\n",
            "a.txt": "The Executive shall not compete with the Company.",
            "b.txt": 'The sum of all fees (the "Total Price") is due in May. This is a non-compete.',
            "tea.txt": "Brewing Tea at Altitude\nAda Okafor and Bea Lund\n\nAbstract\nWe boil water on hills.",
            "src/models.py": "from x import Kettle\n\n\nclass Kettle:\n    size = 2\n\n\nKettle()\n",
        }
    )
    listed = events(chat, "which contracts have a non-compete?")[-1]
    assert {citation.place.path for citation in listed.citations} == {"a.txt", "b.txt"}
    assert first(events(chat, "where is class Kettle defined")[-1]) == ("src/models.py", "class Kettle: size = 2")
    assert first(events(chat, "where is total price defined?")[-1])[0] == "b.txt"
    assert "Bea Lund" in first(events(chat, "who wrote the brewing tea paper")[-1])[1]
    overview = events(chat, "What is this folder about?")[-1]
    assert first(overview) == ("README.md", "This is a small shop for kettles.") and "notes.md" in overview.text


def test_code_is_read_as_code(ask):
    """A constant is found by its name, a class by its words, and a bar between types makes no table."""
    code = "MAX_URL_LENGTH = 512\n\n\nclass DigestAuth:\n    url: str | None = None\n    size: int | None = None\n"
    write(
        {
            "src/net.py": code
            + "\n\ndef check(url):\n    # Limit the URL length.\n    return len(url) < MAX_URL_LENGTH\n"
        }
    )
    assert first(ask("max url length"))[1] == "MAX_URL_LENGTH = 512"
    assert first(ask("where is digest auth implemented"))[1].startswith("class DigestAuth")


def test_it_is_the_document_last_asked_about(chat):
    """And the whole folder if there was none."""
    assert "5 files" in events(chat, "what is it about?")[-1].text
    events(chat, "Can Acme terminate?")
    assert first(events(chat, "what is it about?")[-1])[0] == "contracts/Acme MSA.txt"


def test_the_sample_office(new_chat):
    """A newcomer's first questions, with the local models."""
    use_models()
    chat = new_chat(root=OFFICE)
    expected = {
        "can we get out of the Acme deal early?": "terminate",
        "How much is the Dunmore rent?": "6,200",
        "What is the Cobalt fee?": "1,249.50",
        "how much did we spend on IT in Q3?": "26,848.50",
    }
    answers = {question: events(chat, question)[-1] for question in expected}
    assert {question: words for question, words in expected.items() if words not in answers[question].text} == {}
    assert "```sql" in answers["how much did we spend on IT in Q3?"].text


def test_a_files_words_never_become_markup_or_citations(chat):
    """A cell that looks like a link or a citation is shown as text, and the row stays the only source."""
    write({"a.md": "| Item | [notes.md:3] |\n|---|---|\n| Kettle | *30* |"})
    ended = events(chat, "kettle in @a.md")[-1]
    assert [citation.place.path for citation in ended.citations] == ["a.md"] and r"\*30\*" in ended.text
