"""How each compatible server differs, for the fake to play: what it lists, what it refuses and how it streams."""

import json
import re

from tests.fake_rules import count_tokens

THOUGHT = 'Perhaps [notes.md:1 "an invented quote"] says so.'


def error(status, message, **fields):
    """Build an HTTP error in OpenAI's form."""
    return {"status": status, "body": {"error": {"message": message, **fields}}, "headers": {}}


def out_of_room(body, needed):
    """Build the empty reply of a model whose thinking needs more than the cap, if it does."""
    if body.get("max_tokens", needed) < needed and body.get("reasoning_effort") != "none":
        return {"text": "", "finish": "length"}
    return None


def calls_in(body):
    """List the tool calls in a request's history."""
    return [call for message in body["messages"] for call in message.get("tool_calls", ())]


def alternates(messages):
    """Tell whether the roles run user, assistant, user and so on."""
    return all((each["role"] == "user") == (index % 2 == 0) for index, each in enumerate(messages))


class Plain:
    """A server that takes anything."""

    catalogue = [{"id": "local-model", "meta": {"n_ctx": 4096}}]
    key = None
    finish_of_calls = "tool_calls"

    def key_refusal(self, path, headers):
        """Give the error for a wrong key."""
        if self.key and headers["authorization"] != f"Bearer {self.key}":
            return error(401, "Incorrect API key provided.")
        return None

    def refusal(self, body):
        """Give the step that takes the place of the script's, if any."""

    def native(self, path, body):
        """Give the status and body for a path outside the compatible API."""
        return 404, {"error": "Not found"}

    def thinking(self, step, body):
        """List the deltas that come before the content."""
        return [{"reasoning": step.get("thinking", "")}]

    def content(self, piece):
        """Wrap a piece of the answer."""
        return piece

    def fragments(self, call, index):
        """List the fragments in which a call is sent."""
        return [call | {"index": index}]


class OpenAI(Plain):
    """Its reasoning models refuse max_tokens and a temperature, and gpt-6-sol refuses tools while it reasons."""

    catalogue = [{"id": name} for name in ("text-embedding-3-small", "gpt-5.2", "gpt-6-sol", "gpt-7-realtime", "tts-1")]
    key = "sk-proj-only-the-fake-openai-accepts-this"

    def refusal(self, body):
        """Refuse as the API does."""
        if body["model"] not in ("gpt-5.2", "gpt-6-sol"):
            return error(404, f"The model `{body['model']}` does not exist.", code="model_not_found")
        if "max_tokens" in body:
            return error(400, "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.")
        if "temperature" in body:
            return error(400, "Unsupported value: 'temperature' does not support 0.5 with this model.")
        if "tools" in body and body["model"] == "gpt-6-sol" and body.get("reasoning_effort") != "none":
            return error(400, "Function tools with reasoning_effort are not supported; set reasoning_effort to 'none'.")
        return None


class Azure(OpenAI):
    """Its older address has a query, and takes the key in a header of its own."""

    def key_refusal(self, path, headers):
        """Want the query last, and the key."""
        if not re.fullmatch(r"[^?]*\?api-version=[\d-]+", path):
            return error(404, "Resource not found")
        return None if headers["api-key"] == self.key else error(401, "Access denied.")


class Anthropic(Plain):
    """Its list of models is on its native API."""

    catalogue = [{"id": name} for name in ("claude-haiku-5", "claude-opus-5-1", "claude-opus-4-5-20251101")]
    key = "sk-ant-only-the-fake-anthropic-accepts-this"

    def key_refusal(self, path, headers):
        """Want its own headers for the list."""
        if path.endswith("/models") and not (headers["x-api-key"] == self.key and headers["anthropic-version"]):
            return error(401, "x-api-key header is required", type="authentication_error")
        return super().key_refusal(path, headers)

    def refusal(self, body):
        """Know only its own ids."""
        if {"id": body["model"]} not in self.catalogue:
            return error(404, f"model: {body['model']}", type="not_found_error")
        return None


