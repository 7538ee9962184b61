"""The PDFium functions that are called for each character or object, without pypdfium2's checks on their arguments.

The checks take several times as long as the calls. So a handle must be passed as a `c_void_p`, and a result by `byref`.
Many calls are made as `starmap(function, zip(...))`: zip reuses its tuple, which `map` would make anew for each.
"""

import ctypes
from array import array
from collections import deque
from collections.abc import Callable, MutableSequence, Sequence
from functools import cache
from itertools import compress, repeat, starmap
from typing import Any

import pypdfium2.raw as raw

_BOX_BYTES = 16
_MOST_BYTES_A_CHARACTER = 4
_SPACES = " \r\n\t\xa0"
_HAS_INK = bytes(chr(code) not in _SPACES for code in range(256))


def _unchecked(function: Any, result: Any = ctypes.c_int) -> Callable[..., Any]:
    """Make a second entry to a C function, which takes its arguments as they come and keeps the GIL.

    With None as its `result`, what it returns is not even converted.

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
    >>> text_mode(glyphs.drawn_by(0)) == raw.FPDF_TEXTRENDERMODE_FILL
    True
    """


def handle(pointer: Any) -> Handle:
    """Turn one of pypdfium2's pointers into one that these functions take.

    >>> type(handle(pdfs.document("").raw)).__name__
    'Handle'
    """
    return ctypes.cast(pointer, Handle)


def argument(pointer: Any) -> Any:
    """Convert a pointer once for all the calls that will take it; a handle is converted at each.

    >>> document = pdfs.document("", "")
    >>> _unchecked(raw.FPDF_GetPageCount)(argument(document.raw))
    2
    """
    return ctypes.c_void_p.from_param(handle(pointer).value)


def outputs(code: str, length: int) -> tuple["array[Any]", list[Any]]:
    """Make an array of one type for PDFium to write in, and a pointer to each of its items.

    >>> page = pdfs.document(pdfs.patch(10, 20, 30, 40))[0]
    >>> sides, pointers = outputs("f", 4)
    >>> object_bounds(Handle(page_objects(page)[0]), *pointers); list(sides)
    [10.0, 20.0, 40.0, 60.0]
    """
    items = array(code, [0] * length)
    memory = ctypes.c_char.from_buffer(items)
    return items, [ctypes.byref(memory, at * items.itemsize) for at in range(length)]


