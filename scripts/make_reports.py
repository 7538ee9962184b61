"""Write the fictional annual reports in test_projects/annual_reports.

It needs a library that docchat does not: pip install reportlab
"""

from pathlib import Path
from typing import NamedTuple

from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import PageBreak, Paragraph, SimpleDocTemplate, Table

FOLDER = Path(__file__).resolve().parent.parent / "test_projects" / "annual_reports"
STYLES = getSampleStyleSheet()
TABLE_STYLE = [("FONTNAME", (0, 0), (-1, 0), "Helvetica-Bold"), ("ALIGN", (1, 0), (-1, -1), "RIGHT")]


class Accounts(NamedTuple):
    """One year's figures, in thousands of dollars."""

    revenue: int
    cost_of_sales: int
    expenses: int
    tax: int

    def lines(self):
        """Give the income statement's amounts by their labels."""
        gross = self.revenue - self.cost_of_sales
        return {
            "Revenue": self.revenue,
            "Cost of sales": self.cost_of_sales,
            "Gross profit": gross,
            "Operating expenses": self.expenses,
            "Income tax": self.tax,
            "Net income": gross - self.expenses - self.tax,
        }


class Report(NamedTuple):
    """What one company's report says."""

    company: str
    business: str
    results: str
    risks: str
    years: dict[int, Accounts]


REPORTS = [
    Report(
        "Juniper Cycles",
        "Juniper Cycles is a maker of city and cargo bicycles, which it sells through 140 dealers. "
        "At the end of 2024 it had 212 employees.",
        "Sales grew because the new cargo bicycle was on sale for its first full year. "
        "The board proposes a dividend of $0.40 a share.",
        "Our largest risk is that all our batteries come from one supplier. A halt there would stop production.",
        {2024: Accounts(48200, 29900, 12400, 1480), 2023: Accounts(41500, 26300, 11100, 1030)},
    ),
    Report(
        "Kestrel Foods",
        "Kestrel Foods is a producer of soups and sauces for supermarkets. At the end of 2024 it had 530 employees.",
        "Sales fell because one supermarket chain ended its contract in June. The board proposes no dividend.",
        "Our largest risk is the price of tomatoes, which we cannot pass on until contracts are renewed.",
        {2024: Accounts(87300, 63800, 19600, 980), 2023: Accounts(92100, 65200, 19900, 1750)},
    ),
]


def section(heading, text):
    """Set a heading and its paragraph."""
    return [Paragraph(heading, STYLES["Heading2"]), Paragraph(text, STYLES["BodyText"])]


def statement(report):
    """Set the income statement, with a column for each year."""
    columns = [accounts.lines() for accounts in report.years.values()]
    rows = [[label, *(f"{column[label]:,}" for column in columns)] for label in columns[0]]
    return Table([["", *map(str, report.years)], *rows], (200, 80, 80), style=TABLE_STYLE, hAlign="LEFT")


def write_report(report):
    """Write a page of prose and a page of accounts."""
    title = f"{report.company} Annual Report 2024"
    story = [
        Paragraph(title, STYLES["Title"]),
        *section("Business", report.business),
        *section("Results", report.results),
        *section("Risks", report.risks),
        PageBreak(),
        *section("Income statement", "(In thousands of dollars)"),
        statement(report),
    ]
    path = FOLDER / f"{report.company.split()[0]} 2024.pdf"
    SimpleDocTemplate(str(path), title=title, author=report.company, invariant=True).build(story)


if __name__ == "__main__":
    for each in REPORTS:
        write_report(each)