class Gemini(Plain):
    """Its calls have no index and carry a signature, and its errors are arrays."""

    catalogue = [{"id": f"models/gemini-{name}"} for name in ("embedding-001", "3-flash", "3-pro-image", "3-pro")]
    key = "AIza_only_the_fake_gemini_accepts_this"
    finish_of_calls = "stop"

    def key_refusal(self, path, headers):
        """Refuse a key with a 400."""
        return super().key_refusal(path, headers) and self.fault("API key not valid. Please pass a valid API key.")

    def refusal(self, body):
        """Refuse null types, and calls that lost their signature."""
        if '"null"' in json.dumps(body.get("tools")):
            return self.fault('Unknown name "type": Proto field is not repeating, cannot start list.')
        if any("extra_content" not in call for call in calls_in(body)):
            return self.fault("Function call is missing a thought_signature.")
        return None

    def fault(self, message):
        """Build an error as an array."""
        return error(400, message) | {"body": [{"error": {"code": 400, "message": message}}]}

    def fragments(self, call, index):
        """Send a call whole, with no index."""
        return [call | {"extra_content": {"google": {"thought_signature": "signed"}}}]


class OpenRouter(Plain):
    """It streams signed reasoning in fragments, and wants it back joined."""

    catalogue = [{"id": "~openai/gpt-sol-latest", "context_length": 400_000, "supported_parameters": ["tools"]}]
    key = "sk-or-only-the-fake-openrouter-accepts-this"

    def refusal(self, body):
        """Refuse raw fragments, and a request with no moderate cap."""
        details = [each for message in body["messages"] for each in message.get("reasoning_details", ())]
        if any((each.get("text"), each.get("signature")) != (THOUGHT, "signed") for each in details):
            return error(400, "Invalid signature in thinking block", code=400)
        if body.get("max_tokens", 128_000) > 32_768:
            return error(402, "This request requires more credits.", code=402)
        return None

    def thinking(self, step, body):
        """Send the text in two fragments, and then the signature."""
        block = {"type": "reasoning.text", "index": 0}
        deltas = [
            {"reasoning": half, "reasoning_details": [block | {"text": half}]} for half in (THOUGHT[:9], THOUGHT[9:])
        ]
        return [*deltas, {"reasoning_details": [block | {"signature": "signed"}]}]


class DeepSeek(Plain):
    """After a tool call it wants its reasoning back."""

    catalogue = [{"id": "deepseek-reasoner"}]

    def refusal(self, body):
        """Refuse a call that comes back without it."""
        if any("tool_calls" in each and "reasoning_content" not in each for each in body["messages"]):
            return error(400, "Missing `reasoning_content` field in the assistant message at message index 2.")
        return None

    def thinking(self, step, body):
        """Think in a field of its own."""
        return [{"reasoning_content": THOUGHT}]


class Ollama(Plain):
    """It lists embedding and cloud models first, thinks unless told not to, and has an API of its own."""

    capabilities = {
        "gpt-oss:120b-cloud": ["completion", "tools"],
        "my-assistant:latest": ["completion", "tools"],
        "vectors:latest": ["embedding"],
        "gemma3:4b": ["completion"],
        "qwen3:8b": ["completion", "tools", "thinking"],
        "gpt-oss:20b": ["completion", "tools", "thinking"],
    }
    remote = ("gpt-oss:120b-cloud", "my-assistant:latest")
    catalogue = [{"id": name} for name in capabilities]
    loaded = None

    def refusal(self, body):
        """Refuse what the model cannot do."""
        name = body["model"]
        if name not in self.capabilities:
            return error(404, f"model '{name}' not found")
        if "completion" not in self.capabilities[name]:
            return error(400, f'"{name}" does not support chat')
        if "tools" in body and "tools" not in self.capabilities[name]:
            return error(400, f"registry.ollama.ai/library/{name} does not support tools")
        return out_of_room(body, 1500) if "thinking" in self.capabilities[name] else None

    def native(self, path, body):
        """Answer /api/tags, show, generate and ps."""
        if path == "/api/tags":
            hosts = dict.fromkeys(self.remote, {"remote_host": "https://ollama.com:443"})
            return 200, {"models": [{"name": name} | hosts.get(name, {}) for name in self.capabilities]}
        if path == "/api/show":
            return 200, {"capabilities": self.capabilities[body["model"]]}
        if path == "/api/generate" and body["model"] in self.capabilities:
            self.loaded = body["model"]
            return 200, {"done": True, "done_reason": "load"}
        if path == "/api/ps":
            return 200, {"models": [{"name": self.loaded, "context_length": 32_768}] if self.loaded else []}
        return super().native(path, body)


