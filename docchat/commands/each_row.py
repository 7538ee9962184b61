"""One row of /each: a file's answer, read from a reply and with its citations checked."""

import re
from dataclasses import dataclass
from typing import Any

from docchat.agent.answerer import NOT_FOUND
from docchat.agent.turn import Turn
from docchat.events import RowOutcome
from docchat.folder import Folder
from docchat.places import Citation
from docchat.utils.job import Job
from docchat.utils.text import one_line
from docchat.workspace import Entry

HEADING = ("file", "answer", "source")
CSV_HEADING = ["file", "answer", "citation", "quote", "status", "error"]
LONGEST_ANSWER = 1_500


@dataclass(frozen=True)
class Row:
    """One file's answer with its checked citations, or why it has none.

    >>> row = Row("scan.pdf", error="no text")
    >>> row.cells, row.outcome
    (('scan.pdf', 'not read: no text', ''), 'unread')
    """

    path: str
    answer: str | None = None
    citations: tuple[Citation, ...] = ()
    error: str | None = None
    is_found: bool = True

    @property
    def outcome(self) -> RowOutcome:
        """What came of the file."""
        if self.answer is None:
            return "unread"
        return "answered" if self.is_found else "not_found"

    @property
    def cells(self) -> tuple[str, str, str]:
        """The file, the answer, and each citation's mark and place in the file."""
        from docchat.citations import SYMBOLS

        sources = []
        for citation in self.citations:
            within_file = str(citation.place).removeprefix(self.path)
            sources.append(f"{SYMBOLS[citation.status]} {re.sub('^:', 'line ', within_file).strip()}")
        return one_line(self.path), self.answer or f"not read: {self.error}", ", ".join(sources)

    def as_json(self) -> dict[str, Any]:
        """Give the row as --json has it."""
        citations = [citation.as_json() for citation in self.citations]
        return {"path": self.path, "answer": self.answer, "citations": citations, "error": self.error}

    def as_csv(self) -> list[str | None]:
        """Give the cells under CSV_HEADING."""
        places = "; ".join(str(citation.place) for citation in self.citations)
        quotes = "; ".join(citation.place.quote or "" for citation in self.citations)
        statuses = "; ".join(citation.status for citation in self.citations)
        return [self.path, self.answer, places, quotes, statuses, self.error]


async def read_row(turn: Turn, entry: Entry, said: str) -> Row:
    """Make a file's row from what was said of it, in a thread.

    >>> async def work(turn):
    ...     print((await read_row(turn, workspace.file("notes.md"), "Not found.")).outcome)
    >>> perform(chat, work)
    not_found
    """
    return await turn.blocking(lambda job: _checked_row(turn.session.folder, entry, said, job))


def _checked_row(folder: Folder, entry: Entry, said: str, job: Job) -> Row:
    """Split a reply into its answer and its checked citations. With no answer, name the file's unread parts.

    >>> _checked_row(folder, workspace.file("notes.md"), 'Ana [notes.md:3 "Ana owns"].', Job()).cells
    ('notes.md', 'Ana', '✗ line 3')
    """
    from docchat.citations import check_all, mark

    if re.fullmatch(rf"\W*{NOT_FOUND}\W*", said, re.IGNORECASE):
        gaps = ", ".join(folder.library.read(entry, job).gaps)
        return Row(entry.path, f"{NOT_FOUND} ({gaps})" if gaps else NOT_FOUND, is_found=False)
    citations = tuple(check_all(folder.library, said, job, read=[entry.path]))
    # Each citation becomes a NUL, so that the spaces and the full stop round it can go with it.
    answer = re.sub(r"\s*\0[\s.]*", " ", mark(said, lambda index, mention: "\0")).strip(" >\n")
    if not answer and citations:
        answer = citations[0].place.quote or ""
    return Row(entry.path, one_line(answer or said, LONGEST_ANSWER), citations)
