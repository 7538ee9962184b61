"""What a comparison finds."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from docchat.places import Place

ChangeKind = Literal["changed", "added", "removed", "moved"]


class Stretch(NamedTuple):
    """Some words of a redline, and what became of them. Its text begins with any space that parts it from the last.

    >>> Stretch("removed", " thirty").fate
    'removed'
    """

    fate: Literal["kept", "removed", "added"]
    text: str


class Side(NamedTuple):
    """The words that one of the two documents has, and where.

    >>> Side(Place("a.pdf", 2, 7), "Rent is due.").as_json()
    {'path': 'a.pdf', 'page': 2, 'line': 7, 'text': 'Rent is due.'}
    """

    place: Place
    text: str

    def as_json(self) -> dict[str, Any]:
        """Give the public JSON form."""
        return {"path": self.place.path, "page": self.place.page, "line": self.place.line, "text": self.text}


class Change(NamedTuple):
    """One difference. `within` names the clause, sheet or column that it lies in, if that is known.

    >>> Change("added", None, Side(Place("b.md", line=3), "No pets."), [Stretch("added", "No pets.")]).as_json()
    {'change': 'added', 'before': None, 'after': {'path': 'b.md', 'page': None, 'line': 3, 'text': 'No pets.'}}
    """

    kind: ChangeKind
    before: Side | None
    after: Side | None
    redline: Sequence[Stretch]
    within: str = ""

    def as_json(self) -> dict[str, Any]:
        """Give the public JSON form."""
        return {
            "change": self.kind,
            "before": self.before and self.before.as_json(),
            "after": self.after and self.after.as_json(),
        }


@dataclass
class Comparison:
    """The changes, in the order of the second document. `asides` are no changes, but a careful reader wants them.

    >>> Comparison(notices=["a.pdf p.2 has no text"]).changes
    []
    """

    changes: list[Change] = field(default_factory=list)
    asides: list[tuple[Place, str]] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    left_behind: int = 0
    """How many references still have the old number of a clause that was renumbered."""
    is_whole: bool = True
    """Whether every part of both documents could be read."""


def removal(side: Side, within: str = "") -> Change:
    """Make the change for words that only the first document has.

    >>> removal(Side(Place("a.md"), "No pets.")).redline
    [Stretch(fate='removed', text='No pets.')]
    """
    return Change("removed", side, None, [Stretch("removed", side.text)], within)


def addition(side: Side, within: str = "") -> Change:
    """Make the change for words that only the second document has.

    >>> addition(Side(Place("b.md"), "No pets.")).before is None
    True
    """
    return Change("added", None, side, [Stretch("added", side.text)], within)
