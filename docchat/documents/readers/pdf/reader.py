"""PDF: the text of each page as a reader sees it, with the document's structure, and word of what stays unread."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from docchat.documents.document import Unreadable
from docchat.documents.filetype import refusal
from docchat.documents.readers.base import Extracted, Reading
from docchat.documents.readers.pdf.forms import xfa_values
from docchat.documents.readers.pdf.layout import POOR_OCR, Line, text_of
from docchat.documents.readers.pdf.page import BROKEN_FONT, NO_TEXT, PageText, append_paragraph, read_page, unpacked
from docchat.documents.readers.pdf.parts import structure_of
from docchat.documents.readers.pdf.pieces import Box
from docchat.documents.structure import Structure

OCR_HINT = "the ocr extra reads scans"
_DAMAGE = "damage"
_XFA_GAP = "is an XFA form: its filled-in values were read, but not its wording"
_MOST_RANGES = 8


def read_pdf(data: bytes, reading: Reading) -> Extracted:
    r"""Read a PDF, naming the pages that gave no text.

    >>> text = read_pdf(samples.pdf("Terms", samples.SCAN, "", samples.SCAN), Reading())
    >>> text.pages, text.gaps
    (['Terms', '', '', ''], ['p.2, 4 have no text (the ocr extra reads scans)'])
    >>> read_pdf(pdfs.drawn(pdfs.text("Please wait"), xfa=pdfs.xfa_data(Applicant="Nora")), Reading()).pages
    ['Please wait\n\nApplicant: Nora']
    """
    with closing(opened(data)) as document:
        pages = list(_pages(document, reading))
        gaps = _gaps(pages, reading)
        if pages and _is_all_xfa(document, pages) and reading.only_page in (None, 1):
            gaps.append(_XFA_GAP)
            if values := xfa_values(document):
                append_paragraph(pages[0], [Line(f"{name}: {value}") for name, value in values])
        structure = Structure()
        if reading.only_page is None:
            if not any(page.lines for page in pages):
                raise _no_text(pages, reading)
            structure = structure_of(document, [page.lines for page in pages])
    wants_ocr = any(page.fault not in ("", _DAMAGE) for page in pages)
    return Extracted(
        "pdf", [text_of(page.lines) for page in pages], True, gaps, wants_ocr=wants_ocr, structure=structure
    )


def line_boxes(data: bytes, page: int, ocr: bool = False) -> list[tuple[float, float, float, float] | None]:
    """Give each line of a page its left, top, right and bottom, as shares of the page as a viewer shows it.

    A blank line, a field's value and a comment have none. An attachment's lines, after the last page's, are not listed.

    >>> [[round(side, 2) for side in box] for box in line_boxes(pdfs.drawn(pdfs.text("Rent", x=306, y=396)), 1)]
    [[0.5, 0.49, 0.53, 0.5]]
    """
    with closing(opened(data)) as document:
        with closing(document[page - 1]) as shown:
            turn = shown.get_rotation() // 90
            sheet = Box(*shown.get_bbox()).turned(turn)
        text = read_page(document, page - 1, (lambda: None) if ocr else None)
    return [line.box.turned(turn - text.turn).shares_of(sheet) if line.box.area else None for line in text.lines]


def opened(source: bytes | Path) -> Any:
    """Open a PDF, or say why it cannot be.

    >>> len(opened(samples.pdf("one", "two")))
    2
    """
    try:
        document = pdfium.PdfDocument(source)
    except pdfium.PdfiumError as error:
        is_locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        raise refusal("password" if is_locked else "damaged") from None
    logging.getLogger("pypdfium2").setLevel(logging.ERROR)  # It warns that it cannot run XFA forms.
    document.init_forms()
    return document


def _pages(document: Any, reading: Reading) -> Iterator[PageText]:
    """Yield every page's text, which is empty for those not asked for.

    >>> [pdfs.texts(page.lines) for page in _pages(pdfs.document(pdfs.text("a"), pdfs.text("b")), Reading(only_page=2))]
    [[], ['b']]
    """
    total, read_ahead = len(document), unpacked(reading.batches)
    for index in range(total):
        if reading.only_page not in (None, index + 1):
            yield PageText()
        elif index in read_ahead:
            yield read_ahead[index]
        else:
            reading.report(index, total, False)
            try:
                yield read_page(document, index, partial(reading.report, index, total, True) if reading.ocr else None)
            except pdfium.PdfiumError:
                yield PageText(fault=_DAMAGE)


def _is_all_xfa(document: Any, pages: Sequence[PageText]) -> bool:
    """Tell whether a form exists only as XFA, so that its one page just asks for another viewer.

    >>> _is_all_xfa(pdfs.document("", xfa="<form/>"), [PageText()]), _is_all_xfa(pdfs.document(""), [PageText()])
    (True, False)
    """
    kind = document.get_formtype()
    if kind == raw.FORMTYPE_XFA_FOREGROUND and len(pages) == 1:
        with closing(document[0]) as page:
            return not raw.FPDFPage_GetAnnotCount(page)
    return bool(kind == raw.FORMTYPE_XFA_FULL)


def _gaps(pages: Sequence[PageText], reading: Reading) -> list[str]:
    """Name the pages that have each fault.

    >>> _gaps([PageText(), PageText(fault=POOR_OCR)], Reading(ocr=True))
    ['p.2 has text that OCR could not make out']
    """
    gaps = []
    for fault in dict.fromkeys(page.fault for page in pages if page.fault):
        numbers = [number for number, page in enumerate(pages, 1) if page.fault == fault]
        gap = f"{page_list(numbers)} {'has' if len(numbers) == 1 else 'have'} {fault}"
        if fault != _DAMAGE and not reading.ocr:
            gap += f" ({OCR_HINT})"
        gaps.append(gap)
    return gaps


def _no_text(pages: Sequence[PageText], reading: Reading) -> Unreadable:
    """Explain why a whole file gave no text.

    >>> [str(_no_text([PageText(fault=fault)], Reading(ocr=True))) for fault in ("", NO_TEXT, POOR_OCR)]
    ['has no text on p.1: it is blank.', 'has no text on p.1: OCR found none either.', 'has no text on p.1: OCR
     could not make out what is written there.']
    """
    faults = {page.fault for page in pages}
    if faults <= {_DAMAGE}:
        return refusal("damaged")
    if POOR_OCR in faults:
        cause = "OCR could not make out what is written there"
    elif BROKEN_FONT in faults and not reading.ocr:
        cause = f"it has {BROKEN_FONT}, which the ocr extra would read (pip install '.[ocr]' in docchat's checkout)"
    elif faults.isdisjoint((NO_TEXT, BROKEN_FONT)):
        cause = "it is blank"
    elif reading.ocr:
        cause = "OCR found none either"
    else:
        cause = f"it looks scanned, and {OCR_HINT} (pip install '.[ocr]' in docchat's checkout)"
    return Unreadable(f"has no text on {page_list(range(1, len(pages) + 1))}: {cause}.", "no text")


def page_list(numbers: Sequence[int]) -> str:
    """Write page numbers briefly.

    >>> page_list([2, 5, 6, 7]), page_list(range(1, 40, 2))
    ('p.2, 5-7', 'p.1, 3, 5, 7, 9, 11, 13, 15, …')
    """
    ranges = []
    for _, run in groupby(enumerate(numbers), lambda each: each[1] - each[0]):
        first, *rest = [str(number) for _, number in run]
        ranges.append("-".join([first, *rest[-1:]]))
    if len(ranges) > _MOST_RANGES:
        ranges[_MOST_RANGES:] = ["…"]
    return "p." + ", ".join(ranges)
