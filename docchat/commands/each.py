"""/each: one question put to every matching file, with a row for each."""

import os
import re
from dataclasses import dataclass

from docchat import citations
from docchat.agent import prompts
from docchat.agent.request import ask, overhead, require_text, wait
from docchat.agent.tool_calls import remember_output
from docchat.agent.turn import Turn
from docchat.commands.arguments import take_path
from docchat.commands.each_memory import Answers
from docchat.errors import DocchatError, explain
from docchat.events import Output, Progress, RowOutcome
from docchat.folder import Folder
from docchat.places import Citation
from docchat.providers import messages as history
from docchat.providers.base import Request
from docchat.providers.errors import ProviderError
from docchat.providers.quote import best_sentences
from docchat.tools.context import Context
from docchat.tools.registry import model_copy, tool_named
from docchat.utils.job import Job
from docchat.utils.text import count, one_line
from docchat.utils.tokens import estimate, head
from docchat.workspace import Entry, select

NOT_FOUND = "not found"
MANY_FILES = 50
OUTPUT_CAP = 600


@dataclass(frozen=True)
class Row:
    """One file's answer with its checked citations, or why it has none.

    >>> Row("scan.pdf", error="no text").cells
    ('scan.pdf', 'not read: no text', '')
    """

    path: str
    answer: str | None = None
    citations: tuple[Citation, ...] = ()
    error: str | None = None

    @property
    def outcome(self) -> RowOutcome:
        """What came of the file."""
        if self.answer is None:
            return "unread"
        return "not_found" if self.answer.startswith(NOT_FOUND) and not self.citations else "answered"

    @property
    def cells(self) -> tuple[str, str, str]:
        """The file, the answer, and each citation's mark and place in the file."""
        places = (re.sub("^:", "line ", str(each.place).removeprefix(self.path)).strip() for each in self.citations)
        sources = (f"{citations.SYMBOLS[each.status]} {place}" for each, place in zip(self.citations, places))
        return one_line(self.path), self.answer or f"not read: {self.error}", ", ".join(sources)


async def each(turn: Turn, rest: str) -> None:
    """Build the table. What is done when it stops is kept, and a second run does not pay for it again.

    >>> say(chat, "/each **/*.txt How much notice ends the agreement?")
    file                    answer
    contracts/Acme MSA.txt  Either party may terminate on ninety days' written notice.  ✓ line 3
    >>> chat = groq('Maria [notes.md:3 "Maria owns the budget"]', "Not found.")
    >>> say(chat, "/each * Who owns the budget?")
    file       answer
    .env       not read: secret
    notes.md   Maria  ✓ line 3
    sales.csv  not found
    >>> _ = chat.send_message("/each * Who owns the budget?"); len(fake.requests)
    2
    """
    session, workspace = turn.session, turn.session.folder.workspace
    pattern, question = take_path(rest, workspace)
    if not question:
        raise DocchatError("Usage: /each GLOB question, as in /each *.pdf What is the notice period?")
    listing = await turn.blocking(lambda job: select(workspace, pattern, job))
    files: dict[str, Entry | str] = {entry.path: entry for entry in listing.files} | dict(listing.skipped)
    if not files:
        raise DocchatError(
            " ".join(f"{each[0].upper()}{each[1:]}." for each in reversed(listing.coverage()))
            or f"No file matches {pattern}."
        )
    for notice in listing.coverage()[bool(listing.skipped) :]:
        turn.notice(notice, "coverage")
    await session.provider.prepare()
    answers = Answers(workspace.root, session.provider.label, question)
    if len(files) > MANY_FILES:
        requests = sum(not answers.get(entry) for entry in listing.files) * session.provider.generates
        turn.notice(
            f"{count(len(files), 'file')}: this takes {count(requests, 'model request')}"
            f"{', less one for each unreadable file' * bool(requests)}. It can be stopped and resumed."
        )
    width = min(50, max(4, *map(len, files)))
    rows: list[Row] = []
    shared = os.path.commonprefix(list(files)).rfind("/") + 1
    lines = [_show(turn, ("file", "answer", "source"), width)]
    stop = None
    try:
        for done, (path, entry) in enumerate(sorted(files.items())):
            turn.emit(Progress("asking each file", done, len(files)))
            try:
                row = (
                    Row(path, error=entry)
                    if isinstance(entry, str)
                    else await _row(turn, entry, question, answers, stop)
                )
            except DocchatError as error:
                if isinstance(error, ProviderError) and _is_hopeless(error, rows):
                    stop = error
                row = Row(path, error=explain(error))
            rows.append(row)
            lines.append(_show(turn, row.cells, width, row, shared))
    finally:
        _keep(turn, rows, len(files), "\n".join(lines))
    if stop:
        raise DocchatError(f"{stop} The same command goes on from here.")
    if not session.provider.generates and 2 * sum(row.answer == NOT_FOUND for row in rows) > len(rows):
        turn.notice("Quote mode goes by words, so the files may say it in others. Try theirs, or add a key.")


