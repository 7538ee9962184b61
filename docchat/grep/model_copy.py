"""A grep's hits, fitted into the room that the model has for them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import groupby

from docchat.grep.results import GrepHit
from docchat.places import Place
from docchat.utils.text import count
from docchat.utils.tokens import estimate, head

FOOTER_TOKENS = 120
LEAST_TOKENS = 20
SHARE_FOR_NAMES = 0.8
LONG_PATH = 40
PAST_THE_LAST_PAGE = 99_999


def one_file_copy(hits: Sequence[GrepHit], room: int, is_all: bool) -> str:
    """Write one file's first hits in `room` tokens, and say where to go on.

    >>> print(one_file_copy([GrepHit("a.txt", None, line, "a late fee", 7, 10) for line in (1, 5, 9)], 126, True))
    1:a late fee
    (1 of 3 matching lines shown; narrow the pattern, or go on with path "a.txt:5-")
    """
    shown = _fitting(hits, room - FOOTER_TOKENS, bare=True)
    if len(shown) == len(hits):
        return "\n".join(shown) or "no matches"
    following = hits[len(shown)]
    onward = f"{Place(following.path, following.page, following.line or 1)}-"
    if following.page:
        onward += f"p.{hits[-1].page if is_all else PAST_THE_LAST_PAGE}"
    footer = f'({len(shown):,} of {_total(hits, is_all)} shown; narrow the pattern, or go on with path "{onward}")'
    return "\n".join([*shown, footer])


def many_files_copy(hits: Sequence[GrepHit], other_files: Sequence[str], room: int, is_all: bool) -> str:
    """Write hits in `room` tokens. If they overflow it, name every matching file first, and give each a turn.

    `other_files` match too, but none of their hits were kept.

    >>> hits = [GrepHit(path, None, line, "a late fee", 7, 10) for path in "ab" for line in range(1, 10)]
    >>> print(many_files_copy(hits, [], 150, True))
    2 files match: a (9), b (9)
    a:1:a late fee
    ...b:1:a late fee
    (... of 18 matching lines shown; narrow the pattern, or grep one file)
    """
    room -= FOOTER_TOKENS
    shown = _fitting(hits, room, bare=False)
    if len(shown) == len(hits) and is_all:
        return "\n".join(_by_file(hits, shown)) or "no matches"
    counts: Counter[str] = Counter()
    turns = []
    for index, hit in enumerate(hits):
        turns.append((counts[hit.path], index))
        counts[hit.path] += 1
    # A count that stopped short would mislead.
    names = _names({**counts, **dict.fromkeys(other_files, 0)}, int(room * SHARE_FOR_NAMES), with_counts=is_all)
    order = [index for _, index in sorted(turns)]
    fitting = _fitting([hits[index] for index in order], room - estimate(names), bare=False)
    kept = sorted(zip(order, fitting))
    shown = _by_file([hits[index] for index, _ in kept], [line for _, line in kept])
    footer = f"({len(kept):,} of {_total(hits, is_all)} shown; narrow the pattern, or grep one file)"
    return "\n".join([names, *shown, footer])


def _by_file(hits: Sequence[GrepHit], lines: Sequence[str]) -> list[str]:
    """Put a long path above its hits' lines, in place of at the start of each.

    >>> hits = [GrepHit("Master services agreement, as signed.pdf", 2, line, "a fee", 2, 5) for line in (1, 5)]
    >>> _by_file(hits, [hit.for_model(bare=False) for hit in hits])
    ['In Master services agreement, as signed.pdf:', 'p.2:1:a fee', 'p.2:5:a fee']
    """
    written = []
    for path, pairs in groupby(zip(hits, lines), key=lambda pair: pair[0].path):
        own = [line for _, line in pairs]
        if len(path) >= LONG_PATH and len(own) > 1:
            own = [f"In {path}:", *(line.removeprefix(path)[1:] for line in own)]
        written += own
    return written


def _names(files: Mapping[str, int], room: int, with_counts: bool) -> str:
    """Name the matching files in `room` tokens, giving up their counts before any name.

    >>> _names({f"{letter * 30}.txt": 2 for letter in "abcdef"}, 30, with_counts=True)
    '6 files match: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaa.txt, ..., and ... more'
    """
    opening = "1 file matches: " if len(files) == 1 else f"{len(files):,} files match: "
    counted = opening + ", ".join(f"{path} ({hits})" for path, hits in files.items())
    if with_counts and estimate(counted) <= room:
        return counted
    named: list[str] = []
    for path in files:
        room -= estimate(f"{path}, ")
        if room < 0 and named:
            named.append(f"and {len(files) - len(named):,} more")
            break
        named.append(path)
    return opening + ", ".join(named)


def _fitting(hits: Sequence[GrepHit], room: int, bare: bool) -> list[str]:
    """Write as many of the first hits as fit in `room` tokens, and at least a part of one.

    >>> _fitting([GrepHit("a.txt", None, 1, "fee", 0, 3)] * 9, 0, bare=False)
    ['a.txt:1:fee']
    """
    lines: list[str] = []
    left = room
    for hit in hits:
        line = hit.for_model(bare)
        left -= estimate(line + "\n")
        if left < 0:
            return lines or [head(line, max(room, LEAST_TOKENS))]
        lines.append(line)
    return lines


def _total(hits: Sequence[GrepHit], is_all: bool) -> str:
    """Count the matching lines.

    >>> _total([GrepHit("a.txt", None, 1, "fee", 0, 3)] * 2, is_all=False)
    'at least 2 matching lines'
    """
    total = count(len(hits), "matching line")
    return total if is_all else f"at least {total}"
