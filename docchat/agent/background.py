"""What a conversation holds, apart from the files, that a reply may rest on."""

import time
from collections.abc import Iterator, Sequence

from docchat.citations import Computation
from docchat.citations.computed import Background
from docchat.citations.grammar import COMPUTING_TOOLS
from docchat.events import Asked, Event, Notice, Output, ToolFinished, ToolStarted
from docchat.providers.messages import ContextMessage
from docchat.utils.slash import is_command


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
