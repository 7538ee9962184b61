"""The check of an answer: respelled quotes, computed results, figures, and the one correction."""

import json
from pathlib import Path

import pytest
from mcp import Client

from docchat.citations import Computation, check, check_all, source_lines
from docchat.citations.computed import Background
from docchat.console.printer import Printer
from docchat.conversations.markdown import as_markdown
from docchat.conversations.records import from_record, plain, to_record
from docchat.documents import Document
from docchat.documents.structure import LineSpan, Structure
from docchat.events import Replied, ToolFinished
from docchat.figures import unbacked
from docchat.mcp_server import make_server
from docchat.places import Place
from docchat.utils.job import Job
from tests.driving import running
from tests.talking import events

REPORT = """\
Notice is ninety (90) days. Payment is due in 30 days. The S&P 500 is the yardstick.
The lease began on the 4th day of March, 2021, and costs $4,500² a month.
The tenant may, if the landlord does not object in writing to it, keep a dog.
Die Frist beträgt vierzehn Tage. 押金为三万元。

(In thousands, except per share)

| Years ended May 31, | 2024 | 2023 |
|---|---|---|
| Total revenue (1) | $31,615,550 | $29,697,844 |
| Other income | 572 | (48) |
| Margin | 12.46% | 11.0% |

It fell 40 and 18 basis points, from 0.0005, in 1998 and 1999.
"""
REVENUE, NOTICE, LEASE = '[r.md:10 "Total revenue"]', '[r.md:1 "Notice is"]', '[r.md:2 "The lease began"]'
OTHER = '[r.md:11 "Other income"]'


@pytest.fixture
def report(folder):
    """The folder's library, with the report in it."""
    Path("r.md").write_text(REPORT, "utf-8")
    return folder.library


@pytest.mark.parametrize(
    "quote, status",
    [
        ("Total revenue … 572", "failed"),
        ("Total revenue: 572", "failed"),
        ("Total revenue €31,615,550", "failed"),
        ("Other income, €572", "failed"),
        ("Other income: 48", "failed"),
        ("Total revenue, 29,697,844, 31,615,550", "failed"),
        ("Total revenue 2024: 29,697,844", "failed"),
        ("The tenant may … keep a dog", "failed"),
        ('Notice is ninety", "due in 60 days', "failed"),
        ("Total revenue … 29,697,844", "verified"),
        ("Total revenue 31,615,550 29,697,844", "verified"),
        ("Total revenue: $31,615,550", "verified"),
        ("Total revenue 2023: $29,697,844", "verified"),
        ("Other income, $572, $(48)", "verified"),
        ("Other income: 572; Margin: 12.46%", "verified"),
        ('Notice is ninety" and "due in 30 days', "verified"),
        ("is the yardstick.\\nThe lease", "verified"),
        ("[t]otal revenue", "verified"),
        ("$31\u202f615\u202f550", "verified"),
        ("costs $4,500 a month", "verified"),
    ],
)
def test_spellings_of_a_quote(report, quote, status):
    """Faithful ones pass, and those that change the meaning fail."""
    assert [each.status for each in check_all(report, f'[r.md:1 "{quote}"]')] == [status]


def test_places_as_grep_prints_them_or_with_no_name(report):
    """Both are checked; one with no name is of a file cited beside it, or of one that was read."""
    citations = check_all(report, '[r.md:1@265 "Payment is due"] [line 3 "keep a dog"] [p.4 "keep a cat"]')
    assert [(each.place.path, each.status) for each in citations] == [("r.md", "verified")] * 2 + [("r.md", "failed")]
    assert check_all(report, '[p.4 "keep a dog"]', read=["notes.md", "r.md"])[0].place.line == 3


def test_a_citation_says_that_its_text_is_from_ocr(folder, monkeypatch):
    """Its status stays one of the three."""
    structure = Structure(ocr_lines=[LineSpan(1, 1, 1)])
    scan = Document(folder.workspace.file("notes.md"), "pdf", ["Yield 9%\nIt rose"], True, structure=structure)
    monkeypatch.setattr(folder.library, "read", lambda entry, job: scan)
    citation = check(folder.library, Place("notes.md", 1, quote="Yield 9%"))
    assert source_lines([citation]) == ['✓ [1] notes.md p.1:1 verified (read by OCR): "Yield 9%"']
    assert {"status": "verified", "note": "read by OCR"}.items() <= citation.as_json().items()
    assert check(folder.library, Place("notes.md", 1, quote="It rose")).reason == ""


