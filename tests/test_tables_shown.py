"""A spreadsheet is read as it is shown: its formats, struck and merged cells, and each of its tables apart."""

import io
from pathlib import Path

import openpyxl
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font

from docchat.documents.document import Unreadable
from docchat.documents.readers.base import Reading
from docchat.documents.readers.office.package import Package
from docchat.documents.readers.office.sheets import read_sheets
from docchat.documents.readers.office.workbook import worksheets
from docchat.documents.regions import find_regions
from docchat.documents.structure import Section, TableSpan
from docchat.errors import DocchatError
from docchat.tables.format import notices
from docchat.tables.load.loader import convert
from docchat.workspace import Workspace
from tests import samples
from tests.table_samples import formatted_xlsx

INCOME = [["Income", "Amount"], ["Grants", 5000], ["Fees", 1200]]
SPENDING = [["Spending", "Amount"], ["Rent", 2400], ["Power", 600], ["Water", 50]]


def as_text(data):
    """Read a workbook as a document."""
    return read_sheets(data, Package(data), Reading())


def as_tables(data, name="a.xlsx"):
    """Read a workbook as /table does."""
    Path(name).write_bytes(data)
    return convert(Workspace().file(name), Path.cwd())


def workbook(cells, struck=()):
    """Make a workbook from its cells by name."""
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for name, value in cells.items():
        book.active[name] = value
    for name in struck:
        book.active[name].font = Font(strike=True)
    book.save(saved)
    return saved.getvalue()


def open_sheet(rows, styles=""):
    """Make an ods from the XML of its rows."""
    return samples.open_document("spreadsheet", f'{styles}<table:table table:name="A">{rows}</table:table>')


def test_formats_show_beside_the_stored_value():
    """A column in several currencies gets the notice that a CSV would."""
    rows = [["Trip", "Cost", "Tax"], ["Osaka", 48000, 0.075], ["Lyon", -1310.5, 0.2]]
    data = formatted_xlsx(rows, B1="$0", B2="[$¥-411]#,##0", B3="#,##0.00 [$€-40C]", C2="0.0%", C3="0%")
    assert as_text(data).pages[0].splitlines() == [
        "Trip | Cost | Tax",
        "Osaka | 48000 (¥48,000) | 0.075 (7.5%)",
        "Lyon | -1310.5 (-1,310.50 €) | 0.2 (20%)",
    ]
    assert notices(as_tables(data)) == [
        'Sheet: column "Cost": mixes ¥ and €: the numbers were not converted',
        'Sheet: column "Tax": read percentages as fractions (5% is 0.05)',
    ]


def test_an_ods_shows_its_formats_too():
    """The file stores each cell's text beside its value."""
    cell = '<table:table-cell office:value-type="{}" office:value="{}"><text:p>{}</text:p></table:table-cell>'
    row = cell.format("percentage", 0.075, "7,5 %") + cell.format("currency", 1310.5, "1.310,50 €")
    data = open_sheet(f"<table:table-row>{row}</table:table-row>")
    assert as_text(data).pages == ["0.075 (7.5%) | 1310.5 (1,310.50 €)"]


def test_struck_cells_are_marked_and_named():
    """That holds for a whole cell and for some of its words."""
    partly = CellRichText(TextBlock(InlineFont(strike=True), "Monday"), " Friday")
    cells = {"A1": "Order", "B1": "Cost", "A2": "Piano", "B2": 9000, "A3": partly, "B3": 5}
    data = workbook(cells, struck=["A2", "B2"])
    assert as_text(data).pages == ["Order | Cost\n~~Piano~~ | ~~9000~~\n~~Monday~~ Friday | 5"]
    assert notices(as_tables(data)) == ['Sheet: kept 1 row with cells that are struck through: "Piano | 9000"']


def test_a_merged_label_stands_in_each_row_and_a_merged_amount_in_one():
    """So a quoted row has its label, and a sum counts nothing twice."""
    rows = [["Area", "Shop", "Rent"], ["North", "A", 5], [None, "B"], [None, "C", 7]]
    assert as_text(formatted_xlsx(rows, "A2:A3")).pages[0].splitlines()[2:] == ["North | B", " | C | 7"]
    assert as_text(formatted_xlsx(rows, "C2:C3")).pages[0].splitlines()[2] == " | B"


