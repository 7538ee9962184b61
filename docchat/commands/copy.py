"""/copy: the last answer or table. The app carries it out itself, to use the terminal's clipboard too."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple

from docchat.agent.session import Session
from docchat.agent.turn import Turn
from docchat.commands.base import Command
from docchat.commands.export import as_csv
from docchat.errors import DocchatError
from docchat.events import Event, Output, Replied, ToolStarted
from docchat.utils.clipboard import copy_to_system
from docchat.utils.text import clean

NOTHING_YET = "There is no answer to copy yet."


class Clipping(NamedTuple):
    """What there is to copy."""

    kind: Literal["answer", "table"]
    text: str


def last_clipping(session: Session) -> Clipping | None:
    r"""Give the later of the last answer and the last table. Cells are parted by tabs, so that they paste into a sheet.

    >>> _ = chat.send_message("/table sales.csv select region from t"); last_clipping(chat.session)
    Clipping(kind='table', text='region\nNorth\nSouth')
    >>> chat = groq('Maria [notes.md:3 "Maria owns"]')
    >>> _ = chat.send_message("/each notes.md Who owns the budget?"); last_clipping(chat.session).text
    'file\tanswer\tsource\nnotes.md\tMaria\t✓ line 3'
    """
    events = list(session.transcript)
    while events:
        match events.pop():
            case Replied(text=text):
                return Clipping("answer", text)
            case Output(style="row") as row:
                return Clipping("table", tabbed(_rows_ending([*events, row])))
            case Output(style="table") if _is_query_result(events) and "table" in session.kept:
                return Clipping("table", tabbed(session.kept["table"]))
            case Output(style="table", text=text):
                return Clipping("table", text)
    return None


def _rows_ending(events: Sequence[Event]) -> list[Sequence[str]]:
    """Gather the cells of the last table that came a row at a time.

    >>> _rows_ending([Output("", "heading", cells=("old",)), Output("", "heading", cells=("new",))])
    [['new']]
    """
    rows: list[Sequence[str]] = []
    for event in events:
        if isinstance(event, Output) and event.style == "heading":
            rows = []
        if isinstance(event, Output) and event.cells:
            rows.append(_with_doubts(event))
    return rows


def _with_doubts(row: Output) -> Sequence[str]:
    """Give a row's cells, with a word on each unsure answer of /review. A row of /each has that in its last cell.

    >>> from docchat.events import CellAnswer
    >>> _with_doubts(Output("", "row", cells=("a.md", "Ohio"), answers=(CellAnswer("answered", match="unsure"),)))
    ['a.md', 'Ohio (unsure)']
    """
    if len(row.answers) != len(row.cells) - 1:
        return row.cells
    cells = list(row.cells)
    for column, answer in enumerate(row.answers, 1):
        if answer.match == "unsure":
            cells[column] += " (unsure)"
    return cells


def _is_query_result(before: Sequence[Event]) -> bool:
    """Tell whether the output that follows some events is that of a query, and not a list of columns.

    >>> _ = chat.send_message("/table sales.csv"); _is_query_result(chat.session.transcript)
    False
    """
    call = next((event for event in reversed(before) if isinstance(event, ToolStarted)), None)
    return call is not None and bool(call.arguments.get("sql"))


def tabbed(rows: Iterable[Sequence[Any]]) -> str:
    r"""Write rows as a spreadsheet pastes them, with nothing that it would run.

    >>> tabbed([["=A1", 4]])
    "'=A1\t4"
    """
    return as_csv(rows, dialect="excel-tab").replace("\r\n", "\n").removesuffix("\n")


async def copy(turn: Turn, rest: str) -> None:
    """Put the last answer or table on the system's clipboard.

    >>> say(chat, "/copy"); _ = chat.send_message("Who owns the budget?"); say(chat, "/copy")
    Error: There is no answer to copy yet.
    Copied the last answer.
    >>> "Maria owns the budget." in clipboard[0]
    True
    """
    if not (clipping := last_clipping(turn.session)):
        raise DocchatError(NOTHING_YET)
    if not await turn.blocking(lambda job: copy_to_system(clean(clipping.text))):
        raise DocchatError("No clipboard was found; on Linux, install wl-clipboard or xclip. /export saves a file.")
    turn.show(f"Copied the last {clipping.kind}.")


COMMAND = Command("copy", "", "Copy the last answer or table.", copy, is_saved=False, can_overlap=True)
