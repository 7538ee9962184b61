"""The one judge of which files and folders are closed. Named paths, walks and the sandbox all ask it."""

import os
import stat
import sys
import unicodedata
from contextlib import suppress
from pathlib import Path

from docchat.utils.dirs import home
from docchat.workspace.secrets import HISTORIES, SECRET_NAME, is_secret, is_secret_folder
from docchat.workspace.stand_ins import is_placeholder

HAS_JUNCTIONS = sys.platform == "win32"
SECRET = "secret"
OWN_FOLDER = "docchat's own"
Inode = tuple[int, int]

_KEYNOTE_PARTS = {"Index/Document.iwa", "Index.zip", "index.apxl"}
_JUNCTION_TAG = 0xA0000003


def is_link(item: os.DirEntry[str]) -> bool:
    """Tell whether a folder's entry leads somewhere else: a symbolic link, or a junction on Windows.

    >>> os.symlink("..", "src/up")
    >>> [item.name for item in os.scandir("src") if is_link(item)]
    ['up']
    """
    if item.is_symlink():
        return True
    return HAS_JUNCTIONS and getattr(item.stat(follow_symlinks=False), "st_reparse_tag", 0) == _JUNCTION_TAG


class Gate:
    """Closes secrets, their second names, version history and docchat's own folders, for one root.

    It judges names and places. A private key inside an open file is withheld when the file becomes text.

    >>> gate = Gate(workspace.root)
    >>> os.mkdir(".GIT"); os.link(".env", "copy.txt")
    >>> [name for name in sorted(os.listdir()) if gate.refusal(name, workspace.root / name)]
    ['.GIT', '.env', 'copy.txt']
    >>> Gate(home("cache").parent).refusal("docchat", home("cache"))
    "docchat's own"
    """

    def __init__(self, root: Path) -> None:
        """Guard a folder, given by its real path."""
        self._root = root
        self._config = os.path.realpath(home("config"))
        own = (self._config, os.path.realpath(home("data")), os.path.realpath(home("cache")))
        self._own = tuple(map(_comparable, own))
        self._is_in_history = not HISTORIES.isdisjoint(part.lower() for part in root.parts)
        self._listed: dict[str, tuple[int, list[str]]] = {}

    def refusal(self, path: str, real: Path) -> str | None:
        """Give the reason why a path from the root is closed, if it is. Both its own name and its real one count."""
        if self._is_own(str(real)):
            return OWN_FOLDER
        status = real.stat()
        names = (path, real.relative_to(self._root).as_posix())
        if stat.S_ISDIR(status.st_mode):
            is_closed = any(is_secret_folder(part) for name in names for part in name.split("/"))
        else:
            if _is_keynote(real, status):
                names = (f"{names[0]}note", f"{names[1]}note")  # Its folders still count, but not its ending.
            is_closed = any(map(is_secret, names)) or self.is_second_name(str(real), status)
        if is_closed or self._is_in_history:
            return SECRET
        return None

    def closes_folder(self, item: os.DirEntry[str]) -> bool:
        """Tell quickly whether a real subfolder of an open folder is closed."""
        return is_secret_folder(item.name) or self._is_own(item.path)

    def linked_secrets(self, folder: str) -> set[Inode]:
        """Identify the secrets that have a second name, among those in a folder, the root and the settings."""
        found = set()
        for place in {folder, str(self._root), self._config}:
            for secret in self._secrets_in(place):
                with suppress(OSError):
                    status = os.stat(secret)
                    if status.st_nlink > 1 and stat.S_ISREG(status.st_mode):
                        found.add((status.st_dev, status.st_ino))
        return found

    def _is_own(self, real: str) -> bool:
        """Tell whether a real path is, or lies in, one of docchat's own folders."""
        return _comparable(real).startswith(self._own)

    def is_second_name(self, real: str, status: os.stat_result) -> bool:
        """Tell whether a file is a hard link to a secret."""
        return status.st_nlink > 1 and (status.st_dev, status.st_ino) in self.linked_secrets(os.path.dirname(real))

    def _secrets_in(self, folder: str) -> list[str]:
        """List a folder's secrets and what its secret folders hold; remembered, as a backup can be all hard links."""
        try:
            changed = os.stat(folder).st_mtime_ns
            if folder not in self._listed or self._listed[folder][0] != changed:
                self._listed[folder] = changed, list(filter(SECRET_NAME.match, os.listdir(folder)))
        except OSError:
            return []
        secrets = []
        for name in self._listed[folder][1]:
            path = os.path.join(folder, name)
            secrets.append(path)
            if is_secret_folder(name):
                with suppress(OSError):
                    secrets += [os.path.join(path, inner) for inner in os.listdir(path)]
        return secrets


def _is_keynote(real: Path, status: os.stat_result) -> bool:
    """Tell whether a .key file is one of Apple's presentations, which are zips with these parts, and not a key.

    >>> _ = Path("Pitch.key").write_bytes(samples.zipped({"Index/Document.iwa": ""})), Path("tls.key").write_text("A")
    >>> [_is_keynote(Path(name), os.stat(name)) for name in ("Pitch.key", "tls.key")]
    [True, False]
    """
    if real.suffix.lower() != ".key" or not stat.S_ISREG(status.st_mode) or is_placeholder(status):
        return False
    import zipfile

    with suppress(OSError, ValueError, NotImplementedError, zipfile.BadZipFile), zipfile.ZipFile(real) as deck:
        return not _KEYNOTE_PARTS.isdisjoint(deck.namelist()) and deck.infolist()[0].header_offset == 0
    return False


def _comparable(folder: str) -> str:
    """Spell a path so that all below it starts the same way; macOS and Windows take any letter case.

    >>> _comparable("/Users/Zoe/Library")
    '/users/zoe/library/'
    """
    return unicodedata.normalize("NFC", folder.rstrip(os.sep) + os.sep).casefold()
