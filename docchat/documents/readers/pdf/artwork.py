"""What a PDF page draws besides text: ruled lines, filled shapes and pictures."""

import ctypes
import re
from collections.abc import Iterable
from ctypes import byref
from itertools import count, repeat
from typing import Any, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from docchat.documents.readers.pdf import native
from docchat.documents.readers.pdf.pieces import Box

THICKEST_RULE = 3.2
TOUCHING = 2.5
"""Lines that come within this many points of each other meet."""
_MOST_SEGMENTS = 400
"""A longer path is a drawing, not a table's frame."""
_RECTANGLE_SEGMENTS = 5
_MOST_SHAPES = 6000
_DEEPEST_FORM = 6
NEARLY_WHITE = 250
_NOT_TEXT = re.compile(b"[^%c]" % raw.FPDF_PAGEOBJ_TEXT)
"""Finds the other kinds among the bytes of `object_kinds`, far sooner than a loop would."""


class Rule(NamedTuple):
    """A level or upright line: where it lies on one axis, and where it starts and ends on the other.

    >>> Rule(at=700, start=72, end=300).end
    300
    """

    at: float
    start: float
    end: float


class Patch(NamedTuple):
    """A filled shape or a picture. `order` is its place among the page's objects.

    >>> Patch(Box(0, 0, 20, 10), order=3).box.area
    200
    """

    box: Box
    order: int
    is_white: bool = False


class Drawing:
    """The lines, fills and pictures of one page, placed on the upright page.

    >>> framed = "72 600 200 100 re S " + pdfs.patch(80, 610, 50, 20, grey=0.5)
    >>> page, _, _ = pdfs.opened("/Form Do " + pdfs.photo(0, 0, 90, 90), form=framed)
    >>> drawing = Drawing(page, turn=0)
    >>> drawing.level
    [Rule(at=600.0, start=72.0, end=272.0), Rule(at=700.0, start=72.0, end=272.0)]
    >>> len(drawing.upright), len(drawing.fills), len(drawing.pictures)
    (2, 1, 1)
    """

    def __init__(self, page: Any, turn: int) -> None:
        """Go through the page's objects, and those of the forms in it."""
        self.level: list[Rule] = []
        self.upright: list[Rule] = []
        self.fills: list[Patch] = []
        self.pictures: list[Patch] = []
        self._objects: list[int] = []
        self._orders: dict[int | None, int] = {}
        self._turn, self.shapes = turn, 0
        self._numbers, self._flags = (ctypes.c_float * 6)(), (ctypes.c_int * 4)()
        self._numbers_out = [byref(self._numbers, 4 * at) for at in range(4)]
        self._flags_out = [byref(self._flags, 4 * at) for at in range(4)]
        self._walk(native.page_objects(page), None, 0)
        self.level, self.upright = merged(self.level), merged(self.upright)

    def order(self, drawn: native.Handle) -> int:
        """Give an object's place in the order of drawing."""
        if not self._orders:
            self._orders = dict(zip(self._objects, count()))
        return self._orders.get(drawn.value, len(self._objects))

    def _walk(self, objects: list[int], matrix: Any, depth: int) -> None:
        """Note what the objects at some addresses draw. `matrix` takes a form's places to the page's."""
        done = 0
        kinds = native.object_kinds(objects)
        for found in _NOT_TEXT.finditer(kinds):
            at = found.start()
            drawn, kind = native.Handle(objects[at]), kinds[at]
            self._objects += objects[done : at + 1]
            done = at + 1
            if kind == raw.FPDF_PAGEOBJ_FORM:
                if depth < _DEEPEST_FORM:
                    self._walk(native.form_objects(drawn), self._matrix(drawn, matrix), depth + 1)
                continue
            native.object_bounds(drawn, *self._numbers_out)
            box = self._placed(self._numbers[:4], matrix)
            if kind == raw.FPDF_PAGEOBJ_IMAGE:
                self.pictures.append(Patch(box, len(self._objects)))
            elif kind == raw.FPDF_PAGEOBJ_SHADING:
                self.fills.append(Patch(box, len(self._objects)))
            elif self.shapes < _MOST_SHAPES and not self._note_rule(box):
                self._note_path(drawn, box, matrix)
            self.shapes += 1
        self._objects += objects[done:]

    def _matrix(self, drawn: native.Handle, outer: Any) -> Any:
        """Give the matrix from an object's own space to the page's."""
        native.object_matrix(drawn, self._numbers)
        own = pdfium.PdfMatrix(*self._numbers)
        return own.multiply(outer) if outer else own

    def _placed(self, sides: Iterable[float], matrix: Any) -> Box:
        """Take a box to the upright page."""
        box = Box(*matrix.on_rect(*sides)) if matrix else Box(*sides)
        return box.turned(self._turn) if self._turn else box

    def _note_rule(self, box: Box) -> bool:
        """Keep a thin box as a line, and tell whether it was thin."""
        left, low, right, top = box
        if top - low <= THICKEST_RULE < right - left:
            self.level.append(Rule((low + top) / 2, left, right))
        elif right - left <= THICKEST_RULE < top - low:
            self.upright.append(Rule((left + right) / 2, low, top))
        return min(top - low, right - left) <= THICKEST_RULE

    def _note_path(self, path: native.Handle, box: Box, outer: Any) -> None:
        """Keep a path's fill, and the straight lines in it."""
        native.path_mode(path, *self._flags_out[:2])
        is_filled, is_stroked = self._flags[:2]
        length = native.path_length(path)
        if is_filled:
            native.object_colour(path, *self._flags_out)
            self.fills.append(Patch(box, len(self._objects), min(self._flags[:3]) > NEARLY_WHITE))
        is_one_rectangle = length <= _RECTANGLE_SEGMENTS
        if length > _MOST_SEGMENTS or (is_one_rectangle and not is_stroked):
            return
        matrix = self._matrix(path, outer)
        strokes: list[list[tuple[float, float]]] = []
        for segment in map(native.path_segment, repeat(path), range(length)):
            kind = native.segment_kind(segment)
            if kind == raw.FPDF_SEGMENT_BEZIERTO and not is_stroked:
                return
            native.segment_point(segment, *self._numbers_out[:2])
            point = self._numbers[0], self._numbers[1]
            if strokes and kind == raw.FPDF_SEGMENT_LINETO:
                if is_stroked:
                    strokes.append([strokes[-1][-1]])
                strokes[-1].append(point)
            else:
                strokes.append([point])
        for stroke in strokes:
            if len(stroke) > 1:
                xs, ys = zip(*stroke)
                self._note_rule(self._placed((min(xs), min(ys), max(xs), max(ys)), matrix))


def merged(rules: list[Rule]) -> list[Rule]:
    """Join the lines that go on from one another, and sort them by where they lie.

    >>> merged([Rule(700, 0, 50), Rule(700, 51, 90), Rule(700, 120, 150)])
    [Rule(at=700, start=0, end=90), Rule(at=700, start=120, end=150)]
    """
    tracks: list[list[Rule]] = []
    for rule in sorted(rules):
        if not tracks or rule.at - tracks[-1][0].at > TOUCHING / 2:
            tracks.append([])
        tracks[-1].append(rule)
    found = []
    for track in tracks:
        (start, end), *others = sorted([rule[1:] for rule in track])
        for next_start, next_end in others:
            if next_start > end + TOUCHING:
                found.append(Rule(track[0].at, start, end))
                start = next_start
            end = max(end, next_end)
        found.append(Rule(track[0].at, start, end))
    return found