class VLLM(Plain):
    """With no reasoning parser, its model thinks at length in the content."""

    catalogue = [{"id": "Qwen/Qwen3-8B", "max_model_len": 8192}]

    def refusal(self, body):
        """Refuse a prompt and cap that overflow."""
        if count_tokens(body) + body["max_tokens"] > 8192:
            return error(
                400, "'max_tokens' or 'max_completion_tokens' is too large. The maximum context length is 8192"
            )
        return out_of_room(body, 1500)

    def thinking(self, step, body):
        """Think between tags, which are cut across chunks and never closed when the cap is reached."""
        text = f"<think>\n{THOUGHT}" + ("" if step.get("finish") == "length" else "\n</think>\n\n")
        return [{"content": text[at : at + 5]} for at in range(0, len(text), 5)]


class DefaultVLLM(VLLM):
    """Without its flags for tools."""

    def refusal(self, body):
        """Refuse tools."""
        if "tools" in body:
            return error(400, '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set')
        return super().refusal(body)


class LlamaCpp(Plain):
    """It streams a call's arguments in fragments."""

    def refusal(self, body):
        """Refuse a prompt that overflows."""
        if (tokens := count_tokens(body)) > 4096:
            return error(400, "Too long", type="exceed_context_size_error", n_ctx=4096, n_prompt_tokens=tokens)
        return None

    def fragments(self, call, index):
        """Send the name, and then the arguments three characters at a time."""
        text = call["function"]["arguments"]
        pieces = [{"index": index, "function": {"arguments": text[at : at + 3]}} for at in range(0, len(text), 3)]
        return [call | {"index": index, "function": {"name": call["function"]["name"]}}, *pieces]


class LMStudio(Plain):
    """It lists an embedding model first, and gives its context only in an overflow."""

    catalogue = [{"id": "text-embedding-nomic-embed-text-v1.5"}, {"id": "qwen/qwen3-4b"}]

    def refusal(self, body):
        """Refuse a prompt that overflows, with a bare string."""
        if (tokens := count_tokens(body)) > 2048:
            return error(400, "") | {
                "body": {"error": f"Cannot truncate prompt with n_keep ({tokens}) >= n_ctx (2048)"}
            }
        return None


class Gemma(LlamaCpp):
    """Gemma 3's template wants the roles to alternate; the server retells a tool's message as the user's."""

    def refusal(self, body):
        """Fail as a template does."""
        retold = [{"role": "user"} if each["role"] == "tool" else each for each in body["messages"][1:]]
        if not alternates(retold):
            return error(500, "Conversation roles must alternate user/assistant/user/assistant/...")
        return super().refusal(body)


class Mistral(Plain):
    """It is strict about roles, fields and ids, and its content is a list."""

    catalogue = [{"id": "mistral-embed"}, {"id": "magistral-medium-latest", "max_context_length": 40_000}]

    def refusal(self, body):
        """Refuse as the API and its template do."""
        messages = body["messages"][1:]
        if "stream_options" in body:
            detail = [{"type": "extra_forbidden", "loc": ["body", "stream_options"]}]
            return error(422, "") | {"body": {"object": "error", "message": {"detail": detail}}}
        if any((one["role"], other["role"]) == ("tool", "user") for one, other in zip(messages, messages[1:])):
            return error(400, "Unexpected role 'user' after role 'tool'")
        if not alternates([each for each in messages if each["role"] != "tool" and "tool_calls" not in each]):
            return error(400, "After the optional system message, conversation roles must alternate user/assistant")
        if any(not re.fullmatch("[a-zA-Z0-9]{9}", call["id"]) for call in calls_in(body)):
            return error(400, "Tool call id was call_0 but must be a-z, A-Z, 0-9, with a length of 9.")
        return None

    def thinking(self, step, body):
        """Think in a part of the content."""
        return [{"content": [{"type": "thinking", "thinking": [{"type": "text", "text": THOUGHT}]}]}]

    def content(self, piece):
        """Send text as a list of parts."""
        return [{"type": "text", "text": piece}]


PROFILES = {
    kind.__name__.lower(): kind
    for kind in (Plain, OpenAI, Azure, Anthropic, Gemini, OpenRouter, DeepSeek, Ollama, VLLM, DefaultVLLM)
    + (LlamaCpp, LMStudio, Gemma, Mistral)
}
