"""The check of a cited place against the folder's files."""

import re
import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from docchat.citations.computed import Computation, cite_result
from docchat.citations.grammar import COMPUTING_TOOLS
from docchat.citations.locator import locate
from docchat.citations.spellings import separate_quotes
from docchat.citations.struck import can_strike
from docchat.citations.syntax import find
from docchat.documents import Document, Library, Unreadable
from docchat.errors import DocchatError
from docchat.places import Citation, Place
from docchat.utils.job import Job
from docchat.workspace import Entry, PathError, is_path_safe, is_secret, select
from docchat.workspace.paths import loosely

# A secret, a path outside and a missing file all get these words, so that a citation tells nothing of them.
NO_FILE = "no such file"
NOT_THERE = "these words are not in the file"
FROM_OCR = "read by OCR"
MOST_FILES_TRIED = 8
"""For a citation that names none."""


def check(library: Library, place: Place, job: Job | None = None, results: Sequence[Computation] = ()) -> Citation:
    """Check one place, and correct its location if its quote is elsewhere in the file.

    >>> citation = check(library, Place("Acme MSA.txt", line=1, quote="ninety days’ written notice"))
    >>> print(citation.status, citation.place)
    verified contracts/Acme MSA.txt:3
    """
    return Checker(library, job or Job(), results).check(place)


def check_all(
    library: Library, text: str, job: Job | None = None, results: Sequence[Computation] = (), read: Sequence[str] = ()
) -> list[Citation]:
    """Check every citation in an answer: one result for each that `find` gives, in the same order.

    `results` may be quoted too. A citation with no file's name is of a file cited elsewhere, or of one that was `read`.

    >>> answer = '[notes.md:3] [notes.md:30] [notes.md p.2] [notes.md:3 "on 5 March"] [.env:1] [../a.md:1]'
    >>> [citation.reason or citation.status for citation in check_all(library, answer)]
    ['unquoted', 'no such line', 'no such page', 'these words are not in the file', 'no such file',
     'no such file']
    """
    checker = Checker(library, job or Job(), results)
    places = [mention.place for mention in find(text)]
    named = {place: checker.check(place) for place in dict.fromkeys(places) if place.path}
    citations: list[Citation] = []
    for place in places:
        if place.path:
            citations.append(named[place])
        else:
            cited = [each.place.path for each in (*reversed(citations), *named.values())]
            citations.append(checker.check_in_any(place, [*cited, *read]))
    return citations


class Checker:
    r"""Checks the places of one answer. It lists the folder at most once, and only to resolve a short name.

    >>> _ = Path("src/test.yml").write_text("a"); _ = Path("logo.png").write_bytes(b"\0\1\2" * 9)
    >>> checker = Checker(library, Job())
    >>> for mention in find("[test.yml] [workflows/test.yml] [logo.png] [logo.png p.2]"):
    ...     citation = checker.check(mention.place)
    ...     print(citation.place, citation.status, citation.reason)
    test.yml failed several files have this name
    .github/workflows/test.yml unquoted
    logo.png unquoted
    logo.png p.2 failed the file cannot be read (...)
    """

    def __init__(self, library: Library, job: Job, results: Sequence[Computation] = ()) -> None:
        """Check against one library and some computed results, as part of one job."""
        self.library, self.job, self._results = library, job, results

    def check(self, place: Place) -> Citation:
        """Give a place's status. Words that are not at the very place claimed may be those of a result."""
        in_file = self._check_file(place)
        is_as_claimed = in_file.status == "verified" and place.line and in_file.place.line == place.line
        if is_as_claimed or not place.quote:
            return in_file
        claimed = replace(place, path=in_file.place.path)
        if computed := cite_result(claimed, self._results):
            return replace(computed, version=in_file.version)
        if place.path in COMPUTING_TOOLS and in_file.reason == NO_FILE:
            return replace(in_file, reason=f"no result of {place.path} has these words")
        return in_file

    def check_in_any(self, place: Place, paths: Sequence[str]) -> Citation:
        """Check a place that names no file against the likeliest files, or with none against a small folder's."""
        if not paths and len(self._files) <= MOST_FILES_TRIED:
            paths = [entry.path for _, entry in self._files]
        likeliest = [path for path in dict.fromkeys(paths) if path][:MOST_FILES_TRIED]
        tried = [self.check(replace(place, path=path)) for path in likeliest]
        if verified := [citation for citation in tried if citation.status == "verified"]:
            return min(verified, key=lambda citation: citation.place.page != place.page)
        if len(tried) == 1:
            return tried[0]
        return Citation(place, "failed", "no file is named")

    def _check_file(self, place: Place) -> Citation:
        """Give a place's status by its file alone."""
        self.job.check()
        try:
            entry = self._resolve(place.path)
        except DocchatError as error:
            return Citation(place, "failed", str(error))
        try:
            return self._check_in(self.library.read(entry, self.job), replace(place, path=entry.path))
        except Unreadable as error:
            if error.reason == "secret":
                return Citation(place, "failed", NO_FILE)
            if place == Place(place.path):
                return Citation(Place(entry.path), "unquoted", version=entry.version)
            reason = f"the file cannot be read ({error.reason})"
        except (DocchatError, OSError):
            reason = "the file cannot be read"
        return Citation(replace(place, path=entry.path), "failed", reason, entry.version)

    def _check_in(self, document: Document, claimed: Place) -> Citation:
        """Look for the quote if there is one, and else for the page and lines."""
        place, version = _fit(document, claimed), document.entry.version
        if not (place.quote or "").strip():
            if reason := _missing(document, place):
                return Citation(claimed, "failed", reason, version)
            return Citation(place, "unquoted", _caution(document, place), version)
        found = locate(document, place, self.job) or self._locate_each(document, place)
        if not found:
            if can_strike(document) and locate(document, place, self.job, in_struck_words=True):
                return Citation(claimed, "failed", "these words are struck through in the file", version)
            return Citation(claimed, "failed", NOT_THERE, version)
        is_inside = (
            found.page == place.page
            and (place.line or 0) <= (found.line or 0)
            and (found.end_line or 0) <= (place.end_line or 0)
            and not _missing(document, place)
        )
        return Citation(place if is_inside else found, "verified", _caution(document, found), version)

    def _locate_each(self, document: Document, place: Place) -> Place | None:
        """Take a quote as several in one bracket, and give the first one's place if all are there."""
        quotes = separate_quotes(place.quote or "")
        if len(quotes) == 1:
            return None
        first = None
        for words in quotes:
            found = locate(document, replace(place, quote=words), self.job)
            if not found:
                return None
            first = first or replace(found, quote=place.quote)
        return first

    def _resolve(self, path: str) -> Entry:
        """Find the file at a path, or else the only one whose path ends so, with or without its extension."""
        try:
            return self.library.workspace.file(path)
        except (PathError, OSError, ValueError):
            if not is_path_safe(path):
                raise DocchatError(NO_FILE) from None
        wanted = _comparable(path)
        may_lack_extension = not re.search(r"\.[^\W\d]\w*$", wanted) and not is_secret(path)
        alike = (
            [entry for name, entry in self._files if name == wanted]
            or [entry for name, entry in self._files if name.endswith(wanted)]
            or [entry for name, entry in self._files if may_lack_extension and name.rpartition(".")[0].endswith(wanted)]
        )
        if not alike:
            raise DocchatError(NO_FILE)
        if len(alike) > 1:
            raise DocchatError("several files have this name")
        return alike[0]

    @cached_property
    def _files(self) -> list[tuple[str, Entry]]:
        """The folder's files, each after its comparable name."""
        listing = select(self.library.workspace, job=self.job)
        return [(_comparable(entry.path), entry) for entry in listing.files]


