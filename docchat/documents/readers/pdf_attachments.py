"""The files that are attached to a PDF, or gathered in a portfolio. Their text follows the last page's."""

from collections.abc import Iterator
from contextlib import closing, suppress

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from docchat.documents.document import Unreadable
from docchat.documents.readers.base import Extracted, Reading
from docchat.documents.readers.composer import Composer
from docchat.documents.readers.inner import attach
from docchat.documents.readers.pdf.forms import each_annotation
from docchat.documents.readers.pdf.reader import read_pdf


def read_with_attachments(data: bytes, reading: Reading) -> Extracted:
    r"""Read a PDF, and then what is attached to it.

    >>> data = samples.pdf_with_files(samples.pdf("Cover"), {"quote.txt": b"The van costs 18,400."})
    >>> read_with_attachments(data, Reading()).pages
    ['Cover\n\n[attachment: quote.txt]\nThe van costs 18,400.']
    >>> read_with_attachments(samples.pdf_with_files(samples.pdf(""), {"a.txt": b"Rent"}), Reading()).gaps
    ['has no text on its own pages']
    """
    try:
        text = read_pdf(data, reading)
    except Unreadable as error:
        if error.reason != "no text" or not any(_attachments(data)):
            raise
        with closing(pdfium.PdfDocument(data)) as pdf:
            gaps = ["has no text on its own pages"]
            text = Extracted("pdf", [""] * len(pdf), True, gaps, wants_ocr=not reading.ocr)
    last = len(text.pages)
    if reading.only_page not in (None, last):
        return text
    composer = Composer()
    composer.add(text.pages[-1])
    for name, content in _attachments(data):
        attach(composer, name, content, reading)
    if not composer.sections:
        return text
    attached, own = composer.finished("pdf"), text.structure
    structure = own._replace(
        sections=[*own.sections, *(section._replace(page=last) for section in composer.sections)],
        tables=[*own.tables, *(table._replace(page=last) for table in composer.tables)],
        ocr_lines=[*own.ocr_lines, *(span._replace(page=last) for span in composer.ocr_lines)],
    )
    return text._replace(
        pages=[*text.pages[:-1], *attached.pages],
        gaps=[*text.gaps, *attached.gaps],
        wants_ocr=text.wants_ocr or attached.wants_ocr,
        structure=structure,
    )


def _attachments(data: bytes) -> Iterator[tuple[str, bytes]]:
    """Yield the name and bytes of each file that the PDF lists, and of each that is pinned to a page.

    >>> list(_attachments(samples.pdf_with_files(samples.pdf("Cover"), {"a.txt": b"Rent"})))
    [('a.txt', b'Rent')]
    """
    seen = set()
    with closing(pdfium.PdfDocument(data)) as pdf:
        files = [pdf.get_attachment(index) for index in range(pdf.count_attachments())]
        # Opening every page again is slow, and worth it only if the file may hold a file somewhere.
        if b"/EmbeddedFile" in data or b"/FileAttachment" in data:
            files += _pinned(pdf)
        for file in files:
            with suppress(pdfium.PdfiumError):  # It is empty, or only a link to a file elsewhere.
                attachment = file.get_name() or "unnamed", bytes(file.get_data())
                if attachment not in seen:
                    seen.add(attachment)
                    yield attachment


def _pinned(pdf: pdfium.PdfDocument) -> Iterator[pdfium.PdfAttachment]:
    """Yield the files behind the paper clips on a PDF's pages.

    >>> list(_pinned(pdfium.PdfDocument(samples.pdf("Cover", comment="No file"))))
    []
    """
    for page in pdf:
        for _, annotation in each_annotation(page):
            if file := raw.FPDFAnnot_GetFileAttachment(annotation):
                yield pdfium.PdfAttachment(file, pdf)
        page.close()
