"""Citations checked against real files."""

import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from docchat.citations import check, check_all, source_lines, write
from docchat.citations.locator import locate
from docchat.errors import Cancelled
from docchat.places import Citation, Place
from docchat.utils.job import Job
from tests import samples

SEEDED = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=100,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
AWKWARD = (
    st.lists(
        st.sampled_from(
            [
                *"\"'[]()【】“”`*_|\\;,:.-–—…#<>&†² \t\xa0é不三。",
                "...",
                '"]',
                '"; b.md:2 "',
                '[b.md:2 "x"]',
                "```",
                "not",
                "word",
                "5",
                "1.5",
                "&amp;",
                "<b>",
                "](x)",
            ]
        ),
        min_size=1,
        max_size=12,
    )
    .map("".join)
    .filter(str.strip)
)


def checked(folder, source, quote, name="doc.md", **where):
    """Check a quote against a file with the given text."""
    Path(name).write_text(source, "utf-8")
    return check(folder.library, Place(name, quote=quote, **where))


@SEEDED
@given(
    st.lists(AWKWARD, min_size=1, max_size=3),
    st.sampled_from(["a.md", "a.csv", "a.html", "Bob's [final].txt", "10", "a]; b.txt", "see it.md"]),
)
def test_any_sentence_that_is_written_comes_back_verified(folder, sentences, name):
    """Quote mode relies on this, whatever the sentence and the file's name hold."""
    Path(name).write_text("first\n" + "\n\n".join(sentences) + "\n", "utf-8")
    places = [Place(name, None, 2 + 2 * index, 2 + 2 * index, words) for index, words in enumerate(sentences)]
    citations = check_all(folder.library, "\n\n".join(f"> {write(place)}" for place in places))
    assert [(each.place, each.status) for each in citations] == [(place, "verified") for place in places]


@pytest.mark.parametrize(
    "source, quote",
    [
        ("Text.\n¹The code is released.", "The code is released"),
        ("Ninety  days'\nwritten notice", "ninety days’ written notice."),
        ("conﬁdential", "Confidential"),
        ("termi-\nnation fee", "termination fee"),
        ("termi-\nnation fee", "termi- nation fee"),
        ("a well-\nknown fact", "a well\u2011known fact"),
        ("co\xadoperate", "cooperate"),
        ("1990–1995 — “so”", '1990-1995 -- "so"'),
        ("a **bold** `move` _here_", "a bold move here"),
        ("| a | b |\n|---|:-:|\n| 1 | 2 |", "a b 1 2"),
        ("> one\n> two", "one two"),
        ("a\\_b", "a_b"),
        ("see [the plan](p.md) now", "see the plan now"),
        ("wait... what", "wait… what"),
        ("one two three four", "…one [...] four…"),
        ("提前九十天\n书面通知。", "九十天书面通知"),
        ("３０ｋｇ", "30 kg"),
        ("The company's fee", "the company"),
        ("said—5 left", "5 left"),
        ("- 5 apples", "5 apples"),
        ("goods, including but not limited to tools, and land", "goods … and land"),
        ("}\n", "}"),
    ],
)
def test_what_matching_forgives(folder, source, quote):
    """Differences of form do not count."""
    assert checked(folder, source, quote).status == "verified"


@pytest.mark.parametrize(
    "source, quote",
    [
        ("on ninety days", "on thirty days"),
        ("may not sublet", "may sublet"),
        ("130 days", "30 days"),
        ("unable to", "able to"),
        ("un-\nable to", "able to"),
        ("non-refundable fee", "refundable fee"),
        ("is 1.5 m", "is 15 m"),
        ("is 15 m", "is 1.5 m"),
        ("is 1.5", "is 1"),
        ("1,500 men", "500 men"),
        ("is 1 5", "is 15"),
        ("is .5 m", "5 m"),
        ("is -5 now", "is 5 now"),
        ("is −5 now", "5 now"),
        ("is 5", "is -5"),
        ("-$5 net", "$5 net"),
        ("10-30 days", "30 days"),
        ("10² m", "102 m"),
        ("1½ m", "11/2 m"),
        ("you can't", "you can"),
        ("not able", "notable"),
        ("is_valid", "valid"),
        ("a < b", "a > b"),
        ("2*3", "23"),
        ("2 * 3", "2 3"),
        ("$5", "€5"),
        ("schön", "schon"),
        ("三十天", "十天"),
        ("30万", "30"),
        ("不得转让", "得转让"),
        ("租户不得转让", "租户…得转让"),
        ("合同130天", "30天"),
        ("अनुचित", "चित"),
        ("shall not pay", "shall … pay"),
        ("it doesn't ever pay", "it ... pay"),
        ("one two", "two … one"),
        ("shall not, without our written consent, assign", "shall … assign"),
        ("one " + "filler " * 99 + "two", "one … two"),
        ("text", "…"),
        ("text", "**"),
    ],
)
def test_what_matching_never_forgives(folder, source, quote):
    """A changed word or number fails."""
    citation = checked(folder, source, quote)
    assert (citation.status, citation.reason) == ("failed", "these words are not in the file")


