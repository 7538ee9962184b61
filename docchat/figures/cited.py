"""What a citation offers as evidence: its sentences or rows, with the header and the scale that go with them."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from itertools import accumulate, groupby, islice

from docchat.citations.locator import locate
from docchat.citations.matcher import Quote
from docchat.citations.normal_form import fold
from docchat.citations.rows import is_row, split_cells, table_at
from docchat.citations.spellings import separate_quotes, spellings
from docchat.citations.struck import can_strike, keeps_marks, without_struck
from docchat.documents import Document
from docchat.documents.endings import is_delimited
from docchat.documents.markup import visible_text
from docchat.figures.dates import Date
from docchat.figures.evidence import SourceFigures, figures_in
from docchat.figures.markup import label_of
from docchat.figures.numbers import YEAR, Number, numbers
from docchat.figures.units import CENT, currencies_in, stated_scales
from docchat.places import Place
from docchat.search.language.sentences import sentences
from docchat.utils.job import Job

MOST_LINES_CITED = 120
"""A longer place with no quote points at nothing in particular, and so backs nothing."""
LINES_AROUND = 80
SENTENCE_LINES = 15
CAPTION_LINES = 4
MOST_NAMED_ROWS = 4
MOST_CHARACTERS = 50_000

Lines = dict[int, str]
"""Some lines of a page, by their numbers."""


def cited_evidence(document: Document, place: Place, job: Job) -> list[SourceFigures]:
    """Read the evidence at a place that passed its check, once for each quote in it.

    >>> [evidence] = cited_evidence(library.open("notes.md"), Place("notes.md", None, 3, 3, "The launch"), Job())
    >>> evidence.figures[0].readings
    (Day(year=0, month=3, day=4),)
    """
    if not place.quote:
        first = place.line or 1
        last = place.end_line or place.line or document.line_count(place.page)
        is_too_wide = last - first >= MOST_LINES_CITED or (document.page_count > 1 and not place.page)
        return [] if is_too_wide else [_evidence(document, replace(place, line=first, end_line=last))]
    found = (locate(document, replace(place, quote=words), job) for words in separate_quotes(place.quote))
    return [_evidence(document, each) for each in found if each]


def named_rows(document: Document, place: Place, label: str) -> list[SourceFigures]:
    """Read the rows near a cited place that have a label.

    >>> [row] = named_rows(library.open("sales.csv"), Place("sales.csv", None, 2, 2), "south")
    >>> row.figures[0].readings[0].value
    Decimal('4.25')
    """
    lines = _lines(document, replace(place, quote=None))
    rows = [number for number, line in lines.items() if _is_row(document, line) and label_of(line) == label]
    return [_evidence(document, Place(place.path, place.page, row, row)) for row in rows[:MOST_NAMED_ROWS]]


def _evidence(document: Document, place: Place) -> SourceFigures:
    """Gather the figures at some lines, and what the page says of them.

    >>> _evidence(library.open("src/cart.py"), Place("", None, 2, 2)).scales
    frozenset({Decimal('0.01')})
    """
    first, last = place.line or 1, place.end_line or 1
    lines = _lines(document, place)
    rows = [number for number in range(first, last + 1) if _is_row(document, lines.get(number, ""))]
    cited = "\n".join(_cited_text(document, place, lines))
    header = "\n".join(_header(document, place.page, rows[0], lines)) if rows else ""
    figures = (*figures_in(cited), *_dates_in(header))
    figures += _dates_of(document, place, has_year=any(map(_has_year, figures)))
    scales: set[int | Decimal] = {*stated_scales(cited), *stated_scales(header)}
    must_scale = bool(rows and scales)
    if not scales:
        scales.update(_nearest_scales(document, place, lines, is_in_table=bool(rows)))
    if re.search(r"(?i)(?<![a-z])(?<!per )(?:cents|pence)\b", f"{header}\n{cited}"):
        scales.add(CENT)
    page = " ".join(" ".join(lines.values()).split())
    currencies = currencies_in(f"{header}\n{cited}") or currencies_in(page)
    label = label_of(lines[rows[0]]) if len(rows) == 1 else ""
    return SourceFigures(figures, frozenset(scales), currencies, must_scale, page, label)


def _lines(document: Document, place: Place) -> Lines:
    """Read the lines round a place as a reader sees them.

    >>> _lines(library.open("sales.csv"), Place("", None, 2, 2))[2]
    'North | 10.50'
    """
    start = max((place.line or 1) - LINES_AROUND, 1)
    count = (place.end_line or 1) + LINES_AROUND - start
    text = "\n".join(line for _, line in islice(document.lines(place.page, start), count))
    if can_strike(document) and not keeps_marks(place.quote or ""):
        text = without_struck(text)
    if document.kind == "html":
        text = visible_text(text)
    lines = dict(enumerate(text.split("\n"), start))
    if is_delimited(document.path):
        return {number: " | ".join(split_cells(line, document.path)) for number, line in lines.items()}
    return lines


def _is_row(document: Document, line: str) -> bool:
    """Tell whether a line is a table's row.

    >>> _is_row(library.open("sales.csv"), "North"), _is_row(library.open("notes.md"), "North")
    (True, False)
    """
    return is_delimited(document.path) or is_row(line)


def _cited_text(document: Document, place: Place, lines: Lines) -> list[str]:
    """Give the whole of each sentence or row that a place's quote, or else its lines, touch.

    >>> notes, place = library.open("notes.md"), Place("", None, 3, 3, "owns the")
    >>> _cited_text(notes, place, _lines(notes, place))
    ['Maria owns the budget.']
    """
    first, last = place.line or 1, place.end_line or 1
    near = {number: line for number, line in lines.items() if first - SENTENCE_LINES <= number <= last + SENTENCE_LINES}
    touched = [text for start, end, text in _units(document, near) if start <= last and end >= first]
    folded = [fold(text) for text in touched]
    starts = [0, *accumulate(len(text) + 1 for text in folded)]
    for words in spellings(place.quote or ""):
        for start, end in Quote(words, is_typeset=document.kind == "pdf").spans("\n".join(folded)):
            touched = touched[bisect_right(starts, start) - 1 : bisect_right(starts, end - 1)]
            return [text for text in touched if len(text) <= MOST_CHARACTERS] or [words]
    # A quote that runs on to the next page has words that are not in these lines.
    runs_on = bool(place.quote) and not any(_is_row(document, text) for text in touched)
    return [text[:MOST_CHARACTERS] for text in touched] + ([place.quote or ""] if runs_on else [])


def _units(document: Document, lines: Lines) -> Iterator[tuple[int, int, str]]:
    """Yield each sentence and row after the numbers of its first and last lines.

    >>> list(_units(library.open("notes.md"), {1: "Rent is due on the", 2: "first. Pay it.", 3: "Rent | 5"}))
    [(1, 2, 'Rent is due on the\\nfirst.'), (2, 2, 'Pay it.'), (3, 3, 'Rent | 5')]
    """
    for are_rows, group in groupby(lines, lambda number: _is_row(document, lines[number])):
        run = list(group)
        if are_rows:
            yield from ((number, number, lines[number]) for number in run)
            continue
        text = "\n".join(lines[number] for number in run)
        line_starts = [0, *accumulate(len(lines[number]) + 1 for number in run)]
        for start, end in sentences(text):
            first, last = (run[bisect_right(line_starts, offset) - 1] for offset in (start, end - 1))
            yield first, last, text[start:end]


def _header(document: Document, page: int | None, row: int, lines: Lines) -> Iterator[str]:
    """Yield what heads a row: its table's caption and header, and the rows above it that have only labels and dates.

    >>> sales = library.open("sales.csv"); list(_header(sales, None, 3, _lines(sales, Place("", None, 3, 3))))
    ['region | cost']
    """
    table = table_at(document, page, row)
    top = table.line if table else row
    while top - 1 in lines and _is_row(document, lines[top - 1]):
        top -= 1
    above = [line for number, line in lines.items() if number < top and line.strip()]
    yield from (line for line in above[-CAPTION_LINES:] if not _is_row(document, line) or _is_label(line))
    if table and top not in lines:
        for _, line in islice(document.lines(page, top), table.header_rows):
            yield " | ".join(split_cells(line, document.path))
    for number, line in lines.items():
        if top <= number < row and ((table and number in table.header_lines) or _is_label(line)):
            yield line


def _is_label(row: str) -> bool:
    """Tell whether a row only names the rows or columns after it.

    >>> _is_label(" | 31 May 2024 | 2023 (1) | $'000"), _is_label("At 31 May 2024 | 500")
    (True, False)
    """
    figures = figures_in(re.sub(r"\(\d\)|\b000|\d+[- ](?i:weeks|months)|[A-Z]\d", "", row))
    return all(
        isinstance(figure, Date) or figure.kind == YEAR or figure.is_spelled or not re.search(r"\d", row)
        for figure in figures
    )


def _dates_in(text: str) -> tuple[Number | Date, ...]:
    """Read only a text's dates and years.

    >>> [figure.kind for figure in _dates_in("5 stores on 31 May, in 2024")]
    ['date', 'calendar year']
    """
    return tuple(figure for figure in figures_in(text) if figure.kind in ("date", YEAR))


def _has_year(figure: Number | Date) -> bool:
    """Tell whether a figure is a year, or a date that has one.

    >>> [_has_year(figure) for figure in figures_in("4 March 2025; 5 May; 2024")]
    [True, False, True]
    """
    if isinstance(figure, Date):
        return bool(figure.readings[0].year)
    return figure.kind == YEAR


def _dates_of(document: Document, place: Place, has_year: bool) -> tuple[Number | Date, ...]:
    """Read the dates in a document's name and title and, for a place with no year, its own date and its heading's.

    >>> _ = Path("2024_plan.md").write_text("Sell."); _dates_of(library.open("2024_plan.md"), Place(""), False)[0].kind
    'calendar year'
    """
    structure = document.structure
    names = [document.path.replace("_", " "), structure.title]
    if not has_year:
        here = (place.page or 1, place.line or 1)
        headings = [section.title for section in structure.sections if (section.page or 1, section.line) <= here]
        names += [structure.date, *headings[-1:]]
    return _dates_in("\n".join(names))


def _nearest_scales(document: Document, place: Place, lines: Lines, is_in_table: bool) -> frozenset[int]:
    """Find the nearest statement of scale: above a place, else below it, else on the page before.

    A table with none may be in any scale that the prose round it uses.

    >>> notes, place = library.open("notes.md"), Place("", None, 3, 3)
    >>> _nearest_scales(notes, place, {1: "In millions", 2: "In thousands", 3: "Rent | 5"}, True)
    frozenset({1000})
    """
    line = place.line or 1
    candidates = [text for number, text in reversed(lines.items()) if number <= line]
    if is_in_table:
        candidates += [text for number, text in lines.items() if number > line]
        if place.page and place.page > 1 and document.kind != "sheets":
            candidates += reversed([text for _, text in islice(document.lines(place.page - 1), MOST_LINES_CITED)])
    for text in candidates:
        if scales := stated_scales(text):
            return scales
    if not is_in_table:
        return frozenset()
    prose = "\n".join(text for text in lines.values() if not _is_row(document, text))
    return frozenset(number.scale for number in numbers(prose[:MOST_CHARACTERS]) if number.scale > 1)
