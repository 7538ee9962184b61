"""The quick first pass of a grep, which rules out small, plain files before they are even listed."""

import os
from collections.abc import Iterator

from docchat.documents.filetype import plain_text
from docchat.documents.library import READ_ONLY
from docchat.grep.matcher import Matcher
from docchat.utils.job import Job

SMALL_BYTES, BLOCK = 1 << 16, 512
FILES_AT_ONCE = 32
FILES_A_REPORT = 8 * FILES_AT_ONCE


def sift(pattern: str, job: Job, reals: list[str]) -> Iterator[bool]:
    r"""Say of each file whether it needs a proper search: it may match, or it is not small, plain text.

    >>> _ = Path("old.txt").write_bytes(b"caf\xe9")
    >>> list(sift("launch", Job(), ["notes.md", "sales.csv", "old.txt", "gone.txt"]))
    [True, False, True, True]
    """
    matcher = Matcher(pattern)
    for done in range(0, len(reals), FILES_AT_ONCE):
        job.check()
        if done and not done % FILES_A_REPORT:
            job.progress("reading files", done, len(reals))
        batch = reals[done : done + FILES_AT_ONCE]
        contents = [_if_small(real) for real in batch]
        texts = [None if data is None else plain_text(data, real) for data, real in zip(contents, batch)]
        likely = matcher.likely([text or "" for text in texts])
        yield from [text is None or (index in likely and matcher.may_match(text)) for index, text in enumerate(texts)]


def _if_small(real: str) -> bytes | None:
    """Read a file if it is small, which is quicker than first asking for its size.

    >>> _ = Path("long.txt").write_bytes(bytes(SMALL_BYTES + 1))
    >>> _if_small("notes.md")[:7], _if_small("long.txt")
    (b'# Notes', None)
    """
    try:
        file = os.open(real, READ_ONLY)
        try:
            data = os.read(file, SMALL_BYTES)
            # A read that stops short of the end does so at a whole block, so most files need no second one.
            return None if len(data) % BLOCK == 0 and os.read(file, 1) else data
        finally:
            os.close(file)
    except OSError:
        return None
