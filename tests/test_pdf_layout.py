"""A PDF reads as its pages look: in order, with whole rows, and with nothing hidden or silently unread."""

import io
import random

import pypdfium2 as pdfium
import pytest
from PIL import Image, ImageDraw

from docchat.documents import readers
from docchat.documents.readers.base import Reading
from docchat.documents.readers.pdf.layout import lay_out, text_of
from docchat.documents.readers.pdf.pieces import Piece
from docchat.documents.readers.pdf.reader import line_boxes, read_pdf
from tests.pdf_samples import PROSE, drawn, grid, line, patch, photo, table, text, xfa_data
from tests.samples import eml, picture

LEFT = "The tenant must repair any\ndamage to the garden wall\nwithin ten days."
RIGHT = "The landlord must never\nenter the flat without\nwritten consent."
ROWS = [["Site", "Town", "Staff"], ["Norbeck", "Ripon", "41"], ["Ashgill", "Selby", "17"]]
BARRED = "Site | Town | Staff\nNorbeck | Ripon | 41\nAshgill | Selby | 17"
LINE_BY_LINE = table(list(zip(LEFT.split("\n"), RIGHT.split("\n"))), xs=(72, 320), step=12)
PLAIN = "abcdefghijklmnopqrstuvwxyz"

SHOWN = {
    "columns drawn line by line": (LINE_BY_LINE, f"{LEFT}\n\n{RIGHT}"),
    "columns drawn right first": (text(RIGHT, x=320) + text(LEFT), f"{LEFT}\n\n{RIGHT}"),
    "columns between a title and a table": (
        text(PROSE, y=740) + text(LEFT) + text(RIGHT, x=320) + table(ROWS, y=620),
        f"{PROSE}\n\n{LEFT}\n\n{RIGHT}\n\n{BARRED}",
    ),
    "a table drawn column by column": (
        "".join(text("\n".join(column), x) for column, x in zip(zip(*ROWS), (72, 200, 300))),
        BARRED,
    ),
    "two tables side by side": (
        table(ROWS, (72, 150, 220))
        + table(
            [["Van", "Days on the road"], ["Large", "210 days a year"], ["Small", "95 days this year"]], (330, 420)
        ),
        f"{BARRED}\n\nVan | Days on the road\nLarge | 210 days a year\nSmall | 95 days this year",
    ),
    "empty cells": (
        table([["Details", "Paid out", "Paid in"], ["Quillon", "", "840.00"], ["Marrow", "65.20"]]),
        "Details | Paid out | Paid in\nQuillon |  | 840.00\nMarrow | 65.20",
    ),
    "wrapped cells in a frame": (
        table([["Clause", "Meaning"], ["Notice", "Ninety Days In"], ["Period", "Writing"], ["Rent", "Monthly"]])
        + grid([70, 245, 400], [712, 697, 668, 650]),
        "Clause | Meaning\nNotice Period | Ninety Days In Writing\nRent | Monthly",
    ),
    "a label that wraps": (
        table([["", "2023"], ["Net cash from sales of"], ["property", "410"], ["Tax", "9"]], step=12),
        " | 2023\nNet cash from sales of property | 410\nTax | 9",
    ),
    "signs and leaders": (
        table(
            [["Sales . . . . . . . .", "$", "410", "$", "(95", ")"], ["Total", "$", "7", "$", "8"]],
            (72, 200, 240, 290, 330, 347),
        ),
        "Sales | $410 | $(95)\nTotal | $7 | $8",
    ),
    "a label beside its value": (text("Name:") + text(PROSE, y=600) + text("Maria", 200), f"Name: Maria\n\n{PROSE}"),
    "a list": (table([["1.", "Pay the rent"], ["2.", "Keep no pets"]], (72, 95)), "1. Pay the rent\n2. Keep no pets"),
    "a narrow word gap": ("BT /F 10 Tf 72 700 Td [(a chunk)-150(size of)] TJ ET", "a chunk size of"),
    "letter-spaced capitals": ("BT /F 10 Tf 72 700 Td [(T)-300(E)-300(R)-300(M)-300(S)] TJ ET", "TERMS"),
    "a raised digit": (
        "BT /F 10 Tf 72 700 Td ($4,500)Tj /F 7 Tf 4 Ts (2)Tj /F 10 Tf 0 Ts ( a year)Tj ET",
        "$4,500² a year",
    ),
    "loose accents": ("BT /F 10 Tf 72 700 Td [(K)-110(¨)445(undigung, caf)(e)445(´)] TJ ET", "Kündigung, café"),
    "a hyphen at a line's end": (text("on termi-\nnation by a third-\nparty"), "on termination\nby a third-party"),
    "struck words": (text("Rent is 950 1,100") + line(105, 703, 122, 703), "Rent is ~~950~~ 1,100"),
    "underlined words": (text("Rent is 950") + line(105, 698.5, 122, 698.5), "Rent is 950"),
    "false bold": (table(ROWS) + "1 0 0 1 0.4 0.3 cm " + table(ROWS), BARRED),
    "painted over": (text("Price 210,000") + patch(97, 696, 60, 14) + text("195,000", 98), "Price 195,000"),
    "blacked out": (text("Agent Rowan") + patch(100, 696, 60, 14, grey=0), "Agent"),
    "highlighted": (text("Price 210,000") + patch(97, 696, 60, 14, 0.5, "/Clear gs"), "Price 210,000"),
    "white on white": (text("Skills") + text("Hire me", y=680, style="1 g"), "Skills"),
    "white on black": (patch(70, 690, 99, 24, grey=0) + text("Total", style="1 g"), "Total"),
    "unpainted": (text("Skills") + text("Hire me", y=680, style="3 Tr"), "Skills"),
    "unpainted over a scan": (photo() + text(f"{PROSE}\n{PROSE}", style="3 Tr"), f"{PROSE}\n{PROSE}"),
    "under a scan": (text(f"{PROSE}\n{PROSE}") + photo(), f"{PROSE}\n{PROSE}"),
    "off the page": (text("Shown") + text("Cropped", y=900), "Shown"),
    "on its side": ("0 1 -1 0 792 0 cm " + table(ROWS, y=500), BARRED),
    "upside down": ("-1 0 0 -1 612 792 cm " + LINE_BY_LINE, f"{LEFT}\n\n{RIGHT}"),
    "a slanting stamp": (text(LEFT) + "0.7 0.7 -0.7 0.7 200 200 cm " + text("DRAFT", 0, 0, 40), f"{LEFT}\n\nDRAFT"),
}


