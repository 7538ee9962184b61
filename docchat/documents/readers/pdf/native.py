"""The PDFium functions that are called for each character or object, without pypdfium2's checks on their arguments.

The checks take several times as long as the calls. So a handle must be passed as a `c_void_p`, and a result by `byref`.
"""

import ctypes
from array import array
from collections import deque
from collections.abc import Callable, MutableSequence, Sequence
from functools import cache
from itertools import repeat
from typing import Any

import pypdfium2.raw as raw

_BOX_BYTES = 16


def _unchecked(function: Any, result: Any = ctypes.c_int) -> Callable[..., Any]:
    """Make a second entry to a C function, which takes its arguments as they come and keeps the GIL.

    >>> document = pdfs.document("", "")
    >>> _unchecked(raw.FPDF_GetPageCount)(handle(document.raw))
    2
    """
    entry = ctypes.PYFUNCTYPE(result)(ctypes.cast(function, ctypes.c_void_p).value or 0)
    entry.argtypes = None  # type: ignore[assignment]
    return entry


class Handle(ctypes.c_void_p):
    """A pointer that stays one when a function returns it; a plain `c_void_p` would become an int.

    >>> page, glyphs, _ = pdfs.opened(pdfs.text("Rent"))
    >>> object_kind(glyphs.drawn_by(0)) == raw.FPDF_PAGEOBJ_TEXT
    True
    """


def handle(pointer: Any) -> Handle:
    """Turn one of pypdfium2's pointers into one that these functions take.

    >>> type(handle(pdfs.document("").raw)).__name__
    'Handle'
    """
    return ctypes.cast(pointer, Handle)


def utf16(getter: Callable[..., int], *arguments: Any) -> str:
    """Call one of PDFium's getters twice, for a string's size and then its text, and put that on one line.

    >>> utf16(raw.FPDF_GetMetaText, pdfs.document("", title="Lease  terms"), b"Title")
    'Lease terms'
    """
    size = getter(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(size + 2)
    getter(*arguments, ctypes.cast(buffer, ctypes.POINTER(ctypes.c_ushort)), size)
    return " ".join(buffer.raw[:size].decode("utf-16-le", "replace").rstrip("\0").split())


def char_boxes(text_page: Handle, places: Sequence[int]) -> list[MutableSequence[float]]:
    """Give the lefts, tops, rights and lows of some characters' boxes, which are as tall as their font.

    >>> text_page = pdfs.document(pdfs.text("Rent", x=100))[0].get_textpage()
    >>> [round(left) for left in char_boxes(handle(text_page.raw), [0, 1])[0]]
    [100, 107]
    """
    sides, slots = _box_memory(len(places).bit_length())
    deque(map(_char_box, repeat(text_page), places, slots), maxlen=0)
    return [sides[side : 4 * len(places) : 4] for side in range(4)]


@cache
def _box_memory(bits: int) -> tuple["array[float]", list[Any]]:
    """Make room for 2**bits boxes, with a pointer to each. Making those costs as much as filling them, so they stay.

    >>> sides, slots = _box_memory(3)
    >>> len(sides), len(slots)
    (32, 8)
    """
    sides = array("f", bytes(_BOX_BYTES << bits))
    memory = (ctypes.c_float * len(sides)).from_buffer(sides)
    return sides, [ctypes.byref(memory, offset) for offset in range(0, _BOX_BYTES << bits, _BOX_BYTES)]


_char_box = _unchecked(raw.FPDFText_GetLooseCharBox)
char_code = _unchecked(raw.FPDFText_GetUnicode)
char_colour = _unchecked(raw.FPDFText_GetFillColor)
char_matrix = _unchecked(raw.FPDFText_GetMatrix)
char_object = _unchecked(raw.FPDFText_GetTextObject, Handle)
char_origin = _unchecked(raw.FPDFText_GetCharOrigin)
char_size = _unchecked(raw.FPDFText_GetFontSize, ctypes.c_double)
text_font = _unchecked(raw.FPDFTextObj_GetFont, ctypes.c_void_p)
text_mode = _unchecked(raw.FPDFTextObj_GetTextRenderMode)
page_object = _unchecked(raw.FPDFPage_GetObject, ctypes.c_void_p)
object_bounds = _unchecked(raw.FPDFPageObj_GetBounds)
object_colour = _unchecked(raw.FPDFPageObj_GetFillColor)
# A page may have an object for every letter. Plain addresses, unlike handles, give the garbage collector no work.
object_kind = _unchecked(raw.FPDFPageObj_GetType)
object_kind.argtypes = [ctypes.c_void_p]  # type: ignore[attr-defined]
object_matrix = _unchecked(raw.FPDFPageObj_GetMatrix)
path_mode = _unchecked(raw.FPDFPath_GetDrawMode)
path_length = _unchecked(raw.FPDFPath_CountSegments)
path_segment = _unchecked(raw.FPDFPath_GetPathSegment, Handle)
segment_kind = _unchecked(raw.FPDFPathSegment_GetType)
segment_point = _unchecked(raw.FPDFPathSegment_GetPoint)
