"""Making room in the context: old output goes first, and then old turns become a summary."""

from collections.abc import Iterator, Sequence
from contextlib import aclosing

from docchat.agent import prompts
from docchat.agent.turn import Turn
from docchat.errors import DocchatError
from docchat.events import Progress, Requested, TurnEnded
from docchat.providers import messages as history
from docchat.providers.messages import Message
from docchat.utils.text import one_line
from docchat.utils.tokens import head

SUMMARY_LINES = 5
SUMMARY_TOKENS = 350
OUTPUT_TOKENS = 400
WORTH_COMPACTING = 600


def pieces(messages: Sequence[Message], tokens: int) -> Iterator[str]:
    """Write messages out as text, in pieces of at most `tokens`; tools' output is cut short.

    >>> list(pieces([{"role": "user", "content": "Hi there"}, {"role": "assistant", "content": "Hello"}], 5))
    ['user: Hi there\\n', 'assistant: Hello']
    """

    def line(message: Message) -> str:
        """Write one message."""
        text = history.text_of(message)
        is_output = message["role"] == "tool" or "again" in message
        return f"{message.get('again', message['role'])}: {head(text, OUTPUT_TOKENS) if is_output else text}"

    text = "\n".join(line(message) for message in messages if history.text_of(message))
    while piece := head(text, tokens):
        yield piece
        text = text[len(piece) :]


async def summarise(turn: Turn, messages: Sequence[Message]) -> str:
    """Have a second chat sum messages up, piece by piece. With no model, list what was asked.

    >>> _ = chat.send_message("Who owns the budget?")
    >>> chat.send_message("/compact")
    'Asked so far (a summary needs a model): Who owns the budget?'
    """
    session = turn.session
    if not session.provider.generates or not session.second_chat:
        asked = [
            history.text_of(each) if each.get("question") else each.get("again", "")
            for each in messages
            if each["role"] == "user"
        ]
        return "Asked so far (a summary needs a model): " + "; ".join(
            one_line(text, 100) for text in asked[-10:] if text
        )
    await session.provider.prepare()
    summary = ""
    parts = list(pieces(messages, max(300, session.provider.budget().limit * 8 // 10 - 2 * SUMMARY_TOKENS)))
    for done, piece in enumerate(parts):
        turn.emit(Progress("summarising the conversation", done + 1, len(parts) if len(parts) > 1 else 0))
        earlier = prompts.SUMMARY.format(summary=summary) + "\n\nIt went on:\n" if summary else ""
        async with aclosing(session.second_chat(earlier + piece)) as stream:
            async for event in stream:
                if isinstance(event, Progress | Requested):
                    turn.emit(event)
                elif isinstance(event, TurnEnded):
                    turn.usage = {key: value + event.usage[key] for key, value in turn.usage.items()}
                    if event.error:
                        raise DocchatError(f"The history was not compacted. {event.error}")
                    lines = [line.strip() for line in event.text.splitlines() if line.strip()]
                    lines[SUMMARY_LINES - 1 :] = [" ".join(lines[SUMMARY_LINES - 1 :])]
                    summary = head("\n".join(lines).strip(), SUMMARY_TOKENS)
    return summary or "Nothing of note."


def replace_history(turn: Turn, summary: str, end: int | None = None, is_question: bool = False) -> None:
    """Put one entry with a summary in place of the messages before `end`, or of all.

    >>> async def work(turn):
    ...     replace_history(turn, "Launch in March.")
    >>> perform(chat, work); chat.messages
    [{'role': 'user', 'content': 'Summary of the conversation so far:\\nLaunch in March.'}]
    """
    entry: Message = {"role": "user", "content": prompts.SUMMARY.format(summary=summary)}
    turn.session.messages[:end] = [entry | {"question": True} if is_question else entry]
    turn.record()


async def make_room(turn: Turn, overhead: int, is_first_request: bool) -> None:
    """Bring the context down to the budget's aim, sparing the current question and what was read for it.

    >>> chat = groq("They spoke at length.", "Hello.")
    >>> chat.messages += [{"role": "user", "content": "word " * 2000}, {"role": "assistant", "content": "Ok"}]
    >>> say(chat, "Hi")
    Earlier turns were compacted to a summary, to fit the model's budget.
    Hello.
    """
    provider, messages = turn.session.provider, turn.session.messages
    for path in history.expire_images(messages, provider.images_expire):
        turn.notice(f"{path} has left the context; /load_image brings it back.")
    budget, start = provider.budget(messages), history.current_start(messages)
    old = [message for message in messages[:start] if not history.has_image(message)]
    images = sum(map(history.has_image, messages)) * history.IMAGE_TOKENS
    history.drop_outputs(old, overhead + history.size(messages) - images - budget.aim(is_first_request))
    tokens = history.size(old)
    is_crowded = overhead + tokens > budget.aim(True) * 0.85 or overhead + history.size(messages) > budget.limit
    if is_first_request and provider.generates and tokens > WORTH_COMPACTING and is_crowded:
        kept = [message for message in messages[:start] if history.has_image(message)]
        try:
            summary = await summarise(turn, old)
        except DocchatError as error:
            turn.notice(str(error))
            return
        for image in kept:
            image["questions"] = image.get("questions", 3) - sum(
                bool(message.get("question")) for message in messages[messages.index(image) : start]
            )
        messages[start:start] = kept
        replace_history(turn, summary, start)
        turn.notice("Earlier turns were compacted to a summary, to fit the model's budget.")
