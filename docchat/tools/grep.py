"""The grep tool."""

from collections.abc import Iterator
from typing import Annotated

from docchat.places import Place
from docchat.tools.base import PREVIEW_CHARACTERS, Argument, Result, require_safe, tool
from docchat.tools.context import current
from docchat.utils.job import Job
from docchat.utils.tokens import estimate
from docchat.workspace import select

MOST_HITS_KEPT = 5_000
MOST_CHARACTERS_KEPT = 1_000_000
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
    >>> _ = groq(fake.call("grep", pattern="Maria"), "She does.").send_message("Does Maria own it?")
    >>> print(fake.requests[1]["messages"][-1]["content"])
    notes.md:3:The launch is on 4 March. Maria owns the budget.
    Note: searched 5 of 6 files; not read: .env (secret)
    >>> _ = Path("long.log").write_text("all is well\n" * 20_000)
    >>> result = grep("well", "long.log:101-")
    >>> len(str(result).splitlines()), result.for_model.splitlines()[-1]
    (19900, '(... of at least 5,000 matching lines shown; narrow the pattern, or go on with path "long...-")')
    >>> _ = Path("wide.log").write_text(("fee " * 1000 + "\n") * 50)
    >>> result = grep("fee")
    >>> len(result.text), len(str(result).splitlines()), result.for_model.splitlines()[0]
    (100000, 50, '1 file matches: wide.log (50)')
    """
    require_safe(path)
    from docchat.documents.ranges import split_range
    from docchat.grep.model_copy import many_files_copy, one_file_copy
    from docchat.grep.prefilter import Prefilter
    from docchat.grep.results import GrepHit, Sweep
    from docchat.grep.wrapped_lines import with_sentence_ends

    context = current()
    library = context.folder.library
    path, within = split_range(library.workspace, path)
    prefilter = Prefilter(pattern, context.folder.grep_worker, context.job)
    if path == ".":
        listing = context.folder.watcher.sifted(context.job, prefilter)
    else:
        listing = select(library.workspace, path, context.job, prefilter)
    bare = listing.is_one_file
    sweep = Sweep(library, listing, pattern, within, context.job, prefilter.kept)
    lines: list[str] = []
    places: dict[int, Place] = {}
    hits: list[GrepHit] = []
    other_files: list[str] = []
    size = 0
    for hit in sweep:
        if len(hits) == MOST_HITS_KEPT:
            sweep.has_enough = True
            other_files.append(hit.path)
            continue
        hits.append(hit.cut_down())
        if size <= PREVIEW_CHARACTERS:
            places[len(lines)] = hit.place
        if size <= MOST_CHARACTERS_KEPT:
            lines.append(hit.for_user(bare))
            size += len(lines[-1]) + 1

    def everything() -> Iterator[str]:
        """Give all the lines. If they were too many to keep, search again, keeping nothing."""
        if size <= MOST_CHARACTERS_KEPT and not sweep.has_enough:
            yield "\n".join(lines)
            return
        line_end = ""
        for hit in Sweep(library, listing, pattern, within, Job(), prefilter.kept):
            yield line_end + hit.for_user(bare)
            line_end = "\n"

    notices = tuple(sweep.notices())
    room = context.room - estimate("\n".join(notices))
    if context.by_model:
        hits = list(with_sentence_ends(hits, library, context.job))
    if bare:
        for_model = one_file_copy(hits, room, not sweep.has_enough)
    else:
        for_model = many_files_copy(hits, other_files, room, not sweep.has_enough)
    return Result(
        "\n".join(lines)[:PREVIEW_CHARACTERS],
        for_model,
        notices=notices,
        places=places,
        everything=everything if size > PREVIEW_CHARACTERS or sweep.has_enough else None,
    )
