"""How many cores docchat works on, and the two limits that a user can change: workers' memory and the cache's size."""

import os

MEGABYTE = 1_000_000
MEMORY_MEGABYTES = 2_000
CACHE_MEGABYTES = 5_000
CORES = min(os.cpu_count() or 1, 4)


def memory_budget() -> int:
    """Give the bytes that all workers together may hold.

    >>> from unittest.mock import patch
    >>> with patch.dict(os.environ, DOCCHAT_MEMORY_MB="4000"):
    ...     memory_budget()
    4000000000
    """
    return _chosen("DOCCHAT_MEMORY_MB", MEMORY_MEGABYTES) * MEGABYTE


def cache_cap() -> int:
    """Give the bytes that the caches of all folders together may hold.

    >>> from unittest.mock import patch
    >>> with patch.dict(os.environ, DOCCHAT_CACHE_MB="500"):
    ...     cache_cap()
    500000000
    """
    return _chosen("DOCCHAT_CACHE_MB", CACHE_MEGABYTES) * MEGABYTE


def _chosen(variable: str, default: int) -> int:
    """Read a whole number above zero from the environment, or else give the default."""
    chosen = os.environ.get(variable, "").strip()
    if chosen.isdecimal() and int(chosen) > 0:
        return int(chosen)
    return default