def _is_hopeless(error: ProviderError, rows: list[Row]) -> bool:
    """Tell whether a failure would meet every file: by its nature, or because the last two met it too.

    >>> _is_hopeless(ProviderError("Groq failed.", "retry"), [Row("a", error="Groq failed.")] * 2)
    True
    """
    return error.remedy == "stop" or [row.error for row in rows[-2:]] == [str(error)] * 2


async def _row(turn: Turn, entry: Entry, question: str, answers: Answers, stop: ProviderError | None) -> Row:
    """Answer for one file, from memory if this version of it has been asked before.

    >>> say(groq(fake.error(401, "Invalid API Key")), "/each *.* Who owns the budget?")
    file ...
    notes.md   not read: Groq refused the key; put a valid one in GROQ_API_KEY.
    sales.csv  not read: Groq refused the key; put a valid one in GROQ_API_KEY.
    Error: Groq refused the key; put a valid one in GROQ_API_KEY. The same command goes on from here.
    """
    folder, provider = turn.session.folder, turn.session.provider
    room = min(4_000, provider.budget().room * 6 // 10)
    if not provider.generates:
        said = await turn.blocking(lambda job: _quote(Context(folder, job), entry, question))
    elif not (said := answers.get(entry)):
        if stop:
            raise stop
        excerpt, is_whole = await turn.blocking(
            lambda job: _excerpt(Context(folder, job, room, by_model=True), entry, question)
        )
        if not is_whole:
            turn.notice("In long files, the model saw only the passages that best match the question.")
        request = Request(prompts.EACH.format(path=entry.path), (), output_cap=OUTPUT_CAP)
        messages = [{"role": "user", "content": f"File {entry.path}:\n{excerpt}\n\nQuestion: {question}"}]
        tokens = overhead(request) + history.size(messages) + OUTPUT_CAP
        await wait(turn, "Pacing to the rate limit", provider.budget().seconds_until(tokens))
        said = require_text(await ask(turn, request, messages, is_shown=False))
        answers.add(entry, said)
    row, gaps = await turn.blocking(
        lambda job: (_check(folder, entry, said, job), folder.library.read(entry, job).gaps)
    )
    return Row(entry.path, f"{NOT_FOUND} ({', '.join(gaps)})") if gaps and row.answer == NOT_FOUND else row


def _quote(context: Context, entry: Entry, question: str) -> str:
    """Cite a file's best sentence, as a model might have.

    >>> _quote(Context(folder), workspace.file("notes.md"), "When does the office close?")
    '> [notes.md:4 "The office closes at six."]'
    """
    context.folder.library.read(entry, context.job)
    found = tool_named("search").call({"query": question, "path": entry.path}, context)
    if found.error:
        raise DocchatError(found.error)
    places = best_sentences(context.folder, question, found.data, entry.path, limit=1)
    return f"> {citations.write(places[0])}" if places else NOT_FOUND


def _excerpt(context: Context, entry: Entry, question: str) -> tuple[str, bool]:
    """Give a file's text if it fits the room, else its best passages, and say which.

    >>> _ = Path("long.txt").write_text("Filler words.\\n" * 900 + "The fee is $40.")
    >>> text, is_whole = _excerpt(Context(folder), workspace.file("long.txt"), "What is the fee?")
    >>> "$40" in text, is_whole
    (True, False)
    """
    tokens = 0
    for block in context.folder.library.read(entry, context.job).blocks():
        if (tokens := tokens + estimate(block.text) + 2 * block.text.count("\n")) > context.room - 150:
            found = tool_named("search").call({"query": question, "path": entry.path}, context)
            if found.data:
                return model_copy(found, context.room), False
            break
    whole = tool_named("cat").call({"path": entry.path}, context)
    return model_copy(whole, context.room), tokens <= context.room - 150


def _check(folder: Folder, entry: Entry, said: str, job: Job) -> Row:
    """Split a reply into its answer and its checked citations.

    >>> _check(folder, workspace.file("notes.md"), 'Ana [notes.md:3 "Ana owns"].', Job()).cells
    ('notes.md', 'Ana', '✗ line 3')
    """
    if re.fullmatch(r"\W*not found\W*", said, re.IGNORECASE):
        return Row(entry.path, NOT_FOUND)
    checked = tuple(citations.check_all(folder.library, said, job))
    answer = re.sub(r"\s*\0[\s.]*", " ", citations.mark(said, lambda index, mention: "\0")).strip(" >\n")
    quoted = checked[0].place.quote if checked else None
    return Row(entry.path, one_line(answer or quoted or said, 1_500), checked)


def _show(turn: Turn, cells: tuple[str, str, str], width: int, row: Row | None = None, shared: int = 0) -> str:
    """Show the heading or a row at once, and return its line; a screen omits the `shared` start of the path.

    >>> [event.cells for event in events(chat, "/each notes.md Who owns the budget?") if hasattr(event, "cells")]
    [('file', 'answer', 'source'), ('notes.md', 'Maria owns the budget.', '✓ line 3')]
    """
    text = f"{cells[0]:{width}}  {cells[1]}  {cells[2] if row else ''}".rstrip()
    places = {0: row.citations[0].place} if row and row.citations else {}
    turn.emit(
        Output(
            text,
            "row" if row else "heading",
            places,
            cells=(cells[0][shared:], *cells[1:]),
            outcome=row.outcome if row else None,
            citations=row.citations if row else (),
        )
    )
    return text


def _keep(turn: Turn, rows: list[Row], total: int, text: str) -> None:
    """Make the rows the turn's data, the table to export, and part of the context.

    >>> _ = chat.send_message("/each notes.md Who owns the budget?"); chat.session.kept["table"][1]
    ['notes.md', 'Maria owns the budget.', 'notes.md:3', 'Maria owns the budget.', 'verified', None]
    """
    session = turn.session
    turn.finish_with(
        text=text,
        citations=tuple(each for row in rows for each in row.citations),
        data=[
            {
                "path": row.path,
                "answer": row.answer,
                "citations": [each.as_json() for each in row.citations],
                "error": row.error,
            }
            for row in rows
        ],
    )
    session.keep(
        "table",
        [["file", "answer", "citation", "quote", "status", "error"]]
        + [
            [
                row.path,
                row.answer,
                "; ".join(str(each.place) for each in row.citations),
                "; ".join(each.place.quote or "" for each in row.citations),
                "; ".join(each.status for each in row.citations),
                row.error,
            ]
            for row in rows
        ],
    )
    lines = head("".join(" | ".join(row.cells) + "\n" for row in rows), session.provider.budget().room * 2).split("\n")[
        :-1
    ]
    note = f"({len(lines)} of {total} files are shown{'' if len(lines) == total else '; do not count from these'})"
    remember_output(turn, turn.text, "\n".join([*lines, note]))
    if len(lines) < len(rows):
        turn.notice(f"The model's context holds the first {len(lines)} rows; /export name.csv saves them all.")
