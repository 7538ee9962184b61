"""Token estimates that need no tokenizer and err on the high side. benchmarks/tokens.py measures them."""

import string

ASCII_BYTES_PER_TOKEN = 3.7
OTHER_BYTES_PER_TOKEN = 2.8
LETTERS_PER_TOKEN = 4.4
_MARKS = string.punctuation + "\n\t"
_KINDS = bytes.maketrans(
    (string.digits + string.ascii_letters + _MARKS).encode(),
    b"0" * len(string.digits) + b"a" * len(string.ascii_letters) + b"." * len(_MARKS),
)


def estimate(text: str) -> int:
    """Estimate the tokens in text. Figures cost about twice as much as prose, and Chinese about one a character.

    >>> estimate("ninety days' written notice"), estimate("Total | 1,249.50 | (31,615)"), estimate("提前九十天书面通知")
    (8, 15, 10)
    """
    data = text.encode("utf-8", "replace")
    ascii_bytes = len(text.encode("ascii", "ignore"))
    ascii_tokens = max(ascii_bytes / ASCII_BYTES_PER_TOKEN, _count_pieces(data))
    return int(ascii_tokens + (len(data) - ascii_bytes) / OTHER_BYTES_PER_TOKEN) + 1


def _count_pieces(data: bytes) -> float:
    """Count ASCII as a tokenizer cuts it: up to three digits, the space before a number, or two marks make a token.

    >>> _count_pieces(b"1234 56"), _count_pieces(b"(7)")
    (4.0, 3.0)
    """
    kinds = data.translate(_KINDS)  # Each digit is now "0", each letter "a" and each mark ".".
    for group in (b"000", b"00", b"0"):
        kinds = kinds.replace(group, b"N")
    digit_groups = kinds.count(b"N") + kinds.count(b" N")
    marks = kinds.count(b".") - kinds.count(b"..")
    return digit_groups + marks + kinds.count(b"a") / LETTERS_PER_TOKEN


def head(text: str, tokens: int) -> str:
    """Return the start of text that fits in a number of tokens.

    >>> head("ninety days' written notice", 4)
    "ninety days' w"
    >>> head("提前九十天书面通知", 4)
    '提前九'
    """
    text = text[: max(0, int(tokens * ASCII_BYTES_PER_TOKEN))]
    while text and (cost := estimate(text)) > tokens:
        text = text[: min(len(text) - 1, len(text) * tokens // cost)]
    return text


def cut_middle(text: str, tokens: int) -> str:
    """Shorten text to about a number of tokens, keeping its start and, half as much of it, its end.

    >>> print(cut_middle("one two three four five six seven eight nine ten", 6))
    one two...
    [… cut to fit …]
    ... ten
    """
    if estimate(text) <= tokens:
        return text
    start = head(text, tokens * 2 // 3)
    end = head(text[::-1], tokens // 3)[::-1]
    return f"{start}\n[… cut to fit …]\n{end}"
