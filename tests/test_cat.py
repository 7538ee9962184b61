"""cat: ranges, the two copies, and files too large to hold."""

import re
import tracemalloc
from pathlib import Path

import pytest

from docchat.places import Place
from docchat.tools.cat import cat
from docchat.tools.context import ACTIVE, DEFAULT_ROOM, Context
from docchat.utils.tokens import estimate
from tests import samples


@pytest.fixture(autouse=True)
def in_folder(folder, monkeypatch):
    """Run the tools on the sample folder, without OCR."""
    monkeypatch.setenv("DOCCHAT_OCR", "0")
    token = ACTIVE.set(Context(folder))
    yield
    ACTIVE.reset(token)


def model_copies(path):
    """Yield what the model gets as it follows each copy's hint to the next."""
    part = None
    while True:
        copy = cat(path, part).for_model
        assert estimate(copy) <= DEFAULT_ROOM - 100
        yield copy
        if not (hint := re.search(r'go on with range "(.*)"\)$', copy)):
            return
        part = hint[1]


@pytest.mark.parametrize(
    "path, part, text",
    [
        ("n.txt", "2-3", "2\n3"),
        ("n.txt", "4", "4"),
        ("n.txt", "4-", "4\n5"),
        ("n.txt", "-2", "1\n2"),
        ("n.txt", "4-99", "4\n5"),
        ("n.txt", "lines 2 to 3", "2\n3"),
        ("n.txt", "0-1", "1"),
        ("n.txt", "2:3", "2\n3"),
        ("n.txt:2-3", None, "2\n3"),
        ("n.txt#L2-L3", None, "2\n3"),
        ("n.txt", "p.1:5", "5"),
    ],
)
def test_ranges_of_lines(path, part, text):
    """Near forms of a range mean the same."""
    Path("n.txt").write_text("1\n2\n3\n4\n5\n")
    assert str(cat(path, part)) == text


def test_ranges_of_pages():
    """Pages, and lines on a page, are given without numbers to the user and with them to the model."""
    Path("a b.pdf").write_bytes(samples.pdf("one", "two\nthree\nfour", "five"))
    parts = ("p.1", "page 3", "p.2:2-3", "p.2:3-p.3", "pp. 3-", "3")
    assert [str(cat("a b.pdf", part)) for part in parts] == [
        "one",
        "five",
        "three\nfour",
        "four\n\nfive",
        "five",
        "five",
    ]
    result = cat("a b.pdf p.2:2")
    assert result.for_model == "[p.2]\n2:three\n(3 pages in all)"
    assert result.source == Place("a b.pdf", 2, 2, 2)
    assert cat("a b.pdf p.4").error == "a b.pdf has 3 pages, so there is no p.4."


def test_a_literal_name_wins_over_a_range():
    """A file may be called a.txt:2."""
    Path("a.txt").write_text("1\n2")
    Path("a.txt:2").write_text("literal")
    assert str(cat("a.txt:2")) == "literal"


def test_rows_are_lines_and_sheets_are_named():
    """Line N of a sheet is its row N, wherever the data starts."""
    Path("pay.xlsx").write_bytes(samples.xlsx(Summary=[["none"]], Staff=[[], [], [None, "Maria", 4200]]))
    assert str(cat("pay.xlsx p.2:3")) == " | Maria | 4200"
    assert str(cat("pay.xlsx", "staff")) == "# Staff\n\n\n | Maria | 4200"
    assert "[p.2 Staff]\n3: | Maria | 4200" in cat("pay.xlsx").for_model


def test_the_hints_lead_through_every_page():
    """Nothing is skipped or repeated from one call to the next."""
    pages = ["\n".join(f"clause {page}.{line} applies" for line in range(45)) for page in range(20)]
    Path("long.pdf").write_bytes(samples.pdf(*pages))
    copies = list(model_copies("long.pdf"))
    assert len(copies) > 2
    assert re.findall(r"(?m)^\d+:(.*)", "\n".join(copies)) == "\n".join(pages).split("\n")


@pytest.mark.parametrize("unit", ["word ", "九十天"])
def test_the_hints_lead_through_one_long_line(unit):
    """A line that no call can hold comes in pieces."""
    line = "".join(f"{unit}{number}" for number in range(3000))
    Path("line.txt").write_text(f"first\n{line}\nlast", "utf-8")
    copies = "\n".join(model_copies("line.txt"))
    assert "".join(re.findall(r"(?m)^2:(.*)", copies)) == line
    assert "\n3:last" in copies


def test_a_large_log_is_never_held():
    """Showing its start, its end or all of it takes a small part of its size in memory."""
    Path("big.log").write_bytes(b"GET /index.html 200\n" * 1_000_000 + b"the end\n")
    tracemalloc.start()
    try:
        assert sum(map(len, cat("big.log").everything())) == 20_000_007
        assert str(cat("big.log:1000001")) == "the end"
        assert tracemalloc.get_traced_memory()[1] < 5_000_000
    finally:
        tracemalloc.stop()


def test_a_scanned_page_is_a_notice():
    """The pages with text are shown, and the one without is named with the cure."""
    Path("a.pdf").write_bytes(samples.pdf("one", samples.SCAN))
    result = cat("a.pdf")
    assert (result.text, result.notices) == ("one", ("a.pdf p.2 has no text (the ocr extra reads scans)",))


def test_refusals_name_their_cause():
    """Each is one line."""
    Path("photo.txt").write_bytes(samples.picture())
    Path("tool").write_bytes(b"\x7fELF" + bytes(60))
    with open("huge.pdf", "wb") as huge:
        huge.write(b"%PDF-1.4")
        huge.truncate(200_000_001)
    causes = {
        "photo.txt": "/load_image",
        "tool": "binary",
        "huge.pdf": "200 MB",
        ".env": "secrets",
        "../x": "outside",
        "src": "folder",
    }
    for path, cause in causes.items():
        assert cause in cat(path).error and "\n" not in cat(path).error
