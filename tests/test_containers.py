"""Files that hold other files (zips, mail and PDFs), and formats that are named instead of read."""

import gzip
import io
import zipfile
from pathlib import Path

import pytest
from compressed_rtf import compress

from docchat.documents import Unreadable
from docchat.documents.readers import Reading, read
from docchat.documents.readers.base import Allowance
from tests import samples

KEY = b"-----BEGIN PRIVATE " + b"KEY-----\n" + b"M" * 64 + b"\n-----END PRIVATE KEY-----"
HOLDERS = {
    "zip": lambda files: samples.zipped({"read me.txt": "Enclosed."} | files),
    "eml": lambda files: samples.eml("Enclosed.", files),
    "mbox": lambda files: samples.mbox(samples.eml("Hello."), samples.eml("Enclosed.", files)),
    "msg": lambda files: samples.msg("Van", "Enclosed.", files),
    "pdf": lambda files: samples.pdf_with_files(samples.pdf("Cover", "Enclosed."), files),
}


def text_and_gaps(data, name="file", **options):
    """Read bytes into one string, and the gaps into another."""
    text = read(data, name, Reading(**options))
    return "\n".join(text.pages), "\n".join(text.gaps)


def refusal_of(data, name):
    """Return the error with which bytes are refused."""
    with pytest.raises(Unreadable) as caught:
        read(data, name, Reading())
    return caught.value


@pytest.mark.parametrize("holder", HOLDERS)
def test_inner_documents_are_read_with_their_sections_and_tables(holder):
    """Each section and table is on the line where its text is."""
    lease = samples.docx("LEASE", "1. Rent. It is due monthly.", [["Month", "Due"], ["May", "40"]])
    text = read(HOLDERS[holder]({"sale.pdf": samples.pdf("Price 18,400"), "lease.docx": lease}), "a", Reading())

    def line_at(place):
        """Give the line on which a section or table starts."""
        return text.pages[(place.page or 1) - 1].split("\n")[place.line - 1]

    [rent] = [section for section in text.structure.sections if section.title == "1. Rent"]
    assert "Price 18,400" in "".join(text.pages) and not text.gaps
    assert line_at(rent) == "1. Rent. It is due monthly." and rent.level > 1
    assert list(map(line_at, text.structure.tables)) == ["Month | Due"]


@pytest.mark.parametrize("holder", HOLDERS)
def test_secrets_stay_closed_inside_any_file(holder):
    """By name, by folder, by content, and one level further in."""
    files = {".env": b"A=hunter2", "site/.git/config": b"hunter2", "notes.txt": KEY}
    text, gaps = text_and_gaps(HOLDERS[holder](files | {"more.zip": HOLDERS["zip"](files)}))
    assert "hunter2" not in text and "MMMM" not in text
    assert gaps.count("(secret)") == 6


@pytest.mark.parametrize("holder", HOLDERS)
def test_nesting_stops_at_three(holder):
    """What lies deeper is named."""
    data = b"the needle"
    for depth in range(4):
        data = HOLDERS[holder]({"inner": data})
        text, gaps = text_and_gaps(data)
        assert ("the needle" in text, "nested too deeply" in gaps) == (depth < 3, depth == 3)


def test_all_depths_share_one_allowance():
    """Small zips of large files cannot add up to more than the limit."""
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("big.txt", "word " * 2_000)
    data = samples.zipped({"a.zip": out.getvalue(), "b.zip": out.getvalue()})
    text, gaps = text_and_gaps(data, allowance=Allowance(size=15_000))
    assert (text.count("word"), gaps) == (2_000, "file b.zip was not read (too large)")


def test_a_zip_passes_over_litter_and_counts_a_flood_of_gaps():
    """Finder's and Word's leavings are no documents."""
    litter = dict.fromkeys(["__MACOSX/._a.txt", "docs/", ".DS_Store", "~$a.docx"], b"\0")
    text = read(HOLDERS["zip"](litter | {f"{n}.bin": b"\0\1" for n in range(20)}), "a.zip", Reading())
    assert text.titles == ["read me.txt"] and text.gaps[-1] == "has 8 more parts that were not read"


def test_a_locked_zip_says_so():
    """The flag is set in the directory's entry."""
    data = bytearray(samples.zipped({"a.txt": "x"}))
    data[data.index(b"PK\1\2") + 8] |= 1
    assert refusal_of(bytes(data), "a.zip").reason == "password"


