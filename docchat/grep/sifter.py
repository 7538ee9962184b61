"""Searching small, plain files straight from their bytes. It runs in the app and, among many files, in a worker too."""

import os
from collections.abc import Iterator
from functools import lru_cache

from docchat.documents.charset import to_text
from docchat.documents.document import Window
from docchat.documents.filetype import shows_no_format, sniff
from docchat.documents.library import READ_ONLY
from docchat.grep.matcher import LineMatcher, MatchedLine
from docchat.grep.scanner import Scanner
from docchat.utils.job import Job
from docchat.workspace.secrets import KEY_SIGN

SMALL_BYTES = 1 << 16
DISK_BLOCK = 512
USERS_PATTERN = 0
ESCAPE = 0x1B  # It may switch a file to Japanese.
# A batch keeps so many characters of matching lines, so that a pattern that matches everywhere cannot fill memory.
MOST_KEPT = 100_000
OVERHEAD_OF_A_LINE = 100
# What makes a file's text differ from its bytes, so that a scan of them proves nothing.
_NEEDS_DECODING = (KEY_SIGN.encode(), rb"[\x00-\x06\x0e-\x1f\x80-\xff]")
Sifted = dict[str, list[MatchedLine]]
"""The files that may match, by real path. Those whose lines are not given need the library and a proper search."""


class Sifter:
    r"""One pattern, ready for batches of files. It serves one thread.

    >>> _ = Path("old.txt").write_bytes(b"caf\xe9")
    >>> Sifter("launch").sift(["notes.md", "sales.csv", "old.txt", "gone.txt"], Job())
    {'notes.md': [MatchedLine(number=..., text='The launch is on ...', start=4, end=10)], 'old.txt': [], 'gone.txt': []}
    """

    def __init__(self, pattern: str) -> None:
        """Compile the pattern."""
        self._matcher = LineMatcher(pattern)
        self._scanner = Scanner.of(self._matcher.pattern, _NEEDS_DECODING, once=True)

    def sift(self, reals: list[str], job: Job) -> Sifted:
        """Leave out the files that are small, plain and without a match."""
        kept: Sifted = {}
        room = MOST_KEPT
        for real, text in self._candidates(reals):
            job.check()
            if text is None:
                kept[real] = []
            elif room <= 0:
                if self._matcher.may_match(text):
                    kept[real] = []
            elif lines := self._matcher.lines(Window(None, 1, text)):
                kept[real] = lines
                room -= sum(len(line.text) + OVERHEAD_OF_A_LINE for line in lines)
        return kept

    def _candidates(self, reals: list[str]) -> Iterator[tuple[str, str | None]]:
        """Yield the files that the scanner cannot rule out, each with its text if it is small and plain."""
        scanner = self._scanner
        seen: list[int] = []

        def note(number: int, *_: object) -> None:
            """Keep the number of a pattern that the scanner has met."""
            seen.append(number)

        for real in reals:
            data = _read_small(real)
            if scanner and data is not None and shows_no_format(data, real):
                seen.clear()
                scanner.scan(data, note)
                if not seen:
                    continue
                if seen == [USERS_PATTERN]:
                    yield real, to_text(data, "ascii").removesuffix("\n")
                    continue
            yield real, _plain_text(data, real)


_latest_sifter = lru_cache(maxsize=1)(Sifter)


def sift_in_worker(job: Job, pattern: str, reals: list[str]) -> Sifted:
    """Sift one batch, with the pattern as it was compiled for the last.

    >>> list(sift_in_worker(Job(), "South", ["notes.md", "sales.csv"]))
    ['sales.csv']
    """
    return _latest_sifter(pattern).sift(reals, job)


def _plain_text(data: bytes | None, name: str) -> str | None:
    r"""Give a file's text, as the library would, if it is UTF-8 with nothing to detect or withhold.

    >>> _plain_text(b"one\r\ntwo\n", "a.txt"), _plain_text(b"caf\xe9", "a.txt")
    ('one\ntwo', None)
    """
    if data is None or 0 in data or ESCAPE in data or sniff(data, name) != "text":
        return None
    text = to_text(data, "utf-8-sig")
    # Bytes that are not UTF-8 have become the replacement character.
    if "\ufffd" in text or KEY_SIGN in text:
        return None
    return text.removesuffix("\n")


def _read_small(real: str) -> bytes | None:
    """Read a file if it is small, which is quicker than first asking for its size.

    >>> _ = Path("long.txt").write_bytes(bytes(SMALL_BYTES + 1))
    >>> _read_small("notes.md")[:7], _read_small("long.txt")
    (b'# Notes', None)
    """
    try:
        file = os.open(real, READ_ONLY)
        try:
            data = os.read(file, SMALL_BYTES)
            # A read that stops short of the end does so at a whole block, so most files need no second one.
            if len(data) % DISK_BLOCK == 0 and os.read(file, 1):
                return None
            return data
        finally:
            os.close(file)
    except OSError:
        return None
