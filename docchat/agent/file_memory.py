"""What the model has already said of each file, so that a run which goes on does not pay twice."""

from pathlib import Path

from docchat.cache.store import DiskStore
from docchat.workspace import Entry

EDITION = 1


class Answers:
    """One model's replies to one question, by version of a file. It is a cache, so it may fail quietly.

    >>> Answers(workspace.root, "a-model", "Who?").add(workspace.file("notes.md"), "Maria")
    >>> Answers(workspace.root, "a-model", "Who?").get(workspace.file("notes.md"))
    'Maria'
    """

    def __init__(self, root: Path, model: str, question: str) -> None:
        """Name the replies' place."""
        self._store = DiskStore(root, "each", EDITION)
        self._key = f"{model}\n{question}"

    def get(self, entry: Entry) -> str:
        """Give the reply for this version of a file, or nothing."""
        if item := self._store.get(entry, self._key):
            return str(item.facts)
        return ""

    def add(self, entry: Entry, said: str) -> None:
        """Keep a reply."""
        self._store.put(entry, said, key=self._key)
