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


class Notes:
    """Which passages of each file one model has read for a summary, and the points that it made of them.

    A folder's summary asks for fewer points than a file's, so the two are kept apart.

    >>> entry = workspace.file("notes.md")
    >>> Notes(workspace.root, "a-model", is_folder=False).add(entry, ["3f2a"], "- It is in March.")
    >>> notes = Notes(workspace.root, "a-model", is_folder=False)
    >>> notes.passages(entry), notes.said(entry)
    ({'3f2a'}, '- It is in March.')
    """

    def __init__(self, root: Path, model: str, is_folder: bool) -> None:
        """Name the notes' place."""
        self._store = DiskStore(root, "summaries", EDITION)
        self._key = f"{model}\n{'folder' if is_folder else 'file'}"
        # They are held here too, so that a disk which cannot be written loses nothing from this run.
        self._held: dict[str, tuple[list[str], str]] = {}

    def passages(self, entry: Entry) -> set[str]:
        """Give the fingerprints of the passages that were read."""
        return set(self._of(entry)[0])

    def said(self, entry: Entry) -> str:
        """Give the replies so far, joined."""
        return self._of(entry)[1]

    def add(self, entry: Entry, passages: list[str], reply: str) -> None:
        """Keep one more reply."""
        read, said = self._of(entry)
        self._held[entry.path] = [*read, *passages], f"{said}\n{reply}".strip()
        self._store.put(entry, self._held[entry.path], key=self._key)

    def _of(self, entry: Entry) -> tuple[list[str], str]:
        """Load a file's notes, once."""
        if entry.path not in self._held:
            item = self._store.get(entry, self._key)
            read, said = item.facts if item else ([], "")
            self._held[entry.path] = read, said
        return self._held[entry.path]
