"""A folder of spreadsheets as people save them: titles, totals, other separators, currency signs and odd dates."""

import random
from datetime import date, timedelta
from pathlib import Path

import openpyxl

REPS = ["Maria Lopez", "Tom Baker", "Aiko Sato", "Tom Reed"]
PRODUCTS = {"Desk lamp": 24.5, "Chair": 120.0, "Monitor": 210.0, "Cable": 6.25}
CUSTOMERS = ["Northwind Ltd", "Globex", "Initech Inc.", "Umbrella Foods", "Stark Tools"]


def write_folder(folder):
    """Write all the files, the same ones each time."""
    for write in (orders, expenses, staff, timesheet, bank, tickets, stock, donations, trips, forecast):
        write(Path(folder), random.Random(write.__name__))


def day(chance, first, days):
    """Choose a day from the first on."""
    return date.fromisoformat(first) + timedelta(chance.randrange(days))


def save_text(file, rows, separator=",", encoding="utf-8"):
    """Write rows whose cells are already quoted where they need it."""
    file.write_text("".join(separator.join(map(str, row)) + "\r\n" for row in rows), encoding)


def save_book(file, **sheets):
    """Write a workbook."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file)


def orders(folder, chance):
    """Order lines over two years, with American dates and dollar signs."""
    rows = [["Order ID", "Order Date", "Customer", "Region", "Sales Rep", "Product", "Qty", "Unit Price", "Total"]]
    for number in range(5001, 5241):
        head = [number, f"{day(chance, '2024-01-01', 640):%m/%d/%Y}", chance.choice(CUSTOMERS)]
        head += [chance.choice(["North", "South", "North East", "West"]), chance.choice(REPS)]
        for product in chance.sample(list(PRODUCTS), chance.choice([1, 1, 2])):
            units, price = chance.randint(1, 30), PRODUCTS[product]
            rows.append([*head, product, units, f"${price:.2f}", f'"${units * price:,.2f}"'])
    save_text(folder / "orders_export.csv", rows, encoding="utf-8-sig")


def expenses(folder, chance):
    """A year's expenses under a title and above a total, with a budget on a second sheet."""
    kinds = {"Travel": ["EasyRail", "SkyAir"], "Software": ["Adobe", "Slack"], "Office supplies": ["Staples"]}
    rows = []
    for _ in range(90):
        kind = chance.choice(list(kinds))
        amount = round(chance.uniform(8, 900), 2)
        rows.append([day(chance, "2025-01-01", 360), chance.choice(kinds[kind]), kind, amount])
    total = round(sum(row[3] for row in rows), 2)
    claims = [["Team expenses"], [], ["Date", "Vendor", "Category", "Amount (£)"], *rows, ["Total", None, None, total]]
    budget = [["Category", "Budget"], ["Travel", 12000], ["Software", 15000], ["Office supplies", 9000]]
    save_book(folder / "Expenses 2025.xlsx", Claims=claims, Plan=budget)


def staff(folder, chance):
    """A list of employees, one of whose departments is spelled two ways."""
    names = [f"{first} {last}" for first in "Ana Ben Cy Di Eli Fay".split() for last in "Ng Ode Park Quinn".split()]
    rows = [["Employee No", "Name", "Department", "Job title", "Office", "Start date", "Annual salary"]]
    for number, name in enumerate(names, 101):
        department = chance.choice(["Engineering", "Marketing", "HR", "marketing"])
        title, office = chance.choice(["Analyst", "Manager", "Designer"]), chance.choice(["Leeds", "Zürich"])
        pay = chance.randrange(30_000, 95_000, 250)
        rows.append([number, name, department, title, office, day(chance, "2019-01-01", 2200), pay])
    save_book(folder / "staff list.xlsx", Sheet1=rows)


def timesheet(folder, chance):
    """Hours by project, with semicolons, decimal commas and dotted dates."""
    rows = [["Date", "Consultant", "Project", "Hours worked", "Billable"]]
    for _ in range(150):
        when, hours = f"{day(chance, '2025-03-01', 120):%d.%m.%Y}", f"{chance.randint(2, 18) / 2:.1f}".replace(".", ",")
        who, project = chance.choice(["Jürgen", "Priya", "Olu"]), chance.choice(["Apollo", "Borealis", "Cedar"])
        rows.append([when, who, project, hours, chance.choice(["Yes", "Yes", "No"])])
    save_text(folder / "timesheet.csv", rows, ";", "cp1252")


def bank(folder, chance):
    """A statement whose one column of amounts runs both ways."""
    rows, balance = [["Account", "12345678"], [], ["Date", "Description", "Amount", "Balance"]], 2000
    for step in range(40):
        what = chance.choice(["TESCO STORES 2041", "TESCO PETROL", "NETFLIX.COM", "WAGES"])
        amount = 1800 if what == "WAGES" else -chance.randint(5, 90)
        balance += amount
        rows.append([f"{date(2025, 1, 13) + timedelta(step * 2):%d/%m/%Y}", what, amount, balance])
    save_text(folder / "bank statement.csv", rows)


def tickets(folder, chance):
    """A help desk's export, with two columns of times."""
    rows = [["ticket_id", "opened_at", "closed_at", "priority", "status", "assignee", "minutes_spent"]]
    for number in range(200):
        opened, status = day(chance, "2025-01-01", 180), chance.choice(["open", "closed", "closed"])
        closed = f"{opened + timedelta(chance.randrange(20))} 16:00:00" if status == "closed" else ""
        row = [f"T-{number}", f"{opened} 09:30:00", closed, chance.choice(["high", "low", "normal"]), status]
        rows.append([*row, chance.choice(["kim", "lee", "raj"]), chance.randint(5, 300)])
    save_text(folder / "tickets.tsv", rows, "\t")


def stock(folder, chance):
    """An inventory."""
    rows = [["SKU", "Item", "Warehouse", "Quantity", "Price"]]
    for number, item in enumerate(["Bolt", "Hinge", "Bracket", "Washer", "Drill", "Clamp"] * 2):
        warehouse = ["Bristol", "Derby"][number // 6]
        rows.append([f"00{number + 11}", item, warehouse, chance.randint(3, 900), round(chance.uniform(1, 80), 2)])
    save_book(folder / "inventory.xlsx", Stock=rows)


def donations(folder, chance):
    """Gifts, of which some were refunded."""
    rows = [["Donor", "Campaign", "Amount", "Status"]]
    for _ in range(60):
        campaign = chance.choice(["Roof", "Library"])
        status = chance.choice(["Received"] * 5 + ["Refunded"]) if campaign == "Roof" else "Received"
        rows.append([chance.choice(["Ms Adler", "Mr Boyle", "Dr Chen"]), campaign, chance.randint(1, 50) * 10, status])
    save_text(folder / "donations.csv", rows)


def trips(folder, chance):
    """Flights in several currencies, between cities that appear in two columns."""
    rows = [["Origin", "Destination", "Fare", "Currency", "Miles"]]
    for _ in range(30):
        cities = chance.sample(["Paris", "Oslo", "Rome"], 2)
        rows.append([*cities, chance.randint(60, 700), chance.choice(["EUR", "NOK"]), chance.randint(600, 1300)])
    save_text(folder / "flights.csv", rows)


def forecast(folder, chance):
    """A column for each month."""
    rows = [[item, *(chance.randint(100, 900) for _ in range(3))] for item in ("Heating", "Water", "Broadband")]
    save_book(folder / "utilities.xlsx", Sheet1=[["Utility", "Jan", "Feb", "Mar"], *rows])
