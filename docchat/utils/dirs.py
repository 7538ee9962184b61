"""Where docchat keeps settings, conversations and caches: never in the documents' folder."""

import hashlib
import os
from pathlib import Path
from typing import Literal


def home(kind: Literal["config", "data", "cache"]) -> Path:
    """Name docchat's folder of a kind, honouring XDG_* on every system.

    >>> home("config").parts[-2:]
    ('config', 'docchat')
    """
    chosen = os.environ.get(f"XDG_{kind.upper()}_HOME", "")
    if os.path.isabs(chosen):
        return Path(chosen, "docchat")
    import platformdirs

    return Path(getattr(platformdirs, f"user_{kind}_dir")("docchat", appauthor=False))


def home_of(root: Path, kind: Literal["data", "cache"]) -> Path:
    """Name the folder that holds one documents folder's conversations or caches.

    >>> home_of(Path("/papers"), "cache").parent.name
    'folders'
    """
    return home(kind) / "folders" / hashlib.sha256(os.fsencode(root)).hexdigest()[:16]


def make_private(folder: Path) -> Path:
    """Create a folder and its missing parents, open to their owner alone.

    >>> oct(make_private(home("cache") / "models").stat().st_mode & 0o777)
    '0o700'
    """
    if not folder.parent.exists():
        make_private(folder.parent)
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder
