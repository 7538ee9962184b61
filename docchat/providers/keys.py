"""API keys: where they are looked for, and the keyring that holds them."""

import os
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from docchat.errors import DocchatError
from docchat.utils.dirs import home
from docchat.utils.redactor import redact

_UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")


@dataclass(frozen=True)
class Key:
    """An API key and the folder whose .env gave it, if the environment did not. Its repr hides the value.

    >>> Key("gsk_sample")
    Key(folder=None)
    """

    value: str = field(repr=False)
    folder: Path | None = None

    @property
    def source(self) -> str:
        """Where the key was found, in words."""
        return str(self.folder / ".env") if self.folder else "the environment"


class Keyring(Mapping[str, Key]):
    """The keys with the given names, from the environment, else from a .env, of which nothing else is ever taken.

    >>> _ = Path(".env").write_text("GROQ_API_KEY=gsk_0123456789\\nGROQ_BASE_URL=http://127.0.0.1:9")
    >>> keys = Keyring(workspace.root, ["GROQ_API_KEY", "OPENAI_API_KEY"])
    >>> list(keys), keys.redact("It is gsk_0123456789.")
    (['GROQ_API_KEY'], 'It is [key].')
    >>> _ = Path(".env").write_text("GROQ_API_KEY=gsk_mended")
    >>> keys.reload(); keys["GROQ_API_KEY"].value
    'gsk_mended'
    """

    def __init__(self, root: Path, names: Collection[str]) -> None:
        """Look for the keys of a documents folder."""
        self._names = names
        self._folders = dict.fromkeys((root, Path.cwd(), home("config")))
        self._keys: dict[str, Key] = {}
        self._preferred: dict[str, tuple[Key, Key | None]] = {}
        self.secrets: list[str] = []
        """Every key that was ever seen here, since an old one may still be valid."""
        self.reload()

    def __getitem__(self, name: str) -> Key:
        """Give the key of a name."""
        return self._keys[name]

    def __iter__(self) -> Iterator[str]:
        """Name the keys that were found."""
        return iter(self._keys)

    def __len__(self) -> int:
        """Count the keys that were found."""
        return len(self._keys)

    def reload(self) -> None:
        """Look afresh, so that a key that was added or mended needs no restart."""
        self._keys = self._find()
        for name, (preferred, rival) in self._preferred.items():
            if self._keys.get(name) == rival:
                self._keys[name] = preferred

    def prefer(self, name: str, key: Key) -> None:
        """Use a key in place of the one that is found, until that one is changed."""
        self._preferred[name] = (key, self._find().get(name))
        self.hide(key.value)
        self.reload()

    def hide(self, value: str) -> None:
        """Have a value redacted from now on."""
        if value not in self.secrets:
            self.secrets.append(value)

    def redact(self, text: str) -> str:
        """Blank every known key in a text."""
        return redact(text, self.secrets)

    def _find(self) -> dict[str, Key]:
        """Take each key from the first place that has it."""
        places: list[tuple[Path | None, Mapping[str, str | None]]] = [(None, os.environ)]
        places += [(folder, _keys_in(folder / ".env", self._names)) for folder in self._folders]
        keys: dict[str, Key] = {}
        for folder, values in places:
            for name in self._names:
                if value := (values.get(name) or "").strip():
                    keys.setdefault(name, Key(value, folder))
                    self.hide(value)
        return keys


def require_sendable(name: str, value: str) -> None:
    """Refuse a key that cannot go in an HTTP header, as a careless copy from a web page may give.

    >>> require_sendable("GROQ_API_KEY", "gsk_0123…")
    Traceback (most recent call last):
    docchat.errors.DocchatError: GROQ_API_KEY holds a character that no key has; paste it again.
    """
    if not (value.isascii() and value.isprintable()):
        raise DocchatError(f"{name} holds a character that no key has; paste it again.")


def env_encoding(data: bytes) -> str:
    """Name the encoding of a .env; PowerShell writes UTF-16.

    >>> env_encoding("A=1".encode("utf-16")), env_encoding(b"A=1")
    ('utf-16', 'utf-8')
    """
    return "utf-16" if data.startswith(_UTF16_MARKS) else "utf-8"


def _keys_in(path: Path, names: Collection[str]) -> Mapping[str, str | None]:
    """Read the lines of a .env that name a key, and so keep quiet about lines meant for other programs.

    >>> _ = Path(".env").write_text("not a setting!\\nGROQ_API_KEY=gsk_sample", "utf-16")
    >>> dict(_keys_in(Path(".env"), ["GROQ_API_KEY"]))
    {'GROQ_API_KEY': 'gsk_sample'}
    """
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return {}
    data = path.read_bytes()
    text = data.decode(env_encoding(data), "replace").removeprefix("\ufeff")
    lines = [line for line in text.splitlines() if any(name in line for name in names)]
    if not lines:
        return {}
    from io import StringIO

    from dotenv import dotenv_values

    return dotenv_values(stream=StringIO("\n".join(lines)), interpolate=False)
