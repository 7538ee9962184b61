"""The filter that all outside text passes before it reaches a terminal, and small wording helpers."""

import re

UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
    "\u3005\u3007\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff"
)
"""For a character class: Thai, Lao, Burmese, Khmer, kana, Han and Hangul, whose words spaces do not separate well."""

_CONTROL_PICTURES = 0x2400
_MOST_SPACES_A_LETTER = 8
# Control characters but tab and line feed, marks that reorder text, and lone surrogates.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def clean(text: str) -> str:
    r"""Replace each character that a terminal would obey with one that it only shows.

    >>> clean("\x1b]0;title\x07 [/bold]\r\n\u202e")
    '␛]0;title␇ [/bold]\n�'
    """
    return _UNSAFE.sub(_picture, text.replace("\r\n", "\n"))


def _picture(unsafe: re.Match[str]) -> str:
    r"""Give the symbol that Unicode has for a control character, or else the replacement mark.

    >>> _UNSAFE.sub(_picture, "\a\x9b")
    '␇�'
    """
    if unsafe[0] < " ":
        return chr(_CONTROL_PICTURES + ord(unsafe[0]))
    return "�"


def one_line(text: str, width: int = 200) -> str:
    r"""Clean text and fit it on one line of at most `width` characters.

    >>> one_line("ninety days'\nwritten notice", 16)
    "ninety days' wr…"
    """
    opening = text[: width * _MOST_SPACES_A_LETTER]  # The rest of a huge text is never looked at.
    line = clean(" ".join(opening.split()))
    if len(line) > width:
        return line[: width - 1] + "…"
    return line


def count(number: int, noun: str) -> str:
    """Put a number before a regular noun.

    >>> count(1, "file"), count(1200, "row")
    ('1 file', '1,200 rows')
    """
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
