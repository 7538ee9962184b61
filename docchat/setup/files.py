"""Saving a choice in the config folder, for its owner alone, with every other line of the two files kept."""

import io
from collections.abc import Mapping
from pathlib import Path

from docchat.config import settings_error, settings_path
from docchat.providers.keys import env_encoding
from docchat.utils.atomic import write_atomically
from docchat.utils.dirs import home


def save_key(name: str, value: str) -> None:
    """Set one key in the config folder's .env.

    >>> save_key("GROQ_API_KEY", "gsk_old"); save_key("OPENAI_API_KEY", "sk-1"); save_key("GROQ_API_KEY", "gsk_new")
    >>> print((home("config") / ".env").read_text())
    OPENAI_API_KEY=sk-1
    GROQ_API_KEY=gsk_new
    """
    from dotenv.parser import parse_stream

    path = (home("config") / ".env").resolve()  # It may be a link into the user's own dotfiles.
    data = _bytes_of(path)
    encoding = env_encoding(data)
    text = data.decode(encoding, "surrogateescape").removeprefix("\ufeff")
    newline = "\r\n" if "\r\n" in text else "\n"
    kept = ""
    for entry in parse_stream(io.StringIO(text, newline="")):
        lines = entry.original.string
        if entry.key == name:  # An entry starts with the blank lines before it, which stay.
            lines = lines.removesuffix(lines.lstrip("\r\n"))
        kept += lines
    if kept and not kept.endswith("\n"):
        kept += newline
    write_atomically(path, f"{kept}{name}={value}{newline}".encode(encoding, "surrogateescape"), private=True)


def save_settings(values: Mapping[str, str | None]) -> None:
    """Set some settings, and remove those whose value is None.

    >>> settings_path().parent.mkdir(parents=True)
    >>> _ = settings_path().write_text('model = "old"\\nvoice = "troy"  # Deeper.\\n')
    >>> save_settings({"provider": "ollama", "model": None}); print(settings_path().read_text())
    voice = "troy"  # Deeper.
    provider = "ollama"
    """
    import tomlkit

    path = settings_path().resolve()
    try:
        document = tomlkit.parse(_bytes_of(path).decode("utf-8-sig"))
    except (ValueError, tomlkit.exceptions.TOMLKitError) as error:
        raise settings_error(f"{error}; mend that, and run /setup again") from None
    for name, value in values.items():
        if value is None:
            document.pop(name, None)
        else:
            document[name] = value
    write_atomically(path, document.as_string().encode(), private=True)


def _bytes_of(path: Path) -> bytes:
    """Read a file that may not be there yet."""
    return path.read_bytes() if path.exists() else b""
