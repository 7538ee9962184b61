"""A document's decimal mark, which tells what "12,400" means in one of its tables."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from docchat.documents.document import Document
from docchat.tables.infer.numbers import read_number
from docchat.tables.printed.drafts import TableDraft, has_amount

AGREEMENT = 0.9
"""The share of the amounts that show a mark which must show the same one."""
# Only a currency, a scale or a percent sign tells an amount in a sentence from a section's number or a date.
_AMOUNT_IN_PROSE = re.compile(
    r"[$€£¥] ?\d[\d.,]*\d|(?<![\d.,])\d[\d.,]*\d(?= ?(?:[%€]|[Mm]illi|[Bb]illion|Mio|Mrd|per ?cent))"
)
# Where a comma is the decimal mark, dollars and pounds are not given to three places.
_GROUPED_MONEY = re.compile(r"[$£][ (]*\d{1,3},\d{3}\)?")


def decimal_mark(document: Document, drafts: Sequence[TableDraft]) -> str:
    """Give the mark that a document's tables show or else its sentences, if either do.

    >>> _ = Path("a.md").write_text("Der Umsatz stieg um 4,5 %, siehe 3.2.")
    >>> decimal_mark(library.open("a.md"), [TableDraft("", [], [["Umsatz", "1.020"]], None)])
    ','
    """
    cells = (cell for draft in drafts for row in draft.rows for cell in row[1:] if has_amount([cell]))
    in_prose = (amount for block in document.blocks() for amount in _AMOUNT_IN_PROSE.findall(block.text))
    return _shown_by(cells) or _shown_by(in_prose)


def _shown_by(amounts: Iterable[str]) -> str:
    """Give the mark that nearly all agree on, of the amounts that cannot be read with the other.

    >>> [_shown_by([amount]) for amount in ("0.434", "1.234.567", "$12,400", "12,400")]
    ['.', ',', '.', '']
    """
    marks: Counter[str] = Counter()
    for amount in amounts:
        possible = ["."] if _GROUPED_MONEY.fullmatch(amount) else list(read_number(amount))
        if len(possible) == 1:
            marks.update(possible)
    return next((mark for mark, seen in marks.items() if seen >= marks.total() * AGREEMENT), "")
