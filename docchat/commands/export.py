"""/export: the conversation as Markdown, or the last table as CSV or a workbook."""

import csv
import io
import math
import os
import re
import time
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from typing import Any

from docchat.agent.turn import Turn
from docchat.commands.arguments import take_path
from docchat.commands.base import Command
from docchat.config import require_changes_allowed
from docchat.conversations.markdown import as_markdown
from docchat.errors import DocchatError
from docchat.utils.atomic import write_atomically
from docchat.utils.text import clean
from docchat.workspace.writer import destination

COLUMN_WIDTH = 36
LARGEST_EXACT_NUMBER = 10**15
"""A spreadsheet rounds a whole number of more digits, such as an account's."""
_NOT_IN_XML = re.compile("[\ufffe\uffff]")
_FORMULA = re.compile(r"[\t\r]|\s*[-=+@＝＋－＠]")


async def export(turn: Turn, rest: str) -> None:
    """Write a file into the folder. One that exists is replaced only after a yes, or with --force.

    >>> _ = chat.send_message("/ls src")
    >>> say(chat, "/export talk.md"); say(chat, "/export talk.md"); say(chat, "/export rows.csv")
    Saved talk.md.
    Error: talk.md exists; choose another name, or add --force to replace it.
    Error: There is no table to export yet; /each, /review and /table make one.
    """
    require_changes_allowed("Exporting")
    session, workspace = turn.session, turn.session.folder.workspace
    name, forced = re.subn(r"(?i)(^|\s)--force(\s|$)", "", rest)
    name = take_path(name, workspace, is_last=True)[0] or time.strftime("docchat-%Y%m%d-%H%M%S")
    if not os.path.splitext(name)[1]:
        name += ".md"
    if name.lower().endswith((".md", ".markdown", ".txt")):
        data = as_markdown(session.transcript, session.without_keys).encode()
    elif not name.lower().endswith((".csv", ".xlsx")):
        raise DocchatError("/export writes name.md for the conversation, or name.csv or name.xlsx for the last table.")
    elif not (table := session.kept.get("table")):
        raise DocchatError("There is no table to export yet; /each, /review and /table make one.")
    elif name.lower().endswith(".xlsx"):
        data = await turn.blocking(lambda job: as_workbook(table, session.without_keys))
    else:
        # Excel reads UTF-8 only after a byte order mark.
        data = session.without_keys(as_csv(table)).encode("utf-8-sig", "replace")
    target = destination(workspace, name)
    if target.exists() and not (forced or session.confirm and await session.confirm(f"Replace {name}?")):
        raise DocchatError(f"{name} exists; choose another name, or add --force to replace it.")
    write_atomically(target, data)
    turn.show(f"Saved {name}.")


def as_csv(rows: Iterable[Sequence[Any]], dialect: str = "excel") -> str:
    """Write a table as CSV, with an apostrophe before any text that a spreadsheet would run.

    >>> print(as_csv([["file", "n"], ["=SUM(A1)", -2], [" @x", None]]))
    file,n
    '=SUM(A1),-2
    ' @x,
    """
    text = io.StringIO()
    writer = csv.writer(text, dialect)
    for row in rows:
        writer.writerow(f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row)
    return text.getvalue()


def as_workbook(rows: Iterable[Sequence[Any]], without_keys: Callable[[str], str]) -> bytes:
    """Write a table as an xlsx file, under a bold heading that stays in view. No text becomes a formula.

    >>> _ = Path("rows.xlsx").write_bytes(as_workbook([["file", "n"], ["=SUM(A1)", -2]], str))
    >>> events(chat, "/table rows.xlsx from t")[-1].data["rows"]
    [['=SUM(A1)', -2]]
    """
    from openpyxl import Workbook
    from openpyxl.styles import Alignment, Font

    workbook = Workbook()
    sheet = workbook.worksheets[0]
    wrapped = Alignment(wrap_text=True, vertical="top")
    for row_number, row in enumerate(rows, 1):
        for column, value in enumerate(row, 1):
            cell = sheet.cell(row_number, column)
            if value is None or _is_exact_number(value):
                cell.value = value
            else:
                cell.value = _NOT_IN_XML.sub("�", clean(without_keys(str(value))))
                cell.data_type = "s"  # The library has taken a text that starts with "=" for a formula.
                cell.alignment = wrapped
    for cell in sheet[1]:
        cell.font = Font(bold=True)
        sheet.column_dimensions[cell.column_letter].width = COLUMN_WIDTH
    sheet.freeze_panes = "B2"
    file = io.BytesIO()
    workbook.save(file)
    return file.getvalue()


def _is_exact_number(value: object) -> bool:
    """Tell whether a spreadsheet would keep a value as the number that it is.

    >>> [_is_exact_number(value) for value in (4.25, 4000123412341234, float("nan"), "4")]
    [True, False, False, False]
    """
    if isinstance(value, int):
        return abs(value) < LARGEST_EXACT_NUMBER
    return isinstance(value, float | Decimal) and math.isfinite(value)


COMMAND = Command(
    "export",
    "[name.md | .csv | .xlsx]",
    "Save the conversation, or the last table.",
    export,
    can_overlap=True,
    is_saved=False,
)
