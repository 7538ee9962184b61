"""The readers, run in this process: what they find, and that no damage gets past them as an exception."""

import datetime
import json
import zipfile
from io import BytesIO

import pytest
from hypothesis import HealthCheck, given, settings, strategies

from docchat.documents import Unreadable, textfile
from docchat.documents.decoding import decode
from docchat.documents.markup import visible_text
from docchat.documents.readers import Reading, package, read
from tests import samples

SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=100,
                  suppress_health_check=[HealthCheck.function_scoped_fixture])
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
    assert outcome(data[:len(data) // 2], f"a.{extension}") == "damaged"


@SEEDED
@given(strategies.sampled_from(sorted(FILES)), strategies.randoms(use_true_random=False),
       strategies.binary(max_size=6))
def test_damage_gives_text_or_a_reason(extension, chance, junk):
    """Bytes are spliced into a file, or into one part of a zip so that the XML readers meet them."""
    def spliced(data):
        """Replace a stretch with the junk."""
        start = chance.randrange(len(data) + 1)
        return data[:start] + junk + data[start + chance.choice([0, 1, 40, len(data)]):]

    data = FILES[extension]
    if data.startswith(b"PK"):
        archive = zipfile.ZipFile(BytesIO(data))
        parts = {name: archive.read(name) for name in archive.namelist()}
        name = chance.choice(sorted(parts))
        data = samples.zipped(parts | {name: spliced(parts[name])})
    else:
        data = spliced(data)
    assert outcome(data, f"a.{extension}") in {
        extension, "text", "slides", "sheets", "email", "notebook",
        "damaged", "binary", "no text", "password"}


def test_word_shows_the_text_as_amended_with_its_notes():
    """Deleted words are gone, and notes and comments are there."""
    text = text_of(samples.docx("Notice is [-30-][+90+] days", footnote="foot", endnote="end", comment="why"))
    assert text.split("\n\n") == [
        "Notice is 90 days[^1][^2]", "[^1]: foot", "[^2]: end", "Comment by Maria: why"]


@pytest.mark.parametrize("data, lines", [
    (samples.doc("Notice is [-30-]90 days", header="Draft"), ["Header or footer: Draft"]),
    (rb"{\rtf1{\headerf }{\header Draft\par}Notice is {\deleted 3\u48?}90 days{\*\annotation Why?}}",
     ["Header: Draft", "Comment: Why?"]),
    (samples.odt("Notice is 90 days", comment="Why?"), ["Comment: Why?"]),
], ids=["doc", "rtf", "odt"])
def test_other_formats_keep_deletions_and_margins_out_of_the_sentence(data, lines):
    """Margins follow the body."""
    assert text_of(data).split("\n\n") == ["Notice is 90 days", *lines]


def test_a_cut_rtf_gives_its_start_and_says_so():
    """What is there can still be searched."""
    text = read(rb"{\rtf1 Dear Maria\par Thank", "a.rtf", Reading())
    assert (text.pages, text.gaps) == (["Dear Maria\n\nThank"], ["is cut short, so its end is missing"])


def test_dates_formulas_and_errors_are_never_blank():
    """A formula with no stored value says so."""
    assert text_of(samples.xlsx(A=[[datetime.date(2024, 2, 29), "=SUM(B2:B9)", "#N/A"], [], ["=A1"]])) == (
        "2024-02-29 | =SUM(B2:B9) (not calculated) | #N/A\n\n=A1 (not calculated)")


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
@given(strategies.binary(max_size=40),
       strategies.sampled_from([b"", b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff"]))
def test_decoded_text_encodes_to_the_same_bytes(data, mark):
    """So saving a file unchanged changes nothing."""
    text, codec = decode(mark + data)
    assert text.encode(codec) == mark + data


@SEEDED
@given(strategies.lists(strategies.sampled_from(
    ["<p", ">", "\n", "<!--", "-->", "<script>", "</script>", "&#10;", "&amp;", ' a="', '"', "x"],
)).map("".join))
def test_visible_text_keeps_the_lines(source):
    """However broken the markup is."""
    assert visible_text(source).count("\n") == source.count("\n")


@SEEDED
@given(strategies.text("aé\u0a0a\u0d00\r\n", min_size=1, max_size=40), strategies.integers(1, 9),
       strategies.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]))
def test_streamed_text_equals_whole_text(folder, monkeypatch, text, start, codec):
    """Wherever the blocks are cut, on the first reading and on the next."""
    monkeypatch.setattr(textfile, "BLOCK_SIZE", 4)
    data = text.encode(codec)
    (folder.workspace.root / "a.txt").write_bytes(data)
    streamed = textfile.StreamedText(folder.workspace.file("a.txt"), "text", data)
    lines = list(enumerate(textfile.whole_text(data, "a.txt").split("\n"), 1))
    assert list(streamed.lines()) == lines
    assert (list(streamed.lines(start=start)), streamed.line_count()) == (lines[start - 1:], len(lines))