@pytest.mark.parametrize(
    "answer, expected",
    [
        (f"Notice is 30 days {NOTICE}.", ["30"]),
        (f"Notice is thirty days {NOTICE}.", ["thirty"]),
        (f"Notice is 90 months {NOTICE}.", ["90"]),
        (f"There is a 90\u2011day notice. {NOTICE}", []),
        (f'Notice is 30 days {NOTICE}. Payment takes 30 days [r.md:1 "Payment is due"].', ["30"]),
        (f"It is **90 days**.\n\nSource: {NOTICE}", []),
        ('Notice is 90 days [r.md:1 "Notice is sixty"].', ["90"]),
        (f"In FY2024 it was $31.6 billion, up from about $30bn in the year to 31 May 2023 {REVENUE}.", []),
        (
            f"It was $31.6 million, €31.6 billion or $31.8 billion {REVENUE}.",
            ["$31.6 million", "€31.6 billion", "$31.8 billion"],
        ),
        (f"In 2022 it was $572 thousand, up 6.5% {REVENUE}.", ["2022", "$572 thousand", "6.5%"]),
        ('It was 12.5 percent [r.md:12 "Margin"], on a loss of $48,000 [r.md:11].', []),
        (f"It began on 2021-03-04 (Mar 4, 2021) at $4.5k a month {LEASE}.", []),
        (f"It began on 5 March 2021, or in April {LEASE}.", ["5 March 2021", "April"]),
        ('It is two weeks [r.md:4 "Die Frist"] and ¥30,000 [r.md:4 "押金"].', []),
        (f"1. See Section 4.2, p. 7 and lines 3-5 of the 10-K.\n2. Unlike the S&P 500, `x = 7` in Q3 {NOTICE}", []),
        ("There are 2 rules:\n- one\n- the other", []),
        (f"Three, all in writing: notice, payment and the yardstick {NOTICE}.", []),
        (f"Four, all in writing: notice, payment and the yardstick {NOTICE}.", ["Four"]),
        (f"**Step 1:** wait.\n**Reason 2:** it is 0-90 days, or about three months {NOTICE}.\n3️⃣ Go.", []),
        (f"It is three months, or about four months {NOTICE}.", ["three", "four"]),
        (f"**1. Notice** {NOTICE}\n**2. Rent**\nThose are 2 rules.", []),
        (rf"In FY23-24 it was **\$31.6** billion, or \(31{{,}}615{{,}}550\) {REVENUE}.", []),
        (f"In '23 it was $29+ billion, and in '22 $30+ million {REVENUE}.", ["22", "$30+ million"]),
        (f"It was `$31,516,550` {REVENUE}.", ["$31,516,550"]),
        (f"There are two totals, $31.6bn and $29.7bn {REVENUE}.", []),
        (f"There are three totals, $31.6bn and $29.7bn {REVENUE}.", ["three"]),
        ('It fell 0.4%, from 5 × 10⁻⁴, in 1998/99 [r.md:14 "It fell"].', []),
        ('It fell 40%, from 5 × 10^-3 [r.md:14 "It fell"].', ["40%", "5 × 10^-3"]),
        (f"From the table {REVENUE}:\n- Other income: $572,000\n- Margin: 12.5%\n- Tax: 11%", ["11%"]),
        (f"From the table {REVENUE}:\n- Other income: $527,000", ["$527,000"]),
        (f"| # | Line | $k |\n| 1 | Total revenue | 31,615,550 |\n| 2 | Other income | 572 |\n{REVENUE}{OTHER}", []),
        (f"| Total revenue | 572 |\n| Other income | 48 |\n{REVENUE}{OTHER}", ["572"]),
        (f"- Total revenue: $31.6bn, far above $572k\n- Other income: $572k\n{REVENUE}{OTHER}", []),
        (f"- **Sales** – $31.6bn\n- **Other income** – $31.6bn\n{REVENUE}{OTHER}", ["$31.6bn"]),
        ('| | FY23 | FY22 |\n| Other income | (48) | |\n[r.md:6 "In thousands"]', ["22"]),
        ('| Notice | 90 days |\n| Rent | $4,500 |\n[r.md:1-2 "Notice is"]', []),
        ('Notice is 30 days.\n[r.md:1-2 "Notice is"]', ["30"]),
    ],
)
def test_figures_against_what_is_cited(report, answer, expected):
    """Only those that the cited sentence or row does not give are listed."""
    spans = unbacked(report, answer, check_all(report, answer), Background(), Job())
    assert [answer[start:end] for start, end in spans] == expected