def utf16(getter: Callable[..., int], *arguments: Any) -> str:
    """Call one of PDFium's getters twice, for a string's size and then its text, and put that on one line.

    >>> utf16(raw.FPDF_GetMetaText, pdfs.document("", title="Lease  terms"), b"Title")
    'Lease terms'
    """
    size = getter(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(size + 2)
    getter(*arguments, ctypes.cast(buffer, ctypes.POINTER(ctypes.c_ushort)), size)
    return " ".join(buffer.raw[:size].decode("utf-16-le", "replace").rstrip("\0").split())


def page_text(text_page: Any, length: int) -> str:
    """Give the text of a page that has `length` characters. pypdfium2's own way makes a class for each length.

    >>> text_page = pdfs.document(pdfs.text("Rent"))[0].get_textpage()
    >>> page_text(argument(text_page.raw), text_page.count_chars())
    'Rent'
    """
    units = bytearray(_MOST_BYTES_A_CHARACTER * (length + 1))
    written = _text(text_page, 0, length, ctypes.byref(ctypes.c_char.from_buffer(units)))
    return units[: 2 * max(written - 1, 0)].decode("utf-16-le", "ignore")  # The last unit is a zero.


def inked_places(text: str) -> list[int]:
    """List the places of the characters that are not spaces.

    >>> inked_places("to pay")
    [0, 1, 3, 4, 5]
    """
    return list(compress(_numbers(len(text).bit_length()), text.encode("latin-1", "replace").translate(_HAS_INK)))


def page_objects(page: Any) -> list[int]:
    """List the addresses of a page's objects, in the order of drawing.

    >>> page = pdfs.document(pdfs.text("Rent") + pdfs.photo())[0]
    >>> list(object_kinds(page_objects(page))) == [raw.FPDF_PAGEOBJ_TEXT, raw.FPDF_PAGEOBJ_IMAGE]
    True
    """
    total = raw.FPDFPage_CountObjects(page)
    return list(starmap(_page_object, zip(repeat(argument(page.raw), total), _numbers(total.bit_length()))))


def form_objects(form: Handle) -> list[int]:
    """List the addresses of the objects in a form, which is a group of them.

    >>> page = pdfs.document("/Form Do", form=pdfs.text("Rent") + pdfs.photo())[0]
    >>> len(form_objects(Handle(page_objects(page)[0])))
    2
    """
    return list(starmap(_form_object, zip(repeat(form), range(_form_length(form)))))


def object_kinds(addresses: Sequence[int]) -> bytes:
    """Give the kind of each object, as a byte.

    >>> page = pdfs.document(pdfs.line(0, 0, 90, 0))[0]
    >>> object_kinds(page_objects(page))[0] == raw.FPDF_PAGEOBJ_PATH
    True
    """
    return bytes(starmap(_object_kind, zip(addresses)))


def char_boxes(text_page: Any, places: Sequence[int]) -> list[MutableSequence[float]]:
    """Give the lefts, tops, rights and lows of some characters' boxes, which are as tall as their font.

    >>> text_page = pdfs.document(pdfs.text("Rent", x=100))[0].get_textpage()
    >>> [round(left) for left in char_boxes(argument(text_page.raw), [0, 1])[0]]
    [100, 107]
    """
    sides, slots = _box_memory(len(places).bit_length())
    deque(starmap(_char_box, zip(repeat(text_page), places, slots)), maxlen=0)
    return [sides[side : 4 * len(places) : 4] for side in range(4)]


@cache
def _numbers(bits: int) -> list[int]:
    """List the numbers below 2**bits. Those of a range would be made anew for every page.

    >>> _numbers(2)
    [0, 1, 2, 3]
    """
    return list(range(1 << bits))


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


_text = _unchecked(raw.FPDFText_GetText)
_char_box = _unchecked(raw.FPDFText_GetLooseCharBox, None)
char_code = _unchecked(raw.FPDFText_GetUnicode)
char_colour = _unchecked(raw.FPDFText_GetFillColor, None)
char_matrix = _unchecked(raw.FPDFText_GetMatrix, None)
char_object = _unchecked(raw.FPDFText_GetTextObject, Handle)
char_origin = _unchecked(raw.FPDFText_GetCharOrigin, None)
char_size = _unchecked(raw.FPDFText_GetFontSize, ctypes.c_double)
text_font = _unchecked(raw.FPDFTextObj_GetFont, ctypes.c_void_p)
text_mode = _unchecked(raw.FPDFTextObj_GetTextRenderMode)
_page_object = _unchecked(raw.FPDFPage_GetObject, ctypes.c_void_p)
_form_length = _unchecked(raw.FPDFFormObj_CountObjects)
_form_object = _unchecked(raw.FPDFFormObj_GetObject, ctypes.c_void_p)
object_bounds = _unchecked(raw.FPDFPageObj_GetBounds, None)
object_colour = _unchecked(raw.FPDFPageObj_GetFillColor, None)
# A page may have an object for every letter. Plain addresses, unlike handles, give the garbage collector no work.
_object_kind = _unchecked(raw.FPDFPageObj_GetType)
_object_kind.argtypes = [ctypes.c_void_p]  # type: ignore[attr-defined]
object_matrix = _unchecked(raw.FPDFPageObj_GetMatrix, None)
path_mode = _unchecked(raw.FPDFPath_GetDrawMode, None)
path_length = _unchecked(raw.FPDFPath_CountSegments)
path_segment = _unchecked(raw.FPDFPath_GetPathSegment, Handle)
segment_kind = _unchecked(raw.FPDFPathSegment_GetType)
segment_point = _unchecked(raw.FPDFPathSegment_GetPoint, None)
