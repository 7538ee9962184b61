"""Any server that speaks OpenAI's chat protocol. Each file in services/ declares one as a subclass."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from docchat.errors import DocchatError
from docchat.providers import body as request_body
from docchat.providers.base import Provider, Reply, Request, ignore
from docchat.providers.body import Wire
from docchat.providers.budget import Budget
from docchat.providers.catalogue import ListedModel, read_entry
from docchat.providers.connection import Connection, drain, extend, host_of, without_ending
from docchat.providers.declaration import Declaration, Endpoint
from docchat.providers.errors import ProviderError, classify
from docchat.providers.habits import Habits, forget
from docchat.providers.keys import require_sendable
from docchat.providers.stream import StreamError, StreamParser

if TYPE_CHECKING:
    import httpx

LISTING_SECONDS = 20
MOST_LESSONS = 6
# The remedies of errors that may be about the form of a request. A chat template that objects gives a 500.
RESHAPEABLE = ("skip", "stop", "retry")


class Compatible(Declaration, Provider):
    """A chat server reached over HTTP. It reshapes and resends a request whose form the server refuses.

    >>> fake.script(fake.error(400, "Unknown parameter: 'stream_options'."), "Hello.")
    >>> provider = provider_for("custom", url=fake.url + "/v1")
    >>> async def ask():
    ...     await provider.prepare()
    ...     request = Request("Be brief.", [{"role": "user", "content": "Hi"}])
    ...     await provider.reply(request, print, lambda body: print(*body))
    ...     await provider.close()
    >>> run(ask())
    model messages stream max_tokens stream_options
    model messages stream max_tokens
    Hello.
    >>> provider.model, provider.budget().context
    ('local-model', 4096)
    """

    def __init__(self, endpoint: Endpoint) -> None:
        """Keep the address and key, and touch no network."""
        self.name, self.model, self._endpoint = endpoint.name, endpoint.model, endpoint
        self.key_name, self.key = endpoint.key_name, endpoint.key
        self.url = self.tidy_address(without_ending(endpoint.url, "/chat/completions"))
        self.server = self.title or host_of(self.url)
        self._connection = Connection(self.url, self.server, self.advice)
        self._budget = Budget(endpoint.context_size or self.usual_context)
        self._habits = self.usual_habits
        self._listed = ListedModel(self.model)
        self._notices: list[str] = []
        self._is_prepared = self._was_unreachable = False

    @property
    def has_tools(self) -> bool:
        """Tell whether the model can call tools, as far as is known."""
        return self._habits.has_tools

    @property
    def cloud_warning(self) -> str | None:
        """Say so if a local server would pass this model's requests on."""
        if self._listed.is_cloud:
            return f"{self.model} is a cloud model: Ollama sends your questions and files' text to ollama.com."
        return None

    def budget(self, messages: Sequence[Wire] = ()) -> Budget:
        """Give the model's limits."""
        return self._budget

    def take_notices(self) -> list[str]:
        """Give, once, what the user should know of the model and key in use."""
        notices, self._notices = self._notices, []
        return notices

    def forget_lessons(self) -> None:
        """Drop what refusals have taught of this model, since its server may have changed."""
        forget(self.url, self.model)
        self._habits = replace(self.usual_habits, has_tools=self._listed.has_tools)

    def warm_up(self) -> None:
        """Import the HTTP client and load certificates."""
        import httpcore  # noqa: F401

        from docchat.utils import http

        http.certificates(self.url)

    async def close(self) -> None:
        """Close the connections. A server that could not be asked about its model is asked again next time."""
        if self._was_unreachable:
            self._is_prepared = self._was_unreachable = False
        await self._connection.close()

    async def prepare(self) -> None:
        """Take up a changed key and, once, choose a model if none was named and learn its limits."""
        self._reload_key()
        if self._is_prepared:
            return
        if not self.model:
            self.model = await self._choose_model()
        try:
            self._listed = await self._describe_model()
        except ProviderError as error:  # The list is optional, and the request itself will name any real fault.
            self._listed = ListedModel(self.model)
            self._was_unreachable = error.remedy == "retry"
        self._habits = self.usual_habits.recalled(self.url, self.model)
        if not self._listed.has_tools:
            self._habits = replace(self._habits, has_tools=False)
        if self.cloud_warning:
            self._notices.append(self.cloud_warning)
        known_context = self._endpoint.context_size or self._listed.context or self._habits.context
        self._budget.context = known_context or self._budget.context
        self._budget.thinking_room = self._habits.thinking_room
        self._is_prepared = True

    async def models(self) -> list[str]:
        """List the server's chat models, those with tools first."""
        self._reload_key()
        chat_models = [each for each in await self.catalogue() if each.can_chat]
        return [each.id for each in sorted(chat_models, key=lambda each: not each.has_tools)]

    async def catalogue(self) -> list[ListedModel]:
        """Fetch the server's list of models."""
        listing = await self._fetch(extend(self.url, "models"))
        try:
            return [read_entry(entry) for entry in listing["data"] or ()]
        except (LookupError, TypeError, AttributeError):
            raise self._no_list() from None

    async def reply(
        self,
        request: Request,
        on_text: Callable[[str], None],
        on_send: Callable[[Wire], None],
        on_thinking: Callable[[str], None] = ignore,
    ) -> Reply:
        """Stream one reply. What a refusal teaches is kept only once the request has gone through with it."""
        habits, budget = self._habits, self.budget(request.messages)
        output_cap = budget.cap_for(request.output_cap)
        for attempts_left in range(MOST_LESSONS, -1, -1):
            if request.tools and not habits.has_tools:
                self._remember(habits)
                raise ProviderError(f"{self.model} at {self.server} cannot call tools; see /model.", "no tools")
            body, fingerprint = self._body(request, output_cap, habits)
            on_send(body)
            parser = StreamParser(on_text, on_thinking, habits.starts_thinking)
            try:
                reply = await self._stream(request, body, parser)
            except ProviderError as error:
                lesson = self._lesson_of(error, body, habits)
                if lesson == habits or not attempts_left:
                    raise
                habits = lesson
                continue
            only_thought = reply.finish == "length" and not (reply.text.strip() or reply.calls)
            if not (only_thought and attempts_left and budget.make_room_to_think(output_cap, reply.input_tokens)):
                break
            habits, output_cap = replace(habits, effort=habits.effort or "low"), budget.thinking_room
        if budget.per_minute:  # A large cap is charged to the minute's allowance, so it is not kept.
            budget.thinking_room = 0
        self._remember(replace(_habits_seen(habits, parser), thinking_room=budget.thinking_room))
        reply.reasoning = _reasoning_to_return(reply, parser, fingerprint)
        return reply

    def _lesson_of(self, error: ProviderError, body: Wire, habits: Habits) -> Habits:
        """Give the habits to try after an error. A context size is kept at once, for the caller's next try."""
        if error.remedy == "shrink" and error.limit and not error.unit:
            self._remember(replace(self._habits, context=error.limit))
        if error.remedy in RESHAPEABLE:
            return habits.after_refusal(error.said, body)
        return habits

    async def _choose_model(self) -> str:
        """Choose a chat model, and never one that passes the documents on to a cloud."""
        listed = await self.catalogue()
        candidates = [each for each in listed if each.can_chat and not each.is_cloud]
        candidates.sort(key=lambda each: not each.has_tools)
        if not candidates:
            raise DocchatError(f"{self.server} lists no chat model of its own; load one, or name one with --model.")
        model = self.pick_model([each.id for each in candidates])
        if self.title or len(listed) > 1:  # Whoever gave the address of a server with one model knows which it is.
            self._notices.append(f"Using {model} at {self.server}; /model lists the others.")
        return model

    async def _describe_model(self) -> ListedModel:
        """Ask the server about the model in use."""
        return next((each for each in await self.catalogue() if each.id == self.model), read_entry({"id": self.model}))

    def _reload_key(self) -> None:
        """Switch to a key that the user has mended since the last request."""
        keys = self._endpoint.keys
        keys.reload()
        key = keys.get(self.key_name)
        if key and key.value != self.key:
            require_sendable(self.key_name, key.value)
            self.key, self._is_prepared = key.value, False
            self._notices.append(f"Using the new key in {key.source}.")

    def _remember(self, habits: Habits) -> None:
        """Take up new habits, now and at later starts."""
        if habits != self._habits:
            self._habits = habits
            habits.save(self.url, self.model)

    def _body(self, request: Request, output_cap: int, habits: Habits) -> tuple[Wire, str]:
        """Build a request's JSON, and the fingerprint of its prompt."""
        return request_body.build(request, self.model, output_cap, habits)

    async def _stream(self, request: Request, body: Wire, parser: StreamParser) -> Reply:
        """Send a body once and read the reply. Only a part of the reply, never a keep-alive, moves the deadline."""
        connection, loop = self._connection, asyncio.get_running_loop()
        async with (
            connection.exchange(self.patience) as deadline,
            self._open(extend(self.url, "chat/completions"), body) as response,
        ):
            self._observe(request, response)
            await self._check(response, body["model"])
            try:
                lines = connection.lines_of(response)
                async for line in lines:
                    if parser.feed(line):
                        deadline.reschedule(loop.time() + self.patience)
                    if parser.is_done:
                        await drain(lines)
                return parser.finish()
            except StreamError as error:
                raise self._failure(200, error.args[0], "", body["model"]) from None

    async def _fetch(self, url: str, body: Wire | None = None, seconds: float | None = None) -> Any:
        """Get a small JSON answer about the server's models."""
        async with self._connection.exchange(seconds or LISTING_SECONDS), self._open(url, body) as response:
            if response.status_code == 404:
                raise self._no_list()
            await self._check(response, self.model)
            text = await self._connection.text_of(response)
        try:
            return json.loads(text)
        except (ValueError, RecursionError):
            raise self._no_list() from None

    def _no_list(self) -> ProviderError:
        """Make the error for an address that does not list models."""
        return ProviderError(
            f"{self.server} gave no list of models; check its address, which usually ends in /v1, or use --model.",
            "stop",
        )

    def _observe(self, request: Request, response: "httpx.Response") -> None:
        """Learn from a response's headers, where they mean something."""

    async def _check(self, response: "httpx.Response", model: str) -> None:
        """Raise the classified error of a response that failed."""
        if not response.is_success:
            text = await self._connection.text_of(response)
            raise self._failure(response.status_code, text, response.headers.get("retry-after", ""), model)

    def _failure(self, status: int, body: Any, retry_after: str, model: str) -> ProviderError:
        """Classify an error, without any echo of a key."""
        text = body if isinstance(body, str) else json.dumps({"error": body})
        text = self._endpoint.keys.redact(text)
        return classify(status, text, retry_after, server=self.server, model=model, key_name=self.key_name)

    def _headers(self) -> Mapping[str, str]:
        """Give the headers that carry the key."""
        return {"Authorization": f"Bearer {self.key}"} if self.key else {}

    @asynccontextmanager
    async def _open(self, url: str, body: Wire | None) -> AsyncIterator["httpx.Response"]:
        """Open a response. Plain HTTP is used because Groq's SDK would add headers meant for Groq."""
        method = "POST" if body else "GET"
        async with self._connection.client.stream(method, url, json=body, headers=self._headers()) as response:
            yield response


def _habits_seen(habits: Habits, parser: StreamParser) -> Habits:
    """Add what the form of a reply shows. DeepSeek wants its `reasoning_content` back, and others ignore it."""
    return replace(
        habits,
        starts_thinking=habits.starts_thinking or parser.started_thinking,
        returns_thinking=habits.returns_thinking or parser.has_reasoning_content,
    )


def _reasoning_to_return(reply: Reply, parser: StreamParser, fingerprint: str) -> Wire | None:
    """Give the reasoning that the server will want back with this reply, if any."""
    if parser.details:
        return {"details": parser.details, "after": fingerprint}
    if parser.has_reasoning_content:
        return {"content": reply.thinking}
    return None
