"""PDF: the text of each page, with form values and comments, and OCR for scanned pages."""

import ctypes
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from itertools import groupby
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from docchat.documents.document import Unreadable
from docchat.documents.filetype import refusal
from docchat.documents.readers.base import Extracted, Reading
from docchat.documents.readers.pdf.typeset import written_text

STAMP_CHARACTERS = 80
"""A scan may carry this much real text, such as a page number or the scanner's name."""
EDGE_CHARACTERS = 400
"""Or this much at its top and bottom edges alone, as courts and signing services stamp it."""
SCAN_PIXELS = 1800
OCR_HINT = "the ocr extra reads scans"
_FIELDS_WITHOUT_VALUES = (raw.FPDF_FORMFIELD_PUSHBUTTON, raw.FPDF_FORMFIELD_SIGNATURE)


def read_pdf(data: bytes, reading: Reading) -> Extracted:
    """Read a PDF, naming the pages that gave no text.

    >>> from tests.samples import SCAN, pdf
    >>> text = read_pdf(pdf("Terms", SCAN, "", SCAN), Reading())
    >>> text.pages, text.gaps
    (['Terms', '', '', ''], ['p.2, 4 have no text (the ocr extra reads scans)'])
    >>> read_pdf(pdf(SCAN), Reading())
    Traceback (most recent call last):
    docchat.documents.document.Unreadable: has no text on p.1: it looks scanned, and the ocr extra reads ...
    """
    try:
        document = pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        is_locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        raise refusal("password" if is_locked else "damaged") from None
    with closing(document):
        document.init_forms()
        pages = [""] * len(document)
        scans, broken = [], []
        for number in range(1, len(pages) + 1):
            if reading.only_page not in (None, number):
                continue
            reading.report(number - 1, len(pages), False)
            try:
                pages[number - 1], is_scan = _read_page(document, number, reading)
            except pdfium.PdfiumError:
                broken.append(number)
            else:
                scans += [number] * is_scan
    if reading.only_page is None and not any(pages):
        if len(broken) == len(pages):
            raise refusal("damaged")
        cure = f"it looks scanned, and {OCR_HINT} (pip install '.[ocr]' in docchat's checkout)"
        cause = "it is blank" if not scans else "OCR found none either" if reading.ocr else cure
        raise Unreadable(f"has no text on {page_list(range(1, len(pages) + 1))}: {cause}.", "no text")
    hint = "" if reading.ocr else f" ({OCR_HINT})"
    faults = [
        ([n for n in scans if not pages[n - 1]], "no text" + hint),
        ([n for n in scans if pages[n - 1]], "a picture with almost no text" + hint),
        (broken, "damage"),
    ]
    gaps = [f"{page_list(at)} {'has' if len(at) == 1 else 'have'} {fault}" for at, fault in faults if at]
    return Extracted("pdf", pages, True, gaps, wants_ocr=bool(scans))


def _read_page(document: Any, number: int, reading: Reading) -> tuple[str, bool]:
    r"""Return a page's text, and whether it is a picture that stays unread.

    >>> from tests.samples import pdf
    >>> form = pdfium.PdfDocument(pdf("Tenant", fields={"Name": "Maria"}, comment="Check this"))
    >>> _ = form.init_forms(); _read_page(form, 1, Reading())
    ('Tenant\nName: Maria\nComment: Check this', False)
    """
    with closing(document[number - 1]) as page:
        notes = dict.fromkeys(_annotations(document, page))
        if not notes:
            return _page_text(page, number, len(document), reading)
        printed = {line.strip() for line in written_text(page).split("\n")}
        raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
    with closing(document[number - 1]) as page:  # Flattening shows only once the page is loaded again.
        text, is_scan = _page_text(page, number, len(document), reading)
    values = {value for _, value in notes} - printed
    lines = [line for line in text.split("\n") if line.strip() not in values]
    return "\n".join([*lines, *(f"{name}: {value}" for name, value in notes)]).strip(), is_scan


