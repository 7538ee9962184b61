"""The quick first pass of a grep, which rules out small, plain files before they are even listed."""

import os
import unicodedata
from concurrent.futures import ThreadPoolExecutor

from docchat.documents.filetype import shows_no_format, sniff
from docchat.grep.matcher import LineMatcher
from docchat.grep.scanner import Scanner
from docchat.utils.job import Job
from docchat.workspace.secrets import KEY_SIGN

SMALL_BYTES = 1 << 16
DISK_BLOCK = 512
USERS_PATTERN = 0
ESCAPE = 0x1B  # It may switch a file to Japanese.
FILES_A_REPORT = 256
FILES_FOR_TWO_THREADS = 1_000
# What makes an ASCII file's bytes differ from its text, so that a scan of them proves nothing.
_NEEDS_DECODING = (KEY_SIGN.encode(), rb"[\x00-\x06\x0e-\x1f]")
# O_NONBLOCK keeps a file that has just become a pipe from hanging the open.
_READ_ONLY = os.O_RDONLY | getattr(os, "O_BINARY", 0) | getattr(os, "O_NONBLOCK", 0)


class Prefilter:
    r"""A sieve for a walk. It keeps the files that may match, and those that are not small, plain text.

    >>> _ = Path("old.txt").write_bytes(b"caf\xe9")
    >>> prefilter = Prefilter("launch", Job())
    >>> prefilter(["notes.md", "sales.csv", "old.txt", "gone.txt"])
    [True, False, True, True]
    """

    def __init__(self, pattern: str, job: Job) -> None:
        """Sift for one pattern, as part of one job."""
        self._pattern, self._job = pattern, job
        self._done = 0
        self.plain: set[str] = set()
        """The real paths of the kept files that `plain_text` can read."""

    def __call__(self, reals: list[str]) -> list[bool]:
        """Say of each file whether it needs a proper search."""
        if len(reals) < FILES_FOR_TWO_THREADS:
            return self._sift(reals, len(reals))
        # Most of the time goes on system calls and scans, which leave Python free; a third thread gains nothing.
        half = len(reals) // 2
        with ThreadPoolExecutor(1, "docchat-grep") as pool:
            second = pool.submit(self._sift, reals[half:], len(reals))
            return self._sift(reals[:half], len(reals)) + second.result()

    def _sift(self, reals: list[str], total: int) -> list[bool]:
        """Sift one thread's share of the files."""
        matcher = LineMatcher(self._pattern)
        scanner = Scanner.of(matcher.pattern, _NEEDS_DECODING, once=True)
        seen: list[int] = []

        def note(number: int, *_: object) -> None:
            """Keep the number of a pattern that the scanner has met."""
            seen.append(number)

        kept = []
        for index, real in enumerate(reals, 1):
            if not index % FILES_A_REPORT:
                self._done += FILES_A_REPORT
                self._job.progress("reading files", self._done, total)
            data = read_small(real)
            if scanner and data is not None and data.isascii() and shows_no_format(data, real):
                scanner.scan(data, note)
                if not seen:
                    kept.append(False)
                    continue
                is_ascii_with_match = seen == [USERS_PATTERN]
                seen.clear()
                if is_ascii_with_match:
                    self.plain.add(real)
                    kept.append(True)
                    continue
            kept.append(self._needs_search(real, data, matcher))
        return kept

    def _needs_search(self, real: str, data: bytes | None, matcher: LineMatcher) -> bool:
        """Judge a file that the scanner could not, by decoding it and trying the regex."""
        self._job.check()
        text = plain_text(data, real)
        if text is None:
            return True
        if not matcher.may_match(text):
            return False
        self.plain.add(real)
        return True


def plain_text(data: bytes | None, name: str) -> str | None:
    r"""Give a file's text, as the library would, if it is UTF-8 with nothing to detect or withhold.

    >>> plain_text(b"one\r\ntwo\n", "a.txt"), plain_text(b"caf\xe9", "a.txt")
    ('one\ntwo', None)
    """
    if data is None or 0 in data or ESCAPE in data or sniff(data, name) != "text":
        return None
    try:
        text = data.decode().removeprefix("\ufeff")
    except UnicodeError:
        return None
    if KEY_SIGN in text:
        return None
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", text).removesuffix("\n")


def read_small(real: str) -> bytes | None:
    """Read a file if it is small, which is quicker than first asking for its size.

    >>> _ = Path("long.txt").write_bytes(bytes(SMALL_BYTES + 1))
    >>> read_small("notes.md")[:7], read_small("long.txt")
    (b'# Notes', None)
    """
    try:
        file = os.open(real, _READ_ONLY)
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