def test_a_member_is_a_page_that_its_name_opens(chat):
    """Searches and /cat reach into a zip."""
    Path("a.zip").write_bytes(samples.zipped({"docs/sale.pdf": samples.pdf("Price 18,400"), "a.txt": "Read me"}))
    assert chat.send_message("/cat a.zip docs/sale.pdf") == "# docs/sale.pdf\nPrice 18,400"
    assert chat.send_message("/grep Price").startswith("a.zip p.2")


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n", b"\r"])
def test_a_mailbox_has_a_page_and_an_entry_for_each_message(line_end):
    """A body's own "From " starts no message, whether it was escaped or not."""
    first = b"Subject: One\nDate: 3 Mar 2025 09:00 +0000\n\n>From here\n\nFrom 9:00 to 10:00\nwe meet.\n"
    data = samples.mbox(first, samples.eml("The code is 7741.").replace(b"base64", b"base64 "))
    data = data.replace(b"\n", line_end)
    text = read(data, "Inbox", Reading())
    assert [each.title for each in text.structure.sections] == ["One (2025-03-03)", "Café terms (maria@example.org)"]
    assert text.pages[0].endswith("\nFrom here\n\nFrom 9:00 to 10:00\nwe meet.") and "7741" in text.pages[1]


@pytest.mark.parametrize(
    "options, shown",
    [
        ({"rtf": compress(rb"{\rtf1 Left with the porter}")}, "Left with the porter"),
        ({"html": "<table><tr><td>Van</td><td>18,400</td></tr></table>"}, "Van | 18,400"),
        ({"attachments": {"Fwd": samples.msg_streams("Keys", "In the safe", header_size=24)}}, "Keys\n\nIn the safe"),
    ],
    ids=["rtf body", "html table", "attached message"],
)
def test_outlook_keeps_a_body_in_several_ways(options, shown):
    """None of them is a plain body."""
    assert shown in text_and_gaps(samples.msg("Van", "", **options))[0]


def test_a_cut_msg_is_never_passed_off_as_whole():
    """Here its tables are missing."""
    data = samples.msg("Van", "word " * 2_000)
    assert refusal_of(data[: len(data) // 2], "a.msg").reason == "damaged"


def test_a_portfolio_with_a_blank_cover_is_read():
    """All its text is in what is attached."""
    data = samples.pdf_with_files(samples.pdf(""), {"sale.txt": b"Price 18,400"})
    assert text_and_gaps(data) == ("[attachment: sale.txt]\nPrice 18,400", "has no text on its own pages")


def test_a_file_pinned_to_a_page_is_read():
    """It is in no list of the PDF's files."""
    pinned = b"/Subtype/FileAttachment/FS<</Type/Filespec/F(a.txt)/EF<</F 90 0 R>>>>"
    data = samples.pdf("Cover", comment="See this").replace(b"/Subtype/Text", pinned)
    data = data.replace(b"xref\n0", b"90 0 obj\n<</Length 5>>stream\nPrice\nendstream\nendobj\nxref\n0")
    assert text_and_gaps(data)[0].endswith("[attachment: a.txt]\nPrice")


@pytest.mark.parametrize(
    "data",
    [
        b"<table><tr><th>Payee<th>Amount<tr><td>Gas<td>1,200.50<tr><td>Water<td>80.25</table>",
        "<html><h2>May</h2><table><tr><td>Payee</td><td>Amount</td></tr><tr><td>Gas&nbsp;</td><td><b>1200.5</b></td>"
        "</tr><tr><td>Water</td><td>80.25</td></tr></table></html>".encode("utf-16"),
        samples.xml_workbook(May=[["Payee", "Amount"], ["Gas & Co", 1200.5], ["Water", 80.25]]),
    ],
    ids=["bare table", "page in UTF-16", "Excel 2003 XML"],
)
def test_markup_saved_as_xls_is_a_sheet(chat, data):
    """For /cat and for /table."""
    Path("bank.xls").write_bytes(data)
    assert "Water | 80.25" in chat.send_message("/cat bank.xls")
    assert "1280.75" in chat.send_message("/table bank.xls select sum(Amount) from t")


def test_a_workbook_zipped_with_backslashes_is_read():
    """Some report generators write them."""
    parts = samples.unzipped(samples.xlsx(A=[["Hinge", 4]]))
    assert text_and_gaps(samples.zipped({k.replace("/", "\\"): v for k, v in parts.items()}))[0] == "Hinge | 4"


@pytest.mark.parametrize(
    "name, data, advice",
    [
        ("Pitch.key", samples.zipped({"Index/Document.iwa": b"\0"}), "Keynote presentation: export it"),
        ("Letter.pages", samples.zipped({"Index/Document.iwa": b"\0"}), "Pages document: export it"),
        ("logs.gz", gzip.compress(b"text"), "unpack it"),
        ("mail.pst", b"!BDN\0\0\0\0SM\x17\0", "Outlook mailbox"),
        ("app.jar", samples.zipped({"META-INF/MANIFEST.MF": "x"}), "binary file"),
        ("tls.key", samples.zipped({"a.txt": "hunter2"}), "may hold secrets"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_read_is_named_for_what_it_is(chat, name, data, advice):
    """A Keynote deck is no secret, but any other .key is."""
    Path(name).write_bytes(data)
    assert advice in chat.send_message(f"/cat {name}")
