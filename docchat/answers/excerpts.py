"""The best evidence for a question, packed for a model to read: as many sentences and rows as a small room holds."""

import json
import re
from collections.abc import Sequence
from typing import NamedTuple

from docchat.answers.evidence import Evidence
from docchat.answers.extent import completed, pieces
from docchat.documents.notation import CELL_BREAK, cut_out
from docchat.places import Place
from docchat.search.names import pattern
from docchat.search.passages import SECTION_BREAK, Hit
from docchat.search.topic import Topic
from docchat.utils.text import one_line

MOST_CONSIDERED = 12
# A piece that scores this far below the best is seldom the answer, and only costs tokens.
FAR_BELOW = 3
MOST_FILES_NAMED = 3
LONGEST_SECTION = 50
LONGEST_TABLE_START = 400
WORDS_BEFORE_A_NAME, WORDS_AFTER_A_NAME = 2, 6
GAP = "…"
_TABLE_BELOW = re.compile(rf"\s*(?:.*{re.escape(CELL_BREAK.strip())}.*(?:\n|$))+")
Stretch = tuple[int, int]
"""The start and the end of some of a passage's characters."""
Choice = dict[Hit, list[Stretch]]


class Excerpts(NamedTuple):
    """Parts of passages as one text, and the files that they come from.

    >>> excerpts_of(Topic("budget", corpus_of()), evidence_for("budget"), 200).files
    ['notes.md']
    """

    text: str
    files: list[str]


def excerpts_of(topic: Topic, best_first: Sequence[Evidence], room: int) -> Excerpts:
    """Take the best pieces for as long as they fit in `room` bytes of JSON, and write them by file and passage.

    >>> print(excerpts_of(Topic("budget", corpus_of()), evidence_for("budget"), 60).text)
    File notes.md
    [3] Notes
    Maria owns the budget.
    """
    chosen: Choice = {}
    likely = [each for each in best_first[:MOST_CONSIDERED] if best_first[0].score - each.score < FAR_BELOW]
    for hit, stretches in _candidates(likely):
        wider = chosen | {hit: [*chosen.get(hit, ()), *stretches]}
        if len(json.dumps(_written(topic, wider))) <= room:
            chosen = wider
    return Excerpts(_written(topic, chosen), sorted({hit.path for hit in chosen}))


def names_alone(topic: Topic) -> Excerpts:
    """Say only which few files a question names, so that a model can look in those at once.

    >>> from docchat.search.topic import understand
    >>> names_alone(understand(corpus_of(), "Does Acme keep bees?", local_models())).text
    'No passage answers. Look in:\\nFile contracts/Acme MSA.txt'
    """
    if not 0 < len(topic.paths) <= MOST_FILES_NAMED:
        return Excerpts("", [])
    lines = [line for path in sorted(topic.paths) for line in (f"File {path}", *_introductions(topic, path, ""))]
    return Excerpts("\n".join(["No passage answers. Look in:", *lines]), [])


def _candidates(best_first: Sequence[Evidence]) -> list[tuple[Hit, list[Stretch]]]:
    """List what might be shown, the most wanted first."""
    found = [(each.passage.hit, _standing_alone(each)) for each in best_first]
    for hit, ((_, end), *_) in found[:1]:
        # What follows the best piece is often its figure or its exception, so it comes third.
        found[2:2] = [(hit, [piece]) for piece in pieces(hit) if piece[0] >= end][:1]
    return found