@pytest.mark.parametrize(
    "command, output, figure, is_backed",
    [
        ("31615550 / 29697844 - 1", "0.06457", "6.5%", True),
        ("31615550 - 29697844", "1917706", "$1.9 billion", True),
        ("31615550 - 29697844", "1917706", "$2.9 billion", False),
        ("77", "77", "77", False),
    ],
)
def test_figures_against_what_was_worked_out(report, command, output, figure, is_backed):
    """A result takes the scale of the cited row, and a bare number is no calculation."""
    answer = f"It rose by {figure} {REVENUE}."
    background = Background(results=[Computation("calculate", "", f"/calculate {command}", f'{{"result": {output}}}')])
    assert bool(unbacked(report, answer, check_all(report, answer), background, Job())) != is_backed


def test_a_result_of_table_is_cited_and_keeps_its_query(groq, fake):
    """It is in no file, yet is verified, backs its figure, and is saved with its query."""
    sql = "select count(*) as n, sum(cost) as total from t"
    chat = groq(
        fake.call("table", path="sales.csv", sql=sql), 'It is $14.75 [sales.csv "2|14.75"] [table "total: 14.75"].'
    )
    reply = events(chat, "What is the total?")[-2]
    assert [(each.status, each.query) for each in reply.citations] == [("verified", f"/table sales.csv {sql}")] * 2
    assert not reply.unsupported and "14.75" in reply.citations[0].result
    assert from_record(json.loads(json.dumps(to_record(reply), default=plain))) == reply


def test_one_note_names_the_quote_the_real_line_and_the_figure(groq, fake):
    """The correction replaces the draft, which stays in the trace."""
    draft = 'On 5 March [notes.md:3 "The launch is"]. It shuts [notes.md:3 "The office closes at five"].'
    chat = groq(draft, 'On 4 March [notes.md:3 "The launch is"].')
    seen = events(chat, "When?")
    note = fake.requests[1]["messages"][-1]["content"]
    assert all(words in note for words in ('closes at five"', '[notes.md:4 "The office closes at six."]', "5 March"))
    assert [event.stage for event in seen if isinstance(event, Replied)] == ["draft", "correction"]
    assert seen[-1].unsupported == ()
    assert any(draft in event.sent for event in chat.session.transcript if isinstance(event, ToolFinished))
    assert "5 March" not in as_markdown(chat.session.transcript)


def test_a_figure_that_stays_wrong_is_marked(groq, fake, capsys):
    """It goes back only once. The user's own figure needs no source."""
    answer = 'Not 45 but 30 days [Acme MSA.txt:3 "ninety days"].'
    printer = Printer()
    for event in events(groq(answer, answer), "Is notice 45 days?"):
        printer.draw(event)
    assert (event.unsupported, len(fake.requests)) == (("30",), 2)
    assert capsys.readouterr().out.endswith("Figures that no source backs:\n? Not 45 but 30[?] days.\n")


def test_a_notice_about_other_files_is_sent_once(groq, fake):
    """Unless a search finds nothing, when it may be the reason."""
    calls = [fake.call("grep", pattern=pattern) for pattern in ("launch", "North", "giraffe")]
    events(groq(*calls, "Done."), "Look.")
    results = [message["content"] for message in fake.requests[-1]["messages"] if message["role"] == "tool"]
    assert [".env" in result for result in results] == [True, False, True]


async def test_the_app_replaces_a_draft_marks_a_figure_and_opens_a_query(groq, fake):
    """A resumed conversation looks the same."""
    cited = '[sales.csv "14.75"]'
    query = fake.call("table", path="sales.csv", sql="select sum(cost) as total from t")
    chat = groq(query, f"Draft of $99 {cited}.", f"It is $14.75, or **$77** with tax {cited}.")
    async with running(chat) as ui:
        await ui.send("Total?")
        await ui.until(lambda: "$77[?] with tax [1✓]" in ui.log and "Draft of" not in ui.log)
        assert "? Figures that no source backs: $77" in ui.log and "computed by /table sales.csv" in ui.log
        live = ui.log
        ui.panes.chat_log.clear()
        ui.panes.chat_log.replay(chat.session.transcript)
        await ui.until(lambda: "$77[?]" in ui.log)
        assert "Draft of" not in ui.log and ui.log in live
        await ui.press("ctrl+o")
        await ui.until("(read all 2 rows of t)")


async def test_check_quote_knows_its_clients_results(folder):
    """A total is in no file, so it passes only once `table` has given it."""
    quoted = {"path": "sales.csv", "quote": "total: 14.75", "claim": "It is $14.75, not $16."}
    async with Client(make_server(folder)) as client:
        before = await client.call_tool("check_quote", quoted)
        await client.call_tool("table", {"path": "sales.csv", "sql": "select sum(cost) as total from t"})
        after = (await client.call_tool("check_quote", quoted)).content[0].text
    assert before.content[0].text.startswith("failed")
    assert after.startswith("verified: sales.csv\nnote: computed by /table") and after.endswith("unsupported: $16")
