"""A text file being edited, and saved again with its encoding, line ends and permissions."""

import codecs
import hashlib
import os
import re
from collections import Counter
from pathlib import Path

from docchat.config import require_changes_allowed
from docchat.documents import Library
from docchat.documents.charset import decode, is_wide
from docchat.errors import DocchatError
from docchat.utils.atomic import write_atomically
from docchat.workspace.writer import destination

LARGEST = 2_000_000
# Editors built on str.splitlines would turn these into line ends, so they are edited as private characters.
_HIDE = {ord(each): 0x10FF00 + index for index, each in enumerate("\v\f\x1c\x1d\x1e\x85\u2028\u2029")}
_RESTORE = {hidden: real for real, hidden in _HIDE.items()}
# These two codecs would write this machine's byte order, and not the file's.
_BIG_ENDIAN = {"utf-16": (codecs.BOM_UTF16_BE, "utf-16-be"), "utf-32": (codecs.BOM_UTF32_BE, "utf-32-be")}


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
        data = Path(document.entry.real).read_bytes()
        self.base = _digest(data)
        """Stands for the bytes that the edit began from."""
        self._original, self._encoding = decode(data)
        self._mark = b""
        if self._encoding in _BIG_ENDIAN and data.startswith(_BIG_ENDIAN[self._encoding][0]):
            self._mark, self._encoding = _BIG_ENDIAN[self._encoding]
        self.text = re.sub(r"\r\n?", "\n", self._original).translate(_HIDE)
        if not is_wide(self._encoding) and (line := stray_byte_line(data)):
            raise DocchatError(f"{path} is UTF-8 but for a bad byte on line {line}, so saving could garble it.")
        if data and self._encode(self._whole(self.text), errors="replace") != data:
            raise DocchatError(f"{path} has bytes that are not valid {self._encoding}; saving would change them.")

    def _whole(self, text: str) -> str:
        """Turn the editor's text into the file's."""
        return with_line_ends(text.translate(_RESTORE), self._original)

    def _encode(self, whole: str, errors: str = "strict") -> bytes:
        """Turn the file's text into its bytes."""
        return self._mark + whole.encode(self._encoding, errors)

    def changed_on_disk(self) -> bool:
        """Tell whether something else has changed or removed the file since it was read or saved."""
        try:
            return _digest(Path(self._workspace.file(self.path).real).read_bytes()) != self.base
        except (DocchatError, OSError):
            return True

    def save(self, text: str) -> None:
        """Write the text atomically, or say why not and leave the file as it is."""
        whole = self._whole(text)
        try:
            data = self._encode(whole)
        except UnicodeEncodeError as error:
            letter = error.object[error.start]
            raise DocchatError(f"Not saved: {self.path} is in {self._encoding}, which has no {letter!r}.") from None
        target = destination(self._workspace, self.path)
        if target.exists() and not os.access(target, os.W_OK):
            raise DocchatError(f"Not saved: {self.path} is read-only.")
        write_atomically(target, data)
        self.base, self._original, self.text = _digest(data), whole, text


def _digest(data: bytes) -> str:
    """Give a short stand-in for some bytes.

    >>> _digest(b"tea")[:8]
    'a9f74d1e'
    """
    return hashlib.sha256(data).hexdigest()


def stray_byte_line(data: bytes) -> int | None:
    r"""Find the first bad byte in a file that is otherwise UTF-8: one with no fewer sound accents than bad bytes.

    Such a file also passes for a one-byte encoding, in which its "é" would be shown, and then typed over, as "Ã©".

    >>> stray_byte_line("café\n".encode() + b"\xa3 5"), stray_byte_line("café".encode("cp1252"))
    (2, None)
    """
    text = data.decode("utf-8", "surrogateescape")
    bad = re.findall("[\udc80-\udcff]", text)
    sound = len(re.findall(r"[^\x00-\x7f]", text)) - len(bad)
    if not bad or sound < len(bad):
        return None
    return text.count("\n", 0, text.index(bad[0])) + 1


def with_line_ends(text: str, original: str) -> str:
    r"""Give each line the end that it had in the original, and a new line the most usual one.

    >>> with_line_ends("a\nnew\nc\n", "a\r\nb\r\nc\n")
    'a\r\nnew\r\nc\n'
    """
    ended = original[: max(original.rfind("\n"), original.rfind("\r")) + 1]
    pairs = re.findall(r"([^\r\n]*)(\r\n?|\n)", ended)
    usual = Counter(end for _, end in pairs).most_common(1)[0][0] if pairs else "\n"
    # Each line's ends are stacked last first, so that popping gives them back in the file's order.
    ends: dict[str, list[str]] = {}
    for line, end in reversed(pairs):
        ends.setdefault(line, []).append(end)
    *lines, last = text.split("\n")
    return "".join(line + (ends.get(line) or [usual]).pop() for line in lines) + last
