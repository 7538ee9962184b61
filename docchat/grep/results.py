"""A search of many files for a pattern, and its hits as the user and the model see them."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from docchat.documents.document import Document, Unreadable, Window
from docchat.documents.library import Library
from docchat.documents.ranges import blocks_of, find_part
from docchat.grep.matcher import LineMatcher
from docchat.grep.sifter import Sifted
from docchat.places import Place
from docchat.utils.job import Job
from docchat.workspace import Listing
from docchat.workspace.walk import some

WINDOW = 120
LONGEST_QUOTE = 200


class GrepHit(NamedTuple):
    """A matching line, and where in it the match lies. A long one is cut down to a window for the model.

    >>> hit = GrepHit("a.pdf", 3, 7, "x" * 900 + "fee" + "y" * 900, 900, 903)
    >>> hit.place.quote, hit.for_user(bare=False)[:12], hit.cut_down().for_model(bare=False)
    ('fee', 'a.pdf p.3:xx', 'a.pdf p.3:7@780:…xx...xxfeeyy...yy…')
    """

    path: str
    page: int | None
    line: int
    text: str
    start: int
    end: int
    passed: int = 0
    """How many characters of the line come before `text`, once it has been cut down."""
    goes_on: bool = False

    @property
    def place(self) -> Place:
        """Where the hit opens."""
        quote = self.text[self.start : min(self.end, self.start + LONGEST_QUOTE)]
        return Place(self.path, self.page, self.line or None, self.line or None, quote or None)

    def for_user(self, bare: bool) -> str:
        """Write the whole line, after its place unless `bare`."""
        if bare:
            return self.text
        path = self.path.replace("\n", "␊")
        if self.page:
            return f"{path} p.{self.page}:{self.text}"
        return f"{path}:{self.line}:{self.text}"

    def cut_down(self) -> "GrepHit":
        """Keep only the text round the match, if the line is long."""
        if len(self.text) <= 3 * WINDOW:
            return self
        first = max(0, self.start - WINDOW)
        last = min(self.end, self.start + WINDOW) + WINDOW
        span = self.start - first, self.end - first
        return GrepHit(self.path, self.page, self.line, self.text[first:last], *span, first, last < len(self.text))

    def for_model(self, bare: bool) -> str:
        """Write the place as cat takes it, less the path if `bare`, and the text."""
        if bare:
            where = str(Place("", self.page, self.line)).lstrip(" :")
        else:
            where = str(Place(self.path, self.page, self.line))
        opening = f"{where}@{self.passed}:…" if self.passed else f"{where}:"
        return opening + self.text + ("…" if self.goes_on else "")


class Sweep:
    r"""One pass over listed files, which keeps account of what it could not read.

    >>> from docchat.workspace import select
    >>> _ = Path("src/a.bin").write_bytes(b"\0\1\2")
    >>> sweep = Sweep(library, select(workspace, "src"), "cents", None, Job(), {})
    >>> [hit.line for hit in sweep], sweep.notices()
    ([1, 2], ['searched 1 of 2 files; not read: src/a.bin (binary)'])
    """

    def __init__(
        self, library: Library, listing: Listing, pattern: str, within: str | None, job: Job, sifted: Sifted
    ) -> None:
        """Prepare to search the files, or the range `within` of a single one; `sifted` has lines already found."""
        self._sifted = sifted
        self._library, self._listing, self._within, self._job = library, listing, within, job
        self._matcher = LineMatcher(pattern)
        self._unread: list[tuple[str, str]] = []
        self._gaps: list[str] = []
        self.has_enough = False
        """Once set, each remaining file gives only its first hit, so that all are still named and accounted for."""

    def __iter__(self) -> Iterator[GrepHit]:
        """Yield the hits in order; a file named alone that cannot be read is an error."""
        files = self._listing.files
        documents = self._library.read_all([entry for entry in files if not self._sifted.get(entry.real)], self._job)
        for entry in files:
            if lines := self._sifted.get(entry.real):
                for found in lines:
                    yield GrepHit(entry.path, None, *found)
                    if self.has_enough:
                        break
                continue
            _, document = next(documents)
            try:
                if isinstance(document, Unreadable):
                    raise document
                self._gaps += [f"{entry.path} {gap}" for gap in document.gaps]
                yield from self._hits(document)
            except Unreadable as error:
                if self._listing.is_one_file:
                    raise
                self._unread.append((entry.path, error.reason))

    def _hits(self, document: Document) -> Iterator[GrepHit]:
        """Yield one document's hits."""
        # A text file's bars are its own characters; in any other format, docchat put them between cells.
        search = self._matcher.lines if document.kind in ("text", "html") else self._matcher.rows
        for block in self._blocks(document):
            self._job.check()
            for found in search(block):
                yield GrepHit(document.path, block.page, *found)
                if self.has_enough:
                    return

    def _blocks(self, document: Document) -> Iterable[Window]:
        """Choose the text to search, in which a sheet's name is its line 0."""
        if self._within:
            return blocks_of(document, find_part(document, self._within))
        if not document.titles:
            return document.blocks()
        return (
            block
            for page, title in enumerate(document.titles, 1)
            for block in chain([Window(page, 0, f"# {title}")], document.blocks(page))
        )

    def notices(self) -> list[str]:
        """Word what the pass left out."""
        gaps = [f"not searched: {some(self._gaps)}"] if self._gaps else []
        # Only the first few are named, and a locked contract matters more than a photo.
        unread = sorted(self._unread, key=lambda each: each[1] in ("image", "binary"))
        return self._listing.coverage(unread) + gaps
