"""The one parser of chat-completion streams, for every server's habits."""

import json
from collections.abc import Callable
from typing import Any

from docchat.providers.base import Reply, new_call_id
from docchat.providers.errors import whole_number
from docchat.providers.thoughts import ThinkingSplitter, split_unopened

SHOWN_CHARACTERS = 120


class StreamError(Exception):
    """An error that arrived after HTTP 200. Its one argument is the error's body.

    >>> StreamParser(print, print).feed('data: {"x_groq": {"error": "over capacity"}}')
    Traceback (most recent call last):
    docchat.providers.stream.StreamError: over capacity
    """


class StreamParser:
    """Builds a Reply from the lines of a response, be it a stream of events or one JSON body.

    >>> parser = StreamParser(print, lambda thinking: print("thinks:", thinking))
    >>> def send(**delta):
    ...     parser.feed("data: " + json.dumps({"choices": [{"delta": delta}]}))
    >>> send(reasoning="Where is it?"); send(content="Looking.")
    thinks: Where is it?
    Looking.
    >>> send(tool_calls=[{"index": 0, "id": "a", "function": {"name": "cat", "arguments": '{"path": '}}])
    >>> send(tool_calls=[{"index": 0, "function": {"arguments": '"a.txt"}'}}])
    >>> send(reasoning_details=[{"index": 0, "text": "Hm"}, {"index": 0, "text": "m", "signature": "s"}])
    >>> _ = parser.feed("data: [DONE]")
    >>> parser.finish().calls[0]["function"], parser.details
    ({'name': 'cat', 'arguments': '{"path": "a.txt"}'}, [{'index': 0, 'text': 'Hmm', 'signature': 's'}])

    >>> parser = StreamParser(print, print)
    >>> _ = parser.feed('{"choices": [{"message": {"content": "Hi"}, "finish_reason": "stop"}]}')
    >>> _ = parser.finish()
    Hi
    """

    def __init__(
        self, on_text: Callable[[str], None], on_thinking: Callable[[str], None], starts_thinking: bool = False
    ) -> None:
        """Start with nothing read; the callbacks get the answer and the thinking as they come."""
        self._on_text, self._on_thinking = on_text, on_thinking
        self._reply = Reply()
        self._text: list[str] = []
        self._thinking: list[str] = []
        self._splitter = ThinkingSplitter(starts_thinking)
        self._calls_by_index: dict[int, dict[str, Any]] = {}
        self._plain_lines: list[str] = []
        self._is_error = self.is_done = False
        self.details: list[dict[str, Any]] = []
        """OpenRouter's signed reasoning, joined."""
        self.has_reasoning_content = False
        self.started_thinking = False
        """The reply turned out to have begun inside a <think> tag."""

    def feed(self, line: str) -> bool:
        """Take one line, and tell whether it added to the reply, as a keep-alive does not."""
        name, _, value = line.partition(":")
        value = value.strip()
        if name == "event":
            self._is_error = value == "error"
        elif name != "data":
            if name not in ("", "id", "retry"):
                self._plain_lines.append(line)
        elif self._is_error:
            raise StreamError(value)
        elif value == "[DONE]":
            self.is_done = True
        elif value:
            return self._take(value)
        return False

    def finish(self) -> Reply:
        """Give the whole reply, or raise StreamError if it never ended."""
        reply = self._reply
        if self._plain_lines and not (self.is_done or reply.finish):
            self._take("\n".join(self._plain_lines))
        if not (self.is_done or reply.finish):
            raise StreamError("the reply stopped before its end")
        self._pass_on(*self._splitter.finish(was_cut=reply.finish == "length"))
        reply.text, reply.thinking = "".join(self._text), "".join(self._thinking)
        if not reply.thinking:
            reply.thinking, reply.text = split_unopened(reply.text)
            self.started_thinking = bool(reply.thinking)
        for call in reply.calls:
            call["id"] = call["id"] or new_call_id()
        return reply

    def _take(self, data: str) -> bool:
        """Take one JSON chunk, and tell whether it added to the reply."""
        try:
            delta = self._delta_of(json.loads(data))
            for fragment in delta.get("tool_calls") or ():
                self._add_call(fragment)
            for fragment in delta.get("reasoning_details") or ():
                self._add_detail(fragment)
            thinking, content = _parts_of(delta)
        except (ValueError, AttributeError, TypeError, LookupError, RecursionError):
            raise StreamError(f"it sent something that is not a chat reply: {data[:SHOWN_CHARACTERS]}") from None
        self.has_reasoning_content |= bool(delta.get("reasoning_content"))
        self._pass_on(thinking, "")
        self._pass_on(*self._splitter.feed(content))
        return bool(thinking or content or delta.get("tool_calls") or delta.get("reasoning_details"))

    def _delta_of(self, chunk: dict[str, Any]) -> dict[str, Any]:
        """Note a chunk's usage and finish, raise its error, and give what it adds."""
        groq = chunk.get("x_groq") or {}
        choice = (chunk.get("choices") or [{}])[0]
        if error := chunk.get("error") or groq.get("error") or choice.get("error"):
            raise StreamError(error)
        if choice.get("finish_reason") == "error":
            raise StreamError("the reply ended in an error")
        usage = chunk.get("usage") or groq.get("usage")
        if isinstance(usage, dict):  # Counts that make no sense are not worth an answer.
            self._reply.input_tokens = whole_number(usage.get("prompt_tokens"))
            self._reply.output_tokens = whole_number(usage.get("completion_tokens"))
        if isinstance(choice.get("finish_reason"), str) and choice["finish_reason"]:
            self._reply.finish = choice["finish_reason"]
        return choice.get("delta") or choice.get("message") or {}

    def _pass_on(self, thinking: str, text: str) -> None:
        """Keep new thinking and text, and hand them to the callbacks."""
        if thinking:
            self._thinking.append(thinking)
            self._on_thinking(thinking)
        if text:
            self._text.append(text)
            self._on_text(text)

    def _add_call(self, fragment: dict[str, Any]) -> None:
        """Join a fragment to its call."""
        function = fragment.get("function") or {}
        call = self._call_of(fragment.get("id"), fragment.get("index"), is_named=bool(function.get("name")))
        arguments = function.get("arguments") or ""
        call["function"]["name"] = call["function"]["name"] or str(function.get("name") or "")
        call["function"]["arguments"] += arguments if isinstance(arguments, str) else json.dumps(arguments)
        if "extra_content" in fragment:
            call["extra_content"] = fragment["extra_content"]

    def _call_of(self, call_id: Any, index: int | None, is_named: bool) -> dict[str, Any]:
        """Find a fragment's call: a new id starts one, else the index says which, else it is the last."""
        calls, call_id = self._reply.calls, str(call_id or "")
        call = None
        if call_id:
            call = next((each for each in calls if each["id"] == call_id), None)
        elif index is not None:
            call = self._calls_by_index.get(index)
        elif calls:
            call = calls[-1]
        # Some servers give every call the same id. A name at a new index is a new call, and gets its own id later.
        if call and is_named and index is not None and index not in self._calls_by_index:
            call, call_id = None, ""
        if call is None:
            call = {"id": call_id, "type": "function", "function": {"name": "", "arguments": ""}}
            calls.append(call)
        if index is not None:
            self._calls_by_index[index] = call
        return call

    def _add_detail(self, fragment: dict[str, Any]) -> None:
        """Join reasoning fragments that share an index and type, keeping the signature that comes last."""
        last = self.details[-1] if self.details else {}
        is_same_block = all(last.get(key) == fragment[key] for key in ("index", "type") if key in fragment)
        if not last or not is_same_block or "data" in fragment:  # An encrypted block always comes whole.
            self.details.append(dict(fragment))
            return
        for key, value in fragment.items():
            if value and key in ("text", "summary"):
                last[key] = (last.get(key) or "") + value
            elif value:
                last[key] = value


def _parts_of(delta: dict[str, Any]) -> tuple[str, str]:
    """Give a delta's thinking and its content, which Mistral may send as a list of parts.

    >>> thought = {"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}
    >>> _parts_of({"content": [thought, {"type": "text", "text": "Maria."}]})
    ('Hm.', 'Maria.')
    """
    thinking = _text_in(delta.get("reasoning_content") or delta.get("reasoning"))
    content = delta.get("content")
    if isinstance(content, list):
        thinking += "".join(_text_in(part.get("thinking")) for part in content)
    return thinking, _text_in(content)


def _text_in(content: Any) -> str:
    """Give the text of a string or of a list of parts, less any half of a surrogate pair, which cannot be printed."""
    if isinstance(content, list):
        content = "".join(part.get("text") or "" for part in content)
    text: str = (content or "").encode("utf-8", "replace").decode()
    return text
