"""From flags, settings and keys to a provider. A key goes only to its own provider."""

import os
from collections.abc import Mapping
from urllib.parse import urlsplit

from docchat.config import KEY_OF, PROVIDERS, Key, Settings
from docchat.errors import DocchatError
from docchat.folder import Folder
from docchat.providers.base import Provider
from docchat.providers.groq import Groq
from docchat.providers.openai_compatible import Compatible
from docchat.providers.quote import QuoteMode

OPENROUTER = "https://openrouter.ai/api/v1"
OLLAMA = "http://localhost:11434/v1"


def groq_address() -> str:
    """Give Groq's address, which only the real environment can change.

    >>> groq_address()
    'https://api.groq.com'
    """
    return os.environ.get("GROQ_BASE_URL") or "https://api.groq.com"


def choose(
    folder: Folder,
    settings: Settings,
    keys: Mapping[str, Key],
    name: str | None = None,
    model: str | None = None,
    url: str | None = None,
) -> Provider:
    """Build the provider asked for, else the one in the settings, else Groq, or quote mode with no key.

    >>> choose(folder, Settings(), {}).label
    'quote mode'
    >>> keys = {"GROQ_API_KEY": Key("gsk_sample"), "OPENROUTER_API_KEY": Key("sk-or-sample")}
    >>> choose(folder, Settings(), keys).label, choose(folder, Settings(provider="google"), keys).label
    ('openai/gpt-oss-120b', '~google/gemini-pro-latest')
    >>> choose(folder, Settings(provider="groq"), keys, url="http://127.0.0.1:8080/v1").key is None
    True
    >>> choose(folder, Settings(), {}, "ollama").url
    'http://localhost:11434/v1'
    >>> choose(folder, Settings(), {}, "openai")
    Traceback (most recent call last):
    docchat.errors.DocchatError: The provider openai needs a key: set OPENROUTER_API_KEY, or put it in a .env.
    """
    usual = settings.provider or ("custom" if settings.base_url else "groq")
    is_default = not (name or url or settings.provider or settings.base_url)
    if name not in (None, *PROVIDERS):
        raise DocchatError(f"{name} is not a provider; choose from {', '.join(PROVIDERS)}.")
    name = name or ("custom" if url else usual)
    if name == usual and url in (None, settings.base_url):
        model, url = model or settings.model, settings.base_url
    key_name = KEY_OF.get(name, "DOCCHAT_API_KEY")
    key = keys[key_name].value if name in KEY_OF and key_name in keys else None
    if name == "quote" or (is_default and not key):
        return QuoteMode()
    _check(name, url or (groq_address() if name == "groq" else None), key, key_name)
    model = model or settings.models.get(name, "")
    if name == "groq" and key:
        return Groq(model, settings.models["groq_vision"], url or groq_address(), key, settings.context_size)
    address, context, server = {"ollama": (OLLAMA, 4_096, "Ollama"), "custom": ("", 8_192, "")}.get(
        name, (OPENROUTER, 128_000, "OpenRouter")
    )
    return Compatible(
        name,
        model,
        url or address,
        key,
        key_name,
        settings.context_size or context,
        bool(settings.context_size),
        server,
    )


def _check(name: str, url: str | None, key: str | None, key_name: str) -> None:
    """Refuse an address or key that cannot work.

    >>> _check("custom", "localhost:8080", None, "DOCCHAT_API_KEY")
    Traceback (most recent call last):
    docchat.errors.DocchatError: localhost:8080 is not an address like http://localhost:8080/v1.
    """
    try:
        parts = urlsplit(url or OPENROUTER)
        is_address = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_address = False
    if not is_address:
        raise DocchatError(f"{url} is not an address like http://localhost:8080/v1.")
    if not key and name not in ("ollama", "custom"):
        raise DocchatError(f"The provider {name} needs a key: set {key_name}, or put it in a .env.")
    if key and not (key.isascii() and key.isprintable()):
        raise DocchatError(f"{key_name} holds a character that no key has; paste it again.")