def test_the_tables_of_a_sheet_stay_apart():
    """They are numbered within each sheet, and the document knows their lines."""
    beside = [left + [None] + right for left, right in zip(SPENDING, INCOME + [[None, None]])]
    data = samples.xlsx(Year=[["2025"], *INCOME, [], ["Outgoings"], *SPENDING], Plan=beside)
    sheets = as_tables(data)
    assert [(sheet.table, sheet.row_count) for sheet in sheets] == [("t", 2), ("t_2", 3), ("t2", 3), ("t2_2", 2)]
    assert sheets[1].label == 't_2 (sheet "Year", "Outgoings")'
    structure = as_text(data).structure
    assert structure.sections == [Section("Year", 1, 1, 1), Section("Plan", 1, 2, 1)]
    assert structure.tables == [TableSpan(1, 2, 4), TableSpan(1, 7, 10), TableSpan(2, 1, 4)]


@pytest.mark.parametrize(
    "lines",
    [
        "item,cost|tea,4||jam,5|bun,6",
        "item,cost|tea,4||item,cost|jam,5",
        "Sales|item,cost|tea,4||Sales page 2|item,cost|jam,5",
        "item,cost|tea,4||jam,n/a|bun,6",
        "Report,Sales|Year,2025||item,cost|tea,4|jam,5",
        "item,Q1,Q2,,Q3,Q4|tea,1,2,,3,4|jam,5,6,,7,8",
        "name,pay,,office,age|Al,1,,Oslo,30|Bo,2,,Rome,40",
        "item,2024,2025|Income|fees,1,2||Costs|rent,3,4",
    ],
)
def test_gaps_within_one_table_do_not_part_it(lines):
    """Empty rows, repeated headers, an export's details, spacer columns and section headings are no new table."""
    rows = {number: line.split(",") for number, line in enumerate(lines.split("|")) if line}
    assert len(find_regions(rows)) == 1


def test_a_stray_far_cell_is_read_cheaply():
    """calamine is given a sheet of four rows, and the cell still has its own line."""
    data = workbook({"A1": "item", "B1": "cost", "A2": "tea", "B2": 4, "A3": "jam", "B3": 5, "CQ1048576": "x"})
    assert next(worksheets(data, Package(data))).remarks.packed.rows == [0, 1, 2, 1048575]
    lines = as_text(data).pages[0].split("\n")
    assert (len(lines), lines[1], lines[-1]) == (1048576, "tea | 4", " | " * 94 + "x")
    (sheet,) = as_tables(data)
    assert (list(sheet.columns), sheet.row_count) == (["item", "cost"], 2)
    assert sheet.notices == ['left out 1 stray cell far below: "x"']


def test_an_oversized_sheet_is_too_large_and_not_damaged():
    """A diagonal of cells has no gap to close, and an ods is read whole."""
    diagonal = workbook({f"{openpyxl.utils.get_column_letter(n)}{n}": 1 for n in range(1, 3001)})
    cell = '<table:table-cell office:value-type="float" office:value="1"/>'
    far = open_sheet(
        f'<table:table-row>{cell}</table:table-row><table:table-row table:number-rows-repeated="1000000"/>'
        f'<table:table-row><table:table-cell table:number-columns-repeated="90"/>{cell}</table:table-row>'
    )
    for data in (diagonal, far):
        with pytest.raises(DocchatError, match="^a.xlsx is too large"):
            as_tables(data)
        with pytest.raises(Unreadable, match="too large"):
            as_text(data)


def test_a_csv_at_the_limit_of_columns(monkeypatch):
    """The limit is lowered, since typing 2,000 columns takes many seconds."""
    for module in ("grid", "load.delimited"):
        monkeypatch.setattr(f"docchat.tables.{module}.MOST_COLUMNS", 5)
    assert len(as_tables(b"a,b,c,d,e\n1,2,3,4,5\n", "a.csv")[0].columns) == 5
    with pytest.raises(DocchatError, match="more than the limit of 5 columns"):
        as_tables(b"a,b,c,d,e,f\n1,2,3,4,5,6\n", "a.csv")
