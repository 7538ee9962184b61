"""A comparison as text: a redline that reads without colour, with the places and marks that a screen adds to it."""

from collections import Counter
from collections.abc import Sequence
from typing import get_args

from docchat.compare.changes import Change, ChangeKind, Comparison, Stretch
from docchat.events import Mark
from docchat.places import Place
from docchat.utils.text import count
from docchat.utils.tokens import cut_middle, estimate

KEPT_CHARACTERS = 90
"""Of unchanged text, on each side of an edit."""
LONGEST_FOR_MODEL = 200
"""The tokens of one change's redline, when not all the changes fit whole."""
LAST_LINE_TOKENS = 70
INDENT = "  "
_BRACKETS = {"removed": ("[-", "-]"), "added": ("{+", "+}")}


class Report:
    """The lines that show a comparison. `places` and `marks` go by the index of a line.

    >>> from docchat.compare.changes import Side, removal
    >>> report = Report("a.md", "b.md", Comparison([removal(Side(Place("a.md", line=3), "No pets."), "clause 2")]))
    >>> print(report.text)
    a.md → b.md: 1 removed
    <BLANKLINE>
    Removed (clause 2)
    - a.md:3
      [-No pets.-]
    >>> report.marks[4], str(report.places[4])
    ((Mark(start=2, end=14, kind='removed'),), 'a.md:3')
    """

    def __init__(self, before: str, after: str, comparison: Comparison) -> None:
        """Write the lines."""
        self._comparison = comparison
        self._lines = [f"{before} → {after}: {_tally(comparison.changes) or _nothing_found(comparison)}"]
        self._entries: list[list[str]] = []
        self.places: dict[int, Place] = {}
        self.marks: dict[int, tuple[Mark, ...]] = {}
        for change in comparison.changes:
            self._add_change(change)
        if comparison.asides:
            self._lines += ["", "References to renumbered clauses"]
        for place, aside in comparison.asides:
            self._add(f"{INDENT}{place}: {aside}", place)
        self.text = "\n".join(self._lines)

    def for_model(self, room: int) -> str:
        """Give as many changes as fit in a number of tokens, and say which were left out."""
        if estimate(self.text) <= room:
            return self.text
        shown = self._lines[:1]
        room -= estimate(shown[0]) + LAST_LINE_TOKENS
        for *heading, redline in self._entries:
            entry = "\n".join([*heading, cut_middle(redline, LONGEST_FOR_MODEL)])
            room -= estimate(entry) + 1
            if room < 0:
                break
            shown.append(entry)
        left_out = []
        if rest := self._comparison.changes[len(shown) - 1 :]:
            left_out.append(f"the last {count(len(rest), 'change')} ({_tally(rest)})")
        if self._comparison.asides:
            left_out.append(f"{count(len(self._comparison.asides), 'note')} on references to renumbered clauses")
        what = " and ".join(left_out) or "the middle of long changes"
        return "\n".join([*shown, f"(Left out to fit: {what}. Say so; the user's /compare shows all.)"])

    def _add_change(self, change: Change) -> None:
        """Add a heading, a line that opens each side, and the redline."""
        self._lines.append("")
        start = len(self._lines)
        heading = change.kind.capitalize()
        self.marks[start] = (Mark(0, len(heading), "heading"),)
        self._lines.append(f"{heading} ({change.within})" if change.within else heading)
        for sign, side in (("-", change.before), ("+", change.after)):
            if side:
                self._add(f"{sign} {side.place}", side.place)
        line, self.marks[len(self._lines)] = written(change.redline)
        self._add(line, self.places[len(self._lines) - 1])
        self._entries.append(self._lines[start:])

    def _add(self, line: str, place: Place) -> None:
        """Add a line that opens a place."""
        self.places[len(self._lines)] = place
        self._lines.append(line)


def written(redline: Sequence[Stretch]) -> tuple[str, tuple[Mark, ...]]:
    """Write a redline with brackets round its edits, and say where those are.

    >>> written([Stretch("kept", " Pay in"), Stretch("removed", " 30"), Stretch("added", " 60")])[0]
    '  Pay in [-30-]{+60+}'
    """
    line, marks = INDENT, []
    for at, (fate, text) in enumerate(redline):
        if not at and text.strip():
            text = text.lstrip()
        if fate == "kept":
            line += _shortened(text, at > 0 or len(redline) == 1, at < len(redline) - 1 or len(redline) == 1)
            continue
        takes_a_place = at and redline[at - 1].fate == "removed"
        if text.startswith(" ") and at and not takes_a_place:
            line += " "
        opening, closing = _BRACKETS[fate]
        start = len(line)
        line += opening + text.removeprefix(" ") + closing
        marks.append(Mark(start, len(line), fate))
    return line, tuple(marks)


def _shortened(text: str, keeps_start: bool, keeps_end: bool) -> str:
    """Cut long unchanged text down to the ends that lie beside edits, at spaces where it has them.

    >>> _shortened("word " * 60 + "end", False, True)[:12], _shortened("short", True, True)
    ('… word word ', 'short')
    """
    if len(text) <= KEPT_CHARACTERS * (keeps_start + keeps_end + 1):
        return text
    parts = ["…"]
    if keeps_start:
        parts.insert(0, text[:KEPT_CHARACTERS].rsplit(" ", 1)[0])
    if keeps_end:
        parts.append(text[-KEPT_CHARACTERS:].split(" ", 1)[-1])
    return " ".join(parts)


def _tally(changes: Sequence[Change]) -> str:
    """Count the changes of each kind.

    >>> _tally([Change(kind, None, None, []) for kind in ("moved", "added", "added")])
    '2 added, 1 moved'
    """
    counts = Counter(change.kind for change in changes)
    return ", ".join(f"{counts[kind]:,} {kind}" for kind in get_args(ChangeKind) if counts[kind])


def _nothing_found(comparison: Comparison) -> str:
    """Say that nothing changed, but not of parts that could not be read.

    >>> _nothing_found(Comparison()), _nothing_found(Comparison(is_whole=False))
    ('no changes', 'no changes in the parts that could be read')
    """
    return "no changes" if comparison.is_whole else "no changes in the parts that could be read"
