"""Tables as people save them give the clean file's answer, or a notice of what was assumed."""

import csv
import io
import json
import random
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import pytest

from docchat.errors import DocchatError
from docchat.tables.format import notices
from docchat.tables.load import loader
from docchat.tables.load.delimited import CHUNK
from docchat.workspace import Workspace
from tests import samples
from tests.table_samples import database, formatted_xlsx

HEADER = ["id", "date", "product", "amount"]
SALES = [
    ("007", date(2025, 3, 14), "Total Care", Decimal("1234.50")),
    ("008", date(2024, 12, 5), 'Crème, "fine"\nand light', Decimal("-20.25")),
    ("009", date(2025, 2, 3), "Bürste; groß", Decimal("1013999.10")),
    ("010", date(2025, 4, 30), "Soap", Decimal("0.20")),
]
TYPED = [HEADER, *([*row[:3], float(row[3])] for row in SALES)]


@pytest.fixture(autouse=True)
def one_connection(monkeypatch):
    """Spare each test the cost of opening a database."""
    monkeypatch.setattr(loader, "connect", lambda *limits: database().cursor())


def read(content, name="sales.csv", sql="select *"):
    """Save and convert a file; return a query's rows, the notices as one text, and the column names."""
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    sheets = loader.convert(Workspace().file(name), Path.cwd())
    rows = database().execute(f"from '{Path.cwd() / 't.parquet'}' {sql}").fetchall()
    return rows, "\n".join(notices(sheets)), list(sheets[0].columns)


def saved(day="%Y-%m-%d", money=str, above=(), below=(), encoding="utf-8", **dialect):
    """Save the sales as CSV in some form."""
    rows = [[key, when.strftime(day), product, money(amount)] for key, when, product, amount in SALES]
    csv.writer(text := io.StringIO(), **dialect).writerows([*above, HEADER, *rows, *below])
    return text.getvalue().encode(encoding)


def german(amount):
    """Write 1.234,50 €."""
    return f"{amount:,} €".translate(str.maketrans(",.", ".,"))


