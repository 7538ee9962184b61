"""The check of a reply inside a conversation: its citations, its figures, and the note that sends it back."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

from docchat.agent import prompts
from docchat.citations import Computation, check_all, nearest_line
from docchat.citations.grammar import COMPUTING_TOOLS
from docchat.documents import Library
from docchat.events import Asked, Event, Notice, Output, Replied, ToolFinished, ToolStarted
from docchat.figures import Background, unbacked
from docchat.places import Citation
from docchat.providers.messages import ContextMessage
from docchat.utils.job import Job
from docchat.utils.slash import is_command
from docchat.utils.text import one_line

MOST_FAILURES_NAMED = 8
MOST_FIGURES_NAMED = 20
LONGEST_QUOTE, LONGEST_LINE = 120, 300


def checked(library: Library, reply: Replied, background: Background, job: Job) -> Replied:
    """Give a model's reply with its citations checked, and its unbacked figures listed.

    >>> reply = checked(library, Replied('It is on 5 March [notes.md:3 "The launch"].'), Background(), Job())
    >>> reply.citations[0].status, reply.unsupported
    ('verified', ('5 March',))
    """
    citations = tuple(check_all(library, reply.text, job, background.results, background.files))
    spans = tuple(unbacked(library, reply.text, citations, background, job))
    figures = tuple(dict.fromkeys(reply.text[start:end] for start, end in spans))
    return replace(reply, citations=citations, unsupported=figures, unsupported_spans=spans)


def background_of(transcript: Sequence[Event], messages: Sequence[ContextMessage]) -> Background:
    """Gather what may back a figure. It comes from the transcript, which outlasts trimming and compaction.

    >>> _ = chat.send_message("/calculate 6 * 7")
    >>> background_of(chat.session.transcript, []).results
    [Computation(tool='calculate', path='', command='/calculate 6 * 7', output='{"result": 42}')]
    """
    questions, results, remarks = [], [], [time.strftime("%Y-%m-%d")]
    for event in transcript:
        match event:
            case Asked() if not is_command(event.text):
                questions.append(event.text)
            case Notice(kind="coverage") | Output(style="stream" | "stderr"):
                remarks.append(event.text)
    for call, output in _calls(transcript):
        if call.name in COMPUTING_TOOLS:
            results.append(Computation(call.name, str(call.arguments.get("path") or ""), call.command, output))
        elif call.name == "web_search":
            remarks.append(output)
        elif call.name == "ls":
            remarks.append(str(output.count("\n") + 1))
        elif call.name == "outline":
            remarks.append(output.partition("\n")[0])  # It counts a folder's files or a file's pages.
    files = [path for message in reversed(messages) for path in message.get("files", ())]
    return Background(questions, results, remarks, files)


def _calls(transcript: Sequence[Event]) -> Iterator[tuple[ToolStarted, str]]:
    """Yield each call that succeeded, with the model's copy of its output.

    >>> [(call.command, output) for call, output in _calls(events(chat, "/ls src"))]
    [('/ls src', 'cart.py')]
    """
    started = {event.id: event for event in transcript if isinstance(event, ToolStarted)}
    for event in transcript:
        if isinstance(event, ToolFinished) and not event.error and event.id in started:
            yield started[event.id], event.sent


def correction_note(library: Library, reply: Replied, job: Job) -> str:
    """Tell a model what is wrong with its answer.

    >>> reply = checked(library, Replied('At 5 [notes.md:4 "closes at five"].'), Background(), Job())
    >>> print(correction_note(library, reply, job=Job()))
    These citations failed a check against the files:
    notes.md:4 "closes at five": these words are not in the file. Nearest: [notes.md:4 "The office closes at six."]
    These figures are not in the sentence or row cited for them, nor in a calculate or table result: 5
    ...
    """
    failed = [citation for citation in dict.fromkeys(reply.citations) if citation.status == "failed"]
    parts = []
    if failed:
        failures = (_failure(library, citation, job) for citation in failed[:MOST_FAILURES_NAMED])
        parts.append(prompts.FAILED_CITATIONS.format(failures="\n".join(failures)))
    if reply.unsupported:
        parts.append(prompts.UNBACKED_FIGURES.format(figures="; ".join(reply.unsupported[:MOST_FIGURES_NAMED])))
    return "\n".join([*parts, prompts.ANSWER_AGAIN])


def _failure(library: Library, citation: Citation, job: Job) -> str:
    """Word one failed citation: its place and quote, the reason, and the real line that is most like it.

    >>> _failure(library, check_all(library, "[plan.md:1]")[0], Job())
    'plan.md:1: no such file.'
    """
    place = citation.place
    line = str(place)
    if place.quote:
        line += f' "{one_line(place.quote, LONGEST_QUOTE)}"'
    line += f": {citation.reason}."
    if nearest := nearest_line(library, citation, job):
        line += f' Nearest: [{nearest} "{one_line(nearest.quote or "", LONGEST_LINE)}"]'
        if "…" in (place.quote or "") or "..." in (place.quote or ""):
            line += prompts.ELLIPSIS_RULE
    return line
