"""The parts that a summary goes through: a document's main sections, each with its passages."""

import math
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from docchat.documents import Document
from docchat.documents.structure import Section
from docchat.search.passages import Hit, passages
from docchat.summaries.boilerplate import is_boilerplate_title
from docchat.utils.job import Job
from docchat.workspace import Entry

MOST_CHARACTERS = 3_000_000
MOST_PARTS = 30
# A section with more of the text than this is given as its subsections.
LARGEST_SHARE = 0.6
# A document with no headings is cut into stretches of at least this many passages, and into no more than so many.
PASSAGES_IN_A_STRETCH, MOST_STRETCHES = 6, 10
OPENING = "Opening"
_ONLY_A_NUMBER = re.compile(r"(?i)(?:part|book|volume)\s+\w+\W*")


class Portion(NamedTuple):
    """A main section, or in a folder's summary a whole file.

    >>> (part,) = divide(library.open("notes.md"), Job()).parts
    >>> part.title, part.size
    ('Notes', 83)
    """

    title: str
    hits: Sequence[Hit]

    @property
    def size(self) -> int:
        """Its length in characters."""
        return sum(len(hit.text) for hit in self.hits)


class Division(NamedTuple):
    r"""One document in parts, with the titles of the sections that were `skipped` as boilerplate.

    `gaps` says what else is missing from the parts.

    >>> _ = Path("a.md").write_text("# Study\n## Method\nWe asked.\n## Results\nThey said.\n## References\nAda.")
    >>> division = divide(library.open("a.md"), Job())
    >>> [part.title for part in division.parts], division.skipped
    (['Method', 'Results'], ['References'])
    >>> [part.title for part in division.as_one_part().parts]
    ['a.md']
    """

    entry: Entry
    title: str
    parts: Sequence[Portion]
    skipped: Sequence[str] = ()
    gaps: Sequence[str] = ()

    def as_one_part(self) -> "Division":
        """Join the parts under the file's name, for a folder's summary."""
        return self._replace(parts=[Portion(self.entry.path, [hit for part in self.parts for hit in part.hits])])


class _Placed(NamedTuple):
    """A passage under its headings, the outermost first."""

    hit: Hit
    headings: tuple[Section, ...]


def divide(document: Document, job: Job) -> Division:
    r"""Divide a document along its outline, or into even stretches if it has none.

    >>> _ = Path("a.txt").write_text("It rained all day, and then it rained some more.\n" * 400)
    >>> [part.title for part in divide(library.open("a.txt"), Job()).parts]
    ['Lines 1-156', 'Lines 157-312', 'Lines 313-400']
    """
    placed, gaps, size = [], list(document.gaps), 0
    for each in _placed_passages(document):
        job.check()
        size += len(each.hit.text)
        if size > MOST_CHARACTERS:
            gaps.append(f"nothing from {each.hit.place} on was read, since a summary stops at 3 million characters")
            break
        placed.append(each)
    kept, skipped = [], []
    for each in placed:
        if title := next((heading.title for heading in each.headings if is_boilerplate_title(heading.title)), None):
            skipped.append(title)
        else:
            kept.append(each)
    if not kept:  # A disclaimer on its own is still a document to summarise.
        kept, skipped = placed, []
    parts = list(_main_sections(kept, 0, sum(len(each.hit.text) for each in kept), OPENING))
    if len(parts) == 1 and len(kept) >= 2 * PASSAGES_IN_A_STRETCH:
        parts = _stretches(parts[0].hits)
    return Division(document.entry, document.structure.title, _fewer(parts), list(dict.fromkeys(skipped)), gaps)


def _placed_passages(document: Document) -> Iterator[_Placed]:
    """Yield each passage with the headings that it stands under. Running heads are in no passage."""
    starts, trails = [], [tuple[Section, ...]()]
    for section in document.structure.sections:
        starts.append((section.page or 0, section.line))
        trails.append((*(above for above in trails[-1] if above.level < section.level), section))
    for passage in passages(document):
        hit = passage.as_hit(document.path)
        yield _Placed(hit, trails[bisect_right(starts, (hit.page or 0, hit.end_line))])


def _main_sections(placed: Sequence[_Placed], depth: int, total: int, title: str) -> Iterator[Portion]:
    """Group passages by their heading at one depth, and go deeper into a section that only holds others."""
    groups: dict[Section | None, list[_Placed]] = {}
    for each in placed:
        groups.setdefault(each.headings[depth] if depth < len(each.headings) else None, []).append(each)
    for heading, group in groups.items():
        part = Portion(heading.title if heading else title, [each.hit for each in group])
        if heading and (part.size > LARGEST_SHARE * total or _ONLY_A_NUMBER.fullmatch(heading.title)):
            yield from _main_sections(group, depth + 1, total, heading.title)
        else:
            yield part


def _stretches(hits: Sequence[Hit]) -> list[Portion]:
    """Cut passages into runs of about the same length, named by their pages or lines."""
    length = max(PASSAGES_IN_A_STRETCH, math.ceil(len(hits) / MOST_STRETCHES))
    parts = []
    for start in range(0, len(hits), length):
        run = hits[start : start + length]
        title = f"Pages {run[0].page}-{run[-1].page}" if run[0].page else f"Lines {run[0].line}-{run[-1].end_line}"
        parts.append(Portion(title, run))
    return parts


def _fewer(parts: Sequence[Portion]) -> list[Portion]:
    """Join neighbours until there are few enough parts to read through.

    >>> [part.title for part in _fewer([Portion(f"Slide {number}", []) for number in range(1, 62)])][-2:]
    ['Slide 58 to Slide 60', 'Slide 61']
    """
    length = max(1, math.ceil(len(parts) / MOST_PARTS))
    joined = []
    for start in range(0, len(parts), length):
        run = parts[start : start + length]
        title = run[0].title if len(run) == 1 else f"{run[0].title} to {run[-1].title}"
        joined.append(Portion(title, [hit for part in run for hit in part.hits]))
    return joined
