"""The only door to the user's files: safe paths, links, secrets, ignore rules and walking."""

from docchat.workspace.paths import Entry, PathError, Workspace, is_path_safe
from docchat.workspace.secrets import is_secret
from docchat.workspace.selection import is_glob, select
from docchat.workspace.walk import Listing

__all__ = ["Entry", "Listing", "PathError", "Workspace", "is_glob", "is_path_safe", "is_secret", "select"]
