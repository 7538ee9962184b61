"""/compare: every edit is found, and nothing that is only layout is called one."""

import json
import random
from pathlib import Path

import pytest

from docchat.compare import alignment
from docchat.conversations.records import from_record, plain, to_record
from docchat.events import Output
from docchat.tools.compare import compare
from docchat.tools.context import Context
from docchat.tools.registry import model_copy, tool_named
from docchat.ui.messages import Printout
from docchat.ui.render.output_blocks import PrintedBlock
from docchat.ui.themes import Palette
from docchat.utils.tokens import estimate
from tests import contract_pairs, samples
from tests.talking import events

pytestmark = pytest.mark.usefixtures("folder")
LEASE = "1. Rent is due monthly.\n\n2. Notice is ninety days.\n\n3. Repairs are as Section {} says{}."


def compared(old, new, names=("a.txt", "b.txt")):
    """Save two files and compare them."""
    for name, content in zip(names, (old, new)):
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    result = compare(*names)
    assert not result.error
    return result


def edits(result):
    """List the bracketed words of a redline."""
    lines = result.text.split("\n")
    return [lines[row][a:b] for row, marks in result.marks.items() for a, b, kind in marks if kind != "heading"]


@pytest.mark.parametrize("seed", range(12))
def test_generated_pairs_give_their_edits_and_nothing_else(seed):
    """Each side has its own format, wrapping, pages and quotes."""
    ((old_name, old), (new_name, new)), known = contract_pairs.pair(seed)
    assert contract_pairs.judged(compared(old, new, (old_name, new_name)).data, known) == ([], [])


@pytest.mark.parametrize(
    "old, new",
    [
        ("The non-exclusive termination fee", "The non-\nexclusive termi-\nnation fee"),
        ('It\'s the "fee" -- due', "It’s the “fee” — due"),
        ("Rent is\n\n<PAGE> 2\n\ndue.", "Rent is due."),
        ("Terms\n\n• No pets\n• No smoking", "# Terms\n\n- No **pets**\n- No _smoking_"),
        ("Item | Cost\nTea | 4", "| Item | Cost |\n|---|---|\n| Tea | 4 |"),
        ("ARTICLE I\nRent\n\nARTICLE II\nTerm", "1. Rent\n\n2. Term"),
        ("Pay: (a) rent; and (b) rates.", "Pay:\n(a) rent; and\n(b) rates."),
        ("租金每月支付。", "租金每\n月支付。"),
        ("W I T N E S S E T H:", "WITNESSETH:"),
        ("Company-paid, unable", "**Company**-paid, _un_**able**"),
        ("", ""),
    ],
)
def test_layout_is_no_change(old, new):
    """In either direction."""
    assert compared(old, new).data == [] and compared(new, old, ("c.txt", "d.txt")).data == []


@pytest.mark.parametrize(
    "old, new, expected",
    [
        ("Fees:\n1.5 Million is due.", "Fees:\n2.5 Million is due.", ["[-1.5-]", "{+2.5+}"]),
        ("Pay in\n30\ndays.", "Pay in\n60\ndays.", ["[-30-]", "{+60+}"]),
        ("(1) A\n(2) In one\n(1) Year.", "(1) A\n(2) In one\n(2) Year.", ["[-(1)-]", "{+(2)+}"]),
        ("The sum is 1,000 now.", "The sum is 1.000 now.", ["[-1,000-]", "{+1.000+}"]),
        ("The balance is:\n-5 now.", "The balance is:\n5 now.", ["[---]"]),
        ("She is not able to go.", "She is notable to go.", ["[-not able-]", "{+notable+}"]),
        ("He may re-sign today.", "He may resign today.", ["[-re-sign-]", "{+resign+}"]),
        ("It is 5 m² in all.", "It is 5 m³ in all.", ["[-²-]", "{+³+}"]),
        ("Rent | 5 |  | paid", "Rent |  | 5 | paid", ["{+| ∅+}", "[-| ∅-]"]),
    ],
)
def test_what_only_looks_like_layout_is_a_change(old, new, expected):
    """A figure at the start of a line is no clause number, and a hyphen within a line is meant."""
    assert sorted(edits(compared(old, new))) == sorted(expected)