def read(*pages, ocr=False, **options):
    """Read a PDF of these pages."""
    return read_pdf(drawn(*pages, **options), Reading(ocr=ocr))


@pytest.mark.parametrize("case", SHOWN)
def test_a_page_reads_as_it_looks(case):
    """Whatever the order and manner of its drawing."""
    operators, shown = SHOWN[case]
    assert read(operators).pages == [shown]


def test_a_reviewers_strike_counts_as_a_drawn_one():
    """It is an annotation, not part of the page."""
    note = "/Annots[<</Subtype/StrikeOut/Rect[105 698 122 709]/QuadPoints[105 709 122 709 105 698 122 698]>>]"
    assert read(text("Rent is 950 1,100"), page=note).pages == ["Rent is ~~950~~ 1,100"]


def test_right_to_left_text_is_in_reading_order():
    """A ligature's two letters too, while a number in it still runs from left to right."""
    letters = {"a": "ث", "b": "لا", "c": "ة", "d": "م"}
    assert read(text("d 120 caba", font="X"), to_unicode=letters).pages == ["ثلاثة 120 م"]


def test_a_statement_has_its_header_and_whole_rows():
    """The years line up with the figures, and subheadings don't cut the table."""
    rows = [["", "2023", "2022"], ["Revenue:"], ["Goods", "410", "395"], [], ["Costs:"], ["Total", "(7)", "—"]]
    found = read(text("Year ended June", 262, 714, font="B") + table(rows) + text(PROSE, y=600))
    [span] = found.structure.tables
    lines = found.pages[0].split("\n")[span.line - 1 : span.end_line]
    assert lines[: span.header_rows] == [" | Year ended June", " | 2023 | 2022"]
    assert lines[span.header_rows :] == ["Revenue:", "Goods | 410 | 395", "Costs:", "Total | (7) | —"]


