"""/each: one question put to every matching file, with a row for each."""

from functools import cached_property
from typing import Any

from docchat.agent.turn import Turn
from docchat.commands.arguments import take_path
from docchat.commands.base import Command, whole_rest
from docchat.commands.each_row import FileRow
from docchat.commands.each_table import FileTable, ask_every_file
from docchat.errors import DocchatError
from docchat.events import Output
from docchat.utils.text import one_line

WIDEST_PATH = 50


async def each(turn: Turn, rest: str) -> None:
    """Read the line, and build the table.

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
    await ask_every_file(turn, pattern, [question], EachTable)


class EachTable(FileTable):
    """A line for each file: its name, its answer and the source.

    >>> list(events(chat, "/each notes.md Who owns the budget?")[-1].data[0])
    ['path', 'answer', 'citations', 'match', 'error']
    """

    @cached_property
    def _width(self) -> int:
        """The width of the files' column."""
        return min(WIDEST_PATH, max(map(len, ["file", *self.paths])))

    def heading(self) -> Output:
        """Name the columns."""
        return Output(f"{'file':{self._width}}  answer", "heading", cells=("file", "answer", "source"))

    def drawn(self, row: FileRow) -> Output:
        """Put a row on one line."""
        (cell,) = row.cells
        return Output(
            f"{one_line(row.path):{self._width}}  {cell.shown}  {cell.source}".rstrip(),
            "row",
            places={0: cell.citations[0].place} if cell.citations else {},
            cells=(self.short_name(row), cell.shown, cell.source),
            answers=(cell.for_screen(),),
        )

    def as_json(self) -> list[dict[str, Any]]:
        """Give an object for each file."""
        return [{"path": row.path, **row.cells[0].as_json()} for row in self.rows]

    def as_sheet(self) -> list[list[str | None]]:
        """Give each answer with its place, quote and check."""
        sheet: list[list[str | None]] = [["file", "answer", "citation", "quote", "status", "error"]]
        for path, (cell,) in self.rows:
            sheet.append([path, cell.answer, *cell.evidence(), cell.error])
        return sheet


COMMAND = Command(
    "each", "GLOB question", "Put one question to every matching file.", each, path_being_typed=whole_rest
)
