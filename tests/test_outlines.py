"""Titles, sections and tables of each format, what Word and web pages show, and what /outline and cat make of them."""

import json
from pathlib import Path

import pytest

from docchat.documents import document
from docchat.documents.markup import visible_text
from docchat.documents.outlines.definitions import definitions
from docchat.documents.readers import Reading, read
from docchat.tools.cat import cat
from docchat.tools.context import ACTIVE, DEFAULT_ROOM, Context
from docchat.tools.outline import outline
from docchat.utils.tokens import estimate
from tests import samples

CONTRACT = """<PAGE>   1
                                                      EXHIBIT 10.4

                      SUPPLY AGREEMENT

     This Agreement, dated as of March 3, 2021, is between Alder Ltd and Birch
Inc., and replaces their letter of May 1, 2019, as is further set out in
Section 2. The Parties agree to what follows.

                         ARTICLE I
                         THE GOODS

     Section 1.1  Delivery.  Alder shall deliver the goods within ten days.

     (a) Late Delivery. Each late day costs one percent.

     (b) the buyer may refuse goods that are more than a month late; and

                         ARTICLE II
                       MISCELLANEOUS

2.1
Governing Law. The law of Ohio governs this Agreement.

Maria Lopez

Director
"""
RESTART = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride>'


@pytest.fixture(autouse=True)
def in_folder(folder):
    """Run the tools on the sample folder."""
    token = ACTIVE.set(Context(folder))
    yield
    ACTIVE.reset(token)


def entries(sections):
    """Write each section's title behind a mark for each level."""
    return ["#" * section.level + section.title for section in sections]


def lines_of(data):
    """Read a file into its lines that have text."""
    return [line.strip() for line in read(data, "a", Reading()).pages[0].split("\n") if line]


def paragraph(text, style="", run=""):
    """Write a Word paragraph, with a style or with settings for its run."""
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr><w:r><w:rPr>{run}</w:rPr><w:t>{text}</w:t></w:r></w:p>'


@pytest.mark.parametrize("line_end, codec", [("\n", "utf-8"), ("\r\n", "utf-16")])
def test_a_contract_has_its_name_date_and_clauses(folder, line_end, codec):
    """A filing's label, a reference to a section, a numbered sentence and a signature are none of them."""
    Path("a.txt").write_bytes(CONTRACT.replace("\n", line_end).encode(codec))
    found = folder.library.open("a.txt").structure
    assert (found.title, found.date) == ("SUPPLY AGREEMENT", "2021-03-03")
    assert entries(found.sections) == [
        "#ARTICLE I THE GOODS",
        "##Section 1.1 Delivery",
        "###(a) Late Delivery",
        "#ARTICLE II MISCELLANEOUS",
        "##2.1 Governing Law",
    ]


@pytest.mark.parametrize(
    "extension, source, expected",
    [
        ("py", "q = \"'''\"\nclass A:\n    def b(): '''\ndef no(): '''", ["#class A", "##def b"]),
        ("c", "struct a *f(void);\nstatic int\nmain(int n)\n{\n  while (n) {\n  }\n}", ["#main()"]),
        ("js", "class A {\n  async b(c) {\n    it('x', () => {\n    if (c) {", ["#class A", "##b()"]),
        ("rs", "impl<T> Show for A<T> {\n    pub fn b() {}", ["#impl Show for A", "##fn b"]),
        ("rb", "module A\n  def self.b?", ["#module A", "##def self.b?"]),
        ("sql", "/*\ncreate table old\n*/\nCREATE TABLE IF NOT EXISTS pay (a int);", ["#TABLE pay"]),
    ],
)
def test_definitions_are_told_from_calls_and_comments(extension, source, expected):
    """They nest by their indentation."""
    assert entries(definitions(source, extension)) == expected


