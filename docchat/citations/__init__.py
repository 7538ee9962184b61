"""Citations: finding them in an answer, checking them against the files, and listing them."""

from docchat.citations.checker import check, check_all
from docchat.citations.computed import Computation
from docchat.citations.nearest import nearest_line
from docchat.citations.sources import UNBACKED_HEADING, UNBACKED_MARK, figure_lines, mark, number, source_lines
from docchat.citations.syntax import Mention, find, write

__all__ = [
    "UNBACKED_HEADING",
    "UNBACKED_MARK",
    "Computation",
    "Mention",
    "check",
    "check_all",
    "figure_lines",
    "find",
    "mark",
    "nearest_line",
    "number",
    "source_lines",
    "write",
]
