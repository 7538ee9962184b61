"""Zip files: a page for each document inside, named by its path."""

import io
import lzma
import re
import zipfile
import zlib
from functools import partial

from docchat.documents.charset import to_text
from docchat.documents.document import Unreadable
from docchat.documents.filetype import refusal
from docchat.documents.readers.base import Extracted, Reading
from docchat.documents.readers.composer import Composer
from docchat.documents.readers.inner import note_unread, read_inner
from docchat.utils.text import one_line
from docchat.workspace.walk import some

_ENCRYPTED, _NAME_IS_UTF8 = 0x1, 0x800
# Folders, and what file managers and editors leave beside documents.
_NO_DOCUMENT = re.compile(r"/$|(?:^|/)(?:__MACOSX/|\._|~\$|\.~lock\.|(?:\.DS_Store|Thumbs\.db|desktop\.ini)$)")


def read_zip(data: bytes, reading: Reading) -> Extracted:
    r"""Read each member that is a document, in the order of their paths, and name the rest.

    >>> data = samples.zipped({"b/sale.pdf": samples.pdf("Price: 90"), "a.txt": "Read me", ".env": "KEY=1"})
    >>> text = read_zip(data, Reading())
    >>> text.titles, text.pages, text.gaps
    (['a.txt', 'b/sale.pdf'], ['Read me', 'Price: 90'], ['file .env was not read (secret)'])
    >>> text = read_zip(samples.zipped({"a.md": "# Fees\nItem | Cost\nTea | 4"}), Reading())
    >>> [section[:2] for section in text.structure.sections], text.structure.tables[0].line
    ([('a.md', 1), ('Fees', 2)], 2)
    """
    archive = zipfile.ZipFile(io.BytesIO(data))
    members = sorted(((_path_of(member), member) for member in archive.infolist()), key=lambda pair: pair[0].lower())
    members = [(path, member) for path, member in members if not _NO_DOCUMENT.search(path)]
    composer, titles, unread = Composer(paged=True), [], {}
    for done, (path, member) in enumerate(members):
        reading.report(done, len(members), False)
        shown = one_line(path)
        try:
            document = read_inner(path, member.file_size, partial(_unpacked, archive, member), reading)
        except Unreadable as error:
            note_unread(composer, f"file {shown}", error)
            unread[shown] = error.reason
            continue
        titles.append(shown)
        composer.new_page(shown)
        composer.add_document(document, f"file {shown}", level=1)
    if not titles:
        raise _nothing_read(unread)
    return composer.finished("zip")._replace(titles=titles)


def _path_of(member: zipfile.ZipInfo) -> str:
    r"""Give a member's path. Many programs write it in their system's encoding, which Python takes for cp437.

    >>> _path_of(zipfile.ZipInfo("Verträge\\a.pdf".encode().decode("cp437")))
    'Verträge/a.pdf'
    """
    path = member.filename
    if not member.flag_bits & _NAME_IS_UTF8 and not path.isascii():
        path = to_text(path.encode("cp437", "replace"))
    return path.replace("\\", "/")


def _unpacked(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    """Unpack one member, no further than its stated size. Its failure must not cost the others.

    >>> archive = zipfile.ZipFile(io.BytesIO(samples.zipped({"a.txt": "Rent"}).replace(b"Rent", b"Fees")))
    >>> _unpacked(archive, archive.getinfo("a.txt"))
    Traceback (most recent call last):
    docchat.documents.document.Unreadable: is damaged or cut short, so it cannot be read.
    """
    if member.flag_bits & _ENCRYPTED:
        raise refusal("password")
    try:
        with archive.open(member) as file:
            return file.read(member.file_size + 1)
    except NotImplementedError:
        raise Unreadable("is packed in a way that docchat cannot unpack.", "unknown compression") from None
    except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, ValueError):
        raise refusal("damaged") from None


def _nothing_read(unread: dict[str, str]) -> Unreadable:
    """Explain a zip that gave no text, from each member's reason.

    >>> print(_nothing_read({"a.exe": "binary"}), _nothing_read({}), sep="\\n")
    is a zip file in which nothing could be read: a.exe (binary).
    is an empty zip file.
    """
    if not unread:
        return Unreadable("is an empty zip file.", "no text")
    reasons = set(unread.values())
    if reasons == {"password"}:
        return Unreadable("is a zip file locked with a password: unzip it to read its files.", "password")
    listed = some([f"{path} ({reason})" for path, reason in unread.items()])
    reason = reasons.pop() if len(reasons) == 1 else "no text"
    return Unreadable(f"is a zip file in which nothing could be read: {listed}.", reason)
