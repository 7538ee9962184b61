"""The two forms of a message, and what can be read from either. Nothing here changes a message."""

import json
from collections.abc import Iterable, Mapping
from typing import Any, Required, TypedDict

from docchat.utils.tokens import estimate

Message = dict[str, Any]
"""A message as a provider gets it: a copy, in the form of OpenAI's protocol."""

IMAGE_TOKENS = 2_000
TOKENS_AROUND_A_MESSAGE = 10
TOKENS_AROUND_A_KEY = 5


class ContextMessage(TypedDict, total=False):
    """A message as it is kept in the context and saved: the protocol's keys, then docchat's own.

    It is a plain dict because programs read and write these through `chat.messages`.

    >>> _ = chat.send_message("/cat notes.md")
    >>> chat.messages[0]["again"], chat.messages[0]["files"]
    ('/cat notes.md', ['notes.md'])
    """

    role: Required[str]
    content: str | list[dict[str, Any]]
    tool_calls: list[dict[str, Any]]
    tool_call_id: str
    reasoning: dict[str, Any]
    """What a model thought, for its provider to send back."""
    question: bool
    """The user asked this."""
    again: str
    """This is output, which that command brings back."""
    files: list[str]
    """The files whose text this output shows."""
    image: str
    """The path of the image that this shows."""
    questions: int
    """How many questions the image stays for."""
    opened: bool
    """This is the note of which file the user has open."""


def text_of(message: Mapping[str, Any]) -> str:
    """Give a message's text, without its images.

    >>> text_of({"role": "user", "content": [{"type": "text", "text": "My cat:"}, {"type": "image_url"}]})
    'My cat:'
    """
    content = message.get("content") or ""
    if isinstance(content, str):
        return content
    return " ".join(part.get("text", "") for part in content).strip()


def has_image(message: Mapping[str, Any]) -> bool:
    """Tell whether a message shows an image.

    >>> has_image({"role": "user", "content": "Hi"})
    False
    """
    content = message.get("content")
    return isinstance(content, list) and any(part.get("type") == "image_url" for part in content)


def size(messages: Iterable[Mapping[str, Any]]) -> int:
    """Estimate the tokens that messages cost, their JSON included.

    >>> size([{"role": "user", "content": "Who owns the budget?"}])
    16
    """
    tokens = 0
    for message in messages:
        tokens += TOKENS_AROUND_A_MESSAGE + estimate(json.dumps(text_of(message), ensure_ascii=False))
        if has_image(message):
            tokens += IMAGE_TOKENS
        for key in ("tool_calls", "tool_call_id"):
            if key in message:
                tokens += TOKENS_AROUND_A_KEY + estimate(json.dumps(message[key], ensure_ascii=False))
    return tokens
