"""From flags, settings and keys to a provider. A key goes only to its own provider."""

import os
from functools import cache
from importlib import import_module
from pathlib import Path
from urllib.parse import urlsplit

from docchat.config import Settings, settings_error
from docchat.errors import DocchatError
from docchat.providers.base import Provider
from docchat.providers.connection import host_of
from docchat.providers.declaration import Endpoint
from docchat.providers.keys import Keyring, require_sendable
from docchat.providers.openai_compatible import Compatible
from docchat.providers.quote import QuoteMode
from docchat.providers.services import NAMES, PROVIDERS

DEFAULT, CUSTOM, ROUTER = "groq", "custom", "openrouter"


@cache
def declarations() -> dict[str, type[Compatible]]:
    """Give each provider's class by its name; "custom" is any other address.

    >>> declarations()["google"].key_variable
    'GEMINI_API_KEY'
    """
    return {name: import_module(f"docchat.providers.services.{name}").PROVIDER for name in (*NAMES, CUSTOM)}


def open_keyring(root: Path) -> Keyring:
    """Look for every provider's key.

    >>> _ = Path(".env").write_text("OPENAI_API_KEY=sk-sample\\nOTHER_KEY=1")
    >>> list(open_keyring(workspace.root))
    ['OPENAI_API_KEY']
    """
    return Keyring(root, [each.key_variable for each in declarations().values() if each.key_variable])


def model_ids(settings: Settings) -> dict[str, str]:
    """Give the one table of model ids by role: the declared ones, and over them the settings'.

    >>> model_ids(Settings(models={"groq": "new"}))
    {'groq': 'new', 'groq_vision': 'qwen/qwen3.8-27b', ...}
    """
    declared = {role: model for each in declarations().values() for role, model in each.model_ids.items()}
    return declared | dict(settings.models)


def address_of(name: str, settings: Settings) -> str:
    """Give a provider's address: from [addresses] in the settings, the real environment, or its declaration.

    >>> address_of("lmstudio", Settings(addresses={"lmstudio": "http://localhost:5000/v1"}))
    'http://localhost:5000/v1'
    """
    declared = declarations()[name]
    from_environment = os.environ.get(f"{name.upper()}_BASE_URL") or declared.address_in(os.environ)
    return settings.addresses.get(name) or from_environment or declared.address


def route_of(name: str, keys: Keyring) -> str:
    """Name the provider whose server and key serve this one: OpenRouter for a vendor, if that key is set.

    >>> _ = Path(".env").write_text("OPENROUTER_API_KEY=sk-or-sample")
    >>> [route_of(name, open_keyring(workspace.root)) for name in ("anthropic", "groq")]
    ['openrouter', 'groq']
    """
    if declarations()[name].is_on_openrouter and declarations()[ROUTER].key_variable in keys:
        return ROUTER
    return name


def missing_key(name: str, keys: Keyring) -> str | None:
    """Name the key that a provider needs and does not have.

    >>> [missing_key(name, open_keyring(workspace.root)) for name in ("groq", "openai", "ollama", "custom")]
    ['GROQ_API_KEY', 'OPENAI_API_KEY or OPENROUTER_API_KEY', None, None]
    """
    declared = declarations()[route_of(name, keys)]
    if name == CUSTOM or not declared.key_variable or declared.key_variable in keys:
        return None
    if declared.is_on_openrouter:
        return f"{declared.key_variable} or {declarations()[ROUTER].key_variable}"
    return declared.key_variable


def usual_name(settings: Settings) -> str:
    """Name the provider that the settings choose.

    >>> usual_name(Settings()), usual_name(Settings(base_url="http://localhost:8000/v1"))
    ('groq', 'custom')
    """
    return settings.provider or (CUSTOM if settings.base_url else DEFAULT)