@pytest.mark.parametrize(
    "data",
    [
        samples.word_file(
            paragraph("Handbook", "H1") + paragraph("Leave", "H2") + paragraph("Ask first."),
            styles="".join(f'<w:style w:styleId="H{n}"><w:name w:val="heading {n}"/></w:style>' for n in (1, 2)),
        ),
        samples.open_document(
            "text", '<text:h text:outline-level="1">Handbook</text:h><text:h text:outline-level="2">Leave</text:h>'
        ),
        samples.epub("<h1>Handbook</h1><h3>Leave</h3>"),
        json.dumps(
            {"cells": [{"cell_type": "markdown", "source": text} for text in ("# Handbook", "## Leave")]}
        ).encode(),
    ],
    ids=["docx", "odt", "epub", "ipynb"],
)
def test_styled_headings_are_sections(data):
    """The first is the title."""
    text = read(data, "a", Reading())
    assert (text.structure.title, entries(text.structure.sections)) == ("Handbook", ["#Handbook", "##Leave"])
    assert text.pages[0].split("\n")[text.structure.sections[1].line - 1].endswith("# Leave")


def test_a_document_without_styles_has_its_bold_lines_and_clauses():
    """As most contracts are typed."""
    body = paragraph("LEASE", run="<w:b/>") + paragraph("Who signs", run="<w:b/>") + paragraph("1. Rent. It is due.")
    found = read(samples.word_file(body), "a", Reading()).structure
    assert (found.title, entries(found.sections)) == ("LEASE", ["#Who signs", "#1. Rent"])


@pytest.mark.parametrize(
    "paragraphs, lists, numbers",
    [
        ([(1, 0), (1, 1), (2, 0), (2, 1), (1, 0)], {1: "", 2: ""}, "1. 1.1 2. 2.1 3."),
        ([(1, 0), (1, 0), (2, 0), (2, 0)], {1: "", 2: RESTART}, "1. 2. 1. 2."),
        ([(None, 0), (None, 0), (None, 0), (2, 0), (None, 0)], {1: "", 2: RESTART}, "1. 2. 3. 1. 2."),
    ],
    ids=["shared", "restarted", "restarted in a style"],
)
def test_lists_with_one_definition_share_their_count(paragraphs, lists, numbers):
    """A clause is cited by the number that Word shows."""
    data = samples.numbered_docx([(*place, "Words") for place in paragraphs], lists)
    assert " ".join(line.split()[0] for line in lines_of(data)) == numbers


def test_a_merged_cell_is_in_each_row_and_column_that_it_spans():
    """One that is the whole row is given once."""
    across, down, under = '<w:gridSpan w:val="2"/>', '<w:vMerge w:val="restart"/>', "<w:vMerge/>"
    rows = [
        [("Plans", '<w:gridSpan w:val="3"/>')],
        [("Basic", ""), ("Dental", ""), ("200", down)],
        [("Plus", ""), ("Optical", ""), ("", under)],
        [("None", ""), ("0", across)],
    ]
    cells = ("".join(f"<w:tc><w:tcPr>{how}</w:tcPr>{paragraph(text)}</w:tc>" for text, how in row) for row in rows)
    data = samples.word_file("<w:tbl>" + "".join(f"<w:tr>{row}</w:tr>" for row in cells) + "</w:tbl>")
    assert lines_of(data) == ["Plans", "Basic | Dental | 200", "Plus | Optical | 200", "None | 0 | 0"]


@pytest.mark.parametrize(
    "data, shown",
    [
        (samples.doc("10[-6-] and ¤", setting=0x2A48), "10⁶ and ¤"),
        (samples.doc("the 1[-st-]", setting=0x2A48), "the 1st"),
        (samples.doc("in [-30-] days", setting=0x0837), "in ~~30~~ days"),
        (rb"{\rtf1 10{\up6 6} {\strike 30 }days}", "10⁶ ~~30~~ days"),
        (
            samples.with_markup(samples.pptx(["in @30"]), '</a:t></a:r><a:r><a:rPr strike="sngStrike"/><a:t>'),
            "in ~~30~~",
        ),
        (samples.epub("<p>10<sup>6</sup> <del>30</del></p>"), "10⁶ ~~30~~"),
    ],
    ids=["doc power", "doc ordinal", "doc struck", "rtf", "pptx", "epub"],
)
def test_struck_words_and_raised_digits_are_marked(data, shown):
    """In the formats that lacked one of the marks."""
    assert lines_of(data) == [shown]


