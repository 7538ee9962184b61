"""What every reader is given, and what it gives back."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from docchat.documents.structure import Structure

CELL_BREAK = " | "
_RAISED = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")


class Reading(NamedTuple):
    """How to read: with OCR or not, and perhaps one page alone. `report` takes done, total and "is OCR".

    >>> Reading().report(1, 2, False), Reading().ocr
    (None, False)
    """

    ocr: bool = False
    only_page: int | None = None
    report: Callable[[int, int, bool], object] = lambda done, total, is_ocr: None


class Extracted(NamedTuple):
    """A reader's result. `wants_ocr` says that OCR would have read more.

    >>> Extracted("rtf", ["Dear Maria"]).paged
    False
    """

    kind: str
    pages: Sequence[str]
    paged: bool = False
    gaps: Sequence[str] = ()
    titles: Sequence[str] = ()
    wants_ocr: bool = False
    structure: Structure = Structure()


def table_row(cells: Sequence[str]) -> str:
    r"""Put a row's cells on one line, without the empty ones at its end.

    >>> table_row(["North", "", "10\nnet", "", ""])
    'North |  | 10 net'
    """
    filled = [" ".join(cell.split()) for cell in cells]
    while filled and not filled[-1]:
        filled.pop()
    return CELL_BREAK.join(filled)


def raised(text: str) -> str:
    """Write a superscript's digits raised, so that 10⁶ does not read 106; one with letters stays as it is.

    >>> raised("-6"), raised("1st")
    ('⁻⁶', '1st')
    """
    return text if any(map(str.isalpha, text)) else text.translate(_RAISED)
