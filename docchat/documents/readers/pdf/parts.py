"""A PDF's structure: its title and date, its sections, its tables, and its page labels."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, islice, takewhile
from operator import itemgetter
from typing import Any

from docchat.documents.outlines.front import opening_date, opening_title
from docchat.documents.outlines.lines import short_title
from docchat.documents.readers.pdf.contents import letters
from docchat.documents.readers.pdf.furniture import find_furniture, printed_numbers
from docchat.documents.readers.pdf.headings import LARGER
from docchat.documents.readers.pdf.layout import HEADER, PROSE, Line, text_of
from docchat.documents.readers.pdf.sections import bookmarked_sections, shown_sections
from docchat.documents.structure import LineSpan, Structure, TableSpan

_OPENING_PAGES = 12
"""A company's filing may come after this many pages of letters to its shareholders."""
_SHORTEST_SENTENCE = 60
_MOST_TITLE_LINES = 4
_SAME_SIZE = 0.96
_FORM = re.compile(r"^FORM (\d{1,2}-[A-Z]{1,2}(?:/A)?|[SF]-\d)$", re.IGNORECASE | re.MULTILINE)
_REGISTRANT = re.compile(r"^(.*\w.*)\n[\s_|]*\(?exact name of", re.IGNORECASE | re.MULTILINE)
_COMPANY = re.compile(
    r"^[A-Z0-9][\w&,.'’ -]{1,60} (?i:inc|corp|corporation|company|co|plc|ltd|limited|llc|l\.?p|n\.?v)\.?$", re.M
)
_NOT_THE_WHOLE = re.compile(r"(?:table|figure|chart) \w{0,3}\d|\d+\.[\d ]", re.IGNORECASE)
"""A caption or a numbered heading is the title of a part alone."""
_ARXIV_DATE = re.compile(r"^arXiv:\S+ +\[\S+\] +(.+)", re.MULTILINE)
_NO_TITLE = re.compile(
    r"untitled.*|microsoft \w+ - .*|.*\.\w{3,4}|\S*[\d_]\S*|\(.*\)|slide \d+|powerpoint.*", re.IGNORECASE
)


def structure_of(document: Any, pages: Sequence[Sequence[Line]]) -> Structure:
    """Work out the structure of a document whose pages have been read.

    >>> page = [Line("Lease", size=20), Line(), Line("1 March 2024", size=10), Line(), Line(pdfs.PROSE, size=10)]
    >>> structure_of(pdfs.document(""), [page])[:2]
    ('Lease', '2024-03-01')
    """
    body = _body_type(pages)
    furniture = find_furniture(pages, body.size)
    title, date = _title_and_date(document, pages, body)
    edges = set(furniture)
    sections = bookmarked_sections(document, pages, edges) or shown_sections(pages, edges, body, title)
    labels = [document.get_page_label(index) for index in range(len(pages))]
    if all(label in ("", str(page)) for page, label in enumerate(labels, 1)):
        labels = printed_numbers(pages, furniture)
    if not any(labels):
        labels = []
    return Structure(title, date, sections, list(tables_in(pages)), furniture, labels, list(ocr_lines_in(pages)))


def _body_type(pages: Sequence[Sequence[Line]]) -> Line:
    """Give a line in the type that most of the prose has.

    >>> _body_type([[Line("Lease", size=20), Line(pdfs.PROSE, size=10)]]).size
    10
    """
    amounts: Counter[tuple[float, bool]] = Counter()
    for lines in pages:
        for line in lines:
            amounts[round(line.size, 1), line.bold] += len(line.text) if line.role == PROSE else 1
    size, bold = max(amounts, key=amounts.__getitem__, default=(0, False))
    return Line(size=size, bold=bold)


