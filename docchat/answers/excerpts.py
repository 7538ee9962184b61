"""The best evidence for a question, packed for a model to read: as many sentences and rows as a small room holds."""

import json
import re
from collections.abc import Sequence
from typing import NamedTuple

from docchat.answers.evidence import Evidence
from docchat.answers.extent import completed, pieces
from docchat.documents.notation import CELL_BREAK
from docchat.search.format import LONGEST_SECTION
from docchat.search.passages import Hit
from docchat.utils.text import one_line

MOST_CONSIDERED = 12
# A piece that scores this far below the best is seldom the answer, and only costs tokens.
FAR_BELOW = 4
# The neighbours of the best piece come after this many pieces, since a condition or an exception often stands there.
BEFORE_NEIGHBOURS = 2
GAP = "…"
Stretch = tuple[int, int]
"""The start and the end of some of a passage's characters."""


class Excerpts(NamedTuple):
    """Parts of passages as one text, and the files that they come from.

    >>> excerpts_of(evidence_for("Who owns the budget?"), 200).files
    ['notes.md']
    """

    text: str
    files: list[str]


def size_in_json(value: object) -> int:
    """Count the bytes that something takes in a request.

    >>> size_in_json("Café"), size_in_json(["a", "b"])
    (11, 10)
    """
    return len(json.dumps(value))


def excerpts_of(best_first: Sequence[Evidence], room: int) -> Excerpts:
    """Take the best pieces for as long as they fit in `room` bytes, and write each passage's under its place.

    >>> print(excerpts_of(evidence_for("Who owns the budget?"), 60).text)
    [notes.md:3] Notes
    Maria owns the budget.
    """
    chosen: dict[Hit, list[Stretch]] = {}
    likely = [each for each in best_first[:MOST_CONSIDERED] if best_first[0].score - each.score < FAR_BELOW]
    for hit, stretches in _candidates(likely):
        wider = chosen | {hit: [*chosen.get(hit, ()), *stretches]}
        if size_in_json(_written(wider)) <= room:
            chosen = wider
    return Excerpts(_written(chosen), sorted({hit.path for hit in chosen}))


def _candidates(best_first: Sequence[Evidence]) -> list[tuple[Hit, list[Stretch]]]:
    """List what might be shown, the most wanted first."""
    found = [(each.passage.hit, _standing_alone(each)) for each in best_first]
    for hit, stretches in found[:1]:
        start, end = stretches[0]
        before = [piece for piece in pieces(hit) if piece[1] <= start]
        after = [piece for piece in pieces(hit) if piece[0] >= end]
        found[BEFORE_NEIGHBOURS:BEFORE_NEIGHBOURS] = [(hit, [piece]) for piece in after[:1] + before[-1:]]
    return found


def _standing_alone(evidence: Evidence) -> list[Stretch]:
    r"""Give a piece, and then what it would mislead without: a row needs its group's label and its table's scale.

    >>> _ = Path("a.md").write_text("In millions:\n\n| Item | 2022 |\n|---|---|\n| Assets | |\n| Cash | 9 |")
    >>> best = evidence_for("cash in 2022")[0]
    >>> [best.passage.hit.text[start:end] for start, end in _standing_alone(best)]
    ['| Cash | 9 |', '| Assets | |', 'In millions:']
    """
    hit, lookup = evidence.passage.hit, evidence.lookup
    focus = evidence.span.start if evidence.span else evidence.start
    stretches = [completed(hit, evidence.start, evidence.end, focus)]
    if lookup:
        lines_above = list(re.finditer(".+", hit.text[: evidence.start]))[::-1]
        for words in filter(None, (lookup.row.group.lower(), lookup.scale)):
            stretches += [line.span() for line in lines_above if words in line[0].lower()][:1]
    return stretches


def _written(chosen: dict[Hit, list[Stretch]]) -> str:
    """Write the chosen parts of each passage."""
    return "\n\n".join(_entry(hit, stretches) for hit, stretches in chosen.items())


def _entry(hit: Hit, stretches: Sequence[Stretch]) -> str:
    r"""Write parts of a passage under their place and section, and rows under their header.

    >>> hit = Hit("a.pdf", 2, 7, 9, "Rent | 40\nTea | 2\nTax | 9", section="Costs", header="Item | 2021")
    >>> print(_entry(hit, [(18, 25), (0, 9)]))
    [a.pdf p.2:7-9] Costs
    Item | 2021
    Rent | 40
    …
    Tax | 9
    """
    runs = _joined(hit.text, stretches)
    text = f"\n{GAP}\n".join(hit.text[start:end] for start, end in runs)
    place = hit.part(runs[0][0], runs[-1][1])
    lines = [f"[{place}] {one_line(hit.section, LONGEST_SECTION)}".strip()]
    if CELL_BREAK in text and hit.header not in text:
        lines.append(hit.header)
    return "\n".join([*lines, text])


def _joined(text: str, stretches: Sequence[Stretch]) -> list[Stretch]:
    """Put stretches in order, and join those that only white space parts.

    >>> _joined("One. Two. Three. Four.", [(17, 22), (5, 9), (0, 4)])
    [(0, 9), (17, 22)]
    """
    runs: list[Stretch] = []
    for start, end in sorted(stretches):
        if runs and not text[runs[-1][1] : start].strip():
            runs[-1] = (runs[-1][0], max(end, runs[-1][1]))
        else:
            runs.append((start, end))
    return runs
