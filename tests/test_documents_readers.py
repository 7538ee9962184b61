"""The readers, run in this process: what they find, and that no damage gets past them as an exception."""

import datetime
import json

import pytest
from hypothesis import HealthCheck, given, settings, strategies

from docchat.documents import Unreadable, textfile
from docchat.documents.charset import decode
from docchat.documents.markup import visible_text
from docchat.documents.readers import Reading, read
from docchat.documents.readers.office import package
from tests import samples

SEEDED = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=100,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
FILES = {
    "pdf": samples.pdf("needle", fields={"Name": "Maria"}),
    "docx": samples.docx("needle", [["a", "b"]], header="h", comment="c"),
    "doc": samples.doc("needle[-gone-]", header="h"),
    "odt": samples.odt("needle", footer="f"),
    "pptx": samples.pptx(["needle", [["a"]]], notes={1: "n"}),
    "xlsx": samples.xlsx(A=[["needle", 1, "=B1"]]),
    "ods": samples.ods([["needle", "=1+1"]]),
    "epub": samples.epub("<p>needle</p>"),
    "rtf": rb"{\rtf1\ansi needle\par}",
    "eml": samples.eml("needle", {"a.docx": samples.docx("b")}),
    "ipynb": json.dumps({"cells": [{"cell_type": "code", "source": "needle"}]}).encode(),
}


def text_of(data, name="file"):
    """Read bytes into one string."""
    return "\n".join(read(data, name, Reading()).pages)


def outcome(data, name):
    """Return the kind that bytes are read as, or the reason for their refusal."""
    try:
        return read(data, name, Reading()).kind
    except Unreadable as error:
        return error.reason


@pytest.mark.parametrize("extension", FILES)
def test_the_name_does_not_fool_it(extension):
    """Each format is read the same under its own, a wrong, an upper-case and no extension."""
    names = (f"a.{extension}", f"A.{extension.upper()}", "a.txt", "a.pdf", "a.xls", "a")
    texts = {text_of(FILES[extension], name) for name in names}
    assert len(texts) == 1 and "needle" in texts.pop()


