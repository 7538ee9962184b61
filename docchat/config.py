"""The settings file, and what a browser session may do."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from docchat.errors import DocchatError
from docchat.utils.dirs import home

SETTINGS_VERSION = 1
SEARCH_MODELS = ("english", "multilingual")
_TYPES: dict[str, Any] = {
    "version": int,
    "provider": str,
    "model": str,
    "base_url": str,
    "context_size": int,
    "run_seconds": int,
    "search_model": str,
    "voice": str,
    "wake_phrase": str,
    "models": dict,
    "addresses": dict,
}
_LEAST = {"version": 1, "context_size": 2048, "run_seconds": 1}
_TYPE_NAMES = {int: "a whole number", str: "text in quotes", dict: "a table"}


@dataclass(frozen=True)
class Settings:
    """The user's defaults, from settings.toml in the config folder. The providers' registry checks their names.

    >>> Settings(provider="ollama", context_size=16384)
    Settings(version=1, provider='ollama', model=None, base_url=None, context_size=16384, ...)
    """

    version: int = SETTINGS_VERSION
    provider: str | None = None
    model: str | None = None
    base_url: str | None = None
    context_size: int | None = None
    run_seconds: int = 30
    search_model: str = "english"
    voice: str = "hannah"
    wake_phrase: str | None = None
    models: Mapping[str, str] = field(default_factory=dict)
    """Model ids by role, in place of the declared ones."""
    addresses: Mapping[str, str] = field(default_factory=dict)
    """Providers' addresses by name, in place of the declared ones."""


def settings_path() -> Path:
    """Name the settings file.

    >>> settings_path().parts[-2:]
    ('docchat', 'settings.toml')
    """
    return home("config") / "settings.toml"


def settings_error(problem: str) -> DocchatError:
    """Make the error for a mistake in the settings file.

    >>> print(settings_error("voice must be text in quotes"))
    /.../settings.toml: voice must be text in quotes.
    """
    return DocchatError(f"{settings_path()}: {problem}.")


def load_settings() -> Settings:
    """Read the settings file, if there is one, and name any mistake in it.

    >>> home("config").mkdir(parents=True)
    >>> _ = settings_path().write_text('provider = "Groq"\\n[models]\\ngroq = "new"')
    >>> load_settings().provider, load_settings().models
    ('groq', {'groq': 'new'})
    >>> _ = settings_path().write_text("provider = groq")
    >>> load_settings()
    Traceback (most recent call last):
    docchat.errors.DocchatError: ...settings.toml: Invalid value (at line 1, column 12).
    """
    path = settings_path()
    if not os.path.isfile(path):
        return Settings()
    import tomllib

    try:
        values = tomllib.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise settings_error(str(error)) from None
    for name, value in values.items():
        if problem := mistake(name, value):
            raise settings_error(problem)
    if "provider" in values:
        values["provider"] = values["provider"].lower()
    return Settings(**values)


def mistake(name: str, value: Any) -> str | None:
    """Say what is wrong with one setting, if anything.

    >>> for name, value in [("context_size", "8k"), ("context_size", 9),
    ...                     ("version", 2), ("models", {"groq": 4}), ("modle", "x")]:
    ...     print(mistake(name, value))
    context_size must be a whole number
    context_size must be at least 2048
    version 2 needs a newer docchat
    models.groq must be text in quotes
    modle is not a setting; the settings are version, provider, model, ...
    """
    if name not in _TYPES:
        return f"{name} is not a setting; the settings are {', '.join(_TYPES)}"
    if isinstance(value, bool) or not isinstance(value, _TYPES[name]):
        return f"{name} must be {_TYPE_NAMES[_TYPES[name]]}"
    if name in _LEAST and value < _LEAST[name]:
        return f"{name} must be at least {_LEAST[name]}"
    if name == "search_model" and value not in SEARCH_MODELS:
        return f"search_model must be one of {', '.join(SEARCH_MODELS)}"
    if name == "version" and value > SETTINGS_VERSION:
        return f"version {value} needs a newer docchat"
    if isinstance(value, dict):
        for entry, text in value.items():
            if not isinstance(text, str):
                return f"{name}.{entry} must be text in quotes"
    return None


def is_served(environment: Mapping[str, str] = os.environ) -> bool:
    """Tell whether `chat --serve` started this docchat for a browser.

    >>> is_served({"DOCCHAT_SERVED": "1"})
    True
    """
    return bool(environment.get("DOCCHAT_SERVED"))


def are_changes_allowed(environment: Mapping[str, str] = os.environ) -> bool:
    """Tell whether this is a terminal, or a browser session whose server allows running and saving.

    >>> are_changes_allowed({}), are_changes_allowed({"DOCCHAT_SERVED": "1"})
    (True, False)
    """
    return not is_served(environment) or bool(environment.get("DOCCHAT_ALLOW_CHANGES"))


def require_changes_allowed(action: str, environment: Mapping[str, str] = os.environ) -> None:
    """Refuse to run or save in a browser session, unless its server allows that.

    >>> require_changes_allowed("Saving", {"DOCCHAT_SERVED": "1"})
    Traceback (most recent call last):
    docchat.errors.DocchatError: Saving is off in the browser; start the server with --allow-changes.
    """
    if not are_changes_allowed(environment):
        raise DocchatError(f"{action} is off in the browser; start the server with --allow-changes.")
