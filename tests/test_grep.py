"""grep: its output, its coverage, and patterns or files that could run away."""

import re
import tracemalloc
import unicodedata
from pathlib import Path

import pytest
import regex
from hypothesis import HealthCheck, given, settings, strategies

from docchat.documents import Window
from docchat.grep import matcher, prefilter, sifter
from docchat.places import Place
from docchat.tools.cat import cat
from docchat.tools.context import DEFAULT_ROOM
from docchat.tools.grep import grep
from docchat.utils.tokens import estimate
from tests import samples
from tests.talking import events
from tests.test_cat import in_folder  # noqa: F401 (a fixture)

TEXTS = {
    "cp1252": "Vertrag\nDie Kündigung für Müller kostet 15 €.\n",
    "gbk": "合同\n任何一方可以提前九十天书面通知终止本协议。\n",
    "cp932": "契約\nいずれの当事者も九十日前に通知して終了できます。\n",
    "cp1251": "Договор\nЛюбая сторона может расторгнуть договор.\n",
    "cp1250": "Umowa\nKażda ze stron może rozwiązać umowę z zachowaniem okresu wypowiedzenia.\n",
}
ATOMS = ["a", "b", " ", "|", "^", "$", ".*", r"\s", r"\s*", r"\b", r"\W", "[^a]*", "(a|b)", "(?!\\s)", "b?", r"\Z"]
MORE_ATOMS = [
    "ab",
    "a{2}",
    "a{,2}",
    "(ab)?",
    r"\.",
    "[|(]",
    r"\w+",
    r"\d",
    r"\S",
    "[a-k]",
    r"[^\W]",
    "k",
    "é?",
    "a*+",
    r"\B",
    "(?<=a)",
    "(?<!b|1)",
    r"(?=[ab)]+\b)",
    "(?!a)+",
    "(?=(a|b))",
]


