"""One conversation's file: a header line, then events and changes to the context, one JSON object a line."""

import json
import os
import re
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from docchat.conversations.records import from_record, plain, to_record
from docchat.errors import DocchatError
from docchat.events import Event
from docchat.providers.messages import ContextMessage
from docchat.utils.dirs import home_of, make_private
from docchat.utils.redactor import redact

VERSION = 1
MOST_KEPT_ROWS = 10_000


def read_records(path: Path) -> Iterator[dict[str, Any]]:
    r"""Yield every whole record, passing over torn lines and the NUL bytes that a power cut leaves.

    >>> _ = Path("saved").write_bytes(b'{"a": 1}\0\0{"b": 2}\n{"c": ')
    >>> list(read_records(Path("saved")))
    [{'a': 1}, {'b': 2}]
    """
    with open(path, "rb") as file:
        for line in file:
            for piece in re.split(b"\0+", line):
                with suppress(ValueError):
                    if isinstance(record := json.loads(piece), dict):
                        yield record


class Journal:
    """Appends to a conversation, which is created at its first record. A failed write raises OSError.

    >>> from docchat.events import Asked
    >>> first = Journal(workspace.root)
    >>> first.add_event(Asked("Hi")); first.save_context([{"role": "user", "content": "Hi"}]); first.sync()
    >>> second = Journal(workspace.root)
    >>> second.resume(first.path)
    ([Asked(text='Hi')], [{'role': 'user', 'content': 'Hi'}], {})

    The first still has the file open, so the second goes on in a copy.

    >>> second.path == first.path
    False
    >>> first.close(); second.close()
    """

    def __init__(self, root: Path, secrets: Sequence[str] = ()) -> None:
        """Name a new conversation of a folder; `secrets` are blanked wherever they turn up."""
        self._root, self._secrets = root, secrets
        name = f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}.jsonl"
        self.path = home_of(root, "data") / name
        self._file: int | None = None
        self._saved: list[ContextMessage] = []
        self._is_behind = False
        self._unwritten = self._line({"type": "conversation", "version": VERSION, "folder": str(root)})

    def resume(self, path: Path) -> tuple[list[Event], list[ContextMessage], dict[str, Any]]:
        """Load a saved conversation and go on in it, or in a copy if another docchat has it open."""
        events: list[Event] = []
        messages: list[ContextMessage] = []
        kept: dict[str, Any] = {}
        for record in read_records(path):
            if record.get("type") == "conversation" and record.get("version") != VERSION:
                raise DocchatError(f"The conversation {path.stem} was saved by a newer docchat.")
            # A damaged record, or one of a later kind, costs only itself.
            with suppress(LookupError, TypeError, ValueError, AttributeError):
                if record["type"] == "context":
                    messages[record["keep"] :] = record["add"]
                elif record["type"] == "kept":
                    kept[record["name"]] = record["value"]
                else:
                    events.append(from_record(record))
        try:
            # Either way a line break comes next, since the last line may be torn.
            self._open(path)
            self.path, self._unwritten = path, b"\n"
        except OSError:
            self._unwritten = path.read_bytes() + b"\n"
        self._saved = list(messages)
        return events, messages, kept

    def add_event(self, event: Event) -> None:
        """Append an event, if it is a kind that is saved."""
        if record := to_record(event):
            self._append(record)

    def save_context(self, messages: Sequence[ContextMessage]) -> None:
        """Append how the context changed. Trimming inside a message is not saved, since it is done afresh."""
        unchanged = 0
        for new, old in zip(messages, self._saved):
            if new is not old:
                break
            unchanged += 1
        if unchanged < max(len(messages), len(self._saved)):
            self._saved = list(messages)
            self._append({"type": "context", "keep": unchanged, "add": messages[unchanged:]})

    def keep(self, name: str, value: Any) -> None:
        """Append a named value; a table too long to be worth its room only voids the one before."""
        self._append({"type": "kept", "name": name, "value": value if len(value) <= MOST_KEPT_ROWS else None})

    def sync(self) -> None:
        """Wait until what was written would outlast a power cut."""
        with suppress(OSError):
            if self._file is not None:
                os.fsync(self._file)

    def close(self) -> None:
        """Let go of the file, after a last try at whatever could not be written."""
        with suppress(OSError):
            if self._is_behind:
                self._write()
        file, self._file = self._file, None
        if file is not None:
            os.close(file)

    def _line(self, record: dict[str, Any]) -> bytes:
        """Encode one record."""
        text = json.dumps(record, default=plain, ensure_ascii=False)
        return redact(text, self._secrets).encode("utf-8", "replace") + b"\n"

    def _append(self, record: dict[str, Any]) -> None:
        """Write a record, after whatever a full disk made wait."""
        self._unwritten += self._line(record)
        self._write()

    def _write(self) -> None:
        """Write all that is waiting."""
        self._is_behind = True
        file = self._file
        if file is None:
            make_private(self.path.parent)
            file = self._open(self.path)
        while self._unwritten:
            self._unwritten = self._unwritten[os.write(file, self._unwritten) :]
        self._is_behind = False

    def _open(self, path: Path) -> int:
        """Open a file for appending, as its only writer."""
        file = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT | getattr(os, "O_BINARY", 0), 0o600)
        if sys.platform != "win32":
            import fcntl

            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except OSError as error:  # Some network drives have no locks at all, which is no reason to stop.
                if isinstance(error, BlockingIOError):
                    os.close(file)
                    raise
        self._file = file
        return file