def _caution(document: Document, place: Place) -> str:
    """Say that OCR, which may misread a figure, read some of a place's lines, if it did.

    >>> from docchat.documents.structure import LineSpan, Structure
    >>> figure = Structure(ocr_lines=[LineSpan(page=1, line=1, end_line=4)])
    >>> paper = Document(workspace.file("notes.md"), "pdf", ["a"], True, structure=figure)
    >>> _caution(paper, Place("", 1, 4, 5)), _caution(paper, Place("", 1, 5, 6))
    ('read by OCR', '')
    """
    if document.kind in ("text", "html"):  # Its structure is slow to find, and has no OCR.
        return ""
    lines = place.line or 1, place.end_line or sys.maxsize
    if any(span.meets(place.page or 1, *lines) for span in document.structure.ocr_lines):
        return FROM_OCR
    return ""


def _comparable(path: str) -> str:
    r"""Spell a path without the liberties that models take, after a slash so that only whole names match.

    >>> _comparable("./Q3\u2011Plan\u202fB\\_2.md")
    '/q3-plan b_2.md'
    """
    name = re.sub("[‐‑‒–—−]", "-", loosely(path)).replace("%20", " ").replace("\\_", "_").replace("\\", "/")
    return "/" + name.removeprefix("./")


def _fit(document: Document, place: Place) -> Place:
    """Put a place in a document's own terms: `a.pdf:3` means a page, and a text file's only page is none.

    >>> deck = Document(workspace.file("notes.md"), "slides", ["a", "b"], paged=True)
    >>> print(_fit(deck, Place("a.pptx", line=2)), _fit(library.open("notes.md"), Place("notes.md", 1, 3)))
    a.pptx p.2 notes.md:3
    """
    if place.end_line is None:
        place = replace(place, end_line=place.line)
    if not document.paged:
        return replace(place, page=None) if place.page == 1 else place
    if place.page is not None or place.line is None:
        return place
    if document.page_count > 1 and document.kind != "sheets":
        return replace(place, page=place.line, line=None, end_line=None)
    return replace(place, page=1)


def _missing(document: Document, place: Place) -> str:
    """Say which part of a place a document lacks, if any.

    >>> [_missing(library.open("notes.md"), Place("", None, 2, end)) for end in (4, 5, 1)]
    ['', 'no such line', 'no such line']
    """
    if place.page is not None and not 1 <= place.page <= document.page_count:
        return "no such page"
    if place.line is None:
        return ""
    last = place.end_line or 0
    if 1 <= place.line <= last and next(document.lines(place.page, last), None):
        return ""
    return "no such line"
