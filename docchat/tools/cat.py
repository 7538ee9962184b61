"""The cat tool."""

from functools import partial
from typing import Annotated

from docchat.places import Place
from docchat.tools.base import PREVIEW_CHARACTERS, Argument, Result, require_safe, tool
from docchat.tools.context import current

NOTICE_TOKENS = 100


@tool(mcp=True)
def cat(
    path: Annotated[str, Argument("path")],
    range: Annotated[str | None, Argument("text", "lines 10-40 or pages p.3-5")] = None,
) -> Result:
    r"""Read a file of any format.

    >>> print(cat("sales.csv"))
    region,cost
    North,10.50
    South,4.25
    >>> print(cat("sales.csv:2-3").for_model)
    2:North,10.50
    3:South,4.25
    (3 lines in all)
    >>> _ = Path("long.log").write_text("all is well\n" * 90_000); Path("new.txt").touch()
    >>> result = cat("long.log")
    >>> len(result.text), len(str(result)), result.for_model.splitlines()[-1]
    (100000, 1079999, '(cut; 90,000 lines in all; go on with range "...-")')
    >>> cat("new.txt").notices, cat("notes.md", "9-").error
    (('new.txt is empty.',), 'notes.md has 4 lines, so there is no line 9.')
    """
    require_safe(path)
    from docchat.documents.excerpt import bare_text, numbered_text, outline_and_opening
    from docchat.documents.ranges import find_part, split_range

    context = current()
    path, suffix = split_range(context.folder.workspace, path)
    range = range or suffix
    document = context.folder.library.open(path, context.job)
    part = find_part(document, range)
    everything = partial(bare_text, document, part)
    text = ""
    for piece in everything():
        if len(text := text + piece) > PREVIEW_CHARACTERS:
            break
    source = Place(document.path)
    if range:
        source = Place(document.path, part.page, part.line, part.end_line if part.page == part.end_page else None)
    notices = [f"{document.path} {gap}" for gap in document.gaps]
    if not text and not notices:
        notices.append(f"{source} is empty.")
    for_model = numbered_text if range else outline_and_opening
    return Result(
        text[:PREVIEW_CHARACTERS],
        for_model(document, part, context.room - NOTICE_TOKENS),
        notices=tuple(notices),
        source=source,
        everything=everything if len(text) > PREVIEW_CHARACTERS else None,
    )
