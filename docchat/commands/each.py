"""/each: one question put to every matching file, with a row for each."""

import os
from collections.abc import Sequence

from docchat.agent.answerer import FileAsker
from docchat.agent.turn import Turn
from docchat.commands.arguments import take_path
from docchat.commands.base import Command, whole_rest
from docchat.commands.each_row import CSV_HEADING, HEADING, Row, read_row
from docchat.errors import DocchatError, explain
from docchat.events import Output, Progress
from docchat.providers.errors import ProviderError
from docchat.utils.text import count
from docchat.utils.tokens import head
from docchat.workspace import Entry, select

MANY_FILES = 50
WIDEST_PATH = 50
FAILURES_IN_A_ROW = 2

Files = dict[str, Entry | str]
"""By path, each file that can be read, or the reason why it cannot."""


async def each(turn: Turn, rest: str) -> None:
    """Build the table. What is done when it stops is kept, and a second run does not pay for it again.

    >>> say(chat, "/each **/*.txt On what notice may a party terminate?")
    file                    answer
    contracts/Acme MSA.txt  Either party may terminate on ninety days' written notice.  ✓ line 3
    >>> say(groq('Maria [notes.md:3 "Maria owns the budget"]', "Not found."), "/each * Who owns the budget?")
    file       answer
    .env       not read: secret
    notes.md   Maria  ✓ line 3
    sales.csv  not found
    """
    pattern, question = take_path(rest, turn.session.folder.workspace)
    if not question:
        raise DocchatError("Usage: /each GLOB question, as in /each *.pdf What is the notice period?")
    files = await _matching_files(turn, pattern)
    await turn.session.provider.prepare()
    asker = turn.answerer.file_asker(question)
    if len(files) > MANY_FILES:
        turn.notice(_cost(files, asker))
    table = EachTable(turn, list(files))
    try:
        await _ask_all(turn, files, asker, table)
    finally:
        table.keep()
    not_found = sum(row.outcome == "not_found" for row in table.rows)
    if asker.advice and not_found > len(table.rows) / 2:
        turn.notice(asker.advice)


async def _matching_files(turn: Turn, pattern: str) -> Files:
    """List the files that a pattern names, and say what else was left out.

    >>> say(chat, "/each *.pdf Who signed?")
    Error: ...*.pdf...
    """
    listing = await turn.blocking(lambda job: select(turn.session.folder.workspace, pattern, job))
    files: Files = {**{entry.path: entry for entry in listing.files}, **dict(listing.skipped)}
    notices = list(listing.coverage())
    if not files:
        sentences = [f"{notice[0].upper()}{notice[1:]}." for notice in reversed(notices)]
        raise DocchatError(" ".join(sentences) or f"No file matches {pattern}.")
    if listing.skipped:
        del notices[0]  # It names the files that were not read, and each of those has a row.
    for notice in notices:
        turn.notice(notice, "coverage")
    return files


def _cost(files: Files, asker: FileAsker) -> str:
    """Say how many requests a long run will make.

    >>> for number in range(60):
    ...     Path(f"src/{number}.txt").touch()
    >>> events(chat, "/each src/*.txt Who?")[-1].notices[0]
    '60 files: this takes 0 model requests. It can be stopped and resumed.'
    """
    requests = sum(asker.needs_request(entry) for entry in files.values() if isinstance(entry, Entry))
    proviso = ", less one for each unreadable file" if requests else ""
    return (
        f"{count(len(files), 'file')}: this takes {count(requests, 'model request')}{proviso}. "
        "It can be stopped and resumed."
    )


