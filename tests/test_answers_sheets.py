"""Questions about spreadsheets, answered with no model: a right query, or none."""

from decimal import Decimal
from pathlib import Path

import pytest

from docchat.answers.sheets import SheetPlan, Unclear, plan_question
from docchat.folder import Folder

OFFICE = Path(__file__).parent.parent / "test_projects" / "office"
FILES = {
    "orders.csv": "Order No;Date;Customer;Rep;Product;Qty;Total\n"
    "1;15.01.2024;O'Brien Ltd;Tom Reed;Lamp;2;10,50\n1;15.01.2024;O'Brien Ltd;Tom Reed;Chair;1;100\n"
    "2;20.01.2025;Globex;Tom Baker;Lamp;5;25\n3;31.03.2025;GLOBEX;Ada Sato;Lamp;1;5\n",
    "ledger of bills.csv": "Type,Project,Amount,Billable\nIncome,Apollo,50,yes\nExpense,Apollo,20,no\n"
    "Expense,Cedar,7,yes\n",
    "staff.csv": "Name,Team,Job,Salary\nAl,IT,Analyst,10\nBo,IT,Analyst,30\nCy,HR,Manager,30\n",
    "budget.csv": "Item,Cost\nPaint,50\n",
    "flights.csv": "Origin,Destination,Fare,Currency\nOslo,Rome,900,NOK\nRome,Oslo,80,EUR\n",
}
ANSWERS = {
    "total sales in Q1 2025": [[30]],
    "how much revenue from o'brien?": [[Decimal("110.50")]],
    "how many orders are there?": [[3]],
    "how many lamps did Ada sell": [[1]],
    "sales by year": [[2024, Decimal("110.50")], [2025, 30]],
    "which customer has the most orders?": [["globex", 2]],
    "total sales of lamps and chairs in 2024": [[Decimal("110.50")]],
    "how many analysts are in IT?": [[2]],
    "who has the highest salary?": [["Bo", "IT", "Analyst", 30], ["Cy", "HR", "Manager", 30]],
    "top 2 reps by sales": [["Tom Baker", 25], ["Tom Reed", Decimal("110.50")]],
    "total billable amount for Cedar": [[7]],
}
DOUBTS = {
    "total sales in January": "more than one year",
    "total sales up to March 2025": '"up"',
    "total sales by March 2025": "more than that one period",
    "total sales without lamps": '"without"',
    "how much did Tom sell?": "several values",
    "total amount for Apollo": 'Type "Income"',
    "how much did we spend on paint?": "plans, not what happened",
    "total fare": "more than one Currency",
    "how many flights to Oslo": "Origin and Destination",
    "which team has the highest salary": "one row or the total",
    "average sales per month": "average of totals",
}


def rows_of(folder, plan):
    """Run a plan's query."""
    assert isinstance(plan, SheetPlan), plan
    return folder.tables.ask(plan.path, plan.sql).results[0].rows


@pytest.fixture
def sheets(folder):
    """The sample folder, with the sheets above in place of its own."""
    Path("sales.csv").unlink()
    for name, text in FILES.items():
        Path(name).write_text(text)
    return folder


def test_spending_is_summed_and_not_taken_from_the_budget():
    """The sheet of budgets has IT too, and its file is called "Q3 spending"."""
    folder = Folder(OFFICE)
    try:
        assert rows_of(folder, plan_question(folder, "how much did we spend on IT in Q3?")) == [[Decimal("26848.50")]]
        assert rows_of(folder, plan_question(folder, "How much is the IT budget?")) == [[24000]]
        for question in ("How much is the Dunmore rent?", "How much does Cobalt cost?", "How much can we spend on IT?"):
            assert not isinstance(plan_question(folder, question), SheetPlan)
        for question in ("What does Acme mean?", "Who is the best supplier?", "What is the minimum spend with Acme?"):
            assert plan_question(folder, question) is None
    finally:
        folder.close()


def test_answers(sheets):
    """Sums, counts and extremes come out as they would by hand."""
    for question, rows in ANSWERS.items():
        assert sorted(rows_of(sheets, plan_question(sheets, question))) == rows, question


def test_what_would_be_a_guess_is_named(sheets):
    """No total is given where a word is left over, or where the rows mix things."""
    for question, reason in DOUBTS.items():
        outcome = plan_question(sheets, question)
        assert isinstance(outcome, Unclear) and reason in outcome.reason, (question, outcome)


def test_two_files_that_could_answer(folder):
    """Neither is chosen, unless the question or the paths name one."""
    for month in ("March", "April"):
        Path(f"{month}.csv").write_text("Item,Hours\nTea,4\n")
    assert "April.csv, March.csv" in plan_question(folder, "total hours").reason
    assert plan_question(folder, "total hours in March").path == "March.csv"
    assert plan_question(folder, "total hours", ["April.csv"]).path == "April.csv"
    assert plan_question(folder, "total hours", ["notes.md"]) is None


def test_other_questions_load_no_table(folder, monkeypatch):
    """Most questions are turned away by their words, and the rest by the sheets' first rows."""
    monkeypatch.delattr(Folder, "tables")
    assert plan_question(folder, "Who owns the budget?") is None
    assert plan_question(folder, "How many days of notice does Acme need?") is None
