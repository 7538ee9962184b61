"""Hyperscan as a quick first look at ASCII text. It only says where a match may be; the regex decides."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

MOST_CANDIDATES = 400
LONGEST_PATTERN = 500

# The syntax that Hyperscan and the regex module read alike. Left out are back references, fuzzy matching
# and most flags, and also long counts and counted groups, which can take it many seconds to compile.
_ESCAPE = r"\\[dDsSwWt!-/:-@\[-`{-~ ]"
_CLASS = rf"\[\^?+(?:{_ESCAPE}|\\n|[ -Z^-~])++\]"
_CHARACTER = rf"(?:{_ESCAPE}|{_CLASS}|[ !\"#%&',-./0-9:->@-Z_-z~])"
_REPEAT = r"[*+?]\??"
_COUNT = r"\{\d\d?(?:,\d?\d?)?\}\??"
_ATOM = rf"{_CHARACTER}(?:{_REPEAT}|{_COUNT})?+"
# Anchors, and lookarounds with no group inside. Hyperscan is given the pattern without them.
_ASSERTION = rf"\\b|[$^]|\(\?<?[=!](?:{_ATOM}|\\b|[$^|])*+\)"
_SHARED_SYNTAX = re.compile(
    rf"""(?:\(\?i\))?+
         (?: {_ATOM} | {_ASSERTION} | \((?:\?:)?+ | \)(?:{_REPEAT})?+ | \| )*+""",
    re.VERBOSE,
)
_CHARACTER_OR_ASSERTION = re.compile(rf"({_CHARACTER})|{_ASSERTION}")


class Scanner:
    r"""A pattern compiled for ASCII bytes. One scanner serves one thread.

    >>> scanner = Scanner.of(r"(?i)\d+ days")
    >>> scanner.ends(b"pay in 30 DAYS"), scanner.ends(b"pay soon")
    ([14], [])
    >>> Scanner.of("fee(?!s)").ends(b"fees")
    [3]
    >>> Scanner.of(r"(a)\1"), Scanner.of("café"), Scanner.of("a*")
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
        # Hyperscan places some matches beside a line end wrongly. Without assertions a pattern can only match more.
        loosened = _CHARACTER_OR_ASSERTION.sub(r"\1", pattern)
        database, patterns = hyperscan.Database(), [loosened.encode(), *others]
        # It refuses a pattern that matches empty text or is too large, and a processor that is too old.
        with suppress(hyperscan.error):
            database.compile(patterns, ids=list(range(len(patterns))), flags=flags)
            return cls(database)
        return None

    def ends(self, data: bytes) -> list[int] | None:
        """List every offset at which a match may end, or give None if they are too many to be of help."""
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