def report_page(number, heading, size):
    """Draw a page with a running head, a heading, some prose and a printed number."""
    edges = text("Acme Ltd handbook", y=760, size=8) + text(str(number + 10), 300, 40, 8)
    return edges + text(heading, size=size, font="B") + text(f"{PROSE} See {heading}.\n" * number, y=660)


def test_headings_running_heads_and_page_numbers_are_known():
    """With no bookmarks; and bookmarks, where there are some, take the headings' place."""
    headings = [("Staff Handbook", 24), ("1 Pay", 14), ("1.1 Overtime", 10), ("2 Leave", 14)]
    pages = [report_page(number, *heading) for number, heading in enumerate(headings, 1)]
    structure = read(*pages, title="Microsoft Word - draft3.doc").structure
    assert structure.title == "Staff Handbook"
    assert structure.sections == [("1 Pay", 1, 2, 3), ("1.1 Overtime", 2, 3, 3), ("2 Leave", 1, 4, 3)]
    assert structure.page_labels == ["11", "12", "13", "14"]
    assert [line for page, line in structure.furniture if page == 2] == [1, 8]
    assert read(*pages, bookmarks={"Pay": 2, "Leave": 4}).structure.sections == [("Pay", 1, 2, 3), ("Leave", 1, 4, 3)]


def test_a_contents_page_names_headings_in_plain_type():
    """Its own lines are no headings."""
    names = ["Paying rent", "Keeping pets", "Doing repairs", "Giving notice", "Moving out", "Getting help"]
    contents = table([[name, str(page)] for page, name in enumerate(names, 2)])
    pages = [text(name, y=700 - 9 * at) + text(f"{PROSE}\n{PROSE}", y=600 - 9 * at) for at, name in enumerate(names)]
    sections = read(contents, *pages).structure.sections
    assert [(each.title, each.page) for each in sections] == [(name, page) for page, name in enumerate(names, 2)]


def test_one_page_alone_reads_as_it_does_in_the_whole():
    """The viewer shows a page before the rest is read, and its lines must keep their numbers."""
    data = drawn(*(report_page(number, "Pay", 14) for number in range(1, 5)))
    assert read_pdf(data, Reading(only_page=3)).pages[2] == read_pdf(data, Reading()).pages[2]


@pytest.mark.parametrize("rotation, corner", [(0, (0.1, 0.1)), (90, (0.9, 0.1)), (180, (0.8, 0.9))])
def test_a_lines_box_is_where_a_viewer_shows_it(rotation, corner):
    """Each line has one, or None if it is blank."""
    first, blank, _ = line_boxes(drawn(text("Rent due") + text("Pets", y=500), page=f"/Rotate {rotation}"), 1)
    assert (first[:2], blank) == (pytest.approx(corner, abs=0.03), None)


@pytest.mark.parametrize(
    "to_unicode",
    [{letter: chr(0xE000 + ord(letter)) for letter in PLAIN}, dict(zip("aeiouy", "bcdfgh"))],
    ids=["codes", "wrong letters"],
)
def test_a_broken_font_map_is_named(to_unicode):
    """Its nonsense is not passed off as the page's text."""
    words = "\n".join(" ".join(f"re{one}a{other}" for one in "bcdfg") for other in "klmnpr")
    found = read(text("Cover"), text(words, font="X"), to_unicode=to_unicode)
    assert found.pages == ["Cover", ""] and found.wants_ocr
    assert found.gaps[0].startswith("p.2 has text in a font that does not say which letters it draws")


def test_a_large_picture_is_named_but_a_logo_is_not():
    """It may be a pasted table."""
    found = read(text(PROSE) + photo(72, 300, 450, 250), text(PROSE) + photo(72, 720, 60, 60))
    assert found.gaps == ["p.1 has a large picture whose text, if any, is unread (the ocr extra reads scans)"]


