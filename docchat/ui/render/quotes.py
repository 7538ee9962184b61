"""How a citation is shown: the verdict on it, and the code that it quotes."""

import re
import textwrap
from itertools import islice
from typing import NamedTuple

from rich.style import Style

from docchat.documents import Library
from docchat.events import Match
from docchat.places import Citation, Place
from docchat.ui.render.lines import lexer_for
from docchat.ui.themes import Palette
from docchat.utils.text import clean, one_line

MOST_CODE_LINES = 40
SHORTEST_PATH = 12
_CODE_FILE = re.compile(
    r"\.(pyi?|[cm]?jsx?|tsx?|go|rs|java|kt|scala|swift|c|h|cc|cpp|hpp|cs|rb|php|lua|pl|r|jl|dart|exs?|hs|zig"
    r"|sh|bash|ps1|sql|css|scss|vue|json|ya?ml|toml|ini|cfg|tf|proto)$|(^|/)(Makefile|Dockerfile)$",
    re.IGNORECASE,
)


class Badge(NamedTuple):
    """The symbol, words and colour that say how far a citation can be relied on."""

    symbol: str
    words: str
    style: Style


def verdict_on(citation: Citation, match: Match | None, palette: Palette) -> Badge:
    """Judge a citation of an answer that is this sure. A true quote that may not be the answer gets no tick.

    >>> citation = Citation(Place("a.md", quote="Fees are due."), "verified")
    >>> [verdict_on(citation, match, Palette())[:2] for match in ("sure", "unsure")]
    [('✓', 'verified'), ('≈', 'closest passage')]
    """
    if citation.status == "verified" and match == "unsure":
        return Badge(citation.symbol(is_unsure=True), "closest passage", palette.muted)
    words: str = citation.status
    if remark := citation.note or citation.reason:
        words += f": {one_line(remark)}"
    style = {"verified": palette.success, "unquoted": palette.warning, "failed": palette.error}[citation.status]
    return Badge(citation.symbol(), words, style)


def short_place(place: Place, width: int) -> str:
    """Name a place on one line. A long path loses its middle, since names often differ at either end.

    >>> short_place(Place("contracts/Master services agreement, Acme.pdf", 3), 30)
    'contracts/Mas…nt, Acme.pdf p.3'
    """
    path, within = clean(place.path).replace("\n", " "), place.after_path
    room = max(SHORTEST_PATH, width - len(within))
    if len(path) > room:
        path = f"{path[: room // 2]}…{path[-(room - room // 2 - 1) :]}"
    return path + within


def is_code(citation: Citation) -> bool:
    """Tell whether a citation truly quotes a file of source code or settings.

    >>> [is_code(Citation(Place(path, quote="x = 1"), "verified")) for path in ("a.py", "a.md")]
    [True, False]
    """
    return citation.status == "verified" and bool(citation.place.quote and _CODE_FILE.search(citation.place.path))


def quoted_code(library: Library, citation: Citation) -> str:
    """Give a quote of several lines as its file has them, or "" if it is of one line or the file has changed.

    >>> from docchat.citations import check_all
    >>> [citation] = check_all(library, '[src/cart.py:1 "def shipping(cents): return 0"]')
    >>> print(quoted_code(library, citation))
    def shipping(cents):
        return 0 if cents >= 5000 else 499
    """
    place = citation.place
    lexer_for(place.path)  # It is slow to load, and drawing will need it.
    if not (place.line and place.end_line and place.end_line > place.line):
        return ""
    document = library.open(place.path)
    if document.entry.version != citation.version:
        return ""
    lines = islice(document.lines(place.page, place.line), min(MOST_CODE_LINES, place.end_line - place.line + 1))
    return textwrap.dedent("\n".join(line for _, line in lines))