def choose(
    settings: Settings,
    keys: Keyring,
    name: str | None = None,
    model: str | None = None,
    url: str | None = None,
) -> Provider:
    """Build the provider asked for, else the one in the settings, else Groq, or quote mode with no Groq key.

    >>> _ = Path(".env").write_text("OPENROUTER_API_KEY=sk-or-sample")
    >>> keys = open_keyring(workspace.root)
    >>> choose(Settings(), keys).label, choose(Settings(), keys, "Google").label
    ('quote mode', '~google/gemini-pro-latest')
    >>> choose(Settings(provider="groq"), keys)
    Traceback (most recent call last):
    docchat.errors.DocchatError: The provider groq needs a key: set GROQ_API_KEY, put it in a .env, or use chat --setup.
    """
    _check_settings(settings)
    if name is not None and name.lower() not in PROVIDERS:
        raise DocchatError(f"{name} is not a provider; choose from {', '.join(PROVIDERS)}.")
    if not (name or url or settings.provider or settings.base_url) and missing_key(DEFAULT, keys):
        return QuoteMode()
    usual = usual_name(settings)
    name = (name or "").lower() or (CUSTOM if url else usual)
    if name == "quote":
        return QuoteMode()
    if name == usual and url in (None, settings.base_url):  # Only then do the settings' model and address apply.
        model, url = model or settings.model, settings.base_url
    return connect(settings, keys, name, model, url)


def connect(
    settings: Settings, keys: Keyring, name: str, model: str | None = None, url: str | None = None
) -> Compatible:
    """Build one provider, and refuse an address or key that cannot work. It touches no network.

    >>> connect(Settings(), open_keyring(workspace.root), "custom", url="localhost:8080")
    Traceback (most recent call last):
    docchat.errors.DocchatError: localhost:8080 is not an address like http://localhost:8080/v1.
    """
    route = route_of(name, keys)
    declared = declarations()[route]
    url = url or address_of(route, settings)
    require_address(url)
    if needed := missing_key(name, keys):
        raise DocchatError(f"The provider {name} needs a key: set {needed}, put it in a .env, or use chat --setup.")
    ids = model_ids(settings)
    model = model or ids.get(name, "")
    if declared.is_on_openrouter:  # A vendor itself knows neither OpenRouter's aliases nor its prefix.
        model = "" if model.startswith("~") else model.removeprefix(f"{name}/")
    key_name = declared.key_variable
    endpoint = Endpoint(name, url, model, keys, key_name, ids, settings.context_size)
    require_sendable(key_name, endpoint.key or "")
    if name == CUSTOM:
        declared = _ollama_at(url, settings) or declared
    return declared(endpoint)


def require_address(url: str) -> None:
    """Refuse what is not an HTTP address.

    >>> require_address("http://localhost:80800")
    Traceback (most recent call last):
    docchat.errors.DocchatError: http://localhost:80800 is not an address like http://localhost:8080/v1.
    """
    try:
        parts = urlsplit(url)
        is_address = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_address = False
    if not is_address or not url.isprintable() or " " in url:
        raise DocchatError(f"{url} is not an address like http://localhost:8080/v1.")


def _ollama_at(url: str, settings: Settings) -> type[Compatible] | None:
    """Recognise Ollama by its address, so that its rules hold for a bare --base-url too."""
    hosts = {host_of(each).replace("127.0.0.1", "localhost") for each in (url, address_of("ollama", settings))}
    return declarations()["ollama"] if len(hosts) == 1 else None


def _check_settings(settings: Settings) -> None:
    """Refuse settings that name a provider or a model's role that is not declared.

    >>> _check_settings(Settings(provider="grok"))
    Traceback (most recent call last):
    docchat.errors.DocchatError: ...settings.toml: provider must be one of groq, ollama, ..., quote.
    """
    if settings.provider not in (None, *PROVIDERS):
        raise settings_error(f"provider must be one of {', '.join(PROVIDERS)}")
    tables = (("models", settings.models, model_ids(Settings())), ("addresses", settings.addresses, NAMES))
    for table, entries, known in tables:
        for entry in entries:
            if entry not in known:
                raise settings_error(f"{table}.{entry} must be named one of {', '.join(known)}")
