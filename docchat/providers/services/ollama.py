"""Ollama. Its own API tells what the compatible one hides: which models are local, can chat, and how much they hold."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

from docchat.providers.catalogue import ListedModel, read_entry
from docchat.providers.connection import extend, without_ending
from docchat.providers.errors import ProviderError, whole_number
from docchat.providers.habits import Habits
from docchat.providers.local import LocalServer

PORT = 11434


class Ollama(LocalServer):
    """It has no `tool_choice`, thinks unless told not to, and drops old messages silently when its context is full.

    >>> fake.play("ollama")
    >>> provider = provider_for("ollama", url=fake.url)
    >>> async def prepare():
    ...     await provider.prepare()
    ...     await provider.close()
    >>> run(prepare())
    >>> provider.take_notices(), provider.budget().context
    (['Using qwen3:8b at Ollama; /model lists the others.'], 32768)
    """

    title = "Ollama"
    address = f"http://localhost:{PORT}/v1"
    advice = "start it with `ollama serve`"
    usual_habits = Habits(effort="none", refused=("tool_choice",))

    @classmethod
    def address_in(cls, environment: Mapping[str, str]) -> str | None:
        """Read OLLAMA_HOST, which may leave out the scheme, the host or the port, or name every interface.

        >>> [Ollama.address_in({"OLLAMA_HOST": host}) for host in ("0.0.0.0", ":8000", "https://box")]
        ['http://localhost:11434', 'http://localhost:8000', 'https://box']
        """
        host = environment.get("OLLAMA_HOST", "").strip()
        if not host or "://" in host:
            return host or None
        with suppress(ValueError):  # The registry names an address that makes no sense.
            parts = urlsplit(f"//{host}")
            if parts.hostname in (None, "0.0.0.0", "::"):
                return f"http://localhost:{parts.port or PORT}"
            if not parts.port:
                return f"http://{parts.netloc}:{PORT}{parts.path}"
        return f"http://{host}"

    async def catalogue(self) -> list[ListedModel]:
        """List the models, newest first, with what each can do."""
        try:
            tags = await self._native("tags")
            return [await self._read_tag(tag) for tag in tags["models"] or ()]
        except (LookupError, TypeError, AttributeError):
            pass
        except ProviderError as error:
            if error.remedy != "stop":
                raise
        return await super().catalogue()  # A gateway in front of Ollama may pass on only the compatible API.

    async def _read_tag(self, tag: dict[str, Any]) -> ListedModel:
        """Describe one entry of /api/tags. An older Ollama has its capabilities in /api/show, or nowhere."""
        listed = read_entry({"id": tag["name"]})
        if listed.is_cloud or tag.get("remote_host") or tag.get("remote_model"):
            return replace(listed, is_cloud=True)
        capabilities = tag.get("capabilities")
        if not capabilities:
            with suppress(ProviderError):
                capabilities = (await self._native("show", {"model": listed.id})).get("capabilities")
        if not capabilities:
            return listed
        return replace(listed, can_chat="completion" in capabilities, has_tools="tools" in capabilities)

    async def _describe_model(self) -> ListedModel:
        """Add the context size, which Ollama settles by the machine's memory as it loads the model."""
        if "gpt-oss" in self.model:  # It cannot stop thinking.
            self.usual_habits = replace(self.usual_habits, effort="low")
        names = (self.model, f"{self.model}:latest")
        listed = next((each for each in await self.catalogue() if each.id in names), read_entry({"id": self.model}))
        if listed.is_cloud or not listed.can_chat or self._endpoint.context_size:
            return listed
        with suppress(ProviderError, LookupError, TypeError, AttributeError):
            await self._native("generate", {"model": self.model, "stream": False}, self.patience)  # No prompt: load.
            for loaded in (await self._native("ps"))["models"]:
                if loaded["name"] in names:
                    return replace(listed, context=whole_number(loaded.get("context_length")))
        return listed

    async def _native(self, path: str, body: dict[str, Any] | None = None, seconds: float | None = None) -> Any:
        """Call Ollama's own API."""
        return await self._fetch(extend(without_ending(self.url, "/v1"), f"api/{path}"), body, seconds)


PROVIDER = Ollama
