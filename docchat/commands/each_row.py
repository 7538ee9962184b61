"""One row of /each or /review: a file's answers, read from replies and with their citations checked."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from docchat.agent.answerer import NOT_FOUND, FileReply
from docchat.events import CellAnswer, Match, Replied, RowOutcome
from docchat.folder import Folder
from docchat.places import Citation
from docchat.utils.job import Job
from docchat.utils.text import one_line
from docchat.workspace import Entry

LONGEST_ANSWER = 1_500
NO_REPLY = "the model passed over this question"


@dataclass(frozen=True)
class AnswerCell:
    """One file's answer to one question with its checked citations, or why it has none.

    `words` are the few of a quoted answer that say it, if quote mode could tell which.

    >>> cell = AnswerCell(error="no text")
    >>> cell.shown, cell.outcome
    ('not read: no text', 'unread')
    """

    answer: str | None = None
    citations: tuple[Citation, ...] = ()
    match: Match | None = None
    error: str | None = None
    is_found: bool = True
    words: str = ""

    @property
    def outcome(self) -> RowOutcome:
        """What came of asking."""
        if self.answer is None:
            return "unread"
        return "answered" if self.is_found else "not_found"

    @property
    def shown(self) -> str:
        """The answer, or why there is none."""
        return self.answer or f"not read: {self.error}"

    @property
    def source(self) -> str:
        """Each citation's mark and place in the file. An unsure answer says so, and gets no tick."""
        is_unsure = self.match == "unsure"
        sources = ", ".join(citation.brief(is_unsure) for citation in self.citations)
        return f"{sources} (unsure)".strip() if is_unsure else sources

    def for_screen(self) -> CellAnswer:
        """Give what a screen needs to mark the answer and open its source."""
        return CellAnswer(self.outcome, self.citations, self.match)

    def as_json(self) -> dict[str, Any]:
        """Give the cell as --json has it."""
        citations = [citation.as_json() for citation in self.citations]
        return {"answer": self.answer, "citations": citations, "match": self.match, "error": self.error}

    def evidence(self) -> list[str]:
        """Give the places, the quotes and the checks' results, as three cells of an export."""
        statuses: list[str] = [citation.status for citation in self.citations]
        if self.match == "unsure":
            statuses = ["unsure", *(status for status in statuses if status != "verified")]
        return [
            "; ".join(str(citation.place) for citation in self.citations),
            "; ".join(" ".join((citation.place.quote or "").split()) for citation in self.citations),
            "; ".join(statuses),
        ]


class FileRow(NamedTuple):
    """A file, with a cell for each question.

    >>> FileRow.unread("scan.pdf", "no text", questions=2).cells[1].shown
    'not read: no text'
    """

    path: str
    cells: Sequence[AnswerCell]

    @classmethod
    def unread(cls, path: str, reason: str, questions: int) -> "FileRow":
        """Make the row of a file that could not be asked."""
        return cls(path, [AnswerCell(error=reason)] * questions)


def read_row(folder: Folder, entry: Entry, replies: Sequence[FileReply], job: Job) -> FileRow:
    """Make a file's row from what was said of it.

    >>> replies = [FileReply("Who?", 'Maria [notes.md:3 "Maria owns"]'), FileReply("Why?", "Not found.")]
    >>> [cell.shown for cell in read_row(folder, workspace.file("notes.md"), replies, Job()).cells]
    ['Maria', 'not found']
    """
    return FileRow(entry.path, [_checked_cell(folder, entry, reply, job) for reply in replies])


def _checked_cell(folder: Folder, entry: Entry, reply: FileReply, job: Job) -> AnswerCell:
    """Split a reply into its answer and its checked citations. With no answer, name the file's unread parts.

    A model's answer is unsure if no quote bears it out, or if it has a figure that its source lacks.

    >>> for said in ('Ana [notes.md:3 "Ana owns"].', '5 March [notes.md:3 "The launch is on"]'):
    ...     cell = _checked_cell(folder, workspace.file("notes.md"), FileReply("What?", said), Job())
    ...     print(cell.answer, cell.source)
    Ana ✗ line 3 (unsure)
    5 March ≈ line 3 (unsure)
    """
    from docchat.agent.check import checked
    from docchat.citations import mark
    from docchat.citations.computed import Background

    if not reply.text:
        return AnswerCell(error=NO_REPLY)
    if re.fullmatch(rf"\W*{NOT_FOUND}\W*", reply.text, re.IGNORECASE):
        gaps = ", ".join(folder.library.read(entry, job).gaps)
        return AnswerCell(f"{NOT_FOUND} ({gaps})" if gaps else NOT_FOUND, match=reply.match, is_found=False)
    result = checked(folder.library, Replied(reply.text), Background([reply.question], files=[entry.path]), job)
    match = reply.match
    if result.unsupported or not any(citation.status == "verified" for citation in result.citations):
        match = "unsure"
    # Each citation becomes a NUL, so that the spaces and the full stop round it can go with it.
    answer = re.sub(r"\s*\0[\s.]*", " ", mark(reply.text, lambda index, mention: "\0")).strip(" >\n")
    if not answer and result.citations:
        answer = _under_header(result.citations[0].place.quote or "", reply.header)
    return AnswerCell(one_line(answer or reply.text, LONGEST_ANSWER), result.citations, match, words=reply.words)


def _under_header(row: str, header: str) -> str:
    """Name the column of each cell of a table's row, since a figure means little without its year.

    >>> _under_header("Revenue | 40 | 35", "| 2022 | 2021"), _under_header("North,10.50", "region,cost")
    ('Revenue | 2022: 40 | 2021: 35', 'North,10.50 (under region,cost)')
    """
    from docchat.documents.notation import CELL_BREAK

    cells, names = ([cell.strip() for cell in line.split("|")] for line in (row, header))
    if not any(names):
        return row
    if len(cells) == len(names) + 2 and not (cells[0] or cells[-1]):  # Markdown has a bar at each end too.
        cells = cells[1:-1]
    if len(cells) != len(names) or len(cells) == 1:
        return f"{row} (under {header.strip('| ')})"
    named = (f"{name}: {cell}" if name else cell for name, cell in zip(names[1:], cells[1:]) if cell)
    return CELL_BREAK.join(filter(None, [cells[0], *named]))
