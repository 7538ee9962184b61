"""The JSON body of a chat request, shaped to a server's habits."""

import hashlib
import json
from collections.abc import Sequence
from typing import Any

from docchat.providers.base import Request
from docchat.providers.habits import Habits

Wire = dict[str, Any]
WIRE_KEYS = ("role", "content", "tool_calls", "tool_call_id")
SHORT_ID_LENGTH = 9
AFTER_TOOLS = "I have read that."


def build(request: Request, model: str, output_cap: int, habits: Habits) -> tuple[Wire, str]:
    """Give a request's body, and a fingerprint of its prompt: signed reasoning is only valid after the same one.

    >>> messages = [{"role": "user", "content": "/ls gave: a.txt"}, {"role": "user", "content": "What is here?"}]
    >>> build(Request("Be brief.", messages), "small", 600, Habits(refused=("stream_options",)))[0]
    {'model': 'small', 'messages': [{'role': 'system', 'content': 'Be brief.'},
     {'role': 'user', 'content': '/ls gave: a.txt\\n\\nWhat is here?'}], 'stream': True, 'max_tokens': 600}
    """
    messages = []
    prompt = hashlib.sha256(json.dumps([model, request.system, request.tools]).encode())
    for message in request.messages:
        messages.append(_wire_message(message, prompt.hexdigest(), habits))
        prompt.update(json.dumps(messages[-1]).encode())
    body: Wire = {
        "model": model,
        "messages": _arranged(request.system, messages, habits),
        "stream": True,
        habits.cap_field: output_cap,
        "stream_options": {"include_usage": True},
    }
    # A server with no tool_choice is made to answer by withdrawing the tools.
    if request.tools and not (request.must_answer and "tool_choice" in habits.refused):
        body["tools"] = request.tools if habits.takes_null_types else _without_null_types(request.tools)
        if request.must_answer:
            body["tool_choice"] = "none"
    if request.temperature is not None:
        body["temperature"] = request.temperature
    if habits.effort:
        body["reasoning_effort"] = habits.effort
    return _without(body, habits.refused), prompt.hexdigest()


def _wire_message(message: Wire, prompt: str, habits: Habits) -> Wire:
    """Copy what the server wants of one message, which follows the prompt with this fingerprint."""
    wire = {key: value for key, value in message.items() if key in WIRE_KEYS}
    reasoning = message.get("reasoning") or {}
    if reasoning.get("details") and reasoning.get("after") == prompt:
        wire["reasoning_details"] = reasoning["details"]
    if habits.returns_thinking and wire["role"] == "assistant":
        wire["reasoning_content"] = reasoning.get("content", "")
    if "tool_calls" in wire:
        wire["tool_calls"] = [_without(call, habits.refused) for call in wire["tool_calls"]]
    if habits.short_call_ids:
        for call in wire.get("tool_calls", ()):
            call["id"] = _short_id(call["id"])
        if "tool_call_id" in wire:
            wire["tool_call_id"] = _short_id(wire["tool_call_id"])
    return _without(wire, habits.refused)


def _arranged(system: str, messages: Sequence[Wire], habits: Habits) -> list[Wire]:
    """Put the system prompt first, and the roles in an order that the model's template accepts.

    >>> messages = [{"role": "tool", "content": "a.txt"}, {"role": "user", "content": "Answer now."}]
    >>> [each["role"] for each in _arranged("Be brief.", messages, Habits(answers_tools=True))]
    ['system', 'tool', 'assistant', 'user']
    >>> _arranged("Be brief.", messages, Habits(has_tools=False, takes_system=False))
    [{'role': 'user', 'content': 'Be brief.\\n\\na.txt\\n\\nAnswer now.'}]
    """
    if not habits.has_tools:
        messages = _without_calls(messages)
    arranged: list[Wire] = [{"role": "system" if habits.takes_system else "user", "content": system}]
    for message in messages:
        last = arranged[-1]
        if habits.alternates and last["role"] == message["role"] != "tool":
            arranged[-1] = message | {"content": _joined(last.get("content") or "", message.get("content") or "")}
            continue
        if habits.answers_tools and (last["role"], message["role"]) == ("tool", "user"):
            arranged.append({"role": "assistant", "content": AFTER_TOOLS})
        arranged.append(message)
    return arranged


def _without_calls(messages: Sequence[Wire]) -> list[Wire]:
    """Retell another model's history for one that has no tools: their output comes from the user."""
    return [
        {"role": "assistant" if message["role"] == "assistant" else "user", "content": message["content"]}
        for message in messages
        if message.get("content")
    ]


def _joined(first: str | list[Wire], second: str | list[Wire]) -> str | list[Wire]:
    """Join two messages' contents, either of which may be a list of parts.

    >>> [part["type"] for part in _joined([{"type": "image_url"}], "What is it?")]
    ['image_url', 'text']
    """
    if isinstance(first, str) and isinstance(second, str):
        return "\n\n".join(filter(None, (first, second)))
    parts: list[Wire] = []
    for content in (first, second):
        parts += [{"type": "text", "text": content}] if isinstance(content, str) else content
    return parts


def _without_null_types(schema: Any) -> Any:
    """Turn a type such as ["string", "null"], which Groq needs and Gemini refuses, into "string".

    >>> _without_null_types([{"path": {"type": ["string", "null"]}}])
    [{'path': {'type': 'string'}}]
    """
    if isinstance(schema, list | tuple):
        return [_without_null_types(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    plain = {key: _without_null_types(value) for key, value in schema.items()}
    if isinstance(plain.get("type"), list):
        plain["type"] = next(kind for kind in plain["type"] if kind != "null")
    return plain


def _without(fields: Wire, names: Sequence[str]) -> Wire:
    """Copy an object, less some fields."""
    return {name: value for name, value in fields.items() if name not in names}


def _short_id(call_id: str) -> str:
    """Give the nine letters and digits that Mistral demands of a call's id."""
    return hashlib.sha256(call_id.encode()).hexdigest()[:SHORT_ID_LENGTH]
