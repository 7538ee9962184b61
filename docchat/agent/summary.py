"""A summary of a file or a folder as a turn's answer, asked for with /summarise or in plain words."""

from collections.abc import Sequence
from typing import NamedTuple

from docchat.agent.question import close_answer
from docchat.agent.summary_requests import Extent, ModelReader
from docchat.agent.turn import Turn
from docchat.answers.reply import paragraphs, plain
from docchat.events import Output, Replied, Text
from docchat.summaries.material import gather
from docchat.summaries.report import BY_QUOTING, report
from docchat.summaries.subject import candidates, names_nothing
from docchat.utils.tokens import cut_middle
from docchat.workspace.walk import some

CALLS_OF_ROOM = 2
"""A summary takes as much of the model's context as this many tools' outputs."""


class Summary(NamedTuple):
    """A summary in Markdown. `files` are those that it is of, and `error` says why a model's reading stopped early.

    >>> async def work(turn):
    ...     print((await summarise(turn, "contracts")).files)
    >>> perform(chat, work)
    ['contracts/Acme MSA.txt']
    """

    text: str
    files: list[str]
    error: str | None = None


async def summarise(turn: Turn, path: str, extent: Extent | None = None) -> Summary:
    """Make the summary of a file, a folder or a glob, with the model if there is one.

    >>> print(groq('- Maria has the budget [notes.md:3 "Maria owns the budget"]').send_message("/summarise notes.md"))
    **Summary of Notes (notes.md)**
    <BLANKLINE>
    ### Notes
    <BLANKLINE>
    - Maria has the budget [notes.md:3 "Maria owns the budget"]
    <BLANKLINE>
    Covered: 1 of 1 section. The model read all of the text.
    """
    material = await turn.blocking(lambda job: gather(turn.session.folder.library, path, job))
    for notice in material.notices:
        turn.notice(notice, "coverage")
    files = list(dict.fromkeys(chapter.entry.path for chapter in material.chapters))
    if not turn.session.has_model:
        return Summary(await turn.blocking(lambda job: report(material, {}, BY_QUOTING)), files)
    await turn.session.provider.prepare()
    reader = ModelReader(turn, material, path)
    error = await reader.read(extent)
    written, method = await turn.blocking(reader.outcome)
    return Summary(await turn.blocking(lambda job: report(material, written, method)), files, error)


async def show(turn: Turn, summary: Summary) -> None:
    """Show a summary as a reply, with its citations checked.

    >>> events(chat, "/summarise notes.md")[-1].citations[0].status
    'verified'
    """
    turn.emit(Text(summary.text))
    turn.record(Text(summary.text))
    await close_answer(turn, summary.text)
    turn.finish_with(error=summary.error)


def for_context(turn: Turn, summary: Summary) -> str:
    """Cut a summary to its share of the model's context.

    >>> _ = chat.send_message("/summarise notes.md"); "The launch is on 4 March." in chat.messages[0]["content"]
    True
    """
    return cut_middle(summary.text, CALLS_OF_ROOM * turn.session.provider.budget().room)


async def asked_in_words(turn: Turn, subject: str, mentioned: Sequence[str]) -> Summary | None:
    """Summarise what a request names, or ask which it means. None means that it is an ordinary question.

    >>> chat.send_message("summarise the report")
    'Which one? It could be .github/workflows/test.yml, contracts/Acme MSA.txt, notes.md, ...'
    >>> chat.send_message("give me a summary of the Acme agreement")
    '**Summary of ...contracts/Acme MSA.txt...'
    """
    session = turn.session
    has_answered = any(message["role"] == "assistant" for message in session.history.messages)
    if session.has_model and has_answered and not mentioned and names_nothing(subject):
        return None  # It may well mean the last answer, which the model has.
    in_view = _file_in_view(turn)
    paths = await turn.blocking(lambda job: candidates(session.folder, subject, mentioned, in_view, job))
    if len(paths) > 1 and not mentioned:
        advice = "Name it, as in `summarise @file`, or ask for a summary of the folder."
        return Summary(f"Which one? It could be {some([plain(path) for path in paths])}. {advice}", [])
    summaries: list[Summary] = []
    for path in paths:
        summaries.append(await summarise(turn, path))
        if summaries[-1].error:
            break
    if not summaries:
        return None
    files = [path for summary in summaries for path in summary.files]
    return Summary(paragraphs([summary.text for summary in summaries]), files, summaries[-1].error)


def _file_in_view(turn: Turn) -> str:
    """Name the file that the user has just opened, or else the only one that the last answer or output was from.

    >>> _ = chat.send_message("Who owns the budget?"); chat.send_message("tl;dr")
    '**Summary of Notes (notes.md)**...'
    """
    session = turn.session
    # In quote mode, the last message is the request itself.
    if any(message.get("opened") for message in session.history.messages[-2:]) and session.open_file:
        return session.open_file
    for event in reversed(session.transcript):
        if isinstance(event, Replied) and event.citations:
            cited = {citation.place.path for citation in event.citations if citation.status != "failed"}
            return cited.pop() if len(cited) == 1 else ""
        if isinstance(event, Output) and event.source:
            return event.source.path
    return session.open_file
