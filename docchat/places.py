"""Places in documents, and citations of them."""

from dataclasses import dataclass
from typing import Any, Literal

SYMBOLS = {"verified": "✓", "unquoted": "○", "failed": "✗"}
UNSURE_SYMBOL = "≈"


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
        return self.path + self.after_path

    @property
    def after_path(self) -> str:
        """The page and lines, as they are written after the path."""
        page = f" p.{self.page}" if self.page else ""
        line = f":{self.line}" if self.line else ""
        end = f"-{self.end_line}" if self.line and self.end_line and self.end_line != self.line else ""
        return f"{page}{line}{end}"


@dataclass(frozen=True)
class Citation:
    """A cited place after its check. `version` is the file's at the time.

    `reason` says why it failed or, if it did not, what to bear in mind. A computed result has the `query` that gave
    it, as a slash command, and that query's whole `result`.

    >>> Citation(Place("notes.md", line=12, end_line=12), "unquoted").as_json()
    {'path': 'notes.md', 'line': 12, 'end_line': 12, 'page': None, 'quote': None, 'status': 'unquoted'}
    """

    place: Place
    status: Literal["verified", "unquoted", "failed"]
    reason: str = ""
    version: str = ""
    query: str = ""
    result: str = ""

    @property
    def note(self) -> str:
        """What a reader should know of a citation that did not fail: that it is from OCR, or from a query."""
        if self.query:
            return f"computed by {self.query}"
        return "" if self.status == "failed" else self.reason

    def symbol(self, is_unsure: bool = False) -> str:
        """Give the sign of its check. A true quote gets no tick in an answer that is unsure."""
        if is_unsure and self.status == "verified":
            return UNSURE_SYMBOL
        return SYMBOLS[self.status]

    def brief(self, is_unsure: bool = False) -> str:
        """Give its sign and its page or line, for a row that already names the file.

        >>> Citation(Place("a.md", line=3), "verified").brief(), Citation(Place("a.pdf", 2), "verified").brief(True)
        ('✓ line 3', '≈ p.2')
        """
        within = self.place.after_path
        if within.startswith(":"):
            within = f" line {within[1:]}"
        return self.symbol(is_unsure) + within

    def as_json(self) -> dict[str, Any]:
        """Give the public JSON form."""
        place = self.place
        public = {
            "path": place.path,
            "line": place.line,
            "end_line": place.end_line,
            "page": place.page,
            "quote": place.quote,
            "status": self.status,
        }
        if self.note:
            public["note"] = self.note
        return public
