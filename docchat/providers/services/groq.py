"""Groq, through its SDK: a free key's limits, and a second model for images."""

import hashlib
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from docchat.providers import body as request_body
from docchat.providers.base import Request
from docchat.providers.body import Wire
from docchat.providers.budget import FREE_TOKENS_A_MINUTE, Budget
from docchat.providers.catalogue import ListedModel
from docchat.providers.connection import without_ending
from docchat.providers.declaration import Endpoint
from docchat.providers.errors import ProviderError, RefusedKey
from docchat.providers.habits import Habits
from docchat.providers.messages import has_image
from docchat.providers.openai_compatible import Compatible
from docchat.utils.atomic import write_atomically
from docchat.utils.dirs import home

if TYPE_CHECKING:
    import httpx

# A free key's further limits on Qwen. It allows 1,000 tokens of output a minute, but has refused a cap of 900.
QWEN_INPUT, QWEN_OUTPUT = 7_000, 800


class Groq(Compatible):
    """Groq's chat models. Each starts from a free key's limits, until the headers have said more.

    >>> chat = groq("Hello.")
    >>> chat.send_message("Hi")
    'Hello.'
    >>> {key: value for key, value in fake.requests[0].items() if key not in ("messages", "tools")}
    {'model': 'openai/gpt-oss-120b', 'stream': True, 'max_completion_tokens': 1200, 'reasoning_effort': 'low'}
    """

    title = "Groq"
    address = "https://api.groq.com"
    remark = "free, and the default"
    key_variable = "GROQ_API_KEY"
    key_page = "https://console.groq.com/keys"
    key_pattern = r"gsk_\w{20,}"
    model_ids = {
        "groq": "openai/gpt-oss-120b",
        "groq_vision": "qwen/qwen3.8-27b",
        "speech": "canopylabs/orpheus-v1-english",
        "transcription": "whisper-large-v3-turbo",
    }
    usual_context = 131_072
    usual_habits = Habits(
        cap_field="max_completion_tokens",
        refused=("extra_content", "reasoning_content", "reasoning_details", "stream_options"),
        takes_null_types=True,
        alternates=False,
    )
    images_expire = True

    def __init__(self, endpoint: Endpoint) -> None:
        """Start with no budgets: there is one for each key and model, made at its first use."""
        super().__init__(endpoint)
        self._budgets: dict[Path, Budget] = {}

    @classmethod
    def tidy_address(cls, url: str) -> str:
        """Leave out the path, which the SDK adds."""
        return without_ending(url, "/openai/v1")

    def budget(self, messages: Sequence[Wire] = ()) -> Budget:
        """Give the limits of the model that would serve these messages."""
        model = self._model_for(messages)
        note = self._allowance_note(model)
        if note not in self._budgets:
            budget = self._budgets[note] = Budget(self._budget.context, FREE_TOKENS_A_MINUTE)
            if "qwen" in model:
                budget.input_limit, budget.output_limit = QWEN_INPUT, QWEN_OUTPUT
            with suppress(OSError, ValueError):
                budget.read_headers({"x-ratelimit-limit-tokens": note.read_text()})
        return self._budgets[note]

    def warm_up(self) -> None:
        """Import the SDK."""
        import groq.resources.chat  # noqa: F401

        super().warm_up()

    async def models(self) -> list[str]:
        """List the chat models, which Groq gives in no order."""
        return sorted(await super().models())

    async def _describe_model(self) -> ListedModel:
        """Spare a request: the allowance, and not the model's context, is what limits a prompt."""
        return ListedModel(self.model)

    def _model_for(self, messages: Sequence[Wire]) -> str:
        """Choose the vision model while the context holds an image."""
        if any(map(has_image, messages)):
            return self._endpoint.model_ids["groq_vision"]
        return self.model

    def _body(self, request: Request, output_cap: int, habits: Habits) -> tuple[Wire, str]:
        """Ask for as little reasoning as the model allows, since the allowance pays for it."""
        model, effort = self._model_for(request.messages), ""
        if "qwen" in model:
            effort = "none"
        elif "gpt-oss" in model:
            effort = "low"
        return request_body.build(request, model, output_cap, replace(habits, effort=effort))

    def _observe(self, request: Request, response: "httpx.Response") -> None:
        """Learn the key's true allowance, and note it for the next start."""
        budget = self.budget(request.messages)
        before = budget.per_minute
        budget.read_headers(response.headers)
        if budget.per_minute != before:
            with suppress(OSError):
                note = self._allowance_note(self._model_for(request.messages))
                write_atomically(note, str(budget.per_minute).encode(), private=True)

    def _allowance_note(self, model: str) -> Path:
        """Name the cache file that holds this key's tokens a minute for a model."""
        return home("cache") / "limits" / hashlib.sha256(f"{self.url} {self.key} {model}".encode()).hexdigest()[:16]

    def _failure(self, status: int, body: Any, retry_after: str, model: str) -> ProviderError:
        """Classify an error. A vision model that is gone or used up costs the images, and not the conversation."""
        error = super()._failure(status, body, retry_after, model)
        if error.remedy == "stop" and model != self.model and not isinstance(error, RefusedKey):
            cause = str(error).partition(";")[0]
            return ProviderError(f"{cause}; groq_vision in the settings names the model for images.", "drop images")
        return error

    @asynccontextmanager
    async def _open(self, url: str, body: Wire | None) -> AsyncIterator["httpx.Response"]:
        """Open a chat response, or the list of models, through the SDK. Its retries are off, so every wait is shown."""
        import groq
        import httpx

        http = self._connection.client
        sdk = groq.AsyncGroq(api_key=self.key, base_url=self.url, max_retries=0, http_client=http, timeout=http.timeout)
        opening: Any
        if body:
            # As extra_body, the messages skip the SDK's walk over their types, which can stall the screen.
            chats = sdk.chat.completions.with_streaming_response
            opening = chats.create(model=body["model"], messages=[], stream=True, extra_body=body)
        else:
            opening = sdk.models.with_streaming_response.list()
        try:
            async with opening as response:
                yield response.http_response
        except groq.APIStatusError as error:
            yield error.response
        except groq.APIConnectionError as error:
            if isinstance(error.__cause__, httpx.HTTPError):
                raise error.__cause__
            raise httpx.ConnectError("") from error


PROVIDER = Groq
