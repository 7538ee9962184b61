"""How History keeps its messages valid and makes them smaller. Only History calls what changes a message."""

from collections.abc import Sequence

from docchat.providers.messages import ContextMessage, has_image, size, text_of
from docchat.utils.tokens import cut_middle, estimate, head

MOST_IMAGES = 3
QUESTIONS_FOR_AN_IMAGE = 3
WORTH_DROPPING = 60
"""An output of fewer tokens is hardly longer than the note that would stand in for it."""
WORTH_CUTTING = 150
LEAST_KEPT = 100
CUT_MARGIN = 40
COMMAND_TOKENS = 30
MOST_NOTICES = 3

STOPPED = "Error: stopped before it finished."
SET_ASIDE = "Not all that was read for this question fits at once, so the earliest of it was set aside."
OLDEST_LOST = "The oldest messages no longer fit, and the model will not see them."


def repair(messages: list[ContextMessage]) -> None:
    """Give every call a reply, and remove what servers refuse: stray replies and empty assistant messages.

    >>> messages = [{"role": "assistant", "tool_calls": [{"id": "a"}]}, {"role": "assistant", "content": ""},
    ...             {"role": "tool", "tool_call_id": "b", "content": "stray"}]
    >>> repair(messages)
    >>> messages[1:]
    [{'role': 'tool', 'tool_call_id': 'a', 'content': 'Error: stopped before it finished.'}]
    """
    kept: list[ContextMessage] = []
    unanswered: list[str] = []

    def stop_unanswered() -> None:
        """Reply to the calls that never got a reply."""
        for call in unanswered:
            kept.append({"role": "tool", "tool_call_id": call, "content": STOPPED})

    for message in messages:
        if message["role"] == "tool":
            if message.get("tool_call_id") in unanswered:
                unanswered.remove(message["tool_call_id"])
                kept.append(message)
            continue
        stop_unanswered()
        unanswered = [call["id"] for call in message.get("tool_calls") or ()]
        if message["role"] != "assistant" or unanswered or text_of(message).strip():
            kept.append(message)
    stop_unanswered()
    messages[:] = kept


def current_start(messages: Sequence[ContextMessage]) -> int:
    """Find where the latest question begins, counting the commands that the user ran for it.

    >>> current_start([{"role": "user"}, {"role": "assistant"}, {"role": "user", "again": "/ls"},
    ...                {"role": "user", "question": True}, {"role": "assistant"}])
    2
    """
    start = max((index for index, message in enumerate(messages) if message.get("question")), default=0)
    while start and messages[start - 1]["role"] == "user" and not messages[start - 1].get("question"):
        start -= 1
    return start


def leading_up(messages: Sequence[ContextMessage]) -> list[ContextMessage]:
    """List what the user ran, mentioned or opened for the latest question.

    >>> leading_up([{"role": "assistant"}, {"role": "user", "again": "/ls"}, {"role": "user", "question": True}])
    [{'role': 'user', 'again': '/ls'}]
    """
    since = messages[current_start(messages) :]
    return list(since[: next((at for at, message in enumerate(since) if message.get("question")), 0)])


def is_output(message: ContextMessage) -> bool:
    """Tell whether a message is the output of the model's call or of the user's command.

    >>> is_output({"role": "user", "again": "/ls"}), is_output({"role": "user", "content": "Hi"})
    (True, False)
    """
    return message["role"] == "tool" or "again" in message


def removal_note(message: ContextMessage) -> str:
    """Give the words that stand in for an output.

    >>> removal_note({"role": "tool", "again": "/cat a.txt"})
    '[Output removed. To see it again: /cat a.txt]'
    """
    return f"[Output removed. To see it again: {head(message.get('again', 'repeat the call'), COMMAND_TOKENS)}]"


def drop_output(message: ContextMessage) -> int:
    """Replace a long output or an image with a note of how to get it again; return the tokens saved.

    >>> message = {"role": "tool", "content": "word " * 99, "again": "/cat a.txt"}
    >>> drop_output(message) > 50, message["content"]
    (True, '[Output removed. To see it again: /cat a.txt]')
    """
    before = size([message])
    if has_image(message):
        message["content"] = f"[Image {message.pop('image', '')} removed. load_image shows it again.]"
    elif is_output(message) and before > WORTH_DROPPING:
        message["content"] = removal_note(message)
    return before - size([message])