def _standing_alone(evidence: Evidence) -> list[Stretch]:
    r"""Give a piece with what it needs. A row needs its group's label and its scale, and a table's lead-in some rows.

    >>> _ = Path("a.md").write_text("Funds, in millions:\n\n| Item | 2022 |\n|---|---|\n| Assets | |\n| Cash | 9 |")
    >>> for question in ("cash in 2022", "funds"):
    ...     best = evidence_for(question)[0]
    ...     print([best.passage.hit.text[start:end] for start, end in _standing_alone(best)])
    ['| Cash | 9 |', '| Assets | |', 'Funds, in millions:']
    ['Funds, in millions:\n\n| Item | 2022 |\n|---|---|\n| Assets | |\n| Cash | 9 |']
    """
    hit, lookup = evidence.passage.hit, evidence.lookup
    focus = evidence.span.start if evidence.span else evidence.start
    start, end = completed(hit, evidence.start, evidence.end, focus)
    if not lookup:
        if CELL_BREAK not in evidence.text and (table := _TABLE_BELOW.match(hit.text, end)):
            whole_rows = hit.text.rfind("\n", end, end + LONGEST_TABLE_START)
            end = table.end() if len(table[0]) <= LONGEST_TABLE_START else max(end, whole_rows)
        return [(start, end)]
    stretches = [(start, end)]
    lines_above = list(re.finditer(".+", hit.text[:start]))[::-1]
    for words in filter(None, (lookup.row.group.lower(), lookup.scale)):
        stretches += [line.span() for line in lines_above if words in line[0].lower()][:1]
    return stretches


def _written(topic: Topic, chosen: Choice) -> str:
    """Write the chosen parts of each passage, with each file's name once."""
    files: dict[str, list[str]] = {}
    for hit, stretches in chosen.items():
        files.setdefault(hit.path, []).append(_entry(hit, stretches))
    parts = []
    for path, entries in files.items():
        body = "\n".join(entries)
        parts.append("\n".join([f"File {path}", *_introductions(topic, path, body), body]))
    return "\n\n".join(parts)


def _introductions(topic: Topic, path: str, shown: str) -> list[str]:
    """Quote where a document's opening gives the question's names, since its clauses only say "you" or "the Lender".

    >>> _ = Path("loan.txt").write_text('This loan is made by Zenith Bank, of Leeds ("Lender"), to Al Poe.')
    >>> from docchat.search.topic import understand
    >>> _introductions(understand(corpus_of(), "What does Zenith charge?", local_models()), "loan.txt", "2%")
    ['It opens with: …made by Zenith Bank, of Leeds ("Lender"), to Al…']
    """
    opening = " ".join(topic.whole.front_of(path).opening.split())
    phrases: list[str] = []
    for name in topic.names:
        word = pattern(name.word)
        if not word.search(" ".join([path, shown, *phrases]).replace("_", " ")) and (found := word.search(opening)):
            before = opening[: found.start()].split()[-WORDS_BEFORE_A_NAME:]
            phrases.append(" ".join(before + opening[found.start() :].split()[: WORDS_AFTER_A_NAME + 1]))
    return [f"It opens with: {GAP}{GAP.join(phrases)}{GAP}"] if phrases else []


def _entry(hit: Hit, stretches: Sequence[Stretch]) -> str:
    r"""Write parts of a passage under their place and section, and rows under their header.

    >>> hit = Hit("a.pdf", 2, 7, 9, "Rent | 40\nTea | 2\nTax | 9", section="Costs", header="Item | 2021")
    >>> print(_entry(hit, [(18, 25), (0, 9)]))
    [p.2:7-9] Costs
    Item | 2021
    Rent | 40
    …
    Tax | 9
    """
    runs = _joined(hit.text, stretches)
    lines = f"\n{GAP}\n".join(cut_out(hit.text, start, end) for start, end in runs).split("\n")
    first_row = next((at for at, line in enumerate(lines) if CELL_BREAK in line), None)
    if first_row is not None:
        header = hit.header.split("\n")
        lines[first_row:] = header + [line for line in lines[first_row:] if line not in header]
    part = hit.part(runs[0][0], runs[-1][1])
    place = str(Place("", part.page, part.line, part.end_line)).lstrip(" :")
    section = one_line(hit.section.rpartition(SECTION_BREAK)[2], LONGEST_SECTION)
    return "\n".join(line.rstrip() for line in [f"[{place}] {section}", *lines] if line.strip())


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
