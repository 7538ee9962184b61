"""What a PDF holds beside its pages' text: filled-in fields, comments, and the data of an XFA form."""

import ctypes
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from xml.etree import ElementTree

import pypdfium2.raw as raw

from docchat.documents.readers.pdf.native import utf16

_FIELDS_WITHOUT_VALUES = (raw.FPDF_FORMFIELD_PUSHBUTTON, raw.FPDF_FORMFIELD_SIGNATURE)
_NO_COMMENTS = (raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP)
_XFA_DATA = "{http://www.xfa.org/schema/xfa-data/1.0/}data"


def each_annotation(page: Any) -> Iterator[tuple[int, Any]]:
    """Yield the kind and handle of each of a page's annotations, which stays open until the next is asked for.

    >>> page = pdfs.document("", page="/Annots[<</Subtype/Link>>]")[0]
    >>> [kind == raw.FPDF_ANNOT_LINK for kind, _ in each_annotation(page)]
    [True]
    """
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        note = raw.FPDFPage_GetAnnot(page, index)
        try:
            yield raw.FPDFAnnot_GetSubtype(note), note
        finally:
            raw.FPDFPage_CloseAnnot(note)


def annotations(document: Any, page: Any) -> Iterator[tuple[str, str]]:
    """Yield the name and value of each filled-in field and comment on a page.

    >>> import pypdfium2
    >>> form = pypdfium2.PdfDocument(samples.pdf("Terms", fields={"Name": "Maria"}, comment="Too long"))
    >>> _ = form.init_forms()
    >>> list(annotations(form, form[0]))
    [('Name', 'Maria'), ('Comment', 'Too long')]
    """
    form = document.formenv
    for kind, note in each_annotation(page):
        name = value = ""
        if kind not in _NO_COMMENTS:
            name, value = "Comment", utf16(raw.FPDFAnnot_GetStringValue, note, b"Contents")
        elif kind == raw.FPDF_ANNOT_WIDGET and form:
            if raw.FPDFAnnot_GetFormFieldType(form, note) not in _FIELDS_WITHOUT_VALUES:
                name = utf16(raw.FPDFAnnot_GetFormFieldAlternateName, form, note)
                name = name or utf16(raw.FPDFAnnot_GetFormFieldName, form, note)
                value = utf16(raw.FPDFAnnot_GetFormFieldValue, form, note)
        if value:
            yield name, value


def struck_out(page: Any) -> Iterator[tuple[float, float, float, float]]:
    """Yield the left, low, right and top of each stretch of text that a reviewer has struck out.

    >>> note = "/Annots[<</Subtype/StrikeOut/QuadPoints[72 710 99 710 72 698 99 698]>>]"
    >>> list(struck_out(pdfs.document("", page=note)[0]))
    [(72.0, 698.0, 99.0, 710.0)]
    """
    corners = raw.FS_QUADPOINTSF()
    for kind, note in each_annotation(page):
        if kind == raw.FPDF_ANNOT_STRIKEOUT:
            for stretch in range(raw.FPDFAnnot_CountAttachmentPoints(note)):
                raw.FPDFAnnot_GetAttachmentPoints(note, stretch, corners)
                xs = corners.x1, corners.x2, corners.x3, corners.x4
                ys = corners.y1, corners.y2, corners.y3, corners.y4
                yield min(xs), min(ys), max(xs), max(ys)


def xfa_values(document: Any) -> list[tuple[str, str]]:
    """List the name and value of each filled-in field of an XFA form, which keeps them as XML.

    >>> xfa_values(pdfs.document("", xfa=pdfs.xfa_data(Applicant="Nora", Income="")))
    [('Applicant', 'Nora')]
    """
    packets = [_packet(document, index) for index in range(raw.FPDF_GetXFAPacketCount(document))]
    for packet in packets:
        with suppress(ElementTree.ParseError):  # The first and last packets are halves of one element.
            for data in ElementTree.fromstring(packet.strip()).iter(_XFA_DATA):
                fields = [(field.tag.rpartition("}")[2], " ".join((field.text or "").split())) for field in data.iter()]
                return [(name, value) for name, value in fields if value]
    return []


def _packet(document: Any, index: int) -> bytes:
    """Fetch one part of an XFA form.

    >>> _packet(pdfs.document("", xfa="<form/>"), 0)
    b'<form/>'
    """
    size = ctypes.c_ulong()
    raw.FPDF_GetXFAPacketContent(document, index, None, 0, size)
    buffer = ctypes.create_string_buffer(size.value)
    raw.FPDF_GetXFAPacketContent(document, index, buffer, size.value, size)
    return buffer.raw
