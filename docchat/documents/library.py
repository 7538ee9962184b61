"""Library: opens a folder's files as documents."""

import unicodedata
from collections.abc import Iterable, Iterator

from docchat.documents.document import Document, Unreadable
from docchat.job import Job
from docchat.workspace import Entry, Workspace
from docchat.workspace.secrets import holds_private_key


class Library:
    """Gives every tool the same text of a file. It is safe to use from several threads.

    >>> next(Library(workspace).open("notes.md").lines())
    (1, '# Notes')
    """

    def __init__(self, workspace: Workspace) -> None:
        """Serve the files of one workspace."""
        self.workspace = workspace
        self._refused: dict[str, str] = {}

    def open(self, path: str, job: Job | None = None) -> Document:
        """Open a file by name, or raise PathError or Unreadable."""
        return self.read(self.workspace.file(path), job)

    def read(self, entry: Entry, job: Job | None = None) -> Document:
        """Read a listed file, or raise Unreadable."""
        with open(entry.real, "rb") as file:
            data = file.read()
        if holds_private_key(data):
            raise Unreadable(f"{entry.path} holds a private key, so docchat does not read it.", "secret")
        if b"\0" in data:
            self._refused[entry.path] = "binary"
            raise Unreadable(f"{entry.path} is a binary file.", "binary")
        text = data.decode("utf-8-sig", "replace").replace("\r\n", "\n").removesuffix("\n")
        return Document(entry, "text", [unicodedata.normalize("NFC", text)])

    def read_all(self, entries: Iterable[Entry], job: Job | None = None,
                 ) -> Iterator[tuple[Entry, Document | Unreadable]]:
        """Read many files, in the order given, with each failure in its file's place."""
        for entry in entries:
            try:
                yield entry, self.read(entry, job)
            except Unreadable as error:
                yield entry, error

    def unreadable(self) -> dict[str, str]:
        """Map each path known to be unreadable to its short reason, without reading anything."""
        return dict(self._refused)

    def close(self) -> None:
        """Release what the library holds."""
        self._refused.clear()
