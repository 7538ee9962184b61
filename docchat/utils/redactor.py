"""The one way in which API keys are blanked out of text that is shown, saved or sent."""

import re
from collections.abc import Iterable

# Local servers take placeholders such as "ollama" or "not-needed", which are also ordinary words.
SHORTEST_KEY = 12
SHORTEST_PART = 20
MARK = "[key]"
# The text may be JSON, in which the letter after a backslash belongs to that.
_NOT_ESCAPED = r"(?<!\\)"


def redact(text: str, keys: Iterable[str]) -> str:
    """Replace each key with a mark, and also a long start or end of one, as is left where a line was cut to fit.

    >>> redact("ollama refused gsk_0123456789", ["gsk_0123456789", "ollama"])
    'ollama refused [key]'
    >>> redact("gsk_0123456789abcdefghij… and …456789abcdefghijklmnop", ["gsk_0123456789abcdefghijklmnop"])
    '[key]… and …[key]'
    """
    for key in keys:
        if len(key) >= SHORTEST_KEY:
            text = text.replace(key, MARK)
        if len(key) > SHORTEST_PART and (key[:SHORTEST_PART] in text or key[-SHORTEST_PART:] in text):
            parts = [part for size in range(len(key), SHORTEST_PART - 1, -1) for part in (key[:size], key[-size:])]
            text = re.sub("|".join(_NOT_ESCAPED + re.escape(part) for part in parts), MARK, text)
    return text
