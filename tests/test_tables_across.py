"""/table across files, and on the tables inside documents."""

from pathlib import Path

import pytest

from docchat.documents.document import Document
from docchat.documents.ranges import Part
from docchat.documents.structure import Structure, TableSpan
from docchat.tables.printed.spans import printed_tables
from docchat.tools.context import ACTIVE, Context
from docchat.tools.table import table
from tests import samples

STATEMENT = [
    "                                    2025            2024",
    "Product                    $1,200         $1,000",
    "Service                         300              250",
    "Total revenue            1,500           1,250",
    "Interest                         (20)              (10)",
]


@pytest.fixture(autouse=True)
def active(folder):
    """Make the sample folder the one that tools work on."""
    token = ACTIVE.set(Context(folder))
    yield
    ACTIVE.reset(token)


def rows(path, sql):
    """Run a query that must succeed."""
    result = table(path, sql)
    assert not result.error
    return result.data["rows"]


def test_two_files_with_different_separators_are_joined():
    """Each goes by its stem, and SQL still reaches no other file."""
    Path("data").mkdir()
    Path("data/orders.csv").write_text("customer;amount\n1;1.200,50\n2;3,25\n1;4\n")
    Path("data/Customer list.tsv").write_text("id\tname\n1\tAcme\n2\tCobalt\n")
    sql = 'select name, sum(amount) from orders join "Customer list" on customer = id group by 1 order by 1'
    assert rows("data/*", sql) == [["Acme", 1204.5], ["Cobalt", 3.25]]
    assert table("data/*", "from t").error.startswith("There is no t, because data/orders.csv has other columns")
    for outside in ("from sales", "from 'sales.csv'", "from read_csv('data/orders.csv')", "from '.env'"):
        assert table("data/*", outside).error
    assert "outside the folder" in table("../*.csv", "from t").error
    assert table("*.tsv").error.startswith("No table matches *.tsv")


def test_twelve_monthly_files_are_summed():
    """Only the last shows that days come first. One has a title, a total and its columns in another order."""
    for month in range(1, 12):
        Path(f"2025-{month:02}.csv").write_text(f"day,cost\n02/{month:02}/2025,{month}\n03/{month:02}/2025,0.5\n")
    Path("2025-12.csv").write_text("December\nCost,Day\n10.125,24/12/2025\n2,25/12/2025\n12.125,Total\n")
    Path("2025-13.xlsx").write_bytes(b"PK\3\4")
    result = table("2025-*", "select count(distinct file), count(distinct month(day)), max(day(day)), sum(cost) from t")
    assert result.data["rows"] == [[12, 12, 25, 83.625]]
    assert result.notices[0].startswith("not read: 2025-13.xlsx is damaged")
    assert '2025-12.csv: left out 1 total row: "12.125 | Total"' in result.notices
    assert rows("2025-*", "select min(day) from t where file = '2025-03.csv'") == [["2025-03-02"]]
    assert table("2025-*").text.startswith("t (12 files): 24 rows")


def test_revenue_by_year_from_an_income_statement():
    """A PDF's statement keeps its totals, and says its scale."""
    # Spaces stand for the gaps between cells; Helvetica's digits are twice as wide as they.
    lines = ["Statements of Income", "(In thousands, except per share amounts)", "", *STATEMENT]
    Path("report.pdf").write_bytes(samples.pdf("We make tea, and we serve it.", "\n".join(lines)))
    result = table("report.pdf", """p.2 select "2025", "2024" from t where column_1 = 'Total revenue'""")
    assert result.data["rows"] == [[1500, 1250]]
    assert result.notices[0] == 'p.2: figures are as printed, "In thousands, except per share amounts"'
    assert rows("report.pdf p.2", 'select min("2025") from t') == [[-20]]
    assert table("report.pdf", "p.1").error == "report.pdf has no table in p.1."
    assert "read whole" in table("sales.csv", "2-3 from t").error


def test_word_html_and_markdown_tables_are_typed_alike():
    """A total is left out of each, and the second table is t2."""
    fees = [["Item", "Cost"], ["Rent", "$1,200.50"], ["Power", "(0.50)"], ["Total", "$1,200.00"]]
    days = [["Who", "Start"], ["Al", "4 March 2025"]]
    html = markdown = ""
    for cells in (fees, days):
        html += "<table>" + "".join("<tr><td>" + "<td>".join(row) for row in cells) + "</table>"
        lines = [f"| {' | '.join(row)} |\n" for row in cells]
        markdown += "".join([lines[0], "|---|--:|\n", *lines[1:], "\n"])
    Path("a.docx").write_bytes(samples.docx(fees, "Staff", days))
    Path("a.html").write_text(html)
    Path("a.md").write_text(markdown)
    for path in ("a.docx", "a.html", "a.md"):
        assert rows(path, "select sum(Cost), min(Start) from t, t2") == [[1200, "2025-03-04"]], path
    assert rows("a.md", "7-9 select Who from t") == [["Al"]]
    assert rows("a.*", "select count(distinct file), sum(Cost) from t") == [[3, 3600]]


@pytest.mark.parametrize(
    "prose, total, notices",
    [
        ("Margins were 4.5%.", 13_900, []),
        ("It cost $1,200.", 13_900, []),
        ("Die Marge war 4,5 %.", 13.9, []),
        ("See 4.5.", 13_900, ['line 3: columns "a", "b": "12,400" is ambiguous: read "," as grouping thousands']),
    ],
)
def test_a_documents_sentences_settle_its_decimal_mark(prose, total, notices):
    """Where nothing does, that is said once for the table."""
    Path("a.md").write_text(f"{prose}\n\n| item | a | b |\n|-|-|-|\n| tea | 12,400 | 1,500 |\n")
    result = table("a.md", "select a + b from t")
    assert (result.data["rows"], list(result.notices)) == ([[total]], notices)


def test_a_long_document_loads_only_the_tables_that_are_named():
    """The rest are counted in a notice."""
    Path("a.md").write_text("".join(f"| item | n |\n|-|-|\n| a | {n} |\n\n" for n in range(1, 31)))
    result = table("a.md", "select t.n + t30.n from t, t30")
    assert result.data["rows"] == [[31]] and "has 30 tables" in result.notices[0]


def test_a_header_that_stands_apart_from_its_rows(folder):
    """Its names go over the figures, not over the labels."""
    page = "Balance Sheets\n\nJune 30, | June 29,\n2025 | 2024\n\n(In millions)\n\nCash | 5 | 4\nLand | 7 | 6"
    spans = Structure(tables=[TableSpan(1, 3, 4), TableSpan(1, 8, 9, 0)])
    (found,) = printed_tables(Document(folder.workspace.file("notes.md"), "pdf", [page], True, structure=spans), Part())
    assert (found.names, found.scale, len(found.rows)) == (["", "June 30, 2025", "June 29, 2024"], "In millions", 2)
