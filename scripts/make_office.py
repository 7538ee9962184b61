"""Write the fictional documents in test_projects/office.

It needs libraries that docchat does not: pip install reportlab python-docx openpyxl python-pptx
"""

from datetime import date
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import escape

import docx
import openpyxl
import pptx
from openpyxl.styles import Font
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import PageBreak, Paragraph, SimpleDocTemplate

OFFICE = Path(__file__).resolve().parent.parent / "test_projects" / "office"
CUSTOMER = "Harbour Lane Studio"


class Contract(NamedTuple):
    """The terms in which one agreement differs from the others."""

    file: str
    title: str
    supplier: str
    start: str
    services: str
    fee: str
    days_to_pay: int
    liability: str
    ending: str
    law: str


CONTRACTS = [
    Contract(
        "Acme MSA.pdf",
        "Master Services Agreement",
        "Acme Systems Inc.",
        "1 February 2025",
        "maintain the Customer's computers and network, and answer urgent calls within four hours",
        "$4,500 a month",
        30,
        "the fees paid in the previous twelve months",
        "Either party may terminate this Agreement on ninety days' written notice.",
        "New York",
    ),
    Contract(
        "Bluefern cleaning.docx",
        "Cleaning Services Agreement",
        "Bluefern Cleaning LLC",
        "1 March 2025",
        "clean the Customer's offices on three evenings a week, and the windows once a quarter",
        "$880 a month",
        14,
        "$25,000",
        "Either party may end this Agreement by giving thirty days' notice in writing.",
        "New Jersey",
    ),
    Contract(
        "Cobalt hosting.pdf",
        "Hosting Agreement",
        "Cobalt Cloudworks Inc.",
        "15 January 2025",
        "host the Customer's websites with 99.9% availability, and keep nightly backups for 35 days",
        "$1,249.50 a month",
        30,
        "$50,000",
        "This Agreement renews each year unless a party gives sixty days' prior notice.",
        "California",
    ),
    Contract(
        "Dunmore lease.pdf",
        "Office Lease",
        "Dunmore Yard Properties LP",
        "1 July 2024",
        "let Suite 4 of 12 Harbour Lane to the Customer, and keep its roof and heating in repair",
        "$6,200 a month, rising by 3% each July",
        5,
        "$1,000,000",
        "The Customer may end this lease on six months' written notice.",
        "New York",
    ),
    Contract(
        "Elmwick accounting.docx",
        "Accounting Engagement",
        "Elmwick Ledger LLP",
        "1 April 2025",
        "keep the Customer's books, run its payroll and prepare its annual tax return",
        "$2,700 a quarter",
        21,
        "three times the annual fees",
        "Either party may terminate the engagement on forty-five days' written notice.",
        "Delaware",
    ),
    Contract(
        "Foxglove photography.docx",
        "Photography Agreement",
        "Foxglove Pictures Ltd",
        "4 August 2025",
        "photograph twelve of the Customer's finished projects, and license the pictures worldwide",
        "$3,600 in a single payment",
        30,
        "the fee",
        "This Agreement ends when the last picture is delivered and paid for.",
        "England and Wales",
    ),
    Contract(
        "Greyline courier.pdf",
        "Courier Agreement",
        "Greyline Couriers Ltd",
        "1 May 2025",
        "collect parcels each working day, and deliver them within the city by the next noon",
        "$18.75 a parcel",
        15,
        "$500 a parcel",
        "Either party may cancel this Agreement on fourteen days' notice by email.",
        "Ontario",
    ),
    Contract(
        "Halcyon software.docx",
        "Software Subscription",
        "Halcyon Draftware Inc.",
        "1 September 2025",
        "provide its drawing software to twenty named users, with updates and support",
        "$9,600 a year, in advance",
        45,
        "$100,000",
        "The Customer may cancel on 120 days' written notice before a renewal date.",
        "Washington",
    ),
]

INVOICES = [
    *(
        (date(2025, month, day), supplier, category, cost)
        for month in (7, 8, 9)
        for day, supplier, category, cost in [
            (1, "Dunmore", "Premises", 6386),
            (3, "Acme", "IT", 4500),
            (15, "Cobalt", "IT", 1249.5),
            (28, "Bluefern", "Premises", 880),
        ]
    ),
    (date(2025, 7, 31), "Greyline", "Services", 431.25),
    (date(2025, 8, 29), "Greyline", "Services", 318.75),
    (date(2025, 8, 22), "Foxglove", "Services", 3600),
    (date(2025, 9, 1), "Halcyon", "IT", 9600),
    (date(2025, 9, 30), "Elmwick", "Services", 2700),
]
BUDGETS = [("Premises", 22000), ("IT", 24000), ("Services", 8000)]