def test_an_xfa_form_gives_its_values_and_says_what_is_missing():
    """Its one page only asks for another viewer."""
    found = read(text("Please wait..."), xfa=xfa_data(Applicant="Nora Quill"))
    assert "Applicant: Nora Quill" in found.pages[0] and "XFA" in found.gaps[0]


def test_layout_loses_no_word():
    """Wherever words are scattered, and whatever tables and columns they seem to make."""
    chance = random.Random(14)
    for _ in range(200):
        words = [chance.choice([f"w{n}x", f"W{n}x long words", str(n + 100)]) for n in range(chance.randint(1, 60))]
        pieces = []
        for order, word in enumerate(words):
            left, base = 40 * chance.randint(0, 12), 6 * chance.randint(0, 40)
            pieces.append(Piece(word, left, left + 5 * len(word), base, 10, chance.random() < 0.2, order, order + 1))
        laid_out = text_of(lay_out(pieces))
        assert [word for word in words if word not in laid_out] == []


def scanned(turn):
    """Build a PDF that is a picture of a heading and a table, turned by some degrees."""
    image = Image.new("RGB", (700, 300), "white")
    draw = ImageDraw.Draw(image)
    draw.text((30, 20), "Staff at each site", fill="black", font_size=28)
    for number, row in enumerate(ROWS):
        for column, cell in enumerate(row):
            draw.text((30 + 230 * column, 110 + 45 * number), cell, fill="black", font_size=28)
    image.rotate(turn, expand=True, fillcolor="white", resample=Image.Resampling.BICUBIC).save(
        out := io.BytesIO(), "PDF"
    )
    return out.getvalue()


@pytest.fixture
def ocr(monkeypatch):
    """Skip without the ocr extra, and keep the pictures small."""
    pytest.importorskip("rapidocr")
    monkeypatch.setattr("docchat.documents.readers.pdf.scans._SCAN_PIXELS", 700)


@pytest.mark.parametrize("turn", [3, 90, 180])
def test_a_scan_is_laid_out_upright(ocr, turn):
    """Skewed, on its side or upside down."""
    found = read_pdf(scanned(turn), Reading(ocr=True))
    assert (found.pages, found.structure.ocr_pages) == ([f"Staff at each site\n\n{BARRED}"], [1])


def test_only_the_lines_of_a_pasted_picture_count_as_ocr(ocr):
    """The page's own words don't, nor do those of a message that it is attached to."""
    pdf = pdfium.PdfDocument(drawn(text(PROSE) + text("See above.", y=100)))
    page, pasted = pdf[0], pdfium.PdfImage.new(pdf)
    pasted.load_jpeg(io.BytesIO(picture("Total due 418", size=(400, 200), form="JPEG")))
    pasted.set_matrix(pdfium.PdfMatrix(500, 0, 0, 250, 50, 300))
    page.insert_obj(pasted)
    page.gen_content()
    pdf.save(saved := io.BytesIO())
    for data, name in [(saved.getvalue(), "a.pdf"), (eml("Here it is.", {"a.pdf": saved.getvalue()}), "a.eml")]:
        found = readers.read(data, name, Reading(ocr=True))
        lines = found.pages[0].split("\n")
        assert PROSE in lines and "See above." in lines
        assert [lines[span.line - 1 : span.end_line] for span in found.structure.ocr_lines] == [["Total due 418"]]


def test_ocr_reads_a_font_with_a_broken_map(ocr):
    """The letters are drawn rightly, so a picture of them can be read."""
    codes = {letter: chr(0xE000 + ord(letter)) for letter in PLAIN}
    found = read(text("The notice period is forty days", size=24, font="X"), ocr=True, to_unicode=codes)
    assert (found.pages, found.gaps) == (["The notice period is forty days"], [])


def test_writing_that_defeats_ocr_is_named(ocr, monkeypatch):
    """Here no line reaches the score that counts as sure."""
    monkeypatch.setattr("docchat.documents.readers.ocr._SURE", 1.1)
    found = read_pdf(picture("Total due 418", form="PDF"), Reading(ocr=True))
    assert found.gaps == ["p.1 has text that OCR could not make out"]
