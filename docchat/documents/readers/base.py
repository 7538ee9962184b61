"""What every reader is given, and what it gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from docchat.documents.structure import Structure


@dataclass
class Allowance:
    """How much more may be read of the files inside one file, at all depths together.

    >>> from docchat.documents.readers import read
    >>> data = samples.zipped({"a.txt": "Rent", "b.txt": "Fees"})
    >>> read(data, "a.zip", Reading(allowance=Allowance(files=1))).gaps
    ['file b.txt was not read (too many files)']
    """

    size: int = 200_000_000
    files: int = 5_000
    images: int = 20


class Reading(NamedTuple):
    """How to read: with OCR or not, and perhaps one page alone. `report` takes done, total and "is OCR".

    `name` is the file's, and `depth` counts the files that it lies inside. `batches` hold the pages of a PDF
    that other workers have read already.

    >>> from docchat.documents.readers import read
    >>> read(samples.pdf("one", "two"), "a.pdf", Reading(only_page=2)).pages
    ['', 'two']
    """

    ocr: bool = False
    only_page: int | None = None
    report: Callable[[int, int, bool], object] = lambda done, total, is_ocr: None
    name: str = ""
    depth: int = 0
    allowance: Allowance | None = None
    batches: Sequence[bytes] = ()


class Extracted(NamedTuple):
    """A reader's result. `wants_ocr` says that OCR would have read more.

    >>> from docchat.documents.readers import read
    >>> read(samples.pptx(["Plan"], ["Risks"]), "a.pptx", Reading())[:3]
    ('slides', ['Plan', 'Risks'], True)
    """

    kind: str
    pages: Sequence[str]
    paged: bool = False
    gaps: Sequence[str] = ()
    titles: Sequence[str] = ()
    wants_ocr: bool = False
    structure: Structure = Structure()


Reader = Callable[[bytes, Reading], Extracted]
"""A reader raises Unreadable with a sentence that lacks its subject, such as "is locked with a password"."""