@pytest.mark.parametrize(
    "source, shown",
    [
        ("<del><p>Old fee.</p>\n<p>Old term.</p></del>", "~~Old fee.~~ ~~Old term.~~"),
        ('<span style="text-decoration: line-through"><b>40</b></span> 50', "~~40~~ 50"),
        ("<s><tr><td>Fee</td><td>40</td></tr></s>", "~~Fee~~ | ~~40~~"),
        ("<section>4,500<sup><a href=#n>2</a></sup></section><s></s>", "4,500²"),
    ],
)
def test_a_web_page_is_seen_as_it_is_shown(source, shown):
    """Marks never run over a line's or a cell's end."""
    assert " ".join(visible_text(source).split()) == shown


def test_a_struck_sentence_is_quoted_as_struck(chat):
    """It would otherwise read as if it still held."""
    Path("fees.html").write_text("<html><p><del>The filing fee is 40 dollars.</del></p>")
    assert "~~The filing fee is 40 dollars.~~" in chat.send_message("/search filing fee")


def test_a_huge_file_is_outlined_as_far_as_the_limit(monkeypatch):
    """The outline says so, and a table is taken to run to the end."""
    monkeypatch.setattr(document, "STRUCTURE_LIMIT", 1000)
    Path("a.md").write_text("# First\n" + "words\n" * 100_000 + "# Last\n")
    result = outline("a.md")
    assert [each["title"] for each in result.data] == ["First"] and "first" in result.notices[0]


def test_a_folder_lists_titles_and_names_what_it_could_not_read():
    """`data` has every key for every document."""
    Path("contracts/deck.pptx").write_bytes(samples.pptx(["Plan", "4 May 2021"], ["Risks"]))
    Path("contracts/cut.pdf").write_bytes(b"%PDF-1.4")
    result = outline("contracts")
    deck = {"path": "contracts/deck.pptx", "kind": "slides", "title": "Plan", "date": "2021-05-04", "pages": 2}
    assert (result.data[1], result.notices) == (deck, ("not read: contracts/cut.pdf (damaged)",))
    assert outline("../a").error and outline(".env").error


def test_a_long_pdf_gives_the_model_its_outline_and_not_its_cover():
    """A range, even "all", gives the text alone."""
    pages = []
    for number, room in enumerate("hall barn shed loft yard shop dock mill".split(), 1):
        prose = "\n".join(f"The {room} was open on day {n} of the season, and its takings rose." for n in range(40))
        pages.append(f"ARTICLE {number} THE {room.upper()}\n\n{prose}")
    Path("a.pdf").write_bytes(samples.pdf("printed on recycled paper\nby the town's own press", *pages))
    copy = cat("a.pdf").for_model
    assert "p.9 ARTICLE 8" in copy and "[p.2]" in copy and "own press" not in copy
    assert estimate(copy) <= DEFAULT_ROOM and "go on with range" in copy
    assert cat("a.pdf", "all").for_model.startswith("[p.1]")


def test_printed_page_numbers_open_pages_that_the_file_lacks():
    """A number that the file has a page of still means that page, and places stay physical."""
    labels = b"/Type/Catalog/PageLabels<</Nums[0<</S/r>>2<</S/D/St 213>>]>>"
    Path("a.pdf").write_bytes(samples.pdf("one", "two", "three", "four").replace(b"/Type/Catalog", labels))
    typed = "a.pdf p.ii", "a.pdf p.213", "a.pdf:p.213-214", "a.pdf p.2"
    assert [str(cat(path)) for path in typed] == ["two", "three", "three\n\nfour", "two"]
    assert cat("a.pdf", "p.214").source.page == 4
    assert cat("a.pdf", "p.ix").error == "a.pdf has 4 pages, and none is numbered p.ix."
