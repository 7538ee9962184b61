"""/review: several questions put to every matching file, with a row for each file and a column for each question."""

import re
from dataclasses import replace
from typing import Any

from docchat.agent.turn import Turn
from docchat.commands.arguments import take_path
from docchat.commands.base import Command, whole_rest
from docchat.commands.each_row import AnswerCell, FileRow
from docchat.commands.each_table import FileTable, ask_every_file
from docchat.errors import DocchatError
from docchat.events import Output
from docchat.places import Place
from docchat.utils.text import count, one_line

MOST_QUESTIONS = 12
LONGEST_CELL = 300
WIDEST_QUESTION = 40
USAGE = "Usage: /review GLOB question | question, as in /review *.pdf Who are the parties? | Which law governs?"
# Questions may also be typed one to a line, or parted by the bar of a Chinese or Japanese keyboard.
_BETWEEN_QUESTIONS = re.compile(r"[|｜\n]")
# A contract's name for a party or a date, as in (the "Company"), only makes a cell longer.
_DEFINED_TERM = re.compile(
    r' \((?:(?:the|this|an?|each|hereinafter|collectively|together)\b[^()]{0,40})?["“][^()]+["”]\)'
)


async def review(turn: Turn, rest: str) -> None:
    r"""Read the line, and build the table.

    >>> chat = groq('1. Maria [notes.md:3 "Maria owns the budget"]\n2. not found')
    >>> say(chat, "/review *.md Who owns the budget? | How big is it?")
    1 file, 2 questions
    notes.md
      Who owns the budget?  Maria  ✓ line 3
      How big is it?        not found
    """
    first, *others = _BETWEEN_QUESTIONS.split(rest)
    pattern, question = take_path(first.strip(), turn.session.folder.workspace)
    questions = list(dict.fromkeys(text.strip() for text in [question, *others] if text.strip()))
    if not pattern or not questions:
        raise DocchatError(USAGE)
    if len(questions) > MOST_QUESTIONS:
        raise DocchatError(f"That is {len(questions)} questions; /review takes at most {MOST_QUESTIONS} at a time.")
    await ask_every_file(turn, pattern, questions, ReviewTable)


def _shortened(cell: AnswerCell) -> AnswerCell:
    """Cut an answer down to the words that say it. Its citation still has the whole quote.

    >>> _shortened(AnswerCell("The launch is on 4 March.", words="4 March")).answer
    '4 March'
    >>> _shortened(AnswerCell('Between Tarn (the "Company") and Ada ("Executive").')).answer
    'Between Tarn and Ada.'
    """
    if cell.answer is None:
        return cell
    return replace(cell, answer=one_line(cell.words or _DEFINED_TERM.sub("", cell.answer).strip(" ,"), LONGEST_CELL))


class ReviewTable(FileTable):
    """A column for each question. As text, which has no room for columns, each answer has a line under its file.

    >>> chat = groq("Not found.")
    >>> events(chat, "/review notes.md Who owns the budget? | How tall is a giraffe?")[-1].data["rows"][0]["cells"][1]
    {'answer': 'not found', 'citations': [], 'match': None, 'error': None}
    >>> chat.session.kept["table"][0][:5]
    ['file', 'Who owns the budget?', 'How tall is a giraffe?', 'citation 1', 'quote 1']
    """

    def add(self, row: FileRow) -> None:
        """Add a row of short answers."""
        super().add(FileRow(row.path, [_shortened(cell) for cell in row.cells]))

    def heading(self) -> Output:
        """Give the table's size, and the questions as its columns."""
        size = f"{count(len(self.paths), 'file')}, {count(len(self.questions), 'question')}"
        return Output(size, "heading", cells=("file", *self.questions))

    def drawn(self, row: FileRow) -> Output:
        """Lay out a file and its answers."""
        labels = [one_line(question, WIDEST_QUESTION) for question in self.questions]
        width = max(map(len, labels))
        lines = [one_line(row.path)]
        for label, cell in zip(labels, row.cells):
            lines.append(f"  {label:{width}}  {cell.shown}  {cell.source}".rstrip())
        return Output(
            "\n".join(lines),
            "row",
            places={0: Place(row.path)},
            cells=(self.short_name(row), *(cell.shown for cell in row.cells)),
            answers=tuple(cell.for_screen() for cell in row.cells),
        )

    def as_json(self) -> dict[str, Any]:
        """Give the questions, and each file's cells in their order."""
        rows = [{"path": row.path, "cells": [cell.as_json() for cell in row.cells]} for row in self.rows]
        return {"columns": list(self.questions), "rows": rows}

    def as_sheet(self) -> list[list[str | None]]:
        """Put the answers side by side, and after them each one's place, quote and check."""
        heading: list[str | None] = ["file", *self.questions]
        for number in range(1, len(self.questions) + 1):
            heading += [f"citation {number}", f"quote {number}", f"status {number}"]
        sheet = [heading]
        for row in self.rows:
            # A reader may never scroll as far as the status, so the answer itself says that it is unsure.
            answers = [f"{cell.shown} (unsure)" if cell.match == "unsure" else cell.shown for cell in row.cells]
            sheet.append([row.path, *answers, *(text for cell in row.cells for text in cell.evidence())])
        return sheet


COMMAND = Command(
    "review",
    "GLOB question | question …",
    "Put several questions to every matching file, as a table.",
    review,
    path_being_typed=whole_rest,
)