def test_html_is_quoted_as_source_or_as_seen(folder):
    """Both give the source's line."""
    source = "<html><body>\n<p>Fish &amp; <b>chi</b>ps\n<a href='x'>daily</a></p>"
    found = [checked(folder, source, words, "a.html") for words in ("Fish & chips daily", "<a href='x'>daily")]
    assert [(str(each.place), each.status) for each in found] == [("a.html:2-3", "verified"), ("a.html:3", "verified")]


def test_csv_cells_are_separate_numbers(folder):
    """A comma between cells is no thousands mark, and one inside a cell still is."""
    quotes = ("North,7", "7,250", "7, 250", "1,500", "500")
    statuses = [checked(folder, 'North,7,250,"1,500"', words, "a.csv").status for words in quotes]
    assert statuses == ["verified"] * 4 + ["failed"]


@pytest.mark.parametrize(
    "claimed, corrected",
    [
        ((1, 1), (2, 2)),
        ((5, 5), (6, 6)),
        ((5, 7), (5, 7)),
        ((900, 900), (6, 6)),
        ((None, None), (2, 2)),
        ((5, 99), (6, 6)),
    ],
)
def test_the_location_is_corrected_to_the_nearest(folder, claimed, corrected):
    """A range that holds the quote is kept."""
    citation = checked(folder, "a\nthe fee\nb\nc\nd\nthe fee\ne\n", "the fee", line=claimed[0], end_line=claimed[1])
    assert (citation.place.line, citation.place.end_line) == corrected
    assert citation.version == folder.workspace.file("doc.md").version


def test_a_quote_runs_over_a_page_break_and_its_margins(folder):
    """Page numbers and running heads are passed over, but no line of the text is."""
    pages = ["Lease\nIntro\nThe tenant shall\n1", "Lease\npay a wellknown sum and\nnot\n2", "Lease\nsublet\n3"]
    Path("a.pdf").write_bytes(samples.pdf(*pages))
    document = folder.library.open("a.pdf")
    quotes = ("tenant shall pay", "a well-known sum", "sum and sublet")
    assert [str(locate(document, Place("", 3, quote=words), Job())) for words in quotes] == [
        "a.pdf p.1:3-4",
        "a.pdf p.2:2",
        "None",
    ]


def test_a_quote_is_found_across_the_blocks_of_a_big_file(folder):
    """It straddles the first block's end, far from where it was claimed."""
    Path("big.log").write_text("".join(f"entry {number} is fine\n" for number in range(1, 40_000)))
    line = list(folder.library.open("big.log").blocks())[1].first_line
    citation = check(folder.library, Place("big.log", line=39_000, quote=f"{line - 1} is fine entry {line}"))
    assert (citation.status, citation.place.line, citation.place.end_line) == ("verified", line - 1, line)


@pytest.mark.parametrize("name", ["Q3\u2011plan\u202fB.md", "q3-plan b.MD", "./a/Q3-plan B.md", "Q3-plan B"])
def test_a_unique_short_name_resolves(folder, name):
    """Models drop folders and write special hyphens and spaces."""
    os.mkdir("a")
    Path("a/Q3-plan B.md").write_text("text")
    assert check(folder.library, Place(name, line=1)).place.path == "a/Q3-plan B.md"


