"""Groq, through its SDK: a free key's limits, and a second model for images."""

import hashlib
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from docchat.providers.base import Request
from docchat.providers.budget import FREE_TOKENS_A_MINUTE, Budget
from docchat.providers.errors import ProviderError
from docchat.providers.messages import Message, has_image
from docchat.providers.openai_compatible import Compatible
from docchat.utils.dirs import home, make_private

if TYPE_CHECKING:
    import httpx

CONTEXT = 131_072
NOT_FOR_CHAT = ("whisper", "orpheus", "tts", "guard")


class Groq(Compatible):
    """Groq's chat models. Each starts from a free key's limits, until the headers have said more.

    >>> chat = groq("Hello.")
    >>> chat.send_message("Hi")
    'Hello.'
    >>> {key: value for key, value in fake.requests[0].items() if key not in ("messages", "tools")}
    {'model': 'openai/gpt-oss-120b', 'stream': True, 'max_completion_tokens': 1200, 'reasoning_effort': 'low'}
    """

    images_expire = True

    def __init__(self, model: str, vision_model: str, url: str, key: str, context: int | None) -> None:
        """Keep both models' ids; the SDK adds the path to the address."""
        super().__init__(
            "groq",
            model,
            url.rstrip("/").removesuffix("/openai/v1"),
            key,
            "GROQ_API_KEY",
            CONTEXT,
            context_is_set=True,
            server="Groq",
        )
        self._vision_model = vision_model
        self._budgets = {
            name: Budget(context or CONTEXT, FREE_TOKENS_A_MINUTE, *((7_000, 800) if "qwen" in name else ()))
            for name in (model, vision_model)
        }
        for name, budget in self._budgets.items():
            with suppress(OSError, ValueError):
                budget.read_headers({"x-ratelimit-limit-tokens": self._allowance_note(name).read_text()})

    def budget(self, messages: Sequence[Message] = ()) -> Budget:
        """Give the limits of the model that would serve these messages."""
        return self._budgets[self._model_for(messages)]

    def warm_up(self) -> None:
        """Import the SDK."""
        import groq.resources.chat  # noqa: F401

        super().warm_up()

    async def models(self) -> list[str]:
        """List the chat models."""
        return sorted(name for name in await super().models() if not any(map(name.count, NOT_FOR_CHAT)))

    def _model_for(self, messages: Sequence[Message]) -> str:
        """Choose the vision model while the context holds an image."""
        return self._vision_model if any(map(has_image, messages)) else self.model

    def _body(self, request: Request) -> tuple[dict[str, Any], str]:
        """Keep to the fields that Groq accepts, and to little reasoning, which the allowance pays for."""
        body, fingerprint = super()._body(request)
        del body["stream_options"]
        body["model"] = model = self._model_for(request.messages)
        body["max_completion_tokens"] = body.pop("max_tokens")
        if "qwen" in model or "gpt-oss" in model:
            body["reasoning_effort"] = "none" if "qwen" in model else "low"
        for message in body["messages"]:
            if "tool_calls" in message:
                message["tool_calls"] = [
                    {key: call[key] for key in ("id", "type", "function")} for call in message["tool_calls"]
                ]
        return body, fingerprint

    def _observe(self, request: Request, response: "httpx.Response") -> None:
        """Learn the key's true allowance, and note it for the next start."""
        budget = self.budget(request.messages)
        before = budget.per_minute
        budget.read_headers(response.headers)
        if budget.per_minute != before:
            with suppress(OSError):
                note = self._allowance_note(self._model_for(request.messages))
                make_private(note.parent)
                note.write_text(str(budget.per_minute))

    def _allowance_note(self, model: str) -> Path:
        """Name the cache file that holds this key's tokens a minute for a model."""
        return home("cache") / "limits" / hashlib.sha256(f"{self.url} {self.key} {model}".encode()).hexdigest()[:16]

    def _failure(self, status: int, body: Any, retry_after: str, model: str) -> ProviderError:
        """Classify an error. A vision model that is gone or used up costs the images, and not the conversation."""
        error = super()._failure(status, body, retry_after, model)
        if error.remedy == "stop" and status != 401 and model != self.model:
            cause = str(error).partition(";")[0]
            return ProviderError(f"{cause}; groq_vision in the settings names the model for images.", "drop images")
        return error

    @asynccontextmanager
    async def _send(self, body: dict[str, Any] | None) -> AsyncIterator["httpx.Response"]:
        """Open the response through the SDK, whose own retries are off so that every wait is shown."""
        import groq
        import httpx

        http = self._client()
        sdk = groq.AsyncGroq(api_key=self.key, base_url=self.url, max_retries=0, http_client=http, timeout=http.timeout)
        # As extra_body, the messages skip the SDK's walk over their types, which stalls the screen when they are many.
        chats, models = sdk.chat.completions.with_streaming_response, sdk.models.with_streaming_response
        try:
            async with (
                chats.create(model=body["model"], messages=[], stream=True, extra_body=body) if body else models.list()
            ) as response:
                yield response.http_response
        except groq.APIStatusError as error:
            yield error.response
        except groq.APIConnectionError as error:
            raise error.__cause__ if isinstance(error.__cause__, httpx.HTTPError) else httpx.ConnectError("")
