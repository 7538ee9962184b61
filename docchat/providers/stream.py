"""The one parser of chat-completion streams, for every server's habits."""

import json
from typing import Any

from docchat.providers.base import Reply, new_call_id


class StreamError(Exception):
    """An error that arrived after HTTP 200. Its one argument is the error's body.

    >>> StreamParser().feed('data: {"x_groq": {"error": "over capacity"}}')
    Traceback (most recent call last):
    docchat.providers.stream.StreamError: over capacity
    """


class StreamParser:
    """Builds a Reply from the lines of a response, be it a stream of events or one JSON body.

    >>> parser = StreamParser()
    >>> def send(**delta):
    ...     return parser.feed("data: " + json.dumps({"choices": [{"delta": delta}]}))
    >>> parser.feed(": keep-alive"), send(content="Looking.")
    ('', 'Looking.')
    >>> _ = send(tool_calls=[{"index": 0, "id": "a", "function": {"name": "cat", "arguments": '{"path": '}}])
    >>> _ = send(tool_calls=[{"index": 0, "function": {"arguments": '"a.txt"}'}}])
    >>> _ = send(reasoning_details=[{"index": 0, "text": "Hm"}, {"index": 0, "text": "m", "signature": "s"}])
    >>> _ = parser.feed("data: [DONE]")
    >>> parser.finish().calls[0]["function"], parser.thoughts
    ({'name': 'cat', 'arguments': '{"path": "a.txt"}'}, [{'index': 0, 'text': 'Hmm', 'signature': 's'}])

    >>> parser = StreamParser()
    >>> _ = parser.feed('{"choices": [{"message": {"content": "Hi"}, "finish_reason": "stop"}]}')
    >>> parser.finish().text
    'Hi'
    """

    def __init__(self) -> None:
        """Start with nothing read."""
        self.reply = Reply()
        self.thoughts: list[dict[str, Any]] = []
        self._by_index: dict[int, dict[str, Any]] = {}
        self._plain: list[str] = []
        self._is_error = self._is_done = False

    def feed(self, line: str) -> str:
        """Take one line, and return any new text of the reply."""
        name, _, value = line.partition(":")
        value = value.strip()
        if name == "event":
            self._is_error = value == "error"
        elif name != "data":
            self._plain += [line] if name not in ("", "id", "retry") else []
        elif self._is_error:
            raise StreamError(value)
        elif value == "[DONE]":
            self._is_done = True
        elif value:
            return self._take(value)
        return ""

    def finish(self) -> Reply:
        """Give the whole reply, or raise StreamError if it never ended."""
        if self._plain and not (self._is_done or self.reply.finish):
            self._take("\n".join(self._plain))
        if not (self._is_done or self.reply.finish):
            raise StreamError("the reply stopped before its end")
        for call in self.reply.calls:
            call["id"] = call["id"] or new_call_id()
        return self.reply

    def _take(self, data: str) -> str:
        """Take one JSON chunk."""
        try:
            chunk = json.loads(data)
            extra = chunk.get("x_groq") or {}
            choice = (chunk.get("choices") or [{}])[0]
            if error := chunk.get("error") or extra.get("error") or choice.get("error"):
                raise StreamError(error)
            if choice.get("finish_reason") == "error":
                raise StreamError("the reply ended in an error")
            if usage := chunk.get("usage") or extra.get("usage"):
                self.reply.input_tokens = usage.get("prompt_tokens") or 0
                self.reply.output_tokens = usage.get("completion_tokens") or 0
            self.reply.finish = choice.get("finish_reason") or self.reply.finish
            delta = choice.get("delta") or choice.get("message") or {}
            for fragment in delta.get("tool_calls") or ():
                self._add_call(fragment)
            for fragment in delta.get("reasoning_details") or ():
                self._add_thought(fragment)
            text: str = (delta.get("content") or "").encode("utf-8", "replace").decode()
        except (ValueError, AttributeError, TypeError, LookupError):
            raise StreamError(f"it sent something that is not a chat reply: {data[:120]}") from None
        self.reply.text += text
        return text

    def _add_call(self, fragment: dict[str, Any]) -> None:
        """Join a fragment to its call: a new id starts one, else the index says which, else the last."""
        calls, identity, index = self.reply.calls, fragment.get("id"), fragment.get("index")
        function = fragment.get("function") or {}
        if identity:
            call = next((call for call in calls if call["id"] == identity), None)
        elif index is not None:
            call = self._by_index.get(index)
        else:
            call = calls[-1] if calls else None
        if call is None or (index not in (None, *self._by_index) and function.get("name")):
            taken = any(call["id"] == identity for call in calls)
            call = {"id": "" if taken else identity, "type": "function", "function": {"name": "", "arguments": ""}}
            calls.append(call)
        if index is not None:
            self._by_index[index] = call
        arguments = function.get("arguments") or ""
        call["function"]["name"] = call["function"]["name"] or function.get("name") or ""
        call["function"]["arguments"] += arguments if isinstance(arguments, str) else json.dumps(arguments)
        if "extra_content" in fragment:
            call["extra_content"] = fragment["extra_content"]

    def _add_thought(self, fragment: dict[str, Any]) -> None:
        """Join reasoning fragments that share an index and type, keeping the signature that comes last."""
        last = self.thoughts[-1] if self.thoughts else None
        if (
            not last
            or "data" in fragment
            or any(last.get(key) != fragment.get(key, last.get(key)) for key in ("index", "type"))
        ):
            self.thoughts.append(dict(fragment))
            return
        for key, value in fragment.items():
            if value:
                last[key] = (last.get(key) or "") + value if key in ("text", "summary") else value
