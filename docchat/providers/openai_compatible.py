"""Any server that speaks OpenAI's chat protocol: OpenRouter, Ollama, llama.cpp and the like."""

import hashlib
import json
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from functools import cache
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from docchat.errors import DocchatError
from docchat.providers.base import Provider, Reply, Request
from docchat.providers.budget import Budget
from docchat.providers.errors import ProviderError, classify
from docchat.providers.messages import Message
from docchat.providers.stream import StreamError, StreamParser

if TYPE_CHECKING:
    from ssl import SSLContext

    import httpx

CONNECT_SECONDS = 10
SILENT_SECONDS = 300
WIRE_KEYS = ("role", "content", "tool_calls", "tool_call_id")


@cache
def _certificates() -> "SSLContext":
    """Load the trusted certificates once, since that takes longer than many a request.

    >>> _certificates().check_hostname
    True
    """
    import httpx

    return httpx.create_ssl_context()


class Compatible(Provider):
    """A chat server reached over HTTP. With no model named, it uses the server's first.

    >>> fake.script("Hello.")
    >>> provider = Compatible("custom", "", fake.url + "/v1", None, "DOCCHAT_API_KEY", 8192)
    >>> async def ask():
    ...     await provider.prepare()
    ...     request = Request("Be brief.", [{"role": "user", "content": "Hi"}])
    ...     await provider.reply(request, print, lambda body: print(body["model"]))
    ...     await provider.close()
    >>> run(ask())
    local-model
    Hello.
    >>> provider.budget().context
    4096
    """

    def __init__(
        self,
        name: str,
        model: str,
        url: str,
        key: str | None,
        key_name: str,
        context: int,
        context_is_set: bool = False,
        server: str = "",
    ) -> None:
        """Keep the address and key; `context` holds until the server gives its own, unless the user set it."""
        self.name, self.model, self.key, self.key_name = name, model, key, key_name
        self.url = url.rstrip("/").removesuffix("/chat/completions")
        self.server = server or urlsplit(url).netloc.rpartition("@")[2]
        self._budget = Budget(context)
        self._context_is_set = context_is_set
        self._is_prepared = context_is_set and bool(model)
        self._http: "httpx.AsyncClient | None" = None

    def budget(self, messages: Sequence[Message] = ()) -> Budget:
        """Give the model's limits."""
        return self._budget

    def warm_up(self) -> None:
        """Import the HTTP client and load certificates."""
        import httpcore  # noqa: F401

        if self.url.startswith("https:"):
            _certificates()

    async def close(self) -> None:
        """Close the connections."""
        http, self._http = self._http, None
        if http:
            await http.aclose()

    async def prepare(self) -> None:
        """Ask the server for its first model and the context size; only the first is a must."""
        if self._is_prepared:
            return
        try:
            catalogue = await self._catalogue()
        except ProviderError:
            if not self.model:
                raise
            catalogue = []
        if not (self.model or catalogue):
            raise DocchatError(f"{self.server} lists no models; load one there, or name one with --model.")
        self.model = self.model or catalogue[0]["id"]
        found = next((each for each in catalogue if each["id"] == self.model), {})
        sizes = ((found.get("meta") or {}).get("n_ctx"), found.get("context_length"), found.get("max_model_len"))
        if not self._context_is_set:
            self._budget.context = next(filter(None, sizes), self._budget.context)
        self._is_prepared = True

    async def models(self) -> list[str]:
        """List the server's models that can call tools, as far as it says."""
        return [
            each["id"] for each in await self._catalogue() if "tools" in (each.get("supported_parameters") or ["tools"])
        ]

    async def reply(
        self, request: Request, on_text: Callable[[str], None], on_send: Callable[[dict[str, Any]], None]
    ) -> Reply:
        """Stream one reply."""
        body, fingerprint = self._body(request)
        on_send(body)
        parser, streamed = StreamParser(), False
        async with self._exchange(body) as response:
            self._observe(request, response)
            await self._check(response, body["model"])
            try:
                pending = b""
                # httpx's own line splitting also breaks at U+2028, which JSON may hold unescaped.
                async for data in response.aiter_bytes():
                    *lines, pending = (pending + data).split(b"\n")
                    for line in lines:
                        if text := parser.feed(line.decode("utf-8", "replace").rstrip("\r")):
                            streamed = True
                            on_text(text)
                parser.feed(pending.decode("utf-8", "replace"))
                reply = parser.finish()
            except StreamError as error:
                raise self._failure(200, error.args[0], "", body["model"]) from None
        if reply.text and not streamed:
            on_text(reply.text)
        if parser.thoughts:
            reply.reasoning = {"details": parser.thoughts, "after": fingerprint}
        return reply

    def _body(self, request: Request) -> tuple[dict[str, Any], str]:
        """Build a request's JSON, and a fingerprint of it: reasoning is only valid after the same prompt."""
        messages = [{"role": "system", "content": request.system}]
        digest = hashlib.sha256(json.dumps([self.model, request.system, request.tools]).encode())
        for message in request.messages:
            wire = {key: value for key, value in message.items() if key in WIRE_KEYS}
            if (reasoning := message.get("reasoning")) and reasoning["after"] == digest.hexdigest():
                wire["reasoning_details"] = reasoning["details"]
            digest.update(json.dumps(wire).encode())
            messages.append(wire)
        cap = self.budget(request.messages).output_cap
        body: dict[str, Any] = {
            "model": self.model,
            "messages": messages,
            "stream": True,
            "max_tokens": min(cap, request.output_cap or cap),
            "stream_options": {"include_usage": True},
        }
        if request.tools and not (request.must_answer and self.name == "ollama"):
            body |= {"tools": request.tools} | ({"tool_choice": "none"} if request.must_answer else {})
        if request.temperature is not None:
            body["temperature"] = request.temperature
        return body, digest.hexdigest()

    def _observe(self, request: Request, response: "httpx.Response") -> None:
        """Learn from a response's headers, where they mean something."""

    async def _catalogue(self) -> list[dict[str, Any]]:
        """Fetch the server's list of models."""
        async with self._exchange(None) as response:
            await self._check(response, self.model)
            await response.aread()
        try:
            return [each for each in response.json()["data"] or () if isinstance(each["id"], str)]
        except (ValueError, LookupError, TypeError):
            raise ProviderError(f"{self.server} gave no list of models; check its address.", "stop") from None

    async def _check(self, response: "httpx.Response", model: str) -> None:
        """Raise the classified error of a response that failed."""
        if not response.is_success:
            await response.aread()
            raise self._failure(response.status_code, response.text, response.headers.get("retry-after", ""), model)

    def _failure(self, status: int, body: Any, retry_after: str, model: str) -> ProviderError:
        """Classify an error, without any echo of the key."""
        error = classify(status, body, retry_after, server=self.server, model=model, key_name=self.key_name)
        if self.key and len(self.key) >= 8:
            error.args = (str(error).replace(self.key, "[key]"),)
        return error

    def _client(self) -> "httpx.AsyncClient":
        """Give the open HTTP client."""
        import httpx

        if self._http is None:
            self._http = httpx.AsyncClient(
                verify=self.url.startswith("https:") and _certificates(),
                timeout=httpx.Timeout(SILENT_SECONDS, connect=CONNECT_SECONDS),
            )
        return self._http

    @asynccontextmanager
    async def _exchange(self, body: dict[str, Any] | None) -> AsyncIterator["httpx.Response"]:
        """Send a chat request, or with no body ask for the models; word any network failure."""
        import httpx

        try:
            async with self._send(body) as response:
                yield response
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError):
            advice = {"ollama": "start it with `ollama serve`", "custom": "check that it is running"}
            raise ProviderError(
                f"Cannot reach {self.server}; {advice.get(self.name, 'check your network connection')}.", "retry"
            ) from None
        except httpx.TimeoutException:
            raise ProviderError(f"{self.server} stopped responding; try again later.", "skip") from None
        except httpx.HTTPError:
            raise ProviderError(
                f"The connection to {self.server} was cut; check your network connection.", "retry"
            ) from None

    @asynccontextmanager
    async def _send(self, body: dict[str, Any] | None) -> AsyncIterator["httpx.Response"]:
        """Open the response. Plain HTTP is used because Groq's SDK would add headers meant for Groq."""
        method, path = ("POST", "chat/completions") if body else ("GET", "models")
        headers = {"Authorization": f"Bearer {self.key}"} if self.key else {}
        async with self._client().stream(method, f"{self.url}/{path}", json=body, headers=headers) as response:
            yield response
