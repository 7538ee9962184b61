"""The grep tool."""

from collections.abc import Iterator
from functools import partial
from typing import Annotated

from docchat.places import Place
from docchat.tools.base import PREVIEW_CHARACTERS, Argument, Result, require_safe, tool
from docchat.tools.context import current
from docchat.utils.job import Job
from docchat.utils.tokens import estimate
from docchat.workspace import select

MOST_HITS_KEPT = 5_000
# What people type from habit. All but -i ask for what this grep does anyway.
FLAGS = {"i": "(?i)", "r": "", "R": "", "n": "", "E": ""}


@tool(mcp=True)
def grep(
    pattern: Annotated[str, Argument("word", "regex; (?i) ignores case", FLAGS)],
    path: Annotated[str, Argument("path", "file, folder or glob")] = ".",
) -> Result:
    r"""Find matching lines in files of any format.

    >>> print(grep(r"\d+ March", "notes.md"))
    The launch is on 4 March. Maria owns the budget.
    >>> result = grep("(?i)south")
    >>> print(result, *result.notices, result.places[0].quote, sep="\n")
    sales.csv:3:South,4.25
    searched 5 of 6 files; not read: .env (secret)
    South
    >>> grep("penalty", "**/*.txt").for_model
    'no matches'
    >>> _ = Path("long.log").write_text("all is well\n" * 20_000)
    >>> result = grep("well", "long.log:101-")
    >>> len(str(result).splitlines()), result.for_model.splitlines()[-1]
    (19900, '(... of at least 5,000 matching lines shown; narrow the pattern, or go on with path "long...-")')
    """
    require_safe(path)
    from docchat.documents.ranges import split_range
    from docchat.grep.prefilter import sift
    from docchat.grep.results import Sweep, model_copy

    context = current()
    library = context.folder.library
    path, within = split_range(library.workspace, path)
    listing = select(library.workspace, path, context.job, partial(sift, pattern, context.job))
    bare = listing.is_one_file
    sweep = Sweep(library, listing, pattern, within, context.job)
    lines: list[str] = []
    rows: list[tuple[Place, str]] = []
    size = 0
    for hit in sweep:
        if len(rows) == MOST_HITS_KEPT:
            sweep.has_enough = True
            continue
        rows.append((hit.place, hit.for_model(bare)))
        if size <= PREVIEW_CHARACTERS:
            lines.append(hit.for_user(bare))
            size += len(lines[-1]) + 1

    def everything() -> Iterator[str]:
        """Search again, keeping nothing."""
        for number, hit in enumerate(Sweep(library, listing, pattern, within, Job())):
            yield "\n" * bool(number) + hit.for_user(bare)

    notices = tuple(sweep.notices())
    room = context.room - estimate("\n".join(notices))
    return Result(
        "\n".join(lines)[:PREVIEW_CHARACTERS],
        model_copy(rows, room, bare, not sweep.has_enough),
        notices=notices,
        places={index: place for index, (place, _) in enumerate(rows[: len(lines)])},
        everything=everything if size > PREVIEW_CHARACTERS or sweep.has_enough else None,
    )