async def _ask_all(turn: Turn, files: Files, asker: FileAsker, table: "EachTable") -> None:
    """Give every file its row. After a failure that would meet them all, no more requests are made.

    >>> say(groq(fake.error(401, "Invalid API Key")), "/each *.* Who owns the budget?")
    file ...
    notes.md   not read: Groq refused the key...
    sales.csv  not read: Groq refused the key...
    Error: Groq refused the key... The same command goes on from here.
    """
    stop: ProviderError | None = None
    for done, (path, entry) in enumerate(sorted(files.items())):
        turn.emit(Progress("asking each file", done, len(files)))
        if isinstance(entry, str):
            row = Row(path, error=entry)
        elif stop and asker.needs_request(entry):
            row = Row(path, error=explain(stop))
        else:
            try:
                row = await read_row(turn, entry, await asker.ask(entry))
            except DocchatError as error:
                if isinstance(error, ProviderError) and _is_hopeless(error, table.rows):
                    stop = error
                row = Row(path, error=explain(error))
        table.add(row)
    if stop:
        raise DocchatError(f"{stop} The same command goes on from here.")


def _is_hopeless(error: ProviderError, rows: Sequence[Row]) -> bool:
    """Tell whether a failure would meet every file: by its nature, or because the last few met it too.

    >>> _is_hopeless(ProviderError("Groq failed.", "retry"), [Row("a", error="Groq failed.")] * 2)
    True
    """
    repeats = sum(row.error == str(error) for row in rows[-FAILURES_IN_A_ROW:])
    return error.remedy == "stop" or repeats == FAILURES_IN_A_ROW


class EachTable:
    """The rows so far. Each is shown as it comes, and at the end they are kept.

    >>> [event.cells for event in events(chat, "/each notes.md Who owns the budget?") if hasattr(event, "cells")]
    [('file', 'answer', 'source'), ('notes.md', 'Maria owns the budget.', '✓ line 3')]
    >>> chat.session.kept["table"][1]
    ['notes.md', 'Maria owns the budget.', 'notes.md:3', 'Maria owns the budget.', 'verified', None]
    """

    def __init__(self, turn: Turn, paths: list[str]) -> None:
        """Show the heading of a table for these files."""
        self.rows: list[Row] = []
        self._turn = turn
        self._total = len(paths)
        self._width = min(WIDEST_PATH, max(len(text) for text in [HEADING[0], *paths]))
        self._shared = os.path.commonprefix(paths).rfind("/") + 1
        """How many characters name the folder that all the files are in, which a screen leaves out."""
        self._lines = [f"{HEADING[0]:{self._width}}  {HEADING[1]}"]
        turn.emit(Output(self._lines[0], "heading", cells=HEADING))

    def add(self, row: Row) -> None:
        """Show a row."""
        path, answer, source = row.cells
        line = f"{path:{self._width}}  {answer}  {source}".rstrip()
        places = {0: row.citations[0].place} if row.citations else {}
        cells = (path[self._shared :], answer, source)
        self.rows.append(row)
        self._lines.append(line)
        self._turn.emit(Output(line, "row", places, cells=cells, outcome=row.outcome, citations=row.citations))

    def keep(self) -> None:
        """Make the rows the turn's data, the table to export, and part of the context."""
        self._turn.finish_with(
            text="\n".join(self._lines),
            citations=tuple(citation for row in self.rows for citation in row.citations),
            data=[row.as_json() for row in self.rows],
        )
        self._turn.session.keep("table", [CSV_HEADING, *(row.as_csv() for row in self.rows)])
        self._remember()

    def _remember(self) -> None:
        """Put as many whole rows in the context as fit the room of two calls."""
        turn = self._turn
        every_row = "".join(" | ".join(row.cells) + "\n" for row in self.rows)
        *lines, _cut_off = head(every_row, 2 * turn.session.provider.budget().room).split("\n")
        caution = "; do not count from these" if len(lines) < self._total else ""
        output = "\n".join([*lines, f"({len(lines)} of {self._total} files are shown{caution})"])
        files = [row.path for row in self.rows[: len(lines)]]
        turn.remember(lambda history: history.add_output(turn.text, output, files))
        if len(lines) < len(self.rows):
            turn.notice(f"The model's context holds the first {len(lines)} rows; /export name.csv saves them all.")


COMMAND = Command(
    "each", "GLOB question", "Put one question to every matching file.", each, path_being_typed=whole_rest
)
