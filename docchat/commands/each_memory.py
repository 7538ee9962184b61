"""What the model has already said for /each, so that a run which goes on does not pay twice."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path

from docchat.conversations.journal import read_records
from docchat.utils.dirs import home_of, make_private
from docchat.workspace import Entry


class Answers:
    """One model's replies to one question, by version of a file. It is a cache, so it may fail quietly.

    >>> Answers(workspace.root, "a-model", "Who?").add(workspace.file("notes.md"), "Maria")
    >>> Answers(workspace.root, "a-model", "Who?").get(workspace.file("notes.md"))
    'Maria'
    """

    def __init__(self, root: Path, model: str, question: str) -> None:
        """Load the replies so far."""
        name = hashlib.sha256(json.dumps([model, question]).encode()).hexdigest()[:24]
        self._path = home_of(root, "cache") / "each" / f"{name}.jsonl"
        self._said: dict[str, str] = {}
        with suppress(OSError):
            for record in read_records(self._path):
                self._said |= record

    def get(self, entry: Entry) -> str:
        """Give the reply for this version of a file, or nothing."""
        return str(self._said.get(f"{entry.version} {entry.path}", ""))

    def add(self, entry: Entry, said: str) -> None:
        """Keep a reply."""
        with suppress(OSError):
            make_private(self._path.parent)
            self._path.touch(0o600)
            with open(self._path, "a", encoding="ascii") as file:
                file.write("\n" + json.dumps({f"{entry.version} {entry.path}": said}))
