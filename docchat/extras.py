"""Optional features, and what to install when one is missing."""

from importlib.util import find_spec

from docchat.errors import DocchatError


def require_extra(extra: str, *modules: str) -> None:
    """Say exactly what to install unless all of an extra's modules are there; nothing is imported.

    >>> require_extra("voice", "absent_module")
    Traceback (most recent call last):
    docchat.errors.DocchatError: This needs the voice extra: run pip install ".[voice]" in docchat's checkout.
    """
    if not all(find_spec(module) for module in modules):
        raise DocchatError(
            f"This needs the {extra} extra: run pip install \".[{extra}]\" in docchat's checkout.")
