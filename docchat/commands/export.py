"""/export: the conversation as Markdown, or the last table as CSV."""

import csv
import io
import os
import re
import time
from collections.abc import Iterable, Sequence
from typing import Any

from docchat.agent.turn import Turn
from docchat.commands.arguments import take_path
from docchat.commands.base import Command
from docchat.config import require_changes_allowed
from docchat.conversations.markdown import as_markdown
from docchat.errors import DocchatError
from docchat.utils.atomic import write_atomically
from docchat.workspace.writer import destination

_FORMULA = re.compile(r"[\t\r]|\s*[-=+@＝＋－＠]")


async def export(turn: Turn, rest: str) -> None:
    """Write a file into the folder. One that exists is replaced only after a yes, or with --force.

    >>> _ = chat.send_message("/ls src")
    >>> say(chat, "/export talk.md"); say(chat, "/export talk.md"); say(chat, "/export rows.csv")
    Saved talk.md.
    Error: talk.md exists; choose another name, or add --force to replace it.
    Error: There is no table to export yet; /each and /table make one.
    """
    require_changes_allowed("Exporting")
    session, workspace = turn.session, turn.session.folder.workspace
    name, forced = re.subn(r"(?i)(^|\s)--force(\s|$)", "", rest)
    name = take_path(name, workspace, is_last=True)[0] or time.strftime("docchat-%Y%m%d-%H%M%S")
    if not os.path.splitext(name)[1]:
        name += ".md"
    if name.lower().endswith((".md", ".markdown", ".txt")):
        data = as_markdown(session.transcript, session.without_keys).encode()
    elif not name.lower().endswith(".csv"):
        raise DocchatError("/export writes name.md for the conversation, or name.csv for the last table.")
    elif table := session.kept.get("table"):
        # Excel reads UTF-8 only after a byte order mark.
        data = session.without_keys(as_csv(table)).encode("utf-8-sig", "replace")
    else:
        raise DocchatError("There is no table to export yet; /each and /table make one.")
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


COMMAND = Command(
    "export",
    "[name.md | name.csv]",
    "Save the conversation, or the last table.",
    export,
    can_overlap=True,
    is_saved=False,
)
