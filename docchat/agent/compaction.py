"""Making room in the context: old output goes first, and then old turns become a summary."""

from collections.abc import AsyncGenerator, Callable, Iterator, Sequence
from contextlib import aclosing

from docchat.agent import prompts
from docchat.agent.trimmer import is_output
from docchat.agent.turn import Turn
from docchat.errors import DocchatError
from docchat.events import Event, Progress, Requested, TurnEnded
from docchat.providers.messages import ContextMessage, size, text_of
from docchat.utils.tokens import head

SUMMARY_LINES = 5
SUMMARY_TOKENS = 350
OUTPUT_TOKENS = 400
LEAST_PIECE = 300
PIECE_SHARE = 0.8
"""Of the largest prompt; the rest allows for the instructions and for an estimate that is too low."""
WORTH_COMPACTING = 600
CROWDED_SHARE = 0.85
"""Of the budget's aim. Earlier turns that take more leave too little for the question's own reading."""

SecondChat = Callable[[str], AsyncGenerator[Event, None]]
"""Streams the reply to a text from a new Chat, which shares the provider and is told to summarise."""


async def make_room(turn: Turn, overhead: int, is_first_request: bool) -> None:
    """Bring the context down to the budget's aim, sparing the current question and what was read for it.

    >>> chat = groq("They spoke at length.", "Hello.")
    >>> chat.messages += [{"role": "user", "content": "word " * 3000}, {"role": "assistant", "content": "Ok"}]
    >>> say(chat, "Hi")
    Earlier turns were compacted to a summary, to fit the model's budget.
    Hello.
    """
    session, history = turn.session, turn.session.history
    for path in history.expire_images(by_age=session.provider.images_expire):
        turn.notice(f"{path} has left the context; /load_image brings it back.")
    budget = session.budget()
    history.trim_earlier(budget.aim(is_first_request) - overhead)
    earlier = size(history.earlier())
    is_crowded = overhead + earlier > budget.aim(True) * CROWDED_SHARE or overhead + history.size > budget.limit
    if is_first_request and is_crowded and earlier > WORTH_COMPACTING:
        await _compact_earlier(turn)


async def _compact_earlier(turn: Turn) -> None:
    """Put a summary in place of the earlier turns. If none can be had, the question goes on without.

    >>> chat = groq(fake.error(400, "Flagged"), "Hello.")
    >>> chat.messages += [{"role": "user", "content": "word " * 3000}, {"role": "assistant", "content": "Ok"}]
    >>> say(chat, "Hi")
    The history was not compacted. ...Flagged...
    Hello.
    """
    try:
        summary = await turn.answerer.summarise(turn.session.history.earlier())
    except DocchatError as error:
        turn.notice(str(error), "warning")
        return
    turn.remember(lambda history: history.replace_earlier(summary))
    turn.notice("Earlier turns were compacted to a summary, to fit the model's budget.")


async def summarise(turn: Turn, messages: Sequence[ContextMessage], second_chat: SecondChat) -> str:
    """Have a second chat sum messages up, piece by piece, each time given the summary so far.

    >>> chat = groq("Hello.", "The user said hi.")
    >>> _ = chat.send_message("Hi")
    >>> chat.send_message("/compact"), len(chat.messages)
    ('The user said hi.', 1)
    """
    provider = turn.session.provider
    await provider.prepare()
    room = max(LEAST_PIECE, int(provider.budget().limit * PIECE_SHARE) - 2 * SUMMARY_TOKENS)
    parts = list(pieces(messages, room))
    summary = ""
    for number, piece in enumerate(parts, 1):
        turn.emit(Progress("summarising the conversation", number, len(parts) if len(parts) > 1 else 0))
        if summary:
            piece = f"{prompts.SUMMARY.format(summary=summary)}\n\nIt went on:\n{piece}"
        async with aclosing(second_chat(turn.session.without_keys(piece))) as stream:
            async for event in stream:
                if isinstance(event, Progress | Requested):
                    turn.emit(event)
        assert isinstance(event, TurnEnded)
        turn.add_usage(**event.usage)
        if event.error:
            raise DocchatError(f"The history was not compacted. {event.error}")
        summary = _shortened(event.text)
    return summary or "Nothing of note."


def pieces(messages: Sequence[ContextMessage], tokens: int) -> Iterator[str]:
    """Write messages out as text, in pieces of at most `tokens`; tools' output is cut short.

    >>> print(*pieces([{"role": "user", "content": "Hi"}, {"role": "tool", "content": "a.md", "again": "/ls"}], 50))
    user: Hi
    /ls: a.md
    """
    lines = []
    for message in messages:
        if said := text_of(message):
            if is_output(message):
                said = head(said, OUTPUT_TOKENS)
            lines.append(f"{message.get('again', message['role'])}: {said}")
    text = "\n".join(lines)
    while piece := head(text, tokens):
        yield piece
        text = text[len(piece) :]


def _shortened(summary: str) -> str:
    r"""Hold a summary to its lines and tokens, whatever the model wrote.

    >>> _shortened("a\n\nb\nc\nd\ne\nf\ng")
    'a\nb\nc\nd\ne f g'
    """
    lines = [line.strip() for line in summary.splitlines() if line.strip()]
    first, rest = lines[: SUMMARY_LINES - 1], lines[SUMMARY_LINES - 1 :]
    return head("\n".join([*first, " ".join(rest)]).strip(), SUMMARY_TOKENS)
