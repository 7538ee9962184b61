"""From a table's rows as printed to its columns' names, its caption and the scale of its figures."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from docchat.tables.records import PrintedTable
from docchat.utils.text import one_line

LINES_ABOVE = 8
"""How far above a table its caption, its scale or a header that stands apart may be."""
MOST_HEADER_LINES = 5
LONGEST_CAPTION = 80
_SCALE = re.compile(
    r"\(?\b(?:(?:amounts|dollars|figures|shares|[A-Z]{3}) )?in (?:[$€£] ?)?(?:thousands|millions|billions)\b[^|().]*\)?"
    r"|\([$€£]? ?['’]?000s?\)|[$€£] ?['’]?000s?\b|\([$€£] ?(?:mn?|bn|k)\)",
    re.IGNORECASE,
)
_AMOUNT = re.compile(r"(?!(?:19|20)\d\d\b)[-−($€£¥\s]*\d[\d.,\s]*[%)]*")
Cells = list[str]


class TableDraft(NamedTuple):
    """A table's rows as printed, and the lines of text just above it. `header_rows` is None if that is not known.

    >>> finish(TableDraft("p.2", ["Fees", "(in thousands)"], [["", "2025"], ["Rent", "5"]], 1), 1)[2:6]
    (['', '2025'], [['Rent', '5']], 'Fees', 'in thousands')
    """

    place: str
    above: list[str]
    rows: list[Cells]
    header_rows: int | None


def has_amount(row: Sequence[str]) -> bool:
    """Tell whether a row has a figure that is not a year, and so is no header.

    >>> has_amount(["Rent", "$ (1,200)"]), has_amount(["", "2025"])
    (True, False)
    """
    return any(_AMOUNT.fullmatch(cell) for cell in row)


def finish(draft: TableDraft, number: int) -> PrintedTable:
    """Name a table and its columns, and find its caption and its scale.

    >>> rows = [["", "Year ended"], ["(In millions)", "2025", "2024"], ["Sales", "5", "4"]]
    >>> table = finish(TableDraft("p.9", [], rows, 2), 2)
    >>> table.table, table.names, table.scale
    ('t2', ['', '2025', '2024'], 'In millions')
    """
    height = draft.header_rows or 0
    rows = draft.rows[height:]
    own_words = [" | ".join(row) for row in draft.rows[: height + 2]]
    # The lines above belong to this table only as far back as the previous one.
    above = draft.above[max((at + 1 for at, line in enumerate(draft.above) if " | " in line), default=0) :]
    scale = _SCALE.search(" | ".join([*own_words, " ".join(above)]))
    rows = [row for at, row in enumerate(rows) if at > 1 or _SCALE.sub("", "".join(row)).strip()]
    titles = [line for line in above if not _SCALE.search(line) and not line.endswith(")")]
    caption = titles[-1].lstrip("# ") if titles and len(titles[-1]) <= LONGEST_CAPTION else ""
    return PrintedTable(
        "t" if number == 1 else f"t{number}",
        draft.place,
        _names([[_SCALE.sub("", cell).strip() for cell in row] for row in draft.rows[:height]]),
        rows,
        one_line(caption),
        one_line(scale[0].strip("() ,"), LONGEST_CAPTION) if scale else "",
    )


def _names(lines: list[Cells]) -> Cells:
    """Join a header's lines into names. A heading over several columns is used only where their names repeat.

    >>> _names([["", "December 31,", "December 25,"], ["", "2022", "2021"]])
    ['', 'December 31, 2022', 'December 25, 2021']
    >>> _names([["", "2025", "", "2024"], ["Item", "Units", "Cost", "Units", "Cost"]])
    ['Item', '2025 Units', '2025 Cost', '2024 Units', '2024 Cost']
    """
    width = max(map(len, lines), default=0)
    lines = [line + [""] * (width - len(line)) for line in lines]
    most = max((sum(map(bool, line[1:])) for line in lines), default=0)
    headings = [line for line in lines if 0 < sum(map(bool, line[1:])) * 2 <= most]
    names = [" ".join(filter(None, parts)) for parts in zip(*(line for line in lines if line not in headings))]
    for line in reversed(headings):
        repeated = {name for name in names if names.count(name) > 1}
        heading = ""
        for column in range(1, width):
            heading = line[column] or heading
            if names[column] in repeated or not names[column]:
                names[column] = f"{heading} {names[column]}".strip()
    return names