@pytest.mark.parametrize(
    "number, tail, kinds, aside",
    [
        (3, "", ["added"], "a reference to 2 became 3"),
        (2, "", ["added"], "a reference still says 2, but that clause is now 3"),
        (1, "", ["added", "changed"], ""),
        (3, " of the Act", ["added", "changed"], ""),
    ],
)
def test_a_reference_may_follow_a_renumbering_and_nothing_else(number, tail, kinds, aside):
    """One that follows is listed apart, one that is left behind is pointed out, and any other edit is a change."""
    old = LEASE.format(f"2{tail}", "")
    new = "1. No pets are allowed.\n\n" + LEASE.replace("3.", "4.").replace("2.", "3.").replace("1.", "2.")
    result = compared(old, new.format(f"{number}{tail}", ""))
    assert [change["change"] for change in result.data] == kinds and aside in result.text


def test_a_clause_that_moved_and_changed_is_both():
    """A program that looks only at "changed" still sees the figure."""
    clause = "The deposit is ${} and is held by the agent until the end."
    rest = "Rent is due monthly. No pets are allowed. Notice is ninety days."
    result = compared(f"{clause.format(500)} {rest}", f"{rest} {clause.format(900)}")
    assert [change["change"] for change in result.data] == ["moved", "changed"]
    assert edits(result) == ["[-500-]", "{+900+}"]


def test_long_repetitive_text_is_aligned_across_windows(monkeypatch):
    """The one edit is all that is found."""
    monkeypatch.setattr(alignment, "WINDOW", 40)
    lines = ["Rent is due.", "Rates are due.", "So is tax."] * 200
    assert edits(compared("\n".join(lines), "\n".join([*lines[:301], "No pets.", *lines[301:]]))) == ["{+No pets.+}"]


def test_different_words_are_never_called_the_same():
    """Whatever the alignment, each word that only one side has is shown."""
    rng = random.Random(1)
    for trial in range(40):
        old = rng.choices(["rent", "Due", "not", "5", "end.", "\n", "\n\n", "so;"], k=rng.choice([20, 900]))
        new = [word for word in old if rng.random() > 0.1]
        new.insert(rng.randrange(len(new)), "walrus")
        assert "walrus" in "".join(edits(compared(" ".join(old), " ".join(new), (f"a{trial}.txt", f"b{trial}.txt"))))


def test_code_keeps_its_marks_and_indents():
    """What is layout in prose is meaning here."""
    result = compared("if a:\n    b = c * d\n    e()", "if a:\n    b = c ** d\ne()", ("a.py", "b.py"))
    assert [change["after"]["line"] for change in result.data] == [2, 3]


def test_rows_are_compared_whatever_their_order_separator_or_format():
    """Columns may be re-ordered too, and a decimal comma is the same number."""
    workbook = samples.xlsx(Pay=[["id", "name", "pay"], [1, "Al", 10.5], [2, "Bo", 7], [3, "Cy", 9]])
    result = compared(workbook, "name;id;pay\r\nDi;4;3\r\nBo;2;8\r\n;;\r\nAl;1;10,50\r\n", ("a.xlsx", "b.csv"))
    assert edits(result) == ["{+Di | 4 | 3+}", "[-7-]", "{+8+}", "[-3 | Cy | 9-]"]
    assert result.data[1]["before"] == {"path": "a.xlsx", "page": 1, "line": 3, "text": "2 | Bo | 7"}


def test_a_new_column_or_sheet_and_a_repeated_row_are_changes():
    """A column is one change, and not one in every row."""
    old = samples.xlsx(Pay=[["id", "pay"], [1, 5], [1, 5]])
    new = samples.xlsx(Pay=[["id", "team", "pay"], [1, "IT", 5]], Notes=[["Draft"]])
    assert edits(compared(old, new, ("a.xlsx", "b.xlsx"))) == ["{+team | IT+}", "[-1 | 5-]", "{+Draft+}"]


