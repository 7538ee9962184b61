"""The filter that all outside text passes before it reaches a terminal, and small wording helpers."""

import re

_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def clean(text: str) -> str:
    r"""Replace each character that a terminal would obey with one that it only shows.

    >>> clean("\x1b]0;title\x07 [/bold]\r\n\u202e")
    '␛]0;title␇ [/bold]\n�'
    """
    return _UNSAFE.sub(lambda found: chr(0x2400 + ord(found[0])) if found[0] < " " else "�", text.replace("\r\n", "\n"))


def one_line(text: str, width: int = 200) -> str:
    r"""Clean text and fit it on one line of at most `width` characters.

    >>> one_line("ninety days'\nwritten notice", 16)
    "ninety days' wr…"
    """
    line = clean(" ".join(text[: width * 8].split()))
    return line if len(line) <= width else line[: width - 1] + "…"


def count(number: int, noun: str) -> str:
    """Put a number before a regular noun.

    >>> count(1, "file"), count(1200, "row")
    ('1 file', '1,200 rows')
    """
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
