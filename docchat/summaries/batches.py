"""What a model is given to read for a summary: all the passages or the best of them, packed into requests."""

import hashlib
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from docchat.search.passages import Hit
from docchat.summaries.material import Chapter
from docchat.utils.text import count, one_line
from docchat.utils.tokens import estimate
from docchat.workspace import Entry

TOKENS_FOR_A_LABEL = 8
Reading = Mapping[Chapter, Sequence[Hit]]
"""The passages of each chapter that are to be read, in their order."""


def fingerprint(hit: Hit) -> str:
    """Name a passage briefly, so that it is known to have been read.

    >>> fingerprint(Hit("a.md", None, 1, 1, "Rent is due.")) == fingerprint(Hit("a.md", None, 1, 1, "Rent is late."))
    False
    """
    return hashlib.sha256(f"{hit.page} {hit.line} {hit.text}".encode("utf-8", "replace")).hexdigest()[:12]


def tokens_in(hits: Sequence[Hit]) -> int:
    """Estimate what some passages cost in a request.

    >>> tokens_in([Hit("a.md", None, 1, 1, "Rent is due.")])
    12
    """
    return sum(estimate(hit.text) + TOKENS_FOR_A_LABEL for hit in hits)


def best_of(chapters: Sequence[Chapter], tokens: int) -> Reading:
    r"""Choose about so many tokens: every chapter's best passage, and then more by how many points each gets.

    >>> from docchat.summaries.material import gather
    >>> _ = Path("a.txt").write_text("It rained all day, and then it rained some more.\n" * 400)
    >>> [len(hits) for hits in best_of(gather(library, "a.txt", Job()).chapters, 1_500).values()]
    [2, 1, 1]
    """
    queue = [(rank / chapter.wanted, hit) for chapter in chapters for rank, hit in enumerate(chapter.best_passages())]
    chosen = set()
    for turn, hit in sorted(queue, key=lambda pair: pair[0]):
        tokens -= tokens_in([hit])
        if turn and tokens < 0:
            break
        chosen.add(hit)
    return {chapter: [hit for hit in chapter.part.hits if hit in chosen] for chapter in chapters}


@dataclass
class Batch:
    """The passages of one file that go in one request, under their sections' headings.

    >>> from docchat.summaries.material import gather
    >>> (batch,) = batches(best_of(gather(library, "notes.md", Job()).chapters, 100), set(), 1_000, 5)
    >>> print(batch.text)
    ## Notes (at most 1 point)
    <BLANKLINE>
    [notes.md:1-4]
    # Notes
    ...
    """

    entry: Entry
    hits: list[Hit] = field(default_factory=list)
    text: str = ""
    points: int = 0

    def add(self, title: str, hits: Sequence[Hit], points: int) -> None:
        """Add some of a section, and say how many points they may get."""
        heading = f"## {one_line(title)} (at most {count(points, 'point')})"
        passages = [f"[{hit.place}]\n{hit.with_header}" for hit in hits]
        self.text = "\n\n".join([self.text, heading, *passages]).lstrip()
        self.hits += hits
        self.points += points


def batches(reading: Reading, done: set[Hit], room: int, most_points: int) -> list[Batch]:
    r"""Pack the passages that are not `done` into requests of at most `room` tokens and `most_points` points.

    >>> from docchat.summaries.material import gather
    >>> _ = Path("a.txt").write_text("It rained all day, and then it rained some more.\n" * 400)
    >>> everything = {chapter: chapter.part.hits for chapter in gather(library, "a.txt", Job()).chapters}
    >>> [(len(batch.hits), batch.points) for batch in batches(everything, set(), 4_000, 10)]
    [(6, 3), (10, 6)]
    """
    packed: list[Batch] = []
    for entry, chapters in groupby(reading, key=lambda chapter: chapter.entry):
        batch = Batch(entry)
        for chapter in chapters:
            hits = reading[chapter]
            for run in _runs([hit for hit in hits if hit not in done], room):
                points = min(most_points, math.ceil(chapter.wanted * len(run) / len(hits)))
                if batch.hits and (tokens_in([*batch.hits, *run]) > room or batch.points + points > most_points):
                    packed.append(batch)
                    batch = Batch(entry)
                batch.add(chapter.part.title, run, points)
        if batch.hits:
            packed.append(batch)
    return packed


def _runs(hits: Sequence[Hit], room: int) -> Iterator[list[Hit]]:
    """Cut passages into runs that each fit the room.

    >>> [len(run) for run in _runs([Hit("a.md", None, 1, 1, "Rent is due.")] * 5, 25)]
    [2, 2, 1]
    """
    run: list[Hit] = []
    used = 0
    for hit in hits:
        cost = tokens_in([hit])
        if run and used + cost > room:
            yield run
            run, used = [], 0
        run.append(hit)
        used += cost
    if run:
        yield run
