"""/export: the conversation as Markdown, or the last table as CSV."""

import csv
import io
import os
import re
import time
from collections.abc import Iterable, Sequence
from typing import Any

from docchat.agent.turn import Turn
from docchat.citations import source_lines
from docchat.commands.arguments import take_path
from docchat.config import require_changes_allowed
from docchat.errors import DocchatError
from docchat.events import Asked, Event, Notice, Output, Replied, Text, ToolStarted, TurnEnded
from docchat.utils.atomic import write_atomically
from docchat.utils.text import clean
from docchat.workspace.writer import destination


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
    name, forced = re.subn(r"(^|\s)--force(\s|$)", "", rest)
    name = take_path(name, workspace, is_last=True)[0] or time.strftime("docchat-%Y%m%d-%H%M%S")
    name += "" if os.path.splitext(name)[1] else ".md"
    if name.lower().endswith((".md", ".markdown", ".txt")):
        data = session.without_keys(as_markdown(session.transcript)).encode()
    elif not name.lower().endswith(".csv"):
        raise DocchatError("/export writes name.md for the conversation, or name.csv for the last table.")
    elif table := session.kept.get("table"):
        data = session.without_keys(as_csv(table)).encode("utf-8-sig", "replace")
    else:
        raise DocchatError("There is no table to export yet; /each and /table make one.")
    target = destination(workspace, name)
    if target.exists() and not (forced or session.confirm and await session.confirm(f"Replace {name}?")):
        raise DocchatError(f"{name} exists; choose another name, or add --force to replace it.")
    write_atomically(target, data)
    turn.show(f"Saved {name}.")


def as_csv(rows: Iterable[Sequence[Any]]) -> str:
    """Write a table as CSV, with an apostrophe before any text that a spreadsheet would run.

    >>> print(as_csv([["file", "n"], ["=SUM(A1)", -2], [" @x", None]]))
    file,n
    '=SUM(A1),-2
    ' @x,
    """
    text = io.StringIO()
    csv.writer(text).writerows(
        [f"'{cell}" if isinstance(cell, str) and re.match(r"[\t\r]|\s*[-=+@＝＋－＠]", cell) else cell for cell in row]
        for row in rows
    )
    return text.getvalue()


def as_markdown(transcript: Iterable[Event]) -> str:
    """Write a conversation as Markdown. Everything but the model's own Markdown is fenced, and so stays text.

    >>> _ = chat.send_message("Who owns the budget?")
    >>> print(as_markdown(chat.session.transcript).replace("\\n\\n", "\\n"))
    # docchat conversation
    ## You
    ```
    Who owns the budget?
    ...
    ## docchat
    Quoted from your files, not generated:
    > [notes.md:3 "Maria owns the budget."]
    ```
    ✓ [1] notes.md:3 verified: "Maria owns the budget."
    ```
    """
    parts, lines = ["# docchat conversation"], []
    for event in [*transcript, Text("")]:
        match event:
            case Output():
                lines.append(event.text)
            case ToolStarted(by="model"):
                lines.append(f"[tool] {event.command}")
            case Notice(text=text) | TurnEnded(error=str(text)):
                lines.append(text)
            case Replied():
                lines += [*source_lines(event.citations), *(f"{title} {url}" for title, url in event.web)]
            case Asked() | Text():
                parts += [fenced("\n".join(lines))] if lines else []
                lines = []
                if isinstance(event, Asked):
                    parts += ["## You", fenced(event.text)]
                elif event.text:
                    parts += ["## docchat", inert(event.text)]
    return clean("\n\n".join(parts)) + "\n"


def fenced(text: str) -> str:
    """Fence text so that nothing in it can end the fence.

    >>> fenced("a ``` b")
    '````\\na ``` b\\n````'
    """
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}\n{text}\n{fence}"


def inert(markdown: str) -> str:
    """Escape HTML tags and images outside code, so that opening the export runs and fetches nothing.

    >>> print(inert("<b>Hi</b> ![x](https://example.org/x) `<b>`"))
    &lt;b>Hi&lt;/b> !\\[x](https://example.org/x) `<b>`
    """
    escapes = {"<": "&lt;", "![": "!\\["}
    return re.sub(
        r"(?ms)^(`{3,})[^`\n]*$.*?^\1|`[^`\n]+`|<(?=[\w/!?])|!\[",
        lambda found: escapes.get(found[0], found[0]),
        markdown,
    )
