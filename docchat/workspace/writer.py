"""Writing into the folder, which happens only when the user saves or exports."""

from pathlib import Path

from docchat.workspace.gate import SECRET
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
        raise PathError(f"{path} is the name of a secret, so docchat does not write it.", SECRET)
    folder, _, name = path.replace("\\", "/").rpartition("/")
    return workspace.locate(folder)[1] / name
