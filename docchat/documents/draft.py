"""A text file being edited, and saved again with its encoding, line ends and permissions."""

import os
import re
from collections import Counter
from pathlib import Path

from docchat.config import require_changes_allowed
from docchat.documents import Library
from docchat.documents.charset import decode
from docchat.errors import DocchatError
from docchat.utils.atomic import write_atomically
from docchat.workspace.writer import destination

LARGEST = 2_000_000
# Editors built on str.splitlines would turn these into line ends, so they are edited as private characters.
_HIDE = {ord(each): 0x10FF00 + index for index, each in enumerate("\v\f\x1c\x1d\x1e\x85\u2028\u2029")}
_RESTORE = {hidden: real for real, hidden in _HIDE.items()}


class Draft:
    r"""A file's text for an editor, with "\n" for every line end.

    >>> _ = Path("menu.txt").write_bytes("café\r\ntea\n\fcake\r\n".encode("utf-16"))
    >>> draft = Draft(library, "menu.txt")
    >>> draft.save(draft.text.replace("café", "crème\nmilk"))
    >>> Path("menu.txt").read_bytes().decode("utf-16"), draft.changed_on_disk()
    ('crème\r\nmilk\r\ntea\n\x0ccake\r\n', False)
    >>> os.remove("menu.txt"); draft.changed_on_disk()
    True
    """

    def __init__(self, library: Library, path: str) -> None:
        """Read a file, or say why it cannot be edited."""
        require_changes_allowed("Editing")
        self._workspace, document = library.workspace, library.open(path)
        self.path = document.path
        if document.kind not in ("text", "html") or document.entry.size > LARGEST:
            raise DocchatError(f"Only plain text of up to 2 MB can be edited, and {path} is not that.")
        self._data = Path(document.entry.real).read_bytes()
        self._original, self._encoding = decode(self._data)
        if self._original.encode(self._encoding, "replace") != self._data and self._data:
            raise DocchatError(f"{path} has bytes that are not valid {self._encoding}; saving would change them.")
        self.text = re.sub(r"\r\n?", "\n", self._original).translate(_HIDE)

    def changed_on_disk(self) -> bool:
        """Tell whether something else has changed or removed the file since it was read or saved."""
        try:
            return Path(self._workspace.file(self.path).real).read_bytes() != self._data
        except (DocchatError, OSError):
            return True

    def save(self, text: str) -> None:
        """Write the text atomically, or say why not and leave the file as it is."""
        whole = with_line_ends(text.translate(_RESTORE), self._original)
        try:
            data = whole.encode(self._encoding)
        except UnicodeEncodeError as error:
            raise DocchatError(
                f"Not saved: {self.path} is in {self._encoding}, which has no {whole[error.start]!r}."
            ) from None
        target = destination(self._workspace, self.path)
        if target.exists() and not os.access(target, os.W_OK):
            raise DocchatError(f"Not saved: {self.path} is read-only.")
        write_atomically(target, data)
        self._data, self._original, self.text = data, whole, text


def with_line_ends(text: str, original: str) -> str:
    r"""Give each line the end that it had in the original, and a new line the most usual one.

    >>> with_line_ends("a\nnew\nc\n", "a\r\nb\r\nc\n")
    'a\r\nnew\r\nc\n'
    """
    pairs = re.findall(r"([^\r\n]*)(\r\n?|\n)", original[: max(original.rfind("\n"), original.rfind("\r")) + 1])
    usual = Counter(end for _, end in pairs).most_common(1)[0][0] if pairs else "\n"
    ends: dict[str, list[str]] = {}
    for line, end in reversed(pairs):
        ends.setdefault(line, []).append(end)
    *lines, last = text.split("\n")
    return "".join(line + (ends[line].pop() if ends.get(line) else usual) for line in lines) + last
