"""The outline tool."""

from typing import Annotated

from docchat.places import Place
from docchat.tools.base import Argument, Result, require_safe, tool
from docchat.tools.context import current
from docchat.utils.tokens import estimate, head
from docchat.workspace import Listing, select

NOTICE_TOKENS = 120


@tool(mcp=True)
def outline(path: Annotated[str, Argument("path")] = ".") -> Result:
    r"""List a file's sections or a folder's titles.

    >>> _ = Path("lease.txt").write_text("LEASE\nDated 4 May 2021\n\n1. Rent. It is due monthly.\n\n1.1 Late Fees")
    >>> result = outline("lease.txt")
    >>> print(result)
    LEASE · 2021-05-04
    4  1. Rent
    6    1.1 Late Fees
    >>> result.data[0], str(result.places[1])
    ({'title': '1. Rent', 'level': 1, 'page': None, 'line': 4}, 'lease.txt:4')
    >>> print(outline("**/*.txt"))
    2 files: 2 txt
    contracts/Acme MSA.txt: Master services agreement
    lease.txt: LEASE · 2021-05-04
    """
    require_safe(path)
    context = current()
    listing = select(context.folder.workspace, path, context.job)
    if listing.is_one_file:
        return _of_file(path)
    return _of_folder(listing)


def _of_file(path: str) -> Result:
    """List a document's sections under its title.

    >>> _of_file("sales.csv").notices
    ('sales.csv has no headings.',)
    >>> _ = Path("long.md").write_text("# Minutes\\n" + "Nothing was decided.\\n" * 250_000)
    >>> _of_file("long.md").notices
    ('Headings were looked for in the first 4 MB only.',)
    """
    from docchat.documents.document import STRUCTURE_LIMIT
    from docchat.documents.outlines.contents import contents_lines, fitted_contents, headline, sections_of

    context = current()
    document = context.folder.library.open(path, context.job)
    sections = sections_of(document)
    notices = [f"{document.path} {gap}" for gap in document.gaps]
    if not sections:
        notices.append(f"{document.path} has no headings.")
    if document.is_outlined_in_part:
        notices.append(f"Headings were looked for in the first {STRUCTURE_LIMIT >> 20} MB only.")
    top = headline(document) or document.path
    places = {row: Place(document.path, section.page, section.line) for row, section in enumerate(sections, 1)}
    return Result(
        "\n".join([top, *contents_lines(sections)]),
        f"{top}\n{fitted_contents(sections, context.room - NOTICE_TOKENS - estimate(top))}".rstrip(),
        notices=tuple(notices),
        data=[section._asdict() for section in sections],
        places={0: Place(document.path), **places},
    )


def _of_folder(listing: Listing) -> Result:
    """List a folder's documents under the counts of their types.

    >>> for number in range(400):
    ...     _ = Path(f"src/{number:04}.md").write_text("# Minutes of the board")
    >>> _of_folder(select(workspace, "src")).for_model.splitlines()[-1]
    '(... of 401 shown; narrow it with a subfolder or a glob)'
    """
    from docchat.documents.outlines.overview import overview

    context = current()
    found = overview(context.folder.library, listing, context.job)
    text = "\n".join([found.counts, *found.lines])
    for_model = head(text, context.room - NOTICE_TOKENS)
    if len(for_model) < len(text):
        shown = for_model.split("\n")[1:-1]
        note = f"({len(shown):,} of {len(found.lines):,} shown; narrow it with a subfolder or a glob)"
        for_model = "\n".join([found.counts, *shown, note])
    return Result(
        text,
        for_model,
        notices=tuple(found.notices),
        data=[document._asdict() for document in found.documents],
        places={row: Place(document.path) for row, document in enumerate(found.documents, 1)},
    )