@pytest.mark.parametrize("where", [{}, {"line": 1}, {"quote": "DATABASE_PASSWORD"}, {"quote": "wrong"}])
def test_secrets_and_outside_files_cannot_be_probed(folder, tmp_path, where):
    """They fail exactly as a missing file does."""
    (tmp_path / "outside.md").write_text("DATABASE_PASSWORD")
    Path("src/deploy.txt").write_text("DATABASE_PASSWORD\n-----BEGIN PRIVATE " + "KEY-----\nMIIEvQIBADAN")
    os.symlink(".env", "memo.txt")
    os.symlink(tmp_path / "outside.md", "link.md")
    for name in (
        "gone.md",
        ".env",
        ".ENV",
        "memo.txt",
        "link.md",
        "../outside.md",
        str(tmp_path / "outside.md"),
        "deploy.txt",
        "src/deploy.txt",
        "src",
        "",
        "other/notes.md",
        "x" * 5000,
        "a\0b",
        "\ud800",
    ):
        assert check(folder.library, Place(name, **where)) == Citation(Place(name, **where), "failed", "no such file")


@pytest.mark.parametrize("cited, real", [("fees.md", "fees.md.bak"), (".env", ".env.example")])
def test_a_missing_file_is_not_taken_for_a_longer_name(folder, cited, real):
    """Only a name with no extension may stand for one that has one."""
    Path(real).write_text("The fee is 100 dollars.")
    assert [check(folder.library, Place(name, None, 1, 1, "fee is 100")).status for name in (cited, real)] == [
        "failed",
        "verified",
    ]


def test_the_source_list_is_plain_text():
    """A model's escape sequence or line break cannot reach the terminal."""
    citation = Citation(Place("a\x1b[2J.md", quote="one\ntwo\x07"), "verified")
    assert source_lines([citation, citation]) == ['✓ [1] a␛[2J.md verified: "one two␇"']


def test_a_check_can_be_cancelled(folder):
    """Cancelling is not reported as a failed citation."""
    job = Job()
    job.cancel()
    with pytest.raises(Cancelled):
        check_all(folder.library, "[notes.md:1]", job)


@pytest.mark.parametrize(
    "name, source",
    [
        ("a.md", "~~{}~~"),
        ("a.html", '<del class="x">{}</del>'),
        ("b.html", '<p style="text-decoration: line-through">{}</p>'),
    ],
)
def test_struck_words_do_not_stand(folder, name, source):
    """They fail, alone or behind an ellipsis, unless the quote shows them as struck."""
    text = "Rent is due. " + source.format("The tenant may\nkeep a dog.") + " Pets are banned."
    for quote in ("The tenant may keep a dog", "keep a dog", "Rent is due … keep a dog … are banned"):
        assert checked(folder, text, quote, name).reason == "these words are struck through in the file"
    for quote in ("Rent is due. Pets are banned.", source.format("The tenant may keep a dog.")):
        assert checked(folder, text, quote, name).status == "verified"


def test_tildes_that_strike_nothing(folder):
    """Not in code, as a fence, or with no partner in the paragraph."""
    assert checked(folder, "y = ~~a + b~~c", "a + b", "a.js").status == "verified"
    assert checked(folder, "~~~\nrun it\n~~~\n~~about five\n\nor six~~", "run it … about five").status == "verified"


@pytest.mark.parametrize(
    "source, quote",
    [
        ("ភាគីណាមួយអាចបញ្ចប់កិច្ចសន្យានេះបាន។", "អាចបញ្ចប់កិច្ចសន្យា"),
        ("စာချုပ်ကိုရက်ကိုးဆယ်အတွင်းဖျက်သိမ်းနိုင်သည်။", "ရက်ကိုးဆယ်အတွင်း"),
    ],
)
def test_khmer_and_burmese_quotes_start_anywhere(folder, source, quote):
    """These scripts put no spaces between words."""
    assert checked(folder, source, quote).status == "verified"


def test_a_row_is_quoted_with_or_without_its_bars(folder):
    """Empty cells count for nothing, and two cells never make one number."""
    outcomes = [
        checked(folder, "Total |  | 31 | 8", quote).status for quote in ("Total 31 8", "Total | 31", "Total 318")
    ]
    assert outcomes == ["verified", "verified", "failed"]
