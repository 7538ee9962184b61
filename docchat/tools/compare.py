"""The compare tool."""

from typing import Annotated

from docchat.tools.base import PREVIEW_CHARACTERS, Argument, Result, require_safe, tool
from docchat.tools.context import current
from docchat.utils.tokens import estimate


@tool(mcp=True)
def compare(old: Annotated[str, Argument("path")], new: Annotated[str, Argument("path")]) -> Result:
    r"""List what changed between two files.

    >>> _ = Path("v2.txt").write_text("Notes\n\nThe launch is on 5 March. Maria owns\nthe budget.")
    >>> result = compare("notes.md", "v2.txt")
    >>> print(result)
    notes.md → v2.txt: 1 changed, 1 removed
    <BLANKLINE>
    Changed
    - notes.md:3
    + v2.txt:3
      The launch is on [-4-]{+5+} March.
    <BLANKLINE>
    Removed
    - notes.md:4
      [-The office closes at six.-]
    >>> result.data[1]["before"]
    {'path': 'notes.md', 'page': None, 'line': 4, 'text': 'The office closes at six.'}
    """
    require_safe(old)
    require_safe(new)
    from docchat.compare.comparison import compare_files
    from docchat.compare.report import Report

    context = current()
    comparison = compare_files(context.folder.library, old, new, context.job)
    report = Report(old, new, comparison)
    text = report.text
    shown_lines = text.count("\n", 0, PREVIEW_CHARACTERS) + 1
    return Result(
        text[:PREVIEW_CHARACTERS],
        report.for_model(context.room - estimate("\n".join(comparison.notices))),
        notices=tuple(comparison.notices),
        data=[change.as_json() for change in comparison.changes],
        everything=(lambda: iter([text])) if len(text) > PREVIEW_CHARACTERS else None,
        places={row: place for row, place in report.places.items() if row < shown_lines},
        marks={row: marks for row, marks in report.marks.items() if row < shown_lines},
    )