@pytest.mark.parametrize("extension", sorted(set(FILES) - {"rtf", "eml"}))
def test_a_file_cut_in_half_is_damaged(extension):
    """It is never passed off as whole."""
    data = FILES[extension]
    assert outcome(data[: len(data) // 2], f"a.{extension}") == "damaged"


@SEEDED
@given(strategies.sampled_from(sorted(FILES)), strategies.randoms(use_true_random=False), strategies.binary(max_size=6))
def test_damage_gives_text_or_a_reason(extension, chance, junk):
    """Bytes are spliced into a file, or into one part of a zip so that the XML readers meet them."""

    def spliced(data):
        """Replace a stretch with the junk."""
        start = chance.randrange(len(data) + 1)
        return data[:start] + junk + data[start + chance.choice([0, 1, 40, len(data)]) :]

    data = FILES[extension]
    if data.startswith(b"PK"):
        parts = samples.unzipped(data)
        name = chance.choice(sorted(parts))
        data = samples.zipped(parts | {name: spliced(parts[name])})
    else:
        data = spliced(data)
    assert outcome(data, f"a.{extension}") in {
        extension,
        "text",
        "slides",
        "sheets",
        "email",
        "notebook",
        "damaged",
        "binary",
        "no text",
        "password",
    }


def test_word_shows_the_text_as_amended_with_its_notes():
    """Deleted words are gone, and notes and comments are there."""
    text = text_of(samples.docx("Notice is [-30-][+90+] days", footnote="foot", endnote="end", comment="why"))
    assert text.split("\n\n") == ["Notice is 90 days[^1][^2]", "[^1]: foot", "[^2]: end", "Comment by Maria: why"]


@pytest.mark.parametrize(
    "data, lines",
    [
        (samples.doc("Notice is [-30-]90 days", header="Draft"), ["Header or footer: Draft"]),
        (
            rb"{\rtf1{\headerf }{\header Draft\par}Notice is {\deleted 3\u48?}90 days{\*\annotation Why?}}",
            ["Header: Draft", "Comment: Why?"],
        ),
        (samples.odt("Notice is 90 days", comment="Why?"), ["Comment: Why?"]),
    ],
    ids=["doc", "rtf", "odt"],
)
def test_other_formats_keep_deletions_and_margins_out_of_the_sentence(data, lines):
    """Margins follow the body."""
    assert text_of(data).split("\n\n") == ["Notice is 90 days", *lines]


def word_run(markup):
    """Build a docx with markup between the runs "10" and "g"."""
    return samples.with_markup(samples.docx("10@g"), f"</w:t></w:r>{markup}<w:r><w:t>")


def mail(kind, body, subject=b"x"):
    """Build an email of some content type."""
    return b"MIME-Version: 1.0\nSubject: %s\nContent-Type: %s\n\n%s" % (subject, kind, body)


CHECK_BOX = (
    '<w:r><w:fldChar w:fldCharType="begin"><w:ffData><w:checkBox><w:checked/></w:checkBox></w:ffData>'
    '</w:fldChar></w:r><w:r><w:fldChar w:fldCharType="end"/></w:r>'
)
SHOWN = {
    "docx hyphen": (word_run("<w:r><w:noBreakHyphen/></w:r>"), "10-g"),
    "docx symbol": (word_run('<w:r><w:sym w:font="Symbol" w:char="F06D"/></w:r>'), "10µg"),
    "docx power": (word_run('<w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>6</w:t></w:r>'), "10⁶g"),
    "docx struck": (word_run("<w:r><w:rPr><w:strike/></w:rPr><w:t>0</w:t></w:r>"), "10~~0~~g"),
    "docx check box": (word_run(CHECK_BOX), "10☒g"),
    "docx controlled cell": (
        samples.with_markup(
            samples.docx([["a@"]]),
            (
                "</w:t></w:r></w:p></w:tc><w:sdt><w:sdtContent><w:tc><w:p><w:r><w:t>b</w:t></w:r></w:p></w:tc>"
                "</w:sdtContent></w:sdt><w:tc><w:p><w:r><w:t>c"
            ),
        ),
        "a | b | c",
    ),
    "pptx power": (
        samples.with_markup(samples.pptx(["10@"]), '</a:t></a:r><a:r><a:rPr baseline="30000"/><a:t>6'),
        "10⁶",
    ),
    "rtf power": (rb"{\rtf1 10{\super\fs20 6}g}", "10⁶g"),
    "odt boxes": (
        samples.open_document(
            "text",
            (
                "<draw:frame><draw:text-box><text:p>a</text:p></draw:text-box></draw:frame>"
                "<text:p>b<draw:custom-shape><text:p>c</text:p></draw:custom-shape></text:p>"
            ),
        ),
        "a\n\nb\n\nc",
    ),
    "epub divisions": (samples.epub("<div>one</div><div>two</div>"), "one\n\ntwo"),
    "pdf line like a value": (samples.pdf("Pets\nYes\nSmoker", fields={"Car": "Yes"}), "Pets\nYes\nSmoker"),
    "eml charset": (mail(b"text/plain; charset=gb2312", "镕".encode("gbk"), b"=?GB2312?Q?=E9F?="), "镕\n\n镕"),
    "eml flowed": (mail(b"text/plain; format=flowed", b"ninety \ndays\n-- \nBo"), "ninety days\n-- \nBo"),
    "eml stub": (
        mail(
            b"multipart/alternative; boundary=b",
            b"--b\n\nView this in a browser.\n--b\nContent-Type: text/html\n\n<p>Due: 42</p>\n--b--",
        ),
        "Due: 42",
    ),
    "xlsx stored zeros": (
        samples.zipped(
            {
                name: content.replace(b"<v/>", b"<v>0</v>").replace(
                    b"</sheets>", b'</sheets><calcPr fullCalcOnLoad="1"/>'
                )
                for name, content in samples.unzipped(samples.xlsx(A=[["=B1"]])).items()
            }
        ),
        "=B1 (not calculated)",
    ),
}


@pytest.mark.parametrize("case", SHOWN)
def test_what_a_file_shows_is_neither_dropped_nor_run_together(case):
    """Each of these would change the meaning without a sign."""
    data, shown = SHOWN[case]
    assert shown in text_of(data)


def test_a_scan_under_a_long_stamp_is_named():
    """A signing service's line at the top does not pass for the page's text."""
    text = read(samples.pdf(samples.SCAN + "Envelope 12345678 " * 5), "a.pdf", Reading())
    assert text.wants_ocr and "almost no text" in text.gaps[0]


def test_a_cut_rtf_gives_its_start_and_says_so():
    """What is there can still be searched."""
    text = read(rb"{\rtf1 Dear Maria\par Thank", "a.rtf", Reading())
    assert (text.pages, text.gaps) == (["Dear Maria\n\nThank"], ["is cut short, so its end is missing"])


def test_dates_formulas_and_errors_are_never_blank():
    """A formula with no stored value says so."""
    assert text_of(samples.xlsx(A=[[datetime.date(2024, 2, 29), "=SUM(B2:B9)", "#N/A"], [], ["=A1"]])) == (
        "2024-02-29 | =SUM(B2:B9) (not calculated) | #N/A\n\n=A1 (not calculated)"
    )


def test_a_zip_that_unpacks_too_far_is_refused(monkeypatch):
    """The sizes are added up before anything is unpacked."""
    monkeypatch.setattr(package, "LARGEST_UNZIPPED", 500)
    assert outcome(FILES["docx"], "a.docx") == "too large"


def test_locked_files_are_named_as_locked():
    """A PDF whose password is not the empty one, and an encrypted OpenDocument."""
    lock = b"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<%s>/U<%s>>>/ID[<01><01>]/Root" % (b"1" * 64, b"2" * 64)
    assert outcome(FILES["pdf"].replace(b"/Root", lock), "a.pdf") == "password"
    assert outcome(samples.zipped({"META-INF/manifest.xml": "<m:encryption-data/>"}), "a.odt") == "password"


@SEEDED
@given(strategies.text("aé€通 \r\n", min_size=1), strategies.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]))
def test_decoded_text_encodes_to_the_same_bytes(text, saved_as):
    """So saving a Unicode file unchanged changes nothing."""
    assert decode(text.encode(saved_as)) == (text, saved_as)


@SEEDED
@given(
    strategies.lists(
        strategies.sampled_from(
            ["<p", ">", "\n", "<!--", "-->", "<script>", "</script>", "&#10;", "&amp;", ' a="', '"', "x"],
        )
    ).map("".join)
)
def test_visible_text_keeps_the_lines(source):
    """However broken the markup is."""
    assert visible_text(source).count("\n") == source.count("\n")


@SEEDED
@given(
    strategies.text("aé\u0a0a\u0d00\r\n", min_size=1, max_size=40),
    strategies.integers(1, 9),
    strategies.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]),
)
def test_streamed_text_equals_whole_text(folder, monkeypatch, text, start, codec):
    """Wherever the blocks are cut, on the first reading and on the next."""
    monkeypatch.setattr(textfile, "BLOCK_SIZE", 4)
    data = text.encode(codec)
    (folder.workspace.root / "a.txt").write_bytes(data)
    streamed = textfile.StreamedText(folder.workspace.file("a.txt"), "text", data)
    lines = list(enumerate(textfile.whole_text(data, "a.txt").split("\n"), 1))
    assert list(streamed.lines()) == lines
    assert (list(streamed.lines(start=start)), streamed.line_count()) == (lines[start - 1 :], len(lines))