def tables_in(pages: Sequence[Sequence[Line]]) -> Iterator[TableSpan]:
    r"""Yield each run of rows.

    >>> list(tables_in([pdfs.lines("Site     Staff\nSelby       17")]))
    [TableSpan(page=1, line=1, end_line=2, header_rows=1)]
    """
    for page, lines in enumerate(pages, 1):
        for is_table, run in groupby(enumerate(lines, 1), lambda each: each[1].role != PROSE):
            if is_table:
                rows = list(run)
                yield TableSpan(page, rows[0][0], rows[-1][0], sum(line.role == HEADER for _, line in rows))


def ocr_lines_in(pages: Sequence[Sequence[Line]]) -> Iterator[LineSpan]:
    """Yield each run of lines that OCR read. A blank line does not end one.

    >>> list(ocr_lines_in([[Line("Figure 1"), Line("Encoder", is_ocr=True), Line(), Line("Decoder", is_ocr=True)]]))
    [LineSpan(page=1, line=2, end_line=4)]
    """
    for page, lines in enumerate(pages, 1):
        filled = [(number, line.is_ocr) for number, line in enumerate(lines, 1) if line.text]
        for is_ocr, run in groupby(filled, itemgetter(1)):
            if is_ocr:
                numbers = [number for number, _ in run]
                yield LineSpan(page, numbers[0], numbers[-1])


def _title_and_date(document: Any, pages: Sequence[Sequence[Line]], body: Line) -> tuple[str, str]:
    """Find the title and date: a filing's from its cover, and any other's from its properties or first page.

    >>> cover = ["Securities and Exchange Commission", "FORM 10-K", "For the year ended June 30, 2023", "Acme Inc."]
    >>> _title_and_date(pdfs.document(""), [list(map(Line, cover))], Line())
    ('Acme Inc. Form 10-K', '2023-06-30')
    """
    opening = [text_of(lines) for lines in pages[:_OPENING_PAGES]]
    for text in opening:
        if "SECURITIES AND EXCHANGE COMMISSION" in text.upper() and (form := _FORM.search(text)):
            registrant, company = _REGISTRANT.search(text), _COMPANY.search("\n".join([text, *opening]))
            name = (registrant and registrant[1].strip(" |")) or (company and company[0]) or ""
            return short_title(f"{name} Form {form[1].upper()}"), opening_date(text)
    first = next((page for page, text in enumerate(opening) if text), 0)
    stamp = _ARXIV_DATE.search(opening[first])
    date = opening_date(stamp[1] if stamp else opening[first])
    # A file's properties often keep the title of the template that it was made from.
    stated = short_title(document.get_metadata_value("Title"))
    if _NO_TITLE.fullmatch(stated):
        stated = ""
    if letters(stated) and letters(stated) in letters("".join(opening[first : first + 2])):
        return stated, date
    for shown in (_largest_type(pages[first], body), opening_title(opening[first])):
        if shown and not _NOT_THE_WHOLE.match(shown):
            return shown, date
    return stated, date


def _is_sentence(text: str) -> bool:
    """Tell whether a line is long and ends with a full stop.

    >>> _is_sentence(pdfs.PROSE), _is_sentence("Acme Inc.")
    (True, False)
    """
    return len(text) >= _SHORTEST_SENTENCE and text.endswith(".") and text[-3:-1].islower()


def _largest_type(lines: Sequence[Line], body: Line) -> str:
    """Give the first words in a page's largest type, if that stands out.

    >>> _largest_type([Line("Acme", size=12), Line("Staff", size=20), Line("Handbook", size=20)], Line(size=10))
    'Staff Handbook'
    """
    worded = [
        line
        for line in lines
        if len(letters(line.text)) > 2 and line.role == PROSE and not _ARXIV_DATE.match(line.text)
    ]
    # A title comes before all sentences but those in small print, such as a journal's notice.
    worded = list(takewhile(lambda line: not _is_sentence(line.text) or line.size < body.size - 0.5, worded))
    largest = max((line.size for line in worded), default=0)
    if largest < LARGER * body.size:
        return ""
    runs = (run for is_largest, run in groupby(worded, lambda line: line.size > _SAME_SIZE * largest) if is_largest)
    return short_title(" ".join(line.text for line in islice(next(runs, []), _MOST_TITLE_LINES)))
