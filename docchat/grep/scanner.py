"""Hyperscan as a quick first look at ASCII text. It only says where a match may be; the regex decides."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

MOST_CANDIDATES = 400
LONGEST_PATTERN = 1_000

# The syntax that Hyperscan and the regex module read alike, and that means the same in a line as in a whole file.
# Left out are lookarounds, back references, fuzzy matching, most flags, and long counts, which are slow to compile.
_ESCAPE = r"\\[dDsSwWt!-/:-@\[-`{-~ ]"
_CLASS = rf"\[\^?+(?:{_ESCAPE}|\\n|[ -Z^-~])++\]"
_ATOM = rf"(?:{_ESCAPE}|{_CLASS}|[ !-',-.0-9/:->@-Z_-z~]|\))"
_REPEAT = r"(?:[*+?]|\{\d\d?(?:,\d?\d?)?\})\??"
_SHARED_SYNTAX = re.compile(rf"(?:\(\?i\))?+(?:{_ATOM}(?:{_REPEAT})?+|\\b|[|^$]|\((?:\?:)?+)*+")


class Scanner:
    r"""A pattern compiled for ASCII bytes. One scanner serves one thread.

    >>> scanner = Scanner.of(r"(?i)\d+ days")
    >>> scanner.ends(b"pay in 30 DAYS"), scanner.ends(b"pay soon")
    ([14], [])
    >>> Scanner.of("(?<=a)b"), Scanner.of("café"), Scanner.of("a*")
    (None, None, None)
    """

    def __init__(self, database: Any) -> None:
        """Hold a compiled database."""
        import hyperscan

        self._database, self._stopped = database, hyperscan.ScanTerminated
        self.scan = database.scan
        """Takes bytes and a function, which it calls for each match with the pattern's number first."""

    @classmethod
    def of(cls, pattern: str, others: Sequence[bytes] = (), once: bool = False) -> "Scanner | None":
        """Compile a pattern as number 0 and any others after it, or give None if Hyperscan cannot be trusted with it.

        With `once`, each is reported at most once in a scan.
        """
        if len(pattern) > LONGEST_PATTERN or not _SHARED_SYNTAX.fullmatch(pattern):
            return None
        try:
            import hyperscan
        except ImportError:  # It has no build for Windows on Arm.
            return None
        flags = hyperscan.HS_FLAG_MULTILINE
        if once:
            flags |= hyperscan.HS_FLAG_SINGLEMATCH
        database, patterns = hyperscan.Database(), [pattern.encode(), *others]
        # It refuses a pattern that matches empty text or is too large, and a processor that is too old.
        with suppress(hyperscan.error):
            database.compile(patterns, ids=list(range(len(patterns))), flags=flags)
            return cls(database)
        return None

    def ends(self, data: bytes) -> list[int] | None:
        """List every offset at which a match ends, or give None if they are too many to be of help."""
        found: list[int] = []

        def note(number: int, start: int, end: int, flags: int, context: object) -> bool:
            """Keep an offset, and say whether to stop."""
            found.append(end)
            return len(found) > MOST_CANDIDATES

        try:
            self._database.scan(data, note)
        except self._stopped:
            return None
        return sorted(found)
