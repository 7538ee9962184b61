"""The questions in a transcript, each with the answer that it got."""

from collections.abc import Iterable
from dataclasses import dataclass

from docchat.events import Asked, Event, Replied, Text, TurnEnded
from docchat.utils.slash import is_command


@dataclass
class Exchange:
    """A question, and its last reply with that reply's citations. One that failed or is under way has no reply.

    >>> for line in ("Who owns the budget?", "/ls"):
    ...     _ = chat.send_message(line)
    >>> (exchange,) = exchanges(chat.session.transcript)
    >>> exchange.question, str(exchange.reply.citations[0].place)
    ('Who owns the budget?', 'notes.md:3')
    """

    question: str
    reply: Replied | None = None


def exchanges(transcript: Iterable[Event]) -> list[Exchange]:
    """List a transcript's questions, the earliest first.

    >>> exchanges([Asked("Why?"), TurnEnded(error="Cancelled."), Asked("/ls"), Replied("No answer to it")])
    [Exchange(question='Why?', reply=None)]
    """
    found: list[Exchange] = []
    # A command may run in the middle of a question, so the question is over only when all that began have ended.
    open_turns = 0
    for event in transcript:
        match event:
            case Asked() if not is_command(event.text):
                found.append(Exchange(event.text))
                open_turns = 1
            case Asked() if open_turns:
                open_turns += 1
            case TurnEnded() if open_turns:
                open_turns -= 1
            case Replied() if open_turns:
                found[-1].reply = event
    return found


def without_drafts(transcript: Iterable[Event]) -> list[Event]:
    """Leave out each draft that a correction replaced. One that was never corrected stays.

    >>> said = [Text("5"), Replied("5", stage="draft"), Text("6"), Replied("6", stage="correction")]
    >>> [event.text for event in without_drafts(said)], len(without_drafts(said[:2]))
    (['6', '6'], 2)
    """
    events = list(transcript)
    replaced: set[int] = set()
    draft: list[int] = []
    last_text = 0
    for index, event in enumerate(events):
        match event:
            case Text():
                last_text = index
            case Replied(stage="draft"):
                draft = [last_text, index]
            case Replied(stage="correction"):
                replaced.update(draft)
    return [event for index, event in enumerate(events) if index not in replaced]