def test_a_column_at_the_end_and_respelled_dates_change_no_row():
    """The header is changed only in its letter case."""
    result = compared(
        "id,day,sum\n1,2024-03-15,1200.5", 'ID,day,sum,ok\n1,15/03/2024,"1,200.50",yes', ("a.csv", "b.csv")
    )
    assert edits(result) == ["{+ok | yes+}", "[-id-]", "{+ID+}"]


def test_a_page_that_could_not_be_read_is_named():
    """And the documents are not called the same."""
    result = compared(samples.docx("Rent is due."), samples.pdf("Rent is due.", samples.SCAN), ("a.docx", "b.pdf"))
    assert "in the parts that could be read" in result.text and "b.pdf p.2 has no text" in result.notices[0]


@pytest.mark.parametrize(
    "other, cause", [(".env", "secrets"), ("../a", "outside"), ("src", "folder"), ("x.md", "x.md")]
)
def test_bad_paths_are_refused_by_cause(other, cause):
    """On either side."""
    assert cause in compare("notes.md", other).error and cause in compare(other, "notes.md").error


def test_the_models_copy_fits_and_counts_what_it_leaves_out(folder):
    """The user's copy is whole."""
    compared(*("\n".join(f"Fee {n} is ${n + more}." for n in range(3000)) for more in (0, 7000)))
    result = tool_named("compare").call({"old": "a.txt", "new": "b.txt"}, Context(folder, room=400))
    sent = model_copy(result, 400)
    assert estimate(sent) <= 400 and f"the last {3000 - sent.count('Changed'):,} changes" in sent
    assert str(result).count("Changed") == len(result.data) == 3000


def test_the_command_takes_spaces_opens_both_places_and_is_coloured(chat):
    """The marks outlast saving the conversation."""
    Path("MSA v2.md").write_text("# Master services agreement\nEither party may terminate on ten days' written notice.")
    shown = events(chat, "/compare contracts/Acme MSA.txt MSA v2.md")
    (output,) = [event for event in shown if isinstance(event, Output)]
    assert {str(place) for place in output.places.values()} == {"contracts/Acme MSA.txt:3", "MSA v2.md:2"}
    assert from_record(json.loads(json.dumps(to_record(output), default=plain))).marks == output.marks
    line = PrintedBlock(Printout("/compare", output)).draw(100, Palette()).lines[-1]
    colours = {line.plain[span.start : span.end]: span.style.color.name for span in line.spans if span.style}
    assert colours["[-ninety-]"] == "red" and colours["{+ten+}"] == "green"


@pytest.mark.parametrize(
    "question",
    [
        "compare @lease/v1.txt with @lease/v2.txt",
        "What changed between @lease/v1.txt and v2?",
        "diff v1 and v2",
        "what's different between these two in @lease",
        "How does v1 differ from v2?",
        "Can you show me the differences between lease v1 and lease v2",
    ],
)
def test_plain_words_reach_it_in_quote_mode(chat, question):
    """By mention, by name, or as a folder's only two."""
    Path("lease").mkdir()
    compared("Rent is $5.", "Rent is $6.", ("lease/v1.txt", "lease/v2.txt"))
    ended = events(chat, question)[-1]
    assert "$[-5-]{+6+}" in ended.text and len(ended.citations) == 2 and ended.data[0]["change"] == "changed"


def test_a_question_that_compares_facts_is_still_searched(chat):
    """Only files are redlined."""
    assert events(chat, "compare the launch and the budget")[-1].tool_calls[0]["name"] != "compare"


def test_a_model_can_call_it(groq, fake):
    """And is sent the redline."""
    compared("Rent is $5.", "Rent is $6.")
    groq(fake.call("compare", old="a.txt", new="b.txt"), "The rent rose.").send_message("What changed?")
    assert "$[-5-]{+6+}" in fake.requests[1]["messages"][-1]["content"]
