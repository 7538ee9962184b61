"""The work that /each and /review share: asking every matching file, showing the rows, and keeping them."""

import os
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from docchat.agent.answerer import FileAsker
from docchat.agent.turn import Turn
from docchat.commands.each_row import FileRow, read_row
from docchat.errors import DocchatError, explain
from docchat.events import Output, Progress
from docchat.providers.errors import ProviderError
from docchat.utils.text import count, one_line
from docchat.utils.tokens import head
from docchat.workspace import Entry, select

MANY_FILES = 50
FAILURES_IN_A_ROW = 2
CALLS_OF_ROOM = 2
"""The table takes as much of the model's context as this many tools' outputs."""

Files = dict[str, Entry | str]
"""By path, each file that can be read, or the reason why it cannot."""


class FileTable(ABC):
    """The rows so far. Each is shown as it comes, and at the end they are kept. A subclass lays them out.

    >>> chat = groq('Maria [notes.md:3 "Maria owns the budget."]')
    >>> [event.cells for event in events(chat, "/each notes.md Who owns the budget?") if hasattr(event, "cells")]
    [('file', 'answer', 'source'), ('notes.md', 'Maria', '✓ line 3')]
    >>> chat.session.kept["table"][1]
    ['notes.md', 'Maria', 'notes.md:3', 'Maria owns the budget.', 'verified', None]
    """

    def __init__(self, turn: Turn, paths: Sequence[str], questions: Sequence[str]) -> None:
        """Start a table for these files."""
        self.rows: list[FileRow] = []
        self.paths, self.questions = paths, questions
        self._turn = turn
        self._shared = os.path.commonprefix(list(paths)).rfind("/") + 1
        self._texts: list[str] = []

    @abstractmethod
    def heading(self) -> Output:
        """Lay out the heading."""

    @abstractmethod
    def drawn(self, row: FileRow) -> Output:
        """Lay out a row."""

    @abstractmethod
    def as_json(self) -> Any:
        """Give the turn's data."""

    @abstractmethod
    def as_sheet(self) -> list[list[str | None]]:
        """Give what /export saves, the heading first."""

    def short_name(self, row: FileRow) -> str:
        """Name a row's file for a screen, without the folder that all the files are in."""
        return one_line(row.path[self._shared :])

    def show(self, output: Output) -> None:
        """Show the heading or a row."""
        self._texts.append(output.text)
        self._turn.emit(output)

    def add(self, row: FileRow) -> None:
        """Add a row, and show it."""
        self.rows.append(row)
        self.show(self.drawn(row))

    def keep(self) -> None:
        """Make the rows the turn's data, the table to export, and part of the context."""
        citations = tuple(citation for row in self.rows for cell in row.cells for citation in cell.citations)
        self._turn.finish_with(text="\n".join(self._texts), citations=citations, data=self.as_json())
        self._turn.session.keep("table", self.as_sheet())
        self._remember()

    def _remember(self) -> None:
        """Put as many whole rows in the context as fit."""
        turn, total = self._turn, len(self.paths)
        every_row = ""
        for row in self.rows:
            answers = [f"{cell.shown} | {cell.source}" for cell in row.cells]
            every_row += " | ".join([one_line(row.path), *answers]) + "\n"
        *lines, _cut_off = head(every_row, CALLS_OF_ROOM * turn.session.provider.budget().room).split("\n")
        caution = "; do not count from these" if len(lines) < total else ""
        output = "\n".join([*lines, f"({len(lines)} of {total} files are shown{caution})"])
        files = [row.path for row in self.rows[: len(lines)]]
        turn.remember(lambda history: history.add_output(turn.text, output, files))
        if len(lines) < len(self.rows):
            turn.notice(f"The model's context holds the first {len(lines)} rows; /export name.csv saves them all.")


async def ask_every_file(turn: Turn, pattern: str, questions: Sequence[str], layout: type[FileTable]) -> None:
    """Build a table. What is done when it stops is kept, and a second run does not pay for it again.

    >>> events(chat, "/each *.csv Who owns the budget?")[-1].notices
    ('Quote mode goes by words, so the files may say it in others. Try theirs, or add a key.',)
    """
    files = await _matching_files(turn, pattern)
    await turn.session.provider.prepare()
    asker = turn.answerer.file_asker(questions)
    if len(files) > MANY_FILES:
        turn.notice(_cost(files, asker))
    table = layout(turn, list(files), questions)
    table.show(table.heading())
    try:
        await _ask_all(turn, files, asker, table)
    finally:
        table.keep()
    outcomes = [cell.outcome for row in table.rows for cell in row.cells]
    if asker.advice and outcomes.count("not_found") > len(outcomes) / 2:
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


async def _ask_all(turn: Turn, files: Files, asker: FileAsker, table: FileTable) -> None:
    """Give every file its row. After a failure that would meet them all, no more requests are made.

    >>> say(groq(fake.error(401, "Invalid API Key")), "/each *.* Who owns the budget?")
    file ...
    notes.md   not read: Groq refused the key...
    sales.csv  not read: Groq refused the key...
    Error: Groq refused the key... The same command goes on from here.
    """
    stop: ProviderError | None = None
    columns = len(table.questions)
    for done, (path, entry) in enumerate(sorted(files.items())):
        turn.emit(Progress("asking each file", done, len(files)))
        if isinstance(entry, str):
            row = FileRow.unread(path, entry, columns)
        elif stop and asker.needs_request(entry):
            row = FileRow.unread(path, explain(stop), columns)
        else:
            try:
                row = await _ask_one(turn, entry, asker)
            except DocchatError as error:
                if isinstance(error, ProviderError) and _is_hopeless(error, table.rows):
                    stop = error
                row = FileRow.unread(path, explain(error), columns)
        table.add(row)
    if stop:
        raise DocchatError(f"{stop} The same command goes on from here.")


async def _ask_one(turn: Turn, entry: Entry, asker: FileAsker) -> FileRow:
    """Ask one file, and check what was said in a thread."""
    replies = await asker.ask(entry)
    return await turn.blocking(lambda job: read_row(turn.session.folder, entry, replies, job))


def _is_hopeless(error: ProviderError, rows: Sequence[FileRow]) -> bool:
    """Tell whether a failure would meet every file: by its nature, or because the last few met it too.

    >>> _is_hopeless(ProviderError("Groq failed.", "retry"), [FileRow.unread("a", "Groq failed.", 1)] * 2)
    True
    """
    repeats = sum(row.cells[0].error == str(error) for row in rows[-FAILURES_IN_A_ROW:])
    return error.remedy == "stop" or repeats == FAILURES_IN_A_ROW
