"""Optional features: what to install when one is missing, and how to load them."""

import os
import shlex
import sys
from importlib.util import find_spec

from docchat.errors import DocchatError


def require_extra(extra: str, *modules: str) -> None:
    """Say exactly what to install unless all of an extra's modules are there; nothing is imported.

    >>> require_extra("voice", "absent_module")
    Traceback (most recent call last):
    docchat.errors.DocchatError: This needs the voice extra: in docchat's checkout, run ...pip install ".[voice]"
    """
    if not all(find_spec(module) for module in modules):
        raise DocchatError(
            f"This needs the {extra} extra: in docchat's checkout, run "
            f'{shlex.quote(sys.executable)} -m pip install ".[{extra}]"'
        )


def turn_off_telemetry() -> None:
    """Stop ONNX Runtime reporting to Microsoft, as it does by default; call this before it is imported.

    >>> turn_off_telemetry(); os.environ["ORT_DISABLE_TELEMETRY"]
    '1'
    """
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
