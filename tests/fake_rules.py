"""What Groq refuses, and how it counts tokens: the strict half of the fake server."""

import json
import re

MODELS = ["openai/gpt-oss-120b", "openai/gpt-oss-20b", "qwen/qwen3.8-27b", "whisper-large-v3-turbo"]
# Up to three digits are a token, and so is the space or mark that comes before a digit.
FIGURE_TOKEN = re.compile(r"[0-9]{1,3}|[ ,.$(/:-](?=[0-9])")
FIELDS = {
    "system": {"role", "content"},
    "user": {"role", "content"},
    "assistant": {"role", "content", "tool_calls"},
    "tool": {"role", "content", "tool_call_id"},
}
OPTIONS = {
    "model",
    "messages",
    "tools",
    "tool_choice",
    "stream",
    "temperature",
    "max_tokens",
    "max_completion_tokens",
    "reasoning_effort",
}


def images_in(body):
    """List the image parts of a request."""
    return [
        part
        for message in body["messages"]
        if isinstance(message.get("content"), list)
        for part in message["content"]
        if part["type"] == "image_url"
    ]


def count_tokens(body):
    """Count a request's tokens: 2,000 for an image, figures as real tokenizers cut them, and else four bytes."""
    text = json.dumps([body["messages"], body.get("tools", [])], ensure_ascii=False, separators=(",", ":"))
    images = images_in(body)
    for part in images:
        text = text.replace(part["image_url"]["url"], "")
    rest, figure_tokens = FIGURE_TOKEN.subn("", text)
    return figure_tokens + len(rest.encode()) // 4 + 2000 * len(images)


def history_fault(messages):
    """Say what any server would find wrong with a history, if anything."""
    unanswered = []
    for message in [*messages, {"role": "user", "content": "end"}]:
        if message["role"] == "tool":
            if message.get("tool_call_id") not in unanswered:
                return "a tool message has no matching call"
            unanswered.remove(message["tool_call_id"])
        elif unanswered:
            return "a tool call has no reply"
        elif not message.get("content") and not message.get("tool_calls"):
            return f"an empty {message['role']} message"
        for call in message.get("tool_calls", ()):
            unanswered.append(call["id"])
            try:
                json.loads(call["function"]["arguments"])
            except ValueError:
                return "a call's arguments are not JSON"
    return None


def groq_fault(body):
    """Say what only Groq would find wrong with a request, if anything."""
    is_vision, images = "qwen" in body["model"], images_in(body)
    extra = [
        *(body.keys() - OPTIONS),
        *(key for message in body["messages"] for key in message.keys() - FIELDS[message["role"]]),
        *(
            key
            for message in body["messages"]
            for call in message.get("tool_calls", ())
            for key in call.keys() - {"id", "type", "function"}
        ),
    ]
    faults = {
        f"property {extra} is unsupported": extra,
        "tool_choice must not be null": body.get("tool_choice", "auto") is None,
        "messages[0].content must be a string": images and not is_vision,
        "too many images": len(images) > 3,
        "the request is over 4 MB": len(json.dumps(body)) > 4_000_000,
        "reasoning_effort must be low, medium or high": body.get("reasoning_effort") == "none" and not is_vision,
    }
    return next((fault for fault, holds in faults.items() if holds), None)


class Allowance:
    """A key's tokens and requests for each minute, which refill steadily on a clock that tests control."""

    def __init__(self, clock, tokens=8000, requests=30):
        """Start full."""
        self.clock, self.then = clock, clock.now()
        self.limit, self.left = {"TPM": tokens, "RPM": requests}, {"TPM": tokens, "RPM": requests}

    def refusal(self, body):
        """Give the status, message and wait with which Groq would refuse a request, or None."""
        passed, self.then = self.clock.now() - self.then, self.clock.now()
        self.left = {unit: min(limit, self.left[unit] + passed * limit / 60) for unit, limit in self.limit.items()}
        prompt, cap = count_tokens(body), body.get("max_completion_tokens", 2048)
        sizes = [(413, "TPM", self.limit["TPM"], prompt + cap)]
        if "qwen" in body["model"] and self.limit["TPM"] <= 8000:
            sizes += [(413, "ITPM", 7000, prompt), (429, "OTPM", 1000, cap * 6 // 5)]
        for status, unit, limit, asked in sizes:
            if asked > limit:
                return (
                    status,
                    (
                        f"Request too large for model `{body['model']}` on tokens per minute ({unit}): "
                        f"Limit {limit}, Requested {asked}, please reduce your message size"
                    ),
                    0,
                )
        for unit, asked in (("TPM", prompt + cap), ("RPM", 1)):
            limit, left = self.limit[unit], self.left[unit]
            if asked > left + 1e-6:
                wait = (asked - left) * 60 / limit + 0.01
                return (
                    429,
                    (
                        f"Rate limit reached for model `{body['model']}` ({unit}): Limit {limit}, Used "
                        f"{limit - left:.0f}, Requested {asked}. Please try again in {wait:.2f}s."
                    ),
                    wait,
                )
        return None

    def charge(self, tokens):
        """Take a request's cost."""
        self.left["TPM"] -= tokens
        self.left["RPM"] -= 1

    @property
    def headers(self):
        """The headers that report the allowance."""
        return {
            "x-ratelimit-limit-tokens": self.limit["TPM"],
            "x-ratelimit-remaining-tokens": max(0, int(self.left["TPM"])),
        }
