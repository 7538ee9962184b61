"""Prose that is wrapped into short lines, where a hit is only a piece of its sentence."""

import re
from collections.abc import Sequence
from itertools import islice

from docchat.documents import Library
from docchat.documents.endings import MARKDOWN_ENDINGS
from docchat.documents.notation import CELL_BREAK
from docchat.errors import DocchatError
from docchat.grep.results import GrepHit
from docchat.utils.job import Job

FEW_HITS = 8
MOST_LINES_ADDED = 2
SHORTEST_WRAPPED, LONGEST_WRAPPED = 30, 200
LARGEST_FILE = 20_000_000
PROSE_ENDINGS = (".pdf", ".txt", *MARKDOWN_ENDINGS)
_SENTENCE_END = re.compile(r"""[.?!]["”)]?(?=\s+[^a-z\s]|\s*$)|[。？！]""")


def with_sentence_ends(hits: Sequence[GrepHit], library: Library, job: Job) -> Sequence[GrepHit]:
    r"""Add to each of a few hits the rest of its sentence, for which a model would otherwise read a whole page.

    >>> _ = Path("a.txt").write_text("Those who wish to run it will find the code at\nexample.org/code. Have fun.")
    >>> hit = GrepHit("a.txt", None, 1, "Those who wish to run it will find the code at", 39, 43)
    >>> with_sentence_ends([hit], library, Job())[0].text
    'Those who wish to run it will find the code at example.org/code.'
    """
    if len(hits) > FEW_HITS:
        return hits
    shown = {(hit.path, hit.page, hit.line) for hit in hits}
    completed = []
    for hit in hits:
        text = hit.text
        for number, line in _lines_below(hit, library, job):
            if _SENTENCE_END.search(text, hit.end - 1) or (hit.path, hit.page, number) in shown:
                break
            if not line.strip() or CELL_BREAK in line or len(line) > LONGEST_WRAPPED:
                break
            end = _SENTENCE_END.search(line)
            text = f"{text.rstrip()} {line[: end.end() if end else None].strip()}"
        completed.append(hit._replace(text=text))
    return completed


def _lines_below(hit: GrepHit, library: Library, job: Job) -> list[tuple[int, str]]:
    """Read the next few lines, if a hit's looks like wrapped prose.

    >>> _lines_below(GrepHit("src/cart.py", None, 1, "def shipping(cents, country, weight):", 0, 3), library, Job())
    []
    """
    is_prose = hit.path.lower().endswith(PROSE_ENDINGS) and CELL_BREAK not in hit.text
    if not (is_prose and hit.line and SHORTEST_WRAPPED <= len(hit.text) <= LONGEST_WRAPPED) or hit.passed:
        return []
    try:
        entry = library.workspace.file(hit.path)
        if entry.size > LARGEST_FILE:
            return []
        return list(islice(library.read(entry, job).lines(hit.page, hit.line + 1), MOST_LINES_ADDED))
    except (DocchatError, OSError):  # It has gone since it was searched.
        return []
