"""The model's context: keeping its messages valid, and trimming them in place to a size.

Beside the usual keys, a message may have `question` (the user asked it), `again` (it is output that this
command brings back), `image` with `questions` (it shows that file for so many) and `reasoning`.
"""

import json
from collections.abc import Sequence
from typing import Any

from docchat.utils.tokens import estimate, head

Message = dict[str, Any]
IMAGE_TOKENS = 2_000
MOST_IMAGES = 3
REMOVED = "[Output removed. To see it again: {}]"
WORTH_DROPPING = 60


def text_of(message: Message) -> str:
    """Give a message's text, without its images.

    >>> text_of(image_message("cat.png", "data:image/png;base64,AAAA", 3))
    'The image cat.png:'
    """
    content = message.get("content") or ""
    return content if isinstance(content, str) else " ".join(part.get("text", "") for part in content).strip()


def has_image(message: Message) -> bool:
    """Tell whether a message shows an image.

    >>> has_image({"role": "user", "content": "Hi"})
    False
    """
    content = message.get("content")
    return isinstance(content, list) and any(part.get("type") == "image_url" for part in content)


def image_message(path: str, url: str, questions: int) -> Message:
    """Make the message that shows an image for a number of questions.

    >>> [part["type"] for part in image_message("cat.png", "data:image/png;base64,AAAA", 3)["content"]]
    ['text', 'image_url']
    """
    parts = [{"type": "text", "text": f"The image {path}:"}, {"type": "image_url", "image_url": {"url": url}}]
    return {"role": "user", "content": parts, "image": path, "questions": questions}


def size(messages: Sequence[Message]) -> int:
    """Estimate the tokens that messages cost, their JSON included.

    >>> size([{"role": "user", "content": "Who owns the budget?"}])
    16
    """
    return sum(
        10
        + estimate(json.dumps(text_of(message), ensure_ascii=False))
        + IMAGE_TOKENS * has_image(message)
        + sum(
            estimate(json.dumps(message[key], ensure_ascii=False)) + 5
            for key in ("tool_calls", "tool_call_id")
            if key in message
        )
        for message in messages
    )


def repair(messages: list[Message]) -> None:
    """Give every call a reply, and remove what servers refuse: stray replies and empty assistant messages.

    >>> messages = [{"role": "assistant", "tool_calls": [{"id": "a"}]}, {"role": "assistant", "content": ""},
    ...             {"role": "tool", "tool_call_id": "b", "content": "stray"}]
    >>> repair(messages)
    >>> messages[1:]
    [{'role': 'tool', 'tool_call_id': 'a', 'content': 'Error: stopped before it finished.'}]
    """
    kept: list[Message] = []
    unanswered: list[str] = []
    for message in [*messages, {"role": "end"}]:
        if message["role"] == "tool":
            if message.get("tool_call_id") in unanswered:
                unanswered.remove(message["tool_call_id"])
                kept.append(message)
            continue
        kept += [
            {"role": "tool", "tool_call_id": call, "content": "Error: stopped before it finished."}
            for call in unanswered
        ]
        unanswered = [call["id"] for call in message.get("tool_calls") or ()]
        if message["role"] != "assistant" or unanswered or text_of(message).strip():
            kept.append(message)
    messages[:] = kept[:-1]


def current_start(messages: Sequence[Message]) -> int:
    """Find where the latest question begins, counting the commands that the user ran for it.

    >>> current_start([{"role": "user"}, {"role": "assistant"}, {"role": "user", "again": "/ls"},
    ...                {"role": "user", "question": True}, {"role": "assistant"}])
    2
    """
    start = max((index for index, message in enumerate(messages) if message.get("question")), default=0)
    while start and messages[start - 1]["role"] == "user" and not messages[start - 1].get("question"):
        start -= 1
    return start


def drop_output(message: Message) -> int:
    """Replace a tool's output or an image with a note of how to get it again; return the tokens saved.

    >>> message = {"role": "tool", "content": "word " * 99, "again": "/cat a.txt"}
    >>> drop_output(message), message["content"]
    (121, '[Output removed. To see it again: /cat a.txt]')
    """
    before = size([message])
    if has_image(message):
        message["content"] = f"[Image {message.pop('image', '')} removed. load_image shows it again.]"
    elif (message["role"] == "tool" or "again" in message) and before > WORTH_DROPPING:
        again = head(message.get("again", "repeat the call"), 30)
        message["content"] = REMOVED.format(again)
    return before - size([message])


