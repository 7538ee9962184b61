"""The one way in which API keys are blanked out of text that is shown, saved or sent."""

from collections.abc import Iterable

# Local servers take placeholders such as "ollama" or "not-needed", which are also ordinary words.
SHORTEST_KEY = 12
MARK = "[key]"


def redact(text: str, keys: Iterable[str]) -> str:
    """Replace each key with a mark.

    >>> redact("ollama refused gsk_0123456789", ["gsk_0123456789", "ollama"])
    'ollama refused [key]'
    """
    for key in keys:
        if len(key) >= SHORTEST_KEY:
            text = text.replace(key, MARK)
    return text
