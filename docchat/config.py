"""The settings file, the table of model ids, and API keys."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from docchat.errors import DocchatError
from docchat.utils.dirs import home

SETTINGS_VERSION = 1
PROVIDERS = ("groq", "openai", "anthropic", "google", "ollama", "quote")
KEY_OF = {
    "groq": "GROQ_API_KEY",
    "openai": "OPENROUTER_API_KEY",
    "anthropic": "OPENROUTER_API_KEY",
    "google": "OPENROUTER_API_KEY",
    "custom": "DOCCHAT_API_KEY",
}
KEY_NAMES = tuple(dict.fromkeys(KEY_OF.values()))
MODELS = {
    "groq": "openai/gpt-oss-120b",
    "groq_vision": "qwen/qwen3.8-27b",
    "openai": "~openai/gpt-sol-latest",
    "anthropic": "~anthropic/claude-opus-latest",
    "google": "~google/gemini-pro-latest",
    "speech": "canopylabs/orpheus-v1-english",
    "transcription": "whisper-large-v3-turbo",
}
_TYPES: dict[str, Any] = {
    "version": int,
    "provider": str,
    "model": str,
    "base_url": str,
    "context_size": int,
    "run_seconds": int,
    "voice": str,
    "wake_phrase": str,
    "models": dict,
}
_LEAST = {"version": 1, "context_size": 2048, "run_seconds": 1}
_TYPE_NAMES = {int: "a whole number", str: "text in quotes", dict: "a table"}


@dataclass(frozen=True)
class Settings:
    """The user's defaults, from settings.toml in the config folder.

    >>> Settings().models["groq"]
    'openai/gpt-oss-120b'
    """

    version: int = SETTINGS_VERSION
    provider: str | None = None
    model: str | None = None
    base_url: str | None = None
    context_size: int | None = None
    run_seconds: int = 30
    voice: str = "hannah"
    wake_phrase: str | None = None
    models: Mapping[str, str] = field(default_factory=MODELS.copy)


def load_settings() -> Settings:
    """Read the settings file, if there is one, and name any mistake in it.

    >>> home("config").mkdir(parents=True)
    >>> _ = (home("config") / "settings.toml").write_text('context_size = 16000\\n[models]\\ngroq = "new"')
    >>> load_settings().context_size, load_settings().models["groq"]
    (16000, 'new')
    >>> _ = (home("config") / "settings.toml").write_text("provider = groq")
    >>> load_settings()
    Traceback (most recent call last):
    docchat.errors.DocchatError: ...settings.toml: Invalid value (at line 1, column 12).
    """
    path = home("config") / "settings.toml"
    if not os.path.isfile(path):
        return Settings()
    import tomllib

    try:
        values = tomllib.loads(path.read_text("utf-8-sig"))
        problem = next(filter(None, (mistake(name, value) for name, value in values.items())), None)
    except (OSError, ValueError) as error:
        problem = str(error)
    if problem:
        raise DocchatError(f"{path}: {problem}.")
    return Settings(**values | {"models": MODELS | values.get("models", {})})


def mistake(name: str, value: Any) -> str | None:
    """Say what is wrong with one setting, if anything.

    >>> for name, value in [("context_size", "8k"), ("context_size", 9), ("provider", "grok"),
    ...                     ("version", 2), ("models", {"gpt": "x"}), ("modle", "x")]:
    ...     print(mistake(name, value))
    context_size must be a whole number
    context_size must be at least 2048
    provider must be one of groq, openai, anthropic, google, ollama, quote
    version 2 needs a newer docchat
    models.gpt must be text, and named one of groq, groq_vision, ...
    modle is not a setting; the settings are version, provider, model, ...
    """
    if name not in _TYPES:
        return f"{name} is not a setting; the settings are {', '.join(_TYPES)}"
    if isinstance(value, bool) or not isinstance(value, _TYPES[name]):
        return f"{name} must be {_TYPE_NAMES[_TYPES[name]]}"
    if name in _LEAST and value < _LEAST[name]:
        return f"{name} must be at least {_LEAST[name]}"
    if name == "version" and value > SETTINGS_VERSION:
        return f"version {value} needs a newer docchat"
    if name == "provider" and value not in PROVIDERS:
        return f"provider must be one of {', '.join(PROVIDERS)}"
    for role, model in value.items() if name == "models" else ():
        if role not in MODELS or not isinstance(model, str):
            return f"models.{role} must be text, and named one of {', '.join(MODELS)}"
    return None


@dataclass(frozen=True)
class Key:
    """An API key and the folder whose .env gave it, if the environment did not. Its repr hides the value.

    >>> Key("gsk_sample")
    Key(folder=None)
    """

    value: str = field(repr=False)
    folder: Path | None = None


def find_keys(root: Path) -> dict[str, Key]:
    """Find each key in the environment, else in a .env, from which nothing else is ever taken.

    >>> _ = Path(".env").write_text("GROQ_API_KEY=gsk_sample\\nGROQ_BASE_URL=http://127.0.0.1:9")
    >>> list(find_keys(workspace.root)), "GROQ_BASE_URL" in os.environ
    (['GROQ_API_KEY'], False)
    """
    keys = {name: Key(value) for name in KEY_NAMES if (value := os.environ.get(name, "").strip())}
    for folder in dict.fromkeys((root, Path.cwd(), home("config"))):
        for name, text in _read_env(folder / ".env").items():
            if name in KEY_NAMES and text and text.strip():
                keys.setdefault(name, Key(text.strip(), folder))
    return keys


def _read_env(path: Path) -> dict[str, str | None]:
    """Read a .env as Windows or Unix saves it, keeping quiet about lines meant for other programs.

    >>> _ = Path(".env").write_text("not a setting!\\nGROQ_API_KEY=gsk_sample", "utf-16")
    >>> _read_env(Path(".env"))["GROQ_API_KEY"]
    'gsk_sample'
    """
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return {}
    data = path.read_bytes()
    text = data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", "replace")
    lines = [line for line in text.splitlines() if any(name in line for name in KEY_NAMES)]
    if not lines:
        return {}
    from io import StringIO

    from dotenv import dotenv_values

    return dotenv_values(stream=StringIO("\n".join(lines)), interpolate=False)


def require_changes_allowed(action: str, environment: Mapping[str, str] = os.environ) -> None:
    """Refuse to run or save in a browser session, unless its server allows that.

    >>> require_changes_allowed("Saving", {"DOCCHAT_SERVED": "1"})
    Traceback (most recent call last):
    docchat.errors.DocchatError: Saving is off in the browser; start the server with --allow-changes.
    """
    if environment.get("DOCCHAT_SERVED") and not environment.get("DOCCHAT_ALLOW_CHANGES"):
        raise DocchatError(f"{action} is off in the browser; start the server with --allow-changes.")
