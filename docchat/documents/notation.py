"""How a table's row, struck words, raised digits and stored numbers are written, in every format."""

import re
from collections.abc import Sequence

CELL_BREAK = " | "
DIGITS_KEPT = 15
"""A spreadsheet keeps this many of a number's digits. The rest are binary noise."""
STRUCK = re.compile(r"~~[^~]+~~")
_RAISED = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")


def table_row(cells: Sequence[str]) -> str:
    r"""Put a row's cells on one line, without the empty ones at its end.

    >>> table_row(["North", "", "10\nnet", "", ""])
    'North |  | 10 net'
    """
    filled = [" ".join(cell.split()) for cell in cells]
    while filled and not filled[-1]:
        filled.pop()
    return CELL_BREAK.join(filled)


def without_noise(number: float) -> str:
    """Write a number to the digits that a spreadsheet keeps.

    >>> without_noise(0.1 + 0.2)
    '0.3'
    """
    return f"{number:.{DIGITS_KEPT}g}"


def struck(text: str) -> str:
    """Mark words as struck through, leaving the spaces round them outside the marks.

    >>> struck("30 days "), struck(" ")
    ('~~30 days~~ ', ' ')
    """
    return re.sub(r"\S(?:.*\S)?", r"~~\g<0>~~", text)


def cut_out(text: str, start: int, end: int) -> str:
    """Give a stretch of a text. Where it starts or ends among struck words, they keep their marks.

    >>> cut_out("~~No pets. Parking is $50~~ Water is free.", 11, 33), cut_out("~~No pets. None.~~", 0, 10)
    ('~~Parking is $50~~ Water', '~~No pets.~~')
    """
    runs = [run.span() for run in STRUCK.finditer(text)]
    before, after = ("~~" if any(first < at < last for first, last in runs) else "" for at in (start, end))
    return before + text[start:end] + after


def raised(text: str) -> str:
    """Write a superscript's digits raised, so that 10⁶ does not read 106; one with letters stays as it is.

    >>> raised("-6"), raised("1st")
    ('⁻⁶', '1st')
    """
    return text if any(map(str.isalpha, text)) else text.translate(_RAISED)