@pytest.mark.parametrize("legacy", TEXTS)
def test_encodings_line_ends_and_unicode_forms_agree(legacy):
    """However the text was saved, its second line is found, and as the same line."""
    text = TEXTS[legacy]
    saved = [
        text.replace("\n", end).encode(codec)
        for end in ("\n", "\r\n", "\r")
        for codec in (legacy, "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
    ]
    saved.append(unicodedata.normalize("NFD", text).encode())
    for number, data in enumerate(saved):
        Path(f"{number:02}.txt").write_bytes(data)
    line = text.split("\n")[1]
    result = grep(f"^{unicodedata.normalize('NFD', line)}$", "*.txt")
    assert str(result).split("\n") == [f"{number:02}.txt:2:{line}" for number in range(len(saved))]


def test_the_match_comes_with_what_was_not_read():
    """An image, a cut PDF and a scanned page are all owned up to."""
    Path("contracts/a.pdf").write_bytes(samples.pdf("cover", samples.SCAN, "con\ufb01dential termi-\nnation"))
    Path("contracts/b.pdf").write_bytes(samples.pdf("confidential")[:200])
    Path("contracts/c.png").write_bytes(samples.picture())
    result = grep("confidential termination", "contracts")
    assert result.text == "contracts/a.pdf p.3:confidential termination"
    assert result.for_model == "contracts/a.pdf p.3:1:confidential termination"
    assert result.places == {0: Place("contracts/a.pdf", 3, 1, 1, "confidential termination")}
    assert result.notices == (
        "searched 2 of 4 files; not read: contracts/b.pdf (damaged), contracts/c.png (image)",
        "not searched: contracts/a.pdf p.2 has no text (the ocr extra reads scans)",
    )
    assert "damaged" in grep("x", "contracts/b.pdf").error


def test_a_sheet_is_found_by_name():
    """The name is part of what /cat shows."""
    Path("a.xlsx").write_bytes(samples.xlsx(Intro=[["x"]], Payroll=[["y"]]))
    assert str(grep("Payroll")) == "a.xlsx p.2:# Payroll"


def test_a_private_key_gives_nothing_away():
    """The notice is the same whether or not the pattern is in the key, and deep in a log it is blanked."""
    key = "-----BEGIN PRIVATE " + f"KEY-----\n{'MIIE' * 16}\n-----END PRIVATE KEY-----\n"
    Path("src/memo.txt").write_text(key)
    Path("src/big.log").write_text("all is well\n" * 50_000 + key)
    for pattern in ("MIIE", "absent"):
        result = grep(pattern, "src")
        assert result.text == ""
        assert result.notices == ("searched 2 of 3 files; not read: src/memo.txt (secret)",)


def test_the_model_gets_a_window_on_a_long_line():
    """The user gets the whole line, and the model a place from which cat goes on."""
    line = "x" * 500_000 + "needle" + "y" * 500_000
    Path("one.txt").write_text(line)
    result = grep("needle", "one.txt")
    assert str(result) == line
    assert "xneedley" in result.for_model and len(result.for_model) < 300
    assert "xneedley" in cat("one.txt", result.for_model.partition(":")[0]).for_model


def test_a_flood_of_hits_is_capped_and_coverage_still_whole():
    """Memory stays small, the model is told how to go on, and later files are still accounted for."""
    Path("src/a.log").write_bytes(b"an error in the log\n" * 800_000)
    Path("src/z.bin").write_bytes(bytes(9))
    tracemalloc.start()
    try:
        result = grep("error", "src")
        assert tracemalloc.get_traced_memory()[1] < 12_000_000
    finally:
        tracemalloc.stop()
    assert estimate(result.for_model) < DEFAULT_ROOM and "narrow the pattern" in result.for_model
    assert result.notices == ("searched 2 of 3 files; not read: src/z.bin (binary)",)
    assert next(result.everything()) == "src/a.log:1:an error in the log"


def test_the_hint_leads_on_through_one_file():
    """Following it gives every hit once."""
    Path("a.pdf").write_bytes(samples.pdf(*["a late fee applies here\n" * 40] * 12))
    path, seen = "a.pdf", []
    while path:
        copy = grep("fee", path).for_model
        seen += re.findall(r"(?m)^p\.(\d+):(\d+):", copy)
        path = "".join(re.findall(r'go on with path "(.*)"', copy))
    assert seen == [(str(page), str(line)) for page in range(1, 13) for line in range(1, 41)]


@pytest.mark.parametrize("lines, length", [(1, 5000), (3000, 18)])
def test_a_runaway_pattern_is_stopped(monkeypatch, lines, length):
    """One hopeless line stops it, and so do many that are each only slow."""
    monkeypatch.setattr(matcher, "PATIENCE_SECONDS", 0.1)
    Path("a.txt").write_text(("a" * length + "!\n") * lines)
    assert "takes too long" in grep(r"(?=a)(a|aa|a)+$", "a.txt").error


def test_an_edit_of_the_same_size_is_seen():
    """The cache never outlives a version."""
    for word in ("first", "other"):
        Path("a.docx").write_bytes(samples.docx(word))
        assert str(grep(r"\w+", "a.docx")) == word


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(strategies.lists(strategies.sampled_from(ATOMS), max_size=5).map("".join), strategies.text("ab \n", max_size=12))
def test_scanning_a_block_equals_trying_each_line(pattern, text):
    """The quick way finds just what the plain way does."""
    expected = [number for number, line in enumerate(text.split("\n"), 1) if re.search(pattern, line)]
    assert [hit[0] for hit in matcher.LineMatcher(pattern).lines(Window(None, 1, text))] == expected


@settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=300,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(
    strategies.sampled_from(["", "(?i)"]),
    strategies.lists(strategies.sampled_from(ATOMS + MORE_ATOMS), min_size=1, max_size=4).map("".join),
    strategies.lists(strategies.text("abAk1. \n\r\t\x1c", max_size=9), min_size=2, max_size=2),
    strategies.text("ab1 \né\u212a\u0663\xa0", max_size=6),
)
def test_the_quick_ways_find_just_what_the_regex_does(flags, atoms, ascii_texts, other_text):
    """Through the prefilter and the scanner, a folder gives the lines and spans that trying each line gives."""
    pattern, expected = flags + atoms, []
    for number, text in enumerate([*ascii_texts, other_text]):
        Path(f"src/{number}.txt").write_bytes(text.encode())
        lines = re.split(r"\r\n?|\n", unicodedata.normalize("NFC", text))
        for line_number, line in enumerate(lines[:-1] if len(lines) > 1 and not lines[-1] else lines, 1):
            if found := regex.search(unicodedata.normalize("NFC", pattern), line):
                expected.append(Place(f"src/{number}.txt", None, line_number, line_number, found[0] or None))
    assert list(grep(pattern, "src/*.txt").places.values()) == expected


@pytest.mark.parametrize("pattern, lines", [("^", [1, 2, 3]), ("(a|)[a-]$", [2]), (r"\ba$|^b", [1, 2])])
def test_anchors_are_judged_by_the_regex(pattern, lines):
    """Hyperscan by itself misses some matches at the end of a text."""
    block = Window(None, 1, "b.\n- :aBb1 \ta\n")
    assert [line.number for line in matcher.LineMatcher(pattern).lines(block)] == lines


@pytest.fixture
def shared_with_a_worker(monkeypatch):
    """Write 41 files, have the worker take every batch of them, and give the paths that hold a late fee."""
    monkeypatch.setattr(prefilter, "BATCH_FILES", 4)
    monkeypatch.setattr(prefilter, "CORES", 2)
    monkeypatch.setattr(prefilter.Future, "cancel", lambda offer: False)
    for number in range(41):
        Path(f"src/{number:02}.txt").write_text("a late fee" if number % 7 == 0 else "nothing")
    return [f"src/{number:02}.txt" for number in range(0, 41, 7)]


def test_a_worker_takes_a_share_of_many_files(shared_with_a_worker, monkeypatch):
    """Its lines go to their own files, and what it cannot read goes to the library."""
    monkeypatch.setattr(sifter.Sifter, "sift", None)
    Path("src/z.docx").write_bytes(samples.docx("one late fee"))
    result = grep("late.fee", "src")
    assert [place.path for place in result.places.values()] == [*shared_with_a_worker, "src/z.docx"]
    assert result.places[0] == Place("src/00.txt", None, 1, 1, "late fee")


def test_the_share_of_a_worker_that_fails_is_still_searched(shared_with_a_worker, monkeypatch):
    """The app does it instead."""
    monkeypatch.setattr(prefilter, "PATIENCE_SECONDS", 0)
    assert [place.path for place in grep("late.fee", "src").places.values()] == shared_with_a_worker


def test_lines_that_the_first_pass_has_no_room_for_are_found_again(monkeypatch):
    """Nothing is lost or doubled."""
    monkeypatch.setattr(sifter, "MOST_KEPT", 1)
    for name, text in zip("abcd", ["fee\nfee", "none", "a fee", "none"]):
        Path(f"src/{name}.txt").write_text(text)
    assert str(grep("fee", "src/*.txt")).split("\n") == ["src/a.txt:1:fee", "src/a.txt:2:fee", "src/c.txt:1:a fee"]


def test_a_row_matches_with_or_without_its_bars():
    """Empty cells count for nothing, the row is shown as it is, and a text file's bars are only bars."""
    Path("src/a.xlsx").write_bytes(samples.xlsx(A=[["Item", "Note", "Cost"], ["Total payable", "", 318]]))
    Path("src/b.txt").write_text("Total payable | 318")
    result = grep(r"payable 318$", "src")
    assert re.fullmatch(r"src/a.xlsx p.1:Total payable \| +\| 318", str(result))
    assert re.fullmatch(r"payable \| +\| 318", result.places[0].quote)
    assert len(grep(r"payable \|", "src").places) == 2


@pytest.mark.parametrize("lines", [40, 3000])
def test_an_overflowing_grep_first_names_every_matching_file(lines):
    """Even those that come after the last hit kept."""
    names = [f"src/contract{number:02}.txt" for number in range(30)]
    for name in names:
        Path(name).write_text("a late fee applies\n" * lines)
    copy = grep("late fee").for_model
    assert re.findall(r"src/\w+\.txt", copy.split("\n")[0]) == names
    assert "src/contract01.txt:1:a late fee" in copy and estimate(copy) < DEFAULT_ROOM


def test_files_ruled_out_early_are_counted_and_hide_no_refusal():
    """A secret, a key and a binary file are named though they do not match, among files that are sifted out."""
    Path("many").mkdir()
    for number in range(70):
        Path(f"many/{number}.txt").write_text("a late fee" if number in (0, 69) else "nothing")
    Path("many/.env").write_text("TOKEN=1")
    Path("many/key.txt").write_text("-----BEGIN PRIVATE " + "KEY-----\nMIIEvQIBADAN")
    Path("many/data.txt").write_bytes(b"\0\1\2")
    result = grep(r"\w+ fee", "many")
    assert str(result) == "many/0.txt:1:a late fee\nmany/69.txt:1:a late fee"
    assert result.notices == (
        "searched 70 of 73 files; not read: many/key.txt (secret), many/data.txt (binary), many/.env (secret)",
    )


@pytest.mark.parametrize("secret", ["id_rsa", "many/id_rsa"])
@pytest.mark.parametrize("path", [".", "many", "many/*.txt"])
@pytest.mark.parametrize("pattern", ["hunter2", "absent"])
def test_a_hard_link_to_a_secret_is_refused_whatever_it_holds(secret, path, pattern):
    """The notice gives nothing away, even if the secret itself is ignored or is not among the files searched."""
    Path("many").mkdir()
    Path(".gitignore").write_text("id_rsa")
    Path(secret).write_text("hunter2")
    Path("many/copy.txt").hardlink_to(secret)
    result = grep(pattern, path)
    assert result.for_model == "no matches" and "many/copy.txt (secret)" in result.notices[0]


def test_a_runaway_pattern_is_stopped_among_many_files(monkeypatch):
    """The first pass over a folder keeps to the same allowance."""
    monkeypatch.setattr(matcher, "PATIENCE_SECONDS", 0.1)
    Path("a.txt").write_text("a" * 5000 + "!")
    assert "takes too long" in grep(r"a(a|aa|a)+$").error


def test_the_model_gets_the_rest_of_a_wrapped_sentence(groq, fake):
    """It stops at the sentence's end, a blank line or another hit, and leaves code and the user's copy as they are."""
    lines = ["The tenant shall pay a late fee of two percent", "of the rent for each month. Then more."]
    lines += ["", "A heading on the late fee, with no full stop", "", "Next."]
    lines += ["Any late fee that is still unpaid in March is", "added to the late fee for April."]
    for name in ("lease.txt", "lease.py"):
        Path(name).write_text("\n".join(lines))
    ended = events(groq(fake.call("grep", pattern="late fee", path="lease.*"), "Two percent."), "Fees?")[-1]
    sent = fake.requests[1]["messages"][-1]["content"].split("\n")
    assert sent[0] == f"lease.py:1:{lines[0]}"
    assert sent[4:] == [
        f"lease.txt:1:{lines[0]} of the rent for each month.",
        *(f"lease.txt:{number}:{lines[number - 1]}" for number in (4, 7, 8)),
    ]
    assert "each month" not in ended.tool_calls[0]["output"]
