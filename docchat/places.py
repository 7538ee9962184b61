"""Places in documents, and citations of them."""

from dataclasses import dataclass
from typing import Any, Literal


@dataclass(frozen=True)
class Place:
    """A file, narrowed to a page, lines or words. Lines count from 1, and afresh on each page.

    >>> print(Place("cart.py", line=10, end_line=14), Place("a.pdf", page=3), Place("pay.xlsx", 2, 14))
    cart.py:10-14 a.pdf p.3 pay.xlsx p.2:14
    """

    path: str
    page: int | None = None
    line: int | None = None
    end_line: int | None = None
    quote: str | None = None

    def __str__(self) -> str:
        """Write the place as citations and /cat do."""
        page = f" p.{self.page}" if self.page else ""
        line = f":{self.line}" if self.line else ""
        end = f"-{self.end_line}" if self.line and self.end_line and self.end_line != self.line else ""
        return f"{self.path}{page}{line}{end}"


@dataclass(frozen=True)
class Citation:
    """A cited place after its check. `reason` says why it failed; `version` is the file's at the time.

    >>> Citation(Place("notes.md", line=12, end_line=12), "unquoted").as_json()
    {'path': 'notes.md', 'line': 12, 'end_line': 12, 'page': None, 'quote': None, 'status': 'unquoted'}
    """

    place: Place
    status: Literal["verified", "unquoted", "failed"]
    reason: str = ""
    version: str = ""

    def as_json(self) -> dict[str, Any]:
        """Give the public JSON form."""
        place = self.place
        return {
            "path": place.path,
            "line": place.line,
            "end_line": place.end_line,
            "page": place.page,
            "quote": place.quote,
            "status": self.status,
        }
