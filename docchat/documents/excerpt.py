"""The two copies of a part of a document: the bare text for the user, and numbered lines for the model."""

from collections.abc import Iterator

from docchat.documents.document import Document
from docchat.documents.outlines.contents import fitted_contents, headline
from docchat.documents.ranges import Part, blocks_of
from docchat.utils.limits import MEGABYTE
from docchat.utils.text import count, one_line
from docchat.utils.tokens import estimate, head

FOOTER_TOKENS = 40
QUICK_TO_COUNT = 8 << 20
FEWEST_SECTIONS = 3
OUTLINE_SHARE = 0.6
FRONT_MATTER_SHARE = 0.2
"""Pages before the first section are a cover and contents only if they are no more of the document than this."""
FEWEST_TOKENS_SHOWN = 8
MOST_CHARACTERS_A_TOKEN = 4
TITLES_WIDTH, TITLE_WIDTH = 600, 40
_CUT = "(cut; "


def bare_text(document: Document, part: Part) -> Iterator[str]:
    r"""Stream a part's text, with an empty line between pages and its name above each whole sheet.

    >>> slides = Document(workspace.file("notes.md"), "slides", ["a\nb", "", "c"], paged=True)
    >>> "".join(bare_text(slides, Part(1, 2, 3)))
    'b\n\nc'
    """
    previous = None
    for block in blocks_of(document, part):
        text = block.text
        if document.titles and block.page and block.first_line == 1 and not part.line:
            text = f"# {document.titles[block.page - 1]}\n{text}".removesuffix("\n")
        if text or not block.page:
            if previous:
                text = ("\n" if block.page == previous.page else "\n\n") + text
            yield text
            previous = block


def outline_and_opening(document: Document, whole: Part, room: int) -> str:
    r"""Give a model a whole document if it fits, and else its outline, from which to choose a range, and its opening.

    >>> clauses = (f"{number}. Clause {number}.\n" + "It is agreed. " * 30 for number in range(1, 5))
    >>> _ = Path("lease.txt").write_text("LEASE\n\n" + "\n".join(clauses))
    >>> print(outline_and_opening(library.open("lease.txt"), Part(), 200))
    LEASE
    Outline (where each section starts):
    3 1. Clause 1
    5 2. Clause 2
    7 3. Clause 3
    9 4. Clause 4
    Opening:
    1:LEASE
    3:1. Clause 1.
    4:It is agreed...
    (cut; 10 lines in all; go on with range "4@...-")
    """
    text = numbered_text(document, whole, room)
    if not text.rpartition("\n")[2].startswith(_CUT) or document.kind == "sheets":
        return text
    sections = document.structure.sections
    if len(sections) < FEWEST_SECTIONS:
        return text
    contents = fitted_contents(sections, int(room * OUTLINE_SHARE))
    label, first_page = "Opening:", sections[0].page or 1
    if document.kind == "pdf" and 0 < first_page - 1 <= document.page_count * FRONT_MATTER_SHARE:
        label = f"Opening, after the front pages up to p.{first_page - 1}:"
        whole = whole._replace(page=first_page)
    top = "\n".join(filter(None, [headline(document), "Outline (where each section starts):", contents, label]))
    return f"{top}\n{numbered_text(document, whole, room - estimate(top) - 1)}"


def numbered_text(document: Document, part: Part, room: int) -> str:
    r"""Number a part's lines until `room` tokens are spent, and then say which range comes next.

    >>> pages = ["pay\n\n" + "9" * 500, "tax"]
    >>> book = Document(workspace.file("sales.csv"), "sheets", pages, paged=True, titles=["Pay", "Tax"])
    >>> print(numbered_text(book, Part(1, None, 2), 65))
    Sheets: p.1 Pay, p.2 Tax
    [p.1 Pay]
    1:pay
    3:99...9
    (cut; 2 pages in all; go on with range "p.1:3@...-p.2")
    """
    shown = []
    if len(document.titles) > 1 and document.kind == "sheets":
        sheets = ", ".join(f"p.{page} {title}" for page, title in enumerate(document.titles, 1))
        shown.append(head(f"Sheets: {one_line(sheets, TITLES_WIDTH)}", room // 4))
    left = room - FOOTER_TOKENS - estimate("".join(shown))
    has_text = False
    for page, number, label, line in _labelled_lines(document, part):
        cost = estimate(label + line[: room * MOST_CHARACTERS_A_TOKEN] + "\n")
        if cost > left:
            # A line that would fill much of the next call too is split here, and a short one waits for it.
            column = part.column if (page, number) == (part.page, part.line) else 0
            if not has_text or cost > room // 2:
                kept = head(line, max(left - estimate(label), FEWEST_TOKENS_SHOWN))
                shown.append(label + kept)
                column += len(kept)
            rest = part._replace(page=page, line=number, column=column)
            return "\n".join([*shown, f'{_CUT}{_extent(document)} in all; go on with range "{rest}")'])
        shown.append(label + line)
        left -= cost
        has_text = True
    if not has_text:
        shown.append("(no text)")
    pages_shown = (part.end_page or 1) - (part.page or 1) + 1
    if part.line or part.end_line or pages_shown < document.page_count:
        shown.append(f"({_extent(document)} in all)")
    return "\n".join(shown)


def _labelled_lines(document: Document, part: Part) -> Iterator[tuple[int | None, int, str, str]]:
    """Yield the page, number, label and text of each line that is not blank; a label may head a page.

    >>> next(_labelled_lines(library.open("notes.md"), Part(line=2)))
    (None, 3, '3:', 'The launch is on 4 March. Maria owns the budget.')
    """
    page = None
    for block in blocks_of(document, part):
        for number, line in enumerate(block.text.split("\n"), block.first_line):
            if not line or line.isspace():
                continue
            label = f"{number}:"
            if block.page and block.page != page:
                page = block.page
                title = f" {one_line(document.titles[page - 1], TITLE_WIDTH)}" if document.titles else ""
                label = f"[p.{page}{title}]\n{label}"
            yield page, number, label, line


def _extent(document: Document) -> str:
    """Say how long a document is, without reading a huge one to its end.

    >>> _extent(library.open("notes.md"))
    '4 lines'
    """
    if document.page_count > 1:
        return count(document.page_count, "page")
    if document.entry.size > QUICK_TO_COUNT and not document.paged:
        return f"{document.entry.size / MEGABYTE:,.0f} MB"
    return count(document.line_count(), "line")
