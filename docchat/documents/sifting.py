"""The quick first pass of a grep, which rules out small, plain files before they are even listed."""

import os
from collections.abc import Iterator

from docchat.documents.document import BLOCK_SIZE
from docchat.documents.library import READ_ONLY
from docchat.documents.scanning import Matcher
from docchat.documents.sniffing import plain_text
from docchat.job import Job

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
        texts = [_small_text(real) for real in reals[done:done + FILES_AT_ONCE]]
        likely = matcher.likely([text or "" for text in texts])
        yield from [text is None or (index in likely and matcher.may_match(text)) for index, text in enumerate(texts)]


def _small_text(real: str) -> str | None:
    """Read a file if it is small, plain text and has no other name, which might be a secret's.

    >>> os.link(".env", "copy.txt"); _small_text("notes.md")[:7], _small_text("copy.txt")
    ('# Notes', None)
    """
    try:
        file = os.open(real, READ_ONLY)
        try:
            status = os.fstat(file)
            if status.st_nlink > 1 or status.st_size >= BLOCK_SIZE:
                return None
            data = os.read(file, status.st_size + 1)
        finally:
            os.close(file)
    except OSError:
        return None
    return plain_text(data, real) if len(data) == status.st_size else None
