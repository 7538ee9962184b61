"""A server's list of models, and which of them may be chosen for a user who named none."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from docchat.providers.errors import whole_number

_NOT_FOR_CHAT = re.compile(
    r"embed|rerank|^bge-|minilm|whisper|orpheus|tts|guard|moderation|dall-e|image|audio|realtime|transcribe",
    re.IGNORECASE,
)
_CLOUD = re.compile(r"[:-]cloud$")
_DATE = re.compile(r"-(?:\d{8}|\d{4}-\d\d-\d\d|\d\d-\d\d(?:\d\d)?|\d{4})$")


@dataclass(frozen=True)
class ListedModel:
    """One model, and what the server says of it; a `context` of 0 is unknown."""

    id: str
    context: int = 0
    has_tools: bool = True
    can_chat: bool = True
    is_cloud: bool = False
    """A local Ollama would send its prompts on to ollama.com."""


def read_entry(entry: dict[str, Any]) -> ListedModel:
    """Read one entry of /models, in any server's form.

    >>> read_entry({"id": "small.gguf", "meta": {"n_ctx": 4096}})
    ListedModel(id='small.gguf', context=4096, has_tools=True, can_chat=True, is_cloud=False)
    >>> read_entry({"id": "nomic-embed-text"}).can_chat, read_entry({"id": "gpt-oss:120b-cloud"}).is_cloud
    (False, True)
    """
    sizes = (
        (entry.get("meta") or {}).get("n_ctx"),  # llama.cpp
        entry.get("context_length"),  # OpenRouter
        entry.get("max_model_len"),  # vLLM
        entry.get("max_context_length"),  # Mistral
        entry.get("max_input_tokens"),  # Anthropic
    )
    return ListedModel(
        entry["id"],
        context=next(filter(None, map(whole_number, sizes)), 0),
        has_tools="tools" in (entry.get("supported_parameters") or ["tools"]),
        can_chat=not _NOT_FOR_CHAT.search(entry["id"].rpartition("/")[2]),
        is_cloud=bool(_CLOUD.search(entry["id"])),
    )


def newest(names: Sequence[str], families: Sequence[str]) -> str | None:
    """Pick the highest version in the first family that has one. A family is a pattern for an id less its date.

    >>> newest(["claude-opus-4-20250514", "claude-sonnet-5", "claude-opus-4-5-20251101"], ["claude-opus-.*", ".*"])
    'claude-opus-4-5-20251101'
    """
    for family in families:
        members = [name for name in names if re.fullmatch(family, _DATE.sub("", name))]
        if members:
            return max(members, key=_version)
    return None


def _version(name: str) -> tuple[list[int], bool]:
    """Order ids by their numbers. Of two that are equal, the undated one follows the vendor's updates."""
    undated = _DATE.sub("", name)
    return [int(number) for number in re.findall(r"\d+", undated)], undated == name