FORMS = {
    "clean": saved(),
    "tabs and CR": saved(delimiter="\t", lineterminator="\r", quoting=csv.QUOTE_ALL),
    "German": saved("%d.%m.%Y", german, delimiter=";", encoding="cp1252"),
    "French": saved("%d/%m/%Y", lambda amount: german(amount).replace(".", "\u202f"), delimiter="|"),
    "accounts": saved("%m/%d/%Y", lambda amount: f"${amount:,}" if amount > 0 else f"(${-amount})"),
    "Swiss": saved("%d %b %Y", lambda amount: f"CHF {amount:,}".replace(",", "'"), encoding="utf-16"),
    "trailing minus": saved("%A, %B %d, %Y", lambda amount: f" {abs(amount)}{'-' * (amount < 0)} "),
    "Japanese": saved("%Y年%m月%d日", lambda amount: f"{amount}円".replace("2", "２"), encoding="utf-8-sig"),
    "compact dates": saved("%Y%m%d", below=[[], [" "], ["", "", "", ""]]),
    "sep line": b"sep=;\r\n" + saved("%Y/%m/%d", delimiter=";"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_clean_rows(form):
    """Separators, encodings, and spellings of dates and money change nothing and need no notice."""
    assert read(FORMS[form]) == (SALES, "", HEADER)


@pytest.mark.parametrize(
    "name, content",
    [
        ("a.xlsx", samples.xlsx(Sales=TYPED)),
        ("a.csv", samples.xlsx(Sales=TYPED)),
        ("a.xls", saved(delimiter="\t")),
        ("a.json", json.dumps([dict(zip(HEADER, row)) for row in TYPED[1:]], default=str, indent=1)),
        ("a.jsonl", "\n".join(json.dumps(dict(zip(HEADER, row)), default=str) for row in TYPED[1:])),
    ],
    ids=["xlsx", "xlsx named csv", "tsv named xls", "json", "jsonl"],
)
def test_every_format_gives_the_clean_rows(name, content):
    """The content decides the format."""
    assert read(content, name) == (SALES, "", HEADER)


def test_titles_totals_and_footers_are_left_out_and_named():
    """A product called Total Care stays."""
    rows, said, _ = read(
        saved(
            above=[["Sales, by product"], ["Printed:", "2025-05-01"], []],
            below=[["Total", "", "", "1,015,213.55"], [], ["Source: the till"]],
        )
    )
    assert rows == SALES
    assert said.splitlines() == [
        'left out 2 rows above the header: "Sales, by product", "Printed: | 2025-05-01"',
        'left out 1 total row: "Total | 1,015,213.55"',
        'left out 1 footer row: "Source: the till"',
    ]


@pytest.mark.parametrize(
    "text, count, total, notice",
    [
        ("shop,item,n\nA,x,1\nA,y,2\nA Total,,3\nB,x,5\nB Total,,5\nGrand Total,,8", 3, 8, "3 total rows"),
        ("shop,item,n\nA,x,1\nA,y,2\nA,Subtotal,3\nB,x,5\nB,Subtotal,5", 3, 8, "2 total rows"),
        ("firm,day,n\nShell,2025-01-02,1\nBP,2025-01-03,2\nTotal,2025-01-04,7", 3, 10, "may be a total"),
        ("item,n\nSoap,4\nBrush,5\nTotal Care,6", 3, 15, ""),
        ("rating,n\nGood,4\nAverage,5", 2, 9, ""),
        ("item,n\na,1\nitem,n\nb,2", 2, 3, "1 repeat of the header"),
        ('item,n\na,"1,234"\nb,"2,000"', 2, 3234, '"n": "1,234" is ambiguous'),
        ("item;n\na;1,234\nb;2,5", 2, Decimal("3.734"), ""),
        ("item,n\na,12.5%\nb,5%", 2, Decimal("0.175"), "percentages as fractions"),
        ("item,n\na,1\nb,about 2\nc,3", 3, 4, '"about 2" (kept in "n_text")'),
        ('item,n\n"a,1\nb,2\nc,3', 3, 6, "unpaired quotation mark"),
        ("item,n,n,\na,1,2,3", 1, 1, "renamed blank or repeated columns: n_2, column_4"),
        ("item,n,note\na,1,x\nb,2", 2, 3, "fewer cells"),
        ("n\n1,5\n2,25", 2, Decimal("3.75"), ""),
        ("id,n\n1,5\n2,6\n,11", 2, 11, '1 total row: "11"'),
        ("item,n", 0, None, ""),
        ("item,n\na,12.00 Dr\nb,5.00 Cr", 2, -7, "marked DR as negative"),
        ('item,n\na,="1.50"\nb,\'-4', 2, Decimal("-2.5"), ""),
        ("item,n\na,1\nb,2\n\nwho,hours\nBo,40", 2, 3, "not part of t: t_2 (who, hours)"),
        ("line,m,n\na,1,2\nb,3,4\nTotal in,4,6\nc,5,6\nd,7,8\nTotal out,12,14", 4, 20, "2 total rows"),
        ("day,item,n\n2025-01-02,a,5\n2025-01-03,b,6\n,Closing balance,111", 2, 11, "1 total row"),
    ],
)
def test_nothing_is_dropped_or_assumed_in_silence(text, count, total, notice):
    """Each table has the right count and sum, and a notice only where one is due."""
    rows, said, _ = read(text, sql="select count(*), sum(n::decimal(9, 3))")
    assert rows == [(count, total)]
    assert notice in said and bool(notice) == bool(said)


def test_a_statement_without_a_header_keeps_its_first_row():
    """Even if that row leaves a column of numbers empty."""
    rows, said, _ = read("2025-01-15,-45.10,,Shop\n2025-01-14,9.00,,Pay\n2025-01-13,-5.00,101,Cheque")
    assert len(rows) == 3 and "found no header" in said


@pytest.mark.parametrize(
    "header, names",
    [
        ("Item,2024,,2025,\n,Sold,Cost,Sold,Cost", ["Item", "2024 Sold", "2024 Cost", "2025 Sold", "2025 Cost"]),
        ("Item,Sold,Cost,Sales,\n,,,Net,Gross", ["Item", "Sold", "Cost", "Net", "Gross"]),
    ],
)
def test_a_header_of_two_rows(header, names):
    """Neither row is data, and a repeated name says which heading it is under."""
    assert read(f"{header}\na,1,2,3,4\nb,5,6,7,8")[::2] == ([("a", 1, 2, 3, 4), ("b", 5, 6, 7, 8)], names)


def test_times_with_a_named_zone():
    """As shops and forms export them."""
    rows, said, _ = read("a;b\nJul 2, 2025 1:10:00 p.m. PDT;2025/07/02 1:10:00 PM GMT+1")
    assert rows == [(datetime(2025, 7, 2, 13, 10),) * 2] and "without the names of their time zones" in said


def test_a_windows_line_end_within_a_cell():
    """It does not pass for the end of the row."""
    assert read('{"a": "x\\r\\ny", "n": 1}', "a.jsonl")[0] == [("x\r\ny", 1)]


def test_identifiers_stay_as_written():
    """Arithmetic would spoil zeros, long numbers and telephone numbers."""
    cells = ("00501", "12345678901234567890123", "+441234567890", "1.10")
    assert read("zip,card,call,version\n" + ",".join(cells))[0] == [cells]


def test_ambiguous_dates_get_a_notice():
    """Nothing in the column settles the order."""
    rows, said, _ = read("due,n\n03/04/2025 1:30 PM,1\n05/06/2025,2", sql="select min(due)")
    assert rows == [(datetime(2025, 3, 4, 13, 30),)]
    assert said == 'column "due": "03/04/2025 1:30 PM" is ambiguous: read dates month first'


def test_one_column_of_dates_speaks_for_another():
    """The assumption is still noticed; offsets and nanoseconds are read too."""
    rows, said, _ = read("due,paid,seen\n03/04/2025,25/04/2025,2025-03-04T10:00:00.123456789+01:00")
    assert rows == [(date(2025, 4, 3), date(2025, 4, 25), datetime(2025, 3, 4, 9, 0, 0, 123456))]
    assert '"03/04/2025" is ambiguous: read dates day first' in said


def test_mixed_spellings_of_money_add_up_exactly():
    """Each cell of one column is spelled in a way drawn at random."""
    draw = random.Random(1)
    amounts = [Decimal(draw.randrange(-(10**9), 10**9) // 10 ** draw.randrange(8)).scaleb(-2) for _ in range(100)]
    cells = [
        draw.choice(["-{}", "({})", "{}-", "− {}"] if amount < 0 else ["{}", " +{} "]).format(
            draw.choice(["{}", "${}", "USD {}", "{}\xa0$"]).format(
                f"{abs(amount):,}".replace(",", draw.choice(["", ",", " ", "'"]))
            )
        )
        for amount in amounts
    ]
    assert read("\n".join(f"x;{cell}" for cell in ["n", *cells]), sql="select n")[0] == list(zip(amounts))


@pytest.mark.parametrize(
    "last, answer, notice",
    [
        ("Total,,9000", (9000, 9000, date(2025, 1, 2)), "1 total row"),
        ("Total sales,,9000", (9000, 9000, date(2025, 1, 2)), "1 total row"),
        ("x,13/02/2025,0.125", (9001, Decimal("9000.125"), date(2025, 2, 1)), ""),
        ("x,13/02/2025,oops", (9001, 9000, date(2025, 2, 1)), '"oops"'),
        ('"x,13/02/2025,$2,more,cells', (9001, 9002, date(2025, 2, 1)), "more cells"),
    ],
)
def test_the_last_row_of_a_long_file_counts(last, answer, notice):
    """What the sample of a column missed still settles its type and its order of day and month."""
    rows, said, _ = read("item,day,n\n" + "x,01/02/2025,1\n" * 9000 + last, sql="select count(*), sum(n), min(day)")
    assert rows == [answer]
    assert notice in said and bool(notice) == bool(said)


def test_a_workbook_keeps_what_its_cells_show():
    """Zeros from a format and merged labels are kept; errors and uncalculated formulas are reported."""
    rows, said, _ = read(
        formatted_xlsx(
            [["area", "zip", "rate"], ["North", 501, 1.234], [None, 10001, "#DIV/0!"], ["South", 90210, "=C2*2"]],
            merge="A2:A3",
            B2="00000",
        ),
        "a.xlsx",
        "select area, zip, rate",
    )
    assert rows == [("North", "00501", Decimal("1.234")), ("North", "10001", None), ("South", "90210", None)]
    assert '2 values did not fit and are NULL: "#DIV/0!", "=C2*2 (not calculated)"' in said
    assert "ambiguous" not in said


def test_a_wide_table():
    """The columns beyond those that are searched for totals are read too."""
    rows, said, names = read(",".join(f"k{n}" for n in range(80)) + "\n" + ",".join(["a", "1"] * 40))
    assert (rows, said, names[-1]) == ([("a", 1) * 40], "", "k79")


def test_ods():
    """OpenDocument goes the same way."""
    rows, said, _ = read(samples.ods([["item", "n"], ["a", 2], ["b", "=[.B2]*2"]]), "a.ods")
    assert rows == [("a", 2), ("b", None)] and "not calculated" in said


def test_nested_json():
    """Objects spread into columns, and a record called Total is data."""
    rows, _, names = read(
        '{"who": {"name": "Bo"}, "n": 1}\n{"who": {"name": "Total"}, "n": 1, "tags": [1],}', "a.jsonl"
    )
    assert (names, rows) == (["who_name", "n", "tags"], [("Bo", 1, None), ("Total", 1, "[1]")])


@pytest.mark.parametrize(
    "content, cause",
    [
        (b"", "is empty"),
        (samples.xlsx(Sales=TYPED)[:300], "is damaged"),
        (samples.pdf("x"), "is really a PDF"),
        (samples.docx("x"), "is not a spreadsheet"),
        (b"<html><p>Sign in", "is really a web page"),
        (b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "is locked with a password"),
        (b"a,b\n-----BEGIN PRIVATE " + b"KEY-----\nMIIEvQIBADAN", "holds a private key"),
        (b"a,b\n" * (CHUNK // 4) + b"-----BEGIN PRIVATE " + b"KEY-----\nMIIEvQIBADAN", "holds a private key"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_their_cause(content, cause):
    """No bad file gives a traceback."""
    with pytest.raises(DocchatError, match=f"^a.xlsx {cause}"):
        read(content, "a.xlsx")


def test_a_workbook_that_unzips_to_too_much_is_refused(monkeypatch):
    """The sizes in the zip's directory are enough to tell."""
    monkeypatch.setattr("docchat.documents.readers.office.package.LARGEST_UNZIPPED", 100)
    with pytest.raises(DocchatError, match="limit of 1 GB"):
        read(samples.xlsx(Sales=TYPED), "a.xlsx")


PIECES = [
    ",",
    ",",
    ",",
    "\n",
    "\n",
    ";",
    '"',
    "'",
    " ",
    "1",
    "20",
    "0.5",
    "-",
    "%",
    "$",
    "Total",
    "a",
    "é",
    "1/2/2025",
    "2025-01-02",
    "true",
    "n/a",
    "\0",
    "\\",
    "{}",
    "\t",
    "２",
]


@pytest.mark.parametrize("seed", range(10))
def test_any_text_gives_a_table_or_a_message(seed):
    """Only an expected error may come out, and the reported row count is the true one."""
    Path("any.csv").write_text("".join(random.Random(seed).choices(PIECES, k=5 + seed % 10 * 8)), "utf-8")
    try:
        (sheet,) = loader.convert(Workspace().file("any.csv"), Path.cwd())
    except DocchatError as error:
        assert str(error).startswith("any.csv is ")
    else:
        counted = database().execute(f"select count(*) from '{Path.cwd() / 't.parquet'}'").fetchall()
        assert counted == [(sheet.row_count,)]
