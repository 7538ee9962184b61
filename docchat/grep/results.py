"""A search of many files for a pattern, and its hits as the user and the model see them."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from docchat.documents.document import Document, Unreadable, Window
from docchat.documents.library import Library
from docchat.documents.ranges import blocks_of, find_part
from docchat.grep.matcher import Matcher
from docchat.places import Place
from docchat.utils.job import Job
from docchat.utils.text import count
from docchat.utils.tokens import estimate, head
from docchat.workspace import Listing
from docchat.workspace.walk import some

WINDOW = 120
LONGEST_QUOTE = 200
FOOTER_TOKENS = 120


class GrepHit(NamedTuple):
    """A matching line, and where in it the match lies. The model gets a window on a long one.

    >>> hit = GrepHit("a.pdf", 3, 7, "x" * 900 + "fee" + "y" * 900, 900, 903)
    >>> hit.place.quote, hit.for_user(bare=False)[:12], hit.for_model(bare=False)
    ('fee', 'a.pdf p.3:xx', 'a.pdf p.3:7@780:…xx...xxfeeyy...yy…')
    """

    path: str
    page: int | None
    line: int
    text: str
    start: int
    end: int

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
        return f"{path} p.{self.page}:{self.text}" if self.page else f"{path}:{self.line}:{self.text}"

    def for_model(self, bare: bool) -> str:
        """Write the place as cat takes it, and the text round the match."""
        where = str(Place("" if bare else self.path, self.page, self.line)).lstrip(" :" if bare else "")
        if len(self.text) <= 3 * WINDOW:
            return f"{where}:{self.text}"
        start, end = max(0, self.start - WINDOW), min(self.end, self.start + WINDOW) + WINDOW
        return where + (f"@{start}:…" if start else ":") + self.text[start:end] + "…" * (end < len(self.text))


class Sweep:
    r"""One pass over listed files, which keeps account of what it could not read.

    >>> from docchat.workspace import select
    >>> _ = Path("src/a.bin").write_bytes(b"\0\1\2")
    >>> sweep = Sweep(library, select(workspace, "src"), "cents", None, Job())
    >>> [hit.line for hit in sweep], sweep.notices()
    ([1, 2], ['searched 1 of 2 files; not read: src/a.bin (binary)'])
    """

    def __init__(self, library: Library, listing: Listing, pattern: str, within: str | None, job: Job) -> None:
        """Prepare to search the files, or the range `within` of a single one."""
        self._library, self._listing, self._within, self._job = library, listing, within, job
        self._matcher = Matcher(pattern)
        self._unread: list[tuple[str, str]] = []
        self._gaps: list[str] = []
        self.has_enough = False
        """Once set, the remaining files are only opened, so that the notices still cover them all."""

    def __iter__(self) -> Iterator[GrepHit]:
        """Yield the hits in order; a file named alone that cannot be read is an error."""
        for entry, document in self._library.read_all(self._listing.files, self._job):
            try:
                if isinstance(document, Unreadable):
                    raise document
                for gap in document.gaps:
                    self._gaps.append(f"{entry.path} {gap}")
                if self.has_enough:
                    continue
                for block in self._blocks(document):
                    self._job.check()
                    for found in self._matcher.lines(block):
                        yield GrepHit(entry.path, block.page, *found)
                    if self.has_enough:
                        break
            except Unreadable as error:
                if self._listing.is_one_file:
                    raise
                self._unread.append((entry.path, error.reason))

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


def model_copy(rows: list[tuple[Place, str]], room: int, bare: bool, is_all: bool) -> str:
    """Fit hits, already written for the model, into `room` tokens, and say where the rest are.

    >>> rows = [(Place(path, line=line), f"{path}:{line}:fee") for path in "ab" for line in (1, 2)]
    >>> print(model_copy(rows, 130, False, True))
    a:1:fee
    a:2:fee
    (2 of 4 matching lines shown; narrow the pattern, or grep one of: b (2))
    """
    if not rows:
        return "no matches"
    left, fit = room - FOOTER_TOKENS, 0
    while fit < len(rows) and (left := left - estimate(rows[fit][1] + "\n")) >= 0:
        fit += 1
    shown = [row for _, row in rows[:fit]] or [head(rows[0][1], max(room - FOOTER_TOKENS, 20))]
    if rest := [place for place, _ in rows[len(shown) :]]:
        total = ("" if is_all else "at least ") + count(len(rows), "matching line")
        if bare:
            onward = f'go on with path "{Place(rest[0].path, rest[0].page, rest[0].line or 1)}-'
            onward += f'p.{rest[-1].page if is_all else 99999}"' if rest[0].page else '"'
        else:
            files = Counter(place.path for place in rest)
            onward = "grep one of: " + head(some([f"{path} ({hits})" for path, hits in files.items()]), 90)
        shown.append(f"({len(shown):,} of {total} shown; narrow the pattern, or {onward})")
    return "\n".join(shown)
