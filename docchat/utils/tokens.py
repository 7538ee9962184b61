"""Token estimates that need no tokenizer and err on the high side."""

ASCII_BYTES_PER_TOKEN = 3.7
OTHER_BYTES_PER_TOKEN = 2.8


def estimate(text: str) -> int:
    """Estimate the tokens in text; scripts such as Chinese cost about one a character.

    >>> estimate("ninety days' written notice"), estimate("提前九十天书面通知")
    (8, 10)
    """
    plain = len(text.encode("ascii", "ignore"))
    other = len(text.encode("utf-8", "replace")) - plain
    return int(plain / ASCII_BYTES_PER_TOKEN + other / OTHER_BYTES_PER_TOKEN) + 1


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