SLIDES = [
    ("Supplier review", f"{CUSTOMER}, third quarter of 2025\nA fictional sample", "Keep this to ten minutes."),
    (
        "Spending",
        "Premises and services stayed within budget\nIT went over budget by $2,848.50",
        "The overrun comes from Halcyon, which bills a whole year in September.",
    ),
    (
        "Service",
        "Cobalt had one outage, of 25 minutes\nAcme missed its four-hour response twice",
        "Acme has offered a credit of $450, which we have not yet accepted.",
    ),
    (
        "Decisions",
        "Get two quotes for IT support\nRenew the hosting for another year",
        "The quotes are due by 14 November.",
    ),
]


def sections(contract):
    """Word a contract as three groups of (heading, text) clauses."""
    return [
        [
            (
                "Parties",
                f"This Agreement takes effect on {contract.start} between {contract.supplier} "
                f"(the Supplier) and {CUSTOMER} (the Customer). Both are fictional.",
            ),
            (
                "1. Services",
                f"The Supplier shall {contract.services}. It shall act with reasonable skill and "
                "care, and may not subcontract without the Customer's consent.",
            ),
            (
                "2. Fees",
                f"The Customer shall pay a fee of {contract.fee}. Invoices are due within "
                f"{contract.days_to_pay} days. Late sums bear interest at 1% a month.",
            ),
        ],
        [
            (
                "3. Confidentiality",
                "Each party shall keep the other's business information secret, use it only "
                "for this Agreement, and return or destroy it when asked.",
            ),
            (
                "4. Liability",
                f"The Supplier's liability is limited to {contract.liability}. Nothing limits "
                "liability for fraud or for personal injury.",
            ),
            (
                "5. Events beyond control",
                "Neither party answers for a delay caused by fire, flood or another "
                "event that it could not reasonably prevent.",
            ),
        ],
        [
            ("6. Termination", f"{contract.ending} Fees earned before the end remain payable."),
            ("7. Governing law", f"This Agreement is governed by the laws of {contract.law}."),
            ("Signatures", f"Signed for {contract.supplier} and for {CUSTOMER} by their directors."),
        ],
    ]


def write_pdf(contract, path):
    """Write a contract as a PDF: three pages for the master agreement, and two for the rest."""
    styles = getSampleStyleSheet()
    first, second, third = sections(contract)
    story = [Paragraph(contract.title, styles["Title"])]
    for page in [first, second, third] if "MSA" in contract.file else [first + second, third]:
        for heading, text in page:
            story += [Paragraph(heading, styles["Heading2"]), Paragraph(escape(text), styles["BodyText"])]
        story.append(PageBreak())
    SimpleDocTemplate(str(path), title=contract.title, author=CUSTOMER, invariant=True).build(story[:-1])


def write_docx(contract, path):
    """Write a contract as a Word file."""
    document = docx.Document()
    document.core_properties.author = CUSTOMER
    document.add_heading(contract.title, 0)
    for section in sections(contract):
        for heading, text in section:
            document.add_heading(heading, 2)
            document.add_paragraph(text)
    document.save(path)


def write_workbook(path):
    """Write the invoices between a title and a Total row, and the budgets on a second sheet."""
    book = openpyxl.Workbook()
    book.properties.creator = CUSTOMER
    sheet = book.active
    sheet.title = "Invoices"
    total = ("Total", None, None, sum(invoice[-1] for invoice in INVOICES))
    title = [f"{CUSTOMER}: spending in Q3 2025"]
    for row in [title, [], ("Date", "Supplier", "Category", "Cost"), *sorted(INVOICES), total]:
        sheet.append(row)
    for cell in (*sheet[1], *sheet[3], *sheet[sheet.max_row]):
        cell.font = Font(bold=True)
    for cell in sheet["D"]:
        cell.number_format = "$#,##0.00"
    for letter in "ABCD":
        sheet.column_dimensions[letter].width = 14
    budgets = book.create_sheet("Budgets")
    for row in [("Category", "Budget"), *BUDGETS]:
        budgets.append(row)
    book.save(path)


def write_deck(path):
    """Write the slides with their speaker notes."""
    deck = pptx.Presentation()
    deck.core_properties.author = deck.core_properties.last_modified_by = CUSTOMER
    for number, (title, body, notes) in enumerate(SLIDES):
        slide = deck.slides.add_slide(deck.slide_layouts[min(number, 1)])
        slide.shapes.title.text = title
        slide.placeholders[1].text = body
        slide.notes_slide.notes_text_frame.text = notes
    deck.save(path)


def main():
    """Write every document."""
    (OFFICE / "contracts").mkdir(parents=True, exist_ok=True)
    for contract in CONTRACTS:
        write = write_pdf if contract.file.endswith(".pdf") else write_docx
        write(contract, OFFICE / "contracts" / contract.file)
    write_workbook(OFFICE / "Q3 spending.xlsx")
    write_deck(OFFICE / "Supplier review.pptx")


if __name__ == "__main__":
    main()