def drop_outputs(messages: Sequence[ContextMessage], excess: int) -> int:
    """Drop outputs, oldest first, until `excess` tokens are saved; return what is still in excess.

    >>> messages = [{"role": "tool", "content": "word " * 99} for _ in range(2)]
    >>> _ = drop_outputs(messages, 50)
    >>> [message["content"][:15] for message in messages]
    ['[Output removed', 'word word word ']
    """
    for message in messages:
        if excess <= 0:
            break
        excess -= drop_output(message)
    return excess


def force_fit(messages: list[ContextMessage], limit: int) -> list[str]:
    """Make messages fit whatever it takes, the least harm first; return notices of what the model lost.

    >>> messages = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"},
    ...             {"role": "user", "content": "Start " + "word " * 900 + "end?", "question": True}]
    >>> for notice in force_fit(messages, 300):
    ...     print(notice)
    The oldest messages no longer fit, and the model will not see them.
    A message was too long for the model, which sees its start and end (about ...%). Save long text as ...
    >>> size(messages) <= 300, messages[0]["content"][:5], messages[0]["content"][-4:]
    (True, 'Start', 'end?')
    """
    notices = []
    newest = _newest_step(messages)
    start = min(current_start(messages), newest)
    excess = drop_outputs(messages[:start], size(messages) - limit)
    left = drop_outputs(messages[start:newest], excess)
    if left < excess:
        notices.append(SET_ASIDE)
    if left <= 0:
        return notices
    if _drop_oldest(messages, limit):
        notices.append(OLDEST_LOST)
    while (excess := size(messages) - limit) > 0:
        if notice := _cut_longest(messages, excess):
            notices.append(notice)
        elif not _give_up_a_part(messages, excess):
            break
    return notices[:MOST_NOTICES]


def _newest_step(messages: Sequence[ContextMessage]) -> int:
    """Find the latest reply, command or image. It and what follows it are what the model needs most.

    >>> _newest_step([{"role": "user"}, {"role": "assistant"}, {"role": "tool", "again": "/ls"}])
    1
    """
    for index in reversed(range(len(messages))):
        message = messages[index]
        is_command = message["role"] == "user" and "again" in message
        if message["role"] == "assistant" or is_command or has_image(message):
            return index
    return 0


def _drop_oldest(messages: list[ContextMessage], limit: int) -> bool:
    """Remove messages from before the current question until the rest fit; tell whether there were any.

    >>> _drop_oldest([{"role": "user", "content": "Why?", "question": True}], 1)
    False
    """
    start = current_start(messages)
    excess = size(messages) - limit
    for _ in range(start):
        # Servers want the first message to be the user's.
        if excess <= 0 and messages[0]["role"] == "user":
            break
        excess -= size([messages.pop(0)])
    return start > 0


def _cut_longest(messages: Sequence[ContextMessage], excess: int) -> str | None:
    """Cut the middle out of the longest text and give the notice for it, unless all are short.

    >>> print(_cut_longest([{"role": "user", "content": "Why?"}], 10))
    None
    """
    texts = [message for message in messages if not has_image(message)]
    if not texts:
        return None
    longest = max(texts, key=lambda message: len(text_of(message)))
    tokens, cost = estimate(text_of(longest)), size([longest])
    if tokens <= WORTH_CUTTING:
        return None
    # Escapes make a message cost more than its text, so the text is cut by the same share as the cost must be.
    kept = max(LEAST_KEPT, tokens * (cost - excess) // cost - CUT_MARGIN)
    longest["content"] = cut_middle(text_of(longest), kept)
    return (
        f"A message was too long for the model, which sees its start and end (about {max(1, 100 * kept // tokens)}%). "
        "Save long text as a file to have it searched."
    )


def _give_up_a_part(messages: list[ContextMessage], excess: int) -> bool:
    """Lose the earliest of several calls, else outputs, else anything but the question; tell whether any was left.

    >>> messages = [{"role": "user", "content": "[I have a.md open.]"}, {"role": "user", "question": True}]
    >>> _give_up_a_part(messages, 10), _give_up_a_part(messages, 10), messages
    (True, False, [{'role': 'user', 'question': True}])
    """
    calls = [index for index, message in enumerate(messages) if message.get("tool_calls")]
    spare = [index for index, message in enumerate(messages) if not message.get("question")]
    if len(calls) > 1:
        del messages[calls[0]]
    elif drop_outputs(messages, excess) != excess:
        return True
    elif spare:
        del messages[spare[0]]
    else:
        return False
    repair(messages)
    return True
