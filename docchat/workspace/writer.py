"""Writing into the folder, which happens only when the user saves or exports."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from docchat.workspace.paths import PathError, Workspace, is_path_safe
from docchat.workspace.secrets import is_secret


def destination(workspace: Workspace, path: str) -> Path:
    """Give the real place to write a file, under the same rules as reading.

    >>> destination(workspace, "src/new.md").name
    'new.md'
    >>> destination(workspace, "src/.env")
    Traceback (most recent call last):
    docchat.workspace.paths.PathError: src/.env is the name of a secret, so docchat does not write it.
    """
    if not is_path_safe(path) or workspace.exists(path):
        return Path(workspace.file(path).real)
    if is_secret(path):
        raise PathError(f"{path} is the name of a secret, so docchat does not write it.", "secret")
    folder, _, name = path.replace("\\", "/").rpartition("/")
    return workspace.locate(folder)[1] / name


def write_atomically(target: Path, data: bytes) -> None:
    """Replace a file whole or not at all, keeping its permissions and, where allowed, its owner.

    >>> os.chmod("notes.md", 0o640); write_atomically(Path("notes.md"), b"new")
    >>> Path("notes.md").read_text(), oct(os.stat("notes.md").st_mode & 0o777)
    ('new', '0o640')
    """
    draft = target.with_name(f".docchat-{os.urandom(4).hex()}.tmp")
    try:
        with open(draft, "xb") as file:
            if target.exists():
                with suppress(OSError, AttributeError):
                    os.chown(draft, target.stat().st_uid, target.stat().st_gid)
                shutil.copymode(target, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
    finally:
        draft.unlink(missing_ok=True)
