"""A time limit that counts only the time during which docchat is awake."""

import time

TICK_SECONDS = 0.05
"""How often a waiting thread looks at its deadline and its job."""
# A longer gap between two looks means that docchat was suspended, or that the machine slept.
LONGEST_GAP = 1.0


class Deadline:
    """A limit on a wait, which its waiter looks at every tick. A suspension uses up a second of it at most.

    >>> Deadline(60).has_passed(), Deadline(0).has_passed()
    (False, True)
    """

    def __init__(self, seconds: float) -> None:
        """Start counting."""
        self._left = seconds
        self._looked = time.monotonic()

    def has_passed(self) -> bool:
        """Count the time since the last look, and tell whether none is left."""
        now = time.monotonic()
        self._left -= min(now - self._looked, LONGEST_GAP)
        self._looked = now
        return self._left <= 0
