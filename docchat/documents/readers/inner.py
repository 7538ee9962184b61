"""Files inside other files, such as a zip's members and a message's attachments, and the rules that they keep."""

from collections.abc import Callable

from docchat.documents.document import Unreadable
from docchat.documents.filetype import sniff
from docchat.documents.readers import read
from docchat.documents.readers.base import Allowance, Extracted, Reading
from docchat.documents.readers.composer import Composer
from docchat.utils.text import one_line
from docchat.workspace.secrets import is_secret

DEEPEST = 3
"""How many files a file may lie inside. A PDF in a zip that is attached to a message lies inside two."""


def read_inner(name: str, size: int, unpack: Callable[[], bytes], outer: Reading) -> Extracted:
    """Read a file inside the one that `outer` is reading. Nothing is unpacked until the rules allow it.

    >>> read_inner("a.txt", 4, lambda: b"Rent", Reading()).pages
    ['Rent']
    >>> read_inner("keys/id_rsa", 4, lambda: b"Rent", Reading())
    Traceback (most recent call last):
    docchat.documents.document.Unreadable: may hold secrets.
    """
    allowance = outer.allowance or Allowance()
    if is_secret(name):
        raise Unreadable("may hold secrets.", "secret")
    if outer.depth >= DEEPEST:
        raise Unreadable(f"lies more than {DEEPEST} files deep.", "nested too deeply")
    if allowance.files <= 0:
        raise Unreadable("is past the most files that are read in one.", "too many files")
    if size > allowance.size:
        raise Unreadable("is past the most bytes that are unpacked from one file.", "too large")
    allowance.files -= 1
    allowance.size -= size
    data = unpack()
    if outer.ocr and sniff(data, name) == "image":
        allowance.images -= 1
        if allowance.images < 0:
            raise Unreadable("is one of many images.", "image")
    return read(data, name, outer._replace(only_page=None, batches=(), depth=outer.depth + 1, allowance=allowance))


def note_unread(composer: Composer, label: str, error: Unreadable) -> None:
    """Name an inner file that gave no text among the outer one's gaps.

    >>> note_unread(composer := Composer(), "file a.png", Unreadable("is an image.", "image"))
    >>> composer.gaps, composer.wants_ocr
    (['file a.png was not read (image)'], True)
    """
    composer.gaps.append(f"{label} was not read ({error.reason})")
    composer.wants_ocr |= error.reason in ("image", "no text")


def attach(composer: Composer, name: str, data: bytes, outer: Reading, level: int = 1) -> None:
    """Add an attachment's text under its name, as a section at `level`.

    >>> attach(composer := Composer(), "terms.pdf", samples.pdf("Net 30"), Reading())
    >>> composer.pages, composer.sections[0].title
    (['[attachment: terms.pdf]\\nNet 30'], 'Attachment: terms.pdf')
    """
    shown = one_line(name)
    composer.add(f"[attachment: {shown}]", f"Attachment: {shown}", level)
    try:
        document = read_inner(name, len(data), lambda: data, outer)
    except Unreadable as error:
        note_unread(composer, f"attachment {shown}", error)
    else:
        composer.add_document(document, f"attachment {shown}", level)