def _page_text(page: Any, number: int, total: int, reading: Reading) -> tuple[str, bool]:
    """Return what is written on a page, by OCR if need be, and whether it is a picture that stays unread.

    >>> from tests.samples import SCAN, pdf
    >>> _page_text(pdfium.PdfDocument(pdf(SCAN + "No. 7"))[0], 1, 1, Reading())
    ('No. 7', True)
    """
    text = written_text(page)
    if not _may_be_a_stamp(page, text) or not raw.FPDFPage_CountObjects(page):
        return text, False
    width, height = page.get_size()
    boxes = (image.get_bounds() for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE], max_depth=1))
    if text and sum((right - left) * (top - low) for left, low, right, top in boxes) < 0.6 * width * height:
        return text, False
    if not reading.ocr:
        return text, True
    from docchat.documents.readers.ocr import recognise

    reading.report(number - 1, total, True)
    seen = recognise(page.render(scale=SCAN_PIXELS / max(width, height, 1)).to_pil())
    return max(text, seen, key=len), not (text or seen)


def _may_be_a_stamp(page: Any, text: str) -> bool:
    r"""Tell whether a page's text is so little, or so far out, that the page may be a scan for all that.

    >>> from tests.samples import pdf
    >>> texts = "Filed 4 May " * 8, "\n" * 9 + "Filed 4 May " * 8
    >>> [_may_be_a_stamp(pdfium.PdfDocument(pdf(text))[0], text) for text in texts]
    [True, False]
    """
    if not STAMP_CHARACTERS < len(text) <= EDGE_CHARACTERS:
        return len(text) <= STAMP_CHARACTERS
    left, low, right, top = page.get_bbox()
    edge = (top - low) / 10
    with closing(page.get_textpage()) as letters:
        return not letters.get_text_bounded(left, low + edge, right, top - edge).strip()


def _annotations(document: Any, page: Any) -> Iterator[tuple[str, str]]:
    """Yield the name and value of each filled-in field and comment on a page.

    >>> from tests.samples import pdf
    >>> document = pdfium.PdfDocument(pdf("Terms", comment="Too long"))
    >>> list(_annotations(document, document[0]))
    [('Comment', 'Too long')]
    """
    form = document.formenv
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        note = raw.FPDFPage_GetAnnot(page, index)
        kind = raw.FPDFAnnot_GetSubtype(note)
        name = value = ""
        if kind not in (raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP):
            name, value = "Comment", _string(raw.FPDFAnnot_GetStringValue, note, b"Contents")
        elif kind == raw.FPDF_ANNOT_WIDGET and form:
            if raw.FPDFAnnot_GetFormFieldType(form, note) not in _FIELDS_WITHOUT_VALUES:
                name = _string(raw.FPDFAnnot_GetFormFieldAlternateName, form, note) or _string(
                    raw.FPDFAnnot_GetFormFieldName, form, note
                )
                value = _string(raw.FPDFAnnot_GetFormFieldValue, form, note)
        raw.FPDFPage_CloseAnnot(note)
        if value:
            yield name, value


def _string(getter: Callable[..., int], *arguments: Any) -> str:
    """Call one of PDFium's getters twice, for a string's size and then its text, and put that on one line.

    >>> _string(lambda buffer, size: 0)
    ''
    """
    size = getter(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(size + 2)
    getter(*arguments, ctypes.cast(buffer, ctypes.POINTER(ctypes.c_ushort)), size)
    return " ".join(buffer.raw[:size].decode("utf-16-le", "replace").rstrip("\0").split())


def page_list(numbers: Sequence[int]) -> str:
    """Write page numbers briefly.

    >>> page_list([2, 5, 6, 7]), page_list(range(1, 40, 2))
    ('p.2, 5-7', 'p.1, 3, 5, 7, 9, 11, 13, 15, …')
    """
    runs = [[page for _, page in run] for _, run in groupby(enumerate(numbers), lambda at: at[1] - at[0])]
    spans = [f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]
    return "p." + ", ".join(spans[:8] + ["…"] * (len(spans) > 8))