def drop_outputs(messages: Sequence[Message], excess: int) -> int:
    """Drop outputs, oldest first, until `excess` tokens are saved; return what is still in excess.

    >>> drop_outputs([{"role": "tool", "content": "word " * 99}, {"role": "user", "content": "Hi"}], 200)
    80
    """
    for message in messages:
        if excess <= 0:
            break
        excess -= drop_output(message)
    return excess


def expire_images(messages: Sequence[Message], by_age: bool) -> list[str]:
    """Drop all but the latest few images and, `by_age`, those that served their questions; name them.

    >>> expire_images([image_message("cat.png", "data:", 1), *[{"role": "user", "question": True}] * 2], True)
    ['cat.png']
    """
    dropped, questions, images = [], 0, 0
    for message in reversed(messages):
        questions += bool(message.get("question"))
        if has_image(message):
            images += 1
            if images > MOST_IMAGES or (by_age and questions > message.get("questions", 3)):
                dropped.append(message.get("image", "an image"))
                drop_output(message)
    return dropped


def force_fit(messages: list[Message], limit: int) -> list[str]:
    """Make messages fit whatever it takes, the least harm first; return notices of what the model lost.

    >>> messages = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"},
    ...             {"role": "user", "content": "Start " + "word " * 900 + "end?", "question": True}]
    >>> for notice in force_fit(messages, 300):
    ...     print(notice)
    The oldest messages no longer fit, and the model will not see them.
    A message was too long for the model, which sees its start and end (about 2...%). Save long text as ...
    >>> size(messages) <= 300, messages[0]["content"][:5], messages[0]["content"][-4:]
    (True, 'Start', 'end?')
    """
    excess = size(messages) - limit
    newest = max(
        (
            index
            for index, each in enumerate(messages)
            if each["role"] == "assistant" or "again" in each and each["role"] == "user" or has_image(each)
        ),
        default=0,
    )
    start = min(current_start(messages), newest)
    excess = drop_outputs(messages[:start], excess)
    left = drop_outputs(messages[start:newest], excess)
    notices = ["Not all that was read for this question fits at once, so the earliest of it was set aside."] * (
        left < excess
    )
    if left <= 0:
        return notices
    if start := current_start(messages):
        notices.append("The oldest messages no longer fit, and the model will not see them.")
        excess = size(messages) - limit
        while start and (excess > 0 or messages[0]["role"] != "user"):
            excess -= size([messages.pop(0)])
            start -= 1
    while (excess := size(messages) - limit) > 0:
        longest = max(messages, key=lambda each: 0 if has_image(each) else len(text_of(each)))
        steps = [index for index, each in enumerate(messages) if each.get("tool_calls")]
        if not has_image(longest) and (tokens := estimate(text_of(longest))) > 150:
            kept = max(100, tokens * (size([longest]) - excess) // size([longest]) - 40)
            longest["content"] = cut_middle(text_of(longest), kept)
            notices.append(
                f"A message was too long for the model, which sees its start and end (about "
                f"{max(1, 100 * kept // tokens)}%). Save long text as a file to have it searched."
            )
        elif len(steps) > 1:
            del messages[steps[0]]
            repair(messages)
        elif drop_outputs(messages, excess) == excess:
            spare = next((index for index, each in enumerate(messages) if not each.get("question")), None)
            if spare is None:
                break
            del messages[spare]
            repair(messages)
    return notices[:3]


def cut_middle(text: str, tokens: int) -> str:
    """Shorten text to about a number of tokens, keeping both ends.

    >>> cut_middle("one two three four five six seven", 6)
    'one two three \\n[… cut to fit …]\\nx seven'
    """
    if estimate(text) <= tokens:
        return text
    return f"{head(text, tokens * 2 // 3)}\n[… cut to fit …]\n{head(text[::-1], tokens // 3)[::-1]}"
